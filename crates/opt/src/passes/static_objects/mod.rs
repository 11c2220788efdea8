//! Static allocation: gives a fixed address to each [`Op::Object`] of which at most one instance is
//! live at a time. Users know the pass as `static-objects`.
//!
//! Such an object needs no allocation. Its address is a constant, which [`super::fold_addresses`]
//! then carries into the functions that receive it.
//!
//! # Algorithm
//!
//! 1. [`sites`] lists the objects that only *movable* entry points reach, through no recursion.
//! 2. [`lifetimes`] finds out which of them may be live when another is made.
//! 3. [`layout`] gives them offsets from the start of the heap. Two overlap only if they are never
//!    live together. Each entry point reserves the *static area* that its own objects need, so a
//!    small one does not pay for the memory of a large one.
//! 4. Each entry point's heap is moved past its static area. An object that is the first to use its
//!    memory finds zeros there, so it is not cleared.
//!
//! ```text
//! before                                  after
//!   fn @run() entry_point {                 fn @run() entry_point {
//!     start = heap_start.0                    start = heap_start.64
//!     mstore 64, start                        mstore 64, start
//!     p = @make()                             p = @make()
//!     ...                                     ...
//!   fn @make() -> 1 {                       fn @make() -> 1 {
//!     p = object.2                            p = heap_start.0
//!     mstore p, 0                             ret p
//!     ret p
//! ```
//!
//! # Why this is sound
//!
//! An object is reached only through its own pointer, so it may lie wherever nothing else is kept
//! while it is live. Step 2 shows that of the other static objects. All other memory of the call
//! lies below the heap, or is derived from an [`Op::HeapStart`] in the entry point, which step 4
//! moves. A bounded entry point cannot tell that its heap has moved.
//!
//! That leaves [`Op::HeapStart`] in other functions, and assembly that writes to a constant
//! address. In bounded code, both only build the data with which the call then ends, and may
//! already overwrite any object. Lowering keeps that promise, except in creation code, which has no
//! entry points. IR that is written by hand need not keep it, and is left alone because it has the
//! attribute `leaks_memory`.
//!
//! Needs: no unreachable block holds code, and no object has been placed yet.

mod layout;
mod lifetimes;
mod sites;

use ferrosol_ir::tuning::passes::dead_stores::MAX_TRACKED_REGIONS;
use ferrosol_ir::{Function, Inst, InstData, Op, Opcode, U256};

use self::layout::Layout;
use self::lifetimes::Lifetimes;
use self::sites::{Site, Sites};
use super::edit::{WORD_BYTES, remove_insts};
use super::sroa::is_zero_fill;
use crate::analysis::memory::{self, MemoryRegion};
use crate::analysis::object_uses::ObjectUses;
use crate::body::{AnalyzedBody, Bodies, PassContext, call_graph};

/// Gives fixed addresses to the objects of a contract, where that is sound and profitable.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let graph = call_graph(bodies);
    let sites = Sites::find(bodies, &graph, context);
    if sites.list.is_empty() {
        return;
    }
    let uses = ObjectUses::analyze(bodies);
    let lifetimes = Lifetimes::analyze(bodies, &graph, &sites, &uses, context);
    let layout = Layout::plan(bodies, &sites, &uses, &lifetimes, context);

    // Alias analysis can tell the objects apart only while they are still objects.
    for (index, site) in sites.list.iter().enumerate() {
        if layout.finds_zeros(index, &sites, &lifetimes) {
            let body = &mut bodies[site.function];
            let clears = initial_clears(body, site, context);
            remove_insts(&mut body.function, clears);
        }
    }
    for (&entry_point, &words) in sites.entry_points.iter().zip(&layout.reserved_words) {
        move_heap(&mut bodies[entry_point], words * WORD_BYTES);
    }
    for (site, offset) in sites.list.iter().zip(layout.offsets) {
        if let Some(words) = offset {
            let body = &mut bodies[site.function];
            body.function.insts[site.inst].op = Op::HeapStart(words * WORD_BYTES);
            body.is_stale = true;
        }
    }
}

/// Adds `bytes` to every address that an entry point derives from the start of the heap.
fn move_heap(entry_point: &mut AnalyzedBody, bytes: u32) {
    if bytes == 0 {
        return;
    }
    entry_point.function.map_ops(|op| match op {
        Op::HeapStart(offset) => Op::HeapStart(offset + bytes),
        _ => op,
    });
    entry_point.is_stale = true;
}

/// The instructions in an object's own block that write zeros to words of it which nothing can have
/// written before.
fn initial_clears(body: &AnalyzedBody, site: &Site, context: &PassContext) -> Vec<Inst> {
    let function = &body.function;
    let object = MemoryRegion::object(function, function.insts[site.inst].result(), site.words);
    let mut written: Vec<MemoryRegion> = Vec::new();
    let mut clears = Vec::new();
    let insts = function.blocks[site.block].insts.iter();
    for &inst in insts.skip_while(|&&inst| inst != site.inst).skip(1) {
        let data = &function.insts[inst];
        let in_heap = |value| body.is_heap_pointer(value);
        let access = memory::access(function, context, data.op, &data.args, in_heap);
        let Some(region) = access.write.filter(|region| region.may_overlap(&object)) else {
            continue;
        };
        let is_first_write = !written.iter().any(|earlier| earlier.may_overlap(&region));
        if is_first_write && object.covers(&region) && writes_zeros(function, data) {
            clears.push(inst);
        } else if written.len() < MAX_TRACKED_REGIONS {
            written.push(region);
        } else {
            break;
        }
    }
    clears
}

fn writes_zeros(function: &Function, inst: &InstData) -> bool {
    match inst.op {
        Op::Evm(Opcode::MStore) => function.as_constant(inst.args[1]) == Some(&U256::ZERO),
        _ => is_zero_fill(function, inst),
    }
}
