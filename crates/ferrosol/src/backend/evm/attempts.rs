//! Searches for the optimizer's settings for one object, by compiling it several times.
//!
//! The optimizer works on IR and can only estimate the final code. Three things show only once an
//! object has been assembled, and each of them starts a search over whole compilations, which is
//! known as iterative compilation:
//!
//! - Spilling has forced the back end to shift all of memory. [`ObjectCompiler::compile`] then
//!   tries once more, without the passes that raise the stack pressure.
//! - The runtime code is somewhat past the size limit. [`ObjectCompiler::shrink_to_fit`] lowers
//!   `runs`, the weight of gas against size, until the code fits.
//! - The object has a profile. [`ObjectCompiler::apply_profile`] bisects for the greatest weight of
//!   the hot code that does not make the object larger.
//!
//! Every attempt is a correct compilation, so a search can only affect size and gas. The steps of
//! each search are fixed, so its result is reproducible.
//!
//! This is how an object could be fitted to a limit of 24,576 bytes:
//!
//! ```text
//! runs   bytes
//! 1000   26,000   As requested. It is too large, but by less than 40%.
//!    1   23,000   The smallest code fits, so the search is worthwhile.
//!  200   25,100   Too large.
//!  100   24,400   The first that fits is taken. 50, 20 and 5 are not tried.
//! ```

use std::sync::Arc;

use ferrosol_evm::{Error, ObjectAssembly};
use ferrosol_ir::{Builder, Function, Module, ObjectId, ProfileCounts};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::Span;
use oxc_index::index_vec;

use super::{add_to_cache, assemble, find_in_cache};
use crate::backend::PreparedProgram;
use crate::input::{Artifact, Machine};

/// Code of more than this many times the size limit is not meant for a chain, as with test
/// contracts, or could not be made to fit. No time is spent on improving it.
const MAX_OVERSIZE_FACTOR: f32 = 1.4;

/// The values of `runs` that are tried for code that is too large, from the fastest code to the
/// smallest. As gas weighs less, the coldest code is the first to be made smaller.
const FALLBACK_RUNS: [u64; 5] = [200, 100, 50, 20, 5];
/// The value of `runs` that gives the smallest code.
const MIN_RUNS: u64 = 1;

/// The bounds of the search for the factor by which the gas of profiled code weighs more.
const MIN_PROFILE_WEIGHT: f32 = 0.0625;
const MAX_PROFILE_WEIGHT: f32 = 256.0;
/// The number of bisections, which narrow the weight down to a factor of 1.07.
const PROFILE_SEARCH_STEPS: usize = 7;

/// One compilation of an object.
pub(super) struct Attempt {
    pub assembly: ObjectAssembly,
    /// The optimized IR. It is empty unless an output or another back end needs it.
    pub module: Module,
    pub settings: OptimizerSettings,
}

/// Compiles one object, as often as a search needs.
pub(super) struct ObjectCompiler<'p> {
    pub prepared: PreparedProgram<'p>,
    pub id: ObjectId,
}

