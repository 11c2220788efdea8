//! What all generators need: seeded random choices, fresh names and indented output.

use fastrand::Rng;
use ferrosol_target::U256;
use ferrosol_target::word::low_mask;

/// The weight of a kind of statement, and the function that writes one. That function takes the
/// number of blocks that may still be nested.
pub(super) type StatementKind<Generator> = (usize, fn(&mut Generator, usize));

/// The text of a program so far, with the source of the choices that decide the rest.
pub(super) struct Writer {
    pub rng: Rng,
    pub text: String,
    indentation: usize,
    name_count: usize,
}

/// Replaces each `$` and the letter after it by what `fill` returns for that letter, from left to
/// right.
pub(super) fn expand(template: &str, mut fill: impl FnMut(char) -> String) -> String {
    let mut text = String::new();
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        if character == '$' {
            text += &fill(characters.next().expect("a placeholder has a letter"));
        } else {
            text.push(character);
        }
    }
    text
}

impl Writer {
    pub(super) fn new(rng: Rng) -> Writer {
        Writer {
            rng,
            text: String::new(),
            indentation: 0,
            name_count: 0,
        }
    }

    /// Appends one or more lines. A line that ends with `{` indents those after it, up to one that
    /// starts with `}`.
    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        for line in line.as_ref().lines() {
            self.indentation -= usize::from(line.starts_with('}'));
            self.text += &format!("{:1$}{line}\n", "", 4 * self.indentation);
            self.indentation += usize::from(line.ends_with('{'));
        }
    }

    /// Returns `prefix` with a number that no other name has.
    pub(super) fn fresh_name(&mut self, prefix: &str) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    /// Draws a number from `0..limit`.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.rng.usize(..limit)
    }

    /// Returns true with a probability of `1 / count`.
    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// Picks one of the choices, each as likely as the others.
    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Picks one of the choices, with a probability in proportion to the weight before it.
    pub(super) fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> T {
        let total = choices.iter().map(|&(weight, _)| weight).sum();
        let mut remaining = self.below(total);
        for &(weight, choice) in choices {
            if remaining < weight {
                return choice;
            }
            remaining -= weight;
        }
        unreachable!("the number that was drawn is below the total weight")
    }

    /// A word whose every bit is random.
    pub(super) fn random_word(&mut self) -> U256 {
        U256::from_limbs(std::array::from_fn(|_| self.rng.u64(..)))
    }

    /// A word that is small, or is at a boundary that matters to rewrite rules and overflow checks.
    pub(super) fn interesting_word(&mut self) -> U256 {
        let bits = self.pick(&[1, 7, 8, 8, 15, 16, 32, 64, 127, 128, 160, 248, 255, 256]);
        let random = self.random_word();
        match self.below(16) {
            0..=7 => U256::from(self.below(8)),
            8..=10 => U256::from(
                self.pick(&[8, 10, 16, 30, 31, 32, 33, 64, 100, 128, 248, 255, 256, 257]),
            ),
            11 => low_mask(bits),
            12 => U256::ONE << bits,
            13 => !low_mask(bits),
            14 => U256::MAX - U256::from(self.below(3)),
            _ => random & low_mask(bits),
        }
    }
}
