//! Generates small contracts that use memory from both inline assembly and Solidity.
//!
//! They test the optimizer's assumptions about memory. A program may break Solidity's rules for
//! memory, but it must not observe anything in which the compilers are free to differ. The
//! generator ensures that by construction:
//!
//! - **Addresses are never results.** An address is stored in memory only by a program that stays
//!   within its objects and reads no padding, so no out-of-bounds read can find one.
//! - **Scratch memory is read only where the same line has written it.** No out-of-bounds address
//!   is below `0x60`. Negative offsets apply only to objects in the heap, and no word is a small
//!   negative number, so that a corrupted length cannot wrap around.
//! - **Code is not read.** The code that a contract creation leaves past the free pointer is
//!   overwritten with zeros.
//! - **The start of the heap matters only where it is fixed.** Under `viaIR` it is fixed only if
//!   some block is not marked `memory-safe`.
//!
//! Statements that must stay together to keep these rules are written on one line, since the
//! reducer drops whole lines.

mod areas;
mod assembly;
mod functions;
mod libraries;
mod objects;
mod statements;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use ferrosol::EvmVersion;

use self::functions::Frame;
use self::libraries::Library;
use super::Dialect;
use super::program::{Calls, Program};
use super::reduce::KEEP;
use super::text::Writer;

/// How far a program's assembly keeps to the rules for memory.
#[derive(Clone, Copy, PartialEq)]
enum AccessPolicy {
    /// The program has no assembly.
    NoAssembly,
    /// Every access is within bounds.
    InBounds,
    /// Some accesses are just outside their bounds.
    NearMiss,
    /// Addresses, lengths and the free pointer may be anything in the heap.
    Arbitrary,
}

struct Generator {
    out: Writer,
    dialect: Dialect,
    policy: AccessPolicy,
    /// Whether memory may hold addresses. If so, only bytes that are known to hold none are read.
    stores_addresses: bool,
    /// Whether the heap is certain to start at `0x80`.
    has_fixed_heap: bool,
    /// Whether every block is marked `memory-safe`. Otherwise each block decides for itself.
    marks_every_block: bool,
    libraries: Vec<&'static Library>,
    /// The declarations at file level that the code so far needs.
    globals: BTreeSet<String>,
    /// The members of the contract that the code so far needs.
    members: BTreeSet<String>,
    /// For each named decision, the factors by which this program scales the weights of its
    /// choices.
    weight_factors: BTreeMap<&'static str, Vec<usize>>,
    /// The function that is being written.
    frame: Frame,
}

pub(super) fn program(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let policy = out.weighted(&[
        (4, AccessPolicy::NoAssembly),
        (8, AccessPolicy::InBounds),
        (6, AccessPolicy::NearMiss),
        (3, AccessPolicy::Arbitrary),
    ]);
    Generator::new(out, dialect, policy).contract()
}

/// Generates a program that also calls assembly libraries from npm.
pub(super) fn program_with_libraries(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let policy = out.pick(&[AccessPolicy::NoAssembly, AccessPolicy::InBounds]);
    let mut generator = Generator::new(out, dialect, policy);
    generator.choose_libraries();
    generator.contract()
}

impl Generator {
    fn new(mut out: Writer, dialect: Dialect, policy: AccessPolicy) -> Generator {
        let stores_addresses =
            matches!(policy, AccessPolicy::NoAssembly | AccessPolicy::InBounds) && out.one_in(2);
        let marks_every_block = out.one_in(2);
        Generator {
            out,
            dialect,
            policy,
            stores_addresses,
            has_fixed_heap: !dialect.via_ir || !marks_every_block,
            marks_every_block,
            libraries: Vec::new(),
            globals: BTreeSet::new(),
            members: BTreeSet::new(),
            weight_factors: BTreeMap::new(),
            frame: Frame::default(),
        }
    }

    /// Writes the contract, and chooses the calls to it.
    fn contract(mut self) -> Program {
        let mut calls = self.entry_point();
        if self.out.one_in(6) {
            calls.extend(self.entry_point());
        }
        if self.dialect.via_ir && self.has_fixed_heap && self.may_leave_bounds() {
            self.member(format!(
                "function fixHeap() external pure {{ assembly {{ mstore(0, 0) }} }} {KEEP}"
            ));
        }

        for global in &self.globals {
            self.out.line(global);
        }
        self.out.line("contract C {");
        for member in &self.members {
            self.out.line(member);
        }
        self.out.line("}");
        Program::new(self.out.text, Calls::Listed(calls))
    }

    /// Chooses by weight, but each program leaves out some of the choices and favours others. This
    /// is swarm testing (Groce et al., 2012). It is much quicker to find a bug that needs some
    /// features to be present and others to be absent. `decision` names the list of choices.
    fn choose<T: Copy>(&mut self, decision: &'static str, choices: &[(usize, T)]) -> T {
        let factors = self.weight_factors.entry(decision).or_default();
        factors.resize_with(choices.len(), || self.out.pick(&[0, 0, 0, 1, 1, 5]));
        let scaled: Vec<_> = choices
            .iter()
            .zip(factors)
            .map(|(&(weight, choice), factor)| (weight * *factor, choice))
            .collect();
        let has_choice = scaled.iter().any(|&(weight, _)| weight > 0);
        let choices = if has_choice { &scaled } else { choices };
        self.out.weighted(choices)
    }

    /// Chooses an index into `weights`, as [`Self::choose`] does.
    fn choose_index(&mut self, decision: &'static str, weights: &[usize]) -> usize {
        let choices: Vec<_> = weights.iter().copied().zip(0..).collect();
        self.choose(decision, &choices)
    }

    /// Adds a declaration at file level, unless the program has it already.
    fn global(&mut self, declaration: impl Into<String>) {
        self.globals.insert(declaration.into());
    }

    /// Adds a member to the contract, unless it has it already.
    fn member(&mut self, declaration: impl Into<String>) {
        self.members.insert(declaration.into());
    }

    fn has_assembly(&self) -> bool {
        self.policy != AccessPolicy::NoAssembly
    }

    /// Whether accesses may leave their bounds.
    fn may_leave_bounds(&self) -> bool {
        matches!(
            self.policy,
            AccessPolicy::NearMiss | AccessPolicy::Arbitrary
        )
    }

    /// Decides whether to break a rule at this point.
    fn breaks_rule(&mut self) -> bool {
        match self.policy {
            AccessPolicy::NoAssembly | AccessPolicy::InBounds => false,
            AccessPolicy::NearMiss => self.out.one_in(4),
            AccessPolicy::Arbitrary => self.out.one_in(2),
        }
    }

    /// Whether the EVM has `mcopy` and transient storage.
    fn has_cancun(&self) -> bool {
        self.dialect.evm_version >= EvmVersion::Cancun
    }
}
