//! What a host accepts of a linked module.

use wasmparser::{Parser, Payload};

use crate::{Error, Host};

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
    let figures = measure()?;
    figures.into_iter().find(|(found, most, _)| found > most).map_or(Ok(()), |(found, most, what)| {
        Err(Error::general(format!(
            "The module has {found} {what}, and Stylus accepts {most}. Move code to libraries or other contracts."
        )))
    })
}
