//! The areas of memory that assembly works on, and the many ways to write their addresses.
//!
//! An area is within an object, in scratch memory, past the free pointer, or anywhere in the heap.
//! The same address is written in different ways, to test how well the optimizer sees through them.

use super::variables::{Shape, Variable};
use super::{AccessPolicy, Generator};

/// The size of an area, in bytes.
#[derive(Clone)]
pub(super) enum Size {
    Constant(usize),
    /// A Yul expression.
    Computed(String),
}

/// What an operation does to an area.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// The operation may read any byte of the area.
    Read,
    /// The operation reads only what it has written itself.
    Write,
}

/// The code that must surround an operation so that its areas can be used.
#[derive(Default)]
pub(super) struct Wrapper {
    /// The operation is skipped unless all of these hold.
    guards: Vec<String>,
    /// Statements that run before the operation.
    before: Vec<String>,
    /// Statements that run after it.
    after: Vec<String>,
}

impl Size {
    pub(super) fn text(&self) -> String {
        match self {
            Size::Constant(size) => format!("{size:#x}"),
            Size::Computed(size) => size.clone(),
        }
    }
}

impl Wrapper {
    /// Puts the wrapper around the operation, all on one line.
    pub(super) fn wrap(self, operation: &str) -> String {
        let statements = [self.before, vec![operation.to_owned()], self.after].concat();
        let mut text = format!("{{ {} }}", statements.join(" "));
        for (index, guard) in self.guards.iter().enumerate() {
            text = if index == 0 {
                format!("if {guard} {text}")
            } else {
                format!("if {guard} {{ {text} }}")
            };
        }
        text
    }
}

impl Generator {
    /// Spells a number as a literal, as a named constant or as a computation.
    pub(super) fn constant(&mut self, value: usize) -> String {
        match self.choose_index("constant", &[6, 2, 1, 30]) {
            0 => {
                self.global(format!("uint256 constant K{value} = {value:#x};"));
                format!("K{value}")
            }
            1 => format!("add({:#x}, {:#x})", value / 2, value - value / 2),
            // No compiler can know that the calldata is short.
            2 => format!("add({value:#x}, gt(calldatasize(), 0xffff))"),
            _ => format!("{value:#x}"),
        }
    }

    /// Adds a constant to an address, in one of several ways.
    pub(super) fn add_offset(&mut self, address: &str, offset: usize) -> String {
        if offset == 0 {
            return address.to_owned();
        }
        let offset = self.constant(offset);
        match self.out.below(12) {
            0 | 1 => format!("add({offset}, {address})"),
            2 => format!("sub(add({address}, add({offset}, 0x20)), 0x20)"),
            _ => format!("add({address}, {offset})"),
        }
    }

    pub(super) fn free_pointer(&mut self) -> String {
        format!("mload({})", self.constant(0x40))
    }

    pub(super) fn set_free_pointer(&mut self, address: &str) -> String {
        format!("mstore({}, {address})", self.constant(0x40))
    }

    /// Declares a variable with this value before the operation, and returns its name.
    pub(super) fn bind(&mut self, wrapper: &mut Wrapper, value: &str) -> String {
        let name = self.out.fresh_name("p");
        wrapper.before.push(format!("let {name} := {value}"));
        name
    }

    /// Chooses an area of the given size, and returns its start.
    pub(super) fn area(&mut self, wrapper: &mut Wrapper, size: &Size, access: Access) -> String {
        let variable = self.pick_variable(|variable| match (variable.shape.size(), size) {
            (Some(available), Size::Constant(needed)) => *needed <= available,
            _ => true,
        });
        let start = match (self.out.below(10), variable, size) {
            (0..=2, _, _) if self.policy == AccessPolicy::Arbitrary => self.arbitrary_address(),
            (0..=6, Some(variable), _) => self.within_object(wrapper, &variable, size),
            (7, _, &Size::Constant(size)) if size <= 0x40 => {
                return self.within_scratch(wrapper, size, access);
            }
            _ => self.past_free_pointer(wrapper, size, access),
        };
        match self.choose_index("route", &[2, 2, 5]) {
            0 => self.by_difference(wrapper, &start),
            1 => self.bind(wrapper, &start),
            _ => start,
        }
    }

