//! Programs in the next language. Values of random types pass through generic functions, traits, enums, lambdas,
//! slices, storage and code, and each ends in a sum that the calls return.

use fastrand::Rng;

use super::text::{Kind, Writer};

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
function some<T>(uint256 s, T x) pure returns (Option<T>) { if (s % 3 == 0) return Option.None; return Option.Some(x); }
function many<T>(uint256 s, T a, T b) pure returns (T[] memory all) { all = new T[](1 + s % 4); for (uint256 i; i < all.length; ++i) all[i] = either(s >> i, a, b); }
function text(uint256 s) pure returns (string memory) { bytes memory b = new bytes(s % 4 * 13); for (uint256 i; i < b.length; ++i) b[i] = bytes1(uint8(s >> i)); return string(b); }
function scaled(comptime uint8 bits, uint256 x) pure returns (uint256) { return x % comptime(2 ** (uint256(bits) % 64) + 1); }
function owe(uint256 x) pure returns (Debt) { return Debt.wrap(x); }
function total<T>(T[] slice all) pure returns (uint256 sum) where T: Digest { for (uint256 i; i < all.length; ++i) sum = mix(sum, Digest.digest(all[i])); }
impl Digest<bool> { function digest(bool x) pure returns (uint256) { return x ? 3 : 5; } }
impl Digest<Wad> { function digest(Wad x) pure returns (uint256) { return Wad.unwrap(x); } }
impl Digest<string memory> { function digest(string memory x) pure returns (uint256) { return uint256(keccak256(bytes(x))); } }
impl<T> Digest<T[] memory> where T: Digest { function digest(T[] memory x) pure returns (uint256) { return total(x); } }
impl<T> Digest<Option<T>> where T: Digest { function digest(Option<T> x) pure returns (uint256) { match (x) { case Option.Some(y) { return mix(1, Digest.digest(y)); } default { return 0; } } } }
impl<A, B> Digest<Pair<A, B> memory> where A: Digest, B: Digest { function digest(Pair<A, B> memory x) pure returns (uint256) { return mix(Digest.digest(x.a), Digest.digest(x.b)); } }";

const INTEGERS: [&str; 5] = ["uint8", "uint128", "uint256", "int8", "int64"];

#[derive(Clone, PartialEq)]
enum Type {
    Int(&'static str),
    Bool,
    Wad,
    Text,
    Enum(usize),
    Option(Box<Type>),
    Array(Box<Type>),
    Pair(Box<Type>, Box<Type>),
}

struct Generator {
    out: Writer,
    /// The payloads of each enum's variants.
    enums: Vec<Vec<Vec<Type>>>,
    /// What is in storage, and can be assigned.
    stored: Vec<(String, Type)>,
    /// The arrays in code, with the types of their elements.
    tables: Vec<(String, Type)>,
    locals: Vec<(String, Type)>,
    /// The variables of the patterns in scope. They are copies, so a write to one is an error.
    bindings: Vec<(String, Type)>,
}

impl Type {
    /// A getter leaves out the arrays in a struct, and must have something to give.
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
            Type::Text => "string".to_owned(),
            Type::Enum(index) => format!("E{index}"),
            Type::Option(inner) => format!("Option<{}>", inner.name()),
            Type::Array(element) => format!("{}[]", element.name()),
            Type::Pair(a, b) => format!("Pair<{}, {}>", a.name(), b.name()),
        }
    }

    fn in_memory(&self) -> String {
        self.name()
            + if matches!(self, Type::Text | Type::Array(_) | Type::Pair(..)) {
                " memory"
            } else {
                ""
            }
    }
}

pub(super) fn program(rng: Rng) -> String {
    let (enums, stored, tables, locals, bindings) = Default::default();
    let mut generator = Generator {
        out: Writer::new(rng),
        enums,
        stored,
        tables,
        locals,
        bindings,
    };
    generator.program();
    generator.out.text
}

