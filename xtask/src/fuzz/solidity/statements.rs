//! Statements.

use super::super::text::Kind;
use super::types::{Location, Ty, WORD};
use super::{Function, Generator, Place};

impl Generator {
    pub(super) fn statements(&mut self, depth: usize, most: usize) {
        for _ in 0..=self.out.below(most) {
            self.statement(depth);
        }
    }

    /// Ends the block that `header` opens with `footer`.
    fn block(&mut self, header: &str, footer: &str, depth: usize, start: impl FnOnce(&mut Self)) {
        self.out.line(header);
        self.scoped(|generator| {
            start(generator);
            generator.statements(depth - 1, 3);
        });
        self.out.line(footer);
    }

    pub(super) fn statement(&mut self, depth: usize) {
        let has_room = usize::from(
            self.scope.len() - self.first_local < if self.dialect.is_wide { 40 } else { 6 },
        );
        let nested = usize::from(depth > 0);
        let in_contract = usize::from(self.context.in_contract);
        let may_call = usize::from(self.context.calls > 0);
        let kinds: [Kind<Self>; 18] = [
            (12 * has_room, |it, _| {
                (0..if it.dialect.is_wide {
                    1 + it.out.below(6)
                } else {
                    1
                })
                    .for_each(|_| it.declaration())
            }),
            (18, |it, _| it.assignment()),
            (6, |it, _| it.copy()),
            (2 * has_room, |it, _| it.overtake()),
            (2, |it, _| it.widen()),
            (4, |it, _| it.resize()),
            (2, |it, _| it.exchange()),
            (6 * nested, Self::conditional),
            (8 * nested * has_room, Self::repeat),
            (
                3 * nested * usize::from(!self.context.is_unchecked),
                |it, depth| {
                    it.block("unchecked {", "}", depth, |it| {
                        it.context.is_unchecked = true
                    })
                },
            ),
            (4, |it, _| it.leave_early()),
            (5 * in_contract, |it, _| it.observe()),
            (4 * in_contract, |it, _| it.interfere()),
            (in_contract * has_room, |it, _| it.collect()),
            (
                10 * may_call * has_room * usize::from(!self.functions.is_empty()),
                |it, _| {
                    let function = it.out.pick(&it.functions);
                    it.context.calls -= 1;
                    it.call_statement(&function, None);
                },
            ),
            (
                3 * nested * in_contract * may_call * has_room,
                Self::attempt,
            ),
            (2 * in_contract * may_call * has_room, |it, _| {
                it.low_level_call()
            }),
            (5 * in_contract * has_room, |it, _| it.assembly()),
        ];
        self.out.weighted(&kinds)(self, depth);
    }

    fn declaration(&mut self) {
        let name = self.out.name("v");
        let is_shared = |place: &Place| !place.ty.is_value() && place.location != Location::Memory;
        let (ty, location, value) = match self.place(1, is_shared).filter(|_| self.out.one_in(5)) {
            Some(place) => (place.ty, place.location, format!(" = {}", place.text)),
            None => {
                let ty = self.any_type();
                let value = if self.out.one_in(12) {
                    String::new()
                } else {
                    format!(" = {}", self.value(&ty, 3))
                };
                (ty, Location::Memory, value)
            }
        };
        self.out
            .line(format!("{} {name}{value};", ty.declared(location)));
        self.declare(&name, ty, location);
    }

    pub(super) fn assignment(&mut self) {
        let Some(Place { text, ty, .. }) =
            self.place(2, |place| place.ty.is_value() && place.is_writable)
        else {
            return;
        };
        // A place is often written twice, so that stores meet.
        for _ in 0..1 + usize::from(self.out.one_in(4)) {
            let statement = match self.out.below(if ty.is_integer() { 12 } else { 6 }) {
                0 if ty != Ty::Price && self.out.one_in(3) => format!("delete {text};"),
                0..=5 => format!("{text} = {};", self.value(&ty, 3)),
                6 => format!("{text}++;"),
                7 => format!(
                    "{text} {} {};",
                    self.out.pick(&["|=", "&=", "^="]),
                    self.value(&ty, 2)
                ),
                8 => format!(
                    "{text} {} {};",
                    self.out.pick(&["<<=", ">>=", "/=", "%="]),
                    1 + self.out.below(9)
                ),
                _ => {
                    format!(
                        "{text} {} {};",
                        self.out.pick(&["+=", "+=", "+=", "+=", "-=", "*="]),
                        self.operand(&ty, 2)
                    )
                }
            };
            self.out.line(statement);
        }
    }

