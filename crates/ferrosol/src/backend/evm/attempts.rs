//! Compiles one object with given settings, as often as a [search](super::search) asks for it.
//!
//! Every attempt is a correct compilation, so the choice between attempts affects only size and gas.

use ferrosol_evm::{Error, ObjectAssembly};
use ferrosol_ir::tuning::passes::inline::CAUTIOUS_STACK_HEIGHT;
use ferrosol_ir::tuning::search::MAX_OVERSIZE_FACTOR;
use ferrosol_ir::{Builder, Function, Module, ObjectId};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::Span;
use oxc_index::index_vec;

use super::{add_to_cache, assemble, find_in_cache};
use crate::backend::PreparedProgram;
use crate::input::{Artifact, Machine};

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

        let less_inlining = OptimizerSettings {
            max_stack_height: CAUTIOUS_STACK_HEIGHT,
            ..settings.clone()
        };
        let least_pressure = OptimizerSettings {
            conserves_stack: true,
            ..settings.clone()
        };
        for retry in [less_inlining, least_pressure] {
            let attempt = self.compile_once(&retry)?;
            if !attempt.assembly.is_shifted() {
                return Ok(attempt);
            }
        }
        Ok(first)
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

    /// The size of the attempt's own instructions.
    pub(super) fn exact_size(&self, attempt: &Attempt) -> usize {
        attempt
            .assembly
            .exact_code_size(&self.prepared.program.blobs)
    }

    /// Whether the attempt's own instructions take at most `max_size` bytes.
    pub(super) fn fits(&self, attempt: &Attempt, max_size: usize) -> bool {
        // The quick estimate takes two bytes for every address, and so may be too high.
        attempt.assembly.estimated_code_size() <= max_size || self.exact_size(attempt) <= max_size
    }
}

/// Whether code of this size is within the limit, or near enough that it might be brought there.
pub(super) fn is_deployable_size(size: usize, settings: &OptimizerSettings) -> bool {
    size as f32 <= MAX_OVERSIZE_FACTOR * settings.evm_version.code_size_limit() as f32
}
