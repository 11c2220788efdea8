//! What two builds must agree on when both have stopped at an event.
//!
//! An outgoing call is a cut point. The builds must send the same message with the same storage,
//! and then they get the same unknown answer. Unless the call is static, all state is unknown after
//! it. That covers whatever the callee does, including calls back into the contract, provided that
//! the functions that it calls are equivalent too.

use ferrosol_target::{Opcode, U256, keccak256};

use super::{Deployment, Explorer, Failure, Start, State};
use crate::bounds::Bound;
use crate::machine::{Context, Event, LAST_PRECOMPILE, Machine, Message, Question, Writes};
use crate::runtime;
use crate::term::{Bytes, Node, Symbol, Term, Terms, Transaction, WORD};

/// What to do with the data that the builds return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReturnedCode {
    /// It is no code, and must be the same.
    None,
    /// Each build must return its runtime code, with the same immutables.
    Check,
    /// The code is collected, so that its functions can be compared.
    Collect,
}

/// A condition that must hold, with the name of what differs if it does not.
pub(super) type Obligation = (&'static str, Term);

impl Explorer<'_, '_> {
    pub(super) fn compare(
        &mut self,
        mut state: State,
        events: [Event; 2],
        start: &Start,
    ) -> Result<(), Failure> {
        if state.has_diverged {
            return self.follow_divergence(state, events, start);
        }
        let obligations = match self.obligations(&mut state, &events, start) {
            Ok(obligations) => obligations,
            Err(question) => return self.split(state, 0, question, start),
        };
        if !self.discharge(&mut state, &obligations, &events, start)? {
            return Ok(());
        }

        // A write ends a static call as a revert without data does.
        let is_silent = matches!(&events[0], Event::Revert(data) if data.len() == 0);
        let [first, second] = &state.machines;
        if first.has_written != second.has_written
            && !is_silent
            && !events[0].is_exceptional()
            && start.calldata.transaction == Transaction::Call
        {
            if !self.prover.task.function.changes_state {
                return self.give_up(
                    &state,
                    Failure::Unconfirmed(
                        "only one build writes, which fails in a static call".to_owned(),
                    ),
                    start,
                );
            }
            self.summary.bounds.insert(Bound::NotStatic);
        }

        match events {
            [Event::Send(message), _] => {
                self.summary.has_message = true;
                self.answer(state, message, start);
            }
            [Event::Return(first), Event::Return(second)] => {
                self.summary.has_success = true;
                if self.returned_code == ReturnedCode::Collect {
                    self.collect(&mut state, [first, second], start);
                }
            }
            [Event::SelfDestruct(_), _] => self.summary.has_success = true,
            _ => {}
        }
        Ok(())
    }

    fn obligations(
        &mut self,
        state: &mut State,
        events: &[Event; 2],
        start: &Start,
    ) -> Result<Vec<Obligation>, Question> {
        let task = self.prover.task;
        let returned_code = self.returned_code;
        let mut context = self.context(&mut state.path, start);
        let terms = &mut *context.terms;
        let mut obligations = Vec::new();
        match events {
            _ if events.iter().all(Event::is_exceptional) => return Ok(obligations),
            // The builds' heaps differ in size, so they refuse a huge array at slightly different
            // lengths.
            [Event::OutOfMemory, Event::Revert(data)]
            | [Event::Revert(data), Event::OutOfMemory]
                if is_allocation_panic(data, terms) =>
            {
                context.bounds.insert(Bound::Allocation);
                return Ok(obligations);
            }
            [Event::Revert(first), Event::Revert(second)] => {
                return Ok(vec![("the revert data", first.equals(second, terms))]);
            }
            [Event::Return(first), Event::Return(second)] => match returned_code {
                ReturnedCode::None
                    if runtime::is_same_piece(task.contracts, [first, second], terms) => {}
                ReturnedCode::None => {
                    obligations.push(("the return data", first.equals(second, terms)));
                }
                ReturnedCode::Check => {
                    let contract = &task.contracts[task.contract];
                    let is_right = runtime::is_returned(contract, [first, second], terms);
                    obligations.push(("the immutables", is_right));
                }
                ReturnedCode::Collect => {}
            },
            [Event::SelfDestruct(first), Event::SelfDestruct(second)] => {
                let is_same = terms.apply(Opcode::Eq, &[*first, *second]);
                obligations.push(("the heir of `selfdestruct`", is_same));
            }
            [Event::Send(first), Event::Send(second)] if first.opcode == second.opcode => {
                let is_same_data = match first.is_creation() {
                    true => {
                        runtime::creates_same(task.contracts, [&first.data, &second.data], terms)
                    }
                    false => first.data.equals(&second.data, terms),
                };
                // A call that is offered all gas that is left gets all that it can have.
                let [first_words, second_words] = [first, second].map(|message| {
                    let is_all =
                        matches!(*terms.node(message.gas), Node::Input(Symbol::Gas(..), _));
                    let gas = if is_all {
                        terms.constant(U256::MAX)
                    } else {
                        message.gas
                    };
                    [message.target, message.value, gas]
                });
                let is_same = all_equal(&first_words, &second_words, terms);
                obligations.push(("an outgoing call", terms.all(&[is_same, is_same_data])));
            }
            _ => return Ok(vec![("the outcome", Term::ZERO)]),
        }

        if let [Event::Return(first), Event::Return(second)] = events
            && returned_code != ReturnedCode::None
        {
            let limit = task.evm_version.code_size_limit();
            let fits = second.len() <= limit || first.len() > limit;
            obligations.push((
                "whether the code fits the size limit",
                Term::from_bool(fits),
            ));
        }

        // A static call cannot log, so it does not matter on which side of it a log is.
        let [first, second] = &state.machines;
        if !matches!(&events[0], Event::Send(message) if message.opcode == Opcode::StaticCall) {
            obligations.push(("the logs", have_same_logs(first, second, terms)));
        }
        let storage = have_same_contents([&first.storage, &second.storage], &mut context)?;
        let transient = have_same_contents([&first.transient, &second.transient], &mut context)?;
        obligations.extend([("storage", storage), ("transient storage", transient)]);
        Ok(obligations)
    }

    /// Gives both builds the same unknown answer to a message.
    pub(super) fn answer(&mut self, mut state: State, message: Message, start: &Start) {
        let call = state.messages.len();
        let transaction = start.calldata.transaction;
        let terms = &mut self.prover.terms;
        let target = state.path.simplify(message.target, terms);
        let precompile = terms
            .value(target)
            .filter(|address| !message.is_creation() && (1..=4).contains(&address.saturating_to()));
        let facts = match precompile {
            Some(address) => precompile_facts(address.to(), &message, transaction, call, terms),
            None => callee_facts(&message, transaction, call, state.epoch, terms),
        };

        let is_read_only = message.opcode == Opcode::StaticCall
            || (precompile.is_some() && message.value == Term::ZERO);
        // A contract has no code until its constructor ends, so nobody can call back into it.
        let shares_storage = transaction == Transaction::Call
            || matches!(message.opcode, Opcode::DelegateCall | Opcode::CallCode);
        if !is_read_only {
            state.epoch = call + 1;
        }
        for machine in &mut state.machines {
            machine.answer(call);
            if !is_read_only {
                machine.start_epoch(state.epoch);
            }
            if !is_read_only && shares_storage && !state.has_diverged {
                machine.storage.forget(state.epoch);
                machine.transient.forget(state.epoch);
            }
        }
        state.messages.push(message);
        self.follow(state, &facts);
    }

    fn collect(&mut self, state: &mut State, code: [Bytes; 2], start: &Start) {
        let terms = &mut self.prover.terms;
        let code = code.map(|code| {
            let words = code.words().iter();
            let words = words.map(|&word| state.path.simplify(word, terms));
            Bytes::from_words(words.collect(), code.len())
        });
        let trace = state.trace(start);
        self.summary.deployments.push(Deployment { code, trace });
    }
}

/// What holds for the answer of any account.
fn callee_facts(
    message: &Message,
    transaction: Transaction,
    call: usize,
    epoch: usize,
    terms: &mut Terms,
) -> Vec<Term> {
    let size = terms.input(Symbol::AnswerSize(transaction, call));
    let is_empty = terms.is_zero(size);
    if message.is_creation() {
        let address = terms.input(Symbol::Created(transaction, call));
        let has_failed = terms.is_zero(address);
        return vec![terms.any(&[has_failed, is_empty])];
    }

    // An account without code returns nothing, unless it is a precompiled contract.
    let code_size = Symbol::State(transaction, Opcode::ExtCodeSize, epoch);
    let code_size = terms.input_at(code_size, message.target);
    let has_code = terms.is_nonzero(code_size);
    let limit = terms.number(LAST_PRECOMPILE + 1);
    let may_be_precompile = terms.apply(Opcode::Lt, &[message.target, limit]);
    vec![terms.any(&[has_code, may_be_precompile, is_empty])]
}

/// What holds for the answers of `ecrecover`, `sha256`, `ripemd160` and the identity. Each may fail
/// for lack of gas.
fn precompile_facts(
    address: u8,
    message: &Message,
    transaction: Transaction,
    call: usize,
    terms: &mut Terms,
) -> Vec<Term> {
    let size = terms.input(Symbol::AnswerSize(transaction, call));
    let succeeds = terms.input(Symbol::Succeeds(transaction, call));
    let full_size = terms.number(if address == 4 {
        message.data.len()
    } else {
        WORD
    });
    let is_full = terms.apply(Opcode::Eq, &[size, full_size]);
    let is_empty = terms.is_zero(size);
    let fails = terms.not(succeeds);
    let mut facts = vec![
        terms.any(&[succeeds, is_empty]),
        terms.any(&[is_full, if address == 1 { is_empty } else { fails }]),
    ];

    let word = |index, terms: &mut Terms| terms.input(Symbol::AnswerWord(transaction, call, index));
    if address == 4 {
        let copy = Bytes::gather(0, message.data.len(), terms, word);
        let is_copy = copy.equals(&message.data, terms);
        facts.push(terms.any(&[fails, is_copy]));
    } else if address != 2 {
        let result = word(0, terms);
        let limit = terms.constant(U256::ONE << 160);
        facts.push(terms.apply(Opcode::Lt, &[result, limit]));
    }
    facts
}

/// Whether revert data is `Panic(0x41)`.
fn is_allocation_panic(data: &Bytes, terms: &Terms) -> bool {
    let code = U256::from(0x41).to_be_bytes::<WORD>();
    data.value(terms) == Some([&keccak256("Panic(uint256)")[..4], &code].concat())
}

fn all_equal(first: &[Term], second: &[Term], terms: &mut Terms) -> Term {
    let [first, second] =
        [first, second].map(|words| Bytes::from_words(words.to_vec(), WORD * words.len()));
    first.equals(&second, terms)
}

fn have_same_logs(first: &Machine, second: &Machine, terms: &mut Terms) -> Term {
    let mut conditions = vec![Term::from_bool(first.logs.len() == second.logs.len())];
    for (first, second) in first.logs.iter().zip(&second.logs) {
        conditions.push(all_equal(&first.topics, &second.topics, terms));
        conditions.push(first.data.equals(&second.data, terms));
    }
    terms.all(&conditions)
}

fn have_same_contents(spaces: [&Writes; 2], context: &mut Context) -> Result<Term, Question> {
    // The same writes in the same order need no question about which slots are the same.
    let [first, second] = spaces.map(|space| {
        let words = space
            .entries()
            .iter()
            .flat_map(|&(slot, word)| [slot, word]);
        let words = words.map(|word| context.path.simplify(word, context.terms));
        words.collect::<Vec<Term>>()
    });
    if first == second {
        return Ok(Term::ONE);
    }

    let mut conditions = Vec::new();
    for &(slot, _) in spaces.iter().flat_map(|space| space.entries()) {
        let words = [
            spaces[0].load(slot, context)?,
            spaces[1].load(slot, context)?,
        ];
        conditions.push(context.terms.apply(Opcode::Eq, &words));
    }
    Ok(context.terms.all(&conditions))
}
