//! Finds where the local variables are after each instruction, for debuggers.
//!
//! The code records only where a variable gets a value and where it goes out of scope. From there,
//! a forward dataflow analysis follows the variables through the final bytes, as copies, swaps and
//! spills move their words. Where paths meet, a word keeps a variable only if it has that variable
//! on all of them. Constants are followed in the same way, to know where jumps and spills go.
//!
//! Each function is analysed by itself, from an unknown stack. A call is stepped over.

use std::collections::BTreeMap;

use ferrosol_ir::{LocalWord, Opcode, U256};
use ferrosol_target::stack::{self, StepOutcome};
use ferrosol_target::{Instruction, instructions};

use crate::bytecode::{Bytecode, JumpKind, VariableEvent};

/// Where one word of a variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableLocation {
    /// On the stack at this depth. The top has depth zero.
    Stack(usize),
    /// In the spill slot at this address.
    Memory(usize),
}

/// The words of the variables that can be found at one point, in order of declaration.
pub type VariableLocations = Vec<(LocalWord, VariableLocation)>;

/// What is known about one word of the stack.
#[derive(Clone, Copy, Default, PartialEq)]
struct TrackedWord {
    variable: Option<LocalWord>,
    constant: Option<usize>,
}

/// What is known at one point of a function.
#[derive(Clone, Default, PartialEq)]
struct FrameState {
    /// The top of the stack. Nothing is known about the words beneath it.
    stack: Vec<TrackedWord>,
    /// The variable in each spill slot that holds one, by address.
    spilled: BTreeMap<usize, LocalWord>,
}

/// Where control can go after an instruction, within its function.
struct ControlFlow {
    /// The offset that it may jump to. For a call, this is where the call comes back.
    jump_target: Option<usize>,
    falls_through: bool,
}

impl ControlFlow {
    const NEXT: ControlFlow = ControlFlow {
        jump_target: None,
        falls_through: true,
    };

    const HALT: ControlFlow = ControlFlow {
        jump_target: None,
        falls_through: false,
    };
}

impl Bytecode {
    /// For each instruction, where the variables are after it has run.
    pub fn variable_locations(&self) -> Vec<VariableLocations> {
        let mut locations = vec![VariableLocations::new(); self.source_map.len()];
        if self.variable_markers.is_empty() {
            return locations;
        }
        let decoded = instructions(&self.bytes).take(self.source_map.len());
        let (offsets, code): (Vec<usize>, Vec<Instruction>) = decoded.unzip();
        let index_at = |offset: usize| offsets.binary_search(&offset).ok();

        let entry_offsets = self.functions.iter().map(|function| function.offset);
        let entries = entry_offsets.chain([0]).filter_map(index_at);
        let mut worklist: Vec<_> = entries
            .map(|index| (index, FrameState::default()))
            .collect();
        let mut state_before: Vec<Option<FrameState>> = vec![None; code.len()];

        while let Some((index, mut state)) = worklist.pop() {
            // A coverage probe is shared, and leaves by an address on the stack. So the paths
            // through it are not merged, and each finds its own way back.
            let entry = self.source_map[index];
            if !entry.is_probe {
                if let Some(known) = &state_before[index] {
                    state = known.merge(&state);
                    if state == *known {
                        continue;
                    }
                }
                state_before[index] = Some(state.clone());
            }

            let flow = self.step(code[index], entry.jump, &mut state);
            if let Some(target) = flow.jump_target.and_then(index_at) {
                worklist.push((target, state.clone()));
            }
            if flow.falls_through {
                for event in self.events_before(index + 1) {
                    state.apply(event);
                }
            }
            if !entry.is_probe {
                locations[index] = state.locations();
            }
            if flow.falls_through && index + 1 < code.len() {
                worklist.push((index + 1, state));
            }
        }
        locations
    }

    /// The events that come just before the instruction at `index`.
    fn events_before(&self, index: usize) -> impl Iterator<Item = VariableEvent> {
        let markers = &self.variable_markers;
        let first = markers.partition_point(|marker| marker.before < index);
        markers[first..]
            .iter()
            .take_while(move |marker| marker.before == index)
            .map(|marker| marker.event)
    }

