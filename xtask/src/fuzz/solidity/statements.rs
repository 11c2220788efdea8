//! Statements.
//!
//! A `depth` parameter is the number of blocks that may still be nested. A statement that finds no
//! suitable variable writes nothing.

use super::functions::Function;
use super::references::Reference;
use super::types::{Location, Ty, WORD};
use super::{Generator, Place};
use crate::fuzz::text::StatementKind;

/// The second argument of a `require`, with its comma.
const REASONS: [&str; 5] = [
    "",
    ", \"short\"",
    ", TITLE",
    ", Plain()",
    ", \"a reason that takes up more than one word\"",
];

/// The clauses of a `try` statement that may come before the last one.
const CATCH_CLAUSES: [&str; 2] = [
    "} catch Error(string memory text) {\nemit Seen(0, 0, \"\", text);",
    "} catch Panic(uint256 code) {\nemit Word(code);",
];

impl Generator {
    pub(super) fn statements(&mut self, depth: usize, max_count: usize) {
        for _ in 0..=self.out.below(max_count) {
            self.statement(depth);
        }
    }

    /// Writes `header`, a few statements in a scope of their own, and `footer`. `start` prepares
    /// that scope.
    fn block(&mut self, header: &str, footer: &str, depth: usize, start: impl FnOnce(&mut Self)) {
        self.out.line(header);
        self.scoped(|generator| {
            start(generator);
            generator.statements(depth - 1, 3);
        });
        self.out.line(footer);
    }

    pub(super) fn statement(&mut self, depth: usize) {
        // Each of these factors is 0 where it rules out a kind of statement, and else 1.
        let max_locals = if self.dialect.is_wide { 40 } else { 6 };
        let has_room = usize::from(self.locals().len() < max_locals);
        let may_nest = usize::from(depth > 0);
        let is_checked = usize::from(!self.context.is_unchecked);
        let in_contract = usize::from(self.context.in_contract);
        let may_call = has_room * usize::from(self.context.calls_left > 0);
        let has_callee = usize::from(!self.functions.is_empty());

        let kinds: [StatementKind<Self>; _] = [
            (12 * has_room, |this, _| this.declarations()),
            (18, |this, _| this.assignment()),
            (6, |this, _| this.reference_assignment()),
            (2 * has_room, |this, _| this.copy_during_overwrite()),
            (2, |this, _| this.widening_copy()),
            (4, |this, _| this.resize()),
            (2, |this, _| this.swap()),
            (6 * may_nest, Self::if_statement),
            (8 * may_nest * has_room, Self::loop_statement),
            (3 * may_nest * is_checked, Self::unchecked_block),
            (4, |this, _| this.early_exit()),
            (5 * in_contract, |this, _| this.observe()),
            (4 * in_contract, |this, _| this.aliasing_stores()),
            (in_contract * has_room, |this, _| this.allocating_loop()),
            (10 * may_call * has_callee, |this, _| this.random_call()),
            (3 * may_nest * in_contract * may_call, Self::try_statement),
            (2 * in_contract * may_call, |this, _| this.low_level_call()),
            (5 * in_contract * has_room, |this, _| this.assembly()),
        ];
        let write = self.out.weighted(&kinds);
        write(self, depth);
    }

    fn declarations(&mut self) {
        let extra = if self.dialect.is_wide {
            self.out.below(6)
        } else {
            0
        };
        for _ in 0..1 + extra {
            self.declaration();
        }
    }

    /// Declares a local variable. Sometimes it is a pointer into storage or calldata.
    fn declaration(&mut self) {
        let name = self.out.fresh_name("v");
        let is_outside_memory =
            |place: &Place| !place.ty.is_value() && place.location != Location::Memory;
        if let Some(Place {
            text, ty, location, ..
        }) = self.place(1, is_outside_memory)
            && self.out.one_in(5)
        {
            self.out
                .line(format!("{} {name} = {text};", ty.declared(location)));
            self.add_local(&name, ty, location);
            return;
        }

        let ty = self.any_type();
        let mut declaration = format!("{} {name}", ty.declared(Location::Memory));
        if !self.out.one_in(12) {
            declaration += &format!(" = {}", self.value(&ty, 3));
        }
        self.out.line(declaration + ";");
        self.add_local(&name, ty, Location::Memory);
    }

