//! Removes the cleanup of values that are clean already, in unoptimized code. Users see the pass as
//! `drop-masks`. In optimized code, `simplify` does this and much more.
//!
//! Lowering masks a value of a narrow type wherever its high bits would matter, since assembly may
//! have set them. Mostly it has not. This pass changes no control flow, moves nothing, and keeps
//! every variable, so coverage tools and debuggers see the same program.
//!
//! # Algorithm
//!
//! The *width* of a value is a number of bits that it certainly fits. One walk over a function in
//! reverse postorder finds the widths, given those of its parameters and of its callees' results.
//! Whatever is not listed has the full width, as do the parameters of loops and of recursive
//! functions.
//!
//! 1. A sweep from the callees up finds the widths of results, and assumes nothing of parameters.
//! 2. A sweep from the callers down gives each parameter the greatest width of its arguments.
//!
//! Both sweeps replace a mask that keeps all the bits of its operand by that operand. They also
//! shorten tests against zero.
//!
//! # Example
//!
//! ```text
//! fn @main() {                         fn @store(x) {
//!   a = calldataload 4                   y = and 255, x      x has 8 bits at the only call,
//!   high = shr 8, a                      sstore 0, y         so this becomes `sstore 0, x`
//!   guard.empty high                     ret
//!   @store(a)                          }
//! ```

use ferrosol_ir::{
    Block, Cfg, FuncId, Function, Inst, InstData, Op, Opcode, Terminator, U256, Value, ValueDef,
};
use oxc_index::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use crate::body::{Bodies, call_graph};

/// A number of bits.
type Width = u16;

const WORD_BITS: Width = 256;
const ADDRESS_BITS: Width = 160;

/// The widths of one function's parameters, or of its results.
type Widths = SmallVec<[Width; 8]>;

/// What is known about the calls of each function.
struct SignatureWidths {
    /// The greatest width of each argument, over the calls that the second sweep has seen.
    arguments: IndexVec<FuncId, Widths>,
    /// It is empty until the function has been walked.
    results: IndexVec<FuncId, Widths>,
}

/// Removes the redundant cleanup from all the functions of an object.
pub(crate) fn run(bodies: &mut Bodies) {
    let graph = call_graph(bodies);
    let mut signatures = SignatureWidths {
        arguments: index_vec![Widths::new(); bodies.len()],
        results: index_vec![Widths::new(); bodies.len()],
    };
    let cfgs: IndexVec<FuncId, Cfg> = bodies.iter().map(|body| Cfg::new(&body.function)).collect();
    let mut walk = WidthWalk::default();

    for id in graph.bottom_up() {
        let function = &mut bodies[id].function;
        if function.result_count > 0 {
            signatures.results[id] = walk.run(function, &cfgs[id], &[], &mut signatures);
        }
    }

    // The first sweep has seen the arguments without the widths of the callers' own parameters.
    signatures.arguments.raw.fill(Widths::new());
    for id in graph.bottom_up().rev() {
        let mut parameters = std::mem::take(&mut signatures.arguments[id]);
        // Not all calls of a recursive function have been seen.
        if graph.is_recursive(id) {
            parameters.clear();
        }
        walk.run(
            &mut bodies[id].function,
            &cfgs[id],
            &parameters,
            &mut signatures,
        );
    }
}

/// The tables of a walk over one function. They are reused for the next.
#[derive(Default)]
struct WidthWalk {
    widths: IndexVec<Value, Width>,
    /// The value that takes the place of each value, which is mostly the value itself.
    replacements: IndexVec<Value, Value>,
    /// The block of each instruction that has been visited.
    inst_blocks: IndexVec<Inst, Option<Block>>,
}

