//! Reads a trailer: the CBOR map that ends runtime code, followed by its length in two bytes.
//!
//! Only the keys that ferrosol and solc write are accepted, each with a value of the right shape,
//! so that little else can pass for a trailer.

use ciborium::Value;
use ferrosol::BytecodeHash;

use crate::compiler::Compiler;

/// The longest trailer, which is that of a nightly build of solc, is well below this.
const MAX_MAP_BYTES: usize = 200;
/// The first byte of a CBOR map that has one to four entries.
const SMALL_MAP: std::ops::RangeInclusive<u8> = 0xa1..=0xa4;
/// An IPFS hash starts with the code of SHA-256 and the length of its digest.
const IPFS_PREFIX: [u8; 2] = [0x12, 0x20];
const DIGEST_BYTES: usize = 32;

/// What a trailer says.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Trailer {
    /// The kind of hash that it has of the metadata.
    pub hash: BytecodeHash,
    pub compiler: Option<Compiler>,
}

impl Trailer {
    /// Reads a trailer that takes up all of `bytes`.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Trailer> {
        let (mut map, length) = bytes.split_last_chunk()?;
        if usize::from(u16::from_be_bytes(*length)) != map.len()
            || !SMALL_MAP.contains(map.first()?)
        {
            return None;
        }
        let value: Value = ciborium::from_reader(&mut map).ok()?;
        if !map.is_empty() {
            return None;
        }
        Trailer::from_entries(value.into_map().ok()?)
    }

    /// Finds the trailer that most likely tells who built `code`. That is the one at its end, as in
    /// runtime code. In creation code, data and arguments follow, which can hold any other code,
    /// so ferrosol's last trailer is taken before solc's.
    pub(crate) fn find(code: &[u8]) -> Option<Trailer> {
        let from_the_end = || {
            (0..=code.len())
                .rev()
                .filter_map(|end| Trailer::ending(&code[..end]))
        };
        let is_ferrosols =
            |trailer: &Trailer| matches!(trailer.compiler, Some(Compiler::Ferrosol { .. }));
        Trailer::ending(code)
            .or_else(|| from_the_end().find(is_ferrosols))
            .or_else(|| from_the_end().next())
    }

    /// Reads the trailer at the end of `code`.
    fn ending(code: &[u8]) -> Option<Trailer> {
        let (before, length) = code.split_last_chunk()?;
        let length = usize::from(u16::from_be_bytes(*length));
        if length > MAX_MAP_BYTES {
            return None;
        }
        Trailer::parse(&code[before.len().checked_sub(length)?..])
    }

    fn from_entries(entries: Vec<(Value, Value)>) -> Option<Trailer> {
        let mut hash = BytecodeHash::None;
        let mut solc = None;
        let mut ferrosol = None;
        for (key, value) in entries {
            match (key.as_text()?, value) {
                ("ipfs", Value::Bytes(bytes))
                    if bytes.strip_prefix(&IPFS_PREFIX)?.len() == DIGEST_BYTES =>
                {
                    hash = BytecodeHash::Ipfs;
                }
                ("bzzr0" | "bzzr1", Value::Bytes(bytes)) if bytes.len() == DIGEST_BYTES => {
                    hash = BytecodeHash::Bzzr1;
                }
                ("experimental", Value::Bool(true)) => {}
                ("solc", Value::Text(version)) => solc = Some(version),
                ("solc", Value::Bytes(bytes)) => solc = Some(dotted(&bytes)?),
                ("ferrosol", Value::Bytes(bytes)) => ferrosol = Some(dotted(&bytes)?),
                _ => return None,
            }
        }

        let compiler = if let Some(version) = ferrosol {
            let release = solc;
            Some(Compiler::Ferrosol { version, release })
        } else if solc.is_some() || hash == BytecodeHash::Bzzr1 {
            Some(Compiler::Solc { version: solc })
        } else {
            None
        };
        Some(Trailer { hash, compiler })
    }
}

/// Writes a version of three bytes as `major.minor.patch`.
fn dotted(bytes: &[u8]) -> Option<String> {
    let [major, minor, patch] = bytes else {
        return None;
    };
    Some(format!("{major}.{minor}.{patch}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const OF_SOLC: &str = "a164736f6c634300081a000a";
    const OF_VERSION_2: &str = "a168666572726f736f6c43000200000e";
    const OF_VERSION_3: &str = "a264736f6c634300081a68666572726f736f6c430003000017";

    fn compiler_of(hex: &str) -> Option<String> {
        let trailer = Trailer::find(&const_hex::decode(hex).unwrap())?;
        Some(trailer.compiler?.to_string())
    }

    #[test]
    fn a_trailer_names_its_compiler() {
        let old_solc = format!("a165627a7a72305820{}0029", "ab".repeat(DIGEST_BYTES));
        for (trailer, compiler) in [
            (OF_SOLC, "solc 0.8.26"),
            (&old_solc, "solc 0.5.8 or older"),
            (OF_VERSION_2, "ferrosol 0.2.0"),
            (OF_VERSION_3, "ferrosol 0.3.0 as solc 0.8.26"),
        ] {
            assert_eq!(compiler_of(&format!("00fe{trailer}")).unwrap(), compiler);
        }
    }

    #[test]
    fn code_in_the_arguments_does_not_hide_the_compiler() {
        let creation = format!("00fe{OF_VERSION_2}0000{OF_SOLC}0000");
        assert_eq!(compiler_of(&creation).unwrap(), "ferrosol 0.2.0");
        let runtime = format!("00fe{OF_VERSION_2}{OF_SOLC}");
        assert_eq!(compiler_of(&runtime).unwrap(), "solc 0.8.26");
    }

    #[test]
    fn other_bytes_are_no_trailer() {
        for hex in [
            "",
            "0000",
            "ffff",
            // An unknown key, a version of four bytes, and a byte after the map.
            "a164736f6c644300081a000a",
            "a164736f6c63440000081a000b",
            "a164736f6c634300081a5b000b",
        ] {
            assert_eq!(
                Trailer::find(&const_hex::decode(hex).unwrap()),
                None,
                "{hex}"
            );
        }
    }
}
