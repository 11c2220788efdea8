//! Evaluation at compile time: an expression is lowered as it would be for a chain, and run by the IR's interpreter.

use ferrosol_ir::interpret::{self, Budget, Ending, Halt};
use ferrosol_ir::{Failure, Monitor, Op, Opcode, U256, Values};
use ferrosol_sema::hir::{Declarations, ExternalFunction, Program};
use ferrosol_sema::{ConstEvalRequest, ConstValue};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};

use crate::body::{BodyFrame, Lowerer};
use crate::instances::{CodeUnit, Planner};
use crate::registry::Registry;
use crate::routines;
use crate::{Options, RevertStrings, SharedLowering};

const BUDGET: Budget = Budget {
    steps: 10_000_000,
    memory_bytes: 16 << 20,
};
/// The most places of a call stack that are shown.
const MAX_SHOWN: usize = 16;

pub fn evaluate<'a>(
    program: &Program<'a>,
    question: ConstEvalRequest<'_, 'a>,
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
    let expr = question.expr;
    let mut planner = Planner::new(&shared);
    planner.plan_evaluation(&question);
    shared.lower_planned(&mut planner, &Monitor::default());
    let contexts = planner.contexts;
    let memory = contexts[0].memory(contexts[0].exposed.model_of(CodeUnit::Entry), &shared);
    // It returns one word, and for anything but a value type that is a length with the data after it.
    let entry = routines::build_function(
        &shared,
        memory,
        routines::FunctionHeader {
            name: "comptime",
            span: expr.span,
            parameter_count: 0,
            result_count: 0,
        },
        |code, _| {
            code.start_heap(false);
            let value = Lowerer::new(code, &contexts[0], &BodyFrame::default())
                .with_checks(question.is_checked)
                .lower_expr(expr);
            let value = code.convert(&value, expr.ty, code.in_memory(expr.ty));
            let start = code.free_pointer();
            let data = code.add(code.free_pointer(), 32);
            let [end, word] = if expr.ty.is_value_type() {
                [data, code.value_to_word(expr.ty, &value)]
            } else {
                let written = code.write_code_data(code.in_memory(expr.ty), &value, data);
                [written.end, written.length]
            };
            code.mstore(start, word);
            code.evm_return(start, code.sub(end, start));
            Values::new()
        },
    );
    let (code, _) = shared
        .registry
        .into_program(Default::default(), &program.declarations)
        .map_err(|mut errors| Box::new(errors.remove(0)))?;
    let output = interpret::evaluate(&code, &entry, BUDGET)
        .map_err(|halt| explain(halt, expr.span, &program.declarations))?;
    let word = U256::from_be_slice(&output[..32]);
    let bytes = output[32..].to_vec();
    Ok(if expr.ty.is_value_type() {
        ConstValue::Word(word)
    } else {
        ConstValue::Bytes {
            bytes,
            length: word.to(),
        }
    })
}

fn explain(halt: Halt, span: Span, declarations: &Declarations) -> Box<Diagnostic> {
    let (code, message) = match halt.ending {
        Ending::Revert(data) => (code::EVALUATION_REVERTS, format!("Computing this reverts {}. Change its inputs, or compute it at run time.", reason(&data, declarations))),
        Ending::OutOfSteps => (code::EVALUATION_LIMIT, format!("Computing this takes over {} steps, or over 1024 nested calls. Each word that it copies or hashes counts too. Split it into several constants.", BUDGET.steps)),
        Ending::OutOfMemory => (code::EVALUATION_LIMIT, format!("Computing this takes over {} MiB of memory. Split it into several constants.", BUDGET.memory_bytes >> 20)),
        Ending::Outside(Op::Evm(Opcode::Gas | Opcode::ExtCodeSize | Opcode::Call | Opcode::StaticCall | Opcode::DelegateCall) | Op::LinkSymbol(_)) => {
            (code::EVALUATION_CALLS_CONTRACT, "The compiler calls no contract, not even a precompiled one. Compute this at run time, perhaps into an `immutable`.".to_owned())
        }
        Ending::Outside(_) => (code::EVALUATION_READS_ENVIRONMENT, "Computing this reads the call or the chain. Pass what it needs as an argument.".to_owned()),
        _ => (code::EVALUATION_REVERTS, "Computing this ends the call in assembly. Return the value instead.".to_owned()),
    };
    let mut stack: Vec<Span> = halt
        .stack
        .into_iter()
        .filter(|lvalue| !lvalue.is_none() && *lvalue != span)
        .collect();
    stack.dedup();
    let diagnostic = Diagnostic::new(Phase::Mutability, ErrorType::Type, code, span, message);
    let note = |diagnostic: Diagnostic, (depth, lvalue)| {
        diagnostic.note(
            lvalue,
            if depth == 0 {
                "It stops here."
            } else {
                "That is called from here."
            },
        )
    };
    Box::new(
        stack
            .into_iter()
            .take(MAX_SHOWN)
            .enumerate()
            .fold(diagnostic, note),
    )
}

fn reason(data: &[u8], declarations: &Declarations) -> String {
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
