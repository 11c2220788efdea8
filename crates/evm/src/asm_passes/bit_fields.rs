//! Instruction selection for shifts and masks by constants.
//!
//! Any run of them on one word is a [`BitField`], which several sequences compute. Which of those is
//! cheapest depends on the length of the masks and on how hot the code is, so the optimizer cannot
//! tell. This pass prices a few, and keeps the best.
//!
//! ```text
//! PUSH20 0xff…ff AND                                  PUSH 96 SHL PUSH 96 SHR      in cold code
//! PUSH 160 SHR PUSH 208 SHL PUSH 208 SHR              PUSH 48 SHL PUSH 208 SHR
//! PUSH 0xff PUSH 168 SHL AND PUSH 168 SHR             PUSH 10 BYTE
//! ```
//!
//! Each sequence is checked to have the same field before it is used.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::word;
use smallvec::{SmallVec, smallvec};

use crate::Options;
use crate::asm::{AsmItem, BitField, Instr, Label, SIMPLE_INSTRUCTION_GAS, StackCode};
use crate::constants::{self, RecipeStep};

/// Opcodes that each take a constant and then the result of the one before.
type FieldSteps = SmallVec<[(Opcode, U256); 3]>;

/// Consecutive steps on one word. They are the items from `start` up to where the run was found.
struct FieldRun {
    start: usize,
    field: BitField,
    step_count: usize,
    /// The `DUP` that gets the word, if that comes between the first mask and its `AND`.
    copy: Option<Instr>,
}

pub(super) fn run(code: &mut StackCode, options: &Options) {
    if !options.evm_version.has(Opcode::Shl) {
        return;
    }
    // Going backwards, a run is met at its last step, and a rewrite moves only finished items.
    for label in code.blocks.indices() {
        let mut end = code.blocks[label].items.len();
        while end > 0 {
            let Some(run) = find_run(code, &code.blocks[label].items[..end], options) else {
                end -= 1;
                continue;
            };
            rewrite_if_cheaper(code, label, &run, end, options);
            end = run.start;
        }
    }
}

/// The longest run that `items` end with.
fn find_run(code: &StackCode, items: &[AsmItem], options: &Options) -> Option<FieldRun> {
    let last = items.last()?;
    if !matches!(last.instr, Instr::Op(opcode) if BitField::supports(opcode)) {
        return None;
    }

    let mut steps = FieldSteps::new();
    let mut rest = items;
    let mut copy = None;
    while let [operands @ .., item] = rest
        && let Instr::Op(opcode) = item.instr
        && BitField::supports(opcode)
        && copy.is_none()
        // Unoptimized code keeps the spans of all its expressions.
        && (options.optimize || item.origin == last.origin)
    {
        if let Some((before, constant)) = split_constant(code, operands) {
            // With a second constant, this is the recipe for another one.
            if split_constant(code, before).is_some() {
                break;
            }
            steps.push((opcode, constant));
            rest = before;
        } else if let [mask @ .., dup] = operands
            && let (Instr::Dup(n @ 2..), Opcode::And) = (dup.instr, opcode)
            && let Some((before, constant)) = split_constant(code, mask)
        {
            steps.push((opcode, constant));
            copy = Some(Instr::Dup(n - 1));
            rest = before;
        } else {
            break;
        }
    }

    steps.reverse();
    (!steps.is_empty()).then(|| FieldRun {
        start: rest.len(),
        field: field_of(&steps),
        step_count: steps.len(),
        copy,
    })
}

/// If `items` end with the recipe for a constant, returns the items before it and its value.
fn split_constant<'i>(code: &StackCode, items: &'i [AsmItem]) -> Option<(&'i [AsmItem], U256)> {
    // A recipe is a push and a few steps on it. The limit keeps the search short.
    const MAX_STEPS: usize = 3;
    let mut steps: SmallVec<[(Opcode, Option<u32>); MAX_STEPS]> = SmallVec::new();
    let mut rest = items;
    let mut value = loop {
        let (last, before) = rest.split_last()?;
        rest = before;
        match last.instr {
            Instr::Push(number) => break U256::from(number),
            Instr::PushWord(index) => break code.words[index as usize],
            _ if steps.len() == MAX_STEPS => return None,
            Instr::Op(Opcode::Not) => steps.push((Opcode::Not, None)),
            Instr::Op(opcode @ (Opcode::Shl | Opcode::Shr)) => {
                let (bits, before) = rest.split_last()?;
                let Instr::Push(bits) = bits.instr else {
                    return None;
                };
                steps.push((opcode, Some(bits)));
                rest = before;
            }
            _ => return None,
        }
    };
    for &(opcode, bits) in steps.iter().rev() {
        value = match bits {
            Some(bits) => word::eval(opcode, &[U256::from(bits), value])?,
            None => !value,
        };
    }
    Some((rest, value))
}

