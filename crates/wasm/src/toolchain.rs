//! The interface through which the back end reaches LLVM's tools.

use crate::Error;

/// The oldest major release of LLVM that works. The runtime's routines use intrinsics without
/// declaring them, which earlier releases reject.
pub const MIN_LLVM_VERSION: u32 = 19;

/// One of the programs that turn LLVM IR into a Wasm module, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlvmTool {
    /// `opt`, which reads LLVM IR as text and writes bitcode.
    Optimizer,
    /// `llc`, which reads bitcode and writes an object file or assembly text.
    CodeGenerator,
    /// `wasm-ld`, which reads one object file and writes a module.
    Linker,
}

/// LLVM's tools, wherever they run.
pub trait Toolchain: Sync {
    /// The release of LLVM, such as `19.1.7`, or the reason why the tools are not available.
    ///
    /// It is called only by builds that involve Wasm, so an implementation may put off the search
    /// for the tools until then.
    fn version(&self) -> Result<&str, Error>;

    /// Runs a tool on `input` and returns what it writes. The `flags` name no files: how the input
    /// and the output travel is left to the implementation.
    fn run(&self, tool: LlvmTool, flags: &[String], input: &[u8]) -> Result<Vec<u8>, Error>;
}

/// Has no tools. LLVM IR can still be printed, but a request for a module is an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoToolchain;

impl NoToolchain {
    fn error() -> Error {
        Error::general(
            "Wasm needs LLVM's tools, and this compilation has none. Enable the `native` feature \
             of the ferrosol library, or pass a toolchain to `compile_with`.",
        )
    }
}

impl Toolchain for NoToolchain {
    fn version(&self) -> Result<&str, Error> {
        Err(NoToolchain::error())
    }

    fn run(&self, _: LlvmTool, _: &[String], _: &[u8]) -> Result<Vec<u8>, Error> {
        Err(NoToolchain::error())
    }
}
