//! A function can return any selection of its arguments in any order, even if `DUP` and `SWAP`
//! reach only a few words.

use fastrand::Rng;
use ferrosol_chain::{ACCOUNTS, Address, Chain, Transaction};
use ferrosol_target::{EvmVersion, U256};
use serde_json::json;

use crate::{BYTECODE, join};

/// A Yul program that passes `inputs` words of calldata through a function, and returns its
/// results. The call's value, 0 or 1, picks a selection, which lists the argument for each result.
fn program(inputs: usize, selections: &[Vec<usize>; 2]) -> String {
    let outputs = selections[0].len();
    let assign = |selection: &[usize]| {
        join(outputs, " ", |index| {
            format!("r{index} := a{}", selection[index])
        })
    };
    let first = assign(&selections[0]);
    let second = assign(&selections[1]);
    let parameters = join(inputs, ", ", |index| format!("a{index}"));
    let results = join(outputs, ", ", |index| format!("r{index}"));
    let variables = join(outputs, ", ", |index| format!("v{index}"));
    let arguments = join(inputs, ", ", |index| {
        format!("calldataload({})", 32 * index)
    });
    let stores = join(outputs, " ", |index| {
        format!("mstore({}, v{index})", 32 * index)
    });
    let size = 32 * outputs;
    format!(
        "{{
            function f({parameters}) -> {results} {{
                switch callvalue() case 0 {{ {first} }} default {{ {second} }}
            }}
            let {variables} := f({arguments})
            {stores}
            return(0, {size})
        }}"
    )
}

#[test]
fn results_are_the_chosen_arguments() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let inputs = rng.usize(1..24);
        let outputs = rng.usize(1..24);
        let mut random_selection = || (0..outputs).map(|_| rng.usize(..inputs)).collect();
        let selections = [random_selection(), random_selection()];
        let settings = json!({ "optimizer": { "enabled": rng.bool(), "passes": [] } });
        let request = crate::request("Yul", &program(inputs, &selections), settings, &[BYTECODE]);
        let output = crate::compile_with_reach(&request, Some(rng.u8(2..=16)));

        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = Address::repeat_byte(9);
        chain.install(address, &crate::bytecode(&output, "object"));
        let argument = |index: usize| U256::from(1000 + index).to_be_bytes::<32>();
        for (value, selection) in selections.iter().enumerate() {
            let call = Transaction {
                sender: ACCOUNTS[0],
                to: Some(address),
                value: U256::from(value),
                data: (0..inputs).flat_map(argument).collect(),
            };
            let expected: Vec<u8> = selection.iter().copied().flat_map(argument).collect();
            assert_eq!(chain.run(&call).outcome.output, expected, "seed {seed}");
        }
    }
}
