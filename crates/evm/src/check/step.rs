//! Runs single instructions on terms, including guards, calls and returns.

use ferrosol_ir::{FuncId, Function, Module, Op, Opcode, Terminator, U256, Value};

use super::terms::{StackTerm, StackTerms, SymbolicWord};
use super::{BlockChecker, CheckResult, CheckedPath, require};
use crate::asm::{Instr, Label};
use crate::bytecode::VariableEvent;

impl CheckedPath {
    /// Pops `count` words, and returns them with the top first.
    fn pop_many(&mut self, count: usize) -> CheckResult<StackTerms> {
        let height = self.stack.len();
        require(height >= count, "it takes from below its own stack")?;
        Ok(self.stack.drain(height - count..).rev().collect())
    }

    pub(super) fn pop(&mut self) -> CheckResult<StackTerm> {
        Ok(self.pop_many(1)?[0])
    }

    /// The position of the word that `DUPn` copies. `SWAPn` takes the one beneath it.
    fn position_at(&self, n: u8, further_down: usize, reach: usize) -> CheckResult<usize> {
        let word_count = usize::from(n) + further_down;
        let is_reachable = (1..=reach).contains(&usize::from(n)) && word_count <= self.stack.len();
        require(is_reachable, "it reaches too deep")?;
        Ok(self.stack.len() - word_count)
    }
}

