//! A differential fuzzer: it generates programs, builds each in several ways, and checks that all
//! builds behave alike.
//!
//! One seed decides a program, its builds and its calls, so the seed alone reproduces a failure.
//! Each seed goes through these steps:
//!
//! 1. [`case`] chooses a generator and the compiler settings. The generators are [`solidity`],
//!    [`yul`], [`next`], [`memory`] and those in [`features`].
//! 2. [`oracle`] builds the program with the [`compilers`], has [`comparison`] make the same calls
//!    to every build, and gives a verdict.
//! 3. After a failure, [`reduce`] shrinks the program. It is then written to a file, with a list of
//!    the optimizer passes without which the failure goes away.
//!
//! The order of a generator's random draws is part of its behaviour: to change it changes the
//! program of every seed.

mod case;
mod comparison;
mod compilers;
mod features;
mod memory;
mod next;
mod oracle;
mod program;
mod reduce;
mod solidity;
mod sources;
mod tally;
mod text;
mod yul;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use ferrosol::{EvmVersion, Language};
use ferrosol_reference::Solc;
use serde_json::{Value, json};

use self::case::Case;
pub(crate) use self::case::ProgramKind;
use self::compilers::Compilers;
use self::oracle::{Failure, Verdict, judge};
use self::program::Calls;
use self::reduce::Granularity;
use self::tally::Tally;
use crate::process;

/// The tally is printed each time that this many more programs have run.
const PROGRESS_INTERVAL: usize = 1000;

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of programs
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The generators to use [default: all but `next`]
    #[arg(long, value_delimiter = ',')]
    kind: Vec<ProgramKind>,
    /// Also build with the solc in this folder, which holds its npm package
    #[arg(long, value_name = "FOLDER")]
    solc: Option<PathBuf>,
    /// Test this ferrosol binary, and not the compiler of the checkout
    #[arg(long, value_name = "BINARY")]
    compiler: Option<PathBuf>,
    /// Short for `--kind next`
    #[arg(long, conflicts_with_all = ["solc", "kind"])]
    next: bool,
    /// Only compare the builds. Do not check each pass in the interpreter, or the gas formulas
    #[arg(long)]
    quick: bool,
    /// Stop only when more than this many programs have failed
    #[arg(long, default_value_t = 0)]
    tolerate: usize,
    /// Write failing programs as they were generated, without reducing them
    #[arg(long)]
    no_reduce: bool,
    /// Print each program
    #[arg(long)]
    print: bool,
    /// The folder for failing programs
    #[arg(long, default_value = "target/fuzz")]
    output: PathBuf,
}

/// The settings that decide which programs a generator may write.
#[derive(Clone, Copy)]
struct Dialect {
    evm_version: EvmVersion,
    via_ir: bool,
    /// Whether more values may be live at once than solc can reach on the stack.
    is_wide: bool,
}

impl Fuzz {
    pub(crate) fn run(&self) -> Result<()> {
        let kinds = self.kinds()?;
        let mut compilers = Compilers {
            solc: self.solc.as_deref().map(Solc::start).transpose()?,
            binary: self.compiler.clone(),
        };

        let mut total = Tally::default();
        let mut by_kind: BTreeMap<ProgramKind, Tally> = BTreeMap::new();
        for seed in self.seed..self.seed + self.count {
            let case = self.generate(seed, &kinds);
            let start = Instant::now();
            let verdict = judge(&mut compilers, &case)?;
            let time = start.elapsed();
            total.add(&verdict, time);
            by_kind.entry(case.kind).or_default().add(&verdict, time);

            if let Verdict::Failed(failure) = verdict {
                self.report(&mut compilers, case, failure)?;
                ensure!(total.failed <= self.tolerate, "stopped after {total}");
            } else if total.programs.is_multiple_of(PROGRESS_INTERVAL) {
                eprintln!("{total}");
            }
        }

        for (kind, tally) in &by_kind {
            println!("{kind:?}: {tally}");
        }
        println!("{total}");
        ensure!(total.failed == 0, "{} programs failed", total.failed);
        total.check_coverage(self.solc.is_some())
    }

