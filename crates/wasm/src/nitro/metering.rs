//! The instrumentation that Nitro adds to each function, to charge for ink, stack and memory.
//!
//! The function is not rewritten here. This module only lists where Nitro would charge what, and
//! measures the function as it would then be.

use wasmparser::{
    FuncType, FuncValidator, FunctionBody, Operator, ValidatorResources, WasmModuleResources,
};

use super::{prices, unsupported};
use crate::Error;

/// The instructions that Nitro adds to every function, which include a last `return`.
const PROLOGUE_INSTRUCTIONS: u64 = 17;
/// The words that a frame takes beside its locals and operands.
const FRAME_OVERHEAD_WORDS: u64 = 4;
/// The operands that the added instructions push for a [`MeterCharge::Block`] and a
/// [`MeterCharge::Bytes`].
const BLOCK_CHARGE_OPERANDS: u64 = 2;
const BYTES_CHARGE_OPERANDS: u64 = 3;

/// What it costs to run one function of a module.
pub struct MeteredFunction {
    /// What a call takes of [`MAX_STACK_WORDS`](super::MAX_STACK_WORDS). Nitro counts unreachable
    /// code a little differently.
    pub frame_words: u64,
    /// The charges in order, each with the offset in the module of the instruction that it
    /// precedes.
    pub charges: Vec<(usize, MeterCharge)>,
}

/// Something that Nitro accounts for before an instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeterCharge {
    /// The ink of the basic block that starts here.
    Block(u64),
    /// The ink for the bytes of a `memory.copy` or a `memory.fill`.
    Bytes,
    /// The gas for the pages of a `memory.grow`.
    Pages,
    /// A `return` gives its frame back.
    Return,
}

impl MeterCharge {
    /// The number of instructions that Nitro adds for it.
    fn added_instructions(self) -> u64 {
        match self {
            MeterCharge::Block(_) => 12,
            MeterCharge::Bytes => 17,
            MeterCharge::Pages | MeterCharge::Return => 4,
        }
    }
}

/// The measures of an instrumented function that Nitro limits or prices.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionSize {
    /// The number of its parameters and results.
    pub signature_types: u64,
    /// Its locals, without its parameters.
    pub locals: u64,
    pub instructions: u64,
    /// The greatest height of its operand stack.
    pub operands: u64,
}

/// Validates a function, and finds its charges and its size.
pub(super) fn meter(
    mut validator: FuncValidator<ValidatorResources>,
    body: &FunctionBody,
) -> Result<(MeteredFunction, FunctionSize), Error> {
    let signature = signature_of(validator.resources(), validator.index()).clone();
    validator.read_locals(&mut body.get_binary_reader())?;
    let mut size = FunctionSize {
        signature_types: (signature.params().len() + signature.results().len()) as u64,
        locals: u64::from(validator.len_locals()) - signature.params().len() as u64,
        instructions: PROLOGUE_INSTRUCTIONS,
        operands: 0,
    };

    let mut charges: Vec<(usize, MeterCharge)> = Vec::new();
    // The index in `charges` of the current basic block, unless the last instruction has ended it.
    let mut open_block = None;
    for item in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = item?;
        let height = u64::from(validator.operand_stack_height());
        validator.op(offset, &operator)?;

        let name = operator_name(&operator);
        let ink = operator_ink(&operator, name, validator.resources())?;
        let block_index = *open_block.get_or_insert(charges.len());
        if let Some((_, MeterCharge::Block(block_ink))) = charges.get_mut(block_index) {
            *block_ink += ink;
        } else {
            charges.push((offset, MeterCharge::Block(prices::BLOCK_INK + ink)));
            size.operands = size.operands.max(height + BLOCK_CHARGE_OPERANDS);
        }
        if prices::ends_block(name) {
            open_block = None;
        }

        if let Some(charge) = own_charge(&operator) {
            charges.push((offset, charge));
        }
        let peak = height + added_operands(&operator, validator.resources());
        size.operands = size.operands.max(peak);
        size.instructions += 1;
    }
    for (_, charge) in &charges {
        size.instructions += charge.added_instructions();
    }

    let function = MeteredFunction {
        frame_words: size.locals + size.operands + FRAME_OVERHEAD_WORDS,
        charges,
    };
    Ok((function, size))
}

fn operator_ink(
    operator: &Operator,
    name: &str,
    resources: &ValidatorResources,
) -> Result<u64, Error> {
    let count = match operator {
        Operator::BrTable { targets } => targets.len().into(),
        Operator::CallIndirect { type_index, .. } => {
            function_type(resources, *type_index).params().len() as u64
        }
        _ => 0,
    };
    prices::instruction_ink(name, count).ok_or_else(|| unsupported(&format!("`{name}`")))
}

/// What an instruction is charged beside its share of its block.
fn own_charge(operator: &Operator) -> Option<MeterCharge> {
    match operator {
        Operator::MemoryCopy { .. } | Operator::MemoryFill { .. } => Some(MeterCharge::Bytes),
        Operator::MemoryGrow { .. } => Some(MeterCharge::Pages),
        Operator::Return => Some(MeterCharge::Return),
        _ => None,
    }
}

/// The operands that Nitro counts on top of those that are on the stack before an instruction.
fn added_operands(operator: &Operator, resources: &ValidatorResources) -> u64 {
    match operator {
        Operator::MemoryCopy { .. } | Operator::MemoryFill { .. } => BYTES_CHARGE_OPERANDS,
        // The results of a call count before its arguments are gone.
        Operator::Call { function_index } => {
            signature_of(resources, *function_index).results().len() as u64
        }
        _ => 0,
    }
}

fn function_type(resources: &ValidatorResources, type_index: u32) -> &FuncType {
    let ty = resources.sub_type_at(type_index);
    ty.expect("the index has been validated").unwrap_func()
}

fn signature_of(resources: &ValidatorResources, function: u32) -> &FuncType {
    let type_index = resources.type_index_of_function(function);
    function_type(resources, type_index.expect("the index has been validated"))
}

/// An operator's name in the form that [`prices`] takes. It is derived from the name of the method
/// that visits the operator in `wasmparser`, such as `visit_i32_add`.
fn operator_name(operator: &Operator) -> &'static str {
    macro_rules! visitor_name {
        ($(
            @$proposal:ident $variant:ident $({ $($field:ident: $ty:ty),* })?
                => $visit:ident ($($arity:tt)*)
        )*) => {
            match operator {
                $(Operator::$variant { .. } => stringify!($visit),)*
                _ => "an unknown instruction",
            }
        };
    }
    wasmparser::for_each_operator!(visitor_name).trim_start_matches("visit_")
}
