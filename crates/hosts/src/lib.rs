//! Ewasm and Stylus on an interpreter, as guests of the embedded chain, for tests.
//!
//! They follow the hosts' published interfaces. Neither meters gas as a real host does: a frame gets instructions in
//! proportion to its gas, and pays only for what it asks of the chain.

mod contest;
mod ewasm;
mod stylus;

use std::collections::BTreeMap;

pub use contest::{Script, Verdict, contest};
use ferrosol_chain::{Chain, Frame, Guests};
use ferrosol_target::{EvmVersion, Opcode, U256};
use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Linker, Module, Store, StoreLimits, StoreLimitsBuilder,
};

const INSTRUCTIONS_PER_GAS: u64 = 100;
const MOST_INSTRUCTIONS: u64 = 2_000_000_000;
const MOST_PAGES: usize = 128;

/// A chain on which modules of both hosts run beside the EVM's code.
pub fn chain(evm_version: EvmVersion) -> Chain {
    let mut chain = Chain::new(evm_version);
    chain.guests = Some(Guests { is_guest: is_module, run });
    chain
}

/// Whether code is for one of the hosts.
pub fn is_module(code: &[u8]) -> bool {
    code.starts_with(b"\0asm") || code.starts_with(&stylus::PREFIX)
}

/// The data of a transaction that runs a deployer of any target with these arguments.
pub fn deployment(creation: &[u8], arguments: &[u8]) -> Vec<u8> {
    match creation.strip_suffix(&ferrosol::with_arguments(Vec::new(), &[])[..]) {
        Some(module) => ferrosol::with_arguments(module.to_vec(), arguments),
        None => [creation, arguments].concat(),
    }
}

fn run(code: Vec<u8>, frame: Frame) {
    let limits = StoreLimitsBuilder::new().memory_size(MOST_PAGES << 16).build();
    let state = State { frame, code, fuel: 0, result: Vec::new(), cache: BTreeMap::new(), limits };
    // Whatever goes wrong leaves the frame without an ending, which makes it fail.
    _ = if state.code.starts_with(&stylus::PREFIX) { stylus::run(state) } else { ewasm::run(state) };
}

struct State {
    frame: Frame,
    code: Vec<u8>,
    /// As it was at the last request.
    fuel: u64,
    /// Stylus's output, and its cache of storage: each slot with its word, and whether that is yet to be written.
    result: Vec<u8>,
    cache: BTreeMap<U256, (U256, bool)>,
    limits: StoreLimits,
}

type Outcome<T> = Result<T, Error>;

/// `has_features` allows sign extension and bulk memory.
fn load(mut state: State, module: &[u8], has_features: bool) -> Outcome<(Store<State>, Module, Linker<State>)> {
    let mut config = Config::default();
    config.consume_fuel(true).compilation_mode(CompilationMode::Eager).allow_start_fn(false).floats(false);
    config
        .wasm_multi_value(false)
        .wasm_reference_types(false)
        .wasm_sign_extension(has_features)
        .wasm_bulk_memory(has_features);
    config.set_max_recursion_depth(4096);
    let engine = Engine::new(&config);
    let gas = state.frame.run(Opcode::Gas, &[], &[], 0).unwrap_or_default().0;
    state.fuel = gas.saturating_to::<u64>().saturating_mul(INSTRUCTIONS_PER_GAS).min(MOST_INSTRUCTIONS);
    let mut store = Store::new(&engine, state);
    store.set_fuel(store.data().fuel)?;
    store.limiter(|state| &mut state.limits);
    Ok((store, Module::new(&engine, module)?, Linker::new(&engine)))
}

/// What a function of a host has at hand.
struct Access<'a>(Caller<'a, State>);

