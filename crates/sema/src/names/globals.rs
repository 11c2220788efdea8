//! The built-in functions and objects that every file sees.

use ferrosol_syntax::Target;
use ferrosol_syntax::ast::Mutability::{NonPayable, Pure, View};
use ferrosol_target::{Opcode, Release};

use super::{Symbol, SymbolTable};
use crate::hir::Builtin;
use crate::ty::{Callable, CallableKind, Magic, Ty, TyKind, Types};

/// Builds the outermost scope for the given release and EVM version.
pub(super) fn builtin_table<'a>(types: &Types<'a>, target: Target) -> SymbolTable<'a> {
    let callable = |kind, parameters: &[Ty<'a>], returns: &[Ty<'a>], mutability| {
        let parameters = types.alloc_slice(parameters);
        let returns = types.alloc_slice(returns);
        types.callable(Callable::new(kind, parameters, returns, mutability))
    };
    let function = |builtin, parameters: &[Ty<'a>], returns: &[Ty<'a>], mutability| {
        let kind = CallableKind::Builtin(builtin);
        callable(kind, parameters, returns, mutability)
    };
    let pure = |builtin, parameters: &[Ty<'a>], returns: &[Ty<'a>]| {
        function(builtin, parameters, returns, Pure)
    };
    let magic = |magic| types.intern(TyKind::Magic(magic));
    let word = Ty::UINT256;
    let hash = Ty::BYTES32;
    let bytes = Ty::BYTES_MEMORY;
    let string = Ty::STRING_MEMORY;
    let keccak = pure(Builtin::Keccak256, &[bytes], &[hash]);
    let self_destruct = function(Builtin::SelfDestruct, &[Ty::PAYABLE], &[], NonPayable);

    // A name that is added several times is overloaded.
    let mut table = SymbolTable::default();
    let mut add = |name, ty| table.entry(name).or_default().push(Symbol::Builtin(ty));
    add("abi", magic(Magic::Abi));
    add("block", magic(Magic::Block));
    add("msg", magic(Magic::Message));
    add("tx", magic(Magic::Transaction));
    add("addmod", pure(Builtin::AddMod, &[word; 3], &[word]));
    add("mulmod", pure(Builtin::MulMod, &[word; 3], &[word]));
    add("assert", pure(Builtin::Assert, &[Ty::BOOL], &[]));
    add("require", pure(Builtin::Require, &[Ty::BOOL], &[]));
    add("require", pure(Builtin::Require, &[Ty::BOOL, string], &[]));
    let error = magic(Magic::Error);
    add("require", pure(Builtin::Require, &[Ty::BOOL, error], &[]));
    add("revert", pure(Builtin::Revert, &[], &[]));
    add("revert", pure(Builtin::Revert, &[string], &[]));
    add(
        "blockhash",
        function(Builtin::BlockHash, &[word], &[hash], View),
    );
    add(
        "ecrecover",
        pure(
            Builtin::Ecrecover,
            &[hash, Ty::UINT8, hash, hash],
            &[Ty::ADDRESS],
        ),
    );
    add(
        "gasleft",
        callable(CallableKind::GasLeft, &[], &[word], View),
    );
    add("keccak256", keccak);
    add(
        "ripemd160",
        pure(Builtin::Ripemd160, &[bytes], &[Ty::fixed_bytes(20)]),
    );
    add("sha256", pure(Builtin::Sha256, &[bytes], &[hash]));
    add("selfdestruct", self_destruct);
    add("type", callable(CallableKind::TypeInfo, &[], &[], Pure));

    // Solidity has removed these three. They are declared so that an error can explain their use.
    add("now", word);
    add("sha3", keccak);
    add("suicide", self_destruct);

    if target.evm_version.has(Opcode::BlobHash) && target.release >= Release(24) {
        add(
            "blobhash",
            function(Builtin::BlobHash, &[word], &[hash], View),
        );
    }
    if target.release >= Release(35) {
        add("erc7201", pure(Builtin::Erc7201, &[string], &[word]));
    }
    table
}
