//! The model of Nitro, on small modules that LLVM has not made. Each expected figure is worked out
//! from Nitro's prices.

use ferrosol_chain::{Address, Chain, Receipt, Status};
use ferrosol_target::{EvmVersion, U256};
use ferrosol_wasm::nitro::activate;
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection,
    ImportSection, InstructionSink, MemArg, MemorySection, MemoryType, Module, TypeSection,
    ValType,
};

const IMPORTS: [(&str, &[ValType], &[ValType]); 6] = [
    ("pay_for_memory_grow", &[I32], &[]),
    ("storage_load_bytes32", &[I32, I32], &[]),
    ("storage_cache_bytes32", &[I32, I32], &[]),
    ("storage_flush_cache", &[I32], &[]),
    ("evm_gas_left", &[], &[I64]),
    ("write_result", &[I32, I32], &[]),
];
// The indices of functions: the imports above, and then the entry point.
const LOAD: u32 = 1;
const STORE: u32 = 2;
const FLUSH: u32 = 3;
const GAS_LEFT: u32 = 4;
const WRITE_RESULT: u32 = 5;
const ENTRY: u32 = 6;

const PROGRAM: Address = Address::repeat_byte(0xc0);
const GAS_LIMIT: u64 = 1_000_000;

/// A module with one page, whose entry point runs `body` and succeeds.
fn module(locals: u32, body: impl FnOnce(&mut InstructionSink)) -> Vec<u8> {
    let mut types = TypeSection::new();
    let mut imports = ImportSection::new();
    for (name, parameters, results) in IMPORTS {
        imports.import("vm_hooks", name, EntityType::Function(types.len()));
        types
            .ty()
            .function(parameters.iter().copied(), results.iter().copied());
    }
    types.ty().function([I32], [I32]);
    let mut function = Function::new([(locals, I32)]);
    body(&mut function.instructions());
    function.instructions().i32_const(0).end();

    let memory = MemoryType {
        minimum: 1,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0).export(
        "user_entrypoint",
        ExportKind::Func,
        ENTRY,
    );
    let mut module = Module::new();
    module
        .section(&types)
        .section(&imports)
        .section(FunctionSection::new().function(ENTRY));
    module
        .section(MemorySection::new().memory(memory))
        .section(&exports)
        .section(CodeSection::new().function(&function));
    module.finish()
}

fn chain_with(module: &[u8]) -> Chain {
    let mut chain = ferrosol_hosts::chain(EvmVersion::Osaka);
    chain.gas_limit = GAS_LIMIT + 21_000;
    chain.install(PROGRAM, &ferrosol::stylus_program(module));
    chain
}

/// The receipt, and the gas that the call takes after it has entered the program.
fn run(body: impl FnOnce(&mut InstructionSink)) -> (Receipt, u64) {
    let module = module(1, body);
    let receipt = chain_with(&module).call(PROGRAM, Vec::new());
    let gas = receipt.gas.total - activate(&module).unwrap().entry_gas;
    (receipt, gas)
}

/// Writes a number into the lowest byte of the word at 32, and stores that word in slot 0.
fn store(code: &mut InstructionSink, value: i32) {
    code.i32_const(63).i32_const(value).i32_store8(MemArg {
        offset: 0,
        align: 0,
        memory_index: 0,
    });
    code.i32_const(0).i32_const(32).call(STORE);
}

#[test]
fn entering_costs_a_minimum_and_more_for_a_larger_module() {
    let module = module(0, |code| {
        for _ in 0..9000 {
            code.nop();
        }
    });
    let bytes = module.len() as u64;
    // One function with two types, four globals for the metering, and one page.
    let expected = 8832 + 8 + 2 + bytes * 1286 / 10_000 + 352 + bytes * 122 / 100_000 + 6 + 5;
    assert_eq!(activate(&module).unwrap().entry_gas, expected);
}

#[test]
fn a_loop_pays_for_each_instruction_and_block() {
    let (_, gas) = run(|code| {
        code.loop_(BlockType::Empty)
            .local_get(1)
            .i32_const(1)
            .i32_add()
            .local_tee(1);
        code.i32_const(10_000).i32_lt_u().br_if(0).end();
    });
    // An iteration takes 2450 + 75 + 1 + 70 + 75 + 1 + 170 + 765 ink. Three more blocks run once.
    assert_eq!(gas, 3607 + 1);
}

