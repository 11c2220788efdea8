//! Build-info files, in the shapes that forge and both Hardhats write.

use serde_json::{Value, json};

use super::{compiled_size, contract, names, optimized, request, run, sizes};
use crate::{Folder, assert_contains};

fn sources() -> Folder {
    let pinned = format!("pragma solidity 0.8.19;\n{}", contract("A"));
    Folder::with(&[("A.sol", &pinned), ("B.sol", &contract("B"))])
}

fn save(folder: &Folder, name: &str, release: &str, input: &Value) {
    let saved = json!({ "id": "1", "solcVersion": release, "input": input, "output": {} });
    folder.write(name, &saved.to_string());
}

#[test]
fn each_tools_file_gives_the_release_and_the_settings() {
    let folder = sources();
    let input = request(&folder, &["A.sol"], &optimized(1));
    let expected = compiled_size("0.8.19", &input, "A.sol:A");

    save(&folder, "hardhat.json", "0.8.19", &input);
    folder.write("hardhat.output.json", r#"{ "id": "1", "output": {} }"#);
    let mut of_forge = input;
    of_forge["version"] = "0.8.19".into();
    of_forge["basePath"] = "/elsewhere".into();
    of_forge["allowPaths"] = json!(["/elsewhere"]);
    of_forge["includePaths"] = json!(["/elsewhere"]);
    save(&folder, "forge.json", "0.8.19", &of_forge);

    for files in [
        "forge.json",
        "hardhat.json",
        "hardhat.output.json",
        "forge.json hardhat.json",
    ] {
        let report = run(&folder, &format!("gas --json {files}"));
        assert_eq!(sizes(&report)["A.sol:A"], expected, "{files}");
        assert_contains(
            &report.err,
            "solc 0.8.19, EVM paris, optimizer on, runs 1\n",
        );
    }
}

#[test]
fn several_files_are_one_input_without_those_before_0_8() {
    let folder = sources();
    for (name, release, file) in [
        ("1.json", "0.8.19", "A.sol"),
        ("2.json", "0.8.26", "B.sol"),
        ("3.json", "0.7.6", "B.sol"),
    ] {
        save(
            &folder,
            name,
            release,
            &request(&folder, &[file], &optimized(1)),
        );
    }
    let report = run(&folder, "gas --json 1.json 2.json 3.json");
    assert_eq!(names(&report), ["A.sol:A", "B.sol:B"]);
    assert_contains(&report.err, "left out: 3.json");
    run(&folder, "gas 3.json").fails_with("solc 0.7.6, which ferrosol does not stand in for");
}

#[test]
fn two_different_builds_of_a_contract_are_refused() {
    let folder = sources();
    for runs in [1, 2] {
        let input = request(&folder, &["B.sol"], &optimized(runs));
        save(&folder, &format!("{runs}.json"), "0.8.26", &input);
    }
    run(&folder, "gas 1.json 2.json").fails_with("build `B.sol:B` in different ways");
}

#[test]
fn forges_short_file_is_refused_with_the_flag_for_a_full_one() {
    let short = r#"{ "id": "1", "source_id_to_path": { "0": "A.sol" }, "language": "Solidity" }"#;
    run(&Folder::with(&[("1.json", short)]), "gas 1.json").fails_with("forge build --build-info");
}

#[test]
fn the_environment_overrides_the_release() {
    let folder = sources();
    save(
        &folder,
        "1.json",
        "0.8.26",
        &request(&folder, &["B.sol"], &optimized(1)),
    );
    assert_contains(&folder.run_as("0.8.20", "gas 1.json").out, "solc 0.8.20,");
}
