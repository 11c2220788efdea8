//! Sequentializes a parallel move between spill slots, with at most two words of stack.
//!
//! An edge assigns all the parameters of its target at once. An assignment is safe as soon as no
//! other still reads its target. When none is safe, all that are left lie on cycles. One assignment
//! of each cycle then leaves its source on the stack until the rest of the cycle is done.
//!
//! ```text
//! a, b, c = b, a, a     push a, store c, push b, push a, store b, store a
//! ```

use ferrosol_ir::Value;
use rustc_hash::FxHashMap;

/// One part of a parallel move: a block parameter and the argument that it gets.
#[derive(Clone, Copy)]
pub(super) struct ParameterMove {
    pub target: Value,
    pub source: Value,
}

/// One step of the sequential code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MoveStep {
    /// Puts what the value holds at this point on top of the stack.
    Push(Value),
    /// Pops the top into the value's spill slot.
    Store(Value),
}

/// Orders the assignments. No target may appear twice.
pub(super) fn sequentialize(assignments: &[ParameterMove]) -> Vec<MoveStep> {
    let mut pending_source: FxHashMap<Value, Value> = assignments
        .iter()
        .map(|assignment| (assignment.target, assignment.source))
        .collect();
    let mut readers: FxHashMap<Value, u32> = FxHashMap::default();
    for assignment in assignments {
        *readers.entry(assignment.source).or_default() += 1;
    }

    // First the safe assignments. Each may make safe the one that overwrites its source.
    let mut steps = Vec::new();
    for assignment in assignments {
        let mut target = assignment.target;
        while readers.get(&target).is_none_or(|&count| count == 0)
            && let Some(source) = pending_source.remove(&target)
        {
            steps.extend([MoveStep::Push(source), MoveStep::Store(target)]);
            readers.entry(source).and_modify(|count| *count -= 1);
            target = source;
        }
    }

    // Then the cycles.
    for assignment in assignments {
        let Some(saved) = pending_source.remove(&assignment.target) else {
            continue;
        };
        steps.push(MoveStep::Push(saved));
        let mut target = saved;
        while let Some(source) = pending_source.remove(&target) {
            steps.extend([MoveStep::Push(source), MoveStep::Store(target)]);
            target = source;
        }
        steps.push(MoveStep::Store(assignment.target));
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_move_among_four_slots_is_right_and_needs_two_words() {
        const SLOTS: usize = 4;
        for number in 0..SLOTS.pow(SLOTS as u32) {
            let sources: [usize; SLOTS] =
                std::array::from_fn(|slot| number / SLOTS.pow(slot as u32) % SLOTS);
            let assignments: Vec<ParameterMove> = (0..SLOTS)
                .filter(|&slot| sources[slot] != slot)
                .map(|slot| ParameterMove {
                    target: Value::new(slot),
                    source: Value::new(sources[slot]),
                })
                .collect();

            let mut memory: [usize; SLOTS] = std::array::from_fn(|slot| slot);
            let mut stack = Vec::new();
            for step in sequentialize(&assignments) {
                match step {
                    MoveStep::Push(value) => stack.push(memory[value.index()]),
                    MoveStep::Store(value) => memory[value.index()] = stack.pop().unwrap(),
                }
                assert!(stack.len() <= 2);
            }
            assert_eq!(memory, sources);
            assert!(stack.is_empty());
        }
    }
}