    /// Assigns to a place of a value type.
    pub(super) fn assignment(&mut self) {
        let Some(Place { text, ty, .. }) =
            self.place(2, |place| place.ty.is_value() && place.is_writable)
        else {
            return;
        };
        // A place is often written twice, so that the optimizer has dead stores to find.
        for _ in 0..1 + usize::from(self.out.one_in(4)) {
            let statement = match self.out.below(if ty.is_integer() { 12 } else { 6 }) {
                0 if ty != Ty::Price && self.out.one_in(3) => format!("delete {text};"),
                0..=5 => format!("{text} = {};", self.value(&ty, 3)),
                6 => format!("{text}++;"),
                7 => {
                    let operator = self.out.pick(&["|=", "&=", "^="]);
                    format!("{text} {operator} {};", self.value(&ty, 2))
                }
                8 => {
                    let operator = self.out.pick(&["<<=", ">>=", "/=", "%="]);
                    format!("{text} {operator} {};", 1 + self.out.below(9))
                }
                _ => {
                    let operator = self.out.pick(&["+=", "+=", "+=", "+=", "-=", "*="]);
                    format!("{text} {operator} {};", self.small_operand(&ty, 2))
                }
            };
            self.out.line(statement);
        }
    }

    /// Uses a place in storage twice. In between comes a store that may alias it, or a call that
    /// may end the transaction.
    fn aliasing_stores(&mut self) {
        let is_stored = |place: &Place| {
            place.ty.is_value() && place.is_writable && place.location == Location::Storage
        };
        let Some(Place { text, ty, .. }) = self.place(1, is_stored) else {
            return;
        };
        let root = text
            .split(['[', '.'])
            .next()
            .expect("a place starts with a variable");
        let may_alias = |place: &Place| is_stored(place) && place.text.starts_with(root);
        let between = match self.place(1, may_alias) {
            Some(other) if other.text != text => {
                format!("{} = {};", other.text, self.value(&other.ty, 0))
            }
            _ => format!("mayEnd({});", self.value(&WORD, 0)),
        };
        let last = if self.out.one_in(2) {
            format!("{text} = {};", self.value(&ty, 0))
        } else {
            format!("sum = mix(sum, {});", ty.to_word(&text))
        };
        let first = format!("{text} = {};", self.value(&ty, 1));
        for statement in [first, between, last] {
            self.out.line(statement);
        }
    }

    /// A loop that allocates memory which must outlive the iteration.
    fn allocating_loop(&mut self) {
        let all = self.out.fresh_name("v");
        let word = self.value(&WORD, 1);
        let body = if self.out.one_in(2) {
            format!("keep({all}, n, {word});")
        } else {
            format!("{all}[n] = abi.encodePacked(n, {word});")
        };
        self.out.line(format!(
            "{{ bytes[3] memory {all}; for (uint256 n; n < 3; n++) {body}"
        ));
        self.out.line(format!(
            "sum = mix(sum, uint256(keccak256(abi.encode({all})))); }}"
        ));
    }

    /// Assigns to a place of a reference type, unless solc would reject the assignment.
    fn reference_assignment(&mut self) {
        let Some(target) = self.place(1, |place| {
            !place.ty.is_value() && !place.ty.has_mapping() && place.is_writable
        }) else {
            return;
        };
        let Reference { text, location } = self.reference(&target.ty, 2);
        let is_allowed = match target.location {
            Location::Memory => true,
            _ if target.is_pointer => location == target.location,
            _ => self.dialect.via_ir || target.ty.legacy_stores_from(location),
        };
        if is_allowed {
            self.out.line(format!("{} = {text};", target.text));
        }
    }

