//! Finds the way in which a variable of a loop moves, and so bounds it in every iteration.
//!
//! The search follows the variable's next value back to its current one, through the joins and the
//! inner loops of the body. Each operation on the way must either add a step or be unable to raise
//! its operand. Two bounds follow, by induction over the operations that a call executes:
//!
//! - Gas keeps the number of those operations below 2^64. So the variable is at most its first
//!   value plus 2^64 times the greatest step. If that fits a word, no addition wraps.
//! - If no operation lowers the variable and none wraps, it is at least its first value.
//!
//! ```text
//! head(i, total):                    ; first 0 and 0
//!   amount = and 0xffff, word
//!   sum = checked_add.u256 total, amount   ; total < 2^80, so this cannot overflow
//!   next = add 1, i                        ; i ≤ 2^64
//!   jump head(next, sum)
//! ```

use ferrosol_ir::tuning::passes::loops::MAX_TREND_STEPS;
use ferrosol_ir::{
    Arithmetic, Block, Cfg, Function, InstData, IntType, Op, Opcode, U256, Value, ValueDef,
};

use crate::analysis::LatticeValue;

/// No call executes 2 to this power of instructions.
const INSTRUCTION_COUNT_BITS: usize = 64;

/// What the operations between two iterations may do to a variable. The default does nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trend {
    /// The most that one of them adds.
    greatest_step: U256,
    /// Whether one of them adds without a check for overflow.
    may_wrap: bool,
    may_fall: bool,
}

impl Trend {
    const FALLING: Trend = Trend {
        greatest_step: U256::ZERO,
        may_wrap: false,
        may_fall: true,
    };

    /// The trend of `variable`, a parameter of a loop header that gets `next_values` on the back
    /// edges.
    ///
    /// The variable is at least `least` in each iteration that reaches a back edge. `greatest`
    /// gives an upper bound on a value that holds in every iteration.
    pub(crate) fn of(
        function: &Function,
        cfg: &Cfg,
        variable: Value,
        next_values: impl Iterator<Item = Value>,
        least: U256,
        greatest: &dyn Fn(Value) -> U256,
    ) -> Option<Trend> {
        let ValueDef::Parameter(header) = function.values[variable] else {
            return None;
        };
        let mut search = TrendSearch {
            function,
            cfg,
            header,
            variable,
            least,
            greatest,
            open_parameters: Vec::new(),
            remaining_steps: MAX_TREND_STEPS,
        };
        let mut trend = Trend::default();
        for next in next_values {
            trend = trend.join(search.follow(next)?);
        }
        Some(trend)
    }

    /// Whether the variable is never above its first value.
    pub(crate) fn never_rises(&self) -> bool {
        self.greatest_step.is_zero()
    }

    /// What holds of the variable in every iteration, given what holds in the first.
    pub(crate) fn range(&self, first: &LatticeValue) -> LatticeValue {
        let total = self.greatest_step.checked_shl(INSTRUCTION_COUNT_BITS);
        let max = total.and_then(|total| first.max.checked_add(total));
        let keeps_min = !self.may_fall && (max.is_some() || !self.may_wrap);
        let min = if keeps_min { first.min } else { U256::ZERO };
        LatticeValue::range(min, max.unwrap_or(U256::MAX))
    }

    fn join(self, other: Trend) -> Trend {
        Trend {
            greatest_step: self.greatest_step.max(other.greatest_step),
            may_wrap: self.may_wrap || other.may_wrap,
            may_fall: self.may_fall || other.may_fall,
        }
    }
}

struct TrendSearch<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    header: Block,
    variable: Value,
    least: U256,
    greatest: &'a dyn Fn(Value) -> U256,
    /// The block parameters whose arguments are being followed.
    open_parameters: Vec<Value>,
    remaining_steps: u32,
}

impl TrendSearch<'_> {
    /// What happens between the variable and `value`, if every path derives the one from the other.
    fn follow(&mut self, value: Value) -> Option<Trend> {
        // An inner loop leads back to its own parameter, whose other arguments are followed too.
        if value == self.variable || self.open_parameters.contains(&value) {
            return Some(Trend::default());
        }
        self.remaining_steps = self.remaining_steps.checked_sub(1)?;
        match self.function.values[value] {
            ValueDef::Constant(_) => None,
            ValueDef::Result(inst) => self.follow_inst(&self.function.insts[inst]),
            ValueDef::Parameter(block) => {
                self.open_parameters.push(value);
                let trend = self.follow_arguments(block, value);
                self.open_parameters.pop();
                trend
            }
        }
    }

    fn follow_inst(&mut self, inst: &InstData) -> Option<Trend> {
        let lowered = match (inst.op, &inst.args[..]) {
            (Op::Evm(Opcode::Add), &[a, b]) => return self.follow_sum(a, b, true),
            (Op::Checked(Arithmetic::Add, IntType { signed: false, .. }), &[a, b]) => {
                return self.follow_sum(a, b, false);
            }
            (Op::Evm(Opcode::Sub), &[a, step])
                if a == self.variable && (self.greatest)(step) <= self.least =>
            {
                a
            }
            (Op::Checked(Arithmetic::Sub, IntType { signed: false, .. }), &[a, _])
            | (Op::Evm(Opcode::Div | Opcode::Mod), &[a, _])
            | (Op::Evm(Opcode::Shr | Opcode::And), &[_, a]) => a,
            _ => return None,
        };
        Some(self.follow(lowered)?.join(Trend::FALLING))
    }

    fn follow_sum(&mut self, a: Value, b: Value, may_wrap: bool) -> Option<Trend> {
        for (operand, step) in [(a, b), (b, a)] {
            if let Some(trend) = self.follow(operand) {
                return Some(trend.join(Trend {
                    greatest_step: (self.greatest)(step),
                    may_wrap,
                    may_fall: false,
                }));
            }
        }
        None
    }

    fn follow_arguments(&mut self, block: Block, parameter: Value) -> Option<Trend> {
        // A definition that the loop uses lies in the loop if it comes after the header.
        if self.cfg.position(block) <= self.cfg.position(self.header) {
            return None;
        }
        let parameters = &self.function.blocks[block].params;
        let index = parameters.iter().position(|&other| other == parameter)?;
        let mut trend = Trend::default();
        for &source in self.cfg.predecessors(block) {
            self.remaining_steps = self.remaining_steps.checked_sub(1)?;
            for edge in self.function.blocks[source].terminator.edges() {
                if edge.target == block {
                    trend = trend.join(self.follow(edge.args[index])?);
                }
            }
        }
        Some(trend)
    }
}
