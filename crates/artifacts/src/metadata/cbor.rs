//! As much of CBOR (RFC 8949) as the trailer needs: a small map with short keys and values.

// The first byte of an item has its major type, and its length if that is short enough.
const BYTE_STRING: u8 = 0x40;
const TEXT_STRING: u8 = 0x60;
const MAP: u8 = 0xa0;
const TRUE: u8 = 0xf5;
const MAX_INLINE_LENGTH: u8 = 23;
/// In place of a length, this says that the next byte has it.
const LENGTH_FOLLOWS: u8 = 24;

/// A map of at most 23 entries, whose keys and values are shorter than 256 bytes.
pub(super) struct CborMap {
    bytes: Vec<u8>,
}

impl CborMap {
    pub(super) fn new() -> CborMap {
        CborMap { bytes: vec![MAP] }
    }

    pub(super) fn insert_bytes(&mut self, key: &str, value: &[u8]) {
        self.start_entry(key);
        self.push_string(BYTE_STRING, value);
    }

    pub(super) fn insert_true(&mut self, key: &str) {
        self.start_entry(key);
        self.bytes.push(TRUE);
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn start_entry(&mut self, key: &str) {
        // The first byte counts the entries.
        self.bytes[0] += 1;
        self.push_string(TEXT_STRING, key.as_bytes());
    }

    fn push_string(&mut self, major_type: u8, contents: &[u8]) {
        let length = u8::try_from(contents.len()).expect("the strings of a trailer are short");
        if length <= MAX_INLINE_LENGTH {
            self.bytes.push(major_type | length);
        } else {
            self.bytes.extend([major_type | LENGTH_FOLLOWS, length]);
        }
        self.bytes.extend_from_slice(contents);
    }
}
