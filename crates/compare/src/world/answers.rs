//! Answers a transaction's outgoing calls from its script.

use ferrosol_chain::{CallKind, Hook, Machine, Message, Reply, Status};

use crate::script::Answer;

/// Makes up answers while the first build runs. The other builds then get the same ones.
pub(crate) trait Responder {
    /// Returns `None` to let the callee's code run. It must then do so for every later call to that
    /// callee in the transaction, or the answers would be replayed at other calls.
    fn respond(&mut self, message: &Message) -> Option<Answer>;
}

pub(super) struct ScriptedAnswers<'a, 'r> {
    pub answers: &'a mut Vec<Answer>,
    pub used: usize,
    pub responder: Option<&'a mut (dyn Responder + 'r)>,
}

impl ScriptedAnswers<'_, '_> {
    fn next_answer(&mut self, message: &Message) -> Option<Answer> {
        let scripted = self.answers.get(self.used);
        if scripted.is_none_or(|answer| answer.to != message.code_address) {
            let answer = self.responder.as_mut()?.respond(message)?;
            self.answers.truncate(self.used);
            self.answers.push(answer);
        }
        self.used += 1;
        Some(self.answers[self.used - 1].clone())
    }
}

impl Hook for ScriptedAnswers<'_, '_> {
    fn handle(&mut self, message: Message, machine: &mut Machine) -> Reply {
        let is_outgoing_call = machine.depth() > 0 && !message.kind.is_creation();
        let answer = is_outgoing_call.then(|| self.next_answer(&message));
        let Some(answer) = answer.flatten() else {
            return machine.execute(&message, self);
        };
        machine.simulate(&message, |machine| {
            for store in &answer.stores {
                machine.store(store.address, store.slot, store.word);
            }
            let kind = if message.is_static {
                CallKind::StaticCall
            } else {
                CallKind::Call
            };
            for callback in answer.callbacks {
                // The caller keeps some gas, so that its own calls still get an answer.
                let gas = message.gas_limit / 2;
                let nested =
                    Message::new(kind, message.target, callback.to, callback.data.into(), gas);
                machine.execute(&nested, self);
            }
            let status = if answer.succeeds {
                Status::Success
            } else {
                Status::Revert
            };
            Reply::new(status, answer.output)
        })
    }
}
