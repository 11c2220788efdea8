//! Drives forge with ferrosol as its compiler.

use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::json;

use super::hardhat::{HardhatProject, Major};
use crate::process::{output, read, write};
use crate::{test_bed, workspace};

const SCRIPT: &str = r#"pragma solidity ^0.8.20;
import "../src/Token.sol";
contract Deploy {
    function run() external returns (uint256) { return new Token(77).balanceOf(address(0)) + 5; }
}"#;

const TEST: &str = r#"pragma solidity ^0.8.20;
import "../src/Token.sol";
contract TokenTest {
    function testSends() external { new Token(5).transfer(address(1), 2); }
}"#;

/// Commands of forge, each with something that it must print.
const COMMANDS: [(&str, &str); 7] = [
    ("build --sizes", "Token"),
    ("test -vvvv", "emit Transfer(from: TokenTest"),
    ("script script/Deploy.sol", "0: uint256 5"),
    ("inspect Token storageLayout", "balanceOf"),
    ("inspect Token irOptimized", "object \"Token\""),
    ("inspect Token assembly", "sub_0: assembly"),
    ("inspect Token gasEstimates", "codeDepositCost"),
];

fn configure(folder: &Path, settings: &str) -> Result<()> {
    write(
        &folder.join("foundry.toml"),
        &format!("[profile.default]\noffline = true\n{settings}\n"),
    )
}

fn forge(folder: &Path, compiler: &Path, arguments: &str) -> Result<String> {
    output(test_bed::forge(folder, compiler).args(arguments.split(' ')))
}

pub(super) fn commands(folder: &Path) -> Result<()> {
    configure(folder, "optimizer = true")?;
    write(
        &folder.join("src/Token.sol"),
        &read(&workspace::path("examples/Token.sol"))?,
    )?;
    write(&folder.join("script/Deploy.sol"), SCRIPT)?;
    write(&folder.join("test/Token.t.sol"), TEST)?;
    for (arguments, expected) in COMMANDS {
        let printed = forge(folder, &workspace::ferrosol(), arguments)?;
        ensure!(
            printed.contains(expected),
            "`forge {arguments}` printed\n{printed}"
        );
    }
    Ok(())
}

/// The internal calls that forge decodes must be those under solc. With the optimizer, some may be
/// missing, but none may be wrong.
pub(super) fn internal_calls(folder: &Path) -> Result<()> {
    let test = read(&workspace::path("tools/fixtures/Internal.t.sol"))?;
    write(&folder.join("test/Internal.t.sol"), &test)?;
    let call_or_result = Regex::new(r"::_.*|← [^\[\n].*")?;
    let decode = |compiler: &Path, optimizer: bool| -> Result<Vec<String>> {
        configure(folder, &format!("optimizer = {optimizer}"))?;
        let printed = forge(folder, compiler, "test -vvvv --decode-internal --force")?;
        Ok(call_or_result
            .find_iter(&printed)
            .map(|found| found.as_str().to_owned())
            .collect())
    };

    let mut expected = decode(&test_bed::solc(), false)?;
    for line in &mut expected {
        // Under solc, forge takes the length of a slice for the argument before it.
        *line = line.replace("_slices(2,", "_slices(4,");
    }
    let found = decode(&workspace::ferrosol(), false)?;
    ensure!(
        expected.len() > 10 && found == expected,
        "{found:?} against {expected:?}"
    );
    let optimized = decode(&workspace::ferrosol(), true)?;
    ensure!(
        optimized.iter().all(|line| expected.contains(line)),
        "{optimized:?}"
    );
    Ok(())
}

/// forge and both versions of Hardhat run a source in the next language, which their own parsers
/// cannot read. Each must still notice a change in a file that it imports.
pub(super) fn next_language(folder: &Path) -> Result<()> {
    let ferrosol = workspace::ferrosol();
    let source = read(&workspace::path("tools/fixtures/Next.sol"))?;
    // The contract's test passes only with a step of 1.
    let write_sources = |project: &Path, step: u8| {
        write(&project.join("contracts/Next.sol"), &source)?;
        let import = format!("pragma solidity ^0.8.20; uint256 constant STEP = {step};");
        write(&project.join("lib/Step.sol"), &import)
    };

    for major in [Major::Two, Major::Three] {
        let project = HardhatProject::new(&folder.join(format!("{major:?}")), major)?;
        for step in [1, 2] {
            write_sources(&project.folder, step)?;
            let printed = project.call_all(
                "Next",
                &ferrosol,
                &json!({ "optimizer": { "enabled": true } }),
            )?;
            ensure!(printed.contains("wrong step") == (step == 2), "{printed}");
        }
    }

    configure(folder, "src = \"contracts\"\n[lint]\nlint_on_build = false")?;
    for (step, verdict) in [(1, "[PASS]"), (2, "[FAIL: wrong step]")] {
        write_sources(folder, step)?;
        let printed = forge(folder, &ferrosol, "test --allow-failure")?;
        ensure!(printed.contains(verdict), "{printed}");
    }
    Ok(())
}
