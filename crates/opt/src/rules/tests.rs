//! Runs each rule, as the matcher does, on words that satisfy it, and compares both sides.

use ferrosol_ir::Origin;
use ferrosol_source::Span;

use super::*;

/// The most random instances that are built of one rule.
const MAX_INSTANCES: u64 = 30_000;
/// A rule is done when it has matched this many of them.
const ENOUGH_MATCHES: u32 = 500;

/// A pattern built as code, in which every value is known.
struct RuleInstance {
    function: Function,
    words: rustc_hash::FxHashMap<Value, U256>,
    variables: [Option<Value>; MAX_VARIABLES],
    rng: fastrand::Rng,
}

impl MatchContext for RuleInstance {
    fn function(&self) -> &Function {
        &self.function
    }

    fn fact(&self, value: Value) -> LatticeValue {
        LatticeValue::constant(self.words[&value])
    }

    fn has_single_use(&self, _: Value) -> bool {
        true
    }
}

impl RuleInstance {
    /// A word that is likely to lie on a boundary of some rule.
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

    fn record_word(&mut self, value: Value, word: U256) -> Value {
        self.words.insert(value, word);
        value
    }

    /// Builds a term as code, with random words for the variables that have none yet.
    fn build(&mut self, term: &RuleTerm) -> Value {
        let (value, word) = match term {
            &RuleTerm::Number(word) => (self.function.constant(word), word),
            &RuleTerm::Variable { index, .. } if let Some(value) = self.variables[index] => {
                return value;
            }
            &RuleTerm::Variable { index, is_constant } => {
                let word = self.random_word();
                let value = if is_constant {
                    self.function.constant(word)
                } else {
                    self.function.add_parameter(ferrosol_ir::Block::ENTRY)
                };
                (*self.variables[index].insert(value), word)
            }
            RuleTerm::Apply {
                opcode, operands, ..
            } => {
                let args: Values = operands.iter().map(|operand| self.build(operand)).collect();
                let word = self.eval(*opcode, &args);
                let inst = self
                    .function
                    .add_inst(Op::Evm(*opcode), args, 1, Origin::NONE);
                (self.function.insts[inst].result(), word)
            }
            RuleTerm::Query(..) => {
                let word = RuleBindings(self.variables).evaluate(self, term).unwrap();
                (self.function.constant(word), word)
            }
        };
        self.record_word(value, word)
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
    for (name, rule) in RuleSet::ALL.into_iter().flat_map(RuleSet::parse) {
        let mut fired = 0;
        for seed in 0..MAX_INSTANCES {
            let function = Function::new(name, Span::NONE, 0, 0);
            let mut instance = RuleInstance {
                function,
                words: Default::default(),
                variables: Default::default(),
                rng: fastrand::Rng::with_seed(seed),
            };
            let args: Values = rule
                .operands
                .iter()
                .map(|operand| instance.build(operand))
                .collect();
            if rule.try_match(&instance, &args).is_none() {
                continue;
            }
            let after = instance.build(&rule.result);
            let after = instance.words[&after];
            match rule.root {
                RuleRoot::Result(opcode) => assert_eq!(
                    instance.eval(opcode, &args),
                    after,
                    "{name} on {:?}",
                    instance.words
                ),
                RuleRoot::Test => {
                    assert_eq!(
                        instance.words[&args[0]].is_zero(),
                        after.is_zero(),
                        "{name} on {:?}",
                        instance.words
                    )
                }
            }
            fired += 1;
            if fired == ENOUGH_MATCHES {
                break;
            }
        }
        assert!(fired > 0, "{name} never applies");
    }
}
