//! Monomorphization and compile-time evaluation, which together make the program concrete.
//!
//! Needs: checked bodies. A generic body has been checked once for all arguments, so only an
//! evaluation or a limit can fail here.
//!
//! Ensures: each generic function has one copy, an *instance*, for each list of arguments that it
//! is called with, and each compile-time expression has been replaced by its value.
//!
//! The two jobs depend on each other: a `comptime` argument selects an instance, and evaluating it
//! may run other instances. So each piece of code is made concrete when it is first needed. A
//! worklist holds the instances that have been requested but not copied yet.
//!
//! A file that does not import the `next` language, directly or not, is left as it is.

mod evaluation;
mod lengths;
mod rewrite;

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, FileId, Phase, Span, code};
use ferrosol_target::U256;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::evaluation::{ConstEvalRequest, ConstValue, Evaluate};
pub(crate) use self::lengths::{LengthConstants, evaluate_pending_lengths};
use self::rewrite::Rewriter;
use crate::AnalysisSetup;
use crate::hir::{Body, ContractId, Declarations, Function, FunctionId, Program, Uses, VariableId};
use crate::report::Reporter;
use crate::ty::Ty;
use crate::typing::Substitution;

/// The maximum length of a chain of instances in which each requests the next.
pub(crate) const MAX_NESTED: usize = 64;
/// The maximum number of instances in a program.
pub(crate) const MAX_INSTANCES: usize = 50_000;

/// A piece of code that is made concrete as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CodeUnit {
    Function(FunctionId),
    Initializer(VariableId),
    /// The arguments in a contract's inheritance list.
    BaseArguments(ContractId),
}

#[derive(Clone, Copy, PartialEq)]
enum UnitProgress {
    InProgress,
    Done,
    Failed,
}

/// Why a piece of code could not be made concrete.
enum InstantiationError {
    /// An error that is yet to be reported.
    Unreported(Box<Diagnostic>),
    /// The code depends on something that has an error of its own.
    ReportedElsewhere,
}

impl InstantiationError {
    fn new(code: ErrorCode, span: Span, message: impl Into<String>) -> InstantiationError {
        InstantiationError::Unreported(Box::new(Diagnostic::new(
            Phase::Mutability,
            ErrorType::Type,
            code,
            span,
            message,
        )))
    }

    fn with_note(self, span: Span, message: &str) -> InstantiationError {
        match self {
            InstantiationError::Unreported(diagnostic) => {
                InstantiationError::Unreported(Box::new(diagnostic.with_note(span, message)))
            }
            InstantiationError::ReportedElsewhere => self,
        }
    }
}

/// An argument whose value an instance is specialized for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FixedArgument {
    /// The value of a `comptime` parameter.
    Word(U256),
    /// A function that is passed by name. The instance calls it directly, not through a pointer.
    Function(FunctionId),
}

/// Identifies an instance.
#[derive(Clone, PartialEq, Eq, Hash)]
struct InstanceKey<'a> {
    /// The function that is copied.
    generic: FunctionId,
    /// One argument for each type parameter.
    types: &'a [Ty<'a>],
    /// One entry for each parameter, or no entry at all if no argument is fixed.
    values: Vec<Option<FixedArgument>>,
}

/// An instance, with the call that first requested it.
struct RequestedInstance<'a> {
    key: InstanceKey<'a>,
    caller: CodeUnit,
    call: Span,
}

struct Instantiator<'i, 'a> {
    setup: AnalysisSetup<'i, 'a>,
    program: &'i mut Program<'a>,
    /// The diagnostics of the earlier checks. Code with an error in it is not touched.
    earlier: &'i Reporter,
    /// The bodies as they were checked, before any rewriting.
    original_bodies: IndexVec<FunctionId, Option<Body<'a>>>,
    /// The uses of `original_bodies`.
    original_uses: IndexVec<FunctionId, Uses>,
    /// Whether each file is in the `next` language or imports one that is.
    sees_next: IndexVec<FileId, bool>,
    progress: FxHashMap<CodeUnit, UnitProgress>,
    instance_ids: FxHashMap<InstanceKey<'a>, FunctionId>,
    instances: FxHashMap<FunctionId, RequestedInstance<'a>>,
    /// The instances that have been requested, and may not have a body yet.
    worklist: Vec<FunctionId>,
    /// The number of evaluations that are waiting for their code to become concrete.
    evaluation_depth: usize,
    /// Whether a limit has been exceeded. All work then stops, since more of it could be as slow.
    has_hit_limit: bool,
}

