//! Where a write to the state may be removed or delayed without changing how a static call fails.
//!
//! Any code may run under `STATICCALL`. Its first write then halts the call, and the caller gets no
//! data. If that write is removed or delayed, the code runs on, and may instead succeed or revert
//! with data. So a write may be removed or moved in only two cases:
//!
//! - Another write comes before it on every path, so a static call never gets this far.
//! - Every path from it comes to another write before it can end visibly. A revert without data, an
//!   exceptional halt and an endless loop are not visible: the caller can tell them from the failed
//!   write only by the gas that is left.

use ferrosol_ir::{Block, Cfg, Failure, Function, Inst, Op, Opcode, Spaces};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

use crate::body::PassContext;

/// Whether an operation surely writes to the state, and so halts a static call.
pub(crate) fn is_state_write(op: Op) -> bool {
    use Opcode::{Create, Create2, Log0, Log1, Log2, Log3, Log4, SStore, SelfDestruct, TStore};
    matches!(
        op,
        Op::Evm(
            SStore | TStore | Log0 | Log1 | Log2 | Log3 | Log4 | Create | Create2 | SelfDestruct
        )
    )
}

/// Whether an operation may end a static call in a way that the caller can tell from a failed
/// write.
pub(crate) fn may_end_visibly(op: Op, context: &PassContext) -> bool {
    let fails_only_without_data = match op {
        Op::Guard(failure) | Op::Fail(failure) => matches!(failure, Failure::Empty | Failure::Bare),
        Op::Evm(Opcode::Invalid | Opcode::ReturnDataCopy) => true,
        _ => is_state_write(op),
    };
    !fails_only_without_data
        && context
            .effects(op)
            .writes
            .intersects(Spaces::REVERT | Spaces::EXIT)
}

/// The instructions of a function that no static call reaches, because every path to them passes a
/// write.
pub(crate) struct PriorWrites {
    /// One bit for each instruction.
    is_after_write: FixedBitSet,
}

impl PriorWrites {
    pub(crate) fn new(function: &Function, cfg: &Cfg) -> PriorWrites {
        let mut is_after_write = FixedBitSet::with_capacity(function.insts.len());
        let mut written_at_end: IndexVec<Block, bool> = index_vec![false; function.blocks.len()];
        for &block in &cfg.reverse_postorder {
            // A path that arrives by a back edge has arrived by a forward edge before. So back
            // edges add nothing, and one pass is enough.
            let mut forward_predecessors = cfg
                .predecessors(block)
                .iter()
                .filter(|&&source| !cfg.is_back_edge(source, block));
            let mut has_written =
                block != Block::ENTRY && forward_predecessors.all(|&source| written_at_end[source]);
            for &inst in &function.blocks[block].insts {
                is_after_write.set(inst.index(), has_written);
                has_written |= is_state_write(function.insts[inst].op);
            }
            written_at_end[block] = has_written;
        }
        PriorWrites { is_after_write }
    }

    /// Whether every path to `inst` passes a write.
    pub(crate) fn always_precede(&self, inst: Inst) -> bool {
        self.is_after_write[inst.index()]
    }
}
