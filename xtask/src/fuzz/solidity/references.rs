//! Arrays, structs and mappings: their types, their first content, and the places within them.

use super::types::{Location, Ty, WORD};
use super::{Generator, Place};

impl Generator {
    pub(super) fn reference_types(&mut self) {
        self.pool = vec![Ty::Bytes, Ty::Array(Box::new(WORD), None)];
        self.pool.extend(self.out.one_in(2).then_some(Ty::String));
        for number in 0..2 + self.out.below(4) {
            let part = |generator: &mut Self| match generator.out.pick(&generator.pool) {
                ty if nesting(&ty) < 3 && generator.out.one_in(3) => ty,
                _ => generator.value_type(),
            };
            let ty = match self.out.below(7) {
                0 | 1 => Ty::Array(Box::new(part(self)), None),
                2 => Ty::Array(Box::new(part(self)), Some(self.out.pick(&[2, 2, 3, 5]))),
                3 => Ty::Mapping(
                    Box::new(if self.out.one_in(6) {
                        Ty::Bytes
                    } else {
                        self.value_type()
                    }),
                    Box::new(part(self)),
                ),
                _ => Ty::Struct(
                    number,
                    (0..=self.out.below(5)).map(|_| part(self)).collect(),
                ),
            };
            if let Ty::Struct(_, fields) = &ty {
                let fields: String = fields
                    .iter()
                    .enumerate()
                    .map(|(index, field)| format!(" {field} x{index};"))
                    .collect();
                self.out.line(format!("struct {ty} {{{fields} }}"));
            }
            self.pool.extend((!self.pool.contains(&ty)).then_some(ty));
        }
        for (index, ty) in self.pool.clone().iter().enumerate() {
            if !ty.has_mapping() {
                let body = self.content(ty, Location::Memory);
                self.out.line(format!(
                    "function make{index}(uint256 s) pure returns ({ty} memory x) {{ {body} }}"
                ));
            }
            let body = self.content(ty, Location::Storage);
            self.out.line(format!(
                "function fill{index}({ty} storage x, uint256 s) {{ {body} }}"
            ));
            self.out.line(format!(
                "function stir{index}({ty} storage x, uint256 s) returns (uint256) {{ fill{index}(x, s); return s % 2; }}"
            ));
        }
    }

    pub(super) fn index_of(&self, ty: &Ty) -> usize {
        self.pool
            .iter()
            .position(|known| known == ty)
            .expect("every reference type is in the pool")
    }

    /// Statements that fill `x` from the number `s`.
    fn content(&self, ty: &Ty, location: Location) -> String {
        let set = |place: &str, ty: &Ty, seed: &str| match location {
            _ if ty.is_value() => format!("{place} = {};", ty.of_word(seed)),
            Location::Storage => format!("fill{}({place}, {seed});", self.index_of(ty)),
            _ => format!("{place} = make{}({seed});", self.index_of(ty)),
        };
        let each = |place: &str, ty: &Ty| {
            format!(
                "for (uint256 i; i < {place}.length; i++) {}",
                set(&format!("{place}[i]"), ty, "(s % 50 + i)")
            )
        };
        let grow = |place: &str, length: &str| {
            format!("while ({place}.length < {length}) {place}.push();")
        };
        match (ty, location) {
            (Ty::Bytes | Ty::String, Location::Storage) => {
                grow("bytes(x)", "2 + s % 3 * 15") + "bytes(x)[1] = bytes1(uint8(s));"
            }
            (Ty::Bytes | Ty::String, _) => format!(
                "x = new {ty}(2 + s % 5 * 15); {}",
                each("bytes(x)", &Ty::Fixed(1))
            ),
            (Ty::Array(element, None), Location::Storage) => {
                grow("x", "2 + s % 2") + &each("x", element)
            }
            (Ty::Array(element, None), _) => {
                format!("x = new {ty}(2 + s % 2); {}", each("x", element))
            }
            (Ty::Array(element, _), _) => each("x", element),
            (Ty::Struct(_, fields), _) => fields
                .iter()
                .enumerate()
                .map(|(index, field)| {
                    set(
                        &format!("x.x{index}"),
                        field,
                        &format!("(s % 50 + {index})"),
                    )
                })
                .collect(),
            (Ty::Mapping(key, value), _) => format!(
                "for (uint256 i; i < 2; i++) {}",
                set(&format!("x[{}]", key_of(key, "i")), value, "(s % 50 + i)")
            ),
            _ => unreachable!("{ty} is a value type"),
        }
    }

