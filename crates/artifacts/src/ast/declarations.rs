//! Declarations and type names.

use std::collections::BTreeSet;

use ferrosol_sema::hir::{ContractId, ErrorId, EventId, ExternalFunction, Program, Referent};
use ferrosol_sema::ty::mutability_keyword;
use ferrosol_syntax::ast::*;
use ferrosol_target::{Release, keccak256};

use super::Writer;
use crate::abi::events_of;

/// What a variable is, as far as its node differs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    State,
    OfEvent,
    /// The first that a statement declares, whose type solc may first have read as an expression.
    Leading,
    Other,
}

/// Where a type name stands. Only in a declaration does `address` say that it is not payable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Declaration,
    /// A mapping's key, or an element type that was read as an expression.
    Key,
    Expression,
}

fn visibility_keyword(visibility: Visibility) -> &'static str {
    ["private", "internal", "public", "external"][visibility as usize]
}

impl<'w, 'a> Writer<'w, 'a> {
    fn program(&self) -> Option<&'w Program<'a>> {
        self.analyzed.map(|analyzed| analyzed.program)
    }

    pub(super) fn source_unit(&mut self) {
        let unit = self.unit.syntax;
        let file = self.file;
        let name = self.unit.source.name;
        self.open("SourceUnit", unit.id, unit.span)
            .text("absolutePath", name)
            .optional("license", unit.license, |it, license| {
                _ = it.string(license)
            });
        self.optional("exportedSymbols", self.analyzed, |it, analyzed| {
            it.raw("{");
            for (name, all) in analyzed.annotations.exports[file].iter() {
                it.list(name, all, |it, &referent| _ = it.referent(referent, name));
            }
            it.close();
        });
        let mut imports = 0..;
        self.list("nodes", unit.items, |it, item| match item {
            Item::Import(import) => it.import(import, imports.next().unwrap_or_default()),
            _ => it.item(item),
        })
        .close();
    }

    fn import(&mut self, import: &Import<'a>, index: usize) {
        let imported = self
            .program()
            .map(|program| &program.declarations.units)
            .map(|units| units[units[self.file].imports[index]].syntax);
        let (alias, symbols) = match import.kind {
            ImportKind::All => (None, &[][..]),
            ImportKind::Module(alias) => (Some(alias), &[][..]),
            ImportKind::Symbols(symbols) => (None, symbols),
        };
        let path = &self.unit.import_paths[index];
        self.open("ImportDirective", import.id, import.span)
            .text("absolutePath", path)
            .text("file", import.path)
            .scope();
        self.text("unitAlias", alias.map_or("", |alias| alias.text))
            .name_location(alias);
        self.optional("sourceUnit", imported, |it, unit| {
            _ = it.referent(Referent::Node(unit.span.file, unit.id), "")
        });
        self.list("symbolAliases", symbols, |it, symbol| {
            let exported = it.analyzed.zip(imported).and_then(|(analyzed, unit)| {
                let exports = &analyzed.annotations.exports[unit.span.file];
                exports.get(
                    exports
                        .binary_search_by_key(&symbol.name.text, |entry| entry.0)
                        .ok()?,
                )
            });
            let only = exported.and_then(|entry| {
                if let [only] = entry.1[..] {
                    Some(only)
                } else {
                    None
                }
            });
            it.raw("{")
                .key("foreign")
                .open("Identifier", symbol.id, symbol.name.span)
                .text("name", symbol.name.text)
                .key("overloadedDeclarations")
                .raw("[]");
            it.since(12, |it| {
                it.optional("referencedDeclaration", only, |it, referent| {
                    _ = it.referent(referent, "")
                })
            })
            .key("typeDescriptions")
            .raw("{}}");
            it.optional("local", symbol.alias, |it, alias| _ = it.string(alias.text))
                .name_location(None)
                .close();
        })
        .close();
    }

    fn documented(&mut self, doc: Option<Doc<'a>>) -> &mut Self {
        self.optional("documentation", doc, |it, doc| {
            it.open("StructuredDocumentation", doc.id, doc.span)
                .text("text", doc.text)
                .close()
        })
    }

