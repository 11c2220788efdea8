//! The code that an account holds, with the places that its constructor fills.
//!
//! The immutables are one more segment at the end of the module's data section, and the data of
//! `code` variables is another after it. The data section is made the module's last, so that the
//! constructor can extend that segment by appending bytes.
//!
//! On Stylus the module is compressed. So the Brotli stream ends in an uncompressed block (RFC
//! 7932, section 9.2) that holds every byte that the constructor writes. No compressed byte comes
//! after that block, so none can refer to its content.
//!
//! The size of the `code` data is not known before the constructor has run. Each length that covers
//! it takes three bytes whatever its value, so the constructor can rewrite the lengths in place.

use std::io::Write;

use wasmparser::{Parser, Payload};

use crate::{Error, Host, WORD_BYTES};

/// Marks an account's code as a Stylus program. The last byte selects a dictionary, here none.
const STYLUS_PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];
/// The empty block that ends a Brotli stream.
const BROTLI_LAST_BLOCK: u8 = 3;
/// Brotli's highest quality, and its default window as a power of two.
const BROTLI_QUALITY: u32 = 11;
const BROTLI_WINDOW_BITS: u32 = 22;
const BROTLI_BUFFER_BYTES: usize = 4096;

/// The bytes of a length that can be rewritten in place.
const LENGTH_BYTES: usize = 3;
/// The longest Brotli block whose length takes 16 bits.
const MAX_BLOCK_BYTES: usize = 1 << 16;
/// The longest section whose size takes three bytes of LEB128.
const MAX_SECTION_BYTES: usize = (1 << 21) - 1;
/// The room in linear memory for the data of `code` variables. No account holds more.
pub(crate) const MAX_CODE_DATA_BYTES: usize = 32 << 10;

// These bytes are defined by Wasm's binary format.
const CUSTOM_SECTION: u8 = 0;
const DATA_SECTION: u8 = 11;
const ACTIVE_SEGMENT: u8 = 0;
const I32_CONST: u8 = 0x41;
const END: u8 = 0x0b;

/// The part of linear memory whose initial content the constructor decides: first the immutables,
/// and then the data of `code` variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FilledArea {
    pub address: usize,
    pub immutable_count: usize,
    pub has_code_data: bool,
}

impl FilledArea {
    pub(crate) fn code_data_address(self) -> usize {
        self.address + self.immutable_bytes()
    }

    /// The bytes that are reserved for the data of `code` variables.
    pub(crate) fn code_data_capacity(self) -> usize {
        if self.has_code_data {
            MAX_CODE_DATA_BYTES
        } else {
            0
        }
    }

    pub(crate) fn end(self) -> usize {
        self.code_data_address() + self.code_data_capacity()
    }

    fn immutable_bytes(self) -> usize {
        WORD_BYTES * self.immutable_count
    }

    /// Rejects a length that could pass its limit once the constructor has added `code` data.
    fn check_length(self, length: usize, limit: usize) -> Result<(), Error> {
        let room = limit - self.code_data_capacity();
        if length <= room {
            return Ok(());
        }
        Err(Error::general(format!(
            "The module's immutables and data take {length} bytes, and its constructor can fill \
             in at most {room}. Move data to other contracts."
        )))
    }
}

/// A module as it is before its constructor has filled it in.
#[derive(Clone, Debug)]
pub struct Image {
    /// The module, in which all immutables are zero.
    pub module: Vec<u8>,
    /// What the account holds: on Ewasm the module, and on Stylus its compressed form.
    pub code: Vec<u8>,
    /// How many bytes at the start of `code` the constructor leaves alone.
    pub(crate) fixed_bytes: usize,
    /// Where in `code` the word of the first immutable lies. The others follow it.
    pub(crate) immutables_offset: usize,
    /// The lengths in `code` that grow by the size of the `code` data.
    pub(crate) lengths: Vec<PatchedLength>,
    /// The byte that has to end `code`, if its format has one.
    pub(crate) terminator: Option<u8>,
}

/// A length in an image that the constructor rewrites.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchedLength {
    /// Where its three bytes lie in the image's code.
    pub offset: usize,
    /// Its value without any `code` data.
    pub value: usize,
    pub encoding: LengthEncoding,
}

/// A way to write a number in three bytes. Byte `i` is `(value * scale) >> (i * bits)`, cut to
/// `bits` bits, with the bits of `flags[i]` set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LengthEncoding {
    pub scale: usize,
    pub bits: usize,
    pub flags: [u8; LENGTH_BYTES],
}

