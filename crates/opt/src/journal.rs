//! Records what the passes do, for the explorer: each change as a diff of the IR text, and each
//! decision in words, like the optimization remarks of other compilers.
//!
//! Needs: the functions have distinct names, since their ids change along the pipeline, and passes
//! run one at a time.
//!
//! Ensures: a decision names the function and the inlined copy that it is about, so it claims
//! nothing about another copy of the same source. A decision to transform counts only if the
//! function has changed afterwards, since a pass can be undone. A rejection counts only until the
//! same code is transformed after all.

use std::fmt;
use std::iter::zip;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{
    Arithmetic, Block, BlockData, Cfg, Failure, Function, Inst, InstData, Op, Opcode, Origin, Site,
};
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};

use crate::names::{DEAD_STORES, HOIST, RECLAIM, SIMPLIFY, SPLIT_OBJECTS};

/// The unchanged lines that a diff shows around each change.
const DIFF_CONTEXT_LINES: usize = 2;

/// A record of the optimizer's work, which the passes share.
#[derive(Debug, Default)]
pub struct Journal(Mutex<JournalEntries>);

/// The content of a [`Journal`].
#[derive(Debug, Default)]
pub struct JournalEntries {
    /// One for each run of a pass that changed a function, in order.
    pub changes: Vec<PassChange>,
    /// The transformations that were applied.
    pub decisions: Vec<Decision>,
    /// The latest reason for each transformation that was not applied.
    pub rejections: IndexMap<DecisionKey, Decision>,
    /// What the running pass has decided to apply.
    pending: Vec<Decision>,
}

/// What one run of a pass did to one function.
#[derive(Debug)]
pub struct PassChange {
    /// The name of the pass, as users know it.
    pub pass: &'static str,
    /// The name of the function.
    pub function: Arc<str>,
    /// A unified diff of the function's IR text.
    pub diff: String,
}

/// Why a transformation was applied or rejected at one place.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The name of the function that holds the code.
    pub function: Arc<str>,
    /// The source text and the inlined copy that it is about.
    pub origin: Origin,
    /// The heading under which the explorer lists it, such as "inlining".
    pub topic: &'static str,
    /// A full sentence for the user.
    pub text: String,
}

/// What a decision is about. A later decision with the same key replaces a rejection.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct DecisionKey {
    function: Arc<str>,
    span: Span,
    site: Site,
    topic: &'static str,
}

impl Decision {
    /// A decision about the code at `origin` in `function`.
    pub fn new(function: &Function, origin: Origin, topic: &'static str, text: String) -> Decision {
        Decision {
            function: function.name.clone(),
            origin,
            topic,
            text,
        }
    }

    fn key(&self) -> DecisionKey {
        DecisionKey {
            function: self.function.clone(),
            span: self.origin.span,
            site: self.origin.site,
            topic: self.topic,
        }
    }
}

impl Journal {
    /// Locks the journal, and gives access to what it has recorded.
    pub fn entries(&self) -> MutexGuard<'_, JournalEntries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a decision of the running pass.
    pub(crate) fn record_decision(&self, is_applied: bool, decision: Decision) {
        let mut entries = self.entries();
        if is_applied {
            entries.pending.push(decision);
        } else {
            entries.rejections.insert(decision.key(), decision);
        }
    }

    /// Records the outcome of a pass on one function. A pass keeps the ids of instructions, so the
    /// two versions can be compared by them.
    pub(crate) fn record(
        &self,
        pass: &'static str,
        before: &Function,
        after: &Function,
        names: &FunctionNames,
    ) {
        let mut entries = self.entries();
        let pending = std::mem::take(&mut entries.pending);
        // Most passes leave most functions as they are, and printing is far slower than comparing.
        if has_same_tables(before, after) {
            return;
        }
        let old_text = Listing::with_ids(before, names).body().to_string();
        let new_text = Listing::with_ids(after, names).body().to_string();
        if old_text == new_text || after.name != before.name {
            return;
        }

        let difference = similar::TextDiff::from_lines(&old_text, &new_text)
            .unified_diff()
            .context_radius(DIFF_CONTEXT_LINES)
            .to_string();
        entries.changes.push(PassChange {
            pass,
            function: after.name.clone(),
            diff: difference,
        });

        for decision in pending {
            entries.rejections.swap_remove(&decision.key());
            entries.decisions.push(decision);
        }
        for (inst, change) in find_inst_changes(before, after) {
            let data = &before.insts[inst];
            if let Some((topic, text)) = describe_inst_change(pass, data.op, change) {
                entries
                    .decisions
                    .push(Decision::new(after, data.origin, topic, text));
            }
        }
    }
}

/// Whether two versions of a function agree in all that a listing of their bodies shows.
fn has_same_tables(before: &Function, after: &Function) -> bool {
    let same_block = |(old, new): (&BlockData, &BlockData)| {
        old.params == new.params && old.insts == new.insts && old.terminator == new.terminator
    };
    let same_inst = |(old, new): (&InstData, &InstData)| {
        old.op == new.op && old.args == new.args && old.results == new.results
    };
    let same_constant = |value| before.as_constant(value) == after.as_constant(value);
    before.blocks.len() == after.blocks.len()
        && before.insts.len() == after.insts.len()
        && before.values == after.values
        && zip(&before.blocks, &after.blocks).all(same_block)
        && zip(&before.insts, &after.insts).all(same_inst)
        && before.values.indices().all(same_constant)
}

