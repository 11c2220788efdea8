//! A Solidity and Yul compiler.
//!
//! ```
//! use ferrosol::{Artifact, CodePart, Input, NoFiles, OutputSelection};
//!
//! let code = Artifact::Creation(CodePart::Object);
//! let mut input = Input::default();
//! input.sources.insert("C.sol".into(), "contract C { uint public x = 1; }".into());
//! input.settings.output_selection = OutputSelection::everywhere([code]);
//! let output = ferrosol::compile(&input, &NoFiles);
//! assert!(!output.has_errors());
//! assert!(output.contracts["C.sol"]["C"].text(code).is_some_and(|hex| !hex.is_empty()));
//! ```
//!
//! # Input and output
//!
//! The compiler itself touches no file, environment variable or process. It gets imports from a
//! [`Loader`], and its cache and LLVM's tools from [`Services`]. With the feature `native`, which
//! is on by default, [`compile`] supplies services that use this machine's disk and its installed
//! LLVM. [`compile_with`] takes any others.
//!
//! # A tour of the crate
//!
//! This crate is the driver: it decides the order of the work and spreads it over threads.
//!
//! | Modules | Job |
//! |---|---|
//! | `input`, `output`, `stream`, `message` | The request and the answer, as types and as Standard JSON |
//! | `load` | Reads and parses the sources and their imports |
//! | `solidity`, `yul`, `ssa` | Take each language from text to IR |
//! | `codegen` | Prepares the IR and hands it to a back end |
//! | `backend` | The interface of a back end, and those for the EVM and for Wasm |
//! | `contracts`, `objects`, `code_outputs` | Make the outputs that were selected |
//! | `cache` | Reuses the code of earlier builds |
//! | `native` | The only module that uses the operating system's files and processes |

mod backend;
mod cache;
mod code_outputs;
mod codegen;
mod contracts;
mod costs;
mod describer;
mod explanation;
mod input;
mod interfaces;
mod load;
mod loader;
mod message;
#[cfg(feature = "native")]
mod native;
mod objects;
mod output;
mod profiled;
mod services;
mod session;
mod solidity;
mod ssa;
mod standard;
mod stream;
mod yul;

use std::io;

use bumpalo_herd::Herd;
pub use ferrosol_artifacts::code::placeholder;
pub use ferrosol_artifacts::metadata::{BytecodeHash, long_version};
pub use ferrosol_cost::{
    Bound, Formula, GasFormulas, LineCost, Place, Symbol, SymbolKind, Term, Unbounded, Unit,
};
use ferrosol_ir::InternalError;
pub use ferrosol_opt::pass_names;
pub use ferrosol_source::{ErrorType, Timings};
pub use ferrosol_target::{EvmVersion, Release};
pub use ferrosol_wasm::{
    Error as WasmError, LlvmTool, NoToolchain, Pipeline, Toolchain, stylus_program, with_arguments,
};
pub use input::*;
pub use loader::{Loader, NoFiles};
pub use message::{Location, Message, Note, Style};
#[cfg(feature = "native")]
pub use native::{CacheFolder, Llvm};
pub use output::{Artifacts, Output, SourceOutput};
pub use services::{CacheKey, CacheStore, Services};
pub use standard::STANDARD_LIBRARY;

use crate::session::Session;
use crate::stream::AnswerStream;

/// Compiles a request. A bug in the compiler becomes an error in the output, never a panic.
///
/// With the feature `native`, the cache is the folder that [`Options::cache`] names, and Wasm is
/// built with the installed LLVM. Without the feature there is no cache and no LLVM.
pub fn compile(input: &Input, loader: &dyn Loader) -> Output {
    with_default_services(input, |services| compile_with(input, loader, services))
}

/// Compiles a request as [`compile`] does, and writes the answer in Standard JSON. Returns the
/// timings.
///
/// The text is that of [`Output::write_json`]. But each contract and each AST is written as soon as
/// it is made, so the answer is never in memory as a whole. `out` should be buffered.
///
/// The ASTs come after the messages. If the compiler panics on one, this returns an error.
pub fn compile_and_write(
    input: &Input,
    loader: &dyn Loader,
    out: &mut (dyn io::Write + Send),
) -> io::Result<Timings> {
    let stream = AnswerStream::new(out, input.warnings());
    let mut output = with_default_services(input, |services| {
        compile_request(input, loader, services, Some(&stream))
    });
    stream.finish(&output)?;
    let timings = std::mem::take(&mut output.timings);
    input.options.discard(output);
    Ok(timings)
}

