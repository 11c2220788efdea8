//! Generates programs, builds each in several ways, and wants all builds to behave alike.
//!
//! A seed decides a program, its builds and its calls. A failure is reduced and written to a file, with
//! the passes without which it goes away.

mod calls;
mod case;
mod compilers;
mod features;
mod memory;
mod next;
mod oracle;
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

use self::calls::Calls;
use self::case::{Case, ProgramKind};
use self::compilers::Compilers;
use self::oracle::{Failure, Verdict, judge};
use self::reduce::Grain;
use self::tally::Tally;
use ferrosol_reference::Solc;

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
    /// Only compare the builds: leave out the interpreter's check of each pass, and the gas formulas
    #[arg(long)]
    quick: bool,
    /// Go on after so many failures
    #[arg(long, default_value_t = 0)]
    tolerate: usize,
    /// Write failures as they are generated
    #[arg(long)]
    no_reduce: bool,
    /// Print each program
    #[arg(long)]
    print: bool,
    /// Where failures are written
    #[arg(long, default_value = "target/fuzz")]
    output: PathBuf,
}

/// What a generator needs to know.
#[derive(Clone, Copy)]
struct Dialect {
    evm_version: EvmVersion,
    via_ir: bool,
    /// Whether more values may be live than solc's stack holds.
    is_wide: bool,
}

impl Fuzz {
    pub(crate) fn run(&self) -> Result<()> {
        let kinds = if self.next {
            vec![ProgramKind::Next]
        } else {
            self.kind.clone()
        };
        ensure!(
            self.solc.is_none() || !kinds.contains(&ProgramKind::Next),
            "solc does not know the next language"
        );
        let solc = self.solc.as_deref().map(Solc::start).transpose()?;
        let mut compilers = Compilers {
            solc,
            binary: self.compiler.clone(),
        };

        let mut total = Tally::default();
        let mut by_kind: BTreeMap<ProgramKind, Tally> = BTreeMap::new();
        for seed in self.seed..self.seed + self.count {
            let mut case = Case::generate(seed, &kinds, self.solc.is_some());
            if self.quick {
                case.skip_slow_checks();
            }
            if self.print {
                println!("{}", case.program.source);
            }
            let start = Instant::now();
            let verdict = judge(&mut compilers, &case)?;
            total.add(&verdict, start.elapsed());
            by_kind
                .entry(case.kind)
                .or_default()
                .add(&verdict, start.elapsed());
            if let Verdict::Failed(failure) = verdict {
                self.report(&mut compilers, case, failure)?;
                ensure!(total.failed <= self.tolerate, "stopped after {total}");
            } else if total.programs.is_multiple_of(1000) {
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

    fn report(
        &self,
        compilers: &mut Compilers,
        mut case: Case,
        mut failure: Failure,
    ) -> Result<()> {
        case.variants.retain(|variant| *variant == failure.variant);
        if !self.no_reduce {
            // Where the calls are listed, a changed operand could make the program observe what is unspecified.
            let grain = if matches!(case.program.calls, Calls::Explored) {
                Grain::Operands
            } else {
                Grain::Lines
            };
            let mut smaller = case.clone();
            case.program.source = reduce::reduce(case.program.source.clone(), grain, |source| {
                smaller.program.source = source.to_owned();
                match judge(compilers, &smaller)? {
                    Verdict::Failed(found) if found.kind == failure.kind => {
                        failure = found;
                        Ok(true)
                    }
                    _ => Ok(false),
                }
            })?;
        }

        let mut culprits = Vec::new();
        if failure.variant.runs.is_some() {
            for pass in ferrosol::pass_names() {
                let without_pass = Case {
                    skipped_pass: Some(pass),
                    ..case.clone()
                };
                if !matches!(judge(compilers, &without_pass)?, Verdict::Failed(_)) {
                    culprits.push(pass);
                }
            }
        }

        let Dialect {
            evm_version,
            via_ir,
            ..
        } = case.dialect;
        let summary = format!(
            "seed {} of kind {:?} on {evm_version:?}, viaIR {via_ir}, {:?}: {}\n\
             passes without which it goes away: {culprits:?}",
            case.seed, case.kind, failure.variant, failure.kind
        );
        let comment: String = summary
            .lines()
            .chain(failure.details.lines())
            .map(|line| format!("// {line}\n"))
            .collect();
        let extension = if case.program.language == Language::Yul {
            "yul"
        } else {
            "sol"
        };
        let path = self.output.join(format!("{}.{extension}", case.seed));
        std::fs::create_dir_all(&self.output)?;
        std::fs::write(&path, comment + &case.program.source)?;
        println!("{summary}\nwritten to {}", path.display());
        Ok(())
    }
}
