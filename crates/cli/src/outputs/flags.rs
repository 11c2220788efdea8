//! The outputs that have a flag, with solc's headings and file names for them.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flag {
    pub artifact: Artifact,
    name: &'static str,
    help: &'static str,
    /// The line above the output when it is printed.
    pub heading: &'static str,
    /// The end of its file's name.
    pub ending: &'static str,
}

const fn flag(artifact: Artifact, [name, help, heading, ending]: [&'static str; 4]) -> Flag {
    Flag {
        artifact,
        name,
        help,
        heading,
        ending,
    }
}

/// In the order in which they are printed.
#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag(Ast, ["ast-compact-json", "The syntax tree of each file", "JSON AST (compact format):", "_json.ast"]),
    flag(EthdebugResources, ["ethdebug-resources", "The types and sources, in ethdebug's format", "======= Debug Data (ethdebug/format/info/resources) =======", "ethdebug_resources.json"]),
    flag(EthdebugCompilation, ["ethdebug-compilation", "The sources, in ethdebug's format", "======= Debug Data (ethdebug compilation) =======", "ethdebug_compilation.json"]),
    flag(Llvm, ["emit-llvm", "The runtime code of a Wasm target as LLVM IR", "LLVM IR:", ".ll"]),
    flag(Wasm, ["wasm", "The runtime module of a Wasm target, and its deployer", "Wasm module:", ".wasm"]),
    flag(Ssa, ["emit-ssa", "The optimized SSA form", "SSA:", ".ssa"]),
    flag(Assembly, ["asm", "The instructions, with labels", "EVM assembly:", ".evm"]),
    flag(LegacyAssembly, ["asm-json", "The instructions as JSON", "EVM assembly:", "_evm.json"]),
    flag(GasEstimates, ["gas", "Upper bounds on gas, which are always printed", "Gas estimation:", ""]),
    flag(Creation(Opcodes), ["opcodes", "The creation code as opcodes", "Opcodes:", ".opcode"]),
    flag(Creation(Object), ["bin", "The creation code in hex", "Binary:", ".bin"]),
    flag(Runtime(Object), ["bin-runtime", "The runtime code in hex", "Binary of the runtime part:", ".bin-runtime"]),
    flag(Ir, ["ir", "The code as Yul, before optimization", "IR:", ".yul"]),
    flag(IrOptimized, ["ir-optimized", "The code as Yul, after optimization", "Optimized IR:", "_opt.yul"]),
    flag(MethodIdentifiers, ["hashes", "The selector of each function, error and event", "Function signatures:", ".signatures"]),
    flag(Metadata, ["metadata", "The metadata", "Metadata:", "_meta.json"]),
    flag(Abi, ["abi", "The ABI", "Contract JSON ABI", ".abi"]),
    flag(StorageLayout, ["storage-layout", "The layout of storage", "Contract Storage Layout:", "_storage.json"]),
    flag(TransientStorageLayout, ["transient-storage-layout", "The layout of transient storage", "Contract Transient Storage Layout:", "_transient_storage.json"]),
    flag(Devdoc, ["devdoc", "The documentation for developers", "Developer Documentation", ".docdev"]),
    flag(Userdoc, ["userdoc", "The documentation for users", "User Documentation", ".docuser"]),
    flag(Creation(Ethdebug), ["ethdebug-program", "Debug data for the creation code", "Debug Data (ethdebug/format/program):", "_ethdebug.json"]),
    flag(Runtime(Ethdebug), ["ethdebug-program-runtime", "Debug data for the runtime code", "Debug Data of the runtime part (ethdebug/format/program):", "_ethdebug-runtime.json"]),
];

pub(crate) fn flag_named(name: &str) -> Option<Flag> {
    FLAGS.iter().copied().find(|flag| flag.name == name)
}

impl Flag {
    /// Whether Yul and SSA input have this output.
    pub(crate) fn suits_objects(self) -> bool {
        !matches!(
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

    pub(crate) fn suits_wasm(self) -> bool {
        !matches!(
            self.artifact,
            Assembly
                | LegacyAssembly
                | GasEstimates
                | Creation(Opcodes | Ethdebug)
                | Runtime(Ethdebug)
        )
    }

    /// The heading for Yul and SSA input.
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

/// The outputs whose flags are given.
#[derive(Debug)]
pub(super) struct Chosen(pub Vec<Artifact>);

impl Args for Chosen {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.iter().copied().map(Flag::to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Chosen {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Chosen, clap::Error> {
        Ok(Chosen(
            FLAGS
                .iter()
                .filter(|flag| matches.get_flag(flag.name))
                .map(|flag| flag.artifact)
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
