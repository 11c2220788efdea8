//! The checks that a module must pass when its program is activated, and the metering that it then gets.
//!
//! Nitro first adds instructions that charge for ink, stack and memory, and then applies its limits. So a function may
//! be far below the limit of instructions as LLVM leaves it, and still be refused.

use wasmparser::{
    ExternalKind, FuncType, FuncValidator, FunctionBody, Operator, Parser, Payload, TypeRef,
    ValidPayload, Validator, ValidatorResources, WasmFeatures, WasmModuleResources,
};

use super::prices;
use crate::Error;

pub const MAX_MODULE_BYTES: u64 = 128 << 10;
pub const MAX_PAGES: u64 = 128;
/// For the frames of all the functions that are running in one program.
pub const MAX_STACK_WORDS: u64 = 22_000;

/// The least gas for loading a program, and for starting one that is loaded.
const MIN_LOAD_GAS: u64 = 8832;
const MIN_START_GAS: u64 = 352;

/// The instructions that Nitro adds at the start of a function, which include a last `return`.
const PROLOGUE_INSTRUCTIONS: u64 = 17;
/// The words that a frame takes beside its locals and operands.
const FRAME_OVERHEAD_WORDS: u64 = 4;

pub struct Activation {
    /// What each call pays before the first instruction, if the node has not cached the program. Pages come on top.
    pub entry_gas: u64,
    /// Of the initial memory.
    pub pages: u64,
    pub functions: Vec<MeteredFunction>,
}

pub struct MeteredFunction {
    /// What a call takes of [`MAX_STACK_WORDS`]. Nitro counts unreachable code a little differently.
    pub frame_words: u64,
    /// Each with the offset in the module of the instruction that it comes before, in order.
    pub charges: Vec<(usize, Charge)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charge {
    /// The ink of the basic block that starts here.
    Block(u64),
    /// The ink for the bytes of a `memory.copy` or a `memory.fill`.
    Bytes,
    /// The gas for the pages of a `memory.grow`.
    Pages,
    /// A `return` gives its frame back.
    Return,
}

impl Charge {
    /// The instructions that Nitro adds for it.
    fn instructions(self) -> u64 {
        match self {
            Charge::Block(_) => 12,
            Charge::Bytes => 17,
            Charge::Pages | Charge::Return => 4,
        }
    }
}

/// What the limits and the cost of entering depend on.
#[derive(Default)]
struct Counts {
    imports: u64,
    exports: u64,
    globals: u64,
    table_entries: u64,
    data_segments: u64,
    element_segments: u64,
    segment_bytes: u64,
    /// The parameters and results of all functions.
    signature_types: u64,
    pages: u64,
    /// The most in one function.
    locals: u64,
    instructions: u64,
    operands: u64,
}

/// Fails for a module that Nitro would not activate.
pub fn activate(module: &[u8]) -> Result<Activation, Error> {
    let features =
        WasmFeatures::MUTABLE_GLOBAL | WasmFeatures::SIGN_EXTENSION | WasmFeatures::BULK_MEMORY;
    let mut validator = Validator::new_with_features(features | WasmFeatures::GC_TYPES);
    let mut counts = Counts::default();
    let mut functions = Vec::new();
    let mut missing = vec!["user_entrypoint", "memory", "pay_for_memory_grow"];
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        match validator.payload(&payload)? {
            ValidPayload::Func(function, body) => {
                functions.push(meter(
                    function.into_validator(Default::default()),
                    &body,
                    &mut counts,
                )?);
            }
            _ => count_section(payload, &mut counts, &mut missing)?,
        }
    }
    if let Some(name) = missing.first() {
        return Err(Error::general(format!(
            "The module lacks `{name}`, which Stylus needs."
        )));
    }

    let bytes = module.len() as u64;
    let function_count = functions.len() as u64;
    // The metering has four globals of its own.
    let globals = counts.globals + 4;
    let load_gas =
        function_count * 8252 / 1000 + counts.signature_types * 1059 / 1000 + bytes * 1286 / 10_000;
    let start_gas = function_count * 13_420 / 100_000
        + counts.signature_types * 89 / 100_000
        + bytes * 122 / 100_000
        + globals * 1628 / 1000
        + counts.segment_bytes * 75_244 / 100_000
        + counts.pages * 5;
    let limits = [
        (bytes, MAX_MODULE_BYTES, "bytes"),
        (function_count, 4096, "functions"),
        (counts.pages, MAX_PAGES, "pages of memory"),
        (counts.imports, 513, "imports"),
        (counts.exports + 4, 1024, "exports"),
        (globals, 32_768, "globals"),
        (counts.table_entries, 4096, "entries in tables"),
        (counts.data_segments, 128, "data segments"),
        (counts.element_segments, 128, "element segments"),
        (load_gas, 65_535, "gas of cost for loading its code"),
        (start_gas, 65_535, "gas of cost for setting up its data"),
    ];
    let function_limits = [
        (counts.locals, 348, "locals in one function"),
        (
            counts.instructions,
            65_536,
            "instructions in one function, with those that meter it",
        ),
        (counts.operands, 4096, "operands in one function"),
    ];
    check(&limits, "Move code to libraries or other contracts.")?;
    check(
        &function_limits,
        "Split the longest function, and mark its parts `@custom:inline never`.",
    )?;
    Ok(Activation {
        entry_gas: MIN_LOAD_GAS + load_gas + MIN_START_GAS + start_gas,
        pages: counts.pages,
        functions,
    })
}

