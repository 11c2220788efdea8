//! The outputs that tell what a contract's code costs. They ask `cost`, in the contract's own names.

use std::collections::BTreeMap;

use ferrosol_cost::{Analysis, Bound, Entry, GasFormulas, Names, Shape, Tariff, Unit};
use ferrosol_evm::Bytecode;
use ferrosol_ir::{SymbolId, U256};
use ferrosol_lower::Symbol;
use ferrosol_sema::hir::{ContractId, Declarations, StoragePosition, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Sources;
use oxc_index::IndexVec;
use serde_json::json;

use crate::Session;
use crate::wasm::Build;

const DEPOSIT_PER_BYTE: u64 = 200;

pub(crate) struct Costs<'c, 'a> {
    pub session: &'c Session<'c>,
    pub sources: &'c Sources<'a>,
    pub declarations: &'c Declarations<'a>,
    pub id: ContractId,
    pub symbols: &'c IndexVec<SymbolId, Symbol>,
    /// The creation code and the runtime code.
    pub code: [&'c Bytecode; 2],
}

impl<'a> Costs<'_, 'a> {
    pub(crate) fn formulas(&self, by_line: bool) -> GasFormulas {
        let (contract, evm_version) = (&self.declarations.contracts[self.id], self.session.target.evm_version);
        self.session.monitor.run("gas", contract.name, || GasFormulas {
            size: self.code[1].bytes.len(),
            size_limit: evm_version.code_size_limit(),
            unit: Unit::Gas,
            creation: Some(Analysis::new(self.code[0], evm_version, self, Tariff::Gas).bound(Entry::Creation, by_line)),
            external: self.external(&Analysis::new(self.code[1], evm_version, self, Tariff::Gas), by_line),
        })
    }

    /// Estimates of the instructions that a module runs.
    pub(crate) fn of_wasm(&self, build: &Build, by_line: bool) -> Result<GasFormulas, ferrosol_wasm::Error> {
        let (model, evm_version) = (build.model()?, self.session.target.evm_version);
        // Stylus has instructions that copy memory, and hashes by itself.
        let per_word = if self.session.input.settings.target == crate::Machine::Ewasm { 600.0 } else { 1.0 };
        let analysis =
            Analysis::new(&model.bytecode, evm_version, self, Tariff::Other { instructions: &model.prices, per_word });
        Ok(GasFormulas {
            size: build.program()?.len(),
            size_limit: evm_version.code_size_limit(),
            unit: Unit::Instructions,
            creation: None,
            external: self.external(&analysis, by_line),
        })
    }

    fn external(&self, analysis: &Analysis, by_line: bool) -> BTreeMap<String, Bound> {
        let contract = &self.declarations.contracts[self.id];
        let selectors: Vec<u32> = contract.interface.iter().map(|function| function.selector).collect();
        let functions = contract.interface.iter().map(|function| {
            let [names, _] = ferrosol_artifacts::abi::parameter_names(self.declarations, function.target);
            // A library is passed a slot for what is in storage.
            let types = function.parameters.iter().map(|&ty| if ty.is_in_storage() { Ty::UINT256 } else { ty });
            let parameters = self.tuple(names, &types.collect::<Vec<_>>());
            (function.signature.to_owned(), analysis.bound(Entry::Function(function.selector, &parameters), by_line))
        });
        let others =
            [(contract.receive, "receive", Entry::Empty), (contract.fallback, "fallback", Entry::Fallback(&selectors))];
        let others = others.into_iter().filter(|other| other.0.is_some());
        functions.chain(others.map(|(_, name, entry)| (name.to_owned(), analysis.bound(entry, by_line)))).collect()
    }

    /// solc's `gasEstimates`.
    pub(crate) fn estimates(&self) -> serde_json::Value {
        let GasFormulas { size, creation, external, .. } = self.formulas(false);
        let show = |gas: Option<u64>| gas.map_or("infinite".to_owned(), |gas| gas.to_string());
        let (deposit, execution) = (DEPOSIT_PER_BYTE * size as u64, creation.and_then(|bound| bound.constant()));
        let external: BTreeMap<&str, String> = external
            .iter()
            .filter(|entry| entry.0 != "receive")
            .map(|(name, bound)| (if name == "fallback" { "" } else { name }, show(bound.constant())))
            .collect();
        json!({
          "creation": { "codeDepositCost": deposit.to_string(), "executionCost": show(execution), "totalCost": show(execution.map(|gas| gas + deposit)) },
          "external": external,
        })
    }

    fn tuple<'n>(&self, names: impl IntoIterator<Item = &'n str>, types: &[Ty<'a>]) -> Shape {
        let member = |(index, (name, &ty)): (usize, (&str, &Ty<'a>))| {
            (if name.is_empty() { format!("argument{index}") } else { name.to_owned() }, self.shape(ty))
        };
        Shape::Tuple(names.into_iter().zip(types).enumerate().map(member).collect())
    }

    fn shape(&self, ty: Ty<'a>) -> Shape {
        let declarations = self.declarations;
        match *ty.unwrapped() {
            TyKind::Array { element, length, .. } => {
                Shape::Array(Box::new(self.shape(element)), length.map(|length| length.saturating_to()))
            }
            TyKind::Struct(id, _) | TyKind::Data(id) => self
                .tuple(declarations.structs[id].syntax.fields.iter().map(|it| it.name_text()), declarations.fields(id)),
            _ if ty.unwrapped().is_byte_string() => Shape::Bytes,
            _ => Shape::Word,
        }
    }

    /// The name of what starts at a place within a variable that starts at `start`.
    fn name_within(
        &self,
        name: String,
        ty: Ty<'a>,
        start: StoragePosition,
        (slot, shift): (U256, usize),
    ) -> Option<String> {
        let declarations = self.declarations;
        let slot = slot.checked_sub(start.slot).filter(|&slot| slot < declarations.storage_slots(ty))?;
        match *ty.unwrapped() {
            TyKind::Struct(id, _) => {
                let fields = declarations.structs[id].syntax.fields.iter().zip(declarations.fields(id));
                fields.zip(declarations.field_positions(id)).find_map(|((field, &ty), &position)| {
                    self.name_within(format!("{name}.{}", field.name_text()), ty, position, (slot, shift))
                })
            }
            TyKind::Array { length: Some(_), .. } => None,
            _ if ty.is_value_type() => (8 * usize::from(start.offset) == shift).then_some(name),
            _ => Some(name + ".length"),
        }
    }
}

impl Names for Costs<'_, '_> {
    fn sources(&self) -> &Sources<'_> {
        self.sources
    }

    fn stored(&self, slot: U256, shift: usize) -> Option<String> {
        self.declarations.state_layout(self.id, VariableKind::Storage).into_iter().find_map(|(id, position)| {
            let variable = &self.declarations.variables[id];
            self.name_within(variable.syntax.name_text().to_owned(), variable.ty, position, (slot, shift))
        })
    }

    fn immutable(&self, symbol: SymbolId) -> String {
        match self.symbols[symbol] {
            Symbol::Immutable(id) => self.declarations.variables[id].syntax.name_text().to_owned(),
            Symbol::Length(id) => format!("{}.length", self.declarations.variables[id].syntax.name_text()),
            _ => "library".to_owned(),
        }
    }
}
