//! Generates large, well-typed Solidity programs that use most of the language.
//!
//! Every program has the same outline, which random types, functions and statements fill in:
//!
//! ```text
//! enum, errors, free functions      a fixed prelude
//! struct S0 { … }  make0  fill0     the reference types, with functions that give them content
//! contract Peer                     the other side of external calls
//! library L
//! abstract contract A               state, modifiers and virtual functions
//! abstract contract B is A
//! contract C is A, B                the external functions that the fuzzer calls
//! ```
//!
//! All code terminates: a function calls only earlier functions, or itself with a depth that counts
//! down, and loops have few iterations. Arrays start with at least two elements, so that most
//! indices are in range. Values are mixed into the state variable `sum`, so that a wrong one is
//! seen.

mod assembly;
mod expressions;
mod functions;
mod references;
mod statements;
mod types;

use fastrand::Rng;
use ferrosol_target::Opcode;

use self::functions::Function;
use self::types::{Location, Ty, WORD};
use super::Dialect;
use super::text::Writer;

/// Declarations at file level that every program has.
const PRELUDE: &str = "enum Kind { A, B, C }
type Price is int64;
using { plus as +, less as < } for Price global;
function plus(Price a, Price b) pure returns (Price) \
    { unchecked { return Price.wrap(Price.unwrap(a) + Price.unwrap(b)); } }
function less(Price a, Price b) pure returns (bool) { return Price.unwrap(a) < Price.unwrap(b); }
function mix(uint256 a, uint256 b) pure returns (uint256) { unchecked { return a * 31 + b; } }
/// @custom:inline never
function mayEnd(uint256 x) pure { assembly { if eq(mod(x, 5), 2) { mstore(0, x) return(0, 32) } } }
/// @custom:inline never
function twin0(uint256 s, uint256 a, uint256 b) pure returns (uint256) \
    { return s % 2 == 0 ? a : b; }
/// @custom:inline never
function twin1(uint256 s, uint256 a, uint256 b) pure returns (uint256) \
    { return s % 2 == 0 ? a : b; }
function keep(bytes[3] memory all, uint256 i, uint256 x) pure { all[i] = abi.encode(x, i); }
uint256 constant LIMIT = 2 ** 7 - 1;
string constant TITLE = \"a constant that is longer than one word\";
error Failed(uint256 code, bytes data);
error Plain();";

/// The start of the contract `Peer`, up to its generated functions.
const PEER: &str = "contract Peer {
uint256 public pokes;
constructor(uint256 start) payable { pokes = start; }
receive() external payable { pokes ^= msg.value; }
function poke(uint256 x) external payable returns (uint256) \
    { A(payable(msg.sender)).touch(x); return ++pokes; }
