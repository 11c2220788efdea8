//! Fits signatures and formulas into the columns of the gas report.

use std::collections::{BTreeMap, BTreeSet};

/// A longer signature is shortened if possible.
pub(super) const MAX_SIGNATURE_WIDTH: usize = 40;

/// A formula is broken between its terms to stay within this many columns.
const MAX_LINE_WIDTH: usize = 120;

/// Chooses a label for each signature: its longest form that fits, or else its shortest form. A
/// short form is used only if no overload shares it.
pub(super) fn shorten_signatures(signatures: &[&str]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for signature in signatures {
        for form in BTreeSet::from(short_forms(signature)) {
            *counts.entry(form).or_default() += 1;
        }
    }

    let mut labels = Vec::new();
    for &signature in signatures {
        let mut label = signature.to_owned();
        for form in short_forms(signature) {
            if label.chars().count() > MAX_SIGNATURE_WIDTH && counts[&form] == 1 {
                label = form;
            }
        }
        labels.push(label);
    }
    labels
}

/// The short forms of a signature, longer one first: `f((uint8,bool),bytes)` gives `f((…),bytes)`
/// and `f(…)`.
fn short_forms(signature: &str) -> [String; 2] {
    [
        elide_from_depth(signature, 2),
        elide_from_depth(signature, 1),
    ]
}

/// Replaces the text inside `hidden_depth` or more parentheses with an ellipsis.
fn elide_from_depth(signature: &str, hidden_depth: i32) -> String {
    let mut short = String::new();
    let mut depth = 0;
    for character in signature.chars() {
        if character == ')' {
            depth -= 1;
        }
        if depth < hidden_depth {
            short.push(character);
        } else if short.ends_with('(') {
            short.push('…');
        }
        if character == '(' {
            depth += 1;
        }
    }
    short
}

/// Breaks `text` before separators, so that it fits to the right of `margin`. The separator must
/// start with a space, which is dropped at the start of a line.
pub(super) fn wrap(text: &str, separator: &str, margin: &str) -> String {
    let mut wrapped = String::new();
    let mut column = margin.len();
    let mut rest = text;
    for (index, term) in text.split(separator).enumerate() {
        let is_first = index == 0;
        let mut piece = if is_first {
            term.to_owned()
        } else {
            format!("{separator}{term}")
        };
        // The term `memory(…)` comes last and may contain separators. It starts a new line unless
        // all of it fits.
        let kept_together = if term.starts_with("memory(") {
            rest
        } else {
            &piece
        };
        let overflows = column + kept_together.chars().count() > MAX_LINE_WIDTH;
        rest = &rest[piece.len()..];

        if overflows && !is_first {
            wrapped += &format!("\n{margin}");
            column = margin.len();
            piece.remove(0);
        }
        column += piece.chars().count();
        wrapped += &piece;
    }
    wrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_signature_is_shortened_only_while_it_stays_unique() {
        let signatures = [
            "f(uint256)",
            "g((uint256,uint256,uint256,uint256,uint256),bool)",
            "h(uint256,uint256,uint256,uint256,uint256)",
            "f(uint256,uint256,uint256,uint256,uint256)",
        ];
        let expected = [signatures[0], "g((…),bool)", "h(…)", signatures[3]];
        assert_eq!(shorten_signatures(&signatures), expected);
    }

    #[test]
    fn the_memory_term_moves_to_the_next_line_as_a_whole() {
        let margin = " ".repeat(100);
        assert_eq!(
            wrap("1 + memory(a + b + c + d)", " + ", &margin),
            format!("1\n{margin}+ memory(a + b + c\n{margin}+ d)")
        );
    }
}
