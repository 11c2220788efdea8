//! The names by which a user knows functions, such as `Pool.swap` and `Wallet.receive`.

use std::collections::BTreeMap;

use ferrosol_ir::{FuncId, Function, Module};
use ferrosol_sema::hir::{Declarations, Scope};
use ferrosol_source::Span;
use ferrosol_syntax::ast::FunctionKind;
use rustc_hash::FxHashMap;

/// The qualified name of each function, modifier and getter in the sources, by its span.
pub(super) struct DeclarationNames(BTreeMap<Span, String>);

impl DeclarationNames {
    pub(super) fn new(declarations: &Declarations) -> DeclarationNames {
        let qualify = |scope: Scope, name: &str| match scope.contract {
            Some(contract) => format!("{}.{name}", declarations.contracts[contract].name),
            None => name.to_owned(),
        };

        let mut names = BTreeMap::new();
        for function in &declarations.functions {
            let name = match function.kind {
                FunctionKind::Constructor => "constructor",
                FunctionKind::Fallback => "fallback",
                FunctionKind::Receive => "receive",
                FunctionKind::Function | FunctionKind::Modifier => function.name,
            };
            // The instances of a generic function share its span, and the first name is kept.
            names
                .entry(function.syntax.span)
                .or_insert_with(|| qualify(function.scope, name));
        }
        for variable in &declarations.variables {
            if variable.getter.is_some() {
                names.insert(variable.syntax.span, qualify(variable.scope, variable.name));
            }
        }
        DeclarationNames(names)
    }

    /// The span and the name of the innermost declaration that contains `span`.
    pub(super) fn enclosing(&self, span: Span) -> Option<(Span, &str)> {
        let first_in_file = Span::new(span.file, 0, 0);
        let last_candidate = Span::new(span.file, span.start, u32::MAX);
        let mut candidates = self.0.range(first_in_file..=last_candidate).rev();
        let (&outer, name) = candidates.find(|(outer, _)| outer.contains(span))?;
        Some((outer, name))
    }

    /// Gives each function a name of its own. Where several have the same, as overloads do, the
    /// later ones get a number after a dot, which cannot be mistaken for an identifier.
    pub(super) fn rename_functions(&self, module: &mut Module) {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for (id, function) in module.functions.iter_mut_enumerated() {
            let mut name = self.display_name(id, function);
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name = format!("{name}.{count}");
            }
            function.name = name.into();
        }
    }

    fn display_name(&self, id: FuncId, function: &Function) -> String {
        if id == Module::ENTRY {
            return "dispatcher".to_owned();
        }
        // An entry point has the span of the function that it calls, and its signature for a name.
        if function.attributes.is_entry_point {
            let name = function.name.split('(').next().unwrap_or_default();
            return format!("external.{name}");
        }
        match self.0.get(&function.span) {
            Some(name) => name.clone(),
            None => function.name.to_string(),
        }
    }
}
