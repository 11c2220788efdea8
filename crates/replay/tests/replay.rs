//! Replays a recording of the project in `project`, which needs no forge.
//!
//! The recording is of solc's build. After a change to the project, put forge on `PATH` and run:
//!
//! ```sh
//! FOUNDRY_SOLC=PATH cargo test --package ferrosol-replay -- --ignored record_again
//! ```

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect;
use ferrosol::{NoFiles, Options};
use ferrosol_compare::{Build, Campaign, Contract, Coverage, ProfileRecorder};
use ferrosol_replay::{Recording, TestReports, TestVerdict};
use ferrosol_target::EvmVersion;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const SOURCES: [&str; 3] = ["Bank", "Factory", "Sensor"];
const RECORDING: &str = "recording.json.gz";
const EVM: EvmVersion = EvmVersion::Prague;
/// An edit that changes nothing.
const NO_EDIT: [&str; 2] = ["", ""];

/// What forge has said of the project.
#[derive(Deserialize, Serialize)]
struct Answers {
    config: Value,
    report: Value,
    artifacts: Vec<Value>,
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/project")
        .join(path)
}

fn answers() -> Answers {
    let file = GzDecoder::new(File::open(project(RECORDING)).unwrap());
    serde_json::from_str(&std::io::read_to_string(file).unwrap()).unwrap()
}

fn recording_of(answers: &Answers) -> Recording {
    let mut recording = Recording::new(&answers.config).unwrap();
    recording.add_report(&answers.report.to_string()).unwrap();
    for artifact in &answers.artifacts {
        recording.add_artifact(&artifact.to_string()).unwrap();
    }
    recording
}

/// Compiles the project's contracts, with one piece of text replaced by another.
fn compile(optimize: bool, [old, new]: [&str; 2]) -> Value {
    let mut sources = Map::new();
    let mut is_edited = false;
    for name in SOURCES.map(|name| format!("src/{name}.sol")) {
        let text = fs::read_to_string(project(&name)).unwrap();
        is_edited |= text.contains(old);
        sources.insert(name, json!({ "content": text.replace(old, new) }));
    }
    assert!(is_edited, "no source has `{old}`");
    let outputs = [&Build::OUTPUTS[..], &ProfileRecorder::OUTPUTS].concat();
    let request = json!({
        "language": "Solidity",
        "sources": sources,
        "settings": {
            "evmVersion": EVM.name(),
            "optimizer": { "enabled": optimize },
            "outputSelection": { "*": { "*": outputs, "": ["ast"] } },
        },
    });
    let request = request.to_string();
    let output = ferrosol::compile_json(request.as_bytes(), Options::default(), &NoFiles);
    assert!(
        !output.errors.iter().any(|message| message.is_error()),
        "`{new}` does not compile"
    );
    serde_json::from_str(&output.to_json()).unwrap()
}

/// An unoptimized build with the first edit, and an optimized one with the second.
fn builds([first, second]: [[&str; 2]; 2]) -> Vec<Contract> {
    Contract::all_from_outputs(&[&compile(false, first), &compile(true, second)]).unwrap()
}

fn replay(answers: &Answers, contracts: &[Contract]) -> TestReports {
    let mut coverage = Coverage::new(contracts);
    recording_of(answers)
        .replay(contracts, EVM, &mut coverage)
        .tests
}

fn verdict_of<'t>(tests: &'t TestReports, function: &str) -> &'t TestVerdict {
    let test = tests.0.iter().find(|test| test.name.contains(function));
    &test.unwrap().verdict
}

