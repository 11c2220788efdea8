//! For each way to call the contract: where it is declared, and which functions the call can reach.

use std::collections::BTreeMap;

use ferrosol_ir::{CallGraph, FuncId, Function, Module, Op, Terminator, U256};
use ferrosol_sema::hir::{ContractId, Declarations, ExternalTarget};
use ferrosol_source::Span;
use serde_json::{Value as Json, json};

use super::Stage;
use super::places::Places;

/// By signature, or as `receive` and `fallback`.
pub(super) fn describe(
    declarations: &Declarations,
    id: ContractId,
    lowered: &Stage,
    finished: &Stage,
    places: &mut Places,
) -> BTreeMap<String, Json> {
    let contract = &declarations.contracts[id];
    let mut entry_points: Vec<(&str, Span, Option<u32>)> = Vec::new();
    for function in contract.interface.iter() {
        let span = match function.target {
            ExternalTarget::Function(id) => declarations.functions[id].syntax.span,
            ExternalTarget::Getter(id) => declarations.variables[id].syntax.span,
        };
        entry_points.push((function.signature, span, Some(function.selector)));
    }
    for (name, function) in [
        ("receive", contract.receive),
        ("fallback", contract.fallback),
    ] {
        entry_points
            .extend(function.map(|id| (name, declarations.functions[id].syntax.span, None)));
    }

    let lowered = Calls::new(lowered.module);
    let finished = Calls::new(finished.module);
    let describe = |(name, span, selector): (&str, Span, Option<u32>)| {
        let description = json!({
            "place": places.of(span),
            "functions": finished.reached(span, selector),
            "histories": lowered.reached(span, selector),
        });
        (name.to_owned(), description)
    };
    entry_points.into_iter().map(describe).collect()
}

struct Calls<'m> {
    module: &'m Module,
    /// Without the calls to entry points, since a call of the contract takes only one of them.
    graph: CallGraph,
}

impl<'m> Calls<'m> {
    fn new(module: &'m Module) -> Calls<'m> {
        let is_internal = |callee: &FuncId| !module.functions[*callee].attributes.is_entry_point;
        let callees = module
            .functions
            .iter()
            .map(|function| function.callees().filter(is_internal).collect());
        Calls {
            module,
            graph: CallGraph::from_callees(callees.collect()),
        }
    }

    /// The functions that a call of the declaration at `span` can reach. The one with its body comes first.
    fn reached(&self, span: Span, selector: Option<u32>) -> Vec<FuncId> {
        let start = match selector {
            Some(selector) => self.wrapper(span).or_else(|| self.dispatched(selector)),
            None => self.holder(span),
        };
        let mut reached = self.graph.reachable_from([start.unwrap_or(Module::ENTRY)]);
        reached.insert(Module::ENTRY);
        let is_body =
            |function: &Function| function.span == span && !function.attributes.is_entry_point;
        if let Some(body) = reached
            .iter()
            .position(|&id| is_body(&self.module.functions[id]))
        {
            reached.move_index(body, 0);
        }
        reached.into_iter().collect()
    }

    /// The entry point that decodes the arguments of a declaration.
    fn wrapper(&self, span: Span) -> Option<FuncId> {
        self.module
            .functions
            .position(|function| function.span == span && function.attributes.is_entry_point)
    }

    /// What the dispatcher calls for a selector. Entry points with equal code are merged, so it may be another's.
    fn dispatched(&self, selector: u32) -> Option<FuncId> {
        let dispatcher = &self.module.functions[Module::ENTRY];
        let target = dispatcher
            .blocks
            .iter()
            .find_map(|block| match &block.terminator {
                Terminator::Switch { cases, edges, .. } => cases
                    .iter()
                    .position(|&case| case == U256::from(selector))
                    .map(|index| edges[index].target),
                _ => None,
            })?;
        dispatcher.block_insts(target).find_map(|inst| {
            if let Op::Call(callee) = inst.op {
                Some(callee)
            } else {
                None
            }
        })
    }

    /// The function that has the code of `receive` or `fallback`, as its own or inlined.
    fn holder(&self, span: Span) -> Option<FuncId> {
        self.module
            .functions
            .position(|function| function.sites.iter().any(|site| site.callee == span))
    }
}
