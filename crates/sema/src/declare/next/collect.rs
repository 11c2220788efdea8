//! Collects the declarations of the `next` language.

use bumpalo_herd::{Herd, Member};
use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, BinaryOp, Elementary, Ident, TypeName, TypeNameKind, Visibility};

use crate::hir::{self, BuiltinTrait, Declarations, EnumId, FunctionId, FunctionRole, Scope};
use crate::names::{NameTables, Symbol, WhereClause, report_clash};
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};

/// The module of the standard library whose traits the compiler implements itself.
const OPERATORS_MODULE: &str = "std.ops";

/// Adds declarations to one scope of a file in the `next` language.
pub(crate) struct NextCollector<'c, 'a> {
    pub arena: &'a Herd,
    pub declarations: &'c mut Declarations<'a>,
    pub names: &'c mut NameTables<'a>,
    pub report: &'c mut Reporter,
    pub scope: Scope,
}

impl<'a> NextCollector<'_, 'a> {
    /// Makes a type for each type parameter, and queues the `where` clause for resolution.
    pub(crate) fn collect_type_parameters(
        &mut self,
        generics: &'a ast::Generics<'a>,
    ) -> &'a [Ty<'a>] {
        let mut types = Vec::new();
        for (index, syntax) in generics.parameters.iter().enumerate() {
            let name = syntax.name;
            let earlier = &generics.parameters[..index];
            if let Some(other) = earlier.iter().find(|other| other.name.text == name.text) {
                self.report_duplicate(name.text, name.span, other.name.span);
            }
            let id = self.declarations.type_parameters.push(hir::TypeParameter {
                syntax,
                bounds: Vec::new(),
            });
            types.push(self.declarations.types.intern(TyKind::Parameter(id)));
        }

        let type_parameters = if types.is_empty() {
            &[]
        } else {
            self.declarations.types.alloc_slice(&types)
        };
        if !generics.bounds.is_empty() {
            self.names.where_clauses.push(WhereClause {
                scope: self.scope,
                type_parameters,
                bounds: generics.bounds,
            });
        }
        type_parameters
    }

    pub(crate) fn collect_trait(&mut self, syntax: &'a ast::Trait<'a>) -> Symbol<'a> {
        let id = self.declarations.traits.next_idx();
        let type_parameters = self.collect_type_parameters(&syntax.generics);
        let role = FunctionRole::InTrait(id);
        let functions = self.collect_functions(syntax.functions, type_parameters, role);

        let mut provided = None;
        if self.declarations.units[self.scope.file].name == OPERATORS_MODULE {
            provided = Some(builtin_implementation(syntax.name.text));
        } else if let Some(TyKind::Parameter(parameter)) = type_parameters.first().map(|&ty| *ty) {
            // Within the trait, its own parameter is known to implement it.
            self.declarations.type_parameters[parameter].bounds.push(id);
        }

        self.declarations.traits.push(hir::Trait {
            syntax,
            scope: self.scope,
            type_parameters,
            functions,
            builtin: provided,
            impls: Vec::new(),
        });
        Symbol::Trait(id)
    }

    /// Collects an `impl`. Its trait and its target type are resolved later.
    pub(crate) fn collect_impl(&mut self, syntax: &'a ast::Impl<'a>) {
        let type_parameters = self.collect_type_parameters(&syntax.generics);
        let role = FunctionRole::InImpl;
        let functions = self.collect_functions(syntax.functions, type_parameters, role);
        self.declarations.impls.push(hir::Impl {
            syntax,
            scope: self.scope,
            type_parameters,
            functions,
            implemented: None,
            target: Ty::ERROR,
        });
    }

    /// Collects the functions of a trait or an `impl`, which cannot be overloaded.
    fn collect_functions(
        &mut self,
        functions: &'a [ast::Function<'a>],
        type_parameters: &'a [Ty<'a>],
        role: FunctionRole,
    ) -> Vec<FunctionId> {
        let name_of = |function: &ast::Function<'a>| function.name.map_or("", |name| name.text);
        let mut ids = Vec::with_capacity(functions.len());
        for (index, syntax) in functions.iter().enumerate() {
            let name = name_of(syntax);
            let earlier = &functions[..index];
            if let Some(other) = earlier.iter().find(|other| name_of(other) == name) {
                self.report_duplicate(name, syntax.span, other.span);
            }
            let function = hir::Function {
                type_parameters,
                role,
                ..hir::Function::new(syntax, self.scope, Visibility::Internal)
            };
            ids.push(self.declarations.functions.push(function));
        }
        ids
    }

    /// Makes a function of each lambda in the file, with the contract and the type parameters of
    /// the function around it.
    ///
    /// The file's other functions must have been collected. Their ids start at `first_function`.
    pub(crate) fn collect_lambdas(&mut self, first_function: FunctionId) {
        let declarations = &mut *self.declarations;
        let file = self.scope.file;
        let unit = &declarations.units[file];
        let named_range = first_function.index()..declarations.functions.len();
        for &syntax in unit.syntax.lambdas {
            let contract = unit
                .contracts
                .iter()
                .copied()
                .find(|&id| declarations.contracts[id].syntax.span.contains(syntax.span));
            let named = &declarations.functions.raw[named_range.clone()];
            let scope = Scope { file, contract };
            let function = hir::Function {
                name: "lambda",
                type_parameters: enclosing_type_parameters(named, syntax.span),
                role: FunctionRole::Lambda,
                ..hir::Function::new(syntax, scope, Visibility::Internal)
            };
            let id = declarations.functions.push(function);
            self.names.lambdas.insert(syntax.span, id);
        }
    }

    /// Declares the structs that represent an enum with data. A plain enum needs none.
    ///
    /// There is one struct with the fields of all variants, called the tuple, and one for each
    /// variant. Each starts with a tag.
    ///
    /// ```text
    /// enum Shape { Circle(uint radius), Line(uint) }
    ///
    /// struct Shape  { uint8 tag; uint Circle_radius; uint Line_0; }
    /// struct Circle { uint8 tag; uint Circle_radius; }
    /// struct Line   { uint8 tag; uint Line_0; }
    /// ```
    pub(crate) fn collect_enum_structs(&mut self, id: EnumId) {
        let enumeration = &mut self.declarations.enums[id];
        let syntax = enumeration.syntax;
        let type_parameters = enumeration.type_parameters;
        if !syntax.has_data() {
            return;
        }

        let arena = self.arena.get();
        let tag = tag_field(&arena, syntax);
        let mut declare_struct = |name: Ident<'a>, payload: &[ast::Variable<'a>]| {
            let structure = arena.alloc(ast::Struct {
                id: syntax.id,
                span: syntax.span,
                doc: None,
                name,
                generics: syntax.generics,
                fields: arena.alloc_slice_copy(&[&[tag], payload].concat()),
            });
            let structs = &mut self.declarations.structs;
            structs.declare(structure, self.scope, type_parameters, Some(id))
        };

        let payloads: Vec<_> = syntax
            .variants
            .iter()
            .map(|variant| payload_fields(&arena, variant))
            .collect();
        enumeration.tuple = Some(declare_struct(syntax.name, &payloads.concat()));
        for (variant, payload) in syntax.variants.iter().zip(&payloads) {
            let structure = declare_struct(variant.name, payload);
            enumeration.variants.push(structure);
        }
    }

    fn report_duplicate(&mut self, name: &str, span: Span, other: Span) {
        report_clash(code::ALREADY_DECLARED, name, span, other, self.report);
    }
}

