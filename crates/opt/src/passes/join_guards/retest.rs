//! Lets checks that fail differently share one jump, to cold code that finds the first failure.
//!
//! The cold code repeats the checks in their order, each with its own span. The last needs no test,
//! since one of them has failed. It computes a condition again if it can do so from values that are
//! on the stack in any case. Otherwise the hot code has to keep the condition, which costs gas.

use ferrosol_ir::tuning::cost::{GUARD_GAS, JUMP_BYTES, OPERAND_GAS};
use ferrosol_ir::tuning::passes::join_guards as tuning;
use ferrosol_ir::{Block, Edge, Failure, Function, Op, Opcode, Site, Terminator, Value, Values};
use rustc_hash::FxHashMap;

use super::conditions::{Member, combine};
use super::speculation::Speculation;
use super::superblock::{Check, Edits, Exit, FunctionUses, Lifetimes, Step, Superblock, Test};
use crate::analysis::size;
use crate::body::PassContext;
use crate::passes::edit::create_inst;

/// A check that moves down, and how the cold code gets its condition.
struct Retest<'s> {
    position: usize,
    check: &'s Check,
    /// The values that are computed again, with the condition last. Empty if the condition is at
    /// hand, or if it is kept.
    recomputed: Vec<Value>,
    keeps_condition: bool,
}

/// Joins the checks of a superblock that runs this often, where that pays. Returns whether anything
/// has changed.
pub(super) fn join(
    function: &mut Function,
    superblock: &mut Superblock,
    uses: &FunctionUses,
    frequency: f32,
    context: &PassContext,
) -> bool {
    // At best, each further check costs the byte of an `or` and that of a `DUP`.
    if context.model.price(2.0, -SAVED_GAS, frequency) >= 0.0 {
        return false;
    }
    let speculation = Speculation::new(function, superblock, context);
    let lifetimes = superblock.lifetimes(function, uses);
    let has_shifts = context.settings.evm_version.has(Opcode::Shr);
    let mut edits = Edits::default();

    let mut end = superblock.steps.len();
    while let Some((position, last)) = superblock.last_check_before(end) {
        let candidates = speculation.movable_to(function, superblock, position);
        let planner = Planner {
            function,
            lifetimes: &lifetimes,
            end: position,
        };
        let mut retests = planner.plan(candidates, last);
        retests.truncate(planner.best_count(&retests, frequency, context));
        retests.reverse();
        end = retests.first().map_or(position, |first| first.position);
        if retests.is_empty() {
            continue;
        }

        let mut members: Vec<Member> = retests.iter().map(Retest::as_member).collect();
        members.push(Member::new(position, last));
        let test = combine(function, &members, &lifetimes, has_shifts, &mut edits);
        let joined = Check {
            test: test.expect("there are several members"),
            exit: Exit::Edge(Edge::new(write_cold_code(function, &retests, last), &[])),
            origin: last.origin,
        };
        edits.replace_checks(members.iter().map(|member| member.position), joined);
    }
    superblock.apply(edits)
}

/// The gas of a jump that is not taken, less that of the `or` which takes its place.
const SAVED_GAS: f32 = GUARD_GAS - OPERAND_GAS;

impl Retest<'_> {
    fn as_member(&self) -> Member {
        let mut member = Member::new(self.position, self.check);
        member.keeps_condition = self.keeps_condition;
        member
    }
}

/// Chooses the checks that move down to one position.
struct Planner<'a> {
    function: &'a Function,
    lifetimes: &'a Lifetimes<'a>,
    /// The position of the last check.
    end: usize,
}

