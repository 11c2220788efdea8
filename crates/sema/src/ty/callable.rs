//! A uniform view of everything that can be called: function values, built-ins, events, errors and
//! `new`.

use ferrosol_syntax::ast::Mutability;
use ferrosol_target::Opcode;

use super::{Builtin, CallKind, FunctionType, Ty, TyKind, Types};
use crate::ids::{ContractId, ErrorId, EventId, FunctionId};

/// The signature of a callee, with the receiver and the options that it has been given so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callable<'a> {
    /// What a call does.
    pub kind: CallableKind,
    /// The parameter types. The receiver's comes first if `attached` is set.
    pub parameters: &'a [Ty<'a>],
    /// The result types.
    pub returns: &'a [Ty<'a>],
    /// The most that a call may do to the state.
    pub mutability: Mutability,
    /// Whether this is the `x.f` of `x.f(y)`, with `x` already given.
    pub attached: bool,
    /// The options that `f{..}` has set.
    pub options: GivenOptions,
}

/// Which call options have been set on a callee.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GivenOptions {
    /// Whether `{gas: ..}` is set.
    pub gas: bool,
    /// Whether `{value: ..}` is set.
    pub value: bool,
    /// Whether `{salt: ..}` is set.
    pub salt: bool,
}

/// What a [`Callable`] is. Type identifiers in the AST output are derived from the names of some
/// variants, so renaming one changes that output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallableKind {
    /// A function that is called by a jump.
    Internal,
    /// A function that is called by a message call.
    External,
    /// A public or external function of a library.
    Library,
    /// A function named through its contract, where it cannot be called.
    Declaration(FunctionId),
    /// An event, which only `emit` may call.
    Event(EventId),
    /// A custom error, as in `revert E(..)`.
    Error(ErrorId),
    /// `new C`.
    Creation(ContractId),
    /// `new T[]`, `new bytes` or `new string`.
    NewArray,
    /// The constructor of the data enum variant with this tag.
    Variant(u8),
    /// `call`, `callcode`, `delegatecall` or `staticcall`.
    LowLevel(Opcode),
    /// A built-in that remains a call in the typed tree.
    Builtin(Builtin),
    /// `abi.encodeCall`.
    EncodeCall,
    /// `gasleft`.
    GasLeft,
    /// `T.wrap` of a user-defined type.
    Wrap,
    /// `T.unwrap` of a user-defined type.
    Unwrap,
    /// The `type` of `type(T)`.
    TypeInfo,
    /// The obsolete `f.gas`, which call options have replaced.
    SetGas,
    /// The obsolete `f.value`, which call options have replaced.
    SetValue,
}

impl<'a> Callable<'a> {
    /// Creates a callable without a receiver or options.
    pub const fn new(
        kind: CallableKind,
        parameters: &'a [Ty<'a>],
        returns: &'a [Ty<'a>],
        mutability: Mutability,
    ) -> Self {
        let options = GivenOptions {
            gas: false,
            value: false,
            salt: false,
        };
        Callable {
            kind,
            parameters,
            returns,
            mutability,
            attached: false,
            options,
        }
    }

    /// Returns the parameters that a call must supply, which exclude an attached receiver.
    pub fn open_parameters(&self) -> &'a [Ty<'a>] {
        &self.parameters[usize::from(self.attached)..]
    }

    /// Whether nothing has been given yet: no receiver and no option.
    pub fn is_bare(&self) -> bool {
        !self.attached && self.options == GivenOptions::default()
    }

    /// Whether this is a function of the language itself, whose type alone determines what a call
    /// does.
    pub fn is_builtin(&self) -> bool {
        matches!(
            self.kind,
            CallableKind::Builtin(_)
                | CallableKind::EncodeCall
                | CallableKind::GasLeft
                | CallableKind::NewArray
                | CallableKind::Wrap
                | CallableKind::Unwrap
        )
    }

    /// Whether any number of arguments may follow the parameters.
    pub fn is_variadic(&self) -> bool {
        matches!(
            self.kind,
            CallableKind::EncodeCall
                | CallableKind::TypeInfo
                | CallableKind::Builtin(
                    Builtin::Concat
                        | Builtin::Encode
                        | Builtin::EncodePacked
                        | Builtin::EncodeWithSelector
                        | Builtin::EncodeWithSignature
                        | Builtin::Decode
                )
        )
    }

    /// Whether a call with constant arguments is a constant.
    pub fn keeps_constness(&self) -> bool {
        match self.kind {
            CallableKind::NewArray | CallableKind::Wrap | CallableKind::Unwrap => true,
            CallableKind::Builtin(
                Builtin::Keccak256
                | Builtin::Sha256
                | Builtin::Ripemd160
                | Builtin::Ecrecover
                | Builtin::Erc7201
                | Builtin::AddMod
                | Builtin::MulMod,
            ) => true,
            _ => self.is_variadic(),
        }
    }
}

impl<'a> Ty<'a> {
    /// Returns the signature of this type, if an expression of the type can be called.
    pub fn callable(self) -> Option<Callable<'a>> {
        match *self {
            TyKind::Function(FunctionType {
                kind,
                parameters,
                returns,
                mutability,
            }) => {
                let kind = match kind {
                    CallKind::Internal => CallableKind::Internal,
                    CallKind::External => CallableKind::External,
                };
                Some(Callable::new(kind, parameters, returns, mutability))
            }
            TyKind::Special(callable) => Some(callable),
            _ => None,
        }
    }
}

impl<'a> Types<'a> {
    /// The inverse of [`Ty::callable`].
    pub fn callable(&self, callable: Callable<'a>) -> Ty<'a> {
        let Callable {
            parameters,
            returns,
            mutability,
            ..
        } = callable;
        let value = |kind| {
            TyKind::Function(FunctionType {
                kind,
                parameters,
                returns,
                mutability,
            })
        };
        self.intern(match callable.kind {
            CallableKind::Internal if callable.is_bare() => value(CallKind::Internal),
            CallableKind::External if callable.is_bare() => value(CallKind::External),
            _ => TyKind::Special(callable),
        })
    }
}
