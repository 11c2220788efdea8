//! Gives a symbol the value that its printed name has in a frame. `docs/gas.md` lists the forms of
//! names.

use ferrosol_compare::Catalogue;
use ferrosol_compare::source_map::SourceRange;
use ferrosol_cost::{Symbol, SymbolKind};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::arguments::AbiParameters;
use crate::frame::{AuditedFrame, OutgoingFrame};
use crate::sites::SourceTexts;
use crate::variables::StateVariables;

/// Why a symbol has no value.
pub(crate) enum Unreadable {
    /// The name may be an argument's, but the ABI leaves out most functions of a library.
    NotInAbi,
    /// The name means nothing.
    Unknown,
}

/// The source text that a name points to.
#[derive(Clone, Copy)]
enum SitePattern<'a> {
    Anywhere,
    /// Text that starts at `FILE:LINE`.
    Line(&'a str),
    /// Exactly this text.
    Expression(&'a str),
    /// A call that has this text before its options and arguments.
    Callee(&'a str),
}

/// Reads the symbols of one frame's formula.
pub(crate) struct SymbolReader<'a> {
    catalogue: &'a Catalogue,
    sources: &'a SourceTexts,
    variables: &'a StateVariables,
    frame: &'a AuditedFrame,
    /// The outputs of the frame's contract.
    outputs: &'a Value,
    parameters: Option<AbiParameters>,
}

impl<'a> SymbolReader<'a> {
    pub(crate) fn new(
        catalogue: &'a Catalogue,
        sources: &'a SourceTexts,
        variables: &'a StateVariables,
        frame: &'a AuditedFrame,
    ) -> Self {
        let outputs = &catalogue.contracts[frame.contract].outputs;
        let parameters = AbiParameters::find(&outputs["abi"], &frame.function);
        SymbolReader {
            catalogue,
            sources,
            variables,
            frame,
            outputs,
            parameters,
        }
    }

    pub(crate) fn value(&self, symbol: &Symbol) -> Result<f64, Unreadable> {
        if let Some(value) = self.read(symbol) {
            return Ok(value);
        }
        let has_signature = self.frame.function.contains('(');
        if has_signature && self.parameters.is_none() && symbol.kind != SymbolKind::State {
            Err(Unreadable::NotInAbi)
        } else {
            Err(Unreadable::Unknown)
        }
    }

    fn read(&self, symbol: &Symbol) -> Option<f64> {
        let frame = self.frame;
        let name = symbol.value_name();
        match (name, split_qualifier(name)) {
            ("msg.data.length", _) => Some(frame.calldata.len() as f64),
            ("this.code.length", _) => Some(frame.code.len() as f64),
            ("returndata.length", _) => Some(frame.return_data_size),
            ("code.length", _) => Some(frame.other_code_size),
            ("memory.size", _) => Some(frame.memory_size as f64),
            (_, Some(("gas", SitePattern::Expression(text)))) => {
                Some(self.callee_gas(SitePattern::Callee(text)))
            }
            (_, Some(("gas", pattern))) => Some(self.callee_gas(pattern)),
            (_, Some(("iterations", pattern))) => Some(self.iterations(symbol, pattern)),
            (_, Some(("stored" | "length", pattern))) => Some(self.read_at(symbol, pattern)),
            (_, Some(("argument", SitePattern::Expression(path)))) => self.argument(path),
            (_, Some(("storage", SitePattern::Expression(path)))) => self.stored(path),
            (_, Some(("immutable", SitePattern::Expression(path)))) => self.immutable(symbol, path),
            _ => self.unqualified(symbol, name),
        }
    }

    /// A plain name is an argument, a state variable, or the length of an expression in storage.
    fn unqualified(&self, symbol: &Symbol, name: &str) -> Option<f64> {
        let variable = self
            .argument(name)
            .or_else(|| self.stored(name))
            .or_else(|| self.immutable(symbol, name));
        if variable.is_none() && name.ends_with(".length") && symbol.kind == SymbolKind::State {
            return Some(self.read_at(symbol, SitePattern::Expression(name)));
        }
        variable
    }

    fn argument(&self, path: &str) -> Option<f64> {
        let value = self
            .parameters
            .as_ref()?
            .value(&self.frame.calldata, path)?;
        Some(value.into())
    }

    fn stored(&self, path: &str) -> Option<f64> {
        Some(
            self.variables
                .stored(self.outputs, self.frame, path)?
                .into(),
        )
    }

    fn immutable(&self, symbol: &Symbol, path: &str) -> Option<f64> {
        if let Some(value) = self.variables.immutable(self.outputs, self.frame, path) {
            return Some(value.into());
        }
        let is_in_code = self.variables.is_length_of_code_data(self.outputs, path);
        is_in_code.then(|| self.largest_result(symbol))
    }

    /// No output of the compiler gives a loop's iterations, so the symbol lists the instructions
    /// that count them. They count only if the text that the name points to has run.
    fn iterations(&self, symbol: &Symbol, pattern: SitePattern) -> f64 {
        if !self.any_matches(&self.frame.sites, pattern) {
            return 0.0;
        }
        symbol
            .offsets
            .iter()
            .map(|offset| self.frame.watched[offset].runs)
            .sum()
    }

    /// Likewise, the symbol lists the instructions that read a part of a computed slot.
    fn read_at(&self, symbol: &Symbol, pattern: SitePattern) -> f64 {
        if self.any_matches(&self.frame.reading_sites, pattern) {
            self.largest_result(symbol)
        } else {
            0.0
        }
    }

    fn largest_result(&self, symbol: &Symbol) -> f64 {
        let results = symbol
            .offsets
            .iter()
            .map(|offset| self.frame.watched[offset].largest_result);
        results.fold(0.0, f64::max)
    }

    fn any_matches(&self, sites: &FxHashSet<SourceRange>, pattern: SitePattern) -> bool {
        sites.iter().any(|&site| self.matches(Some(site), pattern))
    }

    fn matches(&self, site: Option<SourceRange>, pattern: SitePattern) -> bool {
        match (pattern, site) {
            (SitePattern::Anywhere, _) => true,
            (_, None) => false,
            (SitePattern::Line(line), Some(site)) => self.sources.starts_at(site, line),
            (SitePattern::Expression(text), Some(site)) => self.sources.text(site) == text,
            (SitePattern::Callee(text), Some(site)) => {
                let rest = self.sources.text(site).strip_prefix(text);
                rest.is_some_and(|rest| rest.trim_start().starts_with(['(', '{']))
            }
        }
    }

    /// The gas of the most expensive call that the frame has made at matching text.
    fn callee_gas(&self, pattern: SitePattern) -> f64 {
        let mut largest = 0;
        for call in &self.frame.outgoing {
            if let SitePattern::Callee(text) = pattern
                && self.calls_another_function(call, text)
            {
                continue;
            }
            if self.matches(call.site, pattern) {
                largest = largest.max(call.gas);
            }
        }
        largest as f64
    }

    /// Whether `text` names a function whose selector the call does not have. The source map has no
    /// part in this, so a name that is wrong because the map is wrong still fails the audit.
    fn calls_another_function(&self, call: &OutgoingFrame, text: &str) -> bool {
        let member = text.rsplit('.').next().unwrap_or(text);
        if ["call", "delegatecall", "staticcall"].contains(&member) || call.calldata.is_empty() {
            return false;
        }
        let contracts = self.catalogue.contracts.iter();
        let candidates: Vec<&Value> = contracts
            .flat_map(|contract| contract.selectors())
            .filter(|(signature, _)| signature.split('(').next() == Some(member))
            .map(|(_, selector)| selector)
            .collect();
        let selector = const_hex::encode(call.calldata.get(..4).unwrap_or_default());
        !candidates.is_empty() && candidates.iter().all(|&known| *known != selector)
    }
}

/// Splits `what@FILE:LINE`, `what@anywhere` or `what(expression)`.
fn split_qualifier(name: &str) -> Option<(&str, SitePattern<'_>)> {
    match name.split_once('@') {
        Some((what, "anywhere")) => Some((what, SitePattern::Anywhere)),
        // The compiler's own libraries are in no source map, so their lines cannot be checked.
        Some((what, line)) if line.starts_with("std.") => Some((what, SitePattern::Anywhere)),
        Some((what, line)) => Some((what, SitePattern::Line(line))),
        None => {
            let (what, text) = name.strip_suffix(')')?.split_once('(')?;
            Some((what, SitePattern::Expression(text)))
        }
    }
}
