//! Bytecode as instructions and basic blocks, with what the assembler knows about them.
//!
//! A block is identified by its first instruction. It ends at a jump, at an instruction that halts,
//! or before a `JUMPDEST`.

use std::ops::Range;

use ferrosol_evm::Bytecode;
use ferrosol_ir::{Opcode, SymbolId};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, instructions};
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

/// An [ending](DecodedCode::is_ending) has at most this many blocks.
const MAX_ENDING_BLOCKS: usize = 6;

define_index_type! {
    /// The index of an instruction, as opposed to its offset in bytes.
    pub(crate) struct Position = u32;
}

/// What the operand of a push refers to, if it is not a plain number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PushedReference {
    /// It is the offset of this instruction.
    Address(Position),
    /// It is filled in later, with an immutable or the address of a library.
    Symbol(SymbolId),
}

/// What a run of instructions does to the stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct StackEffect {
    /// How many of the words that were there before it uses.
    pub depth: i32,
    pub height_change: i32,
}

/// An instruction in its place in the code.
pub(crate) struct DecodedInstruction {
    /// A byte that is no opcode is decoded as `INVALID`.
    pub instruction: Instruction,
    pub reference: Option<PushedReference>,
    pub offset: u32,
    pub span: Span,
    /// The last instruction of its block.
    block_end: Position,
    /// The effect of the instructions from this one to the end of its block.
    effect: StackEffect,
}

impl DecodedInstruction {
    /// The opcode, unless this is a push, a copy or a swap.
    pub(crate) fn opcode(&self) -> Option<Opcode> {
        match self.instruction {
            Instruction::Op(opcode) => Some(opcode),
            _ => None,
        }
    }

    fn halts(&self) -> bool {
        self.opcode().is_some_and(Opcode::halts)
    }

    fn is_terminator(&self) -> bool {
        self.halts() || matches!(self.opcode(), Some(Opcode::Jump | Opcode::JumpI))
    }
}

/// One piece of bytecode, without the data that follows it.
pub(crate) struct DecodedCode {
    /// They end with an added `STOP`, which is what running past the end of the code does.
    pub instructions: IndexVec<Position, DecodedInstruction>,
    /// For each computed jump, the blocks that it can go to.
    pub jump_tables: FxHashMap<Position, Vec<Position>>,
    /// The addresses of memory that hold spilled words, among which may be return addresses.
    pub spill_area: Range<usize>,
    /// The number of parameters of each function that can return, by its first instruction.
    pub parameter_counts: FxHashMap<Position, usize>,
}

impl DecodedCode {
    /// Where execution begins.
    pub(crate) const START: Position = Position::from_raw_unchecked(0);

    pub(crate) fn new(bytecode: &Bytecode) -> DecodedCode {
        let mut code = DecodedCode {
            instructions: decode(bytecode),
            jump_tables: FxHashMap::default(),
            spill_area: bytecode.spill_area.clone(),
            parameter_counts: FxHashMap::default(),
        };
        code.mark_blocks();
        code.mark_references(bytecode);

        for function in bytecode
            .functions
            .iter()
            .filter(|function| function.returns)
        {
            let entry = code.position_at(function.offset);
            code.parameter_counts
                .insert(entry, function.parameter_count);
        }
        for (offset, targets) in &bytecode.jump_tables {
            let jump = code.block_end(code.position_at(*offset));
            let targets = targets
                .iter()
                .map(|&target| code.position_at(target))
                .collect();
            code.jump_tables.insert(jump, targets);
        }
        code
    }

    /// The first instruction at or after an offset.
    fn position_at(&self, offset: usize) -> Position {
        let is_before = |decoded: &DecodedInstruction| (decoded.offset as usize) < offset;
        Position::new(self.instructions.raw.partition_point(is_before))
    }

    /// Goes backwards, and gives each instruction the end of its block and the effect up to there.
    fn mark_blocks(&mut self) {
        let mut block_end = DecodedCode::START;
        let mut effect = StackEffect::default();
        let mut next_starts_block = true;
        for (position, decoded) in self.instructions.iter_mut_enumerated().rev() {
            if next_starts_block || decoded.is_terminator() {
                block_end = position;
                effect = StackEffect::default();
            }
            let inputs = decoded.instruction.inputs() as i32;
            let height_change = decoded.instruction.outputs() as i32 - inputs;
            effect.depth = inputs.max(effect.depth - height_change);
            effect.height_change += height_change;

            decoded.block_end = block_end;
            decoded.effect = effect;
            next_starts_block = decoded.opcode() == Some(Opcode::JumpDest);
        }
    }

