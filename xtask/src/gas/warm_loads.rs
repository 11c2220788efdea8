//! Counts the loads from storage that a better compiler might have avoided.

use std::collections::HashSet;

use ferrosol_chain::{Address, FrameCode, Probe, Reply};
use ferrosol_target::{Opcode, U256};

/// Watches one transaction for loads from slots that it has accessed before. The outermost frame,
/// which is a scenario's own, does not count.
#[derive(Default)]
pub(super) struct WarmLoads {
    pub count: u64,
    /// The account whose storage each open frame uses.
    owners: Vec<Address>,
    accessed: HashSet<(Address, U256)>,
}

impl Probe for WarmLoads {
    fn opcodes(&self) -> &[Opcode] {
        &[Opcode::SLoad, Opcode::SStore]
    }

    fn start(&mut self, code: FrameCode) {
        self.owners.push(code.owner);
    }

    fn before(&mut self, _offset: usize, opcode: Opcode, stack: &[U256]) {
        let ([_, .., owner], [.., slot]) = (self.owners.as_slice(), stack) else {
            return;
        };
        let is_cold = self.accessed.insert((*owner, *slot));
        if opcode == Opcode::SLoad && !is_cold {
            self.count += 1;
        }
    }

    fn stop(&mut self, _reply: &Reply) {
        self.owners.pop();
    }
}
