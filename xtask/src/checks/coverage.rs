//! Compares what `forge coverage` and solidity-coverage report under ferrosol and under solc.
//!
//! forge's report under solc misses some items that have run. Each such difference must be proved
//! by that same report: it marks a line as hit that cannot run unless the item does.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use super::hardhat::{HardhatProject, Major};
use crate::answers::members;
use crate::process::{output, read, write};
use crate::{test_bed, workspace};

/// Something that a coverage tool counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct CoverageItem {
    file: String,
    line: u64,
    /// `line`, `function`, `branch` or `statement`, followed by what tells it from others on its
    /// line.
    kind: String,
}

fn item(file: &str, line: u64, kind: &str) -> CoverageItem {
    CoverageItem {
        file: file.to_owned(),
        line,
        kind: kind.to_owned(),
    }
}

/// Whether each item was hit.
type CoverageReport = BTreeMap<CoverageItem, bool>;

/// What shows that an item has run, although solc's build misses it.
enum Witness {
    /// A line of the same file that is hit.
    Line(u64),
    /// A test that passes.
    Test(&'static str),
}

fn witness(item: &CoverageItem) -> Option<Witness> {
    Some(match (item.file.as_str(), item.line, item.kind.as_str()) {
        // The last jump within an `if` belongs to another `if` in its arms, and forge takes that
        // for the `else`.
        ("contracts/governance/Governor.sol", 807, "branch 1") => Witness::Line(811),
        ("contracts/governance/Governor.sol", 811, "branch 1") => Witness::Line(815),
        ("src/utils/FixedPointMathLib.sol", 132, "branch 0") => Witness::Line(134),
        // solc jumps straight out of the loop, which this `break` is the only way to leave.
        ("src/utils/LibString.sol", 64, "branch 0" | "statement break") => Witness::Line(68),
        // forge counts one copy of a modifier, and another copy is the one that fails.
        ("src/auth/Owned.sol", 20, "branch 0") => Witness::Test("testCallFunctionAsNonOwner()"),
        _ => return None,
    })
}

/// solc cannot compile this call of Permit2 without its optimizer, for lack of stack.
const TOO_DEEP: &str = "_permitTransferFrom(
            permit, transferDetails, owner, permit.hashWithWitness(witness, witnessTypeString), signature
";
const SHALLOWER: &str = "witness = permit.hashWithWitness(witness, witnessTypeString);
        _permitTransferFrom(permit, transferDetails, owner, witness, signature
";

struct ForgeRun {
    report: CoverageReport,
    printed: String,
}

pub(super) fn under_forge(folder: &Path, name: &str, release: &str) -> Result<()> {
    let project = test_bed::copy_project(name, folder)?;
    if name == "permit2" {
        let source = project.join("src/SignatureTransfer.sol");
        write(&source, &read(&source)?.replace(TOO_DEEP, SHALLOWER))?;
    }
    let under_solc = run_forge(&project, &test_bed::solc(), release)?;
    let expected = &under_solc.report;
    let found = run_forge(&project, &workspace::ferrosol(), release)?.report;
    ensure!(expected.keys().eq(found.keys()), "the items differ");
    ensure!(expected.values().any(|&is_hit| is_hit), "nothing is hit");

    let mut different = differences(expected, &found);
    let missed_by_solc = different.len();
    different.retain(|item| !(found[item] && under_solc.proves_run(item)));
    ensure!(
        different.is_empty(),
        "{} of {} items differ: {different:?}",
        different.len(),
        expected.len()
    );
    println!(
        "     {name}: {} items, of which solc's build misses {missed_by_solc} that have run",
        expected.len()
    );
    Ok(())
}

fn differences<'a>(expected: &'a CoverageReport, found: &CoverageReport) -> Vec<&'a CoverageItem> {
    expected
        .keys()
        .filter(|item| expected.get(item) != found.get(item))
        .collect()
}

impl ForgeRun {
    fn is_hit(&self, file: &str, line: u64) -> bool {
        self.report.get(&item(file, line, "line")) == Some(&true)
    }

    fn starts_function(&self, file: &str, line: u64) -> bool {
        self.report.contains_key(&item(file, line, "function"))
    }

    fn proves_run(&self, missed: &CoverageItem) -> bool {
        let file = &missed.file;
        match witness(missed) {
            Some(Witness::Test(test)) => self.printed.contains(&format!("[PASS] {test}")),
            Some(Witness::Line(line)) => self.is_hit(file, line),
            // solc's build counts a public function only when it is called from outside. The next
            // item is in its body, unless that starts another function.
            None if matches!(&*missed.kind, "function" | "line")
                && self.starts_function(file, missed.line) =>
            {
                let next = self
                    .report
                    .keys()
                    .find(|other| other.file == *file && other.line > missed.line);
                next.is_some_and(|next| {
                    self.is_hit(file, next.line) && !self.starts_function(file, next.line)
                })
            }
            None => false,
        }
    }
}

