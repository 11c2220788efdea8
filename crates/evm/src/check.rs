//! Replays the stack code of each function symbolically against its IR, and panics where they differ.
//!
//! It shares nothing with the layout but the code itself and a record of where each IR block starts
//! and what its stack holds there. From that stack it runs the instructions on terms, and requires
//! that each opcode which is not pure be the IR's next, on equal operands, and that each way out
//! arrive at the right block with the stack and the spill slots which that block expects.

use ferrosol_ir::{
    Block, Edge, Failure, FuncId, Function, InstData, Module, Op, Opcode, Terminator, U256, Value,
};
use ferrosol_target::word;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::asm::{Code, Exit, Instr, Label};
use crate::locals::Naming;
use crate::stack::{Starts, instr_of};
use crate::table::Table;

/// What the layout claims of one function.
pub(crate) struct Claims<'c> {
    /// The label and the stack of each reachable block. `None` on the stack is any word.
    pub starts: Starts,
    /// The blocks that accept any stack.
    pub lenient: Vec<Block>,
    /// The value in each slot, where it has one.
    pub slots: Vec<Option<Value>>,
    pub live_in: ferrosol_ir::liveness::LiveIn,
    pub return_address: Value,
    /// The most words that the function itself has on the stack.
    pub greatest_height: usize,
    /// Whether a callee has its return address beneath its arguments.
    pub takes_address_first: &'c dyn Fn(FuncId) -> bool,
}

type Term = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Word(U256),
    Label(Label),
    /// A value that is given, or that is the result of something with effects.
    Value(Value),
    /// With the number of effects before it, if it reads any state.
    Apply(Instr, SmallVec<[Term; 2]>, Option<usize>),
    Junk(usize),
}

#[derive(Clone)]
struct Machine {
    label: Label,
    stack: Vec<Term>,
    slots: FxHashMap<u32, Term>,
    /// The effects that have happened in this block.
    effects: usize,
    /// The cases of a switch that its operand has been found to differ from.
    excluded: Vec<usize>,
}

struct Replay<'r> {
    module: &'r Module,
    id: FuncId,
    function: &'r Function,
    code: &'r Code,
    claims: &'r Claims<'r>,
    failures: &'r FxHashMap<Label, Failure>,
    reenters: &'r dyn Fn(FuncId) -> bool,
    block: Block,
    nodes: IndexSet<Node, FxBuildHasher>,
    terms: FxHashMap<Value, Term>,
    effects: Vec<&'r InstData>,
}

pub(crate) fn function(
    module: &Module,
    id: FuncId,
    code: &Code,
    claims: &Claims,
    failures: &FxHashMap<Label, Failure>,
    reenters: &dyn Fn(FuncId) -> bool,
) {
    let function = &module.functions[id];
    for (block, start) in claims.starts.iter_enumerated() {
        let Some((label, stack)) = start else {
            continue;
        };
        let (nodes, terms, effects) = Default::default();
        let mut replay = Replay {
            module,
            id,
            function,
            code,
            claims,
            failures,
            reenters,
            block,
            nodes,
            terms,
            effects,
        };
        replay.read_block();
        let stack: Vec<Term> = stack.iter().map(|&slot| replay.slot_term(slot)).collect();
        // The entry's spilled parameters are still on the stack.
        let held = claims
            .slots
            .iter()
            .zip(0..)
            .filter_map(|(value, index)| Some((index, (*value)?)));
        let held: Vec<_> = held
            .filter(|(_, value)| {
                block != Block::ENTRY
                    && (claims.live_in[block].contains(value)
                        || function.blocks[block].params.contains(value))
            })
            .collect();
        let slots = held
            .into_iter()
            .map(|(index, value)| (index, replay.term(value)))
            .collect();
        replay.run(
            Machine {
                label: *label,
                stack,
                slots,
                effects: 0,
                excluded: Vec::new(),
            },
            None,
            true,
        );
    }
}

/// What a path has learnt of the terminator's operand.
#[derive(Clone, Copy)]
enum Choice {
    Edge(usize),
    /// The operand of a switch lies in this range, and is none of the cases that have been compared with it.
    Within(U256, U256),
}

impl<'r> Replay<'r> {
    fn node(&mut self, node: Node) -> Term {
        self.nodes.insert_full(node).0
    }

