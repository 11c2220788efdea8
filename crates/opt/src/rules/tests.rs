//! Runs each rule, as the matcher does, on words that satisfy it, and compares both sides.

use ferrosol_ir::{Origin, Values};
use ferrosol_source::Span;

use super::*;

const TRIALS: u64 = 30_000;

/// A pattern built as code, in which every value is known.
struct Trial {
    function: Function,
    words: rustc_hash::FxHashMap<Value, U256>,
    variables: [Option<Value>; MAX_VARIABLES],
    rng: fastrand::Rng,
}

impl Subject for Trial {
    fn function(&self) -> &Function {
        &self.function
    }

    fn fact(&self, value: Value) -> Fact {
        Fact::constant(self.words[&value])
    }

    fn has_single_use(&self, _: Value) -> bool {
        true
    }
}

impl Trial {
    fn random_word(&mut self) -> U256 {
        let bit = self
            .rng
            .choice([0, 1, 7, 8, 16, 31, 128, 160, 248, 255])
            .unwrap();
        let noise = U256::from_limbs(std::array::from_fn(|_| self.rng.u64(..)));
        let small = U256::from(
            self.rng
                .choice([0, 1, 2, 3, 7, 8, 30, 31, 32, 248, 255, 256])
                .unwrap(),
        );
        [
            small,
            small,
            U256::ONE << bit,
            word::low_mask(bit),
            !word::low_mask(bit),
            noise,
            noise >> bit,
            noise << bit,
            small.wrapping_neg(),
        ][self.rng.usize(..9)]
    }

    fn known(&mut self, value: Value, word: U256) -> Value {
        self.words.insert(value, word);
        value
    }

    fn build(&mut self, term: &Term) -> Value {
        let (value, word) = match term {
            &Term::Number(word) => (self.function.constant(word), word),
            &Term::Variable { index, .. } if let Some(value) = self.variables[index] => {
                return value;
            }
            &Term::Variable { index, constant } => {
                let word = self.random_word();
                let value = if constant {
                    self.function.constant(word)
                } else {
                    self.function.add_parameter(ferrosol_ir::Block::ENTRY)
                };
                (*self.variables[index].insert(value), word)
            }
            Term::Apply {
                opcode, operands, ..
            } => {
                let args: Values = operands.iter().map(|operand| self.build(operand)).collect();
                let word = self.eval(*opcode, &args);
                let inst = self
                    .function
                    .add_inst(Op::Evm(*opcode), args, 1, Origin::NONE);
                (self.function.insts[inst].result(), word)
            }
            Term::Ask(..) => {
                let word = Bindings(self.variables).evaluate(self, term).unwrap();
                (self.function.constant(word), word)
            }
        };
        self.known(value, word)
    }

    fn eval(&self, opcode: Opcode, args: &[Value]) -> U256 {
        word::eval(
            opcode,
            &args.iter().map(|arg| self.words[arg]).collect::<Vec<_>>(),
        )
        .unwrap()
    }
}

#[test]
fn every_rule_keeps_the_value_and_can_fire() {
    for (name, rule) in parse::rules(SOURCE) {
        let mut fired = 0;
        for seed in 0..TRIALS {
            let function = Function::new(name, Span::NONE, 0, 0);
            let mut trial = Trial {
                function,
                words: Default::default(),
                variables: Default::default(),
                rng: fastrand::Rng::with_seed(seed),
            };
            let args: Values = rule
                .operands
                .iter()
                .map(|operand| trial.build(operand))
                .collect();
            if rule.applies(&trial, &args).is_none() {
                continue;
            }
            let after = trial.build(&rule.result);
            let after = trial.words[&after];
            match rule.root {
                Root::Result(opcode) => assert_eq!(
                    trial.eval(opcode, &args),
                    after,
                    "{name} on {:?}",
                    trial.words
                ),
                Root::Test => {
                    assert_eq!(
                        trial.words[&args[0]].is_zero(),
                        after.is_zero(),
                        "{name} on {:?}",
                        trial.words
                    )
                }
            }
            fired += 1;
            if fired == 500 {
                break;
            }
        }
        assert!(fired > 0, "{name} never applies");
    }
}
