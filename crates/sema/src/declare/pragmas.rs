//! Checks a file's pragmas. The parser has already matched the version.

use ferrosol_source::{Phase, Span, code};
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
            _ if !pragma.is_named => (
                code::PRAGMA_WITHOUT_NAME,
                "A pragma starts with a name, such as `solidity`.",
            ),
            ["solidity", ..] => {
                has_version = true;
                continue;
            }
            ["abicoder", version @ ("v1" | "v2")] => {
                let is_repeated = coder_v1.is_some();
                coder_v1 = Some(*version == "v1");
                if *version == "v1" && release >= Release(31) {
                    report
                        .warning(
                            code::ABI_CODER_V1_DEPRECATED,
                            span,
                            "ABI coder v1 is deprecated. Remove this pragma.",
                        )
                        .during(Phase::SyntaxCheck);
                }
                if !is_repeated {
                    continue;
                }
                (
                    code::ABI_CODER_CHOSEN_TWICE,
                    "The file has chosen its ABI coder already.",
                )
            }
            ["abicoder", ..] => (
                code::INVALID_ABI_CODER,
                "Write `pragma abicoder v1` or `pragma abicoder v2`.",
            ),
            ["experimental"] => (
                code::EXPERIMENTAL_FEATURE_MISSING,
                "Name the experimental feature.",
            ),
            ["experimental", ""] => (
                code::EXPERIMENTAL_FEATURE_EMPTY,
                "The name of the experimental feature is empty.",
            ),
            ["experimental", feature] if experiments.contains(feature) => (
                code::EXPERIMENTAL_FEATURE_REPEATED,
                "This feature is already on.",
            ),
            ["experimental", feature @ "ABIEncoderV2"] => {
                experiments.push(feature);
                if release >= Release(35) {
                    report
                        .warning(
                            code::ABI_ENCODER_V2_IS_DEFAULT,
                            span,
                            "ABI coder v2 is the default. Remove this pragma.",
                        )
                        .during(Phase::SyntaxCheck);
                }
                if *coder_v1.get_or_insert(false) {
                    (
                        code::ABI_ENCODER_V2_AFTER_V1,
                        "The file has chosen ABI coder v1 already.",
                    )
                } else {
                    continue;
                }
            }
            [
                "experimental",
                feature @ ("SMTChecker" | "__testOnlyAnalysis" | "next"),
            ] => {
                experiments.push(feature);
                continue;
            }
            ["experimental", "__test"] => (
                code::EXPERIMENTAL_SETTING_REQUIRED,
                "This feature needs the `experimental` setting.",
            ),
            ["experimental", _] => (
                code::UNKNOWN_EXPERIMENTAL_FEATURE,
                "There is no such experimental feature.",
            ),
            ["experimental", ..] => (
                code::MULTIPLE_EXPERIMENTAL_FEATURES,
                "Name one experimental feature in each pragma.",
            ),
            _ => (code::UNKNOWN_PRAGMA, "There is no such pragma."),
        };
        report.syntax_error(code, span, message);
    }
    if !has_version {
        report.subject = unit.span;
        let message =
            format!("The file names no compiler version. Add `pragma solidity ^{release};`.");
        report
            .warning(
                code::MISSING_VERSION_PRAGMA,
                Span::whole_file(unit.span.file),
                message,
            )
            .during(Phase::SyntaxCheck);
    }
    coder_v1 == Some(true)
}
