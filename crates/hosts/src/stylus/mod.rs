//! A model of Nitro, the node that runs Stylus programs.
//!
//! A program is activated anew for each call, and always pays for entering as one that the node has
//! not cached. It then counts its own gas in *ink*, which is a fraction of a gas. The chain is told
//! how much is left whenever it does something for the program. A trap reverts without data and
//! keeps the gas that is left. Running out of ink or of stack takes all the gas.

mod hostios;
mod metering;
mod storage;

use std::io::Read;

use ferrosol_chain::{GuestFrame, GuestOp, OpcodeReply};
use ferrosol_target::{Opcode, U256};
use ferrosol_wasm::nitro::prices::{INK_PER_GAS, memory_gas};
use ferrosol_wasm::nitro::{ActivatedModule, MAX_MODULE_BYTES, MAX_PAGES, activate};
use wasmi::{AsContextMut, Config, Error, Global, TypedFunc, Val};

use self::storage::StorageCache;
use crate::host::{HostContext, OrTrap, Platform, WORD_BYTES, frame_ended, instantiate};

/// The bytes that come before the compressed module in a program's code.
pub(crate) const PREFIX: [u8; 4] = [0xef, 0xf0, 0, 0];
/// The gas that the chain gets for an opcode whose price on Stylus is not the EVM's.
const AMPLE_GAS: u64 = 1 << 40;
/// The interpreter's own limit. It is high enough that the module's count of its stack ends first.
const MAX_CALL_DEPTH: usize = 8192;
const DECOMPRESSION_BUFFER_BYTES: usize = 4096;

#[derive(Default)]
struct Stylus {
    /// The module's counter of ink, once the module is instantiated.
    ink: Option<Global>,
    /// The data that the program will return or revert with.
    result: Vec<u8>,
    storage: StorageCache,
    /// The code that was loaded last. Loading it again is free.
    last_code: Option<AccountCode>,
}

struct AccountCode {
    account: U256,
    code: Vec<u8>,
}

type StylusHost<'a> = HostContext<'a, Stylus>;

/// Runs a program's entry point in a frame.
pub(crate) fn run(code: &[u8], frame: GuestFrame) -> OrTrap<()> {
    let module = decompress(code)?;
    let activation = activate(&module).map_err(|error| Error::new(error.message))?;
    let module = metering::instrument(&module, &activation)
        .map_err(|error| Error::new(error.to_string()))?;

    let initial_gas = frame.gas;
    let mut config = Config::default();
    config.set_max_recursion_depth(MAX_CALL_DEPTH);
    let (mut store, instance) = instantiate(
        frame,
        Stylus::default(),
        &module,
        config,
        hostios::define_imports,
    )?;
    let entry = instance.get_typed_func(&store, "user_entrypoint")?;
    let mut host = HostContext {
        store: store.as_context_mut(),
    };
    host.platform().ink = instance.get_global(&host.store, metering::INK_EXPORT);
    host.set_ink((initial_gas * INK_PER_GAS) as i64);

    let status = host.enter(entry, &activation);
    let stack = instance.get_global(&host.store, metering::STACK_EXPORT);
    let stack_left = stack.and_then(|global| global.get(&host.store).i64());
    if stack_left.is_none_or(|words| words <= 0) {
        return Err(Error::new("out of stack"));
    }
    let Ok(status) = status else {
        host.finish(Opcode::Revert, &[]);
        return Ok(());
    };

    // The call as a whole costs at least what the EVM would charge for the result's memory.
    let result = std::mem::take(&mut host.platform().result);
    let max_gas_left = initial_gas as i64 - evm_memory_gas(result.len());
    let ink_left = host.ink().min(max_gas_left * INK_PER_GAS as i64);
    host.set_ink(ink_left);
    let opcode = if status == 0 {
        Opcode::Return
    } else {
        Opcode::Revert
    };
    host.finish(opcode, &result);
    Ok(())
}

/// The module in an account's code. One byte past Nitro's limit is enough to have it rejected.
fn decompress(code: &[u8]) -> OrTrap<Vec<u8>> {
    let reader = brotli::Decompressor::new(&code[PREFIX.len()..], DECOMPRESSION_BUFFER_BYTES);
    let mut module = Vec::new();
    match reader.take(MAX_MODULE_BYTES + 1).read_to_end(&mut module) {
        Ok(_) => Ok(module),
        Err(error) => Err(Error::new(error.to_string())),
    }
}

/// The EVM's price for expanding an empty memory to `bytes`.
fn evm_memory_gas(bytes: usize) -> i64 {
    let words = bytes.div_ceil(WORD_BYTES) as i64;
    3 * words + words * words / 512
}