/// Each entry has a count, its limit, and what is counted.
fn check(limits: &[(u64, u64, &str)], advice: &str) -> Result<(), Error> {
    for (found, limit, what) in limits {
        if found > limit {
            return Err(Error::general(format!(
                "The module has {found} {what}, and Stylus accepts {limit}. {advice}"
            )));
        }
    }
    Ok(())
}

/// `missing` has the names that the module has yet to import or export.
fn count_section(
    payload: Payload,
    counts: &mut Counts,
    missing: &mut Vec<&str>,
) -> Result<(), Error> {
    match payload {
        Payload::ImportSection(imports) => {
            for import in imports {
                let import = import?;
                let is_hostio =
                    import.module == "vm_hooks" && prices::hostio_ink(import.name).is_some();
                if !is_hostio || !matches!(import.ty, TypeRef::Func(_)) {
                    return Err(unsupported(&format!("the import `{}`", import.name)));
                }
                missing.retain(|&name| name != import.name);
                counts.imports += 1;
            }
        }
        Payload::ExportSection(exports) => {
            for export in exports {
                let export = export?;
                if let ("memory", ExternalKind::Memory) | ("user_entrypoint", ExternalKind::Func) =
                    (export.name, export.kind)
                {
                    missing.retain(|&name| name != export.name);
                }
                counts.exports += 1;
            }
        }
        Payload::MemorySection(memories) => {
            for memory in memories {
                counts.pages = memory?.initial;
            }
        }
        Payload::TableSection(tables) => {
            for table in tables {
                counts.table_entries += table?.ty.initial;
            }
        }
        Payload::GlobalSection(globals) => counts.globals = globals.count().into(),
        Payload::DataSection(segments) => {
            counts.data_segments = segments.count().into();
            counts.segment_bytes += (segments.range().end - segments.original_position()) as u64;
        }
        Payload::ElementSection(segments) => {
            counts.element_segments = segments.count().into();
            counts.segment_bytes += (segments.range().end - segments.original_position()) as u64;
        }
        Payload::StartSection { .. } => return Err(unsupported("a start function")),
        Payload::DataCountSection { .. } => return Err(unsupported("a data count section")),
        _ => {}
    }
    Ok(())
}

fn meter(
    mut validator: FuncValidator<ValidatorResources>,
    body: &FunctionBody,
    counts: &mut Counts,
) -> Result<MeteredFunction, Error> {
    let own = signature(validator.resources(), validator.index()).clone();
    validator.read_locals(&mut body.get_binary_reader())?;
    let locals = u64::from(validator.len_locals()) - own.params().len() as u64;

    let mut charges: Vec<(usize, Charge)> = Vec::new();
    let mut instructions = PROLOGUE_INSTRUCTIONS;
    let mut operands = 0;
    // The index in `charges` of the current block, unless the last instruction has ended it.
    let mut block = None;
    for item in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = item?;
        let height = u64::from(validator.operand_stack_height());
        validator.op(offset, &operator)?;

        let name = name_of(&operator);
        let count = match &operator {
            Operator::BrTable { targets } => targets.len().into(),
            Operator::CallIndirect { type_index, .. } => {
                function_type(validator.resources(), *type_index)
                    .params()
                    .len() as u64
            }
            _ => 0,
        };
        let ink = prices::instruction_ink(name, count)
            .ok_or_else(|| unsupported(&format!("`{name}`")))?;
        let index = *block.get_or_insert(charges.len());
        match charges.get_mut(index) {
            Some((_, Charge::Block(total))) => *total += ink,
            _ => {
                charges.push((offset, Charge::Block(prices::BLOCK_INK + ink)));
                operands = operands.max(height + 2);
            }
        }
        if prices::ends_block(name) {
            block = None;
        }

        // The added instructions need operands too, and a call's results count before its arguments are gone.
        let (charge, added_operands) = match operator {
            Operator::MemoryCopy { .. } | Operator::MemoryFill { .. } => (Some(Charge::Bytes), 3),
            Operator::MemoryGrow { .. } => (Some(Charge::Pages), 0),
            Operator::Return => (Some(Charge::Return), 0),
            Operator::Call { function_index } => (
                None,
                signature(validator.resources(), function_index)
                    .results()
                    .len() as u64,
            ),
            _ => (None, 0),
        };
        charges.extend(charge.map(|charge| (offset, charge)));
        operands = operands.max(height + added_operands);
        instructions += 1;
    }
    instructions += charges
        .iter()
        .map(|(_, charge)| charge.instructions())
        .sum::<u64>();

    counts.signature_types += (own.params().len() + own.results().len()) as u64;
    counts.locals = counts.locals.max(locals);
    counts.instructions = counts.instructions.max(instructions);
    counts.operands = counts.operands.max(operands);
    Ok(MeteredFunction {
        frame_words: locals + operands + FRAME_OVERHEAD_WORDS,
        charges,
    })
}

fn function_type(resources: &ValidatorResources, index: u32) -> &FuncType {
    resources
        .sub_type_at(index)
        .expect("the index has been validated")
        .unwrap_func()
}

fn signature(resources: &ValidatorResources, function: u32) -> &FuncType {
    function_type(
        resources,
        resources
            .type_index_of_function(function)
            .expect("the index has been validated"),
    )
}

fn unsupported(what: &str) -> Error {
    Error::general(format!(
        "The module has {what}, which Stylus does not support."
    ))
}

/// In the form that [`prices`] takes.
fn name_of(operator: &Operator) -> &'static str {
    macro_rules! visitor_name {
        ($(@$proposal:ident $variant:ident $({ $($field:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
            match operator {
                $(Operator::$variant { .. } => stringify!($visit),)*
                _ => "an unknown instruction",
            }
        };
    }
    wasmparser::for_each_operator!(visitor_name).trim_start_matches("visit_")
}
