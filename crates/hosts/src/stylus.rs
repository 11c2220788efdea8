//! Stylus's hooks. A write to storage is lost unless it is flushed, and a read is answered from the cache if it can be.

use std::io::Read;

use ferrosol_target::Opcode::{self, *};
use ferrosol_target::{U256, keccak256, word};
use wasmi::{Error, Linker};

use crate::{Access, Outcome, State, define};

pub(crate) const PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];
const MODULE: &str = "vm_hooks";
const MOST_BYTES: u64 = 128 << 10;

pub(crate) fn run(state: State) -> Outcome<()> {
    let mut code = Vec::new();
    let unpacked = brotli::Decompressor::new(&state.code[PREFIX.len()..], 4096).take(MOST_BYTES).read_to_end(&mut code);
    unpacked.map_err(|error| Error::new(error.to_string()))?;
    let (mut store, module, mut linker) = crate::load(state, &code, true)?;
    context(&mut linker)?;
    effects(&mut linker)?;
    let (fuel, instance) = (store.get_fuel()?, linker.instantiate_and_start(&mut store, &module)?);
    let size: u32 = store.data_mut().exchange(fuel, CallDataSize, &[], &[], 0)?.0.to();
    let status = instance.get_typed_func::<u32, i32>(&store, "user_entrypoint")?.call(&mut store, size);
    let status = status.or_else(|error| error.i32_exit_status().ok_or(error))?;
    let (fuel, result) = (store.get_fuel()?, store.data().result.clone());
    store.data_mut().end(fuel, if status == 0 { Return } else { Revert }, &result)
}

impl Access<'_> {
    /// Gives the bytes that were there to copy.
    fn copy_part(&mut self, source: &[u8], to: u32, offset: u32, length: u32) -> Outcome<u32> {
        let rest = source.get(offset as usize..).unwrap_or_default();
        let part = &rest[..rest.len().min(length as usize)];
        self.write(to, part).map(|()| part.len() as u32)
    }

    fn report_length(&mut self, to: u32) -> Outcome<()> {
        let length: u32 = self.ask(ReturnDataSize, &[])?.to();
        self.write(to, &length.to_le_bytes())
    }

    fn create(&mut self, [code, length, value, to, returned]: [u32; 5], salt: Option<u32>) -> Outcome<()> {
        let (value, code) = (self.word(value, 32)?, self.read(code, length)?);
        let salt = salt.map(|salt| self.word(salt, 32)).transpose()?;
        let address = self.send(if salt.is_some() { Create2 } else { Create }, &[value], &code, salt.as_slice())?;
        self.put(to, address, 20).and_then(|()| self.report_length(returned))
    }

    fn compute(&mut self, opcode: Opcode, places: &[u32]) -> Outcome<()> {
        let operands = places.iter().map(|&place| self.word(place, 32)).collect::<Outcome<Vec<_>>>()?;
        self.put(places[0], word::eval(opcode, &operands).unwrap_or_default(), 32)
    }
}

fn context(linker: &mut Linker<State>) -> Outcome<()> {
    for (name, opcode, length) in [
        ("contract_address", Address, 20),
        ("msg_sender", Caller, 20),
        ("tx_origin", Origin, 20),
        ("block_coinbase", Coinbase, 20),
        ("msg_value", CallValue, 32),
        ("tx_gas_price", GasPrice, 32),
        ("block_basefee", BaseFee, 32),
    ] {
        define!(linker, MODULE, name, |host, to: u32| -> () {
            host.ask(opcode, &[]).and_then(|word| host.put(to, word, length))
        });
    }
    for (name, opcode) in [
        ("evm_gas_left", Gas),
        ("block_number", Number),
        ("block_timestamp", Timestamp),
        ("block_gas_limit", GasLimit),
        ("chainid", ChainId),
    ] {
        define!(linker, MODULE, name, |host| -> u64 { Ok(host.ask(opcode, &[])?.to()) });
    }
    for (name, opcode, length) in
        [("account_balance", Balance, 20), ("account_codehash", ExtCodeHash, 20), ("transient_load_bytes32", TLoad, 32)]
    {
        define!(linker, MODULE, name, |host, key: u32, to: u32| -> () {
            let key = host.word(key, length)?;
            host.ask(opcode, &[key]).and_then(|word| host.put(to, word, 32))
        });
    }
    for (name, opcode) in [("math_div", Div), ("math_mod", Mod), ("math_pow", Exp)] {
        define!(linker, MODULE, name, |host, a: u32, b: u32| -> () { host.compute(opcode, &[a, b]) });
    }
    for (name, opcode) in [("math_add_mod", AddMod), ("math_mul_mod", MulMod)] {
        define!(linker, MODULE, name, |host, a: u32, b: u32, modulus: u32| -> () {
            host.compute(opcode, &[a, b, modulus])
        });
    }
    define!(linker, MODULE, "read_args", |host, to: u32| -> () {
        host.calldata().and_then(|data| host.write(to, &data))
    });
    define!(linker, MODULE, "return_data_size", |host| -> u32 { Ok(host.ask(ReturnDataSize, &[])?.to()) });
    define!(linker, MODULE, "read_return_data", |host, to: u32, offset: u32, length: u32| -> u32 {
        host.returned().and_then(|data| host.copy_part(&data, to, offset, length))
    });
    define!(linker, MODULE, "account_code_size", |host, address: u32| -> u32 {
        Ok(host.code_of(address)?.len() as u32)
    });
    define!(linker, MODULE, "account_code", |host, address: u32, offset: u32, length: u32, to: u32| -> u32 {
        host.code_of(address).and_then(|code| host.copy_part(&code, to, offset, length))
    });
    define!(linker, MODULE, "native_keccak256", |host, data: u32, length: u32, to: u32| -> () {
        host.read(data, length).and_then(|data| host.write(to, &keccak256(data)))
    });
    // The chain does not tell a frame what encloses it.
    linker.func_wrap(MODULE, "msg_reentrant", || 0_u32)?;
    linker.func_wrap(MODULE, "pay_for_memory_grow", |_: u32| {})?;
    Ok(())
}

