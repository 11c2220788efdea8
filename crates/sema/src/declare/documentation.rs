//! Checks that each NatSpec comment has only the tags that suit its declaration, and names what exists.

use ferrosol_source::{ErrorType, Phase};
use ferrosol_syntax::ast::{Doc, FunctionKind, Ident, Variable, Visibility};
use ferrosol_syntax::natspec::{self, Tag};

use crate::Context;
use crate::declare::getter_signature;
use crate::hir::Scope;
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;

const OF_CONTRACTS: &[&str] = &["title", "author", "notice", "dev"];
const OF_FUNCTIONS: &[&str] = &["notice", "dev", "param", "return", "inheritdoc"];
const OF_OTHER_CALLABLES: &[&str] = &["notice", "dev", "param"];

struct Subject<'s, 'a> {
    doc: Option<Doc<'a>>,
    allowed: &'static [&'static str],
    parameters: &'a [Variable<'a>],
    siblings: Siblings<'a>,
    /// The name of each result.
    results: &'s dyn Fn() -> Vec<&'a str>,
    /// The scope, name and parameters of something that can override.
    overrider: Option<(Scope, &'a str, &'a [Ty<'a>])>,
}

pub(crate) fn check<'a>(context: Context<'_, 'a>, report: &mut Reporter) {
    let declarations = context.declarations;
    let plain = |doc, allowed, parameters| Subject {
        doc,
        allowed,
        parameters,
        siblings: Siblings::NONE,
        results: &Vec::new,
        overrider: None,
    };
    let events = declarations.events.iter().map(|it| (it.syntax.doc, it.syntax.parameters));
    let logged = events.chain(declarations.errors.iter().map(|it| (it.syntax.doc, it.syntax.parameters)));
    declarations.contracts.iter().for_each(|it| comment(context, &plain(it.syntax.doc, OF_CONTRACTS, &[]), report));
    logged
        .for_each(|(doc, parameters)| comment(context, &plain(doc, OF_OTHER_CALLABLES, parameters.variables), report));
    for function in &declarations.functions {
        let allowed = match function.kind {
            FunctionKind::Constructor => OF_OTHER_CALLABLES,
            FunctionKind::Modifier => &["notice", "dev", "param", "inheritdoc"],
            _ => OF_FUNCTIONS,
        };
        let results = || function.syntax.returns.variables.iter().map(Variable::name_text).collect();
        let overrider = Some((function.scope, function.name, function.parameters));
        comment(
            context,
            &Subject {
                siblings: Siblings::of_function(function.syntax),
                results: &results,
                overrider,
                ..plain(function.syntax.doc, allowed, function.syntax.parameters.variables)
            },
            report,
        );
    }
    for (id, variable) in declarations.variables.iter_enumerated().filter(|(_, it)| it.syntax.doc.is_some()) {
        let allowed: &[&str] = match (variable.scope.contract, variable.visibility) {
            (None, _) => &["dev"],
            (_, Visibility::Public) => &["notice", "dev", "return", "inheritdoc"],
            _ => &["notice", "dev", "inheritdoc"],
        };
        let overrider = Some((variable.scope, variable.name, getter_signature(declarations, id).0));
        comment(
            context,
            &Subject {
                results: &|| declarations.getter_result_names(id),
                overrider,
                ..plain(variable.syntax.doc, allowed, &[])
            },
            report,
        );
    }
}

fn comment<'a>(context: Context<'_, 'a>, subject: &Subject<'_, 'a>, report: &mut Reporter) {
    let Some(doc) = subject.doc.filter(|doc| doc.text.contains('@') || !subject.allowed.contains(&"notice")) else {
        return;
    };
    report.subject = doc.span;
    let tags = natspec::tags(doc.text);
    let mut fault = |phase, code, message: String| {
        _ = report.add(ErrorType::DocstringParsing, code, doc.span, message).during(phase)
    };
    let mut results = 0..;
    for Tag { name, parameter, text } in &tags {
        let is_custom_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        };
        match (*name, name.strip_prefix("custom:")) {
            ("custom" | "custom:", _) => {
                fault(Phase::DocstringTags, 6564, "A custom tag has a name, as in `@custom:mine`.".to_owned())
            }
            (_, Some(custom)) if !is_custom_name(custom) => {
                fault(Phase::DocstringTags, 2968, format!("`@{name}` may have only small letters and hyphens."))
            }
            (_, Some(_)) => {}
            _ if !subject.allowed.contains(name) => {
                fault(Phase::DocstringTags, 6546, format!("`@{name}` does not suit this declaration."))
            }
            ("param", _) if parameter.is_empty() && text.is_empty() => {
                fault(Phase::DocstringTags, 3335, "`@param` names no parameter.".to_owned())
            }
            ("param", _)
                if !subject.parameters.iter().any(|it| it.name_text() == *parameter)
                    && !(subject.results)().contains(parameter) =>
            {
                fault(Phase::DocstringTags, 3881, format!("There is no parameter `{parameter}`."));
            }
            ("return", _) => match results.next().and_then(|index| (subject.results)().get(index).copied()) {
                None => fault(Phase::DocstringReturns, 2604, "There are more `@return` tags than results.".to_owned()),
                Some(result) if !result.is_empty() && text.split([' ', '\t']).next() != Some(result) => {
                    fault(
                        Phase::DocstringReturns,
                        5856,
                        format!("Start this `@return` with the name of its result, `{result}`."),
                    );
                }
                Some(_) => {}
            },
            _ => {}
        }
    }
    let mut sources = tags.iter().filter(|tag| tag.name == "inheritdoc");
    let (Some(source), Some((scope, name, parameters))) = (sources.next(), subject.overrider) else { return };
    let path: Vec<Ident> = source.text.split('.').map(|text| Ident { text, span: doc.span }).collect();
    match context.names.path_among(context.declarations, scope, subject.siblings, &path) {
        _ if sources.next().is_some() => fault(Phase::ResolveNames, 5142, "Give `@inheritdoc` only once.".to_owned()),
        _ if source.text.is_empty() => {
            fault(Phase::ResolveNames, 1933, "`@inheritdoc` names a base contract.".to_owned())
        }
        None => {
            fault(Phase::ResolveNames, 9397, format!("`@inheritdoc` names `{}`, which is not declared.", source.text))
        }
        Some(Symbol::Contract(base)) => {
            let mut overridden = scope
                .contract
                .into_iter()
                .flat_map(|contract| context.declarations.overridden(contract, name, parameters));
            if !overridden.any(|id| context.declarations.functions[id].scope.contract == Some(base)) {
                fault(Phase::DocstringInheritance, 4682, format!("This overrides nothing in `{}`.", source.text));
            }
        }
        Some(_) => {
            fault(Phase::ResolveNames, 1430, format!("`@inheritdoc` names `{}`, which is not a contract.", source.text))
        }
    }
}
