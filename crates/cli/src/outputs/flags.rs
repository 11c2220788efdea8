//! The outputs that have a flag, with solc's headings and file names for them.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;

/// A flag that selects one output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputFlag {
    /// The output that the flag selects.
    pub artifact: Artifact,
    /// The long name, without `--`.
    name: &'static str,
    help: &'static str,
    /// The line above the output when it is printed.
    pub heading: &'static str,
    /// What follows the contract's or source's name in the name of the output's file. An output
    /// of the whole compilation has this as its entire file name.
    pub file_suffix: &'static str,
}

/// All output flags, in the order in which their outputs are printed.
pub(super) const FLAGS: &[OutputFlag] = &[
    OutputFlag {
        artifact: Ast,
        name: "ast-compact-json",
        help: "The syntax tree of each file",
        heading: "JSON AST (compact format):",
        file_suffix: "_json.ast",
    },
    OutputFlag {
        artifact: EthdebugResources,
        name: "ethdebug-resources",
        help: "The types and sources, in ethdebug's format",
        heading: "======= Debug Data (ethdebug/format/info/resources) =======",
        file_suffix: "ethdebug_resources.json",
    },
    OutputFlag {
        artifact: EthdebugCompilation,
        name: "ethdebug-compilation",
        help: "The sources, in ethdebug's format",
        heading: "======= Debug Data (ethdebug compilation) =======",
        file_suffix: "ethdebug_compilation.json",
    },
    OutputFlag {
        artifact: Llvm,
        name: "emit-llvm",
        help: "The runtime code of a Wasm target as LLVM IR",
        heading: "LLVM IR:",
        file_suffix: ".ll",
    },
    OutputFlag {
        artifact: Wasm,
        name: "wasm",
        help: "The runtime module of a Wasm target, and its deployer",
        heading: "Wasm module:",
        file_suffix: ".wasm",
    },
    OutputFlag {
        artifact: Ssa,
        name: "emit-ssa",
        help: "The optimized SSA form",
        heading: "SSA:",
        file_suffix: ".ssa",
    },
    OutputFlag {
        artifact: Assembly,
        name: "asm",
        help: "The instructions, with labels",
        heading: "EVM assembly:",
        file_suffix: ".evm",
    },
    OutputFlag {
        artifact: LegacyAssembly,
        name: "asm-json",
        help: "The instructions as JSON",
        heading: "EVM assembly:",
        file_suffix: "_evm.json",
    },
    OutputFlag {
        artifact: GasEstimates,
        name: "gas",
        help: "Upper bounds on gas, which are always printed",
        heading: "Gas estimation:",
        file_suffix: "",
    },
    OutputFlag {
        artifact: Creation(Opcodes),
        name: "opcodes",
        help: "The creation code as opcodes",
        heading: "Opcodes:",
        file_suffix: ".opcode",
    },
    OutputFlag {
        artifact: Creation(Object),
        name: "bin",
        help: "The creation code in hex",
        heading: "Binary:",
        file_suffix: ".bin",
    },
    OutputFlag {
        artifact: Runtime(Object),
        name: "bin-runtime",
        help: "The runtime code in hex",
        heading: "Binary of the runtime part:",
        file_suffix: ".bin-runtime",
    },
    OutputFlag {
        artifact: Ir,
        name: "ir",
        help: "The code as Yul, before optimization",
        heading: "IR:",
        file_suffix: ".yul",
    },
    OutputFlag {
        artifact: IrOptimized,
        name: "ir-optimized",
        help: "The code as Yul, after optimization",
        heading: "Optimized IR:",
        file_suffix: "_opt.yul",
    },
    OutputFlag {
        artifact: MethodIdentifiers,
        name: "hashes",
        help: "The selector of each function, error and event",
        heading: "Function signatures:",
        file_suffix: ".signatures",
    },
    OutputFlag {
        artifact: Metadata,
        name: "metadata",
        help: "The metadata",
        heading: "Metadata:",
        file_suffix: "_meta.json",
    },
    OutputFlag {
        artifact: Abi,
        name: "abi",
        help: "The ABI",
        heading: "Contract JSON ABI",
        file_suffix: ".abi",
    },
    OutputFlag {
        artifact: StorageLayout,
        name: "storage-layout",
        help: "The layout of storage",
        heading: "Contract Storage Layout:",
        file_suffix: "_storage.json",
    },
    OutputFlag {
        artifact: TransientStorageLayout,
        name: "transient-storage-layout",
        help: "The layout of transient storage",
        heading: "Contract Transient Storage Layout:",
        file_suffix: "_transient_storage.json",
    },
    OutputFlag {
        artifact: Devdoc,
        name: "devdoc",
        help: "The documentation for developers",
        heading: "Developer Documentation",
        file_suffix: ".docdev",
    },
    OutputFlag {
        artifact: Userdoc,
        name: "userdoc",
        help: "The documentation for users",
        heading: "User Documentation",
        file_suffix: ".docuser",
    },
    OutputFlag {
        artifact: Creation(Ethdebug),
        name: "ethdebug-program",
        help: "Debug data for the creation code",
        heading: "Debug Data (ethdebug/format/program):",
        file_suffix: "_ethdebug.json",
    },
    OutputFlag {
        artifact: Runtime(Ethdebug),
        name: "ethdebug-program-runtime",
        help: "Debug data for the runtime code",
        heading: "Debug Data of the runtime part (ethdebug/format/program):",
        file_suffix: "_ethdebug-runtime.json",
    },
];

