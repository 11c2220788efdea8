//! Finds LLVM's tools and runs them, without a shell, in a folder that goes away afterwards.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::runtime::Runtime;
use crate::{Error, Host, Text, costs, limits};

const TOOLS: [&str; 3] = ["opt", "llc", "wasm-ld"];
/// The runtime leaves intrinsics undeclared, which is allowed from this release on.
const OLDEST: u32 = 19;
const NEWEST_SUFFIX: u32 = 30;

const CLEAN: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";

#[derive(Clone, Debug)]
pub struct Llvm {
    tools: [PathBuf; 3],
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// Unrolls nothing, and inlines no wide arithmetic.
    Size,
    /// Also inlines the routines that are a few instructions on each limb.
    Speed,
    /// LLVM's own.
    #[serde(rename = "O3")]
    O3,
    #[serde(rename = "Oz")]
    Oz,
}

impl Pipeline {
    pub const ALL: [Pipeline; 4] = [Pipeline::Size, Pipeline::Speed, Pipeline::O3, Pipeline::Oz];

    pub fn for_runs(runs: u64) -> Pipeline {
        if runs < 1000 { Pipeline::Size } else { Pipeline::Speed }
    }

    fn arguments(self, host: Host) -> Vec<String> {
        let runtime = Runtime::new(host);
        let mark =
            |group, attribute| runtime.in_group(group).map(move |name| format!("-force-attribute={name}:{attribute}"));
        let own = format!(
            "globaldce,ipsccp,globalopt,function({CLEAN}),deadargelim,cgscc(function-attrs,inline,function({CLEAN})),\
             ipsccp,globalopt,function(gvn,dse,adce,{CLEAN}),constmerge,globaldce"
        );
        let (passes, marks): (_, Vec<String>) = match self {
            Pipeline::Size => (own, mark(1, "noinline").chain(mark(2, "noinline")).collect()),
            Pipeline::Speed => (own, mark(1, "noinline").chain(mark(2, "alwaysinline")).collect()),
            Pipeline::O3 | Pipeline::Oz => (format!("default<{self:?}>"), Vec::new()),
        };
        let small = ["optsize", "minsize"]
            .into_iter()
            .filter(|_| self != Pipeline::O3)
            .map(|it| format!("-force-attribute={it}"));
        [format!("-passes=forceattrs,{passes}")].into_iter().chain(small).chain(marks).collect()
    }
}

impl Llvm {
    /// Looks in the folder that `FERROSOL_LLVM` names, or else on the path, also for names such as `opt-19`.
    pub fn find() -> Result<Llvm, Error> {
        let folders: Vec<PathBuf> = match env::var_os("FERROSOL_LLVM").filter(|folder| !folder.is_empty()) {
            Some(folder) => vec![folder.into()],
            None => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        };
        let with_suffix = |suffix: String| {
            let find = |tool| {
                let name = format!("{tool}{suffix}{}", env::consts::EXE_SUFFIX);
                std::path::absolute(folders.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())?).ok()
            };
            let tools = [find(TOOLS[0])?, find(TOOLS[1])?, find(TOOLS[2])?];
            let banner = run(&tools[1], ["--version"], Path::new(".")).ok()?;
            let version = banner.split_once("LLVM version ")?.1.split_whitespace().next()?.to_owned();
            (version.split('.').next()?.parse::<u32>().ok()? >= OLDEST).then_some(Llvm { tools, version })
        };
        let suffixes = [String::new()].into_iter().chain((OLDEST..=NEWEST_SUFFIX).map(|major| format!("-{major}")));
        suffixes.into_iter().find_map(with_suffix).ok_or_else(|| {
            Error::general(format!(
                "Wasm needs `opt`, `llc` and `wasm-ld` of LLVM {OLDEST} or later. On Debian, run `apt install llvm-{OLDEST} lld-{OLDEST}`. \
                 If they are not on the path, set FERROSOL_LLVM to their folder."
            ))
        })
    }

    /// The module, within the host's limits.
    pub fn link(&self, text: &Text, pipeline: Pipeline) -> Result<Vec<u8>, Error> {
        let module = self.in_folder(text, pipeline, "obj", |folder| {
            let (export, stack) = (
                (text.host == Host::Stylus).then_some("--export=user_entrypoint"),
                format!("stack-size={}", text.stack_size),
            );
            let flags = ["--no-entry", "--strip-all", "--compress-relocations", "--stack-first", "-O2", "-z", &stack];
            run(&self.tools[2], flags.into_iter().chain(export).chain(["out", "-o", "module"]), folder)?;
            fs::read(folder.join("module")).map_err(failed)
        })?;
        match limits::check(&module, text.host) {
            Err(_) if pipeline == Pipeline::Speed => self.link(text, Pipeline::Size),
            Err(error) => Err(error),
            Ok(()) if text.is_deployer => Ok(limits::with_arguments(module, &[])),
            Ok(()) => Ok(module),
        }
    }

    /// The instructions that each block of the IR comes to. The text must have lines.
    pub fn block_costs(&self, text: &Text, pipeline: Pipeline) -> Result<Vec<f64>, Error> {
        let assembly =
            self.in_folder(text, pipeline, "asm", |folder| fs::read_to_string(folder.join("out")).map_err(failed))?;
        Ok(costs::by_block(&assembly, text.block_count))
    }

    /// Has `finish` find the file `out`, of this type.
    fn in_folder<T>(
        &self,
        text: &Text,
        pipeline: Pipeline,
        file_type: &str,
        finish: impl FnOnce(&Path) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let folder = tempfile::Builder::new().prefix("ferrosol").tempdir().map_err(failed)?;
        fs::write(folder.path().join("in.ll"), &text.code).map_err(failed)?;
        // Ewasm is older than these features.
        let features = if text.host == Host::Stylus { "-mattr=+sign-ext,+bulk-memory" } else { "-mattr=" };
        let common = ["-mcpu=mvp", features].map(str::to_owned);
        let optimize = pipeline.arguments(text.host).into_iter().chain(["in.ll", "-o", "in.bc"].map(str::to_owned));
        run(&self.tools[0], optimize.chain(common.clone()), folder.path())?;
        let generate = ["-O2", &format!("-filetype={file_type}"), "in.bc", "-o", "out"].map(str::to_owned);
        run(&self.tools[1], generate.into_iter().chain(common), folder.path())?;
        finish(folder.path())
    }
}

fn failed(error: std::io::Error) -> Error {
    Error::general(format!("LLVM cannot be run: {error}."))
}

fn run(tool: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>, folder: &Path) -> Result<String, Error> {
    let done = Command::new(tool).args(arguments).current_dir(folder).stdin(Stdio::null()).output().map_err(failed)?;
    match done.status.success() {
        true => Ok(String::from_utf8_lossy(&done.stdout).into_owned()),
        false => Err(Error::general(format!(
            "`{}` failed: {}",
            tool.display(),
            String::from_utf8_lossy(&done.stderr).trim()
        ))),
    }
}
