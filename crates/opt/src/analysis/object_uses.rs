//! Follows the address of each [`Op::Object`] through the calls of a contract. It finds the words of
//! the object that may be read, and whether the address is *confined* to the function that makes it
//! and to that function's callees.
//!
//! # Algorithm
//!
//! A [`Holder`] is an allocation site, a parameter or a result. One walk over each function follows
//! every holder's value through additions of whole words, and classifies its uses:
//!
//! - As the start of an access to memory, it reads some words, or none.
//! - As an argument or as a returned value, it is *handed over* to another holder.
//! - With any other use, such as being stored or passed along an edge, it is lost from view. Then
//!   every word counts as read, and the address is not confined.
//!
//! What holds of the receiver of a handover is then propagated back to its source, until nothing
//! changes. The analysis does not tell one call of a function from another.
//!
//! ```text
//! fn @main() {              fn @second(p) -> 1 {
//!   o = object.3              q = add 32, p
//!   mstore o, 7               x = mload q
//!   x = @second(o)            ret x
//! ```
//!
//! Only word 1 of `o` is read, and `o` is confined.
//!
//! This is sound because only an object's own address leads to it, and every use of a value that
//! may be that address is either understood or gives up on the object.

use ferrosol_ir::{Cfg, FuncId, Function, Inst, InstData, Module, Op, Opcode, Terminator, Value};
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxBuildHasher;

use super::memory::as_word_count;
use crate::body::Bodies;

/// A set of words, with one bit for each offset from an address.
type WordSet = u128;

/// Something that may hold the address of an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Object(FuncId, Inst),
    Parameter(FuncId, usize),
    Result(FuncId, usize),
}

/// An address that is so many words past the value of a holder.
#[derive(Clone, Copy)]
struct Field {
    /// An index into [`ObjectUses::holders`].
    holder: usize,
    word: u32,
}

/// What is done with the value of one holder.
#[derive(Default)]
struct Usage {
    read: WordSet,
    /// Whether the value may be returned, or is lost from view.
    may_leave: bool,
    /// The addresses that are handed over to this holder.
    sources: Vec<Field>,
}

/// What the functions of a contract do with its objects.
#[derive(Default)]
pub(crate) struct ObjectUses {
    holders: IndexMap<Holder, Usage, FxBuildHasher>,
    /// Each `MSTORE` to an object in the function that makes it.
    stores: Vec<(FuncId, Inst, Field)>,
}

impl ObjectUses {
    /// Needs: no unreachable block holds code.
    pub(crate) fn analyze(bodies: &Bodies) -> ObjectUses {
        let mut uses = ObjectUses::default();
        let mut insts = bodies.iter().flat_map(|body| body.function.placed_insts());
        if !insts.any(|inst| matches!(inst.op, Op::Object(_))) {
            return uses;
        }
        for (id, body) in bodies.iter_enumerated() {
            uses.walk(id, &body.function);
        }
        // What the entry returns is not seen any further.
        for index in 0..bodies[Module::ENTRY].function.result_count {
            let result = uses.start_of(Holder::Result(Module::ENTRY, index));
            uses.lose(result);
        }
        uses.propagate();
        uses
    }

    /// Whether an object can be reached only through the result of its instruction, the values that
    /// are computed from it, and the parameters of calls that are in progress.
    pub(crate) fn is_confined(&self, function: FuncId, object: Inst) -> bool {
        !self.holders[&Holder::Object(function, object)].may_leave
    }

    /// The stores to words that are never read.
    pub(crate) fn dead_stores(&self) -> impl Iterator<Item = (FuncId, Inst)> {
        self.stores
            .iter()
            .filter(|(_, _, field)| self.holders[field.holder].read & 1 << field.word == 0)
            .map(|&(function, inst, _)| (function, inst))
    }

    /// The number that stands for a holder in [`Self::handovers`].
    pub(crate) fn index_of(&self, holder: Holder) -> Option<usize> {
        self.holders.get_index_of(&holder)
    }

    /// The pairs of holders of which the first hands its value, unchanged, to the second.
    pub(crate) fn handovers(&self) -> impl Iterator<Item = (usize, usize)> {
        let receivers = self.holders.values().enumerate();
        receivers.flat_map(|(receiver, usage)| {
            let unchanged = usage.sources.iter().filter(|source| source.word == 0);
            unchanged.map(move |source| (source.holder, receiver))
        })
    }

