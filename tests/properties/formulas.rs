//! Gas formulas are exact for simple code and stay sound for large code, and the audit that checks
//! them notices a wrong formula.

use ferrosol_chain::{ACCOUNTS, Address, Chain, Transaction};
use ferrosol_gas_audit::GasAudit;
use ferrosol_target::{EvmVersion, U256};
use serde_json::{Value, json};

use crate::{BYTECODE, calldata, deploy, join};

struct EstimateAndMeasurement {
    /// A number or `infinite`.
    estimated: String,
    /// The most gas that any of the calls took.
    measured: u64,
}

/// Builds a function with this body, and calls it with each of `arguments` in turn.
fn estimate_and_measure(
    body: &str,
    optimize: bool,
    evm_version: EvmVersion,
    arguments: &[u64],
) -> EstimateAndMeasurement {
    let source = format!(
        "contract C {{ event E(uint); function f(uint x) external returns (uint r) {{ {body} }} }}"
    );
    let settings =
        json!({ "evmVersion": evm_version.name(), "optimizer": { "enabled": optimize } });
    let request = crate::request(
        "Solidity",
        &source,
        settings,
        &[BYTECODE, "evm.gasEstimates"],
    );
    let output = crate::compile(&request);
    let estimates = &output["contracts"]["main"]["C"]["evm"]["gasEstimates"]["external"];
    let estimated = estimates["f(uint256)"].as_str().unwrap().to_owned();

    let mut chain = Chain::new(evm_version);
    let address = deploy(&mut chain, &output, "C");
    let mut measured = 0;
    for &argument in arguments {
        let receipt = chain.call(address, calldata("f(uint256)", &[U256::from(argument)]));
        measured = measured.max(receipt.gas.total);
    }
    EstimateAndMeasurement {
        estimated,
        measured,
    }
}

#[test]
fn without_loops_and_state_the_bound_is_the_most_expensive_path() {
    let bodies = [
        "unchecked { r = x + 1; if (x & 1 == 1) r *= x; if (x & 2 == 2) r ^= r >> 7; emit E(r); }",
        // One path takes more gas, and the other more memory.
        "if (x == 0) { assembly { mstore(4000, x) r := keccak256(4000, 32) } }
        else { unchecked { r = x * x * x / 7 % (x | 1); } } emit E(r);",
        "uint[3] memory a; if (x == 1) a = [x, x, x]; r = uint(keccak256(abi.encode(a, x)));",
    ];
    for body in bodies {
        for optimize in [false, true] {
            let gas = estimate_and_measure(body, optimize, EvmVersion::Osaka, &[0, 1, 2, 3]);
            assert_eq!(gas.estimated, gas.measured.to_string(), "{body} {optimize}");
        }
    }
}

#[test]
fn state_has_the_prices_of_its_fork() {
    let body = "assembly {
        sstore(x, 1)
        r := add(add(sload(add(x, 1)), balance(x)), extcodesize(add(x, 1)))
    }";
    for version in [
        EvmVersion::Byzantium,
        EvmVersion::Istanbul,
        EvmVersion::Berlin,
        EvmVersion::Osaka,
    ] {
        let gas = estimate_and_measure(body, true, version, &[1000]);
        assert_eq!(gas.estimated, gas.measured.to_string(), "{version:?}");
    }
}

#[test]
fn only_a_constant_formula_is_a_finite_estimate() {
    let estimate = |body| estimate_and_measure(body, true, EvmVersion::Osaka, &[1]).estimated;
    let constant = estimate("for (uint i; i < 1000; ++i) r += x;");
    assert!(constant.parse::<u64>().is_ok(), "{constant}");
    assert_eq!(estimate("for (uint i; i < x; ++i) r += x;"), "infinite");
}

/// An optimized build of a contract `C`, with the outputs that an audit needs.
#[derive(Clone)]
struct AuditedBuild {
    request: Value,
    output: Value,
}

