//! Statements in which several operands can fail, each with its own data.
//!
//! One bit of the argument decides for each operand whether it fails. The data of the revert then
//! shows which check ran first.

use fastrand::Rng;

use super::call_each;
use crate::fuzz::program::Program;
use crate::fuzz::text::{Writer, expand};

/// Operands beyond this many share their bits with earlier ones.
const MAX_BITS: usize = 4;

/// Words that are 0 or 1, but fail if the bit `@` is set. `$k` is a number that identifies the
/// operand.
const FAILING_WORDS: &[&str] = &[
    "pick(@, $k)",
    "pick(@, $k)",
    "(1 / (1 - @))",
    "(0 - @)",
    "words[2 * @]",
    "stored[2 * @]",
    "uint256(uint8(msg.data[4 + 99 * @]))",
    "uint256(Color(2 * @))",
    "bytes(msg.data[:1 + 99 * @]).length",
    "new uint256[](@ << 200).length",
    "this.remote(@, $k)",
    "[zero, never][@]()",
    "mulmod(1, 1, 1 - @)",
];

/// Places of type `uint256`. `$i` is an index that may be out of bounds, and `$w` is a word that
/// may fail.
const PLACES: &[&str] = &[
    "words[$i]",
    "stored[$i]",
    "pair[$i]",
    "grid[$i][$i]",
    "table[$w][$i]",
    "boxes[$i].x",
    "list($w)[$i]",
    "r",
];

/// Pairs of the declarations at file level that a statement needs, and the statement. `$p` is a
/// place, `$o` is an operator, and `$w` and `$i` are as in [`PLACES`].
const STATEMENTS: &[(&str, &str)] = &[
    ("", "r = $w $o $w;"),
    ("", "r = $p $o $w $o $p;"),
    ("", "$p = $w;"),
    ("", "$p $o= $w;"),
    ("", "$p = $p = $w;"),
    ("", "($p, $p) = ($w, 1);"),
    ("", "($p, $p) = (1, 2);"),
    ("", "($p, , $p) = ($p, $w, 2);"),
    ("", "r = $p++ + --$p;"),
    ("", "delete $p;"),
    ("", "r = addmod($w, $w, $w);"),
    ("", "r = [$w, $p][$i];"),
    ("", "r = bytes(msg.data[$i:$w]).length;"),
    ("", "r = uint8(bytes2(uint16($w))[$i]);"),
    ("", "r = $w == 0 || $w == 0 ? $w : $p;"),
    ("", "boxes[$i] = Box({y: $w, x: $w});"),
    ("", "grid[$i] = [$w, $w];"),
    ("", "table[$w].push($w);"),
    ("", "table[$w].push() = $w;"),
    (
        "",
        "bytes memory b = new bytes(2); b[$i] = bytes1(uint8($w));",
    ),
    ("", "text[$i] = bytes1(uint8($w));"),
    ("", "r = abi.encode($w, $p, $w).length;"),
    (
        "",
        "r = abi.encodeWithSelector(bytes4(uint32($w)), $w).length;",
    ),
    (
        "",
        "r = abi.encodeCall(account($w).remote, ($w, $w)).length;",
    ),
    ("", "require($w == 0, Bad($w + 50));"),
    ("", "revert Bad($w + $w + 50);"),
    (
        "event Seen(uint256 indexed x, uint256 y, uint256 indexed z);",
        "emit Seen($w, $w, $w);",
    ),
    ("", "r = pick({code: $w, bit: $w});"),
    ("", "r = [pick, pick][$i]($w, $w);"),
    ("", "r = account($i).remote{gas: 100000 + $w}($w, 50);"),
    ("", "try account($i).remote($w, 50) {} catch { r = 1; }"),
    ("", "payable(address(account($w))).transfer($w);"),
    (LIBRARY, "r = boxes[$i].inner($w);"),
    (LIBRARY, "r = boxes[$i].outer($w);"),
    ("", "r = Price.unwrap(Price.wrap($w) + Price.wrap($w));"),
    (
        "contract Child { constructor(uint256) payable {} }",
        "new Child{value: $w}($w);",
    ),
];

const GLOBALS: &str = "enum Color { Red, Green }
struct Box { uint256 x; uint256 y; }
error Bad(uint256 code);
type Price is uint256;
using {plus as +} for Price global;
function plus(Price x, Price) pure returns (Price) { return x; }
function pick(uint256 bit, uint256 code) pure returns (uint256) \
    { if (bit != 0) revert Bad(code); return 0; }
function zero() pure returns (uint256) { return 0; }
function list(uint256 x) pure returns (uint256[2] memory) { return [x, 1]; }";

const LIBRARY: &str = "library L {
function inner(Box storage box, uint256 x) internal view returns (uint256) { return box.x + x; }
function outer(Box storage box, uint256 x) external view returns (uint256) { return box.y + x; }
}
using L for Box;";

const MEMBERS: &str = "uint256[] stored = [1, 0];
uint256[2][2] grid;
Box[2] boxes;
bytes text = \"ab\";
mapping(uint256 => uint256[]) table;
constructor() { table[0] = stored; }
function remote(uint256 bit, uint256 code) external pure returns (uint256) \
    { return pick(bit, code); }
function account(uint256 x) internal view returns (C) \
    { return x < 2 ? this : C(address(0xdead)); }";

struct Generator {
    out: Writer,
    /// How many operands that can fail have been written.
    operands: usize,
}

pub(in crate::fuzz) fn program(rng: Rng) -> Program {
    let mut generator = Generator {
        out: Writer::new(rng),
        operands: 0,
    };
    let (declaration, template) = generator.out.pick(STATEMENTS);
    let statement = generator.fill(template);
    let bits = generator.operands.min(MAX_BITS);

    let mut out = generator.out;
    out.line(GLOBALS);
    out.line(declaration);
    out.line(format!(
        "contract C {{\n{MEMBERS}\nfunction f(uint256 a) external returns (uint256 r) {{"
    ));
    out.line("uint256[] memory words = new uint256[](2);\nuint256[2] memory pair;");
    out.line("function() pure returns (uint256) never;");
    out.line(format!(
        "{statement}\nr ^= words[0] ^ words[1] ^ pair[0] ^ pair[1];\n}}\n}}"
    ));
    Program::new(out.text, call_each(&["f".to_owned()], 0..1 << bits))
}

impl Generator {
    fn fill(&mut self, template: &str) -> String {
        expand(template, |placeholder| match placeholder {
            'w' => self.failing_word(),
            'i' if self.out.one_in(3) => self.failing_word(),
            'i' => format!("2 * {}", self.next_bit()),
            'p' => {
                let place = self.out.pick(PLACES);
                self.fill(place)
            }
            'o' => self
                .out
                .pick(&["+", "-", "*", "/", "%", "|", "<<"])
                .to_owned(),
            _ => self.operands.to_string(),
        })
    }

    fn next_bit(&mut self) -> String {
        let mask = 1 << (self.operands % MAX_BITS);
        self.operands += 1;
        format!("(a / {mask} % 2)")
    }

    fn failing_word(&mut self) -> String {
        let word = self.out.pick(FAILING_WORDS).replace('@', &self.next_bit());
        self.fill(&word)
    }
}
