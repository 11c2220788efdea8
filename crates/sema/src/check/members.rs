//! Finds everything that `object.name` can mean: fields, functions of contracts and libraries, and
//! functions that `using` attaches.

use ferrosol_source::Span;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use ferrosol_target::U256;
use smallvec::SmallVec;

use super::operand::{CallTarget, MemberCandidates, WriteKind};
use super::{Checker, TypedOperand};
use crate::hir::{
    Builtin, ContractId, Expr, ExprKind, ExternalFunction, ExternalTarget, FunctionId, FunctionRef,
    Property, StructId,
};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, DataLocation, Magic, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Returns everything that `object.name` can mean. `span` is that of the whole access.
    pub(super) fn find_members(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
    ) -> MemberCandidates<'a> {
        let mut found = MemberCandidates::new();
        match *object.ty() {
            TyKind::TypeOf(named) => {
                found = self.static_members(span, named, name);
                for member in &mut found {
                    member.generic = object.generic.or(member.generic);
                }
            }
            TyKind::Magic(Magic::Builtins) => {
                for &symbol in self.names.builtins.get(name).into_iter().flatten() {
                    found.push(self.symbol_operand(span, symbol, false));
                }
            }
            TyKind::Module(file) => {
                for &symbol in self.names.files.get(file, name).into_iter().flatten() {
                    let member = self.symbol_operand(span, symbol, false);
                    found.push(member.constant_if(object.is_constant));
                }
            }
            TyKind::Magic(magic) => found.extend(self.environment_member(span, magic, name)),
            TyKind::TypeInfo(ty) => found.extend(self.type_info_member(span, ty, name)),
            // Only values can have attached functions.
            _ => {
                found = self.value_members(span, object, name);
                self.add_attached(span, object, name, &mut found);
            }
        }
        found
    }

    /// Finds the members that a value has by its own type, without those that `using` attaches.
    fn value_members(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
    ) -> MemberCandidates<'a> {
        let member = match *object.ty() {
            TyKind::Contract(id) if !self.declarations.contract_is_library(id) => {
                return self.external_functions(span, object, id, name);
            }
            TyKind::Bytes(_) | TyKind::String(_) | TyKind::Array { .. } => {
                return self.array_members(span, object, name);
            }
            TyKind::Address { payable } => self.address_member(span, object, payable, name),
            TyKind::FixedBytes(_) if name == "length" => {
                Some(self.property(span, object, Property::Length, Ty::UINT8))
            }
            TyKind::Struct(id, _) => return self.struct_fields(span, object, id, name),
            TyKind::Function(_) | TyKind::Special(_) => self.function_member(span, object, name),
            _ => None,
        };
        member.into_iter().collect()
    }

    /// Finds the fields called `name`. There are several only if the struct has an error.
    fn struct_fields(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        id: StructId,
        name: &str,
    ) -> MemberCandidates<'a> {
        let mut found = MemberCandidates::new();
        let fields = self.declarations.structs[id].syntax.fields;
        for (index, field) in fields.iter().enumerate() {
            if field.name_text() != name {
                continue;
            }
            let ty = self.declarations.fields(id)[index];
            let kind = ExprKind::Field {
                object: self.alloc(object.expr),
                index: index as u32,
            };
            found.push(self.part_operand(span, object, ty, kind));
        }
        found
    }

    /// Builds the operand for an element or a field of `container` that is declared as `ty`.
    pub(super) fn part_operand(
        &self,
        span: Span,
        container: &TypedOperand<'a>,
        ty: Ty<'a>,
        kind: ExprKind<'a>,
    ) -> TypedOperand<'a> {
        let location = container.ty().location();
        let lvalue = match *ty {
            TyKind::Pointer(_) | TyKind::Parameter(_) => WriteKind::MaybePointer,
            _ => WriteKind::Plain,
        };
        let is_assignable =
            container.ty().is_error() || location.is_some() && !container.ty().is_read_only();
        let ty = location.map_or(ty, |location| {
            self.declarations.types.accessed_in(ty, location)
        });
        TypedOperand {
            is_assignable,
            lvalue,
            ..TypedOperand::new(span, ty, kind)
        }
    }

    /// Builds a built-in member that is computed from `object`, such as `.length` or `.balance`.
    pub(super) fn property(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        property: Property,
        ty: Ty<'a>,
    ) -> TypedOperand<'a> {
        TypedOperand::new(
            span,
            ty,
            ExprKind::Property {
                object: self.alloc(object.expr),
                property,
            },
        )
    }

    /// Builds a function that has no run-time value, such as a built-in.
    pub(super) fn special_function(
        &self,
        span: Span,
        kind: CallableKind,
        parameters: &[Ty<'a>],
        returns: &[Ty<'a>],
        mutability: Mutability,
    ) -> TypedOperand<'a> {
        let callable = Callable::new(
            kind,
            self.alloc_slice(parameters),
            self.alloc_slice(returns),
            mutability,
        );
        TypedOperand::zero_sized(span, self.declarations.types.callable(callable))
    }

    /// Makes `object` the receiver of `member`. If `attached` is set, it is also the first
    /// argument.
    pub(super) fn bind_receiver(
        &self,
        object: &TypedOperand<'a>,
        member: TypedOperand<'a>,
        attached: bool,
    ) -> TypedOperand<'a> {
        let receiver = self.alloc(object.expr);
        let ty = member.ty().callable().map_or(Ty::ERROR, |callable| {
            self.declarations.types.callable(Callable {
                attached,
                ..callable
            })
        });
        let expr = Expr {
            span: member.span(),
            ty,
            kind: ExprKind::ZeroSized(std::slice::from_ref(receiver)),
        };
        TypedOperand {
            expr,
            target: CallTarget {
                receiver: Some(receiver),
                ..member.target
            },
            ..member
        }
    }

    /// Adds the functions called `name` that `using` attaches and that accept `object`.
    fn add_attached(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
        found: &mut MemberCandidates<'a>,
    ) {
        let declarations = self.declarations;
        for attachment in self.attachments_for(object.ty()) {
            if attachment.operator.is_some() {
                continue;
            }
            let written_name = attachment.path.segments.last().map(|last| last.text);
            let functions: &[FunctionId] = match &attachment.symbol {
                Symbol::Contract(id) => declarations.contracts[*id]
                    .functions_by_name
                    .get(name)
                    .map_or(&[], |ids| ids),
                Symbol::Function(id) if written_name == Some(name) => std::slice::from_ref(id),
                _ => &[],
            };

            // A private function is attached only if the directive lists it by name.
            let is_listed = matches!(attachment.symbol, Symbol::Function(_));
            for &id in functions {
                let function = &declarations.functions[id];
                if function.kind == FunctionKind::Function
                    && (is_listed || function.visibility != Visibility::Private)
                    && self.accepts_receiver(id, object.ty())
                    && !found
                        .iter()
                        .any(|other| other.symbol == Some(Symbol::Function(id)))
                {
                    found.push(self.attached_member(span, object, id));
                }
            }
        }
    }

    /// Whether a value of type `receiver` converts to the first parameter of the function `id`.
    fn accepts_receiver(&self, id: FunctionId, receiver: Ty<'a>) -> bool {
        let Some(&first) = self.declarations.functions[id].parameters.first() else {
            return false;
        };
        let first = self.next_substitute_receiver(id, receiver, first);
        self.declarations
            .converts_implicitly(receiver, self.attached_parameter(id, first))
    }

    /// Builds `object.f` for a function that `using` attaches. `object` is converted to the first
    /// parameter, which may copy it, even if the function is not called.
    fn attached_member(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        id: FunctionId,
    ) -> TypedOperand<'a> {
        let function = &self.declarations.functions[id];
        let mut member = self.bind_receiver(object, self.library_function(span, id), true);
        if !function.is_generic() {
            let copy = self.convert(
                object.expr,
                self.attached_parameter(id, function.parameters[0]),
            );
            member.expr.kind = ExprKind::ZeroSized(self.alloc_slice(&[copy]));
        }
        member
    }

    /// Returns the type to which the receiver of an attached function converts.
    fn attached_parameter(&self, id: FunctionId, first: Ty<'a>) -> Ty<'a> {
        if self.declarations.functions[id].visibility >= Visibility::Public {
            self.declarations.external_view(first)
        } else {
            first
        }
    }

    /// Builds a function type as a caller sees it, where calldata references are in memory.
    fn external_function_type(
        &self,
        kind: CallableKind,
        parameters: &'a [Ty<'a>],
        returns: &'a [Ty<'a>],
        mutability: Mutability,
    ) -> Ty<'a> {
        let moved = |types: &'a [Ty<'a>]| {
            if !types
                .iter()
                .any(|ty| ty.location() == Some(DataLocation::Calldata))
            {
                return types;
            }
            let seen = types.iter().map(|&ty| self.declarations.external_view(ty));
            &*self.arena.alloc_slice_fill_iter(seen)
        };
        self.declarations.types.callable(Callable::new(
            kind,
            moved(parameters),
            moved(returns),
            mutability,
        ))
    }

    /// Builds the operand for a free function or a library function. A public or external one is
    /// called at the library's address.
    fn library_function(&self, span: Span, id: FunctionId) -> TypedOperand<'a> {
        let function = &self.declarations.functions[id];
        if function.visibility < Visibility::Public {
            return self.internal_function(span, FunctionRef::Static(id), id);
        }
        let ty = self.external_function_type(
            CallableKind::Library,
            function.parameters,
            function.returns,
            function.mutability,
        );
        let kind = match function.scope.contract.zip(function.external) {
            Some((library, external)) => {
                let address = self.alloc(Expr {
                    span,
                    ty: Ty::ADDRESS,
                    kind: ExprKind::Library(library),
                });
                ExprKind::ExternalFunction {
                    address,
                    selector: external.selector,
                }
            }
            // The function's own header is invalid, and has been reported.
            None => ExprKind::ZeroSized(&[]),
        };
        TypedOperand {
            symbol: Some(Symbol::Function(id)),
            ..TypedOperand::new(span, ty, kind)
        }
    }

    /// Finds the external functions and getters called `name` of `object`, an instance of the
    /// contract `id`.
    fn external_functions(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        id: ContractId,
        name: &str,
    ) -> MemberCandidates<'a> {
        let offered = self.declarations.contracts[id]
            .interface
            .iter()
            .filter(|function| function.is_named(name));
        let operand = |function: &ExternalFunction<'a>| {
            let ty = self.external_function_type(
                CallableKind::External,
                function.parameters,
                function.returns,
                function.mutability,
            );
            let symbol = match function.target {
                ExternalTarget::Function(id) => Symbol::Function(id),
                ExternalTarget::Getter(id) => Symbol::Variable(id),
            };
            let kind = ExprKind::ExternalFunction {
                address: self.alloc(object.expr),
                selector: function.selector,
            };
            TypedOperand {
                symbol: Some(symbol),
                ..TypedOperand::new(span, ty, kind)
            }
        };
        offered.map(operand).collect()
    }

    /// Finds the members of a type that is named in an expression, as in `Color.Red` or `Base.f`.
    fn static_members(&self, span: Span, ty: Ty<'a>, name: &str) -> MemberCandidates<'a> {
        let declarations = self.declarations;
        let member = match (*ty, name) {
            (TyKind::Contract(id), _) => return self.contract_members(span, id, name),
            (TyKind::Super(from), _) => return self.super_functions(span, from, name),
            (TyKind::Enum(id), _) => {
                let variants = declarations.enums[id].syntax.variants.iter().enumerate();
                return variants
                    .filter(|(_, variant)| variant.name.text == name)
                    .map(|(index, _)| self.word_operand(span, ty, U256::from(index)))
                    .collect();
            }
            (TyKind::DataEnum(tuple), _) => {
                return self
                    .next_variant(span, ty, tuple, name)
                    .into_iter()
                    .collect();
            }
            (TyKind::Trait(id), _) => {
                let named = declarations.traits[id]
                    .functions
                    .iter()
                    .filter(|&&id| declarations.functions[id].name == name);
                return named
                    .map(|&id| self.internal_function(span, FunctionRef::Static(id), id))
                    .collect();
            }
            (TyKind::UserValue(_) | TyKind::Wrapper { .. }, "wrap" | "unwrap") => {
                let inner = if let TyKind::Wrapper { inner, .. } = *ty {
                    inner
                } else {
                    declarations.underlying(ty)
                };
                let (kind, from, to) = if name == "wrap" {
                    (CallableKind::Wrap, inner, ty)
                } else {
                    (CallableKind::Unwrap, ty, inner)
                };
                Some(self.special_function(span, kind, &[from], &[to], Mutability::Pure))
            }
            (TyKind::Bytes(_) | TyKind::String(_), "concat") => {
                let joined = declarations.types.with_location(ty, DataLocation::Memory);
                Some(self.special_function(
                    span,
                    CallableKind::Builtin(Builtin::Concat),
                    &[],
                    &[joined],
                    Mutability::Pure,
                ))
            }
            _ => None,
        };
        member
            .map(|member| member.constant_if(true))
            .into_iter()
            .collect()
    }

    /// Finds `C.name` among the declarations of the contract `id` itself, without the inherited
    /// ones.
    fn contract_members(&self, span: Span, id: ContractId, name: &str) -> MemberCandidates<'a> {
        let declarations = self.declarations;
        let is_library = declarations.contract_is_library(id);
        let is_base = !is_library && self.inherits_from(id);
        let is_own = |symbol: &&Symbol<'a>| {
            declarations
                .scope_of(**symbol)
                .and_then(|scope| scope.contract)
                == Some(id)
        };
        let member = |&symbol: &Symbol<'a>| self.contract_member(span, symbol, is_library, is_base);
        self.names.contracts[id]
            .get(name)
            .into_iter()
            .flatten()
            .filter(is_own)
            .filter_map(member)
            .collect()
    }

    /// Finds `super.name`: for each parameter list, the first implementation among the bases.
    fn super_functions(&self, span: Span, from: ContractId, name: &str) -> MemberCandidates<'a> {
        let declarations = self.declarations;
        let mut found: SmallVec<[FunctionId; 2]> = SmallVec::new();
        for &base in &declarations.contracts[from].linearization[1..] {
            for &id in declarations.contracts[base]
                .functions_by_name
                .get(name)
                .into_iter()
                .flatten()
            {
                let function = &declarations.functions[id];
                if function.kind == FunctionKind::Function
                    && matches!(
                        function.visibility,
                        Visibility::Internal | Visibility::Public
                    )
                    && function.syntax.body.is_some()
                    && !found.iter().any(|&other| {
                        declarations.same_external_types(
                            declarations.functions[other].parameters,
                            function.parameters,
                        )
                    })
                {
                    found.push(id);
                }
            }
        }
        found
            .into_iter()
            .map(|function| {
                self.internal_function(span, FunctionRef::Super { function, from }, function)
            })
            .collect()
    }

    /// Returns `C.name` for a declaration of `C`, if it is visible. `C` may be a library, a base of
    /// the current contract, or neither.
    fn contract_member(
        &self,
        span: Span,
        symbol: Symbol<'a>,
        is_library: bool,
        is_base: bool,
    ) -> Option<TypedOperand<'a>> {
        let declarations = self.declarations;
        match (symbol, declarations.visibility(symbol)) {
            (_, Visibility::Private) => None,
            _ if declarations.is_modifier(symbol) => None,
            (Symbol::Function(id), _) if is_library => Some(self.library_function(span, id)),
            (Symbol::Function(id), visibility) => {
                let function = &declarations.functions[id];
                let is_inherited = is_base && visibility != Visibility::External;
                if is_inherited && function.syntax.body.is_some() {
                    return Some(self.symbol_operand(span, symbol, false));
                }
                let ty = declarations.types.callable(Callable::new(
                    CallableKind::Declaration(id),
                    function.parameters,
                    function.returns,
                    function.mutability,
                ));
                (is_inherited || visibility >= Visibility::Public).then_some(TypedOperand {
                    symbol: Some(symbol),
                    ..TypedOperand::zero_sized(span, ty).constant_if(true)
                })
            }
            (Symbol::Variable(_), _) => {
                (is_base || is_library).then(|| self.symbol_operand(span, symbol, false))
            }
            _ => Some(self.symbol_operand(span, symbol, false).constant_if(false)),
        }
    }
}
