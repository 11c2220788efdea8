//! Generates well-typed Solidity programs, whose contract `C` is the one that is called.
//!
//! A function calls only earlier ones, or itself with a depth that counts down, and loops have few
//! rounds, so all code ends. Arrays start with two elements or more, so that most indices are in range.

mod assembly;
mod expressions;
mod references;
mod statements;
mod types;

use fastrand::Rng;
use ferrosol_target::Opcode;

use self::types::{Location, Ty, WORD};
use super::Dialect;
use super::text::Writer;

const PRELUDE: &str = "enum Kind { A, B, C }
type Price is int64;
using { plus as +, less as < } for Price global;
function plus(Price a, Price b) pure returns (Price) { unchecked { return Price.wrap(Price.unwrap(a) + Price.unwrap(b)); } }
function less(Price a, Price b) pure returns (bool) { return Price.unwrap(a) < Price.unwrap(b); }
function mix(uint256 a, uint256 b) pure returns (uint256) { unchecked { return a * 31 + b; } }
/// @custom:inline never
function mayEnd(uint256 x) pure { assembly { if eq(mod(x, 5), 2) { mstore(0, x) return(0, 32) } } }
/// @custom:inline never
function twin0(uint256 s, uint256 a, uint256 b) pure returns (uint256) { return s % 2 == 0 ? a : b; }
/// @custom:inline never
function twin1(uint256 s, uint256 a, uint256 b) pure returns (uint256) { return s % 2 == 0 ? a : b; }
function keep(bytes[3] memory all, uint256 i, uint256 x) pure { all[i] = abi.encode(x, i); }
uint256 constant LIMIT = 2 ** 7 - 1;
string constant TITLE = \"a constant that is longer than one word\";
error Failed(uint256 code, bytes data);
error Plain();";

