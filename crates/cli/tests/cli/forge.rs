//! `ferrosol forge`, with a shell script in place of forge. The check `forge-switch` runs the real
//! one.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::project::write_program;
use crate::{BINARY, Folder, Run, assert_contains};

/// Answers `forge config` from a file, and otherwise runs the script in `BODY`.
const FORGE: &str = r#"#!/bin/sh
if [ "$1" = config ]; then exec cat "$CONFIG"; fi
eval "$BODY"
"#;

const ARTIFACT: &str = "out/A.sol/A.json";
const PLAIN_CACHE: &str = "cache/solidity-files-cache.json";
const BUILD: &str = "mkdir -p out/A.sol; echo ferrosol > out/A.sol/A.json";

fn project() -> Folder {
    let folder = Folder::with(&[
        ("foundry.toml", ""),
        ("src/A.sol", ""),
        ("home/.gitconfig", "mine"),
    ]);
    write_program(&folder, "bin/forge", FORGE);
    configure(&folder, "solc", Value::Null);
    folder
}

fn configure(folder: &Folder, key: &str, value: Value) {
    let mut config =
        json!({ "src": "src", "out": "out", "cache_path": "cache", "broadcast": "sent" });
    config[key] = value;
    folder.write("config.json", &config.to_string());
}

fn forge_as(binary: impl AsRef<Path>, folder: &Folder, arguments: &str, body: &str) -> Command {
    let root = folder.path();
    let mut command = folder.command(binary, &format!("forge {arguments}"));
    command
        .env("PATH", format!("{}/bin:/usr/bin:/bin", root.display()))
        .env("HOME", root.join("home"))
        .env_remove("XDG_DATA_HOME")
        .env("CONFIG", root.join("config.json"))
        .env("BODY", body);
    command
}

fn forge(folder: &Folder, arguments: &str, body: &str) -> Command {
    forge_as(BINARY, folder, arguments, body)
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let run = Run::of(command);
    run.assert_success();
    run.out
}

#[track_caller]
fn build(folder: &Folder, body: &str) -> String {
    output(&mut forge(folder, "build", body))
}

/// Starts a run that lasts until its standard input is closed, and waits until `body` is done.
fn start(folder: &Folder, body: &str) -> Child {
    let mut command = forge(folder, "test", &format!("{body}; echo; read line"));
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut printed = BufReader::new(child.stdout.as_mut().unwrap());
    assert_eq!(printed.read_line(&mut String::new()).unwrap(), 1);
    child
}

fn exists(folder: &Folder, name: &str) -> bool {
    folder.path().join(name).exists()
}

