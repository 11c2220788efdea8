//! Holds each frame of a transaction to the gas formula of the function that it runs.
//!
//! Each symbol takes the largest value that the frame shows at the symbol's instructions.

use ferrosol_chain::{Observer, Step};
use ferrosol_cost::{Formula, GasFormulas, SymbolKind};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::Catalogue;

const DEPOSIT_PER_BYTE: u64 = 200;

pub struct Audit {
    catalogue: Catalogue,
    formulas: Vec<Option<GasFormulas>>,
    frames: Vec<Frame>,
    /// For each frame that had a formula, that formula's value over the gas used.
    pub ratios: Vec<f64>,
    /// A description of each frame that used more.
    pub excesses: Vec<String>,
}

#[derive(Default)]
struct Frame {
    calldata: Option<Vec<u8>>,
    subject: Option<(String, Formula)>,
    /// By offset: the visits, and the largest result or callee's gas.
    seen: FxHashMap<u32, (f64, f64)>,
    offset: u32,
    memory: usize,
}

impl Audit {
    /// What an answer must have.
    pub const OUTPUTS: [&str; 5] = [
        "evm.bytecode.object",
        "evm.bytecode.linkReferences",
        "evm.deployedBytecode.object",
        "evm.gasFormulas",
        "evm.methodIdentifiers",
    ];

    pub fn new(output: &Value) -> Audit {
        let catalogue = Catalogue::new(output);
        let formulas = catalogue.contracts.iter().map(|it| GasFormulas::deserialize(&it.1["evm"]["gasFormulas"]).ok());
        Audit { formulas: formulas.collect(), catalogue, frames: Vec::new(), ratios: Vec::new(), excesses: Vec::new() }
    }

    fn subject(&mut self, code: &[u8], calldata: Option<&[u8]>) -> Option<(String, Formula)> {
        let found = self.catalogue.find(code).filter(|found| found.is_creation == calldata.is_none())?;
        let formulas = self.formulas[found.contract].as_ref()?;
        let name = match calldata {
            None => "constructor",
            Some([]) if formulas.external.contains_key("receive") => "receive",
            Some(calldata) => self.catalogue.function(found.contract, calldata).unwrap_or("fallback"),
        };
        let bound = if found.is_creation { formulas.creation.as_ref()? } else { formulas.external.get(name)? };
        Some((format!("{} {name}", self.catalogue.contracts[found.contract].0), bound.formula()?.clone()))
    }
}

impl Observer for Audit {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        self.frames.push(Frame { calldata: calldata.map(<[u8]>::to_vec), ..Frame::default() });
    }

    fn start(&mut self, code: &[u8]) {
        let mut frame = self.frames.pop().expect("a frame has begun");
        frame.subject = self.subject(code, frame.calldata.as_deref());
        let symbols = frame.subject.iter().flat_map(|subject| &subject.1.symbols);
        frame.seen = symbols.flat_map(|symbol| &symbol.offsets).map(|&offset| (offset, (0.0, 0.0))).collect();
        self.frames.push(frame);
    }

    fn step(&mut self, step: Step) {
        let frame = self.frames.last_mut().expect("a frame has begun");
        (frame.offset, frame.memory) = (step.offset as u32, step.memory.len());
        if let Some((visits, most)) = frame.seen.get_mut(&frame.offset) {
            let result = step.stack.last().filter(|_| step.opcode < ferrosol_target::Opcode::Create as u8);
            (*visits, *most) = (*visits + 1.0, result.map_or(*most, |word| most.max(word.into())));
        }
    }

    fn leave(&mut self, gas: u64, output: Option<&[u8]>, is_exceptional: bool) {
        let frame = self.frames.pop().expect("a frame has begun");
        if let Some(call) = self.frames.last_mut().and_then(|caller| caller.seen.get_mut(&caller.offset)) {
            call.1 = call.1.max(gas as f64);
        }
        let Some((name, formula)) = frame.subject.as_ref().filter(|_| !is_exceptional) else { return };
        let value = |symbol: &ferrosol_cost::Symbol| {
            let seen = symbol.offsets.iter().map(|offset| frame.seen[offset]);
            match symbol.kind {
                SymbolKind::Memory => frame.memory as f64,
                SymbolKind::Iterations => seen.map(|seen| seen.0).sum(),
                _ => seen.map(|seen| seen.1).fold(0.0, f64::max),
            }
        };
        let deposit =
            output.filter(|_| frame.calldata.is_none()).map_or(0, |code| DEPOSIT_PER_BYTE * code.len() as u64);
        let (most, used) = (formula.at(value), (gas - deposit) as f64);
        self.ratios.push(most / used);
        if used > most {
            let values: String = formula.symbols.iter().map(|it| format!(", {} = {}", it.name, value(it))).collect();
            self.excesses.push(format!("{name} takes {used}, and not at most {most}: {}{values}", formula.text));
        }
    }
}
