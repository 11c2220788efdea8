//! The code of the reverts that need no operands, which accepts any stack.
//!
//! An object has one copy of each, without a span, and a stack trace names the jump that leads there. Only a bare
//! revert gets a copy for each site, since Hardhat takes one without a span for a check of the compiler's own.

use ferrosol_ir::{Failure, Opcode};
use rustc_hash::FxHashMap;

use crate::asm::{Block, Code, Exit, Instr, Item, Label};
use crate::{MapEntry, Options};

#[derive(Default)]
pub(crate) struct Failures {
    known: FxHashMap<Option<Failure>, Label>,
    by_label: FxHashMap<Label, Failure>,
}

impl Failures {
    pub(crate) fn block(
        &mut self,
        code: &mut Code,
        failure: Failure,
        origin: MapEntry,
        options: &Options,
    ) -> Label {
        let shares = failure != Failure::Bare || !options.is_traced;
        if let Some(&label) = self.known.get(&Some(failure)).filter(|_| shares) {
            return label;
        }
        let zero = Instr::Push(0);
        let op = Instr::Op;
        let origin = if shares { MapEntry::NONE } else { origin };
        let size = op(Opcode::ReturnDataSize);
        let label = match failure {
            Failure::Empty | Failure::Bare => {
                add(code, &[zero, zero, op(Opcode::Revert)], Exit::None, origin)
            }
            Failure::Bubble => add(
                code,
                &[
                    size,
                    zero,
                    zero,
                    op(Opcode::ReturnDataCopy),
                    size,
                    zero,
                    op(Opcode::Revert),
                ],
                Exit::None,
                origin,
            ),
            Failure::Panic(number) => {
                let rest = [
                    Instr::Push(32),
                    op(Opcode::MStore),
                    Instr::Push(Failure::PANIC_SELECTOR),
                    zero,
                    op(Opcode::MStore),
                    Instr::Push(36),
                    Instr::Push(28),
                    op(Opcode::Revert),
                ];
                let shared = *self
                    .known
                    .entry(None)
                    .or_insert_with(|| add(code, &rest, Exit::None, MapEntry::NONE));
                add(
                    code,
                    &[Instr::Push(number.into())],
                    Exit::Goto(shared),
                    origin,
                )
            }
        };
        self.known.insert(Some(failure), label);
        self.by_label.insert(label, failure);
        label
    }

    /// Forgets the blocks from `first` on, which are being taken back.
    pub(crate) fn forget_from(&mut self, first: Label) {
        self.known.retain(|_, label| *label < first);
        self.by_label.retain(|label, _| *label < first);
    }

    pub(crate) fn by_label(&self) -> &FxHashMap<Label, Failure> {
        &self.by_label
    }
}

fn add(code: &mut Code, instrs: &[Instr], exit: Exit, origin: MapEntry) -> Label {
    let items = instrs.iter().map(|&instr| Item { instr, origin }).collect();
    code.blocks.push(Block::new(items, exit, origin, 0.0))
}
