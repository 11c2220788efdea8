//! Contracts, interfaces and libraries.

use std::collections::BTreeSet;

use ferrosol_sema::hir::{ContractId, ErrorId, EventId, Program};
use ferrosol_syntax::ast::{Contract, ContractKind, Invocation};
use ferrosol_target::Release;

use super::AstWriter;
use crate::abi::interface_events;

/// The node ids of the declarations that a contract uses.
#[derive(Default)]
struct UsedNodes {
    contracts: BTreeSet<u64>,
    errors: BTreeSet<u64>,
    events: BTreeSet<u64>,
}

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn contract(&mut self, contract: &Contract<'a>) {
        let kind = match contract.kind {
            ContractKind::Contract => "contract",
            ContractKind::Interface => "interface",
            ContractKind::Library => "library",
        };
        self.open("ContractDefinition", contract.id, contract.span);
        self.name(Some(contract.name));
        if self.is_at_least(Release(9)) {
            self.canonical_name(contract.name);
        }
        self.documentation(contract.doc);
        self.scope();
        self.flag("abstract", contract.is_abstract);
        self.word("contractKind", kind);
        self.list("baseContracts", contract.bases, |writer, base| {
            writer.open_invocation("InheritanceSpecifier", "baseName", base);
            writer.close();
        });
        if let Some(layout) = contract.layout {
            self.key("storageLayout")
                .open("StorageLayoutSpecifier", layout.id, layout.span);
            self.key("baseSlotExpression").expr(layout.base_slot);
            self.close();
        }

        if let Some(analyzed) = self.analyzed {
            let declarations = &analyzed.program.declarations;
            let mut in_file = declarations.units[self.file].contracts.iter().copied();
            self.contract = in_file.find(|&id| declarations.contracts[id].syntax.id == contract.id);
            if let Some(id) = self.contract {
                self.contract_analysis(analyzed.program, id);
            }
        } else {
            self.used_nodes(UsedNodes::default());
        }

        self.in_scope(contract.id, |writer| {
            writer.list("nodes", contract.items, Self::item)
        });
        self.contract = None;
        self.close();
    }

    /// Starts the node for a base contract or a modifier, with its arguments if it has any.
    pub(super) fn open_invocation(
        &mut self,
        node_type: &str,
        name_key: &str,
        invocation: &Invocation<'a>,
    ) {
        self.open(node_type, invocation.id, invocation.span);
        self.key(name_key).path(&invocation.path);
        if let Some(arguments) = invocation.arguments {
            self.list("arguments", arguments, Self::expr);
        }
    }

    /// Writes the members of a contract that only analysis can give.
    fn contract_analysis(&mut self, program: &Program<'a>, id: ContractId) {
        let declarations = &program.declarations;
        let contract = &declarations.contracts[id];
        let numbering = self.numbering;
        let contract_node = |id: ContractId| {
            let contract = &declarations.contracts[id];
            numbering.node_id(contract.file, contract.syntax.id)
        };
        let error_node = |id: ErrorId| {
            let error = &declarations.errors[id];
            numbering.node_id(error.scope.file, error.syntax.id)
        };
        let event_node = |id: EventId| {
            let event = &declarations.events[id];
            numbering.node_id(event.scope.file, event.syntax.id)
        };

        let bases = contract.linearization.iter().copied().map(contract_node);
        self.list("linearizedBaseContracts", bases, Self::integer);

        // Before 0.8.4, the bases count as dependencies too.
        let mut dependencies = program.dependencies(id);
        if !self.is_at_least(Release(4)) {
            dependencies.extend(&contract.linearization[1..]);
        }
        self.used_nodes(UsedNodes {
            contracts: dependencies.into_iter().map(contract_node).collect(),
            errors: program.errors_of(id).into_iter().map(error_node).collect(),
            events: interface_events(program, id)
                .into_iter()
                .map(event_node)
                .collect(),
        });

        let unimplemented = self.annotation(contract.syntax.id).related;
        self.flag("fullyImplemented", unimplemented.is_empty());
        if self.is_at_least(Release(20)) {
            self.internal_function_ids(program, id);
        }
    }

    fn used_nodes(&mut self, used: UsedNodes) {
        self.list("contractDependencies", used.contracts, Self::integer);
        if self.is_at_least(Release(4)) {
            self.list("usedErrors", used.errors, Self::integer);
        }
        if self.is_at_least(Release(20)) {
            self.list("usedEvents", used.events, Self::integer);
        }
    }

    /// Numbers the functions that the contract uses as values, from 1 in the order of their nodes.
    fn internal_function_ids(&mut self, program: &Program<'a>, id: ContractId) {
        let mut nodes = BTreeSet::new();
        for &function in program.reachable[id].pointers.iter() {
            let function = &program.declarations.functions[function];
            nodes.insert(
                self.numbering
                    .node_id(function.scope.file, function.syntax.id),
            );
        }
        if nodes.is_empty() {
            return;
        }
        self.key("internalFunctionIDs").raw("{");
        for (index, node) in nodes.into_iter().enumerate() {
            self.key(&node.to_string()).integer(index + 1);
        }
        self.close();
    }
}
