//! Tokens, and the words that are keywords.

use crate::ast::{
    BinaryOp, Denomination, Elementary, LocationKeyword, Mutability, StringKind, Visibility,
};
use crate::lex_error::LexError;

/// A token, with its byte range in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// Declares [`TokenKind`], with one variant for each punctuation mark and each plain keyword.
macro_rules! tokens {
    (
        punctuation { $($mark:ident $mark_text:literal)* }
        keywords { $($keyword:ident $keyword_text:literal)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum TokenKind {
            End,
            Illegal(LexError),
            Ident,
            Number,
            String(StringKind),
            Bool(bool),
            Elementary(Elementary),
            Unit(Denomination),
            Visibility(Visibility),
            Mutability(Mutability),
            Location(LocationKeyword),
            Binary(BinaryOp),
            /// An operator followed by `=`.
            Compound(BinaryOp),
            /// A word that Solidity keeps for itself, and gives no meaning.
            Reserved,
            // The keywords of the `next` language.
            Comptime,
            Impl,
            Lambda,
            Linear,
            Match,
            Suffix,
            Trait,
            Where,
            $($mark,)*
            $($keyword,)*
        }

        impl TokenKind {
            /// How a message names the token when it was expected and is missing.
            pub(crate) fn description(self) -> &'static str {
                match self {
                    TokenKind::End => "the end of the file",
                    TokenKind::Ident => "a name",
                    TokenKind::String(_) => "a string",
                    $(TokenKind::$mark => concat!("`", $mark_text, "`"),)*
                    $(TokenKind::$keyword => concat!("`", $keyword_text, "`"),)*
                    _ => "something else",
                }
            }

            fn plain_keyword(word: &str) -> Option<TokenKind> {
                match word {
                    $($keyword_text => Some(TokenKind::$keyword),)*
                    _ => None,
                }
            }
        }
    };
}

tokens! {
    punctuation {
        LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
        Colon ":" Semicolon ";" Comma "," Dot "." Question "?" Not "!" Tilde "~"
        Assign "=" YulAssign ":=" Arrow "->" DoubleArrow "=>" Increment "++" Decrement "--"
    }
    keywords {
        Abstract "abstract" Anonymous "anonymous" As "as" Assembly "assembly" Break "break"
        Case "case" Catch "catch" Constant "constant" Constructor "constructor" Continue "continue"
        Contract "contract" Default "default" Delete "delete" Do "do" Else "else" Emit "emit"
        Enum "enum" Event "event" Fallback "fallback" For "for" Function "function" If "if"
        Immutable "immutable" Import "import" Indexed "indexed" Interface "interface" Is "is"
        Leave "leave" Let "let" Library "library" Mapping "mapping" Modifier "modifier" New "new"
        Override "override" Pragma "pragma" Receive "receive" Return "return" Returns "returns"
        Struct "struct" Switch "switch" Throw "throw" Try "try" Type "type" Unchecked "unchecked"
        Using "using" Virtual "virtual" While "while"
    }
}

impl TokenKind {
    /// Classifies a word of classic Solidity.
    pub(crate) fn of_solidity_word(word: &str) -> TokenKind {
        match word {
            // This is the most frequent word of all, and the general rule for types is slower.
            "uint256" => TokenKind::Elementary(Elementary::Int {
                signed: false,
                bits: 256,
            }),
            "true" => TokenKind::Bool(true),
            "false" => TokenKind::Bool(false),
            "private" => TokenKind::Visibility(Visibility::Private),
            "internal" => TokenKind::Visibility(Visibility::Internal),
            "public" => TokenKind::Visibility(Visibility::Public),
            "external" => TokenKind::Visibility(Visibility::External),
            "pure" => TokenKind::Mutability(Mutability::Pure),
            "view" => TokenKind::Mutability(Mutability::View),
            "payable" => TokenKind::Mutability(Mutability::Payable),
            "storage" => TokenKind::Location(LocationKeyword::Storage),
            "memory" => TokenKind::Location(LocationKeyword::Memory),
            "calldata" => TokenKind::Location(LocationKeyword::Calldata),
            "wei" => TokenKind::Unit(Denomination::Wei),
            "gwei" => TokenKind::Unit(Denomination::Gwei),
            "ether" => TokenKind::Unit(Denomination::Ether),
            "seconds" => TokenKind::Unit(Denomination::Seconds),
            "minutes" => TokenKind::Unit(Denomination::Minutes),
            "hours" => TokenKind::Unit(Denomination::Hours),
            "days" => TokenKind::Unit(Denomination::Days),
            "weeks" => TokenKind::Unit(Denomination::Weeks),
            "years" => TokenKind::Unit(Denomination::Years),
            "after" | "alias" | "apply" | "auto" | "byte" | "copyof" | "define" | "final"
            | "implements" | "in" | "inline" | "macro" | "match" | "mutable" | "null" | "of"
            | "partial" | "promise" | "reference" | "relocatable" | "sealed" | "sizeof"
            | "static" | "supports" | "typedef" | "typeof" | "var" => TokenKind::Reserved,
            // `leave` is a keyword in Yul only.
            "leave" => TokenKind::Ident,
            _ => TokenKind::plain_keyword(word)
                .or_else(|| elementary_type(word).map(TokenKind::Elementary))
                .unwrap_or(TokenKind::Ident),
        }
    }

