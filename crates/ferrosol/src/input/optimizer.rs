//! The section `settings.optimizer` of Standard JSON.
//!
//! solc's switches for its own optimizer steps are all accepted. Where ferrosol has a pass that
//! does the work of a step, turning the step off turns the pass off.

use serde::{Deserialize, Serialize};

use super::profile::Profile;

/// The letters that name solc's Yul steps. Only older releases have `R`.
const STEP_LETTERS: &str = "acdefghijlmnoprstuvxCDEFILMORSTUV";

// The letters of the steps that correspond to passes, under solc's names for them.
const FULL_INLINER: char = 'i';
const EXPRESSION_INLINER: char = 'e';
const FUNCTION_SPECIALIZER: char = 'F';
const UNUSED_STORE_ELIMINATOR: char = 'S';
const EQUIVALENT_FUNCTION_COMBINER: char = 'v';
const UNUSED_FUNCTION_PARAMETER_PRUNER: char = 'p';

/// The sequences of steps that optimize nothing. The step `u` only removes unused definitions.
const IDLE_SEQUENCES: [&str; 4] = ["", ":", "u", "u:"];

const DEFAULT_RUNS: u64 = 200;
const DEFAULT_PROFILE_GROWTH_PERCENT: u16 = 10;

/// The optimizer's settings. The metadata records them as they were given.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object of optimizer settings"
)]
pub struct Optimizer {
    /// solc's switches for single steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<OptimizerDetails>,
    /// How long the optimizer may search. solc has no such setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// Whether to optimize, unless `details` says otherwise.
    pub enabled: bool,
    /// LLVM's passes for a Wasm target. By default `runs` chooses them. solc has no such setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub llvm: Option<ferrosol_wasm::Pipeline>,
    /// The optional passes that run, which by default are all. solc has no such setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<String>>,
    /// Execution counts to optimize for. solc has no such setting. It is not serialized, because
    /// the metadata of a contract records only a part of it.
    #[serde(skip_serializing)]
    pub profile: Option<Profile>,
    /// By how many percent a profile may make a contract larger, which by default is 10. solc has no
    /// such setting.
    #[serde(rename = "profileGrowth", skip_serializing_if = "Option::is_none")]
    pub profile_growth: Option<u16>,
    /// How often the deployed code is expected to be called. A higher number gives cheaper calls
    /// and larger code.
    pub runs: u64,
}

/// How much time the optimizer may spend on a contract.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Estimates decide, which takes milliseconds.
    #[default]
    Normal,
    /// A search compiles each contract many times, which takes seconds.
    High,
}

/// solc's switches for the parts of its optimizer. `None` leaves a part at its default.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of optimizer details"
)]
pub struct OptimizerDetails {
    /// Switches solc's search for cheaper forms of constants. It is only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant_optimizer: Option<bool>,
    /// Switches solc's common subexpression elimination. It helps to decide whether the optimizer
    /// runs at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cse: Option<bool>,
    /// With `false`, the pass `merge-functions` is skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduplicate: Option<bool>,
    /// With `false`, the pass `inline` is skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inliner: Option<bool>,
    /// Switches solc's removal of unused labels. It is only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jumpdest_remover: Option<bool>,
    /// Switches solc's reordering of commutative operands. It is only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order_literals: Option<bool>,
    /// Switches solc's peephole optimizer. It is only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peephole: Option<bool>,
    /// Switches solc's removal of the overflow check on loop counters. It is only recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simple_counter_for_loop_unchecked_increment: Option<bool>,
    /// Switches solc's Yul optimizer, and by default follows `enabled`. While it is on, `msize` is
    /// an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yul: Option<bool>,
    /// The settings of solc's Yul optimizer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yul_details: Option<YulDetails>,
}

/// The section `settings.optimizer.details.yulDetails`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of Yul optimizer details"
)]
pub struct YulDetails {
    /// solc's steps, one letter for each. A pass is skipped if the steps that do its work are
    /// missing. Their order is ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimizer_steps: Option<String>,
    /// Switches solc's reuse of stack slots. It helps to decide whether the optimizer runs at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_allocation: Option<bool>,
}

impl Default for Optimizer {
    fn default() -> Optimizer {
        Optimizer {
            details: None,
            effort: None,
            enabled: false,
            llvm: None,
            passes: None,
            profile: None,
            profile_growth: None,
            runs: DEFAULT_RUNS,
        }
    }
}

impl Optimizer {
    /// Whether ferrosol's optimizer runs.
    ///
    /// That is not always what `enabled` says. Coverage tools need code that follows the source,
    /// and ask for as little of solc's optimizer as gets them past "stack too deep": they turn
    /// every step off, or without `enabled` ask only for stack allocation. Both count as off here.
    pub fn is_on(&self) -> bool {
        let Some(details) = &self.details else {
            return self.enabled;
        };
        let steps = self.yul_steps();
        let has_idle_steps = steps.is_some_and(|steps| IDLE_SEQUENCES.contains(&steps));
        if self.enabled {
            return details.cse != Some(false) || (self.runs_yul_optimizer() && !has_idle_steps);
        }

        let yul_details = details.yul_details.as_ref();
        let allocates_stack = yul_details.is_some_and(|yul| yul.stack_allocation == Some(true));
        let is_only_for_the_stack = match details.cse {
            Some(true) => false,
            Some(false) => has_idle_steps || steps.is_none(),
            None => has_idle_steps || (allocates_stack && steps.is_none()),
        };
        self.runs_yul_optimizer() && !is_only_for_the_stack
    }

    /// Whether solc would run its Yul optimizer, which makes `msize` an error.
    pub(crate) fn runs_yul_optimizer(&self) -> bool {
        let explicit = self.details.as_ref().and_then(|details| details.yul);
        explicit.unwrap_or(self.enabled)
    }

