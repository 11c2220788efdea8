//! Checks each frame of a transaction against the gas formula of the function that it runs.
//!
//! Each symbol of a formula gets its value from its printed name, as a reader would give it: from
//! the calldata and the ABI, from the storage layout, or from what ran at the source text that it
//! names. A name that describes nothing in the frame is zero, and one that cannot be read is an
//! error. So a wrong name fails the audit just as a wrong number does.

mod arguments;
mod frame;
mod names;
mod sites;
mod variables;

use std::rc::Rc;

use ferrosol_chain::{Observer, TraceStep};
use ferrosol_compare::{Catalogue, CodeIdentity};
use ferrosol_cost::GasFormulas;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::frame::{AuditedFrame, OutgoingFrame};
use crate::names::{SymbolReader, Unreadable};
use crate::sites::{SiteMap, SourceTexts};
use crate::variables::StateVariables;

/// The gas for each byte of deployed code. A constructor's formula leaves it out.
const DEPOSIT_PER_BYTE: u64 = 200;

/// An observer that holds all the code of one compilation to its formulas.
pub struct GasAudit {
    catalogue: Catalogue,
    sources: SourceTexts,
    variables: StateVariables,
    /// The formulas of each contract in the catalogue.
    formulas: Vec<Option<GasFormulas>>,
    site_maps: FxHashMap<CodeIdentity, Rc<SiteMap>>,
    open_frames: Vec<OpenFrame>,
    /// For each frame that had a formula, the formula's value divided by the gas used.
    pub ratios: Vec<f64>,
    /// A description of each frame that used more than its formula, or has a meaningless symbol.
    pub excesses: Vec<String>,
}

struct OpenFrame {
    /// `None` for a creation.
    calldata: Option<Vec<u8>>,
    /// `None` for code that has no formula.
    audited: Option<AuditedFrame>,
}

impl GasAudit {
    /// The outputs that [`GasAudit::new`] needs, for each contract and for each file.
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

    /// The `outputSelection` that asks for [`GasAudit::OUTPUTS`].
    pub fn selection() -> Value {
        json!({ "*": { "*": GasAudit::OUTPUTS, "": ["ast"] } })
    }

    /// Takes a Standard JSON request, for its sources, and the answer to it.
    pub fn new(request: &Value, output: &Value) -> GasAudit {
        let catalogue = Catalogue::new(output);
        let mut formulas = Vec::new();
        for contract in &catalogue.contracts {
            formulas.push(GasFormulas::deserialize(&contract.outputs["evm"]["gasFormulas"]).ok());
        }
        GasAudit {
            catalogue,
            sources: SourceTexts::new(request, output),
            variables: StateVariables::new(output),
            formulas,
            site_maps: FxHashMap::default(),
            open_frames: Vec::new(),
            ratios: Vec::new(),
            excesses: Vec::new(),
        }
    }

    /// Finds the formula for a frame. Returns `None` for unknown code, or a function without one.
    fn begin_audit(&mut self, code: &[u8], calldata: Option<&[u8]>) -> Option<AuditedFrame> {
        let identity = self.catalogue.identify(code)?;
        if identity.is_creation != calldata.is_none() {
            return None;
        }
        let contract = &self.catalogue.contracts[identity.contract];
        let formulas = self.formulas[identity.contract].as_ref()?;
        let function = match calldata {
            None => "constructor",
            Some([]) if formulas.external.contains_key("receive") => "receive",
            Some(calldata) => contract.function(calldata).unwrap_or("fallback"),
        };
        let bound = match calldata {
            None => formulas.creation.as_ref()?,
            Some(_) => formulas.external.get(function)?,
        };
        let formula = bound.formula()?.clone();

        let site_map = self.site_maps.entry(identity).or_insert_with(|| {
            let source_map = contract.code_outputs(identity.is_creation)["sourceMap"].as_str();
            Rc::new(self.sources.site_map(code, source_map.unwrap_or_default()))
        });
        Some(AuditedFrame::new(
            identity.contract,
            function,
            formula,
            code,
            calldata.unwrap_or_default(),
            site_map.clone(),
        ))
    }

    /// Evaluates the formula of a frame that has ended, and compares it with the gas used.
    fn check(&mut self, frame: &AuditedFrame, used: f64) {
        let contract = &self.catalogue.contracts[frame.contract];
        let title = format!("{} {}", contract.name, frame.function);
        let reader = SymbolReader::new(&self.catalogue, &self.sources, &self.variables, frame);

        let mut values: FxHashMap<&str, f64> = FxHashMap::default();
        let mut listing = String::new();
        for symbol in &frame.formula.symbols {
            let name = &symbol.name;
            match reader.value(symbol) {
                Ok(value) => {
                    values.insert(name, value);
                    listing += &format!(", {name} = {value}");
                }
                Err(Unreadable::NotInAbi) => return,
                Err(Unreadable::Unknown) => {
                    self.excesses.push(format!(
                        "{title} has the symbol `{name}`, which names nothing"
                    ));
                    return;
                }
            }
        }

        let limit = frame.formula.at(|symbol| values[&*symbol.name]);
        self.ratios.push(limit / used);
        if used > limit {
            let formula = &frame.formula.text;
            self.excesses.push(format!(
                "{title} takes {used}, and not at most {limit}: {formula}{listing}"
            ));
        }
    }

    fn current_frame(&mut self) -> Option<&mut AuditedFrame> {
        self.open_frames.last_mut()?.audited.as_mut()
    }
}

impl Observer for GasAudit {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        self.open_frames.push(OpenFrame {
            calldata: calldata.map(<[u8]>::to_vec),
            audited: None,
        });
    }

    fn start(&mut self, code: &[u8]) {
        let mut frame = self.open_frames.pop().expect("a frame has begun");
        frame.audited = self.begin_audit(code, frame.calldata.as_deref());
        self.open_frames.push(frame);
    }

    fn step(&mut self, step: TraceStep) {
        if let Some(frame) = self.current_frame() {
            frame.observe(&step);
        }
    }

    fn leave(&mut self, gas: u64, output: Option<&[u8]>, is_exceptional: bool) {
        let frame = self.open_frames.pop().expect("a frame has begun");

        // An exceptional halt takes all the gas that there is, which no formula bounds.
        if !is_exceptional && let Some(audited) = &frame.audited {
            let deposit = match (&frame.calldata, output) {
                (None, Some(deployed)) => DEPOSIT_PER_BYTE * deployed.len() as u64,
                _ => 0,
            };
            self.check(audited, (gas - deposit) as f64);
        }
        if let Some(caller) = self.current_frame() {
            caller.outgoing.push(OutgoingFrame {
                site: caller.tracker.site(),
                calldata: frame.calldata.unwrap_or_default(),
                gas,
            });
        }
    }
}
