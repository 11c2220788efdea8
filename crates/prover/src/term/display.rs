//! Terms as text, for tests and for finding out why a proof fails.

use ferrosol_target::word::{is_negative, magnitude};

use super::{Node, Term, Terms};
use crate::trace;

impl Terms {
    /// Each term on an indented line of its own.
    pub(crate) fn show_list(&self, terms: &[Term]) -> String {
        let lines = terms
            .iter()
            .map(|&term| format!("\n    {}", self.show(term, trace::DEPTH)));
        lines.collect()
    }

    /// Writes a term out, down to `depth` levels. Deeper terms appear as their indices.
    pub(crate) fn show(&self, term: Term, depth: usize) -> String {
        let node = self.node(term);
        let operands = node.operands();
        if depth == 0 && !operands.is_empty() {
            return format!("t{}", term.index());
        }
        let show = |&operand: &Term| self.show(operand, depth.saturating_sub(1));
        let shown: Vec<String> = operands.iter().map(show).collect();
        match &*node {
            Node::Constant(word) => format!("{word:#x}"),
            Node::Input(symbol, None) => format!("{symbol:?}"),
            Node::Input(symbol, Some(_)) => format!("{symbol:?}[{}]", shown[0]),
            Node::Hash(_) => format!("keccak256({})", shown.join(", ")),
            Node::Concat(constant, slices) => {
                let mut text = format!("{{{constant:#x}");
                for (slice, source) in slices.iter().zip(&shown) {
                    let end = slice.from + slice.width;
                    text += &format!(" | {source}[{}..{end}] << {}", slice.from, slice.to);
                }
                text + "}"
            }
            Node::Sum(sum) => {
                let mut text = format!("({:#x}", sum.constant);
                for (&(_, factor), part) in sum.parts.iter().zip(&shown) {
                    let sign = if is_negative(factor) { '-' } else { '+' };
                    text += &format!(" {sign} {} * {part}", magnitude(factor));
                }
                text + ")"
            }
            Node::Operation(opcode, _) => format!("{}({})", opcode.name(), shown.join(", ")),
            Node::Less(..) => format!("({})", shown.join(" < ")),
            Node::Equal(..) => format!("({})", shown.join(" == ")),
            Node::Overflows(..) => format!("overflows({})", shown.join(" * ")),
            Node::Not(_) => format!("!{}", shown[0]),
            Node::All(_) => format!("({})", shown.join(" && ")),
        }
    }
}
