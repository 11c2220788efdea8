//! Runs [endings](crate::code::DecodedCode::is_ending): the last few blocks of a call.
//!
//! Most endings are the reverts of checks, which read nothing from the stack, memory or storage.
//! Such a *fixed revert* costs the same on every path, so a walk runs it only once.

use std::rc::Rc;

use ferrosol_ir::Opcode;

use super::{LinePrice, ResourceUsage, Walk, WalkError};
use crate::code::Position;
use crate::state::WalkState;

/// What a [fixed revert](crate::code::DecodedCode::is_fixed_revert) costs.
pub(super) struct FixedRevertCost {
    usage: ResourceUsage,
    lines: Vec<LinePrice>,
}

impl Walk<'_> {
    /// Runs an ending on one path, and records its halt unless that is exceptional.
    pub(super) fn run_ending(
        &mut self,
        first: Position,
        mut state: WalkState,
    ) -> Result<(), WalkError> {
        self.run_ending_blocks(first, &mut state)?;
        let last = &self.analysis.code.instructions[self.position];
        if last.opcode() != Some(Opcode::Invalid) {
            self.record_halt(&state);
        }
        Ok(())
    }

    /// Adds the cost of a fixed revert to one path, and records its halt.
    pub(super) fn run_fixed_revert(
        &mut self,
        first: Position,
        mut state: WalkState,
    ) -> Result<(), WalkError> {
        let cost = self.fixed_revert_cost(first)?;
        self.charges.begin_ending();
        for line in &cost.lines {
            self.charge(
                line.site.called_from(state.site),
                line.price.clone(),
                state.facts,
            );
        }
        state.gas.accumulate(&cost.usage.gas);
        state.memory_size.raise_to(&cost.usage.memory_size);
        self.record_halt(&state);
        Ok(())
    }

    fn fixed_revert_cost(&mut self, first: Position) -> Result<Rc<FixedRevertCost>, WalkError> {
        if let Some(known) = self.fixed_reverts.get(&first) {
            return Ok(known.clone());
        }
        let mut state = WalkState::for_any_caller();
        let earlier_charges = self.charges.list.len();
        self.run_ending_blocks(first, &mut state)?;

        let own_charges = self.charges.list.drain(earlier_charges..);
        let lines = own_charges.map(|charge| LinePrice {
            site: charge.site,
            price: charge.price,
        });
        let cost = Rc::new(FixedRevertCost {
            usage: ResourceUsage::of(state),
            lines: lines.collect(),
        });
        self.fixed_reverts.insert(first, cost.clone());
        Ok(cost)
    }

    fn run_ending_blocks(
        &mut self,
        first: Position,
        state: &mut WalkState,
    ) -> Result<(), WalkError> {
        let code = &self.analysis.code;
        self.tracks_memory = code
            .ending_instructions(first)
            .any(|decoded| matches!(decoded.opcode(), Some(Opcode::MLoad | Opcode::Keccak256)));
        // An ending never returns, and is run only when no loop is being walked.
        self.exited_loops = Some(0);
        self.charges.begin_ending();
        for block in code.chain(first) {
            self.run_block(block, state)?;
        }
        self.tracks_memory = true;
        Ok(())
    }
}
