//! What a generator produces: the text of a program, and the calls to make to it.

use ferrosol::Language;
use ferrosol_target::{U256, keccak256};

/// A generated program. The contract to deploy is `C`, in the first source.
#[derive(Clone)]
pub(super) struct Program {
    pub language: Language,
    /// The text of all sources. A line `// file: NAME` starts another source.
    pub source: String,
    pub calls: Calls,
    /// Whether the generator leaves it to the compilers to decide if the program is valid.
    pub may_be_invalid: bool,
}

/// The calls on which the builds of a program are compared.
#[derive(Clone)]
pub(super) enum Calls {
    /// Random calls that are derived from the ABI. Some of them have malformed calldata.
    FromAbi,
    /// Calls that the generator has chosen.
    Listed(Vec<Call>),
    /// Calls of `f(uint256 depth)`, up to the greatest depth that the reference builds reach.
    Deepest,
}

/// A call to an external function.
#[derive(Clone)]
pub(super) struct Call {
    pub signature: String,
    /// The calldata after the selector.
    pub words: Vec<U256>,
}

impl Program {
    /// A Solidity program that every compiler must accept.
    pub(super) fn new(source: String, calls: Calls) -> Program {
        Program {
            language: Language::Solidity,
            source,
            calls,
            may_be_invalid: false,
        }
    }
}

impl Call {
    pub(super) fn new(signature: impl Into<String>, words: impl IntoIterator<Item = U256>) -> Call {
        Call {
            signature: signature.into(),
            words: words.into_iter().collect(),
        }
    }

    pub(super) fn calldata(&self) -> Vec<u8> {
        let mut data = keccak256(&self.signature)[..4].to_vec();
        data.extend(self.words.iter().flat_map(U256::to_be_bytes::<32>));
        data
    }
}
