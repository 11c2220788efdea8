//! Finds the cheapest code for a constant: a plain push, or a computation from shorter constants.
//!
//! Masks and left-aligned selectors are long runs of equal bits, which a shift or a `NOT` makes in
//! fewer bytes but for more gas. The cost model decides, so cold code computes what hot code
//! pushes.
//!
//! ```text
//! 2^160 - 1    PUSH20 0xff…ff             21 bytes, 3 gas
//!              PUSH0 NOT PUSH1 96 SHR      5 bytes, about 12 gas
//! ```

use ferrosol_ir::tuning::backend::MIN_SHIFTED_RUN_BITS;
use ferrosol_ir::{Opcode, U256};
use smallvec::{SmallVec, smallvec};

use crate::Options;
use crate::asm::SIMPLE_INSTRUCTION_GAS;

/// One instruction of a [`Recipe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecipeStep {
    Push(U256),
    Op(Opcode),
}

/// Code that leaves one constant on the stack.
pub(crate) type Recipe = SmallVec<[RecipeStep; 5]>;

/// The zero bits at the low end of a `bytes8` and of a `bytes4`.
const BYTES8_PADDING: usize = 192;
const BYTES4_PADDING: usize = 224;

/// The cheapest recipe for `word` in code that runs this often.
pub(crate) fn cheapest_recipe(word: U256, frequency: f32, options: &Options) -> Recipe {
    // The scheduler pushes a word that fits `Instr::Push` as it is.
    if u32::try_from(word).is_ok() {
        return push(word);
    }
    let has_shifts = options.evm_version.has(Opcode::Shl);

    // solidity-coverage tags each statement with a `bytes8`, and looks for those eight bytes on the
    // stack before they are shifted.
    let may_be_tag = (BYTES8_PADDING..BYTES4_PADDING).contains(&word.trailing_zeros());
    if !options.optimize && has_shifts && may_be_tag {
        return shifted(push(word >> BYTES8_PADDING), Opcode::Shl, BYTES8_PADDING);
    }

    let mut best = push(word);
    let mut best_price = recipe_price(&best, frequency, options);
    let mut consider = |recipe: Recipe| {
        let price = recipe_price(&recipe, frequency, options);
        if price < best_price {
            best_price = price;
            best = recipe;
        }
    };
    if word.leading_ones() > 0 {
        consider(complemented(push(!word)));
    }
    if has_shifts {
        for_each_shifted_recipe(word, consider);
    }
    best
}

/// The price of putting `word` on the stack in code that runs this often.
pub(crate) fn price(word: U256, frequency: f32, options: &Options) -> f32 {
    if u32::try_from(word).is_ok() {
        let bytes = 1.0 + word.byte_len() as f32;
        return options.cost.price(bytes, SIMPLE_INSTRUCTION_GAS, frequency);
    }
    let recipe = cheapest_recipe(word, frequency, options);
    recipe_price(&recipe, frequency, options)
}

fn for_each_shifted_recipe(word: U256, mut consider: impl FnMut(Recipe)) {
    let low_zeros = word.trailing_zeros();
    let low_ones = word.trailing_ones();
    let high_zeros = word.leading_zeros();

    // A left shift makes low zeros. If the top bit is set, the word is also tried with ones shifted
    // in from above, since its complement may then be short.
    if low_zeros >= MIN_SHIFTED_RUN_BITS {
        if high_zeros == 0 {
            let sign_extended = shortest_unshifted(word.arithmetic_shr(low_zeros));
            consider(shifted(sign_extended, Opcode::Shl, low_zeros));
        }
        consider(shifted(push(word >> low_zeros), Opcode::Shl, low_zeros));
    }

    // A right shift makes high zeros. The bits that it drops are chosen to be ones.
    if low_ones >= MIN_SHIFTED_RUN_BITS && high_zeros > 0 {
        let left_aligned = shortest_unshifted(!(!word << high_zeros));
        consider(shifted(left_aligned, Opcode::Shr, high_zeros));
    }

    // Low ones are low zeros in the complement.
    if (MIN_SHIFTED_RUN_BITS..U256::BITS).contains(&low_ones) {
        let complement = shortest_unshifted(!word >> low_ones);
        consider(complemented(shifted(complement, Opcode::Shl, low_ones)));
    }
}

