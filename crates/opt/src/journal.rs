//! Tells people what the passes have done: each change as a difference of text, and each decision in words.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{Block, Cfg, Failure, Function, Inst, Op, Opcode};
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};

#[derive(Debug, Default)]
pub struct Journal(Mutex<Entries>);

#[derive(Debug, Default)]
pub struct Entries {
    pub changes: Vec<Change>,
    /// By place and topic. A later decision replaces an earlier one.
    pub decisions: IndexMap<(Span, &'static str), String>,
}

#[derive(Debug)]
pub struct Change {
    pub pass: &'static str,
    pub function: Arc<str>,
    /// In the unified format.
    pub difference: String,
}

impl Journal {
    pub fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn decide(&self, span: Span, topic: &'static str, text: String) {
        if !span.is_none() {
            self.entries().decisions.insert((span, topic), text);
        }
    }

    /// A pass keeps the ids of instructions, so the two versions can be compared by them.
    pub(crate) fn record(&self, pass: &'static str, [before, after]: [&Function; 2], names: &FunctionNames) {
        let [old, new] = [before, after].map(|function| Listing::with_ids(function, names).body().to_string());
        if old == new || after.name != before.name {
            return;
        }
        let difference = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(2).to_string();
        self.entries().changes.push(Change { pass, function: after.name.clone(), difference });
        let homes = homes(after);
        for (inst, old_home) in self::homes(before).into_iter_enumerated().filter_map(|it| Some((it.0, it.1?))) {
            let data = &before.insts[inst];
            let fate = match homes.get(inst).copied().flatten() {
                None => Fate::Gone,
                Some(_) if after.insts[inst].op != data.op => Fate::Replaced,
                Some(home) if home != old_home => Fate::Moved,
                Some(_) => continue,
            };
            if let Some((topic, text)) = in_words(pass, data.op, fate) {
                self.decide(data.origin.span, topic, text.to_owned());
            }
        }
    }
}

enum Fate {
    Gone,
    Replaced,
    Moved,
}

fn homes(function: &Function) -> IndexVec<Inst, Option<Block>> {
    let mut homes = index_vec![None; function.insts.len()];
    for block in Cfg::new(function).order {
        function.blocks[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
    }
    homes
}

fn in_words(pass: &str, op: Op, fate: Fate) -> Option<(&'static str, &'static str)> {
    use Fate::*;
    Some(match (pass, op, fate) {
        ("simplify", Op::Checked(..) | Op::Guard(Failure::OVERFLOW), Gone | Replaced) => {
            ("check removed", "The check for overflow is removed: what is known of the operands decides it.")
        }
        ("simplify", Op::Guard(Failure::OUT_OF_BOUNDS), Gone) => {
            ("check removed", "The bounds check is removed: the index is known to be below the length.")
        }
        ("simplify", Op::Guard(_), Gone) => ("check removed", "A check is removed: what is known here decides it."),
        ("simplify", Op::Evm(Opcode::SLoad), Gone) => {
            ("storage", "A read of storage is saved: the word is already known.")
        }
        ("simplify" | "dead-stores", Op::Evm(Opcode::SStore), Gone) => {
            ("storage", "A write to storage is saved: nothing can see it before the next.")
        }
        ("hoist", Op::Evm(Opcode::SLoad), Gone | Moved) => ("storage", "Storage is read once, in front of the loop."),
        ("hoist", Op::Evm(Opcode::SStore), Gone | Moved) => ("storage", "Storage is written once, after the loop."),
        ("split-objects", Op::Object(_), Gone) => {
            ("memory", "This object needs no memory: its words stay on the stack.")
        }
        ("reclaim", Op::Reclaim, Replaced) => ("memory freed", "Each round frees the memory that it allocates."),
        _ => return None,
    })
}
