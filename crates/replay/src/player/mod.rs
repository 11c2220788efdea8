//! Runs a recorded transaction again, on one build.
//!
//! The player walks the recorded tree of calls while the transaction runs. Each frame is handled in
//! one of three ways:
//!
//! - **The test contract is played back.** Its code does not run: the player makes the calls that
//!   it made, and gives the result that it gave. So it makes no difference who has compiled it.
//! - **Cheatcodes and mocked calls are answered** from the recording.
//! - **All other code runs**: that of the build for a contract under comparison, and the recorded
//!   code for the tests' helpers. Each of its calls, results and events must be the recorded one.
//!   The first that is not is a *departure*, which ends the transaction.
//!
//! Every creation gets the address that it had in forge, so the recorded calldata and signatures
//! stay valid.

pub(crate) mod cast;
pub(crate) mod cheatcodes;
pub(crate) mod event;

use ferrosol_chain::{Address, CallKind, Hook, Log, Machine, Message, Reply, Status};
use ferrosol_compare::RUNAWAY_FACTOR;

use cast::{Cast, Entry};
use cheatcodes::{Cheatcode, Cheatcodes, VM};
use event::{Action, Ending, Event, Request};

use crate::recording::trace::Frame;

/// The gas that a call may use however little it has used in forge, where tests can stop the meter.
const MIN_GAS_ALLOWANCE: u64 = 30_000_000;

/// What lasts from one transaction of a test to the next, apart from the chain.
#[derive(Clone)]
pub(crate) struct Session<'r> {
    pub cast: Cast<'r>,
    pub cheatcodes: Cheatcodes,
    pub test_contract: Address,
    /// Whether each call of the test is a transaction of its own, as under `forge test --isolate`.
    pub is_isolated: bool,
}

/// What the player has seen of one transaction.
#[derive(Default)]
pub(crate) struct Playback<'r> {
    pub events: Vec<Event<'r>>,
    /// The calls that the test contract has made of code that runs.
    pub calls: Vec<Message>,
    /// How the transaction has departed from the recording.
    pub departure: Option<String>,
}

impl Playback<'_> {
    /// How many frames have run code of the contracts under comparison.
    pub(crate) fn compared_frames(&self) -> usize {
        let events = self.events.iter().filter(|event| event.entry.is_some());
        events
            .filter(|event| matches!(event.action, Action::End(_)))
            .count()
    }
}

struct OpenFrame<'r> {
    frame: &'r Frame,
    sender: Address,
    /// It is `None` unless the code is under comparison.
    entry: Option<Entry>,
    /// How many of the recorded calls it has made.
    calls_made: usize,
    /// Its own events so far.
    logs: Vec<Log>,
    /// The number of the transaction's events when it has last had control.
    log_count: usize,
}

pub(crate) struct Player<'p, 'r> {
    session: &'p mut Session<'r>,
    root: &'r Frame,
    /// The frames that run code, the outermost first.
    open: Vec<OpenFrame<'r>>,
    playback: Playback<'r>,
    /// The number of events after which the transaction is given up.
    max_events: usize,
}

impl Hook for Player<'_, '_> {
    fn handle(&mut self, mut message: Message, machine: &mut Machine) -> Reply {
        if self.open.is_empty() {
            message.gas_limit = self.root.gas_limit;
            return self.play(self.root, message, machine);
        }
        let Some(frame) = self.match_request(&message, machine) else {
            return Reply::new(Status::Invalid, []);
        };
        let reply = self.play(frame, message, machine);
        self.innermost().log_count = machine.log_count();
        reply
    }
}

impl<'p, 'r> Player<'p, 'r> {
    pub(crate) fn new(session: &'p mut Session<'r>, root: &'r Frame, max_events: usize) -> Self {
        Player {
            session,
            root,
            open: Vec::new(),
            playback: Playback::default(),
            max_events,
        }
    }

