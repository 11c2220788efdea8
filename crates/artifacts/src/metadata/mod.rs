//! A contract's metadata, and the trailer that ties its code to it.
//!
//! The metadata has solc's shape, but both it and the trailer name ferrosol as the compiler: solc
//! would not reproduce the code. The text is hashed, so it is canonical: keys are sorted and there
//! is no white space.

mod cbor;
mod ipfs;
mod swarm;
#[cfg(test)]
mod tests;
mod version;

use std::borrow::Cow;
use std::collections::BTreeMap;

use ferrosol_target::{Release, keccak256};
use serde::{Deserialize, Serialize};

use self::cbor::CborMap;
pub use self::version::{COMMIT, VERSION, explorer_version, long_version};
use self::version::{COMPILER, version_bytes};
use crate::{Json, json};

/// Which hash of the metadata goes into the trailer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BytecodeHash {
    /// The file's address in IPFS.
    #[default]
    Ipfs,
    /// The file's address in Swarm.
    Bzzr1,
    /// No hash, so the code does not depend on the metadata.
    None,
}

#[derive(Serialize)]
struct SourceEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
    keccak256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    license: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    urls: Option<[String; 2]>,
}

/// A file's member of `sources` as JSON text, with its key. It has either the file's content or its
/// addresses in Swarm and IPFS. Many contracts can share it, so each file is hashed only once.
pub fn source_entry(name: &str, text: &str, license: Option<&str>, with_content: bool) -> String {
    let urls = || {
        let swarm = const_hex::encode(swarm::hash(text.as_bytes()));
        let ipfs = bs58::encode(ipfs::multihash(text.as_bytes())).into_string();
        [format!("bzz-raw://{swarm}"), format!("dweb:/ipfs/{ipfs}")]
    };
    let keccak256 = const_hex::encode_prefixed(keccak256(text));
    let source = SourceEntry {
        content: with_content.then_some(text),
        keccak256,
        license,
        urls: (!with_content).then(urls),
    };
    format!("{}:{}", json(name), json(&source))
}

/// The member `output` of the metadata, which describes the contract's interface.
pub struct MetadataOutput<'a> {
    /// The result of [`crate::abi::AbiEntries::abi`].
    pub abi: &'a Json,
    /// The result of [`crate::natspec::devdoc`].
    pub devdoc: &'a Json,
    /// The result of [`crate::natspec::userdoc`].
    pub userdoc: &'a Json,
}

/// The text of the metadata. `sources` has the entry of the contract's file and of each file that
/// it imports, directly or not, sorted by name.
pub fn document(
    release: Release,
    output: MetadataOutput<'_>,
    settings: impl Serialize,
    sources: &[&str],
) -> Json {
    let compiler = json(&BTreeMap::from([
        (COMPILER, VERSION),
        ("name", COMPILER),
        ("version", &explorer_version(release)),
    ]));
    let settings = json(&settings);

    // The interface and the entries can be large, so they are copied only once.
    let mut parts = vec![
        r#"{"compiler":"#,
        compiler.get(),
        r#","language":"Solidity","output":{"abi":"#,
        output.abi.get(),
        r#","devdoc":"#,
        output.devdoc.get(),
        r#","userdoc":"#,
        output.userdoc.get(),
        r#"},"settings":"#,
        settings.get(),
        r#","sources":{"#,
    ];
    for (index, source) in sources.iter().enumerate() {
        if index > 0 {
            parts.push(",");
        }
        parts.push(source);
    }
    parts.push(r#"},"version":1}"#);
    Json::from_text(parts.concat())
}

/// The CBOR map that ends runtime code, followed by its length in two bytes. `metadata` is called
/// only if a hash is wanted.
///
/// The key `solc` has the release whose language was compiled, without which hardhat-verify takes
/// the code for that of solc 0.4. The key `ferrosol` says which compiler made it.
pub fn trailer<'m>(
    release: Release,
    hash: BytecodeHash,
    experimental: bool,
    metadata: impl FnOnce() -> Cow<'m, str>,
) -> Vec<u8> {
    let mut map = CborMap::new();
    match hash {
        BytecodeHash::Ipfs => map.insert_bytes("ipfs", &ipfs::multihash(metadata().as_bytes())),
        BytecodeHash::Bzzr1 => map.insert_bytes("bzzr1", &swarm::hash(metadata().as_bytes())),
        BytecodeHash::None => {}
    }
    if experimental {
        map.insert_true("experimental");
    }
    map.insert_bytes("solc", &[0, 8, release.0]);
    map.insert_bytes(COMPILER, &version_bytes());

    let mut bytes = map.into_bytes();
    let length = bytes.len() as u16;
    bytes.extend(length.to_be_bytes());
    bytes
}
