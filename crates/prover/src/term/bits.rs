//! The normal form of masks, constant shifts and packing: a concatenation of bit slices.

use ferrosol_target::word::low_mask;
use ferrosol_target::{Opcode, U256};

use super::{Linear, Node, Term, Terms};

/// `width` bits of `source`, from bit `from` up, placed at bit `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slice {
    pub source: Term,
    pub from: usize,
    pub width: usize,
    pub to: usize,
}

impl Slice {
    /// The value of the slice in its place, given the value of its source.
    pub(crate) fn place(self, source: U256) -> U256 {
        ((source >> self.from) & low_mask(self.width)) << self.to
    }

    /// The part of the slice that is placed between these bits.
    fn between(self, start: usize, end: usize) -> Option<Slice> {
        let start = start.max(self.to);
        let end = end.min(self.to + self.width);
        (start < end).then(|| Slice {
            source: self.source,
            from: self.from + (start - self.to),
            width: end - start,
            to: start,
        })
    }
}

impl Terms {
    /// `width` bits of a term from bit `from` up, as a number.
    pub(crate) fn extract(&mut self, term: Term, from: usize, width: usize) -> Term {
        self.move_bits(term, from, width, 0)
    }

    /// A word that has `width` bits of `term`, from bit `from` up, at bit `to`, and zeros
    /// elsewhere.
    pub(crate) fn move_bits(&mut self, term: Term, from: usize, width: usize, to: usize) -> Term {
        let width = width.min(256usize.saturating_sub(from.max(to)));
        if width == 256 {
            return term;
        }
        let (constant, slices) = self.slices(term);
        let mut moved = Vec::new();
        for slice in slices {
            if let Some(mut slice) = slice.between(from, from + width) {
                slice.to = slice.to - from + to;
                moved.push(slice);
            }
        }
        self.concat(((constant >> from) & low_mask(width)) << to, moved)
    }

    /// The bitwise `and` with a constant.
    pub(crate) fn mask(&mut self, term: Term, mask: U256) -> Term {
        let (constant, slices) = self.slices(term);
        let mut kept = Vec::new();
        let mut rest = mask;
        while !rest.is_zero() {
            let start = rest.trailing_zeros();
            let end = start + (rest >> start).trailing_ones();
            kept.extend(slices.iter().filter_map(|slice| slice.between(start, end)));
            rest &= !low_mask(end);
        }
        self.concat(constant & mask, kept)
    }

    /// The bitwise `or` of two terms, if no bit can be set in both.
    pub(crate) fn join(&mut self, a: Term, b: Term) -> Option<Term> {
        if !(self.possible_bits(a) & self.possible_bits(b)).is_zero() {
            return None;
        }
        let (constant_a, mut slices) = self.slices(a);
        let (constant_b, slices_b) = self.slices(b);
        slices.extend(slices_b);

        // A slice can span bits that are zero in its source, and the other term can use those.
        let constant = constant_a | constant_b;
        let mut used = constant;
        for slice in &slices {
            let span = slice.place(U256::MAX);
            if !(used & span).is_zero() {
                return None;
            }
            used |= span;
        }
        Some(self.concat(constant, slices))
    }

    /// Any term as constant bits and slices.
    pub(crate) fn slices(&mut self, term: Term) -> (U256, Vec<Slice>) {
        let mut whole = Slice {
            source: term,
            from: 0,
            width: self.possible_bits(term).bit_len(),
            to: 0,
        };
        match &*self.node(term) {
            Node::Constant(word) => return (*word, Vec::new()),
            Node::Concat(constant, slices) => return (*constant, slices.clone()),
            // A shifted sum has its factors multiplied, and this undoes that.
            Node::Sum(sum) if sum.trailing_zeros() > 0 => {
                let shift = sum.trailing_zeros();
                let source = self.sum(sum.shifted_right(shift));
                let (constant, slices) = self.slices(source);
                let kept = slices
                    .iter()
                    .filter_map(|slice| slice.between(0, 256 - shift));
                let shifted = kept.map(|slice| Slice {
                    to: slice.to + shift,
                    ..slice
                });
                return (constant << shift, shifted.collect());
            }
            _ => {}
        }
        whole.from = self.possible_bits(term).trailing_zeros().min(whole.width);
        whole.to = whole.from;
        whole.width -= whole.from;
        (U256::ZERO, vec![whole])
    }

    /// The normal form of bits and slices that do not overlap. No source may be a concatenation.
    fn concat(&mut self, constant: U256, mut slices: Vec<Slice>) -> Term {
        slices.sort_unstable_by_key(|slice| slice.to);
        let mut merged: Vec<Slice> = Vec::with_capacity(slices.len());
        for slice in slices {
            match merged.last_mut() {
                _ if slice.place(self.possible_bits(slice.source)).is_zero() => {}
                Some(last)
                    if last.source == slice.source
                        && last.from + last.width == slice.from
                        && last.to + last.width == slice.to =>
                {
                    last.width += slice.width;
                }
                _ => merged.push(slice),
            }
        }

        if let Some(term) = self.without_sign_extension(constant, &merged) {
            return term;
        }
        match merged[..] {
            [] => return self.constant(constant),
            [slice] if constant.is_zero() && self.is_shift(slice) => {
                if slice.to == slice.from {
                    return slice.source;
                }
                if let Node::Sum(sum) = &*self.node(slice.source) {
                    let mut scaled = Linear::constant(U256::ZERO);
                    scaled.add(sum, U256::ONE << (slice.to - slice.from));
                    return self.sum(scaled);
                }
            }
            _ => {}
        }
        self.intern(Node::Concat(constant, merged))
    }

    /// Whether the slice is its whole source, shifted to the left.
    pub(super) fn is_shift(&self, slice: Slice) -> bool {
        let bits = self.possible_bits(slice.source);
        slice.to >= slice.from && slice.place(bits) == bits << (slice.to - slice.from)
    }

    /// A slice that has none of the copies of a sign bit can be taken from the unextended word.
    fn without_sign_extension(&mut self, constant: U256, slices: &[Slice]) -> Option<Term> {
        for (index, slice) in slices.iter().enumerate() {
            if let Node::Operation(Opcode::SignExtend, operands) = &*self.node(slice.source)
                && let Some(byte) = self.value(operands[0])
                && slice.from + slice.width <= 8 * byte.to::<usize>() + 8
            {
                let mut others = slices.to_vec();
                others.remove(index);
                let others = self.concat(constant, others);
                let plain = self.move_bits(operands[1], slice.from, slice.width, slice.to);
                return Some(self.apply(Opcode::Or, &[others, plain]));
            }
        }
        None
    }

    /// The term that is a source shifted to the left, which is never a sum.
    pub(super) fn shifted(&mut self, source: Term, shift: usize) -> Term {
        self.move_bits(source, 0, 256, shift)
    }
}
