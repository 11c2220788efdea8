//! Compares the build for JavaScript with the native one, byte for byte, and tests its interface.
//!
//! The requests are the Solidity and Yul files under `tests`, with nearly all outputs, and some
//! real projects if the outside suites are there.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use crate::workspace::{self, LATEST_RELEASE};
use crate::{process, test_bed, web};

const PROJECTS: [&str; 3] = ["solmate", "openzeppelin-5_0", "openzeppelin-5_7"];
/// The wildcard leaves out ferrosol's own outputs.
const OUTPUTS: [&str; 4] = ["*", "evm.gasByLine", "explanation", "ssa"];

/// A request in a file.
struct Job {
    name: String,
    release: String,
    file: PathBuf,
}

pub(super) fn check(folder: &Path) -> Result<()> {
    web::ensure_built()?;
    super::run_script("node", "tools/soljson.js")?;

    let jobs = write_jobs(folder)?;
    let mut node = Command::new("node");
    node.arg(workspace::path("tools/soljson-compile.js"));
    for job in &jobs {
        node.arg(&job.release).arg(&job.file);
    }
    process::run(&mut node)?;

    let mut unequal = Vec::new();
    let mut with_code = 0;
    for job in &jobs {
        let mut native = workspace::ferrosol_as(&job.release);
        native.arg("--standard-json").stdin(File::open(&job.file)?);
        let expected = process::output(&mut native)?;
        if expected.trim_end() != process::read(&job.file.with_added_extension("answer"))? {
            unequal.push(job.name.as_str());
        }
        let has_code = expected.contains(r#""object":"#);
        let is_project = PROJECTS.contains(&job.name.as_str());
        ensure!(has_code || !is_project, "{} does not compile", job.name);
        with_code += usize::from(has_code);
    }
    println!("Compared {} answers, {with_code} with code", jobs.len());
    ensure!(
        unequal.is_empty(),
        "the answers differ for {}. Is `cargo xtask web` up to date?",
        unequal.join(", ")
    );
    ensure!(2 * with_code > jobs.len(), "too few answers have code");
    Ok(())
}

fn write_jobs(folder: &Path) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    let mut add = |name: String, release: &str, request: &Value| -> Result<()> {
        let file = folder.join(jobs.len().to_string());
        process::write(&file, &request.to_string())?;
        let release = release.to_owned();
        jobs.push(Job {
            name,
            release,
            file,
        });
        Ok(())
    };

    let imports_file = Regex::new(r#"\bimport [^;]*["']"#)?;
    let tests = glob::Pattern::escape(&workspace::path("tests").display().to_string());
    for (extension, language) in [("sol", "Solidity"), ("yul", "Yul")] {
        for path in glob::glob(&format!("{tests}/*/*.{extension}"))? {
            let path = path?;
            let text = process::read(&path)?;
            // Each build has its own words for why it cannot find a file.
            if imports_file.is_match(&text) {
                continue;
            }
            let request = request_for(language, &text);
            add(path.display().to_string(), LATEST_RELEASE, &request)?;
        }
    }

    if test_bed::is_present() {
        for name in PROJECTS {
            let project = test_bed::project(name.to_owned())?;
            add(project.name, &project.release, &project.request)?;
        }
    }
    Ok(jobs)
}

fn request_for(language: &str, text: &str) -> Value {
    json!({
        "language": language,
        "sources": { "source": { "content": text } },
        "settings": {
            "optimizer": { "enabled": true },
            "outputSelection": { "*": { "": ["ast"], "*": OUTPUTS } },
        },
    })
}
