//! Arrays, structs and mappings: their types, their initial content, the places within them, and
//! expressions that produce them.

use super::types::{Location, Ty, WORD};
use super::{Generator, Place};

/// A reference type that is nested this deep does not become part of another.
const MAX_NESTING: usize = 3;
/// How many variables are tried in the search for a place.
const MAX_PLACE_ATTEMPTS: usize = 12;

/// An expression of a reference type.
pub(super) struct Reference {
    pub text: String,
    /// Where the data is that the expression refers to.
    pub location: Location,
}

impl Reference {
    fn in_memory(text: String) -> Reference {
        Reference {
            text,
            location: Location::Memory,
        }
    }
}

impl Generator {
    /// Chooses the reference types of the program, and writes the functions that give them content.
    pub(super) fn declare_reference_types(&mut self) {
        self.reference_types = vec![Ty::Bytes, Ty::Array(Box::new(WORD), None)];
        if self.out.one_in(2) {
            self.reference_types.push(Ty::String);
        }
        for number in 0..2 + self.out.below(4) {
            let ty = self.new_reference_type(number);
            if !self.reference_types.contains(&ty) {
                self.reference_types.push(ty);
            }
        }
        for index in 0..self.reference_types.len() {
            self.content_functions(index);
        }
    }

    /// If the new type is a struct, this declares it, with `number` in its name.
    fn new_reference_type(&mut self, number: usize) -> Ty {
        match self.out.below(7) {
            0 | 1 => Ty::Array(Box::new(self.part_type()), None),
            2 => {
                let element = self.part_type();
                Ty::Array(Box::new(element), Some(self.out.pick(&[2, 2, 3, 5])))
            }
            3 => {
                let key = if self.out.one_in(6) {
                    Ty::Bytes
                } else {
                    self.value_type()
                };
                Ty::Mapping(Box::new(key), Box::new(self.part_type()))
            }
            _ => {
                let mut fields = Vec::new();
                let mut declarations = String::new();
                for index in 0..=self.out.below(5) {
                    let field = self.part_type();
                    declarations += &format!(" {field} x{index};");
                    fields.push(field);
                }
                let ty = Ty::Struct(number, fields);
                self.out.line(format!("struct {ty} {{{declarations} }}"));
                ty
            }
        }
    }

    /// The type of an element, of a field, or of the values of a mapping.
    fn part_type(&mut self) -> Ty {
        let ty = self.out.pick(&self.reference_types);
        if ty.nesting() < MAX_NESTING && self.out.one_in(3) {
            ty
        } else {
            self.value_type()
        }
    }

    /// Writes three functions for a reference type. `makeN` returns a value in memory, `fillN`
    /// overwrites one in storage, and `stirN` does the same as an expression of value 0 or 1.
    fn content_functions(&mut self, index: usize) {
        let ty = &self.reference_types[index];
        if !ty.has_mapping() {
            let body = self.initialize_x(ty, Location::Memory);
            self.out.line(format!(
                "function make{index}(uint256 s) pure returns ({ty} memory x) {{ {body} }}"
            ));
        }
        let body = self.initialize_x(ty, Location::Storage);
        self.out.line(format!(
            "function fill{index}({ty} storage x, uint256 s) {{ {body} }}\n\
             function stir{index}({ty} storage x, uint256 s) returns (uint256) \
             {{ fill{index}(x, s); return s % 2; }}"
        ));
    }

    fn index_of(&self, ty: &Ty) -> usize {
        let index = self.reference_types.iter().position(|known| known == ty);
        index.expect("every reference type has been declared")
    }

