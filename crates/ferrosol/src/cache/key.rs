//! The keys of objects and of attempts.
//!
//! The code of an attempt is a function of the compiler, the settings, the object's own fields, and
//! the lowered functions that its entry reaches. A key covers all of these, apart from the numbers
//! of externals. In their place it has all that a pass can learn from an external:
//!
//! | External | What the key holds |
//! |---|---|
//! | Any | Which uses refer to the same one |
//! | A callee | Its content, and in turn its externals |
//! | A blob | Its bytes |
//! | A symbol | Its name |
//! | An object | Whether it is the object itself. Only the linker looks into other objects |
//! | A span | How it lies relative to the other spans: see [`super::spans`] |
//!
//! No pass may depend on the order of ids, since that already varies with the timing of threads.

use ferrosol_ir::{External, Externals, FuncId, Function, Monitor, Object, ObjectId, Program};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::Span;
use oxc_index::IndexVec;
use rayon::prelude::*;

use super::digest::Digest;
use super::spans::SpanDetail;
use crate::services::CacheKey;

/// The hashes of the functions of a lowered program, which the keys of its objects share.
pub(super) struct ProgramContent<'p> {
    program: &'p Program,
    functions: IndexVec<FuncId, FunctionContent>,
}

struct FunctionContent {
    digest: CacheKey,
    externals: Vec<External>,
}

/// The name of an object's entry, with the table that relocates its code.
pub(super) struct ObjectKey {
    pub digest: CacheKey,
    pub externals: Externals,
    /// How much `digest` says about the spans.
    span_detail: SpanDetail,
}

impl<'p> ProgramContent<'p> {
    pub(super) fn new(program: &'p Program, monitor: &Monitor) -> Self {
        let hash = |function: &Function| {
            monitor.run("cache", &function.name, || FunctionContent::of(function))
        };
        let functions = program.functions.raw.par_iter().map(hash).collect();
        ProgramContent {
            program,
            functions: IndexVec::from_vec(functions),
        }
    }

    /// The key of an object whose functions are prepared with `settings`.
    pub(super) fn object_key(
        &self,
        id: ObjectId,
        compiler_id: u128,
        settings: &OptimizerSettings,
    ) -> ObjectKey {
        let Program {
            functions: _,
            objects,
            blobs,
            symbols,
        } = self.program;
        let Object {
            name,
            entry,
            is_creation,
            heap_base,
            pinned,
        } = &objects[id];

        let mut digest = Digest::default();
        digest.add((compiler_id, name, is_creation, heap_base, pinned.len()));
        digest.add_settings(settings);

        // Passes may erase a span, so the table always has the one that stands for none.
        let mut externals = Externals::from_iter([
            External::Object(id),
            External::Span(Span::NONE),
            External::Function(*entry),
        ]);
        for &data in pinned {
            digest.add(externals.insert_full(data.into()).0);
        }

        // The table is also the queue of a breadth-first search through the calls.
        let mut next = 0;
        while let Some(&external) = externals.get_index(next) {
            next += 1;
            digest.add(std::mem::discriminant(&external));
            match external {
                External::Function(id) => {
                    let function = &self.functions[id];
                    digest.add(function.digest);
                    for &used in &function.externals {
                        digest.add(externals.insert_full(used).0);
                    }
                }
                External::Blob(id) => digest.add(&blobs[id]),
                External::Symbol(id) => digest.add(&symbols[id]),
                External::Span(_) | External::Local(_) | External::Object(_) => {}
            }
        }

        let span_detail = SpanDetail::read_with(settings);
        span_detail.describe(&spans_of(&externals), &mut digest);
        ObjectKey {
            digest: digest.into_key(),
            externals,
            span_detail,
        }
    }
}

impl FunctionContent {
    fn of(function: &Function) -> FunctionContent {
        let mut digest = Digest::default();
        let externals = function.hash_content(&mut digest);
        FunctionContent {
            digest: digest.into_key(),
            externals: externals.into_iter().collect(),
        }
    }
}

impl ObjectKey {
    /// Tells an attempt from the others in the object's entry.
    pub(super) fn attempt_key(
        &self,
        settings: &OptimizerSettings,
        options: &ferrosol_evm::Options,
    ) -> CacheKey {
        let mut digest = Digest::default();
        digest.add_settings(settings);
        digest.add_settings(options);
        let span_detail = SpanDetail::read_with(settings);
        if span_detail > self.span_detail {
            span_detail.describe(&spans_of(&self.externals), &mut digest);
        }
        digest.into_key()
    }
}

/// The spans that stand for source text, in the order of the table.
fn spans_of(externals: &Externals) -> Vec<Span> {
    let mut spans = Vec::with_capacity(externals.len());
    for &external in externals {
        if let External::Span(span) = external
            && span != Span::NONE
        {
            spans.push(span);
        }
    }
    spans
}
