//! The rules that tie one setting to another. A setting that could have no effect is refused or warned of.

use ferrosol_artifacts::metadata::BytecodeHash;
use ferrosol_source::ErrorType;
use ferrosol_target::{EvmVersion, Release};
use ferrosol_wasm::Toolchain;

use super::{Artifact, DebugInfo, Input, Language, Machine, ModelChecker, Settings};
use crate::Message;

/// The first release that has `settings.experimental`.
const EXPERIMENTAL_MODE: Release = Release(35);

/// The keys of `settings.modelChecker` beside `engine`, in any release.
const MODEL_CHECKER_KEYS: [&str; 13] = [
    "bmcLoopIterations",
    "contracts",
    "divModNoSlacks",
    "divModWithSlacks",
    "extCalls",
    "invariants",
    "printQuery",
    "showProvedSafe",
    "showUnproved",
    "showUnsupported",
    "solvers",
    "targets",
    "timeout",
];

impl Input {
    /// The first reason why the settings cannot be followed.
    pub(crate) fn conflict(&self, toolchain: &dyn Toolchain) -> Option<Message> {
        let settings = &self.settings;
        let contradiction = contradiction(settings)
            .or_else(|| settings.optimizer.conflict())
            .or_else(|| model_checker_conflict(&settings.model_checker))
            .or_else(|| llvm_conflict(settings, toolchain));
        if let Some(text) = contradiction {
            return Some(Message::general(ErrorType::Json, text));
        }
        let selected = settings.output_selection.anywhere();
        if let Some(missing) = selected.iter().find(|artifact| !artifact.is_built()) {
            let text = format!(
                "ferrosol does not give the output `{}`. Remove it from `outputSelection`.",
                missing.name()
            );
            return Some(Message::general(ErrorType::UnimplementedFeature, text));
        }
        if settings.experimental || self.options.release < EXPERIMENTAL_MODE {
            return None;
        }
        let output = selected
            .iter()
            .find(|artifact| artifact.is_experimental())
            .map(Artifact::name);
        let feature = output.or(settings.via_ssa_cfg.then_some("viaSSACFG"))?;
        let text = format!(
            "`{feature}` is experimental. Set `experimental`, or give `--experimental`, to use it."
        );
        Some(Message::general(ErrorType::Fatal, text))
    }

    /// What is to be said of settings that solc takes.
    pub(crate) fn warnings(&self) -> Vec<Message> {
        let settings = &self.settings;
        let release = self.options.release;
        let mut warnings = Vec::new();
        if release >= Release(37) && settings.evm_version(release) < EvmVersion::London {
            let text = "EVM versions before london are deprecated. Choose a later `evmVersion` if your chain has one.";
            warnings.push(Message::general(ErrorType::Warning, text));
        }
        if self.language == Language::Solidity
            && !self.sources.contains_key("")
            && let Some(without_file) = settings.libraries.get("")
        {
            for name in without_file.keys() {
                let text = format!(
                    "The library `{name}` is not linked. List it under the file that declares it."
                );
                warnings.push(Message::general(ErrorType::Warning, text));
            }
        }
        warnings
    }
}

fn contradiction(settings: &Settings) -> Option<String> {
    let selected = settings.output_selection.anywhere();
    let is_hashed = settings
        .metadata
        .bytecode_hash
        .is_some_and(|hash| hash != BytecodeHash::None);
    let is_evm = settings.target == Machine::Evm;
    let rules = [
        (
            settings.stop_after.is_some() && selected.needs_code(),
            "No code is made when `stopAfter` is set. Remove it, or select only the AST.",
        ),
        (
            is_hashed && !settings.metadata.append_cbor,
            "`metadata.bytecodeHash` has no place to go while `appendCBOR` is false. Set it to `none`.",
        ),
        (
            settings.debug.includes(DebugInfo::Snippet)
                && !settings.debug.includes(DebugInfo::Location),
            "A `snippet` is printed beside its `location`. Add that to `debug.debugInfo`.",
        ),
        (
            is_evm && (selected.contains(Artifact::Llvm) || selected.contains(Artifact::Wasm)),
            "The outputs `wasm` and `llvm` need a Wasm target. Set the target to `ewasm` or `stylus`.",
        ),
        (
            is_evm && (settings.optimizer.llvm.is_some() || settings.llvm_version.is_some()),
            "LLVM's pipeline and version need a Wasm target. Set the target to `ewasm` or `stylus`.",
        ),
        (
            !is_evm && selected.contains(Artifact::Explanation),
            "The explorer shows code for the EVM. Leave out the target.",
        ),
        (
            settings.via_ssa_cfg && !settings.via_ir(),
            "`viaSSACFG` implies `viaIR`. Remove `viaIR: false`.",
        ),
        (
            !settings.experimental && settings.evm_version > Some(EvmVersion::Osaka),
            "This EVM version is experimental. Set `experimental`, or give `--experimental`, to compile for it.",
        ),
    ];
    rules
        .into_iter()
        .find(|rule| rule.0)
        .map(|rule| rule.1.to_owned())
}

fn model_checker_conflict(checker: &ModelChecker) -> Option<String> {
    if checker
        .engine
        .as_deref()
        .is_some_and(|engine| engine != "none")
    {
        let text = "ferrosol has no SMT checker. Remove `modelChecker.engine`, or run solc for this analysis.";
        return Some(text.to_owned());
    }
    let unknown = checker
        .others
        .keys()
        .find(|key| !MODEL_CHECKER_KEYS.contains(&key.as_str()))?;
    Some(format!("`modelChecker` has no setting `{unknown}`."))
}

/// Whoever sends the settings of some metadata wants the same bytes again, and another LLVM may give others.
fn llvm_conflict(settings: &Settings, toolchain: &dyn Toolchain) -> Option<String> {
    let wanted = settings.llvm_version.as_ref()?;
    // A missing LLVM is reported by the step that needs it.
    let installed = toolchain.version().ok()?;
    (installed != wanted).then(|| {
        format!("`llvmVersion` is {wanted}, but LLVM {installed} is installed. Install that one, or remove the key.")
    })
}
