//! The build that ferrosol's is compared with.
//!
//! It is solc's wherever that can be had. Otherwise it is ferrosol's own build without the
//! optimizer, which is weaker evidence: both builds then share the front end and the lowering. So
//! each contract records who built its reference, and a note says why.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ferrosol::{Input, Machine, Optimizer};
use ferrosol_compare::Build;
use ferrosol_project::Solc;
use serde_json::{Value, json};

use crate::tools::project::{self, CompilationUnit, ContractPath, Needs, Workload};

/// What a reference is called that ferrosol has built without the optimizer.
const UNOPTIMIZED: &str = "unoptimized";

/// The arguments that choose the reference.
#[derive(Debug, clap::Args)]
pub(super) struct ReferenceArguments {
    /// The solc to compare with [default: the project's own]
    #[arg(long, value_name = "PROGRAM")]
    solc: Option<PathBuf>,
    /// Compare with ferrosol's own unoptimized build, and not with solc's
    #[arg(long, conflicts_with = "solc")]
    no_solc: bool,
}

/// The reference build of some contracts.
#[derive(Default)]
pub(super) struct Reference {
    /// The code of all of them, as one answer in Standard JSON.
    pub output: Value,
    /// What each contract's reference is called, by the contract's full name.
    pub authors: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

impl ReferenceArguments {
    pub(super) fn needs(&self) -> Needs {
        Needs {
            runs_solc: !self.no_solc,
            solc: self.solc.as_deref().map(Solc::at),
            ..Needs::default()
        }
    }

    pub(super) fn build(
        &self,
        workload: &Workload,
        unit: &CompilationUnit,
        paths: &[ContractPath],
    ) -> Result<Reference> {
        let mut reference = Reference::default();
        if self.no_solc {
            reference.add_unoptimized(unit, paths, "solc is not used")?;
            return Ok(reference);
        }
        let solc = match &self.solc {
            Some(path) => Ok(Solc::at(path)),
            None => workload.solc(unit),
        };
        match solc {
            Ok(solc) => reference.add_from_solc(&solc, unit, paths)?,
            Err(error) => reference.add_unoptimized(unit, paths, &format!("{error:#}"))?,
        }
        Ok(reference)
    }
}

impl Reference {
    /// solc gives no code at all if its stack is too shallow for one contract. So the list is
    /// halved until those contracts stand alone.
    fn add_from_solc(
        &mut self,
        solc: &Solc,
        unit: &CompilationUnit,
        paths: &[ContractPath],
    ) -> Result<()> {
        let release = unit.input.options.release;
        let mut command = solc.command();
        // A stand-in for solc, such as another version of ferrosol, acts as this release.
        command.env("FERROSOL_SOLC_VERSION", release.to_string());
        let answer = ferrosol_compare::run_compiler(command, &request_for_solc(unit, paths))?;

        let Some(error) = first_error(&answer) else {
            for path in paths {
                let outputs = &answer["contracts"][&path.file][&path.name];
                ensure!(
                    outputs["evm"]["bytecode"]["object"].is_string(),
                    "`{solc}` gave no code for `{path}`"
                );
                let author = author_of(outputs, &format!("{release}+"));
                self.add(path, &answer, author);
            }
            return Ok(());
        };
        if !is_stack_too_deep(error) {
            bail!(
                "`{solc}` does not compile the sources\n{}\n\
                 It has to be release {release}. `--no-solc` compares without it.",
                error.trim_end()
            );
        }
        if let [path] = paths {
            let reason = format!("solc stops at `{path}` with \"stack too deep\"");
            return self.add_unoptimized(unit, paths, &reason);
        }
        let (front, back) = paths.split_at(paths.len() / 2);
        self.add_from_solc(solc, unit, front)?;
        self.add_from_solc(solc, unit, back)
    }

    fn add_unoptimized(
        &mut self,
        unit: &CompilationUnit,
        paths: &[ContractPath],
        reason: &str,
    ) -> Result<()> {
        ensure!(
            unit.input.settings.optimizer.is_on(),
            "there is no second build to compare with: {reason}, and the optimizer is off"
        );
        let mut input = unit.input.clone();
        input.settings.optimizer = Optimizer::default();
        let answer = ask_ferrosol(&input, paths)?;
        for path in paths {
            self.add(path, &answer, UNOPTIMIZED.to_owned());
        }
        self.notes.push(format!(
            "Comparing with ferrosol's own unoptimized build, which checks only the optimizer: \
             {reason}."
        ));
        Ok(())
    }

