//! Collects diagnostics in any order, and then keeps those that solc would have reached.
//!
//! solc runs its phases one after another and stops early, and tools expect the same set of
//! diagnostics. ferrosol does the work of several phases in one walk, on many threads. So each
//! diagnostic records the [`Phase`] in which solc gives it and the declaration that was being
//! checked. [`Reporter::finish`] sorts by these two, and cuts the list where solc would stop:
//!
//! - after a fatal error;
//! - before a phase later than type checking, if an earlier phase has failed;
//! - after an error in an early phase, at the end of the [`ResolutionStage`] in which it was found.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, FileId, Note, Phase, Span, code};
use ferrosol_syntax::ast::Item;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::hir::Declarations;
use crate::suggestions::{self, MAX_SUGGESTIONS, Misspelling, NameList};

/// A collection of diagnostics. Each thread fills its own, and they are merged afterwards.
pub(crate) struct Reporter {
    /// The phase of the diagnostics that follow, unless [`DiagnosticBuilder::during`] overrides it.
    pub phase: Phase,
    /// The declaration that is being checked, or [`Span::NONE`].
    pub subject: Span,
    records: Vec<Record>,
    /// The searches for a suggestion that are put off until [`Self::finish`].
    misspellings: Vec<(DiagnosticKey, Misspelling)>,
    /// How many searches have been requested, which is limited by [`MAX_SUGGESTIONS`].
    searches: usize,
}

/// A diagnostic, with the declaration that was being checked when it was reported.
struct Record {
    subject: Span,
    diagnostic: Diagnostic,
}

/// Finds a diagnostic again after the list has been merged and sorted.
#[derive(PartialEq, Eq, Hash)]
struct DiagnosticKey {
    span: Span,
    code: Option<ErrorCode>,
}

impl DiagnosticKey {
    fn of(diagnostic: &Diagnostic) -> Self {
        DiagnosticKey {
            span: diagnostic.span,
            code: diagnostic.code,
        }
    }
}

/// Adds details to the diagnostic that has just been reported.
pub(crate) struct DiagnosticBuilder<'r> {
    reporter: &'r mut Reporter,
}

impl DiagnosticBuilder<'_> {
    fn diagnostic(&mut self) -> &mut Diagnostic {
        let record = self.reporter.records.last_mut();
        &mut record
            .expect("a builder is made by adding a diagnostic")
            .diagnostic
    }

    /// Sets the phase in which solc gives the diagnostic.
    pub(crate) fn during(mut self, phase: Phase) -> Self {
        self.diagnostic().phase = phase;
        self
    }

    /// Marks an error after which solc checks nothing more.
    pub(crate) fn fatal(mut self) -> Self {
        self.diagnostic().is_fatal = true;
        self
    }

    /// Points to a second place in the source.
    pub(crate) fn note(mut self, span: Span, message: &str) -> Self {
        let message = message.to_owned();
        self.diagnostic().notes.push(Note { span, message });
        self
    }

    /// Suggests the candidate that the misspelled name `written` was probably meant to be.
    pub(crate) fn suggest<'n>(
        mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        if let Some(name) = self.reporter.search(written, candidates) {
            suggestions::append_suggestion(self.diagnostic(), name);
        }
        self
    }

    /// Like [`Self::suggest`], among `locals` and `candidates`. The second list may be long, so it
    /// is searched only if this turns out to be one of the first errors.
    pub(crate) fn suggest_later<'n>(
        mut self,
        written: &str,
        candidates: NameList,
        locals: impl IntoIterator<Item = &'n str>,
    ) {
        let misspelling = Misspelling {
            written: written.to_owned(),
            candidates,
            nearest_local: self.reporter.search(written, locals).map(str::to_owned),
        };
        let key = DiagnosticKey::of(self.diagnostic());
        self.reporter.misspellings.push((key, misspelling));
    }
}

impl Reporter {
    /// Creates an empty collection for the checks of `phase` on the declaration at `subject`.
    pub(crate) fn new(phase: Phase, subject: Span) -> Reporter {
        Reporter {
            phase,
            subject,
            records: Vec::new(),
            misspellings: Vec::new(),
            searches: 0,
        }
    }

