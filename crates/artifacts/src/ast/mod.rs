//! `ast`: a file's syntax tree with types and references, in solc's compact form.
//!
//! The output is often larger than all others together, so it is written straight to text, and each
//! type is described once.

mod declarations;
mod expressions;
mod statements;
mod yul;

use ferrosol_sema::hir::{Annotation, Annotations, ContractId, Declarations, Program, Referent};
use ferrosol_sema::ty::{Callable, CallableKind, Magic, Ty, TyKind};
use ferrosol_source::{FileId, SourceFile, Span};
use ferrosol_syntax::Target;
use ferrosol_syntax::ast::{self, NodeId};
use ferrosol_target::Release;
use rustc_hash::FxHashMap;

use crate::Numbering;

/// What is known of the sources beyond their syntax.
#[derive(Clone, Copy)]
pub struct Analyzed<'w, 'a> {
    pub program: &'w Program<'a>,
    pub annotations: &'w Annotations<'a>,
}

/// A file, with the source unit name that each of its imports resolves to.
pub struct Unit<'w, 'a> {
    pub source: &'w SourceFile<'a>,
    pub syntax: &'a ast::SourceUnit<'a>,
    pub import_paths: Vec<String>,
}

/// The JSON text. Without `analyzed` it has only what the parser knows.
pub fn ast<'a>(
    unit: &Unit<'_, 'a>,
    analyzed: Option<Analyzed<'_, 'a>>,
    numbering: &Numbering,
    target: Target,
) -> String {
    let file = unit.syntax.span.file;
    let mut writer = Writer {
        out: String::with_capacity(140 * unit.syntax.id.0 as usize + unit.source.text.len()),
        unit,
        file,
        source_index: format!(":{}\"", numbering.source_index(file)),
        analyzed,
        numbering,
        target,
        descriptions: FxHashMap::default(),
        scope: unit.syntax.id,
        contract: None,
        results: None,
    };
    writer.source_unit();
    writer.out
}

struct Writer<'w, 'a> {
    out: String,
    unit: &'w Unit<'w, 'a>,
    file: FileId,
    /// How each location ends.
    source_index: String,
    analyzed: Option<Analyzed<'w, 'a>>,
    numbering: &'w Numbering,
    target: Target,
    descriptions: FxHashMap<(Ty<'a>, bool), String>,
    /// The node that a declaration here belongs to.
    scope: NodeId,
    contract: Option<ContractId>,
    /// The list that a `return` here gives values to.
    results: Option<NodeId>,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn annotation(&self, id: NodeId) -> &'w Annotation<'a> {
        const NONE: &Annotation = &Annotation {
            ty: None,
            referent: None,
            related: &[],
            argument_types: None,
            common_type: None,
            is_constant: false,
            is_assignable: false,
            is_assigned: false,
        };
        self.analyzed
            .map_or(NONE, |analyzed| analyzed.annotations.of(self.file, id))
    }

    /// Starts a member of the object that is open.
    fn key(&mut self, key: &str) -> &mut Self {
        self.out
            .push_str(if self.out.ends_with('{') { "\"" } else { ",\"" });
        self.out.push_str(key);
        self.raw("\":")
    }

    fn raw(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn integer(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(number))
    }

    fn string(&mut self, text: &str) -> &mut Self {
        if text
            .bytes()
            .any(|byte| byte < b' ' || byte == b'"' || byte == b'\\')
        {
            self.raw(crate::json(text).get())
        } else {
            self.raw("\"").raw(text).raw("\"")
        }
    }

    fn text(&mut self, key: &str, text: &str) -> &mut Self {
        self.key(key).string(text)
    }

    fn flag(&mut self, key: &str, value: bool) -> &mut Self {
        self.key(key).raw(if value { "true" } else { "false" })
    }

    fn location(&mut self, span: Span) -> &mut Self {
        if span.is_none() {
            return self.raw("\"-1:-1:-1\"");
        }
        self.raw("\"")
            .integer(span.start)
            .raw(":")
            .integer(span.end - span.start);
        self.out.push_str(&self.source_index);
        self
    }

    /// Writes members that solc's nodes have from release `0.8.minor` on.
    fn since(&mut self, minor: u8, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        if self.target.release >= Release(minor) {
            write(self)
        } else {
            self
        }
    }

    fn name(&mut self, name: Option<ast::Ident>) -> &mut Self {
        self.text("name", name.map_or("", |name| name.text))
            .name_location(name)
    }

    fn name_location(&mut self, name: Option<ast::Ident>) -> &mut Self {
        self.since(2, |it| {
            it.key("nameLocation")
                .location(name.map_or(Span::NONE, |name| name.span))
        })
    }

    fn name_locations(&mut self, names: &[ast::Ident]) -> &mut Self {
        self.since(16, |it| {
            it.list("nameLocations", names, |it, name| {
                _ = it.location(name.span)
            })
        })
    }

    fn own_id(&mut self, id: NodeId) -> &mut Self {
        self.integer(self.numbering.node(self.file, id))
    }

    /// `name` is that of a built-in, which has a negative id.
    fn referent(&mut self, referent: Referent, name: &str) -> &mut Self {
        const BUILTINS: [&str; 30] = [
            "abi",
            "addmod",
            "assert",
            "block",
            "blockhash",
            "ecrecover",
            "gasleft",
            "keccak256",
            "",
            "",
            "",
            "",
            "",
            "",
            "msg",
            "mulmod",
            "now",
            "require",
            "revert",
            "ripemd160",
            "selfdestruct",
            "sha256",
            "sha3",
            "suicide",
            "super",
            "tx",
            "type",
            "this",
            "blobhash",
            "erc7201",
        ];
        match referent {
            Referent::Node(file, id) => self.integer(self.numbering.node(file, id)),
            Referent::Builtin => self.integer(
                -1 - BUILTINS
                    .iter()
                    .position(|&builtin| builtin == name)
                    .unwrap_or_default() as i32,
            ),
        }
    }

    fn reference(&mut self, key: &str, id: NodeId, name: &str) -> &mut Self {
        let referent = self.annotation(id).referent;
        self.optional(key, referent, |writer, referent| {
            _ = writer.referent(referent, name)
        })
    }

    fn optional<T>(
        &mut self,
        key: &str,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T),
    ) -> &mut Self {
        if let Some(value) = value {
            write(self.key(key), value);
        }
        self
    }

