//! The rules for contracts, variables, structs, enums, events and errors.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{self, ContractKind, TypeNameKind, Visibility};
use ferrosol_target::U256;

use super::arguments::ArgumentCodes;
use super::next::NextIn;
use super::{Checker, Operand, Use};
use crate::getters::getter_signature;
use crate::hir::{
    BaseCall, ContractId, EnumId, ErrorId, EventId, Expr, ExprKind, ExternalFunction, StructId,
    VariableId, VariableKind,
};
use crate::names::{Symbol, report_clash};
use crate::reserved_names::check_name;
use crate::{Context, Findings};

use crate::ty::{CallKind, FunctionType, Location, Ty, TyKind};

/// A type with this many slots could collide with hashed ones.
const SLOTS_OF_CONCERN: U256 = U256::from_limbs([0, 1, 0, 0]);

/// Checks the declarations that hold no code.
pub(super) fn plain_declarations<'a>(context: Context<'_, 'a>, findings: &mut Findings<'a>) {
    let declarations = context.declarations;
    let mut check = |scope, span, work: &dyn Fn(&mut Checker<'_, 'a>)| {
        let mut checker = Checker::new(context, scope, span);
        work(&mut checker);
        findings.absorb((checker.report, checker.notes));
    };
    for (id, it) in declarations.impls.iter_enumerated() {
        check(it.scope, it.syntax.span, &|checker| {
            checker.next_check_impl(id)
        });
    }
    for it in declarations.value_types.iter() {
        check(it.scope, it.syntax.span, &|checker| {
            checker.next_check_type(it.syntax.underlying.span, it.underlying())
        })
    }
    for (id, it) in declarations
        .structs
        .declared
        .iter_enumerated()
        .filter(|(_, it)| it.enumeration.is_none())
    {
        check(it.scope, it.syntax.span, &|checker| {
            checker.struct_rules(id)
        });
    }
    for (id, it) in declarations.enums.iter_enumerated() {
        check(it.scope, it.syntax.span, &|checker| checker.enum_rules(id));
    }
    for (id, it) in declarations.events.iter_enumerated() {
        check(it.scope, it.syntax.span, &|checker| checker.event_rules(id));
    }
    for (id, it) in declarations.errors.iter_enumerated() {
        check(it.scope, it.syntax.span, &|checker| checker.error_rules(id));
    }
}

