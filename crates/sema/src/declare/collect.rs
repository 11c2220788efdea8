//! Gives each declaration outside function bodies an id, and enters it in the table of its scope.
//!
//! Ids follow the order in which files are checked, and the source order within a file. Types are
//! left as placeholders, because a type may name a declaration that has not been collected yet.

use bumpalo_herd::Herd;
use ferrosol_source::{FileId, Phase, Span, code};
use ferrosol_syntax::ast::{
    self, ContractKind, FunctionKind, Ident, ImportKind, Item, LocationKeyword, VariableMutability,
    Visibility,
};
use ferrosol_target::U256;
use oxc_index::IndexVec;

use super::next::NextCollector;
use super::pragmas;
use crate::hir::{self, ContractId, Declarations, Scope, SourceUnit, VariableKind};
use crate::names::{NameTables, Symbol, SymbolTable};
use crate::report::Reporter;
use crate::reserved_names::check_reserved_name;
use crate::ty::{Ty, Types};
use crate::{Options, ParsedSource};

/// Collects the declarations of the files in `order`, and checks their pragmas.
pub(crate) fn collect<'a>(
    arena: &'a Herd,
    sources: IndexVec<FileId, ParsedSource<'a>>,
    order: &[FileId],
    options: Options,
    report: &mut Reporter,
) -> (Declarations<'a>, NameTables<'a>) {
    let function_count = order
        .iter()
        .map(|&file| count_functions(sources[file].syntax.items))
        .sum();
    let declarations = Declarations {
        types: Types::new(arena),
        has_next: order.iter().any(|&file| sources[file].syntax.is_next),
        release: options.target.release,
        inheritdoc_bases: Default::default(),
        traits: IndexVec::new(),
        impls: IndexVec::new(),
        type_parameters: IndexVec::new(),
        operators: Default::default(),
        units: sources.into_iter().map(empty_unit).collect(),
        contracts: IndexVec::new(),
        functions: IndexVec::with_capacity(function_count),
        variables: IndexVec::new(),
        structs: Default::default(),
        enums: IndexVec::new(),
        value_types: IndexVec::new(),
        events: IndexVec::new(),
        errors: IndexVec::new(),
    };
    report.phase = Phase::RegisterDeclarations;
    let names = NameTables::new(&declarations, options);
    let mut collector = DeclarationCollector {
        arena,
        declarations,
        names,
        report,
    };
    for &file in order {
        collector.collect_file(file);
    }
    (collector.declarations, collector.names)
}

/// Counts the functions and modifiers among `items` and in their contracts. Their table is by far the
/// largest, so it should not have to grow.
fn count_functions(items: &[Item]) -> usize {
    let count_in = |item: &Item| match item {
        Item::Function(_) => 1,
        Item::Contract(contract) => count_functions(contract.items),
        _ => 0,
    };
    items.iter().map(count_in).sum()
}

/// The unit of a file that has not been collected. A file that no root imports stays like this.
fn empty_unit(source: ParsedSource) -> SourceUnit {
    SourceUnit {
        name: source.name,
        syntax: source.syntax,
        items: &[],
        imports: source.imports,
        contracts: Vec::new(),
        abi_coder_v1: false,
    }
}

struct DeclarationCollector<'c, 'a> {
    arena: &'a Herd,
    declarations: Declarations<'a>,
    names: NameTables<'a>,
    report: &'c mut Reporter,
}

