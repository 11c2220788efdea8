//! Proves that a function does the same in two builds, from any storage, caller and arguments.
//!
//! The method is symbolic execution (King, "Symbolic Execution and Program Testing", 1976):
//!
//! 1. Each build runs on symbols, down every path. A path ends with its condition and with what can
//!    be observed of it: the status, the returned data, the logs and the storage.
//! 2. A path that cannot be followed, such as one that calls another contract, is harmless only if
//!    the solver shows that no input takes it.
//! 3. The solver is asked for an input that takes one path in each build, where the two paths are
//!    observed to differ. If there is none, the builds are equivalent.
//! 4. An input that it finds is run on the EVM. Only a difference that shows there is reported.
//!
//! ```text
//! first build:   a0: x == 0, reverts        a1: x != 0, returns 10 / x
//! second build:  b0: x == 0, reverts        b1: x != 0, returns 10 / x
//! the question:  (a0 and b1) or (a1 and b0)
//! ```
//!
//! The pairs (a0, b0) and (a1, b1) are left out of the question, because their terms are identical.
//!
//! A proof ignores gas, takes the calldata to have the length that the ABI gives it, and takes
//! Keccak for any function whose results lie far from each other and from zero.

mod paths;
mod smtlib;
mod terms;

use std::io;
use std::time::{Duration, Instant};

use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_smt::{Satisfiability, Solver};
use ferrosol_target::{EvmVersion, Opcode, U256};

use self::paths::{FinishedPath, PathEnd};
use self::terms::{TermId, TermTable};
use crate::abi::AbiFunction;
use crate::build::Build;
use crate::lockstep::{Divergence, reduce, replay};
use crate::script::{Call, Sandbox, Script};

/// A function with more words of arguments is not attempted.
const MAX_ARGUMENT_WORDS: usize = 64;
const WORD_BITS: usize = 256;

/// The answer of [`prove`].
#[derive(Debug)]
pub enum ProofResult {
    /// No input makes the builds differ.
    Equivalent,
    /// The solver found an input, and running it shows the difference.
    Different(Box<Divergence>),
    /// Neither was shown, for this reason.
    Undecided(&'static str),
}

/// Tries to prove one function equivalent in two builds.
///
/// Immutables have the values that `deployment` gives them. The solver is stopped after
/// `time_limit`.
pub fn prove(
    function: &AbiFunction,
    builds: [&Build; 2],
    deployment: &Call,
    evm_version: EvmVersion,
    solver: &mut Solver,
    time_limit: Duration,
) -> io::Result<ProofResult> {
    let codes = builds.map(|build| {
        let mut sandbox = Sandbox::new(build, builds[0], evm_version);
        sandbox.deploy(deployment, None);
        sandbox.deployed_code()
    });
    let problem = match Problem::new(function, &codes) {
        Ok(problem) => problem,
        Err(reason) => return Ok(ProofResult::Undecided(reason)),
    };

    let deadline = Instant::now() + time_limit;
    for (name, path) in problem.named_paths() {
        if let PathEnd::Unsupported(reason) = path.end {
            let script = format!("{}(assert {name})", problem.definitions);
            if solver.check_until(WORD_BITS, &script, &[], deadline)? != Satisfiability::Unsat {
                return Ok(ProofResult::Undecided(reason));
            }
        }
    }

    let script = format!(
        "{}(assert {})",
        problem.definitions,
        problem.any_difference()
    );
    Ok(
        match solver.check_until(WORD_BITS, &script, &problem.inputs, deadline)? {
            // The selector may be one that neither build knows, as for some functions of a library.
            Satisfiability::Unsat if !problem.can_succeed() => {
                ProofResult::Undecided("every call of it reverts")
            }
            Satisfiability::Unsat => ProofResult::Equivalent,
            Satisfiability::Unknown => ProofResult::Undecided("the solver ran out of time"),
            Satisfiability::Sat(inputs) => {
                let call = counterexample(function, &inputs);
                confirm(call, builds, deployment, evm_version)
            }
        },
    )
}

/// The paths of one function in two builds, ready for the solver.
struct Problem {
    /// The condition of the first build's path `i` is named `a{i}`.
    first: Vec<FinishedPath>,
    /// The condition of the second build's path `i` is named `b{i}`.
    second: Vec<FinishedPath>,
    /// The SMT-LIB definitions of all terms and path conditions.
    definitions: String,
    /// The names of the caller, the value, and each word of the arguments.
    inputs: Vec<String>,
}

impl Problem {
    /// Fails with the reason why no proof can be attempted.
    fn new(function: &AbiFunction, codes: &[Vec<u8>; 2]) -> Result<Problem, &'static str> {
        let word_count = match function.static_words() {
            Some(count) if count <= MAX_ARGUMENT_WORDS => count,
            _ => return Err("its arguments have no small, fixed size"),
        };
        let mut terms = TermTable::default();
        let arguments: Vec<TermId> = (0..word_count).map(|index| terms.argument(index)).collect();
        let first = paths::explore(&mut terms, &codes[0], function.selector(), &arguments)?;
        let second = paths::explore(&mut terms, &codes[1], function.selector(), &arguments)?;

