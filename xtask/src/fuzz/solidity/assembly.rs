//! Inline assembly, in the ways that real code uses memory.
//!
//! A block reads only variables whose every bit is specified. It may leave any bits in a narrow one.

use super::super::yul::{SPAN, Yul};
use super::types::{Location, Ty, WORD};
use super::{Generator, Place};

impl Generator {
    pub(super) fn assembly(&mut self) {
        let mark = if self.out.one_in(2) {
            "assembly (\"memory-safe\") {"
        } else {
            "assembly {"
        };
        let is_object = |place: &Place| {
            place.is_pointer
                && place.location == Location::Memory
                && (place.ty == Ty::Bytes || place.ty == Ty::Array(Box::new(WORD), None))
        };
        let object = self.place(0, is_object);
        let name = self.out.name("v");
        let value = self.value(&WORD, 1);
        self.out.line(format!("uint256 {name} = {value};"));
        self.declare(&name, WORD, Location::Stack);
        match (self.out.below(10), object.map(|object| object.text)) {
            (0, Some(object)) => {
                self.out.line(format!("{mark} if gt(mload({object}), 2) {{ mstore({object}, 2) }} }}"))
            }
            (1, Some(object)) => {
                self.out.line(format!("{mark} if mload({object}) {{ mstore8(add({object}, 32), {name}) }} }}"))
            }
            (2, Some(object)) => {
                self.out.line(format!("{mark} {name} := keccak256({object}, add(32, mload({object}))) }}"))
            }
            // What one block writes, only a later one reads.
            (3, _) => self.out.line(format!(
                "{mark} mstore(32, not({name})) }} {name} ^= 5; {mark} {name} := add({name}, mload(32)) }}"
            )),
            (4, _) => {
                let array = self.out.name("v");
let words = SPAN / 32;
                self.out.line(format!("uint256[] memory {array};"));
                self.yul_block(mark, Some(&format!("{array} := mload(0x40) mstore({array}, {words}) mstore(0x40, add({array}, {})) let base := add({array}, 32)", SPAN + 32)));
                self.declare(&array, Ty::Array(Box::new(WORD), None), Location::Memory);
            }
            // A word of the heap is borrowed by its address, while variables are read that may have been spilled.
            (5, _) if self.out.one_in(2) => {
                let words =
                    self.scope[self.first_local..].iter().filter(|it| it.location == Location::Stack && it.ty == WORD);
                let sum = words.fold("0".to_owned(), |sum, word| format!("add({}, {sum})", word.text));
                let at = 0x80 + 32 * self.out.below(4);
                self.out.line(format!(
                    "assembly {{ let old := mload({at}) mstore({at}, not({name})) log1({at}, 32, {sum}) mstore({at}, old) }}"
                ));
            }
            (5, _) => {
                self.out.line(format!("if ({name} % 4 == 1) {{"));
                self.yul_block("assembly {", None);
                self.out.line("}");
            }
            _ => self.yul_block(mark, Some("let base := mload(0x40)")),
        }
    }

    /// `start` declares the `base` of the block's memory. Without it, the block overwrites any and ends the call.
    fn yul_block(&mut self, header: &str, start: Option<&str>) {
        let base = if start.is_some() { "base" } else { "0" };
        self.out.line(header);
        self.out.line(format!(
            "{} calldatacopy({base}, calldatasize(), {SPAN})",
            start.unwrap_or_default()
        ));
        let names = |is_wanted: fn(&Place) -> bool| {
            let locals = self.scope[self.first_local..]
                .iter()
                .filter(|place| place.location == Location::Stack && is_wanted(place));
            locals.map(|place| place.text.clone()).collect()
        };
        let readable = names(|place| place.ty == WORD);
        let writable = names(|place| place.is_writable && place.ty != Ty::Enum);
        let has_function = self.out.one_in(3);
        let calls = self.context.calls.min(2);
        let mut yul = Yul::new(&mut self.out, self.dialect);
        yul.base = start.map(|_| base.to_owned());
        has_function.then(|| yul.function());
        (yul.readable, yul.writable, yul.calls) = (readable, writable, calls);
        yul.statements(1, 4);
        self.out.line(if start.is_some() {
            "}".to_owned()
        } else {
            format!("return(0, {SPAN})\n}}")
        });
    }
}
