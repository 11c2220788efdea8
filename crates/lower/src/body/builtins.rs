//! The built-in functions.

use ferrosol_ir::{Failure, Marker, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{Arguments, Builtin, Callee, Expr, ExprKind, VariableKind};
use ferrosol_sema::ty::{DataLocation, Ty};
use smallvec::smallvec;

use super::Lowerer;
use super::copies::implicitly_converted;
use crate::options::{EvaluationOrder, RevertStrings};
use crate::routines::{
    AbiEncoding, AbiLayout, CallOptionValues, MemoryArea, Routine, SELECTOR_SHIFT,
};

/// The gas that `send` and `transfer` forward. The EVM adds it by itself when Ether is sent.
const STIPEND: u32 = 2300;

impl<'a> Lowerer<'_, 'a> {
    #[expect(clippy::unit_arg, reason = "`none` marks the arms that yield no value")]
    pub(super) fn lower_builtin(
        &self,
        call: &Expr<'a>,
        builtin: Builtin,
        arguments: &Arguments<'a>,
    ) -> Values {
        let one = |word: Value| smallvec![word];
        let none = |()| Values::new();
        let operands = arguments.values;
        let first_word = || self.lower_word(&operands[0]);
        match builtin {
            Builtin::Assert => none(self.fail_unless(first_word(), Failure::ASSERT)),
            Builtin::Require => none(self.lower_require(Some(&operands[0]), operands.get(1))),
            Builtin::Revert => none(self.lower_require(None, operands.first())),

            Builtin::Keccak256 => one(self.lower_keccak(&operands[0])),
            Builtin::Sha256 => one(self.sha256(self.precompile_input(&operands[0]), self.coder)),
            Builtin::Ripemd160 => one(self.ripemd160(self.precompile_input(&operands[0]))),
            Builtin::Ecrecover => {
                let words: Values = operands
                    .iter()
                    .map(|operand| self.lower_clean(operand))
                    .collect();
                self.call_routine(Routine::Recover, &words, 1)
            }
            Builtin::Erc7201 => {
                self.mstore(0, self.sub(self.lower_keccak(&operands[0]), 1));
                one(self.and(self.keccak256(0, 32), !U256::from(0xff)))
            }

            Builtin::AddMod => one(self.lower_modular(Opcode::AddMod, operands)),
            Builtin::MulMod => one(self.lower_modular(Opcode::MulMod, operands)),
            Builtin::TraitOperator(op) => {
                let left = self.lower_clean(&operands[0]);
                let right = self.lower_clean(&operands[1]);
                one(self.binary(op, operands[0].ty, left, right, true))
            }

            Builtin::BlockHash => one(self.op(Opcode::BlockHash, &[first_word()])),
            Builtin::BlobHash => one(self.op(Opcode::BlobHash, &[first_word()])),
            Builtin::SelfDestruct => none(self.effect(Opcode::SelfDestruct, &[first_word()])),
            Builtin::Send => one(self.lower_send(&operands[0], &operands[1])),
            Builtin::Transfer => {
                none(self.bubble_failure(self.lower_send(&operands[0], &operands[1])))
            }

            Builtin::Push if let [array, element] = operands => {
                let slot = first_word();
                self.push(
                    array.ty,
                    slot,
                    Some((element.ty, &self.lower_expr(element))),
                );
                Values::new()
            }
            Builtin::Push => self.value_at(&self.lower_lvalue(call)),
            Builtin::Pop => none(self.pop(operands[0].ty, first_word())),

            Builtin::Decode => self.lower_decode(&operands[0], call.ty),
            Builtin::Concat
            | Builtin::Encode
            | Builtin::EncodePacked
            | Builtin::EncodeWithSelector
            | Builtin::EncodeWithSignature => one(self.lower_encode(builtin, arguments)),
        }
    }

    /// Evaluates the input of `sha256` or `ripemd160`, and puts it in memory.
    fn precompile_input(&self, data: &Expr<'a>) -> MemoryArea {
        let value = self.lower_expr(data);
        if self.memory.quirks.precompiles_use_heap {
            self.touch_output_area(U256::from(32));
        }
        self.bytes_in_memory(data.ty, &value, self.is_exposed())
    }

    /// Lowers `addmod` or `mulmod`, which panic if the modulus is zero.
    fn lower_modular(&self, opcode: Opcode, operands: &[Expr<'a>]) -> Value {
        let word = |index: usize| self.lower_word(&operands[index]);
        let modulus = || {
            let modulus = word(2);
            self.fail_unless(modulus, Failure::DIVISION_BY_ZERO);
            modulus
        };
        let words = match self.semantics().order {
            EvaluationOrder::AsWritten => [word(0), word(1), modulus()],
            EvaluationOrder::Stack => {
                let modulus = modulus();
                let second = word(1);
                [word(0), second, modulus]
            }
        };
        self.op(opcode, &words)
    }

    /// Sends Ether with only the stipend as gas, and returns whether that succeeded.
    fn lower_send(&self, recipient: &Expr<'a>, amount: &Expr<'a>) -> Value {
        let address = self.lower_word(recipient);
        let amount = self.lower_word(amount);
        let no_data = MemoryArea::empty(self);
        let options = CallOptionValues {
            gas: Some(self.mul(self.iszero(amount), STIPEND)),
            value: Some(amount),
            salt: None,
        };
        self.raw_call(Opcode::Call, address, options, no_data, no_data)
    }

    /// Lowers `abi.decode`.
    fn lower_decode(&self, data: &Expr<'a>, result_type: Ty<'a>) -> Values {
        let types: Vec<Ty> = result_type.components().into_iter().flatten().collect();
        if let Some(prefix) = self.return_data_view(data) {
            return self.decode_prefix(&types, self.coder, &prefix);
        }
        let bytes = self.lower_expr(data);
        if data.ty.location() == Some(DataLocation::Calldata) {
            return self.decode(&types, self.coder, bytes[0], self.add(bytes[0], bytes[1]));
        }
        let start = self.add(bytes[0], 32);
        let end = self.add(start, self.mload(bytes[0]));
        self.decode(&types, self.coder.in_memory(), start, end)
    }

    /// Lowers `concat` or one of the `abi.encode` functions.
    fn lower_encode(&self, builtin: Builtin, arguments: &Arguments<'a>) -> Value {
        let operands = arguments.values;
        if matches!(builtin, Builtin::EncodeWithSignature)
            && self.is_exposed()
            && operands[0].ty.is_reference()
        {
            let values = self.lower_arguments(arguments);
            return self.encode_with_signature(operands[0].ty, &values[0], |selector| {
                let (encoding, words) = self.describe_arguments(
                    AbiLayout::Standard,
                    Some(selector),
                    &operands[1..],
                    &values[1..],
                );
                self.routine_value(Routine::Encode(encoding), &words)
            });
        }
        let (encoding, words) = self.lower_encoder_arguments(builtin, arguments);
        let min_length = self.value(encoding.min_length());
        let bytes = self.routine_value(Routine::Encode(encoding), &words);
        self.leave_marker(Marker::MinLength, &[bytes, min_length]);
        bytes
    }

    /// Evaluates the arguments of an encoding built-in, and returns the encoding with its operands.
    fn lower_encoder_arguments(
        &self,
        builtin: Builtin,
        arguments: &Arguments<'a>,
    ) -> (AbiEncoding<'a>, Values) {
        let operands = arguments.values;
        let values = self.lower_arguments(arguments);
        let selector = match builtin {
            Builtin::Encode => {
                return self.describe_arguments(AbiLayout::Standard, None, operands, &values);
            }
            Builtin::EncodeWithSelector => values[0][0],
            Builtin::EncodeWithSignature => self.hash_uncopied(operands[0].ty, &values[0]),
            _ => return self.describe_arguments(AbiLayout::Packed, None, operands, &values),
        };
        self.describe_arguments(
            AbiLayout::Standard,
            Some(self.shr(SELECTOR_SHIFT, selector)),
            &operands[1..],
            &values[1..],
        )
    }

    /// Strips the conversions that would copy text to memory only so that it can be read there.
    /// Exposed code keeps every copy that the source spells out.
    pub(super) fn strip_copies(&self, text: &'a Expr<'a>) -> &'a Expr<'a> {
        if self.is_exposed() {
            return implicitly_converted(text).unwrap_or(text);
        }
        match text.kind {
            ExprKind::Convert(inner) => self.strip_copies(inner),
            ExprKind::Variable(id) if self.context.large_constants.contains_key(&id) => text,
            ExprKind::Variable(id)
                if self.declarations.variables[id].kind == VariableKind::Constant =>
            {
                self.shared.program.initializers[id].map_or(text, |value| self.strip_copies(value))
            }
            _ => text,
        }
    }

    /// Evaluates the arguments of `data`, if it is a call of an encoding built-in in bounded code.
    /// The caller can then write the encoding where it needs no allocation.
    pub(super) fn lower_temporary_encoding(
        &self,
        data: &Expr<'a>,
    ) -> Option<(AbiEncoding<'a>, Values)> {
        match data.kind {
            ExprKind::Call {
                callee:
                    &Callee::Builtin(
                        builtin @ (Builtin::Concat
                        | Builtin::Encode
                        | Builtin::EncodePacked
                        | Builtin::EncodeWithSelector
                        | Builtin::EncodeWithSignature),
                    ),
                ref arguments,
            } if !self.is_exposed() => Some(self.lower_encoder_arguments(builtin, arguments)),
            _ => None,
        }
    }

    /// Lowers `keccak256(data)`. An encoding that is made only to be hashed is not allocated.
    fn lower_keccak(&self, data: &'a Expr<'a>) -> Value {
        let data = self.strip_copies(data);
        if let Some((encoding, words)) = self.lower_temporary_encoding(data) {
            return self.routine_value(Routine::Hash(encoding), &words);
        }
        let value = self.lower_expr(data);
        let ty = self.lowered_type(data);
        if self.is_exposed() && ty.is_reference() {
            self.hash_exposed(ty, &value)
        } else if ty != data.ty {
            // The entry point has checked the bounds of a view.
            self.hash(ty, &value)
        } else {
            self.hash_uncopied(ty, &value)
        }
    }

    /// Hashes bytes that solc would first copy to memory, and fails where that copy would.
    fn hash_uncopied(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if ty.location() == Some(DataLocation::Calldata) {
            self.check_uncopied_bytes(value[0], value[1]);
        }
        self.hash(ty, value)
    }

    /// Lowers `require`, or `revert` if there is no condition.
    fn lower_require(&self, condition: Option<&Expr<'a>>, reason: Option<&'a Expr<'a>>) {
        let reason = reason.map(|reason| self.strip_copies(reason));
        let keeps_reason = self.shared.options.revert_strings != RevertStrings::Strip;
        let fail = |words: &[Value]| match reason {
            Some(reason) if keeps_reason => self.revert_with_text(reason.ty, words),
            _ => self.fail_if(self.value(1), Failure::Bare),
        };

        // A literal reason needs no code before the branch, so the condition can branch directly.
        let is_literal = reason.is_none_or(|reason| matches!(reason.kind, ExprKind::Literal(_)));
        if let Some(condition) = condition
            && is_literal
            && !self.shared.options.follows_source
        {
            let holds = self.new_block();
            let fails = self.new_block();
            self.branch_on(condition, holds, fails);
            self.builder().enter(fails);
            fail(&[]);
            self.builder().enter(holds);
            return;
        }

        // Any other reason is evaluated whether or not the condition holds.
        let holds = condition.map_or(self.value(0), |condition| self.lower_word(condition));
        let words = reason
            .map(|reason| self.lower_expr(reason))
            .unwrap_or_default();
        if condition.is_some() {
            self.require_that(holds, || fail(&words));
        } else {
            fail(&words);
        }
    }

    /// Emits the branch of a `require`.
    pub(super) fn require_that(&self, holds: Value, fail: impl FnOnce()) {
        if self.shared.options.follows_source {
            self.counted_if_else(holds, || {}, fail);
        } else {
            self.if_else(holds, || {}, fail);
        }
    }
}
