//! Counts the instructions in LLVM's assembly by the block of the IR that they come from.
//!
//! A call to a routine adds all of that routine's instructions. This is an estimate: LLVM moves code between blocks,
//! and a routine may skip some of its own.

use std::collections::BTreeMap;

/// The routines whose loops run about so often. What others run depends on a length, and is priced by that.
const ROUNDS: [(&str, f64); 3] = [("permute", 24.0), ("divide", 8.0), ("evm.exp", 64.0)];

#[derive(Default)]
struct Routine<'a> {
    own: f64,
    /// Each with how often it is called.
    callees: Vec<(&'a str, f64)>,
}

pub(crate) fn by_block(assembly: &str, block_count: usize) -> Vec<f64> {
    let (mut routines, mut blocks) = (BTreeMap::new(), Vec::new());
    blocks.resize_with(block_count + 1, Routine::default);
    let (mut name, mut line, mut depth) = ("", None, 0);
    for text in assembly.lines() {
        let mut words = text.split('#').next().unwrap_or_default().split_whitespace();
        match words.next() {
            Some(".functype") => (name, line) = (words.next().unwrap_or_default(), None),
            Some(".loc") => line = words.nth(1).and_then(|number| number.parse::<usize>().ok()),
            Some(word) if text.starts_with('\t') && !word.starts_with('.') => {
                depth += i32::from(word == "loop") - i32::from(word == "end_loop");
                let times = ROUNDS.iter().find(|entry| entry.0 == name && depth > 0).map_or(1.0, |entry| entry.1);
                let owner: &mut Routine = match line {
                    Some(line) => &mut blocks[line],
                    None => routines.entry(name).or_default(),
                };
                owner.own += if word == "block" || word.starts_with("end_") { 0.0 } else { times };
                owner.callees.extend(words.next().filter(|_| word == "call").map(|callee| (callee, times)));
            }
            _ => {}
        }
    }
    routines.retain(|name, _| !name.starts_with("fn."));
    blocks[1..].iter().map(|block| total(block, &routines)).collect()
}

/// No routine is recursive.
fn total(routine: &Routine, all: &BTreeMap<&str, Routine>) -> f64 {
    let callee = |&(name, times): &(&str, f64)| all.get(name).map_or(0.0, |callee| times * total(callee, all));
    routine.own + routine.callees.iter().map(callee).sum::<f64>()
}
