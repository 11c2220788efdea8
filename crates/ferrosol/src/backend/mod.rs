//! The interface between the driver and the code generator for a target.
//!
//! A back end works in two phases. [`Backend::compile`] runs once for the whole program, and
//! settles the optimized IR of each object. The other methods then answer questions about one
//! contract at a time, from many threads. What only some outputs need, such as linking or a run of
//! LLVM, is done when it is first asked for, and is kept.

pub(crate) mod evm;
pub(crate) mod survey;
pub(crate) mod wasm;

use std::borrow::Cow;
use std::sync::Arc;

use ferrosol_artifacts::Json;
use ferrosol_cost::Unit;
use ferrosol_evm::Bytecode;
use ferrosol_ir::{Module, ObjectId, ProfileCounts, Program};
use ferrosol_opt::{InlineChoice, OptimizerSettings};
use ferrosol_source::{Diagnostic, Span};
use oxc_index::IndexVec;
use rustc_hash::FxHashSet;

use self::evm::EvmBackend;
use crate::cache::BuildCache;
use crate::describer::Describer;
use crate::input::Artifact;
use crate::session::Session;

/// A code generator, with the code that it has made for one program.
pub(crate) trait Backend: Sync {
    /// Finishes the optimization of every object. This is the back end's task, because it may
    /// optimize an object again with other settings when it sees the resulting code.
    fn compile(job: &BackendJob) -> Result<(Self, OptimizedObjects), Diagnostic>
    where
        Self: Sized;

    /// Makes an output that describes the target's code. Returns `None` for any other output. An
    /// error without a span is about the contract as a whole.
    fn artifact(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        artifact: Artifact,
    ) -> Result<Option<Json>, Diagnostic>;

    /// What the gas analysis reads to find the costs of a contract.
    fn gas_model<'m>(
        &'m self,
        context: CodeContext<'m>,
        creation: ObjectId,
        runtime: ObjectId,
    ) -> Result<GasModel<'m>, Diagnostic>;

    /// Warns at `span` of code that is too large for a chain. It is called after the contract's
    /// outputs have been made.
    fn size_warnings(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        span: Span,
    ) -> Vec<Diagnostic>;

    /// Gives access to what only the EVM has: the explorer and solc's gas estimates.
    fn as_evm(&self) -> Option<&EvmBackend> {
        None
    }
}

/// A program whose objects are ready to be optimized one by one.
#[derive(Clone, Copy)]
pub(crate) struct PreparedProgram<'p> {
    pub session: &'p Session<'p>,
    /// Its functions are as [`Preparation`] says, so they must not decide anything about the code.
    pub program: &'p Program,
    pub preparation: Preparation<'p>,
}

/// Where the functions are that have been through the passes that all objects share.
#[derive(Clone, Copy)]
pub(crate) enum Preparation<'p> {
    /// They are the program's own, and this is what the passes have found out about them.
    InPlace(&'p ferrosol_opt::PreparedSummaries),
    /// The program is still as it was lowered. The cache prepares copies for the objects that it
    /// does not have.
    OnDemand(&'p BuildCache<'p>),
}

impl<'p> PreparedProgram<'p> {
    /// Runs the remaining passes on a copy of one object's functions.
    pub(crate) fn optimize(&self, id: ObjectId, settings: &OptimizerSettings) -> Module {
        let (program, shared) = self.functions_of(id);
        ferrosol_opt::finish(program, shared, id, settings, &self.session.monitor)
    }

    /// A program in which the functions of this object are prepared, with their summaries.
    fn functions_of(&self, id: ObjectId) -> (&'p Program, &'p ferrosol_opt::PreparedSummaries) {
        match self.preparation {
            Preparation::InPlace(shared) => (self.program, shared),
            Preparation::OnDemand(cache) => cache.prepared_part_with(id),
        }
    }

    /// Lists the inlining decisions that [`PreparedProgram::optimize`] makes by estimates.
    pub(crate) fn inline_choices(
        &self,
        id: ObjectId,
        settings: &OptimizerSettings,
    ) -> Vec<InlineChoice> {
        let (program, shared) = self.functions_of(id);
        ferrosol_opt::inline_choices(program, shared, id, settings, &self.session.monitor)
    }
}

/// The input of [`Backend::compile`].
#[derive(Clone, Copy)]
pub(crate) struct BackendJob<'j> {
    pub prepared: PreparedProgram<'j>,
    /// The optimizer's settings, as the request gives them.
    pub settings: &'j OptimizerSettings,
    pub surveys: &'j IndexVec<ObjectId, survey::ObjectSurvey>,
    pub earlier: &'j EarlierResults,
    /// The objects of each contract that outputs may be asked of.
    pub contracts: &'j [CodeObjects],
    /// If this is set, all other objects get empty code.
    pub only: Option<&'j FxHashSet<ObjectId>>,
}

impl BackendJob<'_> {
    pub(crate) fn wants(&self, id: ObjectId) -> bool {
        self.only.is_none_or(|wanted| wanted.contains(&id))
    }
}

/// What is known of some objects from earlier runs.
#[derive(Default)]
pub(crate) struct EarlierResults {
    /// The execution counts of the objects that have a profile.
    pub profiles: Vec<(ObjectId, Arc<ProfileCounts>)>,
}

/// An object after its last pass.
pub(crate) struct OptimizedObject {
    /// The word-level IR. It is empty if the target is the EVM and no output prints it.
    pub module: Module,
    /// The settings that the back end has chosen for this object.
    pub settings: OptimizerSettings,
}

pub(crate) type OptimizedObjects = IndexVec<ObjectId, OptimizedObject>;

/// What a back end needs beside its own state when it makes outputs.
#[derive(Clone, Copy)]
pub(crate) struct CodeContext<'c> {
    pub session: &'c Session<'c>,
    pub program: &'c Program,
    pub optimized: &'c OptimizedObjects,
    pub describer: &'c dyn Describer,
}

/// The code that one set of outputs describes. An interface or an abstract contract has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct CodeObjects {
    /// What is reported as `bytecode`. For Yul, this is the outermost object.
    pub creation: Option<ObjectId>,
    /// What is reported as `deployedBytecode`. A Yul object may have none.
    pub runtime: Option<ObjectId>,
}

/// A contract in the form that the gas analysis reads, which is EVM bytecode for every target.
pub(crate) struct GasModel<'m> {
    /// The creation code, if its cost can be told.
    pub creation: Option<&'m Bytecode>,
    /// The runtime code, or EVM code that has the same control flow.
    pub runtime: Cow<'m, Bytecode>,
    /// The prices to use in place of the EVM's own.
    pub prices: Option<TargetPrices>,
    pub unit: Unit,
    /// The size in bytes of the code that the account really holds.
    pub deployed_size: usize,
}

/// The costs on another target of what the instructions of a [`GasModel`] stand for.
pub(crate) struct TargetPrices {
    /// One price for each instruction of the runtime code, in order.
    pub instructions: Vec<f64>,
    /// The price of each word that is copied or hashed.
    pub per_word: f64,
}
