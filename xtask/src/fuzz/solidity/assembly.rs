//! Inline assembly that uses memory in the ways that real code does.
//!
//! A block reads only variables of type `uint256`, since the unused bits of a narrower variable are
//! unspecified. It may write to a narrow variable, and leave any bits there.

use super::types::{Location, Ty, WORD};
use super::{Generator, Place};
use crate::fuzz::yul::{MEMORY_SIZE, YulGenerator};

impl Generator {
    /// Declares a word, and writes an assembly block that may use it.
    pub(super) fn assembly(&mut self) {
        let opening = if self.out.one_in(2) {
            "assembly (\"memory-safe\") {"
        } else {
            "assembly {"
        };
        let array = self.place(0, is_array_in_memory).map(|place| place.text);
        let word = self.out.fresh_name("v");
        let value = self.value(&WORD, 1);
        self.out.line(format!("uint256 {word} = {value};"));
        self.add_local(&word, WORD, Location::Stack);

        match (self.out.below(10), array) {
            (0, Some(array)) => self.out.line(format!(
                "{opening} if gt(mload({array}), 2) {{ mstore({array}, 2) }} }}"
            )),
            (1, Some(array)) => self.out.line(format!(
                "{opening} if mload({array}) {{ mstore8(add({array}, 32), {word}) }} }}"
            )),
            (2, Some(array)) => self.out.line(format!(
                "{opening} {word} := keccak256({array}, add(32, mload({array}))) }}"
            )),
            // One block writes to scratch memory, and only a later block reads it.
            (3, _) => self.out.line(format!(
                "{opening} mstore(32, not({word})) }} {word} ^= 5; \
                 {opening} {word} := add({word}, mload(32)) }}"
            )),
            (4, _) => self.allocate_in_assembly(opening),
            (5, _) if self.out.one_in(2) => self.borrow_heap_word(&word),
            (5, _) => {
                self.out.line(format!("if ({word} % 4 == 1) {{"));
                self.yul_block("assembly {", None);
                self.out.line("}");
            }
            _ => self.yul_block(opening, Some("let base := mload(0x40)")),
        }
    }

    /// Allocates an array in a block, whose random statements then work on its elements.
    fn allocate_in_assembly(&mut self, opening: &str) {
        let array = self.out.fresh_name("v");
        let length = MEMORY_SIZE / 32;
        let size = MEMORY_SIZE + 32;
        let prologue = format!(
            "{array} := mload(0x40) mstore({array}, {length}) mstore(0x40, add({array}, {size})) \
             let base := add({array}, 32)"
        );
        self.out.line(format!("uint256[] memory {array};"));
        self.yul_block(opening, Some(&prologue));
        self.add_local(&array, Ty::Array(Box::new(WORD), None), Location::Memory);
    }

    /// Overwrites a word at a fixed address in the heap, and restores it. In between, the block
    /// reads variables that the compiler may have spilled to memory.
    fn borrow_heap_word(&mut self, word: &str) {
        let mut sum = "0".to_owned();
        for name in self.stack_variables(|place| place.ty == WORD) {
            sum = format!("add({name}, {sum})");
        }
        let address = 0x80 + 32 * self.out.below(4);
        self.out.line(format!(
            "assembly {{ let old := mload({address}) mstore({address}, not({word})) \
             log1({address}, 32, {sum}) mstore({address}, old) }}"
        ));
    }

    /// Writes a block of random Yul. The `prologue` declares `base`, which is where the block's
    /// memory starts. Without one, the block overwrites memory from address 0, and so must end the
    /// call.
    fn yul_block(&mut self, opening: &str, prologue: Option<&str>) {
        let base = if prologue.is_some() { "base" } else { "0" };
        self.out.line(opening);
        // A copy from past the end of the calldata fills the memory with zeros.
        self.out.line(format!(
            "{} calldatacopy({base}, calldatasize(), {MEMORY_SIZE})",
            prologue.unwrap_or_default()
        ));

        let readable = self.stack_variables(|place| place.ty == WORD);
        let writable = self.stack_variables(|place| place.is_writable && place.ty != Ty::Enum);
        let has_function = self.out.one_in(3);
        let mut yul = YulGenerator::new(&mut self.out, self.dialect);
        if prologue.is_some() {
            yul.base = Some(base.to_owned());
        }
        if has_function {
            yul.function();
        }
        yul.readable = readable;
        yul.writable = writable;
        yul.calls_left = self.context.calls_left.min(2);
        yul.statements(1, 4);

        if prologue.is_none() {
            self.out.line(format!("return(0, {MEMORY_SIZE})"));
        }
        self.out.line("}");
    }

    /// The names of the local variables of value types that pass the test.
    fn stack_variables(&self, is_wanted: fn(&Place) -> bool) -> Vec<String> {
        self.locals()
            .iter()
            .filter(|place| place.location == Location::Stack && is_wanted(place))
            .map(|place| place.text.clone())
            .collect()
    }
}

/// Whether the place is a local variable of type `bytes memory` or `uint256[] memory`.
fn is_array_in_memory(place: &Place) -> bool {
    place.is_pointer
        && place.location == Location::Memory
        && (place.ty == Ty::Bytes || place.ty == Ty::Array(Box::new(WORD), None))
}