impl WidthWalk {
    /// Rewrites a function whose parameters have these widths, and returns those of its results.
    fn run(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        parameters: &[Width],
        signatures: &mut SignatureWidths,
    ) -> Widths {
        self.reset(function, cfg);
        for (&parameter, &width) in function.parameters().iter().zip(parameters) {
            self.widths[parameter] = width;
        }

        let mut results = smallvec![0; function.result_count];
        for &block in &cfg.reverse_postorder {
            for index in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[index];
                self.inst_blocks[inst] = Some(block);
                self.rewrite(function, inst);
                self.find_widths(function, block, &function.insts[inst], signatures);
            }

            let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
            terminator.map_uses(|value| self.replacements[value]);
            match &mut terminator {
                Terminator::Branch { condition, .. } => {
                    *condition = plain_condition(function, *condition);
                }
                Terminator::Return(values) => self.widen(&mut results, values),
                _ => {}
            }
            for edge in terminator.edges() {
                for (&parameter, &arg) in function.blocks[edge.target].params.iter().zip(&edge.args)
                {
                    self.widths[parameter] = self.widths[parameter].max(self.widths[arg]);
                }
            }
            function.blocks[block].terminator = terminator;
        }
        results
    }

    fn reset(&mut self, function: &Function, cfg: &Cfg) {
        let initial_width = |value: Value| match function.as_constant(value) {
            Some(word) => word.bit_len() as Width,
            None => WORD_BITS,
        };
        self.widths.clear();
        self.widths
            .extend(function.values.indices().map(initial_width));
        // All edges into a block that is no loop header come before it, and widen its parameters.
        for &block in &cfg.reverse_postorder[1..] {
            if !cfg.is_loop_header(block) {
                for &parameter in &function.blocks[block].params {
                    self.widths[parameter] = 0;
                }
            }
        }
        self.inst_blocks.clear();
        self.inst_blocks.resize(function.insts.len(), None);
        self.replacements.clear();
        self.replacements.extend(function.values.indices());
    }

    /// Makes each of the `widths` cover the value at its position.
    fn widen(&self, widths: &mut Widths, values: &[Value]) {
        widths.resize(values.len(), 0);
        for (width, &value) in widths.iter_mut().zip(values) {
            *width = self.widths[value].max(*width);
        }
    }

    /// Applies the replacements so far to an instruction, and then simplifies it.
    fn rewrite(&mut self, function: &mut Function, inst: Inst) {
        for arg in &mut function.insts[inst].args {
            *arg = self.replacements[*arg];
        }
        let data = &function.insts[inst];
        match data.op {
            Op::Evm(Opcode::And) => {
                if let Some((mask, value)) = split_constant(function, data)
                    && usize::from(self.widths[value]) <= mask.trailing_ones()
                {
                    self.replacements[data.result()] = value;
                }
            }
            // Shifting there and back is a mask too.
            Op::Evm(Opcode::Shr) => {
                if let Some(inner) = function.definition(data.args[1])
                    && inner.op == Op::Evm(Opcode::Shl)
                    && inner.args[0] == data.args[0]
                    && let Some(&shift) = function.as_constant(data.args[0])
                    && shift <= U256::from(WORD_BITS - self.widths[inner.args[1]])
                {
                    self.replacements[data.result()] = inner.args[1];
                }
            }
            Op::Evm(Opcode::IsZero) => {
                if let Some(value) = negated(function, data.args[0])
                    && self.widths[value] <= 1
                {
                    self.replacements[data.result()] = value;
                }
            }
            Op::Evm(Opcode::Eq) => {
                if let Some((U256::ZERO, value)) = split_constant(function, data) {
                    function.insts[inst].op = Op::Evm(Opcode::IsZero);
                    function.insts[inst].args = smallvec![value];
                }
            }
            Op::Guard(_) => function.insts[inst].args[0] = plain_condition(function, data.args[0]),
            _ => {}
        }
    }

    /// Records what an instruction of `block` shows about the widths of values.
    fn find_widths(
        &mut self,
        function: &Function,
        block: Block,
        inst: &InstData,
        signatures: &mut SignatureWidths,
    ) {
        match inst.op {
            Op::Call(callee) => {
                self.widen(&mut signatures.arguments[callee], &inst.args);
                for (result, &width) in inst.results.iter().zip(&signatures.results[callee]) {
                    self.widths[result] = width;
                }
            }
            Op::Guard(_) => self.narrow_by_guard(function, block, inst.args[0]),
            Op::DebugValue(_) | Op::AssumeRange(_) => {
                self.widths[inst.result()] = self.widths[inst.args[0]];
            }
            Op::Checked(_, ty) if !ty.signed => self.widths[inst.result()] = ty.bits,
            Op::Evm(opcode) if inst.results.len() == 1 => {
                self.widths[inst.result()] = self.result_width(function, opcode, &inst.args);
            }
            _ => {}
        }
    }

    fn result_width(&self, function: &Function, opcode: Opcode, args: &[Value]) -> Width {
        use Opcode::*;
        let width = |index: usize| self.widths[args[index]];
        match opcode {
            Lt | Gt | SLt | SGt | Eq | IsZero => 1,
            Byte => 8,
            Address | Caller | Origin => ADDRESS_BITS,
            And => width(0).min(width(1)),
            Or | Xor => width(0).max(width(1)),
            Div => width(0),
            Mod => width(1),
            Shr => {
                let shift = function.as_constant(args[0]);
                width(1).saturating_sub(shift.map_or(0, U256::saturating_to))
            }
            _ => WORD_BITS,
        }
    }

    /// A guard on the high bits of a value leaves only its low bits. That is recorded if `block`
    /// defines the value, because every use that is yet to be visited then comes after the guard.
    fn narrow_by_guard(&mut self, function: &Function, block: Block, condition: Value) {
        let Some(high_bits) = function.definition(condition) else {
            return;
        };
        if high_bits.op != Op::Evm(Opcode::Shr) {
            return;
        }
        let value = high_bits.args[1];
        let defining_block = match function.values[value] {
            ValueDef::Parameter(block) => Some(block),
            ValueDef::Result(inst) => self.inst_blocks[inst],
            ValueDef::Constant(_) => None,
        };
        if let Some(shift) = function.as_constant(high_bits.args[0])
            && defining_block == Some(block)
        {
            self.widths[value] = self.widths[value].min(shift.saturating_to());
        }
    }
}

/// The constant operand of an instruction that has two, and the other one.
fn split_constant(function: &Function, inst: &InstData) -> Option<(U256, Value)> {
    let [a, b] = inst.args[..] else {
        return None;
    };
    match function.as_constant(a) {
        Some(&word) => Some((word, b)),
        None => Some((*function.as_constant(b)?, a)),
    }
}

/// The `x` of a value that is `iszero x`.
fn negated(function: &Function, value: Value) -> Option<Value> {
    let inst = function.definition(value)?;
    (inst.op == Op::Evm(Opcode::IsZero)).then(|| inst.args[0])
}

/// The `x` of a condition that says `x != 0` or `x > 0`, or else the condition itself.
fn plain_condition(function: &Function, condition: Value) -> Value {
    let Some(inst) = function.definition(condition) else {
        return condition;
    };
    let tested = match inst.op {
        Op::Evm(Opcode::IsZero) => negated(function, inst.args[0]),
        Op::Evm(Opcode::Gt) if function.as_constant(inst.args[1]) == Some(&U256::ZERO) => {
            Some(inst.args[0])
        }
        _ => None,
    };
    tested.unwrap_or(condition)
}
