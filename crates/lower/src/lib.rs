//! Lowering: the typed tree and Yul objects become an [`ir::Program`].
//!
//! A value is a short list of words: one for most types, two for an external function (address and
//! selector) and for a dynamic array in calldata, in code or as a slice (start and length), more for a data enum, none for what exists only at
//! compile time. A word of a narrow type may hold any high bits, since assembly can put them there;
//! it is cleaned wherever they would matter, and the optimizer drops the cleaning that it can prove idle.

mod assembly;
mod body;
mod constants;
mod contract;
mod emitter;
mod evaluation;
mod instances;
mod options;
mod placement;
mod registry;
mod routines;
mod yul;
mod yul_object;

pub use evaluation::evaluate;
use ferrosol_ir::{self as ir, Monitor, ObjectId, Op, SymbolId};
use ferrosol_sema::hir::{self, ContractId, Stage, VariableId};
use ferrosol_source::Diagnostic;
pub use options::{Options, RevertStrings, Semantics};
use oxc_index::IndexVec;
pub use placement::Analysis;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use yul_object::{LoweredYul, lower_object};

use crate::instances::{CodeUnit, Planner};
use crate::placement::ExposedEntryPoints;
use crate::registry::Registry;

pub struct Lowered {
    pub program: ir::Program,
    /// The selected contracts, and those whose code they embed.
    pub contracts: FxHashMap<ContractId, ContractObjects>,
    /// What each of `program.symbols` stands for. A library's is named `file:Name`.
    pub symbols: IndexVec<SymbolId, Symbol>,
}

impl Lowered {
    /// The id of a symbol, which is added if the code has not needed it.
    pub fn symbol(&mut self, symbol: Symbol, declarations: &hir::Declarations) -> SymbolId {
        self.symbols
            .position(|&known| known == symbol)
            .unwrap_or_else(|| {
                self.program.symbols.push(symbol.name(declarations));
                self.symbols.push(symbol)
            })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ContractObjects {
    pub creation: ObjectId,
    pub runtime: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// An immutable, or where the data of a `code` variable starts.
    Immutable(VariableId),
    /// The length of a `code` variable.
    Length(VariableId),
    /// The immutable in which a library keeps its own address; named `library_deploy_address`.
    DeployAddress,
    Library(ContractId),
}

impl Symbol {
    fn name(self, declarations: &hir::Declarations) -> String {
        match self {
            Symbol::Immutable(id) => declarations.variables[id].name.to_owned(),
            Symbol::Length(id) => format!("{}.length", declarations.variables[id].name),
            Symbol::DeployAddress => "library_deploy_address".to_owned(),
            Symbol::Library(id) => declarations.qualified_name(id),
        }
    }
}

/// What all the lowering of one compilation shares.
struct SharedLowering<'s, 'a> {
    program: &'s hir::Program<'a>,
    options: Options,
    objects: &'s FxHashMap<ContractId, ContractObjects>,
    registry: Registry<'a>,
}

impl SharedLowering<'_, '_> {
    /// Lowers all that has been planned since the last time.
    fn lower_planned(&self, planner: &mut Planner, monitor: &Monitor) {
        let jobs = planner.take_jobs();
        let contexts = &planner.contexts;
        monitor.spread(|| {
            jobs.par_iter().for_each(|job| {
                let context = &contexts[job.context];
                let name = job.unit.name(&self.program.declarations, context.contract);
                self.registry.define(
                    job.id,
                    monitor.run("lower", name, || {
                        contract::lower_unit(self, context, job, name)
                    }),
                );
            })
        });
    }
}

/// The given contracts, and then all those whose code they embed.
pub fn with_embedded(program: &hir::Program<'_>, selected: &[ContractId]) -> Vec<ContractId> {
    let mut order: indexmap::IndexSet<ContractId> = selected.iter().copied().collect();
    let mut next = 0;
    while let Some(&id) = order.get_index(next) {
        order.extend(program.reach[id].contracts.keys());
        next += 1;
    }
    order.into_iter().collect()
}

/// Lowers contracts that [`with_embedded`] has listed. One that `has_code` already gets objects that do nothing.
/// Without an `analysis`, all assembly is taken to expose memory.
pub fn lower_contracts(
    program: &hir::Program<'_>,
    order: &[ContractId],
    has_code: impl Fn(ContractId) -> bool,
    options: Options,
    analysis: Option<Analysis>,
    monitor: &Monitor,
) -> Result<Lowered, Vec<Diagnostic>> {
    let numbered = |(index, &id): (usize, &ContractId)| {
        (
            id,
            ContractObjects {
                creation: ObjectId::new(2 * index),
                runtime: ObjectId::new(2 * index + 1),
            },
        )
    };
    let contracts = order.iter().enumerate().map(numbered).collect();
    let shared = SharedLowering {
        program,
        options,
        objects: &contracts,
        registry: Registry::default(),
    };
    let mut planner = Planner::new(&shared);
    let mut objects = IndexVec::new();
    // The object of each of the planner's contexts.
    let mut planned: Vec<(ObjectId, ContractId)> = Vec::new();
    for &id in order {
        let name = program.declarations.contracts[id].name;
        for stage in [Stage::Creation, Stage::Runtime] {
            let entry = if has_code(id) {
                shared.registry.add(registry::empty_function())
            } else {
                let assume = || {
                    ExposedEntryPoints::assumed(
                        &shared,
                        &program.reach[id].functions,
                        CodeUnit::entry_points(program, id, stage),
                    )
                };
                planned.push((objects.next_idx(), id));
                monitor.run("instances", name, || {
                    planner.plan(id, stage, analysis.is_none().then(assume))
                })
            };
            let is_creation = stage == Stage::Creation;
            let name = if is_creation {
                name.to_owned()
            } else {
                format!("{name}_deployed")
            };
            objects.push(ir::Object {
                name,
                entry,
                is_creation,
                heap_base: Some(Op::HEAP_BASE),
                pinned: Vec::new(),
            });
        }
    }
    shared.lower_planned(&mut planner, monitor);

    // The provisional contexts that have been planned again, in that order.
    let mut replaced: Vec<usize> = Vec::new();
    if let Some(analysis) = analysis {
        let exposures = shared.registry.with_functions(analysis);
        for (index, &(object, contract)) in planned.iter().enumerate() {
            let context = &planner.contexts[index];
            let object = &mut objects[object];
            let exposed = ExposedEntryPoints::found(&shared, context, object.entry, &exposures);
            if !exposed.is_empty() {
                let stage = context.stage;
                object.entry = monitor.run("instances", &object.name, || {
                    planner.plan(contract, stage, Some(exposed))
                });
                replaced.push(index);
            }
        }
        shared.lower_planned(&mut planner, monitor);
    }
    let contexts = planner.contexts;
    let (mut program, symbols) = shared
        .registry
        .into_program(objects, &program.declarations)?;
    for (&index, last) in replaced.iter().zip(&contexts[planned.len()..]) {
        placement::carry_over_hazards(&mut program.functions, &contexts[index], last);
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
