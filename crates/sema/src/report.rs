//! Collects diagnostics in any order, and then keeps those that solc would have reached.
//!
//! solc runs its phases one after another and stops early; ferrosol does the work of several in one
//! walk. So each diagnostic records its phase and the declaration that was being checked.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, FileId, Note, Phase, Span, code};
use rustc_hash::FxHashMap;

use crate::hir::Declarations;
use crate::names::Names;
use crate::suggestions::{self, Candidates, MAX_SUGGESTIONS, Misspelling};

pub(crate) struct Reporter {
    /// Of what is reported next, unless [`Entry::during`] says otherwise.
    pub phase: Phase,
    /// The declaration that is being checked.
    pub subject: Span,
    entries: Vec<(Span, Diagnostic)>,
    /// Each with the span and the code of its diagnostic.
    misspellings: Vec<((Span, Option<ErrorCode>), Misspelling)>,
    /// How many suggestions have been asked for.
    searches: usize,
}

/// The diagnostic that has just been reported.
pub(crate) struct Entry<'r>(&'r mut Reporter);

impl Entry<'_> {
    fn diagnostic(&mut self) -> &mut Diagnostic {
        &mut self
            .0
            .entries
            .last_mut()
            .expect("an entry is made by adding a diagnostic")
            .1
    }

    pub(crate) fn during(mut self, phase: Phase) -> Self {
        self.diagnostic().phase = phase;
        self
    }

    pub(crate) fn fatal(mut self) -> Self {
        self.diagnostic().fatal = true;
        self
    }

    pub(crate) fn note(mut self, span: Span, message: &str) -> Self {
        self.diagnostic().notes.push(Note {
            span,
            message: message.to_owned(),
        });
        self
    }

    /// Names the candidate that a misspelt name was probably meant to be.
    pub(crate) fn suggest<'n>(
        mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        let nearest = self.0.search(written, candidates);
        suggestions::suggest(self.diagnostic(), nearest);
        self
    }

    /// The same among `locals` and a list of declarations, which is searched only if this is one of the first errors.
    pub(crate) fn suggest_later<'n>(
        mut self,
        written: &str,
        candidates: Candidates,
        locals: impl IntoIterator<Item = &'n str>,
    ) {
        let nearest_local = self.0.search(written, locals).map(str::to_owned);
        let key = (self.diagnostic().span, self.diagnostic().code);
        self.0.misspellings.push((
            key,
            Misspelling {
                written: written.to_owned(),
                candidates,
                nearest_local,
            },
        ));
    }
}

impl Reporter {
    pub(crate) fn new(phase: Phase, subject: Span) -> Reporter {
        Reporter {
            phase,
            subject,
            entries: Vec::new(),
            misspellings: Vec::new(),
            searches: 0,
        }
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) -> Entry<'_> {
        let subject = if self.subject.is_none() {
            diagnostic.span
        } else {
            self.subject
        };
        self.entries.push((subject, diagnostic));
        Entry(self)
    }

    fn search<'n>(
        &mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        self.searches += 1;
        if self.searches > MAX_SUGGESTIONS {
            None
        } else {
            suggestions::nearest(written, candidates)
        }
    }

    pub(crate) fn add(
        &mut self,
        kind: ErrorType,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.push(Diagnostic::new(self.phase, kind, code, span, message))
    }

    pub(crate) fn type_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.add(ErrorType::Type, code, span, message)
    }

    pub(crate) fn declaration_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.add(ErrorType::Declaration, code, span, message)
    }

    pub(crate) fn syntax_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.add(ErrorType::Syntax, code, span, message)
            .during(Phase::SyntaxCheck)
    }

    pub(crate) fn warning(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.add(ErrorType::Warning, code, span, message)
    }

    pub(crate) fn absorb(&mut self, other: Reporter) {
        self.entries.extend(other.entries);
        self.misspellings.extend(other.misspellings);
    }

    /// The number of diagnostics so far.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Takes back the diagnostics of `phase`, apart from those among the first `kept`.
    pub(crate) fn retract(&mut self, kept: usize, phase: Phase) {
        let later = self.entries.split_off(kept);
        self.entries.extend(
            later
                .into_iter()
                .filter(|(_, diagnostic)| diagnostic.phase != phase),
        );
    }

    /// Whether an error has been reported in `phase` or before it.
    pub(crate) fn failed_by(&self, phase: Phase) -> bool {
        self.entries
            .iter()
            .any(|(_, diagnostic)| diagnostic.is_error() && diagnostic.phase <= phase)
    }

    pub(crate) fn has_error_within(&self, span: Span) -> bool {
        self.entries
            .iter()
            .any(|(_, diagnostic)| diagnostic.is_error() && span.contains(diagnostic.span))
    }

    pub(crate) fn has_fatal(&self) -> bool {
        self.entries.iter().any(|(_, diagnostic)| diagnostic.fatal)
    }

    pub(crate) fn into_all(self) -> Vec<Diagnostic> {
        without_repeats(self.entries.into_iter().map(|entry| entry.1).collect())
    }

    /// The diagnostics that solc would give. `order` lists the files as it checks them.
    pub(crate) fn finish<'a>(
        mut self,
        order: &[FileId],
        declarations: &Declarations<'a>,
        names: &Names<'a>,
    ) -> Vec<Diagnostic> {
        let units = &declarations.units;
        let mut rank = oxc_index::index_vec![0; units.len()];
        for (index, &file) in order.iter().enumerate() {
            rank[file] = index;
        }
        self.entries.sort_by_key(|(subject, diagnostic)| {
            (diagnostic.phase, rank.get(subject.file), subject.start)
        });

        let mut kept: Vec<Diagnostic> = Vec::new();
        let mut first_error = None;
        // The phase after which solc stops, and the part of the sources that it still finishes.
        let mut last: Option<(Phase, Span)> = None;
        for (subject, diagnostic) in self.entries {
            let phase = diagnostic.phase;
            let skipped =
                phase > Phase::TypeCheck && first_error.is_some_and(|first| first < phase);
            if skipped
                || last.is_some_and(|(last, extent)| phase > last || !extent.contains(subject))
            {
                break;
            }
            if diagnostic.is_error() {
                first_error.get_or_insert(phase);
                let file = Span::new(subject.file, 0, u32::MAX);
                last = last.or(match phase {
                    Phase::Imports | Phase::DeclarationTypes => Some((phase, file)),
                    Phase::ResolveNames => {
                        let mut items = units[subject.file]
                            .syntax
                            .items
                            .iter()
                            .map(|item| item.span());
                        Some((
                            phase,
                            items.find(|item| item.contains(subject)).unwrap_or(file),
                        ))
                    }
                    _ => None,
                });
            }
            if kept.push_mut(diagnostic).fatal {
                break;
            }
        }

        let misspellings: FxHashMap<_, _> = self.misspellings.into_iter().collect();
        let misspelt = kept
            .iter_mut()
            .filter_map(|it| Some((misspellings.get(&(it.span, it.code))?, it)));
        for (misspelling, diagnostic) in misspelt.take(MAX_SUGGESTIONS) {
            misspelling.suggest(declarations, names, diagnostic);
        }
        without_repeats(kept)
    }
}

/// The warning about transient storage is given once in a compilation.
fn without_repeats(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut is_given = false;
    diagnostics.retain(|diagnostic| {
        diagnostic.code != Some(code::YUL_TRANSIENT_STORAGE_COMPOSABILITY)
            || !std::mem::replace(&mut is_given, true)
    });
    diagnostics
}
