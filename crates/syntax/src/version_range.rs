//! The ranges of `pragma solidity`.
//!
//! They look like npm's, but arrive as Solidity tokens, in which `0.8.1` is `0.8` and `.1`. So versions
//! are read by character across tokens, and only a number must not span two.

use std::cmp::Ordering;

use ferrosol_target::Release;

/// Alternatives, each a list of conditions that must all hold.
pub(crate) struct VersionRange(Vec<Vec<Condition>>);

struct Condition {
    relation: Relation,
    /// Up to three levels. `None` is a wildcard.
    levels: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
enum Relation {
    Compare(fn(Ordering) -> bool),
    Caret,
    Tilde,
}

impl VersionRange {
    pub(crate) fn parse(tokens: &[&str]) -> Option<VersionRange> {
        let alternatives = tokens
            .split(|&token| token == "||")
            .map(|tokens| Reader { tokens, offset: 0 }.conditions());
        alternatives.collect::<Option<_>>().map(VersionRange)
    }

    pub(crate) fn allows(&self, release: Release) -> bool {
        let version = [0, 8, release.0.into()];
        self.0
            .iter()
            .any(|conditions| conditions.iter().all(|condition| condition.holds(version)))
    }

    /// The newest release in the range that ferrosol can stand in for.
    pub(crate) fn newest_release(&self) -> Option<Release> {
        (0..=Release::LATEST.0)
            .rev()
            .map(Release)
            .find(|&release| self.allows(release))
    }
}

impl Condition {
    fn holds(&self, version: [u32; 3]) -> bool {
        let order = |depth: usize| {
            let mut levels = version.iter().zip(&self.levels).take(depth);
            let difference = levels
                .find_map(|(&have, &want)| Some(have.cmp(&want?)).filter(|order| order.is_ne()));
            difference.unwrap_or(Ordering::Equal)
        };
        let fixed_depth = match self.relation {
            Relation::Compare(accepts) => return accepts(order(3)),
            Relation::Caret if self.levels[0] != Some(0) => 1,
            Relation::Caret | Relation::Tilde => 2,
        };
        order(3).is_ge() && order(fixed_depth).is_le()
    }
}

struct Reader<'t> {
    tokens: &'t [&'t str],
    /// How much of the first token has been read.
    offset: usize,
}

impl Reader<'_> {
    fn conditions(mut self) -> Option<Vec<Condition>> {
        let mut conditions = vec![self.condition()?];
        if self.tokens.first() == Some(&"-") {
            self.next_token();
            conditions[0].relation = Relation::Compare(Ordering::is_ge);
            conditions.push(Condition {
                relation: Relation::Compare(Ordering::is_le),
                ..self.condition()?
            });
            return self.tokens.is_empty().then_some(conditions);
        }
        while !self.tokens.is_empty() {
            conditions.push(self.condition()?);
        }
        Some(conditions)
    }

    fn condition(&mut self) -> Option<Condition> {
        let written = match *self.tokens.first()? {
            "^" => Some(Relation::Caret),
            "~" => Some(Relation::Tilde),
            "<" => Some(Relation::Compare(Ordering::is_lt)),
            "<=" => Some(Relation::Compare(Ordering::is_le)),
            ">" => Some(Relation::Compare(Ordering::is_gt)),
            ">=" => Some(Relation::Compare(Ordering::is_ge)),
            "=" => Some(Relation::Compare(Ordering::is_eq)),
            _ => None,
        };
        if written.is_some() {
            self.next_token();
        }
        let mut levels = Vec::new();
        while levels.len() < 3 {
            levels.push(self.level()?);
            if !self.rest().starts_with('.') {
                break;
            }
            self.skip(1);
        }
        Some(Condition {
            relation: written.unwrap_or(Relation::Compare(Ordering::is_eq)),
            levels,
        })
    }

    fn level(&mut self) -> Option<Option<u32>> {
        let rest = self.rest();
        let (length, level) = match rest.bytes().next()? {
            b'x' | b'X' | b'*' => (1, None),
            b'0' => (1, Some(0)),
            _ => {
                let length = rest.bytes().take_while(u8::is_ascii_digit).count();
                (length, Some(rest[..length].parse().ok()?))
            }
        };
        self.skip(length);
        Some(level)
    }

    fn rest(&self) -> &str {
        self.tokens
            .first()
            .map_or("", |token| &token[self.offset..])
    }

    fn skip(&mut self, length: usize) {
        self.offset += length;
        if self.rest().is_empty() {
            self.next_token();
        }
    }

    fn next_token(&mut self) {
        self.tokens = &self.tokens[1..];
        self.offset = 0;
    }
}
