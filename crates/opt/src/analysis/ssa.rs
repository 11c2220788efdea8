//! Restores SSA form for a variable that a pass has defined in several blocks.
//!
//! A query walks up the control-flow graph to the nearest definitions, and adds a block parameter
//! where paths with different definitions may meet. Every path to a block that is queried must pass
//! a definition. Some parameters turn out to be redundant, and the pass `tidy` removes those.

use ferrosol_ir::{Block, Cfg, Function, Time, Timeline, Value};
use rustc_hash::FxHashMap;

/// Finds the value of one variable at the start or the end of any block.
pub(crate) struct SsaUpdater<'u> {
    cfg: &'u Cfg,
    timeline: &'u Timeline,
    /// The times of the blocks that define the variable, in ascending order.
    definition_times: Vec<Time>,
    /// The last definition in each block that has one.
    definitions: FxHashMap<Block, Value>,
    /// The value at the start of each block that a query has passed.
    live_in: FxHashMap<Block, Value>,
}

impl<'u> SsaUpdater<'u> {
    /// If a block has several definitions, the last one that is given holds at its end.
    pub(crate) fn new(
        cfg: &'u Cfg,
        timeline: &'u Timeline,
        definitions: impl IntoIterator<Item = (Block, Value)>,
    ) -> SsaUpdater<'u> {
        let definitions: FxHashMap<Block, Value> = definitions.into_iter().collect();
        let reachable = definitions.keys().filter(|&&block| cfg.is_reachable(block));
        let mut definition_times: Vec<Time> =
            reachable.map(|&block| timeline.time(block)).collect();
        definition_times.sort_unstable();
        SsaUpdater {
            cfg,
            timeline,
            definition_times,
            definitions,
            live_in: FxHashMap::default(),
        }
    }

    /// The variable's value at the start of a block.
    pub(crate) fn value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        let mut incomplete = Vec::new();
        let value = self.find_reaching_value(function, block, &mut incomplete);
        while let Some(join) = incomplete.pop() {
            self.add_edge_arguments(function, join, &mut incomplete);
        }
        value
    }

    /// The variable's value at the end of a block.
    pub(crate) fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        match self.definitions.get(&block) {
            Some(&value) => value,
            None => self.value_at_start(function, block),
        }
    }

    /// Passes the variable on each edge into a block that has just been given a parameter for it.
    fn add_edge_arguments(
        &mut self,
        function: &mut Function,
        join: Block,
        incomplete: &mut Vec<Block>,
    ) {
        // A predecessor is listed once for each of its edges, and those entries are adjacent.
        for entries in self.cfg.predecessors(join).chunk_by(|a, b| a == b) {
            let predecessor = entries[0];
            let argument = match self.definitions.get(&predecessor) {
                Some(&value) => value,
                None => self.find_reaching_value(function, predecessor, incomplete),
            };
            for edge in function.blocks[predecessor].terminator.edges_mut() {
                if edge.target == join {
                    edge.args.push(argument);
                }
            }
        }
    }

    /// Walks up from the start of a block to a definition, or to a join that needs a parameter.
    /// Such a join is added to `incomplete`, because its edges do not pass an argument yet.
    fn find_reaching_value(
        &mut self,
        function: &mut Function,
        mut block: Block,
        incomplete: &mut Vec<Block>,
    ) -> Value {
        let mut visited = Vec::new();
        let value = loop {
            if let Some(&value) = self.live_in.get(&block) {
                break value;
            }
            visited.push(block);

            let predecessors = self.cfg.predecessors(block);
            assert!(
                !predecessors.is_empty(),
                "a path from the entry passes no definition"
            );
            if let Some(dominator) = self
                .timeline
                .dominator_with_same_value(block, &self.definition_times)
            {
                block = dominator;
            } else if let &[only] = predecessors {
                block = only;
            } else {
                incomplete.push(block);
                break function.add_parameter(block);
            }
            if let Some(&value) = self.definitions.get(&block) {
                break value;
            }
        };
        self.live_in
            .extend(visited.into_iter().map(|block| (block, value)));
        value
    }
}
