//! Turns a seed into a case: a program from one of the generators, and the builds to make of it.

use clap::ValueEnum;
use fastrand::Rng;
use ferrosol::{EvmVersion, Language};

use super::features::{
    coders, conditionals, failures, function_values, recursion, scopes, static_calls,
};
use super::program::{Calls, Program};
use super::text::Writer;
use super::{Dialect, memory, next, solidity, yul};

/// The generators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum ProgramKind {
    /// Large contracts that use most of Solidity
    Solidity,
    /// Yul objects
    Yul,
    /// Programs in the next language
    Next,
    /// Assembly that uses memory, between Solidity that does
    Memory,
    /// As `memory`, with calls to assembly libraries from npm
    Libraries,
    /// Names that hide each other
    Scopes,
    /// Conditionals of every type
    Conditionals,
    /// Inheritance across files with different ABI coders
    Coders,
    /// External function values
    FunctionValues,
    /// Static calls into code that writes
    StaticCalls,
    /// Several failures in one statement
    Failures,
    /// Recursion as deep as the stack allows
    Recursion,
}

/// The settings of one of ferrosol's builds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variant {
    /// The optimizer's `runs` setting. Without it, the optimizer is off.
    pub runs: Option<u64>,
    /// How deep the back end may reach into the stack, if less than the EVM allows. A short reach
    /// makes even small programs spill values to memory.
    pub stack_reach: Option<u8>,
    /// On how many inputs the IR interpreter checks that each pass keeps the behaviour.
    pub trial_runs: u64,
}

/// Everything that a seed decides.
#[derive(Clone)]
pub(super) struct Case {
    pub seed: u64,
    pub kind: ProgramKind,
    pub dialect: Dialect,
    pub program: Program,
    /// The builds to make besides [`Variant::UNOPTIMIZED`].
    pub variants: Vec<Variant>,
    /// An optimizer pass to turn off, in the search for the pass that causes a failure.
    pub skipped_pass: Option<&'static str>,
    /// Whether the gas of each call is also checked against its gas formula.
    pub checks_gas: bool,
}

impl ProgramKind {
    /// The share of this kind in the default mix. Kinds that take long to build have less.
    fn weight(self) -> usize {
        match self {
            ProgramKind::Next => 0,
            ProgramKind::Recursion => 2,
            ProgramKind::Libraries | ProgramKind::Coders | ProgramKind::FunctionValues => 3,
            ProgramKind::Scopes
            | ProgramKind::Conditionals
            | ProgramKind::StaticCalls
            | ProgramKind::Failures => 4,
            ProgramKind::Yul => 5,
            ProgramKind::Solidity => 8,
            ProgramKind::Memory => 60,
        }
    }

    fn generate(self, rng: Rng, dialect: Dialect) -> Program {
        match self {
            ProgramKind::Solidity => Program::new(solidity::program(rng, dialect), Calls::FromAbi),
            ProgramKind::Yul => Program {
                language: Language::Yul,
                ..Program::new(yul::object(rng, dialect), Calls::FromAbi)
            },
            ProgramKind::Next => Program::new(next::program(rng), Calls::FromAbi),
            ProgramKind::Memory => memory::program(rng, dialect),
            ProgramKind::Libraries => memory::program_with_libraries(rng, dialect),
            ProgramKind::Scopes => scopes::program(rng),
            ProgramKind::Conditionals => conditionals::program(rng),
            ProgramKind::Coders => coders::program(rng),
            ProgramKind::FunctionValues => function_values::program(rng, dialect),
            ProgramKind::StaticCalls => static_calls::program(rng, dialect),
            ProgramKind::Failures => failures::program(rng),
            ProgramKind::Recursion => recursion::program(rng),
        }
    }
}

impl Variant {
    /// The build that every case has. It is the reference when solc is not.
    pub(super) const UNOPTIMIZED: Variant = Variant {
        runs: None,
        stack_reach: None,
        trial_runs: 0,
    };

    pub(super) fn is_optimized(self) -> bool {
        self.runs.is_some()
    }
}

impl Case {
    /// Generates a program of one of `kinds`, or of the default mix if there are none. A seed
    /// always gives the same program of a kind, whichever other kinds could have been chosen.
    pub(super) fn generate(seed: u64, kinds: &[ProgramKind], with_solc: bool) -> Case {
        let mut rng = Rng::with_seed(seed);
        let kind = choose_kind(rng.fork(), kinds);
        let dialect = choose_dialect(&mut rng, kind, with_solc);
        let program = kind.generate(rng.fork(), dialect);
        let variants = choose_variants(&mut rng, &program);
        let checks_gas =
            matches!(kind, ProgramKind::Solidity | ProgramKind::Next) && seed.is_multiple_of(4);
        Case {
            seed,
            kind,
            dialect,
            program,
            variants,
            skipped_pass: None,
            checks_gas,
        }
    }

    pub(super) fn skip_slow_checks(&mut self) {
        self.checks_gas = false;
        for variant in &mut self.variants {
            variant.trial_runs = 0;
        }
    }
}

fn choose_kind(rng: Rng, kinds: &[ProgramKind]) -> ProgramKind {
    let mut choices = Writer::new(rng);
    if !kinds.is_empty() {
        return choices.pick(kinds);
    }
    let mix: Vec<_> = ProgramKind::value_variants()
        .iter()
        .map(|&kind| (kind.weight(), kind))
        .collect();
    choices.weighted(&mix)
}

fn choose_dialect(rng: &mut Rng, kind: ProgramKind, with_solc: bool) -> Dialect {
    let mut evm_version = match rng.usize(..12) {
        0 => EvmVersion::Byzantium,
        1 => EvmVersion::Istanbul,
        2 => EvmVersion::Paris,
        3 => EvmVersion::Cancun,
        _ => EvmVersion::Osaka,
    };
    if kind == ProgramKind::Libraries {
        // Some of the libraries use `mcopy`.
        evm_version = evm_version.max(EvmVersion::Cancun);
    }
    let via_ir = rng.u8(..3) == 0;
    // solc cannot compile most wide programs, so they are rare when it is the reference.
    let wide_one_in = if with_solc { 20 } else { 3 };
    let is_wide = rng.u8(..wide_one_in) == 0;
    Dialect {
        evm_version,
        via_ir,
        is_wide,
    }
}

/// Chooses one optimized build, and sometimes a second build with a short stack reach.
fn choose_variants(rng: &mut Rng, program: &Program) -> Vec<Variant> {
    const RUNS: [u64; 3] = [1, 200, 1_000_000];
    let trial_runs = if rng.u8(..16) == 0 { 3 } else { 0 };
    let mut variants = vec![Variant {
        runs: rng.choice(RUNS),
        stack_reach: None,
        trial_runs,
    }];
    // A build with a short stack reach need not recurse as deep as the reference.
    if rng.u8(..3) == 0 && !matches!(program.calls, Calls::Deepest) {
        let runs = if rng.u8(..4) == 0 {
            None
        } else {
            rng.choice(RUNS)
        };
        variants.push(Variant {
            runs,
            stack_reach: Some(rng.u8(2..8)),
            trial_runs: 0,
        });
    }
    variants
}

#[test]
fn a_seed_gives_the_same_program_under_its_kind_alone() {
    for seed in 0..50 {
        let mixed = Case::generate(seed, &[], false);
        let alone = Case::generate(seed, &[mixed.kind], false);
        assert_eq!(mixed.program.source, alone.program.source);
    }
}
