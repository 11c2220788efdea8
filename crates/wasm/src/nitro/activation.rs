//! The checks that a module must pass when its program is activated, and the price of entering it.
//!
//! Nitro first instruments a module, and then applies its limits. So a function may be far below
//! the limit on instructions as LLVM leaves it, and still be rejected.

use wasmparser::{ExternalKind, Parser, Payload, TypeRef, ValidPayload, Validator, WasmFeatures};

use super::metering::{self, FunctionSize, MeteredFunction};
use super::{prices, unsupported};
use crate::Error;

/// The limit on the size of a module before it is compressed.
pub const MAX_MODULE_BYTES: u64 = 128 << 10;
/// The limit on memory, in pages of 64 KiB.
pub const MAX_PAGES: u64 = 128;
/// The limit on the frames of all the functions that are running in one program.
pub const MAX_STACK_WORDS: u64 = 22_000;

// The other limits on a module.
const MAX_FUNCTIONS: u64 = 4096;
const MAX_IMPORTS: u64 = 513;
const MAX_EXPORTS: u64 = 1024;
const MAX_GLOBALS: u64 = 32_768;
const MAX_TABLE_ENTRIES: u64 = 4096;
const MAX_SEGMENTS: u64 = 128;
const MAX_ENTRY_GAS: u64 = 65_535;

// The limits on one function.
const MAX_LOCALS: u64 = 348;
const MAX_INSTRUCTIONS: u64 = 65_536;
const MAX_OPERANDS: u64 = 4096;

/// The least gas for loading a program, and for starting one that is loaded.
const MIN_LOAD_GAS: u64 = 8832;
const MIN_START_GAS: u64 = 352;

/// The instrumentation adds this many globals, and exports each of them.
const METERING_GLOBALS: u64 = 4;

/// What a program must import or export.
const REQUIRED_NAMES: [&str; 3] = ["user_entrypoint", "memory", "pay_for_memory_grow"];

/// What is known of a module once Nitro has accepted it.
pub struct ActivatedModule {
    /// What each call pays before the first instruction, if the node has not cached the program.
    /// The price of its pages comes on top.
    pub entry_gas: u64,
    /// The pages that its memory starts with.
    pub pages: u64,
    /// The functions that it defines, in order.
    pub functions: Vec<MeteredFunction>,
}

/// What the limits and the price of entering depend on.
#[derive(Default)]
struct ModuleSize {
    bytes: u64,
    functions: u64,
    imports: u64,
    exports: u64,
    globals: u64,
    table_entries: u64,
    data_segments: u64,
    element_segments: u64,
    /// The bytes of both kinds of segment.
    segment_bytes: u64,
    pages: u64,
    /// The parameters and results of all functions together.
    signature_types: u64,
    max_locals: u64,
    max_instructions: u64,
    max_operands: u64,
}

/// Checks a module as Nitro does when it activates a program, and finds what running it costs.
pub fn activate(module: &[u8]) -> Result<ActivatedModule, Error> {
    let features = WasmFeatures::MUTABLE_GLOBAL
        | WasmFeatures::SIGN_EXTENSION
        | WasmFeatures::BULK_MEMORY
        | WasmFeatures::GC_TYPES;
    let mut validator = Validator::new_with_features(features);
    let mut size = ModuleSize {
        bytes: module.len() as u64,
        ..ModuleSize::default()
    };
    let mut functions = Vec::new();
    let mut missing_names = REQUIRED_NAMES.to_vec();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let ValidPayload::Func(function, body) = validator.payload(&payload)? {
            let validator = function.into_validator(Default::default());
            let (metered, function_size) = metering::meter(validator, &body)?;
            functions.push(metered);
            size.add_function(function_size);
        } else {
            size.add_section(payload, &mut missing_names)?;
        }
    }

    if let Some(name) = missing_names.first() {
        let message = format!("The module lacks `{name}`, which Stylus needs.");
        return Err(Error::general(message));
    }
    size.check_limits()?;
    Ok(ActivatedModule {
        entry_gas: MIN_LOAD_GAS + size.load_gas() + MIN_START_GAS + size.start_gas(),
        pages: size.pages,
        functions,
    })
}

