//! Follows each path through the stack code of an IR block, and checks how it leaves the block.

use ferrosol_ir::{Edge, Failure, FuncId, Op, Opcode, Terminator, U256, Value};

use super::terms::{StackTerm, SymbolicWord};
use super::{BlockChecker, CheckResult, CheckedPath, OperandFacts, require};
use crate::asm::{Exit, Instr, JumpTable, Label};

/// A test that the code of a switch makes on its operand.
enum SwitchTest {
    Equals(U256),
    IsBelow(U256),
}

impl OperandFacts {
    fn is_in_range(&self, word: U256) -> bool {
        (self.min..=self.max).contains(&word)
    }

    /// Whether the operand could still be one of the cases.
    fn may_match(&self, cases: &[U256]) -> bool {
        let mut cases = cases.iter().enumerate();
        cases.any(|(index, &case)| self.is_in_range(case) && !self.excluded_cases.contains(&index))
    }
}

impl CheckedPath {
    /// A copy of this path that goes on at `label`.
    fn fork(&self, label: Label) -> CheckedPath {
        CheckedPath {
            label,
            ..self.clone()
        }
    }
}

// Following paths.
impl BlockChecker<'_> {
    /// Runs the block at the path's label, and all that follows it within the IR block.
    ///
    /// The first label is not tested for being an arrival, since it may be the start of this very
    /// IR block, and that may be its own successor.
    pub(super) fn run_from_start(&mut self, mut path: CheckedPath) -> CheckResult {
        loop {
            let block = &self.code.blocks[path.label];
            let mut continuation = None;
            for instr in block.instrs() {
                if let Instr::JumpTable(index) = instr {
                    return self.follow_table(&path, &self.code.tables[index as usize]);
                }
                continuation = self.step(&mut path, instr)?;
                let is_low_enough = path.stack.len() <= self.claims.max_height;
                require(is_low_enough, "it passes its greatest height")?;
            }

            path.label = match (continuation, block.exit) {
                (Some(next), _) | (None, Exit::Goto(next)) => next,
                (None, Exit::Branch { then, otherwise }) => {
                    return self.follow_branch(path, then, otherwise);
                }
                (None, Exit::None) => {
                    let is_complete = self.has_had_all_effects(&path);
                    return require(is_complete, "it ends before its last effect");
                }
            };
            if self.check_if_arrived(&mut path)? {
                return Ok(());
            }
        }
    }

    /// Goes on with a path that has just jumped to its label.
    fn follow(&mut self, mut path: CheckedPath) -> CheckResult {
        if self.check_if_arrived(&mut path)? {
            return Ok(());
        }
        self.run_from_start(path)
    }

    fn follow_branch(
        &mut self,
        mut path: CheckedPath,
        then: Label,
        otherwise: Label,
    ) -> CheckResult {
        let condition = path.pop()?;
        let mut taken = path.fork(then);
        let mut not_taken = path.fork(otherwise);

        if let Terminator::Switch { value, cases, .. } = self.terminator() {
            let operand = self.term_of(*value);
            // A test of a constant folds to a constant, which no longer shows what was compared.
            if self.terms.as_constant(operand).is_some()
                && !matches!(self.terms.get(condition), SymbolicWord::Computed { .. })
            {
                return Ok(());
            }
            match self.decode_switch_test(condition, operand)? {
                SwitchTest::Equals(word) => {
                    let is_case = |&case: &U256| case == word && path.operand.is_in_range(case);
                    let index = cases.iter().position(is_case);
                    let index = index.ok_or("it compares with no case")?;
                    taken.selected_edge = Some(index);
                    not_taken.operand.excluded_cases.push(index);
                }
                SwitchTest::IsBelow(word) => {
                    taken.operand.max = word - U256::ONE;
                    not_taken.operand.min = word;
                }
            }
        } else {
            let operand = self.terminator().operands().first();
            let expected = operand.map(|&value| self.term_of(value));
            let is_right = path.selected_edge.is_none() && expected == Some(condition);
            require(is_right, "it branches on the wrong word")?;
            taken.selected_edge = Some(0);
            not_taken.selected_edge = Some(1);
        }

        self.follow(taken)?;
        self.follow(not_taken)
    }

    /// Reads a branch's condition as a comparison of the switch's operand with a constant.
    fn decode_switch_test(
        &self,
        condition: StackTerm,
        operand: StackTerm,
    ) -> CheckResult<SwitchTest> {
        const WRONG_WORD: &str = "it switches on the wrong word";
        let SymbolicWord::Computed {
            instr: Instr::Op(opcode),
            args,
            ..
        } = self.terms.get(condition)
        else {
            return Err(WRONG_WORD);
        };
        require(args.contains(&operand), WRONG_WORD)?;

        // `ISZERO` has no other operand, and compares with zero.
        let word = match args.iter().find(|&&arg| arg != operand) {
            Some(&other) => self.terms.as_constant(other).ok_or(WRONG_WORD)?,
            None => U256::ZERO,
        };
        let is_operand_first = args[0] == operand;
        match opcode {
            Opcode::Eq | Opcode::IsZero => Ok(SwitchTest::Equals(word)),
            Opcode::Lt if is_operand_first => Ok(SwitchTest::IsBelow(word)),
            Opcode::Gt if !is_operand_first => Ok(SwitchTest::IsBelow(word)),
            _ => Err("it searches in the wrong order"),
        }
    }

    /// Follows each entry of a table, where the operand can only be a case that has its index.
    fn follow_table(&mut self, path: &CheckedPath, table: &JumpTable) -> CheckResult {
        let Terminator::Switch { value, cases, .. } = self.terminator() else {
            return Err("it has a table and no switch");
        };
        let operand = self.term_of(*value);
        let is_on_top = path.stack.last() == Some(&operand);
        require(is_on_top, "it looks up the wrong word")?;

        for (entry, &label) in table.targets.iter().enumerate() {
            let mut entry_path = path.fork(label);
            for (index, &case) in cases.iter().enumerate() {
                if table.index_of(case) != entry {
                    entry_path.operand.excluded_cases.push(index);
                }
            }
            self.follow(entry_path)?;
        }
        Ok(())
    }
}

