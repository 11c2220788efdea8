//! Compares deployed code with one piece of a build, and reads the values that its deployment
//! supplied.

use anyhow::{Context, Result};
use ferrosol::{Address, BytecodeHash};
use memchr::memmem;
use serde::Serialize;

use crate::compiler::Compiler;
use crate::declarations::Node;
use crate::immutables::Immutable;
use crate::introspection::{self, ChangedTrailers};
use crate::rebuild::{Piece, Rebuild, SourceLine};
use crate::template::{Blank, CodeKind, Filling, Misfit};
use crate::values::{self, NamedValue};

/// What a transaction to a `CREATE2` deployer has before the creation code.
type Salt = [u8; 32];

/// A contract that has the deployed code, or has it apart from trailers.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    /// The contract, as `file:Name`.
    pub contract: String,
    /// Which of its pieces the code is.
    pub code: CodeKind,
    /// The word before creation code, in hex, which a `CREATE2` deployer takes as the salt.
    pub salt: Option<String>,
    /// The other contracts that match just as well.
    pub also_matches: Vec<String>,
    /// Whether the code has a hash of its metadata. Without one, it does not depend on comments,
    /// or on most names.
    pub has_metadata_hash: bool,
    /// The immutables that runtime code reads.
    pub immutables: Vec<NamedValue>,
    /// The address of each library that the code calls.
    pub libraries: Vec<NamedValue>,
    /// The arguments that follow creation code.
    pub constructor_arguments: Vec<NamedValue>,
    /// The data of `code` variables that follows runtime code, in hex.
    pub appended_data: Option<String>,
    /// A line through which the contract may observe a trailer that differs.
    pub reads_metadata: Option<SourceLine>,
}

/// A piece that deployed code fits.
pub(crate) struct Fit<'r> {
    pub rebuild: &'r Rebuild,
    pub piece: &'r Piece,
    pub changed_trailers: ChangedTrailers,
    /// The addresses that the code has for the libraries that the build has left open.
    pub linked_later: Vec<(&'r str, Address)>,
    pub built_by: Option<Compiler>,
    pub salt: Option<&'r Salt>,
    found: Match,
}

/// Why deployed code does not fit a piece.
pub(crate) struct Fault {
    pub offset: usize,
    /// What is wrong there, as a clause.
    pub reason: String,
}

impl Fault {
    fn new(offset: usize, reason: impl Into<String>) -> Fault {
        let reason = reason.into();
        Fault { offset, reason }
    }

    fn of_misfit(misfit: &Misfit, code: &[u8], rebuild: &Rebuild) -> Fault {
        let reason = match misfit.blank {
            Some(Blank::Immutable(key)) => {
                let name = Immutable::new(key, &rebuild.declarations).name;
                format!("the immutable `{name}` has another value here than before")
            }
            Some(Blank::Library(name)) => {
                format!("the library `{name}` has another address here than before")
            }
            None if misfit.offset == code.len() => "the deployed code is shorter".to_owned(),
            None => "the bytes differ".to_owned(),
        };
        Fault::new(misfit.offset, reason)
    }
}

/// The piece that fits best, which is the first of those whose trailers differ least.
pub(crate) fn best_fit<'r>(code: &'r [u8], rebuilds: &'r [Rebuild]) -> Option<Fit<'r>> {
    let mut fits = Vec::new();
    for rebuild in rebuilds {
        let pieces = rebuild.pieces.iter();
        fits.extend(pieces.filter_map(|piece| Fit::new(code, rebuild, piece).ok()));
    }
    if fits.is_empty() {
        fits = fits_after_salt(code, rebuilds);
    }
    let least = fits.iter().map(|fit| fit.changed_trailers).min()?;
    let mut fits = fits.into_iter().filter(|fit| fit.changed_trailers == least);

    let mut best = fits.next()?;
    let Match {
        contract,
        also_matches,
        ..
    } = &mut best.found;
    for other in fits.map(|fit| fit.found.contract) {
        if other != *contract && !also_matches.contains(&other) {
            also_matches.push(other);
        }
    }
    Some(best)
}

