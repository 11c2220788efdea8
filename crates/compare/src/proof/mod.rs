//! Shows that a function does the same in two builds, from any storage, caller and arguments.
//!
//! Each build is run on symbols, down every path. The solver is asked for inputs that lead the two into paths
//! with different endings, logs or storage. Gas is ignored, the calldata has the length that the ABI gives
//! it, and Keccak is any function whose results lie far from each other and from zero.

mod paths;
mod terms;

use std::io;
use std::time::{Duration, Instant};

use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_smt::{Answer, Solver};
use ferrosol_target::{EvmVersion, Opcode, U256};

use self::paths::{Ending, Path};
use self::terms::{Term, Terms};
use crate::script::Deployed;
use crate::{Build, Call, Divergence, Function, Script, Type};

/// A function with more words of arguments is not attempted.
const MAX_WORDS: usize = 64;

#[derive(Debug)]
pub enum Proof {
    Equivalent,
    /// The solver found inputs, and running them shows the difference.
    Different(Box<Divergence>),
    /// With the reason.
    Undecided(&'static str),
}

/// Immutables have the values that `deployment` gives them. The solver has `seconds` for the function.
pub fn prove(
    function: &Function,
    builds: [&Build; 2],
    deployment: &Call,
    evm_version: EvmVersion,
    (solver, seconds): (&mut Solver, u32),
) -> io::Result<Proof> {
    let Some(word_count) = Type::Tuple(function.inputs.clone())
        .static_words()
        .filter(|&count| count <= MAX_WORDS)
    else {
        return Ok(Proof::Undecided("its arguments have no small, fixed size"));
    };
    let mut terms = Terms::default();
    let arguments: Vec<Term> = (0..word_count).map(|index| terms.argument(index)).collect();
    let [first, second] = builds.map(|build| {
        let code = Deployed::new(build, builds[0], deployment, evm_version, None)
            .0
            .code();
        paths::explore(&mut terms, &code, function.selector(), &arguments)
    });
    let (first, second) = match first.and_then(|first| Ok((first, second?))) {
        Ok(both) => both,
        Err(reason) => return Ok(Proof::Undecided(reason)),
    };
    let environment =
        [Opcode::Caller, Opcode::CallValue].map(|opcode| terms.environment(opcode, &[]));
    let wanted: Vec<String> = environment
        .iter()
        .chain(&arguments)
        .map(Term::to_string)
        .collect();
    let mut script = terms.definitions();
    for (side, paths) in [("a", &first), ("b", &second)] {
        for (index, path) in paths.iter().enumerate() {
            script += &format!("(define-fun {side}{index} () Bool {})\n", path.condition());
        }
    }

    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    // A path that could not be followed does not matter if no input takes it.
    for (side, paths) in [("a", &first), ("b", &second)] {
        for (index, path) in paths.iter().enumerate() {
            if let Ending::Stuck(reason) = path.ending
                && solver.check_until(
                    256,
                    &format!("{script}(assert {side}{index})"),
                    &[],
                    deadline,
                )? != Answer::Impossible
            {
                return Ok(Proof::Undecided(reason));
            }
        }
    }
    let pairs = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| (a, b)));
    let apart: String = pairs
        .filter_map(|(a, b)| {
            Some(format!(
                "\n(and a{a} b{b} {})",
                differ(&first[a], &second[b])?
            ))
        })
        .collect();
    Ok(
        match solver.check_until(
            256,
            &format!("{script}(assert (or false {apart}))"),
            &wanted,
            deadline,
        )? {
            Answer::Impossible => Proof::Equivalent,
            Answer::Unknown => Proof::Undecided("the solver ran out of time"),
            Answer::Possible(words) => confirm(function, builds, deployment, evm_version, &words),
        },
    )
}

/// The condition under which two paths end differently, unless they plainly never do.
fn differ(a: &Path, b: &Path) -> Option<String> {
    let (shape_a, seen_a) = a.observed()?;
    let (shape_b, seen_b) = b.observed()?;
    if shape_a != shape_b {
        return Some("true".to_owned());
    }
    let unequal: String = seen_a
        .iter()
        .zip(&seen_b)
        .filter(|(a, b)| a != b)
        .map(|(a, b)| format!(" (distinct {a} {b})"))
        .collect();
    (!unequal.is_empty()).then(|| format!("(or false{unequal})"))
}

/// Runs the solver's caller, value and arguments on a fresh deployment.
fn confirm(
    function: &Function,
    builds: [&Build; 2],
    deployment: &Call,
    evm_version: EvmVersion,
    words: &[U256],
) -> Proof {
    let data = function
        .selector()
        .into_iter()
        .chain(words[2..].iter().flat_map(U256::to_be_bytes::<32>))
        .collect();
    let call = Call {
        function: function.signature.clone(),
        sender: Address::from_word(words[0].into()),
        value: words[1],
        data,
    };
    let with_funds = Call {
        sender: ACCOUNTS[0],
        value: call.value.min(U256::ONE),
        ..call.clone()
    };
    let mut scripts = [call, with_funds].into_iter().map(|call| Script {
        deployment: deployment.clone(),
        calls: vec![call],
    });
    match scripts.find(|script| crate::replay(script, &builds, evm_version).is_err()) {
        Some(script) => Proof::Different(Box::new(crate::shrink(script, &builds, evm_version))),
        None => Proof::Undecided(
            "the builds may differ in a state that a fresh deployment does not have",
        ),
    }
}
