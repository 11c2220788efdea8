//! Conditionals of every type, with side effects in their conditions.
//!
//! The type of a conditional often decides its value, as when both branches name the same library.
//! Its condition must still run exactly once, and in order with the other operands. A trace in
//! storage records that order.

use fastrand::Rng;

use super::call_each;
use crate::fuzz::program::Program;
use crate::fuzz::text::{Writer, expand};

/// Expressions that a conditional can choose between, and what can be done with the choice.
struct Family {
    /// Members of the contract that the expressions need.
    members: &'static str,
    branches: &'static [&'static str],
    /// Statements, in which `$c` is the conditional and `$n` is a number that leaves a trace.
    uses: &'static [&'static str],
}

const MODULE: &str = "// file: module
uint256 constant K = 7;
error Bad(uint256 code);
event Seen(uint256 code);
enum Color { Red, Green }
struct Box { uint256 x; }
type Price is uint256;
function free(uint256 x) pure returns (uint256) { return x + 100; }
library L {
uint256 constant K = 8;
function inner(uint256 x) internal pure returns (uint256) { return x + 200; }
function other(uint256 x) internal pure returns (uint256) { return x + 300; }
function first(uint256 x) external pure returns (uint256) { return x + 400; }
function second(uint256 x) public pure returns (uint256) { return x + 500; }
}";

const FAMILIES: &[Family] = &[
    Family {
        members: "function one(uint256 x) internal pure returns (uint256) { return x + 1; }
function two(uint256 x) public view returns (uint256) { return x + trace; }",
        branches: &[
            "one",
            "two",
            "free",
            "M.free",
            "L.inner",
            "L.other",
            "M.L.inner",
            "C.one",
        ],
        uses: &[
            "r = $c($n);",
            "function(uint256) returns (uint256) p = $c; r = p($n);",
            "$c;",
            "r = $c == one ? 1 : 2;",
        ],
    },
    Family {
        members: "function one(uint256 x) external pure returns (uint256) { return x + 1; }
function two(uint256 x) external view returns (uint256) { return x + trace; }
function self(uint256) internal view returns (C) { return this; }",
        branches: &["this.one", "this.two", "self($n).one", "self($n).two"],
        uses: &[
            "r = $c($n);",
            "r = $c{gas: 100000 + $n}($n);",
            "r = uint32($c.selector);",
            "r = uint160($c.address);",
            "try $c($n) returns (uint256 x) { r = x; } catch {}",
            "r = uint256(keccak256(abi.encodeCall($c, ($n))));",
            "$c.selector;",
        ],
    },
    Family {
        members: "",
        branches: &["L.first", "L.second", "M.L.first", "L.first"],
        uses: &[
            "r = $c($n);",
            "r = uint32($c.selector);",
            "try $c($n) returns (uint256 x) { r = x; } catch {}",
            "$c;",
        ],
    },
    Family {
        members: "using L for uint256;",
        branches: &["a.inner", "a.other", "$n.inner", "a.first"],
        uses: &["r = $c();", "$c;"],
    },
    Family {
        members: "",
        branches: &["L", "M.L"],
        uses: &[
            "r = $c.inner($n);",
            "r = $c.first($n);",
            "r = $c.K;",
            "r = uint160(address($c));",
            "$c;",
        ],
    },
    Family {
        members: "",
        branches: &["M", "M", "Twin"],
        uses: &[
            "r = $c.free($n);",
            "r = $c.K + $n;",
            "r = $c.L.inner($n);",
            "r = $c.L.first($n);",
            "r = $c.L.K;",
            "r = uint32($c.Bad.selector);",
            "r = uint256($c.Seen.selector);",
            "r = uint256($c.Color.Green);",
            "r = $c.Box($n).x;",
            "r = Price.unwrap($c.Price.wrap($n));",
            "function(uint256) returns (uint256) p = $c.free; r = p($n);",
            "$c.Bad.selector;",
            "$c;",
        ],
    },
    Family {
        members: "",
        branches: &["Color", "M.Color"],
        uses: &["r = uint256($c.Green);", "r = uint256($c($n % 2));"],
    },
    Family {
        members: "",
        branches: &["Box", "M.Box"],
        uses: &["r = $c($n).x;", "$c;"],
    },
    Family {
        members: "",
        branches: &["Bad", "M.Bad", "Seen"],
        uses: &["r = uint32(bytes4($c.selector));", "$c;"],
    },
    Family {
        members: "",
        branches: &["msg"],
        uses: &[
            "r = uint160($c.sender);",
            "r = $c.data.length;",
            "r = uint32($c.sig);",
        ],
    },
    Family {
        members: "",
        branches: &["block"],
        uses: &["r = $c.number + $n;"],
    },
    Family {
        members: "",
        branches: &["abi"],
        uses: &["r = $c.encode($n).length;"],
    },
    Family {
        members: "",
        branches: &["type(uint8)"],
        uses: &["r = $c.max;"],
    },
    Family {
        members: "",
        branches: &["keccak256", "keccak256", "sha256"],
        uses: &["r = uint256($c(abi.encode($n)));"],
    },
    Family {
        members: "",
        branches: &[
            "1",
            "255",
            "256",
            "uint8($n)",
            "uint16(a)",
            "$n",
            "K",
            "L.K",
        ],
        uses: &[
            "r = $c;",
            "r = $c + 1;",
            "r = $c << $n;",
            "unchecked { r = ~$c; }",
            "r = abi.encodePacked($c).length;",
        ],
    },
    Family {
        members: "",
        branches: &["bytes1(0x12)", "bytes2(0x3456)", "bytes4(uint32($n))"],
        uses: &[
            "r = $c.length;",
            "r = uint8($c[$n % 2]);",
            "r = uint256(bytes32($c));",
        ],
    },
    Family {
        members: "uint256[2] left = [1, 2];
uint256[2] right = [3, 4];
function made(uint256 x) internal pure returns (uint256[2] memory) { return [x, 6]; }",
        branches: &["left", "right", "made($n)"],
        uses: &[
            "r = $c.length;",
            "r = $c[$n % 2];",
            "$c[$n % 2] = $n;",
            "left = $c;",
            "delete $c[0];",
        ],
    },
    Family {
        members: "bytes stored = \"stored\";",
        branches: &[
            "stored",
            "msg.data",
            "msg.data[$n:]",
            "bytes(\"text\")",
            "abi.encode($n)",
        ],
        uses: &[
            "r = $c.length;",
            "r = uint256(keccak256($c));",
            "stored = $c;",
            "r = uint8($c[$n % 3]);",
        ],
    },
    Family {
        members: "mapping(uint256 => uint256) left;\nmapping(uint256 => uint256) right;",
        branches: &["left", "right"],
        uses: &["$c[$n] = $n;", "r = ++$c[$n];"],
    },
    Family {
        members: "",
        branches: &["(1, $n)", "($n, 300)", "(uint8(a), a)"],
        uses: &["(r, a) = $c;", "(, r) = $c;", "$c;"],
    },
    Family {
        members: "function nothing(uint256) internal {}",
        branches: &["nothing($n)", "require($n > 0)", "delete trace"],
        uses: &["$c;"],
    },
];

