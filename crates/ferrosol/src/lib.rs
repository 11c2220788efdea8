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

mod attempts;
mod cache;
mod codegen;
mod contracts;
mod costs;
mod explanation;
mod input;
mod interfaces;
mod load;
mod loader;
mod message;
mod objects;
mod output;
mod profiled;
mod solidity;
mod ssa;
mod standard;
mod wasm;
mod yul;

use bumpalo_herd::Herd;
pub use ferrosol_artifacts::code::placeholder;
pub use ferrosol_artifacts::metadata::{BytecodeHash, long_version};
use ferrosol_ir::{InternalError, Monitor};

pub use ferrosol_cost::{
    Bound, Formula, GasFormulas, LineCost, Place, Symbol, SymbolKind, Term, Unbounded, Unit,
};
pub use ferrosol_opt::pass_names;
pub use ferrosol_source::{ErrorType, Timings};
use ferrosol_syntax::Target;
pub use ferrosol_target::{EvmVersion, Release};
pub use ferrosol_wasm::{Llvm, Pipeline, stylus_program, with_arguments};
pub use input::*;
pub use loader::{Loader, NoFiles};
pub use message::{Location, Message, Note, Style};
pub use output::{Artifacts, Output, SourceOutput};
pub use standard::STANDARD_LIBRARY;

/// What every step of one compilation shares.
struct Session<'s> {
    input: &'s Input,
    loader: &'s dyn Loader,
    target: Target,
    monitor: Monitor,
    llvm: std::sync::OnceLock<Result<Llvm, ferrosol_wasm::Error>>,
}

/// Compiles a request. A fault of the compiler itself is an error in the output, and no panic.
pub fn compile(input: &Input, loader: &dyn Loader) -> Output {
    let settings = &input.settings;
    let options = &input.options;
    if input.sources.is_empty() {
        return Output::failure([Message::general(
            ErrorType::Json,
            "`sources` names no file.",
        )]);
    } else if let Some(conflict) = input.conflict() {
        return Output::failure([conflict]);
    }
    let target = Target {
        release: options.release,
        evm_version: settings.evm_version(options.release),
    };
    let session = Session {
        input,
        loader,
        target,
        llvm: Default::default(),
        monitor: if options.timings {
            Monitor::timed()
        } else {
            Monitor::default()
        },
    };
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, usize::from))
        .stack_size(ferrosol_source::STACK_BYTES)
        .build();
    let mut output = match threads {
        Ok(threads) => threads.install(|| {
            InternalError::catch("compile", "the input", || session.run())
                .unwrap_or_else(|error| Output::failure([Message::internal(&error)]))
        }),
        Err(error) => Output::failure([Message::general(
            ErrorType::Fatal,
            format!("Cannot start a thread: {error}."),
        )]),
    };
    output.errors.splice(0..0, input.warnings());
    output.timings = session.monitor.into_timings();
    output
}

/// Compiles a request in Standard JSON.
pub fn compile_json(request: &[u8], options: Options, loader: &dyn Loader) -> Output {
    match Input::from_json(request) {
        Ok(input) => {
            let input = Input { options, ..input };
            let output = compile(&input, loader);
            input.options.clone().discard(input);
            output
        }
        Err(error) => Output::failure([*error]),
    }
}

impl Session<'_> {
    /// It is looked for when it is first needed.
    fn llvm(&self) -> Result<&Llvm, ferrosol_wasm::Error> {
        self.llvm
            .get_or_init(Llvm::find)
            .as_ref()
            .map_err(Clone::clone)
    }

    fn run(&self) -> Output {
        let arena = Herd::new();
        let output = match (load::given_sources(self, &arena), self.input.language) {
            (Err(errors), _) => Output::failure(errors),
            (Ok(sources), Language::Solidity) => solidity::compile(self, &arena, sources),
            (Ok(sources), Language::Yul) => objects::compile(self, &sources, |found| {
                yul::read(self, &arena, &sources, found)
            }),
            (Ok(sources), Language::Ssa) => {
                objects::compile(self, &sources, |found| ssa::read(self, &sources, found))
            }
        };
        self.input.options.discard(arena);
        output
    }
}
