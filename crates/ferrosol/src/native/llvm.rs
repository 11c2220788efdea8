//! Finds LLVM's tools on this machine and runs them, without a shell.
//!
//! Each tool reads a file that has no name and writes to a pipe, so nothing is left behind if the
//! build is killed.

use std::env;
use std::io::{self, Seek, Write};
use std::path::{self, Path, PathBuf};
use std::process::{self, Command};
use std::sync::OnceLock;

use ferrosol_wasm::{Error, LlvmTool, MIN_LLVM_VERSION, Toolchain};

/// The highest number that is tried as a suffix of the tools' names, as in `opt-30`.
const MAX_VERSION_SUFFIX: u32 = 30;

/// An installation of LLVM that can build Wasm modules.
#[derive(Clone, Debug)]
pub struct Llvm {
    optimizer: PathBuf,
    code_generator: PathBuf,
    linker: PathBuf,
    /// The release as `llc --version` prints it, such as `19.1.7`.
    pub version: String,
}

impl Llvm {
    /// Looks for the tools in the folder that `FERROSOL_LLVM` names, or else on the `PATH`. It
    /// tries their plain names first, and then names with a version, such as `opt-19`.
    pub fn find() -> Result<Llvm, Error> {
        let folders = search_folders();
        if let Some(llvm) = Llvm::find_with_suffix(&folders, "") {
            return Ok(llvm);
        }
        for major in MIN_LLVM_VERSION..=MAX_VERSION_SUFFIX {
            if let Some(llvm) = Llvm::find_with_suffix(&folders, &format!("-{major}")) {
                return Ok(llvm);
            }
        }
        Err(Error::general(format!(
            "Wasm needs `opt`, `llc` and `wasm-ld` of LLVM {MIN_LLVM_VERSION} or later. \
             On Debian, run `apt install llvm-{MIN_LLVM_VERSION} lld-{MIN_LLVM_VERSION}`. \
             If they are not on the path, set FERROSOL_LLVM to their folder."
        )))
    }

    /// Returns `None` if a tool is missing under this suffix, or if the release is too old.
    fn find_with_suffix(folders: &[PathBuf], suffix: &str) -> Option<Llvm> {
        let find = |tool: &str| {
            let name = format!("{tool}{suffix}{}", env::consts::EXE_SUFFIX);
            let mut candidates = folders.iter().map(|folder| folder.join(&name));
            path::absolute(candidates.find(|path| path.is_file())?).ok()
        };
        let optimizer = find("opt")?;
        let code_generator = find("llc")?;
        let linker = find("wasm-ld")?;

        let version = read_version(&code_generator)?;
        let major: u32 = version.split('.').next()?.parse().ok()?;
        if major < MIN_LLVM_VERSION {
            return None;
        }
        Some(Llvm {
            optimizer,
            code_generator,
            linker,
            version,
        })
    }
}

impl Toolchain for Llvm {
    fn version(&self) -> Result<&str, Error> {
        Ok(&self.version)
    }

    fn run(&self, tool: LlvmTool, flags: &[String], input: &[u8]) -> Result<Vec<u8>, Error> {
        let program = match tool {
            LlvmTool::Optimizer => &self.optimizer,
            LlvmTool::CodeGenerator => &self.code_generator,
            LlvmTool::Linker => &self.linker,
        };
        let mut command = Command::new(program);
        command.args(flags);
        // The other tools use the standard streams unless they are told otherwise.
        if tool == LlvmTool::Linker {
            command.args(["/dev/stdin", "-o", "-"]);
        }

        let output = run_with_input(command, input)
            .map_err(|error| Error::general(format!("LLVM cannot be run: {error}.")))?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let message = format!("`{}` failed: {}", program.display(), stderr.trim());
            return Err(Error::general(message));
        }
        Ok(output.stdout)
    }
}

/// The installed LLVM, which is searched for when it is first needed. The search starts a process,
/// and builds for the EVM should not pay for that.
#[derive(Default)]
pub(super) struct InstalledLlvm(OnceLock<Result<Llvm, Error>>);

impl InstalledLlvm {
    fn get(&self) -> Result<&Llvm, Error> {
        let found = self.0.get_or_init(Llvm::find);
        found.as_ref().map_err(Clone::clone)
    }
}

impl Toolchain for InstalledLlvm {
    fn version(&self) -> Result<&str, Error> {
        self.get()?.version()
    }

    fn run(&self, tool: LlvmTool, flags: &[String], input: &[u8]) -> Result<Vec<u8>, Error> {
        self.get()?.run(tool, flags, input)
    }
}

fn search_folders() -> Vec<PathBuf> {
    match env::var_os("FERROSOL_LLVM") {
        Some(folder) if !folder.is_empty() => vec![folder.into()],
        _ => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
    }
}

/// Asks a tool which release of LLVM it belongs to.
fn read_version(tool: &Path) -> Option<String> {
    let output = Command::new(tool).arg("--version").output().ok()?;
    let banner = String::from_utf8(output.stdout).ok()?;
    let (_, rest) = banner.split_once("LLVM version ")?;
    rest.split_whitespace().next().map(str::to_owned)
}

/// Runs a command to its end, with `input` in an unnamed file as its standard input.
fn run_with_input(mut command: Command, input: &[u8]) -> io::Result<process::Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    command.stdin(file).output()
}
