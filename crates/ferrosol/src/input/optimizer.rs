//! `settings.optimizer`. solc's switches for its steps are accepted, and turn off the pass that does the same work.

use serde::{Deserialize, Serialize};

/// The letters that name solc's Yul steps. Only older releases have `R`.
const STEP_LETTERS: &str = "acdefghijlmnoprstuvxCDEFILMORSTUV";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object of optimizer settings"
)]
pub struct Optimizer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<OptimizerDetails>,
    pub enabled: bool,
    /// ferrosol's own: LLVM's passes for a Wasm target. By default `runs` chooses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub llvm: Option<ferrosol_wasm::Pipeline>,
    /// ferrosol's own: the optional passes that run. By default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<String>>,
    /// ferrosol's own. It is written out as its hash.
    #[serde(
        skip_serializing_if = "Option::is_none",
        serialize_with = "super::profile::as_hash"
    )]
    pub profile: Option<super::Profile>,
    /// How often the deployed code is expected to be called.
    pub runs: u64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of optimizer details"
)]
pub struct OptimizerDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant_optimizer: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cse: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduplicate: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inliner: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jumpdest_remover: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order_literals: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peephole: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simple_counter_for_loop_unchecked_increment: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yul: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yul_details: Option<YulDetails>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of Yul optimizer details"
)]
pub struct YulDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimizer_steps: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_allocation: Option<bool>,
}

impl Default for Optimizer {
    fn default() -> Optimizer {
        Optimizer {
            details: None,
            enabled: false,
            llvm: None,
            passes: None,
            profile: None,
            runs: 200,
        }
    }
}

impl Optimizer {
    /// Whether solc's Yul optimizer would run, which rules out `msize`.
    pub(crate) fn covers_assembly(&self) -> bool {
        self.details
            .as_ref()
            .and_then(|details| details.yul)
            .unwrap_or(self.enabled)
    }

    /// The first reason why these settings cannot be followed.
    pub(super) fn conflict(&self) -> Option<String> {
        let passes = self.passes.as_deref().unwrap_or_default();
        if let Some(name) = passes
            .iter()
            .find(|name| !ferrosol_opt::pass_names().any(|known| known == *name))
        {
            let known = ferrosol_opt::pass_names().collect::<Vec<_>>().join(", ");
            return Some(format!(
                "There is no pass `{name}`. The passes are {known}."
            ));
        }
        if !self.is_on() && (!passes.is_empty() || self.profile.is_some()) {
            let setting = if passes.is_empty() {
                "A profile"
            } else {
                "A list of passes"
            };
            return Some(format!(
                "{setting} has no effect while the optimizer is off. Remove it, or turn the optimizer on with \
                 `--optimize` or `optimizer.enabled`."
            ));
        }
        let steps = self
            .details
            .as_ref()?
            .yul_details
            .as_ref()?
            .optimizer_steps
            .as_deref()?;
        if let Err(reason) = check_steps(steps) {
            return Some(format!("The sequence of Yul steps is not valid: {reason}."));
        }
        if !self.covers_assembly() && steps.contains(char::is_alphabetic) {
            let text = "Yul steps have no effect while the Yul optimizer is off. Turn it on, or remove them.";
            return Some(text.to_owned());
        }
        None
    }

    pub(crate) fn skipped_passes(&self) -> Vec<&'static str> {
        let details = self.details.clone().unwrap_or_default();
        let steps = details.yul_details.and_then(|yul| yul.optimizer_steps);
        let lacks = |letters: &[char]| steps.as_ref().is_some_and(|steps| !steps.contains(letters));
        let is_skipped = |pass: &&str| match (*pass, &self.passes) {
            (_, Some(listed)) => !listed.iter().any(|name| name == pass),
            ("inline", _) => lacks(&['i', 'e']) || details.inliner == Some(false),
            ("specialize", _) => lacks(&['F']),
            ("dead-stores", _) => lacks(&['S']),
            ("merge-functions", _) => lacks(&['v']) || details.deduplicate == Some(false),
            ("signatures", _) => lacks(&['p']),
            _ => false,
        };
        ferrosol_opt::pass_names().filter(is_skipped).collect()
    }

    /// Coverage tools need code that follows the source, and ask for as little of solc's optimizer as gets them past
    /// "stack too deep": every step off, or without `enabled` only the allocation of the stack.
    pub(crate) fn is_on(&self) -> bool {
        let Some(details) = &self.details else {
            return self.enabled;
        };
        let yul = details.yul_details.clone().unwrap_or_default();
        let has_no_steps = matches!(yul.optimizer_steps.as_deref(), Some("" | ":" | "u" | "u:"));
        if self.enabled {
            return details.cse != Some(false) || (self.covers_assembly() && !has_no_steps);
        }
        let is_for_the_stack = match details.cse {
            Some(cse) => !cse && (has_no_steps || yul.optimizer_steps.is_none()),
            None => {
                has_no_steps
                    || (yul.stack_allocation == Some(true) && yul.optimizer_steps.is_none())
            }
        };
        self.covers_assembly() && !is_for_the_stack
    }
}

/// A sequence is letters and balanced brackets. One colon, outside of all brackets, may start its cleanup part.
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
