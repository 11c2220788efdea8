//! Holds each frame of a transaction to the gas formula of the function that it runs.
//!
//! Each symbol gets its value from its printed name, as a reader of the formula would give it: from the calldata and
//! the ABI, from the storage layout, or from what ran at the source text that it names. A name that describes nothing
//! in the frame is zero, and one that cannot be read is an error. So a wrong name fails the audit as a wrong number does.

mod arguments;
mod names;
mod sites;
mod variables;

use std::rc::Rc;

use ferrosol_chain::{Observer, Step};
use ferrosol_cost::{Formula, GasFormulas};
use ferrosol_target::{Opcode, U256};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::{Value, json};

use self::sites::{Site, Sources, Tracker};
use self::variables::Declarations;
use crate::Catalogue;

const DEPOSIT_PER_BYTE: u64 = 200;

pub struct Audit {
    catalogue: Catalogue,
    sources: Sources,
    declarations: Declarations,
    formulas: Vec<Option<GasFormulas>>,
    /// By contract, and by whether it is the creation code.
    source_maps: FxHashMap<(usize, bool), Rc<sites::Map>>,
    /// `None` for code that has no formula.
    frames: Vec<(Option<Vec<u8>>, Option<Frame>)>,
    /// For each frame that had a formula, that formula's value over the gas used.
    pub ratios: Vec<f64>,
    /// A description of each frame that used more, or whose formula has a name that means nothing.
    pub excesses: Vec<String>,
}

/// What is being run, and what has been seen of it.
struct Frame {
    contract: usize,
    function: String,
    formula: Formula,
    calldata: Vec<u8>,
    code: Vec<u8>,
    tracker: Tracker,
    /// The word on top of the stack, which the next instruction takes first.
    top: U256,
    memory_size: usize,
    return_data_size: f64,
    other_code_size: f64,
    /// Each slot that was read, with each content that it had.
    slots: FxHashSet<(U256, U256)>,
    /// The sites that have run, and those of them that have read storage.
    sites: FxHashSet<Site>,
    reading_sites: FxHashSet<Site>,
    callees: Vec<Callee>,
    /// For the instructions that the formula lists: how often each has run, and its largest result.
    watched: FxHashMap<u32, (f64, f64)>,
}

struct Callee {
    site: Option<Site>,
    calldata: Vec<u8>,
    gas: u64,
}

impl Audit {
    /// What an answer must have, for each contract and for each file.
    pub const OUTPUTS: [&str; 11] = [
        "abi",
        "ast",
        "evm.bytecode.linkReferences",
        "evm.bytecode.object",
        "evm.bytecode.sourceMap",
        "evm.deployedBytecode.immutableReferences",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.gasFormulas",
        "evm.methodIdentifiers",
        "storageLayout",
    ];

    /// The `outputSelection` that asks for those.
    pub fn selection() -> Value {
        json!({ "*": { "*": Audit::OUTPUTS, "": ["ast"] } })
    }

    /// Takes a request in Standard JSON, for its sources, and the answer.
    pub fn new(request: &Value, output: &Value) -> Audit {
        let catalogue = Catalogue::new(output);
        let formulas = catalogue
            .contracts
            .iter()
            .map(|it| GasFormulas::deserialize(&it.1["evm"]["gasFormulas"]).ok());
        Audit {
            formulas: formulas.collect(),
            catalogue,
            sources: Sources::new(request, output),
            declarations: Declarations::new(output),
            source_maps: FxHashMap::default(),
            frames: Vec::new(),
            ratios: Vec::new(),
            excesses: Vec::new(),
        }
    }