const PEER: &str = "contract Peer {
uint256 public pokes;
constructor(uint256 start) payable { pokes = start; }
receive() external payable { pokes ^= msg.value; }
function poke(uint256 x) external payable returns (uint256) { A(payable(msg.sender)).touch(x); return ++pokes; }
function peek() external view returns (uint256) { return A(payable(msg.sender)).sum(); }
function fail(uint256 x) external pure returns (uint256) { require(x % 7 != 1, \"one\"); require(x % 7 != 2); require(x % 7 != 3, Plain()); return 9 / (x % 7 ^ 4); }";

/// A variable, or a part of one.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Ty,
    location: Location,
    is_writable: bool,
    /// Whether it is a local variable that refers to data, so that assigning to it copies nothing.
    is_pointer: bool,
}

#[derive(Clone)]
struct Function {
    /// What a call starts with.
    path: String,
    parameters: Vec<(Ty, Location)>,
    results: Vec<Ty>,
    is_external: bool,
}

#[derive(Clone, Copy, Default)]
struct Context {
    /// Whether the code can name state variables, the peer and `this`.
    in_contract: bool,
    in_loop: bool,
    is_unchecked: bool,
    /// How many more calls the function may make.
    calls: usize,
}

struct Generator {
    out: Writer,
    dialect: Dialect,
    /// The reference types of the program, each after its parts. `makeN`, `fillN` and `stirN` give the Nth content.
    pool: Vec<Ty>,
    scope: Vec<Place>,
    /// Where the local variables start in `scope`.
    first_local: usize,
    functions: Vec<Function>,
    modifiers: Vec<String>,
    /// The results of the current function, if it may return early.
    results: Option<Vec<Ty>>,
    context: Context,
}

pub(super) fn program(rng: Rng, dialect: Dialect) -> String {
    let (pool, scope, functions, modifiers, context) = Default::default();
    let mut generator = Generator {
        out: Writer::new(rng),
        dialect,
        pool,
        scope,
        first_local: 0,
        functions,
        modifiers,
        results: None,
        context,
    };
    generator.out.line(PRELUDE);
    generator.reference_types();
    generator.peer();
    generator.library();
    generator.contracts();
    generator.out.text
}

impl Generator {
    fn value_type(&mut self) -> Ty {
        let bits = self
            .out
            .pick(&[8, 8, 16, 24, 32, 64, 96, 128, 136, 248, 256, 256]);
        match self.out.below(20) {
            0..=6 => WORD,
            7..=10 => Ty::Uint(bits),
            11..=14 => Ty::Int(bits),
            15 | 16 => Ty::Fixed(bits / 8),
            _ => self.out.pick(&[
                Ty::Bool,
                Ty::Bool,
                Ty::Address,
                Ty::Address,
                Ty::Enum,
                Ty::Price,
            ]),
        }
    }

    /// A type that can be in memory.
    fn any_type(&mut self) -> Ty {
        let ty = self.out.pick(&self.pool);
        if ty.has_mapping() || !self.out.one_in(3) {
            self.value_type()
        } else {
            ty
        }
    }

    fn peer(&mut self) {
        self.out.line(PEER);
        for (index, ty) in self
            .pool
            .iter()
            .enumerate()
            .filter(|(_, ty)| !ty.has_mapping())
            .take(3)
        {
            self.out.line(format!(
                "function echo{index}({ty} calldata x) external pure returns ({ty} memory) {{ return x; }}"
            ));
        }
        self.out.line("}");
    }

    fn library(&mut self) {
        self.out.line("library L {");
        let mut functions = Vec::new();
        for _ in 0..self.out.below(3) {
            let visibility = self.out.pick(&["internal", "internal", "public"]);
            let function = self.function(visibility, "");
            functions.push(Function {
                path: format!("L.{}", function.path),
                ..function.clone()
            });
            self.functions
                .extend((visibility == "internal").then_some(function));
        }
        self.functions = functions;
        self.out.line("}");
    }

    fn state_variable(&mut self, ty: Ty, attributes: &str, name: &str, value: &str) {
        self.out.line(format!("{ty} {attributes} {name}{value};"));
        let is_writable = !attributes.contains("immutable");
        self.scope.push(Place {
            text: name.to_owned(),
            ty,
            location: Location::Storage,
            is_writable,
            is_pointer: false,
        });
        self.first_local = self.scope.len();
    }

    /// Declares some, and a function `name` that fills them.
    fn state_variables(&mut self, name: &str) {
        let mut fills = String::new();
        for _ in 0..2 + self.out.below(3) {
            let variable = self.out.name("s");
            let index = self.out.below(self.pool.len());
            if self.out.one_in(2) {
                let ty = self.value_type();
                let attributes = self.out.pick(&["internal", "public", "immutable"]);
                let value = ty.of_word("mix(sum, 3)");
                self.state_variable(ty, attributes, &variable, &format!(" = {value}"));
            } else {
                let has_getter = !self.pool[index].has(
                    |ty| matches!(ty, Ty::Struct(_, fields) if ty.has_mapping() || !fields.iter().any(Ty::is_value)),
                );
                let attributes = if has_getter && self.out.one_in(4) {
                    "public"
                } else {
                    "internal"
                };
                self.state_variable(self.pool[index].clone(), attributes, &variable, "");
                fills += &format!("fill{index}({variable}, seed % 9 + {index});\n");
            }
        }
        self.out.line(format!(
            "function {name}(uint256 seed) internal {{\n{fills}}}"
        ));
    }

    fn contracts(&mut self) {
        self.context.in_contract = true;
        self.out.line("abstract contract A {\nevent Seen(uint256 indexed a, int64 b, bytes indexed c, string d);\nevent Word(uint256) anonymous;");
        // The first three slots take any bits, so that assembly may write to them.
        self.state_variable(WORD, "public", "sum", "");
        let packed = [Ty::Uint(64), Ty::Int(32), Ty::Fixed(4), Ty::Uint(128), WORD];
        for (ty, index) in packed.iter().zip(0..) {
            self.state_variable(ty.clone(), "internal", &format!("p{index}"), "");
        }
        if self.dialect.evm_version.has(Opcode::TStore) {
            for (ty, index) in packed[..2].iter().zip(0..) {
                self.state_variable(ty.clone(), "transient", &format!("t{index}"), "");
            }
        }
        self.state_variable(
            Ty::Mapping(Box::new(WORD), Box::new(WORD)),
            "internal",
            "book",
            "",
        );
        self.state_variables("fillA");
        self.out.line(
            "Peer immutable peer;\nconstructor(uint256 seed) { peer = new Peer(seed % 5); sum = seed; fillA(seed); }",
        );
        self.routine("receive() external payable", &[], 0);
        self.routine("function touch(uint256 x) external", &["x"], 0);
        for name in ["left", "right"] {
            self.routine(
                &format!("function {name}(uint256 x) internal returns (uint256 y)"),
                &["x", "y"],
                0,
            );
        }
        for _ in 0..self.out.below(3) {
            self.modifier();
        }
        for _ in 0..1 + self.out.below(4) {
            let function = self.function("internal", " virtual");
            self.functions.push(function);
        }
        let overridden = self.functions[self.functions.len() - 1].clone();
        let earlier = self.functions.len() - 1;

        self.out.line("}\nabstract contract B is A {");
        self.state_variables("fillB");
        self.overriding(&overridden, earlier, "override");
        self.out.line("}\ncontract C is A, B {");
        self.state_variables("fillC");
        self.overriding(&overridden, earlier, "override(A, B)");
        self.out.line("constructor(uint256 seed) payable A(mix(seed % 100, p0++)) { fillB(seed); fillC(seed); }");
        self.out.line(
            "function refill(uint256 seed) external { fillA(seed); fillB(seed); fillC(seed); }",
        );
        if self.out.one_in(3) {
            self.out.line("fallback(bytes calldata input) external payable returns (bytes memory) { return abi.encode(input, msg.sig, sum); }");
        }
        for _ in 0..2 + self.out.below(3) {
            let visibility = self.out.pick(&["external", "external payable", "public"]);
            let function = self.function(visibility, "");
            self.functions.push(Function {
                path: format!("this.{}", function.path),
                is_external: true,
                ..function
            });
        }
        self.out.line("}");
    }

    /// A function with a given header, whose variables are words.
    fn routine(&mut self, header: &str, variables: &[&str], calls: usize) {
        self.out.line(format!("{header} {{"));
        (self.results, self.context.calls) = (None, calls);
        for name in variables.iter() {
            self.declare(name, WORD, Location::Stack);
        }
        for _ in 0..=self.out.below(2) {
            self.assignment();
        }
        self.close_function();
    }

    fn modifier(&mut self) {
        let name = self.out.name("m");
        self.out.line(format!("modifier {name}(uint256 x) {{"));
        (self.results, self.context.calls) = (None, 0);
        self.declare("x", WORD, Location::Stack);
        self.statement(0);
        let placeholder = self.out.pick(&[
            "_;",
            "_;",
            "_;",
            "_; _;",
            "if (x % 5 != 4) _;",
            "for (uint256 n; n < 2; n++) _;",
        ]);
        self.out.line(placeholder);
        self.statement(0);
        self.close_function();
        self.modifiers.push(name);
    }

    fn function(&mut self, visibility: &str, attributes: &str) -> Function {
        let is_open = visibility != "internal";
        let most = if self.dialect.is_wide && self.out.one_in(3) {
            20
        } else {
            4
        };
        let parameter = |_| match self.out.pick(&self.pool) {
            ty if !(is_open && self.context.in_contract) && self.out.one_in(5) => {
                (ty, Location::Storage)
            }
            _ => (
                self.any_type(),
                if is_open && self.out.one_in(2) {
                    Location::Calldata
                } else {
                    Location::Memory
                },
            ),
        };
        let mut parameters: Vec<_> = (0..most).map(parameter).collect();
        parameters.truncate(self.out.below(most));
        // A call needs some variable to pass.
        parameters.retain(|(ty, location)| {
            *location != Location::Storage
                || !self.context.in_contract
                || self.scope.iter().any(|it| it.ty == *ty)
        });
        parameters.insert(0, (WORD, Location::Stack));
        let results = (0..self.out.below(most.min(12) - 1).max(usize::from(is_open)))
            .map(|_| self.any_type())
            .collect();
        let function = Function {
            path: self.out.name("f"),
            parameters,
            results,
            is_external: false,
        };
        self.open_function(
            &function,
            &format!("{visibility}{attributes}"),
            if is_open { 4 } else { 2 },
        );
        self.statements(2, if is_open { 8 } else { 4 });
        if !is_open && self.out.one_in(4) {
            self.out.line("if (depth % 3 != 0) {");
            self.scoped(|generator| generator.call_statement(&function, Some("depth % 3 - 1")));
            self.out.line("}");
        }
        self.finish_function(&function);
        function
    }

    /// `earlier` is the number of functions that it may call without a cycle.
    fn overriding(&mut self, function: &Function, earlier: usize, attributes: &str) {
        let later = self.functions.split_off(earlier);
        self.open_function(function, &format!("internal virtual {attributes}"), 1);
        self.statements(1, 2);
        self.call_statement(
            &Function {
                path: format!("super.{}", function.path),
                ..function.clone()
            },
            Some("0"),
        );
        self.finish_function(function);
        self.functions.extend(later);
    }

    /// The first parameter bounds recursion, and is never assigned.
    fn open_function(&mut self, function: &Function, attributes: &str, calls: usize) {
        let mut parameters = vec!["uint256 depth".to_owned()];
        self.scope.push(Place {
            text: "depth".to_owned(),
            ty: WORD,
            location: Location::Stack,
            is_writable: false,
            is_pointer: false,
        });
        for (ty, location) in &function.parameters[1..] {
            let name = self.out.name("a");
            parameters.push(format!("{} {name}", ty.declared(*location)));
            self.declare(&name, ty.clone(), *location);
        }
        self.context.calls = 0;
        let mut modifiers = String::new();
        while !self.modifiers.is_empty() && self.out.one_in(4) {
            modifiers += &format!(
                " {}({})",
                self.out.pick(&self.modifiers),
                self.value(&WORD, 1)
            );
        }
        let is_named = self.out.one_in(2);
        let names: Vec<String> = function
            .results
            .iter()
            .map(|_| {
                if is_named {
                    self.out.name("r")
                } else {
                    String::new()
                }
            })
            .collect();
        let results: Vec<String> = function
            .results
            .iter()
            .zip(&names)
            .map(|(ty, name)| format!("{} {name}", ty.declared(Location::Memory)))
            .collect();
        let results = if results.is_empty() {
            String::new()
        } else {
            format!(" returns ({})", results.join(", "))
        };
        self.out.line(format!(
            "function {}({}) {attributes}{modifiers}{results} {{",
            function.path,
            parameters.join(", ")
        ));
        for (ty, name) in function.results.iter().zip(&names).filter(|_| is_named) {
            if !ty.is_value() && !self.out.one_in(6) {
                let value = self.value(ty, 1);
                self.out.line(format!("{name} = {value};"));
            }
            self.declare(name, ty.clone(), Location::Memory);
        }
        (self.results, self.context.calls) = (Some(function.results.clone()), calls);
    }

    fn finish_function(&mut self, function: &Function) {
        for local in &self.scope[self.first_local..] {
            if self.context.in_contract && !local.ty.has_mapping() && self.out.one_in(2) {
                self.out.line(format!(
                    "sum = mix(sum, {});",
                    local.ty.to_word(&local.text)
                ));
            }
        }
        if !function.results.is_empty() && !self.out.one_in(5) {
            let values = self.values(&function.results);
            self.out.line(format!("return ({values});"));
        }
        self.close_function();
    }

    fn close_function(&mut self) {
        self.scope.truncate(self.first_local);
        self.out.line("}");
    }

    fn declare(&mut self, name: &str, ty: Ty, location: Location) {
        let location = if ty.is_value() {
            Location::Stack
        } else {
            location
        };
        self.scope.push(Place {
            text: name.to_owned(),
            is_pointer: !ty.is_value(),
            ty,
            location,
            is_writable: true,
        });
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let length = self.scope.len();
        let context = self.context;
        work(self);
        self.scope.truncate(length);
        self.context = Context {
            calls: self.context.calls,
            ..context
        };
    }
}
