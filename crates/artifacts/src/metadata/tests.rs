//! Known answers. Each hash is the one that solc 0.8.39 lists in the `urls` of the same text.

use ciborium::Value;

use super::*;

/// A source of `length` bytes that has only comments.
fn sample(length: usize) -> String {
    const LINE: &str = "// abcdefg\n";
    let mut text = LINE.repeat(length.div_ceil(LINE.len()));
    text.truncate(length);
    text
}

#[track_caller]
fn check_ipfs(length: usize, expected: &str) {
    let multihash = ipfs::multihash(sample(length).as_bytes());
    assert_eq!(bs58::encode(multihash).into_string(), expected);
}

#[track_caller]
fn check_swarm(length: usize, expected: &str) {
    let hash = swarm::hash(sample(length).as_bytes());
    assert_eq!(const_hex::encode(hash), expected);
}

#[test]
fn ipfs_hash_of_at_most_one_chunk() {
    check_ipfs(0, "QmbFMke1KXqnYyBBWxB74N4c5SBnJMVAiMNRcGu6x1AwQH");
    check_ipfs(22, "QmfNWbEuWfottqP3oqo7nvzqZbQtSkVZ9SxEj3DMD5Q2Je");
    check_ipfs(256 * 1024, "QmT8SUfyNDa8pK3CiTaXGHFjNMWETKk5fU2ebpoxL6fLkn");
}

#[test]
fn ipfs_hash_of_several_chunks() {
    check_ipfs(
        256 * 1024 + 1,
        "QmXt1hjst7ZvM4ZKLN5YGP6dP8SMeKJBVUNWvYMVCcNG8Q",
    );
    check_ipfs(512 * 1024, "QmRbA6LrkaHqH2DMsAiRakS6LypDuhTkEL78pRWeYucJPk");
    check_ipfs(600_000, "QmSsV3w3ttwkZKh8ZfVki3WqdDfR1PsfomZofnNGP7Cza6");
}

#[test]
fn ipfs_hash_with_two_levels_of_links() {
    check_ipfs(
        174 * 256 * 1024 + 1,
        "QmUU8LqqE9TskL4p8cPAo2jpptVaJUSNnkQSzwYQxR54AT",
    );
}

#[test]
fn swarm_hash_of_at_most_one_chunk() {
    check_swarm(
        0,
        "0000000000000000000000000000000000000000000000000000000000000000",
    );
    check_swarm(
        22,
        "ae2b341cb2a66b2d9171d82df3fcd57545da43639e0e17478245861235579707",
    );
    check_swarm(
        4096,
        "a389759da1a055a9ba5b49c14cb6913ccedd699c9095404b67c3c6c0c55a0376",
    );
}

#[test]
fn swarm_hash_of_several_chunks() {
    check_swarm(
        4096 + 1,
        "b8753f849b8d8548d449ff03c2334e98baeec6c5d6289e3fb195aa75557fc2e8",
    );
    check_swarm(
        2 * 4096,
        "b32262ecf4351f4817d564774fc5301f9abaa201632c64f646a9495d5ed03eea",
    );
    check_swarm(
        128 * 4096,
        "08ae69be384e1dec342028ad211e14e2865c2d5d271ac872f2655b31be8237e0",
    );
}

#[test]
fn swarm_hash_with_two_levels_of_hashes() {
    check_swarm(
        600_000,
        "2c0157b9ad59d234d3b98560f0628c25a022de0e203373060905c352d40d7ba4",
    );
    // The last chunk is full, so it gets a parent of its own.
    check_swarm(
        129 * 4096,
        "a4b026ef97dc96fefe6d18566935143bcbcb8ec14cabe2392978ac1bc707c4b5",
    );
}

/// Checks the length at the end of a trailer, and decodes its map with an independent decoder.
fn decode(trailer: &[u8]) -> Vec<(Value, Value)> {
    let (mut cbor, length) = trailer.split_last_chunk().unwrap();
    assert_eq!(usize::from(u16::from_be_bytes(*length)), cbor.len());
    let map: Value = ciborium::from_reader(&mut cbor).unwrap();
    assert!(cbor.is_empty(), "bytes follow the map");
    map.into_map().unwrap()
}

fn release_entry() -> (Value, Value) {
    ("solc".into(), Value::Bytes(vec![0, 8, 26]))
}

fn version_entry() -> (Value, Value) {
    let parts = [
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ];
    let bytes = parts.map(|part| part.parse().unwrap());
    ("ferrosol".into(), Value::Bytes(bytes.to_vec()))
}

#[test]
fn trailer_with_an_ipfs_hash() {
    let bytes = trailer(Release(26), BytecodeHash::Ipfs, false, || sample(22).into());
    let hash = bs58::decode("QmfNWbEuWfottqP3oqo7nvzqZbQtSkVZ9SxEj3DMD5Q2Je")
        .into_vec()
        .unwrap();
    assert_eq!(
        decode(&bytes),
        [
            ("ipfs".into(), hash.into()),
            release_entry(),
            version_entry()
        ]
    );
    // As in solc, the hash comes first.
    assert!(bytes.starts_with(b"\xa3\x64ipfs\x58\x22"));
}

#[test]
fn experimental_trailer_with_a_swarm_hash() {
    let bytes = trailer(Release(26), BytecodeHash::Bzzr1, true, || sample(22).into());
    let hash =
        const_hex::decode("ae2b341cb2a66b2d9171d82df3fcd57545da43639e0e17478245861235579707")
            .unwrap();
    let expected = [
        ("bzzr1".into(), hash.into()),
        ("experimental".into(), true.into()),
        release_entry(),
        version_entry(),
    ];
    assert_eq!(decode(&bytes), expected);
}

#[test]
fn trailer_without_a_hash_needs_no_metadata() {
    let bytes = trailer(Release(26), BytecodeHash::None, false, || {
        panic!("metadata was made")
    });
    assert_eq!(decode(&bytes), [release_entry(), version_entry()]);
}
