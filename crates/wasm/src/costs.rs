//! Prices the instructions in LLVM's assembly by the block of the IR that they come from.
//!
//! The unit is Nitro's gas on Stylus, and one for each instruction on Ewasm. A call to a routine adds the price of all of
//! that routine. This is an estimate: LLVM moves code between blocks, and a routine may skip some of its own.

use std::collections::BTreeMap;

use crate::Host;
use crate::nitro::prices;

/// The routines whose loops run about so often. What others run depends on a length, and is priced by that.
const ROUNDS: [(&str, f64); 3] = [("permute", 24.0), ("divide", 8.0), ("evm.exp", 64.0)];
/// The routines that are seldom called from the code that has them.
const RARE: [&str; 4] = ["host.halt", "reserve", "expand", "grow_frames"];

#[derive(Default)]
struct Routine<'a> {
    own: f64,
    /// Each with how often it is called.
    callees: Vec<(&'a str, f64)>,
}

pub(crate) fn by_block(assembly: &str, block_count: usize, host: Host) -> Vec<f64> {
    let mut routines = BTreeMap::new();
    let mut blocks = Vec::new();
    blocks.resize_with(block_count + 1, Routine::default);
    let mut name = "";
    let mut line = None;
    let mut depth = 0;
    for text in assembly.lines() {
        let text = text.split('#').next().unwrap_or_default();
        let mut words = text.split_whitespace();
        match words.next() {
            Some(".functype") => (name, line) = (words.next().unwrap_or_default(), None),
            Some(".loc") => line = words.nth(1).and_then(|number| number.parse::<usize>().ok()),
            Some(mnemonic) if text.starts_with('\t') && !mnemonic.starts_with('.') => {
                depth += i32::from(mnemonic == "loop") - i32::from(mnemonic == "end_loop");
                let times = ROUNDS
                    .iter()
                    .find(|entry| entry.0 == name && depth > 0)
                    .map_or(1.0, |entry| entry.1);
                let callee = words.next().filter(|_| mnemonic == "call");
                if callee.is_some_and(|callee| RARE.contains(&callee)) {
                    continue;
                }
                let owner: &mut Routine = match line {
                    Some(line) => &mut blocks[line],
                    None => routines.entry(name).or_default(),
                };
                owner.own += times
                    * match host {
                        Host::Ewasm if mnemonic == "block" || mnemonic.starts_with("end_") => 0.0,
                        Host::Ewasm => 1.0,
                        Host::Stylus => {
                            stylus_gas(mnemonic, callee, text.matches(',').count() as u64)
                        }
                    };
                owner.callees.extend(callee.map(|callee| (callee, times)));
            }
            _ => {}
        }
    }
    routines.retain(|name, _| !name.starts_with("fn."));
    blocks[1..]
        .iter()
        .map(|block| total(block, &routines))
        .collect()
}

/// `labels` are those of a `br_table`, without its default.
fn stylus_gas(mnemonic: &str, callee: Option<&str>, labels: u64) -> f64 {
    // LLVM's names say more than the standard ones.
    let name = match mnemonic {
        "i32.select" | "i64.select" => "select".to_owned(),
        _ if mnemonic.starts_with("end_") => "end".to_owned(),
        _ => mnemonic.replace('.', "_"),
    };
    let mut ink = prices::instruction_ink(&name, labels).expect("the module has been activated");
    if prices::ends_block(&name) {
        ink += prices::BLOCK_INK;
    }
    ink += callee.and_then(prices::hostio_ink).unwrap_or(0);
    ink as f64 / prices::INK_PER_GAS as f64
}

/// No routine that is counted is recursive.
fn total(routine: &Routine, all: &BTreeMap<&str, Routine>) -> f64 {
    let callee = |&(name, times): &(&str, f64)| {
        all.get(name)
            .map_or(0.0, |callee| times * total(callee, all))
    };
    routine.own + routine.callees.iter().map(callee).sum::<f64>()
}
