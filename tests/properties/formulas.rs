//! Where gas formulas are exact, what they are when the code is large, and that the audit of them can fail.

use ferrosol::Options;
use ferrosol_chain::{ACCOUNTS, Address, Chain, Transaction};
use ferrosol_gas_audit::GasAudit;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

/// The estimate of `f(uint256)`, and the most gas that it takes on these arguments.
fn estimated_and_measured(
    body: &str,
    optimize: bool,
    evm_version: EvmVersion,
    arguments: &[u64],
) -> (String, String) {
    let source = format!(
        "contract C {{ event E(uint); function f(uint x) external returns (uint r) {{ {body} }} }}"
    );
    let selection = json!({ "*": { "C": ["evm.bytecode.object", "evm.gasEstimates"] } });
    let settings = json!({ "evmVersion": evm_version.name(), "optimizer": { "enabled": optimize }, "outputSelection": selection });
    let request = json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings });
    let output = crate::compile(&request, Options::default());
    let mut chain = Chain::new(evm_version);
    let address = chain
        .deploy(crate::code(&output, "main", "C"))
        .created
        .unwrap();
    let gas = |&x: &u64| {
        chain
            .call(
                address,
                [
                    &keccak256("f(uint256)")[..4],
                    &U256::from(x).to_be_bytes::<32>(),
                ]
                .concat(),
            )
            .gas
            .total
    };
    let estimate =
        output["contracts"]["main"]["C"]["evm"]["gasEstimates"]["external"]["f(uint256)"]
            .as_str()
            .unwrap();
    (
        estimate.to_owned(),
        arguments.iter().map(gas).max().unwrap().to_string(),
    )
}

#[test]
fn without_loops_and_state_the_bound_is_the_dearest_path() {
    let bodies = [
        "unchecked { r = x + 1; if (x & 1 == 1) r *= x; if (x & 2 == 2) r ^= r >> 7; emit E(r); }",
        // One way takes more gas, and the other more memory.
        "if (x == 0) { assembly { mstore(4000, x) r := keccak256(4000, 32) } } else { unchecked { r = x * x * x / 7 % (x | 1); } } emit E(r);",
        "uint[3] memory a; if (x == 1) a = [x, x, x]; r = uint(keccak256(abi.encode(a, x)));",
    ];
    for (body, optimize) in bodies
        .into_iter()
        .flat_map(|body| [(body, false), (body, true)])
    {
        let (estimated, measured) =
            estimated_and_measured(body, optimize, EvmVersion::Osaka, &[0, 1, 2, 3]);
        assert_eq!(estimated, measured, "{body} {optimize}");
    }
}

#[test]
fn state_has_the_prices_of_its_fork() {
    let body = "assembly { sstore(x, 1) r := add(add(sload(add(x, 1)), balance(x)), extcodesize(add(x, 1))) }";
    for version in [
        EvmVersion::Byzantium,
        EvmVersion::Istanbul,
        EvmVersion::Berlin,
        EvmVersion::Osaka,
    ] {
        let (estimated, measured) = estimated_and_measured(body, true, version, &[1000]);
        assert_eq!(estimated, measured, "{version:?}");
    }
}

#[test]
fn only_a_constant_formula_is_a_finite_estimate() {
    let estimate = |body| estimated_and_measured(body, true, EvmVersion::Osaka, &[1]).0;
    assert!(
        estimate("for (uint i; i < 1000; ++i) r += x;")
            .parse::<u64>()
            .is_ok()
    );
    assert_eq!(estimate("for (uint i; i < x; ++i) r += x;"), "infinite");
}

/// The request for a source with a contract `C`, and the answer.
fn build(source: &str, evm_version: EvmVersion) -> (Value, Value) {
    let settings = json!({ "evmVersion": evm_version.name(), "optimizer": { "enabled": true }, "outputSelection": GasAudit::selection() });
    let request = json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings });
    let output = crate::compile(&request, Options::default());
    (request, output)
}

fn formulas(output: &Value) -> &Value {
    &output["contracts"]["main"]["C"]["evm"]["gasFormulas"]["external"]
}

/// Deploys `C`, and audits one call of it.
fn audit(
    (request, output): &(Value, Value),
    mut chain: Chain,
    signature: &str,
    arguments: &[U256],
) -> GasAudit {
    let to = chain.deploy(crate::code(output, "main", "C")).created;
    let words = arguments.iter().flat_map(U256::to_be_bytes::<32>);
    let data = keccak256(signature)[..4]
        .iter()
        .copied()
        .chain(words)
        .collect();
    let mut audit = GasAudit::new(request, output);
    chain.watch(
        &Transaction {
            sender: ACCOUNTS[0],
            to,
            data,
            ..Transaction::default()
        },
        Some(&mut audit),
    );
    audit
}

