//! Internal calls: the callee is either walked in the caller's state, or stands in by its summary.
//!
//! Walking the callee knows the most, but the paths of calls can be exponentially many. A summary is the result of
//! walking the function once for all its callers, from a state in which nothing is known: its arguments are variables,
//! memory holds anything, and every slot and account is cold. So it holds for every call. A caller puts its own bounds
//! in for the variables. If it has no bound for one that counts, it takes a second summary, whose arguments are
//! plain unknowns.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::code::Site;
use crate::formula::{Reason, SymbolKind};
use crate::graph::{FunctionId, NodeData, Target};
use crate::memory::Memory;
use crate::names::{Name, Reading};
use crate::polynomial::{Polynomial, Variable};
use crate::state::State;
use crate::symbols::Exported;
use crate::walk::{Activation, Exits, Failure, Paths, Usage, Walk};
use crate::words::Word;
use crate::{Analysis, Entry};

/// A callee of up to so many instructions is always walked. That covers the routines that allocate and copy.
const MAX_SMALL_SIZE: u64 = 200;
/// A function that writes more ranges of memory than this is taken to write anywhere.
const MAX_WRITTEN_RANGES: usize = 64;

/// Which callees are walked in their caller's state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inlining {
    All,
    Small,
}

/// The memory that a function may change.
#[derive(Clone)]
pub(crate) enum Writes {
    /// The start and the length of each range, which are constants.
    Ranges(Vec<[Word; 2]>),
    Anywhere,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Arguments {
    Variables,
    Unknown,
}

/// A word that a function leaves on the stack.
#[derive(Clone, Copy)]
enum Output {
    /// One of its inputs, counted from the deepest.
    Input(usize),
    Constant(i128),
    Unknown,
}

struct Summary {
    /// What the paths that return have taken, and what they leave in place of the inputs.
    returned: Option<(Usage, Vec<Output>)>,
    halted: Option<Usage>,
    writes: Writes,
    has_loop: bool,
    lines: Vec<(Site, Polynomial)>,
    /// The meaning of each variable in the two usages.
    variables: BTreeMap<Variable, Exported>,
}

type Summarized = Result<Rc<Summary>, Failure>;

#[derive(Default)]
pub(crate) struct Summaries(RefCell<FxHashMap<(FunctionId, Arguments), Summarized>>);

impl Default for Writes {
    fn default() -> Writes {
        Writes::Ranges(Vec::new())
    }
}

impl Writes {
    pub(crate) fn add(&mut self, start: Word, length: Word) {
        let Writes::Ranges(ranges) = self else { return };
        if start.as_small().is_none()
            || length.as_small().is_none()
            || ranges.len() == MAX_WRITTEN_RANGES
        {
            *self = Writes::Anywhere;
        } else if !ranges.contains(&[start, length]) {
            ranges.push([start, length]);
        }
    }
}

impl Summaries {
    fn get(&self, analysis: &Analysis, function: FunctionId, arguments: Arguments) -> Summarized {
        if let Some(known) = self.0.borrow().get(&(function, arguments)) {
            return known.clone();
        }
        // Only a recursion asks for a summary while it is being made.
        self.0.borrow_mut().insert(
            (function, arguments),
            Err(Failure {
                reason: Reason::Recursion,
                site: Site::Caller,
            }),
        );
        let summary =
            ferrosol_source::with_stack(|| summarize(analysis, function, arguments)).map(Rc::new);
        self.0
            .borrow_mut()
            .insert((function, arguments), summary.clone());
        summary
    }
}

fn summarize(
    analysis: &Analysis,
    id: FunctionId,
    arguments: Arguments,
) -> Result<Summary, Failure> {
    let function = &analysis.functions[id];
    let callee_sizes = function
        .nodes
        .iter()
        .filter_map(|node| Some(analysis.functions[node.callee?].inlined_size));
    let budget = Budget::for_summary(
        function.size
            + callee_sizes
                .filter(|&size| size <= MAX_SMALL_SIZE)
                .sum::<u64>(),
    );
    let mut walk = Walk::new(analysis, id, Entry::Fallback(&[]), Inlining::Small, &budget);

    let mut state = State::new(Memory::unknown(), Site::Caller);
    state.returned = None;
    for index in 0..function.inputs {
        let input = walk.prover.words.unknown();
        if arguments == Arguments::Variables {
            walk.set_reading(input, || Reading {
                kind: SymbolKind::Argument,
                name: Name::Input(index),
                site: Site::Caller,
            });
        }
        state.stack.push(input);
    }
    let inputs: FxHashMap<Word, usize> = state.stack.iter().copied().zip(0..).collect();
    let output = |word: &Word| match (inputs.get(word), word.as_small()) {
        (Some(&index), _) => Output::Input(index),
        (None, Some(constant)) => Output::Constant(constant),
        (None, None) => Output::Unknown,
    };

    // Outside a loop, the only paths that leave a function are those that return.
    let returns: Paths = walk
        .run_region(None, vec![state])?
        .exits
        .into_iter()
        .map(|exit| exit.1)
        .collect();
    let end = (!returns.is_empty()).then(|| walk.joined(returns));
    let resolved = |Usage { gas, reach }| Usage {
        gas: walk.symbols.resolve(gas),
        reach: walk.symbols.resolve(reach),
    };
    let returned = end.map(|end| {
        (
            resolved(Usage {
                gas: end.gas,
                reach: end.reach,
            }),
            end.stack.iter().map(output).collect(),
        )
    });
    let halted = walk.halted.clone().map(resolved);
    walk.check_budget(Site::Caller)?;

    walk.record_sightings();
    let mut variables = BTreeMap::new();
    for usage in returned.iter().map(|returned| &returned.0).chain(&halted) {
        for variable in usage.gas.variables().chain(usage.reach.variables()) {
            variables
                .entry(variable)
                .or_insert_with(|| walk.symbols.export(variable));
        }
    }
    let lines = walk.prices_by_line();
    Ok(Summary {
        returned,
        halted,
        writes: walk.writes,
        has_loop: walk.has_loop,
        lines,
        variables,
    })
}

impl Walk<'_> {
    /// Runs the call that ends a node. The paths that return lead to the node's target.
    pub(crate) fn run_call(
        &mut self,
        node: &NodeData,
        callee: FunctionId,
        paths: Paths,
    ) -> Result<Exits, Failure> {
        let site = paths
            .iter()
            .fold(paths[0].site, |site, state| site.join(state.site));
        let size = self.analysis.functions[callee].inlined_size;
        let mut exits = if self.inlining == Inlining::Small && size > MAX_SMALL_SIZE {
            let state = self.joined(paths);
            self.apply_summary(callee, state)?
        } else if self.call_stack.contains(&node.first) {
            return Err(Failure {
                reason: Reason::Recursion,
                site,
            });
        } else {
            self.call_stack.push(node.first);
            let exits = ferrosol_source::with_stack(|| self.run_callee(callee, paths))?;
            self.call_stack.pop();
            exits
        };
        for (target, state) in exits.iter_mut().filter(|exit| exit.0 == Target::Return) {
            *target = node.targets[0];
            state.site = site;
        }
        Ok(exits)
    }