/// Describes a change in code size as the predicate of a sentence, such as "adds 7 bytes".
pub(crate) fn describe_size_change(bytes: f32) -> impl fmt::Display {
    fmt::from_fn(move |f| match bytes.round() as i64 {
        0 => write!(f, "adds no bytes"),
        1 => write!(f, "adds 1 byte"),
        -1 => write!(f, "removes 1 byte"),
        added @ 2.. => write!(f, "adds {added} bytes"),
        removed => write!(f, "removes {} bytes", -removed),
    })
}

/// What a pass has done to one instruction.
enum InstChange {
    Removed,
    /// It has another operation.
    Replaced,
    /// It is in another block.
    Moved,
}

/// Lists the instructions that a pass has touched. Code that has turned out never to run, or always
/// to fail, is left out: nothing has been proved about it, and nothing is saved.
fn find_inst_changes(before: &Function, after: &Function) -> Vec<(Inst, InstChange)> {
    let cfg = Cfg::new(after);
    let mut new_blocks: IndexVec<Inst, Option<Block>> = index_vec![None; after.insts.len()];
    for &block in &cfg.reverse_postorder {
        for &inst in &after.blocks[block].insts {
            new_blocks[inst] = Some(block);
        }
    }
    let always_fails = |function: &Function, block: Block| {
        function
            .block_insts(block)
            .next_back()
            .is_some_and(|last| matches!(last.op, Op::Fail(_)))
    };
    let mut changes = Vec::new();
    for block in Cfg::new(before).reverse_postorder {
        let still_runs = block.index() < after.blocks.len() && cfg.is_reachable(block);
        if !still_runs || (always_fails(after, block) && !always_fails(before, block)) {
            continue;
        }
        for &inst in &before.blocks[block].insts {
            match new_blocks.get(inst).copied().flatten() {
                None => changes.push((inst, InstChange::Removed)),
                Some(_) if after.insts[inst].op != before.insts[inst].op => {
                    changes.push((inst, InstChange::Replaced))
                }
                Some(new_block) if new_block != block => changes.push((inst, InstChange::Moved)),
                Some(_) => {}
            }
        }
    }
    changes
}

/// The topic and the text of a decision, for the changes that users care about.
fn describe_inst_change(pass: &str, op: Op, change: InstChange) -> Option<(&'static str, String)> {
    use InstChange::*;
    let removed = |check: &str| {
        Some((
            "checks",
            format!("The check {check} is removed: it cannot fail here."),
        ))
    };
    let (topic, text) = match (pass, op, change) {
        (SIMPLIFY, Op::Checked(arithmetic, _), Removed | Replaced) => {
            return removed(match arithmetic {
                Arithmetic::Add => "for overflow of an addition",
                Arithmetic::Sub => "for overflow of a subtraction",
                Arithmetic::Mul => "for overflow of a multiplication",
            });
        }
        (SIMPLIFY, Op::Guard(failure), Removed) => return removed(describe_check(failure)),
        (SIMPLIFY, Op::Evm(Opcode::SLoad), Removed) => (
            "storage",
            "A read of storage is removed: the word is already known.",
        ),
        (SIMPLIFY | DEAD_STORES, Op::Evm(Opcode::SStore), Removed) => (
            "storage",
            "A write to storage is removed: no code could see a difference.",
        ),
        (HOIST, Op::Evm(Opcode::SLoad), Removed | Moved) => {
            ("storage", "Storage is read once, in front of the loop.")
        }
        (HOIST, Op::Evm(Opcode::SStore), Removed | Moved) => {
            ("storage", "Storage is written once, after the loop.")
        }
        (SPLIT_OBJECTS, Op::Object(_), Removed) => (
            "memory",
            "This object needs no memory: each of its words becomes a variable.",
        ),
        (RECLAIM, Op::Reclaim, Replaced) => (
            "memory",
            "Each iteration frees the memory that it allocates.",
        ),
        _ => return None,
    };
    Some((topic, text.to_owned()))
}

/// The words that follow "The check" in a sentence about a guard.
fn describe_check(failure: Failure) -> &'static str {
    match failure {
        Failure::ASSERT => "of an `assert`",
        Failure::OVERFLOW => "for overflow",
        Failure::DIVISION_BY_ZERO => "for division by zero",
        Failure::ENUM_RANGE => "of an enum's range",
        Failure::STORAGE_ENCODING => "of a stored byte array's encoding",
        Failure::EMPTY_POP => "for `pop` on an empty array",
        Failure::OUT_OF_BOUNDS => "of an index against the length",
        Failure::TOO_LARGE => "for too large an array or allocation",
        Failure::UNSET_FUNCTION => "for a function variable that is not set",
        Failure::Panic(_) => "that would panic",
        Failure::Bubble => "that a call has succeeded",
        Failure::Empty | Failure::Bare => "that would revert without a reason",
    }
}

#[cfg(test)]
mod tests {
    use super::describe_size_change;

    #[test]
    fn a_size_is_never_negative() {
        let texts =
            [-2.6, -0.3, 0.0, 1.2, 7.0].map(|bytes| describe_size_change(bytes).to_string());
        assert_eq!(
            texts,
            [
                "removes 3 bytes",
                "adds no bytes",
                "adds no bytes",
                "adds 1 byte",
                "adds 7 bytes"
            ]
        );
    }
}
