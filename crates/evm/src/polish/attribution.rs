//! Keeps the source map true while optimized code is shared.
//!
//! An instruction's span holds for every execution of it. So code that stands for several spans has none, and belongs
//! to the last span that has run. That is good enough for computation and for the last steps of a revert. An
//! instruction whose place a tool reports, such as a guard, a call or a store, is shared only under one span.

use std::hash::{Hash, Hasher};

use ferrosol_ir::Opcode;
use oxc_index::IndexVec;
use rustc_hash::FxHasher;

use super::reachable;
use crate::asm::{Block, Code, Exit, Instr, Item, Label, Role};
use crate::{Jump, MapEntry, traces};

/// Turns each mark into a jump that opens a frame. See [`traces::mark_frames`].
pub(super) fn open_frames(code: &mut Code) {
    for label in code.blocks.indices() {
        while let Some(index) = code.blocks[label].items.iter().rposition(Item::is_mark) {
            let next = code.blocks.next_idx();
            let block = &mut code.blocks[label];
            let mut rest = block.split_off(index + 1);
            let origin = block.items.remove(index).origin;
            rest.landing = Some(MapEntry::at(traces::start_of(origin.span)));
            end_with_marked_jump(block, next, origin);
            code.blocks.push(rest);
        }
    }
}

/// Ends a block with a jump that opens a frame at `origin`.
fn end_with_marked_jump(block: &mut Block, target: Label, origin: MapEntry) {
    block.items.push(Item {
        instr: Instr::PushLabel(target),
        origin: MapEntry {
            jump: Jump::Regular,
            ..origin
        },
    });
    block.items.push(Item {
        instr: Instr::Op(Opcode::Jump),
        origin: MapEntry {
            jump: Jump::In,
            ..origin
        },
    });
    block.exit = Exit::None;
}

/// Whether a tool reports the place of an item. The `REVERT` of a custom error is found by what comes before it.
fn is_reported(item: &Item, role: Role) -> bool {
    match item.instr {
        Instr::Op(Opcode::Jump) => item.origin.jump == Jump::In,
        Instr::Op(Opcode::JumpI) | Instr::Verbatim(_) => true,
        Instr::Op(Opcode::Revert) => role != Role::Failure,
        Instr::Op(opcode) => opcode.effects().is_reported(),
        _ => false,
    }
}

/// How many items at the end of a block follow the last one whose place is reported.
fn unreported_tail(block: &Block) -> usize {
    block
        .items
        .iter()
        .rev()
        .take_while(|item| !is_reported(item, block.role))
        .count()
}

/// Which spans of a block must be kept when its end is shared.
#[derive(Clone, Copy)]
pub(super) struct Erasable {
    /// How many of its last items may lose their spans, or `usize::MAX` if the whole block may.
    count: usize,
    role: Role,
}

impl Erasable {
    /// Gives the span of each failure to the code that leads up to it, so that the span has run before any shared tail.
    ///
    /// Where a whole block only fails, the branches to it take its span, and it can then be shared or skipped whole.
    pub(super) fn prepare(code: &mut Code) -> IndexVec<Label, Erasable> {
        let labels = reachable(code);
        let announced = announce_failures(code, &labels);
        let mut erasable: IndexVec<Label, Erasable> = code
            .blocks
            .iter()
            .map(|block| Erasable {
                count: 0,
                role: block.role,
            })
            .collect();
        for label in labels {
            let block = &mut code.blocks[label];
            let count = unreported_tail(block);
            erasable[label].count = match (block.role, block.exit) {
                (Role::Failure, _) if announced[label] => {
                    name_failure(block, count);
                    usize::MAX
                }
                (Role::Failure, _) => {
                    // One instruction with the span must stay.
                    if count == 0 {
                        block.items.push(Item {
                            instr: Instr::Op(Opcode::JumpDest),
                            origin: block.origin,
                        });
                    }
                    name_failure(block, count);
                    count.saturating_sub(1)
                }
                (Role::Reason, _) => {
                    // This stands in for the marked jump, which is to come after all that is not shared.
                    let origin = MapEntry {
                        jump: Jump::In,
                        ..block.origin
                    };
                    block.items.insert(
                        block.items.len() - count,
                        Item {
                            instr: Instr::Op(Opcode::JumpDest),
                            origin,
                        },
                    );
                    count
                }
                (_, Exit::Branch { .. }) => 0,
                _ if count == block.items.len() => usize::MAX,
                _ => count,
            };
        }
        for block in &mut code.blocks {
            block.role = Role::Plain;
        }
        erasable
    }

    /// Whether a site that shares its end keeps a jump of its own, also if it could fall into the shared code.
    pub(super) fn keeps_jump(self) -> bool {
        self.role == Role::Reason
    }

    /// For the exit of a block, for that with its last item, and so on, a hash of the spans that a block must have too if it is
    /// to share them. There is none while the items may lose their spans.
    pub(super) fn keys(self, block: &Block) -> impl Iterator<Item = Option<u64>> {
        let mut hasher = FxHasher::default();
        if matches!(self.role, Role::Failure | Role::Reason)
            || matches!(block.exit, Exit::Branch { .. })
        {
            block.origin.span.hash(&mut hasher);
        }
        let after_none = (self.count == 0).then(|| hasher.finish());
        let after_each = block
            .items
            .iter()
            .rev()
            .enumerate()
            .map(move |(index, item)| {
                if is_reported(item, self.role) {
                    item.origin.span.hash(&mut hasher);
                }
                (index >= self.count).then(|| hasher.finish())
            });
        std::iter::once(after_none).chain(after_each)
    }
}

/// Ends each site of a reason with the marked jump that [`Erasable::prepare`] has left a stand-in for.
pub(super) fn mark_reasons(code: &mut Code) {
    for block in &mut code.blocks {
        if let Exit::Goto(target) = block.exit
            && let Some(index) = block
                .items
                .iter()
                .position(|item| item.is_mark() && item.origin.jump == Jump::In)
        {
            let origin = block.items.remove(index).origin;
            end_with_marked_jump(block, target, origin);
        }
    }
}

fn name_failure(block: &mut Block, count: usize) {
    let start = block.items.len() - count;
    for item in &mut block.items[start..] {
        if item.instr != Instr::Op(Opcode::Revert) {
            item.origin = block.origin;
        }
    }
}

/// Gives each branch to a block that only fails the span of that failure. Tells to which of these blocks nothing but
/// such branches lead.
fn announce_failures(code: &mut Code, labels: &[Label]) -> IndexVec<Label, bool> {
    let only_fails =
        |block: &Block| block.role == Role::Failure && unreported_tail(block) == block.items.len();
    let mut announced: IndexVec<Label, bool> = code.blocks.iter().map(only_fails).collect();
    let is_failure = announced.clone();
    for &label in labels {
        let mut chosen = None;
        if let Exit::Branch { then, otherwise } = code.blocks[label].exit {
            // A branch also runs when it does not fail, so it takes no span of another function.
            let is_own = |target: &Block| {
                target.landing.is_none() && target.origin.site == code.blocks[label].origin.site
            };
            chosen = [then, otherwise]
                .into_iter()
                .find(|&target| is_failure[target] && is_own(&code.blocks[target]));
        }
        if let Some(target) = chosen.filter(|&target| !code.blocks[target].origin.span.is_none()) {
            code.blocks[label].origin = code.blocks[target].origin;
        }
        for target in code.successors(label) {
            // A failure in a routine has no span to announce.
            announced[target] &=
                Some(target) == chosen || code.blocks[target].origin.span.is_none();
        }
    }
    announced
}
