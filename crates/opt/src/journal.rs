//! Tells people what the passes have done: each change as a difference of text, and each decision in words.
//!
//! Needs: the functions have distinct names, since their ids change on the way, and passes run one at a time.
//!
//! Ensures: a decision names the function and the inlined copy that it is about, so it claims nothing of another copy
//! of the same source. What a pass decides counts only if the function has changed afterwards, since a pass can be
//! undone. A refusal counts only until the same code is transformed after all.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{Arithmetic, Block, Cfg, Failure, Function, Inst, Op, Opcode, Origin, Site};
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};

#[derive(Debug, Default)]
pub struct Journal(Mutex<Entries>);

#[derive(Debug, Default)]
pub struct Entries {
    pub changes: Vec<Change>,
    /// What has been done.
    pub decisions: Vec<Decision>,
    /// The latest reason for each thing that has not been done.
    pub refusals: IndexMap<Question, Decision>,
    /// What the running pass has decided to do.
    pending: Vec<Decision>,
}

#[derive(Debug)]
pub struct Change {
    pub pass: &'static str,
    pub function: Arc<str>,
    /// In the unified format.
    pub difference: String,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub function: Arc<str>,
    pub origin: Origin,
    pub topic: &'static str,
    pub text: String,
}

/// What a decision answers: its function, the span and the inlined copy in it, and its topic.
type Question = (Arc<str>, Span, Site, &'static str);

impl Decision {
    pub fn new(function: &Function, origin: Origin, topic: &'static str, text: String) -> Decision {
        Decision {
            function: function.name.clone(),
            origin,
            topic,
            text,
        }
    }

    fn question(&self) -> Question {
        (
            self.function.clone(),
            self.origin.span,
            self.origin.site,
            self.topic,
        )
    }
}

impl Journal {
    pub fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn decide(&self, is_done: bool, decision: Decision) {
        let mut entries = self.entries();
        if is_done {
            entries.pending.push(decision);
        } else {
            entries.refusals.insert(decision.question(), decision);
        }
    }

    /// A pass keeps the ids of instructions, so the two versions can be compared by them.
    pub(crate) fn record(
        &self,
        pass: &'static str,
        [before, after]: [&Function; 2],
        names: &FunctionNames,
    ) {
        let mut entries = self.entries();
        let pending = std::mem::take(&mut entries.pending);
        let [old, new] =
            [before, after].map(|function| Listing::with_ids(function, names).body().to_string());
        if old == new || after.name != before.name {
            return;
        }
        let difference = similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .context_radius(2)
            .to_string();
        entries.changes.push(Change {
            pass,
            function: after.name.clone(),
            difference,
        });
        for decision in pending {
            entries.refusals.swap_remove(&decision.question());
            entries.decisions.push(decision);
        }
        for (inst, fate) in fates(before, after) {
            let data = &before.insts[inst];
            if let Some((topic, text)) = in_words(pass, data.op, fate) {
                entries
                    .decisions
                    .push(Decision::new(after, data.origin, topic, text));
            }
        }
    }
}

/// What a change does to the size of the code, as the predicate of a sentence.
pub(crate) fn size_change(bytes: f32) -> impl fmt::Display {
    fmt::from_fn(move |f| match bytes.round() as i64 {
        0 => write!(f, "adds no bytes"),
        1 => write!(f, "adds 1 byte"),
        -1 => write!(f, "removes 1 byte"),
        added @ 2.. => write!(f, "adds {added} bytes"),
        removed => write!(f, "removes {} bytes", -removed),
    })
}

enum Fate {
    Gone,
    Replaced,
    Moved,
}

/// What a pass has done to each instruction that it has touched. Code that has turned out never to run, or always to
/// fail, is left out: nothing has been proved of it, and nothing is saved.
fn fates(before: &Function, after: &Function) -> Vec<(Inst, Fate)> {
    let cfg = Cfg::new(after);
    let mut homes: IndexVec<Inst, Option<Block>> = index_vec![None; after.insts.len()];
    for &block in &cfg.order {
        for &inst in &after.blocks[block].insts {
            homes[inst] = Some(block);
        }
    }
    let fails = |function: &Function, block: Block| {
        function
            .block_insts(block)
            .next_back()
            .is_some_and(|last| matches!(last.op, Op::Fail(_)))
    };
    let mut fates = Vec::new();
    for block in Cfg::new(before).order {
        let still_runs = block.index() < after.blocks.len() && cfg.is_reachable(block);
        if !still_runs || fails(after, block) && !fails(before, block) {
            continue;
        }
        for &inst in &before.blocks[block].insts {
            match homes.get(inst).copied().flatten() {
                None => fates.push((inst, Fate::Gone)),
                Some(_) if after.insts[inst].op != before.insts[inst].op => {
                    fates.push((inst, Fate::Replaced))
                }
                Some(home) if home != block => fates.push((inst, Fate::Moved)),
                Some(_) => {}
            }
        }
    }
    fates
}

/// The topic and the text of a decision, for the fates that people care about.
fn in_words(pass: &str, op: Op, fate: Fate) -> Option<(&'static str, String)> {
    use Fate::*;
    let removed = |check: &str| {
        Some((
            "checks",
            format!("The check {check} is removed: it cannot fail here."),
        ))
    };
    let (topic, text) = match (pass, op, fate) {
        ("simplify", Op::Checked(arithmetic, _), Gone | Replaced) => {
            return removed(match arithmetic {
                Arithmetic::Add => "for overflow of an addition",
                Arithmetic::Sub => "for overflow of a subtraction",
                Arithmetic::Mul => "for overflow of a multiplication",
            });
        }
        ("simplify", Op::Guard(failure), Gone) => return removed(purpose(failure)),
        ("simplify", Op::Evm(Opcode::SLoad), Gone) => (
            "storage",
            "A read of storage is removed: the word is already known.",
        ),
        ("simplify" | "dead-stores", Op::Evm(Opcode::SStore), Gone) => (
            "storage",
            "A write to storage is removed: no code could see a difference.",
        ),
        ("hoist", Op::Evm(Opcode::SLoad), Gone | Moved) => {
            ("storage", "Storage is read once, in front of the loop.")
        }
        ("hoist", Op::Evm(Opcode::SStore), Gone | Moved) => {
            ("storage", "Storage is written once, after the loop.")
        }
        ("split-objects", Op::Object(_), Gone) => (
            "memory",
            "This object needs no memory: each of its words becomes a variable.",
        ),
        ("reclaim", Op::Reclaim, Replaced) => (
            "memory",
            "Each iteration frees the memory that it allocates.",
        ),
        _ => return None,
    };
    Some((topic, text.to_owned()))
}

/// Completes "The check ...".
fn purpose(failure: Failure) -> &'static str {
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
    use super::size_change;

    #[test]
    fn a_size_is_never_negative() {
        let texts = [-2.6, -0.3, 0.0, 1.2, 7.0].map(|bytes| size_change(bytes).to_string());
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