    /// Marks the pushes of addresses and of symbols.
    fn mark_references(&mut self, bytecode: &Bytecode) {
        for &offset in &bytecode.address_pushes {
            let push = self.position_at(offset);
            let address = self.instructions[push].instruction.pushed_value();
            let target = self.position_at(address.expect("an address is pushed by a push").to());
            self.instructions[push].reference = Some(PushedReference::Address(target));
        }
        for reference in bytecode
            .immutable_references
            .iter()
            .chain(&bytecode.link_references)
        {
            // A reference is to the operand of its push. One past the code belongs to the data.
            if reference.offset < bytecode.code_size {
                let push = self.position_at(reference.offset - 1);
                self.instructions[push].reference = Some(PushedReference::Symbol(reference.symbol));
            }
        }
    }

    /// The position of the last instruction of a block.
    pub(crate) fn block_end(&self, block: Position) -> Position {
        self.instructions[block].block_end
    }

    pub(crate) fn last_instruction(&self, block: Position) -> &DecodedInstruction {
        &self.instructions[self.block_end(block)]
    }

    pub(crate) fn stack_effect(&self, block: Position) -> StackEffect {
        self.instructions[block].effect
    }

    /// Lists the instructions of the block that starts at `first`.
    pub(crate) fn block(
        &self,
        first: Position,
    ) -> impl Iterator<Item = (Position, &DecodedInstruction)> {
        let positions = (first.index()..=self.block_end(first).index()).map(Position::new);
        positions.map(|position| (position, &self.instructions[position]))
    }

    /// The block that always follows this one, whatever the stack holds.
    pub(crate) fn sole_successor(&self, block: Position) -> Option<Position> {
        let end = self.block_end(block);
        let last = &self.instructions[end];
        if !last.is_terminator() {
            return Some(end + 1);
        }
        if last.opcode() == Some(Opcode::Jump)
            && end > block
            && let Some(PushedReference::Address(target)) = self.instructions[end - 1].reference
        {
            return Some(target);
        }
        None
    }

    /// Lists a block and its [sole successors](Self::sole_successor). The list may be endless.
    pub(crate) fn chain(&self, first: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(first), |&block| self.sole_successor(block))
    }

    /// Whether a block leads to a computed jump past nothing but guards, as an outlined routine does.
    pub(crate) fn jumps_straight_back(&self, mut block: Position) -> bool {
        while self.last_instruction(block).opcode() == Some(Opcode::JumpI) {
            block = self.block_end(block) + 1;
        }
        let ends_in_jump = self.last_instruction(block).opcode() == Some(Opcode::Jump);
        ends_in_jump && self.sole_successor(block).is_none()
    }

    /// Whether a block starts an *ending*: a few blocks without a branch, the last of which halts.
    /// The revert of a failed check is the typical one.
    pub(crate) fn is_ending(&self, first: Position) -> bool {
        let mut blocks = self.chain(first).take(MAX_ENDING_BLOCKS);
        blocks.any(|block| self.last_instruction(block).halts())
    }

    pub(crate) fn ending_instructions(
        &self,
        first: Position,
    ) -> impl Iterator<Item = &DecodedInstruction> {
        let instructions = self.chain(first).flat_map(|block| self.block(block));
        instructions.map(|(_, decoded)| decoded)
    }

    /// How many words of the stack an ending uses.
    pub(crate) fn ending_depth(&self, first: Position) -> i32 {
        let mut depth = 0;
        let mut height = 0;
        for effect in self.chain(first).map(|block| self.stack_effect(block)) {
            depth = depth.max(effect.depth - height);
            height += effect.height_change;
        }
        depth
    }

    /// Whether an ending reverts with constants or with the return data, and reads nothing else.
    /// Its cost then does not depend on the path that reaches it.
    pub(crate) fn is_fixed_revert(&self, first: Position) -> bool {
        use Opcode::*;
        let is_fixed = |decoded: &DecodedInstruction| match decoded.opcode() {
            Some(Jump | JumpDest | Shl | MStore | ReturnDataSize | ReturnDataCopy | Revert) => true,
            Some(_) => false,
            None => !matches!(decoded.reference, Some(PushedReference::Symbol(_))),
        };
        self.ending_depth(first) == 0 && self.ending_instructions(first).all(is_fixed)
    }
}

/// Decodes the instructions and gives each its span. Their blocks are not marked yet.
fn decode(bytecode: &Bytecode) -> IndexVec<Position, DecodedInstruction> {
    let bytes = &bytecode.bytes[..bytecode.code_size];
    let final_stop = (bytes.len(), Instruction::Op(Opcode::Stop));
    let spans = bytecode
        .source_map
        .iter()
        .map(|entry| entry.span)
        .chain([Span::NONE]);

    let mut decoded = IndexVec::with_capacity(bytecode.source_map.len() + 1);
    for ((offset, instruction), span) in instructions(bytes).chain([final_stop]).zip(spans) {
        decoded.push(DecodedInstruction {
            instruction: match instruction {
                Instruction::Unknown(_) => Instruction::Op(Opcode::Invalid),
                known => known,
            },
            reference: None,
            offset: offset as u32,
            span,
            block_end: DecodedCode::START,
            effect: StackEffect::default(),
        });
    }
    decoded
}
