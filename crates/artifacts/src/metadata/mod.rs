//! A contract's metadata, and the trailer that ties its code to it.
//!
//! The metadata has solc's shape, but both it and the trailer name ferrosol as the compiler: solc
//! would not reproduce the code. Keys are sorted and there is no white space, since the text is hashed.

mod ipfs;
mod swarm;

use std::borrow::Cow;
use std::collections::BTreeMap;

use ferrosol_target::{Release, keccak256};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json;

const COMPILER: &str = "ferrosol";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Which hash of the metadata goes into the trailer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BytecodeHash {
    #[default]
    Ipfs,
    Bzzr1,
    None,
}

/// The version that tools are told: the solc release, then ferrosol's own where solc has a commit.
pub fn long_version(release: Release) -> String {
    format!("{release}+commit.{COMPILER}.{VERSION}")
}

#[derive(Serialize)]
struct Source<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
    keccak256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    license: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    urls: Option<[String; 2]>,
}

/// A file's member of `sources`, with its key. It has the text if `literal`, and else addresses in Swarm and IPFS.
pub fn source(name: &str, text: &str, license: Option<&str>, literal: bool) -> String {
    let urls = || {
        let swarm = const_hex::encode(swarm::hash(text.as_bytes()));
        let ipfs = bs58::encode(ipfs::multihash(text.as_bytes())).into_string();
        [format!("bzz-raw://{swarm}"), format!("dweb:/ipfs/{ipfs}")]
    };
    let keccak256 = const_hex::encode_prefixed(keccak256(text));
    let source = Source {
        content: literal.then_some(text),
        keccak256,
        license,
        urls: (!literal).then(urls),
    };
    format!("{}:{}", json(name), json(&source))
}

/// What a contract's metadata says of its interface.
#[derive(Serialize)]
pub struct Interface<'a> {
    pub abi: &'a RawValue,
    pub devdoc: &'a RawValue,
    pub userdoc: &'a RawValue,
}

/// The metadata's text. `sources` has the [`source`] of each file that the contract's file reaches, sorted by name.
pub fn document(
    release: Release,
    output: Interface<'_>,
    settings: impl Serialize,
    sources: &[&str],
) -> String {
    let version = long_version(release);
    let compiler = json(&BTreeMap::from([("name", COMPILER), ("version", &version)]));
    let output = json(&output);
    let settings = json(&settings);
    let head = format!(
        r#"{{"compiler":{compiler},"language":"Solidity","output":{output},"settings":{settings},"sources":{{"#
    );
    let mut parts = vec![head.as_str()];
    for (index, source) in sources.iter().enumerate() {
        parts.extend([if index == 0 { "" } else { "," }, source]);
    }
    parts.push(r#"},"version":1}"#);
    parts.concat()
}

/// The CBOR map that ends runtime code, followed by its length in two bytes.
pub fn trailer<'m>(
    hash: BytecodeHash,
    experimental: bool,
    metadata: impl FnOnce() -> Cow<'m, str>,
) -> Vec<u8> {
    const MAP: u8 = 0xa0;
    const TEXT: u8 = 0x60;
    const BYTES: u8 = 0x40;
    const BYTES_WITH_LENGTH: u8 = 0x58;
    const TRUE: u8 = 0xf5;
    let bytes = |value: &[u8]| match value.len() as u8 {
        length @ ..24 => [&[BYTES | length], value].concat(),
        length => [&[BYTES_WITH_LENGTH, length], value].concat(),
    };
    let version: Vec<u8> = VERSION
        .split(['.', '-'])
        .filter_map(|part| part.parse().ok())
        .take(3)
        .collect();
    let entries = [
        match hash {
            BytecodeHash::Ipfs => Some(("ipfs", bytes(&ipfs::multihash(metadata().as_bytes())))),
            BytecodeHash::Bzzr1 => Some(("bzzr1", bytes(&swarm::hash(metadata().as_bytes())))),
            BytecodeHash::None => None,
        },
        experimental.then(|| ("experimental", vec![TRUE])),
        Some((COMPILER, bytes(&version))),
    ];
    let mut cbor = vec![MAP | entries.iter().flatten().count() as u8];
    for (key, value) in entries.into_iter().flatten() {
        cbor.push(TEXT | key.len() as u8);
        cbor.extend(key.bytes().chain(value));
    }
    cbor.extend((cbor.len() as u16).to_be_bytes());
    cbor
}
