//! What the user asks of the optimizer.

use std::sync::Arc;

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::tuning::backend::BEAM_WIDTH;
use ferrosol_ir::tuning::passes::inline::MAX_STACK_HEIGHT;
use ferrosol_ir::tuning::search::NORMAL_GROWTH;
use ferrosol_ir::{EvmVersion, FuncId, Object, ProfileCounts};

use crate::journal::Journal;
use crate::names::pass_names;

/// The settings of one run of the optimizer.
#[derive(Clone, Debug)]
pub struct OptimizerSettings {
    /// Whether any optional pass runs.
    pub optimize: bool,
    /// How often the deployed code is expected to be called.
    pub runs: u64,
    /// The EVM whose opcodes the output may use.
    pub evm_version: EvmVersion,
    /// Whether the verifier runs after every pass.
    pub verify: bool,
    /// On how many inputs the interpreter runs each function before and after every pass.
    pub differential_runs: u64,
    /// The optional passes that run when optimizing.
    pub passes: PassSelection,
    /// Whether to avoid the optimizations that keep more values on the stack.
    pub conserves_stack: bool,
    /// The most values that a caller and an inlined callee may keep on the stack together.
    pub max_stack_height: usize,
    /// By what fraction of its size high `runs` may enlarge an object through inlining.
    pub max_growth: f32,
    /// How many stacks the back end's beam search keeps.
    pub search_width: usize,
    /// The execution counts from a profile of the object.
    pub counts: Option<Arc<ProfileCounts>>,
    /// A factor on all frequencies, which makes gas weigh that much more than `runs` says.
    pub profile_weight: f32,
    /// The inlining decisions that a search has made in place of the estimates.
    pub inline_overrides: Vec<InlineOverride>,
    /// Whether the inliner lists its decisions, for [`inline_choices`](crate::inline_choices).
    pub lists_choices: bool,
    /// Where to record what the passes do, for the explorer.
    pub journal: Option<Arc<Journal>>,
}

impl Default for OptimizerSettings {
    fn default() -> OptimizerSettings {
        OptimizerSettings {
            optimize: true,
            runs: 200,
            evm_version: EvmVersion::Osaka,
            verify: false,
            differential_runs: 0,
            passes: PassSelection::default(),
            conserves_stack: false,
            max_stack_height: MAX_STACK_HEIGHT,
            max_growth: NORMAL_GROWTH,
            search_width: BEAM_WIDTH,
            counts: None,
            profile_weight: 1.0,
            inline_overrides: Vec::new(),
            lists_choices: false,
            journal: None,
        }
    }
}

impl OptimizerSettings {
    /// The prices of bytes and gas in the code of `object`.
    pub fn cost_model(&self, object: &Object) -> CostModel {
        if object.is_creation {
            CostModel::creation()
        } else {
            CostModel::runtime(self.runs)
        }
    }
}

/// Decides all calls to one function, except those that every policy inlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineOverride {
    /// The function, as the optimizer numbers those of the object.
    pub callee: FuncId,
    /// Whether its calls are inlined.
    pub inlines: bool,
}

/// Which of the optional passes run when optimizing. By default all do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassSelection {
    disabled: Vec<&'static str>,
}

impl PassSelection {
    /// Selects the named passes and no others.
    pub fn only(names: &[impl AsRef<str>]) -> PassSelection {
        PassSelection::disabling(|pass| !names.iter().any(|name| name.as_ref() == pass))
    }

    /// Selects all passes but the named ones.
    pub fn without(names: &[impl AsRef<str>]) -> PassSelection {
        PassSelection::disabling(|pass| names.iter().any(|name| name.as_ref() == pass))
    }

    fn disabling(is_disabled: impl Fn(&str) -> bool) -> PassSelection {
        PassSelection {
            disabled: pass_names().filter(|pass| is_disabled(pass)).collect(),
        }
    }

    /// The same selection, less one pass.
    pub fn except(&self, pass: &str) -> PassSelection {
        PassSelection::disabling(|other| other == pass || !self.includes(other))
    }

    /// Whether the pass of this name is selected.
    pub fn includes(&self, pass: &str) -> bool {
        !self.disabled.contains(&pass)
    }
}
