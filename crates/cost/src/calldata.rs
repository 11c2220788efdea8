//! Tells from its address which part of the arguments a word of calldata is.
//!
//! The address is a sum. When the code loads the offset of a dynamic value, the atom for that
//! offset remembers what it points to. A later address that has the atom lies within that value.
//!
//! ```text
//! f(uint256 n, uint256[] a)
//!
//! 4                  the value n
//! 36                 the offset of a; call its atom p
//! 4 + p              the length a.length
//! 36 + p + 32 * i    the value a[]
//! ```

use crate::entry::AbiShape;
use crate::prover::sum::Sum;
use crate::prover::words::{CalldataValue, WORD_BYTES, Word, WordTable};

/// The parameters start after the selector, which has this size.
pub(crate) const SELECTOR_BYTES: i128 = 4;
/// The size of a static array is capped at this, which is beyond any real calldata.
const MAX_STATIC_BYTES: i128 = 1 << 64;

/// What a word of calldata holds.
pub(crate) enum CalldataWord<'e> {
    /// The value with this name.
    Value(String),
    /// The length with this name.
    Length(String),
    /// The offset of a dynamic value. The `start` of the value is what the offset is relative to.
    Offset(CalldataValue<'e>),
}

/// Finds what is at `address` in the calldata of a function that has these parameters.
pub(crate) fn word_at<'e>(
    words: &WordTable<'e>,
    parameters: &'e AbiShape,
    address: Word,
) -> Option<CalldataWord<'e>> {
    // The newest offset in the address leads to the innermost value.
    let mut newest_first = words.terms(address).iter().rev();
    let value = match newest_first.find_map(|term| words.atoms[term.atom].pointee.as_deref()) {
        Some(pointee) => pointee.clone(),
        None => CalldataValue {
            start: Word::small(SELECTOR_BYTES),
            shape: parameters,
            name: String::new(),
        },
    };
    let offset = words.difference(address, value.start)?;
    word_within(value, offset)
}

/// Finds what is `offset` bytes from the start of a value.
fn word_within(value: CalldataValue<'_>, mut offset: Sum) -> Option<CalldataWord<'_>> {
    let is_at_start = offset == Sum::default();
    let part = match value.shape {
        AbiShape::Word => return is_at_start.then_some(CalldataWord::Value(value.name)),
        AbiShape::Bytes | AbiShape::Array(_, None) if is_at_start => {
            return Some(CalldataWord::Length(value.name + ".length"));
        }
        AbiShape::Bytes => return None,
        AbiShape::Array(element, length) => {
            let length_bytes = if length.is_none() { WORD_BYTES } else { 0 };
            offset.constant -= length_bytes;
            let stride = head_size(element);
            let name = if offset.terms.is_empty() {
                format!("{}[{}]", value.name, offset.constant / stride)
            } else {
                format!("{}[]", value.name)
            };
            // What remains is the offset within one element.
            offset.constant = offset.constant.rem_euclid(stride);
            offset
                .terms
                .retain(|term| i128::from(term.coefficient) % stride != 0);
            CalldataValue {
                start: value.start.plus(length_bytes),
                shape: element,
                name,
            }
        }
        AbiShape::Tuple(members) => {
            let (member, shape) = member_at(members, &mut offset.constant)?;
            let name = if value.name.is_empty() {
                member.clone()
            } else {
                format!("{}.{member}", value.name)
            };
            CalldataValue {
                start: value.start,
                shape,
                name,
            }
        }
    };
    match static_size(part.shape) {
        Some(_) => word_within(part, offset),
        None => (offset == Sum::default()).then_some(CalldataWord::Offset(part)),
    }
}

/// Finds the member whose head contains `offset`, and makes the offset relative to that head.
fn member_at<'e>(
    members: &'e [(String, AbiShape)],
    offset: &mut i128,
) -> Option<&'e (String, AbiShape)> {
    for member @ (_, shape) in members {
        let size = head_size(shape);
        if (0..size).contains(offset) {
            return Some(member);
        }
        *offset -= size;
    }
    None
}

/// The size of an encoding in bytes, unless the shape is dynamic.
fn static_size(shape: &AbiShape) -> Option<i128> {
    match shape {
        AbiShape::Word => Some(WORD_BYTES),
        AbiShape::Bytes => None,
        AbiShape::Array(element, length) => {
            let size = static_size(element)?.saturating_mul((*length)?.into());
            Some(size.min(MAX_STATIC_BYTES))
        }
        AbiShape::Tuple(members) => members.iter().map(|(_, shape)| static_size(shape)).sum(),
    }
}

/// The bytes that a value takes in the head of its array or tuple: all of it, or else its offset.
/// The result is never zero, so that it can be divided by.
fn head_size(shape: &AbiShape) -> i128 {
    static_size(shape).unwrap_or(WORD_BYTES).max(1)
}
