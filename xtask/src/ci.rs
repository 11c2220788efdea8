//! `cargo xtask ci`: everything that must pass before a change lands. `.ci/run` installs the tools
//! and then runs this.
//!
//! The work is a list of stages. A stage has one or two lanes of steps, and its lanes run side by
//! side, one for each core. Stages that need the outside suites are skipped where those are
//! missing, and the last lines of the output name every step that was skipped.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, cargo};
use crate::{process, test_bed};

/// How many of its last lines a step that passes shows.
const SHOWN_LINES: usize = 14;

/// Patterns for the JavaScript that runs under Node.js. The plugin for Hardhat needs the types of
/// each Hardhat, so `check hardhat-plugin` checks those.
const NODE_SCRIPTS: &str = "tools/*.js tools/fixtures/*.js tools/switch/*.js \
    tools/switch/hardhat/*.cjs tools/verification/*.js packages/npm/*.js packages/npm/solc/*.js \
    crates/soljson/*.js crates/project/src/**/*.cjs";

struct CiStep {
    name: String,
    action: Box<dyn FnOnce() -> Result<String> + Send>,
}

type Lane = Vec<CiStep>;
type CiStage = Vec<Lane>;

pub(crate) fn run() -> Result<()> {
    let own = vec![
        vec![lints()],
        vec![tests()],
        vec![generated_programs(), real_contracts()],
        vec![packages()],
    ];
    let outside = vec![
        vec![conformance()],
        vec![against_solc(), on_projects()],
        vec![comparisons(), switching()],
    ];

    for stage in own {
        run_stage(stage)?;
    }
    if test_bed::is_present() {
        for stage in outside {
            run_stage(stage)?;
        }
        println!("All steps passed, and none was skipped.");
    } else {
        println!(
            "These steps were SKIPPED, because there are no outside suites in {}:",
            test_bed::root().display()
        );
        for step in outside.into_iter().flatten().flatten() {
            println!("    {}", step.name);
        }
        println!("All other steps passed.");
    }
    Ok(())
}

/// A lane stops at its first failure. The other lane runs on, so that both can be seen.
fn run_stage(stage: CiStage) -> Result<()> {
    let passed = thread::scope(|scope| {
        let lanes: Vec<_> = stage
            .into_iter()
            .map(|lane| scope.spawn(|| lane.into_iter().all(run_step)))
            .collect();
        lanes
            .into_iter()
            .all(|lane| lane.join().is_ok_and(|passed| passed))
    });
    ensure!(passed, "a step failed");
    Ok(())
}

fn run_step(step: CiStep) -> bool {
    let start = Instant::now();
    let result = (step.action)();
    let seconds = start.elapsed().as_secs();
    match &result {
        Ok(printed) => {
            let end = process::last_lines(printed.trim_end(), SHOWN_LINES);
            println!("--- passed in {seconds} s: {}\n{end}", step.name);
        }
        Err(error) => println!("--- FAILED after {seconds} s: {}\n{error:#}", step.name),
    }
    result.is_ok()
}

fn lints() -> Lane {
    let tsc = "--noEmit --allowJs --checkJs --strict --target es2022 --skipLibCheck";
    let node_types = "--module node16 --typeRoots tools/node_modules/@types --types node";
    let tsc_path = workspace::path("tools/node_modules/.bin/tsc");
    vec![
        step(cargo("fmt --all --check")),
        step(with_files(
            tool("rustfmt", "--check --edition 2024"),
            "fuzz/*.rs",
        )),
        step(cargo(
            "clippy --locked --quiet --workspace --all-targets -- --deny warnings",
        )),
        step(cargo(
            "check --locked --quiet --package ferrosol --no-default-features",
        )),
        step(with_files(
            tool("mypy", "--strict --cache-dir target/tools/mypy"),
            "tools/*.py",
        )),
        step(with_files(
            tool(&tsc_path, &format!("{tsc} {node_types}")),
            NODE_SCRIPTS,
        )),
        step(with_files(
            tool(&tsc_path, &format!("{tsc} --module es2022")),
            "packages/playground/*.js",
        )),
        step(with_files(
            tool(&tsc_path, tsc),
            "crates/explorer/page/*.js",
        )),
    ]
}

fn tests() -> Lane {
    let mut test = cargo("test --locked --quiet --workspace");
    test.env("REFERENCE_SOLC", workspace::solc_package());
    test.env("FERROSOL_TEST_NEEDS_LLVM", "1");
    // xtask is named too, so that the build is the one that `.ci/run` has made already.
    let build = cargo("build --locked --quiet --release --package ferrosol-cli --package xtask");
    vec![step(test), step(build)]
}

/// The arguments of the slice of generated programs. `cargo xtask mutants` runs the same.
pub(crate) const FUZZ_SLICE: [&str; 2] = ["fuzz --count 3000", "fuzz --count 200 --next"];

fn generated_programs() -> Lane {
    let mut lane = Vec::from(FUZZ_SLICE.map(task));
    lane.push(task("proofs generated --count 40"));
    lane
}

fn real_contracts() -> Lane {
    vec![
        task("check explorer single-files"),
        task("diagnostics"),
        task("profiled"),
        task("wasm --tokens"),
        task("wasm --uups"),
        task("fuzz --count 200 --quick --solc tools/node_modules/solc"),
    ]
}

fn packages() -> Lane {
    vec![task("web"), task("check soljson playground install")]
}

