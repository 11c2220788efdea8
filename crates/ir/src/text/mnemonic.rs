//! The mnemonics of operations and attributes, in both directions.
//!
//! An operation's immediate operand follows a dot, as in `guard.panic11` or `object.2`.

use std::fmt;

use crate::{
    Arithmetic, Attributes, Data, Failure, Inlining, IntType, LocalWord, MemoryModel, Op, Opcode,
};

/// The operations of the IR itself that have no immediate operand.
const PLAIN_OPERATIONS: [Op; 6] = [
    Op::Mark,
    Op::Alloc,
    Op::Reclaim,
    Op::FreePointer,
    Op::MappingSlot,
    Op::DataSlot,
];
/// The operations that may follow `checked_`.
const ARITHMETIC: [Arithmetic; 3] = [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul];

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Op::Evm(opcode) => f.write_str(opcode.name()),
            Op::Call(callee) => write!(f, "@{callee:?}"),
            Op::Guard(failure) => write!(f, "guard.{failure}"),
            Op::Fail(failure) => write!(f, "fail.{failure}"),
            Op::Checked(arithmetic, ty) => write!(
                f,
                "checked_{}.{}",
                arithmetic.opcode().name(),
                type_name(ty)
            ),
            Op::Mark => f.write_str("mark"),
            Op::DebugValue(word) => write!(f, "name.{}.{}", word.file.index(), word.position),
            Op::DebugEnd(word) => write!(f, "release.{}.{}", word.file.index(), word.position),
            Op::Alloc => f.write_str("alloc"),
            Op::Reclaim => f.write_str("reclaim"),
            Op::Object(words) => write!(f, "object.{words}"),
            Op::AssumeRange(ty) => write!(f, "within.{}", type_name(ty)),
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

/// Parses the mnemonic of any operation other than a call or a marker.
pub(super) fn parse_op(word: &str) -> Option<Op> {
    let Some((name, immediate)) = word.split_once('.') else {
        if let Some(opcode) = Opcode::from_name(word) {
            return Some(Op::Evm(opcode));
        }
        return PLAIN_OPERATIONS
            .into_iter()
            .find(|op| op.to_string() == word);
    };
    Some(match name {
        "guard" => Op::Guard(parse_failure(immediate)?),
        "fail" => Op::Fail(parse_failure(immediate)?),
        "object" => Op::Object(immediate.parse().ok()?),
        "within" => Op::AssumeRange(parse_type(immediate)?),
        "name" => Op::DebugValue(parse_local(immediate)?),
        "release" => Op::DebugEnd(parse_local(immediate)?),
        "heap_start" => Op::HeapStart(immediate.parse().ok()?),
        "data_offset" => Op::DataOffset(parse_data(immediate)?),
        "data_size" => Op::DataSize(parse_data(immediate)?),
        "load_immutable" => Op::LoadImmutable(parse_id(immediate)?),
        "set_immutable" => Op::SetImmutable(parse_id(immediate)?),
        "link_symbol" => Op::LinkSymbol(parse_id(immediate)?),
        "verbatim" => Op::Verbatim(parse_id(immediate)?),
        _ => {
            let name = name.strip_prefix("checked_")?;
            let arithmetic = ARITHMETIC
                .into_iter()
                .find(|arithmetic| arithmetic.opcode().name() == name)?;
            Op::Checked(arithmetic, parse_type(immediate)?)
        }
    })
}

/// A type as `u8` or `i256`.
fn type_name(ty: IntType) -> impl fmt::Display {
    let sign = if ty.signed { 'i' } else { 'u' };
    fmt::from_fn(move |f| write!(f, "{sign}{}", ty.bits))
}

fn parse_type(word: &str) -> Option<IntType> {
    let bits: u16 = word.strip_prefix(['i', 'u'])?.parse().ok()?;
    if !(1..=256).contains(&bits) {
        return None;
    }
    Some(IntType {
        signed: word.starts_with('i'),
        bits,
    })
}

fn parse_local(immediate: &str) -> Option<LocalWord> {
    let (file, position) = immediate.split_once('.')?;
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

/// A word that may follow the signature of a function.
struct AttributeKeyword {
    name: &'static str,
    /// Sets the attribute that the word stands for.
    apply: fn(&mut Attributes),
}

/// All attributes, in the order in which they are printed.
const ATTRIBUTE_KEYWORDS: &[AttributeKeyword] = &[
    AttributeKeyword {
        name: "inline_always",
        apply: |attributes| attributes.inlining = Inlining::Always,
    },
    AttributeKeyword {
        name: "inline_never",
        apply: |attributes| attributes.inlining = Inlining::Never,
    },
    AttributeKeyword {
        name: "specialize_never",
        apply: |attributes| attributes.never_specialize = true,
    },
    AttributeKeyword {
        name: "entry_point",
        apply: |attributes| attributes.is_entry_point = true,
    },
    AttributeKeyword {
        name: "exposed_memory",
        apply: |attributes| attributes.memory = MemoryModel::Exposed,
    },
    AttributeKeyword {
        name: "measured_memory",
        apply: |attributes| attributes.memory = MemoryModel::Measured,
    },
    AttributeKeyword {
        name: "overwrites_frames",
        apply: |attributes| attributes.overwrites_frames = true,
    },
    AttributeKeyword {
        name: "unsafe_memory",
        apply: |attributes| attributes.unsafe_memory = true,
    },
    AttributeKeyword {
        name: "leaks_memory",
        apply: |attributes| attributes.leaks_memory = true,
    },
];

/// The function that sets the attribute with this name.
pub(super) fn parse_attribute(word: &str) -> Option<fn(&mut Attributes)> {
    let keyword = ATTRIBUTE_KEYWORDS
        .iter()
        .find(|keyword| keyword.name == word)?;
    Some(keyword.apply)
}

/// The names of the attributes that are set. One is set if setting it again changes nothing.
pub(super) fn attribute_words(attributes: Attributes) -> impl Iterator<Item = &'static str> {
    ATTRIBUTE_KEYWORDS.iter().filter_map(move |keyword| {
        let mut changed = attributes;
        (keyword.apply)(&mut changed);
        (changed == attributes).then_some(keyword.name)
    })
}

/// Whether a character may be part of a name, a number or a mnemonic.
pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$')
}
