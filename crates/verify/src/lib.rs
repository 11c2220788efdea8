//! Matches deployed bytecode with its sources.
//!
//! The sources are compiled again, and the code is compared with the runtime code and the creation
//! code of each contract. Every byte must be equal, except where the compiler's own outputs say
//! that two deployments can differ: in immutables, in the addresses of libraries and in trailers.
//! Nothing is masked because of how the deployed code looks, since that code is not trusted.
//!
//! | Module | Job |
//! |---|---|
//! | `metadata`, `source_search` | Turn a metadata file into a request to the compiler |
//! | `rebuild`, `declarations` | Compile a request, and read the outputs |
//! | `template` | Compares the bytes of code with one piece of a build |
//! | `matching`, `immutables`, `values` | Check and decode what a deployment has filled in |
//! | `introspection`, `exposure` | Decide whether a trailer that differs can matter |
//! | `difference` | Describes code that does not match |
//! | `trailer`, `compiler` | Read what code says about its origin |

mod compiler;
mod declarations;
mod difference;
mod exposure;
mod immutables;
mod introspection;
mod matching;
mod metadata;
mod rebuild;
mod source_search;
mod template;
mod trailer;
mod values;

use anyhow::{Result, ensure};
use serde::Serialize;

pub use crate::compiler::Compiler;
pub use crate::difference::Difference;
use crate::introspection::ChangedTrailers;
use crate::matching::Fit;
pub use crate::matching::Match;
pub use crate::metadata::Metadata;
use crate::rebuild::Rebuild;
pub use crate::rebuild::{Candidates, SourceLine};
pub use crate::source_search::SourceSearch;
pub use crate::template::CodeKind;
use crate::trailer::Trailer;
pub use crate::values::NamedValue;

/// The opcode with which a zero salt starts.
const STOP: u8 = 0;

/// How far deployed code agrees with the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// All is equal but the values that are filled in at deployment.
    Full,
    /// The trailers differ as well. The program is the same, but its text or settings may not be.
    Partial,
    /// Only the trailers differ, but the program may observe them. Or the code follows a word that
    /// may be a salt, but may also be other code.
    Unconfirmed,
    /// No contract has this code.
    Mismatch,
    /// The code is that of another compiler, or of another version of this one.
    OtherCompiler,
}

/// The result of a verification.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// How far the code agrees with the sources.
    pub verdict: Verdict,
    /// The compiler that the code names, if it names one.
    pub built_by: Option<Compiler>,
    /// What the code is, unless more than its trailers differs.
    #[serde(rename = "match")]
    pub matched: Option<Match>,
    /// Where the code leaves the most similar contract, for a mismatch.
    pub difference: Option<Difference>,
}

impl Report {
    /// The report on code that only another compiler can build again.
    pub fn needs(compiler: Compiler) -> Report {
        Report {
            verdict: Verdict::OtherCompiler,
            built_by: Some(compiler),
            matched: None,
            difference: None,
        }
    }

    fn of_fit(fit: Fit) -> Result<Report> {
        let built_by = fit.built_by.clone();
        let changed_trailers = fit.changed_trailers;
        let has_doubtful_salt = fit.salt.is_some_and(|salt| salt[0] != STOP);
        let matched = fit.into_match()?;
        // The bytes do not say whether they went to a deployer. If they did not, the salt has run.
        let verdict = if has_doubtful_salt {
            Verdict::Unconfirmed
        } else if changed_trailers == ChangedTrailers::None {
            Verdict::Full
        } else if matched.reads_metadata.is_none() {
            Verdict::Partial
        } else {
            Verdict::Unconfirmed
        };
        Ok(Report {
            verdict,
            built_by,
            matched: Some(matched),
            difference: None,
        })
    }
}

/// The compiler that code names in its trailer.
pub fn compiler_of(code: &[u8]) -> Option<Compiler> {
    Trailer::find(code)?.compiler
}

/// Looks for the contract that has `code` as its runtime code, or as its creation code with the
/// constructor's arguments, which may follow a salt. Fails if the sources do not compile.
pub fn verify(code: &[u8], groups: &[Candidates]) -> Result<Report> {
    let rebuilds = groups.iter().cloned().map(Rebuild::new);
    let rebuilds = rebuilds.collect::<Result<Vec<_>>>()?;
    ensure!(
        rebuilds.iter().any(|rebuild| !rebuild.pieces.is_empty()),
        "none of the chosen contracts has code; they are abstract, or interfaces"
    );
    if let Some(fit) = matching::best_fit(code, &rebuilds) {
        return match full_match_when_linked(code, &fit)? {
            Some(report) => Ok(report),
            None => Report::of_fit(fit),
        };
    }

    let trailer = Trailer::find(code);
    let with_other_trailers = rebuild_with_trailers_like(trailer.as_ref(), groups)?;
    if let Some(mut fit) = matching::best_fit(code, &with_other_trailers) {
        // Whatever this build has, all trailers differ from those of the given settings.
        fit.changed_trailers = ChangedTrailers::Resized;
        return Report::of_fit(fit);
    }

    let (rebuild, piece) = difference::most_similar(code, &rebuilds);
    let built_by = trailer.and_then(|trailer| trailer.compiler);
    // A trailer that the new build has too is part of a literal, and says nothing of the code.
    if let Some(compiler) = &built_by
        && !compiler.is_this_one()
        && built_by != compiler_of(&piece.template.bytes)
    {
        return Ok(Report::needs(compiler.clone()));
    }
    Ok(Report {
        verdict: Verdict::Mismatch,
        built_by,
        matched: None,
        difference: Some(difference::describe(code, rebuild, piece)),
    })
}

/// The metadata lists the libraries that were linked at compile time, as with
/// `forge create --libraries`. So if the trailers differ, the contract is built again with the
/// addresses that the code has.
fn full_match_when_linked(code: &[u8], fit: &Fit) -> Result<Option<Report>> {
    if fit.changed_trailers == ChangedTrailers::None || fit.linked_later.is_empty() {
        return Ok(None);
    }
    let mut candidates = fit.rebuild.only(fit.piece);
    for &(library, address) in &fit.linked_later {
        candidates.link(library, address);
    }
    let rebuilds = [Rebuild::new(candidates)?];
    match matching::best_fit(code, &rebuilds) {
        Some(fit) if fit.changed_trailers == ChangedTrailers::None => Report::of_fit(fit).map(Some),
        _ => Ok(None),
    }
}

/// A trailer of another length moves the data after it and changes the sizes that the code pushes.
/// So the groups whose kind of trailer is not that of the code are built again with that kind.
fn rebuild_with_trailers_like(
    trailer: Option<&Trailer>,
    groups: &[Candidates],
) -> Result<Vec<Rebuild>> {
    let wanted = trailer.map(|trailer| trailer.hash);
    let mut rebuilds = Vec::new();
    for group in groups {
        let settings = &group.input.settings.metadata;
        let hash = settings.bytecode_hash.unwrap_or_default();
        if wanted == settings.append_cbor.then_some(hash) {
            continue;
        }
        let mut group = group.clone();
        group.input.settings.metadata.append_cbor = wanted.is_some();
        group.input.settings.metadata.bytecode_hash = wanted;
        rebuilds.push(Rebuild::new(group)?);
    }
    Ok(rebuilds)
}
