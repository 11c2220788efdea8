//! The operations of assembly blocks: what they do to the [areas](super::areas) of memory.

use super::areas::{Access, Size, Wrapper};
use super::objects::LENGTHS;
use super::variables::{Holder, Shape, Variable};
use super::{AccessPolicy, Generator};

/// Writes one operation, and adds to the wrapper what it needs.
type Operation = fn(&mut Generator, &mut Wrapper) -> String;

/// Adds a word to the checksum.
fn mix(word: &str) -> String {
    format!("h := add(mul(h, 31), {word})")
}

impl Generator {
    /// The text that opens an assembly block, with or without the mark `memory-safe`.
    pub(super) fn assembly_opening(&mut self) -> &'static str {
        if self.marks_every_block || self.out.one_in(3) {
            "assembly (\"memory-safe\") {"
        } else {
            "assembly {"
        }
    }

    /// Writes a block with a few operations, each on a line of its own.
    pub(super) fn assembly(&mut self) {
        let opening = self.assembly_opening();
        self.line(opening);
        let may_keep_address = usize::from(!self.frame.is_temporary);
        let operations: [(usize, Operation); _] = [
            (8, Self::load),
            (6, Self::store),
            (2, Self::store_byte),
            (4, Self::copy),
            (4, Self::call),
            (3, Self::hash_area),
            (2, Self::log_area),
            (6, Self::loop_over_area),
            (1, Self::exit),
            (3, Self::move_free_pointer),
            (3, Self::set_length),
            (3 * may_keep_address, Self::redirect),
            (2 * may_keep_address, Self::allocate_for_variable),
        ];
        for _ in 0..self.out.pick(&[1, 1, 2, 3]) {
            let mut wrapper = Wrapper::default();
            let operation = self.choose("operation", &operations)(self, &mut wrapper);
            self.line(wrapper.wrap(&operation));
        }
        self.line("}");
    }

    /// Reads all bytes of an object, including those that Solidity cannot see through its type.
    pub(super) fn observe_in_assembly(&mut self, variable: &Variable) {
        let opening = self.assembly_opening();
        let (start, size) = self.whole_object(variable);
        self.line(format!(
            "{opening} {} }}",
            mix(&format!("keccak256({start}, {size})"))
        ));
    }

    /// A word that takes no memory to compute.
    pub(super) fn yul_word(&mut self) -> String {
        match self.out.below(5) {
            0 => "h".to_owned(),
            1 => "calldataload(4)".to_owned(),
            2 => "calldataload(36)".to_owned(),
            _ => self.literal(),
        }
    }

    fn load(&mut self, wrapper: &mut Wrapper) -> String {
        let address = self.area(wrapper, &Size::Constant(0x20), Access::Read);
        if self.out.one_in(8) {
            let name = self.out.fresh_name("read");
            return format!(
                "function {name}(at) -> word {{ word := mload(at) }} {}",
                mix(&format!("{name}({address})"))
            );
        }
        mix(&format!("mload({address})"))
    }

    fn store(&mut self, wrapper: &mut Wrapper) -> String {
        let address = self.area(wrapper, &Size::Constant(0x20), Access::Write);
        format!("mstore({address}, {})", self.yul_word())
    }

    fn store_byte(&mut self, wrapper: &mut Wrapper) -> String {
        let address = self.area(wrapper, &Size::Constant(1), Access::Write);
        format!("mstore8({address}, {})", self.yul_word())
    }

    /// Copies by `mcopy`, or by the identity precompile.
    fn copy_within_memory(&mut self, target: &str, source: &str, size: &str) -> String {
        if self.has_cancun() && !self.out.one_in(4) {
            format!("mcopy({target}, {source}, {size})")
        } else {
            format!("pop(staticcall(gas(), 4, {source}, {size}, {target}, {size}))")
        }
    }

    fn copy(&mut self, wrapper: &mut Wrapper) -> String {
        if self.out.one_in(2) {
            let (source, size) = self.source_area(wrapper);
            let target = self.area(wrapper, &size, Access::Write);
            return self.copy_within_memory(&target, &source, &size.text());
        }
        let (opcode, source, size) = match self.out.below(4) {
            0 => (
                "returndatacopy",
                "0",
                Size::Computed("returndatasize()".to_owned()),
            ),
            1 => (
                "codecopy",
                "codesize()",
                Size::Constant(self.out.pick(&LENGTHS)),
            ),
            _ => ("calldatacopy", "4", Size::Constant(self.out.pick(&LENGTHS))),
        };
        let target = self.area(wrapper, &size, Access::Write);
        format!("{opcode}({target}, {source}, {})", size.text())
    }

    /// Calls an account that writes all of the output area, some of it or none, and then reads that
    /// area.
    fn call(&mut self, wrapper: &mut Wrapper) -> String {
        let (input, input_size) = self.source_area(wrapper);
        let output_size = self.out.pick(&[0x20, 0x20, 0x40]);
        let output = self.area(wrapper, &Size::Constant(output_size), Access::Read);
        let output = self.bind(wrapper, &output);
        // These are `ecrecover`, SHA-256, the identity, and an account without code.
        let callee = self.out.pick(&["1", "2", "4", "0xdead"]);
        let areas = format!("{input}, {}, {output}, {output_size:#x}", input_size.text());
        let call = if self.out.one_in(3) {
            format!("call(gas(), {callee}, 0, {areas})")
        } else {
            format!("staticcall(gas(), {callee}, {areas})")
        };
        let last_word = self.add_offset(&output, output_size - 0x20);
        format!("pop({call}) {}", mix(&format!("mload({last_word})")))
    }

    fn hash_area(&mut self, wrapper: &mut Wrapper) -> String {
        let (start, size) = self.sole_area(wrapper);
        mix(&format!("keccak256({start}, {})", size.text()))
    }

    fn log_area(&mut self, wrapper: &mut Wrapper) -> String {
        let (start, size) = self.sole_area(wrapper);
        format!("log1({start}, {}, {})", size.text(), self.yul_word())
    }

    /// Loops over an area by bytes or by words, to read it, to overwrite it or to copy it to
    /// another.
    fn loop_over_area(&mut self, wrapper: &mut Wrapper) -> String {
        let (source, size) = self.source_area(wrapper);
        let source = self.bind(wrapper, &source);
        // An area that may lie in scratch memory must not be overrun.
        let may_overrun = !matches!(size, Size::Constant(0..=0x40));
        let is_whole_words = matches!(size, Size::Constant(size) if size % 0x20 == 0);
        let step = if is_whole_words || (may_overrun && self.breaks_rule()) {
            0x20
        } else {
            1
        };

        // The loop's variable is either an offset or an address.
        let counts_offsets = self.out.one_in(2);
        let first;
        let end;
        let cursor;
        let offset;
        if counts_offsets {
            first = "0";
            end = size.text();
            cursor = format!("add({source}, i)");
            offset = "i".to_owned();
        } else {
            first = &source;
            end = format!("add({source}, {})", size.text());
            cursor = "i".to_owned();
            offset = format!("sub(i, {source})");
        }
        let end = self.bind(wrapper, &end);
        let condition = if may_overrun && self.breaks_rule() {
            format!("iszero(gt(i, {end}))")
        } else {
            format!("lt(i, {end})")
        };
        let header = format!("for {{ let i := {first} }} {condition} {{ i := add(i, {step}) }}");

        let (element, store) = if step == 1 {
            (format!("byte(0, mload({cursor}))"), "mstore8")
        } else {
            (format!("mload({cursor})"), "mstore")
        };
        let body = match self.out.below(4) {
            0 => mix(&element),
            1 => format!("{store}({cursor}, {})", self.yul_word()),
            _ => {
                let target = self.area(wrapper, &size, Access::Write);
                let target = if self.out.one_in(2) {
                    let distance = self.bind(wrapper, &format!("sub({target}, {source})"));
                    format!("add({cursor}, {distance})")
                } else {
                    format!("add({}, {offset})", self.bind(wrapper, &target))
                };
                format!("{store}({target}, {element})")
            }
        };
        format!("{header} {{ {body} }}")
    }

    /// For some inputs, ends the call with an area as its data.
    fn exit(&mut self, wrapper: &mut Wrapper) -> String {
        let opcode = self.out.pick(&["return", "revert"]);
        let exit = if self.out.one_in(4) {
            format!("returndatacopy(0, 0, returndatasize()) {opcode}(0, returndatasize())")
        } else {
            let (start, size) = self.sole_area(wrapper);
            format!("{opcode}({start}, {})", size.text())
        };
        format!("if eq(mod(calldataload(36), 3), 1) {{ {exit} }}")
    }

    fn move_free_pointer(&mut self, wrapper: &mut Wrapper) -> String {
        if self.policy == AccessPolicy::Arbitrary && self.out.one_in(2) {
            let address = self.arbitrary_address();
            return self.set_free_pointer(&address);
        }
        let free_pointer = self.free_pointer();
        let start = self.bind(wrapper, &free_pointer);
        let distance = self.out.pick(&[1, 0x20, 0x20, 0x20, 0x40]);
        let mut end = self.add_offset(&start, distance);
        if self.out.one_in(6) {
            end = format!("and(add({end}, 0x1f), not(0x1f))");
        }
        let mut statements = vec![
            format!("mstore({start}, {})", self.yul_word()),
            self.set_free_pointer(&end),
        ];
        // An array that was the last object to be allocated grows into the new space.
        if self.breaks_rule() {
            statements.push(self.grow_array());
        }
        statements.join(" ")
    }

    /// Increases the length of some dynamic array, without allocating anything for it.
    fn grow_array(&mut self) -> String {
        let Some(variable) = self.pick_variable(|variable| variable.shape.size().is_none()) else {
            return String::new();
        };
        let object = self.address(&variable);
        let growth = if variable.shape == Shape::Words {
            1
        } else {
            self.out.pick(&[1, 0x20])
        };
        format!("mstore({object}, add(mload({object}), {growth}))")
    }

    /// Shortens a dynamic array. If the program breaks the rule here, it may lengthen it.
    fn set_length(&mut self, wrapper: &mut Wrapper) -> String {
        let Some(variable) = self.pick_variable(|variable| variable.shape.size().is_none()) else {
            return self.load(wrapper);
        };
        let object = self.address(&variable);
        let length = self.out.pick(&[0, 1, 2, 3, 33]);
        match (self.breaks_rule(), self.out.one_in(2)) {
            (true, true) => self.grow_array(),
            (true, false) => format!("mstore({object}, {length})"),
            (false, true) => {
                format!("if gt(mload({object}), {length}) {{ mstore({object}, {length}) }}")
            }
            (false, false) => format!("mstore({object}, div(mload({object}), 2))"),
        }
    }

    /// Makes a variable point to another object, to a part of one, or to no object at all.
    fn redirect(&mut self, wrapper: &mut Wrapper) -> String {
        let Some(target) = self.pick_variable(|_| true) else {
            return self.load(wrapper);
        };
        if self.breaks_rule() {
            let address = self.arbitrary_address();
            return self.set_address(&target, &address);
        }
        let fits = |shape: Shape| match (shape.size(), target.shape.size()) {
            (Some(available), Some(needed)) => needed <= available,
            _ => {
                shape == target.shape
                    || (shape == Shape::Words
                        && target.shape == Shape::Bytes
                        && self.may_leave_bounds())
            }
        };
        let mut sources = self.frame.variables.clone();
        sources.retain(|source| fits(source.shape));
        let source = self.out.pick(&sources);

        let is_in_memory = |holder| matches!(holder, Holder::References | Holder::Numbers);
        if is_in_memory(source.holder) && is_in_memory(target.holder) && self.out.one_in(2) {
            let from = self.pointer_word(&source);
            let to = self.pointer_word(&target);
            // The identity precompile cannot copy this word, since the address would show in an
            // outgoing call.
            return if self.has_cancun() {
                format!("mcopy({to}, {from}, 0x20)")
            } else {
                format!("mstore({to}, mload({from}))")
            };
        }
        let slack = source.shape.size().unwrap_or(0) - target.shape.size().unwrap_or(0);
        let object = self.address(&source);
        let offset = self.out.pick(&[0, slack]);
        let address = self.add_offset(&object, offset);
        self.set_address(&target, &address)
    }

    fn allocate_for_variable(&mut self, wrapper: &mut Wrapper) -> String {
        let Some(target) = self.pick_variable(|_| true) else {
            return self.load(wrapper);
        };
        let allocation = self.allocation(target.shape, "h");
        format!(
            "let fresh {allocation} {}",
            self.set_address(&target, "fresh")
        )
    }

    /// Calls a new function that allocates an object in assembly, and returns it as the given type.
    pub(super) fn call_allocator(&mut self, shape: Shape, result_type: &str) -> String {
        let name = self.out.fresh_name("allocate");
        let opening = self.assembly_opening();
        let allocation = self.allocation(shape, "x");
        self.member(format!(
            "function {name}(uint256 x) internal pure returns ({result_type} fresh) \
             {{ {opening} {allocation} }} }}"
        ));
        format!("{name}({})", self.word())
    }

    /// Statements that leave the address of a new object in `fresh`. Its content is derived from
    /// `seed`.
    fn allocation(&mut self, shape: Shape, seed: &str) -> String {
        let mut words = Vec::new();
        match shape {
            Shape::Bytes => words.push(self.out.pick(&[33, 40, 64]).to_string()),
            Shape::Words => words.push("2".to_owned()),
            _ => {}
        }
        let size = shape.size().unwrap_or(0x60);
        while words.len() < size / 0x20 {
            words.push(format!("xor({seed}, {})", self.literal()));
        }
        // The last word may be left as it was, or may be left outside the allocation.
        if self.breaks_rule() {
            words.pop();
        }
        let reserved = if self.breaks_rule() {
            size - 0x20
        } else {
            size
        };

        let mut statements = vec![format!("fresh := {}", self.free_pointer())];
        for (index, word) in words.iter().enumerate() {
            statements.push(format!(
                "mstore({}, {word})",
                self.add_offset("fresh", 0x20 * index)
            ));
        }
        let end = self.add_offset("fresh", reserved);
        let position = self.out.pick(&[1, statements.len()]);
        statements.insert(position, self.set_free_pointer(&end));
        statements.join(" ")
    }
}
