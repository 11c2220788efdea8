//! Gives a symbol the value that its printed name has in a frame. `docs/gas.md` lists the forms of names.

use ferrosol_cost::{Symbol, SymbolKind};
use rustc_hash::FxHashSet;

use super::arguments::Parameters;
use super::sites::Site;
use super::{Audit, Callee, Frame};

pub(super) enum Unreadable {
    /// The name may be an argument's, but the ABI leaves out most functions of a library.
    NotInAbi,
    Unknown,
}

/// The source text that a name points to.
#[derive(Clone, Copy)]
enum Where<'n> {
    Anywhere,
    /// `FILE:LINE`.
    Line(&'n str),
    Expression(&'n str),
    /// The text of a call before its options and arguments.
    Callee(&'n str),
}

impl Audit {
    pub(super) fn value(&self, frame: &Frame, symbol: &Symbol) -> Result<f64, Unreadable> {
        let name = symbol.value_name();
        let outputs = &self.catalogue.contracts[frame.contract].1;
        let parameters = Parameters::find(&outputs["abi"], &frame.function);
        let argument = |path| {
            parameters
                .as_ref()?
                .value(&frame.calldata, path)
                .map(f64::from)
        };
        let stored = |path| {
            self.declarations
                .stored(outputs, frame, path)
                .map(f64::from)
        };

        // No table has the rounds of a loop or a part of a computed slot. The formula lists the instructions that show
        // them, and these count only if the text that the name points to has run.
        let watched = || symbol.offsets.iter().map(|offset| frame.watched[offset]);
        let largest_result = || watched().map(|seen| seen.1).fold(0.0, f64::max);
        let if_reached = |sites: &FxHashSet<Site>, place: Where, value: f64| {
            if sites.iter().any(|&site| self.is_at(Some(site), place)) {
                value
            } else {
                0.0
            }
        };
        let read_at = |place| if_reached(&frame.reading_sites, place, largest_result());
        let immutable = |path| match self.declarations.immutable(outputs, frame, path) {
            Some(value) => Some(f64::from(value)),
            None => self
                .declarations
                .is_length_of_code_data(outputs, path)
                .then(largest_result),
        };

        let value = match (name, parse(name)) {
            ("msg.data.length", _) => Some(frame.calldata.len() as f64),
            ("this.code.length", _) => Some(frame.code.len() as f64),
            ("returndata.length", _) => Some(frame.return_data_size),
            ("code.length", _) => Some(frame.other_code_size),
            ("memory.size", _) => Some(frame.memory_size as f64),
            (_, Some(("gas", Where::Expression(text)))) => {
                Some(self.callee_gas(frame, Where::Callee(text)))
            }
            (_, Some(("gas", place))) => Some(self.callee_gas(frame, place)),
            (_, Some(("iterations", place))) => Some(if_reached(
                &frame.sites,
                place,
                watched().map(|seen| seen.0).sum(),
            )),
            (_, Some(("stored" | "length", place))) => Some(read_at(place)),
            (_, Some(("argument", Where::Expression(path)))) => argument(path),
            (_, Some(("storage", Where::Expression(path)))) => stored(path),
            (_, Some(("immutable", Where::Expression(path)))) => immutable(path),
            _ => argument(name)
                .or_else(|| stored(name))
                .or_else(|| immutable(name))
                .or_else(|| {
                    let is_expression =
                        name.ends_with(".length") && symbol.kind == SymbolKind::State;
                    is_expression.then(|| read_at(Where::Expression(name)))
                }),
        };
        let is_left_out = parameters.is_none()
            && frame.function.contains('(')
            && symbol.kind != SymbolKind::State;
        value.ok_or(if is_left_out {
            Unreadable::NotInAbi
        } else {
            Unreadable::Unknown
        })
    }

    fn is_at(&self, site: Option<Site>, place: Where) -> bool {
        match (place, site) {
            (Where::Anywhere, _) => true,
            (_, None) => false,
            (Where::Line(line), Some(site)) => self.sources.is_at(site, line),
            (Where::Expression(text), Some(site)) => self.sources.text(site) == text,
            (Where::Callee(text), Some(site)) => {
                let opens_call = |rest: &str| rest.trim_start().starts_with(['(', '{']);
                self.sources
                    .text(site)
                    .strip_prefix(text)
                    .is_some_and(opens_call)
            }
        }
    }

    fn callee_gas(&self, frame: &Frame, place: Where) -> f64 {
        let is_named = |callee: &&Callee| {
            let is_other =
                matches!(place, Where::Callee(text) if self.calls_another_function(callee, text));
            self.is_at(callee.site, place) && !is_other
        };
        frame
            .callees
            .iter()
            .filter(is_named)
            .map(|callee| callee.gas)
            .max()
            .unwrap_or(0) as f64
    }

    /// Whether the text names a function and the calldata does not have its selector. The source map has no part in
    /// this, so a name that is wrong because the map is wrong still fails.
    fn calls_another_function(&self, callee: &Callee, text: &str) -> bool {
        let member = text.rsplit('.').next().unwrap_or(text);
        if ["call", "delegatecall", "staticcall"].contains(&member) || callee.calldata.is_empty() {
            return false;
        }
        let contracts = self.catalogue.contracts.iter();
        let functions = contracts
            .filter_map(|it| it.1["evm"]["methodIdentifiers"].as_object())
            .flatten();
        let selectors: Vec<_> = functions
            .filter(|it| it.0.split('(').next() == Some(member))
            .map(|it| it.1)
            .collect();
        let selector = const_hex::encode(callee.calldata.get(..4).unwrap_or_default());
        !selectors.is_empty() && !selectors.into_iter().any(|known| *known == selector)
    }
}

/// Splits `what@FILE:LINE`, `what@anywhere` or `what(expression)`.
fn parse(name: &str) -> Option<(&str, Where<'_>)> {
    match name.split_once('@') {
        Some((what, "anywhere")) => Some((what, Where::Anywhere)),
        // The compiler's own libraries are in no source map, so their lines cannot be checked.
        Some((what, line)) if line.starts_with("std.") => Some((what, Where::Anywhere)),
        Some((what, line)) => Some((what, Where::Line(line))),
        None => name
            .strip_suffix(')')?
            .split_once('(')
            .map(|(what, text)| (what, Where::Expression(text))),
    }
}
