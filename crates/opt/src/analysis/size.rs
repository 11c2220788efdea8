//! Estimates of the bytes and the gas that code will take, before the stack is laid out.

use ferrosol_ir::tuning::cost;
pub(crate) use ferrosol_ir::tuning::cost::{
    BRANCH_GAS, CALL_BYTES, CALL_GAS, FRAME_BYTES, JUMP_BYTES,
};
use ferrosol_ir::{Block, Function, InstData, Op, Opcode, Terminator, U256, Value};

/// The size of the push of an address.
const PUSH20_BYTES: f32 = 21.0;
/// The size of the push of a whole word.
const PUSH32_BYTES: f32 = 33.0;

/// The bytes of the shortest code that is likely to push a constant.
pub(crate) fn constant_bytes(word: U256) -> f32 {
    // The bytes that are left when the zero bytes at both ends are dropped.
    let significant_bytes = |word: U256| (word >> (word.trailing_zeros() & !7)).byte_len();
    let is_low_mask = word.count_ones() == word.bit_len();
    let computed_bytes = if is_low_mask {
        cost::MASK_CONSTANT_BYTES
    } else {
        significant_bytes(word).min(significant_bytes(!word)) + cost::SHIFT_CONSTANT_BYTES
    };
    // The push's own opcode comes on top of either.
    (1 + word.byte_len().min(computed_bytes)) as f32
}

/// The bytes that bring some operands to the top of the stack.
fn operands_bytes(function: &Function, operands: impl Iterator<Item = Value>) -> f32 {
    let operand_bytes = |value: Value| match function.as_constant(value) {
        Some(&word) => constant_bytes(word),
        None => cost::OPERAND_BYTES,
    };
    operands.map(operand_bytes).sum()
}

/// The bytes of an instruction, its operands included.
pub(crate) fn inst_bytes(function: &Function, inst: &InstData) -> f32 {
    let own_bytes = match inst.op {
        Op::DebugValue(_) | Op::DebugEnd(_) | Op::AssumeRange(_) | Op::Marker(_) => return 0.0,
        // An offset from the start of the heap folds into one push.
        Op::Evm(Opcode::Add) if is_heap_start(function, inst.args[1]) => 0.0,
        Op::Mark | Op::Evm(_) => 1.0,
        Op::Call(_) => CALL_BYTES,
        Op::Guard(_)
        | Op::Fail(_)
        | Op::FreePointer
        | Op::Reclaim
        | Op::DataOffset(_)
        | Op::DataSize(_) => cost::SHORT_OPERATION_BYTES,
        Op::Checked(..) => cost::CHECKED_BYTES,
        Op::Alloc | Op::Object(_) => cost::ALLOCATION_BYTES,
        Op::MappingSlot => cost::MAPPING_SLOT_BYTES,
        Op::DataSlot => cost::DATA_SLOT_BYTES,
        Op::HeapStart(_) => cost::HEAP_START_BYTES,
        Op::LinkSymbol(_) => PUSH20_BYTES,
        // The last two have no fixed size, and are priced like the first.
        Op::LoadImmutable(_) | Op::SetImmutable(_) | Op::Verbatim(_) => PUSH32_BYTES,
    };
    own_bytes + operands_bytes(function, inst.args.iter().copied())
}

fn is_heap_start(function: &Function, value: Value) -> bool {
    function
        .definition(value)
        .is_some_and(|inst| inst.op == Op::HeapStart(0))
}

/// The gas of an instruction, its operands included.
pub(crate) fn inst_gas(inst: &InstData) -> f32 {
    let own_gas = match inst.op {
        Op::Evm(opcode) => opcode.gas() as f32,
        // It emits no code, so it takes back the price of its operand.
        Op::AssumeRange(_) => -cost::OPERAND_GAS,
        Op::Guard(_) => cost::GUARD_GAS,
        _ => cost::EXPANDED_OPERATION_GAS,
    };
    cost::OPERAND_GAS * inst.args.len() as f32 + own_gas
}

/// The bytes of a terminator, its operands and the arguments of its edges included.
pub(crate) fn terminator_bytes(function: &Function, terminator: &Terminator) -> f32 {
    let case_bytes = |&case: &U256| constant_bytes(case) + JUMP_BYTES + cost::CASE_TEST_BYTES;
    let jump_bytes = match terminator {
        Terminator::Jump(_) => cost::FALLTHROUGH_JUMP_BYTES,
        Terminator::Branch { .. } => JUMP_BYTES,
        Terminator::Switch { cases, .. } => cases.iter().map(case_bytes).sum(),
        Terminator::Return(_) | Terminator::Unreachable => 0.0,
    };
    jump_bytes + operands_bytes(function, terminator.uses())
}

pub(crate) fn block_bytes(function: &Function, block: Block) -> f32 {
    let body: f32 = function
        .block_insts(block)
        .map(|inst| inst_bytes(function, inst))
        .sum();
    body + terminator_bytes(function, &function.blocks[block].terminator)
}

pub(crate) fn function_bytes(function: &Function) -> f32 {
    function
        .blocks
        .indices()
        .map(|block| block_bytes(function, block))
        .sum()
}
