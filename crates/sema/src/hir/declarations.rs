//! Everything declared outside function bodies, with its types resolved.

use std::sync::OnceLock;

use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::{self, BinaryOp, ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::{Release, U256};
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Structs;
use crate::ty::{Ty, Types};

define_index_type! { pub struct ContractId = u32; }
define_index_type! {
    /// A function, constructor, fallback, receive function or modifier.
    pub struct FunctionId = u32;
}
define_index_type! {
    /// A state variable or a constant.
    pub struct VariableId = u32;
}
define_index_type! { pub struct StructId = u32; }
define_index_type! { pub struct EnumId = u32; }
define_index_type! { pub struct ValueTypeId = u32; }
define_index_type! { pub struct EventId = u32; }
define_index_type! { pub struct ErrorId = u32; }
define_index_type! { pub struct TraitId = u32; }
define_index_type! { pub struct ImplId = u32; }
define_index_type! { pub struct ParameterId = u32; }

pub struct Declarations<'a> {
    pub types: Types<'a>,
    pub units: IndexVec<FileId, Unit<'a>>,
    pub contracts: IndexVec<ContractId, Contract<'a>>,
    pub functions: IndexVec<FunctionId, Function<'a>>,
    pub variables: IndexVec<VariableId, Variable<'a>>,
    pub structs: Structs<'a>,
    pub enums: IndexVec<EnumId, Enum<'a>>,
    pub value_types: IndexVec<ValueTypeId, ValueType<'a>>,
    pub events: IndexVec<EventId, Event<'a>>,
    pub errors: IndexVec<ErrorId, Error<'a>>,
    pub traits: IndexVec<TraitId, Trait<'a>>,
    pub impls: IndexVec<ImplId, Impl<'a>>,
    pub type_parameters: IndexVec<ParameterId, TypeParameter<'a>>,
    /// The operators that `global` directives give each type.
    pub(crate) operators: FxHashMap<Definition, Vec<(&'a str, FunctionId)>>,
    /// Whether any unit has `pragma experimental next`.
    pub has_next: bool,
    /// The release whose rules the sources are held to.
    pub release: Release,
    /// The base that `@inheritdoc` names in the comment with this span.
    pub documented_by: FxHashMap<Span, ContractId>,
}

/// The declaration of a type, whatever arguments it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Struct(StructId),
    Enum(EnumId),
    ValueType(ValueTypeId),
}

/// Where a declaration stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub file: FileId,
    pub contract: Option<ContractId>,
}

pub struct Unit<'a> {
    /// The source unit name.
    pub name: &'a str,
    pub syntax: &'a ast::SourceUnit<'a>,
    /// Those of `syntax`. Empty if the file is not checked, because no selected file reaches it.
    pub items: &'a [ast::Item<'a>],
    /// The file that each import names, in order.
    pub imports: Vec<FileId>,
    pub contracts: Vec<ContractId>,
    pub abi_coder_v1: bool,
}

pub struct Contract<'a> {
    pub syntax: &'a ast::Contract<'a>,
    pub file: FileId,
    pub name: &'a str,
    pub kind: ContractKind,
    /// The direct bases, as written.
    pub bases: Vec<ContractId>,
    /// The contract itself, then its bases from the most derived.
    pub linearization: Vec<ContractId>,
    /// Its own, in source order, as are the three lists below.
    pub functions: Vec<FunctionId>,
    pub variables: Vec<VariableId>,
    pub events: Vec<EventId>,
    pub errors: Vec<ErrorId>,
    /// Its own functions and modifiers.
    pub by_name: FxHashMap<&'a str, SmallVec<[FunctionId; 1]>>,
    /// Its own.
    pub constructor: Option<FunctionId>,
    /// Its own or an inherited one, as is `receive`.
    pub fallback: Option<FunctionId>,
    pub receive: Option<FunctionId>,
    /// What can be called from outside, inherited functions and getters included.
    pub interface: Vec<ExternalFunction<'a>>,
    /// The slot given by `layout at`.
    pub base_slot: U256,
}