    /// Statements that give the variable `x` content that depends on the number `s`.
    fn initialize_x(&self, ty: &Ty, location: Location) -> String {
        let set = |place: &str, ty: &Ty, offset: &str| {
            let seed = format!("(s % 50 + {offset})");
            match location {
                _ if ty.is_value() => format!("{place} = {};", ty.of_word(&seed)),
                Location::Storage => format!("fill{}({place}, {seed});", self.index_of(ty)),
                _ => format!("{place} = make{}({seed});", self.index_of(ty)),
            }
        };
        let set_each = |array: &str, element: &Ty| {
            let body = set(&format!("{array}[i]"), element, "i");
            format!("for (uint256 i; i < {array}.length; i++) {body}")
        };
        let grow = |array: &str, length: &str| {
            format!("while ({array}.length < {length}) {array}.push();")
        };
        match (ty, location) {
            (Ty::Bytes | Ty::String, Location::Storage) => {
                grow("bytes(x)", "2 + s % 3 * 15") + "bytes(x)[1] = bytes1(uint8(s));"
            }
            (Ty::Bytes | Ty::String, _) => {
                format!("x = new {ty}(2 + s % 5 * 15); ")
                    + &set_each("bytes(x)", &Ty::FixedBytes(1))
            }
            (Ty::Array(element, None), Location::Storage) => {
                grow("x", "2 + s % 2") + &set_each("x", element)
            }
            (Ty::Array(element, None), _) => {
                format!("x = new {ty}(2 + s % 2); ") + &set_each("x", element)
            }
            (Ty::Array(element, Some(_)), _) => set_each("x", element),
            (Ty::Struct(_, fields), _) => fields
                .iter()
                .enumerate()
                .map(|(index, field)| set(&format!("x.x{index}"), field, &index.to_string()))
                .collect(),
            (Ty::Mapping(key, value), _) => {
                let body = set(&format!("x[{}]", mapping_key(key, "i")), value, "i");
                format!("for (uint256 i; i < 2; i++) {body}")
            }
            _ => unreachable!("{ty} is a value type"),
        }
    }

    /// Searches at random for a variable in scope, or a part of one, that passes the test. `depth`
    /// bounds the expressions in its indices.
    pub(super) fn place(
        &mut self,
        depth: usize,
        is_wanted: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        if self.scope.is_empty() {
            return None;
        }
        for _ in 0..MAX_PLACE_ATTEMPTS {
            let only_locals = !self.locals().is_empty() && self.out.one_in(2);
            let first = if only_locals { self.first_local } else { 0 };
            let variable = self.out.pick(&self.scope[first..]);
            if let Some(place) = self.place_within(variable, depth, &is_wanted) {
                return Some(place);
            }
        }
        None
    }

    /// Descends from a variable into its parts, and returns the last place that passed the test.
    fn place_within(
        &mut self,
        variable: Place,
        depth: usize,
        is_wanted: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        let mut found = None;
        let mut next = Some(variable);
        while let Some(place) = next {
            if is_wanted(&place) {
                if !self.out.one_in(2) {
                    return Some(place);
                }
                found = Some(place.clone());
            }
            next = self.random_part(&place, depth);
        }
        found
    }

    fn random_part(&mut self, whole: &Place, depth: usize) -> Option<Place> {
        let (index, ty) = match &whole.ty {
            Ty::Struct(_, fields) => {
                let index = self.out.below(fields.len());
                return Some(whole.part(&format!(".x{index}"), fields[index].clone()));
            }
            Ty::Bytes if self.out.one_in(3) => (self.index(depth), Ty::FixedBytes(1)),
            Ty::Array(element, _) => (self.index(depth), (**element).clone()),
            Ty::Mapping(key, value) if value.is_value() && depth > 0 && self.out.one_in(3) => {
                (self.value(key, depth - 1), (**value).clone())
            }
            Ty::Mapping(key, value) => (mapping_key(key, &self.index(depth)), (**value).clone()),
            _ => return None,
        };
        Some(whole.part(&format!("[{index}]"), ty))
    }

    /// An index that is almost always 0 or 1, and so in range.
    fn index(&mut self, depth: usize) -> String {
        if depth == 0 || self.out.one_in(2) {
            return format!("uint256({})", self.out.below(2));
        }
        let value = self.value(&WORD, depth - 1);
        let limit = if self.out.one_in(15) { 4 } else { 2 };
        format!("({value} % {limit})")
    }

    /// An object in storage, and an expression of value 0 or 1 that overwrites it.
    pub(super) fn object_and_overwrite(&mut self) -> Option<(Place, String)> {
        let object = self.place(0, |place| {
            place.location == Location::Storage && !place.ty.is_value() && !place.ty.has_mapping()
        })?;
        let seed = self.value(&WORD, 0);
        let overwrite = format!("stir{}({}, {seed})", self.index_of(&object.ty), object.text);
        Some((object, overwrite))
    }

