//! What all generators need: seeded choices, fresh names and indented lines.

use fastrand::Rng;
use ferrosol_target::U256;
use ferrosol_target::word::low_mask;

/// A kind of statement: its weight, and what writes one of a given depth.
pub(super) type Kind<Generator> = (usize, fn(&mut Generator, usize));

pub(super) struct Writer {
    pub rng: Rng,
    pub text: String,
    depth: usize,
    names: usize,
}

/// Replaces each `$` and the letter after it by what `fill` gives for that letter, from left to right.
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
            depth: 0,
            names: 0,
        }
    }

    /// A line that ends with `{` indents those after it, up to one that starts with `}`.
    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        for line in line.as_ref().lines() {
            self.depth -= usize::from(line.starts_with('}'));
            self.text += &format!("{:1$}{line}\n", "", 4 * self.depth);
            self.depth += usize::from(line.ends_with('{'));
        }
    }

    pub(super) fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.rng.usize(..limit)
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of the choices, by its weight.
    pub(super) fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> T {
        let mut rest = self.below(choices.iter().map(|choice| choice.0).sum());
        choices
            .iter()
            .find(|choice| rest.checked_sub(choice.0).map(|less| rest = less).is_none())
            .expect("the weights add up")
            .1
    }

    /// A word whose every bit is random.
    pub(super) fn noise(&mut self) -> U256 {
        U256::from_limbs(std::array::from_fn(|_| self.rng.u64(..)))
    }

    /// A word that is small, or at an edge that rules and checks care about.
    pub(super) fn word(&mut self) -> U256 {
        let bits = self.pick(&[1, 7, 8, 8, 15, 16, 32, 64, 127, 128, 160, 248, 255, 256]);
        let noise = self.noise();
        match self.below(16) {
            0..=7 => U256::from(self.below(8)),
            8..=10 => U256::from(
                self.pick(&[8, 10, 16, 30, 31, 32, 33, 64, 100, 128, 248, 255, 256, 257]),
            ),
            11 => low_mask(bits),
            12 => U256::ONE << bits,
            13 => !low_mask(bits),
            14 => U256::MAX - U256::from(self.below(3)),
            _ => noise & low_mask(bits),
        }
    }
}
