//! Ewasm and Stylus on an interpreter, as guests of the embedded chain, for tests.
//!
//! Stylus is a model of Nitro, with its checks and its gas. Ewasm follows its published interface, which has no final
//! prices: a frame gets instructions in proportion to its gas, and pays only for what it asks of the chain.

mod contest;
mod ewasm;
mod stylus;

pub use contest::{Script, Verdict, contest};
use ferrosol_chain::{Chain, Frame, Guests};
use ferrosol_target::{EvmVersion, Opcode, U256};
use wasmi::{
    CompilationMode, Config, Engine, Error, Instance, Linker, Memory, Module, Store,
    StoreContextMut, StoreLimits, StoreLimitsBuilder,
};

const MAX_MEMORY_BYTES: usize = 8 << 20;

/// A chain on which modules of both hosts run beside the EVM's code.
pub fn chain(evm_version: EvmVersion) -> Chain {
    let mut chain = Chain::new(evm_version);
    chain.guests = Some(Guests {
        is_guest: is_module,
        run,
    });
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
    let limits = StoreLimitsBuilder::new()
        .memory_size(MAX_MEMORY_BYTES)
        .build();
    let state = State {
        frame,
        code,
        memory: None,
        limits,
        fuel: 0,
        stylus: stylus::Program::default(),
    };
    // Whatever goes wrong leaves the frame without an ending, which makes it halt.
    _ = if state.code.starts_with(&stylus::PREFIX) {
        stylus::run(state)
    } else {
        ewasm::run(state)
    };
}

struct State {
    frame: Frame,
    code: Vec<u8>,
    memory: Option<Memory>,
    limits: StoreLimits,
    /// The instructions that an Ewasm module had left at the last request.
    fuel: u64,
    stylus: stylus::Program,
}

type Outcome<T> = Result<T, Error>;

fn ended() -> Error {
    Error::new("the frame has ended")
}

/// `define` adds the functions of the host.
fn instantiate(
    state: State,
    module: &[u8],
    mut config: Config,
    define: fn(&mut Linker<State>) -> Outcome<()>,
) -> Outcome<(Store<State>, Instance)> {
    config
        .compilation_mode(CompilationMode::Eager)
        .allow_start_fn(false)
        .floats(false);
    let engine = Engine::new(config.wasm_multi_value(false).wasm_reference_types(false));
    let mut store = Store::new(&engine, state);
    store.limiter(|state| &mut state.limits);
    let mut linker = Linker::new(&engine);
    define(&mut linker)?;
    let instance = linker.instantiate_and_start(&mut store, &Module::new(&engine, module)?)?;
    store.data_mut().memory = instance.get_memory(&store, "memory");
    Ok((store, instance))
}

/// What a function of a host has at hand.
struct Access<'a>(StoreContextMut<'a, State>);

impl Access<'_> {
    fn memory(&mut self) -> Outcome<&mut [u8]> {
        let memory = self
            .0
            .data()
            .memory
            .ok_or(Error::new("no memory is exported"))?;
        Ok(memory.data_mut(&mut self.0))
    }

    fn range(&mut self, start: u32, length: usize) -> Outcome<&mut [u8]> {
        self.memory()?
            .get_mut(start as usize..start as usize + length)
            .ok_or(Error::new("out of bounds"))
    }

    fn read(&mut self, start: u32, length: u32) -> Outcome<Vec<u8>> {
        Ok(self.range(start, length as usize)?.to_vec())
    }

    fn write(&mut self, start: u32, bytes: &[u8]) -> Outcome<()> {
        self.range(start, bytes.len())
            .map(|range| range.copy_from_slice(bytes))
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
        if self.0.data().stylus.ink.is_some() {
            return self.exchange_for_ink(opcode, operands, input, output_length);
        }
        let fuel = self.0.get_fuel()?;
        let state = self.0.data_mut();
        state.frame.work = std::mem::replace(&mut state.fuel, fuel) - fuel;
        state
            .frame
            .run(opcode, operands, input, output_length)
            .ok_or_else(ended)
    }

    fn ask(&mut self, opcode: Opcode, operands: &[U256]) -> Outcome<U256> {
        Ok(self.exchange(opcode, operands, &[], 0)?.0)
    }

    /// An opcode whose operands are `before`, the range of `data`, and `after`.
    fn send(
        &mut self,
        opcode: Opcode,
        before: &[U256],
        data: &[u8],
        after: &[U256],
    ) -> Outcome<U256> {
        Ok(self
            .exchange(
                opcode,
                &[before, &[U256::ZERO, U256::from(data.len())], after].concat(),
                data,
                0,
            )?
            .0)
    }

    /// All that an opcode can copy, whose size another gives.
    fn all(&mut self, [size, copy]: [Opcode; 2], account: &[U256]) -> Outcome<Vec<u8>> {
        let size = self.ask(size, account)?;
        Ok(self
            .exchange(
                copy,
                &[account, &[U256::ZERO, U256::ZERO, size]].concat(),
                &[],
                size.to(),
            )?
            .1)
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
        let before: Vec<U256> = [U256::from(gas), self.word(to, 20)?]
            .into_iter()
            .chain(value)
            .collect();
        let data = self.read(data, length)?;
        Ok(!self
            .send(opcode, &before, &data, &[U256::ZERO; 2])?
            .is_zero())
    }

    fn log(&mut self, data: &[u8], topics: &[U256]) -> Outcome<()> {
        let opcode = Opcode::from_name(&format!("log{}", topics.len()))
            .ok_or(Error::new("too many topics"))?;
        self.send(opcode, &[], data, topics).map(drop)
    }
}

/// Defines a function of a host, whose first parameter is an [`Access`].
macro_rules! define {
    ($linker:ident, $module:expr, $name:expr, |$access:ident $(, $parameter:ident: $ty:ty)*| -> $result:ty $body:block) => {
        $linker.func_wrap($module, $name, move |mut caller: wasmi::Caller<'_, crate::State>, $($parameter: $ty),*| -> crate::Outcome<$result> {
            let $access = &mut crate::Access(wasmi::AsContextMut::as_context_mut(&mut caller));
            $body
        })?;
    };
}
use define;
