//! Ewasm and Stylus on an interpreter, as guests of the embedded chain. Only tests use them.
//!
//! The Stylus host is a model of Nitro, with its checks and its gas. The Ewasm host follows the
//! published interface, which has no final prices: a frame may run instructions in proportion to
//! its gas, and pays only for what it asks of the chain.

mod differential;
mod ewasm;
mod host;
mod stylus;

pub use differential::{CallScript, HostVerdict, compare_with_evm};
use ferrosol_chain::{Chain, GuestFrame, GuestRuntime};
use ferrosol_target::EvmVersion;

const WASM_MAGIC: &[u8] = b"\0asm";

/// A chain on which modules for both hosts run beside EVM bytecode.
pub fn chain(evm_version: EvmVersion) -> Chain {
    let mut chain = Chain::new(evm_version);
    chain.guests = Some(GuestRuntime {
        is_guest: is_module,
        run: run_module,
    });
    chain
}

/// Whether an account's code is for one of the hosts.
pub fn is_module(code: &[u8]) -> bool {
    code.starts_with(WASM_MAGIC) || code.starts_with(&stylus::PREFIX)
}

/// The data of a transaction that runs creation code, of any target, with these arguments.
pub fn deployment(creation: &[u8], arguments: &[u8]) -> Vec<u8> {
    // An Ewasm deployer ends with an empty section for arguments, which is replaced.
    let empty_arguments = ferrosol::with_arguments(Vec::new(), &[]);
    match creation.strip_suffix(&empty_arguments[..]) {
        Some(module) => ferrosol::with_arguments(module.to_vec(), arguments),
        None => [creation, arguments].concat(),
    }
}

fn run_module(code: Vec<u8>, frame: GuestFrame) {
    // After an error, nothing has ended the frame, so the chain makes it halt exceptionally.
    _ = if code.starts_with(&stylus::PREFIX) {
        stylus::run(&code, frame)
    } else {
        ewasm::run(&code, frame)
    };
}
