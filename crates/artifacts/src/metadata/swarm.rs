//! The address of a file in Swarm, which solc calls `bzzr1`.
//!
//! The file is a tree of chunks: a leaf holds content, and any other chunk the hashes of its
//! children. The hash of a chunk covers the length of the content under it, and the root of a
//! binary Merkle tree over the chunk's words, padded with zeros.

use ferrosol_target::keccak256;
use keccak::{Backend, BackendClosure, Keccak, ParState1600, State1600};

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
    while pairs > 0 {
        let distinct_pairs = pairs.min(used_pairs + 1);
        Keccak::new().with_backend(HashPairs(&mut chunk[..PAIR_BYTES * distinct_pairs]));
        let last_hash = HASH_BYTES * (distinct_pairs - 1);
        for pair in distinct_pairs..pairs {
            chunk.copy_within(last_hash..last_hash + HASH_BYTES, HASH_BYTES * pair);
        }
        pairs /= 2;
        used_pairs = used_pairs.div_ceil(2);
    }
    *chunk.first_chunk().expect("a chunk is longer than a hash")
}

/// Computes the Keccak-256 hash of each pair of words, and packs the hashes at the start.
///
/// A file has one pair for every 32 of its bytes, which makes this the slowest part of the metadata.
/// The pairs are independent, so a processor with vector instructions can hash several at once.
struct HashPairs<'c>(&'c mut [u8]);

impl BackendClosure for HashPairs<'_> {
    fn call_once<B: Backend>(self) {
        let words = self.0;
        let pairs = words.len() / PAIR_BYTES;
        let mut states = ParState1600::<B>::default();
        let width = states.len();
        for first in (0..pairs).step_by(width) {
            let batch = first..pairs.min(first + width);
            for (state, pair) in states.iter_mut().zip(batch.clone()) {
                *state = absorb(&words[PAIR_BYTES * pair..][..PAIR_BYTES]);
            }
            if batch.len() == 1 {
                B::get_f1600()(&mut states[0]);
            } else {
                B::get_par_f1600()(&mut states);
            }
            // A hash overwrites only pairs that have been read.
            for (state, pair) in states.iter().zip(batch) {
                let hash = &mut words[HASH_BYTES * pair..][..HASH_BYTES];
                for (bytes, lane) in hash.as_chunks_mut().0.iter_mut().zip(state) {
                    *bytes = lane.to_le_bytes();
                }
            }
        }
    }
}

/// The state of Keccak-256 once it has taken in a pair and its padding, which fit in one block.
fn absorb(pair: &[u8]) -> State1600 {
    const LANE_BYTES: usize = 8;
    const BLOCK_LANES: usize = 17;
    let mut state = State1600::default();
    for (lane, &bytes) in state.iter_mut().zip(pair.as_chunks().0) {
        *lane = u64::from_le_bytes(bytes);
    }
    // The padding sets the first bit after the message, and the last bit of the block.
    state[PAIR_BYTES / LANE_BYTES] = 1;
    state[BLOCK_LANES - 1] = 1 << 63;
    state
}
