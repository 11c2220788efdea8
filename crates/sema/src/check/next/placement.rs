//! The rules for composing the types of `next`, and for the data locations that each may have.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, LocationKeyword};

use super::NextIn;
use crate::check::Checker;
use crate::hir::{Builtin, BuiltinTrait, Callee, Expr, ExprKind, VariableKind};
use crate::ty::{DataLocation, Ty, TyKind, TypeFlags};

impl<'a> Checker<'_, 'a> {
    /// Returns whether `arguments` are valid for `parameters`: none is linear, and all satisfy
    /// their bounds. Reports the first violation.
    pub(super) fn check_type_arguments(
        &mut self,
        span: Span,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> bool {
        let declarations = self.declarations;
        if arguments
            .iter()
            .any(|&ty| self.next_forbid_linear(span, ty, "be a type argument"))
        {
            return false;
        }
        let Some((ty, required)) = declarations
            .trait_solver()
            .first_unmet_bound(parameters, arguments)
        else {
            return true;
        };
        let required = &declarations.traits[required];
        let ty_text = self.show(ty);
        let name = required.syntax.name.text;
        let advice = match (*ty, required.builtin) {
            (TyKind::Parameter(_), _) => format!("Add `where {ty_text}: {name}`."),
            (_, Some(BuiltinTrait::Value)) => {
                "Use a value type, or keep the data in memory.".to_owned()
            }
            (_, Some(BuiltinTrait::Operator(op))) => format!(
                "Give it `{}` with `using`, and the operators of the traits \
                    that `{name}` requires.",
                crate::ty::operator_text(op)
            ),
            (_, None) => format!("Write `impl {name}<{ty_text}>`."),
        };
        self.report.type_error(
            code::TRAIT_NOT_IMPLEMENTED,
            span,
            format!("`{ty_text}` does not have the trait `{name}`. {advice}"),
        );
        false
    }

    /// Checks the rules for a written type and its parts that do not depend on its location.
    pub(in crate::check) fn next_check_type(&mut self, span: Span, ty: Ty<'a>) {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        if !self.next_applies(NextIn::AnyFile) {
            return;
        }
        let parts = declarations.written_parts(ty);
        match (*ty, declarations.type_definition(ty)) {
            (TyKind::Pointer(target), _) => return self.check_located_type(span, target),
            (_, Some((definition, arguments @ [_, ..]))) => {
                let arguments: Vec<Ty> = arguments
                    .iter()
                    .map(|&part| types.read_from(part, DataLocation::Memory))
                    .collect();
                self.check_type_arguments(span, self.parameters_of(definition), &arguments);
                self.forbid_mapping_in_enum(span, ty);
                if declarations.type_flags(ty).contains(TypeFlags::BAD_KEY) {
                    self.report.type_error(
                        code::INVALID_MAPPING_KEY,
                        span,
                        "A key is of a built-in type, a value type, an enum or a contract.",
                    );
                }
            }
            _ => {
                for &part in &parts {
                    if self.next_forbid_linear(span, part, "be in an array or a mapping") {
                        break;
                    }
                }
            }
        }
        for part in parts {
            self.next_check_type(span, part);
        }
    }

    pub(super) fn forbid_mapping_in_enum(&mut self, span: Span, ty: Ty<'a>) {
        if self
            .declarations
            .type_flags(ty)
            .contains(TypeFlags::MAPPING_IN_ENUM)
        {
            self.report.type_error(
                code::MAPPING_IN_ENUM,
                span,
                "An enum is copied whole, so it cannot hold a mapping. Point \
                    to one with `storage`, or keep a key.",
            );
        }
    }

    /// Checks a type that carries its own location, such as a type argument or the target of a
    /// pointer.
    pub(super) fn check_located_type(&mut self, span: Span, ty: Ty<'a>) {
        self.next_check_type(span, ty);
        let Some(location) = ty.location() else {
            return;
        };
        self.next_check_placement(span, ty, location);
        if !ty.is_in_storage() && self.declarations.contains_mapping(ty) {
            self.report.type_error(
                code::MAPPING_OUTSIDE_STORAGE,
                span,
                "A type with a mapping can only be in storage.",
            );
        }
    }

    /// Checks that data of type `ty` can be kept at `location`.
    pub(in crate::check) fn next_check_placement(
        &mut self,
        span: Span,
        ty: Ty<'a>,
        location: DataLocation,
    ) {
        let declarations = self.declarations;
        if !self.next_applies(NextIn::AnyFile) {
            return;
        }
        let mut written = vec![ty];
        let mut has = TypeFlags::empty();
        while let Some(part) = written.pop() {
            has |= declarations.type_flags(part);
            let needs_bound = matches!(*part, TyKind::Parameter(_))
                && !matches!(location, DataLocation::Memory | DataLocation::Slice);
            if needs_bound && !declarations.has_builtin_bound(part, BuiltinTrait::Value) {
                let name = self.show(part);
                self.report.type_error(
                    code::MISSING_VALUE_BOUND,
                    span,
                    format!(
                        "Outside memory, `{name}` must be a value type. Add `where \
                            {name}: Value`, from `std.ops`."
                    ),
                );
                return;
            }
            // What a pointer points to lies elsewhere.
            if !matches!(*part, TyKind::Pointer(_)) {
                written.extend(declarations.written_parts(part));
            }
        }
        let (code, message) = match location {
            DataLocation::Slice
                if !ty.is_dynamically_sized() || matches!(*ty.unwrapped(), TyKind::String(_)) =>
            {
                (
                    code::NOT_SLICEABLE,
                    "Only a dynamic array or `bytes` can be a `slice`. Use `memory`.",
                )
            }
            DataLocation::Storage { .. } if has.contains(TypeFlags::NON_CODE_POINTER) => (
                code::MISPLACED_POINTER,
                "Storage can point only into `code`. Remove the location \
                    within this type, or keep the data in memory.",
            ),
            DataLocation::Storage { .. } if has.contains(TypeFlags::RECURSIVE_ENUM) => (
                code::RECURSIVE_ENUM_IN_STORAGE,
                "A recursive enum cannot be in storage. Keep its nodes in an \
                    array, and link them by index.",
            ),
            DataLocation::Calldata | DataLocation::Code { .. }
                if has.intersects(TypeFlags::POINTER | TypeFlags::NON_CODE_POINTER) =>
            {
                (
                    code::MISPLACED_POINTER,
                    "Calldata and `code` hold no pointers. Remove the location \
                        within this type, or keep the data in memory.",
                )
            }
            _ => return,
        };
        self.report.type_error(code, span, message);
    }

    /// Checks the pointers within the type of a storage variable.
    pub(in crate::check) fn next_check_stored_variable(&mut self, span: Span, ty: Ty<'a>) {
        self.next_check_placement(span, ty, DataLocation::STORED);
        if self.next_applies(NextIn::AnyFile)
            && self
                .declarations
                .type_flags(ty)
                .contains(TypeFlags::CODE_POINTER)
        {
            self.report.warning(
                code::CODE_POINTER_IN_STORAGE,
                span,
                "These pointers mean nothing under other code. Behind a proxy \
                    or `delegatecall`, store indices.",
            );
        }
    }

    /// Rejects `code` or `slice` on a parameter or a result that crosses the ABI. Returns whether
    /// it has reported an error.
    pub(in crate::check) fn next_forbid_internal_location(
        &mut self,
        variable: &ast::Variable<'a>,
    ) -> bool {
        let Some(location @ (LocationKeyword::Code | LocationKeyword::Slice)) = variable.location
        else {
            return false;
        };
        let message = format!(
            "`{}` means nothing to another contract. Use `memory` or `calldata`.",
            location.keyword()
        );
        self.report.type_error(
            if location == LocationKeyword::Code {
                code::CODE_IN_EXTERNAL_SIGNATURE
            } else {
                code::SLICE_IN_EXTERNAL_SIGNATURE
            },
            variable.span,
            message,
        );
        true
    }

    /// Records a write to `code`, which only a constructor may do, or a write of a `code` pointer
    /// to storage, which a constructor may not do.
    pub(in crate::check) fn next_note_write(&mut self, target: &Expr<'a>) {
        let declarations = self.declarations;
        let container = match target.kind {
            _ if !self.next_applies(NextIn::AnyFile) => None,
            ExprKind::Variable(id) if declarations.variables[id].kind == VariableKind::Storage => {
                Some(DataLocation::STORED)
            }
            ExprKind::Variable(_) => target.ty.location(),
            ExprKind::Index {
                base: container, ..
            }
            | ExprKind::Field {
                object: container, ..
            } => container.ty.location(),
            ExprKind::Call {
                callee: Callee::Builtin(Builtin::Push),
                ..
            } => Some(DataLocation::STORED),
            _ => None,
        };
        match container {
            Some(DataLocation::Code { .. }) => {
                self.require_mutability(ast::Mutability::NonPayable, target.span);
                self.uses.writes_code.get_or_insert(target.span);
            }
            Some(DataLocation::Storage { .. }) => self.next_note_stored(target.span, target.ty),
            _ => {}
        }
    }

    /// Records the first write of a `code` pointer to storage, which a constructor may not do.
    pub(in crate::check) fn next_note_stored(&mut self, span: Span, ty: Ty<'a>) {
        if ty.is_in_code()
            || self
                .declarations
                .type_flags(ty)
                .contains(TypeFlags::CODE_POINTER)
        {
            self.uses.stores_code_pointer.get_or_insert(span);
        }
    }
}
