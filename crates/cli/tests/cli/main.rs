//! Runs the binary as users do, in a folder of its own.

mod cache;
mod compare;
mod compile;
mod explain;
mod files;
mod flags;
mod linking;
mod outputs;
mod releases;
mod standard_json;
mod tools;
mod wasm;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const HEADER: &str = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n";
const BINARY: &str = env!("CARGO_BIN_EXE_ferrosol");

struct Folder(TempDir);

struct Run {
    succeeded: bool,
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    /// Each `.sol` file gets a licence and a pragma.
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(
            tempfile::Builder::new()
                .prefix("a folder ")
                .tempdir()
                .unwrap(),
        );
        for (name, text) in files.iter() {
            folder.write(
                name,
                &[if name.ends_with(".sol") { HEADER } else { "" }, text].concat(),
            )
        }
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, text))
            .unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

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

    /// The output of a run that must succeed.
    fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert!(run.succeeded, "{}{}", run.out, run.err);
        run.out
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run {
            succeeded: output.status.success(),
            status: output.status.code(),
            out,
            err,
        }
    }

    #[track_caller]
    fn fails_with(&self, text: &str) {
        assert!(
            !self.succeeded && (self.out.contains(text) || self.err.contains(text)),
            "{}{}",
            self.out,
            self.err
        );
    }
}
