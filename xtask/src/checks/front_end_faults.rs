//! Checks the inputs of known front-end bugs against solc. They are in the outside suites.
//!
//! Each file says in prose what it must give. [`expectations`] says the same as data, and a file
//! that has no entry there fails. In a file, a line `==== NAME ====` starts a source, and a line
//! `// settings: {..}` adds settings.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use ferrosol_reference::{Solc, diagnostic_identities};
use regex::Regex;
use serde_json::{Value, json};

use crate::answers::{ensure_compiled, errors, members};
use crate::workspace::{self, LATEST_RELEASE};
use crate::{process, test_bed};

const BYTECODE: &str = "evm.bytecode.object";

enum Expectation {
    /// Both compilers give the same diagnostics, and the errors among them have these codes.
    Errors(&'static [&'static str]),
    /// ferrosol gives this error, where solc crashes.
    ErrorWhereSolcCrashes(&'static str),
    /// Each named contract gets its error. One error hides those of later phases, so each contract
    /// is compiled without the others.
    ErrorInEachContract(&'static [(&'static str, &'static str)]),
    /// Both compilers give the same output of this name.
    SameOutput(&'static str),
    /// Both compilers leave the same libraries to be linked.
    SameUnlinkedLibraries,
    /// `ferrosol compare` with these flags finds no difference, under either semantics.
    SameBehaviour(&'static [&'static str]),
    /// Every deployment fails alike in both builds.
    SameFailedDeployment,
    /// `ferrosol compare` finds no difference between the two builds of a Yul object.
    SameBehaviourOfYul,
    /// The file compiles. Its behaviour differs on purpose, as `docs/semantics.md` says.
    Compiles,
}

fn expectations(file: &str) -> Result<&'static [Expectation]> {
    use Expectation::*;
    const ACCEPTED: Expectation = Errors(&[]);
    const SAME_BEHAVIOUR: Expectation = SameBehaviour(&[]);
    Ok(match file {
        "abi-of-named-function.sol" => &[SameOutput("abi"), SameOutput("ast")],
        "base-argument-scope-accepts.sol" => &[Errors(&["7576"])],
        "base-argument-scope-rejects.sol" => &[ACCEPTED, SAME_BEHAVIOUR],
        "calldata-receiver-legacy.sol" => &[SAME_BEHAVIOUR],
        "callee-ends-the-call.sol" => &[ACCEPTED],
        "coder-of-getter.sol" => &[SAME_BEHAVIOUR],
        "coder-of-initializer.sol" => &[SameFailedDeployment],
        "coder-of-modifier-argument.sol" => &[SAME_BEHAVIOUR],
        "coder-v1-dirty-return.sol" => &[Compiles],
        "coder-v1-static-array-alias.sol" => &[Compiles],
        "conditional-library-try.sol" => &[ACCEPTED, SAME_BEHAVIOUR],
        "contract-dependencies.sol" => &[SameOutput("ast")],
        "data-after-object.yul" => &[SameBehaviourOfYul],
        "debug-revert-string.sol" => &[SameBehaviour(&["--revert-strings", "debug"])],
        "erc7201-invalid-utf8.sol" => &[Errors(&["9553"])],
        "inheritdoc-alias.sol" => &[SameOutput("userdoc")],
        "memoryguard-sum.yul" => &[SameBehaviourOfYul],
        "module-conditional-effect.sol" => &[ACCEPTED, SameOutput("ast"), SAME_BEHAVIOUR],
        "named-arguments-flow.sol" => &[ACCEPTED],
        "oversized-struct.sol" => &[ErrorWhereSolcCrashes("1534")],
        "param-without-description.sol" => &[Errors(&["9942"])],
        "parameter-named-as-type.sol" => &[ACCEPTED, SameOutput("abi")],
        "pure-reads-accepted.sol" => &[Errors(&["2527", "2527", "2527"])],
        "push-on-dirty-bytes.sol" => &[SAME_BEHAVIOUR],
        "require-parenthesized-error.sol" => &[ACCEPTED, SAME_BEHAVIOUR],
        "shadowed-names-accepted.sol" => &[ErrorInEachContract(&[
            ("A", "5462"),
            ("B", "5462"),
            ("C", "9301"),
            ("D", "1430"),
        ])],
        "super-external-ice.sol" => &[ErrorWhereSolcCrashes("7723")],
        "unqualified-library.sol" => &[SameUnlinkedLibraries],
        "verbatim-needs-no-spill.yul" => &[SameBehaviourOfYul],
        "yul-src-index.yul" => &[Errors(&["SyntaxError"])],
        _ => bail!("there is no expectation for this file"),
    })
}

