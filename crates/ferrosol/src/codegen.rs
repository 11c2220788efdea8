//! Takes a lowered program, from any language, through the optimizer and the target's back end.

use ferrosol_ir::tuning::search::{
    HIGH_EFFORT_GROWTH, MAX_HIGH_EFFORT_RUNS, MAX_NORMAL_RUNS, MAX_OFF_CHAIN_RUNS, NORMAL_GROWTH,
};
use ferrosol_ir::{Function, Module, ObjectId, Op, Program};
use ferrosol_opt::{OptimizerSettings, PassSelection};
use ferrosol_source::Diagnostic;
use oxc_index::IndexVec;
use rayon::prelude::*;

use crate::backend::evm::EvmBackend;
use crate::backend::survey::survey;
use crate::backend::wasm::WasmBackend;
use crate::backend::{
    Backend, BackendJob, CodeContext, CodeObjects, EarlierResults, OptimizedObjects, Preparation,
    PreparedProgram,
};
use crate::cache::BuildCache;
use crate::describer::Describer;
use crate::input::{Artifact, Effort, Machine};
use crate::session::Session;

/// A program that is ready to give its outputs.
pub(crate) struct CompiledProgram {
    /// The program after the passes that all objects share, or before them if the cache was used.
    pub program: Program,
    pub optimized: OptimizedObjects,
    pub backend: Box<dyn Backend>,
    /// The optimizer's settings, before the back end has changed them for any object.
    pub settings: OptimizerSettings,
    /// Warnings of the functions that are not inlined although their tags ask for it.
    pub warnings: Vec<Diagnostic>,
    /// The program before any pass. It is kept only for the output `explanation`.
    pub lowered: Option<Program>,
    /// Each object's word-level IR without optimization. It is made only for the output `ir`.
    pub unoptimized: IndexVec<ObjectId, Module>,
}

impl CompiledProgram {
    /// What [`CompiledProgram::backend`] needs to make outputs.
    pub(crate) fn context<'c>(
        &'c self,
        session: &'c Session,
        describer: &'c dyn Describer,
    ) -> CodeContext<'c> {
        CodeContext {
            session,
            program: &self.program,
            optimized: &self.optimized,
            describer,
        }
    }
}

/// Compiles all objects of a program, or returns the first error.
pub(crate) fn compile(
    session: &Session,
    program: Program,
    contracts: &[CodeObjects],
    earlier: EarlierResults,
) -> Result<CompiledProgram, Diagnostic> {
    let settings = optimizer_settings(session);
    session
        .options()
        .progress
        .add_to_total(program.objects.len());
    if !settings.optimize || !program.functions.iter().any(has_verbatim) {
        return compile_once(session, program, settings, contracts, &earlier);
    }

    // `verbatim` may use any memory, so the code around it may have nowhere to spill. The optimizer
    // keeps more values alive than the source does, and that must not be why a program is rejected.
    // So the program is compiled with less and less optimization, until it is accepted.
    let low_stack_pressure = OptimizerSettings {
        conserves_stack: true,
        ..settings.clone()
    };
    let without_passes = OptimizerSettings {
        passes: PassSelection::only(&[] as &[&str]),
        ..settings.clone()
    };
    let unoptimized = OptimizerSettings {
        optimize: false,
        ..settings.clone()
    };
    for settings in [settings, low_stack_pressure, without_passes] {
        if let Ok(compiled) = compile_once(session, program.clone(), settings, contracts, &earlier)
        {
            return Ok(compiled);
        }
    }
    compile_once(session, program, unoptimized, contracts, &earlier)
}

fn optimizer_settings(session: &Session) -> OptimizerSettings {
    let optimizer = &session.settings().optimizer;
    // The cost model knows the prices of the EVM only, and only there is the size held to a limit.
    let effort = optimizer.effort.unwrap_or_default();
    let (max_runs, max_growth) = match (session.settings().target, effort) {
        (Machine::Evm, Effort::Normal) => (MAX_NORMAL_RUNS, NORMAL_GROWTH),
        (Machine::Evm, Effort::High) => (MAX_HIGH_EFFORT_RUNS, HIGH_EFFORT_GROWTH),
        (Machine::Ewasm | Machine::Stylus, _) => (MAX_OFF_CHAIN_RUNS, NORMAL_GROWTH),
    };
    OptimizerSettings {
        optimize: optimizer.is_on(),
        runs: optimizer.runs.min(max_runs),
        max_growth,
        evm_version: session.target.evm_version,
        verify: session.options().verify,
        differential_runs: session.options().trial_runs,
        passes: PassSelection::without(&optimizer.skipped_passes()),
        ..OptimizerSettings::default()
    }
}

fn has_verbatim(function: &Function) -> bool {
    let mut insts = function.placed_insts();
    insts.any(|inst| matches!(inst.op, Op::Verbatim(_)))
}

fn compile_once(
    session: &Session,
    mut program: Program,
    settings: OptimizerSettings,
    contracts: &[CodeObjects],
    earlier: &EarlierResults,
) -> Result<CompiledProgram, Diagnostic> {
    let warnings = ferrosol_opt::check_forced_inlining(&program, &settings)?;

    // The passes work in place, so the outputs that show an earlier stage need copies.
    let selected = session.selected_anywhere;
    let copy_for = |artifact| selected.contains(artifact).then(|| program.clone());
    let copy_for_ir = copy_for(Artifact::Ir);
    let lowered = copy_for(Artifact::Explanation);

    let surveys = session.monitor.run_parallel(|| survey(&program));
    let generate_code = |program: &Program, preparation: Preparation<'_>| {
        let job = BackendJob {
            prepared: PreparedProgram {
                session,
                program,
                preparation,
            },
            settings: &settings,
            surveys: &surveys,
            earlier,
            contracts,
            only: None,
        };
        match session.settings().target {
            Machine::Evm => run_backend::<EvmBackend>(&job),
            Machine::Ewasm | Machine::Stylus => run_backend::<WasmBackend>(&job),
        }
    };
    let (backend, optimized) = if let Some(cache) = BuildCache::open(session, &program, &settings) {
        let generated = generate_code(&program, Preparation::OnDemand(&cache));
        cache.save();
        generated?
    } else {
        let shared = ferrosol_opt::prepare(&mut program, &settings, &session.monitor);
        generate_code(&program, Preparation::InPlace(&shared))?
    };

    let unoptimized = match copy_for_ir {
        Some(program) => unoptimized_modules(session, program, &settings),
        None => IndexVec::new(),
    };
    Ok(CompiledProgram {
        program,
        optimized,
        backend,
        settings,
        warnings,
        lowered,
        unoptimized,
    })
}

fn run_backend<B: Backend + 'static>(
    job: &BackendJob,
) -> Result<(Box<dyn Backend>, OptimizedObjects), Diagnostic> {
    let (backend, optimized) = B::compile(job)?;
    Ok((Box::new(backend), optimized))
}

/// Brings each object of a lowered program to the word level, with no optional pass.
fn unoptimized_modules(
    session: &Session,
    mut program: Program,
    settings: &OptimizerSettings,
) -> IndexVec<ObjectId, Module> {
    let settings = OptimizerSettings {
        optimize: false,
        ..settings.clone()
    };
    let shared = ferrosol_opt::prepare(&mut program, &settings, &session.monitor);
    let prepared = PreparedProgram {
        session,
        program: &program,
        preparation: Preparation::InPlace(&shared),
    };
    let modules = (0..program.objects.len())
        .into_par_iter()
        .map(|index| prepared.optimize(ObjectId::new(index), &settings));
    IndexVec::from_vec(session.monitor.run_parallel(|| modules.collect()))
}
