//! A value of any type is unchanged after it has passed through calldata, memory and storage.

use fastrand::Rng;
use ferrosol_chain::Chain;
use ferrosol_compare::Interface;
use ferrosol_target::EvmVersion;
use serde_json::json;

use crate::{BYTECODE, deploy};

/// Generates a type, and appends the declarations of the structs that it needs to `structs`.
fn random_type(rng: &mut Rng, depth: usize, structs: &mut Vec<String>) -> String {
    match rng.u8(..if depth == 0 { 7 } else { 16 }) {
        0 => format!("uint{}", 8 * rng.u16(1..=32)),
        1 => format!("int{}", 8 * rng.u16(1..=32)),
        2 => format!("bytes{}", rng.u8(1..=32)),
        3..=6 => rng
            .choice(["bool", "address", "bytes", "string"])
            .unwrap()
            .to_owned(),
        7..=9 => format!("{}[]", random_type(rng, depth - 1, structs)),
        10..=12 => format!("{}[{}]", random_type(rng, depth - 1, structs), rng.u8(1..4)),
        _ => {
            let fields: String = (0..rng.u8(1..5))
                .map(|index| format!("{} x{index}; ", random_type(rng, depth - 1, structs)))
                .collect();
            structs.push(format!("struct S{} {{ {fields}}}", structs.len()));
            format!("S{}", structs.len() - 1)
        }
    }
}

/// A contract whose functions each return their argument, a random array, by another route.
fn random_contract(rng: &mut Rng) -> String {
    let mut structs = Vec::new();
    let element = random_type(rng, 3, &mut structs);
    let length = rng.choice(["", "2"]).unwrap();
    let ty = format!("{element}[{length}]");
    let structs = structs.concat();
    format!(
        "{structs} contract C {{
            {ty} kept;
            function a({ty} calldata x) external pure returns ({ty} calldata) {{ return x; }}
            function b({ty} memory x) external pure returns ({ty} memory) {{ return x; }}
            function c({ty} calldata x) external pure returns ({ty} memory) {{
                return abi.decode(abi.encode(x), ({ty}));
            }}
            function d({ty} calldata x) external returns ({ty} memory) {{ kept = x; return kept; }}
            function e({ty} memory x) external returns ({ty} memory) {{
                kept = x;
                return this.a(kept);
            }}
        }}"
    )
}

#[test]
fn decoding_and_encoding_give_back_the_input() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let source = random_contract(&mut rng);
        let settings = json!({ "viaIR": true, "optimizer": { "enabled": rng.bool() } });
        let request = crate::request("Solidity", &source, settings, &["abi", BYTECODE]);
        let output = crate::compile(&request);
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = deploy(&mut chain, &output, "C");

        // Each function runs three times, so that new values overwrite old ones in storage.
        let interface = Interface::from_json(&output["contracts"]["main"]["C"]["abi"]).unwrap();
        for function in interface.functions.iter().cycle().take(15) {
            let data = ferrosol_compare::sample_arguments(&function.inputs, rng.u64(..));
            let receipt = chain.call(address, [&function.selector(), &data[..]].concat());
            assert_eq!(
                receipt.outcome.output, data,
                "seed {seed}, {}",
                function.signature
            );
        }
    }
}
