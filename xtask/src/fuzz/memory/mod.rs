//! Generates small contracts in which assembly uses memory, between Solidity that does.
//!
//! A program may break Solidity's rules for memory, but it must not observe what the compilers are free to
//! differ in. The generator ensures that by construction:
//!
//! - **Addresses are never results.** An address reaches memory only in a program that stays within its objects
//!   and reads no padding, so no stray read can find one.
//! - **Scratch memory is read only where the same line has written it.** No stray address lies below `0x60`:
//!   negative offsets apply only to what lies in the heap, and no word is a small negative number, so that a
//!   corrupted length cannot wrap around.
//! - **Code is not read.** What a creation leaves past the free pointer is wiped.
//! - **The start of the heap matters only where it is fixed**, which under `viaIR` takes an unmarked block.
//!
//! What must stay together to keep these rules is written on one line, since the reducer drops whole lines.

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
use super::calls::Calls;
use super::case::Program;
use super::reduce::KEEP;
use super::text::Writer;

/// How well a program's assembly behaves.
#[derive(Clone, Copy, PartialEq)]
enum Conduct {
    /// The program has no assembly.
    Absent,
    /// Every access is within bounds.
    Bounded,
    /// Some accesses just miss their bounds.
    NearMiss,
    /// Addresses, lengths and the free pointer may be anything in the heap.
    Wild,
}

struct Generator {
    out: Writer,
    dialect: Dialect,
    conduct: Conduct,
    /// Whether memory may hold addresses. If so, only bytes that are known to hold none are read.
    stores_addresses: bool,
    /// Whether the heap is certain to start at `0x80`.
    has_fixed_heap: bool,
    /// Whether every block is marked `memory-safe`. Otherwise each block decides for itself.
    marks_every_block: bool,
    libraries: Vec<&'static Library>,
    /// The declarations at file level that the code so far needs.
    globals: BTreeSet<String>,
    /// The same for the members of the contract.
    members: BTreeSet<String>,
    /// For each named decision, the factors by which this program scales the weights of its choices.
    emphasis: BTreeMap<&'static str, Vec<usize>>,
    /// The function that is being written.
    frame: Frame,
}

pub(super) fn program(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let conduct = out.weighted(&[
        (4, Conduct::Absent),
        (8, Conduct::Bounded),
        (6, Conduct::NearMiss),
        (3, Conduct::Wild),
    ]);
    Generator::new(out, dialect, conduct).contract()
}

pub(super) fn program_with_libraries(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let conduct = out.pick(&[Conduct::Absent, Conduct::Bounded]);
    let mut generator = Generator::new(out, dialect, conduct);
    generator.choose_libraries();
    generator.contract()
}

impl Generator {
    fn new(mut out: Writer, dialect: Dialect, conduct: Conduct) -> Generator {
        let stores_addresses =
            matches!(conduct, Conduct::Absent | Conduct::Bounded) && out.one_in(2);
        let marks_every_block = out.one_in(2);
        Generator {
            out,
            dialect,
            conduct,
            stores_addresses,
            has_fixed_heap: !dialect.via_ir || !marks_every_block,
            marks_every_block,
            libraries: Vec::new(),
            globals: BTreeSet::new(),
            members: BTreeSet::new(),
            emphasis: BTreeMap::new(),
            frame: Frame::default(),
        }
    }

    fn contract(mut self) -> Program {
        let mut calls = self.entry_point();
        if self.out.one_in(6) {
            calls.extend(self.entry_point());
        }
        if self.dialect.via_ir && self.has_fixed_heap && self.strays() {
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

    /// Chooses by weight, but each program leaves out some of the choices and favours others. This is swarm
    /// testing: a fault that needs a few features to meet, and others to stay away, is found far sooner.
    fn choose<T: Copy>(&mut self, decision: &'static str, choices: &[(usize, T)]) -> T {
        let factors = self.emphasis.entry(decision).or_default();
        factors.resize_with(choices.len(), || self.out.pick(&[0, 0, 0, 1, 1, 5]));
        let scaled: Vec<_> = choices
            .iter()
            .zip(factors)
            .map(|(&(weight, choice), factor)| (weight * *factor, choice))
            .collect();
        let has_choice = scaled.iter().any(|&(weight, _)| weight > 0);
        self.out
            .weighted(if has_choice { &scaled } else { choices })
    }

    /// Chooses an index into `weights`, as [`Self::choose`] does.
    fn choose_index(&mut self, decision: &'static str, weights: &[usize]) -> usize {
        let choices: Vec<_> = weights.iter().copied().zip(0..).collect();
        self.choose(decision, &choices)
    }

    fn global(&mut self, declaration: impl Into<String>) {
        self.globals.insert(declaration.into());
    }

    fn member(&mut self, declaration: impl Into<String>) {
        self.members.insert(declaration.into());
    }

    /// Whether accesses may leave their bounds.
    fn strays(&self) -> bool {
        matches!(self.conduct, Conduct::NearMiss | Conduct::Wild)
    }

    /// Decides whether to break a rule at this point.
    fn misses(&mut self) -> bool {
        match self.conduct {
            Conduct::Absent | Conduct::Bounded => false,
            Conduct::NearMiss => self.out.one_in(4),
            Conduct::Wild => self.out.one_in(2),
        }
    }

    /// Whether the EVM has `mcopy` and transient storage.
    fn has_cancun(&self) -> bool {
        self.dialect.evm_version >= EvmVersion::Cancun
    }
}