pub(super) fn check(_: &Path) -> Result<()> {
    let mut solc = workspace::start_solc()?;
    let mut count = 0;
    for entry in fs::read_dir(test_bed::path("faults/front-end"))? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        let input = FaultInput {
            name: &name,
            text: process::read(&entry.path())?,
        };
        for expectation in expectations(&name).with_context(|| name.clone())? {
            input
                .check(expectation, &mut solc)
                .with_context(|| name.clone())?;
        }
        count += 1;
    }
    ensure!(count > 0, "there are no files");
    println!("     {count} files");
    Ok(())
}

struct FaultInput<'a> {
    name: &'a str,
    text: String,
}

/// The answers of both compilers to one request.
struct BothAnswers {
    solc: Value,
    ferrosol: Value,
}

impl FaultInput<'_> {
    fn check(&self, expectation: &Expectation, solc: &mut Solc) -> Result<()> {
        match *expectation {
            Expectation::Errors(codes) => self.check_errors(codes, solc),
            Expectation::ErrorWhereSolcCrashes(code) => {
                let request = self.request(&[BYTECODE, "storageLayout"], true)?;
                let answer = workspace::ask_ferrosol(&request, LATEST_RELEASE)?;
                ensure_equal("errors", &[code][..], &error_codes(&answer))
            }
            Expectation::ErrorInEachContract(cases) => {
                for &(kept, code) in cases {
                    let others = cases
                        .iter()
                        .map(|&(name, _)| name)
                        .filter(|&name| name != kept);
                    self.without_contracts(others)?
                        .check_errors(&[code], solc)?;
                }
                Ok(())
            }
            Expectation::SameOutput(output) => {
                let both = self.compile_with_both(output, false, solc)?;
                let section = if output == "ast" {
                    "sources"
                } else {
                    "contracts"
                };
                ensure_equal(output, &both.solc[section], &both.ferrosol[section])
            }
            Expectation::SameUnlinkedLibraries => {
                let both = self.compile_with_both("evm.bytecode.linkReferences", false, solc)?;
                ensure_equal(
                    "libraries",
                    &unlinked(&both.solc),
                    &unlinked(&both.ferrosol),
                )
            }
            Expectation::SameBehaviour(flags) => self.compare_with_solc(flags, ALL_AGREE),
            Expectation::SameFailedDeployment => self.compare_with_solc(&[], NONE_DEPLOYED),
            Expectation::SameBehaviourOfYul => self.compare_yul(solc),
            Expectation::Compiles => {
                let request = self.request(&[BYTECODE], false)?;
                ensure_compiled(&workspace::ask_ferrosol(&request, LATEST_RELEASE)?)
            }
        }
    }

    fn sources(&self) -> BTreeMap<&str, String> {
        let mut sources = BTreeMap::new();
        let mut current = None;
        for line in self.text.split_inclusive('\n') {
            let header = line
                .strip_prefix("==== ")
                .and_then(|rest| rest.strip_suffix(" ====\n"));
            if header.is_some() {
                current = header;
            } else if let Some(name) = current {
                *sources.entry(name).or_default() += line;
            }
        }
        if current.is_none() {
            sources.insert(self.name, self.text.clone());
        }
        sources
    }

    fn request(&self, outputs: &[&str], optimize: bool) -> Result<Value> {
        let given = self
            .text
            .lines()
            .find_map(|line| line.strip_prefix("// settings: "));
        let mut settings: Value = serde_json::from_str(given.unwrap_or("{}"))?;
        settings["optimizer"] = json!({ "enabled": optimize });
        settings["outputSelection"] = json!({ "*": { "*": outputs, "": outputs } });

        let language = if self.name.ends_with(".yul") {
            "Yul"
        } else {
            "Solidity"
        };
        let mut request = json!({ "language": language, "settings": settings });
        for (name, text) in self.sources() {
            request["sources"][name]["content"] = text.into();
        }
        Ok(request)
    }

    fn ask_both(&self, output: &str, optimize: bool, solc: &mut Solc) -> Result<BothAnswers> {
        let request = self.request(&[output], optimize)?;
        Ok(BothAnswers {
            solc: solc.compile(&request)?,
            ferrosol: workspace::ask_ferrosol(&request, LATEST_RELEASE)?,
        })
    }

    fn compile_with_both(
        &self,
        output: &str,
        optimize: bool,
        solc: &mut Solc,
    ) -> Result<BothAnswers> {
        let both = self.ask_both(output, optimize, solc)?;
        ensure_compiled(&both.solc).context("solc")?;
        ensure_compiled(&both.ferrosol)?;
        Ok(both)
    }

    fn check_errors(&self, codes: &[&str], solc: &mut Solc) -> Result<()> {
        let both = self.ask_both(BYTECODE, false, solc)?;
        ensure_equal("errors", codes, &error_codes(&both.ferrosol))?;
        ensure_equal(
            "diagnostics",
            &diagnostic_identities(&both.solc),
            &diagnostic_identities(&both.ferrosol),
        )
    }

    fn without_contracts<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
    ) -> Result<FaultInput<'_>> {
        // A contract ends on its first line, or else at the next line that is a brace alone.
        let names = names.collect::<Vec<_>>().join("|");
        let contract = Regex::new(&format!(
            r"(?ms)^contract (?:{names}) (?:[^\n]*\}}$|.*?^\}}$)"
        ))?;
        Ok(FaultInput {
            name: self.name,
            text: contract.replace_all(&self.text, "").into_owned(),
        })
    }

    fn compare_with_solc(&self, flags: &[&str], summary: &str) -> Result<()> {
        let sources = self.sources();
        let solc = test_bed::solc().display().to_string();
        let mut arguments = vec!["--solc", &solc];
        arguments.extend(sources.keys());
        arguments.extend(flags);
        compare(&sources, &arguments, summary)?;
        arguments.push("--via-ir");
        compare(&sources, &arguments, summary)
    }

    fn compare_yul(&self, solc: &mut Solc) -> Result<()> {
        let both = self.compile_with_both(BYTECODE, true, solc)?;
        let abi = json!([{ "type": "fallback", "stateMutability": "payable" }]);
        let mut files = BTreeMap::from([("abi.json", abi.to_string())]);
        for (file, answer) in [("solc.bin", &both.solc), ("ferrosol.bin", &both.ferrosol)] {
            let (_, object) = members(&answer["contracts"][self.name])
                .next()
                .context("there is no object")?;
            let code = object["evm"]["bytecode"]["object"].as_str();
            files.insert(file, code.unwrap_or_default().to_owned());
        }
        compare(
            &files,
            &[
                "--bytecode",
                "solc.bin",
                "ferrosol.bin",
                "--abi",
                "abi.json",
            ],
            ALL_AGREE,
        )
    }
}

