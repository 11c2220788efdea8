//! Checks NatSpec comments: that each tag suits its declaration, and that the parameters, results
//! and bases that tags name exist.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{Doc, FunctionKind, Ident, Variable, Visibility};
use ferrosol_syntax::natspec::{self, MalformedParam, Tag};
use rustc_hash::FxHashMap;

use crate::CheckContext;
use crate::getters::getter_signature;
use crate::hir::{ContractId, Function, Scope, VariableId};
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;

const CONTRACT_TAGS: &[&str] = &["title", "author", "notice", "dev"];
const FUNCTION_TAGS: &[&str] = &["notice", "dev", "param", "return", "inheritdoc"];
const MODIFIER_TAGS: &[&str] = &["notice", "dev", "param", "inheritdoc"];
/// For constructors, events and errors, which have parameters but neither return nor override.
const PARAMETER_TAGS: &[&str] = &["notice", "dev", "param"];
const FILE_CONSTANT_TAGS: &[&str] = &["dev"];
const PUBLIC_VARIABLE_TAGS: &[&str] = &["notice", "dev", "return", "inheritdoc"];
const OTHER_VARIABLE_TAGS: &[&str] = &["notice", "dev", "inheritdoc"];

/// The declaration that a comment is about.
struct Documented<'s, 'a> {
    /// The tags that the comment may have, apart from custom ones.
    allowed_tags: &'static [&'static str],
    parameters: &'a [Variable<'a>],
    /// Computes the name of each result. Few comments need them.
    result_names: &'s dyn Fn() -> Vec<&'a str>,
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

/// Checks one comment at a time. `report.subject` is the span of the current one.
struct NatSpecChecker<'c, 'a> {
    context: CheckContext<'c, 'a>,
    report: &'c mut Reporter,
    /// The base that each valid `@inheritdoc` names, by the span of its comment.
    bases: FxHashMap<Span, ContractId>,
}

/// Checks all comments. Returns the base that each `@inheritdoc` names, by the span of its comment.
pub(crate) fn check<'a>(
    context: CheckContext<'_, 'a>,
    report: &mut Reporter,
) -> FxHashMap<Span, ContractId> {
    let declarations = context.declarations;
    let mut checker = NatSpecChecker {
        context,
        report,
        bases: FxHashMap::default(),
    };
    let without_results = |allowed_tags, parameters| Documented {
        allowed_tags,
        parameters,
        result_names: &Vec::new,
        overrider: None,
    };
    for contract in &declarations.contracts {
        checker.check_comment(contract.syntax.doc, &without_results(CONTRACT_TAGS, &[]));
    }
    for event in &declarations.events {
        let subject = without_results(PARAMETER_TAGS, event.syntax.parameters.variables);
        checker.check_comment(event.syntax.doc, &subject);
    }
    for error in &declarations.errors {
        let subject = without_results(PARAMETER_TAGS, error.syntax.parameters.variables);
        checker.check_comment(error.syntax.doc, &subject);
    }
    for function in &declarations.functions {
        checker.check_function(function);
    }
    for id in declarations.variables.indices() {
        checker.check_variable(id);
    }
    checker.bases
}