#[cfg(feature = "native")]
fn with_default_services<T>(input: &Input, work: impl FnOnce(Services) -> T) -> T {
    work(native::NativeServices::new(&input.options).services())
}

#[cfg(not(feature = "native"))]
fn with_default_services<T>(_: &Input, work: impl FnOnce(Services) -> T) -> T {
    work(Services::default())
}

/// Compiles a request in Standard JSON, as [`compile`] does.
pub fn compile_json(request: &[u8], options: Options, loader: &dyn Loader) -> Output {
    let input = match Input::from_json(request) {
        Ok(input) => Input { options, ..input },
        Err(error) => return Output::failure([*error]),
    };
    let output = compile(&input, loader);
    input.options.clone().discard(input);
    output
}

/// Compiles a request with the caller's own cache and toolchain. [`Options::cache`] is ignored.
pub fn compile_with(input: &Input, loader: &dyn Loader, services: Services) -> Output {
    compile_request(input, loader, services, None)
}

/// Checks the request, and compiles it. The front end may write its answer to `stream`.
fn compile_request(
    input: &Input,
    loader: &dyn Loader,
    services: Services,
    stream: Option<&AnswerStream>,
) -> Output {
    if input.sources.is_empty() {
        let error = Message::general(ErrorType::Json, "`sources` names no file.");
        return Output::failure([error]);
    }
    if let Some(conflict) = input.conflict(services.toolchain) {
        return Output::failure([conflict]);
    }

    let session = Session::new(input, loader, services);
    let mut output = if cfg!(target_family = "wasm") {
        run_on_this_thread(&session, stream)
    } else {
        run_on_thread_pool(&session, stream)
    };
    output.errors.splice(0..0, input.warnings());
    output.timings = session.monitor.into_timings();
    output
}

/// Runs a compilation on threads of its own, whose stacks are deep enough for any source.
fn run_on_thread_pool(session: &Session, stream: Option<&AnswerStream>) -> Output {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(session.options().jobs.map_or(0, usize::from))
        .stack_size(ferrosol_source::STACK_BYTES)
        .build();
    let pool = match pool {
        Ok(pool) => pool,
        Err(error) => {
            let text = format!("Cannot start a thread: {error}.");
            return Output::failure([Message::general(ErrorType::Fatal, text)]);
        }
    };
    pool.install(|| {
        InternalError::catch("compile", "the input", || run(session, stream))
            .unwrap_or_else(|error| Output::failure([Message::internal(&error)]))
    })
}

/// Runs a compilation in WebAssembly, where rayon does all work on the calling thread. Nothing
/// unwinds there, so a panic reaches the host as a trap.
fn run_on_this_thread(session: &Session, stream: Option<&AnswerStream>) -> Output {
    let options = session.options();
    if options.timings || options.jobs.is_some_and(|jobs| jobs.get() > 1) {
        let text = "In WebAssembly, the compiler has one thread and no clock. Unset the options \
                    `jobs` and `timings`.";
        return Output::failure([Message::general(ErrorType::Fatal, text)]);
    }
    run(session, stream)
}

/// Reads the sources and hands them to the front end of their language.
fn run(session: &Session, stream: Option<&AnswerStream>) -> Output {
    let arena = Herd::new();
    let output = match load::given_sources(session, &arena) {
        Err(errors) => Output::failure(errors),
        Ok(sources) => match session.input.language {
            Language::Solidity => solidity::compile(session, &arena, sources, stream),
            Language::Yul => objects::compile(session, &sources, |diagnostics| {
                yul::read(session, &arena, &sources, diagnostics)
            }),
            Language::Ssa => objects::compile(session, &sources, |diagnostics| {
                ssa::read(session, &sources, diagnostics)
            }),
        },
    };
    session.options().discard(arena);
    output
}