    /// The generators that were asked for. An empty list stands for the default mix.
    fn kinds(&self) -> Result<Vec<ProgramKind>> {
        if self.next {
            return Ok(vec![ProgramKind::Next]);
        }
        ensure!(
            self.solc.is_none() || !self.kind.contains(&ProgramKind::Next),
            "solc does not know the next language"
        );
        Ok(self.kind.clone())
    }

    fn generate(&self, seed: u64, kinds: &[ProgramKind]) -> Case {
        let mut case = Case::generate(seed, kinds, self.solc.is_some());
        if self.quick {
            case.skip_slow_checks();
        }
        if self.print {
            println!("{}", case.program.source);
        }
        case
    }

    /// Reduces a failing program, and writes it to a file that opens with what went wrong.
    fn report(
        &self,
        compilers: &mut Compilers,
        mut case: Case,
        mut failure: Failure,
    ) -> Result<()> {
        case.variants.retain(|variant| *variant == failure.variant);
        if !self.no_reduce {
            reduce_case(compilers, &mut case, &mut failure)?;
        }
        let passes = suspect_passes(compilers, &case, &failure)?;

        let summary = format!(
            "seed {} of kind {:?} on {:?}, viaIR {}, {:?}: {}\n\
             passes without which it goes away: {passes:?}",
            case.seed,
            case.kind,
            case.dialect.evm_version,
            case.dialect.via_ir,
            failure.variant,
            failure.kind
        );
        let mut text = String::new();
        for line in summary.lines().chain(failure.details.lines()) {
            text += &format!("// {line}\n");
        }
        text += &case.program.source;

        let extension = match case.program.language {
            Language::Yul => "yul",
            _ => "sol",
        };
        let path = self.output.join(format!("{}.{extension}", case.seed));
        process::write(&path, &text)?;
        println!("{summary}\nwritten to {}", path.display());
        Ok(())
    }
}

/// The program of a seed as a request in Standard JSON, with the settings of its optimized build.
pub(crate) fn optimized_request(seed: u64, kinds: &[ProgramKind]) -> Result<Value> {
    let case = Case::generate(seed, kinds, false);
    let mut request = compilers::request(&case)?;
    let runs = case.variants[0].runs;
    request["settings"]["optimizer"] = json!({ "enabled": true, "runs": runs });
    Ok(request)
}

/// Shrinks the program of `case`, and updates `failure` to describe the smaller program.
fn reduce_case(compilers: &mut Compilers, case: &mut Case, failure: &mut Failure) -> Result<()> {
    // A generator that chooses its own calls relies on the exact operands to keep its program from
    // observing unspecified behaviour.
    let granularity = match case.program.calls {
        Calls::FromAbi => Granularity::Operands,
        Calls::Listed(_) | Calls::Deepest => Granularity::Lines,
    };
    let mut candidate = case.clone();
    let still_fails = |source: &str| {
        candidate.program.source = source.to_owned();
        match judge(compilers, &candidate)? {
            Verdict::Failed(found) if found.kind == failure.kind => {
                *failure = found;
                Ok(true)
            }
            _ => Ok(false),
        }
    };
    case.program.source = reduce::reduce(case.program.source.clone(), granularity, still_fails)?;
    Ok(())
}

/// Turns off one optimizer pass at a time, and returns those without which the case passes.
fn suspect_passes(
    compilers: &mut Compilers,
    case: &Case,
    failure: &Failure,
) -> Result<Vec<&'static str>> {
    let mut suspects = Vec::new();
    if !failure.variant.is_optimized() {
        return Ok(suspects);
    }
    for pass in ferrosol::pass_names() {
        let without_pass = Case {
            skipped_pass: Some(pass),
            ..case.clone()
        };
        if !matches!(judge(compilers, &without_pass)?, Verdict::Failed(_)) {
            suspects.push(pass);
        }
    }
    Ok(suspects)
}
