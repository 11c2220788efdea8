//! Lowering: the typed tree and Yul objects become an [`ir::Program`].

mod options;

use ferrosol_ir::{self as ir, Monitor, ObjectId, SymbolId};
use ferrosol_sema::hir::{self, ContractId, VariableId};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
pub use options::{Options, RevertStrings, Semantics};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

pub struct Lowered {
    pub program: ir::Program,
    /// The selected contracts, and those whose code they embed.
    pub contracts: FxHashMap<ContractId, ContractObjects>,
    /// What each of `program.symbols` stands for. A library's is named `file:Name`.
    pub symbols: IndexVec<SymbolId, Symbol>,
}

#[derive(Clone, Copy, Debug)]
pub struct ContractObjects {
    pub creation: ObjectId,
    pub runtime: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Immutable(VariableId),
    /// The immutable in which a library keeps its own address; named `library_deploy_address`.
    DeployAddress,
    Library(ContractId),
}

/// Lowers `selected`, none of which is abstract or an interface.
pub fn lower_contracts(
    _program: &hir::Program<'_>,
    _selected: &[ContractId],
    _options: Options,
    _monitor: &Monitor,
) -> Result<Lowered, Vec<Diagnostic>> {
    let message = "Lowering is not built yet.";
    Err(vec![Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::UnimplementedFeature, Span::NONE, message)])
}

pub struct LoweredYul {
    pub program: ir::Program,
    pub root: ObjectId,
    /// The first object within the root, which solc reports as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}
