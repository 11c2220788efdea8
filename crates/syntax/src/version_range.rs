//! The version ranges of `pragma solidity`.
//!
//! A range looks like one of npm's, but it arrives as Solidity tokens, in which `0.8.1` is the two
//! numbers `0.8` and `.1`. A version is therefore read character by character across tokens. Only
//! the digits of one number must lie in one token.
//!
//! ```text
//! range       = alternative ("||" alternative)*
//! alternative = comparator "-" comparator | comparator+
//! comparator  = ("^" | "~" | "<" | "<=" | ">" | ">=" | "=")? level ("." level ("." level)?)?
//! level       = number | "x" | "X" | "*"
//! ```

use std::cmp::Ordering;

use ferrosol_target::Release;

/// The number of levels in a full version: major, minor and patch.
const MAX_LEVELS: usize = 3;

type Version = [u32; MAX_LEVELS];

/// A set of compiler versions.
pub(crate) struct VersionRange {
    /// A version is in the range if it satisfies every comparator of at least one alternative.
    alternatives: Vec<Vec<Comparator>>,
}

/// One condition on a version, such as `>=0.8.4`.
struct Comparator {
    operator: RangeOperator,
    /// Between one and three levels, the major version first.
    levels: Vec<VersionLevel>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum VersionLevel {
    Number(u32),
    Wildcard,
}

#[derive(Clone, Copy)]
enum RangeOperator {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `^`: this version or a later one of the same major version. If the major version is zero,
    /// the minor version must be the same too.
    Caret,
    /// `~`: this version or a later one of the same major and minor version.
    Tilde,
}

impl VersionRange {
    /// Parses the tokens after `pragma solidity`. Returns `None` if they are not a range.
    pub(crate) fn parse(tokens: &[&str]) -> Option<VersionRange> {
        let mut alternatives = Vec::new();
        for tokens in tokens.split(|&token| token == "||") {
            alternatives.push(RangeReader { tokens, offset: 0 }.read_alternative()?);
        }
        Some(VersionRange { alternatives })
    }

    /// Whether `release` is in the range.
    pub(crate) fn allows(&self, release: Release) -> bool {
        let version = [0, 8, release.0.into()];
        let accepts = |comparator: &Comparator| comparator.accepts(version);
        self.alternatives
            .iter()
            .any(|comparators| comparators.iter().all(accepts))
    }

    /// The newest release in the range that ferrosol can stand in for.
    pub(crate) fn newest_release(&self) -> Option<Release> {
        (0..=Release::LATEST.0)
            .rev()
            .map(Release)
            .find(|&release| self.allows(release))
    }
}

impl Comparator {
    fn accepts(&self, version: Version) -> bool {
        let order = self.compare(&version);
        match self.operator {
            RangeOperator::Equal => order.is_eq(),
            RangeOperator::Less => order.is_lt(),
            RangeOperator::LessOrEqual => order.is_le(),
            RangeOperator::Greater => order.is_gt(),
            RangeOperator::GreaterOrEqual => order.is_ge(),
            RangeOperator::Caret if self.levels[0] != VersionLevel::Number(0) => {
                order.is_ge() && self.compare(&version[..1]).is_le()
            }
            RangeOperator::Caret | RangeOperator::Tilde => {
                order.is_ge() && self.compare(&version[..2]).is_le()
            }
        }
    }

    /// Orders the leading levels of a version against this comparator's. A level that is a wildcard
    /// or is left out equals every number.
    fn compare(&self, version: &[u32]) -> Ordering {
        for (actual, level) in version.iter().zip(&self.levels) {
            if let VersionLevel::Number(wanted) = level
                && actual != wanted
            {
                return actual.cmp(wanted);
            }
        }
        Ordering::Equal
    }
}

/// A cursor over the characters of the tokens of one alternative.
struct RangeReader<'t> {
    /// The tokens that have not been read to their end.
    tokens: &'t [&'t str],
    /// How many bytes of the first token have been read.
    offset: usize,
}

