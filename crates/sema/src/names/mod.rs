//! What each name means in a file or a contract. Local variables are the body checker's.

mod files;
mod globals;
mod imports;
mod inheritance;
mod siblings;

use ferrosol_source::{ErrorCode, FileId, Span, code};
use ferrosol_syntax::ast::{self, FunctionKind, Ident, Visibility};
use files::FileNames;
pub(crate) use imports::{import, import_order};
use indexmap::IndexMap;
pub(crate) use inheritance::inherit;
use oxc_index::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
pub(crate) use siblings::Siblings;
use smallvec::SmallVec;

use crate::constant::Meaning;
use crate::hir::{
    ContractId, Declarations, Definition, EnumId, ErrorId, EventId, FunctionId, LocalId,
    ParameterId, Scope, StructId, TraitId, ValueTypeId, VariableId, VariableKind,
};
use crate::report::{Entry, Reporter};
use crate::ty::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol<'a> {
    Contract(ContractId),
    /// A function or a modifier.
    Function(FunctionId),
    Variable(VariableId),
    Struct(StructId),
    Enum(EnumId),
    ValueType(ValueTypeId),
    Event(EventId),
    Error(ErrorId),
    Trait(TraitId),
    TypeParameter(ParameterId),
    /// An imported file, and the import that names it.
    Module(FileId, Span),
    Local(LocalId),
    /// A parameter that is named in the header that declares it, where it can only be a fault.
    Sibling,
    Builtin(Ty<'a>),
}

impl Symbol<'_> {
    pub(crate) fn definition(self) -> Option<Definition> {
        match self {
            Symbol::Struct(id) => Some(Definition::Struct(id)),
            Symbol::Enum(id) => Some(Definition::Enum(id)),
            Symbol::ValueType(id) => Some(Definition::ValueType(id)),
            _ => None,
        }
    }
}

pub(crate) type Symbols<'a> = SmallVec<[Symbol<'a>; 1]>;
pub(crate) type Table<'a> = IndexMap<&'a str, Symbols<'a>, FxBuildHasher>;

/// One function that a `using` directive attaches, or one library whose functions it attaches.
#[derive(Clone, Copy)]
pub(crate) struct Attachment<'a> {
    pub directive: &'a ast::Using<'a>,
    pub path: &'a ast::Path<'a>,
    pub operator: Option<&'a str>,
    /// A function or a library.
    pub symbol: Symbol<'a>,
    /// `None` for every type.
    pub target: Option<Ty<'a>>,
}

