//! Replaces each pointer that is the same in every run by its address. Users know the pass as
//! `fold-addresses`.
//!
//! [`known_addresses`] finds such values. The pass replaces those that `simplify` cannot find within
//! one function: parameters, the results of calls, and reads of the free memory pointer. Then
//! `simplify` folds the offsets from them, `dead-stores` removes the updates of the pointer that
//! nothing reads any more, and `signatures` drops the parameters.
//!
//! Nothing moves in memory, so the pass applies to exposed code too.
//!
//! ```text
//! before                      after, if `p` and the free memory pointer are known at every call
//!   fn @f(p) {                  fn @f(unused) {
//!     x = mload p                 p = heap_start.0
//!     q = alloc 32                x = mload p
//!     mstore q, x                 q = heap_start.64
//!                                 end = add 32, q
//!                                 mstore 64, end
//!                                 mstore q, x
//! ```

use ferrosol_ir::{Block, Function, Inst, Op, Opcode, Origin, U256, Value};

use super::edit::create_inst;
use crate::analysis::known_addresses::{self, KnownAddress, KnownValues};
use crate::analysis::{Replacements, use_counts};
use crate::body::{Bodies, PassContext};

/// Folds the known addresses of an object's functions.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let known_values = known_addresses::analyze(bodies, context);
    for (body, mut known) in bodies.iter_mut().zip(known_values) {
        if known.is_empty() {
            continue;
        }
        let function = &mut body.function;
        if function.attributes.never_specialize {
            for &parameter in function.parameters() {
                known[parameter] = None;
            }
        }
        let uses = use_counts(function);
        for (known, count) in known.iter_mut().zip(uses) {
            if count == 0 {
                *known = None;
            }
        }

        let mut folder = Folder {
            function,
            known,
            replacements: Replacements::default(),
            emitted: Vec::new(),
            has_changed: false,
        };
        for block in folder.function.blocks.indices() {
            folder.fold_block(block);
        }
        folder.replacements.apply(folder.function);
        body.is_stale |= folder.has_changed;
    }
}

struct Folder<'f> {
    function: &'f mut Function,
    /// The values that are to be replaced, if they are of a kind that `simplify` cannot fold.
    known: KnownValues,
    replacements: Replacements,
    /// The instructions of the rebuilt block so far.
    emitted: Vec<Inst>,
    has_changed: bool,
}

impl Folder<'_> {
    fn fold_block(&mut self, block: Block) {
        let origin = self.function.blocks[block].origin;
        for parameter in self.function.blocks[block].params.clone() {
            self.fold_value(parameter, origin);
        }
        for inst in std::mem::take(&mut self.function.blocks[block].insts) {
            self.fold_inst(inst);
        }
        self.function.blocks[block].insts = std::mem::take(&mut self.emitted);
    }

    fn fold_inst(&mut self, inst: Inst) {
        let data = &self.function.insts[inst];
        let origin = data.origin;
        let results = data.results;
        match data.op {
            Op::Alloc if self.known[data.result()].is_some() => {
                let size = data.args[0];
                let start = results.get(0);
                self.fold_value(start, origin);
                let end = self.emit(Opcode::Add.into(), &[size, start], origin);
                let address = self.function.constant(U256::from(Op::FREE_POINTER));
                let args = [address, self.function.insts[end].result()];
                self.emit(Opcode::MStore.into(), &args, origin);
            }
            // A read whose result is replaced is left for dead code elimination.
            Op::Call(_) | Op::FreePointer | Op::Evm(Opcode::MLoad) => {
                self.emitted.push(inst);
                for result in results.iter() {
                    self.fold_value(result, origin);
                }
            }
            _ => self.emitted.push(inst),
        }
    }

    /// Replaces a value that has just been defined, if it is known.
    fn fold_value(&mut self, value: Value, origin: Origin) {
        let replacement = match self.known[value] {
            None => return,
            Some(KnownAddress::Absolute(address)) => self.function.constant(U256::from(address)),
            Some(KnownAddress::Heap(offset)) => {
                let inst = self.emit(Op::HeapStart(offset), &[], origin);
                self.function.insts[inst].result()
            }
        };
        self.replacements.insert(value, replacement);
        self.has_changed = true;
    }

    fn emit(&mut self, op: Op, args: &[Value], origin: Origin) -> Inst {
        let inst = create_inst(self.function, op, args, origin);
        self.emitted.push(inst);
        inst
    }
}
