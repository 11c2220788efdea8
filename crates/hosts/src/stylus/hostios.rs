//! The functions that a Stylus program imports, which Nitro calls hostios, each with its price.

use ferrosol_target::Opcode::{self, *};
use ferrosol_target::{U256, keccak256, word};
use ferrosol_wasm::nitro::prices::{HOSTIO_INK, INK_PER_GAS, hostio_ink};
use wasmi::{Error, Linker};

use crate::{Access, Outcome, State};

const COLD_ACCOUNT_GAS: u64 = 2600;
/// For loading an account's code, on top of the access to the account.
const CODE_GAS: u64 = 700;
/// For each word that is hashed after the second.
const HASHED_WORD_INK: u64 = 21_000;
const EXPONENT_BYTE_INK: u64 = 17_500;

/// Defines a hostio, which starts by paying its fixed price.
macro_rules! hostio {
    ($linker:ident, $name:expr, |$host:ident $(, $parameter:ident: $ty:ty)*| -> $result:ty $body:block) => {
        let ink = hostio_ink($name).expect("each hostio has a price");
        crate::define!($linker, "vm_hooks", $name, |$host $(, $parameter: $ty)*| -> $result {
            $host.pay(ink)?;
            $body
        });
    };
}

pub(super) fn define(linker: &mut Linker<State>) -> Outcome<()> {
    context(linker)?;
    effects(linker)
}

/// For bytes that the host writes into the program's memory.
fn write_ink(length: usize) -> u64 {
    5040 + 30 * length.saturating_sub(32) as u64
}

/// For bytes that the host reads from there. It pays twice for those that it hands to the EVM as input or output.
fn read_ink(length: u32) -> u64 {
    16_381 + 55 * u64::from(length.saturating_sub(32))
}

impl Access<'_> {
    /// Gives the bytes that were there to copy.
    fn copy_part(&mut self, source: &[u8], to: u32, offset: u32, length: u32) -> Outcome<u32> {
        let rest = source.get(offset as usize..).unwrap_or_default();
        let part = &rest[..rest.len().min(length as usize)];
        self.write(to, part).map(|()| part.len() as u32)
    }

    fn account_code(&mut self, address: u32) -> Outcome<Vec<u8>> {
        self.require_gas(COLD_ACCOUNT_GAS)?;
        let account = self.word(address, 20)?;
        if let Some((last, code)) = &self.0.data().stylus.last_code
            && *last == account
        {
            return Ok(code.clone());
        }
        self.pay_gas(CODE_GAS)?;
        let code = self.code_of(address)?;
        if !code.is_empty() {
            self.0.data_mut().stylus.last_code = Some((account, code.clone()));
        }
        Ok(code)
    }

    fn report_length(&mut self, to: u32) -> Outcome<()> {
        let length: u32 = self.ask(ReturnDataSize, &[])?.to();
        self.write(to, &length.to_le_bytes())
    }

    fn create(
        &mut self,
        [code, length, value, to, returned]: [u32; 5],
        salt: Option<u32>,
    ) -> Outcome<()> {
        self.pay(2 * read_ink(length))?;
        let value = self.word(value, 32)?;
        let code = self.read(code, length)?;
        let salt = salt.map(|salt| self.word(salt, 32)).transpose()?;
        let address = self.send(
            if salt.is_some() { Create2 } else { Create },
            &[value],
            &code,
            salt.as_slice(),
        )?;
        self.put(to, address, 20)
            .and_then(|()| self.report_length(returned))
    }

    fn compute(&mut self, opcode: Opcode, places: &[u32]) -> Outcome<()> {
        let operands = places
            .iter()
            .map(|&place| self.word(place, 32))
            .collect::<Outcome<Vec<_>>>()?;
        if opcode == Exp {
            self.pay(EXPONENT_BYTE_INK * operands[1].byte_len() as u64)?;
        }
        self.put(
            places[0],
            word::eval(opcode, &operands).unwrap_or_default(),
            32,
        )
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
        hostio!(linker, name, |host, to: u32| -> () {
            host.ask(opcode, &[])
                .and_then(|word| host.put(to, word, length))
        });
    }
    for (name, opcode) in [
        ("block_number", Number),
        ("block_timestamp", Timestamp),
        ("block_gas_limit", GasLimit),
        ("chainid", ChainId),
    ] {
        hostio!(linker, name, |host| -> u64 {
            Ok(host.ask(opcode, &[])?.to())
        });
    }
    for (name, opcode, length) in [
        ("account_balance", Balance, 20),
        ("account_codehash", ExtCodeHash, 20),
        ("transient_load_bytes32", TLoad, 32),
    ] {
        hostio!(linker, name, |host, key: u32, to: u32| -> () {
            if opcode != TLoad {
                host.require_gas(COLD_ACCOUNT_GAS)?;
            }
            let key = host.word(key, length)?;
            host.ask(opcode, &[key])
                .and_then(|word| host.put(to, word, 32))
        });
    }
    for (name, opcode) in [("math_div", Div), ("math_mod", Mod), ("math_pow", Exp)] {
        hostio!(linker, name, |host, a: u32, b: u32| -> () {
            host.compute(opcode, &[a, b])
        });
    }
    for (name, opcode) in [("math_add_mod", AddMod), ("math_mul_mod", MulMod)] {
        hostio!(linker, name, |host, a: u32, b: u32, modulus: u32| -> () {
            host.compute(opcode, &[a, b, modulus])
        });
    }
    hostio!(linker, "read_args", |host, to: u32| -> () {
        let data = host.calldata()?;
        host.pay(write_ink(data.len()))?;
        host.write(to, &data)
    });
    hostio!(linker, "evm_gas_left", |host| -> u64 { Ok(host.gas()) });
    hostio!(linker, "evm_ink_left", |host| -> i64 { Ok(host.ink()) });
    hostio!(linker, "tx_ink_price", |host| -> u32 {
        Ok(INK_PER_GAS as u32)
    });
    hostio!(linker, "return_data_size", |host| -> u32 {
        Ok(host.ask(ReturnDataSize, &[])?.to())
    });
    hostio!(linker, "read_return_data", |host,
                                         to: u32,
                                         offset: u32,
                                         length: u32|
     -> u32 {
        let data = host.returned()?;
        let copied = host.copy_part(&data, to, offset, length)?;
        host.pay(write_ink(copied as usize))?;
        Ok(copied)
    });
    hostio!(linker, "account_code_size", |host, address: u32| -> u32 {
        Ok(host.account_code(address)?.len() as u32)
    });
    hostio!(linker, "account_code", |host,
                                     address: u32,
                                     offset: u32,
                                     length: u32,
                                     to: u32|
     -> u32 {
        let code = host.account_code(address)?;
        host.pay(write_ink(code.len()))?;
        host.copy_part(&code, to, offset, length)
    });
    hostio!(linker, "native_keccak256", |host,
                                         data: u32,
                                         length: u32,
                                         to: u32|
     -> () {
        host.pay(HASHED_WORD_INK * u64::from(length.div_ceil(32).saturating_sub(2)))?;
        host.read(data, length)
            .and_then(|data| host.write(to, &keccak256(data)))
    });
    // The chain does not tell a frame what encloses it.
    hostio!(linker, "msg_reentrant", |host| -> u32 { Ok(0) });
    hostio!(linker, "pay_for_memory_grow", |host, pages: u32| -> () {
        if pages == 0 {
            host.pay(HOSTIO_INK)
        } else {
            host.pay_for_pages(pages.into())
        }
    });
    Ok(())
}

