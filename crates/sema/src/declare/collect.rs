//! Gives every declaration outside function bodies an id and a place in its scope's table.
//! Ids follow the order in which files are checked; types are left for later.

use bumpalo_herd::Herd;
use ferrosol_source::{FileId, Phase};
use ferrosol_syntax::ast::{
    self, ContractKind, DataLocation, FunctionKind, ImportKind, Item, VariableMutability,
    Visibility,
};
use ferrosol_target::{Release, U256};
use oxc_index::IndexVec;

use super::pragmas;
use crate::hir::{self, ContractId, Declarations, Scope, Unit, VariableKind};
use crate::names::{Names, Symbol, Table};
use crate::report::Reporter;
use crate::reserved_names::check_name;
use crate::ty::{Ty, Types};
use crate::{Options, Source};

pub(crate) fn collect<'a>(
    arena: &'a Herd,
    sources: IndexVec<FileId, Source<'a>>,
    order: &[FileId],
    options: Options,
    report: &mut Reporter,
) -> (Declarations<'a>, Names<'a>) {
    let unit = |Source {
                    name,
                    syntax,
                    imports,
                }| Unit {
        name,
        syntax,
        items: &[],
        imports,
        contracts: Vec::new(),
        abi_coder_v1: false,
    };
    let declarations = Declarations {
        types: Types::new(arena),
        has_next: order.iter().any(|&file| sources[file].syntax.is_next),
        release: options.target.release,
        documented_by: Default::default(),
        traits: IndexVec::new(),
        impls: IndexVec::new(),
        type_parameters: IndexVec::new(),
        operators: Default::default(),
        units: sources.into_iter().map(unit).collect(),
        contracts: IndexVec::new(),
        functions: IndexVec::new(),
        variables: IndexVec::new(),
        structs: Default::default(),
        enums: IndexVec::new(),
        value_types: IndexVec::new(),
        events: IndexVec::new(),
        errors: IndexVec::new(),
    };
    report.phase = Phase::RegisterDeclarations;
    let names = Names::new(&declarations, options);
    let mut collector = Collector {
        arena,
        declarations,
        names,
        release: options.target.release,
        report,
    };
    for &file in order {
        let syntax = collector.declarations.units[file].syntax;
        collector.declarations.units[file].items = syntax.items;
        collector.declarations.units[file].abi_coder_v1 =
            pragmas::check(syntax, collector.release, collector.report);
        let first = collector.declarations.functions.next_idx();
        let table = collector.items(
            Scope {
                file,
                contract: None,
            },
            syntax.items,
        );
        collector.names.files.set_declarations(file, table);
        collector.lambdas(file, first);
    }
    (collector.declarations, collector.names)
}

pub(super) struct Collector<'c, 'a> {
    pub arena: &'a Herd,
    pub declarations: Declarations<'a>,
    pub names: Names<'a>,
    release: Release,
    pub report: &'c mut Reporter,
}

