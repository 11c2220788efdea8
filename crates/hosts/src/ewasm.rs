//! The Ethereum Environment Interface. A copy traps where it would pass the end of its source.

use ferrosol_target::Opcode::{self, *};
use ferrosol_target::U256;
use wasmi::{AsContextMut, Config, Error, Linker};

use crate::{Access, Outcome, State, define};

const MODULE: &str = "ethereum";
const INSTRUCTIONS_PER_GAS: u64 = 100;
const MAX_INSTRUCTIONS: u64 = 2_000_000_000;

pub(crate) fn run(mut state: State) -> Outcome<()> {
    let code = state.code.clone();
    let fuel = state
        .frame
        .gas
        .saturating_mul(INSTRUCTIONS_PER_GAS)
        .min(MAX_INSTRUCTIONS);
    state.fuel = fuel;
    let mut config = Config::default();
    config
        .consume_fuel(true)
        .wasm_sign_extension(false)
        .wasm_bulk_memory(false)
        .set_max_recursion_depth(4096);
    let (mut store, instance) = crate::instantiate(state, &code, config, |linker| {
        context(linker).and(effects(linker))
    })?;
    let mut exports: Vec<&str> = instance
        .exports(&store)
        .map(|export| export.name())
        .collect();
    exports.sort_unstable();
    if exports != ["main", "memory"] {
        return Err(Error::new("a contract exports exactly `main` and `memory`"));
    }
    store.set_fuel(fuel)?;
    instance
        .get_typed_func::<(), ()>(&store, "main")?
        .call(&mut store, ())?;
    Access(store.as_context_mut())
        .send(Return, &[], &[], &[])
        .map(drop)
}

impl Access<'_> {
    fn amount(&mut self, start: u32) -> Outcome<U256> {
        Ok(U256::from_le_slice(&self.read(start, 16)?))
    }

    fn copy(&mut self, source: &[u8], to: u32, offset: u32, length: u32) -> Outcome<()> {
        self.write(
            to,
            source
                .get(offset as usize..offset as usize + length as usize)
                .ok_or(Error::new("out of bounds"))?,
        )
    }

    /// Two for a revert, which is known here by its data.
    fn status(&mut self, succeeded: bool) -> Outcome<u32> {
        Ok(if succeeded {
            0
        } else {
            1 + u32::from(!self.ask(ReturnDataSize, &[])?.is_zero())
        })
    }
}

fn context(linker: &mut Linker<State>) -> Outcome<()> {
    for (name, opcode) in [
        ("getAddress", Address),
        ("getCaller", Caller),
        ("getTxOrigin", Origin),
        ("getBlockCoinbase", Coinbase),
    ] {
        define!(linker, MODULE, name, |host, to: u32| -> () {
            host.ask(opcode, &[])
                .and_then(|word| host.put(to, word, 20))
        });
    }
    for (name, opcode, length) in [
        ("getCallValue", CallValue, 16),
        ("getTxGasPrice", GasPrice, 16),
        ("getBlockDifficulty", PrevRandao, 32),
    ] {
        define!(linker, MODULE, name, |host, to: u32| -> () {
            host.ask(opcode, &[])
                .and_then(|word| host.write(to, &word.to_le_bytes::<32>()[..length]))
        });
    }
    for (name, opcode) in [
        ("getGasLeft", Gas),
        ("getBlockNumber", Number),
        ("getBlockTimestamp", Timestamp),
        ("getBlockGasLimit", GasLimit),
    ] {
        define!(linker, MODULE, name, |host| -> u64 {
            Ok(host.ask(opcode, &[])?.to())
        });
    }
    for (name, opcode) in [
        ("getCallDataSize", CallDataSize),
        ("getReturnDataSize", ReturnDataSize),
    ] {
        define!(linker, MODULE, name, |host| -> u32 {
            Ok(host.ask(opcode, &[])?.to())
        });
    }
    type Source = fn(&mut Access) -> Outcome<Vec<u8>>;
    let sources: [(&str, Source); 3] = [
        ("callDataCopy", |host| host.calldata()),
        ("returnDataCopy", |host| host.returned()),
        ("codeCopy", |host| Ok(host.0.data().code.clone())),
    ];
    for (name, source) in sources {
        define!(linker, MODULE, name, |host,
                                       to: u32,
                                       offset: u32,
                                       length: u32|
         -> () {
            source(host).and_then(|all| host.copy(&all, to, offset, length))
        });
    }
    define!(linker, MODULE, "getCodeSize", |host| -> u32 {
        Ok(host.0.data().code.len() as u32)
    });
    define!(linker, MODULE, "getExternalCodeSize", |host,
                                                    address: u32|
     -> u32 {
        Ok(host.code_of(address)?.len() as u32)
    });
    define!(linker, MODULE, "externalCodeCopy", |host,
                                                 address: u32,
                                                 to: u32,
                                                 offset: u32,
                                                 length: u32|
     -> () {
        host.code_of(address)
            .and_then(|code| host.copy(&code, to, offset, length))
    });
    define!(linker, MODULE, "getExternalBalance", |host,
                                                   address: u32,
                                                   to: u32|
     -> () {
        let account = host.word(address, 20)?;
        host.ask(Balance, &[account])
            .and_then(|word| host.write(to, &word.to_le_bytes::<32>()[..16]))
    });
    define!(linker, MODULE, "getBlockHash", |host,
                                             number: u64,
                                             to: u32|
     -> u32 {
        let hash = host.ask(BlockHash, &[U256::from(number)])?;
        if hash.is_zero() {
            Ok(1)
        } else {
            host.put(to, hash, 32).map(|()| 0)
        }
    });
    Ok(())
}

