//! Turns a contract's profile into the optimizer's counts, unless its sources have changed since.

use std::sync::Arc;

use ferrosol_ir::{Counts, U256};
use ferrosol_sema::hir::ContractId;
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};

use crate::interfaces::Interfaces;

/// `None` if the profile does not have the contract. The error is a warning.
pub(crate) fn counts(
    interfaces: &Interfaces,
    id: ContractId,
) -> Option<Result<Arc<Counts>, Diagnostic>> {
    let declarations = &interfaces.program.declarations;
    let sources = interfaces.sources;
    let profiles = &interfaces
        .session
        .input
        .settings
        .optimizer
        .profile
        .as_ref()?
        .contracts;
    let contract = &declarations.contracts[id];
    let profile = profiles.get(&declarations.qualified_name(id))?;
    let mut counts = Counts::default();
    for file in interfaces.reached_files(vec![contract.file]) {
        let hash = const_hex::encode_prefixed(ferrosol_target::keccak256(sources[file].text));
        let Some(recorded) = profile
            .sources
            .get(sources[file].name)
            .filter(|recorded| recorded.keccak256 == hash)
        else {
            let message = format!(
                "The profile of this contract is ignored, because `{}` has changed since. Run `ferrosol profile` again.",
                sources[file].name
            );
            return Some(Err(Diagnostic::uncoded(
                Phase::CodeGeneration,
                ErrorType::Warning,
                contract.syntax.name.span,
                message,
            )));
        };
        counts.spans.extend(
            recorded
                .counts
                .iter()
                .map(|&(start, end, count)| (Span::new(file, start, end), count as f32)),
        );
    }
    let calls = |name: &str| profile.calls.get(name).copied().unwrap_or(0) as f32;
    counts.selectors = contract
        .interface
        .iter()
        .map(|it| (U256::from(it.selector), calls(it.signature)))
        .collect();
    counts.unmatched = calls("fallback");
    Some(Ok(Arc::new(counts)))
}