/// Makes all code of the program concrete.
pub(crate) fn make_concrete<'a>(
    setup: AnalysisSetup<'_, 'a>,
    program: &mut Program<'a>,
    report: &mut Reporter,
) {
    let roots = non_generic_units(&program.declarations);
    let mut instantiator = Instantiator::new(setup, program, report);
    let mut errors = Vec::new();
    for root in roots {
        let mut next = Some(root);
        while let Some(unit) = next
            && !instantiator.has_hit_limit
        {
            if let Err(InstantiationError::Unreported(error)) = instantiator.complete(unit) {
                errors.push(error);
            }
            next = instantiator.worklist.pop().map(CodeUnit::Function);
        }
    }

    // Several instances of one function can fail at the same place.
    let mut reported = FxHashSet::default();
    for error in errors {
        if reported.insert(error.span) {
            report.push(*error);
        }
    }
}

fn non_generic_units(declarations: &Declarations) -> Vec<CodeUnit> {
    let initializers = declarations.variables.indices().map(CodeUnit::Initializer);
    let functions = declarations
        .functions
        .indices()
        .filter(|&id| !declarations.functions[id].is_generic())
        .map(CodeUnit::Function);
    let base_arguments = declarations
        .contracts
        .indices()
        .map(CodeUnit::BaseArguments);
    initializers
        .chain(functions)
        .chain(base_arguments)
        .collect()
}

/// Marks the files of the `next` language, and all files that import one directly or not.
fn files_that_see_next(declarations: &Declarations) -> IndexVec<FileId, bool> {
    let files = &declarations.units;
    let mut importers: IndexVec<FileId, Vec<FileId>> = index_vec![Vec::new(); files.len()];
    for (id, file) in files.iter_enumerated() {
        for &imported in &file.imports {
            importers[imported].push(id);
        }
    }

    let mut sees_next = index_vec![false; files.len()];
    let mut worklist: Vec<FileId> = files
        .indices()
        .filter(|&id| files[id].syntax.is_next)
        .collect();
    while let Some(id) = worklist.pop() {
        if !sees_next[id] {
            sees_next[id] = true;
            worklist.extend(&importers[id]);
        }
    }
    sees_next
}

impl<'i, 'a> Instantiator<'i, 'a> {
    fn new(
        setup: AnalysisSetup<'i, 'a>,
        program: &'i mut Program<'a>,
        earlier: &'i Reporter,
    ) -> Self {
        Instantiator {
            setup,
            earlier,
            original_bodies: program.bodies.clone(),
            original_uses: program.function_uses.clone(),
            sees_next: files_that_see_next(&program.declarations),
            program,
            progress: FxHashMap::default(),
            instance_ids: FxHashMap::default(),
            instances: FxHashMap::default(),
            worklist: Vec::new(),
            evaluation_depth: 0,
            has_hit_limit: false,
        }
    }

    fn span_of(&self, unit: CodeUnit) -> Span {
        let declarations = &self.program.declarations;
        match unit {
            CodeUnit::Function(id) => declarations.functions[id].syntax.span,
            CodeUnit::Initializer(id) => declarations.variables[id].syntax.span,
            CodeUnit::BaseArguments(id) => declarations.contracts[id].syntax.name.span,
        }
    }

