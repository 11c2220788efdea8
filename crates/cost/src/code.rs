//! Bytecode as instructions and basic blocks.

use std::ops::Range;

use ferrosol_evm::Bytecode;
use ferrosol_ir::{Opcode, SymbolId, U256};
use ferrosol_source::Span;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

define_index_type! { pub(crate) struct Position = u32; }

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Push(U256),
    PushZero,
    /// Pushes the offset of an instruction.
    PushAddress(Position),
    /// Pushes what is filled in later: an immutable, or the address of a library.
    PushSymbol(SymbolId),
    Dup(u8),
    Swap(u8),
    Op(Opcode),
}

/// The source text that running code belongs to.
///
/// An instruction with a span belongs to that. One without is shared or generated code, and belongs to the site of the
/// instruction before it, which is the jump or call that reached it. After a return, the site is again that of the call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Site {
    At(Span),
    /// In a summary: the site of whichever call it is used for.
    Caller,
    /// No site has been passed, or paths from different ones have met.
    Unknown,
}

impl Site {
    pub(crate) fn join(self, other: Site) -> Site {
        if self == other { self } else { Site::Unknown }
    }

    /// What a site of a summary means at one call.
    pub(crate) fn called_from(self, call: Site) -> Site {
        if self == Site::Caller { call } else { self }
    }
}

/// What the instructions up to the end of a block do to the stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct StackEffect {
    /// How many of the words that are there before they use.
    pub depth: i32,
    pub height_change: i32,
}

pub(crate) struct Instruction {
    pub action: Action,
    pub offset: u32,
    pub span: Span,
    /// The last instruction of its block.
    pub last: Position,
    effect: StackEffect,
}

pub(crate) struct Code {
    /// A `STOP` follows the last.
    pub instructions: IndexVec<Position, Instruction>,
    /// Where each computed jump can go.
    pub tables: FxHashMap<Position, Vec<Position>>,
    pub spill_area: Range<usize>,
    /// For the first instruction of each function that can return, the number of its parameters.
    pub function_entries: FxHashMap<Position, usize>,
}

impl Code {
    pub(crate) const START: Position = Position::from_raw_unchecked(0);

    pub(crate) fn new(bytecode: &Bytecode) -> Code {
        let bytes = &bytecode.bytes[..bytecode.code_size];
        let spans = bytecode
            .source_map
            .iter()
            .map(|entry| entry.span)
            .chain([Span::NONE]);
        let decode = |(offset, span): (usize, Span)| {
            let action = match bytes.get(offset).copied().unwrap_or_default() {
                0x5f => Action::PushZero,
                0x60..=0x7f => Action::Push(U256::from_be_slice(Opcode::operand(bytes, offset))),
                byte @ 0x80..=0x8f => Action::Dup(byte - 0x7f),
                byte @ 0x90..=0x9f => Action::Swap(byte - 0x8f),
                byte => Action::Op(Opcode::from_byte(byte).unwrap_or(Opcode::Invalid)),
            };
            Instruction {
                action,
                offset: offset as u32,
                span,
                last: Code::START,
                effect: StackEffect::default(),
            }
        };
        let mut code = Code {
            instructions: Opcode::offsets(bytes)
                .chain([bytes.len()])
                .zip(spans)
                .map(decode)
                .collect(),
            tables: FxHashMap::default(),
            spill_area: bytecode.spill_area.clone(),
            function_entries: FxHashMap::default(),
        };
        code.mark_blocks();
        let returning = bytecode
            .functions
            .iter()
            .filter(|function| function.returns);
        code.function_entries = returning
            .map(|function| (code.at(function.offset), function.parameter_count))
            .collect();
        for &offset in &bytecode.address_pushes {
            let position = code.at(offset);
            let address = U256::from_be_slice(Opcode::operand(bytes, offset));
            code.instructions[position].action = Action::PushAddress(code.at(address.to()));
        }
        for reference in bytecode
            .immutable_references
            .iter()
            .chain(&bytecode.link_references)
        {
            if reference.offset < bytes.len() {
                let position = code.at(reference.offset - 1);
                code.instructions[position].action = Action::PushSymbol(reference.symbol);
            }
        }
        for (start, targets) in &bytecode.jump_tables {
            let targets = targets.iter().map(|&target| code.at(target)).collect();
            code.tables
                .insert(code.instructions[code.at(*start)].last, targets);
        }
        code
    }

