//! Takes a translation unit through LLVM's tools, to a module that the host accepts.

use crate::image::{Image, with_arguments};
use crate::module::{LlvmModule, translate};
use crate::pipeline::{Pipeline, Strategy};
use crate::toolchain::{LlvmTool, Toolchain};
use crate::unit::TranslationUnit;
use crate::{Error, Host, costs, nitro};

/// A finished module, with what is needed to estimate its costs.
pub struct BuiltModule {
    /// The module, and the code that an account holds for it.
    pub image: Image,
    /// The strategy that gave this module, which may be a fallback of the one that was asked for.
    strategy: Strategy,
    /// The gas that each call pays before the module's first instruction.
    entry_gas: u64,
}

/// Builds a module that the host accepts, with `metadata` in a section of its own.
///
/// If the host would reject the module, or if the `speed` pipeline gives deployed code of more than
/// `size_limit` bytes, the module is built again with a strategy that makes smaller code.
pub fn build(
    toolchain: &dyn Toolchain,
    unit: &TranslationUnit,
    pipeline: Pipeline,
    metadata: &[u8],
    size_limit: usize,
) -> Result<BuiltModule, Error> {
    // Missing tools are reported ahead of any error in the code.
    toolchain.version()?;

    let mut strategy = pipeline.strategy();
    loop {
        let module = translate(unit, strategy, false)?;
        let image = link(toolchain, &module, metadata)?;
        let entry_gas = entry_gas(unit.host, &image);
        let is_too_large = strategy.pipeline == Pipeline::Speed
            && !unit.is_deployer
            && image.code.len() > size_limit;
        if (entry_gas.is_err() || is_too_large)
            && let Some(fallback) = strategy.fallback()
        {
            strategy = fallback;
            continue;
        }
        return Ok(BuiltModule {
            image,
            strategy,
            entry_gas: entry_gas?,
        });
    }
}

/// Estimates the cost of each block of the IR: in gas on Stylus, and in instructions on Ewasm.
///
/// The blocks of all functions are listed in order. Every call starts in the first block, so that
/// one also carries the price of entering the module.
pub fn block_costs(
    toolchain: &dyn Toolchain,
    unit: &TranslationUnit,
    built: &BuiltModule,
) -> Result<Vec<f64>, Error> {
    let module = translate(unit, built.strategy, true)?;
    let assembly = compile(toolchain, &module, "asm")?;
    let assembly = String::from_utf8_lossy(&assembly);
    let mut costs = costs::by_block(&assembly, module.block_count, unit.host);
    costs[0] += built.entry_gas as f64;
    Ok(costs)
}

/// The gas for entering a module, or the reason why the host rejects it.
fn entry_gas(host: Host, image: &Image) -> Result<u64, Error> {
    match host {
        // Ewasm's specification has no limits, and no price for entering.
        Host::Ewasm => Ok(0),
        Host::Stylus => {
            let activation = nitro::activate(&image.module)?;
            Ok(activation.entry_gas + nitro::prices::memory_gas(activation.pages))
        }
    }
}

/// Compiles and links a module. Its memory holds the stack, then the area that the constructor
/// fills, and then LLVM's own data.
fn link(toolchain: &dyn Toolchain, module: &LlvmModule, metadata: &[u8]) -> Result<Image, Error> {
    let object_file = compile(toolchain, module, "obj")?;

    let mut flags = vec![
        "--no-entry".to_owned(),
        "--strip-all".to_owned(),
        "--compress-relocations".to_owned(),
        "--stack-first".to_owned(),
        "-O2".to_owned(),
    ];
    if module.host == Host::Stylus {
        flags.push("--export=user_entrypoint".to_owned());
    }
    flags.push("-z".to_owned());
    flags.push(format!("stack-size={}", module.stack_size));
    flags.push(format!("--global-base={}", module.filled_area.end()));
    let linked = toolchain.run(LlvmTool::Linker, &flags, &object_file)?;

    let mut image = Image::new(&linked, module.filled_area, metadata, module.host)?;
    if module.is_deployer {
        image.code = with_arguments(image.code, &[]);
    }
    Ok(image)
}

/// Runs the optimizer and then the code generator. `file_type` is `obj` or `asm`.
fn compile(
    toolchain: &dyn Toolchain,
    module: &LlvmModule,
    file_type: &str,
) -> Result<Vec<u8>, Error> {
    let features = match module.host {
        Host::Stylus => "-mattr=+sign-ext,+bulk-memory",
        // Ewasm is older than any extension of Wasm.
        Host::Ewasm => "-mattr=",
    };
    let target_flags = ["-mcpu=mvp".to_owned(), features.to_owned()];

    let mut flags = module.pipeline.optimizer_flags(module.host);
    flags.extend_from_slice(&target_flags);
    let bitcode = toolchain.run(LlvmTool::Optimizer, &flags, module.text.as_bytes())?;

    let mut flags = vec!["-O2".to_owned(), format!("-filetype={file_type}")];
    flags.extend(target_flags);
    toolchain.run(LlvmTool::CodeGenerator, &flags, &bitcode)
}