#[test]
fn correct_builds_agree_and_every_other_test_is_named() {
    let tests = replay(&answers(), &builds([NO_EDIT; 2]));
    expect![[r#"
        Tests: 24 of 31 replayed, with 58 calls; 1 with no call of these contracts; 6 not replayed
          not replayed, because `Factory.predict(bytes32,uint256)` depends on the bytes of the code:
            test/Factory.t.sol:FactoryTest.test_predictedAddress()
          not replayed, because `Sensor.codeHash()` depends on the bytes of the code:
            test/Sensor.t.sol:SensorTest.test_codeHash()
          not replayed, because `Sensor.gasLeft()` gives another result than in forge:
            test/Sensor.t.sol:SensorTest.test_gas()
          not replayed, because forge skips it:
            test/Bank.t.sol:BankTest.test_skipped()
          not replayed, because it fails in forge before it runs: it is meant to fail:
            test/Factory.t.sol:BrokenSetUp.setUp()
          not replayed, because it uses `vm.setArbitraryStorage`:
            test/Factory.t.sol:FactoryTest.test_arbitraryStorage()
          replayed only up to where it fails in forge:
            test/Bank.t.sol:BankTest.test_failure()
    "#]]
    .assert_eq(&tests.to_string());
}

#[test]
fn each_kind_of_difference_is_found_in_either_build() {
    let cases = [
        (
            ["* oracle.price()", "+ oracle.price()"],
            "worth(address)",
            "the result",
        ),
        (
            ["amount > owned", "amount < owned"],
            "withdraw(uint256)",
            "an outgoing call",
        ),
        (
            ["Deposited(msg.sender", "Deposited(tx.origin"],
            "deposit()",
            "a log",
        ),
        (
            ["lastDeposit = block.timestamp;", ""],
            "deposit()",
            "storage",
        ),
        (
            ["return lent;", "return lent++;"],
            "lend(uint256)",
            "transient storage",
        ),
        (
            ["amount - Fees", "amount + Fees"],
            "withdraw(uint256)",
            "an outgoing call",
        ),
        (["amount / 100", "amount / 10"], "on(uint256)", "the result"),
        (
            ["count = start;", "count = start + 1;"],
            "constructor",
            "storage",
        ),
        (
            ["salt: salt", "salt: ~salt"],
            "make(bytes32,uint256)",
            "an outgoing call",
        ),
        (
            ["return count += step;", "while (true) {}"],
            "add(uint8)",
            "the result",
        ),
    ];
    let answers = answers();
    for (edit, function, what) in cases {
        for edits in [[edit, NO_EDIT], [NO_EDIT, edit]] {
            let tests = replay(&answers, &builds(edits));
            let found: Vec<_> = tests
                .differences()
                .map(|found| (found.function.as_str(), found.mismatch.what))
                .collect();
            assert!(
                found.contains(&(function, what)),
                "{edit:?} gives {found:?}"
            );
        }
    }
}

#[test]
fn a_difference_names_its_test_and_the_pranked_call() {
    let edit = ["amount - Fees", "amount + Fees"];
    let tests = replay(&answers(), &builds([NO_EDIT, edit]));
    let TestVerdict::Different(found) = verdict_of(&tests, "test_withdrawal") else {
        panic!("{tests}");
    };
    let text = format!(
        "{}{}\n{}\n",
        found.script, found.mismatch.expected, found.mismatch.found
    );
    expect![[r#"
        the state after the earlier calls of test/Bank.t.sol:BankTest.test_withdrawal()
        withdraw(uint256) at 0x5615deb798bb3e4dfa0139dfa1b3d433cc23b72f from 0x00000000000000000000000000000000000a11ce
          arguments: 200
        Call to 0x00000000000000000000000000000000000a11ce with 198 wei: 0x
        Call to 0x00000000000000000000000000000000000a11ce with 202 wei: 0x
    "#]].assert_eq(&text);
}

#[test]
fn each_way_to_deploy_gets_the_code_of_the_build() {
    let tests = replay(&answers(), &builds([NO_EDIT, ["+= step", "+= step + 1"]]));
    for test in [
        "saltedCreation",
        "deployedFromArtifact",
        "etchedContract",
        "etchedConstructor",
        "delegatedAccount",
        "invariant_",
    ] {
        let verdict = verdict_of(&tests, test);
        assert!(
            matches!(verdict, TestVerdict::Different(_)),
            "{test}: {verdict:?}"
        );
    }
}

#[test]
fn builds_that_depart_alike_from_the_recording_do_not_agree_with_it() {
    let contracts = builds([["* oracle.price()", "+ oracle.price()"]; 2]);
    let mut coverage = Coverage::new(&contracts);
    let tests = recording_of(&answers())
        .replay(&contracts, EVM, &mut coverage)
        .tests;
    assert_eq!(tests.differences().count(), 0);
    let verdict = verdict_of(&tests, "test_mockedCalls");
    assert!(
        matches!(verdict, TestVerdict::NotReplayed { .. }),
        "{verdict:?}"
    );

    let calls_of = |signature: &str| {
        let reports = (0..contracts.len()).flat_map(|index| coverage.report(index).functions);
        let reports = reports.filter(|report| report.signature == signature);
        reports.map(|report| report.calls).sum::<u64>()
    };
    // Only the call that reverts before it has a price is as forge recorded it.
    assert_eq!(calls_of("worth(address)"), 1);
    assert_eq!(calls_of("withdraw(uint256)"), 2);
}

#[test]
fn without_artifacts_no_test_tells_anything() {
    let mut answers = answers();
    answers.artifacts.clear();
    assert!(replay(&answers, &builds([NO_EDIT; 2])).are_all_silent());
}

#[test]
fn fuzzing_from_the_seeds_finds_what_the_tests_miss() {
    let edit = [
        "amount > owned[msg.sender]",
        "amount > owned[msg.sender] || amount == 700",
    ];
    let contracts = builds([NO_EDIT, edit]);
    let mut coverage = Coverage::new(&contracts);
    let replayed = recording_of(&answers()).replay(&contracts, EVM, &mut coverage);
    assert_eq!(replayed.tests.differences().count(), 0);

    let bank = contracts
        .iter()
        .position(|contract| contract.short_name() == "Bank");
    let campaign = Campaign {
        evm_version: EVM,
        seed: 0,
        sequences: 300,
        calls_per_sequence: Campaign::DEFAULT_CALLS,
    };
    let selected = [bank.unwrap()];
    let result = ferrosol_compare::fuzz(
        &contracts,
        &selected,
        &replayed.seeds,
        &campaign,
        &mut coverage,
    );
    let found = &result.divergences[0];
    assert_eq!(found.function, "withdraw(uint256)");
    assert!(found.script.origin.as_ref().unwrap().contains("BankTest"));
}

#[test]
fn a_profile_counts_each_replayed_call_once() {
    let output = compile(false, NO_EDIT);
    let contracts = Contract::all_from_outputs(&[&output]).unwrap();
    let mut recorder = ProfileRecorder::new(&output);
    recording_of(&answers()).observe(&contracts, EVM, &mut recorder);
    let profile = recorder.profile();
    let calls = |contract: &str| &profile["contracts"][contract]["calls"];
    // One of the two tests that lend is replayed only at the second try.
    assert_eq!(calls("src/Bank.sol:Bank")["lend(uint256)"], 4);
    assert_eq!(calls("src/Sensor.sol:Sensor")["gasLeft()"], Value::Null);
}

#[test]
fn a_damaged_report_is_an_error() {
    let answers = answers();
    let report = answers.report.to_string();
    for damaged in [
        report[..report.len() / 2].to_owned(),
        report.replace(r#""children":[1]"#, r#""children":[0]"#),
        report.replace(r#""children":[1]"#, r#""children":[99]"#),
        report.replace("STATICCALL", "AUTHCALL"),
        report.replace(r#""data":"0x"#, r#""data":"0xg"#),
    ] {
        let mut recording = Recording::new(&answers.config).unwrap();
        assert!(recording.add_report(&damaged).is_err());
    }
}

#[test]
#[ignore = "it needs forge, and writes the recording"]
fn record_again() {
    let scratch = tempfile::tempdir().unwrap();
    let forge = |arguments: &[&str]| -> Value {
        let mut command = Command::new("forge");
        command.args(arguments).current_dir(project(""));
        command.env("FOUNDRY_OUT", scratch.path().join("out"));
        command.env("FOUNDRY_CACHE_PATH", scratch.path().join("cache"));
        command.env(
            "FOUNDRY_TEST_FAILURES_FILE",
            scratch.path().join("failures"),
        );
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    let mut answers = Answers {
        config: forge(&["config", "--json"]),
        report: forge(&["test", "--json", "-vvv"]),
        artifacts: Vec::new(),
    };
    // The other settings have paths of this machine.
    let is_kept = |key: &str| {
        let prefixes = ["block_", "chain_", "evm_", "gas_", "initial_"];
        prefixes.iter().any(|prefix| key.starts_with(prefix))
    };
    answers
        .config
        .as_object_mut()
        .unwrap()
        .retain(|key, _| is_kept(key));
    for source in SOURCES {
        for file in fs::read_dir(scratch.path().join(format!("out/{source}.sol"))).unwrap() {
            let json = fs::read(file.unwrap().path()).unwrap();
            answers
                .artifacts
                .push(serde_json::from_slice(&json).unwrap());
        }
    }

    let mut file = GzEncoder::new(
        File::create(project(RECORDING)).unwrap(),
        Compression::best(),
    );
    serde_json::to_writer(&mut file, &answers).unwrap();
    file.finish().unwrap();
}
