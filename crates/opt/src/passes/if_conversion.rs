//! If-conversion: replaces a branch between two short computations by arithmetic on its condition.
//! Users know the pass as `if-conversion`.
//!
//! The EVM has no instruction that selects, and a general selection costs as much as a branch. So
//! the pass takes only the cases in which one outcome adds something to the other. With `c` as the
//! condition, made zero or one:
//!
//! | If `c` holds | Otherwise | Becomes                                   |
//! |--------------|-----------|-------------------------------------------|
//! | `a`          | `0`       | `c * a`                                   |
//! | `a + x`      | `x`       | `c * a + x`, and the same for `\|` and `^` |
//! | `x - a`      | `x`       | `x - c * a`                               |
//! | constant `a` | constant `x` | `c * (a - x) + x`, if `a` is greater   |
//!
//! Both arms then always run, so they must be pure.
//!
//! Needs: the function is at the word level. It leaves dead instructions behind.

use ferrosol_ir::tuning::cost::{BRANCH_GAS, JUMP_BYTES, OPERAND_GAS};
use ferrosol_ir::tuning::passes::if_conversion::{JUMP_GAS, MAX_ARM_INSTS};
use ferrosol_ir::{Block, Cfg, Edge, Function, Inst, Op, Opcode, Terminator, U256, Value};

use super::edit::append_inst;
use super::simplify_cfg;
use crate::analysis::{LatticeValue, size};
use crate::body::{AnalyzedBody, PassContext};

/// Converts the branches of a function, where the cost model gains.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    // A profile may show a branch to be lopsided, and the prices here assume that it is not.
    let counts = function.counts.as_deref();
    let has_profile = counts.is_some_and(|counts| !counts.spans.is_empty());
    if has_profile || function.blocks.iter().skip(1).all(|b| b.params.is_empty()) {
        return;
    }
    let cfg = Cfg::new(function);
    let mut has_changed = false;
    for &block in &cfg.reverse_postorder {
        if let Some(diamond) = Diamond::recognize(function, &cfg, block)
            && let Some(selection) = diamond.find_selection(function)
            && diamond.is_profitable(function, &selection, context)
        {
            diamond.convert(function, &selection);
            has_changed = true;
        }
    }
    if has_changed {
        simplify_cfg::run(body, context);
    }
}

/// A branch whose two arms meet at once, and pass different values for one parameter only.
struct Diamond {
    head: Block,
    condition: Value,
    /// The arm for a true condition, and then the other.
    arms: [Arm; 2],
    /// The index of that parameter.
    index: usize,
}

struct Arm {
    /// Its block, unless the branch leads straight to the join.
    block: Option<Block>,
    /// The edge into the join.
    edge: Edge,
}

/// The value `combine(base, c * amount)`, or just that product.
struct Selection {
    /// Whether `c` is the negation of the branch's condition.
    is_negated: bool,
    amount: Value,
    combine: Option<(Opcode, Value)>,
}

impl Arm {
    fn along(function: &Function, cfg: &Cfg, edge: &Edge) -> Arm {
        let data = &function.blocks[edge.target];
        let is_cheap = |&inst: &Inst| {
            let op = function.insts[inst].op;
            op.effects().is_pure() && op != Op::Evm(Opcode::Exp)
        };
        if let Terminator::Jump(next) = &data.terminator
            && cfg.predecessors(edge.target).len() == 1
            && data.params.is_empty()
            && data.insts.len() <= MAX_ARM_INSTS
            && data.insts.iter().all(is_cheap)
        {
            return Arm {
                block: Some(edge.target),
                edge: next.clone(),
            };
        }
        Arm {
            block: None,
            edge: edge.clone(),
        }
    }

    fn gas(&self, function: &Function) -> f32 {
        let blocks = self.block.into_iter();
        let insts = blocks.flat_map(|block| function.block_insts(block));
        insts.map(size::inst_gas).sum()
    }
}

impl Diamond {
    fn recognize(function: &Function, cfg: &Cfg, head: Block) -> Option<Diamond> {
        let Terminator::Branch { condition, edges } = &function.blocks[head].terminator else {
            return None;
        };
        let arms = edges.each_ref().map(|edge| Arm::along(function, cfg, edge));
        let [first, second] = [&arms[0].edge, &arms[1].edge];
        if first.target != second.target {
            return None;
        }
        let mut differing = (0..first.args.len()).filter(|&i| first.args[i] != second.args[i]);
        let (Some(index), None) = (differing.next(), differing.next()) else {
            return None;
        };
        Some(Diamond {
            head,
            condition: *condition,
            arms,
            index,
        })
    }

