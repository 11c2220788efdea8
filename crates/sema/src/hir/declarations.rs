//! Everything declared outside function bodies, with its types resolved.

use std::sync::OnceLock;

use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::{self, BinaryOp, ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::{Release, U256};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Scope, Structs};
use crate::ids::{
    ContractId, EnumId, ErrorId, EventId, FunctionId, ImplId, ParameterId, StructId, TraitId,
    ValueTypeId, VariableId,
};
use crate::ty::{Ty, Types};

/// The tables of all declarations in a compilation, each indexed by its own kind of id.
pub struct Declarations<'a> {
    /// The interner of every type that the declarations and the bodies use.
    pub types: Types<'a>,
    /// The source files.
    pub units: IndexVec<FileId, SourceUnit<'a>>,
    /// Contracts, interfaces and libraries.
    pub contracts: IndexVec<ContractId, Contract<'a>>,
    /// Functions and modifiers. Instantiation appends the instances of generic functions.
    pub functions: IndexVec<FunctionId, Function<'a>>,
    /// State variables and constants.
    pub variables: IndexVec<VariableId, Variable<'a>>,
    /// Declared structs and their instances.
    pub structs: Structs<'a>,
    /// Enums, with or without data.
    pub enums: IndexVec<EnumId, Enum<'a>>,
    /// User-defined types.
    pub value_types: IndexVec<ValueTypeId, ValueType<'a>>,
    /// Events, at file level or in contracts.
    pub events: IndexVec<EventId, Event<'a>>,
    /// Custom errors, at file level or in contracts.
    pub errors: IndexVec<ErrorId, Error<'a>>,
    /// Traits, including those that the compiler implements.
    pub traits: IndexVec<TraitId, Trait<'a>>,
    /// Implementations of traits.
    pub impls: IndexVec<ImplId, Impl<'a>>,
    /// The type parameters of all generic declarations.
    pub type_parameters: IndexVec<ParameterId, TypeParameter<'a>>,
    /// For each type, the operators that `using .. global` directives bind, with their functions.
    pub(crate) operators: FxHashMap<TypeDefinition, Vec<(&'a str, FunctionId)>>,
    /// Whether any unit has `pragma experimental next`.
    pub has_next: bool,
    /// The solc release whose rules apply to the sources.
    pub release: Release,
    /// Maps the span of a doc comment to the base that its `@inheritdoc` names.
    pub inheritdoc_bases: FxHashMap<Span, ContractId>,
}

/// The declaration of a type, without regard to its type arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeDefinition {
    /// A declared struct, never an instance.
    Struct(StructId),
    /// An enum, with or without data.
    Enum(EnumId),
    /// A user-defined type.
    ValueType(ValueTypeId),
}

/// One source file.
pub struct SourceUnit<'a> {
    /// The source unit name.
    pub name: &'a str,
    /// The parsed file.
    pub syntax: &'a ast::SourceUnit<'a>,
    /// The items of `syntax`. It is empty if the file is not checked, because no selected file
    /// imports it.
    pub items: &'a [ast::Item<'a>],
    /// The file that each import names, in order.
    pub imports: Vec<FileId>,
    /// The contracts that the file declares, in source order.
    pub contracts: Vec<ContractId>,
    /// Whether the file uses ABI coder v1.
    pub abi_coder_v1: bool,
}

/// A contract, an interface or a library.
pub struct Contract<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::Contract<'a>,
    /// The file that declares it.
    pub file: FileId,
    /// The name, without the file.
    pub name: &'a str,
    /// Whether it is a contract, an interface or a library.
    pub kind: ContractKind,
    /// The direct bases, as written.
    pub bases: Vec<ContractId>,
    /// The C3 linearization: the contract itself, then its bases from the most derived.
    pub linearization: Vec<ContractId>,
    /// The functions and modifiers that it declares itself, in source order.
    pub functions: Vec<FunctionId>,
    /// The state variables and constants that it declares itself, in source order.
    pub variables: Vec<VariableId>,
    /// The events that it declares itself, in source order.
    pub events: Vec<EventId>,
    /// The errors that it declares itself, in source order.
    pub errors: Vec<ErrorId>,
    /// The entries of `functions`, grouped by name.
    pub functions_by_name: FxHashMap<&'a str, SmallVec<[FunctionId; 1]>>,
    /// The constructor that it declares itself.
    pub constructor: Option<FunctionId>,
    /// Its own or an inherited fallback function.
    pub fallback: Option<FunctionId>,
    /// Its own or an inherited receive function.
    pub receive: Option<FunctionId>,
    /// What can be called from outside, inherited functions and getters included.
    pub interface: Vec<ExternalFunction<'a>>,
    /// The slot that `layout at` gives, or zero.
    pub base_slot: U256,
}

/// A function or a getter, as it is called through the ABI.
#[derive(Clone, Copy, Debug)]
pub struct ExternalFunction<'a> {
    /// The code that a call runs.
    pub target: ExternalTarget,
    /// The name and the parameter types, such as `transfer(address,uint256)`.
    pub signature: &'a str,
    /// The first four bytes of the signature's hash.
    pub selector: u32,
    /// The parameter types as declared. The reference types of a getter are in memory.
    pub parameters: &'a [Ty<'a>],
    /// The result types, with the same convention.
    pub returns: &'a [Ty<'a>],
    /// The most that a call may do to the state.
    pub mutability: Mutability,
}

/// The code behind an entry of a contract's interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalTarget {
    /// A function that is written in the source.
    Function(FunctionId),
    /// The generated getter of a public variable.
    Getter(VariableId),
}

