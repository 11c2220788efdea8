//! One version of ferrosol always gives the same bytes, and any change in them raises the version.
//!
//! `tests/recorded-outputs.txt` has a hash of each of many programs, and a hash of the code and the
//! metadata that the current version makes of it under several settings. `RECORD_OUTPUTS=1` writes
//! it again, but once the changelog lists the version as released, only to follow edits to the
//! programs. `UPDATE_EXPECT` has no effect here, so that refreshing snapshots cannot hide a change.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fmt, fs};

use ferrosol::{Options, Release};
use ferrosol_target::keccak256;
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const RECORD_FILE: &str = "tests/recorded-outputs.txt";
const FOLDERS: [&str; 3] = ["examples", "tests/execute", "tests/gas"];
const OUTPUTS: [&str; 3] = [crate::BYTECODE, "evm.deployedBytecode.object", "metadata"];

/// How many programs a record has at least, and keeps unchanged while its version is released.
const MIN_PROGRAMS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Record {
    version: String,
    /// The commit that the version string names.
    commit: String,
    programs: BTreeMap<String, Hashes>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Hashes {
    input: String,
    output: String,
}

impl Record {
    fn parse(text: &str) -> Record {
        let mut record = Record::default();
        for line in text.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["version", version] => record.version = version.to_owned(),
                ["commit", commit] => record.commit = commit.to_owned(),
                [input, output, name] => {
                    let hashes = Hashes {
                        input: input.to_owned(),
                        output: output.to_owned(),
                    };
                    record.programs.insert(name.to_owned(), hashes);
                }
                _ => assert!(line.starts_with('#'), "{RECORD_FILE} has the line `{line}`"),
            }
        }
        record
    }

    /// The programs whose input is the same in both records, and whether their output is too.
    fn shared_programs<'r>(&'r self, other: &'r Record) -> impl Iterator<Item = (&'r str, bool)> {
        self.programs.iter().filter_map(|(name, own)| {
            let others = other.programs.get(name)?;
            (own.input == others.input).then_some((name.as_str(), own.output == others.output))
        })
    }

    fn changed_outputs<'r>(&'r self, other: &'r Record) -> Vec<&'r str> {
        let changed = self.shared_programs(other).filter(|(_, is_same)| !is_same);
        changed.map(|(name, _)| name).collect()
    }

    /// Why the policy forbids that `new` replaces this record, if it does.
    fn objection_to(&self, new: &Record, is_released: bool) -> Option<&'static str> {
        if new.version != self.version {
            if is_released {
                return Some("The version is released, but its record is missing. Restore it.");
            }
            if new.commit == self.commit {
                return Some("A new version needs a new `COMMIT`, by which explorers know it.");
            }
        } else if is_released {
            if !self.changed_outputs(new).is_empty() {
                return Some("The version is released, and its output has changed. Raise it.");
            }
            if self.shared_programs(new).count() < MIN_PROGRAMS {
                return Some("Too few programs are left to compare. Raise the version.");
            }
        }
        None
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Hashes of inputs and of outputs. Do not edit: see docs/verification.md."
        )?;
        writeln!(f, "version {}\ncommit {}", self.version, self.commit)?;
        for (name, Hashes { input, output }) in &self.programs {
            writeln!(f, "{input} {output} {name}")?;
        }
        Ok(())
    }
}

/// The releases and settings with which each program is built.
fn configurations() -> [(Release, Value); 6] {
    let optimizer = |runs: u32| json!({ "enabled": true, "runs": runs });
    let metadata = json!({ "bytecodeHash": "bzzr1", "useLiteralContent": true });
    [
        (Release(39), json!({})),
        (Release(39), json!({ "optimizer": optimizer(200) })),
        (
            Release(39),
            json!({ "optimizer": optimizer(200), "evmVersion": "amsterdam", "experimental": true }),
        ),
        (
            Release(28),
            json!({ "optimizer": optimizer(1_000_000), "viaIR": true }),
        ),
        (
            Release(19),
            json!({ "optimizer": optimizer(1), "metadata": metadata }),
        ),
        (
            Release(4),
            json!({ "optimizer": optimizer(200), "debug": { "revertStrings": "debug" } }),
        ),
    ]
}

fn short_hash(text: &str) -> String {
    const_hex::encode(&keccak256(text)[..8])
}

