//! The project model that the tools share. Shell scripts play forge and Node.js here. The check
//! `project-model` runs the real ones.

mod build_info;
#[cfg(unix)]
mod foundry;
#[cfg(unix)]
mod hardhat;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{BINARY, Folder, Run, parse_json};

/// A contract whose size depends on the optimizer, on its number of runs and on the EVM version.
fn contract(name: &str) -> String {
    format!(
        "contract {name} {{
            mapping(address => uint) public balance;
            function pay(address to, uint amount) external {{
                for (uint i; i < 4; ++i) balance[to] += amount * i;
            }}
        }}"
    )
}

fn optimized(runs: u64) -> Value {
    json!({ "optimizer": { "enabled": true, "runs": runs }, "evmVersion": "paris" })
}

/// A request for files of the folder.
fn request(folder: &Folder, files: &[&str], settings: &Value) -> Value {
    let mut request = json!({ "language": "Solidity", "sources": {}, "settings": settings });
    for &file in files {
        request["sources"][file] = json!({ "content": folder.read(file) });
    }
    request
}

/// The size of a contract, given as `File.sol:Name`, when the compiler gets a request directly.
fn compiled_size(release: &str, request: &Value, contract: &str) -> u64 {
    let mut request = request.clone();
    request["settings"]["outputSelection"] = json!({ "*": { "*": ["evm.deployedBytecode"] } });
    let folder = Folder::with(&[("request.json", &request.to_string())]);
    let answer = parse_json(&folder.run_as(release, "--standard-json request.json").out);
    let (file, name) = contract.split_once(':').unwrap();
    let code = &answer["contracts"][file][name]["evm"]["deployedBytecode"]["object"];
    code.as_str().unwrap_or_else(|| panic!("{answer}")).len() as u64 / 2
}

/// The sizes that a run of `gas --json` has printed, by `File.sol:Name`.
#[track_caller]
fn sizes(run: &Run) -> BTreeMap<String, u64> {
    run.assert_success();
    let mut sizes = BTreeMap::new();
    for (file, contracts) in parse_json(&run.out).as_object().unwrap() {
        for (name, formulas) in contracts.as_object().unwrap() {
            sizes.insert(format!("{file}:{name}"), formulas["size"].as_u64().unwrap());
        }
    }
    sizes
}

#[track_caller]
fn names(run: &Run) -> Vec<String> {
    sizes(run).into_keys().collect()
}

#[cfg(unix)]
pub(crate) fn write_program(folder: &Folder, name: &str, text: &str) {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    folder.write(name, text);
    fs::set_permissions(folder.path().join(name), Permissions::from_mode(0o755)).unwrap();
}

/// Prepares a run that finds only the programs in the folder's `bin`, and has its `home` as home.
fn isolated(folder: &Folder, arguments: &str) -> std::process::Command {
    let mut command = folder.command(BINARY, arguments);
    command
        .env("PATH", folder.path().join("bin"))
        .env("HOME", folder.path().join("home"))
        .env_remove("XDG_CACHE_HOME")
        .env_remove("XDG_DATA_HOME")
        .env_remove("FOUNDRY_PROFILE");
    command
}

fn run(folder: &Folder, arguments: &str) -> Run {
    Run::of(&mut isolated(folder, arguments))
}

#[test]
fn outside_a_project_a_tool_asks_for_sources() {
    let folder = Folder::with(&[("A.sol", &contract("A"))]);
    run(&folder, "gas").fails_with("name a file or a folder");
    run(&folder, "gas A.sol --project foundry").fails_with("no such project");
    run(&folder, "gas A.sol --build-profile ci").fails_with("no such project");
}

#[test]
fn without_the_build_tool_only_named_files_work_and_there_is_a_warning() {
    for (config, missing) in [
        ("foundry.toml", "forge is not on PATH"),
        ("hardhat.config.ts", "Hardhat is not installed"),
    ] {
        let folder = Folder::with(&[(config, ""), ("src/A.sol", &contract("A"))]);
        run(&folder, "gas").fails_with(missing);

        let named = run(&folder, "gas src --json");
        assert_eq!(names(&named), ["src/A.sol:A"]);
        crate::assert_contains(&named.err, "The project's settings are not used");
        crate::assert_contains(&named.err, missing);
        assert_eq!(run(&folder, "gas src --project none").err, "");
    }
}