/// Wasm's encoding of numbers, padded to three bytes. The high bit says that a byte follows.
const LEB128: LengthEncoding = LengthEncoding {
    scale: 1,
    bits: 7,
    flags: [0x80, 0x80, 0],
};

/// The header of a Brotli block, whose value is the block's length less one. Three zero bits come
/// before the value, and the bit that says "uncompressed" comes after it.
const BROTLI_BLOCK_HEADER: LengthEncoding = LengthEncoding {
    scale: 8,
    bits: 8,
    flags: [0, 0, 8],
};

impl LengthEncoding {
    /// The bits of a byte that hold a digit.
    pub(crate) fn mask(self) -> usize {
        (1 << self.bits) - 1
    }

    fn encode(self, value: usize) -> [u8; LENGTH_BYTES] {
        std::array::from_fn(|index| {
            let digit = ((value * self.scale) >> (index * self.bits)) & self.mask();
            digit as u8 | self.flags[index]
        })
    }
}

impl Image {
    /// Completes `linked`, the linker's module, which has no custom section. An empty `metadata` is
    /// left out.
    pub(crate) fn new(
        linked: &[u8],
        area: FilledArea,
        metadata: &[u8],
        host: Host,
    ) -> Result<Image, Error> {
        // A `code` variable has an immutable too, so here the constructor has nothing to fill.
        if area.immutable_count == 0 {
            return Ok(Image::constant(with_metadata(linked, metadata), host));
        }
        let image = Image::with_filled_segments(linked, area, metadata)?;
        match host {
            Host::Ewasm => Ok(image),
            Host::Stylus => image.compress(area),
        }
    }

    pub(crate) fn terminator_bytes(&self) -> usize {
        usize::from(self.terminator.is_some())
    }

    /// The image of a module that is deployed as it is.
    fn constant(module: Vec<u8>, host: Host) -> Image {
        let code = match host {
            Host::Ewasm => module.clone(),
            Host::Stylus => stylus_program(&module),
        };
        Image {
            fixed_bytes: code.len(),
            module,
            code,
            immutables_offset: 0,
            lengths: Vec::new(),
            terminator: None,
        }
    }

    /// Writes the data section again, after the metadata, and with segments for `area`.
    fn with_filled_segments(
        linked: &[u8],
        area: FilledArea,
        metadata: &[u8],
    ) -> Result<Image, Error> {
        let parts = split_at_data_section(linked)?;
        let mut module = with_metadata(parts.other_sections, metadata);

        module.push(DATA_SECTION);
        let size_offset = module.len();
        module.extend([0; LENGTH_BYTES]);
        let section_start = module.len();
        let added_segments = 1 + usize::from(area.has_code_data);
        module.extend(LEB128.encode(parts.segment_count + added_segments));
        module.extend(parts.segments);

        push_segment_header(&mut module, area.address, area.immutable_bytes());
        let immutables_offset = module.len();
        module.resize(immutables_offset + area.immutable_bytes(), 0);
        if area.has_code_data {
            push_segment_header(&mut module, area.code_data_address(), 0);
        }

        let section_size = module.len() - section_start;
        area.check_length(section_size, MAX_SECTION_BYTES)?;
        module[size_offset..section_start].copy_from_slice(&LEB128.encode(section_size));

        let mut lengths = Vec::new();
        let mut fixed_bytes = immutables_offset;
        if area.has_code_data {
            let length = |offset, value| PatchedLength {
                offset,
                value,
                encoding: LEB128,
            };
            // The sizes of the section and of its last segment, which is empty so far.
            lengths.push(length(size_offset, section_size));
            lengths.push(length(module.len() - LENGTH_BYTES, 0));
            fixed_bytes = size_offset;
        }
        Ok(Image {
            code: module.clone(),
            module,
            fixed_bytes,
            immutables_offset,
            lengths,
            terminator: None,
        })
    }

