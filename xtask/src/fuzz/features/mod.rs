//! Generators of small programs, each about one feature of Solidity in which two compilers can
//! easily differ.
//!
//! They are most useful with solc as the reference, since all of ferrosol's builds share one front
//! end. Most of them fill in templates, whose placeholders are explained where they are defined.

pub(super) mod coders;
pub(super) mod conditionals;
pub(super) mod failures;
pub(super) mod function_values;
pub(super) mod recursion;
pub(super) mod scopes;
pub(super) mod static_calls;

use ferrosol_target::U256;

use super::program::{Call, Calls};

/// Calls each function, which takes one word, with each of the arguments.
fn call_each(functions: &[String], arguments: impl IntoIterator<Item = u64> + Clone) -> Calls {
    let mut calls = Vec::new();
    for function in functions {
        for argument in arguments.clone() {
            calls.push(Call::new(
                format!("{function}(uint256)"),
                [U256::from(argument)],
            ));
        }
    }
    Calls::Listed(calls)
}
