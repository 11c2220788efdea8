//! Contracts that inherit across files with different ABI coders.
//!
//! Coder v1 cleans a value that is too wide for its type, and coder v2 reverts. A probe is an
//! expression that decodes such a value. Probes appear wherever code of one file runs on behalf of
//! another.

use fastrand::Rng;

use super::call_each;
use crate::fuzz::program::Program;
use crate::fuzz::text::{Writer, expand};

/// Each is of type `uint256`, and decodes the word `@`.
const PROBES: &[&str] = &[
    "uint256(abi.decode(abi.encode(@), (uint8)))",
    "uint256(abi.decode(abi.encode(@), (bool)) ? 1 : 0)",
    "uint256(uint8(abi.decode(abi.encode(@), (int8))))",
    "uint256(uint8(abi.decode(abi.encode(@), (bytes1))))",
];

/// Decodes the result of a call, so it cannot run before the contract is deployed.
const CALL_PROBE: &str = "uint256(Narrow(address(this)).identity(@))";

/// Members of a contract. `$f` is the function to call, `$p` probes its argument, `$k` probes a
/// constant, `$m` is a list of modifiers, and `$i` is an internal function from any file so far.
const MEMBERS: &[&str] = &[
    "function $f(uint256 a) external $m returns (uint256) { return $p; }",
    "function $f(uint256 a) external $m returns (uint256) { return $i(a); }",
    "function $f(uint256 a) external $m returns (uint256) { return seen; }",
    "function $f(uint256 a) external returns (uint256) { return hook(a); }",
    "function $f(uint256 a) external returns (uint256) \
     { function(uint256) returns (uint256) p = $i; return p(a); }",
    "uint256 $f_ = $k;\nfunction $f(uint256) external view returns (uint256) { return $f_; }",
    "function $f(uint256 a) external returns (uint256) { return Library.outer(a); }",
    "function $f(uint256 a) external returns (uint256) \
     { return Library.narrow(uint8(a)) + CONSTANT; }",
];

/// Members that take one narrow argument, with its type in the ABI. They get a raw call with a word
/// that is too wide.
const NARROW_MEMBERS: &[(&str, &str)] = &[
    (
        "function $f_(uint8 a) public $m returns (uint256) { return a; }",
        "uint8",
    ),
    (
        "function $f_(bool a) external pure returns (bool) { return a; }",
        "bool",
    ),
    ("mapping(uint8 => uint256) public $f_;", "uint8"),
    ("mapping(bool => uint256) public $f_;", "bool"),
    ("mapping(Color => uint256) public $f_;", "uint8"),
];

/// Members that only coder v2 allows. Where one is allowed depends on more than its own file.
const MEMBERS_FOR_V2: &[&str] = &[
    "function $f(uint256 a) external pure returns (Box memory) { return Box(a); }",
    "function $f(uint256 a) external pure returns (bytes memory) { return abi.encode(Box(a)); }",
    "event $f_(Box box);\nfunction $f(uint256 a) external { emit $f_(Box(a)); }",
    "function $f(uint256 a) external pure returns (uint256) \
     { return abi.decode(abi.encode(a), (Box)).x; }",
];

struct Generator {
    out: Writer,
    entry_points: Vec<String>,
    internal_functions: Vec<String>,
    modifiers: Vec<String>,
}

pub(in crate::fuzz) fn program(rng: Rng) -> Program {
    let mut generator = Generator {
        out: Writer::new(rng),
        entry_points: Vec::new(),
        internal_functions: vec!["free".to_owned(), "Library.inner".to_owned()],
        modifiers: Vec::new(),
    };
    generator.common_file();
    generator.contract_file(
        "root",
        "common",
        "abstract contract Root",
        "constructor(uint256 x) { seen = x; }",
    );
    if generator.out.one_in(2) {
        generator.contract_file("middle", "root", "abstract contract Middle is Root($k)", "");
    } else {
        generator.contract_file(
            "middle",
            "root",
            "abstract contract Middle is Root",
            "constructor() Root($k) {}",
        );
    }
    generator.contract_file("main", "middle", "contract C is Middle", "");
    let calls = call_each(&generator.entry_points, [0, 1, 2, 258]);
    Program {
        may_be_invalid: true,
        ..Program::new(generator.out.text, calls)
    }
}

