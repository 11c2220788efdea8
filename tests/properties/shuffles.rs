//! Any choice of arguments comes back as results, in any order, however short the stack's reach.

use fastrand::Rng;
use ferrosol::Options;
use ferrosol_chain::{Address, Chain};
use ferrosol_target::{EvmVersion, U256};
use serde_json::json;

#[test]
fn results_are_the_chosen_arguments() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let inputs = rng.usize(1..24);
        let outputs = rng.usize(1..24);
        let ways: [Vec<usize>; 2] =
            [(); 2].map(|()| (0..outputs).map(|_| rng.usize(..inputs)).collect());
        let list = |count: usize, item: &dyn Fn(usize) -> String, between: &str| {
            (0..count).map(item).collect::<Vec<_>>().join(between)
        };
        let [first, second] = ways.each_ref().map(|way| {
            list(
                outputs,
                &|index| format!("r{index} := a{}", way[index]),
                " ",
            )
        });
        let source = format!(
            "{{ function f({}) -> {} {{ switch callvalue() case 0 {{ {first} }} default {{ {second} }} }} let {} := f({}) {} return(0, {}) }}",
            list(inputs, &|index| format!("a{index}"), ", "),
            list(outputs, &|index| format!("r{index}"), ", "),
            list(outputs, &|index| format!("v{index}"), ", "),
            list(
                inputs,
                &|index| format!("calldataload({})", 32 * index),
                ", "
            ),
            list(
                outputs,
                &|index| format!("mstore({}, v{index})", 32 * index),
                " "
            ),
            32 * outputs,
        );
        let settings = json!({ "optimizer": { "enabled": rng.bool(), "passes": [] }, "outputSelection": { "*": { "*": ["evm.bytecode.object"] } } });
        let request = json!({ "language": "Yul", "sources": { "main": { "content": source } }, "settings": settings });
        let output = crate::compile(
            &request,
            Options {
                stack_reach: Some(rng.u8(2..=16)),
                ..Options::default()
            },
        );

        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = Address::repeat_byte(9);
        chain.install(address, &crate::code(&output, "main", "object"));
        let word = |index: usize| U256::from(1000 + index).to_be_bytes::<32>();
        for (value, way) in ways.iter().enumerate() {
            let data = (0..inputs).flat_map(word).collect();
            let call = ferrosol_chain::Transaction {
                sender: ferrosol_chain::ACCOUNTS[0],
                to: Some(address),
                value: U256::from(value),
                data,
            };
            assert_eq!(
                chain.run(&call).outcome.output,
                way.iter().copied().flat_map(word).collect::<Vec<_>>(),
                "seed {seed}"
            );
        }
    }
}
