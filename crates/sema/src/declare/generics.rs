//! Declares what the next language adds: type parameters, traits and impls, lambdas, and the structs of data enums.

use ferrosol_source::{FileId, code};
use ferrosol_syntax::ast::{self, BinaryOp, Elementary, Ident, TypeName, TypeNameKind, Visibility};

use super::collect::Collector;
use crate::hir::{self, EnumId, FunctionId, FunctionRole, Provided, Scope, TraitId};
use crate::names::report_clash;
use crate::ty::{Ty, TyKind};

/// The module whose traits the compiler implements.
const OPERATORS: &str = "std.ops";

impl<'a> Collector<'_, 'a> {
    pub(super) fn type_parameters(
        &mut self,
        generics: &'a ast::Generics<'a>,
        scope: Scope,
    ) -> &'a [Ty<'a>] {
        let mut declared = Vec::new();
        for (index, syntax) in generics.parameters.iter().enumerate() {
            if let Some(other) = generics.parameters[..index]
                .iter()
                .find(|it| it.name.text == syntax.name.text)
            {
                report_clash(
                    code::ALREADY_DECLARED,
                    syntax.name.text,
                    syntax.name.span,
                    other.name.span,
                    self.report,
                );
            }
            let id = self.declarations.type_parameters.push(hir::TypeParameter {
                syntax,
                bounds: Vec::new(),
            });
            declared.push(self.declarations.types.intern(TyKind::Parameter(id)));
        }
        let declared = if declared.is_empty() {
            &[]
        } else {
            self.declarations.types.store(&declared)
        };
        if !generics.bounds.is_empty() {
            self.names.clauses.push((scope, declared, generics.bounds));
        }
        declared
    }

    pub(super) fn trait_item(&mut self, scope: Scope, syntax: &'a ast::Trait<'a>) -> TraitId {
        let id = self.declarations.traits.next_idx();
        let type_parameters = self.type_parameters(&syntax.generics, scope);
        let functions = self.functions_of(
            scope,
            syntax.functions,
            type_parameters,
            FunctionRole::Required(id),
        );
        let operator = match syntax.name.text {
            "Eq" => Provided::Operator(BinaryOp::Eq),
            "Ord" => Provided::Operator(BinaryOp::Lt),
            "Add" => Provided::Operator(BinaryOp::Add),
            "Sub" => Provided::Operator(BinaryOp::Sub),
            "Mul" => Provided::Operator(BinaryOp::Mul),
            "Div" => Provided::Operator(BinaryOp::Div),
            _ => Provided::Value,
        };
        let provided = (self.declarations.units[scope.file].name == OPERATORS).then_some(operator);
        if let (None, Some(TyKind::Parameter(own))) =
            (provided, type_parameters.first().map(|&ty| *ty))
        {
            self.declarations.type_parameters[own].bounds.push(id);
        }
        self.declarations.traits.push(hir::Trait {
            syntax,
            scope,
            type_parameters,
            functions,
            provided,
            impls: Vec::new(),
        })
    }

    pub(super) fn impl_item(&mut self, scope: Scope, syntax: &'a ast::Impl<'a>) {
        let type_parameters = self.type_parameters(&syntax.generics, scope);
        let functions = self.functions_of(
            scope,
            syntax.functions,
            type_parameters,
            FunctionRole::Implementing,
        );
        self.declarations.impls.push(hir::Impl {
            syntax,
            scope,
            type_parameters,
            functions,
            implemented: None,
            target: Ty::ERROR,
        });
    }

    fn functions_of(
        &mut self,
        scope: Scope,
        all: &'a [ast::Function<'a>],
        type_parameters: &'a [Ty<'a>],
        role: FunctionRole,
    ) -> Vec<FunctionId> {
        for (index, function) in all.iter().enumerate() {
            let name = |function: &ast::Function<'a>| function.name.map_or("", |name| name.text);
            if let Some(other) = all[..index]
                .iter()
                .find(|other| name(other) == name(function))
            {
                report_clash(
                    code::ALREADY_DECLARED,
                    name(function),
                    function.span,
                    other.span,
                    self.report,
                );
            }
        }
        let declare = |syntax| hir::Function {
            type_parameters,
            role,
            ..hir::Function::new(syntax, scope, Visibility::Internal)
        };
        all.iter()
            .map(|syntax| self.declarations.functions.push(declare(syntax)))
            .collect()
    }

    /// Each takes the scope and the type parameters of what it stands in. The file's functions start at `first`.
    pub(super) fn lambdas(&mut self, file: FileId, first: FunctionId) {
        let declarations = &mut self.declarations;
        let last = self.names.lambdas.len();
        let unit = &declarations.units[file];
        for &syntax in unit.syntax.lambdas {
            let contract = unit
                .contracts
                .iter()
                .copied()
                .find(|&id| declarations.contracts[id].syntax.span.contains(syntax.span));
            let named = &declarations.functions.raw
                [first.index()..declarations.functions.len() - (self.names.lambdas.len() - last)];
            let around =
                named.get(named.partition_point(|it| it.syntax.span.end < syntax.span.end));
            let type_parameters = around
                .filter(|it| it.syntax.span.contains(syntax.span))
                .map_or(&[][..], |it| it.type_parameters);
            let function =
                hir::Function::new(syntax, Scope { file, contract }, Visibility::Internal);
            let id = declarations.functions.push(hir::Function {
                name: "lambda",
                type_parameters,
                role: FunctionRole::Lambda,
                ..function
            });
            self.names.lambdas.insert(syntax.span, id);
        }
    }

    pub(super) fn enumeration(&mut self, scope: Scope, syntax: &'a ast::Enum<'a>) -> EnumId {
        let id = self.declarations.enums.next_idx();
        let type_parameters = self.type_parameters(&syntax.generics, scope);
        let mut declared = hir::Enum {
            syntax,
            scope,
            type_parameters,
            variants: Vec::new(),
            tuple: None,
        };
        if syntax.has_data() {
            let arena = self.arena.get();
            let span = syntax.name.span;
            let byte = TypeName {
                id: syntax.id,
                span,
                kind: TypeNameKind::Elementary(Elementary::Int {
                    signed: false,
                    bits: 8,
                }),
            };
            let tag = ast::Variable {
                name: Some(Ident { text: "tag", span }),
                ..ast::Variable::unnamed(syntax.id, arena.alloc(byte))
            };
            let payload = |variant: &ast::Variant<'a>, prefix: &str| -> Vec<ast::Variable<'a>> {
                let named = |(index, field): (usize, &ast::Variable<'a>)| {
                    let own = field
                        .name
                        .map_or(index.to_string(), |name| name.text.to_owned());
                    ast::Variable {
                        name: Some(Ident {
                            text: arena.alloc_str(&format!("{prefix}_{own}")),
                            span: field.span,
                        }),
                        ..*field
                    }
                };
                variant.fields.iter().enumerate().map(named).collect()
            };
            let mut declare = |name: Ident<'a>, payload: Vec<ast::Variable<'a>>| {
                let fields = arena.alloc_slice_copy(&[vec![tag], payload].concat());
                let syntax = ast::Struct {
                    id: syntax.id,
                    span: syntax.span,
                    doc: None,
                    name,
                    generics: syntax.generics,
                    fields,
                };
                self.declarations.structs.declare(
                    arena.alloc(syntax),
                    scope,
                    type_parameters,
                    Some(id),
                )
            };
            let payloads: Vec<_> = syntax
                .variants
                .iter()
                .map(|variant| payload(variant, variant.name.text))
                .collect();
            declared.tuple = Some(declare(syntax.name, payloads.concat()));
            declared.variants = syntax
                .variants
                .iter()
                .zip(payloads)
                .map(|(variant, payload)| declare(variant.name, payload))
                .collect();
        }
        self.declarations.enums.push(declared)
    }
}