impl Planner<'_> {
    /// Plans the retests of the checks that may move, as far as stack traces allow.
    fn plan<'s>(
        &self,
        candidates: impl Iterator<Item = (usize, &'s Check)>,
        last: &Check,
    ) -> Vec<Retest<'s>> {
        let mut retests: Vec<Retest> = Vec::new();
        for (position, check) in candidates.take(tuning::MAX_RETESTED_CHECKS) {
            let mut later = retests.iter().map(|retest| retest.check).chain([last]);
            if !later
                .all(|other| self.keeps_traces(check, other) && self.keeps_traces(other, check))
            {
                break;
            }
            let mut recomputed = Vec::new();
            let keeps_condition = !self.recompute(check.test.condition, &mut recomputed, 0);
            if keeps_condition {
                recomputed.clear();
            }
            retests.push(Retest {
                position,
                check,
                recomputed,
                keeps_condition,
            });
        }
        retests
    }

    /// Whether a stack trace for `check` stays right if it shares a jump with `other`.
    fn keeps_traces(&self, check: &Check, other: &Check) -> bool {
        match check.exit {
            // A trace follows a failed call only if the revert comes straight after it.
            Exit::Failure(Failure::Bubble) => false,
            // This failure has no span, so it is blamed on the code that ran last, or else on the
            // arguments. Those are blamed only while no inlined function has opened a frame.
            Exit::Failure(Failure::Empty) => {
                let checks_arguments = self.function.attributes.is_entry_point
                    && check.origin.span == self.function.span;
                let needs_no_frame = other.origin.site == Site::ROOT
                    || matches!(other.exit, Exit::Failure(Failure::Panic(_)));
                check.starts_with(other) || (checks_arguments && needs_no_frame)
            }
            Exit::Failure(_) | Exit::Edge(_) => true,
        }
    }

    /// Lists the values to compute again, in order, so that `value` is at hand after the last
    /// check. Returns false if that takes too many, or is not possible.
    fn recompute(&self, value: Value, recomputed: &mut Vec<Value>, depth: usize) -> bool {
        if self.is_at_hand(value) || recomputed.contains(&value) {
            return true;
        }
        let Some(inst) = self.lifetimes.pure_step(self.function, value) else {
            return false;
        };
        if depth + recomputed.len() >= tuning::MAX_RECOMPUTED_INSTS {
            return false;
        }
        for &arg in &inst.args {
            if !self.recompute(arg, recomputed, depth + 1) {
                return false;
            }
        }
        recomputed.push(value);
        true
    }

    fn is_at_hand(&self, value: Value) -> bool {
        self.lifetimes.end(self.function, value) > self.end
    }

    /// How many of the retests, from the nearest on, gain the most.
    fn best_count(&self, retests: &[Retest], frequency: f32, context: &PassContext) -> usize {
        // The jump to the cold code is added to those that the checks have.
        let mut price = context.model.price(JUMP_BYTES, 0.0, frequency);
        let mut best_price = 0.0;
        let mut best_count = 0;
        for (index, retest) in retests.iter().enumerate() {
            let kept = f32::from(retest.keeps_condition) + self.count_kept_for_exit(retest.check);
            let definitions = retest.recomputed.iter();
            let recomputed_bytes: f32 = definitions
                .filter_map(|&value| self.function.definition(value))
                .map(|inst| size::inst_bytes(self.function, inst))
                .sum();
            let bytes = 2.0 + recomputed_bytes + kept * tuning::KEPT_VALUE_BYTES;
            let gas = kept * tuning::KEPT_VALUE_GAS - SAVED_GAS;
            price += context.model.price(bytes, gas, frequency);
            if price < best_price {
                best_price = price;
                best_count = index + 1;
            }
        }
        best_count
    }

    /// How many values the hot code has to keep only for the first block that a check fails to.
    fn count_kept_for_exit(&self, check: &Check) -> f32 {
        let Exit::Edge(edge) = &check.exit else {
            return 0.0;
        };
        let mut seen = self.function.blocks[edge.target].params.clone();
        let mut count = edge
            .args
            .iter()
            .filter(|&&arg| !self.is_at_hand(arg))
            .count();
        let insts = self.function.block_insts(edge.target);
        for inst in insts.take(tuning::MAX_INSTS_BETWEEN) {
            for &arg in &inst.args {
                if !self.is_at_hand(arg) && !seen.contains(&arg) {
                    seen.push(arg);
                    count += 1;
                }
            }
            seen.extend(inst.results.iter());
        }
        count as f32
    }
}

/// Adds the code that runs the retests and then fails as `last` does. Returns its first block.
fn write_cold_code(function: &mut Function, retests: &[Retest], last: &Check) -> Block {
    let mut steps = Vec::new();
    let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
    for retest in retests {
        for &value in &retest.recomputed {
            if copies.contains_key(&value) {
                continue;
            }
            let original = function.definition(value).expect("a step defines it");
            let args = original.args.iter();
            let args: Values = args.map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
            let copy = create_inst(function, original.op, &args, original.origin);
            copies.insert(value, function.insts[copy].result());
            steps.push(Step::Inst(copy));
        }
        let test = retest.check.test;
        let condition = *copies.get(&test.condition).unwrap_or(&test.condition);
        steps.push(Step::Check(Check {
            test: Test { condition, ..test },
            ..retest.check.clone()
        }));
    }

    let terminator = match &last.exit {
        Exit::Edge(edge) => Terminator::Jump(edge.clone()),
        &Exit::Failure(failure) => {
            let fail = create_inst(function, Op::Fail(failure), &[], last.origin);
            steps.push(Step::Inst(fail));
            Terminator::Unreachable
        }
    };
    let block = function.add_block(0);
    Superblock::new(block, steps, terminator, last.origin).write(function);
    block
}
