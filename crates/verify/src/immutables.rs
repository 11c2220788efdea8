//! Names the immutables of deployed code, and checks their values.
//!
//! Compiled code assumes that an immutable holds a value of its type. With any other word, such as
//! 256 for a `uint8`, it can do what its source rules out.

use std::ops::RangeInclusive;

use alloy_dyn_abi::DynSolType;
use ferrosol_target::U256;

use crate::declarations::{Declarations, Node};
use crate::values::{self, NamedValue};

/// The immutable in which a library keeps its own address.
const OWN_ADDRESS: &str = "library_deploy_address";
/// The key of the length of a `code` variable is that of its offset, followed by this.
const LENGTH_SUFFIX: &str = ".length";
const ADDRESS_BITS: usize = 160;
const FUNCTION_POINTER_BITS: usize = 64;

/// What the source says of an immutable.
pub(crate) struct Immutable {
    pub name: String,
    ty: WordType,
}

/// The words that an immutable can hold.
enum WordType {
    Elementary(DynSolType),
    Enum {
        variants: usize,
    },
    /// The offset of the data of a `code` variable.
    DataOffset,
    /// No word is known to be a value of the type.
    Unknown,
}

impl Immutable {
    /// Describes the immutable that has this key in the output `immutableReferences`.
    pub(crate) fn new(key: &str, declarations: &Declarations) -> Immutable {
        let id = key.trim_end_matches(LENGTH_SUFFIX).parse();
        let Some(declaration) = id.ok().and_then(|id| declarations.get(id)) else {
            let ty = match key {
                OWN_ADDRESS => WordType::Elementary(DynSolType::Address),
                _ => WordType::Unknown,
            };
            let name = key.to_owned();
            return Immutable { name, ty };
        };

        let variable = &declaration.node;
        let (suffix, ty) = if key.ends_with(LENGTH_SUFFIX) {
            (LENGTH_SUFFIX, WordType::Elementary(DynSolType::Uint(32)))
        } else if variable.is_in_code() {
            (".offset", WordType::DataOffset)
        } else {
            let type_name = variable.type_name.as_deref();
            let ty = type_name.and_then(|name| WordType::named(name, declarations));
            ("", ty.unwrap_or(WordType::Unknown))
        };
        let name = format!("{}{suffix}", variable.name);
        Immutable { name, ty }
    }

    /// Decodes a word, unless it is no value of the immutable's type. `data_offsets` is where the
    /// data of a `code` variable can start.
    pub(crate) fn decode(
        self,
        word: &[u8],
        data_offsets: RangeInclusive<usize>,
    ) -> Option<NamedValue> {
        let number_in = |range: RangeInclusive<usize>| {
            let number = usize::try_from(U256::from_be_slice(word)).ok()?;
            range.contains(&number).then(|| number.to_string())
        };
        let value = match &self.ty {
            WordType::Elementary(ty) if is_clean(ty, word) => values::word_literal(ty, word)?,
            WordType::Enum { variants } => number_in(0..=variants.checked_sub(1)?)?,
            WordType::DataOffset => number_in(data_offsets)?,
            WordType::Elementary(_) | WordType::Unknown => return None,
        };
        let name = self.name;
        Some(NamedValue { name, value })
    }
}

impl WordType {
    /// Resolves the name of a type.
    fn named(type_name: &Node, declarations: &Declarations) -> Option<WordType> {
        if let Some(id) = type_name.referenced_declaration {
            let declaration = declarations.get(id)?;
            if declaration.is_contract() {
                return Some(WordType::Elementary(DynSolType::Address));
            }
            if let Some(underlying) = &declaration.node.underlying_type {
                return WordType::named(underlying, declarations);
            }
            let variants = declaration.node.members.len();
            return Some(WordType::Enum { variants });
        }
        // The first word leaves out `payable`, and the parameters of a function.
        let type_string = type_name.type_descriptions.type_string.as_deref()?;
        let ty = match type_string.split(' ').next()? {
            "function" => DynSolType::Uint(FUNCTION_POINTER_BITS),
            name => DynSolType::parse(name).ok()?,
        };
        Some(WordType::Elementary(ty))
    }
}

/// Whether the bits that a type does not use are zero, or for a signed number copies of its sign.
fn is_clean(ty: &DynSolType, word: &[u8]) -> bool {
    let number = U256::from_be_slice(word);
    match *ty {
        DynSolType::Bool => number.bit_len() <= 1,
        DynSolType::Address => number.bit_len() <= ADDRESS_BITS,
        DynSolType::Uint(bits) => number.bit_len() <= bits,
        DynSolType::Int(bits) => number.bit_len() < bits || (!number).bit_len() < bits,
        DynSolType::FixedBytes(length) => word[length..].iter().all(|&byte| byte == 0),
        _ => false,
    }
}
