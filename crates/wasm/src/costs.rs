//! Prices the instructions in LLVM's assembly text by the block of the IR that they come from.
//!
//! The unit is Nitro's gas on Stylus. On Ewasm, each instruction counts as one. An instruction
//! belongs to the block whose number is its debug line (see `debug_lines`), and a call to a routine
//! adds the price of that whole routine. This is an estimate: LLVM moves code between blocks, and a
//! routine may skip some of its own.

use std::collections::BTreeMap;

use crate::Host;
use crate::nitro::prices;

/// The routines whose loops have a typical number of iterations. The loops of other routines depend
/// on a length, which the gas analysis prices by itself, so they are counted once.
const TYPICAL_ITERATIONS: [(&str, f64); 3] =
    [("permute", 24.0), ("divide", 8.0), ("evm.exp", 64.0)];
/// The routines whose calls are seldom taken, and so are not counted.
const RARE_ROUTINES: [&str; 4] = ["host.halt", "reserve", "expand", "grow_frames"];

/// The cost of a routine, or of the code of one IR block.
#[derive(Default)]
struct CodeCost<'a> {
    /// The price of its own instructions.
    own: f64,
    calls: Vec<CountedCall<'a>>,
}

struct CountedCall<'a> {
    callee: &'a str,
    /// How often the call runs each time the code that has it does.
    frequency: f64,
}

/// The state of the scan over the assembly text.
struct AssemblyScanner<'a> {
    host: Host,
    routines: BTreeMap<&'a str, CodeCost<'a>>,
    /// By debug line. Line zero collects the code that belongs to no block.
    blocks: Vec<CodeCost<'a>>,
    /// The function that the scan is in.
    function: &'a str,
    /// The current debug line. The runtime's routines have none.
    debug_line: Option<usize>,
    loop_depth: i32,
}

/// Returns the cost of each of the module's `block_count` blocks, in order.
pub(crate) fn by_block(assembly: &str, block_count: usize, host: Host) -> Vec<f64> {
    let mut scanner = AssemblyScanner {
        host,
        routines: BTreeMap::new(),
        blocks: (0..=block_count).map(|_| CodeCost::default()).collect(),
        function: "",
        debug_line: None,
        loop_depth: 0,
    };
    for line in assembly.lines() {
        scanner.scan_line(line);
    }

    // The gas analysis follows calls to the program's own functions by itself.
    let mut routines = scanner.routines;
    routines.retain(|name, _| !name.starts_with("fn."));
    scanner.blocks[1..]
        .iter()
        .map(|block| block.total(&routines))
        .collect()
}

impl<'a> AssemblyScanner<'a> {
    fn scan_line(&mut self, line: &'a str) {
        let without_comment = line.split('#').next().unwrap_or_default();
        let mut words = without_comment.split_whitespace();
        match words.next() {
            Some(".functype") => {
                self.function = words.next().unwrap_or_default();
                self.debug_line = None;
            }
            // The operands are the number of a file, a line and a column.
            Some(".loc") => self.debug_line = words.nth(1).and_then(|line| line.parse().ok()),
            Some(mnemonic) if line.starts_with('\t') && !mnemonic.starts_with('.') => {
                let callee = match mnemonic {
                    "call" => words.next(),
                    _ => None,
                };
                let comma_count = without_comment.matches(',').count();
                self.count_instruction(mnemonic, callee, comma_count as u64);
            }
            _ => {}
        }
    }

    /// `table_labels` is the number of labels of a `br_table`, without its default.
    fn count_instruction(&mut self, mnemonic: &str, callee: Option<&'a str>, table_labels: u64) {
        match mnemonic {
            "loop" => self.loop_depth += 1,
            "end_loop" => self.loop_depth -= 1,
            _ => {}
        }
        if callee.is_some_and(|callee| RARE_ROUTINES.contains(&callee)) {
            return;
        }

        let frequency = self.frequency();
        let price = match self.host {
            // These only delimit structured control flow, and do nothing when they run.
            Host::Ewasm if mnemonic == "block" || mnemonic.starts_with("end_") => 0.0,
            Host::Ewasm => 1.0,
            Host::Stylus => stylus_gas(mnemonic, callee, table_labels),
        };
        let owner = match self.debug_line {
            Some(line) => &mut self.blocks[line],
            None => self.routines.entry(self.function).or_default(),
        };
        owner.own += frequency * price;
        if let Some(callee) = callee {
            owner.calls.push(CountedCall { callee, frequency });
        }
    }

    /// How often the current instruction is taken to run in one call of its function.
    fn frequency(&self) -> f64 {
        for (routine, iterations) in TYPICAL_ITERATIONS {
            if routine == self.function && self.loop_depth > 0 {
                return iterations;
            }
        }
        1.0
    }
}

impl CodeCost<'_> {
    /// The cost with that of the routines that it calls. None of those is recursive.
    fn total(&self, routines: &BTreeMap<&str, CodeCost>) -> f64 {
        let call_cost = |call: &CountedCall| match routines.get(call.callee) {
            Some(callee) => call.frequency * callee.total(routines),
            None => 0.0,
        };
        self.own + self.calls.iter().map(call_cost).sum::<f64>()
    }
}

/// The gas of one instruction, with that of the metering after it and of a host function it calls.
fn stylus_gas(mnemonic: &str, callee: Option<&str>, table_labels: u64) -> f64 {
    // Some of LLVM's mnemonics are more specific than the standard ones.
    let name = match mnemonic {
        "i32.select" | "i64.select" => "select".to_owned(),
        _ if mnemonic.starts_with("end_") => "end".to_owned(),
        _ => mnemonic.replace('.', "_"),
    };
    let mut ink =
        prices::instruction_ink(&name, table_labels).expect("the module has been activated");
    if prices::ends_block(&name) {
        ink += prices::BLOCK_INK;
    }
    ink += callee.and_then(prices::hostio_ink).unwrap_or(0);
    ink as f64 / prices::INK_PER_GAS as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_pays_for_its_instructions_and_for_the_routines_that_it_calls() {
        let assembly = [
            "\t.functype\tentry () -> ()",
            "\t.loc\t1 1 0",
            "\ti32.const\t0 # one instruction",
            "\tcall\thost.halt",
            "\t.loc\t1 2 0",
            "\tcall\tdivide",
            "\tend_function",
            "\t.functype\tdivide () -> ()",
            "\tloop",
            "\ti64.sub",
            "\tend_loop",
            "\tend_function",
        ];
        // The second block has the call, and eight iterations of two instructions.
        assert_eq!(by_block(&assembly.join("\n"), 2, Host::Ewasm), [1.0, 17.0]);
    }
}