    fn as_instance(&self, unit: CodeUnit) -> Option<&RequestedInstance<'a>> {
        match unit {
            CodeUnit::Function(id) => self.instances.get(&id),
            _ => None,
        }
    }

    /// Returns the chain of calls that has requested an instance, from the innermost.
    fn instantiation_stack(&self, unit: CodeUnit) -> impl Iterator<Item = Span> {
        std::iter::successors(self.as_instance(unit), |instance| {
            self.as_instance(instance.caller)
        })
        .map(|instance| instance.call)
    }

    /// Makes one piece of code concrete. The instances that it calls are only put on the worklist.
    fn complete(&mut self, unit: CodeUnit) -> Result<(), InstantiationError> {
        let span = self.span_of(unit);
        match self.progress.get(&unit) {
            Some(UnitProgress::Done) => return Ok(()),
            Some(UnitProgress::Failed) => return Err(InstantiationError::ReportedElsewhere),
            Some(UnitProgress::InProgress) => {
                let message = "This is needed to compute a value that it uses itself. Break the cycle with a literal, or compute the value at run time.";
                return Err(InstantiationError::new(
                    code::CYCLIC_EVALUATION,
                    span,
                    message,
                ));
            }
            None if self.earlier.has_error_within(span) => {
                return Err(InstantiationError::ReportedElsewhere);
            }
            None => {}
        }

        self.progress.insert(unit, UnitProgress::InProgress);
        let needs_rewrite = self.as_instance(unit).is_some() || self.sees_next[span.file];
        if needs_rewrite && let Err(failure) = self.rewrite(unit) {
            self.progress.insert(unit, UnitProgress::Failed);
            return Err(self.with_instantiation_stack(failure, unit));
        }
        self.progress.insert(unit, UnitProgress::Done);
        Ok(())
    }

    fn with_instantiation_stack(
        &self,
        mut failure: InstantiationError,
        unit: CodeUnit,
    ) -> InstantiationError {
        let mut calls: Vec<Span> = self.instantiation_stack(unit).collect();
        calls.dedup();
        for call in calls {
            failure = failure.with_note(call, "That code is made for this call.");
        }
        failure
    }

    /// Replaces a piece of code, and the record of its uses, by a concrete copy.
    fn rewrite(&mut self, unit: CodeUnit) -> Result<(), InstantiationError> {
        match unit {
            CodeUnit::Function(id) => self.rewrite_function(id),
            CodeUnit::Initializer(id) => self.rewrite_initializer(id),
            CodeUnit::BaseArguments(id) => self.rewrite_base_arguments(id),
        }
    }

    fn rewrite_function(&mut self, id: FunctionId) -> Result<(), InstantiationError> {
        let key = match self.instances.get(&id) {
            Some(instance) => instance.key.clone(),
            None => InstanceKey {
                generic: id,
                types: &[],
                values: Vec::new(),
            },
        };
        let Some(body) = self.original_bodies[key.generic] else {
            return Ok(());
        };
        let uses = self.original_uses[key.generic].clone();
        let mut rewriter = Rewriter::for_instance(self, id, &key);
        let body = rewriter.copy_body(&body)?;
        self.program.function_uses[id] = rewriter.into_uses(uses);
        self.program.bodies[id] = Some(body);
        Ok(())
    }

    fn rewrite_initializer(&mut self, id: VariableId) -> Result<(), InstantiationError> {
        let Some(value) = self.program.initializers[id] else {
            return Ok(());
        };
        let uses = self.program.initializer_uses[id].clone();
        let mut rewriter = Rewriter::new(self, CodeUnit::Initializer(id));
        let value = rewriter.copy_operand(value)?;
        self.program.initializer_uses[id] = rewriter.into_uses(uses);
        self.program.initializers[id] = Some(value);
        Ok(())
    }

    fn rewrite_base_arguments(&mut self, id: ContractId) -> Result<(), InstantiationError> {
        let calls = self.program.base_arguments[id];
        let uses = self.program.base_argument_uses[id].clone();
        let mut rewriter = Rewriter::new(self, CodeUnit::BaseArguments(id));
        let calls = rewriter.copy_base_calls(calls)?;
        self.program.base_argument_uses[id] = rewriter.into_uses(uses);
        self.program.base_arguments[id] = calls;
        Ok(())
    }

    /// Returns the instance with this key, which `caller` needs at `call`. A new instance is
    /// declared at once, and gets its body when it is taken from the worklist.
    fn instantiate(
        &mut self,
        key: InstanceKey<'a>,
        caller: CodeUnit,
        call: Span,
    ) -> Result<FunctionId, InstantiationError> {
        if key.types.is_empty() && key.values.is_empty() {
            return Ok(key.generic);
        }
        if let Some(&known) = self.instance_ids.get(&key) {
            return Ok(known);
        }
        if self.instantiation_stack(caller).count() >= MAX_NESTED
            || self.instance_ids.len() >= MAX_INSTANCES
        {
            self.has_hit_limit = true;
            let message = format!(
                "This call needs ever new copies of a function: over {MAX_NESTED} in a chain, or {MAX_INSTANCES} in all. In a recursive call, pass the same type arguments and `comptime` arguments on."
            );
            return Err(InstantiationError::new(
                code::INFINITE_INSTANTIATION,
                call,
                message,
            ));
        }

        let id = self.declare_instance(&key);
        self.instance_ids.insert(key.clone(), id);
        self.instances
            .insert(id, RequestedInstance { key, caller, call });
        self.worklist.push(id);
        Ok(id)
    }

    /// Adds the header of an instance to the program.
    fn declare_instance(&mut self, key: &InstanceKey<'a>) -> FunctionId {
        let declarations = &self.program.declarations;
        let generic = declarations.functions[key.generic];
        let mut substitution = Substitution::new(generic.type_parameters, key.types);
        let instance = Function {
            parameters: substitution.apply_to_all(declarations, generic.parameters),
            returns: substitution.apply_to_all(declarations, generic.returns),
            type_parameters: &[],
            external: None,
            ..generic
        };
        self.program.bodies.push(None);
        self.program.function_uses.push(Uses::default());
        self.program.declarations.functions.push(instance)
    }
}