#[test]
fn arguments_and_the_exit_status_pass_through() {
    let folder = project();
    for arguments in [
        "--help",
        "--version",
        "-h",
        "help",
        "test -vv --jobs 1 -- -x",
    ] {
        let run = Run::of(&mut forge(&folder, arguments, r#"echo "$@"; exit 7"#));
        assert_eq!((run.status, run.out.trim()), (Some(7), arguments));
    }
}

#[test]
fn a_signal_reaches_forge_and_ends_both() {
    const SIGTERM: i32 = 15;
    let folder = project();
    let mut child = start(&folder, r#"trap 'touch got; trap - TERM; kill $$' TERM"#);
    let _keeps_forge_waiting = child.stdin.take();
    output(
        folder
            .command("sh", "-c")
            .arg(format!("kill {}", child.id())),
    );
    assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
    assert!(exists(&folder, "got"));
}

#[test]
fn ferrosol_is_every_release_from_0_8_on_and_solc_the_older_ones() {
    let folder = project();
    for release in ["0.7.6", "0.8.15", "0.8.99"] {
        let name = format!("home/.svm/{release}/solc-{release}");
        write_program(&folder, &name, "#!/bin/sh\necho real solc");
    }
    let version = |release: &str| {
        let solc = format!(r#""$HOME/.svm/{release}/solc-{release}""#);
        build(&folder, &format!("{solc} --version || echo none"))
    };
    assert_contains(&version("0.7.6"), "real solc");
    assert_contains(&version("0.8.0"), "Version: 0.8.0+");
    assert_contains(&version("0.8.15"), "ferrosol");
    assert_contains(&version("0.8.99"), "none");
    assert!(!exists(&folder, "home/.svm/0.8.0"));
}

#[test]
fn the_home_folder_is_the_users_and_keeps_what_is_new() {
    let folder = project();
    let body = r#"cd "$HOME"; cat .gitconfig; echo key > .foundry/key; mkdir .tool; echo new > .tool/file
        mkdir .svm/0.6.12; echo solc > .svm/0.6.12/solc-0.6.12; printf '\n%s' "$HOME""#;
    let printed = build(&folder, body);
    let (git_config, private_home) = printed.split_once('\n').unwrap();
    assert_eq!(git_config, "mine");
    assert!(!Path::new(private_home).exists());
    assert_eq!(folder.read("home/.foundry/key"), "key\n");
    assert_eq!(folder.read("home/.tool/file"), "new\n");
    assert_eq!(folder.read("home/.svm/0.6.12/solc-0.6.12"), "solc\n");
    assert_eq!(
        fs::read_dir(folder.path().join("home/.svm"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_folder_at_home_svm_uses_the_data_folder() {
    let folder = project();
    folder.write("home/.local/share/svm/0.7.6/solc-0.7.6", "old");
    let body = r#"cd "$HOME/.svm"; cat 0.7.6/*; mkdir 0.6.12; touch 0.6.12/solc-0.6.12"#;
    assert_eq!(build(&folder, body), "old");
    assert!(exists(&folder, "home/.local/share/svm/0.6.12/solc-0.6.12"));
    assert!(!exists(&folder, "home/.svm"));
}

#[test]
fn a_compiler_at_a_path_is_replaced_unless_it_is_old() {
    let folder = project();
    configure(&folder, "solc", json!("./solc"));
    let compiler_for = |version: &str| {
        let script = format!("#!/bin/sh\necho Version: {version}+commit.0.Linux.g++");
        write_program(&folder, "solc", &script);
        build(&folder, r#""${FOUNDRY_SOLC:-./solc}" --version"#)
    };
    let replaced = compiler_for("0.8.17");
    assert_contains(&replaced, "Version: 0.8.17+");
    assert_contains(&replaced, "ferrosol");
    assert!(!compiler_for("0.7.6").contains("ferrosol"));
}

#[test]
fn what_cannot_work_is_refused() {
    let folder = project();
    for (key, value, reason) in [
        ("solc", "0.8.99", "needs solc 0.8.99"),
        ("solc", "./missing", "`./missing` tells no version"),
        ("out", ".", "a folder of their own"),
    ] {
        configure(&folder, key, json!(value));
        Run::of(&mut forge(&folder, "build", "true")).fails_with(reason);
    }
    Run::of(forge(&folder, "build", "true").env("PATH", "")).fails_with("forge is not on PATH");
}

#[test]
fn the_cache_is_on_unless_it_is_turned_off() {
    let folder = project();
    let body = r#"printf %s "$FERROSOL_CACHE""#;
    assert!(build(&folder, body).ends_with("/ferrosol"));
    let mut command = forge(&folder, "build", body);
    assert_eq!(output(command.env("FERROSOL_CACHE", "")), "");
}

#[test]
fn solcs_artifacts_and_cache_are_gone_before_forge_starts() {
    let folder = project();
    let build_info = "out/build-info/0123456789abcdef.json";
    for name in [ARTIFACT, PLAIN_CACHE, build_info, "out/notes.json"] {
        folder.write(name, "");
    }
    output(&mut forge(&folder, "fmt", "true"));
    output(&mut forge(&folder, "tree", "true"));
    assert!(exists(&folder, ARTIFACT) && exists(&folder, PLAIN_CACHE));

    let mut command = forge(
        &folder,
        "test",
        "cd ..; find out cache/*.json -type f; true",
    );
    let printed = output(command.current_dir(folder.path().join("src")));
    assert_eq!(printed, "out/notes.json\n");
}

#[test]
fn the_environment_may_name_the_project() {
    let folder = project();
    let artifact = format!("other/{ARTIFACT}");
    for variable in ["FOUNDRY_ROOT", "DAPP_ROOT"] {
        folder.write(&artifact, "solc");
        output(forge(&folder, "build --root .", "true").env(variable, "other"));
        assert!(!exists(&folder, &artifact), "{variable}");
    }
}

#[test]
fn each_cache_file_that_lists_the_artifacts_is_removed() {
    let folder = project();
    folder.write("lib/other/foundry.toml", "");
    let caches = [
        ("cache-ci", "out", false),
        ("build/cache/lite", "out", false),
        ("cache-ir", "out-ir", true),
        ("lib/other/cache", "out", true),
    ];
    let file_in = |cache: &str| format!("{cache}/solidity-files-cache.json");
    for (cache, out, _) in caches {
        let contents = json!({ "paths": { "artifacts": out }, "files": {} });
        folder.write(&file_in(cache), &contents.to_string());
    }
    build(&folder, BUILD);
    for (cache, _, is_kept) in caches {
        assert_eq!(exists(&folder, &file_in(cache)), is_kept, "{cache}");
    }
}

#[test]
fn artifacts_stay_only_as_this_binary_has_left_them() {
    let folder = project();
    let is_kept = |command: &mut Command| {
        output(command);
        exists(&folder, ARTIFACT)
    };
    build(&folder, BUILD);
    assert!(is_kept(&mut forge(&folder, "test", "true")));
    folder.write(ARTIFACT, "solc");
    assert!(!is_kept(&mut forge(&folder, "test", "true")));

    build(&folder, BUILD);
    output(folder.command("cp", "--").args([BINARY, "other"]));
    let other = folder.path().join("other");
    assert!(!is_kept(&mut forge_as(other, &folder, "test", "true")));
}

#[test]
fn between_runs_only_what_solc_would_overwrite_has_its_name() {
    let folder = project();
    let entry = |imports: &[&str], path: &str| json!({ "imports": imports, "artifacts": { "C": { "0.8.1": { "default": { "path": path } } } } });
    let cache = json!({ "paths": { "artifacts": "out" }, "files": {
        "src/A.sol": entry(&["lib/Used.sol"], "A.sol/A.json"),
        "src/linked/B.sol": entry(&[], "B.sol/C.json"),
        "lib/Used.sol": entry(&[], "Used.sol/C.json"),
        "test/Used.sol": entry(&[], "Used.sol/Mock.json"),
    }});
    folder.write("cache.json", &cache.to_string());
    let body = r#"cp cache.json "$FOUNDRY_CACHE_PATH/solidity-files-cache.json"
        cd out; mkdir B.sol Used.sol Gone.sol; touch B.sol/C.json Used.sol/C.json Used.sol/Mock.json Gone.sol/C.json"#;
    build(&folder, &format!("{BUILD}; {body}"));

    for name in [ARTIFACT, "out/B.sol/C.json", "out/Used.sol/C.json"] {
        assert!(exists(&folder, name), "{name}");
    }
    for name in ["out/Used.sol/Mock.json", "out/Gone.sol/C.json"] {
        assert!(!exists(&folder, name));
        build(&folder, &format!("test -f {name}"));
    }
}

#[test]
fn a_run_that_was_killed_vouches_for_nothing() {
    let folder = project();
    let mut child = start(&folder, &format!(r#"{BUILD}; printf %s "$HOME" > used"#));
    child.kill().unwrap();
    child.wait().unwrap();
    fs::remove_dir_all(folder.read("used")).unwrap();
    build(&folder, "true");
    assert!(!exists(&folder, ARTIFACT));
}

#[test]
fn runs_of_one_binary_share_a_project() {
    let folder = project();
    let mut first = start(&folder, BUILD);
    build(&folder, "true");
    assert!(exists(&folder, ARTIFACT));

    output(folder.command("cp", "--").args([BINARY, "other"]));
    let mut other = forge_as(folder.path().join("other"), &folder, "test", "true");
    Run::of(&mut other).fails_with("another ferrosol binary");

    // A plain forge builds meanwhile.
    folder.write(PLAIN_CACHE, "");
    first.wait().unwrap();
    assert!(!exists(&folder, ARTIFACT) && !exists(&folder, PLAIN_CACHE));
}

#[test]
fn each_compiler_resumes_only_its_own_runs() {
    const OWN: &str = "cache/ferrosol-forge";
    for (sent, dry_run) in [
        ("S.sol/1/run-latest.json", "S.sol/1/dry-run/run-latest.json"),
        (
            "multi/S.sol-latest/run.json",
            "multi/dry-run/S.sol-latest/run.json",
        ),
    ] {
        let folder = project();
        // forge saves a run in two files. The pause gives each run a later time than the last.
        let save = |cache: &str, name: &str| {
            format!(
                "sleep 0.05; for f in sent/{name} {cache}/{name}; do \
                 mkdir -p $(dirname $f); echo > $f; done;"
            )
        };
        let plain = |name| output(folder.command("sh", "-c").arg(save("cache", name)));
        let own = |name| output(&mut forge(&folder, "script S", &save(OWN, name)));
        let load = format!("cat {OWN}/{sent} || cat {OWN}/{dry_run}");
        let resume = || Run::of(&mut forge(&folder, "script S --resume", &load));

        own(dry_run);
        resume().assert_success();
        plain(dry_run);
        resume().fails_with("resumes only its own runs");

        own(dry_run);
        own(sent);
        resume().assert_success();
        plain(sent);
        resume().fails_with("resumes only its own runs");
        assert!(exists(&folder, &format!("cache/{sent}")));

        plain(dry_run);
        own(sent);
        resume().assert_success();
        for name in [sent, dry_run] {
            assert!(!exists(&folder, &format!("cache/{name}")), "{name}");
        }
    }
}
