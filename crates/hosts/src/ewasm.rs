//! The Ethereum Environment Interface of Ewasm.
//!
//! Amounts of Ether and the difficulty are little-endian. Addresses and other words are big-endian.
//! Unlike on the EVM, a copy traps if it would pass the end of its source.

use ferrosol_chain::{GuestFrame, GuestOp, OpcodeReply};
use ferrosol_target::{Opcode, U256};
use wasmi::{AsContextMut, Config, Error, Linker};

use crate::host::{
    ADDRESS_BYTES, HostContext, HostState, OrTrap, Platform, WORD_BYTES, frame_ended,
    host_function, instantiate,
};

const INSTRUCTIONS_PER_GAS: u64 = 100;
const MAX_INSTRUCTIONS: u64 = 2_000_000_000;
const MAX_CALL_DEPTH: usize = 4096;
/// The size of an amount of Ether.
const AMOUNT_BYTES: usize = 16;

// The results of a call or a creation.
const SUCCESS: u32 = 0;
const FAILURE: u32 = 1;
const REVERT: u32 = 2;

struct Ewasm {
    code: Vec<u8>,
    /// The instructions that the module had left at its last request to the chain.
    fuel: u64,
}

type EwasmHost<'a> = HostContext<'a, Ewasm>;
type EwasmLinker = Linker<HostState<Ewasm>>;

impl Platform for Ewasm {
    fn run_opcode(host: &mut EwasmHost, op: GuestOp) -> OrTrap<OpcodeReply> {
        let fuel = host.store.get_fuel()?;
        let fuel_before = std::mem::replace(&mut host.platform().fuel, fuel);
        host.frame().work = fuel_before - fuel;
        host.frame().run(op).ok_or_else(frame_ended)
    }
}

/// Runs a contract's `main` in a frame.
pub(crate) fn run(code: &[u8], frame: GuestFrame) -> OrTrap<()> {
    let fuel = frame
        .gas
        .saturating_mul(INSTRUCTIONS_PER_GAS)
        .min(MAX_INSTRUCTIONS);
    let mut config = Config::default();
    config
        .consume_fuel(true)
        .wasm_sign_extension(false)
        .wasm_bulk_memory(false)
        .set_max_recursion_depth(MAX_CALL_DEPTH);
    let platform = Ewasm {
        code: code.to_vec(),
        fuel,
    };
    let (mut store, instance) = instantiate(frame, platform, code, config, define_imports)?;

    let mut exports: Vec<&str> = instance
        .exports(&store)
        .map(|export| export.name())
        .collect();
    exports.sort_unstable();
    if exports != ["main", "memory"] {
        return Err(Error::new("a contract exports exactly `main` and `memory`"));
    }

    store.set_fuel(fuel)?;
    let main = instance.get_typed_func::<(), ()>(&store, "main")?;
    main.call(&mut store, ())?;
    // If `main` returns, the call succeeds without data.
    let mut host = HostContext {
        store: store.as_context_mut(),
    };
    host.run_with_data(Opcode::Return, &[], &[], &[])?;
    Ok(())
}

impl EwasmHost<'_> {
    fn read_amount(&mut self, pointer: u32) -> OrTrap<U256> {
        let bytes = self.read(pointer, AMOUNT_BYTES as u32)?;
        Ok(U256::from_le_slice(&bytes))
    }

    fn write_little_endian(&mut self, pointer: u32, word: U256, length: usize) -> OrTrap<()> {
        self.write(pointer, &word.to_le_bytes::<WORD_BYTES>()[..length])
    }

    fn copy(&mut self, source: &[u8], to: u32, offset: u32, length: u32) -> OrTrap<()> {
        let start = offset as usize;
        match source.get(start..start + length as usize) {
            Some(part) => self.write(to, part),
            None => Err(Error::new("out of bounds")),
        }
    }

    /// The result of a call or a creation that has failed. The EVM does not say whether that was a
    /// revert, so it is taken for one if it has left data.
    fn failure_status(&mut self) -> OrTrap<u32> {
        let size = self.run(Opcode::ReturnDataSize, &[])?;
        Ok(if size.is_zero() { FAILURE } else { REVERT })
    }

    fn call_status(
        &mut self,
        opcode: Opcode,
        gas: i64,
        callee: U256,
        value: Option<U256>,
        data: &[u8],
    ) -> OrTrap<u32> {
        let gas = u64::try_from(gas).map_err(|_| Error::new("negative gas"))?;
        if self.call(opcode, gas, callee, value, data)? {
            Ok(SUCCESS)
        } else {
            self.failure_status()
        }
    }
}

