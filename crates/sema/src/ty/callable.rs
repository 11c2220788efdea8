//! One view of all that can be called: function values, built-ins, events, errors and `new`.

use ferrosol_syntax::ast::Mutability;
use ferrosol_target::Opcode;

use super::{CallKind, FunctionType, Ty, TyKind, Types};
use crate::hir::{Builtin, ContractId, ErrorId, EventId, FunctionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callable<'a> {
    pub kind: CallableKind,
    /// With the receiver first, if `attached`.
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub mutability: Mutability,
    /// Whether this is the `x.f` of `x.f(y)`, with `x` already given.
    pub attached: bool,
    pub options: Options,
}

/// The call options that have been given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub gas: bool,
    pub value: bool,
    pub salt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallableKind {
    Internal,
    External,
    /// A public or external function of a library.
    Library,
    /// A function named through its contract, where it cannot be called.
    Declaration(FunctionId),
    Event(EventId),
    Error(ErrorId),
    Creation(ContractId),
    NewArray,
    /// What makes a value of a data enum, with the tag.
    Variant(u8),
    /// `call`, `callcode`, `delegatecall` or `staticcall`.
    LowLevel(Opcode),
    Builtin(Builtin),
    EncodeCall,
    GasLeft,
    Wrap,
    Unwrap,
    /// The `type` of `type(T)`.
    TypeInfo,
    /// `.gas` and `.value`, which call options have replaced.
    SetGas,
    SetValue,
}

impl<'a> Callable<'a> {
    pub const fn new(
        kind: CallableKind,
        parameters: &'a [Ty<'a>],
        returns: &'a [Ty<'a>],
        mutability: Mutability,
    ) -> Self {
        let options = Options {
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

    /// The parameters that a call gives arguments to.
    pub fn open_parameters(&self) -> &'a [Ty<'a>] {
        &self.parameters[usize::from(self.attached)..]
    }

    /// Whether nothing has been given yet: no receiver and no option.
    pub fn is_bare(&self) -> bool {
        !self.attached && self.options == Options::default()
    }

    /// Whether this is a function of the language itself. Its type says all that a call does.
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