    /// Copies an object from storage in a statement that also overwrites it. The result shows when
    /// the copy was made.
    fn copy_during_overwrite(&mut self) {
        let Some((Place { text, ty, .. }, overwrite)) = self.object_and_overwrite() else {
            return;
        };
        let name = self.out.fresh_name("v");
        let statement = match self.out.below(4) {
            0 => format!("({ty} memory {name}, ) = ({text}, {overwrite});"),
            1 => format!("{ty} memory {name}; ({name}, ) = ({text}, {overwrite});"),
            2 => format!("{ty} memory {name} = [{text}, {overwrite} == 0 ? {text} : {text}][0];"),
            _ => format!(
                "{ty} memory {name}; {{ {ty}[2] memory both; \
                 both[{overwrite} * 0] = {text}; {name} = both[0]; }}"
            ),
        };
        self.out.line(statement);
        self.add_local(&name, ty, Location::Memory);
    }

    /// Assigns two elements of a narrower type to an array in storage.
    fn widening_copy(&mut self) {
        let narrowest = |place: &Place| match &place.ty {
            Ty::Array(element, _) if place.location == Location::Storage && !place.is_pointer => {
                match **element {
                    Ty::Uint(_) => Some(Ty::Uint(8)),
                    Ty::Int(_) => Some(Ty::Int(8)),
                    Ty::FixedBytes(_) => Some(Ty::FixedBytes(1)),
                    _ => None,
                }
            }
            _ => None,
        };
        if let Some(target) = self.place(1, |place| narrowest(place).is_some())
            && let Some(element) = narrowest(&target)
        {
            let elements = self.values(&[element.clone(), element]);
            self.out.line(format!("{} = [{elements}];", target.text));
        }
    }

    /// Deletes an object of a reference type.
    fn delete_object(&mut self) {
        let is_deletable = |place: &Place| {
            place.is_writable
                && !place.is_pointer
                && !place.ty.is_value()
                && !matches!(place.ty, Ty::Mapping(..))
        };
        if let Some(place) = self.place(1, is_deletable) {
            self.out.line(format!("delete {};", place.text));
        }
    }

    /// Pushes to an array in storage or pops from it, or sometimes deletes an object.
    fn resize(&mut self) {
        if self.out.one_in(5) {
            return self.delete_object();
        }
        let is_resizable = |place: &Place| {
            matches!(place.ty, Ty::Bytes | Ty::Array(_, None))
                && place.location == Location::Storage
        };
        let Some(Place { text, ty, .. }) = self.place(1, is_resizable) else {
            return;
        };
        let element = match ty {
            Ty::Array(element, _) => *element,
            _ => Ty::FixedBytes(1),
        };
        let can_push = self.dialect.via_ir || element.legacy_stores_from(Location::Calldata);
        let statement = match self.out.below(5) {
            0 | 1 => format!("if ({text}.length != 2) {text}.pop();"),
            2 if element.is_value() => format!("{text}.push() = {};", self.value(&element, 1)),
            _ if can_push && !element.has_mapping() => {
                format!("{text}.push({});", self.value(&element, 2))
            }
            _ => format!("{text}.push();"),
        };
        self.out.line(statement);
    }

    fn swap(&mut self) {
        let is_swappable = |place: &Place| {
            place.is_writable && (place.ty.is_value() || place.location == Location::Memory)
        };
        let Some(first) = self.place(1, is_swappable) else {
            return;
        };
        let is_alike = |place: &Place| is_swappable(place) && place.ty == first.ty;
        if let Some(second) = self.place(1, is_alike) {
            self.out
                .line(format!("({0}, {1}) = ({1}, {0});", first.text, second.text));
        }
    }