struct Generator {
    out: Writer,
    family: &'static Family,
    /// How many operands that leave a trace have been written.
    steps: usize,
}

pub(in crate::fuzz) fn program(rng: Rng) -> Program {
    let mut out = Writer::new(rng);
    let weighted: Vec<_> = FAMILIES
        .iter()
        .map(|family| (family.uses.len(), family))
        .collect();
    let family = out.weighted(&weighted);
    let mut generator = Generator {
        out,
        family,
        steps: 0,
    };
    let usage = generator.out.pick(family.uses);
    let statement = generator.fill(usage, 0);

    let mut out = generator.out;
    out.line(
        "import \"module\";\nimport \"module\" as M;\n\
         import \"module\" as Twin;\n\
         contract C {\nuint256 trace;",
    );
    out.line(
        "function step(uint256 x) internal returns (uint256) { trace = trace << 8 | x; return x; }",
    );
    out.line("function test(uint256 x, bool c) internal returns (bool) { step(x); return c; }");
    out.line(family.members);
    out.line(format!(
        "function f(uint256 a) external returns (uint256 r) {{\n{statement}\n}}\n}}"
    ));
    out.line(MODULE);
    Program {
        may_be_invalid: true,
        ..Program::new(out.text, call_each(&["f".to_owned()], 0..4))
    }
}

impl Generator {
    fn fill(&mut self, template: &str, depth: usize) -> String {
        expand(template, |placeholder| match placeholder {
            'c' => self.conditional(depth),
            _ => format!("step({})", self.next_step()),
        })
    }

    fn next_step(&mut self) -> usize {
        self.steps += 1;
        self.steps
    }

    fn conditional(&mut self, depth: usize) -> String {
        let step = self.next_step();
        let bit = 1 << depth;
        let condition = match self.out.below(6) {
            0 => format!("test({step}, {})", self.out.pick(&["true", "false"])),
            1 => format!("(trace += {step}) > 0 && a & {bit} == 0"),
            2 => format!("{step} / (a & {bit}) > 0"),
            _ => format!("test({step}, a & {bit} == 0)"),
        };
        format!(
            "({condition} ? {} : {})",
            self.branch(depth),
            self.branch(depth)
        )
    }

    fn branch(&mut self, depth: usize) -> String {
        if depth == 0 && self.out.one_in(5) {
            return self.conditional(1);
        }
        let branch = self.out.pick(self.family.branches);
        self.fill(branch, depth)
    }
}
