//! The address that `ipfs add` gives a file: a version 0 CID over a balanced UnixFS tree.

use sha2::{Digest, Sha256};

const CHUNK_BYTES: usize = 256 * 1024;
const MOST_LINKS: usize = 174;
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

/// The 34-byte multihash of a file.
pub(super) fn multihash(content: &[u8]) -> Vec<u8> {
    let mut level: Vec<_> =
        if content.is_empty() { vec![leaf(content)] } else { content.chunks(CHUNK_BYTES).map(leaf).collect() };
    while level.len() > 1 {
        level = level.chunks(MOST_LINKS).map(parent).collect();
    }
    level.swap_remove(0).multihash
}

fn leaf(content: &[u8]) -> Node {
    let header = Protobuf::default().number(1, FILE);
    let file = if content.is_empty() { header } else { header.bytes(2, content) }.number(3, content.len());
    Protobuf::default().bytes(1, &file.0).into_node(content.len(), 0)
}

fn parent(children: &[Node]) -> Node {
    let content_size = children.iter().map(|child| child.content_size).sum();
    let mut file = Protobuf::default().number(1, FILE).number(3, content_size);
    let mut node = Protobuf::default();
    for child in children {
        let link = Protobuf::default().bytes(1, &child.multihash).bytes(2, b"").number(3, child.encoded_size);
        node = node.bytes(2, &link.0);
        file = file.number(4, child.content_size);
    }
    node.bytes(1, &file.0).into_node(content_size, children.iter().map(|child| child.encoded_size).sum())
}

/// A Protocol Buffers message, built field by field.
#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    fn number(self, field: usize, value: usize) -> Protobuf {
        self.varint(field << 3).varint(value)
    }

    fn bytes(self, field: usize, value: &[u8]) -> Protobuf {
        let mut message = self.varint(field << 3 | 2).varint(value.len());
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

    fn into_node(self, content_size: usize, size_below: usize) -> Node {
        let multihash = [&SHA_256[..], &Sha256::digest(&self.0)].concat();
        Node { multihash, content_size, encoded_size: self.0.len() + size_below }
    }
}
