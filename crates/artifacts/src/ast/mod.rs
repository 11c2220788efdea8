//! The output `ast`: a file's syntax tree with types and references, in solc's compact form.
//!
//! This output is often larger than all the others together, so it is written straight to text,
//! and the description of each type is made only once.
//!
//! All the submodules add methods to one [`AstWriter`]. They follow these conventions:
//!
//! - A method that takes a `key` writes a member of the JSON object that is open.
//! - A method that is named after a kind of node writes that whole node as a JSON value.
//! - A method named `open…` starts a node and leaves it open, so that its caller can add members
//!   and then [close](AstWriter::close) it.
//!
//! Members that solc added in some release appear only from that release on. The constructs of
//! the `next` language have node types of their own, which solc does not have.

mod annotations;
mod contracts;
mod declarations;
mod expressions;
mod functions;
mod json;
mod statements;
mod type_names;
mod yul;

use ferrosol_sema::hir::{Annotations, ContractId, Program};
use ferrosol_sema::ty::Ty;
use ferrosol_source::{FileId, SourceFile, Span};
use ferrosol_syntax::Target;
use ferrosol_syntax::ast::{self, Ident, NodeId};
use ferrosol_target::Release;
use rustc_hash::FxHashMap;

use crate::Numbering;

/// A high estimate of the JSON for one node, by which the output buffer is sized. The part of the
/// buffer that stays unused is never touched, and so takes no memory.
const BYTES_PER_NODE: usize = 300;
/// An allowance for comments and for the nodes of inline assembly, which are not counted.
const BYTES_PER_SOURCE_BYTE: usize = 4;

/// The results of semantic analysis.
#[derive(Clone, Copy)]
pub struct Analyzed<'w, 'a> {
    /// The declarations of all files, and what each contract uses.
    pub program: &'w Program<'a>,
    /// The type and the referent of each syntax node.
    pub annotations: &'w Annotations<'a>,
}

/// The file to be written.
pub struct AstInput<'w, 'a> {
    /// Its name and its text.
    pub source: &'w SourceFile<'a>,
    /// The root of its syntax tree.
    pub syntax: &'a ast::SourceUnit<'a>,
    /// The source unit name that each of its imports resolves to.
    pub import_paths: Vec<String>,
}

/// Writes the ASTs of one compilation, one file after another. The files share a buffer and the
/// descriptions of types.
pub struct AstPrinter<'p, 'a> {
    analyzed: Option<Analyzed<'p, 'a>>,
    numbering: &'p Numbering,
    target: Target,
    buffer: String,
    type_descriptions: TypeDescriptions<'a>,
}

/// The JSON for each type that has been described so far.
type TypeDescriptions<'a> = FxHashMap<(Ty<'a>, TypeText), String>;

impl<'p, 'a> AstPrinter<'p, 'a> {
    /// Without `analyzed`, an AST has only what the parser knows.
    pub fn new(
        analyzed: Option<Analyzed<'p, 'a>>,
        numbering: &'p Numbering,
        target: Target,
    ) -> Self {
        AstPrinter {
            analyzed,
            numbering,
            target,
            buffer: String::new(),
            type_descriptions: TypeDescriptions::default(),
        }
    }

    /// The AST of a file as JSON text.
    pub fn print(&mut self, unit: &AstInput<'_, 'a>) -> &str {
        let file = unit.syntax.span.file;
        let node_count = unit.syntax.id.0 as usize;
        let estimate = BYTES_PER_NODE * node_count + BYTES_PER_SOURCE_BYTE * unit.source.text.len();
        let mut out = std::mem::take(&mut self.buffer);
        out.clear();
        if out.capacity() < estimate {
            // Growing the buffer would copy the previous file's text.
            out = String::with_capacity(estimate);
        }

        let mut writer = AstWriter {
            out,
            unit,
            file,
            location_suffix: format!(":{}\"", self.numbering.source_index(file)),
            analyzed: self.analyzed,
            numbering: self.numbering,
            target: self.target,
            type_descriptions: &mut self.type_descriptions,
            scope: unit.syntax.id,
            contract: None,
            return_parameters: None,
        };
        writer.source_unit();
        self.buffer = writer.out;
        &self.buffer
    }
}