    /// The start and the size of an area, for an operation that only reads and uses no other area.
    /// The area may borrow words that have another purpose, and restore them afterwards.
    pub(super) fn sole_area(&mut self, wrapper: &mut Wrapper) -> (String, Size) {
        let choice = self.out.below(8);
        let bytes = self.pick_variable(|variable| variable.shape == Shape::Bytes);
        match (choice, bytes) {
            (0, _) => self.borrow_reserved_words(wrapper),
            (1, Some(variable)) => self.borrow_length_word(wrapper, &variable),
            _ => self.source_area(wrapper),
        }
    }

    /// An area from address 0 that covers the free pointer, and perhaps the zero slot.
    fn borrow_reserved_words(&mut self, wrapper: &mut Wrapper) -> (String, Size) {
        let size = self.out.pick(&[0x54, 0x60, 0x80]);
        let free_pointer = self.free_pointer();
        let saved = self.bind(wrapper, &free_pointer);
        self.fill(wrapper, "0", size);
        wrapper.after.push(self.set_free_pointer(&saved));
        if size > 0x60 {
            wrapper.after.push("mstore(0x60, 0)".to_owned());
        }
        ("0".to_owned(), Size::Constant(size))
    }

    /// The content of a `bytes` object, after four bytes that overwrite the end of its length word.
    /// Libraries do this to put a selector before some data without a copy.
    fn borrow_length_word(&mut self, wrapper: &mut Wrapper, variable: &Variable) -> (String, Size) {
        let object = self.address(variable);
        let object = self.bind(wrapper, &object);
        let length = self.bind(wrapper, &format!("mload({object})"));
        let word = self.yul_word();
        wrapper.before.push(format!("mstore({object}, {word})"));
        if !self.breaks_rule() {
            wrapper.after.push(format!("mstore({object}, {length})"));
        }
        let size = Size::Computed(format!("add({length}, 4)"));
        (format!("add({object}, 0x1c)"), size)
    }

    /// The start and the size of an area to read. It is often all of an object's content.
    pub(super) fn source_area(&mut self, wrapper: &mut Wrapper) -> (String, Size) {
        if let Some(variable) = self.pick_variable(|_| true)
            && self.out.one_in(2)
        {
            return self.content_area(&variable);
        }
        let sizes = [0, 1, 0x14, 0x20, 0x20, 0x24, 0x40, 0x40, 0x60, 0x80];
        let size = Size::Constant(self.out.pick(&sizes));
        (self.area(wrapper, &size, Access::Read), size)
    }

    /// The start and the size of an object's content. The size may be slightly too large.
    fn content_area(&mut self, variable: &Variable) -> (String, Size) {
        let object = self.address(variable);
        let excess = if self.breaks_rule() {
            self.out.pick(&[1, 0x20])
        } else {
            0
        };
        if let Some(size) = variable.shape.size() {
            return (object, Size::Constant(size + excess));
        }
        let size = self.content_size(&object, variable.shape);
        (
            self.add_offset(&object, 0x20),
            Size::Computed(self.add_offset(&size, excess)),
        )
    }

    /// The start and the size of an object, with its length word and perhaps its padding.
    pub(super) fn whole_object(&mut self, variable: &Variable) -> (String, String) {
        let object = self.address(variable);
        let size = match variable.shape.size() {
            Some(size) => self.constant(size),
            None => format!("add({}, 0x20)", self.content_size(&object, variable.shape)),
        };
        (object, size)
    }

    /// The number of bytes after an object's length word. It may include the padding, if no address
    /// can be there.
    fn content_size(&mut self, object: &str, shape: Shape) -> String {
        if shape == Shape::Words {
            format!("mul(mload({object}), 0x20)")
        } else if !self.stores_addresses && !self.out.one_in(3) {
            format!("and(add(mload({object}), 0x1f), not(0x1f))")
        } else {
            format!("mload({object})")
        }
    }

