//! Code sinking: moves a pure instruction down to the one block that uses its result, so that other
//! paths neither compute the value nor carry it. Users know the pass as `sink`.
//!
//! One backward walk sees every use of a value before its definition, so a chain of instructions
//! moves together. Nothing moves into a loop. Sinking makes the operands live longer in place of
//! the result. So that the stack gets no taller, an instruction with several operands that are not
//! constants moves only to a block that always reverts.

use ferrosol_ir::{Block, Cfg, Function, Inst, InstData, Loops, Value};
use oxc_index::{IndexVec, index_vec};

use super::edit::is_slot_hash;
use crate::body::{AnalyzedBody, PassContext};

/// Sinks the instructions of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    if function.blocks.len() == 1 {
        return;
    }
    let cfg = Cfg::new(function);
    let mut sinker = Sinker {
        loops: Loops::new(&cfg),
        reverting: context.reverting_blocks(function, &cfg),
        used_in: index_vec![UsingBlocks::None; function.values.len()],
        sunk: index_vec![Vec::new(); function.blocks.len()],
    };
    for &block in cfg.reverse_postorder.iter().rev() {
        sinker.visit_block(function, block);
    }
    for (data, sunk) in function.blocks.iter_mut().zip(sinker.sunk) {
        data.insts.splice(0..0, sunk.into_iter().rev());
    }
}

/// The blocks in which a value is used.
#[derive(Clone, Copy, PartialEq)]
enum UsingBlocks {
    None,
    One(Block),
    Several,
}

struct Sinker {
    loops: Loops,
    /// Whether each block leads only to a revert.
    reverting: IndexVec<Block, bool>,
    /// The uses seen so far, each counted in the block where its instruction ends up.
    used_in: IndexVec<Value, UsingBlocks>,
    /// The instructions that move to the start of each block, last first.
    sunk: IndexVec<Block, Vec<Inst>>,
}

impl Sinker {
    fn visit_block(&mut self, function: &mut Function, block: Block) {
        for value in function.blocks[block].terminator.uses() {
            self.record_use(value, block);
        }

        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&inst| {
            let data = &function.insts[inst];
            let destination = self.choose_block(function, data, block);
            for &arg in &data.args {
                self.record_use(arg, destination);
            }
            if destination != block {
                self.sunk[destination].push(inst);
            }
            destination == block
        });
        insts.reverse();
        function.blocks[block].insts = insts;
    }

    fn record_use(&mut self, value: Value, block: Block) {
        self.used_in[value] = match self.used_in[value] {
            UsingBlocks::None => UsingBlocks::One(block),
            UsingBlocks::One(known) if known == block => UsingBlocks::One(block),
            _ => UsingBlocks::Several,
        };
    }

    /// The block in which an instruction of `current` should end up.
    fn choose_block(&self, function: &Function, inst: &InstData, current: Block) -> Block {
        // A slot hash overwrites scratch memory, where other code may be keeping something.
        if !inst.op.effects().is_pure() || is_slot_hash(inst.op) {
            return current;
        }
        let UsingBlocks::One(target) = self.used_in[inst.result()] else {
            return current;
        };
        if let Some(header) = self.loops.enclosing(target).next()
            && !self.loops.contains(header, current)
        {
            return current;
        }
        let variable_operands = inst
            .args
            .iter()
            .filter(|&&arg| !function.is_constant(arg))
            .count();
        if self.reverting[target] || variable_operands <= 1 {
            target
        } else {
            current
        }
    }
}
