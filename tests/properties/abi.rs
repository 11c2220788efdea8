//! A value of any type comes back as it was sent, by way of calldata, memory and storage.

use fastrand::Rng;
use ferrosol::Options;
use ferrosol_chain::Chain;
use ferrosol_compare::Interface;
use ferrosol_target::EvmVersion;
use serde_json::json;

/// Declares the structs that the type needs.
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

#[test]
fn decoding_and_encoding_give_back_the_input() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut structs = Vec::new();
        let ty = format!(
            "{}[{}]",
            random_type(&mut rng, 3, &mut structs),
            rng.choice(["", "2"]).unwrap()
        );
        let source = format!(
            "{} contract C {{ {ty} kept;
               function a({ty} calldata x) external pure returns ({ty} calldata) {{ return x; }}
               function b({ty} memory x) external pure returns ({ty} memory) {{ return x; }}
               function c({ty} calldata x) external pure returns ({ty} memory) {{ return abi.decode(abi.encode(x), ({ty})); }}
               function d({ty} calldata x) external returns ({ty} memory) {{ kept = x; return kept; }}
               function e({ty} memory x) external returns ({ty} memory) {{ kept = x; return this.a(kept); }}
             }}",
            structs.concat()
        );
        let settings = json!({ "viaIR": true, "optimizer": { "enabled": rng.bool() }, "outputSelection": { "*": { "*": ["abi", "evm.bytecode.object"] } } });
        let output = crate::compile(
            &json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings }),
            Options::default(),
        );
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = chain
            .deploy(crate::code(&output, "main", "C"))
            .created
            .unwrap();
        for function in Interface::from_json(&output["contracts"]["main"]["C"]["abi"])
            .unwrap()
            .functions
            .iter()
            .cycle()
            .take(15)
        {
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
