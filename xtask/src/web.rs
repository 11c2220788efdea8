//! `cargo xtask web`: builds the compiler for JavaScript, and the playground.
//!
//! | In `target/web` | Content |
//! |---|---|
//! | `npm/solc` | `packages/npm/solc` as the npm package has it, with the built files |
//! | `playground` | The whole static site |

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::{process, workspace};

const TARGET: &str = "wasm32-unknown-unknown";
/// The size of the stack in the module's memory. It is so large that the engine's own stack is the
/// limit, and pages that are not used cost nothing.
const STACK_BYTES: usize = 32 << 20;

const SOLC_SOURCES: &str = "packages/npm/solc";

#[derive(clap::Args)]
pub(crate) struct Web {}

impl Web {
    pub(crate) fn run(&self) -> Result<()> {
        let wasm = build_module()?;
        let output = path("");
        if output.exists() {
            fs::remove_dir_all(&output)?;
        }
        let soljson = soljson(&wasm)?;
        write_npm_files(&wasm, &soljson)?;
        write_playground(&soljson)?;
        println!("Wrote {}", output.display());
        Ok(())
    }
}

/// A path within the output.
fn path(relative: &str) -> PathBuf {
    workspace::path("target/web").join(relative)
}

/// Fails unless the output is there.
pub(crate) fn ensure_built() -> Result<()> {
    ensure!(path("").exists(), "run `cargo xtask web` first");
    Ok(())
}

/// Compiles `crates/soljson`, and returns the module.
fn build_module() -> Result<Vec<u8>> {
    // A folder of its own keeps this build from waiting for a native one, or from replacing the
    // build scripts of another toolchain.
    let folder = workspace::path("target/wasm");
    let mut cargo = workspace::cargo(&format!(
        "rustc --locked --quiet --package ferrosol-soljson --crate-type cdylib --profile web \
         --target {TARGET} -- -Cstrip=symbols -Clink-arg=-zstack-size={STACK_BYTES}"
    ));
    cargo.env("CARGO_TARGET_DIR", &folder);
    use_wasm_toolchain(&mut cargo)?;
    process::run(&mut cargo).with_context(|| {
        format!(
            "this needs Rust's target {TARGET}. Run `rustup target add {TARGET}`, or set \
             FERROSOL_WASM_TOOLCHAIN to a folder with a `cargo` and a `rustc` that have it"
        )
    })?;
    Ok(fs::read(
        folder.join(TARGET).join("web/ferrosol_soljson.wasm"),
    )?)
}

/// Puts the folder that `FERROSOL_WASM_TOOLCHAIN` names, if any, first on a command's `PATH`.
fn use_wasm_toolchain(command: &mut Command) -> Result<()> {
    if let Some(toolchain) = env::var_os("FERROSOL_WASM_TOOLCHAIN") {
        let mut folders = vec![PathBuf::from(toolchain)];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        command.env("PATH", env::join_paths(folders)?);
    }
    Ok(())
}

/// The text of `soljson.js`, which holds the module and the scripts that drive it.
fn soljson(wasm: &[u8]) -> Result<String> {
    let mut text = process::read(&workspace::path("crates/soljson/soljson.template.js"))?;
    for name in ["compiler.js", "emscripten.js"] {
        let script = process::read(&workspace::path(SOLC_SOURCES).join(name))?;
        text = fill_in(&text, &format!("/* @{name}@ */"), &script)?;
    }
    fill_in(&text, "@ferrosol.wasm@", &BASE64_STANDARD.encode(wasm))
}

fn write_npm_files(wasm: &[u8], soljson: &str) -> Result<()> {
    let folder = path("npm/solc");
    copy_files(&workspace::path(SOLC_SOURCES), &folder)?;
    fs::write(folder.join("ferrosol.wasm"), wasm)?;
    process::write(&folder.join("soljson.js"), soljson)
}

fn write_playground(soljson: &str) -> Result<()> {
    let folder = path("playground");
    copy_files(&workspace::path("packages/playground"), &folder)?;
    fs::remove_file(folder.join("examples.d.ts"))?;
    process::write(&folder.join("examples.js"), &examples_script()?)?;
    process::write(&folder.join("soljson.js"), soljson)?;

    // A browser hashes an inline script after it has changed CRLF to LF.
    let explorer_script = ferrosol_explorer::SCRIPT.replace("\r\n", "\n");
    let hash = BASE64_STANDARD.encode(Sha256::digest(explorer_script));
    let page = folder.join("index.html");
    let text = fill_in(&process::read(&page)?, "@explorer-hash@", &hash)?;
    process::write(&page, &text)
}

/// A module that holds the Solidity files in `examples`.
fn examples_script() -> Result<String> {
    let mut examples = BTreeMap::new();
    for entry in fs::read_dir(workspace::path("examples"))? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        if name.ends_with(".sol") {
            examples.insert(name, process::read(&entry.path())?);
        }
    }
    let json = serde_json::to_string(&examples)?;
    Ok(format!("export const EXAMPLES = {json};\n"))
}

fn fill_in(template: &str, placeholder: &str, text: &str) -> Result<String> {
    let parts = template.split_once(placeholder);
    let (before, after) = parts.with_context(|| format!("a template lacks `{placeholder}`"))?;
    Ok([before, text, after].concat())
}

/// Copies the files of a folder that has no subfolders.
fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        fs::copy(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(())
}
