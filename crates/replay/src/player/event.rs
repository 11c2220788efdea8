//! What a build has done in a replay, as far as two correct builds must agree on it.

use std::fmt::Display;

use ferrosol_chain::{Address, Bytes, CallKind, Log, Status, StorageSlot};
use ferrosol_compare::Mismatch;
use ferrosol_target::U256;

use super::cast::Entry;
use crate::recording::trace::Frame;

/// The most characters of a value that a report shows.
const MAX_SHOWN_CHARACTERS: usize = 1000;

/// An action of a frame that runs code.
pub(crate) struct Event<'r> {
    /// The frame as forge has recorded it.
    pub frame: &'r Frame,
    /// Its caller, after any prank.
    pub sender: Address,
    /// It is `None` unless the code is under comparison.
    pub entry: Option<Entry>,
    /// Whether any frame of the transaction has run out of gas by now.
    pub ran_out_of_gas: bool,
    /// Whether the frame ends here, and has used only a tiny part of its gas.
    pub has_gas_to_spare: bool,
    pub action: Action,
}

#[derive(PartialEq)]
pub(crate) enum Action {
    Send(Request),
    End(Ending),
}

/// A call or a creation that a frame makes.
#[derive(PartialEq)]
pub(crate) struct Request {
    pub kind: CallKind,
    /// For `CREATE2`, this depends on the salt but not on the code.
    pub to: Address,
    pub value: U256,
    /// The calldata. For the creation of a contract under comparison, only the arguments.
    pub data: Bytes,
}

/// The result of a frame. One that fails has no events and no stores.
#[derive(PartialEq)]
pub(crate) struct Ending {
    pub status: Status,
    /// It is empty after the creation of a contract under comparison.
    pub output: Bytes,
    /// The frame's own events.
    pub logs: Vec<Log>,
    /// The slots that the frame and its callees have changed.
    pub stores: Vec<StorageSlot>,
    pub transient_stores: Vec<StorageSlot>,
}

impl Action {
    /// Says how another build's action differs from this one.
    pub(crate) fn mismatch(&self, other: &Action, build: usize) -> Mismatch {
        let (what, [expected, found]) = match (self, other) {
            (Action::End(first), Action::End(second)) => first.difference(second),
            _ => ("an outgoing call", [self.describe(), other.describe()]),
        };
        Mismatch {
            build,
            what,
            expected: shorten(expected),
            found: shorten(found),
        }
    }

    /// All the data that the action shows to others.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        let ending = match self {
            Action::Send(request) => return request.data.to_vec(),
            Action::End(ending) => ending,
        };
        let mut bytes = ending.output.to_vec();
        for log in &ending.logs {
            bytes.extend(log.topics.iter().flat_map(U256::to_be_bytes::<32>));
            bytes.extend_from_slice(&log.data);
        }
        for slot in ending.stores.iter().chain(&ending.transient_stores) {
            bytes.extend(slot.word.to_be_bytes::<32>());
        }
        bytes
    }

    fn describe(&self) -> String {
        match self {
            Action::Send(request) => request.describe(),
            Action::End(ending) => format!("no further call; {}", ending.describe()),
        }
    }
}

impl Request {
    fn describe(&self) -> String {
        let Request {
            kind,
            to,
            value,
            data,
        } = self;
        format!("{kind:?} to {to:#x} with {value} wei: {data}")
    }
}

impl Ending {
    fn describe(&self) -> String {
        format!("{:?} with {}", self.status, self.output)
    }

    fn difference(&self, other: &Ending) -> (&'static str, [String; 2]) {
        if self.status != other.status || self.output != other.output {
            ("the result", [self.describe(), other.describe()])
        } else if self.logs != other.logs {
            ("a log", first_unequal(&self.logs, &other.logs))
        } else if self.stores != other.stores {
            ("storage", first_unequal(&self.stores, &other.stores))
        } else {
            let slots = first_unequal(&self.transient_stores, &other.transient_stores);
            ("transient storage", slots)
        }
    }
}

/// Shows the items of two lists at the first place where they differ.
fn first_unequal<T: PartialEq + Display>(first: &[T], second: &[T]) -> [String; 2] {
    let pairs = first.iter().zip(second);
    let place = pairs.take_while(|(one, other)| one == other).count();
    [first, second].map(|list| list.get(place).map_or("nothing".to_owned(), T::to_string))
}

/// The text is ASCII.
fn shorten(mut text: String) -> String {
    if text.len() > MAX_SHOWN_CHARACTERS {
        text.truncate(MAX_SHOWN_CHARACTERS);
        text.push_str("...");
    }
    text
}
