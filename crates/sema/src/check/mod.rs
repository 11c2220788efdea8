//! Resolves the names and types within one declaration, and builds its typed tree.
//!
//! Needs: the tables of names; for bodies, also the types of all declarations.
//! Ensures: a tree built without errors has every conversion explicit. Declarations are checked apart
//! from each other, so all can run at once.

mod abi_calls;
mod annotate;
mod arguments;
mod assembly;
mod calls;
mod convert;
mod expressions;
mod functions;
mod headers;
mod indexing;
mod locals;
mod member_access;
mod members;
mod next;
mod operand;
mod operators;
mod qualifiers;
mod statements;
mod type_names;
mod usage;
mod user_types;
mod using;

use bumpalo_herd::Member;
use ferrosol_source::{ErrorCode, Phase, Span};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, Mutability};
use ferrosol_target::{Release, U256};
use oxc_index::IndexVec;
use rayon::prelude::*;

use self::locals::Locals;
use self::next::NextIn;
use self::operand::Operand;
pub(crate) use self::type_names::Role;
use self::usage::Use;
use crate::hir::{
    BaseCall, Body, ContractId, Declarations, Expr, ExprKind, FunctionId, FunctionRole, Notes,
    Program, Scope, Uses, VariableId,
};
use crate::names::{Names, Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;
use crate::{Context, Findings, Options};

/// The places where a body touches state, each with the least mutability that allows it.
pub(crate) type Accesses = Vec<(Mutability, Span)>;

pub(crate) struct Checker<'c, 'a> {
    pub report: Reporter,
    pub notes: Notes<'a>,
    pub type_parameters: &'a [Ty<'a>],
    /// Where `comptime` may stand, if the types of a function's parameters are being resolved.
    pub parameter_list: &'a [ast::Variable<'a>],
    /// The parameters or fields among which the types that are being resolved stand.
    pub siblings: Siblings<'a>,
    context: Context<'c, 'a>,
    arena: Member<'a>,
    declarations: &'c Declarations<'a>,
    names: &'c Names<'a>,
    options: Options,
    scope: Scope,
    function: Option<FunctionId>,
    /// False in a contract's header, which belongs to the contract but cannot name its members.
    sees_members: bool,
    locals: Locals<'a>,
    position: statements::Position,
    uses: Uses,
    accesses: Accesses,
    lambdas: Lambdas<'a>,
    /// In a lambda, the variables of the functions around it.
    outer_locals: Vec<&'a str>,
    /// The user-defined types whose definitions are being resolved.
    open_types: Vec<crate::hir::ValueTypeId>,
}

impl<'c, 'a> Checker<'c, 'a> {
    pub(crate) fn new(context: Context<'c, 'a>, scope: Scope, subject: Span) -> Self {
        Checker {
            report: Reporter::new(Phase::TypeCheck, subject),
            notes: Notes::default(),
            type_parameters: &[],
            parameter_list: &[],
            context,
            lambdas: Vec::new(),
            outer_locals: Vec::new(),
            open_types: Vec::new(),
            arena: context.arena.get(),
            declarations: context.declarations,
            names: context.names,
            options: context.options,
            scope,
            function: None,
            sees_members: true,
            siblings: Siblings::NONE,
            locals: Locals::default(),
            position: statements::Position::default(),
            uses: Uses::default(),
            accesses: Accesses::new(),
        }
    }

    /// Takes over what a checker of something within this declaration has found.
    fn absorb(&mut self, inner: Checker<'c, 'a>) {
        self.report.absorb(inner.report);
        self.notes.nodes.extend(inner.notes.nodes);
        self.notes.assembly.extend(inner.notes.assembly);
        self.lambdas.extend(inner.lambdas);
    }

    /// The scope in which names other than local ones are looked up.
    fn name_scope(&self) -> Scope {
        if self.sees_members {
            self.scope
        } else {
            Scope {
                contract: None,
                ..self.scope
            }
        }
    }

    fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn word(&self, span: Span, ty: Ty<'a>, word: U256) -> Operand<'a> {
        Operand::new(span, ty, ExprKind::Word(self.alloc(word))).constant_if(true)
    }

    fn show(&self, ty: Ty<'a>) -> String {
        self.declarations.show(ty)
    }

    /// Whether the release that ferrosol stands in for is `0.8.minor` or later.
    fn since(&self, minor: u8) -> bool {
        self.options.target.release >= Release(minor)
    }

    /// Reports a type error if the release lacks `feature`.
    fn require_feature(&mut self, feature: Feature, code: ErrorCode, span: Span) {
        let release = self.options.target.release;
        if !feature.is_available(release, self.next_applies(NextIn::ThisFile)) {
            self.report
                .type_error(code, span, feature.refusal(release))
                .fatal();
        }
    }

    fn uses_coder_v1(&self) -> bool {
        self.declarations.units[self.scope.file].abi_coder_v1
    }

    /// Reports a fault after which solc checks no further.
    fn give_up(&mut self, code: ErrorCode, span: Span, message: impl Into<String>) -> Operand<'a> {
        self.report.type_error(code, span, message).fatal();
        Operand::error(span)
    }
}

