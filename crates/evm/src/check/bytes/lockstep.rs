//! Runs the stack code and the bytes side by side, as the [parent module](super) describes.

use ferrosol_ir::U256;
use rustc_hash::{FxHashMap, FxHashSet};

use super::image::CodeImage;
use super::source::{SourceEvent, SourceState};
use super::stack::OpenStack;
use super::target::{TargetEvent, TargetState};
use super::words::{self, BranchCondition, PartialWord};
use super::{ByteMismatch, LinkedObject};
use crate::asm::{JumpTable, Label};
use crate::check::terms::{StackTerm, StackTermTable};
use crate::check::{CheckResult, require};

/// How often the paths of one claim may go on past a label, for each block of the stack code. Right
/// code passes only a few labels twice, so this just ends the search in wrong code.
const MAX_PASSES_PER_BLOCK: usize = 8;

/// Proves that the bytes from address zero do what the stack code does from its start.
pub(super) fn prove_claims(object: &LinkedObject, image: &CodeImage) -> Result<(), ByteMismatch> {
    let mut simulation = Simulation {
        object,
        image,
        used_claims: FxHashSet::default(),
        open_claims: Vec::new(),
        idle_successors: FxHashMap::default(),
        claim: None,
        terms: StackTermTable::default(),
        open_paths: Vec::new(),
        passes_left: 0,
        depths: Vec::new(),
    };
    simulation.prove(Label::START, 0)?;
    while let Some(label) = simulation.open_claims.pop() {
        simulation.claim = Some(label);
        simulation.prove(label, object.placement.labels[&label])?;
    }
    Ok(())
}

struct Simulation<'s, 'a> {
    object: &'s LinkedObject<'s, 'a>,
    image: &'s CodeImage,
    /// The labels whose claims have been relied on, and those of them that are yet to be proved.
    used_claims: FxHashSet<Label>,
    open_claims: Vec<Label>,
    /// For each claim that was proved without running any byte, the claim that it rests on.
    idle_successors: FxHashMap<Label, Label>,

    /// The claim that is being proved, or `None` for the start of the code. The rest belongs to it.
    claim: Option<Label>,
    terms: StackTermTable,
    open_paths: Vec<PairedPath>,
    passes_left: usize,
    /// One entry for the stack that the claim starts with, and one for each that `verbatim` leaves.
    depths: Vec<StackDepths>,
}

/// The most words of an unknown stack that any path has needed, on each side.
///
/// The stack code underflows on no path, so the stack holds as many words as it needs. The bytes
/// may use those words earlier, as an outlined routine does, but no others.
#[derive(Clone, Copy, Default)]
struct StackDepths {
    source: usize,
    target: usize,
}

#[derive(Clone)]
struct PairedPath {
    source: SourceState,
    target: TargetState,
    /// The index in [`Simulation::depths`] of the unknown stack beneath both.
    initial_stack: usize,
}

/// Whether a path goes on after an event.
#[derive(PartialEq, Eq)]
enum PathStatus {
    Open,
    Closed,
}

impl Simulation<'_, '_> {
    fn prove(&mut self, label: Label, address: usize) -> Result<(), ByteMismatch> {
        self.terms = StackTermTable::default();
        self.passes_left = MAX_PASSES_PER_BLOCK * self.object.reference.code.blocks.len();
        self.open_paths.push(PairedPath {
            source: SourceState::at(label),
            target: TargetState::at(address),
            initial_stack: 0,
        });
        self.depths = vec![StackDepths::default()];
        while let Some(mut path) = self.open_paths.pop() {
            self.follow(&mut path).map_err(|reason| ByteMismatch {
                reason,
                address: Some(path.target.address),
            })?;
        }
        if self
            .depths
            .iter()
            .any(|depths| depths.target > depths.source)
        {
            return Err(ByteMismatch {
                reason: "it reaches deeper into the stack",
                address: Some(address),
            });
        }
        Ok(())
    }

