//! Turns a path on which the builds may differ into a script, and runs it on a real EVM.
//!
//! Nothing here has to be right for a verdict to be right. A difference is reported only if the
//! script shows it.

mod model;
mod script;
mod search;

use alloy_primitives::Address;
use fastrand::Rng;
use ferrosol_compare::{Divergence, Library, World};
use ferrosol_target::{Opcode, U256};

pub(crate) use self::model::{Assignment, Model};
use self::script::{DEPLOYER, NONCE, ScriptWriter};
use self::search::Search;
use crate::ProofTask;
use crate::calldata::Calldata;
use crate::machine::{LAST_PRECOMPILE, Message};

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
    /// The runtime code has any immutables. The constructor may be unable to give them the values
    /// of a counterexample, so none is sought.
    AnyImmutables,
    /// The constructor has returned the code, on this path.
    Deployed(Trace),
}

/// What has come of a search for inputs that have a trace.
pub(crate) enum Finding {
    NoInput,
    /// There are such inputs, but no run has shown a difference.
    Unconfirmed,
    Different(Box<Divergence>),
}

/// Searches for inputs that have the trace, starting from `seed`, and runs them.
pub(crate) fn find(
    task: &ProofTask,
    terms: &mut Terms,
    random: &mut Rng,
    origin: &Origin,
    trace: &Trace,
    seed: Assignment,
    steps: usize,
) -> Finding {
    let contract = &task.contracts[task.contract];

    let mut traces = vec![trace];
    if let Origin::Deployed(deployment) = origin {
        traces.insert(0, deployment);
    }
    let mut conditions = Vec::new();
    let mut inputs = Vec::new();
    let mut defaults = Assignment::default();
    for trace in &traces {
        conditions.extend(&trace.conditions);
        conditions.extend(replay_conditions(trace, terms));
        inputs.push(script::symbolic_data(trace, terms));
        // Data that is cut short may lack the offsets and lengths that the path has assumed.
        defaults.insert(
            trace.calldata.size,
            U256::from(trace.calldata.standard_size()),
        );
    }

    // Code that must be reached by a delegate call is copied to another address.
    let created = DEPLOYER.create(NONCE);
    let mut addresses = vec![created];
    if contract.is_library {
        addresses = vec![Library::address_of(&contract.name)];
    } else if mentions_deployed_address(trace, terms) {
        addresses.push(DEPLOYER.create(NONCE + 1));
    }

    for address in addresses {
        let fixed = fixed_accounts(created, address, &traces);
        let mut search = Search {
            terms,
            conditions: &conditions,
            fixed: &fixed,
            defaults: &defaults,
            random,
        };
        let Some(assignment) = search.run(seed.clone(), steps) else {
            continue;
        };
        let mut model = Model::new(terms, &assignment, &fixed);
        for &condition in &conditions {
            model.value(condition);
        }

        let mut writer = ScriptWriter::new(task, address, model);
        match origin {
            Origin::AnyImmutables => return Finding::Unconfirmed,
            Origin::Creation => {}
            Origin::Installed => writer.install(),
            Origin::Deployed(..) if contract.is_library => {}
            Origin::Deployed(deployment) => writer.deploy(deployment, &inputs[0]),
        }
        writer.transact(trace, &inputs[traces.len() - 1]);
        let script = writer.finish(matches!(origin, Origin::Creation));
        trace!("running the script\n{script}");
        return match World::new(task.contracts, task.evm_version).confirm(script) {
            Some(divergence) => Finding::Different(Box::new(divergence)),
            None => Finding::Unconfirmed,
        };
    }
    Finding::NoInput
}

/// Whether a call's path depends on the address at which the constructor has run.
fn mentions_deployed_address(trace: &Trace, terms: &mut Terms) -> bool {
    let address = terms.input(Symbol::Environment(
        Transaction::Deployment,
        Opcode::Address,
    ));
    trace.calldata.transaction == Transaction::Call
        && terms
            .subterms(trace.conditions.iter().copied())
            .contains(&address)
}

/// The accounts that a script cannot choose.
fn fixed_accounts(created: Address, called: Address, traces: &[&Trace]) -> Vec<(Symbol, U256)> {
    let accounts = [
        (Transaction::Call, Opcode::Address, called),
        (Transaction::Deployment, Opcode::Address, created),
        (Transaction::Deployment, Opcode::Caller, DEPLOYER),
        (Transaction::Deployment, Opcode::Origin, DEPLOYER),
    ];
    let mut fixed = Vec::new();
    for (transaction, opcode, account) in accounts {
        fixed.push((
            Symbol::Environment(transaction, opcode),
            account.into_word().into(),
        ));
    }

    // The address that `CREATE` gives follows from the creator's nonce, which starts at one.
    let mut nonce = 1;
    for trace in traces {
        let transaction = trace.calldata.transaction;
        let creator = if transaction == Transaction::Call {
            called
        } else {
            created
        };
        for (index, message) in trace.messages.iter().enumerate() {
            if message.opcode == Opcode::Create {
                fixed.push((
                    Symbol::Created(transaction, index),
                    creator.create(nonce).into_word().into(),
                ));
            }
            nonce += u64::from(message.is_creation());
        }
    }
    fixed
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
