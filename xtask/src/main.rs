//! Development tasks: `cargo xtask --help`.

mod bench;
mod bounds;
mod cases;
mod fuzz;
mod gas;
mod profiled;
mod scenario;
mod wasm;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Times compilers side by side on Standard JSON inputs
    Bench(bench::Bench),
    /// Holds the gas formulas to measured gas, and counts the closed ones
    Bounds(bounds::Bounds),
    /// Generates programs, and wants all builds of each to behave alike
    Fuzz(fuzz::Fuzz),
    /// Measures the gas of calls to real contracts, side by side with other compilers
    Gas(gas::Gas),
    /// Measures what a profile saves on those calls, and holds them to their formulas
    Profiled(profiled::Profiled),
    /// Holds builds for the Wasm hosts to the EVM's
    Wasm(wasm::Wasm),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Bounds(bounds) => bounds.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Gas(gas) => gas.run(),
        Task::Profiled(profiled) => profiled.run(),
        Task::Wasm(wasm) => wasm.run(),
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
