//! The names that a list of parameters or fields shadows within its own declaration.
//!
//! Unlike a local variable, such a name is in scope from the start of the declaration, so it
//! shadows an outer name even in the types that are written before it. In `struct S { uint[N] a;
//! uint N; }`, the length refers to the field.
//!
//! A name in an expression, which here can only be the length of an array, is always shadowed. A
//! path (a type, a base in `override`, a modifier, or the name after `@inheritdoc`) is shadowed
//! only by variables that code can use.

use ferrosol_syntax::ast::{self, FunctionKind, Ident};

/// The variables that one declaration lists.
#[derive(Clone, Copy)]
pub(crate) struct Siblings<'a> {
    /// The parameters or fields.
    variables: &'a [ast::Variable<'a>],
    /// The return variables of a function.
    returns: &'a [ast::Variable<'a>],
    /// Whether the variables shadow paths too.
    shadow_paths: bool,
}

impl<'a> Siblings<'a> {
    /// For a declaration that lists no variables.
    pub(crate) const NONE: Self = Siblings::of_data(&[]);

    /// The fields of a struct, or the parameters of an event or an error.
    pub(crate) const fn of_data(variables: &'a [ast::Variable<'a>]) -> Self {
        Siblings {
            variables,
            returns: &[],
            shadow_paths: false,
        }
    }

    /// The variables of a clause of `try`.
    pub(crate) fn of_clause(variables: &'a [ast::Variable<'a>]) -> Self {
        Siblings {
            variables,
            returns: &[],
            shadow_paths: true,
        }
    }

    /// The parameters and results of a function or a modifier.
    pub(crate) fn of_function(function: &ast::Function<'a>) -> Self {
        Siblings {
            variables: function.parameters.variables,
            returns: function.returns.variables,
            shadow_paths: Siblings::are_usable(function),
        }
    }

    /// Whether code can use the parameters of a function, which needs a body. Those of a modifier
    /// always count as usable.
    pub(crate) fn are_usable(function: &ast::Function) -> bool {
        function.body.is_some() || function.kind == FunctionKind::Modifier
    }

    /// Whether `name`, in an expression, means one of the variables.
    pub(crate) fn shadow_name(self, name: &str) -> bool {
        self.variables
            .iter()
            .chain(self.returns)
            .any(|variable| variable.name.is_some_and(|own| own.text == name))
    }

    /// Whether a path starts at one of the variables.
    pub(crate) fn shadow_path(self, path: &[Ident]) -> bool {
        self.shadow_paths && self.shadow_name(path[0].text)
    }
}
