//! The names that a list of parameters or fields hides within its own declaration.
//!
//! Unlike a local variable, such a name holds from the start of the declaration, so it hides an outer name even in
//! the types that are written before it. It always does so in an expression, which here can only be an array's
//! length. In a path (a type, a base in `override`, a modifier, `@inheritdoc`) it does so only if code can use it.

use ferrosol_syntax::ast::{self, FunctionKind, Ident};

#[derive(Clone, Copy)]
pub(crate) struct Siblings<'a> {
    lists: [&'a [ast::Variable<'a>]; 2],
    hide_paths: bool,
}

impl<'a> Siblings<'a> {
    pub(crate) const NONE: Self = Siblings::of_data(&[]);

    /// The fields of a struct, or the parameters of an event or an error.
    pub(crate) const fn of_data(variables: &'a [ast::Variable<'a>]) -> Self {
        Siblings {
            lists: [variables, &[]],
            hide_paths: false,
        }
    }

    /// The variables of a clause of `try`.
    pub(crate) fn of_clause(variables: &'a [ast::Variable<'a>]) -> Self {
        Siblings {
            lists: [variables, &[]],
            hide_paths: true,
        }
    }

    /// The parameters and results of a function or a modifier.
    pub(crate) fn of_function(function: &ast::Function<'a>) -> Self {
        Siblings {
            lists: [function.parameters.variables, function.returns.variables],
            hide_paths: Siblings::are_usable(function),
        }
    }

    /// Whether a function's parameters count as variables that code can use. Those of a modifier always do.
    pub(crate) fn are_usable(function: &ast::Function) -> bool {
        function.body.is_some() || function.kind == FunctionKind::Modifier
    }

    /// Whether `name`, in an expression, means one of the variables.
    pub(crate) fn hide_name(self, name: &str) -> bool {
        self.lists
            .into_iter()
            .flatten()
            .any(|variable| variable.name.is_some_and(|own| own.text == name))
    }

    /// Whether a path starts at one of the variables.
    pub(crate) fn hide_path(self, path: &[Ident]) -> bool {
        self.hide_paths && self.hide_name(path[0].text)
    }
}
