//! The cheapest way to put a constant on the stack: pushed as it is, or made from shorter ones.

use ferrosol_ir::{Opcode, U256};
use smallvec::{SmallVec, smallvec};

use crate::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Push(U256),
    Op(Opcode),
}

pub(crate) type Recipe = SmallVec<[Step; 5]>;

pub(crate) fn recipe(word: U256, frequency: f32, options: &Options) -> Recipe {
    let plain = |word: U256| -> [Recipe; 2] {
        [
            smallvec![Step::Push(word)],
            smallvec![Step::Push(!word), Step::Op(Opcode::Not)],
        ]
    };
    let then = |mut recipe: Recipe, steps: &[Step]| {
        recipe.extend_from_slice(steps);
        recipe
    };
    let shifted = |base: U256, amount: usize, opcode: Opcode| {
        plain(base).map(|recipe| then(recipe, &[Step::Push(U256::from(amount)), Step::Op(opcode)]))
    };
    // solidity-coverage tags each statement with a `bytes8`, and looks for those bytes on the stack before the shift.
    if !options.optimize
        && options.evm_version.has(Opcode::Shl)
        && (192..224).contains(&word.trailing_zeros())
    {
        return smallvec![
            Step::Push(word >> 192),
            Step::Push(U256::from(192)),
            Step::Op(Opcode::Shl)
        ];
    }
    let mut candidates: SmallVec<[Recipe; 10]> = plain(word).into_iter().collect();
    if options.evm_version.has(Opcode::Shl) {
        let low = word.trailing_zeros();
        let high = word.leading_zeros();
        let ones = word.trailing_ones();
        if low >= 16 {
            candidates.extend(shifted(
                if high == 0 {
                    word.arithmetic_shr(low)
                } else {
                    word >> low
                },
                low,
                Opcode::Shl,
            ));
            candidates.push(smallvec![
                Step::Push(word >> low),
                Step::Push(U256::from(low)),
                Step::Op(Opcode::Shl)
            ]);
        }
        if ones >= 16 && high > 0 {
            candidates.extend(shifted(!(!word << high), high, Opcode::Shr));
        }
        if (16..256).contains(&ones) {
            candidates.extend(
                shifted(!word >> ones, ones, Opcode::Shl)
                    .map(|recipe| then(recipe, &[Step::Op(Opcode::Not)])),
            );
        }
    }
    let priced = candidates
        .into_iter()
        .map(|recipe| (price_of(&recipe, frequency, options), recipe));
    priced
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("a plain push is always a candidate")
        .1
}

pub(crate) fn price(word: U256, frequency: f32, options: &Options) -> f32 {
    if word.bit_len() <= 32 {
        options
            .cost
            .price(1.0 + word.byte_len() as f32, 3.0, frequency)
    } else {
        price_of(&recipe(word, frequency, options), frequency, options)
    }
}

fn price_of(recipe: &Recipe, frequency: f32, options: &Options) -> f32 {
    let bytes: usize = recipe
        .iter()
        .map(|step| match step {
            Step::Push(word) if word.is_zero() && !options.evm_version.has_push0() => 2,
            Step::Push(word) => 1 + word.byte_len(),
            Step::Op(_) => 1,
        })
        .sum();
    options
        .cost
        .price(bytes as f32, 3.0 * recipe.len() as f32, frequency)
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::EvmVersion;
    use ferrosol_ir::cost::CostModel;
    use ferrosol_target::word::{eval, low_mask};

    use super::*;

    fn at(word: U256, frequency: f32) -> Recipe {
        recipe(
            word,
            frequency,
            &Options::new(EvmVersion::Osaka, true, CostModel::runtime(200)),
        )
    }

    #[test]
    fn every_recipe_gives_its_word() {
        let masks = (0..=256)
            .step_by(8)
            .flat_map(|a| (0..=256_usize).step_by(8).map(move |b| low_mask(a) << b));
        for word in masks.flat_map(|mask| {
            [
                mask,
                !mask,
                mask ^ U256::from(0x1234),
                mask ^ (U256::from(5) << 200),
            ]
        }) {
            let mut stack = Vec::new();
            for step in at(word, 0.0) {
                let result = match step {
                    Step::Push(word) => word,
                    Step::Op(opcode) => eval(
                        opcode,
                        &(0..opcode.inputs())
                            .map(|_| stack.pop().unwrap())
                            .collect::<Vec<_>>(),
                    )
                    .unwrap(),
                };
                stack.push(result);
            }
            assert_eq!(stack, [word]);
        }
    }

    #[test]
    fn a_mask_is_computed_unless_it_is_hot() {
        assert_eq!(at(low_mask(160), 1.0).len(), 4);
        assert_eq!(at(low_mask(160), 64.0).len(), 1);
    }
}
