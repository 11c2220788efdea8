//! Nitro's prices. Work is counted in ink, a fraction of gas.

pub const INK_PER_GAS: u64 = 10_000;
/// For the check of the ink that starts each basic block.
pub const BLOCK_INK: u64 = 2450;
/// For each byte of `memory.copy` and `memory.fill`.
pub const COPIED_BYTE_INK: u64 = 100;
/// For entering the host, and for each pointer that it follows.
pub const HOSTIO_INK: u64 = 8400;
const POINTER_INK: u64 = 5040;
/// For a request that the host passes on to the EVM.
pub const REQUEST_INK: u64 = 59_673;

const FREE_PAGES: u64 = 2;
const PAGE_GAS: u64 = 1000;

/// Whether Nitro starts a new basic block after an instruction. Its name is that of the text format, with `_` for `.`.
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

/// `None` for an instruction that no program can run. `count` is the number of labels of a `br_table` without its
/// default, or of the parameters of a `call_indirect`.
pub fn instruction_ink(instruction: &str, count: u64) -> Option<u64> {
    if let Some(operation) = instruction.strip_prefix("i32_") {
        return Some(integer_ink(operation)?[0]);
    }
    if let Some(operation) = instruction.strip_prefix("i64_") {
        return Some(integer_ink(operation)?[1]);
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

/// On 32 and on 64 bits.
fn integer_ink(operation: &str) -> Option<[u64; 2]> {
    Some(
        match operation.trim_end_matches("_s").trim_end_matches("_u") {
            "const" => [1, 1],
            "add" | "sub" | "and" | "or" | "xor" | "shl" | "shr" | "rotl" | "rotr" => [70, 100],
            "wrap_i64" | "extend_i32" | "extend8" | "extend16" | "extend32" => [100, 100],
            "mul" => [160, 160],
            "eqz" | "eq" | "ne" | "lt" | "gt" | "le" | "ge" => [170, 225],
            "clz" | "ctz" => [210, 210],
            "load" | "load8" | "load16" | "load32" => [670, 680],
            "store" | "store8" | "store16" | "store32" => [825, 950],
            "div" | "rem" => [1120, 1270],
            "popcnt" => [2650, 6000],
            _ => return None,
        },
    )
}

/// What a function of the host costs whatever its arguments are, and without the gas of the EVM's own operation.
/// `None` if the host has no such function.
pub fn hostio_ink(name: &str) -> Option<u64> {
    let (pointers, work) = match name {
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
    Some(HOSTIO_INK + pointers * POINTER_INK + work)
}

/// The gas for the pages of all the programs that are running in a transaction.
pub fn memory_gas(pages: u64) -> u64 {
    // An exponential term brings the price of all 128 pages to 32 million. Seven square roots give the 128th root, and
    // round alike on every platform.
    let growth = (0..7).fold(31_874_000_f64, |root, _| root.sqrt());
    let ramp = (0..pages).map(|_| growth).product::<f64>() as u64;
    PAGE_GAS * pages.saturating_sub(FREE_PAGES) + ramp.saturating_sub(1)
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