impl<'a> NatSpecChecker<'_, 'a> {
    fn check_function(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let results = syntax.returns.variables;
        let subject = Documented {
            allowed_tags: match function.kind {
                FunctionKind::Constructor => PARAMETER_TAGS,
                FunctionKind::Modifier => MODIFIER_TAGS,
                _ => FUNCTION_TAGS,
            },
            parameters: syntax.parameters.variables,
            result_names: &|| results.iter().map(Variable::name_text).collect(),
            overrider: Some(Overrider {
                scope: function.scope,
                siblings: Siblings::of_function(syntax),
                name: function.name,
                parameters: function.parameters,
            }),
        };
        self.check_comment(syntax.doc, &subject);
    }

    fn check_variable(&mut self, id: VariableId) {
        let declarations = self.context.declarations;
        let variable = &declarations.variables[id];
        if variable.syntax.doc.is_none() {
            return;
        }
        let getter_parameters = getter_signature(declarations, id).parameters;
        let subject = Documented {
            allowed_tags: match (variable.scope.contract, variable.visibility) {
                (None, _) => FILE_CONSTANT_TAGS,
                (_, Visibility::Public) => PUBLIC_VARIABLE_TAGS,
                _ => OTHER_VARIABLE_TAGS,
            },
            parameters: &[],
            result_names: &|| declarations.getter_result_names(id),
            overrider: Some(Overrider {
                scope: variable.scope,
                siblings: Siblings::NONE,
                name: variable.name,
                parameters: getter_parameters,
            }),
        };
        self.check_comment(variable.syntax.doc, &subject);
    }

    fn check_comment(&mut self, doc: Option<Doc<'a>>, subject: &Documented<'_, 'a>) {
        let Some(doc) = doc else { return };
        // Text without a tag is a notice, and need not be parsed.
        if !doc.text.contains('@') && subject.allowed_tags.contains(&"notice") {
            return;
        }
        self.report.subject = doc.span;
        let (tags, malformed) = natspec::parse(doc.text);
        if let Some(malformed) = malformed {
            self.report_malformed(malformed);
        }

        // The `@return` tags describe the results in order.
        let mut return_index = 0;
        for tag in &tags {
            if !self.check_tag_allowed(tag, subject) {
                continue;
            }
            if tag.name == "param" {
                self.check_param_tag(tag, subject);
            } else if tag.name == "return" {
                let result_name = (subject.result_names)().get(return_index).copied();
                self.check_return_tag(tag, result_name);
                return_index += 1;
            } else if !tag.hint_values().is_empty() {
                self.check_hint(tag, subject);
            }
        }
        if let Some(overrider) = subject.overrider {
            self.check_inheritdoc(&tags, overrider);
        }
    }

    fn report_malformed(&mut self, malformed: MalformedParam) {
        let (code, message) = match malformed {
            MalformedParam::NoParameter => (
                code::PARAM_TAG_WITHOUT_NAME,
                "`@param` names no parameter.".to_owned(),
            ),
            MalformedParam::NoDescription(parameter) => (
                code::PARAM_TAG_WITHOUT_DESCRIPTION,
                format!("`@param {parameter}` needs a description on the same line."),
            ),
        };
        self.error(Phase::DocstringTags, code, message);
    }

    /// Reports an error at the comment that is being checked.
    fn error(&mut self, phase: Phase, code: ErrorCode, message: impl Into<String>) {
        self.report
            .add(
                ErrorType::DocstringParsing,
                code,
                self.report.subject,
                message,
            )
            .during(phase);
    }

    /// Returns whether the declaration may have this tag, and reports it if not.
    fn check_tag_allowed(&mut self, tag: &Tag, subject: &Documented) -> bool {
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
            (_, Some(_)) if !Feature::CUSTOM_TAGS.is_available(release, is_next) => (
                code::TAG_NOT_ALLOWED,
                Feature::CUSTOM_TAGS.unavailable_message(release),
            ),
            ("custom" | "custom:", _) => (
                code::CUSTOM_TAG_WITHOUT_NAME,
                "A custom tag has a name, as in `@custom:mine`.".to_owned(),
            ),
            (_, Some(custom)) if is_custom_name(custom) => return true,
            (_, Some(_)) => (
                code::INVALID_CUSTOM_TAG,
                format!("`@{name}` may have only small letters and hyphens."),
            ),
            _ if subject.allowed_tags.contains(&name) => return true,
            _ => (
                code::TAG_NOT_ALLOWED,
                format!("`@{name}` does not suit this declaration."),
            ),
        };
        self.error(
            Phase::DocstringTags,
            code,
            message + &invisible_character_hint(name),
        );
        false
    }

    /// Warns of a tag for the optimizer that has no effect. It is not an error, because solc
    /// accepts any custom tag.
    fn check_hint(&mut self, tag: &Tag, subject: &Documented) {
        let name = tag.name;
        let message = if subject.allowed_tags != FUNCTION_TAGS {
            format!("`@{name}` is ignored here. Put it on a function.")
        } else if tag.hint().is_none() {
            let values: Vec<String> = tag
                .hint_values()
                .iter()
                .map(|(value, _)| format!("`{value}`"))
                .collect();
            let values = values.join(" or ");
            format!(
                "This `@{name}` is ignored. \
                 Write {values} after it, and nothing else up to the next tag."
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

    /// Checks that `@param` names a parameter. Like solc, it also accepts the name of a result.
    fn check_param_tag(&mut self, tag: &Tag<'a>, subject: &Documented<'_, 'a>) {
        let is_parameter = subject
            .parameters
            .iter()
            .any(|parameter| parameter.name_text() == tag.parameter);
        if !is_parameter && !(subject.result_names)().contains(&tag.parameter) {
            let message = format!(
                "There is no parameter `{}`.{}",
                tag.parameter,
                invisible_character_hint(tag.first_word())
            );
            self.error(
                Phase::DocstringTags,
                code::DOCUMENTED_PARAMETER_NOT_FOUND,
                message,
            );
        }
    }

    /// Checks a `@return` tag. `name` is that of the result that it describes: empty if the result
    /// has no name, and `None` if there is no such result.
    fn check_return_tag(&mut self, tag: &Tag, name: Option<&str>) {
        match name {
            None => self.error(
                Phase::DocstringReturns,
                code::TOO_MANY_RETURN_TAGS,
                "There are more `@return` tags than results.",
            ),
            Some(name) if !name.is_empty() && tag.first_word() != name => {
                let note = invisible_character_hint(tag.first_word());
                let message =
                    format!("Start this `@return` with the name of its result, `{name}`.{note}");
                self.error(
                    Phase::DocstringReturns,
                    code::RETURN_TAG_WITHOUT_NAME,
                    message,
                );
            }
            Some(_) => {}
        }
    }

    /// Checks that `@inheritdoc`, if it is among the tags, occurs once and names a contract.
    fn check_inheritdoc(&mut self, tags: &[Tag], overrider: Overrider<'a>) {
        let mut inheritdocs = tags.iter().filter(|tag| tag.name == "inheritdoc");
        let Some(Tag { text: named, .. }) = inheritdocs.next() else {
            return;
        };
        if inheritdocs.next().is_some() {
            let message = "Give `@inheritdoc` only once.";
            self.error(Phase::ResolveNames, code::REPEATED_INHERITDOC, message);
        } else if let Some(base) = self.resolve_inheritdoc(named, overrider) {
            self.inherit_from(base, named, overrider);
        }
    }

    /// The contract that the text after `@inheritdoc` names. Returns `None` after an error.
    fn resolve_inheritdoc(&mut self, named: &str, overrider: Overrider<'a>) -> Option<ContractId> {
        let CheckContext {
            declarations,
            names,
            ..
        } = self.context;
        let span = self.report.subject;
        let path: Vec<Ident> = named.split('.').map(|text| Ident { text, span }).collect();
        let (code, message) = if named.is_empty() {
            let message = "`@inheritdoc` names a base contract.".to_owned();
            (code::INHERITDOC_WITHOUT_NAME, message)
        } else if path.iter().any(|segment| segment.text.is_empty()) {
            let message = format!("`@inheritdoc` names `{named}`, which has a dot too many.");
            (code::MALFORMED_INHERITDOC, message)
        } else {
            match names.resolve_path_among(declarations, overrider.scope, overrider.siblings, &path)
            {
                Some(Symbol::Contract(base)) => return Some(base),
                Some(_) => (
                    code::INHERITDOC_NOT_CONTRACT,
                    format!("`@inheritdoc` names `{named}`, which is not a contract."),
                ),
                None => {
                    let hint = invisible_character_hint(named);
                    (
                        code::INHERITDOC_UNDECLARED,
                        format!("`@inheritdoc` names `{named}`, which is not declared.{hint}"),
                    )
                }
            }
        };
        self.error(Phase::ResolveNames, code, message);
        None
    }

    /// Records that the comment inherits from `base`, if the declaration overrides a function of
    /// it.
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
            self.error(
                Phase::DocstringInheritance,
                code::INHERITDOC_OVERRIDES_NOTHING,
                format!("This overrides nothing in `{named}`."),
            );
        }
    }
}

/// A sentence to append to a message about `word`, if the word contains a character that looks like
/// a space but does not separate words. Otherwise it is empty.
fn invisible_character_hint(word: &str) -> String {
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