/// Builds a program in each configuration. That one of them rejects it is an output too.
fn hashes_of(name: &str, language: &str, source: &str) -> Hashes {
    let mut inputs = String::new();
    let mut outputs = String::new();
    for (release, mut settings) in configurations() {
        if language == "Yul" {
            settings
                .as_object_mut()
                .unwrap()
                .retain(|key, _| key == "optimizer");
        }
        let request = crate::request(language, source, settings, &OUTPUTS);
        let options = Options {
            release,
            ..Options::default()
        };
        let output = crate::try_compile(&request, options);
        inputs += &format!("{release} {request}");
        outputs += &serde_json::to_string(&output.contracts).unwrap();
    }
    assert!(outputs.contains(r#""object":"#), "{name} never gets code");
    Hashes {
        input: short_hash(&inputs),
        output: short_hash(&outputs),
    }
}

fn current_record(root: &Path) -> Record {
    let mut programs = BTreeMap::new();
    for folder in FOLDERS {
        for entry in fs::read_dir(root.join(folder)).unwrap() {
            let entry = entry.unwrap();
            let name = format!("{folder}/{}", entry.file_name().display());
            let language = match name.rsplit('.').next() {
                Some("sol") => "Solidity",
                Some("yul") => "Yul",
                _ => continue,
            };
            let source = fs::read_to_string(entry.path()).unwrap();
            if !source.contains("// file:") {
                programs.insert(name.clone(), hashes_of(&name, language, &source));
            }
        }
    }
    assert!(programs.len() >= MIN_PROGRAMS);

    let long_version = ferrosol::long_version(Release::LATEST);
    let (_, after_commit) = long_version.split_once("+commit.").unwrap();
    Record {
        version: VERSION.to_owned(),
        commit: after_commit.split('.').next().unwrap().to_owned(),
        programs,
    }
}

/// A version counts as released unless the first section of the changelog is "Unreleased", and no
/// other has its number.
fn is_released(version: &str, changelog: &str) -> bool {
    let mut headings = changelog
        .lines()
        .filter_map(|line| line.strip_prefix("## "));
    let is_open = headings
        .next()
        .is_some_and(|first| first.contains("Unreleased"));
    !is_open || headings.any(|heading| heading.contains(version))
}

#[test]
fn this_version_gives_the_recorded_outputs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let path = root.join(RECORD_FILE);
    let recorded = Record::parse(&fs::read_to_string(&path).unwrap_or_default());
    let current = current_record(&root);
    let changed = recorded.changed_outputs(&current);
    let changelog = fs::read_to_string(root.join("CHANGELOG.md")).unwrap();

    let help = "docs/verification.md has the steps.";
    if let Some(objection) = recorded.objection_to(&current, is_released(VERSION, &changelog)) {
        panic!("{objection} {help}\nChanged outputs: {changed:?}");
    }
    if env::var("RECORD_OUTPUTS").is_ok_and(|value| value == "1") {
        fs::write(path, current.to_string()).unwrap();
        return;
    }
    assert!(
        recorded == current,
        "{RECORD_FILE} is out of date. If you have changed the compiler or the programs on \
         purpose, run this test with RECORD_OUTPUTS=1. {help}\nChanged outputs: {changed:?}"
    );
}

#[test]
fn the_trailer_can_hold_the_whole_version() {
    let parts: Result<Vec<u8>, _> = VERSION.split('.').map(str::parse).collect();
    assert_eq!(parts.map(|parts| parts.len()), Ok(3));
}

#[test]
fn the_outputs_of_a_released_version_cannot_be_recorded_again() {
    let lines = crate::repeat_numbered("in out program#", MIN_PROGRAMS + 1);
    let text = format!("version 1.0.0\ncommit aa\n{lines}");
    let recorded = Record::parse(&text);
    assert_eq!(Record::parse(&recorded.to_string()), recorded);

    // Each edit, and whether it is allowed before a release and after it.
    for (old, new, before, after) in [
        ("in out program7", "in other program7", true, false),
        ("in out program7", "edited other program7", true, true),
        ("in out", "edited other", true, false),
        ("1.0.0\ncommit aa", "1.0.1\ncommit bb", true, false),
        ("1.0.0", "1.0.1", false, false),
    ] {
        let edited = Record::parse(&text.replace(old, new));
        assert_eq!(
            recorded.objection_to(&edited, false).is_none(),
            before,
            "{new}"
        );
        assert_eq!(
            recorded.objection_to(&edited, true).is_none(),
            after,
            "{new}"
        );
    }
    assert!(Record::default().objection_to(&recorded, true).is_some());
}

#[test]
fn the_changelog_says_whether_a_version_is_released() {
    assert!(!is_released("1.0.1", "## Unreleased\n## 1.0.0"));
    assert!(is_released("1.0.0", "## Unreleased\n## 1.0.0"));
    assert!(is_released("1.0.0", "## 1.0.0"));
    assert!(is_released("1.0.0", ""));
}