/// The creation code that fits what follows the first word.
fn fits_after_salt<'r>(code: &'r [u8], rebuilds: &'r [Rebuild]) -> Vec<Fit<'r>> {
    let mut fits = Vec::new();
    let Some((salt, code)) = code.split_first_chunk() else {
        return fits;
    };
    for rebuild in rebuilds {
        for piece in &rebuild.pieces {
            if piece.kind == CodeKind::Creation
                && let Ok(mut fit) = Fit::new(code, rebuild, piece)
            {
                fit.salt = Some(salt);
                fits.push(fit);
            }
        }
    }
    fits
}

impl<'r> Fit<'r> {
    pub(crate) fn new(
        code: &'r [u8],
        rebuild: &'r Rebuild,
        piece: &'r Piece,
    ) -> Result<Fit<'r>, Fault> {
        let filling = piece.template.fit(code);
        let filling = filling.map_err(|misfit| Fault::of_misfit(&misfit, code, rebuild))?;
        let trailer = filling.last_trailer.as_ref();
        let mut fit = Fit {
            rebuild,
            piece,
            changed_trailers: filling.changed_trailers,
            linked_later: Vec::new(),
            built_by: trailer.and_then(|trailer| trailer.compiler.clone()),
            salt: None,
            found: Match {
                contract: piece.contract(),
                code: piece.kind,
                salt: None,
                also_matches: Vec::new(),
                has_metadata_hash: trailer.is_some_and(|last| last.hash != BytecodeHash::None),
                immutables: Vec::new(),
                libraries: libraries_in_settings(rebuild, piece),
                constructor_arguments: Vec::new(),
                appended_data: None,
                reads_metadata: None,
            },
        };
        fit.read_blanks(&filling, code.len())?;
        fit.read_rest(filling.rest)?;
        Ok(fit)
    }

    /// Completes the description by the search for reads of the changed trailers.
    pub(crate) fn into_match(mut self) -> Result<Match> {
        let declarations = &self.rebuild.declarations;
        let changed = self.changed_trailers;
        if let Some(range) = introspection::find_read(declarations, self.piece.node, changed)? {
            let line = self.rebuild.source_line(range);
            self.found.reads_metadata = Some(line.context("a node is outside of the sources")?);
        }
        self.found.salt = self.salt.map(const_hex::encode_prefixed);
        Ok(self.found)
    }

    fn read_blanks(&mut self, filling: &Filling<'r>, code_length: usize) -> Result<(), Fault> {
        let data_offsets = self.piece.template.bytes.len()..=code_length;
        for (&blank, copy) in &filling.blanks {
            match blank {
                Blank::Immutable(key) => {
                    let immutable = Immutable::new(key, &self.rebuild.declarations);
                    let name = &immutable.name;
                    let reason = format!("the immutable `{name}` holds no value of its type");
                    let value = immutable.decode(copy.bytes, data_offsets.clone());
                    let value = value.ok_or(Fault::new(copy.offset, reason))?;
                    self.found.immutables.push(value);
                }
                Blank::Library(name) => {
                    let address = Address(copy.bytes.try_into().expect("it is an address"));
                    self.found.libraries.push(values::library(name, address));
                    self.linked_later.push((name, address));
                }
            }
        }
        self.found.immutables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(())
    }

    /// Accounts for the bytes that follow the piece.
    fn read_rest(&mut self, rest: &[u8]) -> Result<(), Fault> {
        // Creation code without its arguments is what an artifact holds, so it matches too.
        if rest.is_empty() {
            return Ok(());
        }
        let end = self.piece.template.bytes.len();
        let mut members = self.rebuild.declarations.members(self.piece.node);
        if self.piece.kind == CodeKind::Creation {
            let parameters = self.rebuild.constructor_parameters(self.piece);
            let reason = "what follows the code is not an encoding of the constructor's arguments";
            let arguments = values::arguments(&parameters, rest);
            self.found.constructor_arguments = arguments.ok_or(Fault::new(end, reason))?;
        } else if members.any(Node::is_in_code) {
            self.found.appended_data = Some(const_hex::encode_prefixed(rest));
        } else {
            return Err(Fault::new(end, "the deployed code is longer"));
        }
        Ok(())
    }
}

/// The libraries whose addresses the settings give, and which the compiler has put into a piece.
fn libraries_in_settings(rebuild: &Rebuild, piece: &Piece) -> Vec<NamedValue> {
    let mut libraries = Vec::new();
    for (name, address) in rebuild.input.settings.library_addresses() {
        if memmem::find(&piece.template.bytes, &address.0).is_some() {
            libraries.push(values::library(&name, address));
        }
    }
    libraries
}