    pub(crate) fn finish(self) -> Playback<'r> {
        self.playback
    }

    fn innermost(&mut self) -> &mut OpenFrame<'r> {
        self.open.last_mut().expect("code is running")
    }

    fn has_ended(&self) -> bool {
        self.playback.departure.is_some() || self.playback.events.len() >= self.max_events
    }

    fn depart(&mut self, how: &str) {
        let &mut OpenFrame { frame, entry, .. } = self.innermost();
        let name = match entry {
            Some(entry) => entry.describe(self.session.cast.contracts, frame),
            None => format!("the contract at {:#x}", frame.address),
        };
        self.playback.departure = Some(format!("{name} {how}"));
    }

    fn add_event(&mut self, action: Action, machine: &Machine) -> &mut Event<'r> {
        let &mut OpenFrame {
            frame,
            sender,
            entry,
            ..
        } = self.innermost();
        self.playback.events.push_mut(Event {
            frame,
            sender,
            entry,
            ran_out_of_gas: machine.ran_out_of_gas(),
            has_gas_to_spare: false,
            action,
        })
    }

    /// Returns the recorded frame for a message that running code sends, unless that departs.
    fn match_request(&mut self, message: &Message, machine: &Machine) -> Option<&'r Frame> {
        if self.has_ended() {
            return None;
        }
        let sender = self.innermost();
        sender.logs.extend(machine.logs_since(sender.log_count));
        let frame = sender.frame.children.get(sender.calls_made);
        sender.calls_made += 1;

        let request = self.request_of(message, frame);
        let is_recorded = frame.is_some_and(|frame| self.is_recorded(&request, frame));
        self.add_event(Action::Send(request), machine);
        if !is_recorded {
            self.depart("makes a call that it did not make in forge");
            return None;
        }
        frame
    }

    fn request_of(&self, message: &Message, frame: Option<&Frame>) -> Request {
        let mut data = message.data.clone();
        if message.kind.is_creation()
            && let Some(frame) = frame
            && let Some(known) = self.session.cast.identify(frame)
        {
            let argument_bytes = frame.data.len() - known.code_length;
            data = data.slice(data.len().saturating_sub(argument_bytes)..);
        }
        Request {
            kind: message.kind,
            to: message.code_address,
            value: message.transferred(),
            data,
        }
    }

    fn is_recorded(&self, request: &Request, frame: &Frame) -> bool {
        let cast = &self.session.cast;
        let code_length = cast.identify(frame).map_or(0, |known| known.code_length);
        request.kind == frame.kind
            && (request.to == frame.address
                || frame.kind.is_creation()
                || cast.is_library(request.to))
            && (request.value == frame.value || frame.kind == CallKind::DelegateCall)
            && request.data[..] == frame.data[code_length..]
    }

    /// Handles a message whose recorded frame is known.
    fn play(&mut self, frame: &'r Frame, mut message: Message, machine: &mut Machine) -> Reply {
        if frame.kind.is_creation() {
            message.target = frame.address;
            message.code_address = frame.address;
        }
        if frame.address == VM {
            return self.cheat(frame, &message, machine);
        }

        let depth = machine.depth();
        let origin = self.session.cheatcodes.redirect(&mut message, depth);
        let outer_origin = machine.environment().origin;
        if origin.is_some() {
            machine.change_environment(|environment| environment.origin = origin);
        }

        let reply = if self.session.cheatcodes.is_mocked(frame) {
            machine.simulate(&message, |_| recorded_reply(frame))
        } else if self.is_played_back(frame) {
            machine.simulate(&message, |machine| self.play_back(frame, &message, machine))
        } else {
            self.run(frame, message, machine)
        };

        if origin.is_some() {
            machine.change_environment(|environment| environment.origin = outer_origin);
        }
        if self.session.is_isolated && depth == 1 && frame.kind == CallKind::Call {
            machine.clear_transient_storage();
        }
        reply
    }

    /// Code that expects a revert is played back too, because forge shows it a made-up result.
    fn is_played_back(&self, frame: &Frame) -> bool {
        let mut cheatcodes = frame.children.iter().filter_map(Cheatcode::of);
        frame.address == self.session.test_contract || cheatcodes.any(|call| call.expects_revert())
    }

    fn cheat(&mut self, frame: &'r Frame, message: &Message, machine: &mut Machine) -> Reply {
        let Session {
            cast, cheatcodes, ..
        } = self.session;
        if frame.is_success
            && let Err(reason) = cheatcodes.apply(frame, machine, |code| cast.swap_etched(code))
        {
            self.playback.departure = Some(reason);
        }
        // `deployCode` has a creation within it.
        self.play_back(frame, message, machine)
    }

    /// Makes the recorded calls of a frame, and gives its recorded result.
    fn play_back(&mut self, frame: &'r Frame, message: &Message, machine: &mut Machine) -> Reply {
        for child in &frame.children {
            if self.has_ended() {
                break;
            }
            let request = recorded_message(child, message);
            self.play(child, request, machine);
        }
        if self.has_ended() {
            return Reply::new(Status::Invalid, []);
        }

        let mut reply = recorded_reply(frame);
        if frame.kind.is_creation() && frame.is_success {
            machine.set_code(frame.address, frame.output.clone());
            reply.created = Some(frame.address);
        }
        reply
    }

    /// Runs the code of a frame, and checks its result.
    fn run(&mut self, frame: &'r Frame, mut message: Message, machine: &mut Machine) -> Reply {
        let entry = self.session.cast.enter(frame, &mut message, machine);
        if self.open.is_empty() && matches!(frame.kind, CallKind::Call | CallKind::StaticCall) {
            self.playback.calls.push(message.clone());
        }

        // forge gives so much gas that a build which loops for ever would seem to hang.
        let allowance = frame.gas_used.saturating_mul(2 * RUNAWAY_FACTOR);
        message.gas_limit = message.gas_limit.min(allowance.max(MIN_GAS_ALLOWANCE));

        let change_count = machine.change_count();
        self.open.push(OpenFrame {
            frame,
            sender: message.caller,
            entry,
            calls_made: 0,
            logs: Vec::new(),
            log_count: machine.log_count(),
        });
        let reply = machine.execute(&message, self);
        if !self.has_ended() {
            let ending = self.ending_of(&reply, change_count, machine);
            let departure = self.check(&ending);
            let has_gas_to_spare = reply.gas_used() < message.gas_limit / RUNAWAY_FACTOR;
            self.add_event(Action::End(ending), machine)
                .has_gas_to_spare = has_gas_to_spare;
            if let Some(how) = departure {
                self.depart(how);
            }
        }
        self.open.pop();
        reply
    }

    fn ending_of(&mut self, reply: &Reply, change_count: usize, machine: &mut Machine) -> Ending {
        let mut ending = Ending {
            status: reply.status,
            output: reply.output.clone(),
            logs: Vec::new(),
            stores: machine.stores_since(change_count),
            transient_stores: machine.transient_stores_since(change_count),
        };
        if reply.status == Status::Success {
            let open = self.innermost();
            ending.logs = std::mem::take(&mut open.logs);
            ending.logs.extend(machine.logs_since(open.log_count));
            if let Some(entry) = open.entry
                && entry.is_constructor
            {
                let recorded = &open.frame.output;
                let code = std::mem::take(&mut ending.output);
                self.session
                    .cast
                    .add_deployment(entry.contract, recorded, code);
            }
        }
        ending
    }

    /// Says how the end of the innermost frame departs from the recording, if it does.
    fn check(&mut self, ending: &Ending) -> Option<&'static str> {
        let &mut OpenFrame {
            frame,
            entry,
            calls_made,
            ..
        } = self.innermost();
        let returns_own_code = entry.is_some_and(|entry| entry.is_constructor);
        let is_success = ending.status == Status::Success;
        let content = |log: &Log| (log.topics.clone(), log.data.clone());
        if is_success && !frame.is_success {
            Some("succeeds, but it failed in forge")
        } else if !is_success && frame.is_success {
            Some("fails, but it succeeded in forge")
        } else if calls_made < frame.children.len() {
            Some("makes fewer calls than in forge")
        } else if ending.output != frame.output && !(returns_own_code && is_success) {
            Some("gives another result than in forge")
        } else if is_success
            && !ending
                .logs
                .iter()
                .map(content)
                .eq(frame.logs.iter().map(content))
        {
            Some("emits other events than in forge")
        } else {
            None
        }
    }
}

/// The message with which the frame that has received `parent` has started `child`.
fn recorded_message(child: &Frame, parent: &Message) -> Message {
    let data = child.data.clone();
    let mut message = Message::new(
        child.kind,
        child.caller,
        child.address,
        data,
        child.gas_limit,
    );
    message.value = child.value;
    message.is_static |= parent.is_static;
    match child.kind {
        CallKind::DelegateCall => {
            message.caller = parent.caller;
            message.target = parent.target;
            message.value = parent.value;
        }
        CallKind::CallCode => message.target = parent.target,
        _ => {}
    }
    message
}

fn recorded_reply(frame: &Frame) -> Reply {
    let status = if frame.is_success {
        Status::Success
    } else {
        Status::Revert
    };
    Reply::new(status, frame.output.clone())
}
