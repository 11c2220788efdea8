//! Runs the last blocks of a call, which have no choice left in them.
//!
//! Most endings are the reverts of checks, which take nothing from the stack, memory or storage. Each of those costs
//! the same on every path, so it is run only once.

use std::rc::Rc;

use ferrosol_ir::Opcode;

use crate::code::{Action, Position, Site};
use crate::memory::Memory;
use crate::polynomial::Polynomial;
use crate::state::State;
use crate::walk::{Failure, Usage, Walk};

/// What a [fixed revert](crate::code::Code::is_fixed_revert) costs.
pub(crate) struct FixedRevert {
    usage: Usage,
    charges: Vec<(Site, Polynomial)>,
}

impl Walk<'_> {
    pub(crate) fn run_ending(&mut self, first: Position, mut state: State) -> Result<(), Failure> {
        self.run_chain(first, &mut state)?;
        if self.analysis.code.instructions[self.position].action != Action::Op(Opcode::Invalid) {
            self.halt(&state);
        }
        Ok(())
    }

    pub(crate) fn run_fixed_revert(
        &mut self,
        first: Position,
        mut state: State,
    ) -> Result<(), Failure> {
        let revert = self.fixed_revert(first)?;
        self.charges.begin_ending();
        for (site, price) in &revert.charges {
            self.charge(site.called_from(state.site), price.clone(), &state);
        }
        state.gas.grow(&revert.usage.gas);
        state.reach.raise(&revert.usage.reach);
        self.halt(&state);
        Ok(())
    }

    fn fixed_revert(&mut self, first: Position) -> Result<Rc<FixedRevert>, Failure> {
        if let Some(known) = self.fixed_reverts.get(&first) {
            return Ok(known.clone());
        }
        let mut state = State {
            returned: None,
            ..State::new(Memory::unknown(), Site::Caller)
        };
        let charged = self.charges.list.len();
        self.run_chain(first, &mut state)?;
        let charges = self
            .charges
            .list
            .drain(charged..)
            .map(|charge| (charge.site, charge.price))
            .collect();
        let revert = Rc::new(FixedRevert {
            usage: Usage {
                gas: state.gas,
                reach: state.reach,
            },
            charges,
        });
        self.fixed_reverts.insert(first, revert.clone());
        Ok(revert)
    }

    fn run_chain(&mut self, first: Position, state: &mut State) -> Result<(), Failure> {
        let code = &self.analysis.code;
        let mut instructions = code.chain(first).flat_map(|block| code.block(block));
        self.follows_memory = instructions
            .any(|(_, it)| matches!(it.action, Action::Op(Opcode::MLoad | Opcode::Keccak256)));
        self.loops_left = Some(0);
        self.charges.begin_ending();
        for block in code.chain(first) {
            self.run_block(block, state)?;
        }
        self.follows_memory = true;
        Ok(())
    }
}
