//! Takes a function to the word level: expands the semantic operations, and those that the target
//! EVM lacks. Nothing is moved afterwards, so a hash may pass through scratch memory.

use ferrosol_ir::{
    Arithmetic, EvmVersion, Failure, Function, Inst, InstData, IntType, Op, Opcode, Operand,
    Origin, U256, Value, Values,
};
use ferrosol_target::word::{self, hash_words};
use smallvec::SmallVec;

use crate::analysis::Replacements;
use crate::body::{Body, Context};

/// What hashing a slot at run time takes, and what pushing the hash does.
const HASH_BYTES: f32 = 12.0;
const HASH_GAS: f32 = 60.0;
const PUSH_BYTES: f32 = 33.0;

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    let folds_hashes = context.settings.optimize
        && context.model.price(PUSH_BYTES, 3.0, function.frequency)
            < context
                .model
                .price(HASH_BYTES, HASH_GAS, function.frequency);
    let mut expander = Expander {
        function,
        evm_version: context.settings.evm_version,
        folds_hashes,
        kept: Vec::new(),
        origin: Origin::NONE,
        scratch: [None; 2],
    };
    let mut replacements = Replacements::default();
    for block in ferrosol_ir::Cfg::new(expander.function).order {
        expander.scratch = [None; 2];
        for inst in std::mem::take(&mut expander.function.blocks[block].insts) {
            let InstData {
                op, args, origin, ..
            } = &mut expander.function.insts[inst];
            for arg in args.iter_mut() {
                *arg = replacements.resolve(*arg);
            }
            let op = *op;
            let args = args.clone();
            expander.origin = *origin;
            match expander.expand(op, &args) {
                Some(value) => replacements.insert(expander.function.insts[inst].result(), value),
                None if op == Op::Reclaim => {}
                None => {
                    if op.effects().writes.contains(ferrosol_ir::Spaces::MEMORY) {
                        expander.scratch = [None; 2];
                    }
                    expander.kept.push(inst);
                }
            }
        }
        expander.function.blocks[block].insts = std::mem::take(&mut expander.kept);
    }
    replacements.apply(function);
}

struct Expander<'f> {
    function: &'f mut Function,
    evm_version: EvmVersion,
    folds_hashes: bool,
    kept: Vec<Inst>,
    origin: Origin,
    /// What the expansions in this block have left in the two words of scratch.
    scratch: [Option<Value>; 2],
}

