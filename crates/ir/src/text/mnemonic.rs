//! The words for operations and attributes. What an operation carries follows a dot.

use std::fmt;

use crate::{
    Arithmetic, Attributes, Data, Failure, Inlining, IntType, LocalWord, MemoryModel, Op, Opcode,
};

const ARITHMETIC: [Arithmetic; 3] = [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul];

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Op::Evm(opcode) => f.write_str(opcode.name()),
            Op::Call(callee) => write!(f, "@{callee:?}"),
            Op::Guard(failure) => write!(f, "guard.{failure}"),
            Op::Fail(failure) => write!(f, "fail.{failure}"),
            Op::Checked(arithmetic, IntType { signed, bits }) => {
                write!(
                    f,
                    "checked_{}.{}{bits}",
                    arithmetic.opcode().name(),
                    if signed { 'i' } else { 'u' }
                )
            }
            Op::Mark => f.write_str("mark"),
            Op::DebugValue(word) | Op::DebugEnd(word) => {
                let name = if let Op::DebugValue(_) = self {
                    "name"
                } else {
                    "release"
                };
                write!(f, "{name}.{}.{}", word.file.index(), word.position)
            }
            Op::Alloc => f.write_str("alloc"),
            Op::Reclaim => f.write_str("reclaim"),
            Op::Object(words) => write!(f, "object.{words}"),
            Op::AssumeRange(IntType { signed, bits }) => {
                write!(f, "within.{}{bits}", if signed { 'i' } else { 'u' })
            }
            Op::FreePointer => f.write_str("free_pointer"),
            Op::MappingSlot => f.write_str("mapping_slot"),
            Op::DataSlot => f.write_str("data_slot"),
            Op::HeapStart(offset) => write!(f, "heap_start.{offset}"),
            Op::DataOffset(data) => write!(f, "data_offset.{data}"),
            Op::DataSize(data) => write!(f, "data_size.{data}"),
            Op::LoadImmutable(symbol) => write!(f, "load_immutable.{}", symbol.index()),
            Op::SetImmutable(symbol) => write!(f, "set_immutable.{}", symbol.index()),
            Op::LinkSymbol(symbol) => write!(f, "link_symbol.{}", symbol.index()),
            Op::Verbatim(blob) => write!(f, "verbatim.{}", blob.index()),
            Op::Marker(marker) => write!(f, "marker.{marker:?}"),
        }
    }
}

/// Any operation but a call or a marker.
pub(super) fn parse_op(word: &str) -> Option<Op> {
    let Some((name, detail)) = word.split_once('.') else {
        let plain = || {
            [
                Op::Mark,
                Op::Alloc,
                Op::Reclaim,
                Op::FreePointer,
                Op::MappingSlot,
                Op::DataSlot,
            ]
            .into_iter()
            .find(|op| op.to_string() == word)
        };
        return Opcode::from_name(word).map(Op::Evm).or_else(plain);
    };
    Some(match name {
        "guard" => Op::Guard(parse_failure(detail)?),
        "fail" => Op::Fail(parse_failure(detail)?),
        "object" => Op::Object(detail.parse().ok()?),
        "within" => Op::AssumeRange(parse_type(detail)?),
        "name" => Op::DebugValue(parse_local(detail)?),
        "release" => Op::DebugEnd(parse_local(detail)?),
        "heap_start" => Op::HeapStart(detail.parse().ok()?),
        "data_offset" => Op::DataOffset(parse_data(detail)?),
        "data_size" => Op::DataSize(parse_data(detail)?),
        "load_immutable" => Op::LoadImmutable(parse_id(detail)?),
        "set_immutable" => Op::SetImmutable(parse_id(detail)?),
        "link_symbol" => Op::LinkSymbol(parse_id(detail)?),
        "verbatim" => Op::Verbatim(parse_id(detail)?),
        _ => {
            let name = name.strip_prefix("checked_")?;
            let arithmetic = ARITHMETIC
                .into_iter()
                .find(|arithmetic| arithmetic.opcode().name() == name)?;
            Op::Checked(arithmetic, parse_type(detail)?)
        }
    })
}

fn parse_type(word: &str) -> Option<IntType> {
    let bits = word
        .strip_prefix(['i', 'u'])?
        .parse()
        .ok()
        .filter(|bits| (1..=256).contains(bits))?;
    Some(IntType {
        signed: word.starts_with('i'),
        bits,
    })
}

fn parse_local(detail: &str) -> Option<LocalWord> {
    let (file, position) = detail.split_once('.')?;
    Some(LocalWord {
        file: parse_id(file)?,
        position: position.parse().ok()?,
    })
}

fn parse_id<Id: From<usize>>(digits: &str) -> Option<Id> {
    digits.parse::<u32>().ok().map(|id| Id::from(id as usize))
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Empty => f.write_str("empty"),
            Failure::Bare => f.write_str("bare"),
            Failure::Panic(code) => write!(f, "panic{code:02x}"),
            Failure::Bubble => f.write_str("bubble"),
        }
    }
}

fn parse_failure(word: &str) -> Option<Failure> {
    match word {
        "empty" => Some(Failure::Empty),
        "bare" => Some(Failure::Bare),
        "bubble" => Some(Failure::Bubble),
        _ => u8::from_str_radix(word.strip_prefix("panic")?, 16)
            .ok()
            .map(Failure::Panic),
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Data::Object(object) => write!(f, "object{}", object.index()),
            Data::Blob(blob) => write!(f, "blob{}", blob.index()),
        }
    }
}

pub(super) fn parse_data(word: &str) -> Option<Data> {
    match word.strip_prefix("object") {
        Some(digits) => parse_id(digits).map(Data::Object),
        None => parse_id(word.strip_prefix("blob")?).map(Data::Blob),
    }
}

/// The word for each attribute, with what it does to a function's attributes.
type Attribute = (&'static str, fn(&mut Attributes));

pub(super) const ATTRIBUTES: &[Attribute] = &[
    ("inline_always", |attributes| {
        attributes.inlining = Inlining::Always
    }),
    ("inline_never", |attributes| {
        attributes.inlining = Inlining::Never
    }),
    ("specialize_never", |attributes| {
        attributes.never_specialize = true
    }),
    ("entry_point", |attributes| attributes.is_entry_point = true),
    ("exposed_memory", |attributes| {
        attributes.memory = MemoryModel::Exposed
    }),
    ("measured_memory", |attributes| {
        attributes.memory = MemoryModel::Measured
    }),
    ("overwrites_frames", |attributes| {
        attributes.overwrites_frames = true
    }),
    ("unsafe_memory", |attributes| {
        attributes.unsafe_memory = true
    }),
    ("leaks_memory", |attributes| attributes.leaks_memory = true),
];

pub(super) fn attribute_words(attributes: Attributes) -> impl Iterator<Item = &'static str> {
    ATTRIBUTES.iter().filter_map(move |&(word, set)| {
        let mut with = attributes;
        set(&mut with);
        (with == attributes).then_some(word)
    })
}