    fn at(&self, offset: usize) -> Position {
        Position::new(
            self.instructions
                .raw
                .partition_point(|it| (it.offset as usize) < offset),
        )
    }

    fn mark_blocks(&mut self) {
        let mut last = Code::START;
        let mut rest = StackEffect::default();
        let mut next_is_target = true;
        for (position, instruction) in self.instructions.iter_mut_enumerated().rev() {
            let leaves = matches!(instruction.action, Action::Op(it) if it.halts() || matches!(it, Opcode::Jump | Opcode::JumpI));
            if leaves || next_is_target {
                last = position;
                rest = StackEffect::default();
            }
            let (depth, height_change) = match instruction.action {
                Action::Dup(depth) => (depth.into(), 1),
                Action::Swap(depth) => (i32::from(depth) + 1, 0),
                Action::Op(opcode) => (
                    opcode.inputs() as i32,
                    opcode.outputs() as i32 - opcode.inputs() as i32,
                ),
                _ => (0, 1),
            };
            rest.depth = depth.max(rest.depth - height_change);
            rest.height_change += height_change;
            instruction.last = last;
            instruction.effect = rest;
            next_is_target = instruction.action == Action::Op(Opcode::JumpDest);
        }
    }

    pub(crate) fn stack_effect(&self, first: Position) -> StackEffect {
        self.instructions[first].effect
    }

    pub(crate) fn block(&self, first: Position) -> impl Iterator<Item = (Position, &Instruction)> {
        (first.index()..=self.instructions[first].last.index())
            .map(Position::new)
            .map(|at| (at, &self.instructions[at]))
    }

    /// The block that always follows this one, whatever the stack holds.
    pub(crate) fn sole_successor(&self, first: Position) -> Option<Position> {
        let last = self.instructions[first].last;
        match self.instructions[last].action {
            Action::Op(Opcode::Jump) if last > first => match self.instructions[last - 1].action {
                Action::PushAddress(target) => Some(target),
                _ => None,
            },
            Action::Op(opcode)
                if opcode.halts() || matches!(opcode, Opcode::Jump | Opcode::JumpI) =>
            {
                None
            }
            _ => Some(last + 1),
        }
    }

    /// Whether the call ends soon after this block, with no choice on the way.
    pub(crate) fn is_ending(&self, first: Position) -> bool {
        const MAX_BLOCKS: usize = 6;
        let halts = |first: Position| matches!(self.instructions[self.instructions[first].last].action, Action::Op(opcode) if opcode.halts());
        self.chain(first).take(MAX_BLOCKS).any(halts)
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

    /// Whether an ending reverts with constants or with the return data, and uses nothing else.
    pub(crate) fn is_fixed_revert(&self, first: Position) -> bool {
        use Opcode::*;
        let is_fixed = |instruction: &Instruction| match instruction.action {
            Action::Op(opcode) => {
                matches!(
                    opcode,
                    Jump | JumpDest | Shl | MStore | ReturnDataSize | ReturnDataCopy | Revert
                )
            }
            action => !matches!(action, Action::PushSymbol(_)),
        };
        self.ending_depth(first) == 0
            && self
                .chain(first)
                .flat_map(|block| self.block(block))
                .all(|it| is_fixed(it.1))
    }

    pub(crate) fn chain(&self, first: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(first), |&block| self.sole_successor(block))
    }
}