    fn canonical_name(&mut self, name: Ident<'a>) -> &mut Self {
        let owner = self.program().map(|program| {
            self.contract
                .map(|id| format!("{}.", program.declarations.contracts[id].name))
                .unwrap_or_default()
        });
        self.optional("canonicalName", owner, |it, owner| {
            _ = it.string(&(owner + name.text))
        })
    }

    fn generics(&mut self, generics: &Generics<'a>) -> &mut Self {
        if !generics.parameters.is_empty() {
            self.list("typeParameters", generics.parameters, |it, parameter| {
                it.open("TypeParameter", parameter.id, parameter.name.span)
                    .name(Some(parameter.name))
                    .close()
            });
            self.list("bounds", generics.bounds, |it, bound| {
                it.raw("{")
                    .text("parameter", bound.parameter.text)
                    .optional("trait", Some(&bound.required), Self::path)
                    .close()
            });
        }
        self
    }

    /// A flag that solc's nodes lack, and that is left out unless it is set.
    fn marked(&mut self, key: &str, is_set: bool) -> &mut Self {
        if is_set { self.flag(key, true) } else { self }
    }

    fn item(&mut self, item: &Item<'a>) {
        let declarations = self.program().map(|program| &program.declarations);
        match *item {
            Item::Pragma(pragma) => self.open("PragmaDirective", pragma.id, pragma.span).list(
                "literals",
                pragma.tokens,
                |it, token| _ = it.string(token),
            ),
            Item::Import(_) => unreachable!("only a file imports"),
            Item::Using(using) => self.using(using),
            Item::Trait(it) => self
                .open("TraitDefinition", it.id, it.span)
                .name(Some(it.name))
                .documented(it.doc)
                .generics(&it.generics)
                .list("nodes", it.functions, |it, function| {
                    it.function(function).close()
                }),
            Item::Impl(it) => {
                self.open("ImplDefinition", it.id, it.span)
                    .documented(it.doc)
                    .generics(&it.generics)
                    .optional("trait", Some(&it.implemented), Self::path);
                self.optional("typeName", Some(it.target), Self::type_name)
                    .list("nodes", it.functions, |it, function| {
                        it.function(function).close()
                    })
            }
            Item::Contract(contract) => self.contract(contract),
            Item::Function(function) => self.function(function),
            Item::Variable(variable) => {
                return self.variable(
                    variable,
                    if self.scope != self.unit.syntax.id {
                        Role::State
                    } else {
                        Role::Other
                    },
                );
            }
            Item::Struct(declared) => {
                self.open("StructDefinition", declared.id, declared.span)
                    .name(Some(declared.name))
                    .canonical_name(declared.name)
                    .documented(declared.doc)
                    .generics(&declared.generics)
                    .scope()
                    .text("visibility", "public");
                self.within(declared.id, |it| {
                    _ = it.list("members", declared.fields, |it, field| {
                        it.variable(field, Role::Other)
                    })
                })
            }
            Item::Enum(declared) => {
                self.open("EnumDefinition", declared.id, declared.span)
                    .name(Some(declared.name))
                    .canonical_name(declared.name)
                    .documented(declared.doc)
                    .generics(&declared.generics)
                    .marked("linear", declared.is_linear);
                self.list("members", declared.variants, |it, variant| {
                    it.open("EnumValue", variant.id, variant.name.span)
                        .name(Some(variant.name))
                        .documented(variant.doc);
                    if !variant.fields.is_empty() {
                        it.list("fields", variant.fields, |it, field| {
                            it.variable(field, Role::Other)
                        });
                    }
                    it.close()
                })
            }
            Item::ValueType(declared) => {
                self.open("UserDefinedValueTypeDefinition", declared.id, declared.span)
                    .name(Some(declared.name))
                    .since(9, |it| it.canonical_name(declared.name))
                    .generics(&declared.generics)
                    .marked("linear", declared.is_linear)
                    .key("underlyingType")
                    .type_name(declared.underlying);
                &mut *self
            }
            Item::Event(event) => {
                let signature = declarations
                    .and_then(|all| all.events.iter().find(|it| std::ptr::eq(it.syntax, event)))
                    .map(|it| it.signature);
                self.open("EventDefinition", event.id, event.span)
                    .name(Some(event.name))
                    .documented(event.doc)
                    .flag("anonymous", event.is_anonymous);
                let selector = signature.map(|signature| const_hex::encode(keccak256(signature)));
                self.since(13, |it| {
                    it.optional("eventSelector", selector, |it, selector| {
                        _ = it.string(&selector)
                    })
                });
                self.within(event.id, |it| {
                    _ = it.parameters("parameters", &event.parameters, Role::OfEvent)
                })
            }
            Item::Error(error) => {
                let signature = declarations
                    .and_then(|all| all.errors.iter().find(|it| std::ptr::eq(it.syntax, error)))
                    .map(|it| it.signature);
                self.open("ErrorDefinition", error.id, error.span)
                    .name(Some(error.name))
                    .documented(error.doc)
                    .since(13, |it| {
                        it.selector(
                            "errorSelector",
                            signature.map(ExternalFunction::selector_of),
                        )
                    });
                self.within(error.id, |it| {
                    _ = it.parameters("parameters", &error.parameters, Role::Other)
                })
            }
        }
        .close();
    }