    fn frame(&mut self, code: &[u8], calldata: Option<&[u8]>) -> Option<Frame> {
        let found = self
            .catalogue
            .find(code)
            .filter(|found| found.is_creation == calldata.is_none())?;
        let formulas = self.formulas[found.contract].as_ref()?;
        let function = match calldata {
            None => "constructor",
            Some([]) if formulas.external.contains_key("receive") => "receive",
            Some(calldata) => self
                .catalogue
                .function(found.contract, calldata)
                .unwrap_or("fallback"),
        };
        let bound = if found.is_creation {
            formulas.creation.as_ref()?
        } else {
            formulas.external.get(function)?
        };
        let formula = bound.formula()?.clone();
        let source_map = self
            .source_maps
            .entry((found.contract, found.is_creation))
            .or_insert_with(|| {
                let kind = if found.is_creation {
                    "bytecode"
                } else {
                    "deployedBytecode"
                };
                let text = &self.catalogue.contracts[found.contract].1["evm"][kind]["sourceMap"];
                Rc::new(self.sources.map(code, text.as_str().unwrap_or_default()))
            });
        Some(Frame {
            contract: found.contract,
            function: function.to_owned(),
            watched: formula
                .symbols
                .iter()
                .flat_map(|it| &it.offsets)
                .map(|&offset| (offset, (0.0, 0.0)))
                .collect(),
            formula,
            calldata: calldata.unwrap_or_default().to_vec(),
            code: code.to_vec(),
            tracker: Tracker::new(source_map.clone()),
            top: U256::ZERO,
            memory_size: 0,
            return_data_size: 0.0,
            other_code_size: 0.0,
            slots: FxHashSet::default(),
            sites: FxHashSet::default(),
            reading_sites: FxHashSet::default(),
            callees: Vec::new(),
        })
    }

    fn check(&mut self, frame: &Frame, used: f64) {
        let name = format!(
            "{} {}",
            self.catalogue.contracts[frame.contract].0, frame.function
        );
        let mut values: FxHashMap<&str, f64> = FxHashMap::default();
        for symbol in &frame.formula.symbols {
            match self.value(frame, symbol) {
                Ok(value) => _ = values.insert(&symbol.name, value),
                Err(names::Unreadable::NotInAbi) => return,
                Err(names::Unreadable::Unknown) => {
                    return self.excesses.push(format!(
                        "{name} has the symbol `{}`, which names nothing",
                        symbol.name
                    ));
                }
            }
        }
        let most = frame.formula.at(|symbol| values[&*symbol.name]);
        self.ratios.push(most / used);
        if used > most {
            let given: String = frame
                .formula
                .symbols
                .iter()
                .map(|it| format!(", {} = {}", it.name, values[&*it.name]))
                .collect();
            self.excesses.push(format!(
                "{name} takes {used}, and not at most {most}: {}{given}",
                frame.formula.text
            ));
        }
    }
}

impl Observer for Audit {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        self.frames.push((calldata.map(<[u8]>::to_vec), None));
    }

    fn start(&mut self, code: &[u8]) {
        let (calldata, _) = self.frames.pop().expect("a frame has begun");
        let frame = self.frame(code, calldata.as_deref());
        self.frames.push((calldata, frame));
    }

    fn step(&mut self, step: Step) {
        let Some((_, Some(frame))) = self.frames.last_mut() else {
            return;
        };
        let result = step.stack.last().copied().unwrap_or_default();
        let site = frame.tracker.step(step.offset);
        frame.sites.extend(site);
        match Opcode::from_byte(step.opcode) {
            Some(Opcode::ReturnDataSize) => {
                frame.return_data_size = frame.return_data_size.max(result.into())
            }
            Some(Opcode::ExtCodeSize) => {
                frame.other_code_size = frame.other_code_size.max(result.into())
            }
            Some(Opcode::SLoad) => {
                frame.slots.insert((frame.top, result));
                frame.reading_sites.extend(site);
            }
            Some(Opcode::TLoad) => frame.reading_sites.extend(site),
            // A member of a packed slot may be cut from a word that was loaded for another.
            Some(Opcode::And | Opcode::Shr | Opcode::Div)
                if frame.watched.contains_key(&(step.offset as u32)) =>
            {
                frame.reading_sites.extend(site);
            }
            _ => {}
        }
        if let Some((visits, most)) = frame.watched.get_mut(&(step.offset as u32)) {
            *visits += 1.0;
            *most = most.max(result.into());
        }
        frame.top = result;
        frame.memory_size = step.memory.len();
    }

    fn leave(&mut self, gas: u64, output: Option<&[u8]>, is_exceptional: bool) {
        let (calldata, frame) = self.frames.pop().expect("a frame has begun");
        if !is_exceptional && let Some(frame) = frame {
            let is_creation = calldata.is_none();
            let deployed = if is_creation {
                output.unwrap_or_default()
            } else {
                &[]
            };
            self.check(
                &frame,
                (gas - DEPOSIT_PER_BYTE * deployed.len() as u64) as f64,
            );
        }
        if let Some((_, Some(caller))) = self.frames.last_mut() {
            caller.callees.push(Callee {
                site: caller.tracker.site(),
                calldata: calldata.unwrap_or_default(),
                gas,
            });
        }
    }
}
