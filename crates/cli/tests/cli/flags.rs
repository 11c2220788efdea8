//! Each flag is either applied or rejected.

use serde_json::{Value, json};

use crate::{Folder, assert_contains, parse_json};

const COUNTER: &str = "contract C { uint public n; function f() external { n += 1; } }";

fn recorded_settings(folder: &Folder, flags: &str) -> Value {
    let combined = folder.json(&format!("{flags} --combined-json metadata C.sol"));
    let metadata = combined["contracts"]["C.sol:C"]["metadata"]
        .as_str()
        .unwrap();
    parse_json(metadata)["settings"].take()
}

/// Command lines that must fail, each with a part of its error message.
const REJECTED: &[(&str, &str)] = &[
    ("--no-such-flag C.sol", "--no-such-flag"),
    ("--optimize-runs many C.sol", "many"),
    ("--bin", "name a file"),
    ("--import-ast C.sol", "only from source text"),
    ("--ir-ast-json C.sol", "only as text"),
    ("--model-checker-engine chc C.sol", "no SMT checker"),
    ("--model-checker-timeout 5 C.sol", "no SMT checker"),
    ("--standard-json --optimize r.json", "`settings`"),
    ("--standard-json --evm-version paris r.json", "`settings`"),
    ("--standard-json --bin r.json", "`--bin`"),
    ("--standard-json -o out r.json", "`--output-dir`"),
    ("--standard-json a=b r.json", "settings.remappings"),
    ("--standard-json r.json C.sol", "the only input"),
    ("--link --optimize C.sol", "beside `--link`"),
    ("--strict-assembly --abi a.yul", "only for Solidity"),
    ("--strict-assembly --via-ir a.yul", "only for Solidity"),
    ("--machine evm C.sol", "--strict-assembly"),
    ("--target stylus --asm C.sol", "the target is Wasm"),
    ("--llvm-pipeline Oz C.sol", "need a Wasm target"),
    ("--stop-after parsing --abi C.sol", "--stop-after"),
    ("--passes inline --bin C.sol", "the optimizer is off"),
    ("--yul-optimizations u C.sol", "the Yul optimizer is off"),
    ("--optimize --yul-optimizations uz C.sol", "no step `z`"),
    ("--optimize --yul-optimizations [u:u] C.sol", "not closed"),
    (
        "--optimize-yul --no-optimize-yul C.sol",
        "--no-optimize-yul",
    ),
    ("--debug-info snippet C.sol", "`location`"),
    ("gas --via-ir r.json", "`settings`"),
    ("gas --no-optimize r.json", "`settings`"),
    ("gas --timings C.sol", "no effect"),
    (
        "compare --bytecode a b --abi c --via-ir",
        "beside `--bytecode`",
    ),
];

#[test]
fn a_flag_without_effect_is_rejected_with_its_reason_and_status_1() {
    let folder = Folder::with(&[("C.sol", COUNTER), ("a.yul", "{}"), ("r.json", "{}")]);
    for (arguments, reason) in REJECTED {
        let run = folder.run(arguments);
        assert_eq!(run.status, Some(1), "{arguments}: {}", run.err);
        assert_contains(&run.err, reason);
    }
    folder.ok("--model-checker-engine none C.sol");
}

#[test]
fn settings_reach_the_metadata() {
    let folder = Folder::with(&[("C.sol", COUNTER)]);
    for (flags, pointer, value) in [
        (
            "--metadata-hash swarm",
            "/metadata/bytecodeHash",
            json!("bzzr1"),
        ),
        (
            "--optimize-yul",
            "/optimizer",
            json!({ "details": { "yul": true }, "enabled": false, "runs": 200 }),
        ),
        (
            "--optimize --optimize-yul",
            "/optimizer",
            json!({ "enabled": true, "runs": 200 }),
        ),
        (
            "--optimize --no-optimize-yul",
            "/optimizer/details/yul",
            json!(false),
        ),
        ("--experimental-via-ir", "/viaIR", json!(true)),
        ("--experimental --via-ssa-cfg", "/viaIR", json!(true)),
        (
            "--experimental --evm-version @future",
            "/evmVersion",
            json!("@future"),
        ),
    ] {
        assert_eq!(
            recorded_settings(&folder, flags).pointer(pointer),
            Some(&value),
            "{flags}"
        );
    }
}

#[test]
fn the_yul_optimizer_flags_change_the_code_and_allow_msize() {
    let sized =
        "contract M { function f() external view returns (uint n) { assembly { n := msize() } } }";
    let folder = Folder::with(&[("C.sol", COUNTER), ("M.sol", sized)]);
    assert!(folder.ok("--bin --optimize-yul C.sol").len() < folder.ok("--bin C.sol").len());
    folder.assert_fails("--bin --optimize M.sol", "msize");
    folder.ok("--bin --optimize --no-optimize-yul M.sol");
}

#[test]
fn debug_info_chooses_the_comments() {
    let folder = Folder::with(&[("C.sol", COUNTER)]);
    for (parts, has_locations) in [
        ("all", true),
        ("location,snippet", true),
        ("none", false),
        ("ast-id", false),
    ] {
        let assembly = folder.ok(&format!("--asm --debug-info {parts} C.sol"));
        assert_eq!(assembly.contains("/* \"C.sol\""), has_locations, "{parts}");
    }
}

#[test]
fn colour_can_be_forced() {
    let run = Folder::with(&[("C.sol", "contract C { uint x = y; }")]).run("--color C.sol");
    run.fails_with("\x1b[1;31mError:");
}

#[test]
fn version_licence_and_help_end_as_tools_expect() {
    let folder = Folder::with(&[]);
    assert_contains(&folder.ok("--license"), "MIT OR Apache-2.0");
    assert_eq!(
        folder.ok("--passes inline --verify --version"),
        folder.ok("--version")
    );
    for (release, status) in [("0.8.9", 1), ("0.8.10", 0)] {
        let run = folder.run_as(release, "--help");
        assert_eq!(run.status, Some(status), "{release}");
        assert_contains(&run.out, "--combined-json");
    }
}