    /// Uses a place in storage twice, around a store that may hit it or a call that may end the transaction.
    fn interfere(&mut self) {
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
        let between = match self.place(1, |place| is_stored(place) && place.text.starts_with(root))
        {
            Some(other) if other.text != text => {
                format!("{} = {};", other.text, self.value(&other.ty, 0))
            }
            _ => format!("mayEnd({});", self.value(&WORD, 0)),
        };
        let last = match self.out.one_in(2) {
            true => format!("{text} = {};", self.value(&ty, 0)),
            false => format!("sum = mix(sum, {});", ty.to_word(&text)),
        };
        let first = format!("{text} = {};", self.value(&ty, 1));
        for statement in [first, between, last] {
            self.out.line(statement);
        }
    }

    /// A loop whose rounds allocate memory that outlives them.
    fn collect(&mut self) {
        let all = self.out.name("v");
        let word = self.value(&WORD, 1);
        let round = match self.out.one_in(2) {
            true => format!("keep({all}, n, {word});"),
            false => format!("{all}[n] = abi.encodePacked(n, {word});"),
        };
        self.out.line(format!(
            "{{ bytes[3] memory {all}; for (uint256 n; n < 3; n++) {round}"
        ));
        self.out.line(format!(
            "sum = mix(sum, uint256(keccak256(abi.encode({all})))); }}"
        ));
    }

    /// Assigns to a variable of a reference type.
    fn copy(&mut self) {
        let Some(target) = self.place(1, |place| {
            !place.ty.is_value() && !place.ty.has_mapping() && place.is_writable
        }) else {
            return;
        };
        let (value, location) = self.reference(&target.ty, 2);
        let is_allowed = match target.location {
            Location::Memory => true,
            _ if target.is_pointer => location == target.location,
            _ => self.dialect.via_ir || target.ty.legacy_stores_from(location),
        };
        if is_allowed {
            self.out.line(format!("{} = {value};", target.text));
        }
    }

    /// Copies an object from storage in a statement that also rewrites it, which shows when the copy is made.
    fn overtake(&mut self) {
        let Some((Place { text, ty, .. }, stir)) = self.stirred() else {
            return;
        };
        let name = self.out.name("v");
        let statement = match self.out.below(4) {
            0 => format!("({ty} memory {name}, ) = ({text}, {stir});"),
            1 => format!("{ty} memory {name}; ({name}, ) = ({text}, {stir});"),
            2 => format!("{ty} memory {name} = [{text}, {stir} == 0 ? {text} : {text}][0];"),
            _ => format!(
                "{ty} memory {name}; {{ {ty}[2] memory both; both[{stir} * 0] = {text}; {name} = both[0]; }}"
            ),
        };
        self.out.line(statement);
        self.declare(&name, ty, Location::Memory);
    }