fn effects(linker: &mut Linker<State>) -> Outcome<()> {
    hostio!(linker, "exit_early", |host, status: i32| -> () {
        Err(Error::i32_exit(status))
    });
    hostio!(linker, "write_result", |host,
                                     data: u32,
                                     length: u32|
     -> () {
        host.pay(2 * read_ink(length))?;
        host.read(data, length)
            .map(|data| host.0.data_mut().stylus.result = data)
    });
    hostio!(linker, "storage_load_bytes32", |host,
                                             slot: u32,
                                             to: u32|
     -> () {
        let slot = host.word(slot, 32)?;
        host.load(slot).and_then(|word| host.put(to, word, 32))
    });
    hostio!(linker, "storage_cache_bytes32", |host,
                                              slot: u32,
                                              word: u32|
     -> () {
        let (slot, word) = (host.word(slot, 32)?, host.word(word, 32)?);
        host.store(slot, word)
    });
    hostio!(linker, "storage_flush_cache", |host, clears: u32| -> () {
        host.flush(clears != 0)
    });
    hostio!(linker, "transient_store_bytes32", |host,
                                                slot: u32,
                                                word: u32|
     -> () {
        let operands = [host.word(slot, 32)?, host.word(word, 32)?];
        host.ask(TStore, &operands).map(drop)
    });
    hostio!(linker, "call_contract", |host,
                                      to: u32,
                                      data: u32,
                                      length: u32,
                                      value: u32,
                                      gas: u64,
                                      returned: u32|
     -> u32 {
        host.pay(2 * read_ink(length))?;
        let value = host.word(value, 32)?;
        let succeeded = host.call(Opcode::Call, gas, to, Some(value), [data, length])?;
        host.report_length(returned).map(|()| u32::from(!succeeded))
    });
    for (name, opcode) in [
        ("delegate_call_contract", DelegateCall),
        ("static_call_contract", StaticCall),
    ] {
        hostio!(linker, name, |host,
                               to: u32,
                               data: u32,
                               length: u32,
                               gas: u64,
                               returned: u32|
         -> u32 {
            host.pay(2 * read_ink(length))?;
            let succeeded = host.call(opcode, gas, to, None, [data, length])?;
            host.report_length(returned).map(|()| u32::from(!succeeded))
        });
    }
    hostio!(linker, "create1", |host,
                                code: u32,
                                length: u32,
                                value: u32,
                                to: u32,
                                returned: u32|
     -> () {
        host.create([code, length, value, to, returned], None)
    });
    hostio!(linker, "create2", |host,
                                code: u32,
                                length: u32,
                                value: u32,
                                salt: u32,
                                to: u32,
                                returned: u32|
     -> () {
        host.create([code, length, value, to, returned], Some(salt))
    });
    hostio!(linker, "emit_log", |host,
                                 data: u32,
                                 length: u32,
                                 count: u32|
     -> () {
        host.pay(read_ink(length))?;
        let all = host.read(data, length)?;
        let (topics, data) = all
            .split_at_checked(32 * count as usize)
            .ok_or(Error::new("too little data for the topics"))?;
        host.log(
            data,
            &topics
                .chunks(32)
                .map(U256::from_be_slice)
                .collect::<Vec<U256>>(),
        )
    });
    Ok(())
}