    fn record_depths(&mut self, path: &PairedPath) {
        let depths = &mut self.depths[path.initial_stack];
        depths.source = depths.source.max(path.source.stack.input_count);
        depths.target = depths.target.max(path.target.stack.input_count);
    }

    fn follow(&mut self, path: &mut PairedPath) -> CheckResult {
        while self.match_next_event(path)? == PathStatus::Open {}
        self.record_depths(path);
        Ok(())
    }

    fn match_next_event(&mut self, path: &mut PairedPath) -> CheckResult<PathStatus> {
        let expected = match path.source.run(self.object, &mut self.terms)? {
            SourceEvent::Arrival(label) => return self.arrive(path, label),
            SourceEvent::Table(index) => return self.match_table(path, index),
            event => event,
        };
        let found = path.target.run(self.object, self.image, &mut self.terms)?;
        self.record_depths(path);

        match (expected, found) {
            (SourceEvent::Access(expected), TargetEvent::Access(found)) => {
                require(expected == found, "an instruction or its operands differ")?;
                if expected.opcode.halts() {
                    return Ok(PathStatus::Closed);
                }
                for _ in 0..expected.opcode.outputs() {
                    let result = self.terms.unknown();
                    path.source.stack.push(result);
                    path.target.stack.push(result);
                }
            }
            (
                SourceEvent::Branch { condition, then },
                TargetEvent::Branch {
                    condition: found,
                    then: address,
                },
            ) => self.match_branch(path, (condition, then), (found, address))?,
            (SourceEvent::Return(expected), TargetEvent::ComputedJump(found)) => {
                require(expected == found, "it returns to the wrong word")?;
                self.require_same_stack(path)?;
                return Ok(PathStatus::Closed);
            }
            (SourceEvent::Verbatim(expected), TargetEvent::Verbatim(found)) => {
                require(expected == found, "verbatim code is out of order")?;
                // Whatever it does to the stack, it does on both sides.
                self.require_same_stack(path)?;
                path.source.stack = OpenStack::default();
                path.target.stack = OpenStack::default();
                path.initial_stack = self.depths.len();
                self.depths.push(StackDepths::default());
            }
            _ => return Err("it does another kind of thing next"),
        }
        Ok(PathStatus::Open)
    }

    /// Opens a path for the outcome in which the stack code jumps, and leaves `path` at the other.
    /// Each branch is given by its condition and its target.
    fn match_branch(
        &mut self,
        path: &mut PairedPath,
        (expected, label): (StackTerm, Label),
        (mut found, address): (StackTerm, usize),
    ) -> CheckResult {
        // A jump on `a | b` does what a jump on `a` and then one on `b` do.
        let test = BranchCondition::new(expected, &self.terms).test;
        if let Some((first, second)) = words::split_disjunction(found, test, &self.terms) {
            found = first;
            path.target.pending = Some(TargetEvent::Branch {
                condition: second,
                then: address,
            });
        }

        let is_inverted = self.compare_conditions(expected, found)?;
        let mut taken = path.clone();
        taken.source.jump_to(label);
        let jumping = if is_inverted { path } else { &mut taken };
        jumping.target.address = address;
        jumping.target.pending = None;
        self.open_paths.push(taken);
        Ok(())
    }

    /// Requires that two branches make the same test. Returns whether their senses are opposite.
    fn compare_conditions(&self, expected: StackTerm, found: StackTerm) -> CheckResult<bool> {
        let expected = BranchCondition::new(expected, &self.terms);
        let found = BranchCondition::new(found, &self.terms);
        require(expected.test == found.test, "it branches on the wrong word")?;
        Ok(expected.is_negated != found.is_negated)
    }

