//! Declares the same few names in many scopes, and uses them wherever an expression or a type is
//! allowed.
//!
//! Each declaration has a value or a size of its own, so a result shows which one a name has
//! resolved to. About half of the programs are invalid, and each has few uses so that one error
//! does not hide another.

use fastrand::Rng;

use crate::fuzz::program::{Calls, Program};
use crate::fuzz::text::{Writer, expand};

const VALUE_NAMES: [&str; 2] = ["N", "K"];
const TYPE_NAME: &str = "T";

/// Members of `C`. `$v` uses a value, `$t` uses a type, `$d` declares a name that may hide another,
/// `$f` is a fresh name that stays the same within the member, and `$n` is a number.
const MEMBERS: &[&str] = &[
    "uint256 public $f = $v;",
    "uint256 public constant $f = $v + 1;",
    "uint256 public immutable $f = $v;",
    "uint256[$v] $f_; function $f() external view returns (uint256) { return $f_.length; }",
    "mapping(uint256 $d => uint256[$v] $d) public $f;",
    "struct $f_ { uint256 $d; uint256[$v] list; } \
     function $f() external pure returns ($f_ memory r) {}",
    "struct $f_ { uint256 $d; $t inner; } function $f() external pure returns ($f_ memory r) {}",
    "event $f_(uint256 $d, uint256[$v] list); function $f() external pure returns (bytes32) \
     { return $f_.selector; }",
    "error $f_(uint256 $d, $t inner); function $f() external pure returns (bytes4) \
     { return $f_.selector; }",
    "function $f(uint256 $d) external view returns (uint256) { return $v; }",
    "function $f() external view returns (uint256 $d) { return $v + 1; }",
    "function $f(uint256 $d, uint256[$v] memory list) external pure returns (uint256) \
     { return list.length; }",
    "function $f(uint256[$v] calldata list, uint256 $d) external pure returns (uint256) \
     { return list.length; }",
    "function $f(uint256 $d) external pure returns (uint256[$v] memory list) {}",
    "function $f($t memory $d) external pure returns (uint256) { return msg.data.length; }",
    "function $f(uint256 $d) external pure returns (bytes memory) \
     { $t memory x; return abi.encode(x); }",
    "function $f() external view returns (uint256 r) \
     { r = $v; uint256 $d = $v + $n; r = r * 100 + $v; }",
    "function $f() external view returns (uint256 r) \
     { { uint256 $d = $n; r = $v; } r = r * 100 + $v; }",
    "function $f() external pure returns (uint256) \
     { uint256[$v] memory x; uint256 $d = $n; return x.length; }",
    "function $f() external view returns (uint256 r) \
     { for (uint256 $d = $v + 1; r == 0; ) r = $v; r += $v; }",
    "function $f(uint256 $d) external view returns (uint256 r) { assembly { r := $v } }",
    "function $f() external pure returns (uint256 r) { assembly { let $d := $n r := $v } }",
    "function $f() external view returns (uint256 r) \
     { try this.seen() returns (uint256 $d) { r = $v; } catch (bytes memory $d) {} r += $v; }",
    "modifier $f_(uint256 $d) { seen = $v; _; } \
     function $f(uint256 $d) external $f_($v + 1) returns (uint256 $d) { return seen; }",
    "function $f() external pure returns (uint256) \
     { function(uint256 $d, uint256[$v] memory) external x; return uint32(x.selector); }",
];

/// Declarations without a body, in an interface.
const SIGNATURES: &[&str] = &[
    "function $f($t memory $d) external;",
    "function $f(uint256 $d) external returns ($t memory $d);",
    "function $f(uint256 $d, uint256[$v] memory) external;",
];

struct Generator {
    out: Writer,
    /// Each declaration takes the next number.
    number: usize,
}

pub(in crate::fuzz) fn program(rng: Rng) -> Program {
    let mut generator = Generator {
        out: Writer::new(rng),
        number: 1,
    };
    generator.files();
    Program {
        may_be_invalid: true,
        ..Program::new(generator.out.text, Calls::FromAbi)
    }
}