    /// The start of an area within an object, or just outside it if the program breaks the rule
    /// here.
    fn within_object(&mut self, wrapper: &mut Wrapper, variable: &Variable, size: &Size) -> String {
        let object = self.address(variable);
        let is_out_of_bounds = self.breaks_rule();
        if let (Some(available), &Size::Constant(needed)) = (variable.shape.size(), size) {
            let slack = available - needed;
            if is_out_of_bounds && self.has_fixed_heap && self.out.one_in(4) {
                return format!("sub({object}, {})", self.constant(0x20));
            }
            if slack >= 0x20 && self.out.one_in(4) {
                let positions = slack / 0x20 + 1 + usize::from(is_out_of_bounds);
                return format!("add({object}, mul(mod(calldataload(4), {positions}), 0x20))");
            }
            let offset = if is_out_of_bounds {
                slack + self.out.pick(&[1, 0x20, 0x20, 0x40])
            } else if self.out.one_in(6) {
                self.out.below(slack + 1)
            } else {
                0x20 * self.out.below(slack / 0x20 + 1)
            };
            return self.add_offset(&object, offset);
        }

        let (header, available) = match variable.shape.size() {
            Some(available) => (0, format!("{available:#x}")),
            None => (0x20, self.content_size(&object, variable.shape)),
        };
        let size = size.text();
        if is_out_of_bounds && self.out.one_in(2) {
            // The area starts where the object ends.
            return format!("add({}, {available})", self.add_offset(&object, header));
        }
        let offset = self.out.pick(&[0, 0, 0, 1, 0x20]);
        if !is_out_of_bounds {
            let end = self.add_offset(&size, offset);
            wrapper
                .guards
                .push(format!("iszero(gt({end}, {available}))"));
        }
        self.add_offset(&object, header + offset)
    }

    fn within_scratch(&mut self, wrapper: &mut Wrapper, size: usize, access: Access) -> String {
        if access == Access::Read {
            self.fill(wrapper, "0", 0x40);
        }
        let start = self.out.pick(&[0, 0x40 - size]);
        self.constant(start)
    }

    /// The start of an area in memory that is not allocated. An area to read is written first,
    /// unless the program breaks the rule here.
    fn past_free_pointer(&mut self, wrapper: &mut Wrapper, size: &Size, access: Access) -> String {
        let free_pointer = self.free_pointer();
        let offset = self.out.pick(&[0, 0, 0, 4, 0x20, 0x80]);
        let start = self.add_offset(&free_pointer, offset);
        if access == Access::Write {
            return start;
        }
        let start = self.bind(wrapper, &start);
        match (self.breaks_rule(), size) {
            (false, &Size::Constant(size)) => self.fill(wrapper, &start, size),
            (false, Size::Computed(size)) => wrapper
                .before
                .push(format!("calldatacopy({start}, 4, {size})")),
            (true, &Size::Constant(size)) => self.fill(wrapper, &start, size.saturating_sub(0x20)),
            (true, Size::Computed(_)) => {}
        }
        start
    }

    /// Writes the words that cover `size` bytes, before the operation.
    fn fill(&mut self, wrapper: &mut Wrapper, start: &str, size: usize) {
        for offset in (0..size).step_by(0x20) {
            let address = if start == "0" {
                self.constant(offset)
            } else {
                self.add_offset(start, offset)
            };
            wrapper
                .before
                .push(format!("mstore({address}, {})", self.yul_word()));
        }
    }

    /// Some address in the heap, or past it.
    pub(super) fn arbitrary_address(&mut self) -> String {
        let offset = self
            .out
            .pick(&[0, 0, 1, 0x1f, 0x20, 0x20, 0x40, 0x60, 0x80, 0xc0]);
        match (self.out.below(4), self.pick_variable(|_| true)) {
            (0, _) if self.has_fixed_heap => self.constant(0x80 + offset),
            (1 | 2, Some(variable)) => {
                // An empty array may be the zero slot, which lies before the heap.
                let header = if variable.shape.size().is_some() {
                    0
                } else {
                    0x20
                };
                let object = self.address(&variable);
                self.add_offset(&object, header + offset)
            }
            _ => {
                let base = match self.frame.checkpoints.last() {
                    Some(checkpoint) => checkpoint.clone(),
                    None => self.free_pointer(),
                };
                self.add_offset(&base, offset)
            }
        }
    }

    /// Reaches an address from another object, or from the free pointer, by adding the distance
    /// between them.
    fn by_difference(&mut self, wrapper: &mut Wrapper, address: &str) -> String {
        let origin = match self.pick_variable(|variable| !address.contains(&variable.name)) {
            Some(variable) => self.address(&variable),
            None => self.free_pointer(),
        };
        let origin = self.bind(wrapper, &origin);
        // The same offset applies on both sides, as when one object is copied to another.
        let offset = self.out.pick(&[0, 0x20, 0x20, 0x40]);
        let distance = self.bind(
            wrapper,
            &format!("sub(sub({address}, {offset:#x}), {origin})"),
        );
        format!("add({}, {distance})", self.add_offset(&origin, offset))
    }
}