// Leaving the IR block.
impl BlockChecker<'_> {
    /// Returns whether the path's label lies outside the IR block. If so, requires that the path
    /// has left as the IR does.
    fn check_if_arrived(&mut self, path: &mut CheckedPath) -> CheckResult<bool> {
        let callee = FuncId::new(path.label.index());
        let edges = self.terminator().edges();
        if let Some(&failure) = self.claims.failures.get(&path.label) {
            self.check_failure(path, failure)?;
        } else if self.module.functions.get(callee).is_some() {
            self.check_jump_to_function(path, callee)?;
        } else if edges.iter().any(|edge| self.leads_to(edge, path.label)) {
            let edge = &edges[self.expected_edge(path)?];
            let is_right = self.leads_to(edge, path.label) && self.has_had_all_effects(path);
            require(is_right, "it goes to the wrong block, or too early")?;
            self.check_edge(path, edge)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn leads_to(&self, edge: &Edge, label: Label) -> bool {
        let start = self.claims.starts[edge.target].as_ref();
        start.is_some_and(|start| start.label == label)
    }

    fn check_failure(&mut self, path: &mut CheckedPath, failure: Failure) -> CheckResult {
        self.match_effect(path, |op| op == Op::Fail(failure))
    }

    /// A plain jump to a function is a tail call, or a call that never returns.
    fn check_jump_to_function(&mut self, path: &mut CheckedPath, callee: FuncId) -> CheckResult {
        let call = match self.effects.get(path.effect_count) {
            Some(&call)
                if call.op == Op::Call(callee) && self.module.functions[callee].can_return() =>
            {
                call
            }
            _ => return self.match_effect(path, |op| op == Op::Call(callee)),
        };

        let is_last_effect = path.effect_count + 1 == self.effects.len();
        let returned = self.terminator().operands().iter().copied();
        let is_tail_call = is_last_effect && call.results.iter().eq(returned);
        require(is_tail_call, "a call is no tail call")?;

        let address_position = if (self.claims.takes_address_first)(callee) {
            0
        } else {
            call.args.len()
        };
        self.require_whole_stack(path, &call.args, address_position)
    }

    /// The index of the edge that the IR takes under the conditions of this path.
    fn expected_edge(&self, path: &CheckedPath) -> CheckResult<usize> {
        if let Some(index) = path.selected_edge {
            return Ok(index);
        }
        let Terminator::Switch { cases, .. } = self.terminator() else {
            return Ok(0);
        };
        let has_tested_all = !path.operand.may_match(cases);
        require(has_tested_all, "it takes the default for a case")?;
        Ok(cases.len())
    }

    /// Requires that the stack and the spill slots are as the target of `edge` expects them.
    fn check_edge(&mut self, path: &CheckedPath, edge: &Edge) -> CheckResult {
        let claims = self.claims;
        let parameters = &self.function.blocks[edge.target].params;
        let substitute = |value: Value| {
            let index = parameters.iter().position(|&parameter| parameter == value);
            index.map_or(value, |index| edge.args[index])
        };
        let start = claims.starts[edge.target].as_ref();
        let layout = &start.expect("the path has reached the target").stack;

        let accepts_junk = layout.is_empty() && claims.accept_any_stack.contains(&edge.target);
        let has_right_height = path.stack.len() == layout.len() || accepts_junk;
        require(
            has_right_height,
            "it hands over a stack of the wrong height",
        )?;

        for (&found, &word) in path.stack.iter().zip(layout) {
            if let Some(value) = word {
                let expected = self.term_of(substitute(value));
                require(found == expected, "it hands over the wrong stack")?;
            }
        }
        for (slot, value) in self.slots_live_into(edge.target) {
            let expected = self.term_of(substitute(value));
            let is_right = path.spill_slots.get(&slot) == Some(&expected);
            require(is_right, "it hands over the wrong spill slot")?;
        }
        Ok(())
    }
}