    fn run_callee(&mut self, callee: FunctionId, paths: Paths) -> Result<Exits, Failure> {
        let function = &self.analysis.functions[callee];
        // There is no use in starting on a callee that has more instructions than there are steps left.
        if function.inlined_size > self.prover.budget.left() {
            return Err(Failure {
                reason: Reason::TooComplex,
                site: paths[0].site,
            });
        }
        let activation = Activation {
            function,
            loop_depth: self.loop_depth,
            loops_left: self.loops_left,
        };
        let caller = std::mem::replace(&mut self.activation, activation);
        let round = self.run_region(None, paths)?;
        self.activation = caller;
        Ok(round.exits)
    }

    fn apply_summary(&mut self, callee: FunctionId, mut state: State) -> Result<Exits, Failure> {
        let analysis = self.analysis;
        let call_site = state.site;
        let inputs = state.stack.split_off(
            state
                .stack
                .len()
                .saturating_sub(analysis.functions[callee].inputs),
        );
        let summary_with = |arguments| {
            let summary = analysis.summaries.get(analysis, callee, arguments);
            summary.map_err(|failure| Failure {
                site: failure.site.called_from(call_site),
                ..failure
            })
        };
        let mut summary = summary_with(Arguments::Variables)?;
        let values = match self.values(&summary, &inputs, &state) {
            Some(values) => values,
            None => {
                summary = summary_with(Arguments::Unknown)?;
                self.values(&summary, &inputs, &state)
                    .expect("this summary has no variable for an input")
            }
        };
        self.has_loop |= summary.has_loop;

        // A line can have a variable that the usages lack only from a path that halts exceptionally.
        let value = |variable| Some(values.get(&variable).cloned().unwrap_or_default());
        self.charges.begin_node();
        for (site, price) in &summary.lines {
            let price = price.substitute(value, &Budget::unlimited());
            self.charge(site.called_from(call_site), price, &state);
        }

        let budget = self.prover.budget;
        let add = |state: &mut State, usage: &Usage| {
            state.gas.grow(&usage.gas.substitute(value, budget));
            state.reach.raise(&usage.reach.substitute(value, budget));
        };
        let mut exits = Exits::new();
        if let Some(usage) = &summary.halted {
            let mut halted = state.clone();
            add(&mut halted, usage);
            exits.push((Target::Halt, halted));
        }
        if let Some((usage, outputs)) = &summary.returned {
            add(&mut state, usage);
            state
                .stack
                .extend(outputs.iter().map(|output| match *output {
                    Output::Input(index) => inputs[index],
                    Output::Constant(constant) => Word::small(constant),
                    Output::Unknown => self.prover.words.unknown(),
                }));
            state.returned = None;
            self.forget(&summary.writes, &mut state);
            exits.push((Target::Return, state));
        }
        Ok(exits)
    }

    /// What each variable of a summary stands for at this call, unless it is an input that has no bound.
    fn values(
        &mut self,
        summary: &Summary,
        inputs: &[Word],
        state: &State,
    ) -> Option<FxHashMap<Variable, Polynomial>> {
        let mut values = FxHashMap::default();
        for (&variable, exported) in &summary.variables {
            let mut value = match exported.reading.name {
                Name::Input(index) => self.most(inputs[index], state.facts)?,
                _ => self.symbols.import(exported, state.site).into(),
            };
            if exported.counts_bits {
                value = self.symbols.bits(Some(value));
            }
            values.insert(variable, value);
        }
        Some(values)
    }

    fn forget(&mut self, writes: &Writes, state: &mut State) {
        match writes {
            Writes::Ranges(ranges) => {
                for &[start, length] in ranges {
                    self.overwrite(start, length, state);
                }
            }
            Writes::Anywhere => {
                state.memory = Memory::unknown();
                if self.loops_left.is_none() {
                    self.writes = Writes::Anywhere;
                }
            }
        }
    }
}