impl AuditedBuild {
    fn new(source: &str, evm_version: EvmVersion) -> AuditedBuild {
        let settings =
            json!({ "evmVersion": evm_version.name(), "optimizer": { "enabled": true } });
        let mut request = crate::request("Solidity", source, settings, &[]);
        request["settings"]["outputSelection"] = json!(GasAudit::selection());
        let output = crate::compile(&request);
        AuditedBuild { request, output }
    }

    fn formula(&self, signature: &str) -> &Value {
        &self.output["contracts"]["main"]["C"]["evm"]["gasFormulas"]["external"][signature]
    }

    /// A copy in which one formula has a symbol renamed, and is therefore wrong.
    fn with_renamed_symbol(&self, signature: &str, name: &str, wrong_name: &str) -> AuditedBuild {
        let formula = self.formula(signature).to_string();
        let renamed = formula.replace(&json!(name).to_string(), &json!(wrong_name).to_string());
        assert_ne!(renamed, formula, "{name}");
        let mut wrong = self.clone();
        let formulas = &mut wrong.output["contracts"]["main"]["C"]["evm"]["gasFormulas"];
        formulas["external"][signature] = renamed.parse().unwrap();
        wrong
    }

    /// Deploys `C`, and audits one call to it.
    fn audit(&self, mut chain: Chain, signature: &str, arguments: &[U256]) -> GasAudit {
        let call = Transaction {
            sender: ACCOUNTS[0],
            to: Some(deploy(&mut chain, &self.output, "C")),
            data: calldata(signature, arguments),
            ..Transaction::default()
        };
        let mut audit = GasAudit::new(&self.request, &self.output);
        chain.run_observed(&call, Some(&mut audit));
        audit
    }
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
        let build = AuditedBuild::new(source, version);
        let audit = build.audit(chain, "f(address)", &[target.into_word().into()]);
        assert_eq!(audit.ratios, [1.0], "{version:?}");
    }
}

/// Each function's formula has another kind of symbol. Some names depend on the line numbers.
const MANY_SYMBOLS: &str = "contract C {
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

#[test]
fn a_wrong_name_fails_the_audit() {
    let right = AuditedBuild::new(MANY_SYMBOLS, EvmVersion::Osaka);
    for (function, name, wrong_name, message) in [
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
        let excesses = |build: &AuditedBuild| {
            let arguments = [U256::ZERO, U256::from(97)];
            build
                .audit(Chain::new(EvmVersion::Osaka), &signature, &arguments)
                .excesses
        };
        assert_eq!(excesses(&right), [""; 0]);

        let found = excesses(&right.with_renamed_symbol(&signature, name, wrong_name));
        assert!(
            matches!(&found[..], [only] if only.contains(message)),
            "{wrong_name}: {found:?}"
        );
    }
}

/// `f` starts a tree of calls, in which each of `depth` functions calls the next one twice. The
/// statement `guard` stands between the two calls, and may return early.
fn call_tree(depth: usize, leaf: &str, guard: &str) -> String {
    let header = "(uint n, uint stop) internal returns (uint r)";
    let level = format!("function g@{header} {{ r = g#(n, stop); {guard} r ^= g#(n, stop); }}");
    let levels = crate::repeat_numbered(&level, depth);
    format!(
        "contract C {{ uint total; function cheap() external {{}}
            function g0{header} {{ {leaf} }}
            {levels}
            function f(uint n, uint stop) external returns (uint) {{ return g{depth}(n, stop); }}
            function plain(uint n) external pure returns (uint s) {{
                for (uint i; i < n; ++i) s ^= i;
            }}
        }}"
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
        let source = call_tree(24, leaf, "if (stop != 0) return r;");
        let build = AuditedBuild::new(&source, EvmVersion::Osaka);
        let formula = build.formula("f(uint256,uint256)");
        let Some(symbols) = formula["symbols"].as_array() else {
            panic!("{formula}")
        };
        let mut names: Vec<&str> = symbols
            .iter()
            .map(|symbol| symbol["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        assert_eq!(names, expected, "{leaf}");

        // Each of the 2^24 leaves costs more than 10 gas.
        let constant = formula["gas"][0]["coefficient"].as_f64().unwrap();
        assert!(constant > f64::from(10 << 24), "{formula}");
        assert_eq!(build.formula("plain(uint256)")["symbols"][0]["name"], "n");
    }
}

