//! Runs a checker on every declaration, and assembles the results into a [`Program`].

use oxc_index::IndexVec;
use rayon::prelude::*;

use super::contract_headers::ContractHeader;
use super::locals::Locals;
use super::{Checker, Lambdas, StateAccess, definitions};
use crate::hir::{
    Body, ContractId, Declarations, Expr, FunctionId, FunctionRole, Program, Scope, Uses,
    VariableId,
};
use crate::names::Symbol;
use crate::{CheckContext, CheckOutput};

/// The fewest declarations that are worth handing to another thread.
const MIN_DECLARATIONS_PER_TASK: usize = 16;

/// The typed code of every declaration, in the order of their ids.
pub(crate) struct CheckedProgram<'a> {
    functions: CheckedTables<Option<Body<'a>>>,
    variables: CheckedTables<Option<&'a Expr<'a>>>,
    contracts: CheckedTables<ContractHeader<'a>>,
}

/// The results for all declarations of one kind, in the tables that the program will keep.
struct CheckedTables<T> {
    code: Vec<T>,
    uses: Vec<Uses>,
    accesses: Vec<Vec<StateAccess>>,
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
        functions.code[id.index()] = lambda.code;
        functions.uses[id.index()] = lambda.uses;
        functions.accesses[id.index()] = lambda.accesses;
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
    ) -> CheckedTables<T> {
        let context = self.context;
        let check_one = |spare_locals: &mut Locals<'a>, index| {
            let symbol = symbol_at(index);
            let scope = context
                .declarations
                .scope_of(symbol)
                .expect("a declaration has a scope");
            let span = context.declarations.span_of(symbol);
            let mut checker = Checker::new(context, scope, span);
            std::mem::swap(&mut checker.locals, spare_locals);
            let code = check(&mut checker, index);
            std::mem::swap(&mut checker.locals, spare_locals);
            spare_locals.clear();

            let uses = std::mem::take(&mut checker.uses);
            let accesses = std::mem::take(&mut checker.accesses);
            ((code, uses), (accesses, checker.into_findings()))
        };
        let indices = (0..count)
            .into_par_iter()
            .with_min_len(MIN_DECLARATIONS_PER_TASK);
        let ((code, uses), (accesses, found)): ((_, _), (_, Vec<_>)) = context
            .monitor
            .run_parallel(|| indices.map_init(Locals::default, check_one).collect());

        for found in found.into_iter().flatten() {
            self.findings.absorb(found.report, found.notes);
            self.lambdas.extend(found.lambdas);
        }
        CheckedTables {
            code,
            uses,
            accesses,
        }
    }
}

impl<'a> CheckedProgram<'a> {
    /// Builds the program, whose `reachable` is still empty. Also returns each function's state
    /// accesses.
    pub(crate) fn into_program(
        self,
        mut declarations: Declarations<'a>,
    ) -> (Program<'a>, IndexVec<FunctionId, Vec<StateAccess>>) {
        let mut base_arguments = IndexVec::new();
        for (contract, header) in declarations.contracts.iter_mut().zip(self.contracts.code) {
            contract.base_slot = header.base_slot;
            base_arguments.push(header.base_calls);
        }

        let program = Program {
            declarations,
            bodies: self.functions.code.into(),
            initializers: self.variables.code.into(),
            base_arguments,
            function_uses: self.functions.uses.into(),
            initializer_uses: self.variables.uses.into(),
            base_argument_uses: self.contracts.uses.into(),
            reachable: IndexVec::new(),
        };
        (program, self.functions.accesses.into())
    }
}
