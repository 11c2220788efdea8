//! Lowering: translates the typed tree of Solidity, and Yul objects, to an [`ir::Program`].
//!
//! # Steps
//!
//! 1. `instances` plans which IR functions the contracts need. A function that would come out the
//!    same in several contracts is planned once.
//! 2. The planned functions are lowered in parallel: `contract` emits dispatchers and getters,
//!    `creation` emits creation code, and `body` emits statements and expressions.
//! 3. `placement` applies the exposure analysis. Each entry point whose assembly may observe the
//!    layout of memory is planned and lowered again, to use memory exactly as solc does. Such code
//!    is called *exposed*, and all other code *bounded*.
//!
//! # The three layers of emitters
//!
//! Nearly all code here is a method of one of three types. Each holds the one below it and
//! implements `Deref` to it, so `self.name(..)` may call a method of any lower layer.
//!
//! ```text
//! Lowerer        body/        expressions, statements, variables   self.lower_expr(expr)
//!   TypedEmitter routines/    types, locations, the ABI            self.load(&lvalue, coder)
//!     Emitter    emitter.rs   words, opcodes, control flow         self.add(a, b)
//! ```
//!
//! The IR builder sits in a `RefCell` inside `Emitter`, so methods take `&self` even though most of
//! them emit code. As a rule, a method that takes or returns an IR `Value` emits. The upper two
//! layers are `Copy`: entering a loop or an `unchecked` block makes a modified copy.
//!
//! # Values
//!
//! A value is a short list of words. Most types have one. An external function has two (address and
//! selector), and so has a dynamic array in calldata, in code or as a slice (start and length). A
//! data enum may have more, and what exists only at compile time has none.
//!
//! The word of a narrow type may have any high bits, since assembly can set them. It is cleaned
//! wherever they would matter, and the optimizer removes the cleaning that it proves redundant.

mod assembly;
mod body;
mod constants;
mod context;
mod contract;
mod creation;
mod emitter;
mod evaluation;
mod instances;
mod local_uses;
mod options;
mod placement;
mod registry;
mod routines;
mod yul;
mod yul_object;

use ferrosol_ir::{self as ir, Monitor, ObjectId, Op, SymbolId};
use ferrosol_sema::hir::{self, CodeKind, ContractId, VariableId};
use ferrosol_source::Diagnostic;
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::context::LoweringUnit;
pub use crate::evaluation::evaluate;
use crate::instances::Planner;
pub use crate::options::{Options, RevertStrings, Semantics};
pub use crate::placement::ExposureAnalyzer;
use crate::registry::Registry;
pub use crate::yul_object::{LoweredYul, lower_yul_object};

/// The IR of a set of contracts.
pub struct Lowered {
    /// The functions of all the contracts, with two objects for each contract.
    pub program: ir::Program,
    /// The selected contracts, and those whose code they embed.
    pub contracts: FxHashMap<ContractId, ContractObjects>,
    /// What each of `program.symbols` stands for. The name of a library's symbol is `file:Name`.
    pub symbols: IndexVec<SymbolId, LateBoundSymbol>,
}

/// The two pieces of code of a contract.
#[derive(Clone, Copy, Debug)]
pub struct ContractObjects {
    /// The code that runs the constructors and returns the runtime code.
    pub creation: ObjectId,
    /// The code that is deployed.
    pub runtime: ObjectId,
}

/// A word of the code that is filled in after compilation, by the constructor or by the linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LateBoundSymbol {
    /// The value of an immutable, or the offset at which the data of a `code` variable starts.
    Immutable(VariableId),
    /// The length of a `code` variable.
    Length(VariableId),
    /// The immutable in which a library keeps its own address, named `library_deploy_address`.
    DeployAddress,
    /// The address of a linked library.
    Library(ContractId),
}

impl LateBoundSymbol {
    fn name(self, declarations: &hir::Declarations) -> String {
        match self {
            LateBoundSymbol::Immutable(id) => declarations.variables[id].name.to_owned(),
            LateBoundSymbol::Length(id) => format!("{}.length", declarations.variables[id].name),
            LateBoundSymbol::DeployAddress => "library_deploy_address".to_owned(),
            LateBoundSymbol::Library(id) => declarations.qualified_name(id),
        }
    }
}

/// The state that all threads share while they lower one compilation.
struct SharedLowering<'s, 'a> {
    program: &'s hir::Program<'a>,
    options: Options,
    objects: &'s FxHashMap<ContractId, ContractObjects>,
    registry: Registry<'a>,
}

impl SharedLowering<'_, '_> {
    /// Lowers, in parallel, all that has been planned since the last call.
    fn lower_planned(&self, planner: &mut Planner, monitor: &Monitor) {
        let jobs = planner.take_jobs();
        let contexts = &planner.contexts;
        monitor.run_parallel(|| {
            jobs.par_iter().for_each(|job| {
                let context = &contexts[job.context];
                let name = job.unit.name(&self.program.declarations, context.contract);
                let lower = || contract::lower_unit(self, context, job, name);
                self.registry
                    .define(job.id, monitor.run("lower", name, lower));
            })
        });
    }
}

