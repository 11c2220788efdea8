//! Generates programs in the next language.
//!
//! Values of random types pass through generic functions, traits, enums, lambdas, slices, storage
//! and data in code. The trait `Digest` reduces a value of any of these types to a word. Statements
//! mix such words into the variable `s`, from which all later values are derived, and into the
//! state variable `sum`. So a wrong value anywhere changes what a call returns or stores.

use fastrand::Rng;

use super::text::{StatementKind, Writer};

/// The generic functions and the trait that every program uses.
const PRELUDE: &str = "pragma experimental next;
import {filter, fold, map, sort} from std.array;
import {Wad, wad} from std.decimal;
import {max, min} from std.math;
import {Option} from std.option;
import {Vec} from std.vec;
struct Pair<A, B> { A a; B b; }
linear type Debt is uint256;
trait Digest<T> { function digest(T x) pure returns (uint256); }
function mix(uint256 a, uint256 b) pure returns (uint256) { unchecked { return a * 31 + b; } }
function either<T>(uint256 s, T a, T b) pure returns (T) { return s % 2 == 0 ? a : b; }
function some<T>(uint256 s, T x) pure returns (Option<T>) \
    { if (s % 3 == 0) return Option.None; return Option.Some(x); }
function many<T>(uint256 s, T a, T b) pure returns (T[] memory all) { all = new T[](1 + s % 4); \
    for (uint256 i; i < all.length; ++i) all[i] = either(s >> i, a, b); }
function text(uint256 s) pure returns (string memory) { bytes memory b = new bytes(s % 4 * 13); \
    for (uint256 i; i < b.length; ++i) b[i] = bytes1(uint8(s >> i)); return string(b); }
function scaled(comptime uint8 bits, uint256 x) pure returns (uint256) \
    { return x % comptime(2 ** (uint256(bits) % 64) + 1); }
function owe(uint256 x) pure returns (Debt) { return Debt.wrap(x); }
function total<T>(T[] slice all) pure returns (uint256 sum) where T: Digest \
    { for (uint256 i; i < all.length; ++i) sum = mix(sum, Digest.digest(all[i])); }
impl Digest<bool> { function digest(bool x) pure returns (uint256) { return x ? 3 : 5; } }
impl Digest<Wad> { function digest(Wad x) pure returns (uint256) { return Wad.unwrap(x); } }
impl Digest<string memory> { function digest(string memory x) pure returns (uint256) \
    { return uint256(keccak256(bytes(x))); } }
impl<T> Digest<T[] memory> where T: Digest \
    { function digest(T[] memory x) pure returns (uint256) { return total(x); } }
impl<T> Digest<Option<T>> where T: Digest { function digest(Option<T> x) pure returns (uint256) \
    { match (x) { case Option.Some(y) { return mix(1, Digest.digest(y)); } default \
    { return 0; } } } }
impl<A, B> Digest<Pair<A, B> memory> where A: Digest, B: Digest \
    { function digest(Pair<A, B> memory x) pure returns (uint256) \
    { return mix(Digest.digest(x.a), Digest.digest(x.b)); } }";

const INTEGERS: [&str; 5] = ["uint8", "uint128", "uint256", "int8", "int64"];

#[derive(Clone, PartialEq)]
enum Type {
    Int(&'static str),
    Bool,
    Wad,
    String,
    /// An index into [`Generator::enums`].
    Enum(usize),
    Option(Box<Type>),
    Array(Box<Type>),
    Pair(Box<Type>, Box<Type>),
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
}

struct Generator {
    out: Writer,
    /// For each enum and each of its variants, the types of the fields.
    enums: Vec<Vec<Vec<Type>>>,
    state_variables: Vec<Variable>,
    /// The read-only arrays in code. Each has the type of its elements here.
    tables: Vec<Variable>,
    locals: Vec<Variable>,
    /// The variables of the patterns in scope. They are copies, so a write to one is an error.
    bindings: Vec<Variable>,
}

impl Type {
    /// Whether a variable of this type may be public. A getter leaves out the arrays in a struct,
    /// and must have something left to return.
    fn has_getter(&self) -> bool {
        match self {
            Type::Array(element) => element.has_getter(),
            Type::Pair(a, b) => !matches!((&**a, &**b), (Type::Array(_), Type::Array(_))),
            _ => true,
        }
    }