/// Defines a function of the interface.
macro_rules! import {
    ($linker:ident, $name:expr, $($function:tt)*) => {
        host_function!(Ewasm, $linker, "ethereum", $name, $($function)*)
    };
}

fn define_imports(linker: &mut EwasmLinker) -> OrTrap<()> {
    define_context(linker)?;
    define_copies(linker)?;
    define_state(linker)?;
    define_calls(linker)
}

/// The properties of the call, the transaction and the block.
fn define_context(linker: &mut EwasmLinker) -> OrTrap<()> {
    for (name, opcode) in [
        ("getAddress", Opcode::Address),
        ("getCaller", Opcode::Caller),
        ("getTxOrigin", Opcode::Origin),
        ("getBlockCoinbase", Opcode::Coinbase),
    ] {
        import!(linker, name, fn(host, to: u32) {
            let address = host.run(opcode, &[])?;
            host.write_number(to, address, ADDRESS_BYTES)
        });
    }
    for (name, opcode, length) in [
        ("getCallValue", Opcode::CallValue, AMOUNT_BYTES),
        ("getTxGasPrice", Opcode::GasPrice, AMOUNT_BYTES),
        ("getBlockDifficulty", Opcode::PrevRandao, WORD_BYTES),
    ] {
        import!(linker, name, fn(host, to: u32) {
            let word = host.run(opcode, &[])?;
            host.write_little_endian(to, word, length)
        });
    }
    for (name, opcode) in [
        ("getGasLeft", Opcode::Gas),
        ("getBlockNumber", Opcode::Number),
        ("getBlockTimestamp", Opcode::Timestamp),
        ("getBlockGasLimit", Opcode::GasLimit),
    ] {
        import!(linker, name, fn(host) -> u64 { Ok(host.run(opcode, &[])?.to()) });
    }
    import!(linker, "getBlockHash", fn(host, number: u64, to: u32) -> u32 {
        let hash = host.run(Opcode::BlockHash, &[U256::from(number)])?;
        if hash.is_zero() {
            return Ok(FAILURE);
        }
        host.write_number(to, hash, WORD_BYTES)?;
        Ok(SUCCESS)
    });
    Ok(())
}

/// The sizes and the contents of calldata, return data and code.
fn define_copies(linker: &mut EwasmLinker) -> OrTrap<()> {
    for (name, opcode) in [
        ("getCallDataSize", Opcode::CallDataSize),
        ("getReturnDataSize", Opcode::ReturnDataSize),
    ] {
        import!(linker, name, fn(host) -> u32 { Ok(host.run(opcode, &[])?.to()) });
    }
    import!(linker, "callDataCopy", fn(host, to: u32, offset: u32, length: u32) {
        let data = host.calldata()?;
        host.copy(&data, to, offset, length)
    });
    import!(linker, "returnDataCopy", fn(host, to: u32, offset: u32, length: u32) {
        let data = host.return_data()?;
        host.copy(&data, to, offset, length)
    });
    import!(linker, "getCodeSize", fn(host) -> u32 { Ok(host.platform().code.len() as u32) });
    import!(linker, "codeCopy", fn(host, to: u32, offset: u32, length: u32) {
        let code = host.platform().code.clone();
        host.copy(&code, to, offset, length)
    });
    import!(linker, "getExternalCodeSize", fn(host, address: u32) -> u32 {
        let account = host.read_address(address)?;
        Ok(host.code_of(account)?.len() as u32)
    });
    import!(linker, "externalCodeCopy", fn(host, address: u32, to: u32, offset: u32, length: u32) {
        let account = host.read_address(address)?;
        let code = host.code_of(account)?;
        host.copy(&code, to, offset, length)
    });
    Ok(())
}

