//! Foundry projects.

use serde_json::{Value, json};

use super::{
    compiled_size, contract, isolated, names, optimized, request, run, sizes, write_program,
};
use crate::{Folder, Run, assert_contains, parse_json};

/// Each file `jobs/PROFILE/RELEASE.json` is a request that goes to the solc of that release in
/// svm's folder. `FOUNDRY_OPTIMIZER_RUNS` overrides the number of runs in it.
const FORGE: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
profile=${FOUNDRY_PROFILE:-default}
[ -d "jobs/$profile" ] || profile=default
if [ -f complaint ]; then cat complaint >&2; exit 1; fi
if [ "$1" = config ]; then
    printf '[profile.%s]\nsrc="src"\ntest="test"\nscript="script"\nlibs=["lib"]\n' "$profile"
    exit
fi
edit=${FOUNDRY_OPTIMIZER_RUNS:+s/\"runs\":[0-9]*/\"runs\":$FOUNDRY_OPTIMIZER_RUNS/}
for job in "jobs/$profile"/*.json; do
    release=$(basename "$job" .json)
    sed "$edit" "$job" | "$HOME/.svm/$release/solc-$release" --standard-json || exit
done
"#;

/// `A` and `B` need different releases and both import a dependency. The test does not compile.
fn project() -> Folder {
    let importing = |name| format!("import 'dep/Dep.sol';\n{}", contract(name));
    let folder = Folder::with(&[
        ("foundry.toml", "[profile.default]\n"),
        ("src/A.sol", &importing("A")),
        ("src/in here/B.sol", &importing("B")),
        ("src/Old.sol", "contract Old {}"),
        ("lib/a dep/Dep.sol", &contract("Dep")),
        ("test/A.t.sol", "contract Test is Missing {}"),
    ]);
    write_program(&folder, "bin/forge", FORGE);
    for (name, job) in [
        ("default/0.8.26", late_job(&folder, 1)),
        ("default/0.8.19", early_job(&folder)),
        (
            "default/0.7.6",
            request(&folder, &["src/Old.sol"], &json!({})),
        ),
        ("ci/0.8.26", late_job(&folder, 1_000_000)),
    ] {
        folder.write(&format!("jobs/{name}.json"), &job.to_string());
    }
    folder
}

fn job(folder: &Folder, files: &[&str], mut settings: Value) -> Value {
    settings["remappings"] = json!(["dep/=lib/a dep/"]);
    request(folder, &[files, &["lib/a dep/Dep.sol"]].concat(), &settings)
}

fn late_job(folder: &Folder, runs: u64) -> Value {
    job(folder, &["src/A.sol", "test/A.t.sol"], optimized(runs))
}

fn early_job(folder: &Folder) -> Value {
    job(
        folder,
        &["src/in here/B.sol"],
        json!({ "evmVersion": "london" }),
    )
}

fn size_of_a(folder: &Folder, runs: u64) -> u64 {
    let request = job(folder, &["src/A.sol"], optimized(runs));
    compiled_size("0.8.26", &request, "src/A.sol:A")
}

#[test]
fn each_contract_has_the_release_and_settings_of_its_job() {
    let folder = project();
    let report = run(&folder, "gas --json");
    let size_of_b = compiled_size("0.8.19", &early_job(&folder), "src/in here/B.sol:B");
    assert_eq!(
        Vec::from_iter(sizes(&report)),
        [
            ("src/A.sol:A".to_owned(), size_of_a(&folder, 1)),
            ("src/in here/B.sol:B".to_owned(), size_of_b),
        ]
    );
    for part in [
        ", profile default\n",
        "solc 0.8.26, EVM paris, optimizer on, runs 1\n",
        "solc 0.8.19, EVM london, optimizer off\n",
        "solc 0.7.6, which ferrosol does not stand in for\n    left out: src/Old.sol\n",
    ] {
        assert_contains(&report.err, part);
    }
}

#[test]
fn explain_covers_every_job() {
    let folder = project();
    let finished = run(&folder, "explain");
    finished.assert_success();
    assert_contains(&finished.out, "solc 0.8.19");
    for name in ["src/A.sol:A", "src/in here/B.sol:B"] {
        assert_contains(&folder.read("report.html"), name);
    }
}

#[test]
fn a_subfolder_gives_the_same_names_and_code() {
    let folder = project();
    let in_subfolder = |arguments| {
        let mut command = isolated(&folder, arguments);
        sizes(&Run::of(
            command.current_dir(folder.path().join("src/in here")),
        ))
    };
    let mut expected = sizes(&run(&folder, "gas --json"));
    assert_eq!(in_subfolder("gas --json"), expected);
    expected.remove("src/A.sol:A");
    assert_eq!(in_subfolder("gas --json B.sol"), expected);
    assert_eq!(in_subfolder("gas --json ."), expected);
}

#[test]
fn a_profile_is_chosen_by_the_environment_or_by_a_flag() {
    let folder = project();
    let expected = size_of_a(&folder, 1_000_000);
    assert_ne!(expected, size_of_a(&folder, 1));
    let by_environment = Run::of(isolated(&folder, "gas --json").env("FOUNDRY_PROFILE", "ci"));
    for report in [
        by_environment,
        run(&folder, "gas --json --build-profile ci"),
    ] {
        assert_eq!(sizes(&report)["src/A.sol:A"], expected);
        assert_contains(&report.err, ", profile ci\n");
    }
    run(&folder, "gas --build-profile typo").fails_with("has no profile `typo`");
}

#[test]
fn flags_and_the_environment_override_single_settings() {
    let folder = project();
    let report = run(&folder, "gas --json src/A.sol --optimize-runs 1000000");
    assert_eq!(sizes(&report)["src/A.sol:A"], size_of_a(&folder, 1_000_000));

    let mut command = isolated(&folder, "gas src/A.sol --no-optimize --via-ir");
    let report = Run::of(command.env("FERROSOL_SOLC_VERSION", "0.8.20"));
    assert_contains(
        &report.out,
        "solc 0.8.20, EVM paris, optimizer off, via IR\n",
    );
}

#[test]
fn dependencies_and_tests_count_only_when_they_are_named() {
    let folder = project();
    for arguments in ["gas --json --contract Dep", "gas --json lib"] {
        let report = run(&folder, arguments);
        assert_eq!(names(&report), ["lib/a dep/Dep.sol:Dep"]);
        // Of the two jobs that have the file, that of the newer release is its own.
        assert_contains(&report.err, "solc 0.8.26");
    }
    run(&folder, "gas test").fails_with("Missing");
    run(&folder, "gas --contract Nothing").fails_with("there is no contract `Nothing`");
    for arguments in ["gas --contract Old", "gas src/Old.sol"] {
        let refused = run(&folder, arguments);
        refused.fails_with("in a source that ferrosol can compile");
        refused.fails_with("left out: src/Old.sol");
    }
    run(&folder, "gas src/Nothing.sol").fails_with("src/Nothing.sol");
}

#[test]
fn the_model_checker_is_no_obstacle() {
    let folder = project();
    let mut checked = late_job(&folder, 1);
    checked["settings"]["modelChecker"] = json!({ "engine": "chc" });
    folder.write("jobs/default/0.8.26.json", &checked.to_string());
    let report = run(&folder, "gas --json src/A.sol");
    assert_eq!(sizes(&report)["src/A.sol:A"], size_of_a(&folder, 1));
}

#[test]
fn forges_own_complaint_is_shown() {
    let folder = project();
    folder.write("complaint", "a key is wrong");
    run(&folder, "gas").fails_with("a key is wrong");
}

#[test]
fn all_that_tune_prints_can_be_appended_to_the_configuration() {
    let folder = project();
    folder.write("foundry.toml", "[profile.default]\n[profile.tuned]\n");
    let arguments = "tune src/A.sol --optimize-runs 100000";
    let printed = run(&folder, arguments);
    printed.assert_success();
    let config: toml::Table = (folder.read("foundry.toml") + &printed.out)
        .parse()
        .unwrap();
    let runs = config["profile"]["tuned2"]["optimizer_runs"]
        .as_integer()
        .unwrap();

    let report = parse_json(&run(&folder, &format!("{arguments} --json")).out);
    let size = size_of_a(&folder, runs.try_into().unwrap());
    assert_eq!(report["src/A.sol:A"]["tuned"]["bytes"], size);
    assert_eq!(
        report["src/A.sol:A"]["given"]["bytes"],
        size_of_a(&folder, 1)
    );
    assert_ne!(size, size_of_a(&folder, 1));
}

#[test]
fn a_mismatch_names_the_flags_that_build_other_code() {
    let folder = project();
    folder.write("code.hex", "6001600255");
    let bare = run(&folder, "verify-contract --bytecode code.hex");
    bare.fails_with("Only the profile `default` was built");
    bare.fails_with("`--build-profile NAME`");
    bare.fails_with("`--contract NAME`");
    let named = run(&folder, "verify-contract --bytecode code.hex --contract A");
    named.fails_with("No match");
    assert!(!named.out.contains("--contract"), "{}", named.out);
}