    /// Classifies a word of the `next` language, which has more keywords.
    pub(crate) fn of_next_word(word: &str) -> TokenKind {
        match word {
            "code" => TokenKind::Location(LocationKeyword::Code),
            "slice" => TokenKind::Location(LocationKeyword::Slice),
            "comptime" => TokenKind::Comptime,
            "impl" => TokenKind::Impl,
            "lam" => TokenKind::Lambda,
            "linear" => TokenKind::Linear,
            "match" => TokenKind::Match,
            "suffix" => TokenKind::Suffix,
            "trait" => TokenKind::Trait,
            "where" => TokenKind::Where,
            _ => TokenKind::of_solidity_word(word),
        }
    }

    /// Classifies a word of Yul. Built-in functions are ordinary identifiers.
    pub(crate) fn of_yul_word(word: &str) -> TokenKind {
        match word {
            "true" => TokenKind::Bool(true),
            "false" => TokenKind::Bool(false),
            "break" => TokenKind::Break,
            "case" => TokenKind::Case,
            "continue" => TokenKind::Continue,
            "default" => TokenKind::Default,
            "for" => TokenKind::For,
            "function" => TokenKind::Function,
            "if" => TokenKind::If,
            "leave" => TokenKind::Leave,
            "let" => TokenKind::Let,
            "switch" => TokenKind::Switch,
            _ => TokenKind::Ident,
        }
    }
}

/// The most decimal places that a fixed-point type can have.
const MAX_DECIMALS: u16 = 80;

/// The type that `word` names, if it is a keyword such as `bool`, `uint64` or `fixed128x18`.
fn elementary_type(word: &str) -> Option<Elementary> {
    let first_digit = word.bytes().position(|byte| byte.is_ascii_digit());
    let (stem, size) = word.split_at(first_digit.unwrap_or(word.len()));
    let signed = !stem.starts_with('u');
    Some(match (stem, size) {
        ("bool", "") => Elementary::Bool,
        ("address", "") => Elementary::Address { payable: false },
        ("string", "") => Elementary::String,
        ("bytes", "") => Elementary::Bytes,
        ("bytes", _) => {
            let length = parse_size(size).filter(|length| (1..=32).contains(length))?;
            Elementary::FixedBytes(length as u8)
        }
        ("int" | "uint", "") => Elementary::Int { signed, bits: 256 },
        ("int" | "uint", _) => Elementary::Int {
            signed,
            bits: parse_bit_width(size)?,
        },
        ("fixed" | "ufixed", "") => Elementary::Fixed {
            signed,
            bits: 128,
            decimals: 18,
        },
        ("fixed" | "ufixed", _) => {
            let (width, decimals) = size.split_once('x')?;
            let decimals = parse_size(decimals).filter(|&decimals| decimals <= MAX_DECIMALS)?;
            Elementary::Fixed {
                signed,
                bits: parse_bit_width(width)?,
                decimals: decimals as u8,
            }
        }
        _ => return None,
    })
}

/// Parses a number within the name of a type, where a leading zero is not allowed.
fn parse_size(digits: &str) -> Option<u16> {
    if digits.starts_with('0') && digits != "0" {
        return None;
    }
    digits.parse().ok()
}

fn parse_bit_width(digits: &str) -> Option<u16> {
    parse_size(digits).filter(|bits| (8..=256).contains(bits) && bits % 8 == 0)
}
