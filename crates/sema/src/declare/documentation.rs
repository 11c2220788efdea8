//! Checks that each NatSpec comment has only the tags that suit its declaration, and names what exists.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{Doc, FunctionKind, Ident, Variable, Visibility};
use ferrosol_syntax::natspec::{self, Malformed, Tag};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::getters::getter_signature;
use crate::hir::{ContractId, Scope};
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;

const OF_CONTRACTS: &[&str] = &["title", "author", "notice", "dev"];
const OF_FUNCTIONS: &[&str] = &["notice", "dev", "param", "return", "inheritdoc"];
const OF_OTHER_CALLABLES: &[&str] = &["notice", "dev", "param"];

/// The declaration that a comment is about.
struct Subject<'s, 'a> {
    allowed: &'static [&'static str],
    parameters: &'a [Variable<'a>],
    /// The name of each result.
    results: &'s dyn Fn() -> Vec<&'a str>,
    overrider: Option<Overrider<'a>>,
}

/// Something that can override, and so can inherit documentation.
#[derive(Clone, Copy)]
struct Overrider<'a> {
    scope: Scope,
    siblings: Siblings<'a>,
    name: &'a str,
    parameters: &'a [Ty<'a>],
}

struct Comments<'c, 'a> {
    context: Context<'c, 'a>,
    report: &'c mut Reporter,
    bases: FxHashMap<Span, ContractId>,
}

/// Gives the base that each comment with `@inheritdoc` names, by the comment's span.
pub(crate) fn check<'a>(
    context: Context<'_, 'a>,
    report: &mut Reporter,
) -> FxHashMap<Span, ContractId> {
    let declarations = context.declarations;
    let mut comments = Comments {
        context,
        report,
        bases: FxHashMap::default(),
    };
    let plain = |allowed, parameters| Subject {
        allowed,
        parameters,
        results: &Vec::new,
        overrider: None,
    };
    for contract in &declarations.contracts {
        comments.check(contract.syntax.doc, &plain(OF_CONTRACTS, &[]));
    }
    for event in &declarations.events {
        comments.check(
            event.syntax.doc,
            &plain(OF_OTHER_CALLABLES, event.syntax.parameters.variables),
        );
    }
    for error in &declarations.errors {
        comments.check(
            error.syntax.doc,
            &plain(OF_OTHER_CALLABLES, error.syntax.parameters.variables),
        );
    }
    for function in &declarations.functions {
        let syntax = function.syntax;
        let subject = Subject {
            allowed: match function.kind {
                FunctionKind::Constructor => OF_OTHER_CALLABLES,
                FunctionKind::Modifier => &["notice", "dev", "param", "inheritdoc"],
                _ => OF_FUNCTIONS,
            },
            parameters: syntax.parameters.variables,
            results: &|| {
                syntax
                    .returns
                    .variables
                    .iter()
                    .map(Variable::name_text)
                    .collect()
            },
            overrider: Some(Overrider {
                scope: function.scope,
                siblings: Siblings::of_function(syntax),
                name: function.name,
                parameters: function.parameters,
            }),
        };
        comments.check(syntax.doc, &subject);
    }
    for (id, variable) in declarations
        .variables
        .iter_enumerated()
        .filter(|(_, it)| it.syntax.doc.is_some())
    {
        let subject = Subject {
            allowed: match (variable.scope.contract, variable.visibility) {
                (None, _) => &["dev"],
                (_, Visibility::Public) => &["notice", "dev", "return", "inheritdoc"],
                _ => &["notice", "dev", "inheritdoc"],
            },
            parameters: &[],
            results: &|| declarations.getter_result_names(id),
            overrider: Some(Overrider {
                scope: variable.scope,
                siblings: Siblings::NONE,
                name: variable.name,
                parameters: getter_signature(declarations, id).0,
            }),
        };
        comments.check(variable.syntax.doc, &subject);
    }
    comments.bases
}

