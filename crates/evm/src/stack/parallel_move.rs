//! Orders the moves between spill slots that an edge makes all at once, so that they need at most two words of stack.
//!
//! A move is safe once no other still reads its target. When no move is safe, all that are left lie on cycles. One of
//! them then leaves its source on the stack until the rest of its cycle is done.

use ferrosol_ir::Value;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Push(Value),
    Store(Value),
}

/// `moves` are pairs of a target and a source. No target appears twice.
pub(super) fn sequence(moves: &[(Value, Value)]) -> Vec<Transfer> {
    let mut pending: FxHashMap<Value, Value> = moves.iter().copied().collect();
    let mut readers: FxHashMap<Value, u32> = FxHashMap::default();
    for &(_, source) in moves {
        *readers.entry(source).or_default() += 1;
    }

    let mut transfers = Vec::new();
    for &(mut target, _) in moves {
        // Each move may free the one that overwrites its source.
        while readers.get(&target).is_none_or(|&count| count == 0)
            && let Some(source) = pending.remove(&target)
        {
            transfers.extend([Transfer::Push(source), Transfer::Store(target)]);
            readers.entry(source).and_modify(|count| *count -= 1);
            target = source;
        }
    }
    for &(first, _) in moves {
        let Some(mut target) = pending.remove(&first) else {
            continue;
        };
        transfers.push(Transfer::Push(target));
        while let Some(source) = pending.remove(&target) {
            transfers.extend([Transfer::Push(source), Transfer::Store(target)]);
            target = source;
        }
        transfers.push(Transfer::Store(first));
    }
    transfers
}