    fn selector(&mut self, key: &str, selector: Option<u32>) -> &mut Self {
        self.optional(key, selector, |it, selector| {
            _ = it.string(&const_hex::encode(selector.to_be_bytes()))
        })
    }

    fn using(&mut self, using: &Using<'a>) -> &mut Self {
        self.open("UsingForDirective", using.id, using.span)
            .since(13, |it| it.flag("global", using.is_global))
            .optional("typeName", using.target, Self::type_name);
        match using.attached {
            AttachedFunctions::Library(path) => {
                self.optional("libraryName", Some(&path), Self::path)
            }
            AttachedFunctions::Functions(functions) => {
                self.list("functionList", functions, |it, (path, operator)| {
                    it.raw("{")
                        .key(operator.map_or("function", |_| "definition"))
                        .path(path);
                    it.optional("operator", *operator, |it, operator| {
                        _ = it.string(operator)
                    })
                    .close();
                })
            }
        }
    }

    fn contract(&mut self, contract: &Contract<'a>) -> &mut Self {
        let kind = ["contract", "interface", "library"][contract.kind as usize];
        self.open("ContractDefinition", contract.id, contract.span)
            .name(Some(contract.name))
            .since(9, |it| it.canonical_name(contract.name))
            .documented(contract.doc)
            .scope();
        self.flag("abstract", contract.is_abstract)
            .text("contractKind", kind);
        self.list("baseContracts", contract.bases, |it, base| {
            it.invocation("InheritanceSpecifier", "baseName", base)
                .close()
        });
        self.optional("storageLayout", contract.layout, |it, layout| {
            it.open("StorageLayoutSpecifier", layout.id, layout.span)
                .child("baseSlotExpression", layout.base_slot)
                .close()
        });
        match self.program() {
            Some(program) => {
                let own = program.declarations.units[self.file]
                    .contracts
                    .iter()
                    .copied();
                self.contract = own
                    .into_iter()
                    .find(|&id| program.declarations.contracts[id].syntax.id == contract.id);
                self.contract
                    .inspect(|&id| self.contract_facts(program, id));
            }
            None => _ = self.used_nodes(Default::default()),
        }
        self.within(contract.id, |it| {
            _ = it.list("nodes", contract.items, Self::item)
        });
        self.contract = None;
        self
    }

