//! The address that `ipfs add` gives a file: a version 0 CID, which is a SHA-256 multihash.
//!
//! The file is cut into chunks, which are the leaves of a balanced tree. Each node is a Protocol
//! Buffers message of the `dag-pb` format. That holds the links to its children, and a UnixFS
//! message with the sizes, and in a leaf with the chunk. The address is the hash of the root.

use sha2::{Digest, Sha256};

const CHUNK_BYTES: usize = 256 * 1024;
/// The most children that a node has.
const MAX_LINKS: usize = 174;
/// The multihash prefix of a 32-byte SHA-256 digest.
const SHA_256_PREFIX: [u8; 2] = [0x12, 0x20];

// The field numbers of the messages `PBNode`, `PBLink` and UnixFS's `Data`.
const NODE_DATA: usize = 1;
const NODE_LINK: usize = 2;
const LINK_HASH: usize = 1;
const LINK_NAME: usize = 2;
const LINK_SIZE: usize = 3;
const UNIXFS_TYPE: usize = 1;
const UNIXFS_DATA: usize = 2;
const UNIXFS_FILE_SIZE: usize = 3;
const UNIXFS_BLOCK_SIZE: usize = 4;

/// The value of [`UNIXFS_TYPE`] for a file.
const TYPE_FILE: usize = 2;

/// What a parent has to know about a node.
struct DagNode {
    multihash: Vec<u8>,
    /// The size of the part of the file that is under this node.
    content_size: usize,
    /// The size of the encodings of this node and of all its descendants.
    encoded_size: usize,
}

/// The 34-byte multihash of a file.
pub(super) fn multihash(content: &[u8]) -> Vec<u8> {
    if content.is_empty() {
        return DagNode::leaf(content).multihash;
    }
    let mut level: Vec<_> = content.chunks(CHUNK_BYTES).map(DagNode::leaf).collect();
    while level.len() > 1 {
        level = level.chunks(MAX_LINKS).map(DagNode::parent).collect();
    }
    level.swap_remove(0).multihash
}

impl DagNode {
    /// `encoding` is given in parts, which are hashed as if they were joined.
    fn new(encoding: &[&[u8]], content_size: usize, descendants_size: usize) -> DagNode {
        let mut hasher = Sha256::new();
        let mut encoded_size = descendants_size;
        for part in encoding {
            hasher.update(part);
            encoded_size += part.len();
        }
        DagNode {
            multihash: [&SHA_256_PREFIX[..], &hasher.finalize()].concat(),
            content_size,
            encoded_size,
        }
    }

    /// To avoid copying the chunk, the bytes before it and after it are encoded separately.
    fn leaf(chunk: &[u8]) -> DagNode {
        let mut before = Protobuf::default();
        before.number(UNIXFS_TYPE, TYPE_FILE);
        if !chunk.is_empty() {
            before.bytes_header(UNIXFS_DATA, chunk.len());
        }
        let mut after = Protobuf::default();
        after.number(UNIXFS_FILE_SIZE, chunk.len());
        let mut node = Protobuf::default();
        node.bytes_header(NODE_DATA, before.0.len() + chunk.len() + after.0.len());
        DagNode::new(&[&node.0, &before.0, chunk, &after.0], chunk.len(), 0)
    }

    fn parent(children: &[DagNode]) -> DagNode {
        let content_size = children.iter().map(|child| child.content_size).sum();
        let descendants_size = children.iter().map(|child| child.encoded_size).sum();
        let mut file = Protobuf::default();
        file.number(UNIXFS_TYPE, TYPE_FILE);
        file.number(UNIXFS_FILE_SIZE, content_size);

        // `dag-pb` puts the links before the data, although their field number is higher.
        let mut node = Protobuf::default();
        for child in children {
            let mut link = Protobuf::default();
            link.bytes(LINK_HASH, &child.multihash);
            link.bytes(LINK_NAME, b"");
            link.number(LINK_SIZE, child.encoded_size);
            node.bytes(NODE_LINK, &link.0);
            file.number(UNIXFS_BLOCK_SIZE, child.content_size);
        }
        node.bytes(NODE_DATA, &file.0);
        DagNode::new(&[&node.0], content_size, descendants_size)
    }
}

/// A Protocol Buffers message, built field by field.
#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    const WIRE_VARINT: usize = 0;
    const WIRE_LENGTH_DELIMITED: usize = 2;

    fn number(&mut self, field: usize, value: usize) {
        self.varint(field << 3 | Self::WIRE_VARINT);
        self.varint(value);
    }

    /// Writes what comes before the contents of a field of `length` bytes.
    fn bytes_header(&mut self, field: usize, length: usize) {
        self.varint(field << 3 | Self::WIRE_LENGTH_DELIMITED);
        self.varint(length);
    }

    fn bytes(&mut self, field: usize, value: &[u8]) {
        self.bytes_header(field, value.len());
        self.0.extend_from_slice(value);
    }

    /// Writes seven bits to a byte, the lowest first. The top bit says that another byte follows.
    fn varint(&mut self, mut value: usize) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}