/// The header of a function or a modifier. Its body is in [`Program::bodies`](super::Program).
#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// The declaration as it was parsed. An instance shares that of its generic function.
    pub syntax: &'a ast::Function<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// Empty for a constructor, fallback or receive function.
    pub name: &'a str,
    /// Whether it is a plain function, a modifier or one of the special functions.
    pub kind: FunctionKind,
    /// The written visibility, or the default for its kind.
    pub visibility: Visibility,
    /// The declared mutability.
    pub mutability: Mutability,
    /// The parameter types, in order.
    pub parameters: &'a [Ty<'a>],
    /// The result types, in order.
    pub returns: &'a [Ty<'a>],
    /// Whether a derived contract may override it.
    pub is_virtual: bool,
    /// How it is called from outside, if it can be.
    pub external: Option<ExternalFunction<'a>>,
    /// Its own type parameters, or those of the enclosing trait, impl or function.
    pub type_parameters: &'a [Ty<'a>],
    /// The construct that declares it.
    pub role: FunctionRole,
}

/// The construct that declares a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionRole {
    /// An ordinary declaration, in a contract or at file level.
    Ordinary,
    /// A signature in a trait, which each impl must define.
    InTrait(TraitId),
    /// A function in an `impl` block.
    InImpl,
    /// An anonymous function within an expression.
    Lambda,
}

impl<'a> Function<'a> {
    /// Creates a header whose types are not resolved yet.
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
            role: FunctionRole::Ordinary,
        }
    }

    /// Whether it has type parameters or `comptime` parameters, so that only its instances have
    /// code.
    pub fn is_generic(&self) -> bool {
        !self.type_parameters.is_empty()
            || self
                .syntax
                .parameters
                .variables
                .iter()
                .any(|parameter| parameter.is_comptime)
    }
}

/// A type parameter of a generic declaration.
pub struct TypeParameter<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::TypeParameter<'a>,
    /// The traits that an argument must implement.
    pub bounds: Vec<TraitId>,
}

/// A trait of the `next` language.
pub struct Trait<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::Trait<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The single parameter that stands for the implementing type. Its bounds are the supertraits,
    /// and the trait itself unless that is built in.
    pub type_parameters: &'a [Ty<'a>],
    /// The functions that each impl must define.
    pub functions: Vec<FunctionId>,
    /// Set if the compiler implements the trait.
    pub builtin: Option<BuiltinTrait>,
    /// All impls of the trait in the compilation.
    pub impls: Vec<ImplId>,
}

/// A trait that the compiler implements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinTrait {
    /// Holds for the types to which this operator applies.
    Operator(BinaryOp),
    /// Holds for value types.
    Value,
}

/// An `impl` block, which implements a trait for a type.
pub struct Impl<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::Impl<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The type parameters that `target` may mention.
    pub type_parameters: &'a [Ty<'a>],
    /// The trait, or `None` if its name did not resolve to one.
    pub implemented: Option<TraitId>,
    /// The pattern of the types that the impl covers.
    pub target: Ty<'a>,
    /// The functions that the block defines.
    pub functions: Vec<FunctionId>,
}

/// Where the value of a [`Variable`] is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VariableKind {
    /// In persistent storage.
    Storage,
    /// In transient storage, which is cleared after each transaction.
    Transient,
    /// In the deployed code, as a single word that the constructor sets.
    Immutable,
    /// Nowhere: each use stands for the defining expression.
    Constant,
    /// In the deployed code, as data of the `code` location (`next` only).
    Code,
}

/// A state variable or a constant.
pub struct Variable<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::Variable<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The declared name.
    pub name: &'a str,
    /// Where its value is kept.
    pub kind: VariableKind,
    /// The written visibility, or the default.
    pub visibility: Visibility,
    /// The type, including the data location.
    pub ty: Ty<'a>,
    /// The generated getter, if the variable is public.
    pub getter: Option<ExternalFunction<'a>>,
}

/// An enum, with or without data.
pub struct Enum<'a> {
    /// The declaration as it was parsed, which lists the variants.
    pub syntax: &'a ast::Enum<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// Empty unless the enum is generic.
    pub type_parameters: &'a [Ty<'a>],
    /// For a data enum, the struct of each variant. See [`Structs`].
    pub(crate) variants: Vec<StructId>,
    /// For a data enum, the struct that represents it in the ABI.
    pub(crate) tuple: Option<StructId>,
}

/// A user-defined type, declared by `type T is U`.
pub struct ValueType<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::ValueType<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// Empty unless the type is generic.
    pub type_parameters: &'a [Ty<'a>],
    /// The `U`, once it is resolved.
    pub(crate) underlying: OnceLock<Ty<'a>>,
}

impl<'a> ValueType<'a> {
    /// Returns the type that this one is defined over, or the error type if that is not resolved.
    pub fn underlying(&self) -> Ty<'a> {
        self.underlying.get().copied().unwrap_or(Ty::ERROR)
    }
}

/// An event declaration.
pub struct Event<'a> {
    /// The declaration as it was parsed, which says which parameters are indexed.
    pub syntax: &'a ast::Event<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The parameter types, in order.
    pub parameters: &'a [Ty<'a>],
    /// The text whose hash is the event's first topic, unless the event is anonymous.
    pub signature: &'a str,
}

/// A custom error declaration.
pub struct Error<'a> {
    /// The declaration as it was parsed.
    pub syntax: &'a ast::Error<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The parameter types, in order.
    pub parameters: &'a [Ty<'a>],
    /// The text from which the error's selector is computed.
    pub signature: &'a str,
}
