//! Runs a checker on every declaration, and assembles the results into a [`Program`].

use oxc_index::IndexVec;
use rayon::prelude::*;

use super::contract_headers::ContractHeader;
use super::{CheckedCode, Checker, Lambdas, StateAccess, definitions};
use crate::hir::{
    Body, ContractId, Declarations, Expr, FunctionId, FunctionRole, Program, Scope, VariableId,
};
use crate::names::Symbol;
use crate::{CheckContext, CheckOutput};

/// The fewest declarations that are worth handing to another thread.
const MIN_DECLARATIONS_PER_TASK: usize = 16;

/// The typed code of every declaration, in the order of their ids.
pub(crate) struct CheckedProgram<'a> {
    functions: Vec<CheckedCode<Option<Body<'a>>>>,
    variables: Vec<CheckedCode<Option<&'a Expr<'a>>>>,
    contracts: Vec<CheckedCode<ContractHeader<'a>>>,
}

/// Checks every declaration, and adds the diagnostics and annotations to `findings`.
pub(crate) fn check_all<'a>(
    context: CheckContext<'_, 'a>,
    findings: &mut CheckOutput<'a>,
) -> CheckedProgram<'a> {
    let declarations = context.declarations;
    for (file, unit) in declarations.units.iter_enumerated() {
        let scope = Scope {
            file,
            contract: None,
        };
        let mut checker = Checker::new(context, scope, unit.syntax.span);
        checker.check_using_directives();
        findings.absorb(checker.report, checker.notes);
    }
    definitions::check_definitions(context, findings);

    let mut driver = ParallelChecks {
        context,
        findings,
        lambdas: Vec::new(),
    };
    let contracts = driver.check_each(
        declarations.contracts.len(),
        |index| Symbol::Contract(ContractId::new(index)),
        |checker, index| checker.check_contract_header(ContractId::new(index)),
    );
    let variables = driver.check_each(
        declarations.variables.len(),
        |index| Symbol::Variable(VariableId::new(index)),
        |checker, index| checker.check_state_variable(VariableId::new(index)),
    );
    let mut functions = driver.check_each(
        declarations.functions.len(),
        |index| Symbol::Function(FunctionId::new(index)),
        |checker, index| {
            let id = FunctionId::new(index);
            // A lambda is checked together with the code around it.
            if declarations.functions[id].role == FunctionRole::Lambda {
                return None;
            }
            checker.check_function(id)
        },
    );
    for (id, lambda) in driver.lambdas {
        functions[id.index()] = lambda;
    }
    CheckedProgram {
        functions,
        variables,
        contracts,
    }
}

/// Checks declarations in parallel, and merges their output in the order of their ids, so that it
/// does not depend on the threads.
struct ParallelChecks<'f, 'c, 'a> {
    context: CheckContext<'c, 'a>,
    findings: &'f mut CheckOutput<'a>,
    lambdas: Lambdas<'a>,
}

impl<'c, 'a> ParallelChecks<'_, 'c, 'a> {
    /// Runs `check` on each index below `count`, with a new checker for the declaration that
    /// `symbol_at` names.
    fn check_each<T: Send>(
        &mut self,
        count: usize,
        symbol_at: impl Fn(usize) -> Symbol<'a> + Sync,
        check: impl Fn(&mut Checker<'c, 'a>, usize) -> T + Sync,
    ) -> Vec<CheckedCode<T>> {
        let context = self.context;
        let check_one = |index| {
            let symbol = symbol_at(index);
            let scope = context
                .declarations
                .scope_of(symbol)
                .expect("a declaration has a scope");
            let span = context.declarations.span_of(symbol);
            let mut checker = Checker::new(context, scope, span);
            let code = check(&mut checker, index);
            let checked = CheckedCode {
                code,
                uses: checker.uses,
                accesses: checker.accesses,
            };
            (checked, (checker.report, checker.notes, checker.lambdas))
        };
        let indices = (0..count)
            .into_par_iter()
            .with_min_len(MIN_DECLARATIONS_PER_TASK);
        let (results, outputs): (Vec<_>, Vec<_>) = context
            .monitor
            .run_parallel(|| indices.map(check_one).unzip());

        for (report, notes, lambdas) in outputs {
            self.findings.absorb(report, notes);
            self.lambdas.extend(lambdas);
        }
        results
    }
}

impl<'a> CheckedProgram<'a> {
    /// Builds the program, whose `reachable` is still empty. Also returns each function's state
    /// accesses.
    pub(crate) fn into_program(
        self,
        mut declarations: Declarations<'a>,
    ) -> (Program<'a>, IndexVec<FunctionId, Vec<StateAccess>>) {
        let functions = self.functions.into_iter();
        let (bodies, function_uses, accesses) = functions
            .map(|body| (body.code, body.uses, body.accesses))
            .collect();
        let variables = self.variables.into_iter();
        let (initializers, initializer_uses) =
            variables.map(|value| (value.code, value.uses)).collect();

        let mut base_arguments = IndexVec::new();
        let mut base_argument_uses = IndexVec::new();
        for (contract, header) in declarations.contracts.iter_mut().zip(self.contracts) {
            contract.base_slot = header.code.base_slot;
            base_arguments.push(header.code.base_calls);
            base_argument_uses.push(header.uses);
        }

        let program = Program {
            declarations,
            bodies,
            initializers,
            base_arguments,
            function_uses,
            initializer_uses,
            base_argument_uses,
            reachable: IndexVec::new(),
        };
        (program, accesses)
    }
}