impl Generator {
    fn program(&mut self) {
        self.out.line(PRELUDE);
        for name in INTEGERS {
            let wide = if name.starts_with('u') {
                "x"
            } else {
                "uint256(int256(x))"
            };
            self.out.line(format!(
                "impl Digest<{name}> {{ function digest({name} x) pure returns (uint256) {{ return {wide}; }} }}"
            ));
        }
        for _ in 0..2 {
            self.enumeration();
        }
        let element = self.ty(1);
        let table = self.out.name("table");
        let array = Type::Array(Box::new(element.clone()));
        let seed = self.out.word();
        let value = self.value(&array, 0);
        self.out.line(format!(
            "function make(uint256 s) pure returns ({}) {{ return {value}; }}",
            array.in_memory()
        ));
        self.out.line(format!(
            "{} constant {table} = make({seed});\ncontract C {{\nuint256 public sum;",
            array.name()
        ));
        self.tables.push((table, element));
        let element = self.ty(2);
        let table = self.out.name("table");
        let value = self.value(&Type::Array(Box::new(element.clone())), 0);
        let visibility = if element.has_getter() {
            "public"
        } else {
            "internal"
        };
        self.out
            .line(format!("{}[] code {visibility} {table};", element.name()));
        self.out
            .line(format!("constructor(uint256 s) {{ {table} = {value}; }}"));
        self.tables.push((table, element));
        for _ in 0..3 {
            let ty = self.ty(2);
            let name = self.out.name("stored");
            self.out.line(format!("{} {name};", ty.name()));
            self.stored.push((name, ty));
        }
        for _ in 0..4 {
            self.function();
        }
        self.out.line("}");
    }

    fn enumeration(&mut self) {
        let count = 2 + self.out.below(3);
        let mut variants: Vec<Vec<Type>> = (0..count)
            .map(|_| (0..self.out.below(3)).map(|_| self.ty(1)).collect())
            .collect();
        variants[count - 1].push(self.ty(0));
        let index = self.enums.len();
        let declared = variants
            .iter()
            .enumerate()
            .map(|(at, fields)| applied(format!("V{at}"), fields.iter().map(Type::name)));
        self.out.line(format!(
            "enum E{index} {{ {} }}",
            declared.collect::<Vec<_>>().join(", ")
        ));
        self.out.line(format!(
            "impl Digest<E{index}> {{\nfunction digest(E{index} x) pure returns (uint256) {{\nmatch (x) {{"
        ));
        for (at, fields) in variants.iter().enumerate() {
            let names = || (0..fields.len()).map(|field| format!("y{field}"));
            let sum = names().fold(at.to_string(), |sum, name| {
                format!("mix({sum}, Digest.digest({name}))")
            });
            self.out.line(format!(
                "case {} {{ return {sum}; }}",
                applied(format!("E{index}.V{at}"), names())
            ));
        }
        self.out.line("}\n}\n}");
        self.enums.push(variants);
    }

    fn ty(&mut self, depth: usize) -> Type {
        match self.out.below(if depth == 0 { 6 } else { 12 }) {
            0 => Type::Bool,
            1 => Type::Wad,
            2 => Type::Text,
            6 | 7 if !self.enums.is_empty() => Type::Enum(self.out.below(self.enums.len())),
            8 | 9 => Type::Option(Box::new(self.ty(depth - 1))),
            10 => Type::Array(Box::new(self.ty(depth - 1))),
            11 => Type::Pair(Box::new(self.ty(depth - 1)), Box::new(self.ty(depth - 1))),
            _ => Type::Int(self.out.pick(&INTEGERS)),
        }
    }

    /// A `uint256` that follows from the variable `s`.
    fn number(&mut self) -> String {
        match self.out.below(4) {
            0 => format!("mix(s, {})", self.out.word()),
            1 => format!("scaled({}, s)", self.out.below(40)),
            _ => format!("(s >> {})", self.out.below(4)),
        }
    }

