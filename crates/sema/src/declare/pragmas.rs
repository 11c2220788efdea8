//! Checks the pragmas of a file. The parser has already checked the range of `pragma solidity`.

use ferrosol_source::{ErrorCode, Phase, Span, code};
use ferrosol_syntax::ast::{Item, Pragma, SourceUnit};
use ferrosol_target::Release;

use crate::report::Reporter;

/// The first release that warns of `pragma abicoder v1`.
const WARNS_OF_CODER_V1: Release = Release(31);
/// The first release that warns of `pragma experimental ABIEncoderV2`.
const WARNS_OF_EXPERIMENTAL_CODER_V2: Release = Release(35);

#[derive(Clone, Copy, PartialEq, Eq)]
enum AbiCoder {
    V1,
    V2,
}

/// What the pragmas of a file have said so far. Diagnostics go to the span in `report.subject`.
struct PragmaChecker<'r, 'a> {
    release: Release,
    report: &'r mut Reporter,
    has_version: bool,
    abi_coder: Option<AbiCoder>,
    experimental_features: Vec<&'a str>,
}

/// Checks all pragmas of `unit`, and returns whether they select ABI coder v1.
pub(super) fn check(unit: &SourceUnit, release: Release, report: &mut Reporter) -> bool {
    let mut checker = PragmaChecker {
        release,
        report,
        has_version: false,
        abi_coder: None,
        experimental_features: Vec::new(),
    };
    for item in unit.items {
        if let Item::Pragma(pragma) = item {
            checker.check_pragma(pragma);
        }
    }

    if !checker.has_version {
        let message =
            format!("The file names no compiler version. Add `pragma solidity ^{release};`.");
        let span = Span::whole_file(unit.span.file);
        checker.report.subject = unit.span;
        checker
            .report
            .warning(code::MISSING_VERSION_PRAGMA, span, message)
            .during(Phase::SyntaxCheck);
    }
    checker.abi_coder == Some(AbiCoder::V1)
}

impl<'a> PragmaChecker<'_, 'a> {
    fn check_pragma(&mut self, pragma: &Pragma<'a>) {
        self.report.subject = pragma.span;
        if !pragma.is_named {
            let message = "A pragma starts with a name, such as `solidity`.";
            self.error(code::PRAGMA_WITHOUT_NAME, message);
            return;
        }
        match pragma.tokens {
            ["solidity", ..] => self.has_version = true,
            ["abicoder", "v1"] => self.select_abi_coder(AbiCoder::V1),
            ["abicoder", "v2"] => self.select_abi_coder(AbiCoder::V2),
            ["abicoder", ..] => {
                let message = "Write `pragma abicoder v1` or `pragma abicoder v2`.";
                self.error(code::INVALID_ABI_CODER, message);
            }
            ["experimental"] => {
                let message = "Name the experimental feature.";
                self.error(code::EXPERIMENTAL_FEATURE_MISSING, message);
            }
            ["experimental", feature] => self.enable_experimental_feature(feature),
            ["experimental", ..] => {
                let message = "Name one experimental feature in each pragma.";
                self.error(code::MULTIPLE_EXPERIMENTAL_FEATURES, message);
            }
            _ => self.error(code::UNKNOWN_PRAGMA, "There is no such pragma."),
        }
    }

    fn select_abi_coder(&mut self, coder: AbiCoder) {
        if coder == AbiCoder::V1 && self.release >= WARNS_OF_CODER_V1 {
            let message = "ABI coder v1 is deprecated. Remove this pragma.";
            self.warn(code::ABI_CODER_V1_DEPRECATED, message);
        }
        if self.abi_coder.is_some() {
            let message = "The file has chosen its ABI coder already.";
            self.error(code::ABI_CODER_CHOSEN_TWICE, message);
        }
        self.abi_coder = Some(coder);
    }

    fn enable_experimental_feature(&mut self, feature: &'a str) {
        match feature {
            "" => {
                let message = "The name of the experimental feature is empty.";
                self.error(code::EXPERIMENTAL_FEATURE_EMPTY, message);
            }
            _ if self.experimental_features.contains(&feature) => {
                let message = "This feature is already on.";
                self.error(code::EXPERIMENTAL_FEATURE_REPEATED, message);
            }
            "ABIEncoderV2" => {
                self.experimental_features.push(feature);
                self.select_experimental_coder_v2();
            }
            "SMTChecker" | "__testOnlyAnalysis" | "next" => {
                self.experimental_features.push(feature)
            }
            "__test" => {
                let message = "This feature needs the `experimental` setting.";
                self.error(code::EXPERIMENTAL_SETTING_REQUIRED, message);
            }
            _ => {
                let message = "There is no such experimental feature.";
                self.error(code::UNKNOWN_EXPERIMENTAL_FEATURE, message);
            }
        }
    }

    /// Applies the old spelling of `pragma abicoder v2`, which may follow the new one.
    fn select_experimental_coder_v2(&mut self) {
        if self.release >= WARNS_OF_EXPERIMENTAL_CODER_V2 {
            let message = "ABI coder v2 is the default. Remove this pragma.";
            self.warn(code::ABI_ENCODER_V2_IS_DEFAULT, message);
        }
        if self.abi_coder == Some(AbiCoder::V1) {
            let message = "The file has chosen ABI coder v1 already.";
            self.error(code::ABI_ENCODER_V2_AFTER_V1, message);
        } else {
            self.abi_coder = Some(AbiCoder::V2);
        }
    }

    fn error(&mut self, code: ErrorCode, message: &str) {
        self.report.syntax_error(code, self.report.subject, message);
    }

    fn warn(&mut self, code: ErrorCode, message: &str) {
        self.report
            .warning(code, self.report.subject, message)
            .during(Phase::SyntaxCheck);
    }
}
