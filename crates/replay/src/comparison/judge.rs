//! Decides what it means that two builds have acted differently in a transaction.
//!
//! Correct builds differ in their gas and in the bytes of their code. A test that depends on either
//! cannot be replayed. Any other difference is a fault in one of the builds.

use ferrosol_chain::{Instruments, Observer, Status, TraceStep};
use ferrosol_compare::{Call, CodeReads, Contract, Divergence, Script, Step};

use crate::player::Playback;
use crate::player::event::{Action, Event};
use crate::recording::trace::Frame;
use crate::report::TestVerdict;
use crate::stage::Stage;

/// Returns `None` if every build has followed the recording, and all have done the same. `before`
/// has the worlds in which the transaction has started.
pub(super) fn objection<'r>(
    root: &'r Frame,
    before: &[Stage<'r>],
    playbacks: &[Playback<'r>],
) -> Option<TestVerdict> {
    for (build, playback) in playbacks.iter().enumerate().skip(1) {
        let mut pairs = playbacks[0].events.iter().zip(&playback.events);
        if let Some(index) = pairs.position(|(first, other)| first.action != other.action) {
            let events = [&playbacks[0].events[index], &playback.events[index]];
            return Some(explain(root, [&before[0], &before[build]], events, index));
        }
    }
    let mut departures = playbacks.iter().map(|playback| playback.departure.clone());
    let reason = departures.find_map(|departure| departure)?;
    Some(TestVerdict::NotReplayed { reason })
}

/// The verdict on two events that differ. Both have the position `index` in their transactions.
fn explain<'r>(
    root: &'r Frame,
    stages: [&Stage<'r>; 2],
    events: [&Event; 2],
    index: usize,
) -> TestVerdict {
    let not_replayed = |reason| TestVerdict::NotReplayed { reason };
    let Event {
        frame,
        sender,
        entry,
        ..
    } = *events[0];
    let Some(entry) = entry else {
        // Its code is the same in both builds, and so is all that it has been told.
        let address = frame.address;
        return not_replayed(format!(
            "the contract at {address:#x} depends on code or on gas"
        ));
    };
    let cast = &stages[0].session.cast;
    let contract = &cast.contracts[entry.contract];
    let function = entry.function(cast.contracts, frame);
    let name = entry.describe(cast.contracts, frame);

    if events.iter().any(|event| event.ran_out_of_gas) {
        if !is_runaway(events) {
            return not_replayed(format!("one build runs out of gas in {name}"));
        }
    } else {
        let [first, other] = stages.map(|stage| derived_from_code(stage.clone(), root, index));
        if first != other && !first.is_empty() && !other.is_empty() {
            return not_replayed(format!("{name} depends on the bytes of the code"));
        }
    }

    let code_length = cast.identify(frame).map_or(0, |known| known.code_length);
    let call = Call {
        function: function.to_owned(),
        sender,
        value: frame.value,
        data: frame.data[code_length..].to_vec(),
        ..Call::default()
    };
    let build = stages[1].session.cast.build;
    TestVerdict::Different(Box::new(Divergence {
        script: Script {
            origin: None,
            steps: vec![Step::Call {
                to: frame.address,
                call,
            }],
        },
        contract: contract.name.clone(),
        function: function.to_owned(),
        mismatch: events[0].action.mismatch(&events[1].action, build),
    }))
}

/// Whether one build has used up gas of which the other has needed very little. No difference in
/// prices explains that.
fn is_runaway(events: [&Event; 2]) -> bool {
    let runs_out = |event: &&Event| match &event.action {
        Action::End(ending) => ending.status == Status::OutOfGas,
        Action::Send(_) => false,
    };
    let is_cheap = |event: &&Event| event.has_gas_to_spare && !event.ran_out_of_gas;
    events.iter().any(runs_out) && events.iter().any(is_cheap)
}

/// Runs a transaction again up to an event, and returns what the test's last call has derived from
/// code by then.
fn derived_from_code<'r>(mut stage: Stage<'r>, root: &'r Frame, index: usize) -> Vec<Vec<u8>> {
    let cast = &stage.session.cast;
    let mut observer = LastCall {
        contracts: cast.contracts,
        build: cast.build,
        reads: CodeReads::new(cast.contracts, cast.build),
        runs_code: Vec::new(),
    };
    let instruments = Instruments {
        observer: Some(&mut observer),
        ..Instruments::default()
    };
    let playback = stage.play(root, index + 1, instruments);
    let visible = playback.events.last().map(|event| event.action.bytes());
    observer.reads.derived(&visible.unwrap_or_default())
}

/// Starts to watch anew whenever code starts while no other is running.
struct LastCall<'c> {
    contracts: &'c [Contract],
    build: usize,
    reads: CodeReads,
    /// Whether each open frame runs code.
    runs_code: Vec<bool>,
}

impl Observer for LastCall<'_> {
    fn enter(&mut self, _: Option<&[u8]>) {
        self.runs_code.push(false);
    }

    fn start(&mut self, _: &[u8]) {
        if !self.runs_code.contains(&true) {
            self.reads = CodeReads::new(self.contracts, self.build);
        }
        *self.runs_code.last_mut().expect("a frame has begun") = true;
    }

    fn step(&mut self, step: TraceStep) {
        self.reads.step(step);
    }

    fn leave(&mut self, _: u64, _: Option<&[u8]>, _: bool) {
        self.runs_code.pop();
    }
}