    /// With a `depth` of zero it reads no variable but `s`.
    fn value(&mut self, ty: &Type, depth: usize) -> String {
        let number = self.number();
        let inner = depth.saturating_sub(1);
        let fits = |all: &[(String, Type)]| {
            all.iter()
                .filter(|it| it.1 == *ty)
                .map(|it| it.0.clone())
                .collect()
        };
        let elements: Vec<String> = fits(&self.tables);
        let elements = elements
            .iter()
            .map(|table| format!("{table}[{number} % {table}.length]"))
            .collect();
        let known: Vec<String> = [
            fits(&self.locals),
            fits(&self.bindings),
            fits(&self.stored),
            elements,
        ]
        .concat();
        if depth > 0 && !known.is_empty() && !self.out.one_in(3) {
            return format!(
                "either<{}>({number}, {}, {})",
                ty.in_memory(),
                self.out.pick(&known),
                self.value(ty, inner)
            );
        }
        match ty {
            Type::Int(_) if depth > 0 && self.out.one_in(2) => {
                format!(
                    "{}({}, {})",
                    self.out.pick(&["min", "max"]),
                    self.value(ty, inner),
                    self.value(ty, inner)
                )
            }
            Type::Int(name) if name.starts_with('u') => format!("{name}({number})"),
            Type::Int(name) => format!("{name}(int256({number}))"),
            Type::Bool => format!("({number} % 3 == 0)"),
            Type::Wad => {
                let shift = self.out.pick(&[8, 130, 200]);
                let operator = self.out.pick(&["+", "*", "/"]);
                format!(
                    "(Wad.wrap({number} << {shift} >> 64) {operator} 1.{} wad)",
                    self.out.below(1000)
                )
            }
            Type::Text => format!("text({number})"),
            &Type::Enum(index) => {
                let [a, b] = [(); 2].map(|()| {
                    let at = self.out.below(self.enums[index].len());
                    let fields = self.enums[index][at].clone();
                    applied(
                        format!("E{index}.V{at}"),
                        fields.iter().map(|field| self.value(field, inner)),
                    )
                });
                format!("either({number}, {a}, {b})")
            }
            Type::Option(item) => format!("some({number}, {})", self.value(item, inner)),
            Type::Array(item) => format!(
                "many({number}, {}, {})",
                self.value(item, inner),
                self.value(item, inner)
            ),
            Type::Pair(a, b) => format!("Pair({}, {})", self.value(a, inner), self.value(b, inner)),
        }
    }

    fn function(&mut self) {
        let name = self.out.name("f");
        let given = self.ty(1);
        let result = self.ty(2);
        let given_text = given.in_memory();
        let result_text = result.in_memory();
        self.out.line(format!(
            "function {name}(uint256 s, {given_text} given) external returns ({result_text}) {{"
        ));
        self.locals = vec![("given".to_owned(), given)];
        for _ in 0..3 + self.out.below(4) {
            self.statement(2);
        }
        let value = self.value(&result, 2);
        self.out.line(format!("return {value};\n}}"));
    }

    fn statement(&mut self, depth: usize) {
        let kinds: [Kind<Generator>; 7] = [
            (3, Self::declaration),
            (3, Self::assignment),
            (2, Self::matching),
            (2, Self::slices),
            (1, Self::vector),
            (1, Self::pointers),
            (1, Self::linear),
        ];
        self.out
            .weighted(&kinds[..if depth == 0 { 2 } else { kinds.len() }])(
            self,
            depth.saturating_sub(1),
        );
    }

    fn declare(&mut self, ty: Type) -> String {
        let name = self.out.name("v");
        let value = self.value(&ty, 2);
        self.out
            .line(format!("{} {name} = {value};", ty.in_memory()));
        self.locals.push((name.clone(), ty));
        name
    }

    fn observe(&mut self, number: &str) {
        self.out.line(format!("sum = s = mix(s, {number});"));
    }

    fn declaration(&mut self, _: usize) {
        let ty = self.known_type();
        let name = self.declare(ty);
        self.observe(&format!("Digest.digest({name})"));
    }

    fn known_type(&mut self) -> Type {
        let fresh = (String::new(), self.ty(2));
        self.out
            .pick(&[&self.stored[..], &self.tables, &[fresh]].concat())
            .1
    }