fn effects(linker: &mut Linker<State>) -> Outcome<()> {
    linker.func_wrap(MODULE, "exit_early", |status: i32| Outcome::<()>::Err(Error::i32_exit(status)))?;
    define!(linker, MODULE, "write_result", |host, data: u32, length: u32| -> () {
        host.read(data, length).map(|data| host.0.data_mut().result = data)
    });
    define!(linker, MODULE, "storage_load_bytes32", |host, slot: u32, to: u32| -> () {
        let slot = host.word(slot, 32)?;
        let entry = match host.0.data().cache.get(&slot) {
            Some(&entry) => entry,
            None => (host.ask(SLoad, &[slot])?, false),
        };
        host.0.data_mut().cache.insert(slot, entry);
        host.put(to, entry.0, 32)
    });
    define!(linker, MODULE, "storage_cache_bytes32", |host, slot: u32, word: u32| -> () {
        let (slot, word) = (host.word(slot, 32)?, host.word(word, 32)?);
        host.0.data_mut().cache.insert(slot, (word, true));
        Ok(())
    });
    define!(linker, MODULE, "storage_flush_cache", |host, clears: u32| -> () {
        for (slot, (word, is_dirty)) in std::mem::take(&mut host.0.data_mut().cache) {
            is_dirty.then(|| host.ask(SStore, &[slot, word])).transpose()?;
            host.0.data_mut().cache.extend((clears == 0).then_some((slot, (word, false))));
        }
        Ok(())
    });
    define!(linker, MODULE, "transient_store_bytes32", |host, slot: u32, word: u32| -> () {
        let operands = [host.word(slot, 32)?, host.word(word, 32)?];
        host.ask(TStore, &operands).map(drop)
    });
    define!(linker, MODULE, "call_contract", |host,
                                              to: u32,
                                              data: u32,
                                              length: u32,
                                              value: u32,
                                              gas: u64,
                                              returned: u32|
     -> u32 {
        let value = host.word(value, 32)?;
        let succeeded = host.call(Opcode::Call, gas, to, Some(value), [data, length])?;
        host.report_length(returned).map(|()| u32::from(!succeeded))
    });
    for (name, opcode) in [("delegate_call_contract", DelegateCall), ("static_call_contract", StaticCall)] {
        define!(linker, MODULE, name, |host, to: u32, data: u32, length: u32, gas: u64, returned: u32| -> u32 {
            let succeeded = host.call(opcode, gas, to, None, [data, length])?;
            host.report_length(returned).map(|()| u32::from(!succeeded))
        });
    }
    define!(linker, MODULE, "create1", |host, code: u32, length: u32, value: u32, to: u32, returned: u32| -> () {
        host.create([code, length, value, to, returned], None)
    });
    define!(linker, MODULE, "create2", |host,
                                        code: u32,
                                        length: u32,
                                        value: u32,
                                        salt: u32,
                                        to: u32,
                                        returned: u32|
     -> () { host.create([code, length, value, to, returned], Some(salt)) });
    define!(linker, MODULE, "emit_log", |host, data: u32, length: u32, count: u32| -> () {
        let all = host.read(data, length)?;
        let (topics, data) =
            all.split_at_checked(32 * count as usize).ok_or(Error::new("too little data for the topics"))?;
        host.log(data, &topics.chunks(32).map(U256::from_be_slice).collect::<Vec<U256>>())
    });
    Ok(())
}
