//! Checks that data in the `code` location is used only in the stage that allows it.
//!
//! Such data can be written only during construction, because deployed code is immutable. A pointer
//! to it can be stored only after construction, because until then the data has no final address.
//! Each rule is checked by a breadth-first search of the call graph from the other stage's roots.

use ferrosol_source::{ErrorCode, Span, code};
use rustc_hash::FxHashSet;

use crate::hir::{ContractId, ExternalTarget, FunctionId, Program, Uses};
use crate::report::Reporter;

/// An operation that one stage of a contract must not reach.
struct StageRule {
    /// Returns the first such operation in a piece of code.
    find: fn(&Uses) -> Option<Span>,
    code: ErrorCode,
    message: &'static str,
}

const AT_RUN_TIME: StageRule = StageRule {
    find: |uses| uses.writes_code,
    code: code::CODE_WRITTEN_AFTER_DEPLOYMENT,
    message: "Code cannot change once it is deployed, and this write can run then. Call it only from the constructor.",
};

const IN_CONSTRUCTION: StageRule = StageRule {
    find: |uses| uses.stores_code_pointer,
    code: code::CODE_POINTER_STORED_IN_CONSTRUCTOR,
    message: "Until the constructor ends, `code` data has no address to store. Store the pointer in a later call.",
};

/// A piece of code that the search has reached.
#[derive(Clone, Copy)]
struct ReachedCode<'p> {
    /// `None` for a root of the construction stage.
    function: Option<FunctionId>,
    uses: &'p Uses,
    /// The position of its caller in the search's queue, or `None` for a root.
    caller: Option<usize>,
}

/// A forbidden operation that is reachable.
struct StageViolation {
    span: Span,
    /// The functions through which it is reached, from the innermost.
    call_stack: Vec<FunctionId>,
}

pub(super) fn check(program: &Program, report: &mut Reporter) {
    let declarations = &program.declarations;
    let mut reported = FxHashSet::default();
    for contract in declarations.contracts.indices() {
        if !declarations.is_deployable(contract) {
            continue;
        }
        let stages = [
            (AT_RUN_TIME, runtime_roots(program, contract)),
            (IN_CONSTRUCTION, construction_roots(program, contract)),
        ];
        for (rule, roots) in stages {
            if let Some(violation) = find_violation(program, contract, &rule, roots)
                && reported.insert(violation.span)
            {
                report_violation(program, &rule, &violation, report);
            }
        }
    }
}

fn runtime_roots<'p>(program: &'p Program, contract: ContractId) -> Vec<ReachedCode<'p>> {
    let root = |target| match target {
        ExternalTarget::Function(id) => Some(ReachedCode {
            function: Some(id),
            uses: &program.function_uses[id],
            caller: None,
        }),
        ExternalTarget::Getter(_) => None,
    };
    program.entry_points(contract).filter_map(root).collect()
}

fn construction_roots<'p>(program: &'p Program, contract: ContractId) -> Vec<ReachedCode<'p>> {
    let root = |uses| ReachedCode {
        function: None,
        uses,
        caller: None,
    };
    program
        .construction_uses(contract)
        .into_iter()
        .map(root)
        .collect()
}

/// Finds the violation of `rule` that is the fewest calls away from the roots in `queue`.
fn find_violation<'p>(
    program: &'p Program,
    contract: ContractId,
    rule: &StageRule,
    mut queue: Vec<ReachedCode<'p>>,
) -> Option<StageViolation> {
    let mut seen: FxHashSet<FunctionId> = queue.iter().filter_map(|root| root.function).collect();
    let mut position = 0;
    while let Some(&ReachedCode { uses, .. }) = queue.get(position) {
        if let Some(span) = (rule.find)(uses) {
            let positions = std::iter::successors(Some(position), |&index| queue[index].caller);
            let call_stack = positions
                .filter_map(|index| queue[index].function)
                .collect();
            return Some(StageViolation { span, call_stack });
        }

        let mut enqueue = |id: FunctionId| {
            if seen.insert(id) {
                queue.push(ReachedCode {
                    function: Some(id),
                    uses: &program.function_uses[id],
                    caller: Some(position),
                });
            }
        };
        for &named in uses.calls.iter().chain(&uses.modifiers) {
            enqueue(program.declarations.resolve(contract, named));
        }
        // An indirect call may run any function that the contract uses as a value.
        if uses.calls_pointer {
            for &id in &program.reachable[contract].pointers {
                enqueue(id);
            }
        }
        position += 1;
    }
    None
}

fn report_violation(
    program: &Program,
    rule: &StageRule,
    violation: &StageViolation,
    report: &mut Reporter,
) {
    let mut diagnostic = report.type_error(rule.code, violation.span, rule.message);
    for &id in &violation.call_stack {
        let syntax = program.declarations.functions[id].syntax;
        let span = syntax.name.map_or(syntax.parameters.span, |name| name.span);
        diagnostic = diagnostic.note(span, "It is reached through this function.");
    }
}
