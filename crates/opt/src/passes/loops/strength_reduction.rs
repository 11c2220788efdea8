//! Strength reduction with linear function test replacement: replaces a loop's counter by the
//! pointer that it indexes. Users know the pass as `step-pointers`.
//!
//! It applies to a counter that goes up by one from zero while it is below an invariant limit. The
//! counter's only other use must be to compute `base + counter × scale`. That sum then becomes the
//! loop's variable, and the loop runs until the sum equals its final value.
//!
//! The new test is an inequality, so it stays right even if the sum wraps around. It would end the
//! loop too early only if `limit × scale` wrapped. So the scale has at most 64 bits, and unless it
//! is one, the limit must be known to have at most 128.
//!
//! ```text
//! before                       after
//!   jump head(0)                 length = mul 32, n
//! head(i):                       end = add base, length
//!   more = lt i, n               jump head(base)
//!   branch more, body, done    head(p):
//! body:                          more = sub end, p
//!   offset = shl 5, i            branch more, body, done
//!   p = add base, offset       body:
//!   mstore p, x                  mstore p, x
//!   next = add 1, i              next = add 32, p
//!   jump head(next)              jump head(next)
//! ```

use ferrosol_ir::{Function, InstData, Op, Opcode, Origin, U256, Value, ValueDef, Values};
use oxc_index::IndexVec;

use super::LoopShape;
use super::induction::{ExitTest, InductionVariable};
use super::natural_loop::NaturalLoop;
use crate::analysis::{Replacements, use_counts};
use crate::body::{AnalyzedBody, PassContext};
use crate::passes::edit::append_inst;

/// A scale of so many bits, times a limit for which [`AnalyzedBody::is_small`] holds, cannot wrap.
const MAX_SCALE_BITS: usize = 64;
/// The counter is used by the exit test, by its increment and by the address, and by nothing else.
const COUNTER_USES: u32 = 3;

/// Replaces the counter of a loop by a pointer, if the loop has the right form.
pub(super) fn run(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    _: &PassContext,
) -> LoopShape {
    if let Some(counted) = CountedLoop::recognize(&body.function, natural_loop)
        && let Some(address) = counted.find_indexed_address(&body.function)
        && (address.scale == U256::ONE || body.is_small(counted.limit))
    {
        counted.replace_counter(&mut body.function, &address);
        body.is_stale = true;
    }
    LoopShape::Preserved
}

/// A loop of the form `for (counter = 0; counter < limit; counter += 1)`, whose body uses the
/// counter once.
struct CountedLoop<'l> {
    natural_loop: &'l NaturalLoop,
    counter: Value,
    /// The position of the counter among the parameters of the header.
    parameter_index: usize,
    /// `counter + 1`.
    next: Value,
    limit: Value,
    /// `counter < limit`.
    condition: Value,
    /// The origin of the condition, which the new instructions get.
    origin: Origin,
    /// The number of uses of each value in the function.
    uses: IndexVec<Value, u32>,
}

/// A value that equals `offset + base + counter × scale`.
struct IndexedAddress {
    value: Value,
    /// Invariant in the loop.
    base: Value,
    /// A constant, if there is one.
    offset: Option<Value>,
    scale: U256,
}

