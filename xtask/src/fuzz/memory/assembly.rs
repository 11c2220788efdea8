//! The grammar of operations: what assembly does to the areas that [`super::areas`] gives it.

use super::areas::{Access, Context, Size};
use super::objects::LENGTHS;
use super::variables::{Holder, Shape, Variable};
use super::{Conduct, Generator};

/// Writes one operation, and notes in the context what must surround it.
type Operation = fn(&mut Generator, &mut Context) -> String;

/// Adds a word to the checksum.
fn mix(word: &str) -> String {
    format!("h := add(mul(h, 31), {word})")
}

impl Generator {
    pub(super) fn assembly_opening(&mut self) -> &'static str {
        if self.marks_every_block || self.out.one_in(3) {
            "assembly (\"memory-safe\") {"
        } else {
            "assembly {"
        }
    }

    pub(super) fn assembly(&mut self) {
        let opening = self.assembly_opening();
        self.line(opening);
        let retains = usize::from(!self.frame.is_temporary);
        let operations: [(usize, Operation); _] = [
            (8, Self::load),
            (6, Self::store),
            (2, Self::store_byte),
            (4, Self::copy),
            (4, Self::call),
            (3, Self::hash_area),
            (2, Self::log_area),
            (6, Self::traverse),
            (1, Self::exit),
            (3, Self::move_free_pointer),
            (3, Self::set_length),
            (3 * retains, Self::redirect),
            (2 * retains, Self::allocate_for_variable),
        ];
        for _ in 0..self.out.pick(&[1, 1, 2, 3]) {
            let mut context = Context::default();
            let operation = self.choose("operation", &operations)(self, &mut context);
            self.line(context.around(&operation));
        }
        self.line("}");
    }

    /// Reads all the bytes of an object, also those that its type hides.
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

    fn load(&mut self, context: &mut Context) -> String {
        let address = self.area(context, &Size::Constant(0x20), Access::Read);
        if self.out.one_in(8) {
            let name = self.out.name("read");
            return format!(
                "function {name}(at) -> word {{ word := mload(at) }} {}",
                mix(&format!("{name}({address})"))
            );
        }
        mix(&format!("mload({address})"))
    }

    fn store(&mut self, context: &mut Context) -> String {
        let address = self.area(context, &Size::Constant(0x20), Access::Write);
        format!("mstore({address}, {})", self.yul_word())
    }

    fn store_byte(&mut self, context: &mut Context) -> String {
        let address = self.area(context, &Size::Constant(1), Access::Write);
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

    fn copy(&mut self, context: &mut Context) -> String {
        if self.out.one_in(2) {
            let (source, size) = self.source_area(context);
            let target = self.area(context, &size, Access::Write);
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
        let target = self.area(context, &size, Access::Write);
        format!("{opcode}({target}, {source}, {})", size.text())
    }

    /// Calls an account that writes all of the output area, some of it or none, and then reads that area.
    fn call(&mut self, context: &mut Context) -> String {
        let (input, input_size) = self.source_area(context);
        let output_size = self.out.pick(&[0x20, 0x20, 0x40]);
        let output = self.area(context, &Size::Constant(output_size), Access::Read);
        let output = self.bind(context, &output);
        // These are `ecrecover`, SHA-256, the identity, and an account without code.
        let callee = self.out.pick(&["1", "2", "4", "0xdead"]);
        let areas = format!("{input}, {}, {output}, {output_size:#x}", input_size.text());
        let call = if self.out.one_in(3) {
            format!("call(gas(), {callee}, 0, {areas})")
        } else {
            format!("staticcall(gas(), {callee}, {areas})")
        };
        let last_word = self.plus(&output, output_size - 0x20);
        format!("pop({call}) {}", mix(&format!("mload({last_word})")))
    }

    fn hash_area(&mut self, context: &mut Context) -> String {
        let (start, size) = self.sole_area(context);
        mix(&format!("keccak256({start}, {})", size.text()))
    }

    fn log_area(&mut self, context: &mut Context) -> String {
        let (start, size) = self.sole_area(context);
        format!("log1({start}, {}, {})", size.text(), self.yul_word())
    }

    /// Loops over an area by bytes or by words, to read it, to overwrite it or to copy it to another.
    fn traverse(&mut self, context: &mut Context) -> String {
        let (source, size) = self.source_area(context);
        let source = self.bind(context, &source);
        // An area that may lie in scratch memory must not be overrun.
        let may_overrun = !matches!(size, Size::Constant(0..=0x40));
        let is_whole_words = matches!(size, Size::Constant(size) if size % 0x20 == 0);
        let step = if is_whole_words || (may_overrun && self.misses()) {
            0x20
        } else {
            1
        };

        // The loop's variable is either an offset or an address.
        let counts_offsets = self.out.one_in(2);
        let first = if counts_offsets { "0" } else { &source };
        let end = if counts_offsets {
            size.text()
        } else {
            format!("add({source}, {})", size.text())
        };
        let end = self.bind(context, &end);
        let cursor = if counts_offsets {
            format!("add({source}, i)")
        } else {
            "i".to_owned()
        };
        let offset = if counts_offsets {
            "i".to_owned()
        } else {
            format!("sub(i, {source})")
        };
        let condition = if may_overrun && self.misses() {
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
                let target = self.area(context, &size, Access::Write);
                let target = if self.out.one_in(2) {
                    format!(
                        "add({cursor}, {})",
                        self.bind(context, &format!("sub({target}, {source})"))
                    )
                } else {
                    format!("add({}, {offset})", self.bind(context, &target))
                };
                format!("{store}({target}, {element})")
            }
        };
        format!("{header} {{ {body} }}")
    }

    /// Ends some of the calls with an area as their data.
    fn exit(&mut self, context: &mut Context) -> String {
        let opcode = self.out.pick(&["return", "revert"]);
        let exit = if self.out.one_in(4) {
            format!("returndatacopy(0, 0, returndatasize()) {opcode}(0, returndatasize())")
        } else {
            let (start, size) = self.sole_area(context);
            format!("{opcode}({start}, {})", size.text())
        };
        format!("if eq(mod(calldataload(36), 3), 1) {{ {exit} }}")
    }

    fn move_free_pointer(&mut self, context: &mut Context) -> String {
        if self.conduct == Conduct::Wild && self.out.one_in(2) {
            let address = self.wild_address();
            return self.set_free_pointer(&address);
        }
        let free_pointer = self.free_pointer();
        let start = self.bind(context, &free_pointer);
        let distance = self.out.pick(&[1, 0x20, 0x20, 0x20, 0x40]);
        let mut end = self.plus(&start, distance);
        if self.out.one_in(6) {
            end = format!("and(add({end}, 0x1f), not(0x1f))");
        }
        let mut statements = vec![
            format!("mstore({start}, {})", self.yul_word()),
            self.set_free_pointer(&end),
        ];
        // An array that was the last object to be allocated grows into the new space.
        if self.misses() {
            statements.push(self.grow());
        }
        statements.join(" ")
    }

    fn grow(&mut self) -> String {
        let Some(variable) = self.variable(|variable| variable.shape.size().is_none()) else {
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

    fn set_length(&mut self, context: &mut Context) -> String {
        let Some(variable) = self.variable(|variable| variable.shape.size().is_none()) else {
            return self.load(context);
        };
        let object = self.address(&variable);
        let length = self.out.pick(&[0, 1, 2, 3, 33]);
        match (self.misses(), self.out.one_in(2)) {
            (true, true) => self.grow(),
            (true, false) => format!("mstore({object}, {length})"),
            (false, true) => {
                format!("if gt(mload({object}), {length}) {{ mstore({object}, {length}) }}")
            }
            (false, false) => format!("mstore({object}, div(mload({object}), 2))"),
        }
    }

    /// Makes a variable or a pointer word lead to another object, to a part of one, or to no object at all.
    fn redirect(&mut self, context: &mut Context) -> String {
        let Some(target) = self.variable(|_| true) else {
            return self.load(context);
        };
        if self.misses() {
            let address = self.wild_address();
            return self.set_address(&target, &address);
        }
        let fits = |shape: Shape| match (shape.size(), target.shape.size()) {
            (Some(available), Some(needed)) => needed <= available,
            _ => {
                shape == target.shape
                    || (shape == Shape::Words && target.shape == Shape::Bytes && self.strays())
            }
        };
        let mut sources = self.frame.variables.clone();
        sources.retain(|source| fits(source.shape));
        let source = self.out.pick(&sources);

        let is_in_memory = |holder| matches!(holder, Holder::References | Holder::Numbers);
        if is_in_memory(source.holder) && is_in_memory(target.holder) && self.out.one_in(2) {
            let from = self.pointer_word(&source);
            let to = self.pointer_word(&target);
            // The identity precompile cannot copy this word, since the address would show in an outgoing call.
            return if self.has_cancun() {
                format!("mcopy({to}, {from}, 0x20)")
            } else {
                format!("mstore({to}, mload({from}))")
            };
        }
        let slack = source.shape.size().unwrap_or(0) - target.shape.size().unwrap_or(0);
        let object = self.address(&source);
        let offset = self.out.pick(&[0, slack]);
        let address = self.plus(&object, offset);
        self.set_address(&target, &address)
    }

    fn allocate_for_variable(&mut self, context: &mut Context) -> String {
        let Some(target) = self.variable(|_| true) else {
            return self.load(context);
        };
        let allocation = self.allocation(target.shape, "h");
        format!(
            "let fresh {allocation} {}",
            self.set_address(&target, "fresh")
        )
    }

    /// Calls a new function that allocates an object in assembly, and returns it as the given type.
    pub(super) fn call_allocator(&mut self, shape: Shape, result_type: &str) -> String {
        let name = self.out.name("allocate");
        let opening = self.assembly_opening();
        let allocation = self.allocation(shape, "x");
        self.member(format!(
            "function {name}(uint256 x) internal pure returns ({result_type} fresh) {{ {opening} {allocation} }} }}"
        ));
        format!("{name}({})", self.word())
    }

    /// Statements that leave the address of a new object in `fresh`. Its content is derived from `seed`.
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
        if self.misses() {
            words.pop();
        }
        let reserved = if self.misses() { size - 0x20 } else { size };

        let mut statements = vec![format!("fresh := {}", self.free_pointer())];
        for (index, word) in words.iter().enumerate() {
            statements.push(format!(
                "mstore({}, {word})",
                self.plus("fresh", 0x20 * index)
            ));
        }
        let end = self.plus("fresh", reserved);
        let position = self.out.pick(&[1, statements.len()]);
        statements.insert(position, self.set_free_pointer(&end));
        statements.join(" ")
    }
}
