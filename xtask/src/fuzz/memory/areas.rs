//! The grammar of addresses: the ranges of memory that assembly works on, and the ways to spell them.

use super::variables::{Shape, Variable};
use super::{Conduct, Generator};

/// The size of an area, in bytes.
#[derive(Clone)]
pub(super) enum Size {
    Constant(usize),
    /// A Yul expression.
    Computed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// The operation may read any byte of the area.
    Read,
    /// It reads at most what it has written.
    Write,
}

/// What must surround an operation so that its areas can be used.
#[derive(Default)]
pub(super) struct Context {
    /// The operation is skipped unless all of these hold.
    guards: Vec<String>,
    before: Vec<String>,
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

impl Context {
    pub(super) fn around(self, operation: &str) -> String {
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

    pub(super) fn plus(&mut self, address: &str, offset: usize) -> String {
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

    /// Gives a name to a value, before the operation.
    pub(super) fn bind(&mut self, context: &mut Context, value: &str) -> String {
        let name = self.out.name("p");
        context.before.push(format!("let {name} := {value}"));
        name
    }

    /// The start of an area of the given size.
    pub(super) fn area(&mut self, context: &mut Context, size: &Size, access: Access) -> String {
        let variable = self.variable(|variable| match (variable.shape.size(), size) {
            (Some(available), Size::Constant(needed)) => *needed <= available,
            _ => true,
        });
        let start = match (self.out.below(10), variable, size) {
            (0..=2, _, _) if self.conduct == Conduct::Wild => self.wild_address(),
            (0..=6, Some(variable), _) => self.within_object(context, &variable, size),
            (7, _, &Size::Constant(size)) if size <= 0x40 => {
                return self.within_scratch(context, size, access);
            }
            _ => self.past_free_pointer(context, size, access),
        };
        match self.choose_index("route", &[2, 2, 5]) {
            0 => self.by_difference(context, &start),
            1 => self.bind(context, &start),
            _ => start,
        }
    }

    /// An area for an operation that has no other, and that only reads. It may borrow words and put them back.
    pub(super) fn sole_area(&mut self, context: &mut Context) -> (String, Size) {
        match (
            self.out.below(8),
            self.variable(|variable| variable.shape == Shape::Bytes),
        ) {
            (0, _) => {
                let size = self.out.pick(&[0x54, 0x60, 0x80]);
                let free_pointer = self.free_pointer();
                let saved = self.bind(context, &free_pointer);
                self.fill(context, "0", size);
                context.after.push(self.set_free_pointer(&saved));
                if size > 0x60 {
                    context.after.push("mstore(0x60, 0)".to_owned());
                }
                ("0".to_owned(), Size::Constant(size))
            }
            (1, Some(variable)) => {
                let object = self.address(&variable);
                let object = self.bind(context, &object);
                let length = self.bind(context, &format!("mload({object})"));
                context
                    .before
                    .push(format!("mstore({object}, {})", self.yul_word()));
                if !self.misses() {
                    context.after.push(format!("mstore({object}, {length})"));
                }
                (
                    format!("add({object}, 0x1c)"),
                    Size::Computed(format!("add({length}, 4)")),
                )
            }
            _ => self.source_area(context),
        }
    }

    /// An area to read, with a size of its own choice: often all of an object's content.
    pub(super) fn source_area(&mut self, context: &mut Context) -> (String, Size) {
        let Some(variable) = self.variable(|_| true).filter(|_| self.out.one_in(2)) else {
            let size = Size::Constant(
                self.out
                    .pick(&[0, 1, 0x14, 0x20, 0x20, 0x24, 0x40, 0x40, 0x60, 0x80]),
            );
            return (self.area(context, &size, Access::Read), size);
        };
        let object = self.address(&variable);
        let excess = if self.misses() {
            self.out.pick(&[1, 0x20])
        } else {
            0
        };
        if let Some(size) = variable.shape.size() {
            return (object, Size::Constant(size + excess));
        }
        let size = self.content_size(&object, variable.shape);
        (
            self.plus(&object, 0x20),
            Size::Computed(self.plus(&size, excess)),
        )
    }

    /// All of an object as assembly sees it, with its length word and perhaps its padding: a start and a size.
    pub(super) fn whole_object(&mut self, variable: &Variable) -> (String, String) {
        let object = self.address(variable);
        let size = match variable.shape.size() {
            Some(size) => self.constant(size),
            None => format!("add({}, 0x20)", self.content_size(&object, variable.shape)),
        };
        (object, size)
    }

    /// The bytes that follow an object's length word. They may include the padding if no address can lie there.
    fn content_size(&mut self, object: &str, shape: Shape) -> String {
        if shape == Shape::Words {
            format!("mul(mload({object}), 0x20)")
        } else if !self.stores_addresses && !self.out.one_in(3) {
            format!("and(add(mload({object}), 0x1f), not(0x1f))")
        } else {
            format!("mload({object})")
        }
    }

    fn within_object(&mut self, context: &mut Context, variable: &Variable, size: &Size) -> String {
        let object = self.address(variable);
        let misses = self.misses();
        if let (Some(available), &Size::Constant(needed)) = (variable.shape.size(), size) {
            let slack = available - needed;
            if misses && self.has_fixed_heap && self.out.one_in(4) {
                return format!("sub({object}, {})", self.constant(0x20));
            }
            if slack >= 0x20 && self.out.one_in(4) {
                let positions = slack / 0x20 + 1 + usize::from(misses);
                return format!("add({object}, mul(mod(calldataload(4), {positions}), 0x20))");
            }
            let offset = if misses {
                slack + self.out.pick(&[1, 0x20, 0x20, 0x40])
            } else if self.out.one_in(6) {
                self.out.below(slack + 1)
            } else {
                0x20 * self.out.below(slack / 0x20 + 1)
            };
            return self.plus(&object, offset);
        }

        let (header, available) = match variable.shape.size() {
            Some(available) => (0, format!("{available:#x}")),
            None => (0x20, self.content_size(&object, variable.shape)),
        };
        let size = size.text();
        if misses && self.out.one_in(2) {
            // The area starts where the object ends.
            return format!("add({}, {available})", self.plus(&object, header));
        }
        let offset = self.out.pick(&[0, 0, 0, 1, 0x20]);
        if !misses {
            let end = self.plus(&size, offset);
            context
                .guards
                .push(format!("iszero(gt({end}, {available}))"));
        }
        self.plus(&object, header + offset)
    }

    fn within_scratch(&mut self, context: &mut Context, size: usize, access: Access) -> String {
        if access == Access::Read {
            self.fill(context, "0", 0x40);
        }
        let start = self.out.pick(&[0, 0x40 - size]);
        self.constant(start)
    }

    fn past_free_pointer(&mut self, context: &mut Context, size: &Size, access: Access) -> String {
        let free_pointer = self.free_pointer();
        let offset = self.out.pick(&[0, 0, 0, 4, 0x20, 0x80]);
        let start = self.plus(&free_pointer, offset);
        if access == Access::Write {
            return start;
        }
        let start = self.bind(context, &start);
        match (self.misses(), size) {
            (false, &Size::Constant(size)) => self.fill(context, &start, size),
            (false, Size::Computed(size)) => context
                .before
                .push(format!("calldatacopy({start}, 4, {size})")),
            (true, &Size::Constant(size)) => self.fill(context, &start, size.saturating_sub(0x20)),
            (true, Size::Computed(_)) => {}
        }
        start
    }

    /// Writes the words that cover `size` bytes, before the operation.
    fn fill(&mut self, context: &mut Context, start: &str, size: usize) {
        for offset in (0..size).step_by(0x20) {
            let address = if start == "0" {
                self.constant(offset)
            } else {
                self.plus(start, offset)
            };
            context
                .before
                .push(format!("mstore({address}, {})", self.yul_word()));
        }
    }

    /// Some address in the heap, or past it.
    pub(super) fn wild_address(&mut self) -> String {
        let offset = self
            .out
            .pick(&[0, 0, 1, 0x1f, 0x20, 0x20, 0x40, 0x60, 0x80, 0xc0]);
        match (self.out.below(4), self.variable(|_| true)) {
            (0, _) if self.has_fixed_heap => self.constant(0x80 + offset),
            (1 | 2, Some(variable)) => {
                // An empty array may be the zero slot, which lies before the heap.
                let header = if variable.shape.size().is_some() {
                    0
                } else {
                    0x20
                };
                let object = self.address(&variable);
                self.plus(&object, header + offset)
            }
            _ => {
                let base = self
                    .frame
                    .checkpoints
                    .last()
                    .cloned()
                    .unwrap_or_else(|| self.free_pointer());
                self.plus(&base, offset)
            }
        }
    }

    /// Reaches an address from another object, or from the free pointer, by adding the distance between them.
    fn by_difference(&mut self, context: &mut Context, address: &str) -> String {
        let origin = match self.variable(|variable| !address.contains(&variable.name)) {
            Some(variable) => self.address(&variable),
            None => self.free_pointer(),
        };
        let origin = self.bind(context, &origin);
        // The same offset applies on both sides, as when one object is copied to another.
        let offset = self.out.pick(&[0, 0x20, 0x20, 0x40]);
        let distance = self.bind(
            context,
            &format!("sub(sub({address}, {offset:#x}), {origin})"),
        );
        format!("add({}, {distance})", self.plus(&origin, offset))
    }
}
