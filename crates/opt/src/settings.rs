//! What the user asks of the optimizer.

use std::sync::Arc;

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{Counts, EvmVersion, Object};

use crate::Journal;

#[derive(Clone, Debug)]
pub struct Settings {
    pub optimize: bool,
    /// How often the deployed code is expected to be called.
    pub runs: u64,
    pub evm_version: EvmVersion,
    /// Whether the verifier runs after every pass.
    pub verify: bool,
    /// On how many inputs the interpreter runs each function before and after every pass.
    pub trial_runs: u64,
    pub passes: PassSelection,
    /// Whether to do without whatever keeps more values on the stack.
    pub spares_stack: bool,
    /// The profile of the object.
    pub counts: Option<Arc<Counts>>,
    /// By how much the gas of what runs weighs more than `runs` says.
    pub emphasis: f32,
    pub journal: Option<Arc<Journal>>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            optimize: true,
            runs: 200,
            evm_version: EvmVersion::Osaka,
            verify: false,
            trial_runs: 0,
            passes: PassSelection::default(),
            spares_stack: false,
            counts: None,
            emphasis: 1.0,
            journal: None,
        }
    }
}

impl Settings {
    pub fn cost_model(&self, object: &Object) -> CostModel {
        if object.is_creation {
            CostModel::creation()
        } else {
            CostModel::runtime(self.runs)
        }
    }
}

/// Which of the optional passes run when optimizing. By default all do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassSelection {
    disabled: Vec<&'static str>,
}

impl PassSelection {
    pub fn only(names: &[impl AsRef<str>]) -> PassSelection {
        PassSelection::disabling(|pass| !names.iter().any(|name| name.as_ref() == pass))
    }

    pub fn without(names: &[impl AsRef<str>]) -> PassSelection {
        PassSelection::disabling(|pass| names.iter().any(|name| name.as_ref() == pass))
    }

    fn disabling(is_disabled: impl Fn(&str) -> bool) -> PassSelection {
        PassSelection {
            disabled: crate::pass_names()
                .filter(|pass| is_disabled(pass))
                .collect(),
        }
    }

    pub(crate) fn includes(&self, pass: &str) -> bool {
        !self.disabled.contains(&pass)
    }
}