/// Returns the given contracts, followed by all those whose code they embed, directly or not.
pub fn with_embedded_contracts(
    program: &hir::Program<'_>,
    selected: &[ContractId],
) -> Vec<ContractId> {
    let mut order: indexmap::IndexSet<ContractId> = selected.iter().copied().collect();
    let mut next = 0;
    while let Some(&id) = order.get_index(next) {
        order.extend(program.reachable[id].contracts.keys());
        next += 1;
    }
    order.into_iter().collect()
}

/// Lowers the contracts that [`with_embedded_contracts`] has listed.
///
/// Without an `analysis`, all assembly is assumed to expose memory.
pub fn lower_contracts(
    program: &hir::Program<'_>,
    order: &[ContractId],
    options: Options,
    analysis: Option<ExposureAnalyzer>,
    monitor: &Monitor,
) -> Result<Lowered, Vec<Diagnostic>> {
    let contracts = number_objects(order);
    let shared = SharedLowering {
        program,
        options,
        objects: &contracts,
        registry: Registry::default(),
    };
    let mut planner = Planner::new(&shared);

    let mut objects = IndexVec::new();
    // The object and the contract of each of the planner's contexts.
    let mut planned: Vec<(ObjectId, ContractId)> = Vec::new();
    for &id in order {
        let name = program.declarations.contracts[id].name;
        for stage in [CodeKind::Creation, CodeKind::Runtime] {
            planned.push((objects.next_idx(), id));
            let entry = monitor.run("instances", name, || {
                let exposed = analysis.is_none().then(|| {
                    let entry_points = LoweringUnit::entry_points(program, id, stage);
                    placement::assume_exposed(
                        &shared,
                        &program.reachable[id].functions,
                        entry_points,
                    )
                });
                planner.plan(id, stage, exposed)
            });
            objects.push(new_object(name, stage, entry));
        }
    }
    shared.lower_planned(&mut planner, monitor);

    let replaced = match analysis {
        Some(analysis) => lower_exposed_again(
            &shared,
            &mut planner,
            &mut objects,
            &planned,
            analysis,
            monitor,
        ),
        None => Vec::new(),
    };

    let contexts = planner.contexts;
    let (mut program, symbols) = shared
        .registry
        .into_program(objects, &program.declarations)?;
    for (&index, replacement) in replaced.iter().zip(&contexts[planned.len()..]) {
        placement::carry_over_hazards(&mut program.functions, &contexts[index], replacement);
    }
    if !replaced.is_empty() {
        placement::drop_unreached(&mut program);
    }
    Ok(Lowered {
        program,
        contracts,
        symbols,
    })
}

/// Assigns the ids of the objects in advance, since code refers to objects that are lowered later.
fn number_objects(order: &[ContractId]) -> FxHashMap<ContractId, ContractObjects> {
    let objects_at = |index: usize| ContractObjects {
        creation: ObjectId::new(2 * index),
        runtime: ObjectId::new(2 * index + 1),
    };
    order
        .iter()
        .enumerate()
        .map(|(index, &id)| (id, objects_at(index)))
        .collect()
}

fn new_object(contract_name: &str, stage: CodeKind, entry: ir::FuncId) -> ir::Object {
    let name = match stage {
        CodeKind::Creation => contract_name.to_owned(),
        CodeKind::Runtime => format!("{contract_name}_deployed"),
    };
    ir::Object {
        name,
        entry,
        is_creation: stage == CodeKind::Creation,
        heap_base: Some(Op::HEAP_BASE),
        pinned: Vec::new(),
    }
}

/// Runs the exposure analysis, and lowers each object that has an exposed entry point again.
/// Returns the indices of the provisional contexts that it has replaced, in the order in which it
/// added their replacements to the planner.
fn lower_exposed_again(
    shared: &SharedLowering,
    planner: &mut Planner,
    objects: &mut IndexVec<ObjectId, ir::Object>,
    planned: &[(ObjectId, ContractId)],
    analysis: ExposureAnalyzer,
    monitor: &Monitor,
) -> Vec<usize> {
    let exposures = shared.registry.with_functions(analysis);
    let mut replaced = Vec::new();
    for (index, &(object, contract)) in planned.iter().enumerate() {
        let context = &planner.contexts[index];
        let object = &mut objects[object];
        let exposed = placement::find_exposed(shared, context, object.entry, &exposures);
        if !exposed.is_empty() {
            let stage = context.stage;
            object.entry = monitor.run("instances", &object.name, || {
                planner.plan(contract, stage, Some(exposed))
            });
            replaced.push(index);
        }
    }
    shared.lower_planned(planner, monitor);
    replaced
}