    /// Some variable in scope, or a part of one, that passes the test.
    pub(super) fn place(
        &mut self,
        depth: usize,
        is_wanted: impl Fn(&Place) -> bool,
    ) -> Option<Place> {
        for _ in 0..if self.scope.is_empty() { 0 } else { 12 } {
            let first = if self.first_local < self.scope.len() && self.out.one_in(2) {
                self.first_local
            } else {
                0
            };
            let mut place = Some(self.out.pick(&self.scope[first..]));
            let mut found = None;
            while let Some(whole) = place {
                place = (!is_wanted(&whole) || self.out.one_in(2))
                    .then(|| self.part(&whole, depth))
                    .flatten();
                found = Some(whole).filter(&is_wanted).or(found);
            }
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// An object in storage, and an expression of value 0 or 1 that rewrites it.
    pub(super) fn stirred(&mut self) -> Option<(Place, String)> {
        let object = self.place(0, |place| {
            place.location == Location::Storage && !place.ty.is_value() && !place.ty.has_mapping()
        })?;
        let stir = format!(
            "stir{}({}, {})",
            self.index_of(&object.ty),
            object.text,
            self.value(&WORD, 0)
        );
        Some((object, stir))
    }

    fn part(&mut self, whole: &Place, depth: usize) -> Option<Place> {
        let (selector, ty) = match &whole.ty {
            Ty::Bytes if self.out.one_in(3) => (format!("[{}]", self.index(depth)), Ty::Fixed(1)),
            Ty::Array(element, _) => (format!("[{}]", self.index(depth)), (**element).clone()),
            Ty::Struct(_, fields) => {
                let index = self.out.below(fields.len());
                (format!(".x{index}"), fields[index].clone())
            }
            Ty::Mapping(key, value) if value.is_value() && depth > 0 && self.out.one_in(3) => (
                format!("[{}]", self.value(key, depth - 1)),
                (**value).clone(),
            ),
            Ty::Mapping(key, value) => (
                format!("[{}]", key_of(key, &self.index(depth))),
                (**value).clone(),
            ),
            _ => return None,
        };
        let is_writable = whole.location != Location::Calldata;
        Some(Place {
            text: format!("{}{selector}", whole.text),
            ty,
            location: whole.location,
            is_writable,
            is_pointer: false,
        })
    }

    fn index(&mut self, depth: usize) -> String {
        if depth == 0 || self.out.one_in(2) {
            return format!("uint256({})", self.out.below(2));
        }
        format!(
            "({} % {})",
            self.value(&WORD, depth - 1),
            if self.out.one_in(15) { 4 } else { 2 }
        )
    }

    /// An expression of a reference type without mappings, and where its data lies.
    pub(super) fn reference(&mut self, ty: &Ty, depth: usize) -> (String, Location) {
        if !self.out.one_in(3)
            && let Some(place) = self.place(depth, |place| place.ty == *ty)
        {
            return (place.text, place.location);
        }
        let index = self.index_of(ty);
        let inner = depth.saturating_sub(1);
        let text = match (ty, if depth == 0 { 0 } else { self.out.below(9) }) {
            (_, 1) => format!(
                "abi.decode(abi.encode({}), ({ty}))",
                self.reference(ty, inner).0
            ),
            (_, 2) if index < 2 && self.may_call_out() => {
                format!("peer.echo{index}({})", self.reference(ty, inner).0)
            }
            (_, 3) if let Some(call) = self.call_for(ty, inner) => call,
            (_, 4) => format!(
                "({} ? make{index}(1) : make{index}(2))",
                self.value(&Ty::Bool, inner)
            ),
            (Ty::Bytes, 4..) => return self.bytes(inner),
            (Ty::String, 4..) => match self.out.below(3) {
                0 => format!(
                    "string.concat({}, \"-\", TITLE)",
                    self.reference(ty, inner).0
                ),
                1 => format!(
                    "string(\"{}\")",
                    "text".repeat(self.out.pick(&[0, 1, 8, 20]))
                ),
                _ => {
                    let (bytes, location) = self.reference(&Ty::Bytes, inner);
                    return (format!("string({bytes})"), location);
                }
            },
            (Ty::Array(_, None), 5) => format!("new {ty}({} % 3 + 2)", self.value(&WORD, inner)),
            (Ty::Array(element, Some(length)), 4..) if element.is_value() => {
                format!("[{}]", self.values(&vec![(**element).clone(); *length]))
            }
            (Ty::Struct(_, fields), 5) => {
                let named: Vec<_> = fields
                    .iter()
                    .enumerate()
                    .rev()
                    .map(|(index, field)| format!("x{index}: {}", self.value(field, inner)))
                    .collect();
                format!("{ty}({{ {} }})", named.join(", "))
            }
            (Ty::Struct(_, fields), 4..) => format!("{ty}({})", self.values(fields)),
            _ => format!("make{index}({})", self.value(&WORD, 0)),
        };
        (text, Location::Memory)
    }

    fn bytes(&mut self, depth: usize) -> (String, Location) {
        let types: Vec<Ty> = (0..=self.out.below(2)).map(|_| self.any_type()).collect();
        let can_pack = |ty: &Ty| {
            !ty.has(|ty| {
                matches!(ty, Ty::Struct(..))
                    || matches!(ty, Ty::Array(element, _) if !element.is_value())
            })
        };
        let text = match self.out.below(9) {
            0 | 1 if types.iter().all(can_pack) => {
                format!("abi.encodePacked({})", self.values(&types))
            }
            2 => format!(
                "abi.encodeWithSelector({}, {})",
                self.value(&Ty::Fixed(4), depth),
                self.values(&types)
            ),
            3 => format!(
                "abi.encodeWithSignature(\"g(uint256)\", {})",
                self.values(&types)
            ),
            4 => format!("abi.encodeCall(Peer.fail, ({}))", self.value(&WORD, depth)),
            5 => format!(
                "bytes.concat({}, {})",
                self.reference(&Ty::Bytes, depth).0,
                self.value(&Ty::Fixed(3), depth)
            ),
            6 => format!(
                "bytes(hex\"{}\")",
                "c0ffee".repeat(self.out.pick(&[1, 10, 11, 40]))
            ),
            7 if let Some(data) = self.place(0, |place| {
                place.ty == Ty::Bytes && place.location == Location::Calldata
            }) =>
            {
                return (
                    format!("bytes({}[{}:])", data.text, self.index(depth)),
                    Location::Calldata,
                );
            }
            _ => format!("abi.encode({})", self.values(&types)),
        };
        (text, Location::Memory)
    }
}

fn key_of(ty: &Ty, word: &str) -> String {
    if ty.is_value() {
        ty.of_word(word)
    } else {
        format!("abi.encode({word})")
    }
}

fn nesting(ty: &Ty) -> usize {
    match ty {
        Ty::Array(inner, _) | Ty::Mapping(_, inner) => 1 + nesting(inner),
        Ty::Struct(_, fields) => 1 + fields.iter().map(nesting).max().unwrap_or(0),
        _ => usize::from(!ty.is_value()),
    }
}
