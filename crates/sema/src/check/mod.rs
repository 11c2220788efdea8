//! The type checker: resolves the names and types within one declaration, and builds its typed
//! tree.
//!
//! Needs: the name tables, and for bodies also the types of all declarations.
//! Ensures: a tree that is built without errors has every conversion explicit.
//!
//! Each declaration gets its own [`Checker`], which only reads shared data, so all of them can run
//! in parallel. Its methods are spread over this folder by language construct; start at `driver`,
//! `functions`, `statements` and `expressions`. An expression is checked bottom-up into a
//! [`TypedOperand`], while an [`ExprUsage`] tells it from above whether it is read, written or
//! called.
//!
//! ```text
//! uint8 a;  uint256 b = a + 1;
//!   a        Local, uint8
//!   1        Word, a rational literal
//!   a + 1    Binary, uint8; the literal becomes a uint8 at once
//!   b = ..   Convert to uint256 around the sum
//! ```
//!
//! The opt-in `next` language is checked in [`next`], which is entered only by methods named
//! `next_*`.

mod abi_calls;
mod annotate;
mod arguments;
mod assembly;
mod assignments;
mod builtin_members;
mod call_options;
mod calls;
mod conditional;
mod contract_headers;
mod convert;
mod definitions;
mod driver;
mod expressions;
mod functions;
mod identifiers;
mod indexing;
mod literals;
mod locals;
mod member_access;
mod members;
mod next;
mod operand;
mod operators;
mod qualifiers;
mod rejection;
mod state_variables;
mod statements;
mod try_catch;
mod type_names;
mod usage;
mod user_types;
mod using;
mod variables;

use bumpalo_herd::Member;
use ferrosol_source::{ErrorCode, Phase, Span};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, LocationKeyword, Mutability};
use ferrosol_target::{Release, U256};

pub(crate) use self::driver::check_all;
use self::locals::Locals;
use self::next::NextIn;
pub(crate) use self::next::{ImplHeader, ResolvedBound};
use self::operand::TypedOperand;
use self::rejection::Rejection;
pub(crate) use self::type_names::VariableContext;
use self::usage::ExprUsage;
use crate::hir::{
    Body, ContractId, Declarations, ExprKind, FunctionId, PartialAnnotations, Scope, Uses,
};
use crate::names::{NameTables, Siblings};
use crate::report::Reporter;
use crate::ty::{DataLocation, Ty};
use crate::{CheckContext, Options};

/// The phase in which solc resolves the types of declarations.
const TYPES_PHASE: Phase = Phase::DeclarationTypes;

/// The location of a type that is written without one.
const DEFAULT_LOCATION: DataLocation = DataLocation::Storage { pointer: true };

/// Translates a location keyword. A location that is written denotes a pointer to the data.
fn location_of(written: LocationKeyword) -> DataLocation {
    match written {
        LocationKeyword::Storage | LocationKeyword::Transient => DEFAULT_LOCATION,
        LocationKeyword::Memory => DataLocation::Memory,
        LocationKeyword::Calldata => DataLocation::Calldata,
        LocationKeyword::Code => DataLocation::Code { pointer: true },
        LocationKeyword::Slice => DataLocation::Slice,
    }
}

/// An operation that reads or writes the state or the environment.
#[derive(Clone, Copy)]
pub(crate) struct StateAccess {
    /// The least mutability that a function needs to contain the operation.
    pub mutability: Mutability,
    pub span: Span,
}

/// The typed code of one declaration, with what that code refers to and touches.
struct CheckedCode<T> {
    code: T,
    /// The declarations that the code names.
    uses: Uses,
    accesses: Vec<StateAccess>,
}

/// The lambdas within a declaration, each of which is a function of its own.
type Lambdas<'a> = Vec<(FunctionId, CheckedCode<Option<Body<'a>>>)>;

/// What a checker leaves besides its result. For most declarations there is nothing.
pub(crate) struct Findings<'a> {
    pub report: Reporter,
    pub notes: PartialAnnotations<'a>,
    lambdas: Lambdas<'a>,
}

