//! Internal calls. A callee is either walked in its caller's state, or replaced by its summary.
//!
//! Walking the callee is context-sensitive and gives the tightest bound, but there can be
//! exponentially many chains of calls. A summary is the result of walking a function once for all
//! its callers, from a state in which nothing is known: its inputs are variables, memory holds
//! anything, and every slot and account is cold. So it holds for every call, and a caller only has
//! to substitute its own bounds for the variables.
//!
//! ```text
//! function count(uint n) internal { for (uint i; i < n; ++i) { ... } }
//!
//! summary                     c + d * input        for two constants c and d
//! count(a.length + 1)         c + d + d * a.length
//! count(uint(keccak256(x)))   c + d * iterations@File.sol:1
//! ```
//!
//! In the last call the input has no bound. The caller then takes a second summary, whose inputs
//! are plain unknowns, so that the loop gets a symbol of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{FunctionActivation, LinePrice, PathExit, ResourceUsage, Walk, WalkError};
use crate::GasAnalysis;
use crate::budget::StepBudget;
use crate::entry::EntryPoint;
use crate::formula::{SymbolKind, UnboundedReason};
use crate::graph::{EdgeTarget, FunctionId, NodeData};
use crate::memory::KnownMemory;
use crate::names::{NamedValue, ValueName};
use crate::polynomial::{Polynomial, Variable};
use crate::prover::words::Word;
use crate::site::Site;
use crate::state::WalkState;
use crate::variables::ExportedVariable;

/// A callee of up to this many instructions is always walked. That covers the routines that
/// allocate and copy, whose effect on memory a summary would lose.
const MAX_SMALL_CALLEE_SIZE: u64 = 200;
/// A function that writes more ranges of memory than this is taken to write anywhere.
const MAX_WRITTEN_RANGES: usize = 64;

/// How a walk treats the functions that it calls.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CallStrategy {
    /// Every callee is walked in its caller's state.
    WalkAll,
    /// Only small callees are. The others are replaced by their summaries.
    SummarizeLarge,
}

/// The memory that a function may change.
pub(super) enum MemoryWrites {
    Ranges(Vec<ConstantRange>),
    Anywhere,
}

/// A range of memory whose start and length are constants.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ConstantRange {
    start: Word,
    length: Word,
}

impl Default for MemoryWrites {
    fn default() -> MemoryWrites {
        MemoryWrites::Ranges(Vec::new())
    }
}

impl MemoryWrites {
    pub(super) fn add(&mut self, start: Word, length: Word) {
        let MemoryWrites::Ranges(ranges) = self else {
            return;
        };
        let range = ConstantRange { start, length };
        let is_constant = start.as_small().is_some() && length.as_small().is_some();
        if !is_constant || ranges.len() == MAX_WRITTEN_RANGES {
            *self = MemoryWrites::Anywhere;
        } else if !ranges.contains(&range) {
            ranges.push(range);
        }
    }
}

/// How a summary treats the words that the function takes from the stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SummaryInputs {
    /// They may appear as variables in its bounds.
    Variables,
    /// They have no bound.
    Unknown,
}

/// A word that a summarized function leaves on the stack.
#[derive(Clone, Copy)]
enum SummaryOutput {
    /// One of its inputs, counted from the deepest.
    Input(usize),
    Constant(i128),
    Unknown,
}

/// What holds for all paths of a function that return.
struct ReturnSummary {
    usage: ResourceUsage,
    /// The words that take the place of the inputs.
    outputs: Vec<SummaryOutput>,
}

/// What any call of a function costs and does.
struct CostSummary {
    /// `None` if no path returns.
    returned: Option<ReturnSummary>,
    /// What the paths use that end the external call, if there are any.
    halted: Option<ResourceUsage>,
    writes: MemoryWrites,
    has_loop: bool,
    lines: Vec<LinePrice>,
    /// The meaning of each variable in the two usages.
    variables: BTreeMap<Variable, ExportedVariable>,
}

type SummaryResult = Result<Rc<CostSummary>, WalkError>;

/// The summaries of one piece of code, each made when it is first needed.
#[derive(Default)]
pub(crate) struct SummaryCache(RefCell<FxHashMap<(FunctionId, SummaryInputs), SummaryResult>>);

impl SummaryCache {
    fn get(
        &self,
        analysis: &GasAnalysis,
        function: FunctionId,
        inputs: SummaryInputs,
    ) -> SummaryResult {
        let key = (function, inputs);
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        // Only a recursion asks for a summary while it is being made.
        let recursion = WalkError::new(UnboundedReason::Recursion, Site::Caller);
        self.0.borrow_mut().insert(key, Err(recursion));
        let summary =
            ferrosol_source::with_stack(|| summarize(analysis, function, inputs)).map(Rc::new);
        self.0.borrow_mut().insert(key, summary.clone());
        summary
    }
}

