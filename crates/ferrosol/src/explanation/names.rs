//! The names by which a user knows functions, such as `Pool.swap` and `Wallet.receive`.

use std::collections::BTreeMap;

use ferrosol_ir::Module;
use ferrosol_sema::hir::{Declarations, Scope};
use ferrosol_source::Span;
use ferrosol_syntax::ast::FunctionKind;
use rustc_hash::FxHashMap;

/// The qualified name of each function, modifier and getter in the sources, by its span.
pub(super) struct Declared(BTreeMap<Span, String>);

impl Declared {
    pub(super) fn new(declarations: &Declarations) -> Declared {
        let qualified = |scope: Scope, name: &str| match scope.contract {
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
            names
                .entry(function.syntax.span)
                .or_insert_with(|| qualified(function.scope, name));
        }
        for variable in declarations
            .variables
            .iter()
            .filter(|variable| variable.getter.is_some())
        {
            names.insert(
                variable.syntax.span,
                qualified(variable.scope, variable.name),
            );
        }
        Declared(names)
    }

    /// The innermost declaration that contains a span.
    pub(super) fn around(&self, span: Span) -> Option<(Span, &str)> {
        let earlier = self.0.range(
            Span::new(span.file, 0, 0)..=Span {
                end: u32::MAX,
                ..span
            },
        );
        earlier
            .rev()
            .find(|(outer, _)| outer.contains(span))
            .map(|(&outer, name)| (outer, name.as_str()))
    }

    /// Gives each function a name of its own. Where several have the same, as overloads do, the later ones get a
    /// number after a dot, which no identifier can be mistaken for.
    pub(super) fn name_functions(&self, module: &mut Module) {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for (id, function) in module.functions.iter_mut_enumerated() {
            let stem = match self.0.get(&function.span) {
                _ if id == Module::ENTRY => "dispatcher".to_owned(),
                // An entry point has the span of the function that it calls, and its signature for a name.
                _ if function.attributes.is_entry_point => {
                    format!(
                        "external.{}",
                        function.name.split('(').next().unwrap_or_default()
                    )
                }
                Some(name) => name.clone(),
                None => function.name.to_string(),
            };
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            function.name = if *count == 1 {
                stem
            } else {
                format!("{stem}.{count}")
            }
            .into();
        }
    }
}