/// The state of checking one declaration.
pub(crate) struct Checker<'c, 'a> {
    /// The diagnostics about this declaration.
    pub report: Reporter,
    /// The annotations for the AST output, if that is requested.
    pub notes: PartialAnnotations<'a>,
    /// The type parameters that are in scope.
    pub type_parameters: &'a [Ty<'a>],
    /// The function parameters whose types are being resolved. Only these may be `comptime`.
    pub parameter_list: &'a [ast::Variable<'a>],
    /// The parameters or fields among which the types that are being resolved stand.
    pub siblings: Siblings<'a>,
    context: CheckContext<'c, 'a>,
    arena: Member<'a>,
    declarations: &'c Declarations<'a>,
    names: &'c NameTables<'a>,
    options: Options,
    /// The file and the contract in which the declaration stands.
    scope: Scope,
    /// The function whose header or body is being checked.
    function: Option<FunctionId>,
    /// False in a contract's header, which belongs to the contract but cannot name its members.
    sees_members: bool,
    locals: Locals<'a>,
    body: statements::BodyState,
    uses: Uses,
    accesses: Vec<StateAccess>,
    lambdas: Lambdas<'a>,
    /// In a lambda, the variables of the functions around it.
    outer_locals: Vec<&'a str>,
    /// The user-defined types whose definitions are being resolved.
    open_types: Vec<crate::hir::ValueTypeId>,
}

impl<'c, 'a> Checker<'c, 'a> {
    pub(crate) fn new(context: CheckContext<'c, 'a>, scope: Scope, subject: Span) -> Self {
        Checker {
            report: Reporter::new(Phase::TypeCheck, subject),
            notes: PartialAnnotations::default(),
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
            body: statements::BodyState::default(),
            uses: Uses::default(),
            accesses: Vec::new(),
        }
    }

    /// Takes the findings, if there are any. They are boxed, because the outcomes of all
    /// declarations are held at once.
    pub(crate) fn into_findings(self) -> Option<Box<Findings<'a>>> {
        if self.report.is_empty() && self.notes.is_empty() && self.lambdas.is_empty() {
            return None;
        }
        Some(Box::new(Findings {
            report: self.report,
            notes: self.notes,
            lambdas: self.lambdas,
        }))
    }

    /// Appends the diagnostics, annotations and lambdas of a checker for a nested declaration.
    fn absorb(&mut self, inner: Checker<'c, 'a>) {
        self.report.absorb(inner.report);
        self.notes.nodes.extend(inner.notes.nodes);
        self.notes.assembly.extend(inner.notes.assembly);
        self.lambdas.extend(inner.lambdas);
    }

    /// Records an operation that needs at least `mutability`, for the mutability check.
    fn require_mutability(&mut self, mutability: Mutability, span: Span) {
        self.accesses.push(StateAccess { mutability, span });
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

    fn alloc_slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    /// Builds a constant of type `ty` that fits one word.
    fn word_operand(&self, span: Span, ty: Ty<'a>, word: U256) -> TypedOperand<'a> {
        TypedOperand::new(span, ty, ExprKind::Word(self.alloc(word))).constant_if(true)
    }

    fn show(&self, ty: Ty<'a>) -> String {
        self.declarations.show(ty)
    }

    /// Whether the solc release whose rules apply is `0.8.minor` or later.
    fn release_at_least(&self, minor: u8) -> bool {
        self.options.target.release >= Release(minor)
    }

    /// Reports a type error if the release lacks `feature`.
    fn require_feature(&mut self, feature: Feature, code: ErrorCode, span: Span) {
        let release = self.options.target.release;
        if !feature.is_available(release, self.next_applies(NextIn::ThisFile)) {
            self.report
                .type_error(code, span, feature.unavailable_message(release))
                .fatal();
        }
    }

    /// Whether the current contract is `base` or derives from it.
    fn inherits_from(&self, base: ContractId) -> bool {
        let contracts = &self.declarations.contracts;
        self.scope
            .contract
            .is_some_and(|id| contracts[id].linearization.contains(&base))
    }

    fn uses_coder_v1(&self) -> bool {
        self.declarations.units[self.scope.file].abi_coder_v1
    }

    /// Reports a type error after which solc checks no further, and returns an error operand.
    fn fatal_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> TypedOperand<'a> {
        self.report.type_error(code, span, message).fatal();
        TypedOperand::error(span)
    }
}
