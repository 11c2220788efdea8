//! Finds LLVM's tools and runs them, without a shell.
//!
//! Each tool reads a file that has no name and writes to a pipe, so nothing is left behind if the build is terminated.

use std::env;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::runtime::Runtime;
use crate::{Error, Host, Image, Text, costs, nitro};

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
            let banner = String::from_utf8(Command::new(&tools[1]).arg("--version").output().ok()?.stdout).ok()?;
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

    /// The module within the host's limits, with `metadata` in a section of its own.
    pub fn link(&self, text: &Text, pipeline: Pipeline, metadata: &[u8]) -> Result<Image, Error> {
        let object = self.generate(text, pipeline, "obj")?;
        let stack = format!("stack-size={}", text.stack_size);
        let data = format!("--global-base={}", text.filled_area.end());
        let mut flags = vec!["--no-entry", "--strip-all", "--compress-relocations", "--stack-first", "-O2"];
        if text.host == Host::Stylus {
            flags.push("--export=user_entrypoint");
        }
        flags.extend(["-z", &stack, &data, "/dev/stdin", "-o", "-"]);
        let mut image = Image::new(&run(&self.tools[2], flags, &object)?, text.filled_area, metadata, text.host)?;
        if text.is_deployer {
            image.code = crate::with_arguments(image.code, &[]);
        }
        // Ewasm's specification has no limits.
        let checked = if text.host == Host::Stylus { nitro::activate(&image.module).map(drop) } else { Ok(()) };
        match checked {
            Err(_) if pipeline == Pipeline::Speed => self.link(text, Pipeline::Size, metadata),
            checked => checked.map(|()| image),
        }
    }

    /// The instructions that each block of the IR comes to. The text must have lines.
    pub fn block_costs(&self, text: &Text, pipeline: Pipeline) -> Result<Vec<f64>, Error> {
        let assembly = self.generate(text, pipeline, "asm")?;
        Ok(costs::by_block(&String::from_utf8_lossy(&assembly), text.block_count))
    }

    /// Runs the optimizer, and then the code generator for this type of file.
    fn generate(&self, text: &Text, pipeline: Pipeline, file_type: &str) -> Result<Vec<u8>, Error> {
        // Ewasm is older than these features.
        let features = if text.host == Host::Stylus { "-mattr=+sign-ext,+bulk-memory" } else { "-mattr=" };
        let mut arguments = pipeline.arguments(text.host);
        arguments.extend(["-mcpu=mvp", features].map(str::to_owned));
        let bitcode = run(&self.tools[0], arguments, text.code.as_bytes())?;
        run(&self.tools[1], ["-O2", &format!("-filetype={file_type}"), "-mcpu=mvp", features], &bitcode)
    }
}

/// Gives a tool's standard output.
fn run(tool: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>, input: &[u8]) -> Result<Vec<u8>, Error> {
    let start = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        Command::new(tool).args(arguments).stdin(file).output()
    };
    let done = start().map_err(|error| Error::general(format!("LLVM cannot be run: {error}.")))?;
    if !done.status.success() {
        let complaint = String::from_utf8_lossy(&done.stderr);
        return Err(Error::general(format!("`{}` failed: {}", tool.display(), complaint.trim())));
    }
    Ok(done.stdout)
}