    fn list<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        self.key(key).raw("[");
        for (index, item) in items.into_iter().enumerate() {
            write(self.raw(if index == 0 { "" } else { "," }), item);
        }
        self.raw("]")
    }

    fn or_null<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => _ = self.raw("null"),
        }
    }

    fn open(&mut self, kind: &str, id: NodeId, span: Span) -> &mut Self {
        self.raw("{\"id\":")
            .own_id(id)
            .raw(",\"nodeType\":\"")
            .raw(kind)
            .raw("\",\"src\":")
            .location(span)
    }

    fn close(&mut self) {
        self.raw("}");
    }

    fn scope(&mut self) -> &mut Self {
        let scope = self.analyzed.map(|_| self.scope);
        self.optional("scope", scope, |writer, scope| _ = writer.own_id(scope))
    }

    fn within(&mut self, scope: NodeId, write: impl FnOnce(&mut Self)) -> &mut Self {
        let outer = std::mem::replace(&mut self.scope, scope);
        write(self);
        self.scope = outer;
        self
    }

    fn describe(&mut self, ty: Option<Ty<'a>>, with_location: bool) {
        let (Some(ty), Some(analyzed)) = (ty, self.analyzed) else {
            return self.out.push_str("{}");
        };
        let declarations = &analyzed.program.declarations;
        let numbering = self.numbering;
        let description = || {
            let ty = as_in_release(declarations, ty);
            let identifier = declarations.type_identifier(ty, &|file, id| numbering.node(file, id));
            format!(
                "{{\"typeIdentifier\":\"{identifier}\",\"typeString\":{}}}",
                crate::json(&declarations.type_string(ty, with_location))
            )
        };
        self.out.push_str(
            self.descriptions
                .entry((ty, with_location))
                .or_insert_with(description),
        );
    }

    /// Declarations and type names leave the location out of the type's text.
    fn typed(&mut self, id: NodeId, with_location: bool) -> &mut Self {
        let ty = self.annotation(id).ty;
        self.key("typeDescriptions").describe(ty, with_location);
        self
    }

    fn source_text(&self, span: Span) -> &'a str {
        &self.unit.source.text[span.range()]
    }
}

/// The type as the chosen release has it. Before 0.8.26 the call of an error has no result.
fn as_in_release<'a>(declarations: &Declarations<'a>, ty: Ty<'a>) -> Ty<'a> {
    match *ty {
        _ if declarations.release >= Release(26) => ty,
        TyKind::Magic(Magic::Error) => Ty::UNIT,
        TyKind::Special(
            error @ Callable {
                kind: CallableKind::Error(_),
                ..
            },
        ) => declarations.types.callable(Callable {
            returns: &[],
            ..error
        }),
        _ => ty,
    }
}