#[test]
fn a_call_pays_once_for_the_account_that_its_target_delegates_to() {
    let source = "contract C { function f(address a) external { assembly {
        pop(call(gas(), a, 0, 0, 0, 0, 0)) pop(staticcall(gas(), a, 0, 0, 0, 0)) } } }";
    let target = Address::repeat_byte(0x77);
    for version in [EvmVersion::Cancun, EvmVersion::Prague] {
        let mut chain = Chain::new(version);
        if version == EvmVersion::Prague {
            chain.delegate(target);
        }
        let audit = audit(
            &build(source, version),
            chain,
            "f(address)",
            &[target.into_word().into()],
        );
        assert_eq!(audit.ratios, [1.0], "{version:?}");
    }
}

#[test]
fn a_wrong_name_fails_the_audit() {
    let source = "contract C {
        uint one = 1; uint many = 90; uint immutable few = block.number / 500; uint immutable lots = block.number / 10;
        mapping(uint => uint) counts;
        constructor() { counts[0] = 90; }
        function cheap() external {}
        function costly() external { one = 2; }
        function spin(uint n) internal pure returns (uint s) { for (uint i; i < n; ++i) s ^= i; }
        function callee(uint, uint) external { this.cheap(); this.costly(); }
        function argument(uint a, uint b) external pure returns (uint) { return spin(b) + a; }
        function stored(uint, uint) external view returns (uint) { return spin(many) + one; }
        function fixed_(uint, uint) external view returns (uint) { return spin(lots) + few; }
        function mapped(uint a, uint) external view returns (uint) { return spin(counts[a]); }
        function loops(uint, uint b) external pure returns (uint s) { while (b != 1) { b = b % 2 == 0 ? b / 2 : 3 * b + 1; s++; } }
    }";
    let right = build(source, EvmVersion::Osaka);
    for (function, name, wrong_name, complaint) in [
        (
            "callee",
            "gas(this.costly)",
            "gas(that.costly)",
            "not at most",
        ),
        ("argument", "b", "a", "not at most"),
        ("argument", "b", "c", "names nothing"),
        ("stored", "many", "one", "not at most"),
        ("fixed_", "lots", "few", "not at most"),
        (
            "mapped",
            "stored(counts[a])",
            "stored(counts[b])",
            "not at most",
        ),
        (
            "loops",
            "iterations@main:13",
            "iterations@main:7",
            "not at most",
        ),
    ] {
        let signature = format!("{function}(uint256,uint256)");
        let excesses = |build| {
            audit(
                build,
                Chain::new(EvmVersion::Osaka),
                &signature,
                &[U256::ZERO, U256::from(97)],
            )
            .excesses
        };
        assert_eq!(excesses(&right), [""; 0]);

        let formula = formulas(&right.1)[&signature].to_string();
        let renamed = formula.replace(&json!(name).to_string(), &json!(wrong_name).to_string());
        assert_ne!(renamed, formula, "{name}");
        let mut wrong = right.clone();
        wrong.1["contracts"]["main"]["C"]["evm"]["gasFormulas"]["external"][&signature] =
            renamed.parse().unwrap();
        let found = audit(
            &wrong,
            Chain::new(EvmVersion::Osaka),
            &signature,
            &[U256::ZERO, U256::from(97)],
        )
        .excesses;
        assert!(
            matches!(&found[..], [only] if only.contains(complaint)),
            "{wrong_name}: {found:?}"
        );
    }
}

/// `f` starts a tree of calls in which each of `depth` functions calls the next twice. `guard` can cut it short.
fn call_tree(depth: usize, leaf: &str, guard: &str) -> String {
    let function = |level: usize| {
        let callee = format!("g{}(n, stop)", level - 1);
        format!(
            "function g{level}(uint n, uint stop) internal returns (uint r) {{ r = {callee}; {guard} r ^= {callee}; }}\n"
        )
    };
    format!(
        "contract C {{ uint total; function cheap() external {{}}
            function g0(uint n, uint stop) internal returns (uint r) {{ {leaf} }}\n{}
            function f(uint n, uint stop) external returns (uint) {{ return g{depth}(n, stop); }}
            function plain(uint n) external pure returns (uint s) {{ for (uint i; i < n; ++i) s ^= i; }} }}",
        (1..=depth).map(function).collect::<String>()
    )
}

