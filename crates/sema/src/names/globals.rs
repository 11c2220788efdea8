//! The built-in functions and objects that every file sees.

use ferrosol_syntax::Target;
use ferrosol_syntax::ast::Mutability::{NonPayable, Pure, View};
use ferrosol_target::{Opcode, Release};

use super::{Symbol, Table};
use crate::hir::Builtin;
use crate::ty::{Callable, CallableKind, Magic, Ty, TyKind, Types};

pub(super) fn table<'a>(types: &Types<'a>, target: Target) -> Table<'a> {
    let special = |kind, parameters: &[Ty<'a>], returns: &[Ty<'a>], mutability| {
        types.callable(Callable::new(
            kind,
            types.store(parameters),
            types.store(returns),
            mutability,
        ))
    };
    let function = |builtin, parameters: &[Ty<'a>], returns: &[Ty<'a>], mutability| {
        special(
            CallableKind::Builtin(builtin),
            parameters,
            returns,
            mutability,
        )
    };
    let magic = |magic| types.intern(TyKind::Magic(magic));
    let word = Ty::UINT256;
    let hash = Ty::BYTES32;
    let bytes = Ty::BYTES_MEMORY;
    let text = Ty::STRING_MEMORY;
    let keccak = function(Builtin::Keccak256, &[bytes], &[hash], Pure);
    let self_destruct = function(Builtin::SelfDestruct, &[Ty::PAYABLE], &[], NonPayable);
    let mut entries = vec![
        ("abi", magic(Magic::Abi)),
        ("block", magic(Magic::Block)),
        ("msg", magic(Magic::Message)),
        ("tx", magic(Magic::Transaction)),
        (
            "addmod",
            function(Builtin::AddMod, &[word; 3], &[word], Pure),
        ),
        (
            "mulmod",
            function(Builtin::MulMod, &[word; 3], &[word], Pure),
        ),
        ("assert", function(Builtin::Assert, &[Ty::BOOL], &[], Pure)),
        (
            "require",
            function(Builtin::Require, &[Ty::BOOL], &[], Pure),
        ),
        (
            "require",
            function(Builtin::Require, &[Ty::BOOL, text], &[], Pure),
        ),
        (
            "require",
            function(
                Builtin::Require,
                &[Ty::BOOL, magic(Magic::Error)],
                &[],
                Pure,
            ),
        ),
        ("revert", function(Builtin::Revert, &[], &[], Pure)),
        ("revert", function(Builtin::Revert, &[text], &[], Pure)),
        (
            "blockhash",
            function(Builtin::BlockHash, &[word], &[hash], View),
        ),
        (
            "ecrecover",
            function(
                Builtin::Ecrecover,
                &[hash, Ty::UINT8, hash, hash],
                &[Ty::ADDRESS],
                Pure,
            ),
        ),
        (
            "gasleft",
            special(CallableKind::GasLeft, &[], &[word], View),
        ),
        ("keccak256", keccak),
        (
            "ripemd160",
            function(Builtin::Ripemd160, &[bytes], &[Ty::fixed_bytes(20)], Pure),
        ),
        ("sha256", function(Builtin::Sha256, &[bytes], &[hash], Pure)),
        ("selfdestruct", self_destruct),
        ("type", special(CallableKind::TypeInfo, &[], &[], Pure)),
        // These three are declared only so that their use can be explained.
        ("now", word),
        ("sha3", keccak),
        ("suicide", self_destruct),
    ];
    if target.evm_version.has(Opcode::BlobHash) && target.release >= Release(24) {
        entries.push((
            "blobhash",
            function(Builtin::BlobHash, &[word], &[hash], View),
        ));
    }
    if target.release >= Release(35) {
        entries.push((
            "erc7201",
            function(Builtin::Erc7201, &[text], &[word], Pure),
        ));
    }
    let mut table = Table::default();
    for (name, ty) in entries {
        table.entry(name).or_default().push(Symbol::Builtin(ty));
    }
    table
}