impl RangeReader<'_> {
    fn read_alternative(mut self) -> Option<Vec<Comparator>> {
        let first = self.read_comparator()?;
        if self.tokens.first() == Some(&"-") {
            self.next_token();
            return self.read_hyphen_range(first);
        }

        let mut comparators = vec![first];
        while !self.tokens.is_empty() {
            comparators.push(self.read_comparator()?);
        }
        Some(comparators)
    }

    /// Reads the rest of `lower - upper`. Like solc, it ignores an operator before either bound.
    fn read_hyphen_range(mut self, mut lower: Comparator) -> Option<Vec<Comparator>> {
        let mut upper = self.read_comparator()?;
        if !self.tokens.is_empty() {
            return None;
        }
        lower.operator = RangeOperator::GreaterOrEqual;
        upper.operator = RangeOperator::LessOrEqual;
        Some(vec![lower, upper])
    }

    fn read_comparator(&mut self) -> Option<Comparator> {
        let operator = self.read_operator().unwrap_or(RangeOperator::Equal);
        let mut levels = Vec::new();
        while levels.len() < MAX_LEVELS {
            levels.push(self.read_level()?);
            if !self.rest_of_token().starts_with('.') {
                break;
            }
            self.skip(1);
        }
        Some(Comparator { operator, levels })
    }

    fn read_operator(&mut self) -> Option<RangeOperator> {
        let operator = match *self.tokens.first()? {
            "^" => RangeOperator::Caret,
            "~" => RangeOperator::Tilde,
            "<" => RangeOperator::Less,
            "<=" => RangeOperator::LessOrEqual,
            ">" => RangeOperator::Greater,
            ">=" => RangeOperator::GreaterOrEqual,
            "=" => RangeOperator::Equal,
            _ => return None,
        };
        self.next_token();
        Some(operator)
    }

    fn read_level(&mut self) -> Option<VersionLevel> {
        let rest = self.rest_of_token();
        let (length, level) = match rest.bytes().next()? {
            b'x' | b'X' | b'*' => (1, VersionLevel::Wildcard),
            // A zero is a whole level, even if more digits follow it.
            b'0' => (1, VersionLevel::Number(0)),
            _ => {
                let length = rest.bytes().take_while(u8::is_ascii_digit).count();
                (length, VersionLevel::Number(rest[..length].parse().ok()?))
            }
        };
        self.skip(length);
        Some(level)
    }

    fn rest_of_token(&self) -> &str {
        match self.tokens.first() {
            Some(token) => &token[self.offset..],
            None => "",
        }
    }

    fn skip(&mut self, length: usize) {
        self.offset += length;
        if self.rest_of_token().is_empty() {
            self.next_token();
        }
    }

    fn next_token(&mut self) {
        self.tokens = &self.tokens[1..];
        self.offset = 0;
    }
}

/// Whether a range is malformed, and whether it contains 0.8.39, are the answers of solc 0.8.39.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::{Grammar, Lexer};
    use crate::token::TokenKind;

    fn parse(text: &str) -> Option<VersionRange> {
        let mut lexer = Lexer::new(text, Grammar::Solidity);
        let tokens: Vec<&str> = std::iter::repeat_with(|| lexer.next_token())
            .take_while(|token| token.kind != TokenKind::End)
            .map(|token| text[token.start as usize..token.end as usize].trim_matches('"'))
            .collect();
        VersionRange::parse(&tokens)
    }

    #[track_caller]
    fn check(matching: &[&str], excluding: &[&str]) {
        let allows = |text| parse(text).map(|range| range.allows(Release(39)));
        for text in matching {
            assert_eq!(allows(text), Some(true), "{text}");
        }
        for text in excluding {
            assert_eq!(allows(text), Some(false), "{text}");
        }
    }

    #[test]
    fn wildcards_and_missing_levels_match_every_number() {
        check(&["0.8.39", "=0.8.39", "0.8", "0"], &["0.8.38", "1"]);
        check(&["*", "0.8.x", "0.X.*", "x.8.39"], &["0.7.x", ">*"]);
    }

    #[test]
    fn caret_and_tilde_fix_the_leading_levels() {
        check(&["^0.8.0", "^0.8.39"], &["^0.8.40", "^0.7.0"]);
        check(&["^0.8", "^0"], &["^0.0", "^1"]);
        check(&["~0.8.1", "~0.8", "~0"], &["~0.8.40", "~0.7"]);
    }

    #[test]
    fn comparisons_use_only_the_written_levels() {
        check(&[">0.7", ">0.8.38", ">=0.8.39"], &[">0.8", ">0.8.39"]);
        check(&["<=0.8", "<0.9"], &["<0.8.39", "<0.8"]);
    }

    #[test]
    fn comparators_intersect_and_alternatives_unite() {
        check(&[">=0.8.4 <0.9.0"], &[">=0.8.4 <0.8.20"]);
        check(&["^0.7.0 || ^0.8.0"], &["0.6 || 0.7"]);
    }

    #[test]
    fn a_hyphen_range_includes_its_bounds_and_ignores_operators() {
        check(&["0.8.0 - 0.8.39", "0.7 - 0.8"], &["0.8.0 - 0.8.38"]);
        check(&[">0.8.39 - <0.8.39"], &[]);
    }

    #[test]
    fn a_version_may_span_tokens_but_a_number_may_not() {
        check(&["0 . 8 . 39", "\"0.8.39\""], &["0.8.3 9"]);
    }

    #[test]
    fn malformed_ranges_are_rejected() {
        let incomplete = ["", "^", "0.8.", "0.8.0 ||", "|| 0.8.39", "0.8.0 -"];
        let not_versions = ["abc", "v0.8.39", "0.8.39-nightly", "0.8.4294967296"];
        for text in incomplete.into_iter().chain(not_versions) {
            assert!(parse(text).is_none(), "{text}");
        }
        assert!(parse("0.8.0 - 0.9.0 0.8.39").is_none());
    }

    #[test]
    fn the_newest_release_is_the_upper_end_of_the_range() {
        let newest = |text| parse(text).unwrap().newest_release();
        assert_eq!(newest(">=0.8.4 <0.8.20"), Some(Release(19)));
        assert_eq!(newest("^0.7.0"), None);
    }
}
