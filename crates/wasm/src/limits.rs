//! A linked module: what its host accepts, and the form in which it is deployed.

use std::io::Write;

use wasmparser::{Parser, Payload};

use crate::{Error, Host};

/// It marks a program of Stylus, and ends with the number of a dictionary, here none.
const STYLUS_PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];

/// Those of a Stylus node. Ewasm's specification has none.
pub(crate) fn check(module: &[u8], host: Host) -> Result<(), Error> {
    if host == Host::Ewasm {
        return Ok(());
    }
    let measure = || {
        let (mut functions, mut locals, mut instructions, mut pages) = (0, 0, 0, 0);
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::MemorySection(memories) => {
                    memories.into_iter().try_for_each(|it| it.map(|it| pages = it.initial as usize))?
                }
                Payload::CodeSectionEntry(body) => {
                    let counts = body.get_locals_reader()?.into_iter().map(|group| group.map(|it| it.0 as usize));
                    locals = counts.sum::<wasmparser::Result<usize>>()?.max(locals);
                    (functions, instructions) =
                        (functions + 1, body.get_operators_reader()?.into_iter().count().max(instructions));
                }
                _ => {}
            }
        }
        Ok::<_, wasmparser::BinaryReaderError>([
            (module.len(), 128 << 10, "bytes"),
            (functions, 4096, "functions"),
            (locals, 348, "locals in one function"),
            (instructions, 65_536, "instructions in one function"),
            (pages, 128, "pages of memory"),
        ])
    };
    let figures = measure().map_err(|error| Error::general(format!("LLVM's module cannot be read: {error}.")))?;
    figures.into_iter().find(|(found, most, _)| found > most).map_or(Ok(()), |(found, most, what)| {
        Err(Error::general(format!(
            "The module has {found} {what}, and Stylus accepts {most}. Move code to libraries or other contracts."
        )))
    })
}

/// Appends a custom section. Its size takes five bytes, so that more can be added to it.
pub fn with_section(mut module: Vec<u8>, name: &str, content: &[u8]) -> Vec<u8> {
    let size = 1 + name.len() + content.len();
    module.push(0);
    module.extend((0..4).map(|digit| (size >> (7 * digit)) as u8 | 0x80).chain([0, name.len() as u8]));
    module.extend(name.bytes().chain(content.iter().copied()));
    module
}

/// The code of an account that runs a module.
pub fn stylus_program(module: &[u8]) -> Vec<u8> {
    let mut writer = brotli::CompressorWriter::new(STYLUS_PREFIX.to_vec(), 4096, 11, 22);
    writer.write_all(module).expect("memory takes any bytes");
    writer.into_inner()
}

/// Ends an Ewasm deployer with the section that holds the arguments of its constructor.
pub fn with_arguments(module: Vec<u8>, arguments: &[u8]) -> Vec<u8> {
    with_section(module, "args", arguments)
}