fn effects(linker: &mut Linker<State>) -> Outcome<()> {
    for (name, opcode) in [("finish", Return), ("revert", Revert)] {
        define!(linker, MODULE, name, |host, data: u32, length: u32| -> () {
            host.read(data, length)
                .and_then(|data| host.send(opcode, &[], &data, &[]))
                .map(drop)
        });
    }
    define!(linker, MODULE, "storageLoad", |host,
                                            slot: u32,
                                            to: u32|
     -> () {
        let slot = host.word(slot, 32)?;
        host.ask(SLoad, &[slot])
            .and_then(|word| host.put(to, word, 32))
    });
    define!(linker, MODULE, "storageStore", |host,
                                             slot: u32,
                                             word: u32|
     -> () {
        let operands = [host.word(slot, 32)?, host.word(word, 32)?];
        host.ask(SStore, &operands).map(drop)
    });
    let signed = |gas: i64| u64::try_from(gas).map_err(|_| Error::new("negative gas"));
    for (name, opcode) in [("call", Opcode::Call), ("callCode", CallCode)] {
        define!(linker, MODULE, name, |host,
                                       gas: i64,
                                       to: u32,
                                       value: u32,
                                       data: u32,
                                       length: u32|
         -> u32 {
            let value = host.amount(value)?;
            host.call(opcode, signed(gas)?, to, Some(value), [data, length])
                .and_then(|it| host.status(it))
        });
    }
    for (name, opcode) in [("callDelegate", DelegateCall), ("callStatic", StaticCall)] {
        define!(linker, MODULE, name, |host,
                                       gas: i64,
                                       to: u32,
                                       data: u32,
                                       length: u32|
         -> u32 {
            host.call(opcode, signed(gas)?, to, None, [data, length])
                .and_then(|it| host.status(it))
        });
    }
    define!(linker, MODULE, "create", |host,
                                       value: u32,
                                       code: u32,
                                       length: u32,
                                       to: u32|
     -> u32 {
        let (value, code) = (host.amount(value)?, host.read(code, length)?);
        let address = host.send(Create, &[value], &code, &[])?;
        if address.is_zero() {
            host.status(false)
        } else {
            host.put(to, address, 20).map(|()| 0)
        }
    });
    define!(linker, MODULE, "selfDestruct", |host, heir: u32| -> () {
        host.word(heir, 20)
            .and_then(|heir| host.ask(SelfDestruct, &[heir]))
            .map(drop)
    });
    define!(linker, MODULE, "log", |host,
                                    data: u32,
                                    length: u32,
                                    count: u32,
                                    a: u32,
                                    b: u32,
                                    c: u32,
                                    d: u32|
     -> () {
        let topics = [a, b, c, d, 0]
            .into_iter()
            .take(count as usize)
            .map(|topic| host.word(topic, 32))
            .collect::<Outcome<Vec<_>>>()?;
        host.read(data, length)
            .and_then(|data| host.log(&data, &topics))
    });
    Ok(())
}
