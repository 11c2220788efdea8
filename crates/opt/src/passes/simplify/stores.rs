//! Loads, stores and allocation: a load of what is known is that value, and a store of it is nothing.

use ferrosol_ir::{Inst, Op, Opcode, U256, Value, Values};
use ferrosol_target::keccak256;

use super::Simplifier;
use crate::analysis::memory::Region;

/// The longest memory that is hashed at compile time.
const MAX_HASHED_BYTES: u32 = 256;

impl Simplifier<'_> {
    fn word_region(&self, address: Value) -> Region {
        Region::word(self.function, address, self.known.is_heap_pointer(address))
    }

    /// The result of an operation that reads some state and changes none.
    pub(super) fn load(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        match op {
            Op::Evm(Opcode::MLoad) => self.load_word(self.word_region(args[0]), op, args, original),
            Op::Evm(Opcode::Keccak256) => self.hash(args, original),
            Op::Evm(Opcode::Balance)
                if self.context.settings.evm_version.has(Opcode::SelfBalance)
                    && self
                        .function
                        .definition(args[0])
                        .is_some_and(|inst| inst.op == Op::Evm(Opcode::Address)) =>
            {
                self.load(Opcode::SelfBalance.into(), Values::new(), original)
            }
            Op::Evm(opcode) => {
                let operand = args.first().copied();
                if let Some(value) = self.state.result_of(opcode, operand) {
                    return self.current(value);
                }
                let value = self.place_value(op, args, original);
                self.state.set_result(opcode, operand, value);
                value
            }
            _ => self.load_word(Region::free_pointer(), op, args, original),
        }
    }

    fn load_word(&mut self, region: Region, op: Op, args: Values, original: Option<Inst>) -> Value {
        if let Some(value) = region.start.and_then(|start| self.state.word_at(start)) {
            return self.current(value);
        }
        let value = self.place_value(op, args, original);
        self.state.set_word(region, value);
        value
    }

    fn hash(&mut self, args: Values, original: Option<Inst>) -> Value {
        let op = Op::Evm(Opcode::Keccak256);
        let Some((length, words)) = self
            .known_words(args[0], args[1])
            .filter(|_| !self.function.is_measured())
        else {
            return self.place_value(op, args, original);
        };
        let constant = |&word: &Value| self.function.as_constant(word).map(U256::to_be_bytes::<32>);
        if let Some(content) = words.iter().map(constant).collect::<Option<Vec<_>>>() {
            return self.function.constant(U256::from_be_bytes(keccak256(
                &content.as_flattened()[..length as usize],
            )));
        }
        let mut content = words;
        content.push(args[1]);
        if let Some(earlier) = self.find_number(op, &content) {
            return self.function.insts[earlier].result();
        }
        let inst = self.place(op, args, original);
        self.set_number(op, &content, inst);
        self.function.insts[inst].result()
    }

    /// The length of a range of memory and the words that cover it, if all are known.
    fn known_words(&self, start: Value, length: Value) -> Option<(u32, Values)> {
        let length = u32::try_from(self.function.as_constant(length)?)
            .ok()
            .filter(|&n| n <= MAX_HASHED_BYTES)?;
        let start = self.word_region(start).start?;
        let words = (0..length)
            .step_by(32)
            .map(|offset| self.state.word_at(start.plus(offset)));
        Some((length, words.collect::<Option<_>>()?))
    }

    pub(super) fn store(&mut self, op: Op, args: Values, original: Option<Inst>) {
        let place = args[0];
        let value = args[1];
        if op == Op::Evm(Opcode::MStore) {
            let region = self.word_region(place);
            if region.start.and_then(|start| self.state.word_at(start)) != Some(value) {
                self.place(op, args, original);
                self.state.set_word(region, value);
            }
            return;
        }
        // A store of the value already there stays: it is what fails in a static call.
        let load = if op == Op::Evm(Opcode::SStore) {
            Opcode::SLoad
        } else {
            Opcode::TLoad
        };
        self.place(op, args, original);
        self.state.set_result(load, Some(place), value);
    }

    pub(super) fn allocate(&mut self, size: Value) -> Value {
        let start = self.build(Op::FreePointer, &[]);
        let args = [
            self.function.constant(U256::from(Op::FREE_POINTER)),
            self.build(Opcode::Add, &[start, size]),
        ];
        self.store(Opcode::MStore.into(), Values::from_slice(&args), None);
        start
    }

    /// Whether the operation is a copy of no bytes that cannot fail.
    pub(super) fn copies_nothing(&self, op: Op, args: &[Value]) -> bool {
        matches!(
            op,
            Op::Evm(Opcode::CallDataCopy | Opcode::CodeCopy | Opcode::MCopy)
        ) && self
            .function
            .as_constant(args[2])
            .is_some_and(U256::is_zero)
    }
}