impl<'a> Comments<'_, 'a> {
    fn check(&mut self, doc: Option<Doc<'a>>, subject: &Subject<'_, 'a>) {
        let Some(doc) = doc else { return };
        // Text without a tag is a notice.
        if !doc.text.contains('@') && subject.allowed.contains(&"notice") {
            return;
        }
        self.report.subject = doc.span;
        let (tags, malformed) = natspec::parse(doc.text);
        match malformed {
            Some(Malformed::NoParameter) => self.fault(
                Phase::DocstringTags,
                code::PARAM_TAG_WITHOUT_NAME,
                "`@param` names no parameter.",
            ),
            Some(Malformed::NoDescription(parameter)) => {
                let message = format!("`@param {parameter}` needs a description on the same line.");
                self.fault(
                    Phase::DocstringTags,
                    code::PARAM_TAG_WITHOUT_DESCRIPTION,
                    message,
                );
            }
            None => {}
        }
        let mut returns_seen = 0;
        for tag in &tags {
            if !self.suits(tag, subject) {
                continue;
            }
            if tag.name == "param" {
                self.parameter(tag, subject);
            } else if tag.name == "return" {
                self.result(tag, (subject.results)().get(returns_seen).copied());
                returns_seen += 1;
            } else if !tag.hint_values().is_empty() {
                self.hint(tag, subject);
            }
        }
        if let Some(overrider) = subject.overrider {
            self.inheritance(&tags, overrider);
        }
    }

    /// Reports an error at the comment that is being checked.
    fn fault(&mut self, phase: Phase, code: ErrorCode, message: impl Into<String>) {
        self.report
            .add(
                ErrorType::DocstringParsing,
                code,
                self.report.subject,
                message,
            )
            .during(phase);
    }

    fn suits(&mut self, tag: &Tag, subject: &Subject) -> bool {
        let is_custom_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        };
        let name = tag.name;
        let release = self.context.declarations.release;
        let is_next = self.context.declarations.units[self.report.subject.file]
            .syntax
            .is_next;
        let (code, message) = match (name, name.strip_prefix("custom:")) {
            (_, Some(_)) if !Feature::CUSTOM_TAGS.is_available(release, is_next) => {
                (code::TAG_NOT_ALLOWED, Feature::CUSTOM_TAGS.refusal(release))
            }
            ("custom" | "custom:", _) => (
                code::CUSTOM_TAG_WITHOUT_NAME,
                "A custom tag has a name, as in `@custom:mine`.".to_owned(),
            ),
            (_, Some(custom)) if is_custom_name(custom) => return true,
            (_, Some(_)) => (
                code::INVALID_CUSTOM_TAG,
                format!("`@{name}` may have only small letters and hyphens."),
            ),
            _ if subject.allowed.contains(&name) => return true,
            _ => (
                code::TAG_NOT_ALLOWED,
                format!("`@{name}` does not suit this declaration."),
            ),
        };
        self.fault(Phase::DocstringTags, code, message + &note_on_spaces(name));
        false
    }

    /// Warns of a tag for the optimizer that has no effect. solc takes any custom tag, so it is not an error.
    fn hint(&mut self, tag: &Tag, subject: &Subject) {
        let name = tag.name;
        let message = if subject.allowed != OF_FUNCTIONS {
            format!("`@{name}` is ignored here. Put it on a function.")
        } else if tag.hint().is_none() {
            let values: Vec<String> = tag
                .hint_values()
                .iter()
                .map(|(value, _)| format!("`{value}`"))
                .collect();
            let values = values.join(" or ");
            format!(
                "This `@{name}` is ignored. Write {values} after it, and nothing else up to the next tag."
            )
        } else {
            return;
        };
        self.report.push(Diagnostic::uncoded(
            Phase::DocstringTags,
            ErrorType::Warning,
            self.report.subject,
            message,
        ));
    }

    fn parameter(&mut self, tag: &Tag<'a>, subject: &Subject<'_, 'a>) {
        let is_parameter = subject
            .parameters
            .iter()
            .any(|it| it.name_text() == tag.parameter);
        if !is_parameter && !(subject.results)().contains(&tag.parameter) {
            let message = format!(
                "There is no parameter `{}`.{}",
                tag.parameter,
                note_on_spaces(tag.first_word())
            );
            self.fault(
                Phase::DocstringTags,
                code::DOCUMENTED_PARAMETER_NOT_FOUND,
                message,
            );
        }
    }

    /// `name` is that of the result that the tag describes, if there is one.
    fn result(&mut self, tag: &Tag, name: Option<&str>) {
        match name {
            None => self.fault(
                Phase::DocstringReturns,
                code::TOO_MANY_RETURN_TAGS,
                "There are more `@return` tags than results.",
            ),
            Some(name) if !name.is_empty() && tag.first_word() != name => {
                let note = note_on_spaces(tag.first_word());
                let message =
                    format!("Start this `@return` with the name of its result, `{name}`.{note}");
                self.fault(
                    Phase::DocstringReturns,
                    code::RETURN_TAG_WITHOUT_NAME,
                    message,
                );
            }
            Some(_) => {}
        }
    }

    fn inheritance(&mut self, tags: &[Tag], overrider: Overrider<'a>) {
        let declarations = self.context.declarations;
        let span = self.report.subject;
        let mut sources = tags.iter().filter(|tag| tag.name == "inheritdoc");
        let Some(Tag { text: named, .. }) = sources.next() else {
            return;
        };
        let path: Vec<Ident> = named.split('.').map(|text| Ident { text, span }).collect();
        let (code, message) = match self.context.names.path_among(
            declarations,
            overrider.scope,
            overrider.siblings,
            &path,
        ) {
            _ if sources.next().is_some() => (
                code::REPEATED_INHERITDOC,
                "Give `@inheritdoc` only once.".to_owned(),
            ),
            _ if named.is_empty() => (
                code::INHERITDOC_WITHOUT_NAME,
                "`@inheritdoc` names a base contract.".to_owned(),
            ),
            _ if path.iter().any(|segment| segment.text.is_empty()) => (
                code::MALFORMED_INHERITDOC,
                format!("`@inheritdoc` names `{named}`, which has a dot too many."),
            ),
            None => (
                code::INHERITDOC_UNDECLARED,
                format!(
                    "`@inheritdoc` names `{named}`, which is not declared.{}",
                    note_on_spaces(named)
                ),
            ),
            Some(Symbol::Contract(base)) => return self.inherit_from(base, named, overrider),
            Some(_) => (
                code::INHERITDOC_NOT_CONTRACT,
                format!("`@inheritdoc` names `{named}`, which is not a contract."),
            ),
        };
        self.fault(Phase::ResolveNames, code, message);
    }

    fn inherit_from(&mut self, base: ContractId, named: &str, overrider: Overrider<'a>) {
        let declarations = self.context.declarations;
        let overrides_base = overrider.scope.contract.is_some_and(|contract| {
            declarations
                .overridden(contract, overrider.name, overrider.parameters)
                .any(|id| declarations.functions[id].scope.contract == Some(base))
        });
        if overrides_base {
            self.bases.insert(self.report.subject, base);
        } else {
            self.fault(
                Phase::DocstringInheritance,
                code::INHERITDOC_OVERRIDES_NOTHING,
                format!("This overrides nothing in `{named}`."),
            );
        }
    }
}

/// A sentence for a word that holds a character which looks like a space but does not end it, or else nothing.
fn note_on_spaces(word: &str) -> String {
    let is_invisible = |c: char| {
        !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}'))
    };
    match word.chars().find(|&c| is_invisible(c)) {
        Some('\u{a0}') => " The tag has a no-break space (U+00A0). Use a plain space.".to_owned(),
        Some(other) => format!(
            " The tag has an invisible character (U+{:04X}). Use a plain space.",
            u32::from(other)
        ),
        None => String::new(),
    }
}
