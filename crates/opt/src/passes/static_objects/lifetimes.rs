//! Which objects may still be live, and which may have existed, when a site makes an object.
//!
//! This is a forward data-flow problem over sets of sites, solved for callees before their callers.
//! An object counts as live from its site to the end of the contract's call, except in three cases:
//!
//! - An object that is [confined](ObjectUses::is_confined) is dead once control enters a block that
//!   its site does not strictly dominate, or returns. No value that leads to it can be used again.
//! - It is dead after an [`Op::Reclaim`] of a pointer that was defined before the object was made.
//! - It is dead when a function returns, if the object was made during that call and escape
//!   analysis has found that no address of new memory outlives a call of that function.
//!
//! A site that finds one of its own objects live can have no fixed address. So that is what happens
//! to a site in a loop, or in a function that is called twice, unless one of these cases applies.

use ferrosol_ir::{Block, CallGraph, Cfg, Dominators, FuncId, Function, Op, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::sites::{SiteSet, Sites, members};
use crate::analysis::object_uses::ObjectUses;
use crate::body::{Bodies, PassContext};

/// The sites that have run before some point.
#[derive(Clone, Copy, Default, PartialEq)]
struct History {
    /// All that may have run.
    made: SiteSet,
    /// Those of them that may have made an object which is still live.
    live: SiteSet,
}

impl History {
    /// Adds the sites of `other`, and returns whether any was new.
    fn add(&mut self, other: History) -> bool {
        let before = *self;
        self.made |= other.made;
        self.live |= other.live;
        *self != before
    }
}

/// What one call of a function does with objects.
#[derive(Clone, Copy, Default)]
struct CallEffect {
    /// The sites that it may run, on any path.
    reached: SiteSet,
    /// What it adds to the history of its caller.
    at_return: History,
}

/// For each site, what may have come before it in a call of the contract.
pub(super) struct Lifetimes {
    before: Vec<History>,
}

impl Lifetimes {
    pub(super) fn analyze(
        bodies: &Bodies,
        graph: &CallGraph,
        sites: &Sites,
        uses: &ObjectUses,
        context: &PassContext,
    ) -> Lifetimes {
        let mut solver = Solver {
            sites,
            effects: index_vec![CallEffect::default(); bodies.len()],
            confined: index_vec![0; bodies.len()],
            before: vec![History::default(); sites.list.len()],
        };
        for (index, site) in sites.list.iter().enumerate() {
            solver.effects[site.function].reached |= 1 << index;
            if uses.is_confined(site.function, site.inst) {
                solver.confined[site.function] |= 1 << index;
            }
        }
        // No recursion reaches a site, so the callees that matter always come first.
        for id in graph.bottom_up() {
            for &callee in &graph.callees[id] {
                let reached = solver.effects[callee].reached;
                solver.effects[id].reached |= reached;
            }
            if solver.effects[id].reached == 0 {
                continue;
            }
            let function = &bodies[id].function;
            let mut at_return = solver.solve(id, function);
            let escapes = &context.summaries[id].escapes;
            if escapes.leaves_only_garbage(function.result_count) {
                at_return.live = 0;
            }
            solver.effects[id].at_return = at_return;
        }
        Lifetimes {
            before: solver.before,
        }
    }

    /// Whether an object of the one site may be live together with another object of the other.
    pub(super) fn interfere(&self, a: usize, b: usize) -> bool {
        self.before[a].live & 1 << b != 0 || self.before[b].live & 1 << a != 0
    }

    /// The sites that may have run before this one runs. They may include the site itself.
    pub(super) fn predecessors(&self, site: usize) -> SiteSet {
        self.before[site].made
    }
}

struct Solver<'a> {
    sites: &'a Sites,
    effects: IndexVec<FuncId, CallEffect>,
    /// The sites in each function whose objects are confined.
    confined: IndexVec<FuncId, SiteSet>,
    /// Each function adds its own part of the history, since its start, to every site that it
    /// reaches. The parts of all the functions on a chain of calls make up the whole.
    before: Vec<History>,
}

impl Solver<'_> {
    /// Iterates over one function to a fixed point, and returns the history at its returns.
    fn solve(&mut self, id: FuncId, function: &Function) -> History {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let mut at_start: IndexVec<Block, History> =
            index_vec![History::default(); function.blocks.len()];
        let mut live_at_reads: FxHashMap<Value, SiteSet> = FxHashMap::default();
        let mut at_return = History::default();
        let mut needs_round = true;
        while std::mem::take(&mut needs_round) {
            for &block in &cfg.reverse_postorder {
                let mut history = at_start[block];
                for index in members(self.confined[id] & history.live) {
                    let home = self.sites.list[index].block;
                    if home == block || !dominators.dominates(home, block) {
                        history.live &= !(1 << index);
                    }
                }
                let history = self.walk(id, function, block, history, &mut live_at_reads);
                let terminator = &function.blocks[block].terminator;
                if let Terminator::Return(_) = terminator {
                    at_return.add(history);
                }
                for edge in terminator.edges() {
                    let has_grown = at_start[edge.target].add(history);
                    needs_round |= has_grown && cfg.is_back_edge(block, edge.target);
                }
            }
        }
        at_return.live &= !self.confined[id];
        at_return
    }

    /// Carries a history through one block. `live_at_reads` has what may be live at each read of
    /// the free memory pointer. A read dominates its uses, so the walk comes to it first.
    fn walk(
        &mut self,
        id: FuncId,
        function: &Function,
        block: Block,
        mut history: History,
        live_at_reads: &mut FxHashMap<Value, SiteSet>,
    ) -> History {
        for &inst in &function.blocks[block].insts {
            let data = &function.insts[inst];
            match data.op {
                Op::Object(_) if let Some(site) = self.sites.index_of(id, inst) => {
                    self.before[site].add(history);
                    history.made |= 1 << site;
                    history.live |= 1 << site;
                }
                Op::Call(callee) => {
                    let effect = self.effects[callee];
                    for site in members(effect.reached) {
                        self.before[site].add(history);
                    }
                    history.add(effect.at_return);
                }
                Op::FreePointer | Op::HeapStart(_) => {
                    live_at_reads.insert(data.result(), history.live);
                }
                Op::Reclaim if let Some(older) = live_at_reads.get(&data.args[0]) => {
                    history.live &= older;
                }
                _ => {}
            }
        }
        history
    }
}
