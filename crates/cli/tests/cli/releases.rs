//! What changes with `FERROSOL_SOLC_VERSION`.

use crate::{Folder, parse_json};

/// What the binary prints for a source under release `0.8.minor`.
fn output_of(minor: u8, source: &str, flag: &str) -> String {
    let folder = Folder::with(&[("a.sol", source)]);
    folder
        .run_as(&format!("0.8.{minor}"), &format!("{flag} a.sol"))
        .out
}

/// The error codes of a source under release `0.8.minor`.
fn errors(minor: u8, source: &str) -> Vec<String> {
    let request = serde_json::json!({
        "language": "Solidity",
        "sources": { "a.sol": { "content": source } },
        "settings": { "outputSelection": { "*": { "*": ["evm.bytecode.object"] } } },
    });
    let folder = Folder::with(&[("request.json", &request.to_string())]);
    let run = folder.run_as(&format!("0.8.{minor}"), "--standard-json request.json");
    let answer = parse_json(&run.out);
    let errors = answer["errors"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["severity"] == "error");
    errors
        .map(|error| error["errorCode"].as_str().unwrap_or("none").to_owned())
        .collect()
}

/// For each feature: the release that adds it, the error code before that, and a source.
const NEW_FEATURES: &[(u8, &str, &str)] = &[
    (
        2,
        "3542",
        "function f(function() external g) { try g() {} catch Panic(uint256) {} }",
    ),
    (2, "6546", "/// @custom:note x\ncontract C {}"),
    (4, "2314", "error Late();"),
    (4, "9582", "function f() pure { bytes.concat(); }"),
    (5, "9640", "function f(bytes memory b) pure { bytes2(b); }"),
    (7, "9582", "function f() view { block.basefee; }"),
    (8, "4259", "enum E { A } function f() pure { type(E).min; }"),
    (8, "7858", "type Id is uint8;"),
    (8, "9182", "contract C { type Id is uint8; }"),
    (
        8,
        "9456",
        "interface I { function f() external; } contract C is I { function f() external {} }",
    ),
    (
        11,
        "9582",
        "function f(function() external g) pure { abi.encodeCall(g, ()); }",
    ),
    (
        12,
        "2271",
        "function f(function() external g) pure { g != g; }",
    ),
    (
        13,
        "2314",
        r#"function f() pure { assembly ("memory-safe") {} }"#,
    ),
    (
        13,
        "2314",
        "function f(bool) {} contract C { using {f} for bool; }",
    ),
    (13, "7858", "library L {} using L for bool;"),
    (
        15,
        "9582",
        "contract C { event E(); bytes32 topic = E.selector; }",
    ),
    (
        16,
        "8349",
        "library L { uint8 constant A = 1; } uint8 constant B = L.A;",
    ),
    (
        18,
        "2314",
        "contract C { mapping(address owner => bool) m; }",
    ),
    (18, "9582", "function f() view { block.prevrandao; }"),
    (
        19,
        "2314",
        "type Id is uint8; function f(Id) pure returns (Id) {} using {f as ~} for Id global;",
    ),
    (
        21,
        "9582",
        "interface I { event E(); } function f() { emit I.E(); }",
    ),
    (22, "7858", "event E();"),
    (26, "1211", "function f(uint8 a) pure { a % 0; }"),
    (
        26,
        "9322",
        "error Late(); function f() pure { require(true, Late()); }",
    ),
    (27, "2314", "contract C { bool transient locked; }"),
    (29, "2314", "contract C layout at 9 {}"),
    (
        32,
        "8349",
        "error Late(); bytes4 constant LATE = Late.selector;",
    ),
    (
        32,
        "8349",
        "string constant BOTH = string.concat('a', 'b');",
    ),
];

#[test]
fn a_feature_is_rejected_before_its_release() {
    for &(minor, code, source) in NEW_FEATURES {
        assert_eq!(errors(minor - 1, source), [code], "{source}");
        assert_eq!(errors(minor, source), [""; 0], "{source}");
    }
}

#[test]
fn a_rule_holds_from_its_release_on() {
    let relocated = "contract A { function f(bytes memory) public virtual {} }
        contract B is A { function f(bytes calldata) public override {} }";
    // For each rule: the release that adds it, its error code, and a source that breaks it.
    let cases = [
        (8, "6408", "interface I { modifier m() { _; } }"),
        (14, "7723", relocated),
        (18, "5399", "contract C { event E(bool indexed indexed); }"),
        (
            18,
            "6772",
            "library L { function f(bool) private {} } contract C { using {L.f} for bool; }",
        ),
        (
            18,
            "4167",
            "function f(bool) {} contract C { using {f} for bool; function f() external {} }",
        ),
        (
            21,
            "9717",
            "contract D {} contract C { constructor(bool c) { (c ? new D : new D)(); } }",
        ),
        (
            21,
            "9717",
            "contract C { constructor(address a) {
                (a > tx.origin ? a.call : tx.origin.call)(''); } }",
        ),
        (
            21,
            "9717",
            "library L { function f() internal {} }
            contract C { constructor(bool c) { (c ? L : L).f(); } }",
        ),
        (
            21,
            "9717",
            "contract C { constructor(bool c) { (c ? tx : tx).origin;
                (c ? sha256 : sha256)(''); } }",
        ),
    ];
    for (minor, code, source) in cases {
        assert_eq!(errors(minor - 1, source), [""; 0], "{source}");
        assert_eq!(errors(minor, source)[0], code, "{source}");
    }
}

#[test]
fn a_virtual_call_never_changes_data_locations() {
    let source =
        "contract A { function f(bytes memory) public virtual {} function g() external { f(''); } }
        contract B is A { function f(bytes calldata) public override {} }";
    assert_eq!(errors(13, source), ["7723"]);
}

#[test]
fn an_output_has_only_what_its_release_has() {
    let source = "library L { event Far(); function f(bool) internal { emit Far(); } }
        /// @dev A pair.
        struct S { mapping(bool => bool) m; }
        contract C { using L for bool; function f() external { for (;;) true.f(); assembly {} } }";
    let fields = [
        (2, "nameLocation\""),
        (4, "usedErrors"),
        (13, "eventSelector"),
        (16, "memberLocation"),
        (18, "keyName"),
        (18, "attached_to"),
        (20, "usedEvents"),
        (20, "A pair."),
        (21, "nativeSrc"),
        (22, "isSimpleCounterLoop"),
    ];
    for (minor, field) in fields {
        let before = output_of(minor - 1, source, "--ast-compact-json");
        let after = output_of(minor, source, "--ast-compact-json");
        assert!(!before.contains(field), "{field}");
        assert!(after.contains(field), "{field}");
    }
    assert_eq!(output_of(19, source, "--abi").matches("Far").count(), 1);
    assert_eq!(output_of(20, source, "--abi").matches("Far").count(), 2);
}
