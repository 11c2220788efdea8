//! Legalization: takes a function to the word level. It expands the semantic operations, and the
//! shifts if the target EVM lacks them. Users know the pass as `expand`. It is required.
//!
//! No later pass moves a memory access, so a slot hash can become stores to scratch memory.
//!
//! The overflow check of arithmetic is the cheapest one that the ranges of its operands allow.
//!
//! Ensures: no operation is [semantic](Op::is_semantic).

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::tuning::passes::expand as tuning;
use ferrosol_ir::{
    Arithmetic, Block, Cfg, EvmVersion, Failure, Function, Inst, IntType, Op, Opcode, Operand,
    Origin, Spaces, U256, Value,
};
use ferrosol_target::word::{self, hash_words};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{WORD_BYTES, create_inst, object_bytes};
use crate::analysis::environment::visit_with_facts;
use crate::analysis::{LatticeValue, Replacements, size};
use crate::body::{AnalyzedBody, PassContext};

const WORD_BITS: u16 = 256;
/// The size and the gas of a `PUSH32`.
const PUSH_WORD_BYTES: f32 = 33.0;
const PUSH_GAS: f32 = 3.0;
/// An [`Op::HeapStart`] offset stays below this, so that the back end can add the heap's start.
const HEAP_OFFSET_LIMIT: u32 = 1 << 31;

/// Whether the opcode may be used on an EVM that lacks it, because it can be expanded to others.
pub fn can_expand(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Shl | Opcode::Shr | Opcode::Sar)
}

/// Expands every operation of a function that the back end cannot take.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    let push_price = context
        .model
        .price(PUSH_WORD_BYTES, PUSH_GAS, function.frequency);
    let hash_price = context
        .model
        .price(tuning::HASH_BYTES, tuning::HASH_GAS, function.frequency);
    let cfg = Cfg::new(function);
    let mut operand_facts = FxHashMap::default();
    if context.settings.optimize {
        operand_facts = find_operand_facts(function, &cfg);
    }
    let mut legalizer = Legalizer {
        operand_facts,
        model: context.settings.optimize.then_some(context.model),
        function,
        evm_version: context.settings.evm_version,
        folds_hashes: context.settings.optimize && push_price < hash_price,
        replacements: Replacements::default(),
        emitted: Vec::new(),
        origin: Origin::NONE,
        scratch: [None; 2],
    };
    for block in cfg.reverse_postorder {
        legalizer.expand_block(block);
    }
    legalizer.replacements.apply(legalizer.function);
}

/// What holds of the operands of each checked operation whose check depends on that.
fn find_operand_facts(function: &Function, cfg: &Cfg) -> FxHashMap<Inst, [LatticeValue; 2]> {
    let needs_facts = |op: Op| match op {
        Op::Checked(Arithmetic::Mul, ty) => ty.bits > WORD_BITS / 2,
        Op::Checked(_, ty) => ty.signed && ty.bits == WORD_BITS,
        _ => false,
    };
    let mut facts = FxHashMap::default();
    if function.placed_insts().any(|inst| needs_facts(inst.op)) {
        visit_with_facts(function, cfg, |inst, known| {
            let data = &function.insts[inst];
            if needs_facts(data.op) {
                facts.insert(
                    inst,
                    [0, 1].map(|index| known.lookup(function, data.args[index])),
                );
            }
        });
    }
    facts
}

/// An operand of checked arithmetic, and what is known of it there.
#[derive(Clone, Copy)]
struct KnownOperand {
    value: Value,
    fact: LatticeValue,
}

impl KnownOperand {
    fn may_be_zero(&self) -> bool {
        self.fact.min.is_zero()
    }

    fn may_be_negative(&self) -> bool {
        word::is_negative(self.fact.max)
    }
}

struct Legalizer<'f> {
    function: &'f mut Function,
    operand_facts: FxHashMap<Inst, [LatticeValue; 2]>,
    /// `None` if the optimizer is off.
    model: Option<CostModel>,
    evm_version: EvmVersion,
    /// Whether the hash of a constant slot is computed at compile time.
    folds_hashes: bool,
    replacements: Replacements,
    /// The instructions of the rebuilt block so far.
    emitted: Vec<Inst>,
    /// The origin that new instructions get.
    origin: Origin,
    /// What the hashes in this block have left in the two words of scratch memory.
    scratch: [Option<Value>; 2],
}

