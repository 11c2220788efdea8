//! Hands out the ids of functions, data and symbols to the threads that lower code, and collects
//! their results.
//!
//! The numbering of these ids depends on how the threads interleave. Later stages may compare ids
//! for equality, but must not let their order reach the output.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrosol_ir::{self as ir, BlobId, FuncId, Function, ObjectId, SymbolId};
use ferrosol_sema::hir::Declarations;
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::LateBoundSymbol;
use crate::routines::{MemoryMode, Routine};

/// The program under construction, behind one lock.
#[derive(Default)]
pub(crate) struct Registry<'a>(Mutex<Tables<'a>>);

#[derive(Default)]
struct Tables<'a> {
    /// A function is `None` from its reservation until its definition.
    functions: IndexVec<FuncId, Option<Function>>,
    routines: FxHashMap<MemoryMode, FxHashMap<Routine<'a>, FuncId>>,
    blobs: IndexSet<&'a [u8]>,
    symbols: IndexSet<LateBoundSymbol>,
    errors: Vec<Diagnostic>,
}

impl<'a> Registry<'a> {
    fn tables(&self) -> MutexGuard<'_, Tables<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the id of a function that the caller will define.
    pub(crate) fn reserve(&self) -> FuncId {
        self.tables().functions.push(None)
    }

    /// Lends the functions to `work`. All of them must be defined.
    pub(crate) fn with_functions<T>(
        &self,
        work: impl FnOnce(&mut IndexVec<FuncId, Function>) -> T,
    ) -> T {
        let mut functions = all_defined(std::mem::take(&mut self.tables().functions));
        let result = work(&mut functions);
        self.tables().functions = functions.into_iter().map(Some).collect();
        result
    }

    /// Supplies the function for a reserved id.
    pub(crate) fn define(&self, id: FuncId, function: Function) {
        self.tables().functions[id] = Some(function);
    }

    /// Returns the id of a routine. The first thread that asks for it builds it.
    pub(crate) fn routine(
        &self,
        routine: &Routine<'a>,
        memory: MemoryMode,
        build: impl FnOnce() -> Function,
    ) -> FuncId {
        let mut guard = self.tables();
        let tables = &mut *guard;
        let routines = tables.routines.entry(memory).or_default();
        if let Some(&id) = routines.get(routine) {
            return id;
        }
        let id = tables.functions.push(None);
        routines.insert(routine.clone(), id);

        // The body may ask for other routines, or for this one, so it is built without the lock.
        drop(guard);
        self.define(id, build());
        id
    }

    /// Interns data that is appended to the code.
    pub(crate) fn blob(&self, bytes: &'a [u8]) -> BlobId {
        BlobId::new(self.tables().blobs.insert_full(bytes).0)
    }

    pub(crate) fn symbol(&self, symbol: LateBoundSymbol) -> SymbolId {
        SymbolId::new(self.tables().symbols.insert_full(symbol).0)
    }

    /// Reports a valid construct that cannot be compiled.
    pub(crate) fn report_unimplemented(&self, span: Span, message: &str) {
        let error = Diagnostic::new(
            Phase::CodeGeneration,
            ErrorType::UnimplementedFeature,
            code::UNIMPLEMENTED_FEATURE,
            span,
            message,
        );
        self.tables().errors.push(error);
    }

    /// Assembles the program and its table of symbols. Of the errors, only the first in source
    /// order is returned.
    pub(crate) fn into_program(
        self,
        objects: IndexVec<ObjectId, ir::Object>,
        declarations: &Declarations,
    ) -> Result<(ir::Program, IndexVec<SymbolId, LateBoundSymbol>), Vec<Diagnostic>> {
        let Tables {
            functions,
            blobs,
            symbols,
            errors,
            ..
        } = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(first) = errors.into_iter().min_by_key(|error| error.span) {
            return Err(vec![first]);
        }
        let program = ir::Program {
            functions: all_defined(functions),
            objects,
            blobs: blobs.into_iter().map(Box::from).collect(),
            symbols: symbols
                .iter()
                .map(|symbol| symbol.name(declarations))
                .collect(),
        };
        Ok((program, symbols.into_iter().collect()))
    }
}

fn all_defined(functions: IndexVec<FuncId, Option<Function>>) -> IndexVec<FuncId, Function> {
    functions
        .into_iter()
        .map(|function| function.expect("every reserved function is defined"))
        .collect()
}

/// Returns a function that does nothing, as a placeholder for one that is not needed.
pub(crate) fn empty_function() -> Function {
    let mut function = Function::new("", Span::NONE, 0, 0);
    function.blocks[ir::Block::ENTRY].terminator = ir::Terminator::Return(ir::Values::new());
    function
}
