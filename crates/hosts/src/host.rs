//! What both hosts share: instantiating a module, access to its memory, and requests to the chain.
//!
//! A `pointer` is an address in the module's memory.

use ferrosol_chain::{GuestFrame, GuestOp, OpcodeReply};
use ferrosol_target::{Opcode, U256};
use wasmi::{
    CompilationMode, Config, Engine, Error, Instance, Linker, Memory, Module, Store,
    StoreContextMut, StoreLimits, StoreLimitsBuilder,
};

pub(crate) const WORD_BYTES: usize = 32;
pub(crate) const ADDRESS_BYTES: usize = 20;
const MAX_MEMORY_BYTES: usize = 8 << 20;

/// A value, or an error that traps the module.
pub(crate) type OrTrap<T> = Result<T, Error>;

/// The state that is particular to one host, and its method of paying for the chain's work.
pub(crate) trait Platform: Sized + 'static {
    /// Has the chain run an opcode, and accounts for it.
    fn run_opcode(host: &mut HostContext<Self>, op: GuestOp) -> OrTrap<OpcodeReply>;
}

/// The state of one running module.
pub(crate) struct HostState<P> {
    frame: GuestFrame,
    platform: P,
    memory: Option<Memory>,
    limits: StoreLimits,
}

/// The error for a request that has no reply. This is also how a module stops after it returns.
pub(crate) fn frame_ended() -> Error {
    Error::new("the frame has ended")
}

/// Validates and instantiates a module. `define_imports` adds the functions of the host.
pub(crate) fn instantiate<P: Platform>(
    frame: GuestFrame,
    platform: P,
    module: &[u8],
    mut config: Config,
    define_imports: fn(&mut Linker<HostState<P>>) -> OrTrap<()>,
) -> OrTrap<(Store<HostState<P>>, Instance)> {
    config
        .compilation_mode(CompilationMode::Eager)
        .allow_start_fn(false)
        .floats(false)
        .wasm_multi_value(false)
        .wasm_reference_types(false);
    let engine = Engine::new(&config);
    let limits = StoreLimitsBuilder::new()
        .memory_size(MAX_MEMORY_BYTES)
        .build();
    let mut store = Store::new(
        &engine,
        HostState {
            frame,
            platform,
            memory: None,
            limits,
        },
    );
    store.limiter(|state| &mut state.limits);

    let mut linker = Linker::new(&engine);
    define_imports(&mut linker)?;
    let module = Module::new(&engine, module)?;
    let instance = linker.instantiate_and_start(&mut store, &module)?;
    store.data_mut().memory = instance.get_memory(&store, "memory");
    Ok((store, instance))
}

/// A host function's access to the module and to the chain.
pub(crate) struct HostContext<'a, P> {
    pub store: StoreContextMut<'a, HostState<P>>,
}