/// Patterns for what `ferrosol compare` prints. It gives gas only for calls that have succeeded.
const ALL_AGREE: &str = r"(?ms)gas of constructor$.*^\d+ tested(, \d+ not reached)?$";
const NONE_DEPLOYED: &str = r"(?m)bytes of code\n\n[\d a-z,]+$";

/// Runs `ferrosol compare` in a folder that holds `files`.
fn compare(files: &BTreeMap<&str, String>, arguments: &[&str], summary: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        process::write(&folder.path().join(name), text)?;
    }
    let mut command = Command::new(workspace::ferrosol());
    command
        .args(["compare", "--sequences", "5"])
        .args(arguments)
        .current_dir(&folder);
    let finished = command.output()?;
    let printed = String::from_utf8([finished.stdout, finished.stderr].concat())?;
    ensure!(
        Regex::new(summary)?.is_match(&printed),
        "{command:?} printed\n{printed}"
    );
    Ok(())
}

fn ensure_equal<T: Debug + PartialEq + ?Sized>(what: &str, expected: &T, found: &T) -> Result<()> {
    ensure!(
        expected == found,
        "{what}: expected {expected:?}, found {found:?}"
    );
    Ok(())
}

/// Diagnostics of Yul have no codes, so there the type stands in.
fn error_codes(answer: &Value) -> Vec<&str> {
    let codes = errors(answer).map(|error| error.get("errorCode").unwrap_or(&error["type"]));
    let mut codes: Vec<&str> = codes.filter_map(Value::as_str).collect();
    codes.sort_unstable();
    codes
}

fn unlinked(answer: &Value) -> Vec<String> {
    let mut libraries = Vec::new();
    for (_, contract) in members(&answer["contracts"]).flat_map(|(_, file)| members(file)) {
        for (file, names) in members(&contract["evm"]["bytecode"]["linkReferences"]) {
            libraries.extend(members(names).map(|(name, _)| format!("{file}:{name}")));
        }
    }
    libraries.sort();
    libraries
}