/// A push of the word, or a push of its complement with a `NOT`.
fn shortest_unshifted(word: U256) -> Recipe {
    if (!word).byte_len() + 1 < word.byte_len() {
        complemented(push(!word))
    } else {
        push(word)
    }
}

fn push(word: U256) -> Recipe {
    smallvec![RecipeStep::Push(word)]
}

fn complemented(mut recipe: Recipe) -> Recipe {
    recipe.push(RecipeStep::Op(Opcode::Not));
    recipe
}

fn shifted(mut recipe: Recipe, shift: Opcode, bits: usize) -> Recipe {
    recipe.push(RecipeStep::Push(U256::from(bits)));
    recipe.push(RecipeStep::Op(shift));
    recipe
}

fn recipe_price(recipe: &Recipe, frequency: f32, options: &Options) -> f32 {
    let step_size = |step: &RecipeStep| match step {
        RecipeStep::Push(word) if word.is_zero() && !options.evm_version.has_push0() => 2,
        RecipeStep::Push(word) => 1 + word.byte_len(),
        RecipeStep::Op(_) => 1,
    };
    let bytes: usize = recipe.iter().map(step_size).sum();
    let gas = SIMPLE_INSTRUCTION_GAS * recipe.len() as f32;
    options.cost.price(bytes as f32, gas, frequency)
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::EvmVersion;
    use ferrosol_ir::cost::CostModel;
    use ferrosol_target::word::{eval, low_mask};

    use super::*;

    fn optimized_recipe(word: U256, frequency: f32) -> Recipe {
        let options = Options::new(EvmVersion::Osaka, true, CostModel::runtime(200));
        cheapest_recipe(word, frequency, &options)
    }

    /// Returns the stack that a recipe leaves.
    fn run(recipe: Recipe) -> Vec<U256> {
        let mut stack = Vec::new();
        for step in recipe {
            match step {
                RecipeStep::Push(word) => stack.push(word),
                RecipeStep::Op(opcode) => {
                    let base = stack.len() - opcode.inputs();
                    let operands: Vec<U256> = stack.drain(base..).rev().collect();
                    stack.push(eval(opcode, &operands).unwrap());
                }
            }
        }
        stack
    }

    #[test]
    fn every_recipe_gives_its_word() {
        for width in (0..=256).step_by(8) {
            for shift in (0..=256_usize).step_by(8) {
                let mask = low_mask(width) << shift;
                let low_noise = U256::from(0x1234);
                let high_noise = U256::from(5) << 200;
                for word in [mask, !mask, mask ^ low_noise, mask ^ high_noise] {
                    assert_eq!(run(optimized_recipe(word, 0.0)), [word]);
                }
            }
        }
    }

    #[test]
    fn a_mask_is_computed_unless_it_is_hot() {
        assert_eq!(optimized_recipe(low_mask(160), 1.0).len(), 4);
        assert_eq!(optimized_recipe(low_mask(160), 64.0).len(), 1);
    }

    #[test]
    fn unoptimized_code_pushes_all_eight_bytes_of_a_coverage_tag() {
        let options = Options::new(EvmVersion::Osaka, false, CostModel::runtime(200));
        let tag = U256::from(0x1122_3344_5566_7700_u64);
        let recipe = cheapest_recipe(tag << BYTES8_PADDING, 1.0, &options);
        assert_eq!(recipe[0], RecipeStep::Push(tag));
        assert_eq!(run(recipe), [tag << BYTES8_PADDING]);
    }
}