    fn name(&self) -> String {
        match self {
            Type::Int(name) => (*name).to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Wad => "Wad".to_owned(),
            Type::String => "string".to_owned(),
            Type::Enum(index) => format!("E{index}"),
            Type::Option(inner) => format!("Option<{}>", inner.name()),
            Type::Array(element) => format!("{}[]", element.name()),
            Type::Pair(a, b) => format!("Pair<{}, {}>", a.name(), b.name()),
        }
    }

    /// The name, with the data location `memory` if the type needs one.
    fn in_memory(&self) -> String {
        match self {
            Type::String | Type::Array(_) | Type::Pair(..) => self.name() + " memory",
            _ => self.name(),
        }
    }

    fn array(&self) -> Type {
        Type::Array(Box::new(self.clone()))
    }
}

pub(super) fn program(rng: Rng) -> String {
    let mut generator = Generator {
        out: Writer::new(rng),
        enums: Vec::new(),
        state_variables: Vec::new(),
        tables: Vec::new(),
        locals: Vec::new(),
        bindings: Vec::new(),
    };
    generator.prelude();
    for _ in 0..2 {
        generator.enumeration();
    }
    generator.constant_table();
    generator.contract();
    generator.out.text
}

impl Generator {
    fn prelude(&mut self) {
        self.out.line(PRELUDE);
        for name in INTEGERS {
            let is_unsigned = name.starts_with('u');
            let word = if is_unsigned {
                "x"
            } else {
                "uint256(int256(x))"
            };
            self.out.line(format!(
                "impl Digest<{name}> {{ function digest({name} x) pure returns (uint256) \
                 {{ return {word}; }} }}"
            ));
        }
    }

    /// Declares an enum that has at least one variant with a field, and implements `Digest` for it.
    fn enumeration(&mut self) {
        let count = 2 + self.out.below(3);
        let mut variants: Vec<Vec<Type>> = Vec::new();
        for _ in 0..count {
            let field_count = self.out.below(3);
            variants.push((0..field_count).map(|_| self.random_type(1)).collect());
        }
        variants[count - 1].push(self.random_type(0));

        let name = format!("E{}", self.enums.len());
        let mut declarations = Vec::new();
        let mut cases = String::new();
        for (tag, fields) in variants.iter().enumerate() {
            let types: Vec<String> = fields.iter().map(Type::name).collect();
            declarations.push(with_arguments(format!("V{tag}"), &types));

            let bindings: Vec<_> = (0..fields.len()).map(|index| format!("y{index}")).collect();
            let mut digest = tag.to_string();
            for binding in &bindings {
                digest = format!("mix({digest}, Digest.digest({binding}))");
            }
            let pattern = with_arguments(format!("{name}.V{tag}"), &bindings);
            cases += &format!("case {pattern} {{ return {digest}; }}\n");
        }
        self.out
            .line(format!("enum {name} {{ {} }}", declarations.join(", ")));
        self.out.line(format!(
            "impl Digest<{name}> {{\nfunction digest({name} x) pure returns (uint256) {{\n\
             match (x) {{\n{cases}}}\n}}\n}}"
        ));
        self.enums.push(variants);
    }

    /// Declares an array that the compiler computes.
    fn constant_table(&mut self) {
        let element = self.random_type(1);
        let array = element.array();
        let name = self.out.fresh_name("table");
        let seed = self.out.interesting_word();
        let value = self.value(&array, 0);
        self.out.line(format!(
            "function make(uint256 s) pure returns ({}) {{ return {value}; }}",
            array.in_memory()
        ));
        self.out
            .line(format!("{} constant {name} = make({seed});", array.name()));
        self.tables.push(Variable { name, ty: element });
    }

