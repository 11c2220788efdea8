//! Compiles an object again with other settings, where the first result has a fault that they can mend.

use std::sync::Arc;

use ferrosol_evm::{Assembly, Error};
use ferrosol_ir::{Counts, Data, Function, Module, ObjectId, Op, Program};
use ferrosol_opt::{PassSelection, Settings};
use ferrosol_source::{Diagnostic, ErrorType, Phase};
use oxc_index::IndexVec;
use rayon::prelude::*;

/// Code of more than this many times the size limit is not meant for a chain, or could not be made to fit.
const FAR_PAST: f32 = 1.4;
/// From most to fewest. As gas weighs less, the coldest code is the first to be made smaller.
const FEWER_RUNS: [u64; 5] = [200, 100, 50, 20, 5];

/// What a profile saves on code that never runs is spent on the rest. The emphasis is searched between these bounds.
const EMPHASES: [f32; 2] = [0.0625, 256.0];
const HALVINGS: usize = 7;

const MAX_TRAILER_BYTES: usize = 72;
/// The size of an object with all that it embeds. Contracts that create one another can double it at each step.
const MAX_OBJECT_BYTES: usize = 16 << 20;

pub(crate) struct Attempt {
    pub assembly: Assembly,
    /// Empty unless an output prints it.
    pub optimized: Module,
    pub settings: Settings,
}

/// Compiles a program, with less and less optimization if it has `verbatim` and is refused.
///
/// `verbatim` may use any memory, so code around it may have nowhere to spill. The optimizer keeps more values alive than
/// the source does, and that must not be why a program is refused.
pub(crate) fn despite_verbatim<T, E>(
    compile: impl Fn(Program, Settings) -> Result<T, E>,
    program: Program,
    settings: Settings,
) -> Result<T, E> {
    let has_verbatim = |function: &Function| {
        function
            .placed_insts()
            .any(|inst| matches!(inst.op, Op::Verbatim(_)))
    };
    if !settings.optimize || !program.functions.iter().any(has_verbatim) {
        return compile(program, settings);
    }
    let sparing = Settings {
        spares_stack: true,
        ..settings.clone()
    };
    let without_passes = Settings {
        passes: PassSelection::only(&[] as &[&str]),
        ..settings.clone()
    };
    let unoptimized = Settings {
        optimize: false,
        ..settings.clone()
    };
    compile(program.clone(), settings)
        .or_else(|_| compile(program.clone(), sparing))
        .or_else(|_| compile(program.clone(), without_passes))
        .or_else(|_| compile(program.clone(), unoptimized))
}

pub(crate) fn best(
    attempt: impl Fn(&Settings) -> Result<Attempt, Error>,
    settings: &Settings,
) -> Result<Attempt, Error> {
    let first = attempt(settings)?;
    // Shifting memory costs at every access, which is more than any inlining saves.
    if settings.optimize
        && first.assembly.is_shifted()
        && is_near(first.assembly.code_size() / 2, settings)
    {
        let second = attempt(&Settings {
            spares_stack: true,
            ..settings.clone()
        })?;
        if !second.assembly.is_shifted() {
            return Ok(second);
        }
    }
    Ok(first)
}

/// The code that follows a profile with the most emphasis on gas, and is no larger than `current`.
pub(crate) fn profiled(
    attempt: impl Fn(&Settings) -> Result<Attempt, Error>,
    current: &Attempt,
    counts: Arc<Counts>,
    program: &Program,
) -> Option<Attempt> {
    let size = |attempt: &Attempt| attempt.assembly.exact_code_size(&program.blobs);
    let with = |emphasis| {
        best(
            &attempt,
            &Settings {
                counts: Some(counts.clone()),
                emphasis,
                ..current.settings.clone()
            },
        )
        .ok()
    };
    let [mut low, mut high] = EMPHASES;
    let mut fitting = None;
    for _ in 0..HALVINGS {
        // The geometric mean. Unlike a power, a square root is rounded alike on every platform.
        let middle = (low * high).sqrt();
        match with(middle).filter(|found| size(found) <= size(current)) {
            Some(found) => (low, fitting) = (middle, Some(found)),
            None => high = middle,
        }
    }
    fitting
}

