//! The nodes that only a unit with `pragma experimental next` has.

use ferrosol_source::Span;

use super::{Block, Doc, Expr, Function, Ident, NodeId, Path, TypeName, Variable};

/// The type parameters of a declaration, and its `where` clause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Generics<'a> {
    pub parameters: &'a [TypeParameter<'a>],
    pub bounds: &'a [Bound<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TypeParameter<'a> {
    pub id: NodeId,
    pub name: Ident<'a>,
}

/// `T: Trait`
#[derive(Clone, Copy, Debug)]
pub struct Bound<'a> {
    pub parameter: Ident<'a>,
    pub required: Path<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Trait<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub generics: Generics<'a>,
    pub functions: &'a [Function<'a>],
}

/// `impl<..> Trait<target> { .. }`
#[derive(Clone, Copy, Debug)]
pub struct Impl<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub generics: Generics<'a>,
    pub implemented: Path<'a>,
    pub target: &'a TypeName<'a>,
    pub functions: &'a [Function<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    pub id: NodeId,
    pub span: Span,
    /// One for each value. `default` has none.
    pub patterns: &'a [Pattern<'a>],
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub id: NodeId,
    pub span: Span,
    pub kind: PatternKind<'a>,
}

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
        enumeration: Path<'a>,
        variant: Ident<'a>,
        fields: &'a [Pattern<'a>],
    },
}

impl<'a> Pattern<'a> {
    /// The variables that it declares.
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