impl<'a> Collector<'_, 'a> {
    fn items(&mut self, scope: Scope, items: &'a [Item<'a>]) -> Table<'a> {
        let mut table = Table::default();
        let mut imports = 0..;
        for &item in items {
            let declarations = &mut self.declarations;
            let (name, symbol) = match item {
                Item::Pragma(_) | Item::Using(_) => continue,
                Item::Import(import) => {
                    let file =
                        declarations.units[scope.file].imports[imports.next().unwrap_or_default()];
                    let ImportKind::Module(name) = import.kind else {
                        continue;
                    };
                    (name.text, Symbol::Module(file, import.span))
                }
                Item::Contract(syntax) => (
                    syntax.name.text,
                    Symbol::Contract(self.contract(scope.file, syntax)),
                ),
                Item::Function(syntax) => (
                    syntax.name.map_or("", |name| name.text),
                    self.function(scope, syntax),
                ),
                Item::Variable(syntax) => (syntax.name_text(), self.variable(scope, syntax)),
                Item::Struct(syntax) => {
                    let parameters = self.type_parameters(&syntax.generics, scope);
                    (
                        syntax.name.text,
                        Symbol::Struct(
                            self.declarations
                                .structs
                                .declare(syntax, scope, parameters, None),
                        ),
                    )
                }
                Item::Enum(syntax) => (
                    syntax.name.text,
                    Symbol::Enum(self.enumeration(scope, syntax)),
                ),
                Item::ValueType(syntax) => {
                    let type_parameters = self.type_parameters(&syntax.generics, scope);
                    let declared = hir::ValueType {
                        syntax,
                        scope,
                        type_parameters,
                        underlying: Default::default(),
                    };
                    (
                        syntax.name.text,
                        Symbol::ValueType(self.declarations.value_types.push(declared)),
                    )
                }
                Item::Trait(syntax) => (
                    syntax.name.text,
                    Symbol::Trait(self.trait_item(scope, syntax)),
                ),
                Item::Impl(syntax) => {
                    self.impl_item(scope, syntax);
                    continue;
                }
                Item::Event(syntax) => {
                    let id = declarations.events.push(hir::Event {
                        syntax,
                        scope,
                        parameters: &[],
                        signature: "",
                    });
                    scope
                        .contract
                        .inspect(|&owner| declarations.contracts[owner].events.push(id));
                    (syntax.name.text, Symbol::Event(id))
                }
                Item::Error(syntax) => {
                    let id = declarations.errors.push(hir::Error {
                        syntax,
                        scope,
                        parameters: &[],
                        signature: "",
                    });
                    scope
                        .contract
                        .inspect(|&owner| declarations.contracts[owner].errors.push(id));
                    (syntax.name.text, Symbol::Error(id))
                }
            };
            if name.is_empty() {
                continue;
            }
            let span = item.span();
            self.report.subject = span;
            let is_external = matches!(item, Item::Function(_) | Item::Event(_))
                && self.declarations.visibility(symbol) >= Visibility::Public;
            check_name(name, span, is_external, self.release, self.report);
            self.declarations
                .declare(&mut table, (name, span), symbol, self.report);
            if scope.contract.is_none() {
                self.names
                    .warn_of_hiding(&self.declarations, None, (name, span), self.report);
            }
        }
        table
    }

    fn contract(&mut self, file: FileId, syntax: &'a ast::Contract<'a>) -> ContractId {
        let id = self.declarations.contracts.next_idx();
        self.declarations.contracts.push(hir::Contract {
            syntax,
            file,
            name: syntax.name.text,
            kind: syntax.kind,
            bases: Vec::new(),
            linearization: vec![id],
            functions: Vec::new(),
            variables: Vec::new(),
            events: Vec::new(),
            errors: Vec::new(),
            by_name: Default::default(),
            constructor: None,
            fallback: None,
            receive: None,
            interface: Vec::new(),
            base_slot: U256::ZERO,
        });
        self.declarations.units[file].contracts.push(id);
        let table = self.items(
            Scope {
                file,
                contract: Some(id),
            },
            syntax.items,
        );
        self.names.contracts.push(table)
    }

    fn function(&mut self, scope: Scope, syntax: &'a ast::Function<'a>) -> Symbol<'a> {
        let type_parameters = self.type_parameters(&syntax.generics, scope);
        let owner = scope
            .contract
            .map(|id| &mut self.declarations.contracts[id]);
        let is_internal = owner.is_none() || syntax.kind == FunctionKind::Modifier;
        let visibility = syntax.visibility.unwrap_or(if is_internal {
            Visibility::Internal
        } else {
            Visibility::Public
        });
        let is_virtual = syntax.is_virtual
            || owner
                .as_ref()
                .is_some_and(|it| it.kind == ContractKind::Interface);
        let function = hir::Function {
            is_virtual,
            type_parameters,
            ..hir::Function::new(syntax, scope, visibility)
        };
        let name = function.name;
        let id = self.declarations.functions.push(function);
        if let Some(owner) = owner {
            owner.functions.push(id);
            owner.by_name.entry(name).or_default().push(id);
            if syntax.kind == FunctionKind::Constructor {
                owner.constructor.get_or_insert(id);
            }
        }
        Symbol::Function(id)
    }

    fn variable(&mut self, scope: Scope, syntax: &'a ast::Variable<'a>) -> Symbol<'a> {
        let kind = match syntax.mutability {
            VariableMutability::Constant => VariableKind::Constant,
            VariableMutability::Immutable => VariableKind::Immutable,
            VariableMutability::Mutable if syntax.location == Some(DataLocation::Transient) => {
                VariableKind::Transient
            }
            VariableMutability::Mutable if syntax.location == Some(DataLocation::Code) => {
                VariableKind::Code
            }
            VariableMutability::Mutable => VariableKind::Storage,
        };
        let name = syntax.name_text();
        let visibility = syntax.visibility.unwrap_or(Visibility::Internal);
        let declared = hir::Variable {
            syntax,
            scope,
            name,
            kind,
            visibility,
            ty: Ty::ERROR,
            getter: None,
        };
        let id = self.declarations.variables.push(declared);
        scope
            .contract
            .inspect(|&owner| self.declarations.contracts[owner].variables.push(id));
        Symbol::Variable(id)
    }
}