impl Generator {
    fn start_file(&mut self, name: &str) {
        let pragma = self.out.pick(&[
            "pragma abicoder v1;",
            "pragma abicoder v1;",
            "pragma abicoder v2;",
            "",
        ]);
        self.out.line(format!("// file: {name}\n{pragma}"));
    }

    /// Writes the file that all others import, directly or not.
    fn common_file(&mut self) {
        self.start_file("common");
        self.out
            .line("struct Box { uint256 x; }\nenum Color { Red, Green }");
        self.out
            .line("interface Narrow { function identity(uint256) external view returns (uint8); }");
        self.out
            .line("uint256 constant CONSTANT = uint256(abi.decode(abi.encode(258), (uint8)));");
        let probe = self.out.pick(PROBES).replace('@', "a");
        self.out.line(format!(
            "function free(uint256 a) returns (uint256) {{ return {probe}; }}"
        ));
        self.write(
            "library Library {\n\
             function inner(uint256 a) internal returns (uint256) { return $p; }",
        );
        self.write("function outer(uint256 a) external returns (uint256) { return $p; }");
        self.out
            .line("function narrow(uint8 x) external pure returns (uint256) { return x; }\n}");
    }

    /// Writes a file with one contract of the inheritance chain.
    fn contract_file(&mut self, name: &str, import: &str, header: &str, constructor: &str) {
        self.start_file(name);
        self.write(&format!("import \"{import}\";\n{header} {{\n{constructor}"));
        if name == "root" {
            self.out.line(
                "uint256 seen;\n\
                 function identity(uint256 a) external pure returns (uint256) { return a; }",
            );
            self.write(
                "function hook(uint256 a) internal virtual returns (uint256) { return $p; }",
            );
        } else if self.out.one_in(3) {
            let result = self.out.pick(&["$p", "super.hook(a)"]);
            self.write(&format!(
                "function hook(uint256 a) internal virtual override $m returns (uint256) \
                 {{ return {result}; }}"
            ));
        }

        let modifier = self.out.fresh_name("m");
        let body = self
            .out
            .pick(&["seen = a; _;", "seen = $p; _;", "_; seen = $p;"]);
        self.write(&format!("modifier {modifier}(uint256 a) {{ {body} }}"));
        self.modifiers.push(modifier);
        let function = self.out.fresh_name("g");
        self.write(&format!(
            "function {function}(uint256 a) internal $m returns (uint256) {{ return $p; }}"
        ));
        self.internal_functions.push(function);
        self.entry_point();
        self.out.line("}");
    }

    /// Writes a function for the fuzzer to call, and the other members that it needs.
    fn entry_point(&mut self) {
        let member = match self.out.below(12) {
            0 => self.out.pick(MEMBERS_FOR_V2).to_owned(),
            1..=3 => {
                let (member, abi_type) = self.out.pick(NARROW_MEMBERS);
                format!(
                    "{member}\nfunction $f(uint256 a) external returns (bool, bytes memory) {{ \
                     return address(this).call(abi.encodeWithSignature(\"$f_({abi_type})\", a)); }}"
                )
            }
            _ => self.out.pick(MEMBERS).to_owned(),
        };
        let entry_point = self.out.fresh_name("f");
        self.write(&member.replace("$f", &entry_point));
        self.entry_points.push(entry_point);
    }

    /// Fills in a template with the placeholders of [`MEMBERS`], and writes it.
    fn write(&mut self, template: &str) {
        let text = expand(template, |placeholder| match placeholder {
            'p' => self.probe(),
            'k' => {
                // A deployment that reverts hides everything else, so most constants fit.
                let constant = if self.out.one_in(4) { "258" } else { "0" };
                self.out.pick(PROBES).replace('@', constant)
            }
            'i' => self.out.pick(&self.internal_functions),
            _ => self.modifier_list(),
        });
        self.out.line(text);
    }

    /// Probes the argument `a`.
    fn probe(&mut self) -> String {
        let probe = if self.out.one_in(4) {
            CALL_PROBE
        } else {
            self.out.pick(PROBES)
        };
        probe.replace('@', "a")
    }

    fn modifier_list(&mut self) -> String {
        let mut invocations = Vec::new();
        for _ in 0..self.out.below(3) {
            let argument = if self.out.one_in(2) {
                self.probe()
            } else {
                "0".to_owned()
            };
            invocations.push(format!("{}({argument})", self.out.pick(&self.modifiers)));
        }
        invocations.join(" ")
    }
}
