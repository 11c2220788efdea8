//! Shrinks a failing program as text, so that one reducer serves both languages.
//!
//! It drops lines and blocks, takes blocks apart, and puts an operand in the place of its expression.
//! A change that spoils the program does not fail in the same way, and is taken back.

use std::ops::Range;

use anyhow::Result;

/// Ends a line that may be dropped only with the block around it.
pub(super) const KEEP: &str = "// Keeps the behaviour specified.";

/// The smallest part of a program that may change.
#[derive(Clone, Copy)]
pub(super) enum Grain {
    Lines,
    Operands,
}

/// Gives the texts to try in place of a source, with a change at the given position.
type Changes = fn(&str, usize) -> Vec<String>;

pub(super) fn reduce(
    mut source: String,
    grain: Grain,
    mut still_fails: impl FnMut(&str) -> Result<bool>,
) -> Result<String> {
    let kinds: &[Changes] = match grain {
        Grain::Lines => &[without_lines],
        Grain::Operands => &[without_lines, without_operator],
    };
    let mut level = 0;
    while let Some(changes) = kinds.get(level) {
        let length = source.len();
        let mut position = 0;
        'positions: while position < source.len() {
            for changed in changes(&source, position) {
                if still_fails(&changed)? {
                    source = changed;
                    continue 'positions;
                }
            }
            position += 1;
        }
        level = if source.len() < length { 0 } else { level + 1 };
    }
    Ok(source)
}

/// The lines that start at `start`: a single one, or a block up to the line that closes it.
fn without_lines(source: &str, start: usize) -> Vec<String> {
    if start > 0 && source.as_bytes()[start - 1] != b'\n' {
        return Vec::new();
    }
    let mut lines = Vec::new();
    let mut depth = 0;
    for line in source[start..].split_inclusive('\n') {
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        lines.push(line);
        if depth <= 0 {
            break;
        }
    }
    if matches!(lines[..], [line] if line.contains(KEEP)) {
        return Vec::new();
    }
    let whole = start..start + lines.concat().len();
    let inner = lines
        .get(1..lines.len() - 1)
        .filter(|inner| !inner.is_empty())
        .map(<[&str]>::concat);
    std::iter::once(String::new())
        .chain(inner)
        .filter(|_| depth == 0)
        .map(|text| replaced(source, whole.clone(), &text))
        .collect()
}

/// The call or the parentheses that open at `open`, replaced by a number or by one of the operands.
fn without_operator(source: &str, open: usize) -> Vec<String> {
    let Some(whole) = (source.as_bytes()[open] == b'(')
        .then(|| group(source, open))
        .flatten()
    else {
        return Vec::new();
    };
    let mut operands = vec!["1"];
    let mut next = open + 1;
    while let Some(inner) = source[next..whole.end]
        .find('(')
        .and_then(|offset| group(source, next + offset))
    {
        next = inner.end;
        operands.push(&source[inner]);
    }
    operands
        .into_iter()
        .filter(|operand| operand.len() < whole.len())
        .map(|operand| replaced(source, whole.clone(), operand))
        .collect()
}

/// From the name before a parenthesis to the one that closes it.
fn group(source: &str, open: usize) -> Option<Range<usize>> {
    let mut depth = 0;
    let close = source[open..].find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some(
        source[..open]
            .trim_end_matches(|c: char| c.is_alphanumeric() || c == '.')
            .len()..open + close + 1,
    )
}

fn replaced(source: &str, range: Range<usize>, text: &str) -> String {
    [&source[..range.start], text, &source[range.end..]].concat()
}

#[test]
fn keeps_only_what_the_failure_needs() {
    let source = "a := 1\nif b {\n    c := add(mul(2, fault(x)), 3)\n    d := 4\n}\ne := 5\n";
    let reduced = reduce(source.to_owned(), Grain::Operands, |source| {
        Ok(source.contains("fault(x)"))
    })
    .unwrap();
    assert_eq!(reduced.trim(), "c := fault(x)");
}