function peek() external view returns (uint256) { return A(payable(msg.sender)).sum(); }
function fail(uint256 x) external pure returns (uint256) { require(x % 7 != 1, \"one\"); \
    require(x % 7 != 2); require(x % 7 != 3, Plain()); return 9 / (x % 7 ^ 4); }";

/// A variable, or an element or a field of one.
#[derive(Clone)]
struct Place {
    /// The expression that names it.
    text: String,
    ty: Ty,
    location: Location,
    is_writable: bool,
    /// Whether it is a local variable that refers to data, so that assigning to it copies nothing.
    is_pointer: bool,
}

/// What the code at the current position is allowed to do.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Whether the code can name state variables, the peer and `this`.
    in_contract: bool,
    in_loop: bool,
    is_unchecked: bool,
    /// How many more calls the current function may make.
    calls_left: usize,
}

struct Generator {
    out: Writer,
    dialect: Dialect,
    /// The reference types of the program, each after its parts. The functions `makeN`, `fillN`
    /// and `stirN` give content to a value of the type at index N.
    reference_types: Vec<Ty>,
    /// The state variables, followed by the local variables that are in scope.
    scope: Vec<Place>,
    /// Where the local variables start in `scope`.
    first_local: usize,
    /// The functions that the current code may call.
    functions: Vec<Function>,
    modifiers: Vec<String>,
    /// The result types of the current function, if it may return early.
    results: Option<Vec<Ty>>,
    context: Context,
}

pub(super) fn program(rng: Rng, dialect: Dialect) -> String {
    let mut generator = Generator {
        out: Writer::new(rng),
        dialect,
        reference_types: Vec::new(),
        scope: Vec::new(),
        first_local: 0,
        functions: Vec::new(),
        modifiers: Vec::new(),
        results: None,
        context: Context::default(),
    };
    generator.out.line(PRELUDE);
    generator.declare_reference_types();
    generator.peer();
    generator.library();
    generator.context.in_contract = true;
    generator.base_contract();
    generator.derived_contracts();
    generator.out.text
}

impl Place {
    /// A local variable that generated statements must not change, such as a loop counter.
    fn read_only(name: String, ty: Ty) -> Place {
        Place {
            text: name,
            ty,
            location: Location::Stack,
            is_writable: false,
            is_pointer: false,
        }
    }

    /// The element or field that `selector`, such as `[0]` or `.x1`, selects from this place.
    fn part(&self, selector: &str, ty: Ty) -> Place {
        Place {
            text: format!("{}{selector}", self.text),
            ty,
            location: self.location,
            is_writable: self.location != Location::Calldata,
            is_pointer: false,
        }
    }
}

impl Generator {
    fn value_type(&mut self) -> Ty {
        const WIDTHS: [usize; 12] = [8, 8, 16, 24, 32, 64, 96, 128, 136, 248, 256, 256];
        let bits = self.out.pick(&WIDTHS);
        match self.out.below(20) {
            0..=6 => WORD,
            7..=10 => Ty::Uint(bits),
            11..=14 => Ty::Int(bits),
            15 | 16 => Ty::FixedBytes(bits / 8),
            _ => match self.out.below(6) {
                0 | 1 => Ty::Bool,
                2 | 3 => Ty::Address,
                4 => Ty::Enum,
                _ => Ty::Price,
            },
        }
    }

    /// A value type, or a reference type that can be in memory.
    fn any_type(&mut self) -> Ty {
        let ty = self.out.pick(&self.reference_types);
        if !ty.has_mapping() && self.out.one_in(3) {
            ty
        } else {
            self.value_type()
        }
    }

    fn peer(&mut self) {
        self.out.line(PEER);
        let types = self.reference_types.iter().enumerate();
        for (index, ty) in types.filter(|(_, ty)| !ty.has_mapping()).take(3) {
            self.out.line(format!(
                "function echo{index}({ty} calldata x) external pure returns ({ty} memory) \
                 {{ return x; }}"
            ));
        }
        self.out.line("}");
    }

    fn library(&mut self) {
        self.out.line("library L {");
        let mut qualified = Vec::new();
        for _ in 0..self.out.below(3) {
            let visibility = self.out.pick(&["internal", "internal", "public"]);
            let function = self.function(visibility, "");
            qualified.push(function.qualified("L"));
            if visibility == "internal" {
                self.functions.push(function);
            }
        }
        self.functions = qualified;
        self.out.line("}");
    }

    /// Writes the contract `A`. Its last function is the one that the other contracts override.
    fn base_contract(&mut self) {
        self.out.line(
            "abstract contract A {\n\
             event Seen(uint256 indexed a, int64 b, bytes indexed c, string d);\n\
             event Word(uint256) anonymous;",
        );
        self.fixed_state_variables();
        self.random_state_variables("fillA");
        self.out.line(
            "Peer immutable peer;\n\
             constructor(uint256 seed) { peer = new Peer(seed % 5); sum = seed; fillA(seed); }",
        );

        self.leaf_function("receive() external payable", &[]);
        self.leaf_function("function touch(uint256 x) external", &["x"]);
        for name in ["left", "right"] {
            let header = format!("function {name}(uint256 x) internal returns (uint256 y)");
            self.leaf_function(&header, &["x", "y"]);
        }
        for _ in 0..self.out.below(3) {
            self.modifier();
        }
        for _ in 0..1 + self.out.below(4) {
            let function = self.function("internal", " virtual");
            self.functions.push(function);
        }
        self.out.line("}");
    }

    /// Writes the contracts `B` and `C`.
    fn derived_contracts(&mut self) {
        self.out.line("abstract contract B is A {");
        self.random_state_variables("fillB");
        self.override_last_function("override");
        self.out.line("}");

        self.out.line("contract C is A, B {");
        self.random_state_variables("fillC");
        self.override_last_function("override(A, B)");
        self.out.line(
            "constructor(uint256 seed) payable A(mix(seed % 100, p0++)) \
             { fillB(seed); fillC(seed); }\n\
             function refill(uint256 seed) external { fillA(seed); fillB(seed); fillC(seed); }",
        );
        if self.out.one_in(3) {
            self.out.line(
                "fallback(bytes calldata input) external payable returns (bytes memory) \
                 { return abi.encode(input, msg.sig, sum); }",
            );
        }
        for _ in 0..2 + self.out.below(3) {
            let visibility = self.out.pick(&["external", "external payable", "public"]);
            let mut function = self.function(visibility, "").qualified("this");
            function.is_external = true;
            self.functions.push(function);
        }
        self.out.line("}");
    }

    /// Declares the state variables that every program has.
    fn fixed_state_variables(&mut self) {
        // Any bits are valid in the first three slots, so that assembly may write to them.
        self.state_variable(WORD, "public", "sum", "");
        let packed = [
            Ty::Uint(64),
            Ty::Int(32),
            Ty::FixedBytes(4),
            Ty::Uint(128),
            WORD,
        ];
        for (index, ty) in packed.iter().enumerate() {
            self.state_variable(ty.clone(), "internal", &format!("p{index}"), "");
        }
        if self.dialect.evm_version.has(Opcode::TStore) {
            for (index, ty) in packed[..2].iter().enumerate() {
                self.state_variable(ty.clone(), "transient", &format!("t{index}"), "");
            }
        }
        let mapping = Ty::Mapping(Box::new(WORD), Box::new(WORD));
        self.state_variable(mapping, "internal", "book", "");
    }

    /// Declares a few state variables, and a function `filler` that gives content to those of
    /// reference types.
    fn random_state_variables(&mut self, filler: &str) {
        let mut body = String::new();
        for _ in 0..2 + self.out.below(3) {
            let name = self.out.fresh_name("s");
            let index = self.out.below(self.reference_types.len());
            if self.out.one_in(2) {
                let ty = self.value_type();
                let attributes = self.out.pick(&["internal", "public", "immutable"]);
                let initializer = format!(" = {}", ty.of_word("mix(sum, 3)"));
                self.state_variable(ty, attributes, &name, &initializer);
            } else {
                let ty = self.reference_types[index].clone();
                let is_public = ty.allows_getter() && self.out.one_in(4);
                let visibility = if is_public { "public" } else { "internal" };
                self.state_variable(ty, visibility, &name, "");
                body += &format!("fill{index}({name}, seed % 9 + {index});\n");
            }
        }
        self.out.line(format!(
            "function {filler}(uint256 seed) internal {{\n{body}}}"
        ));
    }

    fn state_variable(&mut self, ty: Ty, attributes: &str, name: &str, initializer: &str) {
        self.out
            .line(format!("{ty} {attributes} {name}{initializer};"));
        self.scope.push(Place {
            text: name.to_owned(),
            ty,
            location: Location::Storage,
            is_writable: !attributes.contains("immutable"),
            is_pointer: false,
        });
        self.first_local = self.scope.len();
    }

    /// Brings a local variable into scope. `location` matters only for a reference type.
    fn add_local(&mut self, name: &str, ty: Ty, location: Location) {
        let is_pointer = !ty.is_value();
        self.scope.push(Place {
            text: name.to_owned(),
            ty,
            location: if is_pointer {
                location
            } else {
                Location::Stack
            },
            is_writable: true,
            is_pointer,
        });
    }

    fn locals(&self) -> &[Place] {
        &self.scope[self.first_local..]
    }

    /// Runs `write`, and then restores the scope and the context. The calls that it made stay
    /// spent.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let outer_length = self.scope.len();
        let outer_context = self.context;
        write(self);
        self.scope.truncate(outer_length);
        self.context = Context {
            calls_left: self.context.calls_left,
            ..outer_context
        };
    }
}