/// Walks a function for all its callers, with a budget of its own.
fn summarize(
    analysis: &GasAnalysis,
    id: FunctionId,
    inputs: SummaryInputs,
) -> Result<CostSummary, WalkError> {
    let function = &analysis.functions[id];
    let mut walked_size = function.size;
    for callee in function.nodes.iter().filter_map(|node| node.callee) {
        let size = analysis.functions[callee].inlined_size;
        if size <= MAX_SMALL_CALLEE_SIZE {
            walked_size += size;
        }
    }
    let budget = StepBudget::for_summary(walked_size);
    let any_calldata = EntryPoint::Fallback(&[]);
    Walk::new(
        analysis,
        id,
        any_calldata,
        CallStrategy::SummarizeLarge,
        &budget,
    )
    .into_summary(inputs)
}

impl Walk<'_> {
    /// Walks the current function from a state that holds for any caller.
    fn into_summary(mut self, inputs: SummaryInputs) -> Result<CostSummary, WalkError> {
        let mut state = WalkState::for_any_caller();
        for index in 0..self.activation.function.inputs {
            let input = self.prover.words.new_unknown();
            if inputs == SummaryInputs::Variables {
                let named = NamedValue {
                    kind: SymbolKind::Argument,
                    name: ValueName::SummaryInput(index),
                    site: Site::Caller,
                };
                self.set_name(input, named);
            }
            state.stack.push(input);
        }
        let input_indices: FxHashMap<Word, usize> = state.stack.iter().copied().zip(0..).collect();

        // Outside a loop, the only paths that leave a function are those that return.
        let returns = self.run_region(None, vec![state])?.exits;
        let returned = self.summarize_returns(returns, &input_indices);
        let halted = self.halted.take().map(|usage| self.resolve_usage(usage));
        self.check_budget(Site::Caller)?;

        self.record_variable_uses();
        let mut variables = BTreeMap::new();
        for usage in returned
            .iter()
            .map(|returned| &returned.usage)
            .chain(&halted)
        {
            for variable in usage.gas.variables().chain(usage.memory_size.variables()) {
                variables
                    .entry(variable)
                    .or_insert_with(|| self.variables.export(variable));
            }
        }
        Ok(CostSummary {
            returned,
            halted,
            lines: self.prices_by_line(),
            writes: self.writes,
            has_loop: self.has_loop,
            variables,
        })
    }

    fn summarize_returns(
        &mut self,
        returns: Vec<PathExit>,
        input_indices: &FxHashMap<Word, usize>,
    ) -> Option<ReturnSummary> {
        if returns.is_empty() {
            return None;
        }
        let end = self.join_all(returns.into_iter().map(|exit| exit.state).collect());
        let describe = |word: &Word| match (input_indices.get(word), word.as_small()) {
            (Some(&index), _) => SummaryOutput::Input(index),
            (None, Some(constant)) => SummaryOutput::Constant(constant),
            (None, None) => SummaryOutput::Unknown,
        };
        Some(ReturnSummary {
            outputs: end.stack.iter().map(describe).collect(),
            usage: self.resolve_usage(ResourceUsage::of(end)),
        })
    }

    /// Runs the call that ends a node. The paths that return go on to the node's successor.
    pub(super) fn run_call(
        &mut self,
        node: &NodeData,
        callee: FunctionId,
        paths: Vec<WalkState>,
    ) -> Result<Vec<PathExit>, WalkError> {
        let call_site = paths
            .iter()
            .fold(paths[0].site, |site, state| site.join(state.site));
        let is_large = self.analysis.functions[callee].inlined_size > MAX_SMALL_CALLEE_SIZE;
        let mut exits = if is_large && self.call_strategy == CallStrategy::SummarizeLarge {
            let state = self.join_all(paths);
            self.apply_summary(callee, state)?
        } else if self.call_stack.contains(&node.first) {
            return Err(WalkError::new(UnboundedReason::Recursion, call_site));
        } else {
            self.call_stack.push(node.first);
            let exits = ferrosol_source::with_stack(|| self.walk_callee(callee, paths))?;
            self.call_stack.pop();
            exits
        };

        for exit in &mut exits {
            if exit.successor == EdgeTarget::Return {
                exit.successor = node.successors[0];
                exit.state.site = call_site;
            }
        }
        Ok(exits)
    }

    fn walk_callee(
        &mut self,
        callee: FunctionId,
        paths: Vec<WalkState>,
    ) -> Result<Vec<PathExit>, WalkError> {
        let function = &self.analysis.functions[callee];
        // There is no use in starting on a callee that has more instructions than steps are left.
        if function.inlined_size > self.prover.budget.left() {
            return Err(WalkError::new(UnboundedReason::TooComplex, paths[0].site));
        }
        let caller = self.activation;
        self.activation = FunctionActivation {
            function,
            loop_depth: self.loop_depth,
            exited_loops: self.exited_loops,
        };
        let outcome = self.run_region(None, paths)?;
        self.activation = caller;
        Ok(outcome.exits)
    }

    /// Runs a call by the callee's summary. That gives at most two exits: a halt and a return.
    fn apply_summary(
        &mut self,
        callee: FunctionId,
        mut state: WalkState,
    ) -> Result<Vec<PathExit>, WalkError> {
        let input_count = self.analysis.functions[callee].inputs;
        let inputs = state
            .stack
            .split_off(state.stack.len().saturating_sub(input_count));

        let mut summary = self.summary_of(callee, SummaryInputs::Variables, state.site)?;
        let mut values = self.bind_variables(&summary, &inputs, &state);
        if values.is_none() {
            summary = self.summary_of(callee, SummaryInputs::Unknown, state.site)?;
            values = self.bind_variables(&summary, &inputs, &state);
        }
        let values = values.expect("the second summary has no variable for an input");
        self.has_loop |= summary.has_loop;

        // Only a path that halts exceptionally can give a line a variable that the usages lack. No
        // bound covers such a path, so the variable counts as zero.
        let value_of = |variable| Some(values.get(&variable).cloned().unwrap_or_default());
        self.charges.begin_node();
        for line in &summary.lines {
            let price = line.price.substitute(value_of, &StepBudget::unlimited());
            self.charge(line.site.called_from(state.site), price, state.facts);
        }

        let budget = self.prover.budget;
        let pay = |state: &mut WalkState, usage: &ResourceUsage| {
            state
                .gas
                .accumulate(&usage.gas.substitute(value_of, budget));
            state
                .memory_size
                .raise_to(&usage.memory_size.substitute(value_of, budget));
        };
        let mut exits = Vec::new();
        if let Some(usage) = &summary.halted {
            let mut state = state.clone();
            pay(&mut state, usage);
            exits.push(PathExit {
                successor: EdgeTarget::Halt,
                state,
            });
        }
        if let Some(returned) = &summary.returned {
            pay(&mut state, &returned.usage);
            for &output in &returned.outputs {
                state.stack.push(match output {
                    SummaryOutput::Input(index) => inputs[index],
                    SummaryOutput::Constant(constant) => Word::small(constant),
                    SummaryOutput::Unknown => self.prover.words.new_unknown(),
                });
            }
            state.return_data_size = None;
            self.apply_writes(&summary.writes, &mut state);
            exits.push(PathExit {
                successor: EdgeTarget::Return,
                state,
            });
        }
        Ok(exits)
    }

    /// Gets a summary. An error that has no site of its own is reported at the call.
    fn summary_of(
        &self,
        callee: FunctionId,
        inputs: SummaryInputs,
        call_site: Site,
    ) -> SummaryResult {
        let summary = self.analysis.summaries.get(self.analysis, callee, inputs);
        summary.map_err(|error| WalkError::new(error.reason, error.site.called_from(call_site)))
    }

    /// Finds what each variable of a summary stands for at this call. Returns `None` if one is an
    /// input that has no bound.
    fn bind_variables(
        &mut self,
        summary: &CostSummary,
        inputs: &[Word],
        state: &WalkState,
    ) -> Option<FxHashMap<Variable, Polynomial>> {
        let mut values = FxHashMap::default();
        for (&variable, exported) in &summary.variables {
            let mut value = match exported.named.name {
                ValueName::SummaryInput(index) => self.bound_word(inputs[index], state.facts)?,
                _ => self.variables.import(exported, state.site).into(),
            };
            if exported.counts_bits {
                value = self.variables.bound_bit_length(Some(value));
            }
            values.insert(variable, value);
        }
        Some(values)
    }

    /// Forgets the memory that a summarized callee may have changed.
    fn apply_writes(&mut self, writes: &MemoryWrites, state: &mut WalkState) {
        match writes {
            MemoryWrites::Ranges(ranges) => {
                for range in ranges {
                    self.clobber_memory(range.start, range.length, state);
                }
            }
            MemoryWrites::Anywhere => {
                state.memory = KnownMemory::unknown();
                if self.exited_loops.is_none() {
                    self.writes = MemoryWrites::Anywhere;
                }
            }
        }
    }
}
