//! Stack code as a graph of blocks, before it has an order or addresses.

use ferrosol_ir::{BlobId, Data, FuncId, Opcode, SymbolId, U256};
use indexmap::IndexSet;
use oxc_index::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxBuildHasher;

use crate::locals::Naming;
use crate::table::Table;
use crate::{InlinedCall, Jump, MapEntry};

define_index_type! {
    /// A block. The first ones start the module's functions, in order.
    pub(crate) struct Label = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Instr {
    Op(Opcode),
    Dup(u8),
    Swap(u8),
    Push(u32),
    /// An index into [`Code::words`], for a word that does not fit [`Instr::Push`].
    PushWord(u32),
    PushLabel(Label),
    DataOffset(Data),
    DataSize(Data),
    LoadImmutable(SymbolId),
    SetImmutable(SymbolId),
    LinkSymbol(SymbolId),
    Verbatim(BlobId),
    /// The address of a function's spill slot, until frames are placed, as is `HeapStart`.
    Slot(FuncId, u32),
    HeapStart(u32),
    /// An index into [`Code::tables`]. It ends its block, and flat code has the table's instructions in its place.
    JumpTable(u32),
    /// The addresses of a table's targets, two bytes each, the first lowest.
    PushAddresses(u32),
    /// Five bytes of address, so that the entry of a table has its size.
    PushWideLabel(Label),
    /// Takes no bytes.
    Name(Naming),
    /// Only in flat code: where a block starts, and whether anything jumps there.
    Place(Label, bool),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub instr: Instr,
    pub origin: MapEntry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    /// The last instruction halts, or jumps to an address on the stack.
    None,
    Goto(Label),
    /// Goes to `then` unless the top of the stack is zero.
    Branch {
        then: Label,
        otherwise: Label,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub items: Vec<Item>,
    pub exit: Exit,
    /// Of the exit, and of the `JUMPDEST` if there are no items.
    pub origin: MapEntry,
    /// How often it is expected to run in one call of the contract.
    pub frequency: f32,
    /// The origin of its `JUMPDEST`, if calls lead to it.
    pub landing: Option<MapEntry>,
    pub role: Role,
}

/// What tools make of the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// It fails in code that may have no span. A stack trace then names the last span that has run, and that must
    /// be the one of the block's exit.
    Failure,
    /// It goes to a routine that reverts with a reason. A stack trace has the site only if that leaves by a marked jump.
    Reason,
    /// Coverage tools count the two ways of its branch.
    Decision,
    /// Coverage tools are to pass over its branch, so the `PUSH` of that has no span.
    Uncounted,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub blocks: IndexVec<Label, Block>,
    pub words: IndexSet<U256, FxBuildHasher>,
    /// For each function, whether only the dispatcher calls it.
    pub is_entry_point: Vec<bool>,
    /// Empty unless they are to be explained.
    pub layouts: IndexVec<FuncId, crate::Layout>,
    pub tables: Vec<Table>,
    pub inlined_calls: Vec<InlinedCall>,
    pub spill_area: std::ops::Range<usize>,
}

/// Instructions in their final order.
#[derive(Clone, Debug)]
pub(crate) struct Flat {
    pub items: Vec<Item>,
    pub words: Vec<U256>,
    pub label_count: usize,
    pub tables: Vec<Table>,
    pub inlined_calls: Vec<InlinedCall>,
    pub spill_area: std::ops::Range<usize>,
}

impl Item {
    pub(crate) fn is_mark(&self) -> bool {
        self.instr == Instr::Op(Opcode::JumpDest)
    }
}

impl Exit {
    pub(crate) fn targets(self) -> impl Iterator<Item = Label> {
        match self {
            Exit::None => [None, None],
            Exit::Goto(target) => [Some(target), None],
            Exit::Branch { then, otherwise } => [Some(then), Some(otherwise)],
        }
        .into_iter()
        .flatten()
    }
}

impl Block {
    pub(crate) fn new(items: Vec<Item>, exit: Exit, origin: MapEntry, frequency: f32) -> Block {
        Block {
            items,
            exit,
            origin,
            frequency,
            landing: None,
            role: Role::Plain,
        }
    }

    /// Cuts off the items from `index` on, and gives a block with them and the exit. The caller ends this one anew.
    pub(crate) fn split_off(&mut self, index: usize) -> Block {
        let role = std::mem::replace(&mut self.role, Role::Plain);
        Block {
            role,
            ..Block::new(
                self.items.split_off(index),
                self.exit,
                self.origin,
                self.frequency,
            )
        }
    }

    /// The labels whose addresses it pushes.
    pub(crate) fn pushed(&self) -> impl Iterator<Item = Label> {
        self.items.iter().filter_map(|item| {
            if let Instr::PushLabel(label) = item.instr {
                Some(label)
            } else {
                None
            }
        })
    }

    pub(crate) fn map_labels(&mut self, map: impl Fn(Label) -> Label) {
        for item in &mut self.items {
            if let Instr::PushLabel(label) = &mut item.instr {
                *label = map(*label);
            }
        }
        match &mut self.exit {
            Exit::None => {}
            Exit::Goto(target) => *target = map(*target),
            Exit::Branch { then, otherwise } => (*then, *otherwise) = (map(*then), map(*otherwise)),
        }
    }
}

impl Code {
    pub(crate) const START: Label = Label::from_raw_unchecked(0);

    pub(crate) fn new_block(&mut self, frequency: f32) -> Label {
        self.blocks.push(Block::new(
            Vec::new(),
            Exit::None,
            MapEntry::NONE,
            frequency,
        ))
    }

    /// The labels that a block can lead to, or whose addresses it pushes.
    pub(crate) fn successors(&self, label: Label) -> impl Iterator<Item = Label> {
        let block = &self.blocks[label];
        let tabled = match block.items.last() {
            Some(&Item {
                instr: Instr::JumpTable(id),
                ..
            }) => &self.tables[id as usize].targets[..],
            _ => &[],
        };
        block
            .pushed()
            .chain(block.exit.targets())
            .chain(tabled.iter().copied())
    }

    pub(crate) fn map_labels(&mut self, map: impl Fn(Label) -> Label) {
        for block in self.blocks.iter_mut() {
            block.map_labels(&map);
        }
        for label in self.tables.iter_mut().flat_map(|table| &mut table.targets) {
            *label = map(*label);
        }
    }

    pub(crate) fn push_of(&mut self, word: U256) -> Instr {
        u32::try_from(word).map_or_else(
            |_| Instr::PushWord(self.words.insert_full(word).0 as u32),
            Instr::Push,
        )
    }

    /// The bytes that an instruction is expected to take.
    pub(crate) fn size_of(&self, instr: Instr) -> usize {
        1 + match instr {
            Instr::Push(number) => (32 - number.leading_zeros()).div_ceil(8) as usize,
            Instr::PushWord(index) => self.words[index as usize].byte_len(),
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => 2,
            Instr::LoadImmutable(_) => 32,
            Instr::LinkSymbol(_) => 20,
            Instr::JumpTable(index) => self.tables[index as usize].bytes(),
            _ => 0,
        }
    }

    /// The most bytes that these blocks can take if addresses have two. There is no bound where other code is patched or pasted in.
    pub(crate) fn most_bytes(&self, labels: &[Label]) -> usize {
        let most = |item: &Item| match item.instr {
            Instr::SetImmutable(_) | Instr::Verbatim(_) => usize::from(u16::MAX),
            Instr::Push(0) | Instr::DataOffset(_) | Instr::DataSize(_) => {
                self.size_of(item.instr) + 2
            }
            instr => self.size_of(instr),
        };
        labels
            .iter()
            .map(|&label| {
                1 + self.blocks[label].items.iter().map(most).sum::<usize>()
                    + 4 * self.blocks[label].exit.targets().count()
            })
            .sum()
    }

    /// Puts the blocks in `order`, with a jump wherever one does not fall into the next.
    pub(crate) fn flatten(self, order: &[Label]) -> Flat {
        let mut items: Vec<Item> = Vec::with_capacity(
            order
                .iter()
                .map(|&label| self.blocks[label].items.len() + 3)
                .sum(),
        );
        for (index, &label) in order.iter().enumerate() {
            let block = &self.blocks[label];
            let next = order.get(index + 1).copied();
            let start = block
                .landing
                .or(block.items.first().map(|item| item.origin))
                .unwrap_or(block.origin);
            items.push(Item {
                instr: Instr::Place(label, false),
                origin: MapEntry {
                    jump: Jump::Regular,
                    ..start
                },
            });
            items.extend(&block.items);
            if let Some(Item {
                instr: Instr::JumpTable(id),
                origin,
            }) = items.pop_if(|item| matches!(item.instr, Instr::JumpTable(_)))
            {
                let code =
                    self.tables[id as usize].code(id, Label::new(self.blocks.len() + id as usize));
                items.extend(code.into_iter().map(|instr| Item { instr, origin }));
            }
            let push_origin = if block.role == Role::Uncounted {
                MapEntry::NONE
            } else {
                block.origin
            };
            let mut jump = |target, opcode| {
                items.push(Item {
                    instr: Instr::PushLabel(target),
                    origin: push_origin,
                });
                items.push(Item {
                    instr: Instr::Op(opcode),
                    origin: block.origin,
                });
            };
            let onward = match block.exit {
                Exit::None => continue,
                Exit::Goto(target) => target,
                Exit::Branch { then, otherwise } => {
                    jump(then, Opcode::JumpI);
                    otherwise
                }
            };
            if next != Some(onward) {
                jump(onward, Opcode::Jump);
            }
        }
        let label_count = self.blocks.len() + self.tables.len();
        let mut is_target = index_vec![false; label_count];
        for &label in self.tables.iter().flat_map(|table| &table.targets) {
            is_target[label] = true;
        }
        for item in items.iter() {
            if let Instr::PushLabel(label) = item.instr {
                is_target[label] = true
            }
        }
        for item in items.iter_mut() {
            if let Instr::Place(label, jumped_to) = &mut item.instr {
                *jumped_to = is_target[*label]
            }
        }
        // The `JUMPDEST` of a block does the work of a mark at its start.
        items.dedup_by(|item, before| {
            item.is_mark()
                && matches!(before.instr, Instr::Place(_, true))
                && before.origin == item.origin
        });
        Flat {
            items,
            words: self.words.into_iter().collect(),
            label_count,
            tables: self.tables,
            inlined_calls: self.inlined_calls,
            spill_area: self.spill_area,
        }
    }
}
