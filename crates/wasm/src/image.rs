//! The code that an account holds, with the places that its constructor fills.
//!
//! Immutables are one more segment at the end of the module's data section, and the data of `code` variables is another
//! after it. On Stylus the module is compressed, so the Brotli stream ends in an uncompressed block (RFC 7932, 9.2) that
//! holds every byte that the constructor writes. No compressed byte comes after that block, so none can refer to it.
//!
//! The length of `code` data is not known before the constructor has run. Each number that counts it takes three bytes
//! whatever its value, so the constructor can rewrite the numbers in place.

use std::io::Write;

use wasmparser::{Parser, Payload};

use crate::{Error, Host};

/// It marks a program of Stylus, and ends with the number of a dictionary, here none.
const STYLUS_PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];
/// The empty block that ends a Brotli stream.
const LAST_BLOCK: u8 = 3;
/// The length of a Brotli block has 16 bits here.
const MAX_BLOCK_BYTES: usize = 1 << 16;
/// What three bytes of LEB128 can count.
const MAX_SECTION_BYTES: usize = (1 << 21) - 1;
/// The room in linear memory for the data of `code` variables. No account holds more.
pub(crate) const MAX_CODE_DATA_BYTES: usize = 32 << 10;

const DATA_SECTION: u8 = 11;
const I32_CONST: u8 = 0x41;
const END: u8 = 0x0b;

/// The part of linear memory that the constructor fills: first the immutables, and then the data of `code` variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FilledArea {
    pub address: usize,
    pub immutable_count: usize,
    pub has_code_data: bool,
}

#[derive(Clone, Debug)]
pub struct Image {
    /// The module, in which immutables are zero.
    pub module: Vec<u8>,
    /// What the account holds: on Ewasm the module, and on Stylus its compressed form.
    pub code: Vec<u8>,
    /// How many bytes at the start of `code` the constructor leaves alone.
    pub(crate) fixed_bytes: usize,
    /// Where in `code` the word of the first immutable lies. The others follow it.
    pub(crate) immutables: usize,
    /// The numbers in `code` that grow by the length of the `code` data.
    pub(crate) lengths: Vec<Length>,
    /// The byte that must stay at the end of `code`.
    pub(crate) terminator: Option<u8>,
}

/// A number that is stored in three bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub offset: usize,
    pub value: usize,
    pub encoding: Encoding,
}

/// Byte `i` is `(value × scale) >> (i × bits)`, cut to `bits` bits, with `flags[i]` set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    pub scale: usize,
    pub bits: usize,
    pub flags: [u8; 3],
}

const LEB128: Encoding = Encoding {
    scale: 1,
    bits: 7,
    flags: [0x80, 0x80, 0],
};
/// Of a block's length less one. Three zero bits come before it, and the bit that says "uncompressed" after it.
const BLOCK_HEADER: Encoding = Encoding {
    scale: 8,
    bits: 8,
    flags: [0, 0, 8],
};

impl Encoding {
    pub(crate) fn mask(self) -> usize {
        (1 << self.bits) - 1
    }

    fn encode(self, value: usize) -> [u8; 3] {
        std::array::from_fn(|index| {
            ((value * self.scale) >> (index * self.bits) & self.mask()) as u8 | self.flags[index]
        })
    }
}

impl FilledArea {
    pub(crate) fn code_data_address(self) -> usize {
        self.address + 32 * self.immutable_count
    }

    pub(crate) fn end(self) -> usize {
        self.code_data_address()
            + if self.has_code_data {
                MAX_CODE_DATA_BYTES
            } else {
                0
            }
    }
}

impl Image {
    /// `linked` is the linker's module, which has no custom section. An empty `metadata` is left out.
    pub(crate) fn new(
        linked: &[u8],
        area: FilledArea,
        metadata: &[u8],
        host: Host,
    ) -> Result<Image, Error> {
        let with_metadata = |module: &[u8]| {
            if metadata.is_empty() {
                module.to_vec()
            } else {
                with_section(module.to_vec(), "metadata", metadata)
            }
        };
        if area.immutable_count == 0 {
            let module = with_metadata(linked);
            let code = if host == Host::Stylus {
                stylus_program(&module)
            } else {
                module.clone()
            };
            return Ok(Image {
                fixed_bytes: code.len(),
                module,
                code,
                immutables: 0,
                lengths: Vec::new(),
                terminator: None,
            });
        }

        // The data section is written again, after the metadata and with more segments.
        let (other_sections, segment_count, segments) = split_at_data(linked)?;
        let mut module = with_metadata(other_sections);
        module.push(DATA_SECTION);
        let size_offset = module.len();
        module.extend([0; 3]);
        module.extend(LEB128.encode(segment_count + 1 + usize::from(area.has_code_data)));
        module.extend(segments);
        module.extend(segment_header(area.address, 32 * area.immutable_count));
        let immutables = module.len();
        module.resize(immutables + 32 * area.immutable_count, 0);
        if area.has_code_data {
            module.extend(segment_header(area.code_data_address(), 0));
        }
        let size = module.len() - size_offset - 3;
        check_length(size, area, MAX_SECTION_BYTES)?;
        module[size_offset..][..3].copy_from_slice(&LEB128.encode(size));

        let mut lengths = Vec::new();
        if area.has_code_data {
            lengths.push(Length {
                offset: size_offset,
                value: size,
                encoding: LEB128,
            });
            lengths.push(Length {
                offset: module.len() - 3,
                value: 0,
                encoding: LEB128,
            });
        }
        let fixed_bytes = if area.has_code_data {
            size_offset
        } else {
            immutables
        };
        let image = Image {
            code: module.clone(),
            module,
            fixed_bytes,
            immutables,
            lengths,
            terminator: None,
        };
        if host == Host::Stylus {
            image.compressed(area)
        } else {
            Ok(image)
        }
    }

