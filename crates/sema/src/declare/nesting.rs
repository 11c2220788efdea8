//! Makes sure that structs and data enums are finite, so that later steps can walk into them.

use rustc_hash::{FxHashMap, FxHashSet};

use ferrosol_source::code;

use crate::hir::{Declarations, StructId};
use crate::instantiate::{MAX_INSTANCES, MAX_NESTED};
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};

/// The most structs that may hold one another by value.
const MAX_STRUCT_NESTING: usize = 256;

/// Gives `None` after an error.
pub(super) fn check(declarations: &Declarations, report: &mut Reporter) -> Option<()> {
    let mut seen = FxHashSet::default();
    let mut depths = FxHashMap::default();
    let all = || declarations.structs.declared.indices();
    all()
        .filter(|_| declarations.has_next)
        .try_for_each(|id| expand(declarations, id, 0, &mut seen, report))?;
    all().try_for_each(|id| nesting(declarations, id, 1, &mut depths, report).map(drop))
}

/// Makes the instances that a struct mentions, and those that they do.
fn expand(
    declarations: &Declarations,
    id: StructId,
    around: usize,
    seen: &mut FxHashSet<StructId>,
    report: &mut Reporter,
) -> Option<()> {
    if around > MAX_NESTED || seen.len() > MAX_INSTANCES {
        report.subject = declarations.structs[id].syntax.span;
        let message = format!(
            "This type is made from itself with ever larger arguments, or from more than {MAX_NESTED} others. Within itself, give it its own parameters."
        );
        report
            .type_error(code::INFINITE_INSTANTIATION, report.subject, message)
            .fatal();
        return None;
    }
    let mentioned = declarations
        .fields(id)
        .iter()
        .filter_map(|field| field.linked_struct());
    mentioned
        .filter(|&inner| declarations.structs[inner].declared != inner)
        .try_for_each(|inner| {
            if seen.insert(inner) {
                expand(declarations, inner, around + 1, seen, report)
            } else {
                Some(())
            }
        })
}

fn held_struct(ty: Ty) -> Option<StructId> {
    match *ty {
        TyKind::Array {
            element: inner,
            length: Some(_),
            ..
        }
        | TyKind::Wrapper { inner, .. } => held_struct(inner),
        TyKind::Struct(id, _) | TyKind::Data(id) => Some(id),
        _ => None,
    }
}

/// How many structs deep a struct is, through fields and static arrays. In `depths`, one that is open has `None`.
fn nesting(
    declarations: &Declarations,
    id: StructId,
    around: usize,
    depths: &mut FxHashMap<StructId, Option<usize>>,
    report: &mut Reporter,
) -> Option<usize> {
    let span = declarations.structs[id].syntax.span;
    let is_enum = declarations.structs[id].enumeration.is_some();
    report.subject = span;
    let own = match depths.get(&id) {
        Some(&Some(depth)) => depth,
        Some(None) => {
            let (code, message) = match is_enum {
                true => (
                    code::RECURSIVE_ENUM,
                    "The enum holds itself. Put a dynamic array between.",
                ),
                false => (
                    code::RECURSIVE_STRUCT,
                    "The struct holds itself. Put a dynamic array or a mapping between.",
                ),
            };
            report.type_error(code, span, message).fatal();
            return None;
        }
        None if around >= MAX_STRUCT_NESTING => 1,
        None => {
            depths.insert(id, None);
            let mut held = declarations
                .fields(id)
                .iter()
                .copied()
                .filter_map(held_struct);
            1 + held.try_fold(0, |deepest, inner| {
                Some(nesting(declarations, inner, around + 1, depths, report)?.max(deepest))
            })?
        }
    };
    if around + own > MAX_STRUCT_NESTING {
        report
            .declaration_error(
                code::STRUCT_NESTING_TOO_DEEP,
                span,
                format!("Structs may nest at most {} deep.", MAX_STRUCT_NESTING - 1),
            )
            .fatal();
        return None;
    }
    depths.insert(id, Some(own));
    Some(own)
}
