//! Turns a path on which the builds may differ into a script, and runs it on a real EVM.
//!
//! Nothing here has to be right for a verdict to be right. A difference is reported only if the
//! script shows it.

mod model;
mod script;
mod search;

use alloy_primitives::Address;
use ferrosol_compare::{Divergence, Library, World};
use ferrosol_target::{Opcode, U256};

pub(crate) use self::model::{Assignment, Model};
use self::script::{DEPLOYER, NONCE, ScriptWriter};
use self::search::Search;
use crate::calldata::Calldata;
use crate::explore::LAST_PRECOMPILE;
use crate::machine::Message;
use crate::prover::Prover;
use crate::term::{Symbol, Term, Terms, Transaction};
use crate::trace::trace;

/// One path through a transaction.
#[derive(Clone)]
pub(crate) struct Trace {
    pub conditions: Vec<Term>,
    pub calldata: Calldata,
    pub messages: Vec<Message>,
}

/// Where the code of a transaction comes from.
pub(crate) enum Origin {
    /// The transaction is the deployment.
    Creation,
    /// The runtime code is put at an address. It has no immutables.
    Installed,
    /// The runtime code has any immutables. The constructor may be unable to give them the values of
    /// a counterexample, so none is sought.
    AnyImmutables,
    /// The constructor has returned the code, on this path.
    Deployed(Trace),
}

/// Searches for inputs that have the trace. If there are some, returns what running them shows.
pub(crate) fn find(
    prover: &mut Prover,
    origin: &Origin,
    trace: &Trace,
    seed: Assignment,
    steps: usize,
) -> Option<Option<Divergence>> {
    let task = prover.task;
    let contract = &task.contracts[task.contract];
    let mut traces = vec![trace];
    if let Origin::Deployed(deployment) = origin {
        traces.insert(0, deployment);
    }
    let terms = &mut prover.terms;
    let mut conditions = Vec::new();
    for trace in &traces {
        conditions.extend(&trace.conditions);
        conditions.extend(replay_conditions(trace, terms));
    }
    let data: Vec<_> = traces
        .iter()
        .map(|trace| script::symbolic_data(trace, terms))
        .collect();

    let created = DEPLOYER.create(NONCE);
    let address = match contract.is_library {
        true => Library::address_of(&contract.name),
        false => created,
    };
    let word = |address: Address| U256::from_be_slice(address.as_slice());
    let fixed = [
        (
            Symbol::Environment(Transaction::Call, Opcode::Address),
            word(address),
        ),
        (
            Symbol::Environment(Transaction::Deployment, Opcode::Address),
            word(created),
        ),
        (
            Symbol::Environment(Transaction::Deployment, Opcode::Caller),
            word(DEPLOYER),
        ),
        (
            Symbol::Environment(Transaction::Deployment, Opcode::Origin),
            word(DEPLOYER),
        ),
    ];
    let mut search = Search {
        terms,
        conditions: &conditions,
        fixed: &fixed,
        random: &mut prover.random,
    };
    let assignment = search.run(seed, steps)?;
    if matches!(origin, Origin::AnyImmutables) {
        return Some(None);
    }

    let mut model = Model::new(terms, &assignment, &fixed);
    for &condition in &conditions {
        model.value(condition);
    }
    let mut writer = ScriptWriter::new(task, address, model);
    if matches!(origin, Origin::Installed) {
        writer.install();
    }
    for (trace, data) in traces.iter().zip(&data) {
        writer.transact(trace, data);
    }
    let script = writer.finish(matches!(origin, Origin::Creation));
    trace!("running the script\n{script}");
    Some(World::new(task.contracts, task.evm_version).confirm(script))
}

/// What a script needs besides the conditions of the path.
fn replay_conditions(trace: &Trace, terms: &mut Terms) -> Vec<Term> {
    let mut conditions = Vec::new();
    let transaction = trace.calldata.transaction;
    let last_precompile = terms.number(LAST_PRECOMPILE);
    let mut accounts = vec![terms.input(Symbol::Environment(transaction, Opcode::Caller))];
    for message in &trace.messages {
        if !message.is_creation() && terms.value(message.target).is_none() {
            accounts.push(message.target);
        }
    }
    for account in accounts {
        conditions.push(terms.apply(Opcode::Lt, &[last_precompile, account]));
    }
    conditions
}