impl<P: Platform> HostContext<'_, P> {
    pub(crate) fn frame(&mut self) -> &mut GuestFrame {
        &mut self.store.data_mut().frame
    }

    pub(crate) fn platform(&mut self) -> &mut P {
        &mut self.store.data_mut().platform
    }

    fn memory_range(&mut self, pointer: u32, length: usize) -> OrTrap<&mut [u8]> {
        let Some(memory) = self.store.data().memory else {
            return Err(Error::new("no memory is exported"));
        };
        let start = pointer as usize;
        let range = memory
            .data_mut(&mut self.store)
            .get_mut(start..start + length);
        range.ok_or_else(|| Error::new("out of bounds"))
    }

    pub(crate) fn read(&mut self, pointer: u32, length: u32) -> OrTrap<Vec<u8>> {
        Ok(self.memory_range(pointer, length as usize)?.to_vec())
    }

    pub(crate) fn write(&mut self, pointer: u32, bytes: &[u8]) -> OrTrap<()> {
        self.memory_range(pointer, bytes.len())?
            .copy_from_slice(bytes);
        Ok(())
    }

    /// Reads a big-endian number of `length` bytes.
    pub(crate) fn read_number(&mut self, pointer: u32, length: usize) -> OrTrap<U256> {
        Ok(U256::from_be_slice(self.memory_range(pointer, length)?))
    }

    pub(crate) fn read_word(&mut self, pointer: u32) -> OrTrap<U256> {
        self.read_number(pointer, WORD_BYTES)
    }

    pub(crate) fn read_address(&mut self, pointer: u32) -> OrTrap<U256> {
        self.read_number(pointer, ADDRESS_BYTES)
    }

    /// Writes the lowest `length` bytes of a word, in big-endian order.
    pub(crate) fn write_number(&mut self, pointer: u32, word: U256, length: usize) -> OrTrap<()> {
        let bytes = word.to_be_bytes::<WORD_BYTES>();
        self.write(pointer, &bytes[WORD_BYTES - length..])
    }

    /// Runs an opcode that does not use memory, and returns its result.
    pub(crate) fn run(&mut self, opcode: Opcode, operands: &[U256]) -> OrTrap<U256> {
        Ok(P::run_opcode(self, GuestOp::new(opcode, operands))?.result)
    }

    /// Runs an opcode that reads `data` from memory. Its operands are those of `before`, then the
    /// offset and the length of the data, and then those of `after`.
    pub(crate) fn run_with_data(
        &mut self,
        opcode: Opcode,
        before: &[U256],
        data: &[u8],
        after: &[U256],
    ) -> OrTrap<U256> {
        let operands = [before, &[U256::ZERO, U256::from(data.len())], after].concat();
        let op = GuestOp {
            input: data,
            ..GuestOp::new(opcode, &operands)
        };
        Ok(P::run_opcode(self, op)?.result)
    }

    /// Fetches all the bytes that `copy` can copy. `size` is the opcode that gives their number,
    /// and `account` has the first operand of both, if they take one.
    fn copy_all(&mut self, size: Opcode, copy: Opcode, account: &[U256]) -> OrTrap<Vec<u8>> {
        let length = self.run(size, account)?;
        let operands = [account, &[U256::ZERO, U256::ZERO, length]].concat();
        let op = GuestOp {
            output_length: length.to(),
            ..GuestOp::new(copy, &operands)
        };
        Ok(P::run_opcode(self, op)?.output)
    }

    pub(crate) fn return_data(&mut self) -> OrTrap<Vec<u8>> {
        self.copy_all(Opcode::ReturnDataSize, Opcode::ReturnDataCopy, &[])
    }

    pub(crate) fn calldata(&mut self) -> OrTrap<Vec<u8>> {
        self.copy_all(Opcode::CallDataSize, Opcode::CallDataCopy, &[])
    }

    pub(crate) fn code_of(&mut self, account: U256) -> OrTrap<Vec<u8>> {
        self.copy_all(Opcode::ExtCodeSize, Opcode::ExtCodeCopy, &[account])
    }

    /// Makes a call of any kind, and returns whether it has succeeded. `value` is given exactly if
    /// the opcode takes one. The output is left in the return data.
    pub(crate) fn call(
        &mut self,
        opcode: Opcode,
        gas: u64,
        callee: U256,
        value: Option<U256>,
        data: &[u8],
    ) -> OrTrap<bool> {
        let mut before = vec![U256::from(gas), callee];
        before.extend(value);
        let no_output = [U256::ZERO; 2];
        let success = self.run_with_data(opcode, &before, data, &no_output)?;
        Ok(!success.is_zero())
    }

    pub(crate) fn log(&mut self, data: &[u8], topics: &[U256]) -> OrTrap<()> {
        let Some(opcode) = Opcode::from_name(&format!("log{}", topics.len())) else {
            return Err(Error::new("too many topics"));
        };
        self.run_with_data(opcode, &[], data, topics)?;
        Ok(())
    }
}

/// Defines a function that modules can import. Its first parameter is the [`HostContext`]. Its body
/// gives the declared result, or `()` if there is none, in an [`OrTrap`].
macro_rules! host_function {
    (
        $platform:ty, $linker:ident, $module:expr, $name:expr,
        fn($host:ident $(, $parameter:ident: $ty:ty)* $(,)?) $(-> $result:ty)? $body:block
    ) => {
        $linker.func_wrap(
            $module,
            $name,
            move |mut caller: wasmi::Caller<'_, _>, $($parameter: $ty),*|
                -> $crate::host::OrTrap<$crate::host::result_type!($($result)?)>
            {
                let store = wasmi::AsContextMut::as_context_mut(&mut caller);
                let $host = &mut $crate::host::HostContext::<$platform> { store };
                $body
            },
        )?;
    };
}

macro_rules! result_type {
    () => {
        ()
    };
    ($result:ty) => {
        $result
    };
}

pub(crate) use {host_function, result_type};