/// Balances, storage and logs.
fn define_state(linker: &mut EwasmLinker) -> OrTrap<()> {
    import!(linker, "getExternalBalance", fn(host, address: u32, to: u32) {
        let account = host.read_address(address)?;
        let balance = host.run(Opcode::Balance, &[account])?;
        host.write_little_endian(to, balance, AMOUNT_BYTES)
    });
    import!(linker, "storageLoad", fn(host, slot: u32, to: u32) {
        let slot = host.read_word(slot)?;
        let word = host.run(Opcode::SLoad, &[slot])?;
        host.write_number(to, word, WORD_BYTES)
    });
    import!(linker, "storageStore", fn(host, slot: u32, word: u32) {
        let operands = [host.read_word(slot)?, host.read_word(word)?];
        host.run(Opcode::SStore, &operands)?;
        Ok(())
    });
    import!(linker, "log", fn(
        host, data: u32, length: u32, count: u32, first: u32, second: u32, third: u32, fourth: u32,
    ) {
        let all_pointers = [first, second, third, fourth];
        let Some(pointers) = all_pointers.get(..count as usize) else {
            return Err(Error::new("too many topics"));
        };
        let mut topics = Vec::new();
        for &pointer in pointers {
            topics.push(host.read_word(pointer)?);
        }
        let data = host.read(data, length)?;
        host.log(&data, &topics)
    });
    Ok(())
}

/// The functions that start another frame or end this one.
fn define_calls(linker: &mut EwasmLinker) -> OrTrap<()> {
    for (name, opcode) in [("call", Opcode::Call), ("callCode", Opcode::CallCode)] {
        import!(linker, name, fn(
            host, gas: i64, callee: u32, value: u32, data: u32, length: u32,
        ) -> u32 {
            let value = host.read_amount(value)?;
            let callee = host.read_address(callee)?;
            let data = host.read(data, length)?;
            host.call_status(opcode, gas, callee, Some(value), &data)
        });
    }
    for (name, opcode) in [
        ("callDelegate", Opcode::DelegateCall),
        ("callStatic", Opcode::StaticCall),
    ] {
        import!(linker, name, fn(host, gas: i64, callee: u32, data: u32, length: u32) -> u32 {
            let callee = host.read_address(callee)?;
            let data = host.read(data, length)?;
            host.call_status(opcode, gas, callee, None, &data)
        });
    }
    import!(linker, "create", fn(host, value: u32, code: u32, length: u32, to: u32) -> u32 {
        let value = host.read_amount(value)?;
        let code = host.read(code, length)?;
        let address = host.run_with_data(Opcode::Create, &[value], &code, &[])?;
        if address.is_zero() {
            return host.failure_status();
        }
        host.write_number(to, address, ADDRESS_BYTES)?;
        Ok(SUCCESS)
    });
    for (name, opcode) in [("finish", Opcode::Return), ("revert", Opcode::Revert)] {
        import!(linker, name, fn(host, data: u32, length: u32) {
            let data = host.read(data, length)?;
            host.run_with_data(opcode, &[], &data, &[])?;
            Ok(())
        });
    }
    import!(linker, "selfDestruct", fn(host, beneficiary: u32) {
        let beneficiary = host.read_address(beneficiary)?;
        host.run(Opcode::SelfDestruct, &[beneficiary])?;
        Ok(())
    });
    Ok(())
}