    fn slot_term(&mut self, slot: Option<Value>) -> Term {
        match slot {
            Some(value) => self.term(value),
            None => self.node(Node::Junk(self.nodes.len())),
        }
    }

    fn term(&mut self, value: Value) -> Term {
        if let Some(&term) = self.terms.get(&value) {
            return term;
        }
        let is_own = value != self.claims.return_address;
        // What depends on constants alone may be computed again anywhere.
        let is_closed = |inst: &&InstData| {
            inst.op.effects().is_pure()
                && inst.args.iter().all(|&arg| {
                    self.function.is_constant(arg)
                        || self
                            .function
                            .definition(arg)
                            .is_some_and(|it| it.args.is_empty() && it.op.effects().is_pure())
                })
        };
        match is_own.then(|| {
            (
                self.function.as_constant(value),
                self.function.definition(value).filter(is_closed),
            )
        }) {
            Some((Some(&word), _)) => self.node(Node::Word(word)),
            Some((_, Some(inst))) => {
                let args = inst.args.iter().map(|&arg| self.term(arg)).collect();
                self.apply(instr_of(inst.op), args, 0)
            }
            _ => self.node(Node::Value(value)),
        }
    }

    fn apply(&mut self, mut instr: Instr, mut args: SmallVec<[Term; 2]>, effects: usize) -> Term {
        let Instr::Op(opcode) = instr else {
            return self.node(Node::Apply(instr, args, None));
        };
        let words: Option<Vec<U256>> = args
            .iter()
            .map(|&arg| {
                if let Node::Word(word) = self.nodes[arg] {
                    Some(word)
                } else {
                    None
                }
            })
            .collect();
        if let Some(word) = words.and_then(|words| word::eval(opcode, &words)) {
            return self.node(Node::Word(word));
        }
        if let Some(commuted) = opcode
            .commuted()
            .filter(|&commuted| (args[1], commuted) < (args[0], opcode))
        {
            (instr, args) = (Instr::Op(commuted), args.into_iter().rev().collect());
        }
        self.node(Node::Apply(
            instr,
            args,
            (!opcode.effects().is_pure()).then_some(effects),
        ))
    }