/// The state of writing one file.
struct AstWriter<'w, 'a> {
    out: String,
    unit: &'w AstInput<'w, 'a>,
    file: FileId,
    /// The end of every location in this file: its source index and the closing quote.
    location_suffix: String,
    analyzed: Option<Analyzed<'w, 'a>>,
    numbering: &'w Numbering,
    target: Target,
    type_descriptions: &'w mut TypeDescriptions<'a>,
    /// The node that a declaration at the current position belongs to.
    scope: NodeId,
    /// The enclosing contract, if there is one and it has been analyzed.
    contract: Option<ContractId>,
    /// The parameter list that a `return` at the current position gives values to.
    return_parameters: Option<NodeId>,
}

/// Whether a `typeString` shows the data location. It does for expressions, but not for
/// declarations and type names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TypeText {
    WithLocation,
    WithoutLocation,
}

/// The role of a variable, as far as it changes the variable's node.
#[derive(Clone, Copy, PartialEq)]
enum VariableNodeKind {
    State,
    EventParameter,
    /// The first that a statement declares. solc may read its type as an expression at first.
    FirstInStatement,
    Other,
}

/// Where a type name stands. Only in a declaration does `address` say that it is not payable.
#[derive(Clone, Copy, PartialEq)]
enum TypePosition {
    Declaration,
    /// The key of a mapping, or an array type that solc reads as an expression at first.
    KeyOrAmbiguous,
    /// An elementary type that is used as an expression. Its type name has no type description.
    Expression,
}

impl<'a> AstWriter<'_, 'a> {
    /// Starts a node with the members that all nodes have.
    #[inline(always)]
    fn open(&mut self, node_type: &str, id: NodeId, span: Span) -> &mut Self {
        self.raw("{\"id\":").node_id(id);
        self.raw(",\"nodeType\":\"").raw(node_type);
        self.raw("\",\"src\":").location(span);
        self
    }

    /// Writes the id of a node of this file.
    fn node_id(&mut self, id: NodeId) {
        self.integer(self.numbering.node_id(self.file, id));
    }

    /// Writes a span of this file as `"start:length:file"`.
    fn location(&mut self, span: Span) {
        if span.is_none() {
            self.raw("\"-1:-1:-1\"");
            return;
        }
        self.raw("\"").integer(span.start);
        self.raw(":").integer(span.end - span.start);
        self.out.push_str(&self.location_suffix);
    }

    /// Whether the output is that of `release` or of a later one.
    fn is_at_least(&self, release: Release) -> bool {
        self.target.release >= release
    }

    /// Writes the name of a declaration and its location.
    fn name(&mut self, name: Option<Ident>) {
        self.word("name", text_or_empty(name));
        self.name_location(name);
    }

    fn name_location(&mut self, name: Option<Ident>) {
        if self.is_at_least(Release(2)) {
            self.key("nameLocation").location(span_or_none(name));
        }
    }

    fn name_locations(&mut self, names: &[Ident]) {
        if self.is_at_least(Release(16)) {
            self.list(
                "nameLocations",
                names.iter().map(|name| name.span),
                Self::location,
            );
        }
    }

    /// Runs `write` with `scope` as the owner of the declarations that it meets.
    fn in_scope(&mut self, scope: NodeId, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, scope);
        write(self);
        self.scope = outer;
    }

    fn is_at_file_level(&self) -> bool {
        self.scope == self.unit.syntax.id
    }

    fn source_text(&self, span: Span) -> &'a str {
        &self.unit.source.text[span.range()]
    }
}

fn text_or_empty(name: Option<Ident<'_>>) -> &str {
    name.map_or("", |name| name.text)
}

fn span_or_none(name: Option<Ident>) -> Span {
    name.map_or(Span::NONE, |name| name.span)
}

fn visibility_keyword(visibility: ast::Visibility) -> &'static str {
    match visibility {
        ast::Visibility::Private => "private",
        ast::Visibility::Internal => "internal",
        ast::Visibility::Public => "public",
        ast::Visibility::External => "external",
    }
}
