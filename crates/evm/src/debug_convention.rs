//! The calling convention of unoptimized code, which lets forge decode the arguments of calls.
//!
//! forge decodes an internal call when the `JUMPDEST` that it lands on has the span of a function.
//! It then reads one word for each parameter from the top of the stack. So in unoptimized code the
//! return address lies beneath the arguments, and so do the further words of a parameter that has
//! several. Only a function whose arguments can be read like this gets that span.

use ferrosol_ir::{Block, FuncId, Function, Module, Op, Values};
use oxc_index::IndexVec;

use crate::Options;
use crate::bytecode::SourceMapEntry;

/// Gives this convention to every function from the source.
pub(crate) fn apply(module: &mut Module, options: &Options) {
    reorder_wide_parameters(module);
    for function in &mut module.functions {
        // A caller may have to swap the address beneath the arguments, so they must be in reach.
        function.attributes.takes_address_first = !function.span.is_none()
            && (1..=options.stack_reach).contains(&function.parameters().len())
            && function.can_return();
    }
}

/// Moves the further words of wide parameters beneath all others, in every function and call.
fn reorder_wide_parameters(module: &mut Module) {
    let masks: IndexVec<FuncId, u64> = module
        .functions
        .iter()
        .map(|function| function.attributes.continuation_words)
        .collect();
    for (function, &mask) in module.functions.iter_mut().zip(&masks) {
        move_to_front(&mut function.blocks[Block::ENTRY].params, mask);
        for &inst in function.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &mut function.insts[inst];
            if let Op::Call(callee) = inst.op
                && masks[callee] != 0
            {
                move_to_front(&mut inst.args, masks[callee]);
            }
        }
    }
}

/// Moves the values whose bits are set in `mask` before the others. Both groups keep their order.
fn move_to_front(values: &mut Values, mask: u64) {
    let mut front_length = 0;
    for index in 0..values.len() {
        if mask.unbounded_shr(index as u32) & 1 == 1 {
            values[front_length..=index].rotate_right(1);
            front_length += 1;
        }
    }
}

/// The origin of a function's `JUMPDEST`.
pub(crate) fn entry_origin(function: &Function, options: &Options) -> SourceMapEntry {
    let parameter_count = function.parameters().len();
    let has_arguments_on_top =
        parameter_count == 0 || !function.can_return() || function.attributes.takes_address_first;
    // The bits for the results follow those for the parameters.
    let later_words = function.attributes.continuation_words;
    let has_wide_results = later_words.unbounded_shr(parameter_count as u32) != 0;

    if !options.optimize && has_arguments_on_top && !has_wide_results {
        SourceMapEntry::at(function.span)
    } else {
        SourceMapEntry::at_start_of(function.span)
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::Value;

    use super::*;

    #[test]
    fn further_words_move_to_the_front_in_order() {
        let mut values: Values = (0..5).map(Value::new).collect();
        move_to_front(&mut values, 0b1_0010);
        assert_eq!(values[..], [1, 4, 0, 2, 3].map(Value::new));
    }
}
