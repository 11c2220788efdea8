//! The variables that point to objects, and the ways in which an address moves between them.

use super::Generator;
use crate::fuzz::reduce::KEEP;

/// The type of an object in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Bytes,
    /// A dynamic array of words.
    Words,
    /// A static array of three words.
    Triple,
    /// A struct of two words.
    Pair,
    /// A struct of two narrow numbers.
    Narrow,
}

/// How a variable holds the address of its object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    /// As an ordinary `memory` variable.
    Reference,
    /// As a `uint256`.
    Number,
    /// As a number in transient storage.
    Transient,
    /// As either element of a static array of two references.
    References,
    /// As either element of a static array of two numbers.
    Numbers,
}

/// A variable through which the code can reach an object.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub shape: Shape,
    pub holder: Holder,
}

impl Shape {
    /// The type in Solidity.
    pub(super) fn name(self) -> &'static str {
        match self {
            Shape::Bytes => "bytes",
            Shape::Words => "uint256[]",
            Shape::Triple => "uint256[3]",
            Shape::Pair => "Pair",
            Shape::Narrow => "Narrow",
        }
    }

    /// The size in bytes. An object that starts with a length word has no fixed size.
    pub(super) fn size(self) -> Option<usize> {
        match self {
            Shape::Bytes | Shape::Words => None,
            Shape::Triple => Some(96),
            Shape::Pair | Shape::Narrow => Some(64),
        }
    }
}

impl Variable {
    /// The variable's type, as a declaration needs it.
    pub(super) fn type_name(&self) -> String {
        match self.holder {
            Holder::Reference => format!("{} memory", self.shape.name()),
            Holder::Number | Holder::Transient => "uint256".to_owned(),
            Holder::References => format!("{}[2] memory", self.shape.name()),
            Holder::Numbers => "uint256[2] memory".to_owned(),
        }
    }
}

impl Generator {
    /// Chooses a type, and declares it if it is a struct.
    pub(super) fn shape(&mut self) -> Shape {
        let shapes = [
            (5, Shape::Bytes),
            (3, Shape::Words),
            (6, Shape::Triple),
            (2, Shape::Pair),
            (1, Shape::Narrow),
        ];
        let shape = self.choose("shape", &shapes);
        match shape {
            Shape::Pair => self.global("struct Pair { uint256 x; uint256 y; }"),
            Shape::Narrow => self.global("struct Narrow { uint8 x; uint64 y; }"),
            _ => {}
        }
        shape
    }

    fn holder(&mut self) -> Holder {
        let assembly = usize::from(self.has_assembly());
        let transient = usize::from(self.has_cancun());
        let in_memory = usize::from(self.stores_addresses);
        let holders = [
            (12, Holder::Reference),
            (3 * assembly, Holder::Number),
            (assembly * transient, Holder::Transient),
            (4 * in_memory, Holder::References),
            (3 * assembly * in_memory, Holder::Numbers),
        ];
        self.choose("holder", &holders)
    }