    /// The address that a holder has as its value.
    fn start_of(&mut self, holder: Holder) -> Field {
        let entry = self.holders.entry(holder);
        let holder = entry.index();
        entry.or_default();
        Field { holder, word: 0 }
    }

    fn walk(&mut self, id: FuncId, function: &Function) {
        let mut fields: IndexVec<Value, Option<Field>> = index_vec![None; function.values.len()];
        for (index, &parameter) in function.parameters().iter().enumerate() {
            fields[parameter] = Some(self.start_of(Holder::Parameter(id, index)));
        }
        // A definition comes before its uses, so every address among the operands is known.
        for block in Cfg::new(function).reverse_postorder {
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                for (position, &arg) in data.args.iter().enumerate() {
                    if let Some(field) = fields[arg]
                        && let Some(further) = self.visit_use(id, function, inst, position, field)
                    {
                        fields[data.result()] = Some(further);
                    }
                }
                for (index, result) in data.results.iter().enumerate() {
                    let holder = match data.op {
                        Op::Object(_) => Holder::Object(id, inst),
                        Op::Call(callee) => Holder::Result(callee, index),
                        _ => break,
                    };
                    fields[result] = Some(self.start_of(holder));
                }
            }

            let terminator = &function.blocks[block].terminator;
            for (index, value) in terminator.uses().enumerate() {
                let Some(field) = fields[value] else {
                    continue;
                };
                if let Terminator::Return(_) = terminator {
                    self.holders[field.holder].may_leave = true;
                    self.hand_over(field, Holder::Result(id, index));
                } else {
                    self.lose(field);
                }
            }
        }
    }

    /// Records that an address is the operand of `inst` at `position`. Returns the instruction's
    /// result, if that is the address of a later word.
    fn visit_use(
        &mut self,
        id: FuncId,
        function: &Function,
        inst: Inst,
        position: usize,
        field: Field,
    ) -> Option<Field> {
        let data = &function.insts[inst];
        match data.op {
            Op::Call(callee) => self.hand_over(field, Holder::Parameter(callee, position)),
            // In a simplified sum, the constant comes first.
            Op::Evm(Opcode::Add)
                if let Some(words @ ..WordSet::BITS) = as_word_count(function, data.args[0])
                    && field.word + words < WordSet::BITS =>
            {
                let word = field.word + words;
                return Some(Field { word, ..field });
            }
            Op::Evm(Opcode::MStore) if position == 0 => {
                if let Some((Holder::Object(..), _)) = self.holders.get_index(field.holder) {
                    self.stores.push((id, inst, field));
                }
            }
            _ => match words_read(function, data, position) {
                Some(words) => self.holders[field.holder].read |= words << field.word,
                None => self.lose(field),
            },
        }
        None
    }

    fn hand_over(&mut self, source: Field, receiver: Holder) {
        let usage = self.holders.entry(receiver).or_default();
        usage.sources.push(source);
    }

    fn lose(&mut self, field: Field) {
        let usage = &mut self.holders[field.holder];
        usage.read = WordSet::MAX;
        usage.may_leave = true;
    }

    /// Makes what holds of each receiver hold of its sources.
    fn propagate(&mut self) {
        let mut worklist: Vec<usize> = (0..self.holders.len()).collect();
        while let Some(receiver) = worklist.pop() {
            let Usage {
                read, may_leave, ..
            } = self.holders[receiver];
            for index in 0..self.holders[receiver].sources.len() {
                let field = self.holders[receiver].sources[index];
                // An address that is lost from view may be taken back to an earlier word.
                let read = if read == WordSet::MAX {
                    read
                } else {
                    read << field.word
                };
                let source = &mut self.holders[field.holder];
                if read & !source.read != 0 || (may_leave && !source.may_leave) {
                    source.read |= read;
                    source.may_leave |= may_leave;
                    worklist.push(field.holder);
                }
            }
        }
    }
}

/// If an operand of an instruction is the start of an access to memory, the words from there that
/// the access may read.
fn words_read(function: &Function, inst: &InstData, position: usize) -> Option<WordSet> {
    let Op::Evm(opcode) = inst.op else {
        return None;
    };
    let mut ranges = opcode.memory_ranges().iter();
    let range = ranges.find(|range| range.start == position)?;
    if range.is_written {
        return Some(0);
    }
    let word_count = match range.length {
        Some(index) => as_word_count(function, inst.args[index]).unwrap_or(WordSet::BITS),
        None => 1,
    };
    Some(!WordSet::MAX.checked_shl(word_count).unwrap_or(0))
}
