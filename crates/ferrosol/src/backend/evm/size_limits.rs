//! Warns of code that Ethereum would reject for its size.

use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};
use ferrosol_target::EvmVersion;

use super::link::EvmCode;
use crate::backend::{CodeContext, CodeObjects};

pub(super) fn warnings(
    evm_code: &EvmCode,
    context: CodeContext,
    objects: CodeObjects,
    span: Span,
) -> Vec<Diagnostic> {
    let evm_version = context.session.target.evm_version;
    let mut warnings = Vec::new();
    let mut check = |object, kind: &str, limit: usize, code| {
        let size = evm_code.bytecode(context, object).bytes.len();
        if size > limit {
            let message = format!(
                "The {kind} code has {size} bytes, and Ethereum accepts {limit}. Lower the \
                 optimizer's `runs`, or move code to libraries."
            );
            let phase = Phase::CodeGeneration;
            warnings.push(Diagnostic::new(
                phase,
                ErrorType::Warning,
                code,
                span,
                message,
            ));
        }
    };

    // EIP-170 limits runtime code.
    let runtime_limit = evm_version.code_size_limit();
    if let Some(runtime) = objects.runtime
        && evm_version >= EvmVersion::SpuriousDragon
    {
        let code = if evm_version >= EvmVersion::Amsterdam {
            code::RUNTIME_CODE_TOO_LARGE_SINCE_AMSTERDAM
        } else {
            code::RUNTIME_CODE_TOO_LARGE
        };
        check(runtime, "runtime", runtime_limit, code);
    }

    // EIP-3860 limits creation code to twice as much.
    if let Some(creation) = objects.creation
        && evm_version >= EvmVersion::Shanghai
    {
        let code = code::CREATION_CODE_TOO_LARGE;
        check(creation, "creation", 2 * runtime_limit, code);
    }
    warnings
}