    /// Declares an array in code that the constructor computes.
    fn constructed_table(&mut self) {
        let element = self.random_type(2);
        let name = self.out.fresh_name("table");
        let value = self.value(&element.array(), 0);
        let visibility = if element.has_getter() {
            "public"
        } else {
            "internal"
        };
        self.out.line(format!(
            "{}[] code {visibility} {name};\nconstructor(uint256 s) {{ {name} = {value}; }}",
            element.name()
        ));
        self.tables.push(Variable { name, ty: element });
    }

    fn contract(&mut self) {
        self.out.line("contract C {\nuint256 public sum;");
        self.constructed_table();
        for _ in 0..3 {
            let ty = self.random_type(2);
            let name = self.out.fresh_name("stored");
            self.out.line(format!("{} {name};", ty.name()));
            self.state_variables.push(Variable { name, ty });
        }
        for _ in 0..4 {
            self.function();
        }
        self.out.line("}");
    }

    /// A type in which others are nested at most `depth` deep.
    fn random_type(&mut self, depth: usize) -> Type {
        match self.out.below(if depth == 0 { 6 } else { 12 }) {
            0 => Type::Bool,
            1 => Type::Wad,
            2 => Type::String,
            6 | 7 if !self.enums.is_empty() => Type::Enum(self.out.below(self.enums.len())),
            8 | 9 => Type::Option(Box::new(self.random_type(depth - 1))),
            10 => self.random_type(depth - 1).array(),
            11 => {
                let first = self.random_type(depth - 1);
                let second = self.random_type(depth - 1);
                Type::Pair(Box::new(first), Box::new(second))
            }
            _ => Type::Int(self.out.pick(&INTEGERS)),
        }
    }

    /// Usually the type of a state variable or of a table's elements, so that values flow from
    /// them.
    fn familiar_type(&mut self) -> Type {
        let variables = self.state_variables.iter().chain(&self.tables);
        let mut types: Vec<Type> = variables.map(|variable| variable.ty.clone()).collect();
        types.push(self.random_type(2));
        self.out.pick(&types)
    }

    /// A `uint256` that is derived from the variable `s`.
    fn number(&mut self) -> String {
        match self.out.below(4) {
            0 => format!("mix(s, {})", self.out.interesting_word()),
            1 => format!("scaled({}, s)", self.out.below(40)),
            _ => format!("(s >> {})", self.out.below(4)),
        }
    }

    /// An expression of type `ty`. With a `depth` of zero it reads no variable but `s`.
    fn value(&mut self, ty: &Type, depth: usize) -> String {
        let number = self.number();
        let inner = depth.saturating_sub(1);
        let places = self.places(ty, &number);
        if depth > 0 && !places.is_empty() && !self.out.one_in(3) {
            let place = self.out.pick(&places);
            let other = self.value(ty, inner);
            return format!("either<{}>({number}, {place}, {other})", ty.in_memory());
        }
        match ty {
            Type::Int(_) if depth > 0 && self.out.one_in(2) => {
                let function = self.out.pick(&["min", "max"]);
                format!("{function}({})", self.two_values(ty, ty, inner))
            }
            Type::Int(name) if name.starts_with('u') => format!("{name}({number})"),
            Type::Int(name) => format!("{name}(int256({number}))"),
            Type::Bool => format!("({number} % 3 == 0)"),
            Type::Wad => {
                let shift = self.out.pick(&[8, 130, 200]);
                let operator = self.out.pick(&["+", "*", "/"]);
                let fraction = self.out.below(1000);
                format!("(Wad.wrap({number} << {shift} >> 64) {operator} 1.{fraction} wad)")
            }
            Type::String => format!("text({number})"),
            &Type::Enum(index) => {
                let first = self.enum_value(index, inner);
                let second = self.enum_value(index, inner);
                format!("either({number}, {first}, {second})")
            }
            Type::Option(item) => format!("some({number}, {})", self.value(item, inner)),
            Type::Array(item) => format!("many({number}, {})", self.two_values(item, item, inner)),
            Type::Pair(first, second) => format!("Pair({})", self.two_values(first, second, inner)),
        }
    }

