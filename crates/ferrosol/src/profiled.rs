//! Turns a contract's profile into the execution counts that the optimizer reads.

use std::sync::Arc;

use ferrosol_ir::{ProfileCounts, U256};
use ferrosol_sema::hir::ContractId;
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use ferrosol_target::keccak256;

use crate::interfaces::Interfaces;

/// Returns `None` if there is no profile of the contract.
///
/// A profile counts ranges of bytes in the sources, so it is useless once a file has changed. The
/// error is the warning which says so.
pub(crate) fn counts(
    interfaces: &Interfaces,
    id: ContractId,
) -> Result<Option<Arc<ProfileCounts>>, Diagnostic> {
    let declarations = &interfaces.program.declarations;
    let contract = &declarations.contracts[id];
    let Some(profiles) = &interfaces.session.settings().optimizer.profile else {
        return Ok(None);
    };
    let Some(profile) = profiles.contracts.get(&declarations.qualified_name(id)) else {
        return Ok(None);
    };

    let mut counts = ProfileCounts::default();
    for file in interfaces.reached_files(vec![contract.file]) {
        let source = &interfaces.sources[file];
        let hash = const_hex::encode_prefixed(keccak256(source.text));
        let recorded = match profile.sources.get(source.name) {
            Some(recorded) if recorded.keccak256 == hash => recorded,
            _ => return Err(stale_warning(contract.syntax.name.span, source.name)),
        };
        let spans = recorded.counts.iter();
        let spans = spans.map(|&(start, end, count)| (Span::new(file, start, end), count as f32));
        counts.spans.extend(spans);
    }

    let calls = |name: &str| profile.calls.get(name).copied().unwrap_or(0) as f32;
    counts.selectors = contract
        .interface
        .iter()
        .map(|function| (U256::from(function.selector), calls(function.signature)))
        .collect();
    counts.unmatched = calls("fallback");
    Ok(Some(Arc::new(counts)))
}

fn stale_warning(span: Span, changed_file: &str) -> Diagnostic {
    let message = format!(
        "The profile of this contract is ignored, because `{changed_file}` has changed since. \
         Run `ferrosol profile` again."
    );
    Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::Warning, span, message)
}
