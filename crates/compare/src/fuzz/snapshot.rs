//! A state that the fuzzer can return to, and the steps that have led to it.

use std::rc::Rc;

use super::stand_ins::Ledger;
use crate::dictionary::Dictionary;
use crate::script::Step;
use crate::world::World;

#[derive(Clone)]
pub(super) struct Snapshot<'c> {
    pub world: World<'c>,
    pub dictionary: Rc<Dictionary>,
    pub ledger: Rc<Ledger>,
    /// The world that the steps start from.
    pub root: Rc<World<'c>>,
    /// The index of the last step in the [`History`].
    pub last_step: Option<usize>,
    pub step_count: usize,
    /// Whether a step has made up a state, which calls may be unable to reach.
    pub is_forged: bool,
}

/// The steps of all snapshots, as a tree.
#[derive(Default)]
pub(super) struct History {
    /// Each step with the index of the step before it.
    steps: Vec<(Step, Option<usize>)>,
    /// How many of the steps outlast the current sequence.
    kept: usize,
}

impl<'c> Snapshot<'c> {
    pub(super) fn new(world: World<'c>) -> Snapshot<'c> {
        Snapshot {
            root: Rc::new(world.clone()),
            world,
            dictionary: Rc::default(),
            ledger: Rc::default(),
            last_step: None,
            step_count: 0,
            is_forged: false,
        }
    }
}

impl History {
    pub(super) fn append(&mut self, snapshot: &mut Snapshot, step: Step) {
        self.steps.push((step, snapshot.last_step));
        snapshot.last_step = Some(self.steps.len() - 1);
        snapshot.step_count += 1;
    }

    /// Keeps all steps so far, because a snapshot is saved.
    pub(super) fn keep(&mut self) {
        self.kept = self.steps.len();
    }

    pub(super) fn end_sequence(&mut self) {
        self.steps.truncate(self.kept);
    }

    /// The steps that lead to a snapshot.
    pub(super) fn steps(&self, snapshot: &Snapshot) -> Vec<Step> {
        let indexes = std::iter::successors(snapshot.last_step, |&index| self.steps[index].1);
        let mut steps: Vec<Step> = indexes.map(|index| self.steps[index].0.clone()).collect();
        steps.reverse();
        steps
    }
}