impl Legalizer<'_> {
    fn expand_block(&mut self, block: Block) {
        self.scratch = [None; 2];
        for inst in std::mem::take(&mut self.function.blocks[block].insts) {
            let data = &mut self.function.insts[inst];
            for arg in &mut data.args {
                *arg = self.replacements.resolve(*arg);
            }
            let op = data.op;
            let args = data.args.clone();
            self.origin = data.origin;

            // A reclaim is allowed to do nothing.
            if op == Op::Reclaim {
                continue;
            }
            let expansion = match op {
                Op::Checked(arithmetic, ty) => {
                    let [a, b] = self.known_operands(inst, &args);
                    Some(self.expand_checked(arithmetic, ty, a, b))
                }
                _ => self.expand(op, &args),
            };
            if let Some(value) = expansion {
                self.replacements
                    .insert(self.function.insts[inst].result(), value);
                continue;
            }
            if op.effects().writes.contains(Spaces::MEMORY) {
                self.scratch = [None; 2];
            }
            self.emitted.push(inst);
        }
        self.function.blocks[block].insts = std::mem::take(&mut self.emitted);
    }

    /// Emits the expansion of an operation and returns its result. Returns `None` if the operation
    /// can stay as it is.
    fn expand(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        match op {
            Op::FreePointer => Some(self.unary(Opcode::MLoad, Op::FREE_POINTER)),
            Op::AssumeRange(_) => Some(args[0]),
            Op::Object(words) => Some(self.unary(Op::Alloc, object_bytes(words))),
            Op::Alloc => {
                let start = self.build(Op::FreePointer, &[]);
                let end = self.binary(Opcode::Add, args[0], start);
                self.emit_store(Op::FREE_POINTER, end);
                Some(start)
            }
            Op::MappingSlot | Op::DataSlot => Some(self.expand_hash(args)),
            Op::Evm(opcode) => self.expand_opcode(opcode, args),
            _ => None,
        }
    }

    /// Folds an opcode on constants, or replaces one that the target lacks.
    fn expand_opcode(&mut self, opcode: Opcode, args: &[Value]) -> Option<Value> {
        let starts_with_constant = args
            .first()
            .is_some_and(|&first| self.function.is_constant(first));
        let is_supported = self.evm_version.has(opcode);
        if is_supported && !starts_with_constant {
            return None;
        }
        if let Some(words) = self.as_constants(args)
            && let Some(word) = word::eval(opcode, &words)
        {
            return Some(self.function.constant(word));
        }

        match opcode {
            Opcode::Add => self
                .fold_heap_offset(args[0], args[1])
                .or_else(|| self.fold_indexed_offset(args[0], args[1])),
            Opcode::Shl | Opcode::Shr if !is_supported => {
                let power = self.binary(Opcode::Exp, 2, args[0]);
                let scaling = if opcode == Opcode::Shl {
                    Opcode::Mul
                } else {
                    Opcode::Div
                };
                Some(self.binary(scaling, args[1], power))
            }
            // A negative value is complemented, shifted logically, and complemented again.
            Opcode::Sar if !is_supported => {
                let is_negative = self.binary(Opcode::SLt, args[1], 0);
                let sign_mask = self.binary(Opcode::Sub, 0, is_negative);
                let non_negative = self.binary(Opcode::Xor, args[1], sign_mask);
                let shifted = self.binary(Opcode::Shr, args[0], non_negative);
                Some(self.binary(Opcode::Xor, shifted, sign_mask))
            }
            _ => None,
        }
    }

    /// Adds a constant to a sum of an index and an address in the heap, by moving that address.
    fn fold_indexed_offset(&mut self, offset: Value, sum: Value) -> Option<Value> {
        let inst = self.function.definition(sum)?;
        let (Op::Evm(Opcode::Add), &[a, b]) = (inst.op, &inst.args[..]) else {
            return None;
        };
        for (base, index) in [(a, b), (b, a)] {
            if let Some(address) = self.fold_heap_offset(offset, base) {
                let moved = self.emit(Opcode::Add.into(), &[address, index]);
                return Some(self.function.insts[moved].result());
            }
        }
        None
    }

    /// Turns a constant plus an address in the heap into one [`Op::HeapStart`], which is one push.
    fn fold_heap_offset(&mut self, offset: Value, base: Value) -> Option<Value> {
        let Op::HeapStart(base_offset) = self.function.definition(base)?.op else {
            return None;
        };
        let offset = u32::try_from(self.function.as_constant(offset)?).ok()?;
        let total = offset.checked_add(base_offset)?;
        if total >= HEAP_OFFSET_LIMIT {
            return None;
        }
        Some(self.build(Op::HeapStart(total), &[]))
    }

    fn expand_hash(&mut self, words: &[Value]) -> Value {
        if self.folds_hashes
            && let Some(constants) = self.as_constants(words)
        {
            return self.function.constant(hash_words(&constants));
        }
        for (index, &word) in words.iter().enumerate().rev() {
            if self.scratch[index] != Some(word) {
                self.scratch[index] = Some(word);
                self.emit_store(WORD_BYTES * index as u32, word);
            }
        }
        self.binary(Opcode::Keccak256, 0, WORD_BYTES as usize * words.len())
    }

    fn known_operands(&self, inst: Inst, args: &[Value]) -> [KnownOperand; 2] {
        let facts = self.operand_facts.get(&inst);
        [0, 1].map(|index| {
            let value = args[index];
            let fact = match (self.function.as_constant(value), facts) {
                (Some(&word), _) => LatticeValue::constant(word),
                (None, Some(facts)) => facts[index],
                (None, None) => LatticeValue::ANY,
            };
            KnownOperand { value, fact }
        })
    }

    fn expand_checked(
        &mut self,
        arithmetic: Arithmetic,
        ty: IntType,
        a: KnownOperand,
        b: KnownOperand,
    ) -> Value {
        if arithmetic == Arithmetic::Sub && !ty.signed {
            self.fail_if(Opcode::Lt, a.value, b.value);
            return self.binary(Opcode::Sub, a.value, b.value);
        }
        if arithmetic == Arithmetic::Mul
            && !ty.signed
            && let Some(&factor) = self.function.as_constant(a.value)
            && let Some(product) = self.expand_scaling(ty, factor, b.value)
        {
            return product;
        }

        // First check that the exact result fits a word, where it might not, and then the type.
        let result = self.binary(arithmetic.opcode(), a.value, b.value);
        let word_type = IntType {
            bits: WORD_BITS,
            ..ty
        };
        let may_wrap = !LatticeValue::never_overflows(arithmetic, word_type, &a.fact, &b.fact);
        match arithmetic {
            _ if !may_wrap => {}
            Arithmetic::Mul if ty.bits > WORD_BITS / 2 => self.check_product(ty, a, b, result),
            Arithmetic::Mul => {}
            _ if ty.bits != WORD_BITS => {}
            Arithmetic::Add if !ty.signed => self.check_unsigned_sum(a.value, result),
            Arithmetic::Add if b.may_be_negative() => {
                self.check_signed_step(Opcode::SLt, b.value, a, result);
            }
            Arithmetic::Add => self.check_signed_step(Opcode::SLt, a.value, b, result),
            Arithmetic::Sub => self.check_signed_step(Opcode::SGt, a.value, b, result),
        }
        self.check_fits_type(ty, result);
        result
    }

    /// Expands an unsigned product with a constant, if a bound on the other operand is its cheapest
    /// check.
    fn expand_scaling(&mut self, ty: IntType, factor: U256, operand: Value) -> Option<Value> {
        if factor.is_zero() || factor > ty.max() {
            return None;
        }
        // A product with a power of two overflows if the shift would push a bit out of the type.
        if factor.is_power_of_two() {
            let shift = factor.trailing_zeros();
            self.fail_if(Opcode::Shr, usize::from(ty.bits) - shift, operand);
            return Some(self.binary(Opcode::Shl, shift, operand));
        }
        if ty.bits <= WORD_BITS / 2 {
            return None;
        }

        // The limit is a long constant, but it saves a division.
        let limit = ty.max() / factor;
        let added_bytes =
            size::constant_bytes(limit) - size::constant_bytes(factor) - tuning::DIVISION_BYTES;
        let frequency = self.function.frequency;
        if self
            .model?
            .price(added_bytes, -tuning::DIVISION_GAS, frequency)
            >= 0.0
        {
            return None;
        }
        self.fail_if(Opcode::Lt, limit, operand);
        Some(self.binary(Opcode::Mul, factor, operand))
    }

    fn check_fits_type(&mut self, ty: IntType, result: Value) {
        if ty.bits == WORD_BITS {
            return;
        }
        if ty.signed {
            let extended = self.binary(Opcode::SignExtend, ty.bits / 8 - 1, result);
            self.fail_if(Opcode::Sub, extended, result);
        } else {
            self.fail_if(Opcode::Shr, ty.bits, result);
        }
    }

    /// An unsigned sum has wrapped if it is less than an operand.
    fn check_unsigned_sum(&mut self, operand: Value, sum: Value) {
        if self.function.as_constant(operand) == Some(&U256::ONE) {
            let has_wrapped = self.unary(Opcode::IsZero, sum);
            self.emit_overflow_guard(has_wrapped);
        } else {
            self.fail_if(Opcode::Lt, sum, operand);
        }
    }

    /// Checks a signed `base + step` or `base - step`. Unless it has wrapped, `comparison` holds of
    /// the result and `base` exactly if `step` is negative.
    fn check_signed_step(
        &mut self,
        comparison: Opcode,
        base: Value,
        step: KnownOperand,
        result: Value,
    ) {
        let has_moved_back = self.binary(comparison, result, base);
        if step.may_be_negative() {
            let is_negative = self.binary(Opcode::SLt, step.value, 0);
            self.fail_if(Opcode::Xor, has_moved_back, is_negative);
        } else {
            self.emit_overflow_guard(has_moved_back);
        }
    }

    /// A product has wrapped if dividing it by one factor does not give the other, unless that
    /// divisor is zero.
    fn check_product(&mut self, ty: IntType, a: KnownOperand, b: KnownOperand, product: Value) {
        let (divisor, other) = if a.may_be_zero() && !b.may_be_zero() {
            (b, a)
        } else {
            (a, b)
        };
        let division = if ty.signed { Opcode::SDiv } else { Opcode::Div };
        let quotient = self.binary(division, product, divisor.value);
        if !divisor.may_be_zero() {
            self.fail_if(Opcode::Sub, quotient, other.value);
        } else {
            // An unsigned product that has wrapped is too small, and so is its quotient.
            let is_irreversible = if ty.signed {
                let is_reversible = self.binary(Opcode::Eq, quotient, other.value);
                self.unary(Opcode::IsZero, is_reversible)
            } else {
                self.binary(Opcode::Lt, quotient, other.value)
            };
            self.fail_if(Opcode::Mul, divisor.value, is_irreversible);
        }

        // The division misses one overflow, because it wraps back: -1 times the least `int256`.
        let may_wrap_back = divisor.fact.contains(U256::MAX) && other.fact.contains(ty.min());
        if ty.signed && ty.bits == WORD_BITS && may_wrap_back {
            let is_negative = self.binary(Opcode::SLt, divisor.value, 0);
            let is_least = self.binary(Opcode::Eq, other.value, ty.min());
            self.fail_if(Opcode::And, is_negative, is_least);
        }
    }

    /// Emits a panic for overflow that happens if `opcode(a, b)` is not zero.
    fn fail_if(&mut self, opcode: Opcode, a: impl Operand, b: impl Operand) {
        let condition = self.binary(opcode, a, b);
        self.emit_overflow_guard(condition);
    }

    fn emit_overflow_guard(&mut self, condition: Value) {
        self.emit(Op::Guard(Failure::OVERFLOW), &[condition]);
    }

    fn emit_store(&mut self, address: u32, value: Value) {
        let address = address.into_value(self.function);
        self.emit(Opcode::MStore.into(), &[address, value]);
    }

    fn unary(&mut self, op: impl Into<Op>, operand: impl Operand) -> Value {
        let operand = operand.into_value(self.function);
        self.build(op.into(), &[operand])
    }

    fn binary(&mut self, opcode: Opcode, a: impl Operand, b: impl Operand) -> Value {
        let args = [a.into_value(self.function), b.into_value(self.function)];
        self.build(opcode.into(), &args)
    }

    /// Emits a new operation with one result, expanding it in turn if it needs that.
    fn build(&mut self, op: Op, args: &[Value]) -> Value {
        if let Some(value) = self.expand(op, args) {
            return value;
        }
        let inst = self.emit(op, args);
        self.function.insts[inst].result()
    }

    fn emit(&mut self, op: Op, args: &[Value]) -> Inst {
        let inst = create_inst(self.function, op, args, self.origin);
        self.emitted.push(inst);
        inst
    }

    /// The words of the operands, if all of them are constants.
    fn as_constants(&self, args: &[Value]) -> Option<SmallVec<[U256; 2]>> {
        args.iter()
            .map(|&arg| self.function.as_constant(arg).copied())
            .collect()
    }
}