    fn find_selection(&self, function: &mut Function) -> Option<Selection> {
        let [if_true, mut if_false] = self.arms.each_ref().map(|arm| arm.edge.args[self.index]);
        if if_false == self.condition {
            if_false = function.constant(U256::ZERO);
        }
        as_selection(function, if_true, if_false, false)
            .or_else(|| as_selection(function, if_false, if_true, true))
    }

    /// How many `ISZERO`s make `c` of the condition.
    fn negations(&self, function: &Function, selection: &Selection) -> u8 {
        if selection.is_negated {
            1
        } else if LatticeValue::of_definition(function, self.condition).is_bool() {
            0
        } else {
            2
        }
    }

    fn is_profitable(
        &self,
        function: &Function,
        selection: &Selection,
        context: &PassContext,
    ) -> bool {
        let negations = f32::from(self.negations(function, selection));
        let mut bytes = negations - JUMP_BYTES;
        let mut gas = negations * OPERAND_GAS - (BRANCH_GAS - OPERAND_GAS);
        if function.as_constant(selection.amount) != Some(&U256::ONE) {
            bytes += 1.0;
            gas += OPERAND_GAS + Opcode::Mul.gas() as f32;
        }
        // Each arm used to run half of the time.
        gas += (self.arms[0].gas(function) + self.arms[1].gas(function)) / 2.0;
        if self.arms.iter().all(|arm| arm.block.is_some()) {
            bytes -= JUMP_BYTES;
            gas -= JUMP_GAS / 2.0;
        }
        context.model.price(bytes, gas, function.frequency) < 0.0
    }

    fn convert(&self, function: &mut Function, selection: &Selection) {
        for block in self.arms.iter().filter_map(|arm| arm.block) {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            function.blocks[block].terminator = Terminator::Unreachable;
            function.blocks[self.head].insts.extend(insts);
        }

        let negations = self.negations(function, selection);
        let is_one = function.as_constant(selection.amount) == Some(&U256::ONE);
        let is_bool = LatticeValue::of_definition(function, selection.amount).is_bool();
        let origin = function.blocks[self.head].origin;
        let mut compute = |opcode: Opcode, args: &[Value]| {
            let inst = append_inst(function, self.head, opcode, args, origin);
            function.insts[inst].result()
        };
        let mut value = self.condition;
        for _ in 0..negations {
            value = compute(Opcode::IsZero, &[value]);
        }
        if !is_one {
            let opcode = if is_bool { Opcode::And } else { Opcode::Mul };
            value = compute(opcode, &[selection.amount, value]);
        }
        if let Some((opcode, base)) = selection.combine {
            value = compute(opcode, &[base, value]);
        }

        let mut edge = self.arms[0].edge.clone();
        edge.args[self.index] = value;
        function.blocks[self.head].terminator = Terminator::Jump(edge);
    }
}

/// Expresses the choice of `chosen` where `c` is one, and of `base` where it is zero.
fn as_selection(
    function: &mut Function,
    chosen: Value,
    base: Value,
    is_negated: bool,
) -> Option<Selection> {
    let selection = |amount: Value, combine: Option<Opcode>| Selection {
        is_negated,
        amount,
        combine: combine.map(|opcode| (opcode, base)),
    };
    if let Some(&low) = function.as_constant(base) {
        if low.is_zero() {
            return Some(selection(chosen, None));
        }
        let difference = function.as_constant(chosen)?.checked_sub(low)?;
        // The difference must be about as short as the constant that it replaces.
        let difference = u32::try_from(difference).ok()?;
        return Some(selection(
            function.constant(U256::from(difference)),
            Some(Opcode::Add),
        ));
    }

    let inst = function.definition(chosen)?;
    match (inst.op, &inst.args[..]) {
        (
            Op::Evm(opcode @ (Opcode::Add | Opcode::Or | Opcode::Xor | Opcode::Sub)),
            &[x, amount],
        )
        | (Op::Evm(opcode @ (Opcode::Add | Opcode::Or | Opcode::Xor)), &[amount, x])
            if x == base =>
        {
            Some(selection(amount, Some(opcode)))
        }
        _ => None,
    }
}
