//! Finds the functions that can return, and reports what the walk of each then finds.
//!
//! A function is taken to revert until a way out of it is shown, so endless recursion counts as
//! reverting. So does assembly that ends the whole call, since control does not come back to the caller. An inherited
//! function is walked again for a derived contract only if an override there can change its flow.

use ferrosol_source::{Phase, Span, code, with_stack};
use ferrosol_syntax::ast::FunctionKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{self, Callees, Findings, Mark, lacks_zero};
use crate::hir::{ContractId, FunctionId, FunctionRef, Program};
use crate::report::Reporter;
use crate::ty::TyKind;

const NO_ZERO: &str = "A type parameter has no zero, so assign it on every path.";

/// Gives the functions that never return.
pub(super) fn check(program: &Program, report: &mut Reporter) -> FxHashSet<FunctionId> {
    let declarations = &program.declarations;
    report.phase = Phase::ControlFlow;
    let is_function = |id: &FunctionId| declarations.functions[*id].kind != FunctionKind::Modifier;
    let as_declared = solve(
        program,
        None,
        &declarations
            .functions
            .indices()
            .filter(is_function)
            .collect::<Vec<_>>(),
    );
    let mut reported = FxHashSet::default();

    let returns = |id: FunctionId| {
        as_declared
            .get(&id)
            .map(|findings| leaves(program, id, findings))
    };
    let changes_flow = |contract: ContractId| {
        declarations.contracts[contract]
            .functions
            .iter()
            .filter(|&&id| declarations.functions[id].syntax.overrides.is_some())
            .any(|&id| {
                let function = &declarations.functions[id];
                declarations
                    .overridden(contract, function.name, function.parameters)
                    .any(|base| !is_function(&id) || returns(base) != returns(id))
            })
    };
    let changing: FxHashSet<ContractId> = declarations
        .contracts
        .indices()
        .filter(|&id| changes_flow(id))
        .collect();
    let differs = |id: ContractId| {
        declarations.contracts[id]
            .linearization
            .iter()
            .any(|base| changing.contains(base))
    };
    let plain = declarations.functions.indices().filter(|id| {
        is_function(id)
            && !declarations.functions[*id]
                .scope
                .contract
                .is_some_and(differs)
    });
    for id in plain {
        report_findings(program, id, &as_declared[&id], &mut reported, report);
    }
    for (heir, contract) in declarations
        .contracts
        .iter_enumerated()
        .filter(|(id, _)| differs(*id))
    {
        let all: Vec<FunctionId> = contract
            .linearization
            .iter()
            .flat_map(|&base| &declarations.contracts[base].functions)
            .copied()
            .filter(is_function)
            .collect();
        let findings = solve(program, Some(heir), &all);
        for id in all {
            report_findings(program, id, &findings[&id], &mut reported, report);
        }
    }
    as_declared
        .keys()
        .copied()
        .filter(|&id| program.bodies[id].is_some() && as_declared[&id].at_exit.is_none())
        .collect()
}

fn leaves(program: &Program, id: FunctionId, findings: &Findings) -> bool {
    findings.at_exit.is_some() || program.bodies[id].is_none()
}

pub(super) fn solve(
    program: &Program,
    heir: Option<ContractId>,
    functions: &[FunctionId],
) -> FxHashMap<FunctionId, Findings> {
    let mut solver = Solver {
        program,
        heir,
        owner: None,
        returning: FxHashSet::default(),
        findings: FxHashMap::default(),
        open: FxHashSet::default(),
        assumed: Vec::new(),
    };
    loop {
        for &id in functions.iter() {
            solver.can_return(id);
        }
        if !solver
            .assumed
            .drain(..)
            .any(|id| solver.returning.contains(&id))
        {
            return solver.findings;
        }
        solver.findings.clear();
    }
}