impl Access<'_> {
    fn memory(&mut self) -> Outcome<&mut [u8]> {
        let memory =
            self.0.get_export("memory").and_then(Extern::into_memory).ok_or(Error::new("no memory is exported"))?;
        Ok(memory.data_mut(&mut self.0))
    }

    fn range(&mut self, start: u32, length: usize) -> Outcome<&mut [u8]> {
        self.memory()?.get_mut(start as usize..start as usize + length).ok_or(Error::new("out of bounds"))
    }

    fn read(&mut self, start: u32, length: u32) -> Outcome<Vec<u8>> {
        Ok(self.range(start, length as usize)?.to_vec())
    }

    fn write(&mut self, start: u32, bytes: &[u8]) -> Outcome<()> {
        self.range(start, bytes.len()).map(|range| range.copy_from_slice(bytes))
    }

    /// Of so many bytes, the most significant first.
    fn word(&mut self, start: u32, length: u32) -> Outcome<U256> {
        Ok(U256::from_be_slice(&self.read(start, length)?))
    }

    fn put(&mut self, start: u32, word: U256, length: usize) -> Outcome<()> {
        self.write(start, &word.to_be_bytes::<32>()[32 - length..])
    }

    fn exchange(
        &mut self,
        opcode: Opcode,
        operands: &[U256],
        input: &[u8],
        output_length: usize,
    ) -> Outcome<(U256, Vec<u8>)> {
        let fuel = self.0.get_fuel()?;
        self.0.data_mut().exchange(fuel, opcode, operands, input, output_length)
    }

    fn ask(&mut self, opcode: Opcode, operands: &[U256]) -> Outcome<U256> {
        Ok(self.exchange(opcode, operands, &[], 0)?.0)
    }

    /// An opcode whose operands are `before`, the range of `data`, and `after`.
    fn send(&mut self, opcode: Opcode, before: &[U256], data: &[u8], after: &[U256]) -> Outcome<U256> {
        Ok(self.exchange(opcode, &[before, &[U256::ZERO, U256::from(data.len())], after].concat(), data, 0)?.0)
    }

    /// All that an opcode can copy, whose size another gives.
    fn all(&mut self, [size, copy]: [Opcode; 2], account: &[U256]) -> Outcome<Vec<u8>> {
        let size = self.ask(size, account)?;
        Ok(self.exchange(copy, &[account, &[U256::ZERO, U256::ZERO, size]].concat(), &[], size.to())?.1)
    }

    fn returned(&mut self) -> Outcome<Vec<u8>> {
        self.all([Opcode::ReturnDataSize, Opcode::ReturnDataCopy], &[])
    }

    fn calldata(&mut self) -> Outcome<Vec<u8>> {
        self.all([Opcode::CallDataSize, Opcode::CallDataCopy], &[])
    }

    fn code_of(&mut self, address: u32) -> Outcome<Vec<u8>> {
        let account = self.word(address, 20)?;
        self.all([Opcode::ExtCodeSize, Opcode::ExtCodeCopy], &[account])
    }

    /// Gives whether the call succeeds.
    fn call(
        &mut self,
        opcode: Opcode,
        gas: u64,
        to: u32,
        value: Option<U256>,
        [data, length]: [u32; 2],
    ) -> Outcome<bool> {
        let before: Vec<U256> = [U256::from(gas), self.word(to, 20)?].into_iter().chain(value).collect();
        let data = self.read(data, length)?;
        Ok(!self.send(opcode, &before, &data, &[U256::ZERO; 2])?.is_zero())
    }

    fn log(&mut self, data: &[u8], topics: &[U256]) -> Outcome<()> {
        let opcode = Opcode::from_name(&format!("log{}", topics.len())).ok_or(Error::new("too many topics"))?;
        self.send(opcode, &[], data, topics).map(drop)
    }
}

impl State {
    fn exchange(
        &mut self,
        fuel: u64,
        opcode: Opcode,
        operands: &[U256],
        input: &[u8],
        output_length: usize,
    ) -> Outcome<(U256, Vec<u8>)> {
        self.frame.work = std::mem::replace(&mut self.fuel, fuel) - fuel;
        self.frame.run(opcode, operands, input, output_length).ok_or(Error::new("the frame has ended"))
    }

    fn end(&mut self, fuel: u64, opcode: Opcode, data: &[u8]) -> Outcome<()> {
        self.exchange(fuel, opcode, &[U256::ZERO, U256::from(data.len())], data, 0).map(drop)
    }
}

/// Defines a function of a host, whose first parameter is an [`Access`].
macro_rules! define {
    ($linker:ident, $module:expr, $name:expr, |$access:ident $(, $parameter:ident: $ty:ty)*| -> $result:ty $body:block) => {
        $linker.func_wrap($module, $name, move |caller: wasmi::Caller<'_, crate::State>, $($parameter: $ty),*| -> crate::Outcome<$result> {
            let $access = &mut crate::Access(caller);
            $body
        })?;
    };
}
use define;