/// The results of checking every declaration.
pub(crate) struct Checked<'a> {
    functions: Vec<Found<Option<Body<'a>>>>,
    variables: Vec<Found<Option<&'a Expr<'a>>>>,
    contracts: Vec<Found<(&'a [BaseCall<'a>], U256)>>,
}

/// What is checked, with what it refers to.
type Found<T> = (T, Uses, Accesses);
type Lambdas<'a> = Vec<(FunctionId, Found<Option<Body<'a>>>)>;

pub(crate) fn check_all<'a>(context: Context<'_, 'a>, findings: &mut Findings<'a>) -> Checked<'a> {
    let declarations = context.declarations;
    for (file, unit) in declarations.units.iter_enumerated() {
        let mut checker = Checker::new(
            context,
            Scope {
                file,
                contract: None,
            },
            unit.syntax.span,
        );
        checker.directives();
        findings.absorb((checker.report, checker.notes));
    }
    headers::plain_declarations(context, findings);
    let mut lambdas = Vec::new();
    let contracts = each(
        context,
        declarations.contracts.len(),
        (findings, &mut lambdas),
        |index| Symbol::Contract(ContractId::new(index)),
        |checker, index| checker.contract(ContractId::new(index)),
    );
    let variables = each(
        context,
        declarations.variables.len(),
        (findings, &mut lambdas),
        |index| Symbol::Variable(VariableId::new(index)),
        |checker, index| checker.state_variable(VariableId::new(index)),
    );
    let is_named = |id: &FunctionId| declarations.functions[*id].role != FunctionRole::Lambda;
    let mut functions = each(
        context,
        declarations.functions.len(),
        (findings, &mut lambdas),
        |index| Symbol::Function(FunctionId::new(index)),
        |checker, index| checker.function(Some(FunctionId::new(index)).filter(is_named)?),
    );
    for (id, found) in lambdas {
        functions[id.index()] = found;
    }
    Checked {
        functions,
        variables,
        contracts,
    }
}

fn each<'c, 'a, R: Send>(
    context: Context<'c, 'a>,
    count: usize,
    (findings, lambdas): (&mut Findings<'a>, &mut Lambdas<'a>),
    symbol: impl Fn(usize) -> Symbol<'a> + Sync,
    work: impl Fn(&mut Checker<'c, 'a>, usize) -> R + Sync,
) -> Vec<(R, Uses, Accesses)> {
    let check = |index| {
        let scope = context
            .declarations
            .scope_of(symbol(index))
            .expect("a declaration has a scope");
        let mut checker = Checker::new(context, scope, context.declarations.span_of(symbol(index)));
        (
            (work(&mut checker, index), checker.uses, checker.accesses),
            (checker.report, checker.notes, checker.lambdas),
        )
    };
    let (results, reports): (Vec<_>, Vec<_>) = context.monitor.spread(|| {
        (0..count)
            .into_par_iter()
            .with_min_len(16)
            .map(check)
            .unzip()
    });
    for (report, notes, found) in reports {
        findings.absorb((report, notes));
        lambdas.extend(found);
    }
    results
}

impl<'a> Checked<'a> {
    pub(crate) fn into_program(
        self,
        mut declarations: Declarations<'a>,
    ) -> (Program<'a>, IndexVec<FunctionId, Accesses>) {
        let (bodies, function_uses, accesses) = self.functions.into_iter().collect();
        let (initializers, initializer_uses) = self
            .variables
            .into_iter()
            .map(|(value, uses, _)| (value, uses))
            .collect();
        let mut base_arguments = IndexVec::new();
        let mut base_argument_uses = IndexVec::new();
        for (contract, ((arguments, base_slot), uses, _)) in
            declarations.contracts.iter_mut().zip(self.contracts)
        {
            contract.base_slot = base_slot;
            base_arguments.push(arguments);
            base_argument_uses.push(uses);
        }
        let reach = IndexVec::new();
        (
            Program {
                declarations,
                bodies,
                initializers,
                base_arguments,
                function_uses,
                initializer_uses,
                base_argument_uses,
                reach,
            },
            accesses,
        )
    }
}
