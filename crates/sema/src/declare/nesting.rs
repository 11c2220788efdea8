//! Checks that every struct has a finite and bounded depth, so that later steps can recurse into
//! it.
//!
//! A struct contains another *by value* through a field or a static array. A dynamic array or a
//! mapping breaks the chain. A depth-first search along these edges finds cycles and depths.

use ferrosol_source::code;
use rustc_hash::FxHashMap;

use super::next;
use crate::hir::{Declarations, StructId};
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};

/// A chain of structs that contain one another by value must be shorter than this.
const MAX_STRUCT_NESTING: usize = 256;

/// What the search knows of a struct that it has reached.
#[derive(Clone, Copy)]
enum NestingState {
    /// The struct is on the current path.
    InProgress,
    /// The length of the longest chain that starts at the struct.
    Height(usize),
}

/// Checks all declared structs. Returns `None` after a fatal error.
pub(super) fn check(declarations: &Declarations, report: &mut Reporter) -> Option<()> {
    if declarations.has_next {
        next::check_instances(declarations, report)?;
    }
    let mut states = FxHashMap::default();
    for id in declarations.structs.declared.indices() {
        measure_height(declarations, id, 1, &mut states, report)?;
    }
    Some(())
}

/// Returns the length of the longest chain that starts at a struct, or `None` after a fatal error.
///
/// `depth` is the position of the struct on the current path, counted from one.
fn measure_height(
    declarations: &Declarations,
    id: StructId,
    depth: usize,
    states: &mut FxHashMap<StructId, NestingState>,
    report: &mut Reporter,
) -> Option<usize> {
    let span = declarations.structs[id].syntax.span;
    report.subject = span;
    let height = match states.get(&id) {
        Some(&NestingState::Height(height)) => height,
        Some(NestingState::InProgress) => {
            if declarations.structs[id].owning_enum.is_some() {
                next::report_recursive_enum(span, report);
            } else {
                let message = "The struct holds itself. Put a dynamic array or a mapping between.";
                report
                    .type_error(code::RECURSIVE_STRUCT, span, message)
                    .fatal();
            }
            return None;
        }
        // The path is already too long, so the search need not go deeper to report it.
        None if depth >= MAX_STRUCT_NESTING => 1,
        None => {
            states.insert(id, NestingState::InProgress);
            let mut tallest = 0;
            let fields = declarations.fields(id);
            for inner in fields.iter().copied().filter_map(contained_struct) {
                let height = measure_height(declarations, inner, depth + 1, states, report)?;
                tallest = tallest.max(height);
            }
            tallest + 1
        }
    };

    if depth + height > MAX_STRUCT_NESTING {
        let message = format!("Structs may nest at most {} deep.", MAX_STRUCT_NESTING - 1);
        report
            .declaration_error(code::STRUCT_NESTING_TOO_DEEP, span, message)
            .fatal();
        return None;
    }
    states.insert(id, NestingState::Height(height));
    Some(height)
}

/// The struct that a value of this type contains by value, if there is one.
fn contained_struct(ty: Ty) -> Option<StructId> {
    match *ty {
        TyKind::Array {
            element: inner,
            length: Some(_),
            ..
        }
        | TyKind::Wrapper { inner, .. } => contained_struct(inner),
        TyKind::Struct(id, _) | TyKind::DataEnum(id) => Some(id),
        _ => None,
    }
}