    /// Compresses all that comes before the first byte that the constructor writes.
    fn compressed(mut self, area: FilledArea) -> Result<Image, Error> {
        let first_written = self.fixed_bytes;
        let (fixed, written) = self.module.split_at(first_written);
        check_length(written.len(), area, MAX_BLOCK_BYTES)?;

        // A flush ends the stream's current block at a byte boundary.
        let mut compressor = compressor(fixed);
        compressor.flush().expect("memory takes any bytes");
        self.code = compressor.get_ref().clone();
        self.fixed_bytes = self.code.len();
        let header = Length {
            offset: self.fixed_bytes,
            value: written.len() - 1,
            encoding: BLOCK_HEADER,
        };
        self.code.extend(BLOCK_HEADER.encode(header.value));
        let block_start = self.code.len();
        self.code.extend(written);
        self.code.push(LAST_BLOCK);
        self.terminator = Some(LAST_BLOCK);

        self.immutables = block_start + (self.immutables - first_written);
        for length in &mut self.lengths {
            length.offset = block_start + (length.offset - first_written);
        }
        if area.has_code_data {
            self.lengths.push(header);
        }
        Ok(self)
    }
}

/// Refuses a length that could pass its limit once the constructor has added `code` data.
fn check_length(length: usize, area: FilledArea, limit: usize) -> Result<(), Error> {
    let room = limit - (area.end() - area.code_data_address());
    if length <= room {
        return Ok(());
    }
    Err(Error::general(format!(
        "The module's immutables and data take {length} bytes, and its constructor can fill in at most {room}. \
         Move data to other contracts."
    )))
}

/// Gives the module without its data section, which is the last, and the number and the bytes of the segments.
fn split_at_data(module: &[u8]) -> Result<(&[u8], usize, &[u8]), Error> {
    let mut previous_end = 0;
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::DataSection(section) = &payload {
            return Ok((
                &module[..previous_end],
                section.count() as usize,
                &module[section.original_position()..],
            ));
        }
        if let Some((_, range)) = payload.as_section() {
            previous_end = range.end;
        }
    }
    Ok((module, 0, &[]))
}

/// Starts a segment that is copied to an address of the only memory.
fn segment_header(address: usize, length: usize) -> Vec<u8> {
    [
        &[0, I32_CONST][..],
        &five_bytes(address),
        &[END],
        &LEB128.encode(length),
    ]
    .concat()
}

/// A number below 2²⁸ in LEB128, signed or not.
fn five_bytes(number: usize) -> [u8; 5] {
    std::array::from_fn(|digit| {
        if digit < 4 {
            (number >> (7 * digit)) as u8 | 0x80
        } else {
            0
        }
    })
}

/// Appends a custom section. Its size takes five bytes, so that more can be added to it.
fn with_section(mut module: Vec<u8>, name: &str, content: &[u8]) -> Vec<u8> {
    module.push(0);
    module.extend(five_bytes(1 + name.len() + content.len()));
    module.push(name.len() as u8);
    module.extend(name.bytes());
    module.extend(content);
    module
}

/// Ends an Ewasm deployer with the section that holds the arguments of its constructor.
pub fn with_arguments(module: Vec<u8>, arguments: &[u8]) -> Vec<u8> {
    with_section(module, "args", arguments)
}

/// The code of a Stylus account that runs a module.
pub fn stylus_program(module: &[u8]) -> Vec<u8> {
    compressor(module).into_inner()
}

fn compressor(bytes: &[u8]) -> brotli::CompressorWriter<Vec<u8>> {
    let mut writer = brotli::CompressorWriter::new(STYLUS_PREFIX.to_vec(), 4096, 11, 22);
    writer.write_all(bytes).expect("memory takes any bytes");
    writer
}