#[test]
fn summaries_bound_a_tree_of_calls_in_the_names_of_its_root() {
    let leaves = [
        ("r = ++total;", vec![]),
        ("for (uint i; i < n; ++i) r ^= ++total;", vec!["n"]),
        (
            "this.cheap(); require(n != 3);",
            vec!["gas(this.cheap)", "returndata.length"],
        ),
        (
            "r = uint(keccak256(new bytes(n))) + ++total;",
            vec!["memory.size", "n"],
        ),
    ];
    for (leaf, expected) in leaves {
        let built = build(
            &call_tree(24, leaf, "if (stop != 0) return r;"),
            EvmVersion::Osaka,
        );
        let formula = &formulas(&built.1)["f(uint256,uint256)"];
        let symbols = formula["symbols"]
            .as_array()
            .unwrap_or_else(|| panic!("{formula}"));
        let mut names: Vec<&str> = symbols
            .iter()
            .map(|symbol| symbol["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        assert_eq!(names, expected, "{leaf}");
        assert!(
            formula["gas"][0]["coefficient"].as_f64().unwrap() > f64::from(10 << 24),
            "{formula}"
        );
        assert_eq!(
            formulas(&built.1)["plain(uint256)"]["symbols"][0]["name"],
            "n"
        );
    }
}

#[test]
fn a_summarized_tree_keeps_to_its_bound_closely() {
    let built = build(
        &call_tree(15, "for (uint i; i < n; ++i) r ^= i * i + stop;", ""),
        EvmVersion::Osaka,
    );
    let audit = audit(
        &built,
        Chain::new(EvmVersion::Osaka),
        "f(uint256,uint256)",
        &[U256::from(2), U256::ONE],
    );
    assert!(matches!(audit.ratios[..], [1.0..2.0]), "{:?}", audit.ratios);
}

#[test]
fn what_cannot_be_counted_is_unbounded() {
    let reason = |source: &str| {
        formulas(&build(source, EvmVersion::Osaka).1)["f(uint256,uint256)"]["unbounded"].clone()
    };
    assert_eq!(
        reason(&call_tree(70, "r = ++total;", "")),
        "the bound is above 2^53 gas"
    );

    // Each loop is tried a few times in each trial of the one around it.
    let loops: String = (0..30)
        .map(|depth| format!("for (uint i{depth}; i{depth} < n; ++i{depth}) "))
        .collect();
    let nest = format!(
        "contract C {{ function f(uint n, uint s) external returns (uint) {{ {loops} s += n; return s; }} }}"
    );
    assert_eq!(reason(&nest), "the analysis ran out of steps");
}

#[test]
fn shared_code_is_charged_to_the_function_that_reached_it() {
    let body = |callee: &str| {
        format!("require(x > 1, 'small'); names[x] = c.{callee}(x * x); return names[x];")
    };
    let source = format!(
        "interface I {{ function one(uint) external returns (string memory); function two(uint) external returns (string memory); }}
        contract C {{ mapping(uint => string) names;
            function a(I c, uint x) external returns (string memory) {{ {} }}
            function b(I c, uint x) external returns (string memory) {{ {} }}
        }}",
        body("one"),
        body("two")
    );
    for (enabled, runs) in [(false, 200), (true, 1), (true, 200)] {
        let selection = json!({ "*": { "C": ["evm.gasByLine"] } });
        let settings = json!({ "optimizer": { "enabled": enabled, "runs": runs }, "outputSelection": selection });
        let request = json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings });
        let output = crate::compile(&request, Options::default());
        for (function, callee, own_line) in [
            ("a(address,uint256)", "gas(c.one)", 3),
            ("b(address,uint256)", "gas(c.two)", 4),
        ] {
            let formula =
                &output["contracts"]["main"]["C"]["evm"]["gasByLine"]["external"][function];
            let lines = formula["lines"].as_array().unwrap();
            // The dispatcher belongs to the line of the contract.
            let in_functions: Vec<&Value> = lines.iter().filter(|line| line["line"] != 2).collect();
            assert!(
                matches!(in_functions[..], [line] if line["line"] == own_line),
                "{function} {enabled} {runs}: {lines:?}"
            );
            assert!(
                in_functions[0]["formula"]
                    .as_str()
                    .unwrap()
                    .contains(callee),
                "{function}: {lines:?}"
            );
        }
    }
}