#[test]
fn the_bound_of_a_summarized_tree_is_tight() {
    let source = call_tree(15, "for (uint i; i < n; ++i) r ^= i * i + stop;", "");
    let build = AuditedBuild::new(&source, EvmVersion::Osaka);
    let arguments = [U256::from(2), U256::ONE];
    let audit = build.audit(
        Chain::new(EvmVersion::Osaka),
        "f(uint256,uint256)",
        &arguments,
    );
    assert!(matches!(audit.ratios[..], [1.0..2.0]), "{:?}", audit.ratios);
}

#[test]
fn what_cannot_be_counted_is_unbounded() {
    let reason = |source: &str| {
        let build = AuditedBuild::new(source, EvmVersion::Osaka);
        build.formula("f(uint256,uint256)")["unbounded"].clone()
    };
    assert_eq!(
        reason(&call_tree(70, "r = ++total;", "")),
        "the bound is above 2^53 gas"
    );

    // An inner loop is analysed several times for each analysis of the loop around it.
    let loops = join(30, " ", |depth| {
        format!("for (uint i{depth}; i{depth} < n; ++i{depth})")
    });
    let nest = crate::contract(&format!(
        "function f(uint n, uint s) external returns (uint) {{ {loops} s += n; return s; }}"
    ));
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
        let settings = json!({ "optimizer": { "enabled": enabled, "runs": runs } });
        let request = crate::request("Solidity", &source, settings, &["evm.gasByLine"]);
        let output = crate::compile(&request);
        for (function, callee, own_line) in [
            ("a(address,uint256)", "gas(c.one)", 3),
            ("b(address,uint256)", "gas(c.two)", 4),
        ] {
            let formula =
                &output["contracts"]["main"]["C"]["evm"]["gasByLine"]["external"][function];
            let lines = formula["lines"].as_array().unwrap();
            // The dispatcher belongs to the line of the contract.
            let in_functions: Vec<&Value> = lines.iter().filter(|line| line["line"] != 2).collect();
            let [line] = in_functions[..] else {
                panic!("{function} {enabled} {runs}: {lines:?}")
            };
            assert_eq!(line["line"], own_line, "{function} {enabled} {runs}");
            let line_formula = line["formula"].as_str().unwrap();
            assert!(line_formula.contains(callee), "{function}: {lines:?}");
        }
    }
}

#[test]
fn a_formula_covers_the_revert_for_a_length_past_64_bits() {
    let source = "contract C {
        function f(uint first, uint[] calldata all, uint last) external pure returns (uint) {
            return 7;
        }
    }";
    let settings = json!({
        "optimizer": { "enabled": true },
        "viaIR": true,
        "debug": { "revertStrings": "debug" },
    });
    let outputs = [BYTECODE, "evm.gasEstimates"];
    let output = crate::compile(&crate::request("Solidity", source, settings, &outputs));
    let signature = "f(uint256,uint256[],uint256)";
    let estimates = &output["contracts"]["main"]["C"]["evm"]["gasEstimates"]["external"];
    let bound: u64 = estimates[signature].as_str().unwrap().parse().unwrap();

    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = deploy(&mut chain, &output, "C");
    let arguments = [U256::ZERO, U256::from(96), U256::ZERO, U256::MAX];
    let receipt = chain.call(address, calldata(signature, &arguments));
    assert_eq!(receipt.outcome.status, ferrosol_chain::Status::Revert);
    assert!(
        receipt.gas.total <= bound,
        "{} > {bound}",
        receipt.gas.total
    );
}
