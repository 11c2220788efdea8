//! Finds LLVM's tools and runs them, without a shell.
//!
//! Each tool reads a file that has no name and writes to a pipe, so nothing is left behind if the build is terminated.

use std::env;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::module::{Text, translate};
use crate::pipeline::Strategy;
use crate::{Error, Host, Image, Pipeline, Unit, costs, nitro};

const TOOLS: [&str; 3] = ["opt", "llc", "wasm-ld"];
/// The runtime leaves intrinsics undeclared, which is allowed from this release on.
const OLDEST: u32 = 19;
const NEWEST_SUFFIX: u32 = 30;

#[derive(Clone, Debug)]
pub struct Llvm {
    tools: [PathBuf; 3],
    pub version: String,
}

pub struct Built {
    pub image: Image,
    strategy: Strategy,
    /// What each call pays on Stylus before its first instruction.
    entry_gas: u64,
}

impl Llvm {
    /// Looks in the folder that `FERROSOL_LLVM` names, or else on the path, also for names such as `opt-19`.
    pub fn find() -> Result<Llvm, Error> {
        let folders: Vec<PathBuf> =
            match env::var_os("FERROSOL_LLVM").filter(|folder| !folder.is_empty()) {
                Some(folder) => vec![folder.into()],
                None => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
            };
        let with_suffix = |suffix: String| {
            let find = |tool| {
                let name = format!("{tool}{suffix}{}", env::consts::EXE_SUFFIX);
                std::path::absolute(
                    folders
                        .iter()
                        .map(|folder| folder.join(&name))
                        .find(|path| path.is_file())?,
                )
                .ok()
            };
            let tools = [find(TOOLS[0])?, find(TOOLS[1])?, find(TOOLS[2])?];
            let banner = String::from_utf8(
                Command::new(&tools[1])
                    .arg("--version")
                    .output()
                    .ok()?
                    .stdout,
            )
            .ok()?;
            let version = banner
                .split_once("LLVM version ")?
                .1
                .split_whitespace()
                .next()?
                .to_owned();
            (version.split('.').next()?.parse::<u32>().ok()? >= OLDEST)
                .then_some(Llvm { tools, version })
        };
        let suffixes = [String::new()]
            .into_iter()
            .chain((OLDEST..=NEWEST_SUFFIX).map(|major| format!("-{major}")));
        suffixes.into_iter().find_map(with_suffix).ok_or_else(|| {
            Error::general(format!(
                "Wasm needs `opt`, `llc` and `wasm-ld` of LLVM {OLDEST} or later. On Debian, run `apt install llvm-{OLDEST} lld-{OLDEST}`. \
                 If they are not on the path, set FERROSOL_LLVM to their folder."
            ))
        })
    }

    /// A module that the host accepts, with `metadata` in a section of its own.
    ///
    /// `speed` gives way to `size` if its code has more than `size_limit` bytes.
    pub fn build(
        &self,
        unit: &Unit,
        pipeline: Pipeline,
        metadata: &[u8],
        size_limit: usize,
    ) -> Result<Built, Error> {
        let mut strategy = pipeline.strategy();
        loop {
            let image = self.link(&translate(unit, strategy, false)?, metadata)?;
            // Ewasm's specification has no limits, and no price for entering.
            let entry_gas = match unit.host {
                Host::Ewasm => Ok(0),
                Host::Stylus => nitro::activate(&image.module).map(|activation| {
                    activation.entry_gas + nitro::prices::memory_gas(activation.pages)
                }),
            };
            let is_too_large = strategy.pipeline == Pipeline::Speed
                && !unit.is_deployer
                && image.code.len() > size_limit;
            match strategy.fallback() {
                Some(fallback) if entry_gas.is_err() || is_too_large => strategy = fallback,
                _ => {
                    return Ok(Built {
                        image,
                        strategy,
                        entry_gas: entry_gas?,
                    });
                }
            }
        }
    }

    fn link(&self, text: &Text, metadata: &[u8]) -> Result<Image, Error> {
        let object = self.generate(text, "obj")?;
        let stack = format!("stack-size={}", text.stack_size);
        let data = format!("--global-base={}", text.filled_area.end());
        let mut flags = vec![
            "--no-entry",
            "--strip-all",
            "--compress-relocations",
            "--stack-first",
            "-O2",
        ];
        if text.host == Host::Stylus {
            flags.push("--export=user_entrypoint");
        }
        flags.extend(["-z", &stack, &data, "/dev/stdin", "-o", "-"]);
        let mut image = Image::new(
            &run(&self.tools[2], flags, &object)?,
            text.filled_area,
            metadata,
            text.host,
        )?;
        if text.is_deployer {
            image.code = crate::with_arguments(image.code, &[]);
        }
        Ok(image)
    }

    /// An estimate for each block of the IR, of gas on Stylus and of instructions on Ewasm. The first block is where
    /// every call starts, and has the price of entering.
    pub fn block_costs(&self, unit: &Unit, built: &Built) -> Result<Vec<f64>, Error> {
        let text = translate(unit, built.strategy, true)?;
        let assembly = self.generate(&text, "asm")?;
        let mut costs = costs::by_block(
            &String::from_utf8_lossy(&assembly),
            text.block_count,
            unit.host,
        );
        costs[0] += built.entry_gas as f64;
        Ok(costs)
    }

    /// Runs the optimizer, and then the code generator for this type of file.
    fn generate(&self, text: &Text, file_type: &str) -> Result<Vec<u8>, Error> {
        // Ewasm is older than these features.
        let features = if text.host == Host::Stylus {
            "-mattr=+sign-ext,+bulk-memory"
        } else {
            "-mattr="
        };
        let mut arguments = text.pipeline.arguments(text.host);
        arguments.extend(["-mcpu=mvp", features].map(str::to_owned));
        let bitcode = run(&self.tools[0], arguments, text.code.as_bytes())?;
        run(
            &self.tools[1],
            [
                "-O2",
                &format!("-filetype={file_type}"),
                "-mcpu=mvp",
                features,
            ],
            &bitcode,
        )
    }
}

/// Gives a tool's standard output.
fn run(
    tool: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: &[u8],
) -> Result<Vec<u8>, Error> {
    let start = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        Command::new(tool).args(arguments).stdin(file).output()
    };
    let done = start().map_err(|error| Error::general(format!("LLVM cannot be run: {error}.")))?;
    if !done.status.success() {
        let complaint = String::from_utf8_lossy(&done.stderr);
        return Err(Error::general(format!(
            "`{}` failed: {}",
            tool.display(),
            complaint.trim()
        )));
    }
    Ok(done.stdout)
}
