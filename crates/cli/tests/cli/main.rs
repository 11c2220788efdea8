//! Runs the binary as users do, each test in a folder of its own.

mod cache;
mod compare;
mod compile;
mod explain;
mod files;
mod flags;
mod forge;
mod linking;
mod outputs;
mod project;
mod releases;
mod replay;
mod standard_json;
mod tools;
mod verify;
mod wasm;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const HEADER: &str = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n";
const BINARY: &str = env!("CARGO_BIN_EXE_ferrosol");

/// A temporary folder in which the binary runs. Its name has a space, as users' folders may.
struct Folder(TempDir);

/// What a finished process has printed, and its exit status.
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    /// Creates the files, given as name and text. Each `.sol` file gets a licence and a pragma.
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(
            tempfile::Builder::new()
                .prefix("a folder ")
                .tempdir()
                .unwrap(),
        );
        for (name, text) in files {
            let header = if name.ends_with(".sol") { HEADER } else { "" };
            folder.write(name, &format!("{header}{text}"));
        }
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Prepares a command. `arguments` is split at each space.
    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments.split(' '))
            .current_dir(self.path())
            .stdin(Stdio::null())
            .env_remove("FERROSOL_SOLC_VERSION")
            .env_remove("FERROSOL_CACHE");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(BINARY, arguments))
    }

    /// Runs the binary in place of a given release of solc.
    fn run_as(&self, release: &str, arguments: &str) -> Run {
        let mut command = self.command(BINARY, arguments);
        Run::of(command.env("FERROSOL_SOLC_VERSION", release))
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        run.assert_success();
        run.out
    }

    /// The parsed standard output of a run that must succeed.
    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        parse_json(&self.ok(arguments))
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &str, text: &str) {
        self.run(arguments).fails_with(text);
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn assert_success(&self) {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.err);
    }

    /// Asserts that the run failed, and that one of its streams contains `text`.
    #[track_caller]
    fn fails_with(&self, text: &str) {
        let Run { status, out, err } = self;
        assert_ne!(*status, Some(0), "{out}{err}");
        assert!(
            out.contains(text) || err.contains(text),
            "`{text}` is not in:\n{out}{err}"
        );
    }
}

#[track_caller]
fn parse_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Whether to run the tests that need LLVM. With `FERROSOL_TEST_NEEDS_LLVM` set they always run, so
/// that a missing LLVM is a failure.
fn has_llvm() -> bool {
    ferrosol::Llvm::find().is_ok() || std::env::var_os("FERROSOL_TEST_NEEDS_LLVM").is_some()
}
