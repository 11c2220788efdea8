//! solc's flags for features that ferrosol does not have.
//!
//! They are parsed like any other flag, so that the error can give a reason and an alternative.

use clap::{Arg, ArgAction};

/// Flags that are rejected for the same reason.
pub(crate) struct UnsupportedFlags {
    /// The end of the error message.
    pub reason: &'static str,
    /// The long names, without `--`.
    pub names: &'static [&'static str],
}

/// If several of these flags are given, the error is about the first group that has one.
pub(crate) const UNSUPPORTED: &[UnsupportedFlags] = &[
    UnsupportedFlags {
        reason: "ferrosol compiles only from source text",
        names: &["import-ast", "import-asm-json"],
    },
    UnsupportedFlags {
        reason: "ferrosol prints its IR only as text; use `--ir` or `--emit-ssa`",
        names: &["ir-ast-json", "ir-optimized-ast-json", "yul-cfg-json"],
    },
    UnsupportedFlags {
        reason: "ferrosol has only the compact syntax tree; use `--ast-compact-json`",
        names: &["ast-json"],
    },
    UnsupportedFlags {
        reason: "ferrosol has no language server",
        names: &["lsp"],
    },
    UnsupportedFlags {
        reason: "ferrosol checks only sources that parse",
        names: &["error-recovery"],
    },
    UnsupportedFlags {
        reason: "ferrosol does not write the EVM Object Format",
        names: &["experimental-eof-version"],
    },
    UnsupportedFlags {
        reason: "use `--target ewasm --wasm`",
        names: &["ewasm", "ewasm-ir"],
    },
    UnsupportedFlags {
        reason: "ferrosol has no SMT checker; run solc for this analysis",
        names: &[
            "model-checker-bmc-loop-iterations",
            "model-checker-contracts",
            "model-checker-div-mod-no-slacks",
            "model-checker-engine",
            "model-checker-ext-calls",
            "model-checker-invariants",
            "model-checker-print-query",
            "model-checker-show-proved-safe",
            "model-checker-show-unproved",
            "model-checker-show-unsupported",
            "model-checker-solvers",
            "model-checker-targets",
            "model-checker-timeout",
        ],
    },
];

/// Declares the flags for clap. Each takes an optional value, and `--help` does not list it.
pub(crate) fn hidden_flags() -> impl Iterator<Item = Arg> {
    let names = UNSUPPORTED.iter().flat_map(|group| group.names);
    names.map(|&name| {
        Arg::new(name)
            .long(name)
            .num_args(0..=1)
            .action(ArgAction::Append)
            .hide(true)
    })
}
