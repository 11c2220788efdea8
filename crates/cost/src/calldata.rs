//! Tells from its address which part of the arguments a word of calldata is.

use crate::words::{Sum, Word, Words};

/// As much of a type as its ABI encoding shows.
#[derive(Clone, Debug)]
pub enum Shape {
    Word,
    Bytes,
    Array(Box<Shape>, Option<u64>),
    /// With the name of each member.
    Tuple(Vec<(String, Shape)>),
}

/// One encoded value.
#[derive(Clone, Debug)]
pub(crate) struct Region<'e> {
    pub start: Word,
    pub shape: &'e Shape,
    pub name: String,
}

pub(crate) enum Part<'e> {
    Value(String),
    Length(String),
    /// The region starts so much further.
    Offset(Region<'e>),
}

impl Shape {
    /// In bytes, unless it is dynamic.
    fn size(&self) -> Option<i128> {
        match self {
            Shape::Word => Some(32),
            Shape::Bytes => None,
            Shape::Array(element, length) => Some(
                element
                    .size()?
                    .saturating_mul((*length)?.into())
                    .min(1 << 64),
            ),
            Shape::Tuple(members) => members.iter().map(|member| member.1.size()).sum(),
        }
    }

    fn head_size(&self) -> i128 {
        self.size().unwrap_or(32).max(1)
    }
}

/// An address lies in the region of its newest offset, or else among the parameters.
pub(crate) fn part_at<'e>(
    words: &Words<'e>,
    parameters: &Region<'e>,
    address: Word,
) -> Option<Part<'e>> {
    let newest = words
        .terms(address)
        .iter()
        .rev()
        .find_map(|term| words.atoms[term.0].region.as_deref());
    let region = newest.unwrap_or(parameters);
    within(region.clone(), words.difference(address, region.start)?)
}

fn within(
    Region {
        mut start,
        shape,
        name,
    }: Region<'_>,
    mut rest: Sum,
) -> Option<Part<'_>> {
    let is_start = rest == Sum::default();
    let (shape, name) = match shape {
        Shape::Word => return is_start.then_some(Part::Value(name)),
        Shape::Bytes | Shape::Array(_, None) if is_start => {
            return Some(Part::Length(name + ".length"));
        }
        Shape::Bytes => return None,
        Shape::Array(element, length) => {
            let skipped = if length.is_none() { 32 } else { 0 };
            let stride = element.head_size();
            (start, rest.constant) = (start.plus(skipped), rest.constant - skipped);
            let index = if rest.terms.is_empty() {
                (rest.constant / stride).to_string()
            } else {
                String::new()
            };
            rest.constant = rest.constant.rem_euclid(stride);
            rest.terms.retain(|term| i128::from(term.1) % stride != 0);
            (&**element, format!("{name}[{index}]"))
        }
        Shape::Tuple(members) => {
            let (member, shape) = members.iter().find(|(_, shape)| {
                let is_here = (0..shape.head_size()).contains(&rest.constant);
                rest.constant -= if is_here { 0 } else { shape.head_size() };
                is_here
            })?;
            (
                shape,
                if name.is_empty() {
                    member.clone()
                } else {
                    format!("{name}.{member}")
                },
            )
        }
    };
    match shape.size() {
        Some(_) => within(Region { start, shape, name }, rest),
        None => (rest == Sum::default()).then_some(Part::Offset(Region { start, shape, name })),
    }
}