/// How the compiler implements the trait of this name in [`OPERATORS_MODULE`].
fn builtin_implementation(trait_name: &str) -> BuiltinTrait {
    match trait_name {
        "Eq" => BuiltinTrait::Operator(BinaryOp::Eq),
        "Ord" => BuiltinTrait::Operator(BinaryOp::Lt),
        "Add" => BuiltinTrait::Operator(BinaryOp::Add),
        "Sub" => BuiltinTrait::Operator(BinaryOp::Sub),
        "Mul" => BuiltinTrait::Operator(BinaryOp::Mul),
        "Div" => BuiltinTrait::Operator(BinaryOp::Div),
        _ => BuiltinTrait::Value,
    }
}

/// The type parameters of the function that contains `span`. `functions` must be in source order.
fn enclosing_type_parameters<'a>(functions: &[hir::Function<'a>], span: Span) -> &'a [Ty<'a>] {
    let index = functions.partition_point(|function| function.syntax.span.end < span.end);
    match functions.get(index) {
        Some(function) if function.syntax.span.contains(span) => function.type_parameters,
        _ => &[],
    }
}

/// The field `uint8 tag`, which says which variant a value is.
fn tag_field<'a>(arena: &Member<'a>, enumeration: &ast::Enum<'a>) -> ast::Variable<'a> {
    let span = enumeration.name.span;
    let uint8 = arena.alloc(TypeName {
        id: enumeration.id,
        span,
        kind: TypeNameKind::Elementary(Elementary::Int {
            signed: false,
            bits: 8,
        }),
    });
    ast::Variable {
        name: Some(Ident { text: "tag", span }),
        ..ast::Variable::unnamed(enumeration.id, uint8)
    }
}

/// The fields of a variant, each renamed to `Variant_name`, or to `Variant_index` if it has no
/// name.
fn payload_fields<'a>(arena: &Member<'a>, variant: &ast::Variant<'a>) -> Vec<ast::Variable<'a>> {
    let prefix = variant.name.text;
    let mut fields = variant.fields.to_vec();
    for (index, field) in fields.iter_mut().enumerate() {
        let text = match field.name {
            Some(name) => format!("{prefix}_{}", name.text),
            None => format!("{prefix}_{index}"),
        };
        field.name = Some(Ident {
            text: arena.alloc_str(&text),
            span: field.span,
        });
    }
    fields
}
