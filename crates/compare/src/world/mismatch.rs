//! Compares what one transaction has done in two builds.

use std::fmt;

use ferrosol_chain::{Chain, Creation, Receipt, StorageSlot};
use serde::Serialize;

/// One thing that differs between the first build and another.
#[derive(Clone, Debug, Serialize)]
pub struct Mismatch {
    /// The index of the other build.
    pub build: usize,
    /// What differs, such as "a log".
    pub what: &'static str,
    /// That thing as the first build has it.
    pub expected: String,
    /// That thing as the other build has it.
    pub found: String,
}

impl Mismatch {
    /// Compares the receipt of `build` with that of the first build. The chains have run the
    /// transaction, and were equal before it.
    pub fn find(build: usize, receipts: [&Receipt; 2], chains: [&Chain; 2]) -> Option<Mismatch> {
        let (what, [expected, found]) = first_difference(receipts, chains)?;
        Some(Mismatch {
            build,
            what,
            expected,
            found,
        })
    }
}

fn first_difference(
    receipts: [&Receipt; 2],
    chains: [&Chain; 2],
) -> Option<(&'static str, [String; 2])> {
    let outcomes = receipts.map(|receipt| &receipt.outcome);
    let results = outcomes.map(|outcome| (outcome.status, &outcome.output));
    if results[0] != results[1] {
        let describe =
            |(status, output)| format!("{status:?} {}", const_hex::encode_prefixed(output));
        return Some(("the result", results.map(describe)));
    }
    if let Some(logs) = differing_items(outcomes.map(|outcome| &outcome.logs)) {
        return Some(("a log", logs.map(describe_item)));
    }
    if let Some(calls) = differing_items(outcomes.map(|outcome| &outcome.calls)) {
        return Some(("an outgoing call", calls.map(describe_item)));
    }
    let creations: [Vec<String>; 2] =
        receipts.map(|receipt| receipt.creations.iter().map(describe_creation).collect());
    if let Some(creations) = differing_items(creations.each_ref()) {
        return Some(("a creation", creations.map(describe_item)));
    }

    // These lists are sorted, so the lesser item names a place where the chains differ.
    if let Some(slots) = differing_items(receipts.map(|receipt| &receipt.changes.storage)) {
        let mut slot = *slots.into_iter().flatten().min()?;
        let describe = |chain: &Chain| {
            slot.word = chain.load(slot.address, slot.slot);
            slot.to_string()
        };
        return Some(("storage", chains.map(describe)));
    }
    let transient = receipts.map(|receipt| &receipt.transient_storage);
    if let Some(slots) = differing_items(transient) {
        let place = *slots.into_iter().flatten().min()?;
        let describe = |slots: &Vec<StorageSlot>| {
            let mut slots = slots.iter();
            let found = slots.find(|slot| (slot.address, slot.slot) == (place.address, place.slot));
            let word = found.map(|slot| slot.word).unwrap_or_default();
            StorageSlot { word, ..place }.to_string()
        };
        return Some(("transient storage", transient.map(describe)));
    }
    let balances = differing_items(receipts.map(|receipt| &receipt.changes.balances))?;
    let address = balances.into_iter().flatten().min()?.address;
    Some((
        "a balance",
        chains.map(|chain| format!("{address:#x} owns {} wei", chain.balance(address))),
    ))
}

/// The items at the first position where two lists differ.
fn differing_items<T: PartialEq>(lists: [&Vec<T>; 2]) -> Option<[Option<&T>; 2]> {
    let length = lists[0].len().max(lists[1].len());
    let mut pairs = (0..length).map(|index| lists.map(|list| list.get(index)));
    pairs.find(|[expected, found]| expected != found)
}

fn describe_item(item: Option<impl fmt::Display>) -> String {
    item.map_or_else(|| "nothing".to_owned(), |item| item.to_string())
}

/// Leaves out the code, in which correct builds differ.
fn describe_creation(creation: &Creation) -> String {
    let verb = if creation.is_successful {
        "creates"
    } else {
        "fails to create"
    };
    format!(
        "{:#x} {verb} {:#x} with {} wei",
        creation.creator, creation.address, creation.value
    )
}
