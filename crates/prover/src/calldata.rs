//! The symbolic input of a transaction: calldata, or a constructor's arguments.
//!
//! Every word of the arguments is unknown, and so is the size. So dirty values, data that is cut
//! short and data that is too long are all covered. Only the words that hold the offsets and the
//! lengths of dynamic arguments are fixed, in one [`Shape`] after another.
//!
//! A word past the end of the data is really zero, and here it is unknown. That only adds cases.

use alloy_dyn_abi::DynSolType;
use ferrosol_target::Opcode;

use crate::bounds::{Bound, Bounds, Level};
use crate::term::{Bytes, Symbol, Term, Terms, Transaction, WORD};

/// More shapes than this are not tried.
const MAX_SHAPES: usize = 2000;
/// Nor is a shape with more words than this.
const MAX_WORDS: usize = 4096;

/// The standard encoding of values of certain lengths. The words of the values are `None`.
pub(crate) type Shape = Vec<Option<usize>>;

#[derive(Clone)]
pub(crate) struct Calldata {
    pub transaction: Transaction,
    /// The selector, if there is one.
    pub prefix: Vec<u8>,
    pub shape: Shape,
    pub size: Term,
}

impl Calldata {
    pub(crate) fn new(
        transaction: Transaction,
        prefix: Vec<u8>,
        shape: Shape,
        terms: &mut Terms,
    ) -> Calldata {
        Calldata {
            transaction,
            prefix,
            shape,
            size: terms.input(Symbol::Environment(transaction, Opcode::CallDataSize)),
        }
    }

    /// The size of well-formed data.
    pub(crate) fn standard_size(&self) -> usize {
        self.prefix.len() + WORD * self.shape.len()
    }

    pub(crate) fn read(&self, offset: usize, len: usize, terms: &mut Terms) -> Bytes {
        // With this padding in front, the arguments start at a word.
        let padding = (WORD - self.prefix.len()) % WORD;
        let prefix_words = self.prefix.len().div_ceil(WORD);
        let size = terms.value(self.size).map_or(usize::MAX, |size| size.to());
        let present = len.min(size.saturating_sub(offset));

        let data = Bytes::gather(offset + padding, present, terms, |index, terms| {
            let Some(index) = index.checked_sub(prefix_words) else {
                return Bytes::constant(&self.prefix, terms).read_number(0, WORD - padding, terms);
            };
            match self.shape.get(index) {
                Some(&Some(number)) => terms.number(number),
                _ => {
                    let offset = self.prefix.len() + WORD * index;
                    terms.input(Symbol::Argument(self.transaction, offset))
                }
            }
        });
        data.read(0, len, terms)
    }
}

/// Every shape that arguments of these types have at a level, the shortest first. Returns `None` if
/// they are too many.
pub(crate) fn shapes(
    types: &[DynSolType],
    level: &Level,
    bounds: &mut Bounds,
) -> Option<Vec<Shape>> {
    let mut shapes = shapes_of_sequence(types.iter(), level, bounds)?;
    shapes.sort_by_key(Vec::len);
    Some(shapes)
}

fn shapes_of(ty: &DynSolType, level: &Level, bounds: &mut Bounds) -> Option<Vec<Shape>> {
    let with_length = |length: usize, rest: Shape| [vec![Some(length)], rest].concat();
    match ty {
        DynSolType::Bytes | DynSolType::String => {
            bounds.insert(Bound::ByteLengths(level.byte_lengths.to_vec()));
            let lengths = level.byte_lengths.iter();
            let shapes = lengths.map(|&len| with_length(len, vec![None; len.div_ceil(WORD)]));
            Some(shapes.collect())
        }
        DynSolType::Array(element) => {
            bounds.insert(Bound::ArrayLength(level.array_length));
            let mut shapes = Vec::new();
            for length in 0..=level.array_length {
                let elements = std::iter::repeat_n(&**element, length);
                let contents = shapes_of_sequence(elements, level, bounds)?;
                shapes.extend(contents.into_iter().map(|rest| with_length(length, rest)));
            }
            Some(shapes)
        }
        DynSolType::FixedArray(element, length) => {
            shapes_of_sequence(std::iter::repeat_n(&**element, *length), level, bounds)
        }
        DynSolType::Tuple(members) => shapes_of_sequence(members.iter(), level, bounds),
        _ => Some(vec![vec![None]]),
    }
}

fn shapes_of_sequence<'t>(
    types: impl Iterator<Item = &'t DynSolType> + Clone,
    level: &Level,
    bounds: &mut Bounds,
) -> Option<Vec<Shape>> {
    let mut head_words = 0;
    for ty in types.clone() {
        head_words += if ty.is_dynamic() {
            1
        } else {
            static_words(ty)?
        };
        if head_words > MAX_WORDS {
            return None;
        }
    }

    let mut partial: Vec<(Shape, Shape)> = vec![Default::default()];
    for ty in types {
        let choices = shapes_of(ty, level, bounds)?;
        if partial.len() * choices.len() > MAX_SHAPES {
            return None;
        }
        let mut extended = Vec::new();
        for (head, tail) in &partial {
            for choice in &choices {
                let (mut head, mut tail) = (head.clone(), tail.clone());
                if ty.is_dynamic() {
                    bounds.insert(Bound::StandardEncoding);
                    head.push(Some(WORD * (head_words + tail.len())));
                    tail.extend(choice);
                } else {
                    head.extend(choice);
                }
                extended.push((head, tail));
            }
        }
        partial = extended;
    }
    let shapes = partial
        .into_iter()
        .map(|(head, tail)| [head, tail].concat());
    Some(shapes.collect())
}

/// The size of a static type, unless it is past the limit.
fn static_words(ty: &DynSolType) -> Option<usize> {
    let words = match ty {
        DynSolType::FixedArray(element, length) => static_words(element)?.checked_mul(*length)?,
        DynSolType::Tuple(members) => members.iter().map(static_words).sum::<Option<usize>>()?,
        _ => 1,
    };
    (words <= MAX_WORDS).then_some(words)
}
