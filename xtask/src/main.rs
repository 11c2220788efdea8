//! Development tasks: `cargo xtask --help`.

mod answers;
mod bench;
mod bounds;
mod cases;
mod chart;
mod checks;
mod ci;
mod diagnostics;
mod dist;
mod fuzz;
mod gas;
mod line_coverage;
mod measurement;
mod mutants;
mod process;
mod profiled;
mod proofs;
mod rebuilds;
mod scenario;
mod test_bed;
mod wasm;
mod web;
mod workspace;

use clap::Parser;

use crate::checks::through_yul;
use crate::proofs::saved_solc;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Times compilers side by side on Standard JSON inputs
    Bench(bench::Bench),
    /// Holds the gas formulas to measured gas, and counts the closed ones
    Bounds(bounds::Bounds),
    /// Draws the chart of docs/figures.md again
    Chart,
    /// Checks the binary against solc, and under Foundry, Hardhat and Slither
    Check(checks::Checks),
    /// Runs everything that must pass before a change lands
    Ci,
    /// Compares diagnostics with solc's on mutated programs
    Diagnostics(diagnostics::Diagnostics),
    /// Builds the packages of a release
    Dist(dist::Dist),
    /// Generates programs, and wants all builds of each to behave alike
    Fuzz(fuzz::Fuzz),
    /// Measures the gas of calls to real contracts, side by side with other compilers
    Gas(gas::Gas),
    /// Measures the share of each crate's lines that the tests run
    LineCoverage(line_coverage::LineCoverage),
    /// Plants small bugs in the optimizer and the back end, and lists those that no test finds
    Mutants(mutants::Mutants),
    /// Measures what a profile saves on those calls, and holds them to their formulas
    Profiled(profiled::Profiled),
    /// Proves real contracts and generated programs equal between builds
    Proofs(proofs::Proofs),
    /// Edits real projects, and holds builds with the cache to cold ones in output and time
    Rebuilds(rebuilds::Rebuilds),
    /// Holds builds for the Wasm hosts to the EVM's
    Wasm(wasm::Wasm),
    /// Builds the compiler for JavaScript, and the playground
    Web(web::Web),
}

fn main() -> anyhow::Result<()> {
    if let Ok(author) = std::env::var(through_yul::AUTHOR_VARIABLE) {
        return through_yul::serve(&author);
    }
    if let Some(file) = std::env::var_os(saved_solc::ANSWER_VARIABLE) {
        return saved_solc::serve(file.as_ref());
    }
    match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Bounds(bounds) => bounds.run(),
        Task::Chart => chart::run(),
        Task::Check(checks) => checks.run(),
        Task::Ci => ci::run(),
        Task::Diagnostics(diagnostics) => diagnostics.run(),
        Task::Dist(dist) => dist.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Gas(gas) => gas.run(),
        Task::LineCoverage(coverage) => coverage.run(),
        Task::Mutants(mutants) => mutants.run(),
        Task::Profiled(profiled) => profiled.run(),
        Task::Proofs(proofs) => proofs.run(),
        Task::Rebuilds(rebuilds) => rebuilds.run(),
        Task::Wasm(wasm) => wasm.run(),
        Task::Web(web) => web.run(),
    }
}

/// The answer to a request in Standard JSON, unless it has an error.
fn compile(
    request: &serde_json::Value,
    options: ferrosol::Options,
) -> anyhow::Result<serde_json::Value> {
    let output =
        ferrosol::compile_json(request.to_string().as_bytes(), options, &ferrosol::NoFiles);
    if let Some(error) = output.errors.iter().find(|error| error.is_error()) {
        anyhow::bail!("{}", error.text);
    }
    Ok(serde_json::from_str(&output.to_json())?)
}