    /// Opens a path for each entry of a table, at the address that the bytes compute for it.
    fn match_table(&mut self, path: &mut PairedPath, index: u32) -> CheckResult<PathStatus> {
        const WRONG_LOOKUP: &str = "it does not jump by the bits of the table";
        let table: &JumpTable = &self.object.reference.code.tables[index as usize];
        let operand = path.source.stack.peek(0, &mut self.terms);
        if let Some(word) = self.terms.as_constant(operand) {
            path.source.jump_to(table.targets[table.index_of(word)]);
            return Ok(PathStatus::Open);
        }

        let found = path.target.run(self.object, self.image, &mut self.terms)?;
        let TargetEvent::ComputedJump(destination) = found else {
            return Err(WRONG_LOOKUP);
        };
        for entry in 0..table.entry_count() {
            let known = PartialWord::with_field(table.shift, table.bits, entry);
            let Some((source, known)) = known.of_source(operand, &self.terms) else {
                continue;
            };
            let address = known.propagate(source, destination, &self.terms);
            let address = address.and_then(PartialWord::as_exact);
            let mut entry_path = path.clone();
            entry_path.source.jump_to(table.targets[entry]);
            entry_path.target.address =
                self.image.jump_destination(address.ok_or(WRONG_LOOKUP)?)?;
            self.open_paths.push(entry_path);
        }
        Ok(PathStatus::Closed)
    }

    /// Closes the path if the bytes reach the address of `label` before their next event.
    fn arrive(&mut self, path: &PairedPath, label: Label) -> CheckResult<PathStatus> {
        if let Some(&address) = self.object.placement.labels.get(&label) {
            let mut target = path.target.clone();
            loop {
                if target.address == address
                    && target.pending.is_none()
                    && self.is_same_stack(&path.source.stack, &target.stack)
                    && (target.has_moved || self.record_idle_step(label))
                {
                    self.use_claim(label);
                    self.use_return_addresses(&path.source.stack)?;
                    return Ok(PathStatus::Closed);
                }
                if target
                    .step(self.object, self.image, &mut self.terms)?
                    .is_some()
                {
                    break;
                }
            }
        }
        require(self.passes_left > 0, "it never arrives at a label")?;
        self.passes_left -= 1;
        Ok(PathStatus::Open)
    }

    /// Lets the current claim rest on that of `label` although no byte has run, unless that closes
    /// a cycle. Such a cycle would prove any bytes equal to an empty loop.
    fn record_idle_step(&mut self, label: Label) -> bool {
        let Some(claim) = self.claim else {
            return true;
        };
        let next = |earlier: &Label| self.idle_successors.get(earlier).copied();
        if std::iter::successors(Some(label), next).any(|later| later == claim) {
            return false;
        }
        self.idle_successors.insert(claim, label);
        true
    }

    fn use_claim(&mut self, label: Label) {
        if self.used_claims.insert(label) {
            self.open_claims.push(label);
        }
    }

    /// Other code may jump to each label that a path leaves on the stack.
    fn use_return_addresses(&mut self, stack: &OpenStack) -> CheckResult {
        for &word in &stack.words {
            if let Some(label) = self.terms.as_label(word) {
                let address = self.object.placement.labels[&label];
                self.image.jump_destination(U256::from(address))?;
                self.use_claim(label);
            }
        }
        Ok(())
    }

    fn require_same_stack(&mut self, path: &PairedPath) -> CheckResult {
        let is_same = self.is_same_stack(&path.source.stack, &path.target.stack);
        require(is_same, "it leaves the wrong stack")?;
        self.use_return_addresses(&path.source.stack)
    }

    /// Whether the stacks are equal, if each label is read as its address. The bytes may have
    /// needed less of the initial stack, but not more.
    fn is_same_stack(&mut self, source: &OpenStack, target: &OpenStack) -> bool {
        let mut target = target.clone();
        while target.input_count < source.input_count {
            target.deepen(&mut self.terms);
        }
        let is_same_word = |(&expected, &found): (&StackTerm, &StackTerm)| {
            let Some(label) = self.terms.as_label(expected) else {
                return expected == found;
            };
            let address = self.object.placement.labels.get(&label);
            address
                .is_some_and(|&address| self.terms.as_constant(found) == Some(U256::from(address)))
        };
        target.input_count == source.input_count
            && target.words.len() == source.words.len()
            && source.words.iter().zip(&target.words).all(is_same_word)
    }
}
