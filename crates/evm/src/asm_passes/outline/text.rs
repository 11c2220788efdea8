//! Writes the code that may be outlined as a text, in which equal symbols are interchangeable.
//!
//! A symbol stands for one instruction, or for two that must stay together. If tools report the
//! location of an instruction, its span is part of the symbol, so that the span survives.

use std::hash::Hasher;
use std::ops::Range;

use ferrosol_ir::{Opcode, PortableHasher};
use ferrosol_source::Span;
use rustc_hash::FxHashMap;

use super::repeats::{BARRIER, RepeatStart, Symbol};
use crate::asm::{AsmItem, Instr, Label, StackCode};

/// Some consecutive items of a block.
#[derive(Clone)]
pub(super) struct CodeRange {
    pub label: Label,
    pub items: Range<usize>,
}

impl CodeRange {
    pub(super) fn items_in<'c>(&self, code: &'c StackCode) -> &'c [AsmItem] {
        &code.blocks[self.label].items[self.items.clone()]
    }
}

/// Where a symbol comes from.
#[derive(Clone, Copy)]
struct SymbolSource {
    label: Label,
    /// The index of its first item. It ends where the next symbol starts.
    index: u32,
    bytes: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct SymbolKey {
    first: Instr,
    second: Option<Instr>,
    span: Option<Span>,
}

pub(super) struct CodeText {
    pub symbols: Vec<Symbol>,
    sources: Vec<SymbolSource>,
    alphabet: FxHashMap<SymbolKey, Symbol>,
}

impl CodeText {
    pub(super) fn new(code: &StackCode, labels: impl Iterator<Item = Label>) -> CodeText {
        let mut text = CodeText {
            symbols: Vec::new(),
            sources: Vec::new(),
            alphabet: FxHashMap::default(),
        };
        text.push(BARRIER, Label::START, 0, 0);
        for label in labels {
            let items = &code.blocks[label].items;
            let mut index = 0;
            while index < items.len() {
                let unit = first_unit(code, &items[index..]);
                let bytes = unit.iter().map(|item| code.estimated_size(item.instr));
                let symbol = text.intern(unit);
                text.push(symbol, label, index, bytes.sum());
                index += unit.len();
            }
            text.push(BARRIER, label, index, 0);
        }
        text
    }

    fn push(&mut self, symbol: Symbol, label: Label, index: usize, bytes: usize) {
        self.symbols.push(symbol);
        self.sources.push(SymbolSource {
            label,
            index: index as u32,
            bytes: bytes as u32,
        });
    }

    fn intern(&mut self, unit: &[AsmItem]) -> Symbol {
        let is_guard = unit[unit.len() - 1].instr == Instr::Op(Opcode::JumpI);
        if !is_guard && !unit.iter().all(|item| is_movable(item.instr)) {
            return BARRIER;
        }
        let is_reported = |item: &&AsmItem| match item.instr {
            Instr::Op(opcode) => opcode == Opcode::JumpI || opcode.effects().is_reported(),
            _ => false,
        };
        let key = SymbolKey {
            first: unit[0].instr,
            second: unit.get(1).map(|item| item.instr),
            span: unit.iter().find(is_reported).map(|item| item.origin.span),
        };
        let next_symbol = self.alphabet.len() as Symbol + 1;
        *self.alphabet.entry(key).or_insert(next_symbol)
    }

    /// Lists each position that starts a string of more than `bytes`, with the hash of the shortest
    /// such string.
    pub(super) fn starts_longer_than(&self, bytes: u32) -> Vec<RepeatStart> {
        let mut starts = Vec::new();
        for position in 0..self.symbols.len() {
            let mut hasher = PortableHasher::default();
            let mut size = 0;
            let mut end = position;
            while size <= bytes && self.symbols[end] != BARRIER {
                hasher.write_u32(self.symbols[end]);
                size += self.sources[end].bytes;
                end += 1;
            }
            if size > bytes {
                starts.push(RepeatStart {
                    hash: hasher.finish() as u32,
                    position: position as u32,
                });
            }
        }
        starts
    }

    /// The code of `length` symbols from `position` on. None of them may be a barrier.
    pub(super) fn code_range(&self, position: usize, length: usize) -> CodeRange {
        let first = self.sources[position];
        CodeRange {
            label: first.label,
            items: first.index as usize..self.sources[position + length].index as usize,
        }
    }
}

/// The first item, with the second if the two must stay together.
fn first_unit<'i>(code: &StackCode, items: &'i [AsmItem]) -> &'i [AsmItem] {
    let is_pair = match (items[0].instr, items.get(1).map(|item| item.instr)) {
        (Instr::PushLabel(_), Some(Instr::Op(Opcode::JumpI))) => true,
        // The gas formulas follow return addresses through spill slots, within a basic block.
        (Instr::Push(address), Some(Instr::Op(Opcode::MLoad | Opcode::MStore))) => {
            code.spill_area.contains(&(address as usize))
        }
        // Hardhat recognizes a call to an account without code by these two.
        (Instr::Op(Opcode::ExtCodeSize), Some(Instr::Op(Opcode::IsZero))) => true,
        (first, second) => second.is_some_and(|second| first.is_gas_for(second)),
    };
    &items[..1 + usize::from(is_pair)]
}

/// Whether an instruction does the same anywhere in the code, and control always goes on after it.
fn is_movable(instr: Instr) -> bool {
    match instr {
        Instr::Op(Opcode::Jump | Opcode::JumpI | Opcode::JumpDest | Opcode::Pc) => false,
        Instr::Op(opcode) => !opcode.halts(),
        Instr::Dup(_)
        | Instr::Swap(_)
        | Instr::Push(_)
        | Instr::PushWord(_)
        | Instr::DataOffset(_)
        | Instr::DataSize(_)
        | Instr::LoadImmutable(_)
        | Instr::LinkSymbol(_) => true,
        _ => false,
    }
}
