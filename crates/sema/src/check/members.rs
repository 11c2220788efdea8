//! The members that each type has, built in, declared or attached.

use ferrosol_source::Span;
use ferrosol_syntax::ast::{ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::word::low_mask;
use ferrosol_target::{Opcode, U256, keccak256};
use smallvec::{SmallVec, smallvec};

use super::operand::{CallTarget, LvalueKind, MemberForm};
use super::{Checker, Operand};
use crate::hir::{
    Builtin, ContractId, Expr, ExprKind, ExternalFunction, ExternalTarget, FunctionId, FunctionRef,
    Property,
};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, Location, Magic, Ty, TyKind};

pub(super) type Candidates<'a> = SmallVec<[Operand<'a>; 1]>;

impl<'a> Checker<'_, 'a> {
    /// All that `object.name` can mean. `span` is that of the whole access.
    pub(super) fn members(&self, span: Span, object: &Operand<'a>, name: &str) -> Candidates<'a> {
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
                    .map(|&symbol| self.named(span, symbol, false))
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
                        self.named(span, symbol, false)
                            .constant_if(object.is_constant)
                    })
                    .collect();
            }
            TyKind::Magic(magic) => {
                return self.environment(span, magic, name).into_iter().collect();
            }
            TyKind::TypeInfo(ty) => return self.type_info(span, ty, name).into_iter().collect(),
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
                        self.part(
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
            _ => Candidates::new(),
        };
        self.add_attached(span, object, name, &mut found);
        found
    }

    /// An element or a field that is declared as `ty`.
    pub(super) fn part(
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

    fn property(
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

    pub(super) fn special(
        &self,
        span: Span,
        kind: CallableKind,
        parameters: &[Ty<'a>],
        returns: &[Ty<'a>],
        mutability: Mutability,
    ) -> Operand<'a> {
        let callable = Callable::new(
            kind,
            self.slice(parameters),
            self.slice(returns),
            mutability,
        );
        Operand::inert(span, self.declarations.types.callable(callable))
    }

    /// `member`, with `object` as the value that a call to it starts from.
    fn bound(&self, object: &Operand<'a>, member: Operand<'a>, attached: bool) -> Operand<'a> {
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
        found: &mut Candidates<'a>,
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

    /// `object.f` for a function that `using` attaches. Even where it is not called, it copies `object`.
    fn attached_member(&self, span: Span, object: &Operand<'a>, id: FunctionId) -> Operand<'a> {
        let function = &self.declarations.functions[id];
        let mut member = self.bound(object, self.library_function(span, id), true);
        if !function.is_generic() {
            let copy = self.convert(
                object.expr,
                self.attached_parameter(id, function.parameters[0]),
            );
            member.expr.kind = ExprKind::ZeroSized(self.slice(&[copy]));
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

    /// A function type whose calldata is, to the caller, memory.
    fn outside(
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
        let ty = self.outside(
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
    ) -> Candidates<'a> {
        let offered = self.declarations.contracts[id]
            .interface
            .iter()
            .filter(|function| function.is_named(name));
        let operand = |function: &ExternalFunction<'a>| {
            let ty = self.outside(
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

    fn static_members(&self, span: Span, ty: Ty<'a>, name: &str) -> Candidates<'a> {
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
                index.map(|index| self.word(span, ty, U256::from(index)))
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
                Some(self.special(span, kind, &[from], &[to], Mutability::Pure))
            }
            (TyKind::Bytes(_) | TyKind::String(_), "concat") => {
                let joined = declarations.types.with_location(ty, Location::Memory);
                Some(self.special(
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

    fn contract_members(&self, span: Span, id: ContractId, name: &str) -> Candidates<'a> {
        let declarations = self.declarations;
        let is_library = declarations.names_library(id);
        let is_base = !is_library
            && self
                .scope
                .contract
                .is_some_and(|here| declarations.contracts[here].linearization.contains(&id));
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
                    return Some(self.named(span, symbol, false));
                }
                let ty = declarations.types.callable(Callable::new(
                    CallableKind::Declaration(id),
                    function.parameters,
                    function.returns,
                    function.mutability,
                ));
                (is_inherited || visibility >= Visibility::Public).then_some(Operand {
                    symbol: Some(symbol),
                    ..Operand::inert(span, ty).constant_if(true)
                })
            }
            (Symbol::Variable(_), _) => {
                (is_base || is_library).then(|| self.named(span, symbol, false))
            }
            _ => Some(self.named(span, symbol, false).constant_if(false)),
        };
        self.names.contracts[id]
            .get(name)
            .into_iter()
            .flatten()
            .filter(is_own)
            .filter_map(member)
            .collect()
    }

    fn super_functions(&self, span: Span, from: ContractId, name: &str) -> Candidates<'a> {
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

    fn array_members(&self, span: Span, object: &Operand<'a>, name: &str) -> Candidates<'a> {
        let ty = object.ty();
        let is_resizable = ty.is_in_storage() && ty.is_dynamically_sized();
        let pointer = self
            .declarations
            .types
            .with_location(ty, Location::Storage { pointer: true });
        let method = |builtin, parameters: &[Ty<'a>], returns: &[Ty<'a>]| {
            self.bound(
                object,
                self.special(
                    span,
                    CallableKind::Builtin(builtin),
                    parameters,
                    returns,
                    Mutability::NonPayable,
                ),
                true,
            )
        };
        let element = ty
            .element()
            .zip(ty.location())
            .map(|(element, location)| self.declarations.types.named_in(element, location));
        match (name, element.filter(|_| !matches!(*ty, TyKind::String(_)))) {
            ("length", Some(_)) => {
                smallvec![self.property(span, object, Property::Length, Ty::UINT256)]
            }
            ("push", Some(element)) if is_resizable => smallvec![
                method(Builtin::Push, &[pointer], &[element]),
                method(Builtin::Push, &[pointer, element], &[])
            ],
            ("pop", Some(_)) if is_resizable => smallvec![method(Builtin::Pop, &[pointer], &[])],
            _ => Candidates::new(),
        }
    }

    pub(super) fn address_member(
        &self,
        span: Span,
        object: &Operand<'a>,
        payable: bool,
        name: &str,
    ) -> Option<Operand<'a>> {
        let low_level = |opcode, mutability| {
            let member = self.special(
                span,
                CallableKind::LowLevel(opcode),
                &[Ty::BYTES_MEMORY],
                &[Ty::BOOL, Ty::BYTES_MEMORY],
                mutability,
            );
            self.bound(object, member, false)
        };
        let payment = |builtin, returns: &[Ty<'a>]| {
            self.bound(
                object,
                self.special(
                    span,
                    CallableKind::Builtin(builtin),
                    &[Ty::UINT256],
                    returns,
                    Mutability::NonPayable,
                ),
                false,
            )
        };
        Some(match name {
            "balance" => self.property(span, object, Property::Balance, Ty::UINT256),
            "code" => self.property(span, object, Property::Code, Ty::BYTES_MEMORY),
            "codehash" => self.property(span, object, Property::CodeHash, Ty::BYTES32),
            "call" => low_level(Opcode::Call, Mutability::Payable),
            "callcode" => low_level(Opcode::CallCode, Mutability::Payable),
            "delegatecall" => low_level(Opcode::DelegateCall, Mutability::NonPayable),
            "staticcall" => low_level(Opcode::StaticCall, Mutability::View),
            "send" if payable => payment(Builtin::Send, &[Ty::BOOL]),
            "transfer" if payable => payment(Builtin::Transfer, &[]),
            _ => return None,
        })
    }

    fn function_member(&self, span: Span, object: &Operand<'a>, name: &str) -> Option<Operand<'a>> {
        let declarations = self.declarations;
        let callable = object.ty().callable()?;
        let known = |ty, word| self.after_qualifier(&object.expr, self.word(span, ty, word));
        let selector = |selector: u32| known(Ty::BYTES4, U256::from(selector) << 224);
        let declared = || match (callable.kind, object.symbol) {
            (CallableKind::Declaration(id), _) | (_, Some(Symbol::Function(id))) => {
                Some(&declarations.functions[id])
            }
            _ => None,
        };
        let takes_options = matches!(
            callable.kind,
            CallableKind::External | CallableKind::Creation(_) | CallableKind::LowLevel(_)
        );
        let setter =
            |kind| self.special(span, kind, &[Ty::UINT256], &[object.ty()], Mutability::Pure);
        Some(match (name, callable.kind) {
            ("selector", CallableKind::External) => match object.expr.kind {
                ExprKind::ExternalFunction {
                    address:
                        Expr {
                            kind: ExprKind::Environment(Opcode::Address),
                            ..
                        },
                    selector: known,
                } => selector(known).constant_if(declared().is_some()),
                _ => self.property(span, object, Property::Selector, Ty::BYTES4),
            },
            ("address", CallableKind::External) => {
                self.property(span, object, Property::Address, Ty::ADDRESS)
            }
            ("selector", CallableKind::Declaration(_) | CallableKind::Library) => {
                let value = selector(declared()?.external?.selector);
                if !callable.attached {
                    return Some(value);
                }
                let kind = ExprKind::Then {
                    first: self.alloc(object.expr),
                    value: self.alloc(value.expr),
                };
                Operand::new(span, Ty::BYTES4, kind)
            }
            ("selector", CallableKind::Internal) => {
                let inherited = declared().filter(|it| {
                    self.scope.contract.is_some() && it.scope.contract != self.scope.contract
                })?;
                selector(inherited.external?.selector)
                    .constant_if(object.member != MemberForm::NotMember)
            }
            ("selector", CallableKind::Error(id)) => selector(ExternalFunction::selector_of(
                declarations.errors[id].signature,
            )),
            ("selector", CallableKind::Event(id)) if !declarations.events[id].syntax.anonymous => {
                known(
                    Ty::BYTES32,
                    U256::from_be_bytes(keccak256(declarations.events[id].signature)),
                )
            }
            ("value", _) if takes_options && callable.mutability == Mutability::Payable => {
                setter(CallableKind::SetValue)
            }
            ("gas", _) if takes_options && !matches!(callable.kind, CallableKind::Creation(_)) => {
                setter(CallableKind::SetGas)
            }
            _ => return None,
        })
    }

    fn environment(&self, span: Span, magic: Magic, name: &str) -> Option<Operand<'a>> {
        let read = |opcode, ty| Operand::new(span, ty, ExprKind::Environment(opcode));
        let coder = |kind, parameters: &[Ty<'a>], returns: &[Ty<'a>]| {
            self.special(span, kind, parameters, returns, Mutability::Pure)
                .constant_if(true)
        };
        let encoder = |builtin, parameters: &[Ty<'a>]| {
            coder(
                CallableKind::Builtin(builtin),
                parameters,
                &[Ty::BYTES_MEMORY],
            )
        };
        Some(match (magic, name) {
            (Magic::Block, "coinbase") => read(Opcode::Coinbase, Ty::PAYABLE),
            (Magic::Block, "difficulty") => read(Opcode::PrevRandao, Ty::UINT256),
            (Magic::Block, "slotnum") => read(Opcode::SlotNum, Ty::int(false, 64)),
            (
                Magic::Block,
                "timestamp" | "number" | "gaslimit" | "prevrandao" | "chainid" | "basefee"
                | "blobbasefee",
            )
            | (Magic::Transaction, "gasprice") => read(Opcode::from_name(name)?, Ty::UINT256),
            (Magic::Block, "blockhash") => self.special(
                span,
                CallableKind::Builtin(Builtin::BlockHash),
                &[Ty::UINT256],
                &[Ty::BYTES32],
                Mutability::View,
            ),
            (Magic::Message, "sender") => read(Opcode::Caller, Ty::ADDRESS),
            (Magic::Message, "value") => read(Opcode::CallValue, Ty::UINT256),
            (Magic::Message, "gas") => read(Opcode::Gas, Ty::UINT256),
            (Magic::Message, "data") => Operand::new(span, Ty::BYTES_CALLDATA, ExprKind::Calldata),
            (Magic::Message, "sig") => Operand::new(span, Ty::BYTES4, ExprKind::Selector),
            (Magic::Transaction, "origin") => read(Opcode::Origin, Ty::ADDRESS),
            (Magic::Abi, "encode") => encoder(Builtin::Encode, &[]),
            (Magic::Abi, "encodePacked") => encoder(Builtin::EncodePacked, &[]),
            (Magic::Abi, "encodeWithSelector") => {
                encoder(Builtin::EncodeWithSelector, &[Ty::BYTES4])
            }
            (Magic::Abi, "encodeWithSignature") => {
                encoder(Builtin::EncodeWithSignature, &[Ty::STRING_MEMORY])
            }
            (Magic::Abi, "encodeCall") => coder(CallableKind::EncodeCall, &[], &[Ty::BYTES_MEMORY]),
            (Magic::Abi, "decode") => coder(CallableKind::Builtin(Builtin::Decode), &[], &[]),
            _ => return None,
        })
    }

    fn type_info(&self, span: Span, ty: Ty<'a>, name: &str) -> Option<Operand<'a>> {
        let declarations = self.declarations;
        let operand = match (*ty, name) {
            (TyKind::Int { signed, bits }, "max") => {
                self.word(span, ty, low_mask(usize::from(bits - u16::from(signed))))
            }
            (TyKind::Int { signed: true, bits }, "min") => {
                self.word(span, ty, !low_mask(usize::from(bits - 1)))
            }
            (TyKind::Int { .. } | TyKind::Enum(_), "min") => self.word(span, ty, U256::ZERO),
            (TyKind::Enum(id), "max") => self.word(
                span,
                ty,
                U256::from(declarations.enums[id].syntax.variants.len() - 1),
            ),
            (TyKind::Contract(id), "name") => {
                let bytes = declarations.contracts[id].name.as_bytes();
                let literal = Expr {
                    span,
                    ty: declarations.types.intern(TyKind::StringLiteral(bytes)),
                    kind: ExprKind::Literal(bytes),
                };
                Operand::new(
                    span,
                    Ty::STRING_MEMORY,
                    ExprKind::Convert(self.alloc(literal)),
                )
            }
            (TyKind::Contract(id), "creationCode") if declarations.is_deployable(id) => {
                Operand::new(span, Ty::BYTES_MEMORY, ExprKind::CreationCode(id))
            }
            (TyKind::Contract(id), "runtimeCode") if declarations.is_deployable(id) => {
                Operand::new(span, Ty::BYTES_MEMORY, ExprKind::RuntimeCode(id))
            }
            (TyKind::Contract(id), "interfaceId")
                if !declarations.is_deployable(id)
                    && declarations.contracts[id].kind != ContractKind::Library =>
            {
                let contract = &declarations.contracts[id];
                let functions = contract
                    .functions
                    .iter()
                    .filter_map(|&id| declarations.functions[id].external);
                let own = functions.chain(
                    contract
                        .variables
                        .iter()
                        .filter_map(|&id| declarations.variables[id].getter),
                );
                self.word(
                    span,
                    Ty::BYTES4,
                    U256::from(own.fold(0, |all, function| all ^ function.selector)) << 224,
                )
            }
            _ => return None,
        };
        Some(operand.constant_if(true))
    }
}
