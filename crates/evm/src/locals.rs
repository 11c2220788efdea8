//! Where local variables are after each instruction, for debuggers.
//!
//! The code says only where a variable gets a value and where it loses it. From there the names are
//! followed through the final bytes, as copies, swaps and spills move the words. Where paths meet, a word
//! keeps a name that it has on all of them.

use std::collections::BTreeMap;

use ferrosol_ir::{LocalWord, Opcode, U256};

use crate::{Bytecode, Jump};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Counted from the top.
    Stack(usize),
    Memory(usize),
}

/// In order of declaration.
pub type VariableLocations = Vec<(LocalWord, Place)>;

/// What happens to a name before an instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Naming {
    /// The top of the stack gets it.
    Give(LocalWord),
    Take(LocalWord),
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Word {
    name: Option<LocalWord>,
    constant: Option<usize>,
}

/// Of one function. Words below its stack are unknown.
#[derive(Clone, Default, PartialEq)]
struct State {
    stack: Vec<Word>,
    spilled: BTreeMap<usize, LocalWord>,
}

impl Bytecode {
    /// One entry for each instruction.
    pub fn locals(&self) -> Vec<VariableLocations> {
        let count = self.source_map.len();
        let mut found = vec![VariableLocations::new(); count];
        if self.namings.is_empty() {
            return found;
        }
        let next =
            |&offset: &usize| Some(offset + 1 + Opcode::operand_length(*self.bytes.get(offset)?));
        let offsets: Vec<usize> = std::iter::successors(Some(0), next).take(count).collect();
        let mut before: Vec<Option<State>> = vec![None; count];
        let starts = self
            .functions
            .iter()
            .map(|function| function.offset)
            .chain([0]);
        let mut pending: Vec<(usize, State)> = starts
            .filter_map(|offset| Some((offsets.binary_search(&offset).ok()?, State::default())))
            .collect();
        while let Some((index, arriving)) = pending.pop() {
            // Each path through a probe is followed by itself, so that it finds its way back.
            let is_probe = self.source_map[index].is_probe;
            let mut state = before[index]
                .as_ref()
                .map_or(arriving.clone(), |known| known.common(&arriving));
            if !is_probe && before[index].replace(state.clone()).as_ref() == Some(&state) {
                continue;
            }
            let (target, goes_on) =
                self.step(offsets[index], self.source_map[index].jump, &mut state);
            let target = target.and_then(|offset| offsets.binary_search(&offset).ok());
            pending.extend(target.map(|target| (target, state.clone())));
            let namings = &self.namings[self.namings.partition_point(|naming| naming.0 <= index)..];
            for naming in namings
                .iter()
                .take_while(|naming| goes_on && naming.0 == index + 1)
            {
                state.rename(naming.1);
            }
            if !is_probe {
                found[index] = state.whereabouts();
            }
            pending.extend((goes_on && index + 1 < count).then_some((index + 1, state)));
        }
        found
    }

    /// Gives where control may jump to within the function, and whether it may go on to the next instruction.
    fn step(&self, offset: usize, jump: Jump, state: &mut State) -> (Option<usize>, bool) {
        let byte = self.bytes[offset];
        match byte {
            0x5f..=0x7f => {
                let word =
                    U256::from_be_slice(&self.bytes[offset + 1..][..Opcode::operand_length(byte)]);
                state.stack.push(Word {
                    name: None,
                    constant: word.try_into().ok(),
                });
            }
            0x80..=0x8f => {
                let copy = state.top(usize::from(byte - 0x7f))[0];
                state.stack.push(copy);
            }
            0x90..=0x9f => state
                .top(usize::from(byte - 0x8e))
                .swap(0, usize::from(byte - 0x8f)),
            _ => {
                let Some(opcode) = Opcode::from_byte(byte) else {
                    return (None, false);
                };
                let operands = state.pop(opcode.inputs());
                let first = operands.last().and_then(|word| word.constant);
                state
                    .stack
                    .resize(state.stack.len() + opcode.outputs(), Word::default());
                match (opcode, first) {
                    (Opcode::Jump, _) if jump == Jump::In => {
                        let callee = self
                            .functions
                            .iter()
                            .find(|function| Some(function.offset) == first);
                        let Some(callee) = callee.filter(|callee| callee.returns) else {
                            return (None, false);
                        };
                        let taken = state.pop(callee.parameter_count + 1);
                        let after = taken[if callee.takes_address_first {
                            0
                        } else {
                            callee.parameter_count
                        }];
                        state
                            .stack
                            .resize(state.stack.len() + callee.result_count, Word::default());
                        return (after.constant, false);
                    }
                    (Opcode::Jump | Opcode::JumpI, _) => {
                        return (
                            first.filter(|_| jump == Jump::Regular),
                            opcode == Opcode::JumpI,
                        );
                    }
                    (Opcode::MLoad, Some(address)) => {
                        state.top(1)[0].name = state.spilled.get(&address).copied()
                    }
                    (Opcode::MStore, Some(address)) if self.spill_area.contains(&address) => {
                        state.spilled.remove(&address);
                        state
                            .spilled
                            .extend(operands[0].name.map(|name| (address, name)));
                    }
                    _ => return (None, !opcode.halts()),
                }
            }
        }
        (None, true)
    }
}

impl State {
    fn top(&mut self, count: usize) -> &mut [Word] {
        self.stack.splice(
            0..0,
            std::iter::repeat_n(Word::default(), count.saturating_sub(self.stack.len())),
        );
        let start = self.stack.len() - count;
        &mut self.stack[start..]
    }

    fn pop(&mut self, count: usize) -> Vec<Word> {
        self.top(count);
        self.stack.split_off(self.stack.len() - count)
    }

    fn rename(&mut self, naming: Naming) {
        let (Naming::Give(name) | Naming::Take(name)) = naming;
        for word in self.stack.iter_mut() {
            word.name = word.name.filter(|&known| known != name);
        }
        self.spilled.retain(|_, known| *known != name);
        if let Naming::Give(_) = naming {
            self.top(1)[0].name = Some(name);
        }
    }

    fn common(&self, other: &State) -> State {
        let agreed = |(a, b): (&Word, &Word)| Word {
            name: a.name.filter(|_| a.name == b.name),
            constant: a.constant.filter(|_| a.constant == b.constant),
        };
        let mut stack: Vec<Word> = self
            .stack
            .iter()
            .rev()
            .zip(other.stack.iter().rev())
            .map(agreed)
            .collect();
        stack.reverse();
        let spilled = self
            .spilled
            .iter()
            .filter(|&(address, name)| other.spilled.get(address) == Some(name));
        State {
            stack,
            spilled: spilled.map(|(&address, &name)| (address, name)).collect(),
        }
    }

    fn whereabouts(&self) -> VariableLocations {
        let on_stack = self
            .stack
            .iter()
            .rev()
            .enumerate()
            .filter_map(|(depth, word)| Some((word.name?, Place::Stack(depth))));
        let in_memory = self
            .spilled
            .iter()
            .map(|(&address, &name)| (name, Place::Memory(address)));
        on_stack
            .chain(in_memory)
            .collect::<BTreeMap<_, _>>()
            .into_iter()
            .collect()
    }
}
