//! Keeps the source map true while optimized code is shared.
//!
//! An instruction's span holds for every execution of it. So code that stands for several spans has
//! none, and tools attribute it to the last span that has run. That is good enough for computation
//! and for the last steps of a revert. An instruction whose location a tool reports, such as a
//! guard, a call or a store, is shared only among sites that have the same span.
//!
//! [`crate::traces`] states the rules by which stack traces read the source map.

use std::hash::{Hash, Hasher};

use ferrosol_ir::{Opcode, PortableHasher};
use oxc_index::IndexVec;

use crate::asm::{AsmBlock, AsmItem, BlockRole, Exit, Instr, Label, StackCode};
use crate::bytecode::{JumpKind, SourceMapEntry};

/// Stands for a block that may lose all its spans, even that of its exit.
const WHOLE_BLOCK: usize = usize::MAX;

/// Which spans of a block must be kept when its end is shared.
#[derive(Clone, Copy)]
pub(super) struct SpanPolicy {
    /// How many of its last items may lose their spans, or [`WHOLE_BLOCK`].
    erasable_items: usize,
    /// The role that the block had before [`prepare_for_sharing`] cleared it.
    role: BlockRole,
}

impl SpanPolicy {
    /// Whether the block keeps a jump of its own even if its whole end is shared.
    pub(super) fn keeps_own_jump(self) -> bool {
        self.role == BlockRole::Reason
    }

    /// Yields a key for each tail of the block: the exit alone, the exit with the last item, and so
    /// on. Two tails may be shared only if their keys are equal.
    ///
    /// The key is `None` while the whole tail may lose its spans. After that it is a hash of the
    /// spans that tools report.
    pub(super) fn tail_keys(self, block: &AsmBlock) -> impl Iterator<Item = Option<u64>> {
        let mut hasher = PortableHasher::default();
        let is_exit_reported = matches!(self.role, BlockRole::Failure | BlockRole::Reason)
            || matches!(block.exit, Exit::Branch { .. });
        if is_exit_reported {
            block.origin.span.hash(&mut hasher);
        }
        let exit_key = (self.erasable_items == 0).then(|| hasher.finish());

        let items = block.items.iter().rev().enumerate();
        let item_keys = items.map(move |(index, item)| {
            if is_reported(item, self.role) {
                item.origin.span.hash(&mut hasher);
            }
            (index >= self.erasable_items).then(|| hasher.finish())
        });
        std::iter::once(exit_key).chain(item_keys)
    }
}

/// Turns each mark from [`crate::traces::mark_frames`] into a jump that opens a frame.
pub(super) fn open_frames(code: &mut StackCode) {
    for label in code.blocks.indices() {
        while let Some(index) = code.blocks[label].items.iter().rposition(AsmItem::is_mark) {
            let mut rest = code.blocks[label].split_off(index + 1);
            let mark = code.blocks[label].items.remove(index);
            rest.entry_origin = Some(SourceMapEntry::at_start_of(mark.origin.span));
            let rest = code.blocks.push(rest);
            end_with_marked_jump(&mut code.blocks[label], rest, mark.origin);
        }
    }
}

/// Ends a block with a jump that the source map marks as a call from `origin`.
fn end_with_marked_jump(block: &mut AsmBlock, target: Label, origin: SourceMapEntry) {
    block.push(
        Instr::PushLabel(target),
        origin.with_jump(JumpKind::Regular),
    );
    block.push(Instr::Op(Opcode::Jump), origin.with_jump(JumpKind::In));
    block.exit = Exit::None;
}

/// Gives the span of each failure to the code that leads up to it, so that the span has run before
/// any shared tail. Returns the policy of each block, and clears the blocks' roles.
pub(super) fn prepare_for_sharing(code: &mut StackCode) -> IndexVec<Label, SpanPolicy> {
    let labels = code.reachable_blocks();
    let is_located = move_failure_spans_to_branches(code, &labels);

    let initial_policy = |block: &AsmBlock| SpanPolicy {
        erasable_items: 0,
        role: block.role,
    };
    let mut policies: IndexVec<Label, SpanPolicy> =
        code.blocks.iter().map(initial_policy).collect();
    for label in labels {
        policies[label].erasable_items = prepare_block(&mut code.blocks[label], is_located[label]);
    }
    for block in &mut code.blocks {
        block.role = BlockRole::Plain;
    }
    policies
}

