//! Shrinks a failing program, in the manner of delta debugging.
//!
//! The reducer works on text, so that it serves both Solidity and Yul. It tries a small edit at
//! each position in turn, and keeps the edit if the program still fails in the same way. It need
//! not know which edits are valid, since an invalid program fails in another way. It stops when no
//! edit helps. If the failure needs `bug(x)`, the edits are:
//!
//! ```text
//! a := 1                                   1. drop the line `a := 1`
//! if b {                                   2. replace the `if` block by its body
//!     c := add(mul(2, bug(x)), 3)          3. replace `add(…)` by `mul(…)`, and that by `bug(x)`
//! }
//! ```

use std::ops::Range;

use anyhow::Result;

/// A generator ends a line with this if the line may be dropped only with the block around it.
pub(super) const KEEP: &str = "// Keeps the behaviour specified.";

/// The smallest part of a program that the reducer may change.
#[derive(Clone, Copy)]
pub(super) enum Granularity {
    Lines,
    Operands,
}

/// Returns the smaller programs that one kind of edit makes of a source, at a byte offset.
type Edit = fn(&str, usize) -> Vec<String>;

/// Shrinks `source` for as long as `still_fails` accepts a smaller program.
pub(super) fn reduce(
    mut source: String,
    granularity: Granularity,
    mut still_fails: impl FnMut(&str) -> Result<bool>,
) -> Result<String> {
    let edits: &[Edit] = match granularity {
        Granularity::Lines => &[remove_lines],
        Granularity::Operands => &[remove_lines, remove_operator],
    };
    // The coarser edits come first. After any progress, they get another chance.
    let mut next_edit = 0;
    while let Some(&edit) = edits.get(next_edit) {
        let old_length = source.len();
        source = apply_everywhere(source, edit, &mut still_fails)?;
        if source.len() < old_length {
            next_edit = 0;
        } else {
            next_edit += 1;
        }
    }
    Ok(source)
}

/// Tries an edit at each position. After a success, it tries the same position again.
fn apply_everywhere(
    mut source: String,
    edit: Edit,
    still_fails: &mut impl FnMut(&str) -> Result<bool>,
) -> Result<String> {
    let mut position = 0;
    'positions: while position < source.len() {
        for candidate in edit(&source, position) {
            if still_fails(&candidate)? {
                source = candidate;
                continue 'positions;
            }
        }
        position += 1;
    }
    Ok(source)
}

/// Removes the line that begins at `start`. If that line opens a block, removes the whole block, or
/// else only its first and last lines.
fn remove_lines(source: &str, start: usize) -> Vec<String> {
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
    if depth != 0 || matches!(lines[..], [line] if line.contains(KEEP)) {
        return Vec::new();
    }

    let whole = start..start + lines.concat().len();
    let mut candidates = vec![replace(source, whole.clone(), "")];
    if let [_, body @ .., _] = &lines[..]
        && !body.is_empty()
    {
        candidates.push(replace(source, whole, &body.concat()));
    }
    candidates
}

/// Replaces the call or the parentheses that open at `open` by `1`, or by a call or parentheses
/// directly inside.
fn remove_operator(source: &str, open: usize) -> Vec<String> {
    if source.as_bytes()[open] != b'(' {
        return Vec::new();
    }
    let Some(whole) = call_range(source, open) else {
        return Vec::new();
    };

    let mut operands = vec!["1"];
    let mut next = open + 1;
    while let Some(offset) = source[next..whole.end].find('(')
        && let Some(inner) = call_range(source, next + offset)
    {
        next = inner.end;
        operands.push(&source[inner]);
    }
    operands
        .into_iter()
        .filter(|operand| operand.len() < whole.len())
        .map(|operand| replace(source, whole.clone(), operand))
        .collect()
}

/// The range from the name before the parenthesis at `open`, if any, to the matching parenthesis.
fn call_range(source: &str, open: usize) -> Option<Range<usize>> {
    let before_name = source[..open].trim_end_matches(|c: char| c.is_alphanumeric() || c == '.');
    let mut depth = 0;
    for (offset, character) in source[open..].char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(before_name.len()..open + offset + 1);
        }
    }
    None
}

fn replace(source: &str, range: Range<usize>, text: &str) -> String {
    [&source[..range.start], text, &source[range.end..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduce_to_bug(source: &str, granularity: Granularity) -> String {
        let still_fails = |source: &str| Ok(source.contains("bug(x)"));
        reduce(source.to_owned(), granularity, still_fails).unwrap()
    }

    #[test]
    fn keeps_only_what_the_failure_needs() {
        let source = "a := 1\nif b {\n    c := add(mul(2, bug(x)), 3)\n    d := 4\n}\ne := 5\n";
        let reduced = reduce_to_bug(source, Granularity::Operands);
        assert_eq!(reduced.trim(), "c := bug(x)");
    }

    #[test]
    fn a_marked_line_goes_only_with_its_block() {
        let kept = format!("a := 1 {KEEP}\nb := not(bug(x))\n");
        let source = format!("{kept}if c {{\nd := 2 {KEEP}\n}}\n");
        assert_eq!(reduce_to_bug(&source, Granularity::Lines), kept);
    }
}
