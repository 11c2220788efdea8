//! Nitro's prices. Work is counted in ink, which is a small fraction of a gas.
//!
//! Instructions are named as in Wasm's text format, with `_` in place of `.`.

/// The default exchange rate between ink and gas.
pub const INK_PER_GAS: u64 = 10_000;
/// The price of the check that starts each basic block, and deducts the block's ink.
pub const BLOCK_INK: u64 = 2450;
/// The price of each byte that `memory.copy` or `memory.fill` writes.
pub const COPIED_BYTE_INK: u64 = 100;
/// The price of entering a function of the host, which Nitro calls a hostio.
pub const HOSTIO_INK: u64 = 8400;
/// The price of each pointer that a function of the host follows.
const POINTER_INK: u64 = 5040;
/// The price of a request that the host passes on to the EVM.
pub const REQUEST_INK: u64 = 59_673;

/// The pages of memory that the linear part of the price leaves out.
const FREE_PAGES: u64 = 2;
/// The linear part of the price of each further page.
const PAGE_GAS: u64 = 1000;
/// What the exponential part of the price reaches at the limit of 128 pages.
const MAX_EXPONENTIAL_GAS: f64 = 31_874_000.0;

/// Whether Nitro starts a new basic block after an instruction.
pub fn ends_block(instruction: &str) -> bool {
    matches!(
        instruction,
        "end"
            | "else"
            | "return"
            | "loop"
            | "br"
            | "br_if"
            | "br_table"
            | "if"
            | "call"
            | "call_indirect"
    )
}

/// The price of an instruction, or `None` for one that no program can run.
///
/// `count` is the number of labels of a `br_table` without its default, or the number of parameters
/// of a `call_indirect`. Other instructions ignore it.
pub fn instruction_ink(instruction: &str, count: u64) -> Option<u64> {
    if let Some(operation) = instruction.strip_prefix("i32_") {
        return integer_ink(operation).map(|ink| ink.on_i32);
    }
    if let Some(operation) = instruction.strip_prefix("i64_") {
        return integer_ink(operation).map(|ink| ink.on_i64);
    }
    Some(match instruction {
        "nop" | "unreachable" | "return" | "block" | "loop" | "else" | "end" => 1,
        "drop" => 9,
        "local_get" | "local_tee" => 75,
        "local_set" => 210,
        "global_get" => 225,
        "global_set" => 575,
        "br" | "br_if" | "if" => 765,
        "memory_copy" | "memory_fill" => 950,
        "select" => 1250,
        "br_table" => 2400 + 325 * count,
        "memory_size" => 3000,
        "call" => 3800,
        "memory_grow" => 8050,
        "call_indirect" => 13_610 + 650 * count,
        _ => return None,
    })
}

/// The prices of an operation on each type of integer.
struct IntegerInk {
    on_i32: u64,
    on_i64: u64,
}

/// The signed and the unsigned form of an operation cost the same.
fn integer_ink(operation: &str) -> Option<IntegerInk> {
    let (on_i32, on_i64) = match operation.trim_end_matches("_s").trim_end_matches("_u") {
        "const" => (1, 1),
        "add" | "sub" | "and" | "or" | "xor" | "shl" | "shr" | "rotl" | "rotr" => (70, 100),
        "wrap_i64" | "extend_i32" | "extend8" | "extend16" | "extend32" => (100, 100),
        "mul" => (160, 160),
        "eqz" | "eq" | "ne" | "lt" | "gt" | "le" | "ge" => (170, 225),
        "clz" | "ctz" => (210, 210),
        "load" | "load8" | "load16" | "load32" => (670, 680),
        "store" | "store8" | "store16" | "store32" => (825, 950),
        "div" | "rem" => (1120, 1270),
        "popcnt" => (2650, 6000),
        _ => return None,
    };
    Some(IntegerInk { on_i32, on_i64 })
}

/// The fixed price of a function of the host, without the gas of the EVM's own operation. Returns
/// `None` if the host has no such function.
pub fn hostio_ink(name: &str) -> Option<u64> {
    let (pointers, other_ink) = match name {
        "exit_early" | "pay_for_memory_grow" => return Some(0),
        "native_keccak256" => return Some(121_800),
        "read_args" | "write_result" | "return_data_size" | "evm_gas_left" | "evm_ink_left"
        | "tx_ink_price" | "block_gas_limit" | "block_number" | "block_timestamp" | "chainid"
        | "msg_reentrant" => (0, 0),
        "contract_address" | "msg_sender" | "msg_value" | "tx_origin" | "tx_gas_price"
        | "block_basefee" | "block_coinbase" => (1, 0),
        "storage_load_bytes32" | "storage_cache_bytes32" => (2, 0),
        "storage_flush_cache"
        | "read_return_data"
        | "emit_log"
        | "account_code"
        | "account_code_size" => (0, REQUEST_INK),
        "transient_load_bytes32"
        | "transient_store_bytes32"
        | "account_balance"
        | "account_codehash" => (2, REQUEST_INK),
        "call_contract" | "delegate_call_contract" | "static_call_contract" | "create1" => {
            (3, REQUEST_INK)
        }
        "create2" => (4, REQUEST_INK),
        "math_div" | "math_mod" => (3, 20_000),
        "math_pow" => (3, 20_500),
        "math_add_mod" => (4, 21_000),
        "math_mul_mod" => (4, 24_100),
        _ => return None,
    };
    Some(HOSTIO_INK + pointers * POINTER_INK + other_ink)
}

/// The gas for the pages of all the programs that are running in a transaction.
pub fn memory_gas(pages: u64) -> u64 {
    // Each page multiplies the exponential part by the 128th root of its maximum. Seven square
    // roots give that root, and unlike a power they are rounded alike on every platform.
    let growth_per_page = (0..7).fold(MAX_EXPONENTIAL_GAS, |root, _| root.sqrt());
    let exponential = (0..pages).map(|_| growth_per_page).product::<f64>() as u64;
    let linear = PAGE_GAS * pages.saturating_sub(FREE_PAGES);
    linear + exponential.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::memory_gas;

    #[test]
    fn pages_cost_what_nitro_has_in_its_table() {
        assert_eq!(
            [0, 2, 3, 8, 64, 100].map(memory_gas),
            [0, 0, 1000, 6001, 67_644, 825_879]
        );
    }
}
