//! Constants that are defined through themselves, and contracts that embed themselves.

use ferrosol_source::{Phase, Span, code};
use oxc_index::{Idx, IndexVec, index_vec};

use crate::hir::{ContractId, Program, VariableId, VariableKind};
use crate::report::Reporter;

/// The longest chain of constants, or of contracts that create one another.
const MAX_LINKS: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Chain {
    Unknown,
    Open,
    /// The longest from here.
    Length(u32),
    /// Leads into a cycle, first by way of this place.
    Endless(Span),
    /// With the index of the link at which it became so.
    TooLong(usize),
}

fn chain<I: Idx>(
    node: I,
    depth: u32,
    links: &dyn Fn(I) -> Vec<(I, Span)>,
    known: &mut IndexVec<I, Chain>,
) -> Chain {
    if known[node] != Chain::Unknown {
        return known[node];
    } else if depth + 1 >= MAX_LINKS {
        return Chain::TooLong(node.index());
    }
    known[node] = Chain::Open;
    let mut own = Chain::Length(1);
    for (next, span) in links(node) {
        own = match (own, chain(next, depth + 1, links, known)) {
            (_, Chain::Open | Chain::Endless(_)) => Chain::Endless(span),
            (Chain::Length(most), Chain::Length(length)) if length + 1 < MAX_LINKS => {
                Chain::Length(most.max(length + 1))
            }
            (_, too_long @ Chain::TooLong(_)) => too_long,
            _ => Chain::TooLong(node.index()),
        };
        if !matches!(own, Chain::Length(_)) {
            break;
        }
    }
    known[node] = own;
    own
}

pub(crate) fn among_constants(program: &Program, report: &mut Reporter) {
    let variables = &program.declarations.variables;
    let is_constant = |id: &VariableId| variables[*id].kind == VariableKind::Constant;
    let links = |id: VariableId| {
        program.initializer_uses[id]
            .variables
            .iter()
            .copied()
            .filter(is_constant)
            .map(|next| (next, Span::NONE))
            .collect()
    };
    let mut known = index_vec![Chain::Unknown; variables.len()];
    report.phase = Phase::PostTypeCheck;
    for id in variables.indices().filter(is_constant) {
        let span = variables[id].syntax.span;
        match chain(id, 0, &links, &mut known) {
            Chain::Endless(_) => {
                _ = report.type_error(
                    code::CYCLIC_CONSTANT,
                    span,
                    "This constant is defined through itself.",
                )
            }
            Chain::TooLong(last) => {
                _ = report
                    .declaration_error(
                        code::CONSTANT_CHAIN_TOO_LONG,
                        variables.raw[last].syntax.span,
                        format!("A constant is defined through fewer than {MAX_LINKS} others."),
                    )
                    .fatal()
            }
            _ => {}
        }
    }
}

pub(super) fn among_contracts(program: &Program, report: &mut Reporter) {
    let links = |id: ContractId| {
        program.reach[id]
            .contracts
            .iter()
            .map(|(&next, &span)| (next, span))
            .collect()
    };
    let mut known = index_vec![Chain::Unknown; program.reach.len()];
    let mut reported = Vec::new();
    for id in program.reach.indices() {
        match chain(id, 0, &links, &mut known) {
            Chain::Endless(span) if !reported.contains(&span) => {
                reported.push(span);
                report.type_error(
                    code::CIRCULAR_CODE_DEPENDENCY,
                    span,
                    "This embeds a contract's code within itself. Deploy it through a separate factory.",
                );
            }
            Chain::TooLong(last) => {
                _ = report
                    .type_error(
                        code::CODE_DEPENDENCY_TOO_DEEP,
                        program.declarations.contracts.raw[last].syntax.span,
                        format!("Contracts may embed one another fewer than {MAX_LINKS} deep."),
                    )
                    .fatal()
            }
            _ => {}
        }
    }
}
