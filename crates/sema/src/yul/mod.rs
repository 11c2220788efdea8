//! Name resolution and checks for Yul, both in inline assembly and in objects.
//!
//! One analyzer serves both. It asks its [`Surroundings`] about every name that Yul does not
//! declare itself, so it does not depend on the checker of Solidity.

mod analyzer;
mod expressions;
mod statements;

use bumpalo_herd::Member;
use ferrosol_source::{Diagnostic, Phase, Span};
use ferrosol_syntax::Target;
use ferrosol_syntax::yul::Dialect;
use ferrosol_syntax::yul::ast::{self, Ident};
use ferrosol_target::Opcode;

use self::analyzer::YulAnalyzer;
use crate::hir::yul::{Child, Code, Object, SolidityRef, Suffix};
use crate::report::Reporter;

/// A use of a name that no Yul declaration binds. In inline assembly it may be Solidity's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OuterName<'a> {
    /// The whole identifier, suffix included.
    pub ident: Ident<'a>,
    /// The identifier without a known suffix.
    pub name: &'a str,
    /// The part of the variable that is meant, as in `x.slot`.
    pub suffix: Option<Suffix>,
    /// Whether the name is the target of an assignment.
    pub is_assigned: bool,
    /// Whether it stands in a Yul function, which cannot use Solidity's local variables.
    pub inside_function: bool,
}

/// What an [`OuterName`] means in Solidity.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolution {
    /// A variable or constant that may be used in this way.
    Found(SolidityRef),
    /// Nothing of that name is in scope. The Yul analyzer reports this.
    Undeclared,
    /// The use is wrong, and has been reported.
    Reported,
}

/// What stands around a piece of Yul: Solidity code, or an object.
pub(crate) trait Surroundings<'a> {
    /// Where diagnostics go.
    fn report(&mut self) -> &mut Reporter;

    /// Looks up a name in the enclosing Solidity code, and checks its use.
    fn resolve(&mut self, _name: OuterName<'a>) -> Resolution {
        Resolution::Undeclared
    }

    /// Where Solidity declares `name`, if it is in scope: a Yul declaration may not shadow it.
    fn declaration_of(&self, _name: &str) -> Option<Span> {
        None
    }

    /// Whether a local variable of Solidity with this name is in scope.
    fn has_local(&self, _name: &str) -> bool {
        false
    }

    /// Is called for each use of an opcode, with the span of the call.
    fn record_opcode(&mut self, _opcode: Opcode, _span: Span) {}

    /// The indices of the children that lead to the object or data section `name`, which may be a
    /// dotted path. The list is empty for the enclosing object itself.
    fn data_path(&self, _name: &[u8]) -> Option<Vec<u32>> {
        None
    }
}

/// Checks an outermost block. Returns `None` after an error.
pub(crate) fn analyze_block<'a>(
    arena: &Member<'a>,
    block: &ast::Block<'a>,
    dialect: Dialect,
    surroundings: &mut dyn Surroundings<'a>,
) -> Option<Code<'a>> {
    YulAnalyzer::new(arena, dialect, surroundings).check_code(block)
}

/// Checks the object of a Yul file. The tree is `None` if and only if a diagnostic is an error.
pub fn analyze_object<'a>(
    arena: &Member<'a>,
    object: &ast::Object<'a>,
    target: Target,
) -> (Option<Object<'a>>, Vec<Diagnostic>) {
    let mut report = Reporter::new(Phase::TypeCheck, Span::NONE);
    let dialect = Dialect {
        target,
        in_object: true,
    };
    let checked = check_object(arena, object, dialect, &mut report);
    (checked, report.into_all())
}

/// Checks an object and all objects within it, even after one of them has had an error.
fn check_object<'a>(
    arena: &Member<'a>,
    object: &ast::Object<'a>,
    dialect: Dialect,
    report: &mut Reporter,
) -> Option<Object<'a>> {
    let mut surroundings = ObjectSurroundings { object, report };
    let code = analyze_block(arena, &object.code, dialect, &mut surroundings);

    let mut children = Vec::with_capacity(object.children.len());
    for child in object.children {
        children.push(match *child {
            ast::ObjectChild::Object(ref inner) => {
                check_object(arena, inner, dialect, report).map(Child::Object)
            }
            ast::ObjectChild::Data { name, bytes } => Some(Child::Data { name, bytes }),
        });
    }
    let children: Vec<Child> = children.into_iter().collect::<Option<_>>()?;
    Some(Object {
        name: object.name,
        code: code?,
        children: arena.alloc_slice_copy(&children),
    })
}

/// The surroundings of the code of an object, which can name the object's children.
struct ObjectSurroundings<'o, 'a> {
    object: &'o ast::Object<'a>,
    report: &'o mut Reporter,
}

impl<'a> Surroundings<'a> for ObjectSurroundings<'_, 'a> {
    fn report(&mut self) -> &mut Reporter {
        self.report
    }

    fn data_path(&self, name: &[u8]) -> Option<Vec<u32>> {
        let name = str::from_utf8(name).ok()?;
        if name == self.object.name && !name.contains('.') {
            return Some(Vec::new());
        }
        let mut path = Vec::new();
        let mut children = self.object.children;
        for segment in name.split('.') {
            let index = children.iter().position(|child| match child {
                ast::ObjectChild::Object(object) => object.name == segment,
                ast::ObjectChild::Data { name, .. } => *name == segment,
            })?;
            path.push(index as u32);
            children = match children[index] {
                ast::ObjectChild::Object(inner) => inner.children,
                ast::ObjectChild::Data { .. } => &[],
            };
        }
        Some(path)
    }
}