    fn if_statement(&mut self, depth: usize) {
        let header = format!("if ({}) {{", self.value(&Ty::Bool, 3));
        if self.out.one_in(2) {
            self.block(&header, "} else {", depth, |_| {});
            self.block("", "}", depth, |_| {});
        } else {
            self.block(&header, "}", depth, |_| {});
        }
    }

    fn unchecked_block(&mut self, depth: usize) {
        self.block("unchecked {", "}", depth, |generator| {
            generator.context.is_unchecked = true;
        });
    }

    /// A loop with few iterations, or one over the elements of an array.
    fn loop_statement(&mut self, depth: usize) {
        let counter = self.out.fresh_name("i");
        let ty = self.out.pick(&[WORD, WORD, WORD, Ty::Uint(8), Ty::Int(16)]);
        let array = match self.place(0, |place| matches!(place.ty, Ty::Array(..))) {
            Some(array) if ty == WORD && self.out.one_in(2) => Some(array),
            _ => None,
        };
        let limit = match &array {
            // The body may push to an array in storage.
            Some(array) if array.location == Location::Storage => {
                format!("{}.length % 5", array.text)
            }
            Some(array) => format!("{}.length", array.text),
            None if self.out.one_in(2) => self.out.below(5).to_string(),
            None => format!("({} & 3)", self.value(&ty, 0)),
        };

        let mut footer = "}".to_owned();
        let header = match self.out.below(if array.is_some() { 1 } else { 6 }) {
            0..=2 => format!("for ({ty} {counter}; {counter} < {limit}; ++{counter}) {{"),
            3 => format!("for ({ty} {counter} = {limit}; {counter} > 0; {counter}--) {{"),
            4 => format!("{ty} {counter}; while ({counter}++ < {limit}) {{"),
            _ => {
                footer = format!("}} while (++{counter} < {limit});");
                format!("{ty} {counter}; do {{")
            }
        };
        self.block(&header, &footer, depth, |generator| {
            generator.context.in_loop = true;
            if let Some(array) = &array
                && let Ty::Array(element, _) = &array.ty
            {
                // The current element is in scope twice, so that it is chosen more often.
                let element = array.part(&format!("[{counter}]"), (**element).clone());
                generator.scope.extend([element.clone(), element]);
            }
            generator.scope.push(Place::read_only(counter, ty));
        });
    }

    /// A statement that sometimes leaves a loop, returns or reverts.
    fn early_exit(&mut self) {
        let condition = self.value(&Ty::Bool, 2);
        let rarely = format!("{} % 9 == 4", self.value(&WORD, 1));
        let statement = match self.out.below(15) {
            12.. => format!("if ({rarely}) {{ {} }}", self.boundary_arithmetic()),
            0..=5 if self.context.in_loop => {
                let jump = self.out.pick(&["break", "continue"]);
                format!("if ({condition}) {jump};")
            }
            0..=6 if let Some(results) = self.results.clone() => match &results[..] {
                [] => format!("if ({rarely}) return;"),
                _ => format!("if ({rarely}) return ({});", self.values(&results)),
            },
            7 => format!(
                "if ({rarely}) revert Failed({});",
                self.values(&[WORD, Ty::Bytes])
            ),
            8 => format!(
                "require(!({rarely}), Failed({}));",
                self.values(&[WORD, Ty::Bytes])
            ),
            9 => format!("assert(!({rarely}) || {condition});"),
            _ => format!("require(!({rarely}){});", self.out.pick(&REASONS)),
        };
        self.out.line(statement);
    }