impl BlockChecker<'_> {
    /// Runs one instruction. If it is a call, returns the label at which that comes back.
    pub(super) fn step(
        &mut self,
        path: &mut CheckedPath,
        instr: Instr,
    ) -> CheckResult<Option<Label>> {
        let reach = self.claims.stack_reach;
        match instr {
            Instr::Dup(n) => path.stack.push(path.stack[path.position_at(n, 0, reach)?]),
            Instr::Swap(n) => {
                let position = path.position_at(n, 1, reach)?;
                let top = path.stack.len() - 1;
                path.stack.swap(position, top);
            }
            Instr::Push(number) => path.stack.push(self.terms.constant(U256::from(number))),
            Instr::PushWord(index) => {
                let word = self.code.words[index as usize];
                path.stack.push(self.terms.constant(word));
            }
            Instr::PushLabel(label) => {
                let address = self.terms.intern(SymbolicWord::Address(label));
                path.stack.push(address);
            }
            Instr::Op(Opcode::Jump) => return self.step_jump(path),
            Instr::Op(Opcode::JumpI) => self.step_guard(path)?,
            Instr::Op(opcode) => self.step_opcode(path, opcode)?,
            Instr::Variable(VariableEvent::Unbind(_)) => {}
            Instr::Variable(VariableEvent::BindBeneath(variable, depth)) => {
                let above = path.pop_many(depth.into())?;
                self.match_effect(path, |op| op == Op::DebugValue(variable))?;
                path.stack.extend(above.into_iter().rev());
            }
            Instr::Variable(_) | Instr::SetImmutable(_) | Instr::Verbatim(_) => {
                self.match_plain_effect(path, instr)?;
            }
            // All that is left pushes a word that the linker will fill in.
            _ => path
                .stack
                .push(self.terms.apply(instr, StackTerms::new(), 0)),
        }
        Ok(None)
    }

    fn step_opcode(&mut self, path: &mut CheckedPath, opcode: Opcode) -> CheckResult {
        let top = path.stack.last();
        let spill_slot = top.and_then(|&top| self.terms.as_spill_slot(top, self.id));
        match (opcode, spill_slot) {
            (Opcode::Pop, _) => {
                path.pop()?;
            }
            (Opcode::MLoad, Some(slot)) => {
                path.pop()?;
                let content = path.spill_slots.get(&slot).copied();
                path.stack
                    .push(content.unwrap_or_else(|| self.terms.unknown()));
            }
            (Opcode::MStore, Some(slot)) => {
                path.pop()?;
                let content = path.pop()?;
                path.spill_slots.insert(slot, content);
            }
            // After the last effect, these two stand for the terminator.
            (Opcode::Stop | Opcode::Invalid, _) if self.has_had_all_effects(path) => {
                let ir_stops =
                    matches!(self.terminator(), Terminator::Return(_)) && self.id == Module::ENTRY;
                let code_stops = opcode == Opcode::Stop;
                require(ir_stops == code_stops, "it stops where the IR does not")?;
            }
            _ if opcode.outputs() == 1 && opcode.effects().writes.is_empty() => {
                let args = path.pop_many(opcode.inputs())?;
                let result = self.terms.apply(Instr::Op(opcode), args, path.effect_count);
                path.stack.push(result);
            }
            _ => self.match_plain_effect(path, Instr::Op(opcode))?,
        }
        Ok(())
    }

    /// Matches the IR's next effect, which must be one that `instr` alone carries out.
    fn match_plain_effect(&mut self, path: &mut CheckedPath, instr: Instr) -> CheckResult {
        self.match_effect(path, |op| match op {
            Op::Call(_) | Op::Guard(_) | Op::Fail(_) => false,
            _ => Instr::from_op(op) == instr,
        })
    }

    /// Requires that the IR's next effect `is_expected` and that its operands are on top. Replaces
    /// them by its results.
    pub(super) fn match_effect(
        &mut self,
        path: &mut CheckedPath,
        is_expected: impl Fn(Op) -> bool,
    ) -> CheckResult {
        let inst = match self.effects.get(path.effect_count) {
            Some(&inst) if is_expected(inst.op) => inst,
            _ => return Err("an effect is out of order"),
        };

        let mut operands = path.pop_many(inst.args.len())?;
        if let Op::Call(_) = inst.op {
            // A call has its last argument on top.
            operands.reverse();
        }
        let expected = self.terms_of(&inst.args);
        require(operands == expected, "an effect has the wrong operands")?;

        path.effect_count += 1;
        for result in inst.results.iter() {
            path.stack.push(self.term_of(result));
        }
        Ok(())
    }

    /// A `JUMPI` among the instructions of a block can only be a guard.
    fn step_guard(&mut self, path: &mut CheckedPath) -> CheckResult {
        let target = self.terms.as_label(path.pop()?);
        let failure = target.and_then(|label| self.claims.failures.get(&label).copied());
        self.match_effect(path, |op| Some(op) == failure.map(Op::Guard))
    }

    /// A `JUMP` to a label is a call, and one to any other word is a return.
    fn step_jump(&mut self, path: &mut CheckedPath) -> CheckResult<Option<Label>> {
        let target = path.pop()?;
        if let Some(label) = self.terms.as_label(target) {
            return self.step_call(path, FuncId::new(label.index()));
        }
        let Terminator::Return(values) = self.terminator() else {
            return Err("it returns where the IR does not");
        };
        path.stack.push(target);
        self.require_whole_stack(path, values, values.len())?;
        Ok(None)
    }

    fn step_call(&mut self, path: &mut CheckedPath, callee: FuncId) -> CheckResult<Option<Label>> {
        let function = self.module.functions.get(callee);
        let continuation = if function.is_some_and(Function::can_return) {
            Some(self.take_return_address(path, callee)?)
        } else {
            None
        };

        self.match_effect(path, |op| op == Op::Call(callee))?;
        if (self.claims.may_reenter)(callee) {
            path.spill_slots.clear();
        }
        if continuation.is_none() {
            // Whatever follows a call that never returns cannot run.
            path.effect_count = self.effects.len();
        }
        Ok(continuation)
    }

    /// Removes a call's return address from the stack, and leaves the arguments on top.
    fn take_return_address(&self, path: &mut CheckedPath, callee: FuncId) -> CheckResult<Label> {
        let words_above = if (self.claims.takes_address_first)(callee) {
            self.module.functions[callee].parameters().len()
        } else {
            0
        };
        let above = path.pop_many(words_above)?;
        let address = path.pop()?;
        path.stack.extend(above.into_iter().rev());
        let label = self.terms.as_label(address);
        label.ok_or("a call has no return address")
    }

    /// Requires that the stack holds just `values`, with the return address at `address_position`.
    pub(super) fn require_whole_stack(
        &mut self,
        path: &CheckedPath,
        values: &[Value],
        address_position: usize,
    ) -> CheckResult {
        let mut expected = self.terms_of(values);
        let address = self.term_of(self.claims.return_address);
        expected.insert(address_position, address);
        require(path.stack[..] == expected[..], "it leaves the wrong stack")
    }
}