impl Generator {
    fn files(&mut self) {
        self.out.line("import \"other\" as M;");
        for name in VALUE_NAMES {
            match self.out.below(12) {
                0 => {}
                1 | 2 => self.out.line(format!("import {{{name}}} from \"other\";")),
                3 => self
                    .out
                    .line(format!("import {{Z as {name}}} from \"other\";")),
                _ => self.write(&format!("uint256 constant {name} = $n;")),
            }
        }
        self.write("struct T { uint256[$n] x; }");
        if self.out.one_in(4) {
            let signature = self.out.pick(SIGNATURES);
            self.write(&format!("interface I {{\n{signature}\n}}"));
        }

        // A contract that declares a name which it also inherits is invalid, unless that one is
        // private.
        let mut names = vec![VALUE_NAMES[0], VALUE_NAMES[1], TYPE_NAME];
        self.out.rng.shuffle(&mut names);
        let (in_base, in_derived) = names.split_at(self.out.below(4));
        self.out
            .line("contract B {\nuint256 public seen;\nconstructor(uint256 x) { seen = x; }");
        self.declare_members(in_base);
        self.out.line("}");
        self.derived_contract(in_derived);

        self.out.line("// file: other");
        for name in VALUE_NAMES.into_iter().chain(["Z"]) {
            self.write(&format!("uint256 constant {name} = $n;"));
        }
        self.write("struct T { uint256[$n] x; }");
    }

    fn derived_contract(&mut self, names: &[&str]) {
        let has_arguments_in_header = self.out.one_in(2);
        let base = if has_arguments_in_header {
            "B($v)"
        } else {
            "B"
        };
        let layout = if self.out.one_in(4) {
            " layout at $v"
        } else {
            ""
        };
        self.write(&format!("contract C is {base}{layout} {{"));
        if !has_arguments_in_header {
            self.write("constructor(uint256 $d) B($v) {}");
        }
        self.declare_members(names);
        if self.out.one_in(8) {
            let name = self.out.pick(&VALUE_NAMES);
            self.declare_members(&[name]);
        }
        for _ in 0..1 + self.out.below(2) {
            let member = self.out.pick(MEMBERS);
            self.write(member);
        }
        self.out.line("}");
    }

    fn declare_members(&mut self, names: &[&str]) {
        for &name in names {
            let declaration = match (name, self.out.below(16)) {
                (_, 0..=5) => continue,
                (TYPE_NAME, 6) => "enum @ { X, Y }",
                (TYPE_NAME, _) => "struct @ { uint256[$n] x; }",
                (_, 6) => "function @() public pure returns (uint256) { return $n; }",
                (_, 7) => "function @() external pure returns (uint256) { return $n; }",
                (_, 8) => "uint256 public @ = $n;",
                (_, 9) => "uint256 immutable @ = $n;",
                (_, 10 | 11) => "uint256 private constant @ = $n;",
                _ => "uint256 constant @ = $n;",
            };
            self.write(&declaration.replace('@', name));
        }
    }

    /// Fills in a template with the placeholders of [`MEMBERS`], and writes it.
    fn write(&mut self, template: &str) {
        let fresh = self.out.fresh_name("u");
        let text = expand(template, |placeholder| match placeholder {
            'f' => fresh.clone(),
            'v' => {
                let name = self.out.pick(&VALUE_NAMES);
                self.qualified(name)
            }
            't' => self.qualified(TYPE_NAME),
            'd' if self.out.one_in(3) => self.out.fresh_name("x"),
            'd' => self
                .out
                .pick(&["N", "N", "K", "K", TYPE_NAME, "B", "M"])
                .to_owned(),
            _ => {
                self.number += 1;
                self.number.to_string()
            }
        });
        self.out.line(text);
    }

    fn qualified(&mut self, name: &str) -> String {
        let qualifier = self
            .out
            .weighted(&[(40, ""), (3, "M."), (1, "B."), (1, "C.")]);
        format!("{qualifier}{name}")
    }
}