impl<'l> CountedLoop<'l> {
    fn recognize(function: &Function, natural_loop: &'l NaturalLoop) -> Option<CountedLoop<'l>> {
        let ExitTest {
            condition,
            continues_if_nonzero,
        } = ExitTest::recognize(function, natural_loop)?;
        let comparison = function.definition(condition)?;
        if comparison.op != Op::Evm(Opcode::Lt) || !continues_if_nonzero {
            return None;
        }
        let counter = comparison.args[0];
        let limit = comparison.args[1];

        let variable = InductionVariable::recognize(function, natural_loop, counter)?;
        let counts_up_from_zero =
            variable.step == U256::ONE && function.as_constant(variable.initial)?.is_zero();
        if !counts_up_from_zero || !natural_loop.is_invariant(limit) {
            return None;
        }

        // These three values change their meaning, so nothing else may use them.
        let uses = use_counts(function);
        if uses[counter] != COUNTER_USES || uses[variable.next] != 1 || uses[condition] != 1 {
            return None;
        }
        Some(CountedLoop {
            natural_loop,
            counter,
            parameter_index: natural_loop.parameter_index(function, counter)?,
            next: variable.next,
            limit,
            condition,
            origin: comparison.origin,
            uses,
        })
    }

    /// The first instruction in the loop that computes something from `value`, other than the exit
    /// test and the increment.
    fn find_user<'f>(&self, function: &'f Function, value: Value) -> Option<&'f InstData> {
        let mut insts = self
            .natural_loop
            .insts(function)
            .map(|(_, inst)| &function.insts[inst]);
        insts.find(|inst| {
            inst.args.contains(&value)
                && inst.results.len() == 1
                && inst.result() != self.condition
                && inst.result() != self.next
        })
    }

    fn find_only_user<'f>(&self, function: &'f Function, value: Value) -> Option<&'f InstData> {
        if self.uses[value] != 1 {
            return None;
        }
        self.find_user(function, value)
    }

    fn find_indexed_address(&self, function: &Function) -> Option<IndexedAddress> {
        let user = self.find_user(function, self.counter)?;
        let (scale, sum) = match constant_scale(function, user) {
            Some(scale) => (scale, self.find_only_user(function, user.result())?),
            None => (U256::ONE, user),
        };
        if sum.op != Op::Evm(Opcode::Add) {
            return None;
        }
        let base = *sum
            .args
            .iter()
            .find(|&&arg| self.natural_loop.is_invariant(arg))?;
        let mut address = IndexedAddress {
            value: sum.result(),
            base,
            offset: None,
            scale,
        };

        // A constant that is added to the sum, as to skip the length of an array, moves into the
        // pointer as well.
        if let Some(outer) = self.find_only_user(function, sum.result())
            && outer.op == Op::Evm(Opcode::Add)
            && function.is_constant(outer.args[0])
        {
            address.value = outer.result();
            address.offset = Some(outer.args[0]);
        }
        Some(address)
    }

    /// Makes the counter's parameter hold the address.
    fn replace_counter(&self, function: &mut Function, address: &IndexedAddress) {
        let preheader = self.natural_loop.preheader;
        let scale = function.constant(address.scale);
        let mut compute = |opcode: Opcode, args: [Value; 2]| {
            let inst = append_inst(function, preheader, opcode, &args, self.origin);
            function.insts[inst].result()
        };
        let start = match address.offset {
            Some(offset) => compute(Opcode::Add, [offset, address.base]),
            None => address.base,
        };
        let length = compute(Opcode::Mul, [scale, self.limit]);
        let end = compute(Opcode::Add, [start, length]);

        let pointer = self.counter;
        function.blocks[preheader].terminator.edges_mut()[0].args[self.parameter_index] = start;
        redefine(function, self.next, Opcode::Add, [scale, pointer]);
        redefine(function, self.condition, Opcode::Sub, [end, pointer]);

        let mut replacements = Replacements::default();
        replacements.insert(address.value, pointer);
        replacements.apply(function);
    }
}

/// The factor by which an instruction multiplies its second operand, if it is a small constant.
fn constant_scale(function: &Function, inst: &InstData) -> Option<U256> {
    let constant = *function.as_constant(inst.args[0])?;
    match inst.op {
        Op::Evm(Opcode::Shl) if constant < MAX_SCALE_BITS => Some(U256::ONE << constant),
        Op::Evm(Opcode::Mul) if constant.bit_len() <= MAX_SCALE_BITS && !constant.is_zero() => {
            Some(constant)
        }
        _ => None,
    }
}

/// Changes the instruction that defines `value`.
fn redefine(function: &mut Function, value: Value, opcode: Opcode, args: [Value; 2]) {
    let ValueDef::Result(inst) = function.values[value] else {
        unreachable!("the increment and the exit test are instructions");
    };
    function.insts[inst].op = opcode.into();
    function.insts[inst].args = Values::from_slice(&args);
}