    /// An expression of a reference type that has no mappings.
    pub(super) fn reference(&mut self, ty: &Ty, depth: usize) -> Reference {
        if !self.out.one_in(3)
            && let Some(Place { text, location, .. }) = self.place(depth, |place| place.ty == *ty)
        {
            return Reference { text, location };
        }
        let index = self.index_of(ty);
        let inner = depth.saturating_sub(1);
        let choice = if depth == 0 { 0 } else { self.out.below(9) };
        let text = match (ty, choice) {
            (_, 1) => format!("abi.decode(abi.encode({}), ({ty}))", self.value(ty, inner)),
            (_, 2) if index < 2 && self.spend_contract_call() => {
                format!("peer.echo{index}({})", self.value(ty, inner))
            }
            (_, 3) if let Some(call) = self.call_returning(ty, inner) => call,
            (_, 4) => {
                let condition = self.value(&Ty::Bool, inner);
                format!("({condition} ? make{index}(1) : make{index}(2))")
            }
            (Ty::Bytes, 5..) => return self.bytes_expression(inner),
            (Ty::String, 5..) => return self.string_expression(inner),
            (Ty::Array(_, None), 5) => format!("new {ty}({} % 3 + 2)", self.value(&WORD, inner)),
            (Ty::Array(element, Some(length)), 5..) if element.is_value() => {
                format!("[{}]", self.values(&vec![(**element).clone(); *length]))
            }
            (Ty::Struct(_, fields), 5) => {
                let mut named = Vec::new();
                for (index, field) in fields.iter().enumerate().rev() {
                    named.push(format!("x{index}: {}", self.value(field, inner)));
                }
                format!("{ty}({{ {} }})", named.join(", "))
            }
            (Ty::Struct(_, fields), 6..) => format!("{ty}({})", self.values(fields)),
            _ => format!("make{index}({})", self.value(&WORD, 0)),
        };
        Reference::in_memory(text)
    }

    fn string_expression(&mut self, depth: usize) -> Reference {
        match self.out.below(3) {
            0 => {
                let start = self.value(&Ty::String, depth);
                Reference::in_memory(format!("string.concat({start}, \"-\", TITLE)"))
            }
            1 => {
                let content = "text".repeat(self.out.pick(&[0, 1, 8, 20]));
                Reference::in_memory(format!("string(\"{content}\")"))
            }
            _ => {
                let bytes = self.reference(&Ty::Bytes, depth);
                Reference {
                    text: format!("string({})", bytes.text),
                    location: bytes.location,
                }
            }
        }
    }

    fn bytes_expression(&mut self, depth: usize) -> Reference {
        let types: Vec<Ty> = (0..=self.out.below(2)).map(|_| self.any_type()).collect();
        let is_calldata =
            |place: &Place| place.ty == Ty::Bytes && place.location == Location::Calldata;
        let text = match self.out.below(9) {
            0 | 1 if types.iter().all(Ty::is_packable) => {
                format!("abi.encodePacked({})", self.values(&types))
            }
            2 => {
                let selector = self.value(&Ty::FixedBytes(4), depth);
                let values = self.values(&types);
                format!("abi.encodeWithSelector({selector}, {values})")
            }
            3 => {
                let values = self.values(&types);
                format!("abi.encodeWithSignature(\"g(uint256)\", {values})")
            }
            4 => format!("abi.encodeCall(Peer.fail, ({}))", self.value(&WORD, depth)),
            5 => {
                let start = self.value(&Ty::Bytes, depth);
                let end = self.value(&Ty::FixedBytes(3), depth);
                format!("bytes.concat({start}, {end})")
            }
            6 => {
                let digits = "c0ffee".repeat(self.out.pick(&[1, 10, 11, 40]));
                format!("bytes(hex\"{digits}\")")
            }
            7 if let Some(data) = self.place(0, is_calldata) => {
                return Reference {
                    text: format!("bytes({}[{}:])", data.text, self.index(depth)),
                    location: Location::Calldata,
                };
            }
            _ => format!("abi.encode({})", self.values(&types)),
        };
        Reference::in_memory(text)
    }
}

/// A key of type `ty` that depends on the `uint256` expression `word`.
fn mapping_key(ty: &Ty, word: &str) -> String {
    if ty.is_value() {
        ty.of_word(word)
    } else {
        format!("abi.encode({word})")
    }
}