    /// Arithmetic on constants that just overflows its type or just fits. An optimized build
    /// decides which at compile time, and the unoptimized build at run time.
    fn boundary_arithmetic(&mut self) -> String {
        let bits = self.out.pick(&[8, 64, 128, 136, 248, 256]);
        let (ty, steps): (_, &[i8]) = if self.out.one_in(3) {
            (Ty::Uint(bits), &[0, 1, 2])
        } else {
            (Ty::Int(bits), &[-2, -1, 1, 2])
        };
        let end = self.out.pick(&["min", "max"]);
        let operator = self.out.pick(&["+", "+", "-", "*", "/"]);
        format!(
            "{ty} edge = type({ty}).{end}; {ty} step = {}; edge {operator}= step;",
            self.out.pick(steps)
        )
    }

    /// Makes some value observable, in a log or in `sum`.
    fn observe(&mut self) {
        let statement = match self.out.below(4) {
            0 => format!(
                "emit Seen({}, string({}));",
                self.values(&[WORD, Ty::Int(64), Ty::Bytes]),
                self.value(&Ty::Bytes, 1)
            ),
            1 => format!("emit Word({});", self.value(&WORD, 3)),
            _ => format!("sum = mix(sum, {});", self.value(&WORD, 3)),
        };
        self.out.line(statement);
    }

    /// Brings a new variable of each type into scope, and returns the list of their declarations.
    fn declare_all(&mut self, types: &[Ty]) -> String {
        let mut declarations = Vec::new();
        for ty in types {
            let name = self.out.fresh_name("v");
            self.add_local(&name, ty.clone(), Location::Memory);
            declarations.push(format!("{} {name}", ty.declared(Location::Memory)));
        }
        declarations.join(", ")
    }

    fn random_call(&mut self) {
        let function = self.out.pick(&self.functions);
        self.context.calls_left -= 1;
        self.call_statement(&function, None);
    }

    /// Calls a function, and usually keeps its results in new variables.
    pub(super) fn call_statement(&mut self, function: &Function, first_argument: Option<&str>) {
        let Some(call) = self.call(function, first_argument, 1) else {
            return;
        };
        let keeps_results = !function.results.is_empty() && !self.out.one_in(5);
        let statement = if keeps_results {
            format!("({}) = {call};", self.declare_all(&function.results))
        } else {
            format!("{call};")
        };
        self.out.line(statement);
    }

    fn try_statement(&mut self, depth: usize) {
        self.context.calls_left -= 1;
        let mut candidates = self.functions.clone();
        candidates.retain(|function| function.is_external);
        candidates.push(Function {
            path: "peer.fail".to_owned(),
            parameters: Vec::new(),
            results: vec![WORD],
            is_external: true,
        });
        let function = self.out.pick(&candidates);
        let Some(call) = self.call(&function, None, 1) else {
            return;
        };

        self.scoped(|generator| {
            let results = generator.declare_all(&function.results);
            let header = format!("try {call} returns ({results}) {{");
            generator.block(&header, "", depth, |_| {});
        });
        for clause in CATCH_CLAUSES {
            if self.out.one_in(2) {
                self.out.line(clause);
            }
        }
        self.scoped(|generator| {
            let header = if generator.out.one_in(2) {
                format!("}} catch ({}) {{", generator.declare_all(&[Ty::Bytes]))
            } else {
                "} catch {".to_owned()
            };
            generator.block(&header, "}", depth, |_| {});
        });
    }

    fn low_level_call(&mut self) {
        self.context.calls_left -= 1;
        let (kind, function) = self.out.pick(&[
            ("call", "poke"),
            ("call", "fail"),
            ("staticcall", "fail"),
            ("delegatecall", "fail"),
        ]);
        let call = format!(
            "address(peer).{kind}(abi.encodeCall(Peer.{function}, ({})))",
            self.value(&WORD, 1)
        );
        let statement = match self.out.below(5) {
            0 => "payable(msg.sender).transfer(address(this).balance / 2);".to_owned(),
            1 => format!("({}, ) = {call};", self.declare_all(&[Ty::Bool])),
            _ => format!("({}) = {call};", self.declare_all(&[Ty::Bool, Ty::Bytes])),
        };
        self.out.line(statement);
    }
}