    /// By how many percent a profile may make a contract larger.
    pub(crate) fn profile_growth_percent(&self) -> usize {
        self.profile_growth
            .unwrap_or(DEFAULT_PROFILE_GROWTH_PERCENT)
            .into()
    }

    /// The names of the optional passes that these settings turn off.
    pub(crate) fn skipped_passes(&self) -> Vec<&'static str> {
        let passes = ferrosol_opt::pass_names();
        passes.filter(|pass| self.skips_pass(pass)).collect()
    }

    /// The first reason why these settings cannot be followed, if there is any.
    pub(super) fn conflict(&self) -> Option<String> {
        let passes = self.passes.as_deref().unwrap_or_default();
        for name in passes {
            if !ferrosol_opt::pass_names().any(|known| known == name) {
                let known = ferrosol_opt::pass_names().collect::<Vec<_>>().join(", ");
                return Some(format!(
                    "There is no pass `{name}`. The passes are {known}."
                ));
            }
        }

        if self.profile_growth.is_some() && self.profile.is_none() {
            let text = "A budget for a profile's growth has no effect without a profile. Remove it, or \
                        give a profile.";
            return Some(text.to_owned());
        }
        let needs_optimizer = if !passes.is_empty() {
            Some("A list of passes")
        } else if self.profile.is_some() {
            Some("A profile")
        } else if self.effort == Some(Effort::High) {
            Some("High effort")
        } else {
            None
        };
        if let Some(setting) = needs_optimizer
            && !self.is_on()
        {
            return Some(format!(
                "{setting} has no effect while the optimizer is off. Remove it, or turn the \
                 optimizer on with `--optimize` or `optimizer.enabled`."
            ));
        }

        let steps = self.yul_steps()?;
        if let Err(reason) = check_steps(steps) {
            return Some(format!("The sequence of Yul steps is not valid: {reason}."));
        }
        if !self.runs_yul_optimizer() && steps.contains(char::is_alphabetic) {
            let text = "Yul steps have no effect while the Yul optimizer is off. Turn it on, or \
                        remove them.";
            return Some(text.to_owned());
        }
        None
    }

    /// A list of passes decides alone. Without one, solc's switches do.
    fn skips_pass(&self, pass: &str) -> bool {
        if let Some(listed) = &self.passes {
            return !listed.iter().any(|name| name == pass);
        }
        let Some(details) = &self.details else {
            return false;
        };
        let lacks_step = |step: char| self.yul_steps().is_some_and(|steps| !steps.contains(step));
        match pass {
            "inline" => {
                (lacks_step(FULL_INLINER) && lacks_step(EXPRESSION_INLINER))
                    || details.inliner == Some(false)
            }
            "specialize" => lacks_step(FUNCTION_SPECIALIZER),
            "dead-stores" => lacks_step(UNUSED_STORE_ELIMINATOR),
            "merge-functions" => {
                lacks_step(EQUIVALENT_FUNCTION_COMBINER) || details.deduplicate == Some(false)
            }
            "signatures" => lacks_step(UNUSED_FUNCTION_PARAMETER_PRUNER),
            _ => false,
        }
    }

    /// The sequence of Yul steps, if one is given.
    fn yul_steps(&self) -> Option<&str> {
        let yul_details = self.details.as_ref()?.yul_details.as_ref()?;
        yul_details.optimizer_steps.as_deref()
    }
}

/// Checks the syntax of a sequence of steps, which is letters and balanced brackets. One colon,
/// outside of all brackets, may start its cleanup part.
fn check_steps(steps: &str) -> Result<(), String> {
    if steps.matches(':').count() > 1 {
        return Err("it has more than one `:`".to_owned());
    }
    for part in steps.split(':') {
        let mut depth = 0_usize;
        for step in part.chars() {
            match step {
                '[' => depth += 1,
                ']' => depth = depth.checked_sub(1).ok_or("a `]` closes nothing")?,
                ' ' | '\n' => {}
                _ if STEP_LETTERS.contains(step) => {}
                _ => return Err(format!("there is no step `{}`", step.escape_debug())),
            }
        }
        if depth > 0 {
            return Err("a `[` is not closed".to_owned());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Optimizer;

    #[test]
    fn a_pass_is_skipped_when_all_its_steps_are_left_out() {
        let settings = json!({ "details": { "yulDetails": { "optimizerSteps": "eSvp" } } });
        let optimizer: Optimizer = serde_json::from_value(settings).unwrap();
        assert_eq!(optimizer.skipped_passes(), ["specialize"]);
    }

    #[test]
    fn what_coverage_tools_ask_for_leaves_the_optimizer_off() {
        let steps = |steps: &str| json!({ "stackAllocation": true, "optimizerSteps": steps });
        for (enabled, details, is_on) in [
            (
                false,
                json!({ "yul": true, "yulDetails": { "stackAllocation": true } }),
                false,
            ),
            (
                false,
                json!({ "yul": true, "yulDetails": steps("") }),
                false,
            ),
            (
                true,
                json!({ "cse": false, "yul": true, "yulDetails": steps("u") }),
                false,
            ),
            (
                true,
                json!({ "yul": true, "yulDetails": { "stackAllocation": true } }),
                true,
            ),
            (false, json!({ "yul": true }), true),
            (
                false,
                json!({ "cse": true, "yul": true, "yulDetails": steps("dhfo") }),
                true,
            ),
        ] {
            let settings = json!({ "enabled": enabled, "details": details });
            assert_eq!(
                serde_json::from_value::<Optimizer>(settings.clone())
                    .unwrap()
                    .is_on(),
                is_on,
                "{settings}"
            );
        }
    }
}
