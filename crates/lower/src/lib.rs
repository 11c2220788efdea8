//! Lowering: the typed tree and Yul objects become an [`ir::Program`].
//!
//! A value is a short list of words: one for most types, two for an external function (address and
//! selector) and for a dynamic array in calldata, in code or as a slice (start and length), more for a data enum, none for what exists only at
//! compile time. A word of a narrow type may hold any high bits, since assembly can put them there;
//! it is cleaned wherever they would matter, and the optimizer drops the cleaning that it can prove idle.

mod body;
mod contract;
mod emitter;
mod evaluation;
mod footprint;
mod instances;
mod options;
mod registry;
mod routines;
mod yul;
mod yul_object;

pub use evaluation::evaluate;
use ferrosol_ir::{self as ir, Monitor, ObjectId, SymbolId};
use ferrosol_sema::hir::{self, ContractId, Stage, VariableId};
use ferrosol_source::Diagnostic;
pub use options::{Options, RevertStrings, Semantics};
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use yul_object::{LoweredYul, lower_object};

use crate::instances::{Context, Job, Planner};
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
        self.symbols.position(|&known| known == symbol).unwrap_or_else(|| {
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
struct Shared<'s, 'a> {
    program: &'s hir::Program<'a>,
    options: Options,
    objects: &'s FxHashMap<ContractId, ContractObjects>,
    registry: Registry<'a>,
}

impl Shared<'_, '_> {
    fn lower(&self, job: &Job, contexts: &[Context]) {
        let context = &contexts[job.context];
        self.registry.define(
            job.id,
            contract::lower_unit(self, context, job.unit, job.unit.name(&self.program.declarations, context.contract)),
        );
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
pub fn lower_contracts(
    program: &hir::Program<'_>,
    order: &[ContractId],
    has_code: impl Fn(ContractId) -> bool,
    options: Options,
    monitor: &Monitor,
) -> Result<Lowered, Vec<Diagnostic>> {
    let numbered = |(index, &id): (usize, &ContractId)| {
        (id, ContractObjects { creation: ObjectId::new(2 * index), runtime: ObjectId::new(2 * index + 1) })
    };
    let contracts = order.iter().enumerate().map(numbered).collect();
    let shared = Shared { program, options, objects: &contracts, registry: Registry::default() };
    let mut planner = Planner::new(&shared);
    let mut objects = IndexVec::new();
    for &id in order {
        let name = program.declarations.contracts[id].name;
        for stage in [Stage::Creation, Stage::Runtime] {
            let entry = if has_code(id) {
                shared.registry.empty_function()
            } else {
                monitor.run("instances", name, || planner.plan(id, stage))
            };
            let is_creation = stage == Stage::Creation;
            let name = if is_creation { name.to_owned() } else { format!("{name}_deployed") };
            objects.push(ir::Object {
                name,
                entry,
                is_creation,
                heap_base: Some(routines::HEAP_BASE),
                pinned: Vec::new(),
            });
        }
    }
    let (contexts, jobs) = planner.finish();
    monitor.spread(|| {
        jobs.par_iter().for_each(|job| {
            monitor.run("lower", job.unit.name(&program.declarations, contexts[job.context].contract), || {
                shared.lower(job, &contexts)
            })
        })
    });
    let (program, symbols) = shared.registry.into_program(objects, &program.declarations)?;
    Ok(Lowered { program, contracts, symbols })
}
