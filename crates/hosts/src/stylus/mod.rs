//! A model of Nitro, the node that runs Stylus programs.
//!
//! A program is activated anew for each call, and always pays for entering as one that the node has not cached. It
//! then counts its own gas in ink, and the chain is told what is left whenever it does something for the program.
//! A trap reverts without data and keeps the gas that is left. Running out of ink or of stack takes all of it.

mod hostios;
mod metering;
mod storage;

use std::io::Read;

use ferrosol_target::{Opcode, U256};
use ferrosol_wasm::nitro::prices::{INK_PER_GAS, memory_gas};
use ferrosol_wasm::nitro::{MAX_MODULE_BYTES, activate};
use wasmi::{AsContextMut, Config, Error, Global, Val};

use crate::{Access, Outcome, State};

pub(crate) const PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];
/// The chain gets this for an opcode whose price on Stylus is not the EVM's.
const AMPLE_GAS: u64 = 1 << 40;

#[derive(Default)]
pub(crate) struct Program {
    /// The module's global. On Ewasm there is none.
    pub ink: Option<Global>,
    result: Vec<u8>,
    cache: storage::Cache,
    /// The last account whose code was loaded, and that code.
    last_code: Option<(U256, Vec<u8>)>,
}

/// The module in an account's code. Nitro reads no more than its limit.
fn decompress(code: &[u8]) -> Outcome<Vec<u8>> {
    let mut module = Vec::new();
    let mut reader =
        brotli::Decompressor::new(&code[PREFIX.len()..], 4096).take(MAX_MODULE_BYTES + 1);
    reader
        .read_to_end(&mut module)
        .map_err(|error| Error::new(error.to_string()))?;
    Ok(module)
}

pub(crate) fn run(state: State) -> Outcome<()> {
    let module = decompress(&state.code)?;
    let activation = activate(&module).map_err(|error| Error::new(error.message))?;
    let module = metering::instrument(&module, &activation)
        .map_err(|error| Error::new(error.to_string()))?;
    let gas = state.frame.gas;
    let mut config = Config::default();
    // The module's own count of its stack comes first.
    config.set_max_recursion_depth(8192);
    let (mut store, instance) = crate::instantiate(state, &module, config, hostios::define)?;
    let entry = instance.get_typed_func::<u32, i32>(&store, "user_entrypoint")?;
    store.data_mut().stylus.ink = instance.get_global(&store, metering::INK);

    let host = &mut Access(store.as_context_mut());
    host.set_ink((gas * INK_PER_GAS) as i64);
    let status = host.pay_gas(activation.entry_gas).and_then(|()| {
        host.pay_for_pages(activation.pages)?;
        let size = host.ask(Opcode::CallDataSize, &[])?.to();
        entry
            .call(&mut host.0, size)
            .or_else(|error| error.i32_exit_status().ok_or(error))
    });
    let stack = instance
        .get_global(&host.0, metering::STACK)
        .and_then(|global| global.get(&host.0).i64());
    if stack.is_none_or(|words| words <= 0) {
        return Err(Error::new("out of stack"));
    }
    match status {
        Ok(status) => {
            let result = std::mem::take(&mut host.0.data_mut().stylus.result);
            // The call as a whole costs at least what the EVM would charge for the result's memory.
            let words = result.len().div_ceil(32) as i64;
            let most_left = gas as i64 - 3 * words - words * words / 512;
            host.set_ink(host.ink().min(most_left * INK_PER_GAS as i64));
            host.finish(
                if status == 0 {
                    Opcode::Return
                } else {
                    Opcode::Revert
                },
                &result,
            )
        }
        Err(_) => host.finish(Opcode::Revert, &[]),
    }
}

/// Whether Nitro charges the EVM's gas for an opcode, on top of the ink of the function that asks for it.
fn has_evm_price(opcode: Opcode) -> bool {
    use Opcode::*;
    is_forbidden_in_static_call(opcode, &[])
        || matches!(
            opcode,
            SLoad | TLoad | Balance | ExtCodeSize | ExtCodeHash | Call | DelegateCall | StaticCall
        )
}

fn is_forbidden_in_static_call(opcode: Opcode, operands: &[U256]) -> bool {
    use Opcode::*;
    match opcode {
        Call => operands.get(2).is_some_and(|value| !value.is_zero()),
        _ => matches!(
            opcode,
            SStore | TStore | Create | Create2 | Log0 | Log1 | Log2 | Log3 | Log4
        ),
    }
}

impl Access<'_> {
    fn ink_global(&self) -> Global {
        self.0
            .data()
            .stylus
            .ink
            .expect("the frame runs a Stylus program")
    }

    /// Negative once it has run out.
    fn ink(&self) -> i64 {
        self.ink_global()
            .get(&self.0)
            .i64()
            .expect("the counter has 64 bits")
    }

    fn set_ink(&mut self, ink: i64) {
        self.ink_global()
            .set(&mut self.0, Val::I64(ink))
            .expect("the counter is mutable");
    }

    fn gas(&self) -> u64 {
        self.ink().max(0) as u64 / INK_PER_GAS
    }

    fn pay(&mut self, ink: u64) -> Outcome<()> {
        self.set_ink(self.ink().saturating_sub_unsigned(ink));
        if self.ink() < 0 {
            Err(Error::new("out of ink"))
        } else {
            Ok(())
        }
    }

    fn pay_gas(&mut self, gas: u64) -> Outcome<()> {
        self.pay(gas.saturating_mul(INK_PER_GAS))
    }

    /// Runs out of ink unless so much gas is left.
    fn require_gas(&mut self, gas: u64) -> Outcome<()> {
        if self.gas() < gas {
            self.pay_gas(gas)
        } else {
            Ok(())
        }
    }

    /// Nitro charges its exponential term only for a new peak of the transaction, and this model for every frame.
    fn pay_for_pages(&mut self, pages: u64) -> Outcome<()> {
        let frame = &mut self.0.data_mut().frame;
        let open = frame.outer_pages + frame.pages;
        frame.pages += pages;
        if open + pages > ferrosol_wasm::nitro::MAX_PAGES {
            return self.pay(u64::MAX);
        }
        self.pay_gas(memory_gas(open + pages) - memory_gas(open))
    }

    /// Has the chain run an opcode, and pays for it.
    pub(crate) fn exchange_for_ink(
        &mut self,
        opcode: Opcode,
        operands: &[U256],
        input: &[u8],
        output_length: usize,
    ) -> Outcome<(U256, Vec<u8>)> {
        let gas = if has_evm_price(opcode) {
            self.gas()
        } else {
            AMPLE_GAS
        };
        let frame = &mut self.0.data_mut().frame;
        if frame.is_static && is_forbidden_in_static_call(opcode, operands) {
            return Err(Error::new("a static call cannot write"));
        }
        let reply = frame
            .run_with_gas(gas, opcode, operands, input, output_length)
            .ok_or_else(crate::ended)?;
        let spent = if has_evm_price(opcode) {
            gas - frame.gas
        } else {
            0
        };
        self.pay_gas(spent)?;
        Ok(reply)
    }

    fn finish(&mut self, opcode: Opcode, data: &[u8]) -> Outcome<()> {
        let has_ink = self.ink() >= 0;
        let gas = self.gas();
        let frame = &mut self.0.data_mut().frame;
        if has_ink {
            frame.run_with_gas(gas, opcode, &[U256::ZERO, U256::from(data.len())], data, 0);
        } else {
            // Any opcode that has a price makes the frame run out of gas.
            frame.run_with_gas(0, Opcode::Gas, &[], &[], 0);
        }
        Ok(())
    }
}
