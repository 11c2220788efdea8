//! The rules that tie one setting to another. A setting that could have no effect is rejected, or
//! gets a warning where solc accepts it.

use ferrosol_artifacts::metadata::BytecodeHash;
use ferrosol_source::ErrorType;
use ferrosol_target::{EvmVersion, Release};
use ferrosol_wasm::Toolchain;

use super::optimizer::Effort;
use super::{Artifact, DebugInfo, Input, Language, Machine, ModelChecker, Settings};
use crate::message::Message;

/// The first solc release that has `settings.experimental`.
const EXPERIMENTAL_MODE_SINCE: Release = Release(35);
/// The first solc release that warns of EVM versions before London.
const OLD_EVM_DEPRECATED_SINCE: Release = Release(37);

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
    /// The first reason why the settings cannot be followed, if there is any.
    pub(crate) fn conflict(&self, toolchain: &dyn Toolchain) -> Option<Message> {
        let settings = &self.settings;
        let contradiction = contradiction(settings)
            .map(str::to_owned)
            .or_else(|| settings.optimizer.conflict())
            .or_else(|| model_checker_conflict(&settings.model_checker))
            .or_else(|| llvm_conflict(settings, toolchain));
        if let Some(text) = contradiction {
            return Some(Message::general(ErrorType::Json, text));
        }

        let mut selected = settings.output_selection.anywhere().iter();
        if let Some(missing) = selected.find(|artifact| !artifact.is_implemented()) {
            let text = format!(
                "ferrosol does not give the output `{}`. Remove it from `outputSelection`.",
                missing.name()
            );
            return Some(Message::general(ErrorType::UnimplementedFeature, text));
        }

        if settings.experimental || self.options.release < EXPERIMENTAL_MODE_SINCE {
            return None;
        }
        let feature = experimental_feature(settings)?;
        let text = format!(
            "`{feature}` is experimental. Set `experimental`, or give `--experimental`, to use it."
        );
        Some(Message::general(ErrorType::Fatal, text))
    }

    /// The warnings about settings that are accepted.
    pub(crate) fn warnings(&self) -> Vec<Message> {
        let settings = &self.settings;
        let release = self.options.release;
        let mut warnings = Vec::new();
        if release >= OLD_EVM_DEPRECATED_SINCE && settings.evm_version(release) < EvmVersion::London
        {
            let text = "EVM versions before london are deprecated. Choose a later `evmVersion` if \
                        your chain has one.";
            warnings.push(Message::general(ErrorType::Warning, text));
        }

        // A Solidity library is always named together with its file.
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

/// Finds two settings that cannot both be followed.
fn contradiction(settings: &Settings) -> Option<&'static str> {
    let selected = settings.output_selection.anywhere();
    let metadata = &settings.metadata;
    let debug = &settings.debug;
    let asks_for_hash = !matches!(metadata.bytecode_hash, None | Some(BytecodeHash::None));
    let is_evm = settings.target == Machine::Evm;

    let text = if settings.stop_after.is_some() && selected.needs_code() {
        "No code is made when `stopAfter` is set. Remove it, or select only the AST."
    } else if asks_for_hash && !metadata.append_cbor {
        "`metadata.bytecodeHash` has no place to go while `appendCBOR` is false. Set it to `none`."
    } else if debug.includes(DebugInfo::Snippet) && !debug.includes(DebugInfo::Location) {
        "A `snippet` is printed beside its `location`. Add that to `debug.debugInfo`."
    } else if is_evm && (selected.contains(Artifact::Llvm) || selected.contains(Artifact::Wasm)) {
        "The outputs `wasm` and `llvm` need a Wasm target. Set the target to `ewasm` or `stylus`."
    } else if is_evm && (settings.optimizer.llvm.is_some() || settings.llvm_version.is_some()) {
        "LLVM's pipeline and version need a Wasm target. Set the target to `ewasm` or `stylus`."
    } else if !is_evm && selected.contains(Artifact::Explanation) {
        "The explorer shows code for the EVM. Leave out the target."
    } else if !is_evm && settings.optimizer.effort == Some(Effort::High) {
        "High effort searches for code for the EVM. Leave out the target or the effort."
    } else if settings.via_ssa_cfg && !settings.via_ir() {
        "`viaSSACFG` implies `viaIR`. Remove `viaIR: false`."
    } else if !settings.experimental && settings.evm_version > Some(EvmVersion::Osaka) {
        "This EVM version is experimental. Set `experimental`, or give `--experimental`, to \
         compile for it."
    } else {
        return None;
    };
    Some(text)
}

/// The name of the first output or setting in use that needs `settings.experimental`.
fn experimental_feature(settings: &Settings) -> Option<&'static str> {
    let mut selected = settings.output_selection.anywhere().iter();
    if let Some(artifact) = selected.find(|artifact| artifact.is_experimental()) {
        return Some(artifact.name());
    }
    settings.via_ssa_cfg.then_some("viaSSACFG")
}

fn model_checker_conflict(checker: &ModelChecker) -> Option<String> {
    if !matches!(checker.engine.as_deref(), None | Some("none")) {
        let text = "ferrosol has no SMT checker. Remove `modelChecker.engine`, or run solc for \
                    this analysis.";
        return Some(text.to_owned());
    }
    let mut keys = checker.others.keys();
    let unknown = keys.find(|key| !MODEL_CHECKER_KEYS.contains(&key.as_str()))?;
    Some(format!("`modelChecker` has no setting `{unknown}`."))
}

/// Whoever sends the settings from some metadata wants the same bytes again, and another release of
/// LLVM may generate others.
fn llvm_conflict(settings: &Settings, toolchain: &dyn Toolchain) -> Option<String> {
    let wanted = settings.llvm_version.as_ref()?;
    // A missing LLVM is reported by the step that needs it.
    let installed = toolchain.version().ok()?;
    if installed == wanted {
        return None;
    }
    Some(format!(
        "`llvmVersion` is {wanted}, but LLVM {installed} is installed. Install that one, or remove \
         the key."
    ))
}
