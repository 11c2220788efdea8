//! Measures the CPU time of a rebuild after a comment, and after a change to a core library.
//!
//! The builds take turns, so that a busy machine slows them all alike. Each figure is the minimum
//! over all rounds. Every rebuild has a cache of its own, which holds only the unedited project.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, read_to_string};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ferrosol::Release;
use serde_json::Value;
use wait4::Wait4;

use super::syntax::{ParsedFile, file_names, range_of};
use crate::{process, test_bed};

/// A statement that is valid in any function, and that no optimizer can remove.
const NEW_STATEMENT: &str = "if (msg.data.length == 77) revert();";

#[derive(clap::Args)]
pub(super) struct Timing {
    /// Outside projects that have a folder `libraries`
    #[arg(default_values = ["v4-core", "v4-periphery"])]
    projects: Vec<String>,
    /// The compiler to measure
    #[arg(long, default_value = "target/release/ferrosol")]
    compiler: PathBuf,
    /// How often each build is timed
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

/// A request after an edit.
struct EditedRequest {
    description: String,
    request: Value,
}

/// What one run of the compiler has given.
struct Build {
    cpu_seconds: f64,
    answer: String,
}

impl Timing {
    pub(super) fn run(&self) -> Result<()> {
        println!(
            "{:<16}{:>10}{:>12}{:>8}  edit",
            "project", "cold ms", "rebuild ms", "ratio"
        );
        for name in &self.projects {
            let project = test_bed::project(name.clone())?;
            let files = files_by_imports(&project)?;
            let comment = add_comment(&project.request, &files)?;
            let statement = change_library(&project.request, &files)?;
            for edited in [comment, statement] {
                self.measure(&project, &edited)?;
            }
        }
        Ok(())
    }

    fn measure(&self, project: &test_bed::Project, edited: &EditedRequest) -> Result<()> {
        let mut cold_seconds = f64::INFINITY;
        let mut rebuild_seconds = f64::INFINITY;
        for _ in 0..self.rounds {
            let cache = tempfile::tempdir()?;
            self.build(&project.request, &project.release, Some(cache.path()))?;
            let rebuild = self.build(&edited.request, &project.release, Some(cache.path()))?;
            let cold = self.build(&edited.request, &project.release, None)?;
            ensure!(rebuild.answer == cold.answer, "the outputs differ");
            cold_seconds = cold_seconds.min(cold.cpu_seconds);
            rebuild_seconds = rebuild_seconds.min(rebuild.cpu_seconds);
        }
        println!(
            "{:<16}{:>10.0}{:>12.0}{:>8.2}  {}",
            project.name,
            1e3 * cold_seconds,
            1e3 * rebuild_seconds,
            rebuild_seconds / cold_seconds,
            edited.description
        );
        Ok(())
    }

    fn build(&self, request: &Value, release: &str, cache: Option<&Path>) -> Result<Build> {
        let input = tempfile::NamedTempFile::new()?;
        process::write(input.path(), &request.to_string())?;
        let mut output = tempfile::tempfile()?;

        let mut command = Command::new(&self.compiler);
        command
            .arg("--standard-json")
            .env("FERROSOL_SOLC_VERSION", release)
            .env_remove("FERROSOL_CACHE")
            .stdin(File::open(input.path())?)
            .stdout(output.try_clone()?);
        if let Some(folder) = cache {
            command.env("FERROSOL_CACHE", folder);
        }
        let cannot_start = || format!("cannot start {}", self.compiler.display());
        let usage = command.spawn().with_context(cannot_start)?.wait4()?;
        ensure!(usage.status.success(), "{}", usage.status);

        output.rewind()?;
        let answer = read_to_string(output)?;
        ensure!(
            answer.starts_with(r#"{"contracts""#),
            "the build has failed"
        );
        Ok(Build {
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
            answer,
        })
    }
}

/// The files of a project, from the one that the most files import.
fn files_by_imports(project: &test_bed::Project) -> Result<Vec<ParsedFile>> {
    let release = Release::parse(&project.release).context("the release is unknown")?;
    let mut files = Vec::new();
    let mut import_counts: BTreeMap<String, usize> = BTreeMap::new();
    for name in file_names(&project.request)? {
        let file = ParsedFile::new(&project.request, &name, release)?;
        for import in file.nodes(&["ImportDirective"]) {
            let path = import["absolutePath"].as_str().context("no path")?;
            *import_counts.entry(path.to_owned()).or_default() += 1;
        }
        files.push(file);
    }
    files.sort_by_key(|file| std::cmp::Reverse(import_counts.get(&file.name).copied()));
    Ok(files)
}

/// Puts a comment at the top of the most imported file.
fn add_comment(request: &Value, files: &[ParsedFile]) -> Result<EditedRequest> {
    let file = files.first().context("there are no files")?;
    let mut request = request.clone();
    request["sources"][&file.name]["content"] = file.replaced(0..0, "// A comment.\n").into();
    Ok(EditedRequest {
        description: format!("a comment in {}", file.name),
        request,
    })
}

/// Adds a statement to the longest function of the most imported file in a folder `libraries`.
fn change_library(request: &Value, files: &[ParsedFile]) -> Result<EditedRequest> {
    let is_library = |file: &&ParsedFile| file.name.contains("libraries/");
    let file = files.iter().find(is_library).context("no library")?;
    let functions = file.nodes(&["FunctionDefinition"]).into_iter();
    let longest = functions.max_by_key(|function| range_of(function).len());
    let function = longest.context("the library has no function")?;

    let after_brace = range_of(&function["body"]).start + 1;
    let text = file.replaced(after_brace..after_brace, NEW_STATEMENT);
    let mut request = request.clone();
    request["sources"][&file.name]["content"] = text.into();
    Ok(EditedRequest {
        description: format!("a statement in {} of {}", function["name"], file.name),
        request,
    })
}