/// Finds an output flag by its long name.
pub(crate) fn flag_named(name: &str) -> Option<OutputFlag> {
    FLAGS.iter().copied().find(|flag| flag.name == name)
}

impl OutputFlag {
    /// Whether Yul and SSA input lack this output.
    pub(crate) fn is_solidity_only(self) -> bool {
        matches!(
            self.artifact,
            Ast | GasEstimates
                | MethodIdentifiers
                | Metadata
                | Abi
                | StorageLayout
                | TransientStorageLayout
                | Devdoc
                | Userdoc
        )
    }

    /// Whether the Wasm targets lack this output.
    pub(crate) fn is_evm_only(self) -> bool {
        matches!(
            self.artifact,
            Assembly
                | LegacyAssembly
                | GasEstimates
                | Creation(Opcodes | Ethdebug)
                | Runtime(Ethdebug)
        )
    }

    /// The heading for Yul and SSA input, where solc words some of them differently.
    pub(super) fn object_heading(self) -> &'static str {
        match self.artifact {
            IrOptimized => "Pretty printed source:",
            Creation(Object) => "Binary representation:",
            Assembly => "Text representation:",
            _ => self.heading,
        }
    }

    fn to_arg(self) -> Arg {
        let name_in_older_releases = match self.artifact {
            Creation(Ethdebug) => Some("ethdebug"),
            Runtime(Ethdebug) => Some("ethdebug-runtime"),
            _ => None,
        };
        let arg = Arg::new(self.name)
            .long(self.name)
            .help(self.help)
            .action(ArgAction::SetTrue);
        arg.visible_aliases(name_in_older_releases)
    }
}

/// The outputs whose flags are given. This implements clap's traits by hand, so that the flags
/// can come from [`FLAGS`].
#[derive(Debug)]
pub(super) struct SelectedArtifacts(pub Vec<Artifact>);

impl Args for SelectedArtifacts {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.iter().copied().map(OutputFlag::to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SelectedArtifacts {
    fn from_arg_matches(matches: &ArgMatches) -> Result<SelectedArtifacts, clap::Error> {
        let given = FLAGS.iter().filter(|flag| matches.get_flag(flag.name));
        Ok(SelectedArtifacts(given.map(|flag| flag.artifact).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
