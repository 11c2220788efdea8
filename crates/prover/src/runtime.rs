//! A contract's code as data: its runtime code with immutables, and the creation code of others.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolValue;
use ferrosol_compare::{Build, Contract};

use crate::term::{Bytes, Symbol, Term, Terms, WORD};

/// The word of each immutable, by its name.
pub(crate) type Immutables = BTreeMap<String, Term>;

/// Whether the compilers have given the runtime code. That of a library holds the library's own
/// address in a place that they do not list.
pub(crate) fn is_known(contract: &Contract) -> bool {
    !contract.is_library && contract.builds.iter().all(|build| build.runtime.is_some())
}

/// An unknown word for each immutable that either build has.
pub(crate) fn unknown_immutables(contract: &Contract, terms: &mut Terms) -> Immutables {
    let mut immutables = Immutables::new();
    for build in &contract.builds {
        for name in build.runtime_layout.immutables.keys() {
            let word = terms.input(Symbol::Immutable(immutables.len()));
            immutables.entry(name.clone()).or_insert(word);
        }
    }
    immutables
}

/// A build's runtime code. A place that is shorter than a word has the immutable's low bytes.
pub(crate) fn with_immutables(build: &Build, immutables: &Immutables, terms: &mut Terms) -> Bytes {
    let mut code = Bytes::constant(build.runtime.as_deref().unwrap_or_default(), terms);
    for (name, places) in &build.runtime_layout.immutables {
        let word = Bytes::from_word(immutables.get(name).copied().unwrap_or(Term::ZERO));
        for place in places {
            let bytes = word.read(WORD.saturating_sub(place.len()), place.len(), terms);
            code.write(place.start, &bytes, terms);
        }
    }
    code
}

/// The immutables in the code that the constructors have returned.
fn read_immutables(contract: &Contract, returned: [&Bytes; 2], terms: &mut Terms) -> Immutables {
    let mut places = Vec::new();
    for (build, code) in contract.builds.iter().zip(returned) {
        for (name, ranges) in &build.runtime_layout.immutables {
            places.extend(ranges.iter().map(|range| (name, range, code)));
        }
    }
    // The widest place of an immutable comes last, and gives its word.
    places.retain(|(_, range, _)| (1..=WORD).contains(&range.len()));
    places.sort_by_key(|(_, range, _)| range.len());
    let mut immutables = Immutables::new();
    for (name, range, code) in places {
        immutables.insert(
            name.clone(),
            code.read_number(range.start, range.len(), terms),
        );
    }
    immutables
}

/// The condition that each constructor has returned its build's runtime code, and that one set of
/// immutables fits both.
pub(crate) fn is_returned(contract: &Contract, returned: [&Bytes; 2], terms: &mut Terms) -> Term {
    let immutables = read_immutables(contract, returned, terms);

    let mut conditions = Vec::new();
    for (build, code) in contract.builds.iter().zip(returned) {
        conditions.push(with_immutables(build, &immutables, terms).equals(code, terms));
    }
    terms.all(&conditions)
}

/// Whether each build returns its own code for one contract, as a `bytes` value and nothing else.
pub(crate) fn is_same_piece(contracts: &[Contract], data: [&Bytes; 2], terms: &Terms) -> bool {
    let [Some(first), Some(second)] = data.map(|data| data.value(terms)) else {
        return false;
    };
    let encodes = |data: &[u8], code: Option<&Vec<u8>>| {
        code.is_some_and(|code| {
            data.len() > code.len() && DynSolValue::Bytes(code.clone()).abi_encode() == data
        })
    };
    contracts.iter().any(|contract| {
        let [a, b] = [&contract.builds[0], &contract.builds[1]];
        (encodes(&first, Some(&a.creation)) && encodes(&second, Some(&b.creation)))
            || (encodes(&first, a.runtime.as_ref()) && encodes(&second, b.runtime.as_ref()))
    })
}

/// The condition that two creations run the same code, or each its own build of one contract with
/// the same arguments.
pub(crate) fn creates_same(contracts: &[Contract], data: [&Bytes; 2], terms: &mut Terms) -> Term {
    for contract in contracts {
        let [first, second] = [0, 1].map(|build| {
            let code = &contract.builds[build].creation;
            let rest = data[build].len().checked_sub(code.len())?;
            let start = data[build].read(0, code.len(), terms).value(terms)?;
            (start == *code).then(|| data[build].read(code.len(), rest, terms))
        });
        if let (Some(first), Some(second)) = (first, second) {
            return first.equals(&second, terms);
        }
    }
    data[0].equals(data[1], terms)
}