    fn contract_facts(&mut self, program: &Program<'a>, id: ContractId) {
        let declarations = &program.declarations;
        let contract = &declarations.contracts[id];
        let numbering = self.numbering;
        let of_contract = |id: ContractId| {
            numbering.node(
                declarations.contracts[id].file,
                declarations.contracts[id].syntax.id,
            )
        };
        let of_error = |id: ErrorId| {
            numbering.node(
                declarations.errors[id].scope.file,
                declarations.errors[id].syntax.id,
            )
        };
        let of_event = |id: EventId| {
            numbering.node(
                declarations.events[id].scope.file,
                declarations.events[id].syntax.id,
            )
        };

        self.list(
            "linearizedBaseContracts",
            &contract.linearization,
            |it, &base| _ = it.integer(of_contract(base)),
        );
        let mut dependencies = program.dependencies(id);
        if self.target.release < Release(4) {
            dependencies.extend(&contract.linearization[1..]);
        }
        self.used_nodes([
            dependencies.into_iter().map(of_contract).collect(),
            program.errors_of(id).into_iter().map(of_error).collect(),
            events_of(program, id).into_iter().map(of_event).collect(),
        ]);
        self.flag(
            "fullyImplemented",
            self.annotation(contract.syntax.id).related.is_empty(),
        );

        let pointers = program.reachable[id]
            .pointers
            .iter()
            .map(|&id| &declarations.functions[id]);
        let pointers: BTreeSet<u64> = pointers
            .map(|it| numbering.node(it.scope.file, it.syntax.id))
            .collect();
        if !pointers.is_empty() && self.target.release >= Release(20) {
            self.key("internalFunctionIDs").raw("{");
            for (node, number) in pointers.into_iter().zip(1_u32..) {
                self.key(&node.to_string()).integer(number);
            }
            self.close();
        }
    }

    /// The ids of the contracts, errors and events that a contract uses.
    fn used_nodes(&mut self, [contracts, errors, events]: [BTreeSet<u64>; 3]) -> &mut Self {
        let write = |it: &mut Self, id: u64| _ = it.integer(id);
        self.list("contractDependencies", contracts, write)
            .since(4, |it| it.list("usedErrors", errors, write))
            .since(20, |it| it.list("usedEvents", events, write))
    }

    fn invocation(&mut self, kind: &str, key: &str, call: &Invocation<'a>) -> &mut Self {
        self.open(kind, call.id, call.span)
            .key(key)
            .path(&call.path);
        call.arguments
            .inspect(|&arguments| _ = self.list("arguments", arguments, Self::expr));
        self
    }

    fn overrides(&mut self, key: &str, id: NodeId, overrides: Option<Override<'a>>) -> &mut Self {
        let mut bases: Vec<u64> = self
            .annotation(id)
            .related
            .iter()
            .filter_map(|&base| {
                if let Referent::Node(file, id) = base {
                    Some(self.numbering.node(file, id))
                } else {
                    None
                }
            })
            .collect();
        bases.sort_unstable();
        if !bases.is_empty() {
            self.list(key, bases, |it, base| _ = it.integer(base));
        }
        self.optional("overrides", overrides, |it, list| {
            it.open("OverrideSpecifier", list.id, list.span)
                .list("overrides", list.bases, Self::path)
                .close()
        })
    }

