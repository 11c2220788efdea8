//! Finds the value of something that several blocks define, adding block parameters where paths meet.
//!
//! Every path to a block that is asked about must pass a definition. `tidy` removes the parameters that turn out idle.

use ferrosol_ir::{Block, Cfg, Function, Time, Timeline, Value};
use rustc_hash::FxHashMap;

pub(crate) struct Updater<'u> {
    cfg: &'u Cfg,
    timeline: &'u Timeline,
    /// Of the blocks that define it, in ascending order.
    times: Vec<Time>,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
}

impl<'u> Updater<'u> {
    /// The last value that is given for a block is the one at its end.
    pub(crate) fn new(
        cfg: &'u Cfg,
        timeline: &'u Timeline,
        definitions: impl IntoIterator<Item = (Block, Value)>,
    ) -> Updater<'u> {
        let at_end: FxHashMap<Block, Value> = definitions.into_iter().collect();
        let reachable = at_end.keys().filter(|&&block| cfg.is_reachable(block));
        let mut times: Vec<Time> = reachable.map(|&block| timeline.time(block)).collect();
        times.sort_unstable();
        Updater {
            cfg,
            timeline,
            times,
            at_end,
            at_start: FxHashMap::default(),
        }
    }

    pub(crate) fn at_start(&mut self, function: &mut Function, block: Block) -> Value {
        let mut joins = Vec::new();
        let value = self.find(function, block, &mut joins);
        while let Some(join) = joins.pop() {
            for sources in self.cfg.predecessors(join).chunk_by(|a, b| a == b) {
                let passed = self
                    .at_end
                    .get(&sources[0])
                    .copied()
                    .unwrap_or_else(|| self.find(function, sources[0], &mut joins));
                let edges = function.blocks[sources[0]].terminator.edges_mut();
                for edge in edges.iter_mut().filter(|edge| edge.target == join) {
                    edge.args.push(passed);
                }
            }
        }
        value
    }

    pub(crate) fn at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.at_end
            .get(&block)
            .copied()
            .unwrap_or_else(|| self.at_start(function, block))
    }

    /// Walks up to a definition or a join. A join that gets a parameter is added to `joins`.
    fn find(&mut self, function: &mut Function, mut block: Block, joins: &mut Vec<Block>) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&value) = self.at_start.get(&block) {
                break value;
            }
            passed.push(block);
            block = match *self.cfg.predecessors(block) {
                [] => unreachable!("a path from the entry passes no definition"),
                _ if let Some(dominator) =
                    self.timeline.dominator_with_same_value(block, &self.times) =>
                {
                    dominator
                }
                [only] => only,
                _ => break function.add_parameter(*joins.push_mut(block)),
            };
            if let Some(&value) = self.at_end.get(&block) {
                break value;
            }
        };
        self.at_start
            .extend(passed.into_iter().map(|block| (block, value)));
        value
    }
}
