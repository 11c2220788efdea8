//! The outputs that tell what a contract's code costs. They ask `cost`, in the contract's own names.

use std::collections::BTreeMap;

use ferrosol_cost::{Analysis, Bound, Entry, Field, GasFormulas, GasSchedule, Names, Shape, Unit};
use ferrosol_evm::Bytecode;
use ferrosol_ir::{SymbolId, U256};
use ferrosol_lower::Symbol;
use ferrosol_sema::hir::{ContractId, Declarations, StoragePosition, VariableId, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Sources;
use ferrosol_syntax::ast::ContractKind;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;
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
        let contract = &self.declarations.contracts[self.id];
        let evm_version = self.session.target.evm_version;
        let names = ContractNames::new(self);
        let analysis = |code| Analysis::new(code, evm_version, &names, GasSchedule::Gas, by_line);
        self.session
            .monitor
            .run("gas", contract.name, || GasFormulas {
                size: self.code[1].bytes.len(),
                size_limit: evm_version.code_size_limit(),
                unit: Unit::Gas,
                is_library: self.is_library(),
                creation: Some(analysis(self.code[0]).bound(Entry::Creation)),
                external: self.external(&analysis(self.code[1])),
            })
    }

    /// Estimates of what a module costs to run.
    pub(crate) fn of_wasm(
        &self,
        build: &Build,
        by_line: bool,
    ) -> Result<GasFormulas, ferrosol_wasm::Error> {
        let model = build.model()?;
        let evm_version = self.session.target.evm_version;
        // On Stylus, a word costs a third of a gas to copy and two gas to hash.
        let is_ewasm = self.session.input.settings.target == crate::Machine::Ewasm;
        let (unit, per_word) = if is_ewasm {
            (Unit::Instructions, 600.0)
        } else {
            (Unit::StylusGas, 1.0)
        };
        let names = ContractNames::new(self);
        let tariff = GasSchedule::Other {
            instructions: &model.prices,
            per_word,
        };
        let analysis = Analysis::new(&model.bytecode, evm_version, &names, tariff, by_line);
        Ok(GasFormulas {
            size: build.program()?.len(),
            size_limit: evm_version.code_size_limit(),
            unit,
            is_library: self.is_library(),
            creation: None,
            external: self.external(&analysis),
        })
    }

    fn is_library(&self) -> bool {
        self.declarations.contracts[self.id].kind == ContractKind::Library
    }

    fn external(&self, analysis: &Analysis) -> BTreeMap<String, Bound> {
        let contract = &self.declarations.contracts[self.id];
        let selectors: Vec<u32> = contract
            .interface
            .iter()
            .map(|function| function.selector)
            .collect();
        let functions = contract.interface.iter().map(|function| {
            let [names, _] =
                ferrosol_artifacts::abi::parameter_names(self.declarations, function.target);
            // A library is passed a slot for what is in storage.
            let types = function
                .parameters
                .iter()
                .map(|&ty| if ty.is_in_storage() { Ty::UINT256 } else { ty });
            let parameters = self.tuple(names, &types.collect::<Vec<_>>());
            (
                function.signature.to_owned(),
                analysis.bound(Entry::Function(function.selector, &parameters)),
            )
        });
        let others = [
            (contract.receive, "receive", Entry::Empty),
            (contract.fallback, "fallback", Entry::Fallback(&selectors)),
        ];
        let others = others.into_iter().filter(|other| other.0.is_some());
        functions
            .chain(others.map(|(_, name, entry)| (name.to_owned(), analysis.bound(entry))))
            .collect()
    }

    /// solc's `gasEstimates`.
    pub(crate) fn estimates(&self) -> serde_json::Value {
        let GasFormulas {
            size,
            creation,
            external,
            ..
        } = self.formulas(false);
        let show = |gas: Option<u64>| gas.map_or("infinite".to_owned(), |gas| gas.to_string());
        let deposit = DEPOSIT_PER_BYTE * size as u64;
        let execution = creation.and_then(|bound| bound.constant());
        let external: BTreeMap<&str, String> = external
            .iter()
            .filter(|entry| entry.0 != "receive")
            .map(|(name, bound)| {
                (
                    if name == "fallback" { "" } else { name },
                    show(bound.constant()),
                )
            })
            .collect();
        json!({
          "creation": { "codeDepositCost": deposit.to_string(), "executionCost": show(execution), "totalCost": show(execution.map(|gas| gas + deposit)) },
          "external": external,
        })
    }

    fn tuple<'n>(&self, names: impl IntoIterator<Item = &'n str>, types: &[Ty<'a>]) -> Shape {
        let member = |(index, (name, &ty)): (usize, (&str, &Ty<'a>))| {
            (
                if name.is_empty() {
                    format!("argument{index}")
                } else {
                    name.to_owned()
                },
                self.shape(ty),
            )
        };
        Shape::Tuple(
            names
                .into_iter()
                .zip(types)
                .enumerate()
                .map(member)
                .collect(),
        )
    }

    fn shape(&self, ty: Ty<'a>) -> Shape {
        let declarations = self.declarations;
        match *ty.unwrapped() {
            TyKind::Array {
                element, length, ..
            } => Shape::Array(
                Box::new(self.shape(element)),
                length.map(|length| length.saturating_to()),
            ),
            TyKind::Struct(id, _) | TyKind::Data(id) => self.tuple(
                declarations.structs[id]
                    .syntax
                    .fields
                    .iter()
                    .map(|it| it.name_text()),
                declarations.fields(id),
            ),
            _ if ty.unwrapped().is_byte_string() => Shape::Bytes,
            _ => Shape::Word,
        }
    }
}

