//! Hardhat projects.

use serde_json::{Value, json};

use super::{compiled_size, contract, names, optimized, request, run, sizes, write_program};
use crate::{Folder, assert_contains, parse_json};

/// Puts a prepared answer where the script that it is given would write one.
const NODE: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
echo "A plugin prints this."
cp answer.json "$(dirname "$1")"
"#;

const A: &str = "contracts/A.sol";
const B: &str = "contracts/B.sol";

/// `A` imports `B`, which has an override. As in Hardhat 3, the source names have a prefix.
fn project() -> Folder {
    let folder = Folder::with(&[
        ("hardhat.config.ts", ""),
        ("node_modules/hardhat/package.json", "{}"),
        (A, &format!("import './B.sol';\n{}", contract("A"))),
        (B, &contract("B")),
    ]);
    write_program(&folder, "bin/node", NODE);
    let jobs = [
        job(&folder, &[A, B], &json!({ "evmVersion": "paris" })),
        job(&folder, &[B], &optimized(1)),
    ];
    let answer = json!({ "profile": "default", "jobs": jobs });
    folder.write("answer.json", &answer.to_string());
    folder
}

/// A job that builds the first of the files for its own sake.
fn job(folder: &Folder, files: &[&str], settings: &Value) -> Value {
    let mut job = json!({ "version": "0.8.26", "settings": settings, "sources": {} });
    for &file in files {
        job["sources"][format!("project/{file}")] = json!({
            "content": folder.read(file),
            "path": folder.path().join(file),
            "configName": file,
            "isOwn": true,
            "isPrimary": file == files[0],
        });
    }
    job
}

#[test]
fn an_imported_file_has_the_settings_of_its_override() {
    let folder = project();
    let size = |settings: &Value, contract: &str| {
        compiled_size("0.8.26", &request(&folder, &[A, B], settings), contract)
    };
    let reported = sizes(&run(&folder, "gas --json"));
    assert_eq!(
        Vec::from_iter(reported.into_values()),
        [
            size(&json!({ "evmVersion": "paris" }), "contracts/A.sol:A"),
            size(&optimized(1), "contracts/B.sol:B"),
        ]
    );
}

#[test]
fn a_file_goes_by_its_path_or_by_its_source_name() {
    let folder = project();
    for selection in [
        "contracts/B.sol",
        "--contract contracts/B.sol:B",
        "--contract project/contracts/B.sol:B",
    ] {
        let report = run(&folder, &format!("gas --json {selection}"));
        assert_eq!(names(&report), ["project/contracts/B.sol:B"]);
    }
}

#[test]
fn the_installed_tool_is_asked_where_both_are_configured() {
    let folder = project();
    folder.write("foundry.toml", "");
    assert_contains(&run(&folder, "gas").out, "Hardhat project in ");
    run(&folder, "gas --project foundry").fails_with("forge is not on PATH");
}

#[test]
fn tune_prints_overrides_under_the_names_of_the_configuration() {
    let printed = run(&project(), "tune").out;
    let code = Vec::from_iter(printed.lines().filter(|line| !line.starts_with("//")));
    assert_eq!(code[0], "overrides: {", "{printed}");
    assert_contains(
        code[1],
        r#""contracts/A.sol": { version: "0.8.26", settings: {"#,
    );
    assert_contains(
        code[1],
        r#""evmVersion":"paris","optimizer":{"enabled":true,"#,
    );
}

#[test]
fn tune_gives_a_contract_the_settings_of_the_file_that_creates_it() {
    let runs_with = |body: &str| {
        let folder = project();
        // Few runs make the constants of `A` shorter, and many make the loop of `B` faster.
        let mut text =
            format!("import './B.sol'; contract A {{ function make() external {{ {body} }}");
        for n in 2..=40 {
            text += &format!(
                "function f{n}(uint a) external pure returns (uint) {{ return a ^ ({n} << 200); }}"
            );
        }
        folder.write(A, &(text + "}"));
        let jobs = [
            job(&folder, &[A, B], &optimized(1)),
            job(&folder, &[B], &optimized(1_000_000)),
        ];
        folder.write("answer.json", &json!({ "jobs": jobs }).to_string());
        let report = parse_json(&run(&folder, "tune --json").out);
        [format!("project/{A}:A"), format!("project/{B}:B")]
            .map(|contract| report[contract]["optimizer"]["runs"].as_u64().unwrap())
    };
    let [of_a, of_b] = runs_with("");
    assert_ne!(of_a, of_b);
    let [of_a, of_b] = runs_with("new B();");
    assert_eq!(of_a, of_b);
}