    /// Gives each value of the block its term, and lists the instructions with effects.
    fn read_block(&mut self) {
        for inst in self
            .function
            .block_insts(self.block)
            .filter(|inst| !matches!(inst.op, Op::DebugEnd(_)))
        {
            if inst.op.effects().writes.is_empty() {
                let args = inst.args.iter().map(|&arg| self.term(arg)).collect();
                let term = self.apply(instr_of(inst.op), args, self.effects.len());
                self.terms.insert(inst.result(), term);
            } else {
                self.effects.push(inst);
            }
        }
    }

    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        assert!(
            holds,
            "the stack code of {:?} in `{}` differs from the IR: {what}",
            self.block, self.function.name
        );
    }

    fn pop(&self, machine: &mut Machine, count: usize) -> SmallVec<[Term; 2]> {
        self.require(
            machine.stack.len() >= count,
            "it takes from below its own stack",
        );
        machine
            .stack
            .drain(machine.stack.len() - count..)
            .rev()
            .collect()
    }

    /// Matches the IR's next effect, and takes its operands, which are `reversed` for a call.
    fn effect(
        &mut self,
        machine: &mut Machine,
        is_meant: impl Fn(Op) -> bool,
        reversed: bool,
    ) -> &'r InstData {
        let inst = self
            .effects
            .get(machine.effects)
            .copied()
            .filter(|inst| is_meant(inst.op));
        self.require(inst.is_some(), "an effect is out of order");
        let inst = inst.expect("it is required");
        let mut found = self.pop(machine, inst.args.len());
        if reversed {
            found.reverse();
        }
        let wanted: SmallVec<[Term; 2]> = inst.args.iter().map(|&arg| self.term(arg)).collect();
        self.require(found == wanted, "an effect has the wrong operands");
        machine.effects += 1;
        for result in inst.results.iter() {
            machine.stack.push(self.term(result));
        }
        inst
    }

    fn label_of(&self, term: Term) -> Option<Label> {
        if let Node::Label(label) = self.nodes[term] {
            Some(label)
        } else {
            None
        }
    }

    fn run(&mut self, mut machine: Machine, choice: Option<Choice>, mut is_start: bool) {
        loop {
            if !std::mem::take(&mut is_start) && self.arrives(&mut machine, choice) {
                return;
            }
            let block = &self.code.blocks[machine.label];
            let mut onward = None;
            for item in &block.items {
                if let Instr::JumpTable(id) = item.instr {
                    return self.look_up(machine, &self.code.tables[id as usize]);
                }
                onward = self.step(&mut machine, item.instr);
                self.require(
                    machine.stack.len() <= self.claims.greatest_height,
                    "it passes its greatest height",
                );
            }
            match (block.exit, onward) {
                (_, Some(next)) | (Exit::Goto(next), _) => machine.label = next,
                (Exit::Branch { then, otherwise }, _) => {
                    return self.branch(machine, choice, [then, otherwise]);
                }
                (Exit::None, _) => {
                    return self.require(
                        machine.effects == self.effects.len(),
                        "it ends before its last effect",
                    );
                }
            }
        }
    }

    /// Gives the label at which a call comes back.
    fn step(&mut self, machine: &mut Machine, instr: Instr) -> Option<Label> {
        let height = machine.stack.len();
        let slot = machine.stack.last().and_then(|&top| {
            if let Node::Apply(Instr::Slot(_, index), ..) = self.nodes[top] {
                Some(index)
            } else {
                None
            }
        });
        let pushed = match (instr, slot) {
            (Instr::Dup(depth) | Instr::Swap(depth), _) => {
                let index = height
                    .checked_sub(usize::from(depth) + usize::from(matches!(instr, Instr::Swap(_))))
                    .filter(|_| (1..=16).contains(&depth));
                self.require(index.is_some(), "it reaches too deep");
                if let Instr::Swap(_) = instr {
                    machine.stack.swap(index?, height - 1);
                    return None;
                }
                machine.stack[index?]
            }
            (Instr::Push(number), _) => self.node(Node::Word(U256::from(number))),
            (Instr::PushWord(index), _) => self.node(Node::Word(self.code.words[index as usize])),
            (Instr::PushLabel(label), _) => self.node(Node::Label(label)),
            (Instr::Op(Opcode::Pop), _) => {
                self.pop(machine, 1);
                return None;
            }
            (Instr::Op(Opcode::MLoad), Some(index)) => {
                machine.stack.pop();
                machine
                    .slots
                    .get(&index)
                    .copied()
                    .unwrap_or_else(|| self.slot_term(None))
            }
            (Instr::Op(Opcode::MStore), Some(index)) => {
                let stored = self.pop(machine, 2)[1];
                machine.slots.insert(index, stored);
                return None;
            }
            (Instr::Op(Opcode::Jump | Opcode::JumpI), _) => return self.jump(machine, instr),
            (Instr::Op(Opcode::Stop | Opcode::Invalid), _)
                if machine.effects == self.effects.len() =>
            {
                let is_end = matches!(
                    self.function.blocks[self.block].terminator,
                    Terminator::Return(_)
                ) && self.id == Module::ENTRY;
                self.require(
                    is_end == (instr == Instr::Op(Opcode::Stop)),
                    "it stops where the IR does not",
                );
                return None;
            }
            (Instr::Op(opcode), _)
                if opcode.outputs() == 1 && opcode.effects().writes.is_empty() =>
            {
                let args = self.pop(machine, opcode.inputs());
                self.apply(instr, args, machine.effects)
            }
            (Instr::Name(Naming::Take(_)), _) => return None,
            (Instr::Op(_) | Instr::Name(_) | Instr::SetImmutable(_) | Instr::Verbatim(_), _) => {
                self.effect(
                    machine,
                    |op| {
                        !matches!(op, Op::Call(_) | Op::Guard(_) | Op::Fail(_))
                            && instr_of(op) == instr
                    },
                    false,
                );
                return None;
            }
            _ => self.apply(instr, SmallVec::new(), 0),
        };
        machine.stack.push(pushed);
        None
    }

    /// A guard, a call or a return.
    fn jump(&mut self, machine: &mut Machine, instr: Instr) -> Option<Label> {
        let target = self.pop(machine, 1)[0];
        match self.label_of(target) {
            Some(label) if instr == Instr::Op(Opcode::JumpI) => {
                let failure = self.failures.get(&label).copied();
                self.effect(machine, |op| Some(op) == failure.map(Op::Guard), false);
                None
            }
            Some(label) => {
                let callee = FuncId::new(label.index());
                let returns = self
                    .module
                    .functions
                    .get(callee)
                    .is_some_and(Function::can_return);
                if returns && (self.claims.takes_address_first)(callee) {
                    let count = self.module.functions[callee].parameters().len() + 1;
                    let taken = self.pop(machine, count);
                    machine
                        .stack
                        .extend(taken[..count - 1].iter().rev().chain(taken.last()));
                }
                let after = returns
                    .then(|| self.pop(machine, 1)[0])
                    .and_then(|term| self.label_of(term));
                self.require(after.is_some() == returns, "a call has no return address");
                self.effect(machine, |op| op == Op::Call(callee), true);
                if (self.reenters)(callee) {
                    machine.slots.clear();
                }
                if !returns {
                    machine.effects = self.effects.len();
                }
                after
            }
            None => {
                machine.stack.push(target);
                let Terminator::Return(values) = &self.function.blocks[self.block].terminator
                else {
                    panic!("`{}` returns where its IR does not", self.function.name)
                };
                self.leaves_only(machine, values, values.len());
                None
            }
        }
    }

    fn leaves_only(&mut self, machine: &Machine, values: &[Value], address_index: usize) {
        let mut wanted: Vec<Term> = values.iter().map(|&value| self.term(value)).collect();
        wanted.insert(address_index, self.term(self.claims.return_address));
        self.require(machine.stack == wanted, "it leaves the wrong stack");
    }

    fn branch(&mut self, mut machine: Machine, choice: Option<Choice>, labels: [Label; 2]) {
        let found = self.pop(&mut machine, 1)[0];
        let terminator = &self.function.blocks[self.block].terminator;
        let operand = terminator.operands().first().map(|&value| self.term(value));
        let (Terminator::Switch { cases, .. }, Some(operand)) = (terminator, operand) else {
            self.require(
                choice.is_none() && operand == Some(found),
                "it branches on the wrong word",
            );
            return labels.into_iter().enumerate().for_each(|(index, label)| {
                self.run(
                    Machine {
                        label,
                        ..machine.clone()
                    },
                    Some(Choice::Edge(index)),
                    false,
                )
            });
        };
        let (low, high) = if let Some(Choice::Within(low, high)) = choice {
            (low, high)
        } else {
            (U256::ZERO, U256::MAX)
        };
        let Node::Apply(Instr::Op(opcode), args, _) = self.nodes[found].clone() else {
            return self.require(
                matches!(self.nodes[operand], Node::Word(_)),
                "it switches on the wrong word",
            );
        };
        let other = args
            .iter()
            .find(|&&arg| arg != operand)
            .map_or(Node::Word(U256::ZERO), |&arg| self.nodes[arg].clone());
        let (Node::Word(word), true) = (other, args.contains(&operand)) else {
            return self.require(false, "it switches on the wrong word");
        };
        let choices = match (opcode, args[0] == operand) {
            (Opcode::Eq | Opcode::IsZero, _) => {
                let index = cases
                    .iter()
                    .position(|&case| case == word && (low..=high).contains(&case));
                self.require(index.is_some(), "it compares with no case");
                machine.excluded.extend(index);
                [Choice::Edge(index.unwrap_or(0)), Choice::Within(low, high)]
            }
            (Opcode::Lt, true) | (Opcode::Gt, false) => [
                Choice::Within(low, word - U256::ONE),
                Choice::Within(word, high),
            ],
            _ => return self.require(false, "it searches in the wrong order"),
        };
        for (label, choice) in labels.into_iter().zip(choices) {
            self.run(
                Machine {
                    label,
                    ..machine.clone()
                },
                Some(choice),
                false,
            );
        }
    }

    /// Each entry of a table must find the cases that have its index.
    fn look_up(&mut self, machine: Machine, table: &Table) {
        let Terminator::Switch { value, cases, .. } = &self.function.blocks[self.block].terminator
        else {
            return self.require(false, "it has a table and no switch");
        };
        let operand = self.term(*value);
        self.require(
            machine.stack.last() == Some(&operand),
            "it looks up the wrong word",
        );
        for (index, &label) in table.targets.iter().enumerate() {
            let excluded = (0..cases.len())
                .filter(|case| {
                    table.index_of(cases[*case]) != index || machine.excluded.contains(case)
                })
                .collect();
            self.run(
                Machine {
                    label,
                    excluded,
                    ..machine.clone()
                },
                Some(Choice::Within(U256::ZERO, U256::MAX)),
                false,
            );
        }
    }

    /// Whether the code has left the block, which it must then have done as the IR does.
    fn arrives(&mut self, machine: &mut Machine, choice: Option<Choice>) -> bool {
        let terminator = &self.function.blocks[self.block].terminator;
        let label = machine.label;
        if let Some(&failure) = self.failures.get(&label) {
            self.effect(machine, |op| op == Op::Fail(failure), false);
            return true;
        } else if let Some(callee) = self.module.functions.get(FuncId::new(label.index())) {
            let call = self
                .effects
                .get(machine.effects)
                .copied()
                .filter(|inst| inst.op == Op::Call(FuncId::new(label.index())));
            match call.filter(|_| callee.can_return()) {
                Some(call) => {
                    self.require(
                        machine.effects + 1 == self.effects.len()
                            && call
                                .results
                                .iter()
                                .eq(terminator.operands().iter().copied()),
                        "a call is no tail call",
                    );
                    let is_first = (self.claims.takes_address_first)(FuncId::new(label.index()));
                    self.leaves_only(
                        machine,
                        &call.args,
                        if is_first { 0 } else { call.args.len() },
                    );
                }
                None => {
                    _ = self.effect(
                        machine,
                        |op| op == Op::Call(FuncId::new(label.index())),
                        true,
                    )
                }
            }
            return true;
        }
        let edges = terminator.edges();
        let starts_here = |edge: &Edge| {
            self.claims.starts[edge.target]
                .as_ref()
                .is_some_and(|start| start.0 == label)
        };
        if !edges.iter().any(starts_here) {
            return false;
        }
        let edge = &edges[match (choice, terminator) {
            (Some(Choice::Edge(index)), _) => index,
            (_, Terminator::Switch { cases, .. }) => {
                let (low, high) = if let Some(Choice::Within(low, high)) = choice {
                    (low, high)
                } else {
                    (U256::ZERO, U256::MAX)
                };
                let is_open = |(index, case): (usize, &U256)| {
                    (low..=high).contains(case) && !machine.excluded.contains(&index)
                };
                self.require(
                    !(0..).zip(cases).any(is_open),
                    "it takes the default for a case",
                );
                cases.len()
            }
            _ => 0,
        }];
        self.require(
            starts_here(edge) && machine.effects == self.effects.len(),
            "it goes to the wrong block, or too early",
        );
        self.hands_over(machine, edge);
        true
    }

    fn hands_over(&mut self, machine: &Machine, edge: &Edge) {
        let claims = self.claims;
        let parameters = &self.function.blocks[edge.target].params;
        let passed = |value: Value| {
            parameters
                .iter()
                .position(|&parameter| parameter == value)
                .map_or(value, |index| edge.args[index])
        };
        let layout = claims.starts[edge.target]
            .as_ref()
            .map_or(&[][..], |start| &start.1);
        self.require(
            machine.stack.len() == layout.len()
                || (layout.is_empty() && claims.lenient.contains(&edge.target)),
            "it hands over a stack of the wrong height",
        );
        for (&found, wanted) in machine.stack.iter().zip(layout) {
            let is_right = wanted.is_none_or(|value| self.term(passed(value)) == found);
            self.require(is_right, "it hands over the wrong stack");
        }
        for (index, value) in (0..)
            .zip(&claims.slots)
            .filter_map(|(index, value)| Some((index, (*value)?)))
        {
            let is_right = !(parameters.contains(&value)
                || claims.live_in[edge.target].contains(&value))
                || machine.slots.get(&index) == Some(&self.term(passed(value)));
            self.require(is_right, "it hands over the wrong spill slot");
        }
    }
}