    /// One of the variables in scope that pass the test.
    pub(super) fn pick_variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let matching: Vec<&Variable> = self
            .frame
            .variables
            .iter()
            .filter(|variable| test(variable))
            .collect();
        self.out.rng.choice(matching).cloned()
    }

    /// Declares a variable that points to a new object, or to one that exists.
    pub(super) fn declare(&mut self) {
        if !self.frame.has_room() {
            return self.assign();
        }
        self.maybe_dirty_memory();
        let holder = self.holder();
        let variable = Variable {
            name: self.out.fresh_name("m"),
            shape: self.shape(),
            holder,
        };
        let mut value = self.value_for(&variable);
        if matches!(holder, Holder::References | Holder::Numbers) {
            value = format!("[{value}, {}]", self.value_for(&variable));
        }

        let name = &variable.name;
        let may_omit_value = holder == Holder::Reference
            && (variable.shape.size().is_some() || self.allows_zero_slot());
        if holder == Holder::Transient {
            self.member(format!("uint256 transient {name};"));
            self.line(format!("{name} = {value}; {KEEP}"));
        } else if may_omit_value && self.out.one_in(8) {
            self.line(format!("{} {name};", variable.type_name()));
        } else {
            self.line(format!("{} {name} = {value};", variable.type_name()));
        }
        self.frame.variables.push(variable);
    }

    /// Whether an empty array may point to the zero slot at `0x60`. What an out-of-bounds access
    /// from there hits depends on where the heap starts.
    pub(super) fn allows_zero_slot(&self) -> bool {
        self.has_fixed_heap || !self.may_leave_bounds()
    }

    /// Makes a variable point to another object. That object may then outlive the loop iteration or
    /// the call that made it.
    pub(super) fn assign(&mut self) {
        let target = match self.pick_variable(|_| true) {
            Some(variable) if !self.frame.is_temporary => variable,
            _ => return self.hash(),
        };
        let place = self.place(&target);
        let value = self.value_for(&target);
        self.line(format!("{place} = {value};"));
    }

    /// Where the variable holds an address, in Solidity.
    fn place(&mut self, variable: &Variable) -> String {
        match variable.holder {
            Holder::References | Holder::Numbers => format!("{}[{}]", variable.name, self.index(2)),
            _ => variable.name.clone(),
        }
    }

    /// An address in the form in which the variable holds it.
    pub(super) fn value_for(&mut self, variable: &Variable) -> String {
        if matches!(variable.holder, Holder::Reference | Holder::References) {
            return self.object(variable.shape);
        }
        if self.out.one_in(2) {
            return self.call_allocator(variable.shape, "uint256");
        }
        let object = self.object(variable.shape);
        self.cast(
            &object,
            &format!("{} memory", variable.shape.name()),
            "uint256",
        )
    }

    /// The variable's object, in Solidity.
    pub(super) fn reference(&mut self, variable: &Variable) -> String {
        let place = self.place(variable);
        match variable.holder {
            Holder::Reference | Holder::References => place,
            _ => self.cast(
                &place,
                "uint256",
                &format!("{} memory", variable.shape.name()),
            ),
        }
    }

    /// The address of the variable's object, in assembly.
    pub(super) fn address(&mut self, variable: &Variable) -> String {
        let name = &variable.name;
        match variable.holder {
            Holder::Reference | Holder::Number => name.clone(),
            Holder::Transient => format!("tload({name}.slot)"),
            Holder::References | Holder::Numbers => {
                format!("mload({})", self.pointer_word(variable))
            }
        }
    }

    /// The address of one of the two words of an array of addresses.
    pub(super) fn pointer_word(&mut self, variable: &Variable) -> String {
        let offset = self.out.pick(&[0, 32]);
        self.add_offset(&variable.name, offset)
    }

    /// The assembly statement that makes the variable point to `address`.
    pub(super) fn set_address(&mut self, variable: &Variable, address: &str) -> String {
        let name = &variable.name;
        match variable.holder {
            Holder::Reference | Holder::Number => format!("{name} := {address}"),
            Holder::Transient => format!("tstore({name}.slot, {address})"),
            Holder::References | Holder::Numbers => {
                format!("mstore({}, {address})", self.pointer_word(variable))
            }
        }
    }

    /// Reinterprets a word as another type, by assembly or by giving the identity function another
    /// type.
    fn cast(&mut self, value: &str, from: &str, to: &str) -> String {
        let name = self.out.fresh_name("cast");
        let opening = self.assembly_opening();
        let body = match self.choose_index("cast", &[2, 1, 2]) {
            0 => {
                self.global("function same(uint256 x) pure returns (uint256) { return x; }");
                format!(
                    "function(uint256) pure returns (uint256) f = same; \
                     function({from}) pure returns ({to}) g; \
                     {opening} g := f }} return g(x);"
                )
            }
            1 => format!("{opening} mstore(0, x) y := mload(0) }}"),
            _ => format!("{opening} y := x }}"),
        };
        self.member(format!(
            "function {name}({from} x) internal pure returns ({to} y) {{ {body} }}"
        ));
        format!("{name}({value})")
    }
}