fn is_near(size: usize, settings: &Settings) -> bool {
    size as f32 <= FAR_PAST * settings.evm_version.code_size_limit() as f32
}

/// Replaces each piece of runtime code that is just too large. What it embeds is fitted first, and never for its sake.
/// Fills in the `sizes` that are not known, or fails at the first object that is too large to link.
pub(crate) fn fit_all(
    program: &Program,
    chosen: &mut IndexVec<ObjectId, Attempt>,
    sizes: &mut IndexVec<ObjectId, Option<usize>>,
    attempt: impl Fn(ObjectId, &Settings) -> Result<Attempt, Error> + Sync,
    settings: &Settings,
) -> Result<(), Diagnostic> {
    loop {
        let size_of = |data: Data| match data {
            Data::Object(id) => sizes[id],
            Data::Blob(id) => Some(program.blobs[id].len()),
        };
        let with_data = |id: ObjectId| {
            Some((
                id,
                MAX_TRAILER_BYTES
                    + chosen[id]
                        .assembly
                        .data()
                        .map(size_of)
                        .sum::<Option<usize>>()?,
            ))
        };
        let ready: Vec<(ObjectId, usize)> = chosen
            .indices()
            .filter(|&id| sizes[id].is_none())
            .filter_map(with_data)
            .collect();
        if ready.is_empty() {
            return Ok(());
        }
        let fit = |&(id, other_bytes): &(ObjectId, usize)| {
            (!program.objects[id].is_creation).then(|| {
                fitting(
                    |settings| attempt(id, settings),
                    settings,
                    program,
                    &chosen[id].assembly,
                    other_bytes,
                )
            })?
        };
        let fitted: Vec<Option<Attempt>> = ready.par_iter().with_max_len(1).map(fit).collect();
        for ((id, other_bytes), fitted) in ready.into_iter().zip(fitted) {
            for fitted in fitted {
                chosen[id] = fitted;
            }
            let size = chosen[id].assembly.code_size() + other_bytes;
            if size > MAX_OBJECT_BYTES {
                return Err(too_large(program, id));
            }
            sizes[id] = Some(size);
        }
    }
}

fn too_large(program: &Program, id: ObjectId) -> Diagnostic {
    let message = format!(
        "This code, with all that it embeds, is past the limit of {} MiB. Both the constructor and the functions of a \
         contract hold a copy of each contract that they create. Deploy those separately, and pass their addresses.",
        MAX_OBJECT_BYTES >> 20
    );
    let span = program.functions[program.objects[id].entry].span;
    Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::Compiler, span, message)
}

/// The fastest code that keeps to the size limit, if `current` is just past it. `other_bytes` follow the code.
fn fitting(
    attempt: impl Fn(&Settings) -> Result<Attempt, Error>,
    settings: &Settings,
    program: &Program,
    current: &Assembly,
    other_bytes: usize,
) -> Option<Attempt> {
    // The quick estimate takes two bytes for every address, and so may be too high.
    let is_within = |size: usize| size + other_bytes <= settings.evm_version.code_size_limit();
    let fits = |assembly: &Assembly| {
        is_within(assembly.code_size()) || is_within(assembly.exact_code_size(&program.blobs))
    };
    let with = |runs: u64| {
        best(
            &attempt,
            &Settings {
                runs,
                ..settings.clone()
            },
        )
        .ok()
        .filter(|it| fits(&it.assembly))
    };
    (settings.optimize && is_near(current.code_size() + other_bytes, settings) && !fits(current))
        .then_some(())?;
    let smallest = with(1)?;
    FEWER_RUNS
        .into_iter()
        .filter(|&runs| runs < settings.runs)
        .find_map(with)
        .or(Some(smallest))
}
