//! Development tasks: `cargo xtask --help`.

mod bench;
mod fuzz;
mod gas;
mod solc;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Times compilers side by side on Standard JSON inputs
    Bench(bench::Bench),
    /// Generates programs, and wants all builds of each to behave alike
    Fuzz(fuzz::Fuzz),
    /// Measures the gas of calls to real contracts, side by side with other compilers
    Gas(gas::Gas),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Gas(gas) => gas.run(),
    }
}
