//! Static calls into code that writes, and then returns, reverts or loops.
//!
//! A write makes a static call fail without data, even if nothing could ever read what it writes.
//! So the caller can tell when a write is dropped, or is moved past a failure.

use fastrand::Rng;
use ferrosol::EvmVersion;

use super::call_each;
use crate::fuzz::Dialect;
use crate::fuzz::program::Program;
use crate::fuzz::text::Writer;

const WRITES: &[&str] = &[
    "total = a;",
    "total += 1;",
    "total = total;",
    "total += 1; total -= 1;",
    "{ uint256 old = total; total = 9; total = old; }",
    "small = uint8(a);",
    "delete total;",
    "table[a] += 2;",
    "list.push(a);",
    "bump();",
    "emit Seen(a);",
    "assembly { sstore(7, sload(7)) }",
    "assembly { log0(0, 0) }",
    "assembly { pop(create(0, 0, 0)) }",
    "assembly { pop(call(gas(), 0xdead, 1, 0, 0, 0, 0)) }",
];

const TRANSIENT_WRITES: &[&str] = &[
    "assembly { tstore(0, a) }",
    "assembly { tstore(0, 1) tstore(0, 0) }",
];

/// Statements that may fail, on the value `@`.
const CHECKS: &[&str] = &[
    "require(@ != 1, \"one\");",
    "if (@ == 2) revert Bad(@);",
    "assert(@ < 2);",
    "r += 6 / (@ ^ 1);",
    "r += [1, 2][@];",
    "if (@ == 1) return 5;",
    "r += total;",
];

const ENDINGS: &[&str] = &[
    "revert Bad(a);",
    "revert(\"always\");",
    "fail();",
    "assert(false);",
    "assembly { mstore(0, a) revert(0, 32) }",
    "assembly { mstore(0, a) return(0, 32) }",
    "assembly { invalid() }",
    "total = 3;",
    "",
];

const ENDLESS_LOOPS: &[&str] = &["while (true) {}", "while (true) total += 1;"];

/// Ways to make the static call. Its gas is limited, since a call that fails on a write uses up all
/// the gas that it is given.
const CALLERS: &[&str] = &[
    "(ok, data) = address(this).staticcall{gas: 50000}(abi.encodeCall(this.write, (a)));",
    "try Viewed(address(this)).write{gas: 50000}(a) returns (uint256 r) \
     { return (true, abi.encode(r)); } catch (bytes memory reason) { data = reason; }",
];

pub(in crate::fuzz) fn program(rng: Rng, dialect: Dialect) -> Program {
    let mut out = Writer::new(rng);
    let mut writes = WRITES.to_vec();
    if dialect.evm_version >= EvmVersion::Cancun {
        writes.extend(TRANSIENT_WRITES);
    }
    out.line("interface Viewed { function write(uint256) external view returns (uint256); }");
    out.line(
        "contract C {\nuint256 total;\nuint8 small;\n\
         mapping(uint256 => uint256) table;\nuint256[] list;",
    );
    out.line("event Seen(uint256 x);\nerror Bad(uint256 x);");
    out.line(
        "function bump() internal { total++; }\nfunction fail() internal pure { revert Bad(7); }",
    );

    out.line("function write(uint256 a) external returns (uint256 r) {");
    statements(&mut out, &writes, "a", 0);
    let is_endless = out.one_in(8);
    let ending = out.pick(if is_endless { ENDLESS_LOOPS } else { ENDINGS });
    out.line(format!("{ending}\n}}"));

    let caller = out.pick(CALLERS);
    out.line(format!(
        "function f(uint256 a) external view returns (bool ok, bytes memory data) {{\n\
         {caller}\n}}\n}}"
    ));
    let mut functions = vec!["f".to_owned()];
    if !is_endless {
        functions.push("write".to_owned());
    }
    Program::new(out.text, call_each(&functions, 0..4))
}

/// `subject` is the variable that checks look at.
fn statements(out: &mut Writer, writes: &[&str], subject: &str, depth: usize) {
    for _ in 0..1 + out.below(3) {
        match out.below(if depth < 2 { 8 } else { 5 }) {
            0..=2 => {
                let write = out.pick(writes);
                out.line(write);
            }
            3 | 4 => {
                let check = out.pick(CHECKS);
                out.line(check.replace('@', subject));
            }
            5 => {
                let excluded = out.below(3);
                out.line(format!("if ({subject} != {excluded}) {{"));
                statements(out, writes, subject, depth + 1);
                out.line("}");
            }
            _ => {
                let counter = out.fresh_name("i");
                out.line(format!(
                    "for (uint256 {counter}; {counter} < a; {counter}++) {{"
                ));
                statements(out, writes, &counter, depth + 1);
                out.line("}");
            }
        }
    }
}