fn field_of(steps: &[(Opcode, U256)]) -> BitField {
    let then = |field: BitField, &(opcode, constant)| field.then(opcode, constant);
    steps.iter().fold(BitField::WHOLE_WORD, then)
}

/// Sequences that may compute `field`. Whether they do depends on the shape of its mask.
fn candidates(field: BitField) -> [FieldSteps; 7] {
    let shift = BitField::shift_operation;
    let high_zeros = field.mask.leading_zeros() as i32;
    let low_zeros = field.mask.trailing_zeros() as i32;
    let to_top = shift(field.shift + high_zeros);
    let source_mask = field.source_bits(U256::MAX);
    let byte = (Opcode::Byte, U256::from(source_mask.leading_zeros() / 8));
    let mut candidates: [FieldSteps; 7] = [
        smallvec![shift(field.shift)],
        smallvec![byte, shift(low_zeros)],
        smallvec![shift(field.shift), (Opcode::And, field.mask)],
        smallvec![(Opcode::And, source_mask), shift(field.shift)],
        smallvec![to_top, shift(-high_zeros)],
        smallvec![shift(field.shift - low_zeros), shift(low_zeros)],
        smallvec![
            (Opcode::Shr, U256::from(source_mask.trailing_zeros())),
            (Opcode::And, field.mask >> low_zeros as usize),
            shift(low_zeros),
        ],
    ];
    for steps in &mut candidates {
        steps.retain(|&mut step| field_of(&[step]) != BitField::WHOLE_WORD);
    }
    candidates
}

/// Replaces the items of `run`, which end at `end`, if some other sequence has a lower price.
fn rewrite_if_cheaper(
    code: &mut StackCode,
    label: Label,
    run: &FieldRun,
    end: usize,
    options: &Options,
) {
    let block = &code.blocks[label];
    let frequency = block.frequency;
    let old_items = &block.items[run.start..end];
    let sizes = old_items.iter().map(|item| code.estimated_size(item.instr));
    let old_bytes: usize = sizes.sum();
    // Nothing beats `PUSH1` and one opcode.
    if run.step_count == 1 && old_bytes <= 3 {
        return;
    }
    let old_gas = SIMPLE_INSTRUCTION_GAS * old_items.len() as f32;
    let old_price = options.cost.price(old_bytes as f32, old_gas, frequency);

    let instruction_price = options.instruction_price(frequency);
    let price = |steps: &FieldSteps| {
        let constants = steps
            .iter()
            .map(|&(_, constant)| constants::price(constant, frequency, options));
        let instruction_count = steps.len() + usize::from(run.copy.is_some());
        constants.sum::<f32>() + instruction_price * instruction_count as f32
    };
    let candidates = candidates(run.field).into_iter();
    let equivalent = candidates.filter(|steps| field_of(steps) == run.field);
    let Some((new_price, steps)) = crate::cheapest(equivalent, price) else {
        return;
    };
    if new_price >= old_price {
        return;
    }

    let origin = old_items[old_items.len() - 1].origin;
    let mut instrs: Vec<Instr> = run.copy.into_iter().collect();
    for (opcode, constant) in steps {
        for step in constants::cheapest_recipe(constant, frequency, options) {
            instrs.push(match step {
                RecipeStep::Push(word) => code.intern_push(word),
                RecipeStep::Op(opcode) => Instr::Op(opcode),
            });
        }
        instrs.push(Instr::Op(opcode));
    }
    let items = instrs.into_iter().map(|instr| AsmItem::new(instr, origin));
    code.blocks[label].items.splice(run.start..end, items);
}