    fn two_values(&mut self, first: &Type, second: &Type, depth: usize) -> String {
        format!(
            "{}, {}",
            self.value(first, depth),
            self.value(second, depth)
        )
    }

    /// The variables of type `ty`, and the element that `number` selects from each table of it.
    fn places(&self, ty: &Type, number: &str) -> Vec<String> {
        let has_type = |variable: &&Variable| variable.ty == *ty;
        let mut places = Vec::new();
        for variables in [&self.locals, &self.bindings, &self.state_variables] {
            for variable in variables.iter().filter(has_type) {
                places.push(variable.name.clone());
            }
        }
        for Variable { name, .. } in self.tables.iter().filter(has_type) {
            places.push(format!("{name}[{number} % {name}.length]"));
        }
        places
    }

    fn enum_value(&mut self, index: usize, depth: usize) -> String {
        let tag = self.out.below(self.enums[index].len());
        let fields = self.enums[index][tag].clone();
        let values: Vec<_> = fields.iter().map(|ty| self.value(ty, depth)).collect();
        with_arguments(format!("E{index}.V{tag}"), &values)
    }

    fn function(&mut self) {
        let name = self.out.fresh_name("f");
        let parameter = self.random_type(1);
        let result = self.random_type(2);
        self.out.line(format!(
            "function {name}(uint256 s, {} given) external returns ({}) {{",
            parameter.in_memory(),
            result.in_memory()
        ));
        self.locals = vec![Variable {
            name: "given".to_owned(),
            ty: parameter,
        }];
        for _ in 0..3 + self.out.below(4) {
            self.statement(2);
        }
        let value = self.value(&result, 2);
        self.out.line(format!("return {value};\n}}"));
    }

    /// `depth` is the number of blocks that may still be nested.
    fn statement(&mut self, depth: usize) {
        let may_nest = usize::from(depth > 0);
        let kinds: [StatementKind<Self>; _] = [
            (3, |this, _| this.declaration()),
            (3, |this, _| this.assignment()),
            (2 * may_nest, Self::match_statement),
            (2 * may_nest, |this, _| this.use_slices()),
            (may_nest, |this, _| this.use_vector()),
            (may_nest, |this, _| this.use_code_pointers()),
            (may_nest, Self::use_linear_value),
        ];
        let write = self.out.weighted(&kinds);
        write(self, depth);
    }

    /// Declares a local variable with a random value, and returns its name.
    fn declare(&mut self, ty: Type) -> String {
        let name = self.out.fresh_name("v");
        let value = self.value(&ty, 2);
        self.out
            .line(format!("{} {name} = {value};", ty.in_memory()));
        self.locals.push(Variable {
            name: name.clone(),
            ty,
        });
        name
    }

    /// Mixes a `uint256` into `s` and `sum`.
    fn observe(&mut self, number: &str) {
        self.out.line(format!("sum = s = mix(s, {number});"));
    }

    fn declaration(&mut self) {
        let ty = self.familiar_type();
        let name = self.declare(ty);
        self.observe(&format!("Digest.digest({name})"));
    }

    fn assignment(&mut self) {
        let variables = [&self.state_variables[..], &self.locals].concat();
        let Variable { name, ty } = self.out.pick(&variables);
        let value = self.value(&ty, 2);
        if ty != Type::Wad && self.out.one_in(8) {
            self.out.line(format!("delete {name};"));
        } else {
            self.out.line(format!("{name} = {value};"));
        }
    }