/// Whether Nitro charges the EVM's gas for an opcode, on top of the ink of the host function.
fn has_evm_price(opcode: Opcode) -> bool {
    use Opcode::*;
    always_writes(opcode)
        || matches!(
            opcode,
            SLoad | TLoad | Balance | ExtCodeSize | ExtCodeHash | Call | DelegateCall | StaticCall
        )
}

fn always_writes(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        SStore | TStore | Create | Create2 | Log0 | Log1 | Log2 | Log3 | Log4
    )
}

fn is_forbidden_in_static_call(op: GuestOp) -> bool {
    match (op.opcode, op.operands) {
        (Opcode::Call, [_gas, _callee, value, ..]) => !value.is_zero(),
        (opcode, _) => always_writes(opcode),
    }
}

impl Platform for Stylus {
    fn run_opcode(host: &mut StylusHost, op: GuestOp) -> OrTrap<OpcodeReply> {
        // On the EVM this would take all the gas. Here it is a trap, which does not.
        if host.frame().is_static && is_forbidden_in_static_call(op) {
            return Err(Error::new("a static call cannot write"));
        }
        let is_charged = has_evm_price(op.opcode);
        let gas = if is_charged { host.gas() } else { AMPLE_GAS };
        let reply = host.frame().run_with_gas(gas, op).ok_or_else(frame_ended)?;
        let spent = if is_charged {
            gas - host.frame().gas
        } else {
            0
        };
        host.pay_gas(spent)?;
        Ok(reply)
    }
}

impl StylusHost<'_> {
    /// Pays for entering the program, and runs it. Its status is zero for success.
    fn enter(&mut self, entry: TypedFunc<u32, i32>, activation: &ActivatedModule) -> OrTrap<i32> {
        self.pay_gas(activation.entry_gas)?;
        self.pay_for_pages(activation.pages)?;
        let calldata_size = self.run(Opcode::CallDataSize, &[])?.to();
        match entry.call(&mut self.store, calldata_size) {
            Ok(status) => Ok(status),
            // `exit_early` passes its status as an error.
            Err(error) => error.i32_exit_status().ok_or(error),
        }
    }

    /// Ends the frame with `RETURN` or `REVERT`, unless the ink has run out.
    fn finish(&mut self, opcode: Opcode, data: &[u8]) {
        if self.ink() < 0 {
            // Any opcode that has a price makes the frame run out of gas.
            self.frame().run_with_gas(0, GuestOp::new(Opcode::Gas, &[]));
            return;
        }
        let gas = self.gas();
        let operands = [U256::ZERO, U256::from(data.len())];
        let op = GuestOp {
            input: data,
            ..GuestOp::new(opcode, &operands)
        };
        self.frame().run_with_gas(gas, op);
    }

    fn ink_counter(&mut self) -> Global {
        self.platform().ink.expect("the module exports its ink")
    }

    /// The ink that is left, which is negative once it has run out.
    fn ink(&mut self) -> i64 {
        let value = self.ink_counter().get(&self.store);
        value.i64().expect("the counter has 64 bits")
    }

    fn set_ink(&mut self, ink: i64) {
        self.ink_counter()
            .set(&mut self.store, Val::I64(ink))
            .expect("the counter is mutable");
    }

    /// The gas that is left, rounded down.
    fn gas(&mut self) -> u64 {
        self.ink().max(0) as u64 / INK_PER_GAS
    }

    fn pay_ink(&mut self, ink: u64) -> OrTrap<()> {
        let left = self.ink().saturating_sub_unsigned(ink);
        self.set_ink(left);
        if left < 0 {
            return Err(Error::new("out of ink"));
        }
        Ok(())
    }

    fn pay_gas(&mut self, gas: u64) -> OrTrap<()> {
        self.pay_ink(gas.saturating_mul(INK_PER_GAS))
    }

    /// Runs out of ink if less than `gas` is left, and otherwise charges nothing.
    fn require_gas(&mut self, gas: u64) -> OrTrap<()> {
        if self.gas() < gas {
            self.pay_gas(gas)?;
        }
        Ok(())
    }

    /// Pays for more pages of memory. Their price depends on the pages that all open frames hold.
    /// Nitro charges the exponential part of it only for a new peak within the transaction, whereas
    /// this model charges it in every frame.
    fn pay_for_pages(&mut self, pages: u64) -> OrTrap<()> {
        let frame = self.frame();
        let open_pages = frame.outer_pages + frame.pages;
        frame.pages += pages;
        if open_pages + pages > MAX_PAGES {
            return self.pay_ink(u64::MAX);
        }
        self.pay_gas(memory_gas(open_pages + pages) - memory_gas(open_pages))
    }
}
