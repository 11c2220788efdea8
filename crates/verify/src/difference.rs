//! Explains code that matches no contract: which one it is most like, and where it first differs.

use ferrosol_compare::source_map::{self, SourceRange};
use ferrosol_target::{Instruction, instructions};
use memchr::memmem;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::matching::{Fault, Fit};
use crate::rebuild::{Piece, Rebuild, SourceLine};
use crate::template::CodeKind;

/// The length of the runs of bytes by which similarity is measured.
const WINDOW_BYTES: usize = 8;
const SHOWN_INSTRUCTIONS: usize = 4;
const SHOWN_DATA_BYTES: usize = 16;

/// The first place at which deployed code differs from that of a contract.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// The contract, as `file:Name`.
    pub contract: String,
    /// Which of its pieces was compared.
    pub code: CodeKind,
    /// The offset of the first byte that differs.
    pub offset: usize,
    /// What is wrong there, as a clause.
    pub reason: String,
    /// What the build has: instructions, from the one that holds the byte, or else data in hex.
    pub built: String,
    /// What the deployed code has in the same place.
    pub deployed: String,
    /// Where the build's instruction comes from.
    pub source: Option<SourceLine>,
}

/// An instruction of a build.
struct InstructionSite {
    offset: usize,
    range: Option<SourceRange>,
}

/// The piece that is most like `code`, of which there must be one. Two things count. Runs of bytes
/// count wherever they are, because one more instruction moves all that follows. Equal bytes at
/// equal offsets tell a contract from a factory that embeds it.
pub(crate) fn most_similar<'r>(code: &[u8], rebuilds: &'r [Rebuild]) -> (&'r Rebuild, &'r Piece) {
    let deployed: FxHashSet<&[u8]> = code.windows(WINDOW_BYTES).collect();
    let mut best = None;
    let mut best_share = -1.0;
    for rebuild in rebuilds {
        for piece in &rebuild.pieces {
            let built = &piece.template.bytes;
            let windows = built.windows(WINDOW_BYTES);
            let shared = windows.filter(|window| deployed.contains(window)).count();
            let aligned = built.iter().zip(code).filter(|(a, b)| a == b).count();
            let share = (shared + aligned) as f64 / built.len().max(code.len()) as f64;
            if share > best_share {
                best = Some((rebuild, piece));
                best_share = share;
            }
        }
    }
    best.expect("there is a piece")
}

/// Describes the first difference between `code` and a piece that it does not match.
pub(crate) fn describe(code: &[u8], rebuild: &Rebuild, piece: &Piece) -> Difference {
    let built = &piece.template.bytes;
    let Err(Fault { offset, reason }) = Fit::new(code, rebuild, piece) else {
        unreachable!("the code fits no piece");
    };

    let site = instruction_at(rebuild, piece, offset);
    let show = |bytes: &[u8]| match &site {
        Some(site) => listing(&bytes[site.offset..]),
        None => const_hex::encode(&bytes[offset..bytes.len().min(offset + SHOWN_DATA_BYTES)]),
    };
    let range = site.as_ref().and_then(|site| site.range);
    Difference {
        contract: piece.contract(),
        code: piece.kind,
        offset,
        reason,
        built: show(built),
        deployed: show(code),
        source: range.and_then(|range| rebuild.source_line(range)),
    }
}

/// The instruction that holds the byte at `offset`. It may be one of code that the piece embeds,
/// such as the runtime code within creation code.
fn instruction_at(rebuild: &Rebuild, piece: &Piece, offset: usize) -> Option<InstructionSite> {
    let bytes = &piece.template.bytes;
    let mapped = source_map::read(bytes, &rebuild.source_map(piece));
    let last = mapped.iter().rfind(|entry| entry.offset <= offset)?;
    if offset < last.offset + Instruction::decode(bytes, last.offset)?.size() {
        return Some(InstructionSite {
            offset: last.offset,
            range: last.range,
        });
    }

    for inner in &rebuild.pieces {
        let length = inner.template.bytes.len();
        let mut starts = memmem::find_iter(bytes, &inner.template.bytes);
        if length < bytes.len()
            && let Some(start) = starts.find(|&start| (start..start + length).contains(&offset))
        {
            let mut site = instruction_at(rebuild, inner, offset - start)?;
            site.offset += start;
            return Some(site);
        }
    }
    None
}

/// The first instructions of `code`.
fn listing(code: &[u8]) -> String {
    let show = |(_, instruction)| match instruction {
        Instruction::Push { width: 1.., value } => format!("{instruction} {value:#x}"),
        _ => instruction.to_string(),
    };
    let shown: Vec<String> = instructions(code)
        .take(SHOWN_INSTRUCTIONS)
        .map(show)
        .collect();
    shown.join(", ")
}
