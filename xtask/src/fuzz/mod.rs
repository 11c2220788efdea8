//! Generates programs, builds each in several ways, and wants all builds to behave alike.
//!
//! A seed decides a program, its builds and its calls. A failure is reduced and written to a file, with
//! the passes without which it goes away.

mod next;
mod oracle;
mod reduce;
mod solidity;
mod text;
mod yul;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ferrosol::{EvmVersion, Language};

use self::oracle::{Case, Failure, Oracle, Tally};
use crate::solc::Solc;

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of programs
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Also build with the solc in this folder, which holds its npm package
    #[arg(long, value_name = "FOLDER")]
    solc: Option<PathBuf>,
    /// Generate programs in the next language
    #[arg(long, conflicts_with = "solc")]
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
        std::panic::set_hook(Box::new(|_| {}));
        let mut oracle = Oracle { solc: self.solc.as_deref().map(Solc::start).transpose()?, tally: Tally::default() };
        let mut failures = 0;
        for seed in self.seed..self.seed + self.count {
            let mut case = generate(seed, self.solc.is_some(), self.next);
            if let (true, oracle::Variant::Ferrosol { trial_runs, .. }) = (self.quick, &mut case.variants[0]) {
                (*trial_runs, case.checks_gas) = (0, false);
            }
            self.print.then(|| println!("{}", case.source));
            if let Some(failure) = oracle.judge(&case)? {
                failures += 1;
                self.report(&mut oracle, case, failure)?;
                ensure!(failures <= self.tolerate, "stopped after {}", oracle.tally);
            } else if (seed - self.seed) % 1000 == 999 {
                eprintln!("{}", oracle.tally);
            }
        }
        println!("{}", oracle.tally);
        ensure!(failures == 0, "{failures} programs failed");
        ensure!(2 * oracle.tally.compared > self.count, "most programs were not deployed");
        Ok(())
    }

    fn report(&self, oracle: &mut Oracle, mut case: Case, mut failure: Failure) -> Result<()> {
        let tally = std::mem::take(&mut oracle.tally);
        case.variants.retain(|variant| *variant == failure.variant);
        if !self.no_reduce {
            let kind = failure.kind.clone();
            case.source = reduce::reduce(case.source.clone(), |source| {
                let found = oracle.judge(&Case { source: source.to_owned(), ..case.clone() })?;
                Ok(found.filter(|found| found.kind == kind).map(|found| failure = found).is_some())
            })?;
        }
        let mut culprits = Vec::new();
        for pass in ferrosol::pass_names().filter(|_| failure.variant.is_ours()) {
            culprits
                .extend(oracle.judge(&Case { skipped_pass: Some(pass), ..case.clone() })?.is_none().then_some(pass));
        }
        oracle.tally = tally;
        let Dialect { evm_version, via_ir, .. } = case.dialect;
        let summary = format!(
            "seed {} on {evm_version:?}, viaIR {via_ir}, {:?}: {}\npasses without which it goes away: {culprits:?}",
            case.seed, failure.variant, failure.kind
        );
        let comment: String =
            summary.lines().chain(failure.details.lines()).map(|line| format!("// {line}\n")).collect();
        let path =
            self.output.join(format!("{}.{}", case.seed, if case.language == Language::Yul { "yul" } else { "sol" }));
        std::fs::create_dir_all(&self.output)?;
        std::fs::write(&path, comment + &case.source)?;
        println!("{summary}\nwritten to {}", path.display());
        Ok(())
    }
}

fn generate(seed: u64, with_solc: bool, is_next: bool) -> Case {
    use EvmVersion::*;
    let mut rng = Rng::with_seed(seed);
    let evm_version = [Byzantium, Istanbul, Paris, Cancun].get(rng.usize(..12)).copied().unwrap_or(Osaka);
    let dialect =
        Dialect { evm_version, via_ir: rng.u8(..4) == 0, is_wide: rng.u8(..if with_solc { 20 } else { 3 }) == 0 };
    let (language, source) = match rng.u8(..3) {
        _ if is_next => (Language::Solidity, next::program(rng.fork())),
        0 => (Language::Yul, yul::object(rng.fork(), dialect)),
        _ => (Language::Solidity, solidity::program(rng.fork(), dialect)),
    };
    let (variants, checks_gas) =
        (oracle::variants(&mut rng, with_solc), language == Language::Solidity && seed.is_multiple_of(4));
    Case { seed, language, dialect, source, variants, skipped_pass: None, checks_gas }
}