    fn step(
        &self,
        instruction: Instruction,
        jump: JumpKind,
        state: &mut FrameState,
    ) -> ControlFlow {
        state.ensure_height(instruction.inputs());
        let (opcode, operands) = match stack::step(&mut state.stack, instruction, TrackedWord::of) {
            StepOutcome::Done => return ControlFlow::NEXT,
            StepOutcome::Invalid => return ControlFlow::HALT,
            StepOutcome::Operation(opcode, operands) => (opcode, operands),
        };
        let address = operands.first().and_then(|word| word.constant);

        match (opcode, address) {
            (Opcode::Jump, _) if jump == JumpKind::In => {
                return self.step_over_call(address, state);
            }
            (Opcode::Jump | Opcode::JumpI, _) => {
                return ControlFlow {
                    jump_target: if jump == JumpKind::Regular {
                        address
                    } else {
                        None
                    },
                    falls_through: opcode == Opcode::JumpI,
                };
            }
            (Opcode::MLoad, Some(address)) => state.stack.push(TrackedWord {
                variable: state.spilled.get(&address).copied(),
                constant: None,
            }),
            (Opcode::MStore, Some(address)) if self.spill_area.contains(&address) => {
                match operands[1].variable {
                    Some(variable) => state.spilled.insert(address, variable),
                    None => state.spilled.remove(&address),
                };
            }
            _ => state.push_unknown(opcode.outputs()),
        }
        if opcode.halts() {
            ControlFlow::HALT
        } else {
            ControlFlow::NEXT
        }
    }

    /// Replaces the arguments and the return address of a call to `target` by its results.
    fn step_over_call(&self, target: Option<usize>, state: &mut FrameState) -> ControlFlow {
        let mut functions = self.functions.iter();
        let callee = match functions.find(|function| Some(function.offset) == target) {
            Some(callee) if callee.returns => callee,
            _ => return ControlFlow::HALT,
        };

        let word_count = callee.parameter_count + 1;
        state.ensure_height(word_count);
        let base = state.stack.len() - word_count;
        let return_address = if callee.takes_address_first {
            state.stack[base]
        } else {
            state.stack[base + callee.parameter_count]
        };
        state.stack.truncate(base);
        state.push_unknown(callee.result_count);
        ControlFlow {
            jump_target: return_address.constant,
            falls_through: false,
        }
    }
}

impl TrackedWord {
    fn of(constant: U256) -> TrackedWord {
        TrackedWord {
            variable: None,
            constant: u32::try_from(constant).ok().map(|small| small as usize),
        }
    }

    /// What is true of both words.
    fn merge(self, other: TrackedWord) -> TrackedWord {
        let mut merged = TrackedWord::default();
        if self.variable == other.variable {
            merged.variable = self.variable;
        }
        if self.constant == other.constant {
            merged.constant = self.constant;
        }
        merged
    }
}

impl FrameState {
    /// Adds unknown words at the bottom, until the stack has at least `height`.
    fn ensure_height(&mut self, height: usize) {
        let missing = height.saturating_sub(self.stack.len());
        let unknown = std::iter::repeat_n(TrackedWord::default(), missing);
        self.stack.splice(0..0, unknown);
    }

    fn push_unknown(&mut self, count: usize) {
        let height = self.stack.len() + count;
        self.stack.resize(height, TrackedWord::default());
    }

    fn apply(&mut self, event: VariableEvent) {
        // Every event ends the variable's old value.
        let (variable, depth) = match event {
            VariableEvent::Bind(variable) => (variable, Some(0)),
            VariableEvent::BindBeneath(variable, depth) => (variable, Some(usize::from(depth))),
            VariableEvent::Unbind(variable) => (variable, None),
        };
        for word in &mut self.stack {
            if word.variable == Some(variable) {
                word.variable = None;
            }
        }
        self.spilled.retain(|_, stored| *stored != variable);

        if let Some(depth) = depth {
            self.ensure_height(depth + 1);
            let position = self.stack.len() - 1 - depth;
            self.stack[position].variable = Some(variable);
        }
    }

    /// What is true of both states. The stacks are aligned at their tops.
    fn merge(&self, other: &FrameState) -> FrameState {
        let pairs = self.stack.iter().rev().zip(other.stack.iter().rev());
        let mut stack: Vec<TrackedWord> = pairs.map(|(a, &b)| a.merge(b)).collect();
        stack.reverse();

        let mut spilled = self.spilled.clone();
        spilled.retain(|address, variable| other.spilled.get(address) == Some(variable));
        FrameState { stack, spilled }
    }

    /// Of several copies of a variable, this names the one in memory, or else the deepest.
    fn locations(&self) -> VariableLocations {
        let mut locations = BTreeMap::new();
        for (depth, word) in self.stack.iter().rev().enumerate() {
            if let Some(variable) = word.variable {
                locations.insert(variable, VariableLocation::Stack(depth));
            }
        }
        for (&address, &variable) in &self.spilled {
            locations.insert(variable, VariableLocation::Memory(address));
        }
        locations.into_iter().collect()
    }
}