fn run_forge(project: &Path, compiler: &Path, release: &str) -> Result<ForgeRun> {
    let arguments =
        "coverage --report lcov --report debug --no-match-test MustFail|testDeployPermit2";
    let mut forge = test_bed::forge(project, compiler);
    let printed = output(
        forge
            .args(arguments.split(' '))
            .env("FERROSOL_SOLC_VERSION", release),
    )?;
    let mut report = read_lcov(&read(&project.join("lcov.info"))?)?;

    // LCOV has no statements, so they are read from the debug report.
    let statement = Regex::new(r#"^- Statement .*?lines: (\d+).*?hits: (\d+)\) -> "(.*?)"?$"#)?;
    let mut file = "";
    for line in printed
        .split("Anchors for")
        .next()
        .unwrap_or_default()
        .lines()
    {
        if line.ends_with(".sol:") {
            file = line.trim_end_matches(':');
        } else if let Some(found) = statement.captures(line) {
            let (_, [line, hits, text]) = found.extract();
            report.insert(
                item(file, line.parse()?, &format!("statement {text}")),
                hits != "0",
            );
        }
    }
    Ok(ForgeRun { report, printed })
}

fn read_lcov(text: &str) -> Result<CoverageReport> {
    let mut report = CoverageReport::new();
    let mut file = "";
    let mut function_line = 0;
    for (kind, rest) in text.lines().filter_map(|record| record.split_once(':')) {
        let fields: Vec<&str> = rest.split(',').collect();
        match (kind, &fields[..]) {
            ("SF", _) => file = rest,
            ("FN", [line, ..]) => function_line = line.parse()?,
            ("FNDA", [hits, ..]) => {
                report.insert(item(file, function_line, "function"), *hits != "0");
            }
            ("DA", [line, hits, ..]) => {
                report.insert(item(file, line.parse()?, "line"), *hits != "0");
            }
            ("BRDA", [line, _, branch, hits]) => {
                let is_hit = !matches!(*hits, "0" | "-");
                report.insert(
                    item(file, line.parse()?, &format!("branch {branch}")),
                    is_hit,
                );
            }
            _ => {}
        }
    }
    Ok(report)
}

/// Measures the parts of ERC721Psi that need neither proxies nor an oracle.
pub(super) fn under_hardhat(folder: &Path, via_ir: bool) -> Result<()> {
    let project =
        HardhatProject::with_modules(folder, Major::Two, "tools/hardhat-coverage/node_modules")?;
    let package = folder.join("node_modules/erc721psi");
    let left_out = Regex::new("Upgradeable|Random|VRF|Link|benchmark")?;
    for pattern in ["contracts/**/*.sol", "test/*.js"] {
        for path in glob::glob(&package.join(pattern).to_string_lossy())? {
            let path = path?;
            let relative = path.strip_prefix(&package)?;
            if !left_out.is_match(&relative.to_string_lossy()) {
                write(&folder.join(relative), &read(&path)?)?;
            }
        }
    }
    // The tests import several large packages, and use one constant of them.
    for module in [
        "@openzeppelin/test-helpers",
        "@openzeppelin/test-helpers/src/ether",
        "ethereumjs-blockchain/node_modules/ethereumjs-util",
    ] {
        let index = folder.join("node_modules").join(module).join("index.js");
        write(
            &index,
            r#"exports.constants = { ZERO_ADDRESS: "0x" + "00".repeat(20) };"#,
        )?;
    }

    let expected = run_hardhat(&project, &test_bed::solc(), via_ir)?;
    // Hardhat's cache does not notice another compiler.
    fs::remove_dir_all(folder.join("cache"))?;
    let found = run_hardhat(&project, &workspace::ferrosol(), via_ir)?;

    let hit = expected.values().filter(|&&is_hit| is_hit).count();
    ensure!(
        0 < hit && hit < expected.len(),
        "{hit} of {} items are hit",
        expected.len()
    );
    let different = differences(&expected, &found);
    ensure!(
        different.is_empty(),
        "{} of {} items differ: {different:?}",
        different.len(),
        expected.len()
    );
    println!("     ERC721Psi: {} items, {hit} hit", expected.len());
    Ok(())
}

fn run_hardhat(project: &HardhatProject, compiler: &Path, via_ir: bool) -> Result<CoverageReport> {
    let plugins = [
        "@nomiclabs/hardhat-ethers",
        "@nomicfoundation/hardhat-chai-matchers",
        "solidity-coverage",
    ];
    project.configure(
        compiler,
        &json!({ "optimizer": { "enabled": true }, "viaIR": via_ir }),
        &plugins,
    )?;
    let printed = output(project.command()?.arg("coverage"))?;
    ensure!(
        printed.contains("Compiled") && printed.contains(" passing"),
        "{printed:.2000}"
    );
    read_istanbul(&serde_json::from_str(&read(
        &project.folder.join("coverage.json"),
    )?)?)
}

/// Reads Istanbul's format, in which `l`, `s`, `f` and `b` count lines, statements, functions and
/// branches.
fn read_istanbul(files: &Value) -> Result<CoverageReport> {
    let mut report = CoverageReport::new();
    for (file, data) in members(files) {
        let mut add = |line: Option<u64>, kind: &str, count: &Value| {
            let line = line.context("an item has no line")?;
            report.insert(item(file, line, kind), count != 0);
            anyhow::Ok(())
        };
        for (line, count) in members(&data["l"]) {
            add(line.parse().ok(), "line", count)?;
        }
        for (key, count) in members(&data["s"]) {
            add(
                data["statementMap"][key]["start"]["line"].as_u64(),
                &format!("statement {key}"),
                count,
            )?;
        }
        for (key, count) in members(&data["f"]) {
            add(data["fnMap"][key]["line"].as_u64(), "function", count)?;
        }
        for (key, counts) in members(&data["b"]) {
            for (arm, count) in counts.as_array().into_iter().flatten().enumerate() {
                add(
                    data["branchMap"][key]["line"].as_u64(),
                    &format!("branch {key} {arm}"),
                    count,
                )?;
            }
        }
    }
    Ok(report)
}
