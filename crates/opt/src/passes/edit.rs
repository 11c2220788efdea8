//! Small edits and queries of a function that several passes need.

use ferrosol_ir::{
    Block, BlockData, Edge, Function, Inst, Op, Opcode, Origin, Spaces, Terminator, U256, Value,
    Values,
};

use crate::body::PassContext;

/// The size of an EVM word in bytes.
pub(super) const WORD_BYTES: u32 = 32;

/// The number of results of an operation other than a call or `verbatim`.
pub(super) fn result_count(op: Op) -> usize {
    op.arity().map_or(0, |arity| arity.results)
}

/// Creates an instruction that is in no block yet.
pub(super) fn create_inst(
    function: &mut Function,
    op: impl Into<Op>,
    args: &[Value],
    origin: Origin,
) -> Inst {
    let op = op.into();
    function.add_inst(op, Values::from_slice(args), result_count(op), origin)
}

/// Creates an instruction at the end of `block`.
pub(super) fn append_inst(
    function: &mut Function,
    block: Block,
    op: impl Into<Op>,
    args: &[Value],
    origin: Origin,
) -> Inst {
    let inst = create_inst(function, op, args, origin);
    function.blocks[block].insts.push(inst);
    inst
}

/// Takes instructions out of their blocks.
pub(super) fn remove_insts(function: &mut Function, mut insts: Vec<Inst>) {
    if insts.is_empty() {
        return;
    }
    insts.sort_unstable();
    for block in &mut function.blocks {
        block
            .insts
            .retain(|inst| insts.binary_search(inst).is_err());
    }
}

/// Puts a new, empty block on the first edge from `from` to `to`, and returns it.
pub(super) fn split_edge(function: &mut Function, from: Block, to: Block) -> Block {
    let middle = function.add_block(0);
    let source = &mut function.blocks[from];
    let origin = source.origin;
    let edges = source.terminator.edges_mut();
    let edge = edges
        .iter_mut()
        .find(|edge| edge.target == to)
        .expect("the blocks are joined");
    let original_edge = std::mem::replace(edge, Edge::new(middle, &[]));

    function.blocks[middle].terminator = Terminator::Jump(original_edge);
    function.blocks[middle].origin = origin;
    middle
}

/// Removes the block parameters that fail `keep`, and the edge arguments for them. The function's
/// own parameters stay.
pub(super) fn retain_parameters(function: &mut Function, keep: impl Fn(Value) -> bool) {
    for block in function.blocks.indices() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            let mut parameters = function.blocks[edge.target].params.iter();
            edge.args
                .retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
        }
        function.blocks[block].terminator = terminator;
    }
    for block in function.blocks.iter_mut().skip(1) {
        block.params.retain(|parameter| keep(*parameter));
    }
}

/// Translates a value of `target` into the terms of an edge that leads there: a parameter becomes
/// the edge's argument for it, and any other value stays as it is.
pub(super) fn translate_through_edge(value: Value, edge: &Edge, target: &BlockData) -> Value {
    match target
        .params
        .iter()
        .position(|&parameter| parameter == value)
    {
        Some(index) => edge.args[index],
        None => value,
    }
}

/// Whether the operation hashes a storage slot. It counts as pure, but it overwrites scratch
/// memory, so it cannot move as freely as other pure operations.
pub(super) fn is_slot_hash(op: Op) -> bool {
    matches!(op, Op::MappingSlot | Op::DataSlot)
}

/// Whether the operation is `SSTORE` or `TSTORE`.
pub(super) fn is_slot_store(op: Op) -> bool {
    matches!(op, Op::Evm(Opcode::SStore | Opcode::TStore))
}

/// Whether the operation is `SLOAD` or `TLOAD`.
pub(super) fn is_slot_load(op: Op) -> bool {
    matches!(op, Op::Evm(Opcode::SLoad | Opcode::TLoad))
}

/// The opcode that reads what an `SSTORE` or a `TSTORE` writes.
pub(super) fn load_for_store(store: Op) -> Opcode {
    if store == Op::Evm(Opcode::SStore) {
        Opcode::SLoad
    } else {
        Opcode::TLoad
    }
}

/// Whether the operation may change the result of some load. Every call counts, because even a
/// pure callee may hash a slot in scratch memory.
pub(super) fn may_write(op: Op, context: &PassContext) -> bool {
    !Spaces::REVERT.contains(context.effects(op).writes)
        || is_slot_hash(op)
        || matches!(op, Op::Call(_))
}

/// The size in bytes of an [`Op::Object`] of so many words.
pub(super) fn object_bytes(words: u32) -> U256 {
    U256::from(u64::from(words) * u64::from(WORD_BYTES))
}
