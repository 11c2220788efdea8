//! The address of a file in Swarm, which solc calls `bzzr1`.
//!
//! The file is a tree of chunks: a leaf holds content, and any other chunk the hashes of its
//! children. The hash of a chunk covers the length of the content under it, and the root of a
//! binary Merkle tree over the chunk's words, padded with zeros.

use ferrosol_target::keccak256;

const CHUNK_BYTES: usize = 4096;
const HASH_BYTES: usize = 32;
const PAIR_BYTES: usize = 2 * HASH_BYTES;
const HASHES_PER_CHUNK: usize = CHUNK_BYTES / HASH_BYTES;

type Hash = [u8; HASH_BYTES];

/// The hash of a file. As in solc, that of an empty file is zero.
pub(super) fn hash(content: &[u8]) -> Hash {
    if content.is_empty() {
        return [0; HASH_BYTES];
    }
    subtree_hash(content, false)
}

/// `siblings_are_subtrees` says that the other children of the parent are not leaves. Content of
/// exactly one chunk then gets a parent of its own too, whereas shorter content stays a leaf.
fn subtree_hash(content: &[u8], siblings_are_subtrees: bool) -> Hash {
    let is_leaf =
        content.len() < CHUNK_BYTES || (content.len() == CHUNK_BYTES && !siblings_are_subtrees);
    let mut chunk = [0; CHUNK_BYTES];
    let used_bytes = if is_leaf {
        chunk[..content.len()].copy_from_slice(content);
        content.len()
    } else {
        let mut child_bytes = CHUNK_BYTES;
        while child_bytes * HASHES_PER_CHUNK < content.len() {
            child_bytes *= HASHES_PER_CHUNK;
        }
        for (slot, child) in chunk
            .chunks_mut(HASH_BYTES)
            .zip(content.chunks(child_bytes))
        {
            slot.copy_from_slice(&subtree_hash(child, child_bytes > CHUNK_BYTES));
        }
        HASH_BYTES * content.len().div_ceil(child_bytes)
    };

    let length = (content.len() as u64).to_le_bytes();
    let root = merkle_root(&mut chunk, used_bytes);
    keccak256([&length[..], &root].concat())
}

/// Hashes pairs of words in place, level by level. Everything after `used_bytes` is padding. The
/// pairs of padding are equal within a level, so only the first of them is hashed.
fn merkle_root(chunk: &mut [u8; CHUNK_BYTES], used_bytes: usize) -> Hash {
    let mut pairs = CHUNK_BYTES / PAIR_BYTES;
    let mut used_pairs = used_bytes.div_ceil(PAIR_BYTES);
    let mut hash = [0; HASH_BYTES];
    while pairs > 0 {
        for pair in 0..pairs {
            if pair <= used_pairs {
                hash = keccak256(&chunk[PAIR_BYTES * pair..][..PAIR_BYTES]);
            }
            chunk[HASH_BYTES * pair..][..HASH_BYTES].copy_from_slice(&hash);
        }
        pairs /= 2;
        used_pairs = used_pairs.div_ceil(2);
    }
    hash
}