impl ModuleSize {
    fn add_function(&mut self, function: FunctionSize) {
        self.functions += 1;
        self.signature_types += function.signature_types;
        self.max_locals = self.max_locals.max(function.locals);
        self.max_instructions = self.max_instructions.max(function.instructions);
        self.max_operands = self.max_operands.max(function.operands);
    }

    /// Measures a section, and removes the names that it imports or exports from `missing_names`.
    fn add_section(
        &mut self,
        payload: Payload,
        missing_names: &mut Vec<&str>,
    ) -> Result<(), Error> {
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports {
                    let import = import?;
                    let is_host_function = import.module == "vm_hooks"
                        && prices::hostio_ink(import.name).is_some()
                        && matches!(import.ty, TypeRef::Func(_));
                    if !is_host_function {
                        return Err(unsupported(&format!("the import `{}`", import.name)));
                    }
                    missing_names.retain(|&name| name != import.name);
                    self.imports += 1;
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    let is_required = matches!(
                        (export.name, export.kind),
                        ("memory", ExternalKind::Memory) | ("user_entrypoint", ExternalKind::Func)
                    );
                    if is_required {
                        missing_names.retain(|&name| name != export.name);
                    }
                    self.exports += 1;
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.pages = memory?.initial;
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    self.table_entries += table?.ty.initial;
                }
            }
            Payload::GlobalSection(globals) => self.globals = globals.count().into(),
            Payload::DataSection(segments) => {
                self.data_segments = segments.count().into();
                self.segment_bytes += (segments.range().end - segments.original_position()) as u64;
            }
            Payload::ElementSection(segments) => {
                self.element_segments = segments.count().into();
                self.segment_bytes += (segments.range().end - segments.original_position()) as u64;
            }
            Payload::StartSection { .. } => return Err(unsupported("a start function")),
            Payload::DataCountSection { .. } => return Err(unsupported("a data count section")),
            _ => {}
        }
        Ok(())
    }

    /// Nitro's linear model of the work of loading a program. Each term is rounded down by itself.
    fn load_gas(&self) -> u64 {
        self.functions * 8252 / 1000
            + self.signature_types * 1059 / 1000
            + self.bytes * 1286 / 10_000
    }

    /// The same for starting a program that is loaded.
    fn start_gas(&self) -> u64 {
        self.functions * 13_420 / 100_000
            + self.signature_types * 89 / 100_000
            + self.bytes * 122 / 100_000
            + (self.globals + METERING_GLOBALS) * 1628 / 1000
            + self.segment_bytes * 75_244 / 100_000
            + self.pages * 5
    }

    fn check_limits(&self) -> Result<(), Error> {
        let check = |found, limit, what| {
            check_limit(
                found,
                limit,
                what,
                "Move code to libraries or other contracts.",
            )
        };
        check(self.bytes, MAX_MODULE_BYTES, "bytes")?;
        check(self.functions, MAX_FUNCTIONS, "functions")?;
        check(self.pages, MAX_PAGES, "pages of memory")?;
        check(self.imports, MAX_IMPORTS, "imports")?;
        check(self.exports + METERING_GLOBALS, MAX_EXPORTS, "exports")?;
        check(self.globals + METERING_GLOBALS, MAX_GLOBALS, "globals")?;
        check(self.table_entries, MAX_TABLE_ENTRIES, "entries in tables")?;
        check(self.data_segments, MAX_SEGMENTS, "data segments")?;
        check(self.element_segments, MAX_SEGMENTS, "element segments")?;
        check(
            self.load_gas(),
            MAX_ENTRY_GAS,
            "gas of cost for loading its code",
        )?;
        check(
            self.start_gas(),
            MAX_ENTRY_GAS,
            "gas of cost for setting up its data",
        )?;

        let advice = "Split the longest function, and mark its parts `@custom:inline never`.";
        let check = |found, limit, what| check_limit(found, limit, what, advice);
        check(self.max_locals, MAX_LOCALS, "locals in one function")?;
        check(
            self.max_instructions,
            MAX_INSTRUCTIONS,
            "instructions in one function, with those that meter it",
        )?;
        check(self.max_operands, MAX_OPERANDS, "operands in one function")
    }
}

fn check_limit(found: u64, limit: u64, what: &str, advice: &str) -> Result<(), Error> {
    if found <= limit {
        return Ok(());
    }
    Err(Error::general(format!(
        "The module has {found} {what}, and Stylus accepts {limit}. {advice}"
    )))
}
