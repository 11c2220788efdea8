//! The outputs that tell what a contract's code costs to run.
//!
//! The crate `ferrosol_cost` analyzes the code. This module tells it the contract's entry points
//! and the shapes of their parameters, so that its formulas are written in the contract's names.

mod names;

use std::collections::BTreeMap;

use ferrosol_artifacts::abi;
use ferrosol_cost::{AbiShape, Bound, EntryPoint, GasAnalysis, GasFormulas, GasSchedule};
use ferrosol_ir::SymbolId;
use ferrosol_lower::LateBoundSymbol;
use ferrosol_sema::hir::{ContractId, Declarations, ExternalFunction};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Sources;
use ferrosol_syntax::ast::ContractKind;
use oxc_index::IndexVec;
use serde_json::json;

use self::names::ContractNames;
use crate::backend::GasModel;
use crate::session::Session;

/// The gas that a creation pays for each byte of the code that it deploys.
const DEPOSIT_GAS_PER_BYTE: u64 = 200;

/// A contract whose costs are asked for.
pub(crate) struct ContractCosts<'c, 'a> {
    pub session: &'c Session<'c>,
    pub sources: &'c Sources<'a>,
    pub declarations: &'c Declarations<'a>,
    pub id: ContractId,
    /// What each symbol of the code stands for.
    pub symbols: &'c IndexVec<SymbolId, LateBoundSymbol>,
}

impl<'a> ContractCosts<'_, 'a> {
    /// Finds a formula for the constructor and each entry point. `by_line` also asks for the share
    /// of each source line.
    pub(crate) fn formulas(&self, model: &GasModel, by_line: bool) -> GasFormulas {
        let contract = &self.declarations.contracts[self.id];
        let evm_version = self.session.target.evm_version;
        let names = ContractNames::new(self);
        let analyze = |code| {
            let schedule = match &model.prices {
                None => GasSchedule::Gas,
                Some(prices) => GasSchedule::Other {
                    instructions: &prices.instructions,
                    per_word: prices.per_word,
                },
            };
            GasAnalysis::new(code, evm_version, &names, schedule, by_line)
        };

        let monitor = &self.session.monitor;
        monitor.run("gas", contract.name, || GasFormulas {
            size: model.deployed_size,
            size_limit: evm_version.code_size_limit(),
            unit: model.unit,
            is_library: contract.kind == ContractKind::Library,
            creation: model
                .creation
                .map(|code| analyze(code).bound(EntryPoint::Creation)),
            external: self.bound_entry_points(&analyze(&model.runtime)),
        })
    }

    /// Returns a bound for each function by its signature, and for `receive` and `fallback`. The
    /// entry points share a budget of work, so the order in which they are asked for matters.
    fn bound_entry_points(&self, analysis: &GasAnalysis) -> BTreeMap<String, Bound> {
        let contract = &self.declarations.contracts[self.id];
        let mut bounds = BTreeMap::new();
        let mut selectors = Vec::with_capacity(contract.interface.len());
        for function in &contract.interface {
            let parameters = self.parameter_shape(function);
            let bound = analysis.bound(EntryPoint::Function(function.selector, &parameters));
            bounds.insert(function.signature.to_owned(), bound);
            selectors.push(function.selector);
        }
        if contract.receive.is_some() {
            bounds.insert("receive".to_owned(), analysis.bound(EntryPoint::Empty));
        }
        if contract.fallback.is_some() {
            let bound = analysis.bound(EntryPoint::Fallback(&selectors));
            bounds.insert("fallback".to_owned(), bound);
        }
        bounds
    }

    fn parameter_shape(&self, function: &ExternalFunction<'a>) -> AbiShape {
        let names = abi::input_names(self.declarations, function.target);
        // For a reference to storage, a library is passed the number of a slot.
        let types: Vec<Ty> = function
            .parameters
            .iter()
            .map(|&ty| if ty.is_in_storage() { Ty::UINT256 } else { ty })
            .collect();
        self.tuple_shape(names, &types)
    }

    fn tuple_shape<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        types: &[Ty<'a>],
    ) -> AbiShape {
        let mut members = Vec::with_capacity(types.len());
        for (index, (name, &ty)) in names.into_iter().zip(types).enumerate() {
            let name = if name.is_empty() {
                format!("argument{index}")
            } else {
                name.to_owned()
            };
            members.push((name, self.shape(ty)));
        }
        AbiShape::Tuple(members)
    }

    /// How a value of this type is laid out in calldata.
    fn shape(&self, ty: Ty<'a>) -> AbiShape {
        match *ty.unwrapped() {
            TyKind::Array {
                element, length, ..
            } => {
                let length = length.map(|length| length.saturating_to());
                AbiShape::Array(Box::new(self.shape(element)), length)
            }
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => {
                let fields = self.declarations.structs[id].syntax.fields.iter();
                let names = fields.map(|field| field.name_text());
                self.tuple_shape(names, self.declarations.fields(id))
            }
            _ if ty.unwrapped().is_byte_string() => AbiShape::Bytes,
            _ => AbiShape::Word,
        }
    }
}

/// Writes formulas as solc's `gasEstimates`, in which whatever is not a constant is `infinite`.
pub(crate) fn solc_estimates(formulas: GasFormulas) -> serde_json::Value {
    let show = |gas: Option<u64>| gas.map_or("infinite".to_owned(), |gas| gas.to_string());

    let mut external = BTreeMap::new();
    for (name, bound) in &formulas.external {
        // solc lists the fallback function under an empty name, and `receive` not at all.
        let name = match name.as_str() {
            "receive" => continue,
            "fallback" => "",
            signature => signature,
        };
        external.insert(name, show(bound.constant()));
    }

    let deposit = DEPOSIT_GAS_PER_BYTE * formulas.size as u64;
    let execution = formulas.creation.and_then(|bound| bound.constant());
    json!({
        "creation": {
            "codeDepositCost": deposit.to_string(),
            "executionCost": show(execution),
            "totalCost": show(execution.map(|gas| gas + deposit)),
        },
        "external": external,
    })
}
