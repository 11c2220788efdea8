//! The type and the data location of a variable, and the rules for both.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, LocationKeyword, TypeNameKind, VariableMutability};
use ferrosol_target::{Opcode, U256};

use super::next::NextIn;
use super::{Checker, DEFAULT_LOCATION, TYPES_PHASE, VariableContext, location_of};
use crate::ty::{CallKind, DataLocation, FunctionType, Ty, TyKind};

/// A type with this many slots, 2^64, could collide with the hashed slots of other data.
const COLLISION_RISK_SLOTS: U256 = U256::from_limbs([0, 1, 0, 0]);

impl<'a> Checker<'_, 'a> {
    /// Checks the rules for a variable's type that can be applied only once all struct fields are
    /// resolved.
    pub(super) fn check_variable_type(&mut self, variable: &'a ast::Variable<'a>, ty: Ty<'a>) {
        self.check_lengths(variable.ty);
        self.check_function_types_within(variable.ty, ty);
        self.next_check_type(variable.span, ty);
        let Some(location) = ty.location() else {
            return;
        };
        let in_storage = matches!(
            variable.location,
            None | Some(ast::LocationKeyword::Storage)
        );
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
        if let Some(reason) = self.declarations.size_error(ty, location) {
            self.report
                .type_error(code::INVALID_FOR_DATA_LOCATION, variable.span, reason);
        }
    }

    /// Checks the parameters of the function types within a type. External ones need ABI types.
    fn check_function_types_within(&mut self, name: &'a ast::TypeName<'a>, ty: Ty<'a>) {
        match (name.kind, *ty) {
            (TypeNameKind::Array { element: name, .. }, TyKind::Array { element, .. }) => {
                self.check_function_types_within(name, element)
            }
            (TypeNameKind::Mapping(mapping), TyKind::Mapping { value, .. }) => {
                self.check_function_types_within(&mapping.value, value)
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
                    if variable.name.is_some() {
                        self.body.function_type_parameters.push(variable.span);
                    }
                    self.check_variable_type(variable, ty);
                    if kind == CallKind::External
                        && !self.next_forbid_internal_location(variable)
                        && let Some(error) = self.declarations.abi_error(ty, false)
                    {
                        self.report
                            .type_error(
                                error
                                    .code
                                    .unwrap_or(code::FUNCTION_TYPE_PARAMETER_WITHOUT_ABI_TYPE),
                                variable.span,
                                error.reason,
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
        for part in self
            .declarations
            .parts_of_at_least(ty, COLLISION_RISK_SLOTS)
        {
            let message = format!(
                "`{}` covers so much of storage that it may overlap other data.",
                self.show(part)
            );
            self.report
                .warning(code::STORAGE_COLLISION_LIKELY, variable.ty.span, message)
                .during(Phase::StaticAnalysis);
        }
    }

    pub(crate) fn resolve_variable_types(
        &mut self,
        variables: &'a [ast::Variable<'a>],
        role: VariableContext,
    ) -> &'a [Ty<'a>] {
        let types: smallvec::SmallVec<[Ty; 8]> = variables
            .iter()
            .map(|variable| self.resolve_variable_type(variable, role))
            .collect();
        self.alloc_slice(&types)
    }

    /// Resolves the type of a variable, including its data location.
    pub(crate) fn resolve_variable_type(
        &mut self,
        variable: &'a ast::Variable<'a>,
        role: VariableContext,
    ) -> Ty<'a> {
        let ty = self.type_name(variable.ty);
        let span = variable.span;
        self.check_variable_mutability(variable, role);
        let location = self.data_location(variable, ty, role);
        let ty = match role {
            VariableContext::Field if self.next_applies(NextIn::ThisFile) => {
                self.declarations.types.with_location(
                    self.declarations.place_part(ty, DataLocation::Memory),
                    location,
                )
            }
            _ => self.declarations.place_at(ty, location),
        };
        self.next_check_comptime_variable(variable, ty);
        self.annotate_type(
            variable.id,
            if role == VariableContext::Field {
                self.declarations.types.with_location(ty, DEFAULT_LOCATION)
            } else {
                ty
            },
        );
        if variable.mutability == VariableMutability::Constant
            && !(ty.is_value_type()
                || ty.is_byte_string()
                || ty.is_error()
                || self.next_applies(NextIn::ThisFile))
        {
            self.report
                .type_error(
                    code::INVALID_CONSTANT_TYPE,
                    span,
                    "A constant is of a value type, `bytes` or `string`.",
                )
                .during(TYPES_PHASE)
                .fatal();
        }
        ty
    }

    /// Returns the data location of a variable, and reports if a required one is missing or wrong.
    fn data_location(
        &mut self,
        variable: &'a ast::Variable<'a>,
        ty: Ty<'a>,
        role: VariableContext,
    ) -> DataLocation {
        let stored = DataLocation::Storage { pointer: false };
        match (role, variable.location) {
            (VariableContext::State, Some(LocationKeyword::Transient))
                if ty.location().is_some() || matches!(*ty, TyKind::DataEnum(_)) =>
            {
                // solc gives this error no place, so a note shows it.
                let message = "Only value types can be transient.";
                self.report
                    .add(
                        ferrosol_source::ErrorType::UnimplementedFeature,
                        code::UNIMPLEMENTED_FEATURE,
                        Span::NONE,
                        message,
                    )
                    .note(variable.span, "This variable is of another type.")
                    .during(TYPES_PHASE)
                    .fatal();
                stored
            }
            (VariableContext::State, Some(LocationKeyword::Code)) => {
                self.next_check_code_variable(variable, ty);
                DataLocation::Code { pointer: false }
            }
            (VariableContext::State | VariableContext::FileLevel, _) => match variable.mutability {
                VariableMutability::Mutable => stored,
                VariableMutability::Constant if !ty.unwrapped().is_byte_string() => {
                    DataLocation::Code { pointer: true }
                }
                _ => DataLocation::Memory,
            },
            (VariableContext::Field, _) => stored,
            _ if ty.is_error() => stored,
            (_, None)
                if role == VariableContext::EventOrErrorParameter || ty.location().is_none() =>
            {
                DataLocation::Memory
            }
            (VariableContext::Parameter { storage, calldata }, written)
                if ty.location().is_some() =>
            {
                match written {
                    Some(
                        written @ (LocationKeyword::Memory
                        | LocationKeyword::Code
                        | LocationKeyword::Slice),
                    ) => location_of(written),
                    Some(LocationKeyword::Storage) if storage => DEFAULT_LOCATION,
                    Some(LocationKeyword::Calldata) if calldata => DataLocation::Calldata,
                    _ => self.report_invalid_location(
                        variable,
                        &allowed_locations_message(storage, calldata),
                    ),
                }
            }
            _ => {
                let message = "This variable takes no data location. Remove it.";
                self.report_invalid_location(variable, message)
            }
        }
    }

    /// Reports a missing or wrong data location, and returns the one with which checking continues.
    fn report_invalid_location(
        &mut self,
        variable: &ast::Variable<'a>,
        message: &str,
    ) -> DataLocation {
        self.report
            .type_error(code::INVALID_DATA_LOCATION, variable.span, message)
            .during(TYPES_PHASE);
        DataLocation::Memory
    }

    /// Checks where `constant`, `immutable` and `transient` may stand.
    fn check_variable_mutability(&mut self, variable: &ast::Variable<'a>, role: VariableContext) {
        let span = variable.span;
        let is_transient = variable.location == Some(LocationKeyword::Transient);
        let error = match (role, variable.mutability) {
            (VariableContext::FileLevel, VariableMutability::Constant) => None,
            (VariableContext::FileLevel, _) => Some((
                code::FILE_VARIABLE_NOT_CONSTANT,
                "A variable outside a contract must be `constant`.",
            )),
            (VariableContext::State, VariableMutability::Mutable)
                if is_transient && variable.value.is_some() =>
            {
                Some((
                    code::TRANSIENT_INITIALIZER,
                    "A transient variable starts each transaction at zero, so it \
                        has no initial value.",
                ))
            }
            (VariableContext::State, VariableMutability::Mutable) => None,
            (VariableContext::State, _) => is_transient.then_some((
                code::TRANSIENT_CONSTANT_OR_IMMUTABLE,
                "A transient variable is neither constant nor immutable.",
            )),
            (_, VariableMutability::Constant) => Some((
                code::MISPLACED_CONSTANT,
                "Only state variables and those at file level can be `constant`.",
            )),
            (_, VariableMutability::Immutable) => Some((
                code::MISPLACED_IMMUTABLE,
                "Only a state variable can be `immutable`.",
            )),
            _ => None,
        };
        if (role, variable.mutability)
            == (VariableContext::FileLevel, VariableMutability::Immutable)
        {
            self.report
                .declaration_error(
                    code::MISPLACED_IMMUTABLE,
                    span,
                    "Only a state variable can be `immutable`.",
                )
                .during(TYPES_PHASE);
        }
        if let Some((code, message)) = error {
            self.report
                .declaration_error(code, span, message)
                .during(TYPES_PHASE);
        }
        if role == VariableContext::State
            && is_transient
            && !self.options.target.evm_version.has(Opcode::TLoad)
        {
            self.report
                .declaration_error(
                    code::TRANSIENT_NEEDS_CANCUN,
                    span,
                    "Transient storage needs `evmVersion` cancun or later.",
                )
                .during(TYPES_PHASE);
        }
    }
}

/// Lists the data locations of a variable that may be in memory, and perhaps in the other two.
fn allowed_locations_message(storage: bool, calldata: bool) -> String {
    let calldata = if calldata { ", `calldata`" } else { "" };
    let storage = if storage { ", `storage`" } else { "" };
    format!("Give this variable one of these data locations: `memory`{calldata}{storage}.")
}
