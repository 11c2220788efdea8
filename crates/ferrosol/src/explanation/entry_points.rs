//! For each way to call the contract: where it is declared, and which functions the call can reach.

use std::collections::BTreeMap;

use ferrosol_ir::{Block, CallGraph, FuncId, Function, Module, Op, Terminator, U256};
use ferrosol_sema::hir::{ContractId, Declarations, ExternalTarget};
use ferrosol_source::Span;
use serde_json::{Value as Json, json};

use super::places::SourceTables;

/// An external function, a getter, `receive` or `fallback`.
struct DeclaredEntry<'a> {
    /// The signature, or the word `receive` or `fallback`.
    name: &'a str,
    span: Span,
    /// `receive` and `fallback` have none.
    selector: Option<u32>,
}

/// Describes the entry points by name. Each lists the functions that it reaches in the `finished`
/// module, and those that it reaches in the `lowered` one, which are the ones that have histories.
pub(super) fn describe(
    declarations: &Declarations,
    contract: ContractId,
    lowered: &Module,
    finished: &Module,
    tables: &mut SourceTables,
) -> BTreeMap<String, Json> {
    let lowered = InternalCalls::new(lowered);
    let finished = InternalCalls::new(finished);
    let mut described = BTreeMap::new();
    for entry in declared_entries(declarations, contract) {
        let description = json!({
            "place": tables.place(entry.span),
            "functions": finished.reached_from(&entry),
            "histories": lowered.reached_from(&entry),
        });
        described.insert(entry.name.to_owned(), description);
    }
    described
}

fn declared_entries<'a>(declarations: &Declarations<'a>, id: ContractId) -> Vec<DeclaredEntry<'a>> {
    let contract = &declarations.contracts[id];
    let mut entries = Vec::new();
    for function in &contract.interface {
        let span = match function.target {
            ExternalTarget::Function(id) => declarations.functions[id].syntax.span,
            ExternalTarget::Getter(id) => declarations.variables[id].syntax.span,
        };
        entries.push(DeclaredEntry {
            name: function.signature,
            span,
            selector: Some(function.selector),
        });
    }
    for (name, function) in [
        ("receive", contract.receive),
        ("fallback", contract.fallback),
    ] {
        if let Some(id) = function {
            entries.push(DeclaredEntry {
                name,
                span: declarations.functions[id].syntax.span,
                selector: None,
            });
        }
    }
    entries
}

/// A module's call graph without the dispatcher's calls to entry points, since a call of the
/// contract takes only one of them.
struct InternalCalls<'m> {
    module: &'m Module,
    graph: CallGraph,
}

impl<'m> InternalCalls<'m> {
    fn new(module: &'m Module) -> Self {
        let is_internal = |callee: &FuncId| !module.functions[*callee].attributes.is_entry_point;
        let callees = module
            .functions
            .iter()
            .map(|function| function.callees().filter(is_internal).collect());
        InternalCalls {
            module,
            graph: CallGraph::from_callees(callees.collect()),
        }
    }

    /// The functions that can run in a call of `entry`. The one with its body comes first.
    fn reached_from(&self, entry: &DeclaredEntry) -> Vec<FuncId> {
        let start = match entry.selector {
            Some(selector) => self
                .wrapper_of(entry.span)
                .or_else(|| self.dispatch_target(selector)),
            None => self.function_containing(entry.span),
        };
        let mut reached = self.graph.reachable_from([start.unwrap_or(Module::ENTRY)]);
        reached.insert(Module::ENTRY);

        let is_body = |&id: &FuncId| {
            let function = &self.module.functions[id];
            function.span == entry.span && !function.attributes.is_entry_point
        };
        if let Some(position) = reached.iter().position(is_body) {
            reached.move_index(position, 0);
        }
        reached.into_iter().collect()
    }

    /// The entry point that decodes the arguments for the declaration at `span`.
    fn wrapper_of(&self, span: Span) -> Option<FuncId> {
        let functions = &self.module.functions;
        functions.position(|function| function.span == span && function.attributes.is_entry_point)
    }

    /// The function that the dispatcher calls for a selector. Entry points with equal code are
    /// merged, so it may have the span of another declaration.
    fn dispatch_target(&self, selector: u32) -> Option<FuncId> {
        let dispatcher = &self.module.functions[Module::ENTRY];
        let case = switch_target(dispatcher, U256::from(selector))?;
        dispatcher.block_insts(case).find_map(|inst| match inst.op {
            Op::Call(callee) => Some(callee),
            _ => None,
        })
    }

    /// The function that has the code of the declaration at `span`, as its own or inlined.
    fn function_containing(&self, span: Span) -> Option<FuncId> {
        let functions = &self.module.functions;
        functions.position(|function| function.sites.iter().any(|site| site.callee == span))
    }
}

/// The block that the function's first switch with a case for `word` goes to.
fn switch_target(function: &Function, word: U256) -> Option<Block> {
    for block in &function.blocks {
        if let Terminator::Switch { cases, edges, .. } = &block.terminator
            && let Some(index) = cases.iter().position(|&case| case == word)
        {
            return Some(edges[index].target);
        }
    }
    None
}