    /// Reports a diagnostic that already has its phase.
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) -> DiagnosticBuilder<'_> {
        let subject = if self.subject.is_none() {
            diagnostic.span
        } else {
            self.subject
        };
        self.records.push(Record {
            subject,
            diagnostic,
        });
        DiagnosticBuilder { reporter: self }
    }

    /// Reports a diagnostic of any kind in the current phase.
    pub(crate) fn add(
        &mut self,
        kind: ErrorType,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.push(Diagnostic::new(self.phase, kind, code, span, message))
    }

    /// Reports a `TypeError` in the current phase.
    pub(crate) fn type_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.add(ErrorType::Type, code, span, message)
    }

    /// Reports a `DeclarationError` in the current phase.
    pub(crate) fn declaration_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.add(ErrorType::Declaration, code, span, message)
    }

    /// Reports a `SyntaxError`. It belongs to [`Phase::SyntaxCheck`], whatever the current phase.
    pub(crate) fn syntax_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.add(ErrorType::Syntax, code, span, message)
            .during(Phase::SyntaxCheck)
    }

    /// Reports a warning in the current phase.
    pub(crate) fn warning(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.add(ErrorType::Warning, code, span, message)
    }

    /// Finds the candidate nearest to `written`, unless this reporter has searched too often.
    fn search<'n>(
        &mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        self.searches += 1;
        if self.searches > MAX_SUGGESTIONS {
            return None;
        }
        suggestions::nearest(written, candidates)
    }

    /// Whether nothing has been reported.
    pub(crate) fn is_empty(&self) -> bool {
        self.records.is_empty() && self.misspellings.is_empty()
    }

    /// Appends the diagnostics of `other`.
    pub(crate) fn absorb(&mut self, other: Reporter) {
        self.records.extend(other.records);
        self.misspellings.extend(other.misspellings);
    }

    /// Returns the number of diagnostics so far, which [`Self::retract`] takes as a checkpoint.
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    /// Removes the unwanted diagnostics among those that were reported since `checkpoint`.
    pub(crate) fn retract(&mut self, checkpoint: usize, is_unwanted: impl Fn(&Diagnostic) -> bool) {
        let mut later = self.records.split_off(checkpoint);
        later.retain(|record| !is_unwanted(&record.diagnostic));
        self.records.append(&mut later);
    }

    fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.records.iter().map(|record| &record.diagnostic)
    }

    /// Whether an error has been reported in `phase` or an earlier one.
    pub(crate) fn has_failed_by(&self, phase: Phase) -> bool {
        self.diagnostics()
            .any(|diagnostic| diagnostic.is_error() && diagnostic.phase <= phase)
    }

    /// Whether an error points into `span`.
    pub(crate) fn has_error_within(&self, span: Span) -> bool {
        self.diagnostics()
            .any(|diagnostic| diagnostic.is_error() && span.contains(diagnostic.span))
    }

    /// Whether an error has been reported after which solc checks nothing more.
    pub(crate) fn has_fatal(&self) -> bool {
        self.diagnostics().any(|diagnostic| diagnostic.is_fatal)
    }

    /// Returns the diagnostics in the order in which they were reported, without cutting the list.
    pub(crate) fn into_all(self) -> Vec<Diagnostic> {
        let mut diagnostics = self
            .records
            .into_iter()
            .map(|record| record.diagnostic)
            .collect();
        remove_repeated_transient_warnings(&mut diagnostics);
        diagnostics
    }

    /// Returns the diagnostics that solc would give, in its order.
    ///
    /// `order` lists the files as solc checks them. `names_in` spells out a list of candidates.
    pub(crate) fn finish<'n>(
        self,
        order: &[FileId],
        declarations: &Declarations<'_>,
        names_in: impl Fn(NameList) -> Vec<&'n str>,
    ) -> Vec<Diagnostic> {
        let mut file_rank = oxc_index::index_vec![0; declarations.units.len()];
        for (rank, &file) in order.iter().enumerate() {
            file_rank[file] = rank;
        }
        let mut staged = Vec::with_capacity(self.records.len());
        for record in self.records {
            staged.push((
                ResolutionStage::of(&record, &file_rank, declarations),
                record,
            ));
        }
        staged.sort_by_key(|(stage, record)| (*stage, record.subject.start));
        let mut kept = reached_by_solc(staged);

        let misspellings: FxHashMap<_, _> = self.misspellings.into_iter().collect();
        let misspelled = kept.iter_mut().filter_map(|diagnostic| {
            let misspelling = misspellings.get(&DiagnosticKey::of(diagnostic))?;
            Some((misspelling, diagnostic))
        });
        for (misspelling, diagnostic) in misspelled.take(MAX_SUGGESTIONS) {
            misspelling.suggest(names_in(misspelling.candidates), diagnostic);
        }

        remove_repeated_transient_warnings(&mut kept);
        kept
    }
}