struct Solver<'s, 'a> {
    program: &'s Program<'a>,
    /// The contract that decides overrides, in place of each function's own.
    heir: Option<ContractId>,
    /// The contract of the function that is being walked.
    owner: Option<ContractId>,
    returning: FxHashSet<FunctionId>,
    findings: FxHashMap<FunctionId, Findings>,
    open: FxHashSet<FunctionId>,
    /// The functions that were taken to revert while they were still being walked.
    assumed: Vec<FunctionId>,
}

impl Callees for Solver<'_, '_> {
    fn resolve(&self, named: FunctionRef) -> FunctionId {
        let declarations = &self.program.declarations;
        let heir = self.heir.filter(|&heir| {
            self.owner
                .is_some_and(|owner| declarations.contracts[heir].linearization.contains(&owner))
        });
        heir.or(self.owner).map_or(named.declared(), |contract| {
            declarations.resolve(contract, named)
        })
    }

    fn can_return(&mut self, id: FunctionId) -> bool {
        if self.findings.contains_key(&id) {
            return self.returning.contains(&id);
        } else if !self.open.insert(id) {
            self.assumed
                .extend((!self.returning.contains(&id)).then_some(id));
            return self.returning.contains(&id);
        }
        let program = self.program;
        let caller = self.owner;
        self.owner = program.declarations.functions[id].scope.contract;
        let findings = program.bodies[id]
            .as_ref()
            .map(|body| with_stack(|| flow::walk(program, id, body, self)))
            .unwrap_or_default();
        self.owner = caller;
        self.open.remove(&id);
        self.returning
            .extend(leaves(program, id, &findings).then_some(id));
        self.findings.insert(id, findings);
        self.returning.contains(&id)
    }
}

fn report_findings(
    program: &Program,
    id: FunctionId,
    findings: &Findings,
    reported: &mut FxHashSet<Span>,
    report: &mut Reporter,
) {
    let (function, Some(body)) = (&program.declarations.functions[id], &program.bodies[id]) else {
        return;
    };
    for &mark in findings.at_exit.iter().flatten() {
        let result = |span| {
            function
                .syntax
                .returns
                .variables
                .iter()
                .zip(function.returns)
                .find(|result| result.0.span == span)
        };
        match mark {
            Mark::Misuse(span, false) if reported.insert(span) => {
                _ = report.type_error(
                    code::UNINITIALIZED_POINTER,
                    span,
                    "This pointer may be used before it is assigned.",
                )
            }
            Mark::Misuse(span, true) if reported.insert(span) => {
                _ = report.type_error(
                    code::READ_BEFORE_ASSIGNMENT,
                    span,
                    format!("This may be read before it is assigned. {NO_ZERO}"),
                )
            }
            Mark::Unassigned(span) if let Some((syntax, ty)) = result(span) => {
                if program.declarations.is_linear(*ty) {
                    continue;
                } else if matches!(**ty, TyKind::Parameter(_)) && reported.insert(span) {
                    report.type_error(
                        code::READ_BEFORE_ASSIGNMENT,
                        span,
                        format!("This may be returned without being assigned. {NO_ZERO}"),
                    );
                } else if lacks_zero(*ty) && reported.insert(span) {
                    report.type_error(
                        code::UNINITIALIZED_POINTER,
                        span,
                        "This pointer may be returned without being assigned.",
                    );
                } else if syntax.name.is_none()
                    && !body.block.statements.is_empty()
                    && reported.insert(span)
                {
                    report.warning(
                        code::UNASSIGNED_RESULT,
                        span,
                        "Some path returns no value for this result. Add a `return`, or name it.",
                    );
                }
            }
            _ => {}
        }
    }
    let mut dead = findings.dead.clone();
    dead.sort_unstable();
    dead.dedup_by(|next, kept| {
        let touches = next.file == kept.file && next.start <= kept.end;
        kept.end = if touches {
            kept.end.max(next.end)
        } else {
            kept.end
        };
        touches
    });
    for span in dead.into_iter().filter(|&span| reported.insert(span)) {
        report.warning(code::UNREACHABLE_CODE, span, "This code can never run.");
    }
}