    /// Compresses all that comes before the first byte that the constructor writes, and puts the
    /// rest into an uncompressed block.
    fn compress(mut self, area: FilledArea) -> Result<Image, Error> {
        let first_written = self.fixed_bytes;
        let (fixed, written) = self.module.split_at(first_written);
        area.check_length(written.len(), MAX_BLOCK_BYTES)?;

        // A flush ends the stream's current block at a byte boundary.
        let mut compressor = start_program(fixed);
        compressor.flush().expect("writing to memory cannot fail");
        self.code = compressor.get_ref().clone();
        self.fixed_bytes = self.code.len();

        let block_header = PatchedLength {
            offset: self.code.len(),
            value: written.len() - 1,
            encoding: BROTLI_BLOCK_HEADER,
        };
        self.code
            .extend(BROTLI_BLOCK_HEADER.encode(block_header.value));
        let block_start = self.code.len();
        self.code.extend(written);
        self.code.push(BROTLI_LAST_BLOCK);
        self.terminator = Some(BROTLI_LAST_BLOCK);

        let relocate = |offset: usize| block_start + (offset - first_written);
        self.immutables_offset = relocate(self.immutables_offset);
        for length in &mut self.lengths {
            length.offset = relocate(length.offset);
        }
        if area.has_code_data {
            self.lengths.push(block_header);
        }
        Ok(self)
    }
}

/// A module that is taken apart at its data section, which the linker puts last.
struct ModuleParts<'m> {
    other_sections: &'m [u8],
    segment_count: usize,
    segments: &'m [u8],
}

fn split_at_data_section(module: &[u8]) -> Result<ModuleParts<'_>, Error> {
    let mut previous_end = 0;
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::DataSection(section) = &payload {
            return Ok(ModuleParts {
                other_sections: &module[..previous_end],
                segment_count: section.count() as usize,
                segments: &module[section.original_position()..],
            });
        }
        if let Some((_, range)) = payload.as_section() {
            previous_end = range.end;
        }
    }
    Ok(ModuleParts {
        other_sections: module,
        segment_count: 0,
        segments: &[],
    })
}

/// Starts a segment of `length` bytes that is copied to an address of the module's only memory.
fn push_segment_header(module: &mut Vec<u8>, address: usize, length: usize) {
    module.extend([ACTIVE_SEGMENT, I32_CONST]);
    module.extend(padded_leb128(address));
    module.push(END);
    module.extend(LEB128.encode(length));
}

/// Writes a number below 2^28 in five bytes of LEB128, which read the same signed and unsigned.
fn padded_leb128(number: usize) -> [u8; 5] {
    std::array::from_fn(|digit| match digit {
        4 => 0,
        _ => (number >> (7 * digit)) as u8 | 0x80,
    })
}

fn with_metadata(module: &[u8], metadata: &[u8]) -> Vec<u8> {
    if metadata.is_empty() {
        return module.to_vec();
    }
    with_custom_section(module.to_vec(), "metadata", metadata)
}

/// Appends a custom section. Its size takes five bytes, so that more can be added to it in place.
fn with_custom_section(mut module: Vec<u8>, name: &str, content: &[u8]) -> Vec<u8> {
    module.push(CUSTOM_SECTION);
    module.extend(padded_leb128(1 + name.len() + content.len()));
    module.push(name.len() as u8);
    module.extend(name.bytes());
    module.extend(content);
    module
}

/// Ends an Ewasm deployer with the section that holds the arguments of its constructor.
pub fn with_arguments(module: Vec<u8>, arguments: &[u8]) -> Vec<u8> {
    with_custom_section(module, "args", arguments)
}

/// The code of a Stylus account that runs a module: a prefix, and the module in Brotli.
pub fn stylus_program(module: &[u8]) -> Vec<u8> {
    start_program(module).into_inner()
}

/// Compresses `bytes` as the start of a Stylus program, and leaves the stream open.
fn start_program(bytes: &[u8]) -> brotli::CompressorWriter<Vec<u8>> {
    let mut writer = brotli::CompressorWriter::new(
        STYLUS_PREFIX.to_vec(),
        BROTLI_BUFFER_BYTES,
        BROTLI_QUALITY,
        BROTLI_WINDOW_BITS,
    );
    writer
        .write_all(bytes)
        .expect("writing to memory cannot fail");
    writer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_immutable_that_is_written_into_a_compressed_image_shows_in_the_module() {
        let area = FilledArea {
            address: 4096,
            immutable_count: 1,
            has_code_data: false,
        };
        let mut image = Image::new(b"\0asm\x01\0\0\0", area, b"hash", Host::Stylus).unwrap();
        image.code[image.immutables_offset..][..WORD_BYTES].fill(7);

        let mut stream = image.code.strip_prefix(&STYLUS_PREFIX).unwrap();
        let mut module = Vec::new();
        brotli::BrotliDecompress(&mut stream, &mut module).unwrap();

        let (before, word) = module.split_at(module.len() - WORD_BYTES);
        assert_eq!(before, &image.module[..image.module.len() - WORD_BYTES]);
        assert_eq!(word, [7; WORD_BYTES]);
    }
}
