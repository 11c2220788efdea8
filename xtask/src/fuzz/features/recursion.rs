//! Recursive functions with work on both sides of the call, run as deep as the reference's stack
//! allows.
//!
//! The work tempts an optimizer to keep more on the stack across the call than the source has
//! variables: fields of a struct, slots and subexpressions that are used again, and the locals of
//! an inlined function.

use fastrand::Rng;

use crate::fuzz::program::{Calls, Program};
use crate::fuzz::text::Writer;

/// Statements for before the recursive call and for after it. `@` is a fresh name, and `#` is a
/// number.
const WORK: &[(&str, &str)] = &[
    ("uint256 @ = n * #;", "r += @;"),
    (
        "Node memory @ = nodes[n % 2];",
        "r += @.a + @.b + @.c + @.d + @.e + @.f;",
    ),
    (
        "Node memory @ = Node(n, n + #, r, n * n, n ^ #, total);",
        "r += @.a + @.b + @.c + @.d + @.e + @.f;",
    ),
    (
        "uint256[4] memory @ = [n, n + #, n * #, total];",
        "r += @[0] + @[1] + @[2] + @[3];",
    ),
    (
        "Node storage @ = nodes[n % 2]; r += @.a + @.c + @.e;",
        "r += @.a + @.c + @.e;",
    ),
    (
        "table[n % 2][#]++; table[#][n % 2]++;",
        "table[n % 2][#]--; table[#][n % 2]--;",
    ),
    (
        "r += (n * #) ^ (n + #) ^ (n / #) ^ (n % #);",
        "r += (n * #) + (n + #) + (n / #) + (n % #);",
    ),
    (
        "r += uint256(keccak256(abi.encode(n, #))) % 99;",
        "r += uint256(keccak256(abi.encode(n, #))) % 97;",
    ),
    ("r += spread(n);", "r += spread(n);"),
    ("(uint256 @, , , ) = four(n);", "r += @;"),
    (
        "bytes calldata @ = msg.data[n % 4:];",
        "r += @.length + uint8(@[0]);",
    ),
    (
        "{ uint256 x = n + #; uint256 y = x * x; total = x ^ y; }",
        "r += total;",
    ),
    (
        "r += uint160(msg.sender) % # + block.number % #;",
        "r += uint160(msg.sender) % # + block.number % #;",
    ),
];

/// Statements that make the recursive call.
const DESCENTS: &[&str] = &[
    "r += walk(n - 1);",
    "r = walk(n - 1) + r;",
    "r += bounce(n - 1);",
    "r += (n > 2000 ? spread : walk)(n - 1);",
    "for (uint256 i; i < 1 + n / 2000; i++) r += walk(n - 1) + n * 3 + n / 5 + i;",
    "if (n % 2 == 0) r += walk(n - 1); else r ^= bounce(n - 1);",
];

const MEMBERS: &str = "struct Node { uint256 a; uint256 b; uint256 c; uint256 d; uint256 e; \
    uint256 f; }
mapping(uint256 => Node) nodes;
mapping(uint256 => mapping(uint256 => uint256)) table;
uint256 total;
modifier counted(uint256 n) { total += n % 3; _; total += n % 3; }
function spread(uint256 n) internal pure returns (uint256) \
    { uint256 x = n + 1; uint256 y = x * n; return (x ^ y) + y / x; }
function four(uint256 n) internal returns (uint256, uint256, uint256, uint256) \
    { return (n, ++total, n * 2, total * 3); }
function bounce(uint256 n) internal returns (uint256) { return spread(n) ^ walk(n) ^ spread(n); }
function f(uint256 depth) external returns (uint256) { return walk(depth); }";

pub(in crate::fuzz) fn program(rng: Rng) -> Program {
    let mut out = Writer::new(rng);
    let mut before = Vec::new();
    let mut after = Vec::new();
    for _ in 0..1 + out.below(3) {
        let (first, second) = out.pick(WORK);
        let name = out.fresh_name("v");
        let number = (2 + out.below(9)).to_string();
        before.push(first.replace('@', &name).replace('#', &number));
        after.push(second.replace('@', &name).replace('#', &number));
    }
    let modifier = if out.one_in(5) { " counted(n)" } else { "" };
    let arithmetic = if out.one_in(3) { "unchecked {" } else { "{" };
    let descent = out.pick(DESCENTS);

    out.line(format!("contract C {{\n{MEMBERS}"));
    out.line(format!(
        "function walk(uint256 n) internal{modifier} returns (uint256 r) {{"
    ));
    out.line(format!("if (n == 0) return 1;\n{arithmetic}"));
    out.line(format!(
        "{}\n{descent}\n{}",
        before.join("\n"),
        after.join("\n")
    ));
    out.line("}\n}\n}");
    Program::new(out.text, Calls::Deepest)
}
