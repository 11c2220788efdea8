//! The address of a file in Swarm (`bzzr1`): a tree of chunks, each hashed as a binary Merkle tree.

use ferrosol_target::keccak256;

const CHUNK_BYTES: usize = 4096;
const HASHES_IN_A_CHUNK: usize = CHUNK_BYTES / 32;

pub(super) fn hash(content: &[u8]) -> [u8; 32] {
    if content.is_empty() {
        [0; 32]
    } else {
        tree_hash(content, false)
    }
}

/// Under a node that is two or more levels high, a full chunk gets a parent of its own.
fn tree_hash(content: &[u8], under_high_node: bool) -> [u8; 32] {
    let mut chunk = [0; CHUNK_BYTES];
    let used = if content.len() < CHUNK_BYTES || (content.len() == CHUNK_BYTES && !under_high_node)
    {
        chunk[..content.len()].copy_from_slice(content);
        content.len()
    } else {
        let mut child_bytes = CHUNK_BYTES;
        while child_bytes * HASHES_IN_A_CHUNK < content.len() {
            child_bytes *= HASHES_IN_A_CHUNK;
        }
        for (slot, child) in chunk.chunks_mut(32).zip(content.chunks(child_bytes)) {
            slot.copy_from_slice(&tree_hash(child, child_bytes > CHUNK_BYTES));
        }
        32 * content.len().div_ceil(child_bytes)
    };
    keccak256(
        [
            &(content.len() as u64).to_le_bytes()[..],
            &merkle_root(&mut chunk, used),
        ]
        .concat(),
    )
}

/// Hashes pairs of words in place, level by level. All after the first `used` bytes is padding, whose
/// pairs are equal within a level and so are hashed once.
fn merkle_root(chunk: &mut [u8; CHUNK_BYTES], used: usize) -> [u8; 32] {
    let mut pairs = CHUNK_BYTES / 64;
    let mut distinct = used.div_ceil(64);
    let mut hash = [0; 32];
    while pairs > 0 {
        for pair in 0..pairs {
            if pair <= distinct {
                hash = keccak256(&chunk[64 * pair..][..64]);
            }
            chunk[32 * pair..][..32].copy_from_slice(&hash);
        }
        (pairs, distinct) = (pairs / 2, distinct.div_ceil(2));
    }
    hash
}
