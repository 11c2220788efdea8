//! Name resolution and checks for Yul, inline and in objects.

mod calls;
mod statements;

use bumpalo_herd::Member;
use ferrosol_source::{Diagnostic, Phase, Span};
use ferrosol_syntax::Target;
use ferrosol_syntax::yul::Dialect;
use ferrosol_syntax::yul::ast::{self, Ident};
use ferrosol_target::Opcode;

use self::statements::Analyzer;
use crate::hir::yul::{Child, Code, Object, SolidityRef, Suffix};
use crate::report::Reporter;

/// A name in inline assembly that no Yul declaration explains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OuterName<'a> {
    /// The whole identifier, suffix included.
    pub ident: Ident<'a>,
    /// The identifier without a known suffix.
    pub name: &'a str,
    pub suffix: Option<Suffix>,
    pub assigned: bool,
    /// Whether it stands in a Yul function, from which local variables are out of reach.
    pub inside_function: bool,
}

/// What an [`OuterName`] means in Solidity.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolution {
    Found(SolidityRef),
    /// Nothing of that name is in scope, which is left to the caller to report.
    Undeclared,
    /// The use is wrong, and has been reported.
    Reported,
}

/// What stands around a piece of Yul: Solidity code, or an object.
pub(crate) trait Surroundings<'a> {
    fn report(&mut self) -> &mut Reporter;

    fn resolve(&mut self, _name: OuterName<'a>) -> Resolution {
        Resolution::Undeclared
    }

    /// Where Solidity declares `name`, if it is in scope: a Yul declaration may not shadow it.
    fn declaration_of(&self, _name: &str) -> Option<Span> {
        None
    }

    fn has_local(&self, _name: &str) -> bool {
        false
    }

    /// Hears of each use of an opcode.
    fn opcode(&mut self, _opcode: Opcode, _span: Span) {}

    /// The indices of the children that lead to the object or data `name`.
    fn data_path(&self, _name: &[u8]) -> Option<Vec<u32>> {
        None
    }
}

/// Checks an outermost block. Gives `None` after an error.
pub(crate) fn analyze_block<'a>(
    arena: &Member<'a>,
    block: &ast::Block<'a>,
    dialect: Dialect,
    surroundings: &mut dyn Surroundings<'a>,
) -> Option<Code<'a>> {
    Analyzer::new(arena, dialect, surroundings).code(block)
}

/// Checks the object of a Yul file. The tree is `None` exactly if a diagnostic is an error.
pub fn analyze_object<'a>(
    arena: &Member<'a>,
    object: &ast::Object<'a>,
    target: Target,
) -> (Option<Object<'a>>, Vec<Diagnostic>) {
    let mut report = Reporter::new(Phase::TypeCheck, Span::NONE);
    let checked = object_within(
        arena,
        object,
        Dialect {
            target,
            in_object: true,
        },
        &mut report,
    );
    (checked, report.into_all())
}

fn object_within<'a>(
    arena: &Member<'a>,
    object: &ast::Object<'a>,
    dialect: Dialect,
    report: &mut Reporter,
) -> Option<Object<'a>> {
    let code = analyze_block(
        arena,
        &object.code,
        dialect,
        &mut InObject { object, report },
    );
    let child = |child: &ast::Child<'a>| match *child {
        ast::Child::Object(ref inner) => {
            object_within(arena, inner, dialect, report).map(Child::Object)
        }
        ast::Child::Data { name, bytes } => Some(Child::Data { name, bytes }),
    };
    let children: Vec<Child> = object
        .children
        .iter()
        .map(child)
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Option<_>>()?;
    Some(Object {
        name: object.name,
        code: code?,
        children: arena.alloc_slice_copy(&children),
    })
}

struct InObject<'o, 'a> {
    object: &'o ast::Object<'a>,
    report: &'o mut Reporter,
}

impl<'a> Surroundings<'a> for InObject<'_, 'a> {
    fn report(&mut self) -> &mut Reporter {
        self.report
    }

    fn data_path(&self, name: &[u8]) -> Option<Vec<u32>> {
        let name = str::from_utf8(name).ok()?;
        if name == self.object.name && !name.contains('.') {
            return Some(Vec::new());
        }
        let mut children = self.object.children;
        let step = |segment| {
            let index = children.iter().position(|child| matches!(*child, ast::Child::Object(ast::Object { name, .. }) | ast::Child::Data { name, .. } if name == segment))?;
            children = if let ast::Child::Object(inner) = children[index] {
                inner.children
            } else {
                &[]
            };
            Some(index as u32)
        };
        name.split('.').map(step).collect()
    }
}