impl<'a> DeclarationCollector<'_, 'a> {
    /// The gate to the `next` language: the collector for its constructs, if the file of `scope`
    /// has the pragma. The parser produces none of those constructs for any other file.
    fn next_language(&mut self, scope: Scope) -> Option<NextCollector<'_, 'a>> {
        if !self.declarations.units[scope.file].syntax.is_next {
            return None;
        }
        Some(NextCollector {
            arena: self.arena,
            declarations: &mut self.declarations,
            names: &mut self.names,
            report: self.report,
            scope,
        })
    }

    fn collect_file(&mut self, file: FileId) {
        let release = self.declarations.release;
        let unit = &mut self.declarations.units[file];
        let syntax = unit.syntax;
        unit.items = syntax.items;
        unit.abi_coder_v1 = pragmas::check(syntax, release, self.report);
        for &span in syntax.invalid_address_types {
            let message = "An address is either plain or `payable`: \
                           `pure` and `view` are for functions.";
            self.report.subject = span;
            self.report
                .type_error(code::INVALID_ADDRESS_MUTABILITY, span, message)
                .during(Phase::DeclarationTypes);
        }

        let first_function = self.declarations.functions.next_idx();
        let scope = Scope {
            file,
            contract: None,
        };
        let table = self.collect_items(scope, syntax.items);
        self.names.files.set_declarations(file, table);
        if let Some(mut next) = self.next_language(scope) {
            next.collect_lambdas(first_function);
        }
    }

    /// Collects the items of a file or a contract, and returns the table of their names.
    fn collect_items(&mut self, scope: Scope, items: &'a [Item<'a>]) -> SymbolTable<'a> {
        let mut table = SymbolTable::default();
        let mut import_count = 0;
        for &item in items {
            let symbol = match item {
                Item::Pragma(_) | Item::Using(_) => None,
                Item::Import(import) => {
                    let file = self.declarations.units[scope.file].imports[import_count];
                    import_count += 1;
                    Some(Symbol::Module(file, import.span))
                }
                Item::Contract(syntax) => Some(self.collect_contract(scope.file, syntax)),
                Item::Function(syntax) => Some(self.collect_function(scope, syntax)),
                Item::Variable(syntax) => Some(self.collect_variable(scope, syntax)),
                Item::Struct(syntax) => Some(self.collect_struct(scope, syntax)),
                Item::Enum(syntax) => Some(self.collect_enum(scope, syntax)),
                Item::ValueType(syntax) => Some(self.collect_value_type(scope, syntax)),
                Item::Event(syntax) => Some(self.collect_event(scope, syntax)),
                Item::Error(syntax) => Some(self.collect_error(scope, syntax)),
                Item::Trait(syntax) => self
                    .next_language(scope)
                    .map(|mut next| next.collect_trait(syntax)),
                Item::Impl(syntax) => {
                    if let Some(mut next) = self.next_language(scope) {
                        next.collect_impl(syntax);
                    }
                    None
                }
            };
            if let Some(symbol) = symbol
                && let Some(name) = declared_name(item)
            {
                self.enter_name(&mut table, scope, name.text, item.span(), symbol);
            }
        }
        table
    }

    /// Checks the name of the declaration at `span`, and adds it to `table`.
    fn enter_name(
        &mut self,
        table: &mut SymbolTable<'a>,
        scope: Scope,
        name: &'a str,
        span: Span,
        symbol: Symbol<'a>,
    ) {
        let declarations = &self.declarations;
        self.report.subject = span;
        let is_external = matches!(symbol, Symbol::Function(_) | Symbol::Event(_))
            && declarations.visibility(symbol) >= Visibility::Public;
        check_reserved_name(name, span, is_external, declarations.release, self.report);
        let is_added = declarations.declare(table, Ident { text: name, span }, symbol, self.report);
        // The members of a contract are checked for shadowing once imports are resolved.
        if is_added && scope.contract.is_none() {
            self.names.warn_of_shadowing(
                declarations,
                None,
                Ident { text: name, span },
                self.report,
            );
        }
    }

    fn collect_contract(&mut self, file: FileId, syntax: &'a ast::Contract<'a>) -> Symbol<'a> {
        let id: ContractId = self.declarations.contracts.next_idx();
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
            functions_by_name: Default::default(),
            constructor: None,
            fallback: None,
            receive: None,
            interface: Vec::new(),
            base_slot: U256::ZERO,
        });
        self.declarations.units[file].contracts.push(id);

        let scope = Scope {
            file,
            contract: Some(id),
        };
        let table = self.collect_items(scope, syntax.items);
        // Contracts do not nest, so the table gets the same index as the contract.
        self.names.contracts.push(table);
        Symbol::Contract(id)
    }

    fn collect_function(&mut self, scope: Scope, syntax: &'a ast::Function<'a>) -> Symbol<'a> {
        let type_parameters = self.collect_type_parameters(scope, &syntax.generics);
        let contracts = &mut self.declarations.contracts;
        let default_visibility =
            if scope.contract.is_none() || syntax.kind == FunctionKind::Modifier {
                Visibility::Internal
            } else {
                Visibility::Public
            };
        let visibility = syntax.visibility.unwrap_or(default_visibility);
        let in_interface = scope
            .contract
            .is_some_and(|owner| contracts[owner].kind == ContractKind::Interface);
        let function = hir::Function {
            is_virtual: syntax.is_virtual || in_interface,
            type_parameters,
            ..hir::Function::new(syntax, scope, visibility)
        };
        let name = function.name;
        let id = self.declarations.functions.push(function);

        if let Some(owner) = scope.contract {
            let owner = &mut contracts[owner];
            owner.functions.push(id);
            owner.functions_by_name.entry(name).or_default().push(id);
            if syntax.kind == FunctionKind::Constructor && owner.constructor.is_none() {
                owner.constructor = Some(id);
            }
        }
        Symbol::Function(id)
    }

    fn collect_variable(&mut self, scope: Scope, syntax: &'a ast::Variable<'a>) -> Symbol<'a> {
        let kind = match (syntax.mutability, syntax.location) {
            (VariableMutability::Constant, _) => VariableKind::Constant,
            (VariableMutability::Immutable, _) => VariableKind::Immutable,
            (VariableMutability::Mutable, Some(LocationKeyword::Transient)) => {
                VariableKind::Transient
            }
            (VariableMutability::Mutable, Some(LocationKeyword::Code)) => VariableKind::Code,
            (VariableMutability::Mutable, _) => VariableKind::Storage,
        };
        let id = self.declarations.variables.push(hir::Variable {
            syntax,
            scope,
            name: syntax.name_text(),
            kind,
            visibility: syntax.visibility.unwrap_or(Visibility::Internal),
            ty: Ty::ERROR,
            getter: None,
        });
        if let Some(owner) = scope.contract {
            self.declarations.contracts[owner].variables.push(id);
        }
        Symbol::Variable(id)
    }

    fn collect_struct(&mut self, scope: Scope, syntax: &'a ast::Struct<'a>) -> Symbol<'a> {
        let type_parameters = self.collect_type_parameters(scope, &syntax.generics);
        let structs = &mut self.declarations.structs;
        Symbol::Struct(structs.declare(syntax, scope, type_parameters, None))
    }

    fn collect_enum(&mut self, scope: Scope, syntax: &'a ast::Enum<'a>) -> Symbol<'a> {
        let type_parameters = self.collect_type_parameters(scope, &syntax.generics);
        let id = self.declarations.enums.push(hir::Enum {
            syntax,
            scope,
            type_parameters,
            variants: Vec::new(),
            tuple: None,
        });
        if let Some(mut next) = self.next_language(scope) {
            next.collect_enum_structs(id);
        }
        Symbol::Enum(id)
    }

    fn collect_value_type(&mut self, scope: Scope, syntax: &'a ast::ValueType<'a>) -> Symbol<'a> {
        let type_parameters = self.collect_type_parameters(scope, &syntax.generics);
        let id = self.declarations.value_types.push(hir::ValueType {
            syntax,
            scope,
            type_parameters,
            underlying: Default::default(),
        });
        Symbol::ValueType(id)
    }

    fn collect_event(&mut self, scope: Scope, syntax: &'a ast::Event<'a>) -> Symbol<'a> {
        let id = self.declarations.events.push(hir::Event {
            syntax,
            scope,
            parameters: &[],
            signature: "",
        });
        if let Some(owner) = scope.contract {
            self.declarations.contracts[owner].events.push(id);
        }
        Symbol::Event(id)
    }

    fn collect_error(&mut self, scope: Scope, syntax: &'a ast::Error<'a>) -> Symbol<'a> {
        let id = self.declarations.errors.push(hir::Error {
            syntax,
            scope,
            parameters: &[],
            signature: "",
        });
        if let Some(owner) = scope.contract {
            self.declarations.contracts[owner].errors.push(id);
        }
        Symbol::Error(id)
    }

    fn collect_type_parameters(
        &mut self,
        scope: Scope,
        generics: &'a ast::Generics<'a>,
    ) -> &'a [Ty<'a>] {
        match self.next_language(scope) {
            Some(mut next) => next.collect_type_parameters(generics),
            None => &[],
        }
    }
}

/// The name that an item itself adds to its scope, if any.
fn declared_name(item: Item) -> Option<Ident> {
    match item {
        Item::Pragma(_) | Item::Using(_) | Item::Impl(_) => None,
        Item::Import(import) => match import.kind {
            ImportKind::Module(name) => Some(name),
            ImportKind::All | ImportKind::Symbols(_) => None,
        },
        Item::Function(function) => function.name,
        Item::Variable(variable) => variable.name,
        Item::Contract(ast::Contract { name, .. })
        | Item::Struct(ast::Struct { name, .. })
        | Item::Enum(ast::Enum { name, .. })
        | Item::ValueType(ast::ValueType { name, .. })
        | Item::Event(ast::Event { name, .. })
        | Item::Error(ast::Error { name, .. })
        | Item::Trait(ast::Trait { name, .. }) => Some(*name),
    }
}