fn conformance() -> Lane {
    let hazards = test_bed::path("hazards");
    let wrong_code = test_bed::path("faults/wrong-code.jsonl");
    let mut lane = vec![
        step(tool(test_bed::path("projects/projects"), "setup")),
        step(judge(
            "execute --max-compute 0.52 --max-gas 0.68 --max-size 0.58",
        )),
        step(judge("execute --evm-version london")),
        step(judge("execute --evm-version byzantium")),
        step(judge_cases("execute", &hazards)),
        step(judge_cases("execute", &wrong_code)),
    ];
    for cases in [test_bed::path("conformance"), hazards, wrong_code] {
        lane.push(step(judge_cases("execute --no-optimize", &cases)));
        lane.push(step(judge_cases("execute --legacy", &cases)));
        let mut spilling = judge_cases("execute", &cases);
        spilling.env("FERROSOL_TEST_STACK_REACH", "3");
        lane.push(step(spilling));
    }

    let mut scale = Command::new(test_bed::path("faults/scale"));
    scale
        .arg(workspace::ferrosol())
        .arg(workspace::path("tools/shapes.py"));
    lane.extend([
        CiStep {
            name: "the examples of the next language".into(),
            action: Box::new(next_examples),
        },
        step(judge("yul")),
        step(judge("yul --no-optimize")),
        step(judge(
            "diagnose --min-verdict 100 --min-codes 99.5 --min-exact 99",
        )),
        task_on_cases("bounds", "execute"),
        task_on_cases("wasm --every 10", "execute"),
        task_on_cases("wasm --every 41 --no-optimize", "execute"),
        task_on_cases("wasm --every 10", "yul"),
        step(with_ferrosol("hazards/stress", "")),
        step(scale),
    ]);
    lane
}

fn against_solc() -> Lane {
    [
        "front-end-faults",
        "outputs",
        "gas-time",
        "yul-from-solc",
        "yul-from-ferrosol",
        "settings",
    ]
    .map(|name| task(&format!("check {name}")))
    .into()
}

fn on_projects() -> Lane {
    vec![
        step(with_ferrosol("projects/projects", "test all")),
        step(with_ferrosol("projects/projects", "build all")),
        task("check forge forge-internal-calls next-under-tools slither"),
        task("check hardhat2-traces hardhat3-traces"),
        task("check coverage-permit2 coverage-solmate coverage-hardhat"),
    ]
}

fn comparisons() -> Lane {
    vec![
        task("proofs projects --project solmate,morpho-blue"),
        task("proofs mutants --project morpho-blue --count 4"),
        task("check replay"),
    ]
}

fn switching() -> Lane {
    vec![
        task("check forge-switch hardhat-plugin project-model verification"),
        task("rebuilds compare"),
    ]
}

fn next_examples() -> Result<String> {
    let mut convert = Command::new(test_bed::path("next/cases"));
    convert.args(matching_files(&test_bed::path("next/*.sol")));
    let cases = workspace::path("target/tools/next.jsonl");
    process::write(&cases, &process::output(&mut convert)?)?;
    process::output(&mut judge_cases("execute --no-optimize", &cases))?;
    process::output(&mut judge_cases("execute", &cases))
}

/// A step that runs a command. Its name is the command, without folders.
fn step(mut command: Command) -> CiStep {
    let mut words = Vec::new();
    for word in [command.get_program()]
        .into_iter()
        .chain(command.get_args())
    {
        let last_part = Path::new(word).file_name().unwrap_or(word);
        words.push(last_part.display().to_string());
    }
    CiStep {
        name: words.join(" "),
        action: Box::new(move || process::output(&mut command)),
    }
}

/// A program in the root of the checkout. The arguments are split at spaces.
fn tool(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .current_dir(workspace::path(""));
    command
}

fn with_files(mut command: Command, patterns: &str) -> Command {
    for pattern in patterns.split(' ') {
        command.args(matching_files(&workspace::path(pattern)));
    }
    command
}

fn matching_files(pattern: &Path) -> Vec<PathBuf> {
    let paths = glob::glob(&pattern.to_string_lossy()).expect("the pattern is well formed");
    paths.flatten().collect()
}

/// Another run of this program, on the ferrosol that has been built already.
fn xtask(arguments: &str) -> Command {
    let mut command = tool(env::current_exe().expect("a program has a path"), arguments);
    command.env("FERROSOL", workspace::ferrosol());
    command
}

fn task(arguments: &str) -> CiStep {
    step(xtask(arguments))
}

/// A task that reads one of solc's suites from its standard input.
fn task_on_cases(arguments: &'static str, suite: &'static str) -> CiStep {
    let action = move || {
        let cases = workspace::path(&format!("target/tools/{suite}.jsonl"));
        process::write(&cases, &test_bed::conformance_cases(suite)?)?;
        let input = File::open(&cases).context("cannot open the cases")?;
        process::output(xtask(arguments).stdin(input))
    };
    CiStep {
        name: format!("xtask {arguments}, on the {suite} cases"),
        action: Box::new(action),
    }
}

/// A program of the outside suites, with ferrosol as its compiler.
fn with_ferrosol(program: &str, arguments: &str) -> Command {
    let mut command = tool(test_bed::path(program), arguments);
    command.arg("--solc").arg(workspace::ferrosol());
    command
}

fn judge(arguments: &str) -> Command {
    let mut command = with_ferrosol("judge/run", arguments);
    command.env("FERROSOL_TEST_VERIFY", "1");
    command
}

fn judge_cases(arguments: &str, cases: &Path) -> Command {
    let mut command = judge(arguments);
    command.arg("--cases").arg(cases);
    command
}