    /// Copies two elements of a narrow type over an array in storage.
    fn widen(&mut self) {
        let narrowest = |place: &Place| match &place.ty {
            Ty::Array(element, _) if place.location == Location::Storage && !place.is_pointer => {
                match **element {
                    Ty::Uint(_) => Some(Ty::Uint(8)),
                    Ty::Int(_) => Some(Ty::Int(8)),
                    Ty::Fixed(_) => Some(Ty::Fixed(1)),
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

    fn resize(&mut self) {
        let is_resizable = |place: &Place| {
            matches!(place.ty, Ty::Bytes | Ty::Array(_, None))
                && place.location == Location::Storage
        };
        if self.out.one_in(5) {
            let is_deletable = |place: &Place| {
                place.is_writable
                    && !place.is_pointer
                    && !place.ty.is_value()
                    && !matches!(place.ty, Ty::Mapping(..))
            };
            return self
                .place(1, is_deletable)
                .into_iter()
                .for_each(|place| self.out.line(format!("delete {};", place.text)));
        }
        let Some(Place { text, ty, .. }) = self.place(1, is_resizable) else {
            return;
        };
        let element = if let Ty::Array(element, _) = ty {
            *element
        } else {
            Ty::Fixed(1)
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

    fn exchange(&mut self) {
        let Some(first) = self.place(1, |place| {
            place.is_writable && (place.ty.is_value() || place.location == Location::Memory)
        }) else {
            return;
        };
        let is_alike = |place: &Place| {
            place.is_writable
                && place.ty == first.ty
                && (place.ty.is_value() || place.location == Location::Memory)
        };
        if let Some(second) = self.place(1, is_alike) {
            self.out
                .line(format!("({0}, {1}) = ({1}, {0});", first.text, second.text));
        }
    }

    fn conditional(&mut self, depth: usize) {
        let header = format!("if ({}) {{", self.value(&Ty::Bool, 3));
        let has_else = self.out.one_in(2);
        self.block(
            &header,
            if has_else { "} else {" } else { "}" },
            depth,
            |_| {},
        );
        if has_else {
            self.block("", "}", depth, |_| {});
        }
    }

    fn repeat(&mut self, depth: usize) {
        let counter = self.out.name("i");
        let ty = self.out.pick(&[WORD, WORD, WORD, Ty::Uint(8), Ty::Int(16)]);
        let array = self
            .place(0, |place| matches!(place.ty, Ty::Array(..)))
            .filter(|_| ty == WORD && self.out.one_in(2));
        let rounds = match &array {
            Some(array) if array.location == Location::Storage => {
                format!("{}.length % 5", array.text)
            }
            Some(array) => format!("{}.length", array.text),
            None if self.out.one_in(2) => self.out.below(5).to_string(),
            None => format!("({} & 3)", self.value(&ty, 0)),
        };
        let (header, footer) = match self.out.below(if array.is_some() { 1 } else { 6 }) {
            0..=2 => (
                format!("for ({ty} {counter}; {counter} < {rounds}; ++{counter}) {{"),
                "}".to_owned(),
            ),
            3 => (
                format!("for ({ty} {counter} = {rounds}; {counter} > 0; {counter}--) {{"),
                "}".to_owned(),
            ),
            4 => (
                format!("{ty} {counter}; while ({counter}++ < {rounds}) {{"),
                "}".to_owned(),
            ),
            _ => (
                format!("{ty} {counter}; do {{"),
                format!("}} while (++{counter} < {rounds});"),
            ),
        };
        self.block(&header, &footer, depth, |generator| {
            generator.context.in_loop = true;
            if let Some(Place {
                text,
                ty: Ty::Array(element, _),
                location,
                ..
            }) = array
            {
                let is_writable = location != Location::Calldata;
                let element = Place {
                    text: format!("{text}[{counter}]"),
                    ty: *element,
                    location,
                    is_writable,
                    is_pointer: false,
                };
                generator.scope.extend([element.clone(), element]);
            }
            generator.scope.push(Place {
                text: counter,
                ty,
                location: Location::Stack,
                is_writable: false,
                is_pointer: false,
            });
        });
    }

    fn leave_early(&mut self) {
        let condition = self.value(&Ty::Bool, 2);
        let rarely = format!("{} % 9 == 4", self.value(&WORD, 1));
        let statement = match self.out.below(15) {
            12.. => format!("if ({rarely}) {{ {} }}", self.at_the_edge()),
            0..=5 if self.context.in_loop => format!(
                "if ({condition}) {};",
                self.out.pick(&["break", "continue"])
            ),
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
            _ => format!(
                "require(!({rarely}){});",
                self.out.pick(&[
                    "",
                    ", \"short\"",
                    ", TITLE",
                    ", Plain()",
                    ", \"a reason that takes up more than one word\""
                ])
            ),
        };
        self.out.line(statement);
    }

    /// Arithmetic on constants that leaves its type or just fits. The optimizer decides which, and the plain build checks.
    fn at_the_edge(&mut self) -> String {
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

    /// Declares a variable for each type, and gives the declarations.
    fn declare_all(&mut self, types: &[Ty]) -> String {
        let declaration = |ty: &Ty| {
            let name = self.out.name("v");
            self.declare(&name, ty.clone(), Location::Memory);
            format!("{} {name}", ty.declared(Location::Memory))
        };
        types.iter().map(declaration).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn call_statement(&mut self, function: &Function, first: Option<&str>) {
        let Some(call) = self.call(function, first, 1) else {
            return;
        };
        let is_kept = !function.results.is_empty() && !self.out.one_in(5);
        let statement = if is_kept {
            format!("({}) = {call};", self.declare_all(&function.results))
        } else {
            format!("{call};")
        };
        self.out.line(statement);
    }

    fn attempt(&mut self, depth: usize) {
        self.context.calls -= 1;
        let failing = Function {
            path: "peer.fail".to_owned(),
            parameters: vec![(WORD, Location::Stack)],
            results: vec![WORD],
            is_external: true,
        };
        let candidates: Vec<Function> = self
            .functions
            .iter()
            .filter(|function| function.is_external)
            .cloned()
            .chain([failing])
            .collect();
        let function = self.out.pick(&candidates);
        let Some(call) = self.call(&function, None, 1) else {
            return;
        };
        self.scoped(|generator| {
            let header = format!(
                "try {call} returns ({}) {{",
                generator.declare_all(&function.results)
            );
            generator.block(&header, "", depth, |_| {});
        });
        let clauses = [
            "} catch Error(string memory text) {\nemit Seen(0, 0, \"\", text);",
            "} catch Panic(uint256 code) {\nemit Word(code);",
        ];
        for clause in clauses {
            self.out.one_in(2).then(|| self.out.line(clause));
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
        self.context.calls -= 1;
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