#[test]
fn pages_and_copied_bytes_are_paid_for() {
    let (_, one_page) = run(|code| _ = code.i32_const(1).memory_grow(0).drop());
    assert_eq!(one_page, 2);
    let (_, seven_pages) = run(|code| _ = code.i32_const(7).memory_grow(0).drop());
    assert_eq!(seven_pages, 6001 + 2);
    let (_, fill) = run(|code| {
        code.i32_const(0).i32_const(0).i32_const(60_000);
        code.memory_fill(0);
    });
    assert_eq!(fill, 600 + 1);
}

#[test]
fn a_trap_keeps_its_gas_and_exhausted_ink_or_stack_does_not() {
    let (trap, gas) = run(|code| _ = code.unreachable());
    assert_eq!((trap.outcome.status, gas), (Status::Revert, 1));
    let (endless, _) = run(|code| _ = code.loop_(BlockType::Empty).br(0).end());
    assert_eq!(endless.outcome.status, Status::OutOfGas);
    let (recursive, _) = run(|code| _ = code.i32_const(0).call(ENTRY).drop());
    assert_eq!(
        (recursive.outcome.status, recursive.gas.total),
        (Status::Invalid, GAS_LIMIT)
    );
}

#[test]
fn a_store_is_made_and_paid_for_only_by_a_flush() {
    let gas_left_after = |flushes: bool| {
        let mut chain = chain_with(&module(0, |code| {
            store(code, 7);
            if flushes {
                code.i32_const(0).call(FLUSH);
            }
            code.i32_const(64).call(GAS_LEFT).i64_store(MemArg {
                offset: 0,
                align: 0,
                memory_index: 0,
            });
            code.i32_const(64).i32_const(8).call(WRITE_RESULT);
        }));
        let left = U256::from_le_slice(&chain.call(PROGRAM, Vec::new()).outcome.output).to::<u64>();
        (left, chain.storage().len())
    };
    let (unflushed, lost) = gas_left_after(false);
    let (flushed, kept) = gas_left_after(true);
    assert_eq!((lost, kept), (0, 1));
    assert!(
        (22_100..22_110).contains(&(unflushed - flushed)),
        "{unflushed} {flushed}"
    );
}

#[test]
fn a_static_call_may_store_only_what_it_has_read() {
    let succeeds = |reads: bool, value: i32| {
        let mut chain = chain_with(&module(0, |code| {
            if reads {
                code.i32_const(0).i32_const(32).call(LOAD);
            }
            store(code, value);
            code.i32_const(0).call(FLUSH);
        }));
        // Makes a static call to the program, and returns whether that has succeeded.
        let caller = Address::repeat_byte(0xc1);
        chain.install(
            caller,
            &const_hex::decode(format!("5f5f5f5f73{PROGRAM:x}5afa5f5260205ff3")).unwrap(),
        );
        chain.call(caller, Vec::new()).outcome.output[31] == 1
    };
    assert_eq!(
        [succeeds(true, 0), succeeds(true, 1), succeeds(false, 0)],
        [true, false, false]
    );
}

#[test]
fn limits_apply_to_the_metered_module() {
    // Each `end` closes a basic block, so with its `block` it comes to 14 instructions. The
    // rest takes 2 + 12 + 17.
    let with_blocks = |count| {
        module(0, |code| {
            for _ in 0..count {
                code.block(BlockType::Empty).end();
            }
        })
    };
    assert!(activate(&with_blocks(4678)).is_ok());
    let rejected = with_blocks(4679);
    assert!(activation_error(&rejected).contains("65537 instructions in one function"));
    let receipt = chain_with(&rejected).call(PROGRAM, Vec::new());
    assert_eq!(receipt.outcome.status, Status::Invalid);

    assert!(activate(&module(348, |_| {})).is_ok());
    assert!(activation_error(&module(349, |_| {})).contains("349 locals"));
}

fn activation_error(module: &[u8]) -> String {
    activate(module).err().unwrap().message
}