    pub(super) fn function(&mut self, function: &Function<'a>) -> &mut Self {
        let is_modifier = function.kind == FunctionKind::Modifier;
        let is_free = self.scope == self.unit.syntax.id;
        let declarations = self.program().map(|program| &program.declarations);
        let owner = declarations
            .zip(self.contract)
            .map(|(declarations, id)| &declarations.contracts[id]);
        self.open(
            if is_modifier {
                "ModifierDefinition"
            } else {
                "FunctionDefinition"
            },
            function.id,
            function.span,
        )
        .name(function.name)
        .documented(function.doc);
        self.generics(&function.generics)
            .marked("suffix", function.is_suffix)
            .flag("virtual", function.is_virtual)
            .overrides(
                if is_modifier {
                    "baseModifiers"
                } else {
                    "baseFunctions"
                },
                function.id,
                function.overrides,
            );
        let is_internal = is_modifier
            || is_free
            || (function.kind == FunctionKind::Function && function.name.is_none())
            || (function.kind == FunctionKind::Constructor
                && owner.is_some_and(|it| it.syntax.is_abstract));
        self.text(
            "visibility",
            visibility_keyword(function.visibility.unwrap_or(if is_internal {
                Visibility::Internal
            } else {
                Visibility::Public
            })),
        );
        if !is_modifier {
            let kind = if is_free {
                "freeFunction"
            } else {
                ["function", "constructor", "fallback", "receive"][function.kind as usize]
            };
            let same_name = owner
                .and_then(|owner| {
                    owner
                        .functions_by_name
                        .get(function.name.map_or("", |name| name.text))
                })
                .into_iter()
                .flatten();
            let external = declarations.and_then(|all| {
                same_name
                    .map(|&id| &all.functions[id])
                    .find(|it| it.syntax.id == function.id)?
                    .external
            });
            self.scope()
                .text("kind", kind)
                .text("stateMutability", mutability_keyword(function.mutability))
                .flag("implemented", function.body.is_some());
            self.selector(
                "functionSelector",
                external.map(|external| external.selector),
            );
        }
        self.results = (!is_modifier).then_some(function.returns.id);
        self.within(function.id, |it| {
            it.parameters("parameters", &function.parameters, Role::Other)
                .optional("body", function.body.as_ref(), |it, body| {
                    it.block(body).close()
                });
            if !is_modifier {
                it.parameters("returnParameters", &function.returns, Role::Other)
                    .list("modifiers", function.modifiers, |it, call| {
                        let kind = it
                            .annotation(call.id)
                            .ty
                            .map(|_| "baseConstructorSpecifier")
                            .or(it.analyzed.map(|_| "modifierInvocation"));
                        it.invocation("ModifierInvocation", "modifierName", call)
                            .since(3, |it| {
                                it.optional("kind", kind, |it, kind| _ = it.string(kind))
                            })
                            .close();
                    });
            }
        })
    }

    pub(super) fn parameters(
        &mut self,
        key: &str,
        list: &ParameterList<'a>,
        role: Role,
    ) -> &mut Self {
        self.key(key)
            .open("ParameterList", list.id, list.span)
            .list("parameters", list.variables, |it, variable| {
                it.variable(variable, role)
            })
            .raw("}")
    }

    pub(super) fn variable(&mut self, variable: &Variable<'a>, role: Role) {
        let location = variable.location.map_or("default", DataLocation::keyword);
        self.open("VariableDeclaration", variable.id, variable.span)
            .name(variable.name)
            .documented(variable.doc.filter(|_| role == Role::State))
            .scope()
            .typed(variable.id, false);
        self.flag(
            "constant",
            variable.mutability == VariableMutability::Constant,
        )
        .text(
            "mutability",
            ["mutable", "immutable", "constant"][variable.mutability as usize],
        );
        self.flag("stateVariable", role == Role::State)
            .text("storageLocation", location)
            .text(
                "visibility",
                visibility_keyword(variable.visibility.unwrap_or(Visibility::Internal)),
            );
        self.marked("comptime", variable.is_comptime)
            .optional("value", variable.value, Self::expr)
            .key("typeName");
        let is_ambiguous =
            role == Role::Leading && matches!(variable.ty.kind, TypeNameKind::Array { .. });
        self.type_name_in(
            variable.ty,
            if is_ambiguous {
                Place::Key
            } else {
                Place::Declaration
            },
        );
        if role == Role::OfEvent {
            self.flag("indexed", variable.is_indexed);
        } else if role == Role::State {
            let declarations = self.program().map(|program| &program.declarations);
            let own = declarations.zip(self.contract).and_then(|(all, id)| {
                all.contracts[id]
                    .variables
                    .iter()
                    .map(|&id| &all.variables[id])
                    .find(|it| it.syntax.id == variable.id)
            });
            self.selector(
                "functionSelector",
                own.and_then(|it| it.getter).map(|getter| getter.selector),
            )
            .overrides("baseFunctions", variable.id, variable.overrides);
        }
        self.close();
    }