    fn add(&mut self, path: &ContractPath, answer: &Value, author: String) {
        if self.output["sources"].is_null() {
            self.output["sources"] = answer["sources"].clone();
        }
        let outputs = answer["contracts"][&path.file][&path.name].clone();
        self.output["contracts"][&path.file][&path.name] = outputs;
        self.authors.insert(path.to_string(), author);
    }
}

/// Names the compiler of a contract by its metadata. Its version is shown unless it is solc of the
/// expected release, so that a comparison with anything else cannot pass for one with that.
fn author_of(outputs: &Value, expected_prefix: &str) -> String {
    let text = outputs["metadata"].as_str().unwrap_or_default();
    let metadata: Value = serde_json::from_str(text).unwrap_or_default();
    let name = metadata["compiler"]["name"].as_str().unwrap_or("solc");
    let version = metadata["compiler"]["version"].as_str().unwrap_or_default();
    if name == "solc" && version.starts_with(expected_prefix) {
        return name.to_owned();
    }
    format!("{name} {version}").trim_end().to_owned()
}

fn first_error(answer: &Value) -> Option<&str> {
    let mut messages = answer["errors"].as_array()?.iter();
    let error = messages.find(|message| message["severity"] == "error")?;
    let text = error.get("formattedMessage").unwrap_or(&error["message"]);
    Some(text.as_str().unwrap_or_default())
}

/// solc gives this error no code, and words it differently in each of its code generators.
fn is_stack_too_deep(error: &str) -> bool {
    let error = error.to_lowercase();
    error.contains("stack") && error.contains("too deep")
}

/// The members of a JSON object. Anything else has none.
pub(super) fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Compiles some contracts with ferrosol, and returns the answer in Standard JSON.
pub(super) fn ask_ferrosol<'p>(
    input: &Input,
    paths: impl IntoIterator<Item = &'p ContractPath>,
) -> Result<Value> {
    ensure!(
        input.settings.target == Machine::Evm,
        "this tool runs code for the EVM; leave out the target"
    );
    let mut input = input.clone();
    input.settings.output_selection = serde_json::from_value(output_selection(paths))?;
    let output = project::compile_checked(&input, &ferrosol::NoFiles)?;
    ferrosol_compare::parse_answer(output.to_json().as_bytes())
}

fn output_selection<'p>(paths: impl IntoIterator<Item = &'p ContractPath>) -> Value {
    let outputs = [&Build::OUTPUTS[..], &["metadata"]].concat();
    let mut selection = json!({ "*": { "": ["ast"] } });
    for path in paths {
        selection[&path.file][&path.name] = json!(outputs);
    }
    selection
}

/// A request in Standard JSON with the same sources, and the settings that both compilers know.
fn request_for_solc(unit: &CompilationUnit, paths: &[ContractPath]) -> Value {
    let settings = &unit.input.settings;
    let mut sources = serde_json::Map::new();
    for (name, source) in &unit.input.sources {
        sources.insert(name.clone(), json!({ "content": source.content }));
    }
    let optimizer = Optimizer {
        llvm: None,
        passes: None,
        profile: None,
        ..settings.optimizer.clone()
    };
    let remappings: Vec<String> = settings
        .remappings
        .iter()
        .map(ToString::to_string)
        .collect();
    let mut solc_settings = json!({
        "debug": { "revertStrings": settings.debug.revert_strings },
        "evmVersion": unit.evm_version().name(),
        "libraries": settings.libraries,
        "optimizer": optimizer,
        "outputSelection": output_selection(paths),
        "remappings": remappings,
        "viaIR": settings.via_ir(),
    });

    // Older releases of solc reject these keys, so they are sent only if they are not the default.
    if settings.experimental {
        solc_settings["experimental"] = true.into();
    }
    if !settings.metadata.append_cbor {
        solc_settings["metadata"]["appendCBOR"] = false.into();
    }
    if let Some(hash) = settings.metadata.bytecode_hash {
        solc_settings["metadata"]["bytecodeHash"] = json!(hash);
    }
    json!({ "language": "Solidity", "sources": sources, "settings": solc_settings })
}