pub(crate) struct Names<'a> {
    pub builtins: Table<'a>,
    pub files: FileNames<'a>,
    /// With what is inherited.
    pub contracts: IndexVec<ContractId, Table<'a>>,
    pub attachments: FxHashMap<Scope, Vec<Attachment<'a>>>,
    pub lambdas: FxHashMap<Span, FunctionId>,
    /// Each `where` clause, with the type parameters that it is about.
    pub clauses: Vec<(Scope, &'a [Ty<'a>], &'a [ast::Bound<'a>])>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(declarations: &Declarations<'a>, options: crate::Options) -> Names<'a> {
        Names {
            builtins: globals::table(&declarations.types, options.target),
            files: FileNames::new(declarations.units.len()),
            contracts: IndexVec::new(),
            attachments: FxHashMap::default(),
            lambdas: FxHashMap::default(),
            clauses: Vec::new(),
        }
    }

    /// All that code in `scope` can name, hidden or not.
    pub(crate) fn in_scope(&self, scope: Scope) -> impl Iterator<Item = (&'a str, &Symbols<'a>)> {
        let members = scope
            .contract
            .into_iter()
            .flat_map(|id| &self.contracts[id]);
        members
            .chain(&self.builtins)
            .map(|(&name, symbols)| (name, symbols))
            .chain(self.files.iter(scope.file))
    }

    /// What a bare name can mean. External functions are out of its reach.
    pub(crate) fn lookup(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        name: &str,
    ) -> Symbols<'a> {
        let visible = |symbols: &Symbols<'a>| -> Symbols<'a> {
            symbols
                .iter()
                .copied()
                .filter(|&symbol| declarations.visibility(symbol) != Visibility::External)
                .collect()
        };
        let found = |symbols: Option<&Symbols<'a>>| {
            symbols.map(visible).filter(|symbols| !symbols.is_empty())
        };
        found(scope.contract.and_then(|id| self.contracts[id].get(name)))
            .or_else(|| found(self.files.get(scope.file, name)))
            .or_else(|| found(self.builtins.get(name)))
            .unwrap_or_default()
    }

    /// The one declaration that `a.b.c` names.
    pub(crate) fn path(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        path: &[Ident],
    ) -> Option<Symbol<'a>> {
        let mut found = self.lookup(declarations, scope, path[0].text);
        for segment in &path[1..] {
            let members = match found[..] {
                [Symbol::Contract(id)] => self.contracts[id].get(segment.text),
                [Symbol::Module(file, _)] => self.files.get(file, segment.text),
                _ => None,
            };
            found = members?.clone();
        }
        if let [symbol] = found[..] {
            Some(symbol)
        } else {
            None
        }
    }

    /// The same within a declaration that has `siblings`. One of those is given as [`Symbol::Sibling`].
    pub(crate) fn path_among(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        siblings: Siblings<'a>,
        path: &[Ident],
    ) -> Option<Symbol<'a>> {
        if siblings.hide_path(path) {
            return (path.len() == 1).then_some(Symbol::Sibling);
        }
        self.path(declarations, scope, path)
    }

    /// What a name stands for in a constant expression.
    pub(crate) fn meaning(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        name: &str,
    ) -> Meaning<'a> {
        match self.lookup(declarations, scope, name)[..] {
            [Symbol::Variable(id)] if declarations.variables[id].kind == VariableKind::Constant => {
                Meaning::Constant(
                    declarations.variables[id].scope,
                    declarations.variables[id].syntax,
                )
            }
            [Symbol::Builtin(_)] => Meaning::Undeclared,
            _ => Meaning::Other,
        }
    }

    /// Warns if a declaration at `span` hides one in `outer`, or a built-in. What a contract inherits does not count.
    pub(crate) fn warn_of_hiding(
        &self,
        declarations: &Declarations<'a>,
        outer: Option<Scope>,
        (name, span): (&str, Span),
        report: &mut Reporter,
    ) {
        // The standard library has functions of these names.
        if outer.is_none()
            && declarations.units[span.file].syntax.is_next
            && matches!(
                name,
                "addmod" | "mulmod" | "ecrecover" | "sha256" | "ripemd160"
            )
        {
            return;
        }
        let own = outer.and_then(|scope| scope.contract).and_then(|id| {
            let symbols = self.contracts[id].get(name)?.iter().copied();
            let own = symbols.filter(|&symbol| {
                declarations.scope_of(symbol).and_then(|it| it.contract) == Some(id)
            });
            Some(own.collect::<Symbols>()).filter(|symbols| !symbols.is_empty())
        });
        let in_file = || {
            outer
                .and_then(|scope| self.files.get(scope.file, name))
                .or(self.builtins.get(name))
                .cloned()
        };
        let hidden = own.or_else(in_file).unwrap_or_default();
        let phase = ferrosol_source::Phase::DocstringTags;
        if hidden
            .first()
            .map_or(matches!(name, "this" | "super"), |first| {
                matches!(first, Symbol::Builtin(_))
            })
        {
            report
                .warning(
                    code::SHADOWS_BUILTIN,
                    span,
                    format!("This hides the built-in `{name}`. Choose another name."),
                )
                .during(phase);
            return;
        }
        for (code, external, verb) in [
            (code::SAME_NAME_AS_DECLARATION, true, "has the name of"),
            (code::SHADOWS_DECLARATION, false, "hides"),
        ] {
            let is_meant = |&&symbol: &&Symbol<'a>| {
                (declarations.visibility(symbol) == Visibility::External) == external
            };
            if let Some(&other) = hidden.iter().find(is_meant) {
                let message =
                    format!("This `{name}` {verb} another declaration. Rename one of them.");
                report
                    .warning(code, span, message)
                    .during(phase)
                    .note(declarations.span_of(other), "The other is here.");
            }
        }
    }
}

