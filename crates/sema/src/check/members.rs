//! Finds everything that `object.name` can mean: fields, functions of contracts and libraries, and
//! functions that `using` attaches.

use ferrosol_source::Span;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use ferrosol_target::U256;
use smallvec::{SmallVec, smallvec};

use super::operand::MemberCandidates;
use super::operand::{CallTarget, LvalueKind};
use super::{Checker, Operand};
use crate::hir::{
    Builtin, ContractId, Expr, ExprKind, ExternalFunction, ExternalTarget, FunctionId, FunctionRef,
    Property,
};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, Location, Magic, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// All that `object.name` can mean. `span` is that of the whole access.
    pub(super) fn find_members(
        &self,
        span: Span,
        object: &Operand<'a>,
        name: &str,
    ) -> MemberCandidates<'a> {
        let declarations = self.declarations;
        let mut found = match *object.ty() {
            TyKind::Contract(id) if !declarations.names_library(id) => {
                self.external_functions(span, object, id, name)
            }
            TyKind::TypeOf(named) => {
                let members = self.static_members(span, named, name).into_iter();
                return members
                    .map(|member| Operand {
                        generic: object.generic.or(member.generic),
                        ..member
                    })
                    .collect();
            }
            TyKind::Magic(Magic::Builtins) => {
                return self
                    .names
                    .builtins
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(|&symbol| self.symbol_operand(span, symbol, false))
                    .collect();
            }
            TyKind::Module(file) => {
                return self
                    .names
                    .files
                    .get(file, name)
                    .into_iter()
                    .flatten()
                    .map(|&symbol| {
                        self.symbol_operand(span, symbol, false)
                            .constant_if(object.is_constant)
                    })
                    .collect();
            }
            TyKind::Magic(magic) => {
                return self
                    .environment_member(span, magic, name)
                    .into_iter()
                    .collect();
            }
            TyKind::TypeInfo(ty) => {
                return self.type_info_member(span, ty, name).into_iter().collect();
            }
            TyKind::Bytes(_) | TyKind::String(_) | TyKind::Array { .. } => {
                self.array_members(span, object, name)
            }
            TyKind::Address { payable } => self
                .address_member(span, object, payable, name)
                .into_iter()
                .collect(),
            TyKind::FixedBytes(_) if name == "length" => {
                smallvec![self.property(span, object, Property::Length, Ty::UINT8)]
            }
            TyKind::Struct(id, _) => {
                let declared = &declarations.structs[id];
                let field = declared
                    .syntax
                    .fields
                    .iter()
                    .position(|field| field.name_text() == name)
                    .map(|index| {
                        self.part_operand(
                            span,
                            object,
                            declarations.fields(id)[index],
                            ExprKind::Field {
                                object: self.alloc(object.expr),
                                index: index as u32,
                            },
                        )
                    });
                field.into_iter().collect()
            }
            TyKind::Function(_) | TyKind::Special(_) => self
                .function_member(span, object, name)
                .into_iter()
                .collect(),
            _ => MemberCandidates::new(),
        };
        self.add_attached(span, object, name, &mut found);
        found
    }

    /// Builds the operand for an element or a field of `container` that is declared as `ty`.
    pub(super) fn part_operand(
        &self,
        span: Span,
        container: &Operand<'a>,
        ty: Ty<'a>,
        kind: ExprKind<'a>,
    ) -> Operand<'a> {
        let location = container.ty().location();
        let lvalue = match *ty {
            TyKind::Pointer(_) | TyKind::Parameter(_) => LvalueKind::MaybePointer,
            _ => LvalueKind::Plain,
        };
        let is_assignable =
            container.ty().is_error() || location.is_some() && !container.ty().is_read_only();
        let ty = location.map_or(ty, |location| {
            self.declarations.types.named_in(ty, location)
        });
        Operand {
            is_assignable,
            lvalue,
            ..Operand::new(span, ty, kind)
        }
    }

    pub(super) fn property(
        &self,
        span: Span,
        object: &Operand<'a>,
        property: Property,
        ty: Ty<'a>,
    ) -> Operand<'a> {
        Operand::new(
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
    ) -> Operand<'a> {
        let callable = Callable::new(
            kind,
            self.alloc_slice(parameters),
            self.alloc_slice(returns),
            mutability,
        );
        Operand::zero_sized(span, self.declarations.types.callable(callable))
    }

    /// Makes `object` the receiver of `member`. If `attached` is set, it is also the first
    /// argument.
    pub(super) fn bind_receiver(
        &self,
        object: &Operand<'a>,
        member: Operand<'a>,
        attached: bool,
    ) -> Operand<'a> {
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
        Operand {
            expr,
            target: CallTarget {
                receiver: Some(receiver),
                ..member.target
            },
            ..member
        }
    }

    fn add_attached(
        &self,
        span: Span,
        object: &Operand<'a>,
        name: &str,
        found: &mut MemberCandidates<'a>,
    ) {
        let declarations = self.declarations;
        for attachment in self
            .attachments_for(object.ty())
            .filter(|it| it.operator.is_none())
        {
            let functions: &[FunctionId] = match &attachment.symbol {
                Symbol::Contract(id) => declarations.contracts[*id]
                    .by_name
                    .get(name)
                    .map_or(&[], |ids| ids),
                Symbol::Function(id)
                    if attachment
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| last.text == name) =>
                {
                    std::slice::from_ref(id)
                }
                _ => &[],
            };
            for &id in functions {
                let function = &declarations.functions[id];
                let is_listed = matches!(attachment.symbol, Symbol::Function(_));
                if function.kind == FunctionKind::Function
                    && (is_listed || function.visibility != Visibility::Private)
                    && function.parameters.first().is_some_and(|&first| {
                        declarations.converts_implicitly(
                            object.ty(),
                            self.attached_parameter(
                                id,
                                self.next_substitute_receiver(id, object.ty(), first),
                            ),
                        )
                    })
                    && !found
                        .iter()
                        .any(|other| other.symbol == Some(Symbol::Function(id)))
                {
                    found.push(self.attached_member(span, object, id));
                }
            }
        }
    }

    /// `object.f` for a function that `using` attaches. Even where it is not called, it copies
    /// `object`.
    fn attached_member(&self, span: Span, object: &Operand<'a>, id: FunctionId) -> Operand<'a> {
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

    fn attached_parameter(&self, id: FunctionId, first: Ty<'a>) -> Ty<'a> {
        if self.declarations.functions[id].visibility >= Visibility::Public {
            self.declarations.as_seen_outside(first)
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
        let moved = |types: &'a [Ty<'a>]| match types
            .iter()
            .any(|ty| ty.location() == Some(Location::Calldata))
        {
            true => &*self.arena.alloc_slice_fill_iter(
                types
                    .iter()
                    .map(|&ty| self.declarations.as_seen_outside(ty)),
            ),
            false => types,
        };
        self.declarations.types.callable(Callable::new(
            kind,
            moved(parameters),
            moved(returns),
            mutability,
        ))
    }

    /// A free function or one of a library. A public one runs in the library's own code.
    fn library_function(&self, span: Span, id: FunctionId) -> Operand<'a> {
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
            // The function's own header is at fault, and has been reported.
            None => ExprKind::ZeroSized(&[]),
        };
        Operand {
            symbol: Some(Symbol::Function(id)),
            ..Operand::new(span, ty, kind)
        }
    }

    fn external_functions(
        &self,
        span: Span,
        object: &Operand<'a>,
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
            Operand {
                symbol: Some(symbol),
                ..Operand::new(span, ty, kind)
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
                let index = declarations.enums[id]
                    .syntax
                    .variants
                    .iter()
                    .position(|variant| variant.name.text == name);
                index.map(|index| self.word_operand(span, ty, U256::from(index)))
            }
            (TyKind::Data(tuple), _) => {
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
                let joined = declarations.types.with_location(ty, Location::Memory);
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

    fn contract_members(&self, span: Span, id: ContractId, name: &str) -> MemberCandidates<'a> {
        let declarations = self.declarations;
        let is_library = declarations.names_library(id);
        let is_base = !is_library && self.inherits_from(id);
        let is_own = |symbol: &&Symbol<'a>| {
            declarations
                .scope_of(**symbol)
                .and_then(|scope| scope.contract)
                == Some(id)
        };
        let member = |&symbol: &Symbol<'a>| match (symbol, declarations.visibility(symbol)) {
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
                (is_inherited || visibility >= Visibility::Public).then_some(Operand {
                    symbol: Some(symbol),
                    ..Operand::zero_sized(span, ty).constant_if(true)
                })
            }
            (Symbol::Variable(_), _) => {
                (is_base || is_library).then(|| self.symbol_operand(span, symbol, false))
            }
            _ => Some(self.symbol_operand(span, symbol, false).constant_if(false)),
        };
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
                .by_name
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
                        declarations.same_outside(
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
}
