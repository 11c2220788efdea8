//! Turns a seed into a case: a program from one of the generators, and the builds to make of it.

use clap::ValueEnum;
use fastrand::Rng;
use ferrosol::{EvmVersion, Language};

use super::calls::Calls;
use super::features::{
    coders, conditionals, failures, function_values, recursion, scopes, static_calls,
};
use super::text::Writer;
use super::{Dialect, memory, next, solidity, yul};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum ProgramKind {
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

/// What a generator gives. The contract to deploy is `C`, in the first source.
#[derive(Clone)]
pub(super) struct Program {
    pub language: Language,
    /// A line `// file: NAME` starts another source.
    pub source: String,
    pub calls: Calls,
    /// Whether the generator leaves it to the compilers to say if the program is valid.
    pub may_be_invalid: bool,
}

/// One of ferrosol's builds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variant {
    /// Without `runs`, the optimizer is off.
    pub runs: Option<u64>,
    pub stack_reach: Option<u8>,
    pub trial_runs: u64,
}

#[derive(Clone)]
pub(super) struct Case {
    pub seed: u64,
    pub kind: ProgramKind,
    pub dialect: Dialect,
    pub program: Program,
    /// The builds to make besides [`Variant::PLAIN`].
    pub variants: Vec<Variant>,
    pub skipped_pass: Option<&'static str>,
    /// Whether calls are also held to their gas formulas.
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
            ProgramKind::Solidity => Program::new(solidity::program(rng, dialect), Calls::Explored),
            ProgramKind::Yul => Program {
                language: Language::Yul,
                ..Program::new(yul::object(rng, dialect), Calls::Explored)
            },
            ProgramKind::Next => Program::new(next::program(rng), Calls::Explored),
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

impl Program {
    /// A valid program in Solidity.
    pub(super) fn new(source: String, calls: Calls) -> Program {
        Program {
            language: Language::Solidity,
            source,
            calls,
            may_be_invalid: false,
        }
    }
}

impl Variant {
    pub(super) const PLAIN: Variant = Variant {
        runs: None,
        stack_reach: None,
        trial_runs: 0,
    };
}

impl Case {
    /// Uses one of `kinds`, or the default mix if there are none. A seed gives the same program of a kind
    /// whichever other kinds are on offer.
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
    use EvmVersion::*;
    let mut evm_version = [Byzantium, Istanbul, Paris, Cancun]
        .get(rng.usize(..12))
        .copied()
        .unwrap_or(Osaka);
    if kind == ProgramKind::Libraries {
        // Some of the libraries use `mcopy`.
        evm_version = evm_version.max(Cancun);
    }
    let via_ir = rng.u8(..3) == 0;
    let is_wide = rng.u8(..if with_solc { 20 } else { 3 }) == 0;
    Dialect {
        evm_version,
        via_ir,
        is_wide,
    }
}

fn choose_variants(rng: &mut Rng, program: &Program) -> Vec<Variant> {
    const RUNS: [u64; 3] = [1, 200, 1_000_000];
    let trial_runs = if rng.u8(..16) == 0 { 3 } else { 0 };
    let mut variants = vec![Variant {
        runs: rng.choice(RUNS),
        stack_reach: None,
        trial_runs,
    }];
    // A short stack makes no promise about the depth of recursion.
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