    fn assignment(&mut self, _: usize) {
        let (name, ty) = self.out.pick(&[&self.stored[..], &self.locals].concat());
        let value = self.value(&ty, 2);
        let deletes = ty != Type::Wad && self.out.one_in(8);
        self.out.line(if deletes {
            format!("delete {name};")
        } else {
            format!("{name} = {value};")
        });
    }

    fn matching(&mut self, depth: usize) {
        let index = self.out.below(self.enums.len());
        let value = self.value(&Type::Enum(index), 2);
        let number = self.number();
        self.out.line(format!("match ({value}, {number} % 3) {{"));
        for (at, fields) in self.enums[index].clone().into_iter().enumerate().skip(1) {
            let outer_locals = self.locals.len();
            let outer = self.bindings.len();
            for field in fields {
                self.bindings.push((self.out.name("m"), field));
            }
            let pattern = applied(
                format!("E{index}.V{at}"),
                self.bindings[outer..].iter().map(|it| it.0.clone()),
            );
            let second = self.out.pick(&["_", "_", "0", "2"]);
            self.out.line(format!("case ({pattern}, {second}) {{"));
            for _ in 0..2 {
                self.statement(depth);
            }
            self.out.line("}");
            self.locals.truncate(outer_locals);
            self.bindings.truncate(outer);
        }
        self.out.line("default { sum = s = mix(s, 1); }\n}");
    }

    fn slices(&mut self, _: usize) {
        let item = self.known_type();
        let part = self.out.name("part");
        let number = self.number();
        let all = self.declare(Type::Array(Box::new(item.clone())));
        let value = self.value(&item, 1);
        let name = item.name();
        let parameter = item.in_memory();
        self.out.line(format!(
            "{name}[] slice {part} = {all}[{number} % ({all}.length + 1):];"
        ));
        self.out
            .line(format!("if ({part}.length > 0) {part}[0] = {value};"));
        if matches!(item, Type::Int(_) | Type::Wad) {
            self.out.line(format!("sort({part});"));
        }
        let kept = format!(
            "filter({all}, lam ({parameter} x) pure returns (bool) {{ return Digest.digest(x) % 3 > 0; }})"
        );
        let digests = format!(
            "map({kept}, lam ({parameter} x) pure returns (uint256) {{ return Digest.digest(x); }})"
        );
        self.observe(&format!("fold({digests}, total({part}), mix)"));
    }

    fn vector(&mut self, _: usize) {
        let item = self.known_type();
        let name = self.out.name("vec");
        let number = self.number();
        let pushed = self.value(&item, 1);
        let set = self.value(&item, 1);
        self.out
            .line(format!("Vec<{}> memory {name};", item.name()));
        self.out.line(format!(
            "while ({name}.length() < 2 + {number} % 8) {name}.push({pushed});\n{name}[1] = {set};"
        ));
        self.observe(&format!("Digest.digest({name}.pop())"));
        self.observe(&format!("total({name}.toArray())"));
    }

    fn pointers(&mut self, _: usize) {
        let (table, item) = self.out.pick(&self.tables);
        let name = self.out.name("p");
        let copy = self.out.name("copy");
        let item = item.name();
        let number = self.number();
        self.out.line(format!(
            "{item}[] code[2] memory {name};\n{name}[s % 2] = {table}[{number} % 2:];"
        ));
        self.out
            .line(format!("{item}[] memory {copy} = {name}[0];"));
        self.observe(&format!("total({copy})"));
    }

    fn linear(&mut self, depth: usize) {
        let name = self.out.name("debt");
        let number = self.number();
        let outer = self.locals.len();
        self.out
            .line(format!("Debt {name} = owe({number});\nif (s % 2 == 0) {{\n{name} = owe(Debt.unwrap({name}) / 2);"));
        self.statement(depth);
        self.out.line("}");
        self.locals.truncate(outer);
        self.observe(&format!("Debt.unwrap({name})"));
    }
}

/// `name(a, b)`, or the name alone.
fn applied(name: String, arguments: impl Iterator<Item = String>) -> String {
    let arguments: Vec<String> = arguments.collect();
    if arguments.is_empty() {
        name
    } else {
        format!("{name}({})", arguments.join(", "))
    }
}
