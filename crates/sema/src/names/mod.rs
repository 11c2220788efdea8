//! Name resolution: what each name means in a file or a contract.
//!
//! A name is looked up in the current contract, then in the file, and then among the built-ins.
//! Local variables come before all of these, but the checker of function bodies keeps them.
//!
//! The tables are filled in three steps. `declare::collect` enters what each file and contract
//! declares, [`resolve_imports`] adds what each file imports, and [`resolve_inheritance`] adds what
//! each contract inherits. The one rule that belongs to the `next` language is in the submodule
//! `next`.

mod files;
mod globals;
mod imports;
mod inheritance;
mod next;
mod shadowing;
mod siblings;
mod symbol;
mod table;

use ferrosol_source::Span;
use ferrosol_syntax::ast::{self, Ident, Visibility};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use self::files::FileNames;
pub(crate) use self::imports::{import_order, resolve_imports};
pub(crate) use self::inheritance::resolve_inheritance;
pub(crate) use self::siblings::Siblings;
pub(crate) use self::symbol::Symbol;
pub(crate) use self::table::{OverloadSet, SymbolTable, report_clash};
use crate::constant::NameLookup;
use crate::hir::{ContractId, Declarations, FunctionId, Scope, VariableKind};
use crate::ty::{Ty, TyKind};

/// One function that a `using` directive attaches, or one library whose functions it attaches.
#[derive(Clone, Copy)]
pub(crate) struct Attachment<'a> {
    /// The whole directive.
    pub directive: &'a ast::Using<'a>,
    /// How the directive names the function or library.
    pub path: &'a ast::Path<'a>,
    /// The operator that the function defines, as it is written after `as`.
    pub operator: Option<&'a str>,
    /// The function or library that `path` resolves to.
    pub symbol: Symbol<'a>,
    /// The type that gains the members, or `None` for every type.
    pub target: Option<Ty<'a>>,
}

/// A `where` clause that waits for its traits to be resolved (`next` only).
pub(crate) struct WhereClause<'a> {
    /// Where the names of the traits are looked up.
    pub scope: Scope,
    /// The type parameters that the clause may constrain.
    pub type_parameters: &'a [Ty<'a>],
    /// The entries as they are written.
    pub bounds: &'a [ast::TraitBound<'a>],
}

/// The symbol tables of a whole compilation.
pub(crate) struct NameTables<'a> {
    /// The global functions and objects, such as `require` and `msg`.
    pub builtins: SymbolTable<'a>,
    /// What each file declares and imports.
    pub files: FileNames<'a>,
    /// The members of each contract: first its own, and then those that it inherits.
    pub contracts: IndexVec<ContractId, SymbolTable<'a>>,
    /// What the `using` directives of each scope attach.
    pub attachments: FxHashMap<Scope, Vec<Attachment<'a>>>,
    /// The function that stands for each lambda, by the lambda's span (`next` only).
    pub lambdas: FxHashMap<Span, FunctionId>,
    /// The `where` clauses of all declarations (`next` only).
    pub where_clauses: Vec<WhereClause<'a>>,
}

impl<'a> NameTables<'a> {
    /// Tables that hold only the built-ins.
    pub(crate) fn new(declarations: &Declarations<'a>, options: crate::Options) -> NameTables<'a> {
        NameTables {
            builtins: globals::builtin_table(&declarations.types, options.target),
            files: FileNames::new(declarations.units.len()),
            contracts: IndexVec::new(),
            attachments: FxHashMap::default(),
            lambdas: FxHashMap::default(),
            where_clauses: Vec::new(),
        }
    }

    /// Every name that is declared for `scope`, including those that another one shadows.
    pub(crate) fn in_scope(
        &self,
        scope: Scope,
    ) -> impl Iterator<Item = (&'a str, &OverloadSet<'a>)> {
        let members = scope
            .contract
            .into_iter()
            .flat_map(|id| &self.contracts[id]);
        members
            .chain(&self.builtins)
            .map(|(&name, symbols)| (name, symbols))
            .chain(self.files.iter(scope.file))
    }

    /// The declarations that an unqualified name can mean, from the innermost table that has any.
    ///
    /// An external function cannot be named in this way, so it does not shadow an outer name.
    pub(crate) fn lookup(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        name: &str,
    ) -> OverloadSet<'a> {
        let visible = |symbols: Option<&OverloadSet<'a>>| {
            let visible: OverloadSet = symbols?
                .iter()
                .copied()
                .filter(|&symbol| declarations.visibility(symbol) != Visibility::External)
                .collect();
            (!visible.is_empty()).then_some(visible)
        };
        visible(scope.contract.and_then(|id| self.contracts[id].get(name)))
            .or_else(|| visible(self.files.get(scope.file, name)))
            .or_else(|| visible(self.builtins.get(name)))
            .unwrap_or_default()
    }

    /// The declaration that a path such as `a.b.c` names, if there is exactly one.
    pub(crate) fn resolve_path(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        path: &[Ident],
    ) -> Option<Symbol<'a>> {
        let mut found = self.lookup(declarations, scope, path[0].text);
        if found.is_empty() {
            found.extend(contract_builtin(declarations, scope, path[0].text));
        }
        for segment in &path[1..] {
            let members = match found[..] {
                [Symbol::Contract(id)] => self.contracts[id].get(segment.text)?,
                [Symbol::Module(file, _)] => self.files.get(file, segment.text)?,
                _ => return None,
            };
            found = members.clone();
        }
        match found[..] {
            [symbol] => Some(symbol),
            _ => None,
        }
    }

    /// Resolves a path that is written within a declaration, whose own parameters may shadow it.
    /// Such a parameter resolves to [`Symbol::Sibling`], and has no members.
    pub(crate) fn resolve_path_among(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        siblings: Siblings<'a>,
        path: &[Ident],
    ) -> Option<Symbol<'a>> {
        if siblings.shadow_path(path) {
            return (path.len() == 1).then_some(Symbol::Sibling);
        }
        self.resolve_path(declarations, scope, path)
    }

    /// What a name stands for in a constant expression.
    pub(crate) fn lookup_constant(
        &self,
        declarations: &Declarations<'a>,
        scope: Scope,
        name: &str,
    ) -> NameLookup<'a> {
        match self.lookup(declarations, scope, name)[..] {
            [Symbol::Variable(id)] if declarations.variables[id].kind == VariableKind::Constant => {
                let constant = &declarations.variables[id];
                NameLookup::Constant(constant.scope, constant.syntax)
            }
            [Symbol::Builtin(_)] => NameLookup::Undeclared,
            _ => NameLookup::Other,
        }
    }
}

/// What `name` means in `scope` if it is `this` or `super`. These two are in no table, because
/// their types depend on the contract.
pub(crate) fn contract_builtin<'a>(
    declarations: &Declarations<'a>,
    scope: Scope,
    name: &str,
) -> Option<Symbol<'a>> {
    let id = scope.contract?;
    let types = &declarations.types;
    let kind = match name {
        "this" => TyKind::Contract(id),
        "super" if !declarations.contract_is_library(id) => {
            TyKind::TypeOf(types.intern(TyKind::Super(id)))
        }
        _ => return None,
    };
    Some(Symbol::Builtin(types.intern(kind)))
}
