//! The functions that a Stylus program imports, which Nitro calls *hostios*, with their prices.

use ferrosol_target::{Opcode, U256, keccak256, word};
use ferrosol_wasm::nitro::prices::{HOSTIO_INK, INK_PER_GAS, hostio_ink};
use wasmi::{Error, Linker};

use super::{AccountCode, Stylus, StylusHost};
use crate::host::{ADDRESS_BYTES, HostState, OrTrap, WORD_BYTES, host_function};

const COLD_ACCOUNT_GAS: u64 = 2600;
/// The price of loading an account's code, on top of the access to the account.
const LOAD_CODE_GAS: u64 = 700;
/// The price of hashing each word after the second.
const HASHED_WORD_INK: u64 = 21_000;
const EXPONENT_BYTE_INK: u64 = 17_500;

type StylusLinker = Linker<HostState<Stylus>>;

/// Defines a hostio, which starts by paying its fixed price.
macro_rules! hostio {
    (
        $linker:ident, $name:expr,
        fn($host:ident $(, $parameter:ident: $ty:ty)* $(,)?) $(-> $result:ty)? $body:block
    ) => {
        let ink = hostio_ink($name).expect("each hostio has a price");
        host_function!(
            Stylus, $linker, "vm_hooks", $name,
            fn($host $(, $parameter: $ty)*) $(-> $result)? {
                $host.pay_ink(ink)?;
                $body
            }
        );
    };
}

/// The price of writing bytes into the program's memory.
fn write_ink(length: usize) -> u64 {
    const FIRST_WORD_INK: u64 = 5040;
    const FURTHER_BYTE_INK: u64 = 30;
    FIRST_WORD_INK + FURTHER_BYTE_INK * length.saturating_sub(WORD_BYTES) as u64
}

/// The price of reading bytes from the program's memory.
fn read_ink(length: u32) -> u64 {
    const FIRST_WORD_INK: u64 = 16_381;
    const FURTHER_BYTE_INK: u64 = 55;
    FIRST_WORD_INK + FURTHER_BYTE_INK * (length as usize).saturating_sub(WORD_BYTES) as u64
}

impl StylusHost<'_> {
    /// Reads bytes that go to the EVM as input or output. Nitro charges twice for reading those.
    fn read_for_evm(&mut self, pointer: u32, length: u32) -> OrTrap<Vec<u8>> {
        self.pay_ink(2 * read_ink(length))?;
        self.read(pointer, length)
    }

    /// Copies as much of a range as `source` has, and returns the number of bytes.
    fn copy_part(&mut self, source: &[u8], to: u32, offset: u32, length: u32) -> OrTrap<u32> {
        let rest = source.get(offset as usize..).unwrap_or_default();
        let part = &rest[..rest.len().min(length as usize)];
        self.write(to, part)?;
        Ok(part.len() as u32)
    }

    fn load_code(&mut self, address: u32) -> OrTrap<Vec<u8>> {
        self.require_gas(COLD_ACCOUNT_GAS)?;
        let account = self.read_address(address)?;
        if let Some(last) = &self.platform().last_code
            && last.account == account
        {
            return Ok(last.code.clone());
        }
        self.pay_gas(LOAD_CODE_GAS)?;
        let code = self.code_of(account)?;
        if !code.is_empty() {
            self.platform().last_code = Some(AccountCode {
                account,
                code: code.clone(),
            });
        }
        Ok(code)
    }

    fn write_return_data_size(&mut self, to: u32) -> OrTrap<()> {
        let size: u32 = self.run(Opcode::ReturnDataSize, &[])?.to();
        self.write(to, &size.to_le_bytes())
    }

    /// Runs `CREATE2` if there is a salt, and otherwise `CREATE`. Writes the new address to `to`.
    fn create(&mut self, code: &[u8], value: u32, salt: Option<U256>, to: u32) -> OrTrap<()> {
        let value = self.read_word(value)?;
        let opcode = if salt.is_some() {
            Opcode::Create2
        } else {
            Opcode::Create
        };
        let address = self.run_with_data(opcode, &[value], code, salt.as_slice())?;
        self.write_number(to, address, ADDRESS_BYTES)
    }

    /// Applies an opcode to the words at `pointers`, and overwrites the first with the result.
    fn compute(&mut self, opcode: Opcode, pointers: &[u32]) -> OrTrap<()> {
        let mut operands = Vec::new();
        for &pointer in pointers {
            operands.push(self.read_word(pointer)?);
        }
        if opcode == Opcode::Exp {
            self.pay_ink(EXPONENT_BYTE_INK * operands[1].byte_len() as u64)?;
        }
        let result = word::eval(opcode, &operands).unwrap_or_default();
        self.write_number(pointers[0], result, WORD_BYTES)
    }
}

