//! Moves external function values through every place that can hold one, and then uses them.
//!
//! Such a value is two words on the stack, and 24 bytes that are aligned differently in storage and
//! in memory.

use std::collections::BTreeSet;

use fastrand::Rng;
use ferrosol::EvmVersion;

use super::call_each;
use crate::fuzz::Dialect;
use crate::fuzz::program::Program;
use crate::fuzz::text::{Writer, expand};

const FUNCTION_TYPE: &str = "function(uint256) external returns (uint256)";

/// Pairs of the members that a statement needs, and the statement. `$T` is the function type, `$v`
/// is a value of it, and `$p` is one of the local variables.
const STATEMENTS: &[(&str, &str)] = &[
    ("", "$p = $v;"),
    ("", "(p, q) = ($v, p);"),
    ("", "delete $p;"),
    (
        "uint32 low = 1; $T packed; uint32 high = 2;",
        "packed = $v; $p = packed; r += low + high;",
    ),
    ("$T public shown;", "shown = $v; $p = this.shown();"),
    (
        "$T[] list;",
        "list.push($v); list.push($v); $p = list[a % 2]; list.pop();",
    ),
    (
        "$T[] list;",
        "list = [$v, p]; $T[] memory copy = list; $p = copy[a % 2];",
    ),
    (
        "$T[2] both;",
        "both = [p, q]; delete both[a % 2]; $p = both[0];",
    ),
    (
        "mapping(uint256 => $T) table;",
        "table[a] = $v; $p = table[a % 2];",
    ),
    (
        ENTRY,
        "entry = Entry(1, $v, 2); Entry memory copy = entry; $p = copy.target; r += copy.last;",
    ),
    (
        ENTRY,
        "Entry memory copy = abi.decode(abi.encode(Entry(1, $v, 2)), (Entry)); entry = copy;",
    ),
    ("", "$T[2] memory pair = [p, $v]; $p = pair[a % 2];"),
    (
        "",
        "$T[] memory many = new $T[](2); many[1] = $v; r ^= uint256(keccak256(abi.encode(many)));",
    ),
    (
        "",
        "$T[2] memory pair = [p, q]; r ^= uint256(keccak256(abi.encodePacked(pair)));",
    ),
    (
        ENTRY,
        "$p = abi.decode(abi.encode(1, $v, 2), (Entry)).target;",
    ),
    (
        ENTRY,
        "$p = abi.decode(abi.encode(1, bytes24(abi.encodePacked($v)) | bytes32(a / 3), 2), \
         (Entry)).target;",
    ),
    (
        "function pass($T x) external pure returns ($T) { return x; }",
        "$p = this.pass($v);",
    ),
    (
        "function pick($T[2] calldata x, uint256 i) external pure returns ($T) { return x[i]; }",
        "$p = this.pick([p, q], a % 2);",
    ),
    (
        "function second(uint256, $T x) internal pure returns ($T, uint256) { return (x, 1); }",
        "($p, ) = second(a, $v);",
    ),
    (
        "",
        "bytes4 s = $v.selector; assembly \
         { p.selector := div(s, exp(2, 224)) p.address := address() }",
    ),
    ("", "assembly { r := add(r, xor(q.selector, q.address)) }"),
    ("", "r += $v == $v ? 1 : 2;"),
    ("", "r += $p != $v ? 1 : 2;"),
    (
        "",
        "r ^= uint32($v.selector) + uint256(uint160($v.address));",
    ),
    (
        "",
        "r ^= uint256(keccak256(abi.encodePacked(uint8(a), $v, $v)));",
    ),
    ("", "r ^= uint256(keccak256(abi.encodeCall($v, (a))));"),
    ("event Seen($T indexed x, $T y);", "emit Seen($v, $v);"),
    ("error Refused($T x);", "if (a == 2) revert Refused($v);"),
    ("", "r ^= $v(a);"),
    ("", "r ^= $v{gas: 100000}(a);"),
    (
        "",
        "try $v(a) returns (uint256 x) \
         { r ^= x; } catch (bytes memory reason) { r ^= reason.length; }",
    ),
];

const ENTRY: &str = "struct Entry { uint64 first; $T target; uint8 last; } Entry entry;";

pub(in crate::fuzz) fn program(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let mut choices = STATEMENTS.to_vec();
    if dialect.evm_version >= EvmVersion::Cancun {
        choices.push((
            "uint8 transient flag; $T transient held;",
            "flag = 1; held = $v; $p = held; r += flag;",
        ));
    }
    let mut members = BTreeSet::new();
    let mut body = Vec::new();
    for _ in 0..2 + out.below(3) {
        let (member, statement) = out.pick(&choices);
        members.insert(fill(&mut out, member));
        body.push(format!("unchecked {{ {} }}", fill(&mut out, statement)));
    }

    out.line("contract C {");
    for member in members {
        out.line(member);
    }
    out.line("function one(uint256 x) external returns (uint256) { return x + 1; }");
    out.line("function two(uint256 x) external pure returns (uint256) { return 6 / x; }");
    out.line(format!(
        "function f(uint256 a) external \
         returns (uint256 r, {FUNCTION_TYPE} p, {FUNCTION_TYPE} q) {{"
    ));
    out.line("p = this.one;\nq = this.two;");
    out.line(body.join("\n"));
    out.line("}\n}");
    Program::new(out.text, call_each(&["f".to_owned()], 0..4))
}

fn fill(out: &mut Writer, template: &str) -> String {
    expand(template, |placeholder| {
        let choices: &[&str] = match placeholder {
            'T' => &[FUNCTION_TYPE],
            'p' => &["p", "q"],
            _ => &[
                "p",
                "q",
                "p",
                "q",
                "this.one",
                "(a > 1 ? p : this.two)",
                "C(address(uint160(0x100 + a))).one",
            ],
        };
        out.pick(choices).to_owned()
    })
}
