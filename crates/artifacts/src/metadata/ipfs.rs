//! The address that `ipfs add` gives a file: a version 0 CID over a balanced UnixFS tree.

use sha2::{Digest, Sha256};

const CHUNK_BYTES: usize = 256 * 1024;
const MAX_LINKS: usize = 174;
/// The multihash prefix of a 32-byte SHA-256 digest.
const SHA_256: [u8; 2] = [0x12, 0x20];
/// The UnixFS node type of a file.
const FILE: usize = 2;

struct Node {
    multihash: Vec<u8>,
    /// Of the file's part under this node.
    content_size: usize,
    /// Of this node's encoding and all those under it.
    encoded_size: usize,
}

impl Node {
    fn new(encoding: &[&[u8]], content_size: usize, size_below: usize) -> Node {
        let digest = encoding
            .iter()
            .fold(Sha256::new(), |hasher, part| hasher.chain_update(part))
            .finalize();
        let own_size: usize = encoding.iter().map(|part| part.len()).sum();
        Node {
            multihash: [&SHA_256[..], &digest].concat(),
            content_size,
            encoded_size: own_size + size_below,
        }
    }
}

/// The 34-byte multihash of a file.
pub(super) fn multihash(content: &[u8]) -> Vec<u8> {
    let mut level: Vec<_> = if content.is_empty() {
        vec![leaf(content)]
    } else {
        content.chunks(CHUNK_BYTES).map(leaf).collect()
    };
    while level.len() > 1 {
        level = level.chunks(MAX_LINKS).map(parent).collect();
    }
    level.swap_remove(0).multihash
}

/// The content is hashed where it lies, between the fields that come before and after it.
fn leaf(content: &[u8]) -> Node {
    let kind = Protobuf::default().number(1, FILE);
    let before = if content.is_empty() {
        kind
    } else {
        kind.length(2, content.len())
    };
    let after = Protobuf::default().number(3, content.len());
    let node = Protobuf::default().length(1, before.0.len() + content.len() + after.0.len());
    Node::new(&[&node.0, &before.0, content, &after.0], content.len(), 0)
}

fn parent(children: &[Node]) -> Node {
    let content_size = children.iter().map(|child| child.content_size).sum();
    let mut file = Protobuf::default().number(1, FILE).number(3, content_size);
    let mut node = Protobuf::default();
    for child in children {
        let link = Protobuf::default()
            .bytes(1, &child.multihash)
            .bytes(2, b"")
            .number(3, child.encoded_size);
        node = node.bytes(2, &link.0);
        file = file.number(4, child.content_size);
    }
    Node::new(
        &[&node.bytes(1, &file.0).0],
        content_size,
        children.iter().map(|child| child.encoded_size).sum(),
    )
}

/// A Protocol Buffers message, built field by field.
#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    fn number(self, field: usize, value: usize) -> Protobuf {
        self.varint(field << 3).varint(value)
    }

    /// What comes before the bytes of a field.
    fn length(self, field: usize, length: usize) -> Protobuf {
        self.varint(field << 3 | 2).varint(length)
    }

    fn bytes(self, field: usize, value: &[u8]) -> Protobuf {
        let mut message = self.length(field, value.len());
        message.0.extend_from_slice(value);
        message
    }

    fn varint(mut self, mut value: usize) -> Protobuf {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }
}
