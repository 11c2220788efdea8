//! Tokens, and the words that are keywords.

use crate::ast::{
    BinaryOp, DataLocation, Denomination, Elementary, Mutability, StringKind, Visibility,
};
use crate::lexer::Fault;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

macro_rules! tokens {
    (punctuation { $($mark:ident $mark_text:literal)* } keywords { $($keyword:ident $keyword_text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum TokenKind {
            End,
            Illegal(Fault),
            Ident,
            Number,
            String(StringKind),
            Bool(bool),
            Elementary(Elementary),
            Unit(Denomination),
            Visibility(Visibility),
            Mutability(Mutability),
            Location(DataLocation),
            Binary(BinaryOp),
            /// An operator followed by `=`.
            Compound(BinaryOp),
            /// A word that Solidity keeps for itself, and gives no meaning.
            Reserved,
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
            /// How to name the token to someone who left it out.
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
        Abstract "abstract" Anonymous "anonymous" As "as" Assembly "assembly" Break "break" Case "case"
        Catch "catch" Constant "constant" Constructor "constructor" Continue "continue" Contract "contract"
        Default "default" Delete "delete" Do "do" Else "else" Emit "emit" Enum "enum" Event "event"
        Fallback "fallback" For "for" Function "function" If "if" Immutable "immutable" Import "import"
        Indexed "indexed" Interface "interface" Is "is" Leave "leave" Let "let" Library "library"
        Mapping "mapping" Modifier "modifier" New "new" Override "override" Pragma "pragma" Receive "receive"
        Return "return" Returns "returns" Struct "struct" Switch "switch" Throw "throw" Try "try" Type "type"
        Unchecked "unchecked" Using "using" Virtual "virtual" While "while"
    }
}

impl TokenKind {
    pub(crate) fn of_solidity_word(word: &str) -> TokenKind {
        if !word.as_bytes()[0].is_ascii_lowercase() || word.len() == 1 {
            return TokenKind::Ident;
        }
        match word {
            "true" => TokenKind::Bool(true),
            "false" => TokenKind::Bool(false),
            "private" => TokenKind::Visibility(Visibility::Private),
            "internal" => TokenKind::Visibility(Visibility::Internal),
            "public" => TokenKind::Visibility(Visibility::Public),
            "external" => TokenKind::Visibility(Visibility::External),
            "pure" => TokenKind::Mutability(Mutability::Pure),
            "view" => TokenKind::Mutability(Mutability::View),
            "payable" => TokenKind::Mutability(Mutability::Payable),
            "storage" => TokenKind::Location(DataLocation::Storage),
            "memory" => TokenKind::Location(DataLocation::Memory),
            "calldata" => TokenKind::Location(DataLocation::Calldata),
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
            "leave" => TokenKind::Ident,
            _ => TokenKind::plain_keyword(word)
                .or_else(|| elementary_type(word).map(TokenKind::Elementary))
                .unwrap_or(TokenKind::Ident),
        }
    }

    pub(crate) fn of_next_word(word: &str) -> TokenKind {
        match word {
            "code" => TokenKind::Location(DataLocation::Code),
            "slice" => TokenKind::Location(DataLocation::Slice),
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

fn elementary_type(word: &str) -> Option<Elementary> {
    let (stem, size) = word.split_at(
        word.bytes()
            .position(|byte| byte.is_ascii_digit())
            .unwrap_or(word.len()),
    );
    let number = |digits: &str| {
        digits
            .parse::<u16>()
            .ok()
            .filter(|_| digits == "0" || !digits.starts_with('0'))
    };
    let bits =
        |digits: &str| number(digits).filter(|bits| (8..=256).contains(bits) && bits % 8 == 0);
    Some(match (stem, size) {
        ("bool", "") => Elementary::Bool,
        ("address", "") => Elementary::Address { payable: false },
        ("string", "") => Elementary::String,
        ("bytes", "") => Elementary::Bytes,
        ("bytes", _) => {
            Elementary::FixedBytes(number(size).filter(|length| (1..=32).contains(length))? as u8)
        }
        ("int" | "uint", "") => Elementary::Int {
            signed: stem == "int",
            bits: 256,
        },
        ("int" | "uint", _) => Elementary::Int {
            signed: stem == "int",
            bits: bits(size)?,
        },
        ("fixed" | "ufixed", "") => Elementary::Fixed {
            signed: stem == "fixed",
            bits: 128,
            decimals: 18,
        },
        ("fixed" | "ufixed", _) => {
            let (width, decimals) = size.split_once('x')?;
            let decimals = number(decimals).filter(|&decimals| decimals <= 80)? as u8;
            Elementary::Fixed {
                signed: stem == "fixed",
                bits: bits(width)?,
                decimals,
            }
        }
        _ => return None,
    })
}
