//! The source unit, its directives, and the declarations other than contracts, functions and
//! variables.

use ferrosol_sema::hir::{ExternalFunction, Referent};
use ferrosol_source::FileId;
use ferrosol_syntax::ast::{
    AttachedFunctions, Doc, Enum, Error, Event, Generics, Ident, Impl, Import, ImportKind,
    ImportedSymbol, Item, Pragma, Struct, Trait, Using, ValueType, Variable, Variant,
};
use ferrosol_target::{Release, keccak256};

use super::{AstWriter, VariableNodeKind, text_or_empty};

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn source_unit(&mut self) {
        let unit = self.unit.syntax;
        self.open("SourceUnit", unit.id, unit.span);
        self.text("absolutePath", self.unit.source.name);
        self.optional("license", unit.license, Self::string);
        if let Some(analyzed) = self.analyzed {
            self.key("exportedSymbols").raw("{");
            for (name, referents) in analyzed.annotations.exports[self.file].iter() {
                self.list(name, referents, |writer, &referent| {
                    writer.referent(referent, name)
                });
            }
            self.close();
        }

        let mut import_index = 0;
        self.list("nodes", unit.items, |writer, item| match item {
            Item::Import(import) => {
                writer.import(import, import_index);
                import_index += 1;
            }
            _ => writer.item(item),
        });
        self.close();
    }

    pub(super) fn item(&mut self, item: &Item<'a>) {
        match *item {
            Item::Pragma(pragma) => self.pragma(pragma),
            Item::Import(_) => unreachable!("imports are written by the source unit"),
            Item::Using(using) => self.using(using),
            Item::Trait(definition) => self.trait_definition(definition),
            Item::Impl(definition) => self.impl_definition(definition),
            Item::Contract(contract) => self.contract(contract),
            Item::Function(function) => self.function(function),
            Item::Variable(variable) if self.is_at_file_level() => {
                self.variable(variable, VariableNodeKind::Other)
            }
            Item::Variable(variable) => self.variable(variable, VariableNodeKind::State),
            Item::Struct(definition) => self.struct_definition(definition),
            Item::Enum(definition) => self.enum_definition(definition),
            Item::ValueType(definition) => self.value_type_definition(definition),
            Item::Event(event) => self.event(event),
            Item::Error(error) => self.error(error),
        }
    }

    fn pragma(&mut self, pragma: &Pragma<'a>) {
        self.open("PragmaDirective", pragma.id, pragma.span);
        self.list("literals", pragma.tokens.iter().copied(), Self::string);
        self.close();
    }

    /// `index` is the position of the directive among the imports of the file.
    fn import(&mut self, import: &Import<'a>, index: usize) {
        let imported = self.declarations().map(|declarations| {
            let file = declarations.units[self.file].imports[index];
            declarations.units[file].syntax
        });
        let (alias, symbols) = match import.kind {
            ImportKind::All => (None, &[][..]),
            ImportKind::Module(alias) => (Some(alias), &[][..]),
            ImportKind::Symbols(symbols) => (None, symbols),
        };

        self.open("ImportDirective", import.id, import.span);
        self.text("absolutePath", &self.unit.import_paths[index]);
        self.text("file", import.path);
        self.scope();
        self.word("unitAlias", text_or_empty(alias));
        self.name_location(alias);
        if let Some(unit) = imported {
            let id = self.numbering.node_id(unit.span.file, unit.id);
            self.key("sourceUnit").integer(id);
        }
        let imported_file = imported.map(|unit| unit.span.file);
        self.list("symbolAliases", symbols, |writer, symbol| {
            writer.symbol_alias(symbol, imported_file)
        });
        self.close();
    }

    fn symbol_alias(&mut self, symbol: &ImportedSymbol<'a>, imported_file: Option<FileId>) {
        self.raw("{");
        self.key("foreign")
            .open("Identifier", symbol.id, symbol.name.span);
        self.word("name", symbol.name.text);
        self.key("overloadedDeclarations").raw("[]");
        if self.is_at_least(Release(12))
            && let Some(file) = imported_file
            && let Some(referent) = self.unique_export(file, symbol.name.text)
        {
            self.key("referencedDeclaration").referent(referent, "");
        }
        self.key("typeDescriptions").raw("{}");
        self.close();

        self.optional("local", symbol.alias.map(|alias| alias.text), Self::string);
        self.name_location(None);
        self.close();
    }

    /// The declaration that a file exports under a name, unless the name is overloaded.
    fn unique_export(&self, file: FileId, name: &str) -> Option<Referent> {
        let exports = &self.analyzed?.annotations.exports[file];
        let index = exports
            .binary_search_by_key(&name, |(exported, _)| exported)
            .ok()?;
        let (_, referents) = &exports[index];
        match referents[..] {
            [referent] => Some(referent),
            _ => None,
        }
    }

    fn using(&mut self, using: &Using<'a>) {
        self.open("UsingForDirective", using.id, using.span);
        if self.is_at_least(Release(13)) {
            self.flag("global", using.is_global);
        }
        self.optional("typeName", using.target, Self::type_name);
        match using.attached {
            AttachedFunctions::Library(path) => self.key("libraryName").path(&path),
            AttachedFunctions::Functions(functions) => {
                self.list("functionList", functions, |writer, (path, operator)| {
                    let key = if operator.is_some() {
                        "definition"
                    } else {
                        "function"
                    };
                    writer.raw("{").key(key).path(path);
                    writer.optional("operator", *operator, Self::string);
                    writer.close();
                });
            }
        }
        self.close();
    }

    fn trait_definition(&mut self, definition: &Trait<'a>) {
        self.open("TraitDefinition", definition.id, definition.span);
        self.name(Some(definition.name));
        self.documentation(definition.doc);
        self.generics(&definition.generics);
        self.list("nodes", definition.functions, Self::function);
        self.close();
    }

    fn impl_definition(&mut self, definition: &Impl<'a>) {
        self.open("ImplDefinition", definition.id, definition.span);
        self.documentation(definition.doc);
        self.generics(&definition.generics);
        self.key("trait").path(&definition.implemented);
        self.key("typeName").type_name(definition.target);
        self.list("nodes", definition.functions, Self::function);
        self.close();
    }

    fn struct_definition(&mut self, definition: &Struct<'a>) {
        self.open("StructDefinition", definition.id, definition.span);
        self.name(Some(definition.name));
        self.canonical_name(definition.name);
        self.documentation(definition.doc);
        self.generics(&definition.generics);
        self.scope();
        self.word("visibility", "public");
        self.in_scope(definition.id, |writer| {
            writer.list("members", definition.fields, Self::field)
        });
        self.close();
    }

    fn field(&mut self, field: &Variable<'a>) {
        self.variable(field, VariableNodeKind::Other);
    }

    fn enum_definition(&mut self, definition: &Enum<'a>) {
        self.open("EnumDefinition", definition.id, definition.span);
        self.name(Some(definition.name));
        self.canonical_name(definition.name);
        self.documentation(definition.doc);
        self.generics(&definition.generics);
        self.flag_if_set("linear", definition.is_linear);
        self.list("members", definition.variants, Self::enum_value);
        self.close();
    }

    fn enum_value(&mut self, variant: &Variant<'a>) {
        self.open("EnumValue", variant.id, variant.name.span);
        self.name(Some(variant.name));
        self.documentation(variant.doc);
        if !variant.fields.is_empty() {
            self.list("fields", variant.fields, Self::field);
        }
        self.close();
    }

    fn value_type_definition(&mut self, definition: &ValueType<'a>) {
        self.open(
            "UserDefinedValueTypeDefinition",
            definition.id,
            definition.span,
        );
        self.name(Some(definition.name));
        if self.is_at_least(Release(9)) {
            self.canonical_name(definition.name);
        }
        self.generics(&definition.generics);
        self.flag_if_set("linear", definition.is_linear);
        self.key("underlyingType").type_name(definition.underlying);
        self.close();
    }

    fn event(&mut self, event: &Event<'a>) {
        self.open("EventDefinition", event.id, event.span);
        self.name(Some(event.name));
        self.documentation(event.doc);
        self.flag("anonymous", event.is_anonymous);
        if self.is_at_least(Release(13))
            && let Some(declarations) = self.declarations()
            && let Some(declared) = declarations
                .events
                .iter()
                .find(|other| std::ptr::eq(other.syntax, event))
        {
            let topic = keccak256(declared.signature);
            self.word("eventSelector", &const_hex::encode(topic));
        }
        self.in_scope(event.id, |writer| {
            writer.parameters(
                "parameters",
                &event.parameters,
                VariableNodeKind::EventParameter,
            );
        });
        self.close();
    }

    fn error(&mut self, error: &Error<'a>) {
        self.open("ErrorDefinition", error.id, error.span);
        self.name(Some(error.name));
        self.documentation(error.doc);
        if self.is_at_least(Release(13))
            && let Some(declarations) = self.declarations()
            && let Some(declared) = declarations
                .errors
                .iter()
                .find(|other| std::ptr::eq(other.syntax, error))
        {
            let selector = ExternalFunction::selector_of(declared.signature);
            self.selector("errorSelector", Some(selector));
        }
        self.in_scope(error.id, |writer| {
            writer.parameters("parameters", &error.parameters, VariableNodeKind::Other);
        });
        self.close();
    }

    /// Writes the member for a NatSpec comment, if there is one.
    pub(super) fn documentation(&mut self, doc: Option<Doc<'a>>) {
        if let Some(doc) = doc {
            self.key("documentation")
                .open("StructuredDocumentation", doc.id, doc.span);
            self.text("text", doc.text);
            self.close();
        }
    }

    /// Writes a declaration's name, qualified by the enclosing contract.
    pub(super) fn canonical_name(&mut self, name: Ident<'a>) {
        let Some(declarations) = self.declarations() else {
            return;
        };
        match self.contract {
            Some(id) => {
                let owner = declarations.contracts[id].name;
                self.word("canonicalName", &format!("{owner}.{}", name.text));
            }
            None => self.word("canonicalName", name.text),
        }
    }

    /// Writes the members for type parameters and their bounds, if the declaration is generic.
    pub(super) fn generics(&mut self, generics: &Generics<'a>) {
        if generics.parameters.is_empty() {
            return;
        }
        self.list(
            "typeParameters",
            generics.parameters,
            |writer, parameter| {
                writer.open("TypeParameter", parameter.id, parameter.name.span);
                writer.name(Some(parameter.name));
                writer.close();
            },
        );
        self.list("bounds", generics.bounds, |writer, bound| {
            writer.raw("{").word("parameter", bound.parameter.text);
            writer.key("trait").path(&bound.required);
            writer.close();
        });
    }
}