    pub(super) fn path(&mut self, path: &Path<'a>) {
        let name = path
            .segments
            .iter()
            .map(|segment| segment.text)
            .collect::<Vec<_>>()
            .join(".");
        self.open("IdentifierPath", path.id, path.span)
            .text("name", &name)
            .name_locations(path.segments);
        self.reference("referencedDeclaration", path.id, &name)
            .close();
    }

    pub(super) fn type_name(&mut self, name: &TypeName<'a>) {
        self.type_name_in(name, Place::Declaration);
    }

    pub(super) fn type_name_in(&mut self, name: &TypeName<'a>, place: Place) {
        match name.kind {
            TypeNameKind::Elementary(Elementary::Address { payable }) => {
                let mutability = if payable {
                    Some("payable")
                } else {
                    (place == Place::Declaration).then_some("nonpayable")
                };
                self.open("ElementaryTypeName", name.id, name.span)
                    .text("name", "address")
                    .optional("stateMutability", mutability, |it, text| {
                        _ = it.string(text)
                    })
            }
            TypeNameKind::Elementary(_) => {
                let written = self.source_text(name.span);
                self.open("ElementaryTypeName", name.id, name.span)
                    .text("name", written)
            }
            TypeNameKind::Named(ref path) => self
                .open("UserDefinedTypeName", name.id, name.span)
                .reference("referencedDeclaration", path.id, "")
                .optional("pathNode", Some(path), Self::path),
            TypeNameKind::Instance { generic, arguments } => self
                .open("UserDefinedTypeName", name.id, name.span)
                .reference("referencedDeclaration", generic.id, "")
                .optional("pathNode", Some(generic), Self::path)
                .list("typeArguments", arguments, Self::type_name),
            TypeNameKind::Located { ty, location } => self
                .open("LocatedTypeName", name.id, name.span)
                .text("storageLocation", location.keyword())
                .optional("baseType", Some(ty), Self::type_name),
            TypeNameKind::Implied => self.open("ImpliedTypeName", name.id, name.span),
            TypeNameKind::Array { element, length } => self
                .open("ArrayTypeName", name.id, name.span)
                .optional("baseType", Some(element), |it, element| {
                    it.type_name_in(element, place)
                })
                .optional("length", length, Self::expr),
            TypeNameKind::Mapping(mapping) => {
                self.open("Mapping", name.id, name.span);
                for (keys, ty, label) in [
                    (
                        ["keyType", "keyName", "keyNameLocation"],
                        &mapping.key,
                        mapping.key_name,
                    ),
                    (
                        ["valueType", "valueName", "valueNameLocation"],
                        &mapping.value,
                        mapping.value_name,
                    ),
                ] {
                    self.optional(keys[0], Some(ty), |it, ty| {
                        it.type_name_in(
                            ty,
                            if keys[0] == "keyType" {
                                Place::Key
                            } else {
                                Place::Declaration
                            },
                        )
                    });
                    self.since(18, |it| {
                        it.text(keys[1], label.map_or("", |label| label.text));
                        it.key(keys[2])
                            .location(label.map_or(ferrosol_source::Span::NONE, |label| label.span))
                    });
                }
                &mut *self
            }
            TypeNameKind::Function(function) => {
                self.open("FunctionTypeName", name.id, name.span)
                    .text("stateMutability", mutability_keyword(function.mutability));
                self.text(
                    "visibility",
                    visibility_keyword(function.visibility.unwrap_or(Visibility::Internal)),
                );
                self.within(name.id, |it| {
                    _ = it
                        .parameters("parameterTypes", &function.parameters, Role::Other)
                        .parameters("returnParameterTypes", &function.returns, Role::Other)
                })
            }
        };
        if place == Place::Expression {
            self.key("typeDescriptions").raw("{}")
        } else {
            self.typed(name.id, false)
        }
        .close();
    }
}
