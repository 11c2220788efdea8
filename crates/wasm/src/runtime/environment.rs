//! Generates the routines for the opcodes that read one fact of the call or of the block.

use crate::Host;

/// The form in which a host returns a fact.
#[derive(Clone, Copy)]
enum HostResult {
    /// It writes 20 bytes to a buffer.
    Address,
    /// It returns an `i64`.
    Number,
    /// It writes a number to a buffer: big-endian on Stylus, and little-endian on Ewasm.
    Word,
}

/// An opcode, with the function that gives its result on each host. Where a host has none, the
/// host's own file may define the routine. If it does not, using the opcode is an error.
struct EnvironmentOpcode {
    name: &'static str,
    result: HostResult,
    ewasm: Option<&'static str>,
    stylus: Option<&'static str>,
}

const OPCODES: [EnvironmentOpcode; 13] = [
    EnvironmentOpcode {
        name: "address",
        result: HostResult::Address,
        ewasm: Some("getAddress"),
        stylus: Some("contract_address"),
    },
    EnvironmentOpcode {
        name: "caller",
        result: HostResult::Address,
        ewasm: Some("getCaller"),
        stylus: Some("msg_sender"),
    },
    EnvironmentOpcode {
        name: "origin",
        result: HostResult::Address,
        ewasm: Some("getTxOrigin"),
        stylus: Some("tx_origin"),
    },
    EnvironmentOpcode {
        name: "coinbase",
        result: HostResult::Address,
        ewasm: Some("getBlockCoinbase"),
        stylus: Some("block_coinbase"),
    },
    EnvironmentOpcode {
        name: "callvalue",
        result: HostResult::Word,
        ewasm: Some("getCallValue"),
        stylus: Some("msg_value"),
    },
    EnvironmentOpcode {
        name: "gasprice",
        result: HostResult::Word,
        ewasm: Some("getTxGasPrice"),
        stylus: Some("tx_gas_price"),
    },
    EnvironmentOpcode {
        name: "prevrandao",
        result: HostResult::Word,
        ewasm: Some("getBlockDifficulty"),
        stylus: None,
    },
    EnvironmentOpcode {
        name: "basefee",
        result: HostResult::Word,
        ewasm: None,
        stylus: Some("block_basefee"),
    },
    EnvironmentOpcode {
        name: "gas",
        result: HostResult::Number,
        ewasm: Some("getGasLeft"),
        stylus: None,
    },
    EnvironmentOpcode {
        name: "number",
        result: HostResult::Number,
        ewasm: Some("getBlockNumber"),
        stylus: Some("block_number"),
    },
    EnvironmentOpcode {
        name: "timestamp",
        result: HostResult::Number,
        ewasm: Some("getBlockTimestamp"),
        stylus: Some("block_timestamp"),
    },
    EnvironmentOpcode {
        name: "gaslimit",
        result: HostResult::Number,
        ewasm: Some("getBlockGasLimit"),
        stylus: Some("block_gas_limit"),
    },
    EnvironmentOpcode {
        name: "chainid",
        result: HostResult::Number,
        ewasm: None,
        stylus: Some("chainid"),
    },
];

/// Defines `evm.NAME` for each opcode that the host has a function for.
pub(super) fn routines(host: Host) -> String {
    let mut text = String::new();
    for opcode in &OPCODES {
        let import = match host {
            Host::Ewasm => opcode.ewasm,
            Host::Stylus => opcode.stylus,
        };
        if let Some(import) = import {
            text += &routine(opcode, import, host);
        }
    }
    text
}

fn routine(opcode: &EnvironmentOpcode, import: &str, host: Host) -> String {
    let name = opcode.name;
    let body = match (opcode.result, host) {
        (HostResult::Number, _) => {
            let body = format!("%it = call i64 @{import}()\n  ret i64 %it");
            return format!("define internal i64 @evm.{name}() {{\n  {body}\n}}\n");
        }
        (HostResult::Address, _) => {
            format!("call void @{import}(ptr @buffer.address)\n  call void @take_address(ptr %to)")
        }
        // Ewasm may write fewer than 32 bytes, so the word is cleared first.
        (HostResult::Word, Host::Ewasm) => {
            format!("call void @widen(ptr %to, i64 0)\n  call void @{import}(ptr %to)")
        }
        (HostResult::Word, Host::Stylus) => {
            format!("call void @{import}(ptr %to)\n  call void @swap(ptr %to, ptr %to)")
        }
    };
    format!("define internal void @evm.{name}(ptr %to) #1 {{\n  {body}\n  ret void\n}}\n")
}