    /// Matches on an enum and a number together. The first variant is left to the default case.
    fn match_statement(&mut self, depth: usize) {
        let index = self.out.below(self.enums.len());
        let value = self.value(&Type::Enum(index), 2);
        let number = self.number();
        self.out.line(format!("match ({value}, {number} % 3) {{"));
        for (tag, fields) in self.enums[index].clone().into_iter().enumerate().skip(1) {
            let outer_locals = self.locals.len();
            let outer_bindings = self.bindings.len();
            let mut names = Vec::new();
            for ty in fields {
                let name = self.out.fresh_name("m");
                names.push(name.clone());
                self.bindings.push(Variable { name, ty });
            }
            let first = with_arguments(format!("E{index}.V{tag}"), &names);
            let second = self.out.pick(&["_", "_", "0", "2"]);

            self.out.line(format!("case ({first}, {second}) {{"));
            for _ in 0..2 {
                self.statement(depth - 1);
            }
            self.out.line("}");
            self.locals.truncate(outer_locals);
            self.bindings.truncate(outer_bindings);
        }
        self.out.line("default { sum = s = mix(s, 1); }\n}");
    }

    /// Changes an array through a slice, and then passes it through `filter`, `map` and `fold`.
    fn use_slices(&mut self) {
        let item = self.familiar_type();
        let slice = self.out.fresh_name("part");
        let number = self.number();
        let array = self.declare(item.array());
        let value = self.value(&item, 1);
        self.out.line(format!(
            "{}[] slice {slice} = {array}[{number} % ({array}.length + 1):];\n\
             if ({slice}.length > 0) {slice}[0] = {value};",
            item.name()
        ));
        if matches!(item, Type::Int(_) | Type::Wad) {
            self.out.line(format!("sort({slice});"));
        }

        let lambda = format!("lam ({} x) pure returns", item.in_memory());
        let kept =
            format!("filter({array}, {lambda} (bool) {{ return Digest.digest(x) % 3 > 0; }})");
        let digests = format!("map({kept}, {lambda} (uint256) {{ return Digest.digest(x); }})");
        self.observe(&format!("fold({digests}, total({slice}), mix)"));
    }

    fn use_vector(&mut self) {
        let item = self.familiar_type();
        let name = self.out.fresh_name("vec");
        let number = self.number();
        let pushed = self.value(&item, 1);
        let assigned = self.value(&item, 1);
        self.out.line(format!(
            "Vec<{}> memory {name};\n\
             while ({name}.length() < 2 + {number} % 8) {name}.push({pushed});\n\
             {name}[1] = {assigned};",
            item.name()
        ));
        self.observe(&format!("Digest.digest({name}.pop())"));
        self.observe(&format!("total({name}.toArray())"));
    }

    /// Keeps a pointer to a part of a table in memory, and copies through it.
    fn use_code_pointers(&mut self) {
        let Variable { name: table, ty } = self.out.pick(&self.tables);
        let pointers = self.out.fresh_name("p");
        let copy = self.out.fresh_name("copy");
        let item = ty.name();
        let number = self.number();
        self.out.line(format!(
            "{item}[] code[2] memory {pointers};\n\
             {pointers}[s % 2] = {table}[{number} % 2:];\n\
             {item}[] memory {copy} = {pointers}[0];"
        ));
        self.observe(&format!("total({copy})"));
    }

    /// Creates a value of a linear type, replaces it on one path, and then consumes it.
    fn use_linear_value(&mut self, depth: usize) {
        let name = self.out.fresh_name("debt");
        let number = self.number();
        let outer_locals = self.locals.len();
        self.out.line(format!(
            "Debt {name} = owe({number});\n\
             if (s % 2 == 0) {{\n\
             {name} = owe(Debt.unwrap({name}) / 2);"
        ));
        self.statement(depth - 1);
        self.out.line("}");
        self.locals.truncate(outer_locals);
        self.observe(&format!("Debt.unwrap({name})"));
    }
}

/// `name(a, b)`, or the name alone if there are no arguments.
fn with_arguments(name: String, arguments: &[String]) -> String {
    if arguments.is_empty() {
        name
    } else {
        format!("{name}({})", arguments.join(", "))
    }
}
