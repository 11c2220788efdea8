//! Prints the tables of the gas benchmark.
//!
//! A group's ratio of gas is the geometric mean over its calls. Its ratios of warm loads and of size
//! are ratios of sums, because many calls have no warm load, and a small mock must not weigh as much
//! as the protocol. The overall ratio is the geometric mean over the groups.

use super::figures::Figures;
use crate::measurement::geometric_mean;
use crate::scenario::Scenario;

/// The figures of one scenario.
pub(super) struct Measured<'s> {
    pub scenario: &'s Scenario,
    /// The compiler under test, followed by its peers.
    pub columns: Vec<Figures>,
}

/// The ratios of compute gas, total gas, warm loads and size.
type Ratios = [f64; 4];

/// Prints the figures of each call and the size of each contract.
pub(super) fn print_details(labels: &[String], results: &[Measured]) {
    let mut names = String::new();
    let mut units = String::new();
    for label in labels {
        names += &format!("{label:>26}");
        units += &format!("{:>11}{:>9}{:>6}", "compute", "total", "warm");
    }
    println!("{:<48}{names}\n{:48}{units}", "call", "");

    for Measured { scenario, columns } in results {
        for (index, call) in scenario.calls.iter().enumerate() {
            print!("{:<48}", format!("{} {call}", scenario.name()));
            for column in columns {
                let call = column.calls[index];
                print!(
                    "{:>11}{:>9}{:>6}",
                    call.compute, call.total, call.warm_loads
                );
            }
            println!();
        }
        for contract in columns[0].sizes.keys() {
            print!("{:<48}", format!("  bytes of {contract}"));
            for column in columns {
                print!("{:>11}{:15}", column.sizes[contract], "");
            }
            println!();
        }
    }
}

/// Prints the ratios of the compiler under test to the peer in column `peer`.
pub(super) fn print_ratios(label: &str, peer: usize, results: &[Measured]) {
    let title = format!("against {label}");
    println!("\n{title:<28}  compute    total     warm     size");

    let mut groups = Vec::new();
    for group in results.chunk_by(|a, b| a.scenario.group() == b.scenario.group()) {
        let ratios = group_ratios(group, peer);
        print_row(group[0].scenario.group(), ratios);
        groups.push(ratios);
    }
    let means = std::array::from_fn(|index| {
        let column: Vec<f64> = groups.iter().map(|ratios| ratios[index]).collect();
        geometric_mean(&column)
    });
    print_row("geometric mean", means);

    let mut worst_call = 0.0_f64;
    let mut worst_contract = 0.0_f64;
    let mut largest = 0;
    for Measured { columns, .. } in results {
        for (own, theirs) in columns[0].calls.iter().zip(&columns[peer].calls) {
            worst_call = worst_call.max(ratio(own.compute, theirs.compute));
        }
        for (contract, &size) in &columns[0].sizes {
            worst_contract = worst_contract.max(ratio(size, columns[peer].sizes[contract]));
            largest = largest.max(size);
        }
    }
    println!("highest ratio: {worst_call:.3} for a call, {worst_contract:.3} for a contract");
    println!("largest contract: {largest} bytes");
}

fn group_ratios(group: &[Measured], peer: usize) -> Ratios {
    let mut compute = Vec::new();
    let mut total = Vec::new();
    for Measured { columns, .. } in group {
        for (own, theirs) in columns[0].calls.iter().zip(&columns[peer].calls) {
            compute.push(ratio(own.compute, theirs.compute));
            total.push(ratio(own.total, theirs.total));
        }
    }

    let ratio_of_sums = |figure: fn(&Figures) -> u64| {
        let sum = |column: usize| -> u64 {
            let scenarios = group.iter();
            scenarios.map(|each| figure(&each.columns[column])).sum()
        };
        ratio(sum(0), sum(peer))
    };
    [
        geometric_mean(&compute),
        geometric_mean(&total),
        ratio_of_sums(|figures| figures.calls.iter().map(|call| call.warm_loads).sum()),
        ratio_of_sums(|figures| figures.sizes.values().sum()),
    ]
}

/// Equal figures have the ratio 1, even if both are zero.
fn ratio(own: u64, theirs: u64) -> f64 {
    if own == theirs {
        1.0
    } else {
        own as f64 / theirs as f64
    }
}

fn print_row(title: &str, ratios: Ratios) {
    print!("{title:<28}");
    for ratio in ratios {
        print!("{ratio:>9.3}");
    }
    println!();
}
