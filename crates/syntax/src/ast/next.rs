//! The nodes that only a unit with `pragma experimental next` has.

use ferrosol_source::Span;

use super::{Block, Doc, Expr, Function, Ident, NodeId, Path, TypeName, Variable};

/// The type parameters of a declaration, and its `where` clause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Generics<'a> {
    /// The names between the angle brackets.
    pub parameters: &'a [TypeParameter<'a>],
    /// The entries of the `where` clause.
    pub bounds: &'a [TraitBound<'a>],
}

/// The `T` of `name<T>`.
#[derive(Clone, Copy, Debug)]
pub struct TypeParameter<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The name that is declared.
    pub name: Ident<'a>,
}

/// An entry of a `where` clause: `T: Trait`.
#[derive(Clone, Copy, Debug)]
pub struct TraitBound<'a> {
    /// The type parameter that is constrained.
    pub parameter: Ident<'a>,
    /// The trait that it must implement.
    pub required: Path<'a>,
}

/// The declaration of a trait: functions that a type can implement.
#[derive(Clone, Copy, Debug)]
pub struct Trait<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// The functions that the trait declares.
    pub functions: &'a [Function<'a>],
}

/// `impl<..> Trait<target> { .. }`
#[derive(Clone, Copy, Debug)]
pub struct Impl<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// The name of the trait.
    pub implemented: Path<'a>,
    /// The type for which the trait is implemented.
    pub target: &'a TypeName<'a>,
    /// The definitions of the trait's functions.
    pub functions: &'a [Function<'a>],
}

/// One `case` of a `match` statement, or its `default`.
#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// One pattern for each matched value. Empty for `default`.
    pub patterns: &'a [Pattern<'a>],
    /// What runs if all patterns match.
    pub block: Block<'a>,
}

/// A description of the values that an arm accepts.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The form of the node, with its children.
    pub kind: PatternKind<'a>,
}

/// The forms of a [`Pattern`].
#[derive(Clone, Copy, Debug)]
pub enum PatternKind<'a> {
    /// `_`
    Any,
    /// A new variable, whose type is [`super::TypeNameKind::Implied`].
    Name(&'a Variable<'a>),
    /// A number, perhaps negated, or a boolean.
    Literal(&'a Expr<'a>),
    /// `E.V` or `E.V(..)`
    Variant {
        /// The name of the enum.
        enumeration: Path<'a>,
        /// The last name of the path.
        variant: Ident<'a>,
        /// The patterns for the payload. Empty without parentheses.
        fields: &'a [Pattern<'a>],
    },
}

impl<'a> Pattern<'a> {
    /// The variables that the pattern declares, from left to right.
    pub fn variables(&self) -> Vec<&'a Variable<'a>> {
        match self.kind {
            PatternKind::Name(variable) => vec![variable],
            PatternKind::Variant { fields, .. } => {
                fields.iter().flat_map(Pattern::variables).collect()
            }
            PatternKind::Any | PatternKind::Literal(_) => Vec::new(),
        }
    }
}
