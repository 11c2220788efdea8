//! A Foundry project with several releases, restrictions, profiles and a linked library.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::size_table::{self, SizeTable};
use super::{Shell, ensure_printed, ensure_same, write_contract};
use crate::checks::switch::{OLD_RELEASE, install_solc};
use crate::process;

const CONFIG: &str = r#"[profile.default]
offline = true
evm_version = "istanbul"
skip = ["Skipped.sol"]
libraries = ["src/Sum.sol:Sum:0x1111111111111111111111111111111111111111"]
additional_compiler_profiles = [{ name = "small", optimizer = true, optimizer_runs = 1 }]
compilation_restrictions = [{ paths = "src/Small.sol", optimizer_runs = 1 }]

[profile.ci]
optimizer = true
optimizer_runs = 1000000
bytecode_hash = "none"
via_ir = true
"#;

const LIBRARY: &str = "// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;
library Sum { function add(uint a, uint b) external pure returns (uint) { return a + b; } }
contract Caller { function twice(uint a) external pure returns (uint) { return Sum.add(a, a); } }";

/// The row of forge's table for each contract, as its own file has it built.
const ROWS: [(&str, &str); 6] = [
    ("Caller", "Caller"),
    ("Early", "Early"),
    ("Late", "Late"),
    ("Shared", "Shared.0.8.26"),
    ("Small", "Small"),
    ("Sum", "Sum"),
];

pub(super) fn check(folder: &Path) -> Result<()> {
    let shell = create(folder)?;
    ensure_printed(
        &shell.output(&["gas"])?,
        &[
            "profile default\n",
            "solc 0.8.15, EVM istanbul, optimizer off, linked libraries 1\n    for src/Early.sol\n",
            "runs 1, linked libraries 1 (compiler profile small)\n    for src/Small.sol\n",
            "left out: src/Old.sol\n",
        ],
    )?;
    let has_written = ["out", "cache"]
        .iter()
        .any(|name| shell.folder.join(name).exists());
    ensure!(!has_written, "`gas` has written into the project");

    compare_rows(&shell)?;
    let mut under_ci = shell.clone();
    under_ci.set("FOUNDRY_PROFILE", "ci");
    // Release 0.7.6 cannot compile by way of the IR.
    under_ci.set("FOUNDRY_SKIP", "[Skipped.sol,Old.sol]");
    compare_rows(&under_ci).context("with the profile `ci`")?;

    let in_subfolder = shell.within("src/in here").gas(&[])?;
    ensure_same(&in_subfolder, &shell.gas(&[])?, "in a subfolder")?;
    finds_solc(&shell)?;
    tunes(folder, "to tune", "").context("with the profile from `tune`")?;
    let script = r#"import "src/Many.sol"; import "src/Wallet.sol";"#;
    tunes(folder, "to tune and deploy", script).context("with `tune` and a script")
}

fn create(folder: &Path) -> Result<Shell> {
    let root = folder.join("a project");
    process::write(&root.join("foundry.toml"), CONFIG)?;
    process::write(&root.join("src/Sum.sol"), LIBRARY)?;
    let shared = r#"import "src/in here/Shared.sol";"#;
    for (file, pragma, more) in [
        ("lib/dep/src/Dep.sol", "^0.8.0", ""),
        (
            "src/in here/Shared.sol",
            "^0.8.0",
            r#"import "dep/Dep.sol";"#,
        ),
        ("src/Early.sol", "0.8.15", shared),
        ("src/Late.sol", "0.8.26", ""),
        ("src/Small.sol", "^0.8.0", shared),
        ("src/Old.sol", OLD_RELEASE, ""),
        ("src/Skipped.sol", "^0.8.0", "This is not Solidity."),
        ("test/Mock.sol", "^0.8.0", shared),
    ] {
        write_contract(&root.join(file), pragma, more)?;
    }
    let shell = Shell::new(root, folder)?;
    install(&shell, OLD_RELEASE)?;
    Ok(shell)
}

fn install(shell: &Shell, release: &str) -> Result<()> {
    let path = shell.home().join(format!(".svm/{release}/solc-{release}"));
    install_solc(&path, release)
}

fn compare_rows(shell: &Shell) -> Result<()> {
    let table = SizeTable::build(shell)?;
    let reported = shell.gas(&[])?;
    ensure!(reported.len() == ROWS.len(), "{reported:?}");
    for ((_, name), &size) in &reported {
        let row = ROWS.iter().find(|(contract, _)| contract == name);
        let expected = row.and_then(|(_, label)| table.size(label));
        ensure!(
            Some(size) == expected,
            "{name} has {size} bytes, not {expected:?}"
        );
    }
    Ok(())
}

/// `compare` runs the solc in svm's folder, also where a file would allow a newer release.
fn finds_solc(shell: &Shell) -> Result<()> {
    for release in ["0.8.15", "0.8.26"] {
        install(shell, release)?;
    }
    let printed = shell.output(&["compare", "--contract", "Early,Shared"])?;
    ensure_printed(&printed, &["solc 0.8.15", "solc 0.8.26"])?;
    super::ensure_found_solc(&printed)
}

/// What `tune` prints is appended to `foundry.toml`. forge must then build the promised code, and
/// save it in build-info files that give the same code again. They do not if the `imports` of a
/// script get other settings there.
fn tunes(folder: &Path, name: &str, imports: &str) -> Result<()> {
    let root = folder.join(name);
    let script = format!("pragma solidity ^0.8.0; {imports}");
    process::write(&root.join("script/Deploy.s.sol"), &script)?;
    let config = "[profile.default]\noffline = true\noptimizer = true\noptimizer_runs = 5000\n";
    process::write(&root.join("foundry.toml"), config)?;
    process::write(&root.join("src/Sum.sol"), LIBRARY)?;
    write_contract(&root.join("src/Wallet.sol"), "^0.8.0", "")?;
    // Unlike `Wallet`, this file is better off with few runs, which make its constants shorter.
    let mut many = "contract Masks {".to_owned();
    for n in 2..=40 {
        let body = format!("return a ^ ({n} << 200);");
        many += &format!("function f{n}(uint a) external pure returns (uint) {{ {body} }}");
    }
    write_contract(&root.join("src/Many.sol"), "^0.8.0", &(many + "}"))?;
    let mut shell = Shell::new(root, folder)?;

    let arguments = ["tune", "--optimize-runs", "50"];
    let promised = shell.tuned_sizes(&arguments[1..])?;
    ensure!(promised != shell.gas(&[])?, "nothing is tuned");
    let tuned = config.to_owned() + &shell.output(&arguments)?;
    if imports.is_empty() {
        ensure_printed(&tuned, &["compilation_restrictions"])?;
    }
    fs::write(shell.folder.join("foundry.toml"), tuned)?;
    shell.set("FOUNDRY_PROFILE", "tuned");
    shell.set("FOUNDRY_BUILD_INFO", "true");
    size_table::compare(&shell)?;
    ensure_same(&shell.gas(&[])?, &promised, "after `tune`")?;

    let files = shell.json_files("out/build-info")?;
    let from_files = shell.gas(&Vec::from_iter(files.iter().map(String::as_str)))?;
    ensure_same(&from_files, &promised, "from the build-info")
}
