//! Rejects the generic types and enums of the `next` language that would be infinite.

use ferrosol_source::{Span, code};
use rustc_hash::FxHashSet;

use crate::hir::{Declarations, StructId};
use crate::instantiate::{MAX_INSTANCES, MAX_NESTED};
use crate::report::Reporter;

/// Checks that the declared structs lead to finitely many instances of generic types. Returns
/// `None` after a fatal error.
///
/// `struct S<T> { S<T[]>[] next; }` does not: it needs `S<T[]>`, which needs `S<T[][]>`, and so on.
pub(crate) fn check_instances(declarations: &Declarations, report: &mut Reporter) -> Option<()> {
    let mut seen = FxHashSet::default();
    for id in declarations.structs.declared.indices() {
        expand_instances(declarations, id, 0, &mut seen, report)?;
    }
    Some(())
}

/// Visits the instances that the fields of a struct mention, and so on. Asking for the fields of an
/// instance creates the instances that they mention. `depth` counts the structs on the path here.
fn expand_instances(
    declarations: &Declarations,
    id: StructId,
    depth: usize,
    seen: &mut FxHashSet<StructId>,
    report: &mut Reporter,
) -> Option<()> {
    if depth > MAX_NESTED || seen.len() > MAX_INSTANCES {
        let span = declarations.structs[id].syntax.span;
        report.subject = span;
        let message = format!(
            "This type is made from itself with ever larger arguments, or from more than \
             {MAX_NESTED} others. Within itself, give it its own parameters."
        );
        report
            .type_error(code::INFINITE_INSTANTIATION, span, message)
            .fatal();
        return None;
    }
    let fields = declarations.fields(id);
    for inner in fields
        .iter()
        .filter_map(|field| field.innermost_aggregate())
    {
        let is_instance = declarations.structs[inner].declared != inner;
        if is_instance && seen.insert(inner) {
            expand_instances(declarations, inner, depth + 1, seen, report)?;
        }
    }
    Some(())
}

/// Reports an enum whose payload contains the enum itself by value.
pub(crate) fn report_recursive_enum(span: Span, report: &mut Reporter) {
    let message = "The enum holds itself. Put a dynamic array between.";
    report
        .type_error(code::RECURSIVE_ENUM, span, message)
        .fatal();
}