impl Expander<'_> {
    fn emit(&mut self, op: Op, args: &[Value]) -> Inst {
        let inst = self.function.add_inst(
            op,
            Values::from_slice(args),
            op.arity().map_or(0, |arity| arity.1),
            self.origin,
        );
        self.kept.push(inst);
        inst
    }

    fn compute(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let op = op.into();
        self.expand(op, args).unwrap_or_else(|| {
            let inst = self.emit(op, args);
            self.function.insts[inst].result()
        })
    }

    fn binary(&mut self, opcode: Opcode, a: impl Operand, b: impl Operand) -> Value {
        let args = [a.into_value(self.function), b.into_value(self.function)];
        self.compute(opcode, &args)
    }

    fn store(&mut self, address: u32, value: Value) {
        let address = address.into_value(self.function);
        self.emit(Opcode::MStore.into(), &[address, value]);
    }

    fn constants(&self, args: &[Value]) -> Option<SmallVec<[U256; 2]>> {
        args.iter()
            .map(|&arg| self.function.as_constant(arg).copied())
            .collect()
    }

    /// The value that stands for an operation, unless it is fine as it is.
    fn expand(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        Some(match op {
            Op::Checked(arithmetic, ty) => self.checked(arithmetic, ty, args[0], args[1]),
            Op::FreePointer => {
                let address = Op::FREE_POINTER.into_value(self.function);
                self.compute(Opcode::MLoad, &[address])
            }
            Op::AssumeRange(_) => args[0],
            Op::Object(words) => {
                let size = (U256::from(words) << 5_usize).into_value(self.function);
                self.compute(Op::Alloc, &[size])
            }
            Op::Alloc => {
                let start = self.compute(Op::FreePointer, &[]);
                let end = self.binary(Opcode::Add, args[0], start);
                self.store(Op::FREE_POINTER, end);
                start
            }
            Op::MappingSlot | Op::DataSlot => self.hash(args),
            Op::Evm(opcode)
                if args
                    .first()
                    .is_some_and(|&first| self.function.is_constant(first))
                    || !self.evm_version.has(opcode) =>
            {
                self.word_level(opcode, args)?
            }
            _ => return None,
        })
    }

    fn word_level(&mut self, opcode: Opcode, args: &[Value]) -> Option<Value> {
        if let Some(word) = self
            .constants(args)
            .and_then(|words| word::eval(opcode, &words))
        {
            return Some(self.function.constant(word));
        }
        Some(match opcode {
            Opcode::Add if let Op::HeapStart(start) = self.function.definition(args[1])?.op => {
                let offset = u32::try_from(self.function.as_constant(args[0])?)
                    .ok()?
                    .checked_add(start)
                    .filter(|&offset| offset < 1 << 31)?;
                self.compute(Op::HeapStart(offset), &[])
            }
            Opcode::Shl | Opcode::Shr if !self.evm_version.has(opcode) => {
                let power = self.binary(Opcode::Exp, 2, args[0]);
                self.binary(
                    if opcode == Opcode::Shl {
                        Opcode::Mul
                    } else {
                        Opcode::Div
                    },
                    args[1],
                    power,
                )
            }
            Opcode::Sar if !self.evm_version.has(opcode) => {
                let is_negative = self.binary(Opcode::SLt, args[1], 0);
                let sign = self.binary(Opcode::Sub, 0, is_negative);
                let magnitude = self.binary(Opcode::Xor, args[1], sign);
                let shifted = self.binary(Opcode::Shr, args[0], magnitude);
                self.binary(Opcode::Xor, shifted, sign)
            }
            _ => return None,
        })
    }

    fn hash(&mut self, words: &[Value]) -> Value {
        if let Some(words) = self.constants(words).filter(|_| self.folds_hashes) {
            return self.function.constant(hash_words(&words));
        }
        for (index, &word) in words.iter().enumerate().rev() {
            if self.scratch[index].replace(word) != Some(word) {
                self.store(32 * index as u32, word);
            }
        }
        self.binary(Opcode::Keccak256, 0, 32 * words.len())
    }

    fn overflows_if(&mut self, opcode: Opcode, a: impl Operand, b: impl Operand) {
        let condition = self.binary(opcode, a, b);
        self.emit(Op::Guard(Failure::OVERFLOW), &[condition]);
    }

    fn checked(&mut self, arithmetic: Arithmetic, ty: IntType, a: Value, b: Value) -> Value {
        if (arithmetic, ty.signed) == (Arithmetic::Sub, false) {
            self.overflows_if(Opcode::Lt, a, b);
            return self.binary(Opcode::Sub, a, b);
        }
        let known = self.function.as_constant(a).copied();
        if let Some(factor) = known.filter(|factor| {
            arithmetic == Arithmetic::Mul
                && !ty.signed
                && factor.is_power_of_two()
                && *factor <= ty.max()
        }) {
            self.overflows_if(
                Opcode::Shr,
                usize::from(ty.bits) - factor.trailing_zeros(),
                b,
            );
            return self.binary(Opcode::Shl, factor.trailing_zeros(), b);
        }
        let result = self.binary(arithmetic.opcode(), a, b);
        if ty.bits == 256 || (arithmetic == Arithmetic::Mul && ty.bits > 128) {
            self.check_wrap(arithmetic, ty, [a, b], result);
        }
        match ty {
            IntType { bits: 256, .. } => {}
            IntType {
                signed: false,
                bits,
            } => self.overflows_if(Opcode::Shr, bits, result),
            IntType { bits, .. } => {
                let extended = self.binary(Opcode::SignExtend, bits / 8 - 1, result);
                self.overflows_if(Opcode::Sub, extended, result);
            }
        }
        result
    }

    /// Fails if the exact result does not fit a word.
    fn check_wrap(
        &mut self,
        arithmetic: Arithmetic,
        ty: IntType,
        [a, b]: [Value; 2],
        result: Value,
    ) {
        let known = self.function.as_constant(a).copied();
        match (arithmetic, ty.signed) {
            (Arithmetic::Add, false) if known == Some(U256::ONE) => {
                let wrapped = self.compute(Opcode::IsZero, &[result]);
                self.emit(Op::Guard(Failure::OVERFLOW), &[wrapped]);
            }
            (Arithmetic::Add | Arithmetic::Sub, false) => self.overflows_if(Opcode::Lt, result, a),
            (Arithmetic::Add | Arithmetic::Sub, true) => {
                // The result lies on the side of the one operand that the sign of the other says.
                let (base, step, against) = if arithmetic == Arithmetic::Add {
                    (b, a, Opcode::SLt)
                } else {
                    (a, b, Opcode::SGt)
                };
                let moved_back = self.binary(against, result, base);
                let is_negative = self.binary(Opcode::SLt, step, 0);
                if self
                    .function
                    .as_constant(is_negative)
                    .is_some_and(U256::is_zero)
                {
                    self.emit(Op::Guard(Failure::OVERFLOW), &[moved_back]);
                } else {
                    self.overflows_if(Opcode::Xor, moved_back, is_negative);
                }
            }
            (Arithmetic::Mul, signed) => {
                let quotient =
                    self.binary(if signed { Opcode::SDiv } else { Opcode::Div }, result, a);
                if known.is_some_and(|factor| !factor.is_zero()) {
                    self.overflows_if(Opcode::Sub, quotient, b);
                } else {
                    let agrees = self.binary(Opcode::Eq, quotient, b);
                    let is_zero = self.compute(Opcode::IsZero, &[a]);
                    let fits = self.binary(Opcode::Or, agrees, is_zero);
                    let fails = self.compute(Opcode::IsZero, &[fits]);
                    self.emit(Op::Guard(Failure::OVERFLOW), &[fails]);
                }
                // The one overflow that division undoes.
                if signed && ty.bits == 256 && known.is_none_or(|factor| factor == U256::MAX) {
                    let is_negative = self.binary(Opcode::SLt, a, 0);
                    let is_least = self.binary(Opcode::Eq, b, ty.min());
                    self.overflows_if(Opcode::And, is_negative, is_least);
                }
            }
        }
    }
}

/// Whether the opcode may be used on an EVM that lacks it.
pub fn can_expand(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Shl | Opcode::Shr | Opcode::Sar)
}