#[derive(Clone, Copy, Debug)]
pub struct ExternalFunction<'a> {
    pub target: ExternalTarget,
    pub signature: &'a str,
    pub selector: u32,
    /// As declared; a getter's reference types are in memory.
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub mutability: Mutability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalTarget {
    Function(FunctionId),
    Getter(VariableId),
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub syntax: &'a ast::Function<'a>,
    pub scope: Scope,
    /// Empty for a constructor, fallback or receive function.
    pub name: &'a str,
    pub kind: FunctionKind,
    pub visibility: Visibility,
    pub mutability: Mutability,
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    /// Whether a derived contract may override it.
    pub is_virtual: bool,
    /// How it is called from outside, if it can be.
    pub external: Option<ExternalFunction<'a>>,
    /// Its own, or those of the trait, impl or function that it stands in.
    pub type_parameters: &'a [Ty<'a>],
    pub role: FunctionRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionRole {
    Declared,
    /// A trait asks for it.
    Required(TraitId),
    Implementing,
    Lambda,
}

impl<'a> Function<'a> {
    /// With its types yet to be resolved.
    pub(crate) fn new(syntax: &'a ast::Function<'a>, scope: Scope, visibility: Visibility) -> Self {
        Function {
            syntax,
            scope,
            name: syntax.name.map_or("", |name| name.text),
            kind: syntax.kind,
            visibility,
            mutability: syntax.mutability,
            parameters: &[],
            returns: &[],
            is_virtual: false,
            external: None,
            type_parameters: &[],
            role: FunctionRole::Declared,
        }
    }

    /// Whether it has code only for each list of type arguments and `comptime` arguments.
    pub fn is_generic(&self) -> bool {
        !self.type_parameters.is_empty()
            || self
                .syntax
                .parameters
                .variables
                .iter()
                .any(|it| it.is_comptime)
    }
}

pub struct TypeParameter<'a> {
    pub syntax: &'a ast::TypeParameter<'a>,
    pub bounds: Vec<TraitId>,
}

pub struct Trait<'a> {
    pub syntax: &'a ast::Trait<'a>,
    pub scope: Scope,
    /// There is one. Its bounds are the traits that this one requires, and itself unless it is provided.
    pub type_parameters: &'a [Ty<'a>],
    pub functions: Vec<FunctionId>,
    pub provided: Option<Provided>,
    pub impls: Vec<ImplId>,
}

/// A trait that the compiler implements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provided {
    Operator(BinaryOp),
    Value,
}

pub struct Impl<'a> {
    pub syntax: &'a ast::Impl<'a>,
    pub scope: Scope,
    pub type_parameters: &'a [Ty<'a>],
    pub implemented: Option<TraitId>,
    pub target: Ty<'a>,
    pub functions: Vec<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VariableKind {
    Storage,
    Transient,
    Immutable,
    Constant,
    Code,
}

pub struct Variable<'a> {
    pub syntax: &'a ast::Variable<'a>,
    pub scope: Scope,
    pub name: &'a str,
    pub kind: VariableKind,
    pub visibility: Visibility,
    pub ty: Ty<'a>,
    pub getter: Option<ExternalFunction<'a>>,
}

pub struct Enum<'a> {
    pub syntax: &'a ast::Enum<'a>,
    pub scope: Scope,
    pub type_parameters: &'a [Ty<'a>],
    /// The [structs](Structs) of an enum with data.
    pub(crate) variants: Vec<StructId>,
    pub(crate) tuple: Option<StructId>,
}

pub struct ValueType<'a> {
    pub syntax: &'a ast::ValueType<'a>,
    pub scope: Scope,
    pub type_parameters: &'a [Ty<'a>],
    pub(crate) underlying: OnceLock<Ty<'a>>,
}

impl<'a> ValueType<'a> {
    pub fn underlying(&self) -> Ty<'a> {
        self.underlying.get().copied().unwrap_or(Ty::ERROR)
    }
}

pub struct Event<'a> {
    pub syntax: &'a ast::Event<'a>,
    pub scope: Scope,
    pub parameters: &'a [Ty<'a>],
    pub signature: &'a str,
}

pub struct Error<'a> {
    pub syntax: &'a ast::Error<'a>,
    pub scope: Scope,
    pub parameters: &'a [Ty<'a>],
    pub signature: &'a str,
}

/// Where a state variable or a field starts in storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StoragePosition {
    pub slot: U256,
    /// Bytes from the low end of the slot.
    pub offset: u8,
}