        let caller = terms.environment(Opcode::Caller, &[]);
        let value = terms.environment(Opcode::CallValue, &[]);
        let inputs = [caller, value].into_iter().chain(arguments);
        let mut problem = Problem {
            first,
            second,
            definitions: smtlib::definitions(&terms),
            inputs: inputs.map(|term| term.to_string()).collect(),
        };
        let conditions: String = problem
            .named_paths()
            .map(|(name, path)| format!("(define-fun {name} () Bool {})\n", path.condition()))
            .collect();
        problem.definitions += &conditions;
        Ok(problem)
    }

    fn named_paths(&self) -> impl Iterator<Item = (String, &FinishedPath)> {
        let sides = [("a", &self.first), ("b", &self.second)];
        sides.into_iter().flat_map(|(side, paths)| {
            let numbered = paths.iter().enumerate();
            numbered.map(move |(index, path)| (format!("{side}{index}"), path))
        })
    }

    fn can_succeed(&self) -> bool {
        self.named_paths()
            .any(|(_, path)| path.end == PathEnd::Success)
    }

    /// The condition under which the two builds take paths that are observed to differ.
    fn any_difference(&self) -> String {
        let mut cases = String::new();
        for (first_index, first) in self.first.iter().enumerate() {
            for (second_index, second) in self.second.iter().enumerate() {
                if let Some(condition) = first.differs_from(second) {
                    cases += &format!("\n(and a{first_index} b{second_index} {condition})");
                }
            }
        }
        format!("(or false {cases})")
    }
}

/// The call that the solver's values for [`Problem::inputs`] describe.
fn counterexample(function: &AbiFunction, inputs: &[U256]) -> Call {
    let [caller, value, arguments @ ..] = inputs else {
        unreachable!("the solver gives a value for each input");
    };
    let mut data = function.selector().to_vec();
    for argument in arguments {
        data.extend(argument.to_be_bytes::<32>());
    }
    Call {
        function: function.signature.clone(),
        sender: Address::from_word((*caller).into()),
        value: *value,
        data,
    }
}

/// Runs a counterexample on a fresh deployment.
fn confirm(
    call: Call,
    builds: [&Build; 2],
    deployment: &Call,
    evm_version: EvmVersion,
) -> ProofResult {
    // The solver's caller owns no Ether, so the call is also tried from an account that does.
    let funded_call = Call {
        sender: ACCOUNTS[0],
        value: call.value.min(U256::ONE),
        ..call.clone()
    };
    for call in [call, funded_call] {
        let script = Script {
            deployment: deployment.clone(),
            calls: vec![call],
        };
        if replay(&script, &builds, evm_version).is_err() {
            return ProofResult::Different(reduce(script, &builds, evm_version));
        }
    }
    ProofResult::Undecided("the builds may differ in a state that a fresh deployment does not have")
}
