//! Plants faults in the sources of real projects, and counts those that `ferrosol compare` finds.
//!
//! solc builds the original and ferrosol the mutant, so each mutant stands for a miscompilation. A
//! mutant that passes is printed, for a reader to judge whether it changes behaviour.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use super::mutation::{self, Mutation};
use super::report::{Status, Verdict};
use super::subject::{PROJECTS, Subject};

#[derive(clap::Args)]
pub(super) struct Mutants {
    /// The projects of the outside suites. They take turns
    #[arg(long, value_delimiter = ',', default_value = PROJECTS)]
    project: Vec<String>,
    /// The number of mutants
    #[arg(long, default_value_t = 100)]
    count: usize,
    /// The seed from which they are drawn
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Fail if fewer of them are shown to differ
    #[arg(long, value_name = "PERCENT", default_value_t = 90)]
    min_found: usize,
}

/// A project, with the mutations that have not been drawn yet.
struct MutantSource {
    subject: Subject,
    original_codes: BTreeMap<String, Value>,
    mutations: Vec<Mutation>,
}

/// A mutation that compiles, and changes the code of some contracts.
struct Mutant {
    description: String,
    request: Value,
    changed_contracts: Vec<String>,
}

impl Mutants {
    pub(super) fn run(&self) -> Result<()> {
        let mut rng = Rng::with_seed(self.seed);
        let mut sources = Vec::new();
        for name in &self.project {
            sources.push(MutantSource::new(Subject::load(name)?, &mut rng)?);
        }

        let mut statuses = Vec::new();
        for index in 0..self.count {
            let source = &mut sources[index % self.project.len()];
            let mutant = source.draw()?;
            let start = Instant::now();
            let status = source.judge(&mutant)?;
            let seconds = start.elapsed().as_secs();
            println!("{status:?} in {seconds} s: {}", mutant.description);
            statuses.push(status);
        }

        let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
        let different = count(Status::Different);
        println!(
            "{different} differ, {} are inconclusive, and {} pass",
            count(Status::Inconclusive),
            count(Status::Passed)
        );
        ensure!(
            different > 0 && 100 * different >= self.min_found * self.count,
            "fewer than {}% differ",
            self.min_found
        );
        Ok(())
    }
}

impl MutantSource {
    fn new(subject: Subject, rng: &mut Rng) -> Result<MutantSource> {
        // A difference in a mutant counts only if the original has none.
        let original = subject.compare_original(&[])?;
        ensure!(
            original
                .functions()
                .all(|function| function.verdict != Verdict::Different),
            "{} differs without any mutation",
            subject.name
        );

        let trees = subject.compile(&subject.request, json!({ "*": { "": ["ast"] } }))?;
        let mut mutations = mutation::find_all(&subject.request, &trees);
        rng.shuffle(&mut mutations);
        Ok(MutantSource {
            original_codes: subject.codes(&subject.request)?,
            subject,
            mutations,
        })
    }

    fn draw(&mut self) -> Result<Mutant> {
        loop {
            let mutation = self.mutations.pop().context("no mutation is left")?;
            let mut request = self.subject.request.clone();
            let content = &mut request["sources"][&mutation.file]["content"];
            let mut text = content.as_str().context("a source has no text")?.to_owned();
            let description = describe(&mutation, &text);
            text.replace_range(mutation.bytes, &mutation.replacement);
            *content = text.into();

            let Ok(mut codes) = self.subject.codes(&request) else {
                continue;
            };
            codes.retain(|contract, code| *code != self.original_codes[contract]);
            if !codes.is_empty() {
                return Ok(Mutant {
                    description: format!("{} {description}", self.subject.name),
                    request,
                    changed_contracts: codes.into_keys().collect(),
                });
            }
        }
    }

    fn judge(&self, mutant: &Mutant) -> Result<Status> {
        let flags = ["--fail-fast"];
        let report = self
            .subject
            .compare(&mutant.request, &mutant.changed_contracts, &flags)?;
        Ok(report.status)
    }
}

fn describe(mutation: &Mutation, text: &str) -> String {
    let line_index = text[..mutation.bytes.start].matches('\n').count();
    let line = text.lines().nth(line_index).unwrap_or_default().trim();
    format!(
        "{}:{}, {:?} `{}` in `{line}`",
        mutation.file,
        line_index + 1,
        mutation.kind,
        mutation.replacement
    )
}
