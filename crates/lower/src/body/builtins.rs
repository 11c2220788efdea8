//! The built-in functions.

use ferrosol_ir::{Failure, Marker, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{Arguments, Builtin, Callee, Expr, ExprKind, VariableKind};
use ferrosol_sema::ty::{Location, Ty};
use smallvec::smallvec;

use super::Lowerer;
use super::copies::implicitly_converted;
use crate::RevertStrings;
use crate::options::EvaluationOrder;
use crate::routines::{AbiEncoding, AbiLayout, Routine};

/// The gas that `send` and `transfer` pass on. The EVM adds it by itself when Ether is sent.
const STIPEND: u32 = 2300;

impl<'a> Lowerer<'_, 'a> {
    #[expect(clippy::unit_arg, reason = "`none` marks the arms that give no value")]
    pub(super) fn builtin(
        &self,
        call: &Expr<'a>,
        builtin: Builtin,
        arguments: &Arguments<'a>,
    ) -> Values {
        let one = |word: Value| smallvec![word];
        let none = |()| Values::new();
        let operands = arguments.values;
        let in_memory = || {
            let value = self.lower_expr(&operands[0]);
            if self.memory.quirks.precompiles_use_heap {
                self.touch_output_area(U256::from(32));
            }
            self.bytes_in_memory(operands[0].ty, &value, self.is_exposed())
        };
        match builtin {
            Builtin::Assert => {
                none(self.fail_unless(self.lower_word(&operands[0]), Failure::ASSERT))
            }
            Builtin::Require => none(self.require(Some(&operands[0]), operands.get(1))),
            Builtin::Revert => none(self.require(None, operands.first())),
            Builtin::Keccak256 => one(self.hash_of(&operands[0])),
            Builtin::Sha256 => one(self.sha256(in_memory(), self.coder)),
            Builtin::Ripemd160 => one(self.ripemd160(in_memory())),
            Builtin::Ecrecover => self.call_routine(
                Routine::Recover,
                &operands
                    .iter()
                    .map(|operand| self.lower_clean(operand))
                    .collect::<Values>(),
                1,
            ),
            Builtin::Erc7201 => {
                self.mstore(0, self.sub(self.hash_of(&operands[0]), 1));
                one(self.and(self.keccak256(0, 32), !U256::from(0xff)))
            }
            Builtin::AddMod | Builtin::MulMod => {
                let word = |index: usize| self.lower_word(&operands[index]);
                let modulus = || {
                    let modulus = word(2);
                    self.fail_unless(modulus, Failure::DIVISION_BY_ZERO);
                    modulus
                };
                let words = match self.shared.options.semantics.order {
                    EvaluationOrder::AsWritten => [word(0), word(1), modulus()],
                    EvaluationOrder::Stack => {
                        let modulus = modulus();
                        let second = word(1);
                        [word(0), second, modulus]
                    }
                };
                one(self.op(
                    if builtin == Builtin::AddMod {
                        Opcode::AddMod
                    } else {
                        Opcode::MulMod
                    },
                    &words,
                ))
            }
            Builtin::BlockHash => one(self.op(Opcode::BlockHash, &[self.lower_word(&operands[0])])),
            Builtin::BlobHash => one(self.op(Opcode::BlobHash, &[self.lower_word(&operands[0])])),
            Builtin::SelfDestruct => {
                none(self.effect(Opcode::SelfDestruct, &[self.lower_word(&operands[0])]))
            }
            Builtin::Send | Builtin::Transfer => {
                let address = self.lower_word(&operands[0]);
                let amount = self.lower_word(&operands[1]);
                let nothing = crate::routines::MemoryArea {
                    start: self.value(0),
                    length: self.value(0),
                };
                let success = self.raw_call(
                    Opcode::Call,
                    address,
                    crate::routines::CallOptionValues {
                        gas: Some(self.mul(self.iszero(amount), STIPEND)),
                        value: Some(amount),
                        salt: None,
                    },
                    nothing,
                    nothing,
                );
                if builtin == Builtin::Send {
                    one(success)
                } else {
                    none(self.bubble_failure(success))
                }
            }
            Builtin::Push => match operands {
                [array, element] => {
                    self.push(
                        array.ty,
                        self.lower_word(array),
                        Some((element.ty, &self.lower_expr(element))),
                    );
                    Values::new()
                }
                _ => self.value_at(&self.lvalue(call)),
            },
            Builtin::Operate(op) => one(self.binary(
                op,
                operands[0].ty,
                self.lower_clean(&operands[0]),
                self.lower_clean(&operands[1]),
                true,
            )),
            Builtin::Pop => none(self.pop(operands[0].ty, self.lower_word(&operands[0]))),
            Builtin::Decode => {
                let data = self.lower_expr(&operands[0]);
                let types: Vec<Ty> = call.ty.components().into_iter().flatten().collect();
                match operands[0].ty.location() {
                    Some(Location::Calldata) => {
                        self.decode(&types, self.coder, data[0], self.add(data[0], data[1]))
                    }
                    _ => {
                        let start = self.add(data[0], 32);
                        self.decode(
                            &types,
                            self.coder.in_memory(),
                            start,
                            self.add(start, self.mload(data[0])),
                        )
                    }
                }
            }
            Builtin::EncodeWithSignature if self.is_exposed() && operands[0].ty.is_reference() => {
                let values = self.lower_arguments(arguments);
                one(
                    self.encode_with_signature(operands[0].ty, &values[0], |selector| {
                        let (encoding, words) = self.describe_arguments(
                            AbiLayout::Standard,
                            Some(selector),
                            &operands[1..],
                            &values[1..],
                        );
                        self.routine_value(Routine::Encode(encoding), &words)
                    }),
                )
            }
            Builtin::Concat
            | Builtin::Encode
            | Builtin::EncodePacked
            | Builtin::EncodeWithSelector
            | Builtin::EncodeWithSignature => {
                let (encoding, words) = self.encoder_call(builtin, arguments);
                let min_length = self.value(encoding.min_length());
                let bytes = self.routine_value(Routine::Encode(encoding), &words);
                self.leave_marker(Marker::MinLength, &[bytes, min_length]);
                one(bytes)
            }
        }
    }

    fn encoder_call(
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
            Some(self.shr(224, selector)),
            &operands[1..],
            &values[1..],
        )
    }

    /// Text as it is before it is copied to memory for no other reason than to be read. Exposed code makes
    /// every copy that the source asks for.
    fn uncopied(&self, text: &'a Expr<'a>) -> &'a Expr<'a> {
        if self.is_exposed() {
            return implicitly_converted(text).unwrap_or(text);
        }
        match text.kind {
            ExprKind::Convert(inner) => self.uncopied(inner),
            ExprKind::Variable(id) if self.context.large_constants.contains_key(&id) => text,
            ExprKind::Variable(id)
                if self.declarations.variables[id].kind == VariableKind::Constant =>
            {
                self.shared.program.initializers[id].map_or(text, |value| self.uncopied(value))
            }
            _ => text,
        }
    }

    /// What is encoded only to be hashed is not allocated.
    fn hash_of(&self, data: &'a Expr<'a>) -> Value {
        let data = self.uncopied(data);
        match data.kind {
            _ if self.is_exposed() && data.ty.is_reference() => {
                self.hash_exposed(data.ty, &self.lower_expr(data))
            }
            ExprKind::Call {
                callee:
                    &Callee::Builtin(
                        builtin @ (Builtin::Encode | Builtin::EncodePacked | Builtin::Concat),
                    ),
                ref arguments,
            } => {
                let (encoding, words) = self.encoder_call(builtin, arguments);
                self.routine_value(Routine::Hash(encoding), &words)
            }
            _ => self.hash_uncopied(data.ty, &self.lower_expr(data)),
        }
    }

    /// Hashes bytes that solc would copy to memory first, and fails where that copy would.
    fn hash_uncopied(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if ty.location() == Some(Location::Calldata) {
            self.check_uncopied_bytes(value[0], value[1]);
        }
        self.hash(ty, value)
    }

    /// Without a condition, always reverts.
    fn require(&self, condition: Option<&Expr<'a>>, reason: Option<&'a Expr<'a>>) {
        let reason = reason.map(|reason| self.uncopied(reason));
        let is_kept = self.shared.options.revert_strings != RevertStrings::Strip;
        let fail = |words: &[Value]| match reason.filter(|_| is_kept) {
            Some(reason) => self.revert_with_text(reason.ty, words),
            None => self.fail_if(self.value(1), Failure::Bare),
        };
        // A reason that takes code to compute is computed whether or not it is given.
        let is_plain = reason.is_none_or(|reason| matches!(reason.kind, ExprKind::Literal(_)));
        if let Some(condition) =
            condition.filter(|_| is_plain && !self.shared.options.follows_source)
        {
            let holds = self.new_block();
            let fails = self.new_block();
            self.branch_on(condition, holds, fails);
            self.builder().enter(fails);
            fail(&[]);
            self.builder().enter(holds);
            return;
        }
        let holds = condition.map_or(self.value(0), |condition| self.lower_word(condition));
        let words = reason
            .map(|reason| self.lower_expr(reason))
            .unwrap_or_default();
        match condition {
            Some(_) => self.require_that(holds, || fail(&words)),
            None => fail(&words),
        }
    }

    /// The branch of a `require`.
    pub(super) fn require_that(&self, holds: Value, fail: impl FnOnce()) {
        if self.shared.options.follows_source {
            self.counted_if_else(holds, || {}, fail);
        } else {
            self.if_else(holds, || {}, fail);
        }
    }
}
