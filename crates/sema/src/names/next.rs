//! Name resolution in files with `pragma experimental next`. Classic Solidity does not get here.

/// Whether a top-level declaration may shadow the built-in `name` without a warning. The standard
/// library has functions of these names.
pub(super) fn may_shadow_builtin(name: &str) -> bool {
    matches!(
        name,
        "addmod" | "mulmod" | "ecrecover" | "sha256" | "ripemd160"
    )
}