/// A part of solc's work that it completes even after an error. Stages compare in solc's order.
///
/// Most phases have one stage for each file. Name resolution has one for each top-level
/// declaration, and a contract has a second one for the bodies of its functions and modifiers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ResolutionStage {
    phase: Phase,
    /// The position of the file in the order of checking.
    file_rank: Option<usize>,
    /// During name resolution, the start of the top-level declaration.
    item_start: u32,
    /// During name resolution, whether this is the second stage of a contract.
    is_for_bodies: bool,
}

impl ResolutionStage {
    fn of(
        record: &Record,
        file_rank: &IndexVec<FileId, usize>,
        declarations: &Declarations<'_>,
    ) -> ResolutionStage {
        let subject = record.subject;
        let mut stage = ResolutionStage {
            phase: record.diagnostic.phase,
            file_rank: file_rank.get(subject.file).copied(),
            item_start: 0,
            is_for_bodies: false,
        };
        if stage.phase != Phase::ResolveNames {
            return stage;
        }
        let Some(item) = item_at(declarations.units[subject.file].syntax.items, subject) else {
            return stage;
        };

        stage.item_start = item.span().start;
        let span = record.diagnostic.span;
        if let Item::Contract(contract) = item
            && let Some(Item::Function(function)) = item_at(contract.items, span)
        {
            stage.is_for_bodies = function.body.is_some_and(|body| body.span.contains(span));
        }
        stage
    }
}

/// Finds the last of `items` that starts no later than `span`.
fn item_at<'a>(items: &[Item<'a>], span: Span) -> Option<Item<'a>> {
    let count = items.partition_point(|item| item.span().start <= span.start);
    items[..count].last().copied()
}

/// Whether solc stops at the end of the stage in which it gives this error.
fn ends_analysis_with_its_stage(error: &Diagnostic) -> bool {
    match error.phase {
        Phase::Imports | Phase::DeclarationTypes => true,
        // After this clash, every name still has a meaning.
        Phase::ResolveNames => error.code != Some(code::INHERITED_NAME_CLASH),
        _ => false,
    }
}

/// Returns the prefix of the sorted `records` that solc reaches before it stops.
fn reached_by_solc(records: Vec<(ResolutionStage, Record)>) -> Vec<Diagnostic> {
    let mut kept = Vec::new();
    let mut first_failed_phase = None;
    let mut last_stage = None;
    for (stage, Record { diagnostic, .. }) in records {
        let phase = stage.phase;
        let is_phase_skipped =
            phase > Phase::TypeCheck && first_failed_phase.is_some_and(|failed| failed < phase);
        if is_phase_skipped || last_stage.is_some_and(|last| last < stage) {
            break;
        }
        if diagnostic.is_error() {
            first_failed_phase.get_or_insert(phase);
            if ends_analysis_with_its_stage(&diagnostic) {
                last_stage = Some(stage);
            }
        }
        let is_fatal = diagnostic.is_fatal;
        kept.push(diagnostic);
        if is_fatal {
            break;
        }
    }
    kept
}

/// Keeps only the first warning about transient storage, which is given once per compilation.
fn remove_repeated_transient_warnings(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = 0;
    diagnostics.retain(|diagnostic| {
        if diagnostic.code != Some(code::YUL_TRANSIENT_STORAGE_COMPOSABILITY) {
            return true;
        }
        seen += 1;
        seen == 1
    });
}