pub(super) fn define_imports(linker: &mut StylusLinker) -> OrTrap<()> {
    define_context(linker)?;
    define_input_and_output(linker)?;
    define_computation(linker)?;
    define_accounts(linker)?;
    define_storage(linker)?;
    define_calls(linker)
}

/// The properties of the call, the transaction and the block.
fn define_context(linker: &mut StylusLinker) -> OrTrap<()> {
    for (name, opcode, length) in [
        ("contract_address", Opcode::Address, ADDRESS_BYTES),
        ("msg_sender", Opcode::Caller, ADDRESS_BYTES),
        ("tx_origin", Opcode::Origin, ADDRESS_BYTES),
        ("block_coinbase", Opcode::Coinbase, ADDRESS_BYTES),
        ("msg_value", Opcode::CallValue, WORD_BYTES),
        ("tx_gas_price", Opcode::GasPrice, WORD_BYTES),
        ("block_basefee", Opcode::BaseFee, WORD_BYTES),
    ] {
        hostio!(linker, name, fn(host, to: u32) {
            let word = host.run(opcode, &[])?;
            host.write_number(to, word, length)
        });
    }
    for (name, opcode) in [
        ("block_number", Opcode::Number),
        ("block_timestamp", Opcode::Timestamp),
        ("block_gas_limit", Opcode::GasLimit),
        ("chainid", Opcode::ChainId),
    ] {
        hostio!(linker, name, fn(host) -> u64 { Ok(host.run(opcode, &[])?.to()) });
    }
    hostio!(linker, "evm_gas_left", fn(host) -> u64 { Ok(host.gas()) });
    hostio!(linker, "evm_ink_left", fn(host) -> i64 { Ok(host.ink()) });
    hostio!(linker, "tx_ink_price", fn(host) -> u32 { Ok(INK_PER_GAS as u32) });
    // The chain does not tell a frame which frames enclose it, so reentry is never reported.
    hostio!(linker, "msg_reentrant", fn(host) -> u32 { Ok(0) });
    Ok(())
}

/// Calldata, return data, logs and the program's own result.
fn define_input_and_output(linker: &mut StylusLinker) -> OrTrap<()> {
    hostio!(linker, "read_args", fn(host, to: u32) {
        let data = host.calldata()?;
        host.pay_ink(write_ink(data.len()))?;
        host.write(to, &data)
    });
    hostio!(linker, "return_data_size", fn(host) -> u32 {
        Ok(host.run(Opcode::ReturnDataSize, &[])?.to())
    });
    hostio!(linker, "read_return_data", fn(host, to: u32, offset: u32, length: u32) -> u32 {
        let data = host.return_data()?;
        let copied = host.copy_part(&data, to, offset, length)?;
        host.pay_ink(write_ink(copied as usize))?;
        Ok(copied)
    });
    hostio!(linker, "write_result", fn(host, data: u32, length: u32) {
        host.platform().result = host.read_for_evm(data, length)?;
        Ok(())
    });
    hostio!(linker, "exit_early", fn(host, status: i32) { Err(Error::i32_exit(status)) });
    hostio!(linker, "emit_log", fn(host, pointer: u32, length: u32, topic_count: u32) {
        host.pay_ink(read_ink(length))?;
        let bytes = host.read(pointer, length)?;
        let Some((topics, data)) = bytes.split_at_checked(WORD_BYTES * topic_count as usize) else {
            return Err(Error::new("too little data for the topics"));
        };
        let topics: Vec<U256> = topics.chunks(WORD_BYTES).map(U256::from_be_slice).collect();
        host.log(data, &topics)
    });
    Ok(())
}

/// The functions that need nothing from the chain.
fn define_computation(linker: &mut StylusLinker) -> OrTrap<()> {
    for (name, opcode) in [
        ("math_div", Opcode::Div),
        ("math_mod", Opcode::Mod),
        ("math_pow", Opcode::Exp),
    ] {
        hostio!(linker, name, fn(host, left: u32, right: u32) {
            host.compute(opcode, &[left, right])
        });
    }
    for (name, opcode) in [
        ("math_add_mod", Opcode::AddMod),
        ("math_mul_mod", Opcode::MulMod),
    ] {
        hostio!(linker, name, fn(host, left: u32, right: u32, modulus: u32) {
            host.compute(opcode, &[left, right, modulus])
        });
    }
    hostio!(linker, "native_keccak256", fn(host, data: u32, length: u32, to: u32) {
        let words = u64::from(length).div_ceil(WORD_BYTES as u64);
        host.pay_ink(HASHED_WORD_INK * words.saturating_sub(2))?;
        let data = host.read(data, length)?;
        host.write(to, &keccak256(data))
    });
    hostio!(linker, "pay_for_memory_grow", fn(host, pages: u32) {
        if pages == 0 {
            host.pay_ink(HOSTIO_INK)
        } else {
            host.pay_for_pages(pages.into())
        }
    });
    Ok(())
}