impl<'a> Checker<'_, 'a> {
    fn struct_rules(&mut self, id: StructId) {
        let declared = &self.declarations.structs[id];
        if declared.syntax.fields.is_empty() {
            self.report.syntax_error(
                code::EMPTY_STRUCT,
                declared.syntax.span,
                "A struct has at least one field.",
            );
        }
        self.distinct_names(declared.syntax.fields.iter());
        for (field, &ty) in declared
            .syntax
            .fields
            .iter()
            .zip(self.declarations.fields(id))
        {
            self.variable_rules(field, ty);
            self.next_forbid_linear(field.span, ty, "be in a struct");
        }
    }

    fn enum_rules(&mut self, id: EnumId) {
        let syntax = self.declarations.enums[id].syntax;
        self.next_check_enum_fields(id);
        if syntax.variants.len() > 256 {
            self.report
                .declaration_error(
                    if syntax.has_data() {
                        code::TOO_MANY_VARIANTS
                    } else {
                        code::TOO_MANY_ENUM_MEMBERS
                    },
                    syntax.span,
                    "An enum has at most 256 members. Nest one enum in another for more.",
                )
                .during(Phase::DeclarationTypes);
        }
        self.report.phase = Phase::RegisterDeclarations;
        let mut seen = rustc_hash::FxHashMap::default();
        for name in syntax.variants.iter().map(|variant| variant.name) {
            check_name(
                name.text,
                name.span,
                false,
                self.options.target.release,
                &mut self.report,
            );
            seen.insert(name.text, name.span).inspect(|&other| {
                _ = report_clash(
                    code::ALREADY_DECLARED,
                    name.text,
                    name.span,
                    other,
                    &mut self.report,
                )
            });
        }
    }

    fn event_rules(&mut self, id: EventId) {
        let event = &self.declarations.events[id];
        let syntax = event.syntax;
        self.logged_parameters(syntax.parameters.variables, event.parameters);
        let (code, most) = if syntax.anonymous {
            (code::TOO_MANY_INDEXED_IN_ANONYMOUS_EVENT, 4)
        } else {
            (code::TOO_MANY_INDEXED, 3)
        };
        if syntax
            .parameters
            .variables
            .iter()
            .filter(|it| it.indexed)
            .count()
            > most
        {
            self.report.type_error(
                code,
                syntax.span,
                format!("This event has room for {most} indexed parameters."),
            );
        }
    }

    fn error_rules(&mut self, id: ErrorId) {
        let error = &self.declarations.errors[id];
        self.logged_parameters(error.syntax.parameters.variables, error.parameters);
        let fault = match (
            error.syntax.name.text,
            ExternalFunction::selector_of(error.signature),
        ) {
            ("Error" | "Panic", _) => (
                code::BUILTIN_ERROR_REDEFINED,
                "`Error` and `Panic` are built in. Choose another name.",
            ),
            (_, 0 | u32::MAX) => (
                code::RESERVED_ERROR_SELECTOR,
                "This error's selector is reserved. Choose another name.",
            ),
            _ => return,
        };
        self.report
            .syntax_error(fault.0, error.syntax.span, fault.1)
            .during(Phase::PostTypeCheck);
    }

    fn logged_parameters(&mut self, variables: &'a [ast::Variable<'a>], types: &[Ty<'a>]) {
        self.distinct_names(variables.iter());
        for (variable, &ty) in variables.iter().zip(types) {
            if self.declarations.contains_mapping(ty) {
                self.report
                    .type_error(
                        code::MAPPING_IN_EVENT_OR_ERROR,
                        variable.span,
                        "A mapping has no encoding.",
                    )
                    .fatal();
            }
            if let Some(fault) = self.declarations.abi_fault(ty, false) {
                self.report.type_error(
                    fault
                        .code
                        .unwrap_or(code::EVENT_OR_ERROR_PARAMETER_WITHOUT_ABI_TYPE),
                    variable.span,
                    fault.reason,
                );
            }
            if self.uses_coder_v1() && !ty.fits_coder_v1(false) {
                self.report.type_error(
                    code::EVENT_OR_ERROR_NEEDS_CODER_V2,
                    variable.span,
                    "This type needs ABI coder v2.",
                );
            }
            self.variable_rules(variable, ty);
        }
    }

    /// The rules for any variable's type, now that all structs are known.
    pub(super) fn variable_rules(&mut self, variable: &'a ast::Variable<'a>, ty: Ty<'a>) {
        self.check_lengths(variable.ty);
        self.external_function_types(variable.ty, ty);
        self.next_check_type(variable.span, ty);
        let Some(location) = ty.location() else {
            return;
        };
        let in_storage = matches!(variable.location, None | Some(ast::DataLocation::Storage));
        if !self.next_forbid_mapping_in_code(variable, ty)
            && !in_storage
            && self.declarations.contains_mapping(ty)
        {
            self.report
                .type_error(
                    code::MAPPING_OUTSIDE_STORAGE,
                    variable.span,
                    "A type with a mapping can only be in storage.",
                )
                .fatal();
        }
        if let Some(reason) = self.declarations.size_fault(ty, location) {
            self.report
                .type_error(code::INVALID_FOR_DATA_LOCATION, variable.span, reason);
        }
    }

    fn external_function_types(&mut self, name: &'a ast::TypeName<'a>, ty: Ty<'a>) {
        match (name.kind, *ty) {
            (TypeNameKind::Array { element: name, .. }, TyKind::Array { element, .. }) => {
                self.external_function_types(name, element)
            }
            (TypeNameKind::Mapping(mapping), TyKind::Mapping { value, .. }) => {
                self.external_function_types(&mapping.value, value)
            }
            (
                TypeNameKind::Function(syntax),
                TyKind::Function(FunctionType {
                    kind,
                    parameters,
                    returns,
                    ..
                }),
            ) => {
                for (variable, &ty) in syntax
                    .parameters
                    .variables
                    .iter()
                    .chain(syntax.returns.variables)
                    .zip(parameters.iter().chain(returns))
                {
                    self.variable_rules(variable, ty);
                    if kind == CallKind::External
                        && !self.next_forbid_internal_location(variable)
                        && let Some(fault) = self.declarations.abi_fault(ty, false)
                    {
                        self.report
                            .type_error(
                                fault
                                    .code
                                    .unwrap_or(code::FUNCTION_TYPE_PARAMETER_WITHOUT_ABI_TYPE),
                                variable.span,
                                fault.reason,
                            )
                            .fatal();
                    }
                }
            }
            _ => {}
        }
    }

    /// Warns of a storage type so large that it could overlap others.
    pub(super) fn warn_if_huge(&mut self, variable: &ast::Variable<'a>, ty: Ty<'a>) {
        if !ty.is_in_storage() {
            return;
        }
        for part in self.declarations.parts_of_at_least(ty, SLOTS_OF_CONCERN) {
            let message = format!(
                "`{}` covers so much of storage that it may overlap other data.",
                self.show(part)
            );
            self.report
                .warning(code::STORAGE_COLLISION_LIKELY, variable.ty.span, message)
                .during(Phase::StaticAnalysis);
        }
    }

    /// Gives the base constructor calls of the inheritance list, and the base slot.
    pub(super) fn contract(&mut self, id: ContractId) -> (&'a [BaseCall<'a>], U256) {
        let declarations = self.declarations;
        let contract = &declarations.contracts[id];
        self.scope.contract = Some(id);
        self.sees_members = false;
        let base_slot = contract
            .syntax
            .layout
            .map_or(U256::ZERO, |layout| self.base_slot(layout.base_slot));
        let mut calls = Vec::new();
        for (&base, call) in contract.bases.iter().zip(contract.syntax.bases) {
            let base_kind = declarations.contracts[base].kind;
            self.annotate_name(call.path.id, Some(Symbol::Contract(base)));
            if contract.kind == ContractKind::Interface && base_kind != ContractKind::Interface {
                self.report.type_error(
                    code::INTERFACE_INHERITS_CONTRACT,
                    call.span,
                    "An interface inherits only from interfaces.",
                );
            }
            if base_kind == ContractKind::Library {
                self.report.type_error(
                    code::LIBRARY_AS_BASE,
                    call.span,
                    "A library cannot be inherited.",
                );
            }
            if call.arguments.is_some() {
                let arguments = self.invocation_arguments(
                    call,
                    declarations.constructor_parameters(base),
                    ArgumentCodes {
                        wrong_count: code::BASE_ARGUMENT_COUNT,
                        wrong_type: code::BASE_ARGUMENT_TYPE,
                    },
                );
                calls.push(BaseCall {
                    span: call.span,
                    base,
                    arguments,
                });
            }
        }
        self.sees_members = true;
        self.directives();
        (self.slice(&calls), base_slot)
    }

    fn base_slot(&mut self, expr: &'a ast::Expr<'a>) -> U256 {
        let operand = self.read(expr);
        let phase = Phase::PostTypeContractLevel;
        let (code, message) = match *operand.ty() {
            TyKind::Error => return U256::ZERO,
            _ if !operand.is_constant => (
                code::BASE_SLOT_NOT_CONSTANT,
                "The base slot must be known at compile time.",
            ),
            TyKind::Int { .. } | TyKind::Rational { .. } => {
                match self.evaluate(expr, phase).map(|number| number.value) {
                    None => (
                        code::BASE_SLOT_NOT_EVALUABLE,
                        "The base slot is a literal, or arithmetic on literals and constants.",
                    ),
                    Some(value) if !value.is_integer() => (
                        code::BASE_SLOT_NOT_INTEGER,
                        "The base slot is not a whole number.",
                    ),
                    Some(value) => match value.to_word().filter(|_| !value.is_negative()) {
                        Some(slot) => return slot,
                        None => (
                            code::BASE_SLOT_OUT_OF_RANGE,
                            "The base slot is outside the range of `uint256`.",
                        ),
                    },
                }
            }
            _ => (code::BASE_SLOT_NOT_INTEGER, "The base slot is an integer."),
        };
        self.report
            .type_error(code, expr.span, message)
            .during(phase);
        U256::ZERO
    }

    /// Gives the value of a constant, or the assignment that initializes a state variable.
    pub(super) fn state_variable(&mut self, id: VariableId) -> Option<&'a Expr<'a>> {
        let declarations = self.declarations;
        let variable = &declarations.variables[id];
        let ty = variable.ty;
        let span = variable.syntax.span;
        if variable
            .scope
            .contract
            .is_some_and(|id| declarations.contracts[id].kind == ContractKind::Interface)
        {
            self.report
                .type_error(
                    code::INTERFACE_VARIABLE,
                    span,
                    "An interface has no variables.",
                )
                .during(Phase::PostTypeCheck);
        }
        let operand = variable
            .syntax
            .value
            .map(|value| self.expr(value, Use::Expect(ty)));
        let is_evaluated = variable.kind == VariableKind::Constant
            && self.next_applies(NextIn::ThisFile)
            && operand.is_some_and(|it| !it.is_constant || ty.is_in_code());
        let value = operand.map(|operand| {
            if declarations.contains_mapping(ty) {
                self.report.type_error(
                    code::MAPPING_INITIALIZER,
                    span,
                    "A type with a mapping cannot be assigned.",
                );
                return operand.expr;
            } else if !is_evaluated {
                return self.coerce(&operand, ty, code::NOT_IMPLICITLY_CONVERTIBLE);
            }
            let value = self.coerce(
                &operand,
                declarations.types.with_location(ty, Location::Memory),
                code::NOT_IMPLICITLY_CONVERTIBLE,
            );
            Expr {
                ty,
                ..self.next_evaluate_at_compile_time(value)
            }
        });
        self.next_forbid_linear(span, ty, "be a state variable or a constant");
        match variable.kind {
            VariableKind::Storage => self.next_check_stored_variable(span, ty),
            VariableKind::Code => {
                self.next_check_placement(span, ty, Location::Code { pointer: false })
            }
            _ => {}
        }
        match (variable.kind, operand) {
            (VariableKind::Constant, None) => {
                _ = self.report.type_error(
                    code::CONSTANT_WITHOUT_VALUE,
                    span,
                    "A constant needs a value.",
                )
            }
            (
                VariableKind::Constant,
                Some(Operand {
                    is_constant: false,
                    expr,
                    ..
                }),
            ) if !is_evaluated => {
                self.report.type_error(
                    code::CONSTANT_VALUE_NOT_CONSTANT,
                    expr.span,
                    "This value is not known at compile time. Use `immutable`.",
                );
            }
            (VariableKind::Immutable, _) if !ty.is_value_type() => {
                _ = self.report.type_error(
                    code::IMMUTABLE_REFERENCE_TYPE,
                    span,
                    "Only value types can be immutable.",
                )
            }
            (VariableKind::Immutable, _)
                if matches!(
                    *ty,
                    TyKind::Function(FunctionType {
                        kind: CallKind::External,
                        ..
                    })
                ) =>
            {
                self.report.type_error(
                    code::IMMUTABLE_EXTERNAL_FUNCTION,
                    span,
                    "An external function cannot be immutable.",
                );
            }
            _ => {}
        }
        if variable.visibility == Visibility::Public {
            let (parameters, returns) = getter_signature(declarations, id);
            if self.uses_coder_v1()
                && !parameters
                    .iter()
                    .chain(returns)
                    .all(|ty| ty.fits_coder_v1(false))
            {
                self.report.type_error(
                    code::GETTER_NEEDS_CODER_V2,
                    span,
                    "The getter needs ABI coder v2.",
                );
            }
            let is_recursive = ty
                .innermost_struct()
                .is_some_and(|id| declarations.is_recursive(id));
            if returns.is_empty() && !is_recursive {
                self.report.type_error(
                    code::GETTER_RETURNS_NOTHING,
                    span,
                    "The struct has only mappings and arrays, so its getter would give nothing.",
                );
            } else if variable.getter.is_none() || returns.is_empty() {
                let mut faults = returns
                    .iter()
                    .filter_map(|&ty| declarations.abi_fault(ty, false));
                let (code, reason) = faults
                    .find_map(|fault| Some((fault.code?, fault.reason)))
                    .unwrap_or((code::GETTER_WITHOUT_ABI_TYPE, "Its type has no encoding."));
                self.report.type_error(
                    code,
                    span,
                    format!("This variable cannot be public. {reason}"),
                );
            }
        }
        self.variable_rules(variable.syntax, ty);
        self.warn_if_huge(variable.syntax, ty);
        let value = self.alloc(value?);
        if variable.kind == VariableKind::Constant {
            return Some(value);
        }
        self.uses.variables.push(id);
        let target = self.alloc(Expr {
            span,
            ty,
            kind: ExprKind::Variable(id),
        });
        self.next_note_write(target);
        Some(self.alloc(Expr {
            span,
            ty,
            kind: ExprKind::Assign { target, value },
        }))
    }
}
