//! Compile-time evaluation: an expression is lowered as it would be for a chain, and then run by
//! the IR interpreter.

use ferrosol_ir::interpret::{self, Budget, Ending, EvaluationFailure};
use ferrosol_ir::{Failure, Monitor, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{Declarations, ExternalFunction, Program};
use ferrosol_sema::ty::Ty;
use ferrosol_sema::{ConstEvalRequest, ConstValue};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};

use crate::body::{BodyFrame, Lowerer};
use crate::context::LoweringUnit;
use crate::instances::Planner;
use crate::registry::Registry;
use crate::routines::{self, FunctionHeader, TypedEmitter};
use crate::{Options, RevertStrings, SharedLowering};

/// The limits for one evaluation.
const BUDGET: Budget = Budget {
    steps: 10_000_000,
    memory_bytes: 16 << 20,
};

/// The most frames of the call stack that a diagnostic shows.
const MAX_SHOWN_FRAMES: usize = 16;

/// Computes the value of an expression at compile time, or explains why that fails.
pub fn evaluate<'a>(
    program: &Program<'a>,
    request: ConstEvalRequest<'_, 'a>,
    options: Options,
) -> Result<ConstValue, Box<Diagnostic>> {
    let options = Options {
        follows_source: false,
        revert_strings: RevertStrings::Default,
        ..options
    };
    let shared = SharedLowering {
        program,
        options,
        objects: &Default::default(),
        registry: Registry::default(),
    };
    let expr = request.expr;
    let mut planner = Planner::new(&shared);
    planner.plan_evaluation(&request);
    shared.lower_planned(&mut planner, &Monitor::default());

    // The expression itself becomes the entry of the program.
    let contexts = planner.contexts;
    let context = &contexts[0];
    let memory = context.memory_of(LoweringUnit::Entry, &shared);
    let header = FunctionHeader {
        name: "comptime",
        span: expr.span,
        parameter_count: 0,
        result_count: 0,
    };
    let entry = routines::build_function(&shared, memory, header, |code, _| {
        code.start_heap(false);
        let frame = BodyFrame::default();
        let lowerer = Lowerer::new(code, context, &frame).with_checks(request.is_checked);
        return_result(code, expr.ty, &lowerer.lower_expr(expr));
        Values::new()
    });

    let (code, _) = shared
        .registry
        .into_program(Default::default(), &program.declarations)
        .map_err(|mut errors| Box::new(errors.remove(0)))?;
    let output = interpret::evaluate(&code, &entry, BUDGET)
        .map_err(|halt| explain_halt(halt, expr.span, &program.declarations))?;
    let word = U256::from_be_slice(&output[..32]);
    if expr.ty.is_value_type() {
        return Ok(ConstValue::Word(word));
    }
    Ok(ConstValue::Bytes {
        bytes: output[32..].to_vec(),
        length: word.to(),
    })
}

/// Ends the evaluation with a value as its output. A value type is one word. Any other type is a
/// length, followed by the data in the layout that it has in code.
fn return_result<'a>(code: TypedEmitter<'_, 'a>, ty: Ty<'a>, value: &[Value]) {
    let in_memory = code.in_memory(ty);
    let value = code.convert(value, ty, in_memory);
    let start = code.free_pointer();
    let mut end = code.add(code.free_pointer(), 32);
    if ty.is_value_type() {
        code.mstore(start, code.value_to_word(ty, &value));
    } else {
        let written = code.write_code_data(in_memory, &value, end);
        code.mstore(start, written.length);
        end = written.end;
    }
    code.evm_return(start, code.sub(end, start));
}

/// Builds the diagnostic for an evaluation that has stopped without a result.
fn explain_halt(
    halt: EvaluationFailure,
    span: Span,
    declarations: &Declarations,
) -> Box<Diagnostic> {
    let error = |code, message: &str| {
        Diagnostic::new(Phase::Mutability, ErrorType::Type, code, span, message)
    };
    let mut diagnostic = match halt.ending {
        Ending::Revert(data) => {
            let reason = describe_revert(&data, declarations);
            let message = format!(
                "Computing this reverts {reason}. Change its inputs, or compute it at run time."
            );
            error(code::EVALUATION_REVERTS, &message)
        }
        Ending::OutOfSteps => {
            let message = format!(
                "Computing this takes over {} steps, or over 1024 nested calls. Each word that it \
                 copies or hashes counts too. Split it into several constants.",
                BUDGET.steps
            );
            error(code::EVALUATION_LIMIT, &message)
        }
        Ending::OutOfMemory => {
            let message = format!(
                "Computing this takes over {} MiB of memory. Split it into several constants.",
                BUDGET.memory_bytes >> 20
            );
            error(code::EVALUATION_LIMIT, &message)
        }
        Ending::NeedsWorld(op) if belongs_to_external_call(op) => error(
            code::EVALUATION_CALLS_CONTRACT,
            "The compiler calls no contract, not even a precompiled one. Compute this at run \
             time, perhaps into an `immutable`.",
        ),
        Ending::NeedsWorld(_) => error(
            code::EVALUATION_INPUT_UNKNOWN,
            "Computing this reads the call or the chain. Pass what it needs as an argument.",
        ),
        _ => error(
            code::EVALUATION_REVERTS,
            "Computing this ends the call in assembly. Return the value instead.",
        ),
    };

    // The call stack, innermost first, becomes the notes.
    let mut frames: Vec<Span> = halt
        .stack
        .into_iter()
        .filter(|&frame| !frame.is_none() && frame != span)
        .collect();
    frames.dedup();
    for (depth, frame) in frames.into_iter().take(MAX_SHOWN_FRAMES).enumerate() {
        let note = if depth == 0 {
            "It stops here."
        } else {
            "That is called from here."
        };
        diagnostic = diagnostic.with_note(frame, note);
    }
    Box::new(diagnostic)
}

/// Returns whether an operation is an external call, or one of those that prepare it.
fn belongs_to_external_call(op: Op) -> bool {
    use Opcode::{Call, DelegateCall, ExtCodeSize, Gas, StaticCall};
    matches!(
        op,
        Op::Evm(Gas | ExtCodeSize | Call | StaticCall | DelegateCall) | Op::LinkSymbol(_)
    )
}

/// Describes revert data in words that follow "reverts".
fn describe_revert(data: &[u8], declarations: &Declarations) -> String {
    let Some((&selector, arguments)) = data.split_first_chunk() else {
        return "without a reason".to_owned();
    };
    let word = |index: usize| {
        arguments
            .get(32 * index..32 * index + 32)
            .map_or(U256::ZERO, U256::from_be_slice)
    };
    match u32::from_be_bytes(selector) {
        Failure::PANIC_SELECTOR => format!("with `Panic({:#04x})`", word(0)),
        Failure::ERROR_SELECTOR
            if let Some(text) = arguments
                .get(64..)
                .and_then(|rest| rest.get(..word(1).saturating_to())) =>
        {
            format!("with {:?}", String::from_utf8_lossy(text))
        }
        selector => {
            match declarations
                .errors
                .iter()
                .find(|error| ExternalFunction::selector_of(error.signature) == selector)
            {
                Some(error) => format!("with `{}`", error.signature),
                None => format!("with an error whose selector is {selector:#010x}"),
            }
        }
    }
}