/// The balance and the code of any account.
fn define_accounts(linker: &mut StylusLinker) -> OrTrap<()> {
    for (name, opcode) in [
        ("account_balance", Opcode::Balance),
        ("account_codehash", Opcode::ExtCodeHash),
    ] {
        hostio!(linker, name, fn(host, address: u32, to: u32) {
            host.require_gas(COLD_ACCOUNT_GAS)?;
            let account = host.read_address(address)?;
            let word = host.run(opcode, &[account])?;
            host.write_number(to, word, WORD_BYTES)
        });
    }
    hostio!(linker, "account_code_size", fn(host, address: u32) -> u32 {
        Ok(host.load_code(address)?.len() as u32)
    });
    hostio!(linker, "account_code", fn(
        host, address: u32, offset: u32, length: u32, to: u32,
    ) -> u32 {
        let code = host.load_code(address)?;
        host.pay_ink(write_ink(code.len()))?;
        host.copy_part(&code, to, offset, length)
    });
    Ok(())
}

/// Storage, which is cached, and transient storage, which is not.
fn define_storage(linker: &mut StylusLinker) -> OrTrap<()> {
    hostio!(linker, "storage_load_bytes32", fn(host, slot: u32, to: u32) {
        let slot = host.read_word(slot)?;
        let word = host.load_cached(slot)?;
        host.write_number(to, word, WORD_BYTES)
    });
    hostio!(linker, "storage_cache_bytes32", fn(host, slot: u32, word: u32) {
        let slot = host.read_word(slot)?;
        let word = host.read_word(word)?;
        host.store_cached(slot, word)
    });
    hostio!(linker, "storage_flush_cache", fn(host, clears: u32) { host.flush_cache(clears != 0) });
    hostio!(linker, "transient_load_bytes32", fn(host, slot: u32, to: u32) {
        let slot = host.read_word(slot)?;
        let word = host.run(Opcode::TLoad, &[slot])?;
        host.write_number(to, word, WORD_BYTES)
    });
    hostio!(linker, "transient_store_bytes32", fn(host, slot: u32, word: u32) {
        let operands = [host.read_word(slot)?, host.read_word(word)?];
        host.run(Opcode::TStore, &operands)?;
        Ok(())
    });
    Ok(())
}

/// Calls and creations. Each writes the size of its return data to `size_to`, and a call returns
/// zero if it succeeds.
fn define_calls(linker: &mut StylusLinker) -> OrTrap<()> {
    hostio!(linker, "call_contract", fn(
        host, callee: u32, data: u32, length: u32, value: u32, gas: u64, size_to: u32,
    ) -> u32 {
        let data = host.read_for_evm(data, length)?;
        let value = host.read_word(value)?;
        let callee = host.read_address(callee)?;
        let succeeded = host.call(Opcode::Call, gas, callee, Some(value), &data)?;
        host.write_return_data_size(size_to)?;
        Ok(u32::from(!succeeded))
    });
    for (name, opcode) in [
        ("delegate_call_contract", Opcode::DelegateCall),
        ("static_call_contract", Opcode::StaticCall),
    ] {
        hostio!(linker, name, fn(
            host, callee: u32, data: u32, length: u32, gas: u64, size_to: u32,
        ) -> u32 {
            let data = host.read_for_evm(data, length)?;
            let callee = host.read_address(callee)?;
            let succeeded = host.call(opcode, gas, callee, None, &data)?;
            host.write_return_data_size(size_to)?;
            Ok(u32::from(!succeeded))
        });
    }
    hostio!(linker, "create1", fn(host, code: u32, length: u32, value: u32, to: u32, size_to: u32) {
        let code = host.read_for_evm(code, length)?;
        host.create(&code, value, None, to)?;
        host.write_return_data_size(size_to)
    });
    hostio!(linker, "create2", fn(
        host, code: u32, length: u32, value: u32, salt: u32, to: u32, size_to: u32,
    ) {
        let code = host.read_for_evm(code, length)?;
        let salt = host.read_word(salt)?;
        host.create(&code, value, Some(salt), to)?;
        host.write_return_data_size(size_to)
    });
    Ok(())
}