impl<'a> Declarations<'a> {
    pub(crate) fn span_of(&self, symbol: Symbol<'a>) -> Span {
        match symbol {
            Symbol::Contract(id) => self.contracts[id].syntax.span,
            Symbol::Function(id) => self.functions[id].syntax.span,
            Symbol::Variable(id) => self.variables[id].syntax.span,
            Symbol::Struct(id) => self.structs[id].syntax.span,
            Symbol::Enum(id) => self.enums[id].syntax.span,
            Symbol::ValueType(id) => self.value_types[id].syntax.span,
            Symbol::Event(id) => self.events[id].syntax.span,
            Symbol::Error(id) => self.errors[id].syntax.span,
            Symbol::Trait(id) => self.traits[id].syntax.span,
            Symbol::TypeParameter(id) => self.type_parameters[id].syntax.name.span,
            Symbol::Module(_, span) => span,
            Symbol::Local(_) | Symbol::Sibling | Symbol::Builtin(_) => Span::NONE,
        }
    }

    pub(crate) fn scope_of(&self, symbol: Symbol<'a>) -> Option<Scope> {
        Some(match symbol {
            Symbol::Contract(id) => Scope {
                file: self.contracts[id].file,
                contract: None,
            },
            Symbol::Function(id) => self.functions[id].scope,
            Symbol::Variable(id) => self.variables[id].scope,
            Symbol::Struct(id) => self.structs[id].scope,
            Symbol::Enum(id) => self.enums[id].scope,
            Symbol::ValueType(id) => self.value_types[id].scope,
            Symbol::Event(id) => self.events[id].scope,
            Symbol::Error(id) => self.errors[id].scope,
            Symbol::Trait(id) => self.traits[id].scope,
            Symbol::Module(..)
            | Symbol::Local(_)
            | Symbol::Sibling
            | Symbol::Builtin(_)
            | Symbol::TypeParameter(_) => {
                return None;
            }
        })
    }

    pub(crate) fn visibility(&self, symbol: Symbol<'a>) -> Visibility {
        match symbol {
            Symbol::Function(id) => self.functions[id].visibility,
            Symbol::Variable(id) => self.variables[id].visibility,
            _ => Visibility::Public,
        }
    }

    pub(crate) fn is_modifier(&self, symbol: Symbol<'a>) -> bool {
        matches!(symbol, Symbol::Function(id) if self.functions[id].kind == FunctionKind::Modifier)
    }

    /// Adds a name to a table, or gives the declaration that it clashes with. Functions and events overload.
    fn try_declare(
        &self,
        table: &mut Table<'a>,
        name: &'a str,
        symbol: Symbol<'a>,
    ) -> Result<(), Symbol<'a>> {
        let known = table.entry(name).or_default();
        let overloads = |other: Symbol<'a>| match (symbol, other) {
            (Symbol::Function(_), Symbol::Function(_)) => {
                !self.is_modifier(symbol) && !self.is_modifier(other)
            }
            (Symbol::Event(_), Symbol::Event(_)) => true,
            _ => false,
        };
        if !known.contains(&symbol) {
            known
                .iter()
                .find(|&&other| !overloads(other))
                .map_or(Ok(()), |&other| Err(other))?;
            known.push(symbol);
        }
        Ok(())
    }

    /// Adds a name that is declared or imported at `span`.
    pub(crate) fn declare(
        &self,
        table: &mut Table<'a>,
        (name, span): (&'a str, Span),
        symbol: Symbol<'a>,
        report: &mut Reporter,
    ) {
        if let Err(other) = self.try_declare(table, name, symbol) {
            report_clash(
                code::ALREADY_DECLARED,
                name,
                span,
                self.span_of(other),
                report,
            );
        }
    }
}

/// Reports two declarations of one name, at the later of them.
pub(crate) fn report_clash<'r>(
    code: ErrorCode,
    name: &str,
    span: Span,
    other: Span,
    report: &'r mut Reporter,
) -> Entry<'r> {
    let (first, second) = if span.file == other.file && span.start < other.start {
        (span, other)
    } else {
        (other, span)
    };
    let message = format!("`{name}` is already declared. Rename one of the two.");
    report
        .declaration_error(code, second, message)
        .note(first, "The other declaration is here.")
}
