//! Checks a file's pragmas. The parser has already matched the version.

use ferrosol_source::{Phase, Span};
use ferrosol_syntax::ast::{Item, SourceUnit};
use ferrosol_target::Release;

use crate::report::Reporter;

/// Gives whether the file asks for ABI coder v1.
pub(super) fn check(unit: &SourceUnit, release: Release, report: &mut Reporter) -> bool {
    let mut coder_v1 = None;
    let mut experiments = Vec::new();
    let mut has_version = false;
    for item in unit.items {
        let Item::Pragma(pragma) = item else { continue };
        let span = pragma.span;
        report.subject = span;
        let (code, message) = match pragma.tokens {
            _ if !pragma.is_named => (5226, "A pragma starts with a name, such as `solidity`."),
            ["solidity", ..] => {
                has_version = true;
                continue;
            }
            ["abicoder", version @ ("v1" | "v2")] => {
                let is_repeated = coder_v1.is_some();
                coder_v1 = Some(*version == "v1");
                if *version == "v1" && release >= Release(31) {
                    report
                        .warning(9511, span, "ABI coder v1 is deprecated. Remove this pragma.")
                        .during(Phase::SyntaxCheck);
                }
                if !is_repeated {
                    continue;
                }
                (3845, "The file has chosen its ABI coder already.")
            }
            ["abicoder", ..] => (2745, "Write `pragma abicoder v1` or `pragma abicoder v2`."),
            ["experimental"] => (9679, "Name the experimental feature."),
            ["experimental", ""] => (3250, "The name of the experimental feature is empty."),
            ["experimental", feature] if experiments.contains(feature) => (1231, "This feature is already on."),
            ["experimental", feature @ "ABIEncoderV2"] => {
                experiments.push(feature);
                if release >= Release(35) {
                    report
                        .warning(8506, span, "ABI coder v2 is the default. Remove this pragma.")
                        .during(Phase::SyntaxCheck);
                }
                if *coder_v1.get_or_insert(false) {
                    (8273, "The file has chosen ABI coder v1 already.")
                } else {
                    continue;
                }
            }
            ["experimental", feature @ ("SMTChecker" | "__testOnlyAnalysis" | "next")] => {
                experiments.push(feature);
                continue;
            }
            ["experimental", "__test"] => (2816, "This feature needs the `experimental` setting."),
            ["experimental", _] => (8491, "There is no such experimental feature."),
            ["experimental", ..] => (6022, "Name one experimental feature in each pragma."),
            _ => (4936, "There is no such pragma."),
        };
        report.syntax_error(code, span, message);
    }
    if !has_version {
        report.subject = unit.span;
        let message = format!("The file names no compiler version. Add `pragma solidity ^{release};`.");
        report.warning(3420, Span::whole_file(unit.span.file), message).during(Phase::SyntaxCheck);
    }
    coder_v1 == Some(true)
}