/// A state variable or a member of a struct, with its position within what holds it.
type Member<'a> = (String, Ty<'a>, StoragePosition);

struct ContractNames<'c, 'a> {
    costs: &'c Costs<'c, 'a>,
    /// How many state variables have each name. Private ones of different base contracts can share one.
    counts: FxHashMap<&'a str, usize>,
    storage: Vec<Member<'a>>,
}

impl<'c, 'a> ContractNames<'c, 'a> {
    fn new(costs: &'c Costs<'c, 'a>) -> Self {
        let declarations = costs.declarations;
        let mut names = ContractNames {
            costs,
            counts: FxHashMap::default(),
            storage: Vec::new(),
        };
        for &base in &declarations.contracts[costs.id].linearization {
            for &variable in &declarations.contracts[base].variables {
                *names
                    .counts
                    .entry(declarations.variables[variable].name)
                    .or_default() += 1;
            }
        }
        let layout = declarations.state_layout(costs.id, VariableKind::Storage);
        let member = |(id, position)| (names.variable(id), declarations.variables[id].ty, position);
        names.storage = layout.into_iter().map(member).collect();
        names
    }

    fn variable(&self, id: VariableId) -> String {
        let declarations = self.costs.declarations;
        let variable = &declarations.variables[id];
        match (variable.scope.contract, self.counts.get(variable.name)) {
            (Some(owner), Some(2..)) => {
                format!("{}.{}", declarations.contracts[owner].name, variable.name)
            }
            _ => variable.name.to_owned(),
        }
    }

    /// Names a field of a slot after the member that it is, if its value cannot exceed that member's.
    fn find(&self, members: &[Member<'a>], slot: U256, field: Field) -> Option<String> {
        let declarations = self.costs.declarations;
        let (shift, width) = if let Field::Bits { shift, width } = field {
            (shift, width)
        } else {
            (0, 256)
        };
        let after = members.partition_point(|(_, _, start)| {
            (start.slot, 8 * usize::from(start.offset)) <= (slot, shift)
        });
        let (name, ty, start) = members[..after].last()?;
        let slot = slot - start.slot;
        if let TyKind::Struct(id, _) = *ty.unwrapped() {
            let names = declarations.structs[id]
                .syntax
                .fields
                .iter()
                .map(|it| format!("{name}.{}", it.name_text()));
            let fields = names
                .zip(declarations.fields(id))
                .zip(declarations.field_positions(id));
            let fields: Vec<Member> = fields
                .map(|((name, &ty), &position)| (name, ty, position))
                .collect();
            return self.find(&fields, slot, field);
        }
        if !slot.is_zero() || 8 * usize::from(start.offset) != shift {
            return None;
        }
        if ty.is_value_type() {
            let has_neighbour = members
                .get(after)
                .is_some_and(|next| next.2.slot == start.slot);
            let is_within = width <= 8 * usize::from(declarations.storage_bytes(*ty));
            return (is_within || !has_neighbour).then(|| name.clone());
        }
        // The slot of a string holds more than its length.
        let is_length = match *ty.unwrapped() {
            TyKind::Array { length, .. } => length.is_none(),
            _ => ty.unwrapped().is_byte_string() && field == Field::ByteLength,
        };
        is_length.then(|| format!("{name}.length"))
    }
}

impl Names for ContractNames<'_, '_> {
    fn sources(&self) -> &Sources<'_> {
        self.costs.sources
    }

    fn stored(&self, slot: U256, field: Field) -> Option<String> {
        self.find(&self.storage, slot, field)
    }

    fn immutable(&self, symbol: SymbolId) -> String {
        match self.costs.symbols[symbol] {
            Symbol::Immutable(id) => self.variable(id),
            Symbol::Length(id) => format!("{}.length", self.variable(id)),
            _ => "library".to_owned(),
        }
    }

    fn is_state_variable(&self, name: &str) -> bool {
        self.counts.contains_key(name)
    }
}