impl ObjectCompiler<'_> {
    /// Compiles the object, and avoids shifting its memory if it can. A shift costs gas at every
    /// access to memory, which is more than any inlining saves.
    pub(super) fn compile(&self, settings: &OptimizerSettings) -> Result<Attempt, Error> {
        let first = self.compile_once(settings)?;
        // The shift itself adds code, so only half of the size is held against the object.
        let is_worth_retrying = settings.optimize
            && first.assembly.is_shifted()
            && is_deployable_size(first.assembly.estimated_code_size() / 2, settings);
        if !is_worth_retrying {
            return Ok(first);
        }

        let second = self.compile_once(&OptimizerSettings {
            conserves_stack: true,
            ..settings.clone()
        })?;
        if second.assembly.is_shifted() {
            Ok(first)
        } else {
            Ok(second)
        }
    }

    /// Finds the fastest code that keeps to the size limit together with the `data_bytes` that
    /// follow it. Returns `None` if `current` fits already, or if the object cannot be made to fit.
    pub(super) fn shrink_to_fit(
        &self,
        current: &ObjectAssembly,
        data_bytes: usize,
        settings: &OptimizerSettings,
    ) -> Option<Attempt> {
        let limit = settings.evm_version.code_size_limit();
        // The quick estimate takes two bytes for every address, and so may be too high.
        let fits = |assembly: &ObjectAssembly| {
            assembly.estimated_code_size() + data_bytes <= limit
                || self.exact_size(assembly) + data_bytes <= limit
        };
        if !settings.optimize
            || !is_deployable_size(current.estimated_code_size() + data_bytes, settings)
            || fits(current)
        {
            return None;
        }

        let fit_with = |runs: u64| {
            let settings = OptimizerSettings {
                runs,
                ..settings.clone()
            };
            let attempt = self.compile(&settings).ok()?;
            fits(&attempt.assembly).then_some(attempt)
        };
        let smallest = fit_with(MIN_RUNS)?;
        let faster = FALLBACK_RUNS
            .into_iter()
            .filter(|&runs| runs < settings.runs)
            .find_map(fit_with);
        Some(faster.unwrap_or(smallest))
    }

    /// Finds the code that follows a profile with the greatest weight on gas, and is no larger than
    /// `current`. The bytes that are saved on code that never runs are thus spent on the rest.
    pub(super) fn apply_profile(
        &self,
        current: &Attempt,
        counts: &Arc<ProfileCounts>,
    ) -> Option<Attempt> {
        let max_size = self.exact_size(&current.assembly);
        let mut low = MIN_PROFILE_WEIGHT;
        let mut high = MAX_PROFILE_WEIGHT;
        let mut best = None;
        for _ in 0..PROFILE_SEARCH_STEPS {
            // This is the geometric mean. Unlike a power, a square root is rounded alike on every
            // platform.
            let weight = (low * high).sqrt();
            let settings = OptimizerSettings {
                counts: Some(counts.clone()),
                profile_weight: weight,
                ..current.settings.clone()
            };
            match self.compile(&settings) {
                Ok(attempt) if self.exact_size(&attempt.assembly) <= max_size => {
                    low = weight;
                    best = Some(attempt);
                }
                _ => high = weight,
            }
        }
        best
    }

    /// Gives the object code that does nothing, because its EVM code is not wanted.
    pub(super) fn compile_empty(&self, settings: &OptimizerSettings) -> Result<Attempt, Error> {
        let mut builder = Builder::new(Function::new("empty", Span::NONE, 0, 0));
        builder.ret(&[]);
        let functions = index_vec![builder.finish()];
        self.assemble(Module { functions }, settings)
    }

    fn compile_once(&self, settings: &OptimizerSettings) -> Result<Attempt, Error> {
        if let Some(assembly) = find_in_cache(self.prepared, self.id, settings) {
            return Ok(Attempt {
                assembly,
                module: Module::default(),
                settings: settings.clone(),
            });
        }
        let attempt = self.assemble(self.prepared.optimize(self.id, settings), settings)?;
        add_to_cache(self.prepared, self.id, settings, &attempt.assembly);
        Ok(attempt)
    }

    fn assemble(&self, module: Module, settings: &OptimizerSettings) -> Result<Attempt, Error> {
        let session = self.prepared.session;

        // The assembler consumes the IR, and a copy is too expensive to make for nothing.
        let is_needed_later = session.selected_anywhere.contains(Artifact::Ssa)
            || session.selected_anywhere.contains(Artifact::IrOptimized)
            || session.settings().target != Machine::Evm;
        let kept_module = if is_needed_later {
            module.clone()
        } else {
            Module::default()
        };

        Ok(Attempt {
            assembly: assemble(session, self.prepared.program, self.id, module, settings)?,
            module: kept_module,
            settings: settings.clone(),
        })
    }

    fn exact_size(&self, assembly: &ObjectAssembly) -> usize {
        assembly.exact_code_size(&self.prepared.program.blobs)
    }
}

/// Whether code of this size is within the limit, or near enough that it might be brought there.
fn is_deployable_size(size: usize, settings: &OptimizerSettings) -> bool {
    size as f32 <= MAX_OVERSIZE_FACTOR * settings.evm_version.code_size_limit() as f32
}