/// Returns how many of the block's last items may lose their spans. `is_located` says that the
/// block only fails, and that the span of its failure has run before it.
fn prepare_block(block: &mut AsmBlock, is_located: bool) -> usize {
    let unreported = count_unreported_tail(block);
    let tail_start = block.items.len() - unreported;
    match block.role {
        BlockRole::Failure => {
            for item in &mut block.items[tail_start..] {
                if item.instr != Instr::Op(Opcode::Revert) {
                    item.origin = block.origin;
                }
            }
            if is_located {
                return WHOLE_BLOCK;
            }
            // One instruction with the span must stay. If there is none, a mark is added for that.
            if unreported == 0 {
                block.push(Instr::Op(Opcode::JumpDest), block.origin);
            }
            unreported.saturating_sub(1)
        }
        BlockRole::Reason => {
            // This mark stands in for the marked jump, which is to follow all that is not shared.
            let origin = block.origin.with_jump(JumpKind::In);
            let mark = AsmItem::new(Instr::Op(Opcode::JumpDest), origin);
            block.items.insert(tail_start, mark);
            unreported
        }
        _ if matches!(block.exit, Exit::Branch { .. }) => 0,
        _ if tail_start == 0 => WHOLE_BLOCK,
        _ => unreported,
    }
}

/// Replaces each stand-in from [`prepare_for_sharing`] by a marked jump at the end of its block.
pub(super) fn mark_reason_jumps(code: &mut StackCode) {
    let is_stand_in = |item: &AsmItem| item.is_mark() && item.origin.jump == JumpKind::In;
    for block in &mut code.blocks {
        if let Exit::Goto(target) = block.exit
            && let Some(index) = block.items.iter().position(is_stand_in)
        {
            let stand_in = block.items.remove(index);
            end_with_marked_jump(block, target, stand_in.origin);
        }
    }
}

/// Gives each branch to a block that only fails the span of that failure.
///
/// Returns for each block whether it only fails and nothing but such branches lead to it. It then
/// needs no span of its own, and can be shared or skipped whole.
fn move_failure_spans_to_branches(code: &mut StackCode, labels: &[Label]) -> IndexVec<Label, bool> {
    let is_bare_failure = |block: &AsmBlock| {
        block.role == BlockRole::Failure && count_unreported_tail(block) == block.items.len()
    };
    let only_fails: IndexVec<Label, bool> = code.blocks.iter().map(is_bare_failure).collect();

    let mut is_located = only_fails.clone();
    for &label in labels {
        let failure = find_failing_target(code, label, &only_fails);
        if let Some(failure) = failure
            && !code.blocks[failure].origin.span.is_none()
        {
            code.blocks[label].origin = code.blocks[failure].origin;
        }
        for target in code.successors(label) {
            // A failure in a routine has no span that could be lost.
            if Some(target) != failure && !code.blocks[target].origin.span.is_none() {
                is_located[target] = false;
            }
        }
    }
    is_located
}

/// The target of a block's branch whose span that branch may take, if there is one.
fn find_failing_target(
    code: &StackCode,
    label: Label,
    only_fails: &IndexVec<Label, bool>,
) -> Option<Label> {
    let block = &code.blocks[label];
    let Exit::Branch { then, otherwise } = block.exit else {
        return None;
    };
    // A branch also runs when it does not fail, so it must not take a span of another function.
    let is_in_same_function = |target: &AsmBlock| {
        target.entry_origin.is_none() && target.origin.site == block.origin.site
    };
    [then, otherwise]
        .into_iter()
        .find(|&target| only_fails[target] && is_in_same_function(&code.blocks[target]))
}

/// How many items at the end of a block follow the last one whose location is reported.
fn count_unreported_tail(block: &AsmBlock) -> usize {
    let items = block.items.iter().rev();
    items
        .take_while(|item| !is_reported(item, block.role))
        .count()
}

/// Whether a tool reports the location of an item in a block with this role.
fn is_reported(item: &AsmItem, role: BlockRole) -> bool {
    match item.instr {
        Instr::Op(Opcode::Jump) => item.origin.jump == JumpKind::In,
        Instr::Op(Opcode::JumpI) | Instr::Verbatim(_) => true,
        // The `REVERT` of a custom error is located by what comes before it.
        Instr::Op(Opcode::Revert) => role != BlockRole::Failure,
        Instr::Op(opcode) => opcode.effects().is_reported(),
        _ => false,
    }
}
