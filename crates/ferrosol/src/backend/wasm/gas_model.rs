//! A stand-in for a Wasm module, from which the gas analysis can estimate the module's costs.
//!
//! The analysis finds the paths of a call and the bounds of its loops, and it reads only EVM
//! bytecode. So the IR that the module was built from is assembled for the EVM too, without the
//! back end's optimizations, and with a marker at the start of each block. Each marker is then
//! given the cost of the block's Wasm instructions as its price, and all other instructions are
//! free. A path through the stand-in thus costs what the same path through the module does.
//!
//! A marker is an [`Op::Mark`], which becomes a `JUMPDEST`. The only thing that the assembler
//! carries from an instruction of the IR to the bytecode is its origin, so a marker has a span that
//! lies in no file and encodes the number of the block. Such spans never leave this module's model.

use std::borrow::Cow;

use ferrosol_cost::Unit;
use ferrosol_evm::Bytecode;
use ferrosol_ir::{Module, Op, Opcode, Origin, Values};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, instructions};
use ferrosol_wasm::{Error, Host};

use super::builder::ContractBuilder;
use crate::backend::{GasModel, TargetPrices};

/// The price in instructions of a word that is copied or hashed on Ewasm, where the module hashes.
const EWASM_INSTRUCTIONS_PER_WORD: f64 = 600.0;
/// The same in gas on Stylus, where a word costs a third of a gas to copy and two gas to hash.
const STYLUS_GAS_PER_WORD: f64 = 1.0;

pub(super) fn build(builder: &ContractBuilder) -> Result<GasModel<'static>, Error> {
    let block_costs = builder.block_costs()?;

    let mut module = builder.context.optimized[builder.runtime].module.clone();
    mark_blocks(&mut module);
    let assembly = builder.assemble_for_evm(module, builder.runtime, false)?;
    let stand_in = builder.link(&assembly, |inner| builder.embedded_code(inner))?;

    let (unit, per_word) = match builder.backend.host {
        Host::Ewasm => (Unit::Instructions, EWASM_INSTRUCTIONS_PER_WORD),
        Host::Stylus => (Unit::StylusGas, STYLUS_GAS_PER_WORD),
    };
    let prices = TargetPrices {
        instructions: price_markers(&stand_in, &block_costs),
        per_word,
    };
    Ok(GasModel {
        creation: None,
        runtime: Cow::Owned(stand_in),
        prices: Some(prices),
        unit,
        deployed_size: builder.deployed_code()?.len(),
    })
}

/// Starts each block with a marker. The blocks of all functions are numbered in order.
fn mark_blocks(module: &mut Module) {
    let mut block_number = 0;
    for function in &mut module.functions {
        for block in function.blocks.indices() {
            let origin = Origin {
                span: marker_span(block_number),
                ..Origin::NONE
            };
            let marker = function.add_inst(Op::Mark, Values::new(), 0, origin);
            function.blocks[block].insts.insert(0, marker);
            block_number += 1;
        }
    }
}

/// Returns a price for each instruction: the block's cost for a marker, and zero for any other.
fn price_markers(bytecode: &Bytecode, block_costs: &[f64]) -> Vec<f64> {
    // A block's label is a `JUMPDEST` too and may have the marker's span. The marker comes after
    // it, and so overwrites it here.
    let mut marker_positions = vec![None; block_costs.len()];
    let mapped = instructions(&bytecode.bytes).zip(&bytecode.source_map);
    for (position, ((_, instruction), entry)) in mapped.enumerate() {
        if instruction == Instruction::Op(Opcode::JumpDest)
            && let Some(block_number) = marked_block(entry.span)
        {
            marker_positions[block_number] = Some(position);
        }
    }

    let mut prices = vec![0.0; bytecode.source_map.len()];
    for (position, &cost) in marker_positions.into_iter().zip(block_costs) {
        if let Some(position) = position {
            prices[position] = cost;
        }
    }
    prices
}

/// The number is stored plus one, so that no marker has [`Span::NONE`] itself.
fn marker_span(block_number: u32) -> Span {
    Span {
        end: block_number + 1,
        ..Span::NONE
    }
}

/// The inverse of [`marker_span`]. Returns `None` for any other span.
fn marked_block(span: Span) -> Option<usize> {
    if !span.is_none() {
        return None;
    }
    (span.end as usize).checked_sub(1)
}
