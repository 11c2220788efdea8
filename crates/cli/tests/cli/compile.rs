//! Compiling named files, with the flags that solc has.

use serde_json::json;

use crate::{BINARY, Folder, HEADER, Run, assert_contains, parse_json};

const COUNTER: &str = "contract C { uint public n; function f() external { n += 1; } }";

#[test]
fn the_release_comes_from_the_environment_or_the_name() {
    let folder = Folder::with(&[("C.sol", "pragma solidity 0.8.26; contract C {}")]);
    let version = folder.ok("--version");
    let last_line = version.lines().last().unwrap();
    assert!(last_line.starts_with("Version: 0.8.39+"), "{version}");
    folder.assert_fails("C.sol", "FERROSOL_SOLC_VERSION");
    folder.run_as("0.8.26", "C.sol").assert_success();
    folder
        .run_as("0.7.6", "C.sol")
        .fails_with("0.8.0 to 0.8.39");
    #[cfg(unix)]
    {
        let named = folder.path().join("solc-0.8.26");
        std::os::unix::fs::symlink(BINARY, &named).unwrap();
        let run = Run::of(&mut folder.command(named, "--version"));
        assert_contains(&run.out, "Version: 0.8.26+");
    }
}

#[test]
fn files_are_replaced_only_on_request() {
    let folder = Folder::with(&[("C.sol", COUNTER)]);
    folder.ok("--bin --abi -o out C.sol");
    assert_eq!(parse_json(&folder.read("out/C.abi"))[0]["name"], "f");
    let plain = folder.read("out/C.bin");
    folder.assert_fails("--bin --optimize -o out C.sol", "--overwrite");
    assert_eq!(folder.read("out/C.bin"), plain);
    folder.ok("--bin --optimize --overwrite -o out C.sol");
    assert!(folder.read("out/C.bin").len() < plain.len());
}

#[test]
fn an_error_has_its_code_on_request_and_no_colour_in_a_pipe() {
    let run =
        Folder::with(&[("C.sol", "contract C { uint x = y; }")]).run("--bin --error-codes C.sol");
    run.fails_with("Error (7576)");
    assert!(run.out.is_empty() && !run.err.contains('\x1b'));
}

#[test]
fn imports_stay_within_the_allowed_folders() {
    let folder = Folder::with(&[
        ("src/C.sol", "import 'x/D.sol'; contract C is D {}"),
        ("other/D.sol", "contract D {}"),
    ]);
    let output = folder.json("--combined-json abi x/=other/ src/C.sol");
    assert!(output["contracts"]["other/D.sol:D"].is_object());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../other", folder.path().join("src/x")).unwrap();
        folder.assert_fails("--base-path src src/C.sol", "--allow-paths");
        folder.ok("--base-path src --allow-paths other src/C.sol");
    }
}

#[test]
fn line_ends_tabs_and_scripts_in_comments_change_no_code() {
    let folder = Folder::with(&[("C.sol", COUNTER)]);
    let clean = folder.ok("--bin --no-cbor-metadata C.sol");
    folder.write(
        "C.sol",
        &format!(
            "{HEADER}/// 计数器 счётчик\n{}\n",
            COUNTER.replace(' ', "\t")
        )
        .replace('\n', "\r\n"),
    );
    assert_eq!(folder.ok("--bin --no-cbor-metadata C.sol"), clean);
}

#[test]
fn an_unexpected_character_is_named() {
    for (start, cause) in [
        ("\u{feff}", "byte order mark"),
        ("\u{a0}", "invisible"),
        ("\u{200b}", "invisible"),
        ("é", "comment"),
    ] {
        Folder::with(&[("C.sol", &format!("{start}{COUNTER}"))])
            .run("C.sol")
            .fails_with(cause);
    }
}

#[test]
fn a_bad_request_is_an_error_in_the_answer() {
    let folder = Folder::with(&[(
        "request.json",
        r#"{ "language": "Solidity", "sources": {}, "colour": 1 }"#,
    )]);
    let answer = folder.json("--standard-json request.json");
    assert_eq!(answer["errors"][0]["type"], "JSONError");
    assert!(
        answer["errors"][0]["message"]
            .as_str()
            .unwrap()
            .contains("colour")
    );
}

#[test]
fn completions_know_the_flags() {
    assert!(
        Folder::with(&[])
            .ok("--completions bash")
            .contains("--combined-json")
    );
}

#[test]
fn the_exported_standard_library_compiles() {
    let folder = Folder::with(&[]);
    folder.ok("--export-std std");
    assert_contains(&folder.read("std/vec.sol"), "struct Vec<T>");
    for (name, _) in ferrosol::STANDARD_LIBRARY {
        folder.ok(&format!("--bin {}.sol", name.replace('.', "/")));
    }
}

#[test]
fn a_standard_module_is_among_the_sources_only_by_name() {
    let has_module_ast = |file: &str| {
        let source = "pragma experimental next; import {min} from std.math;";
        let request = json!({
            "language": "Solidity",
            "sources": { "C.sol": { "content": source } },
            "settings": { "outputSelection": { "C.sol": { "": ["ast"] }, file: { "": ["ast"] } } },
        });
        let folder = Folder::with(&[("request.json", &request.to_string())]);
        let answer = folder.json("--standard-json request.json");
        answer["sources"]["std.math"]["ast"].is_object()
    };
    assert!(has_module_ast("std.math"));
    assert!(!has_module_ast("*"));
}

#[test]
fn two_embedded_objects_cannot_load_one_immutable() {
    let source = r#"object "C" {
        code {
            sstore(0, dataoffset("A"))
            datacopy(0, dataoffset("B"), datasize("B"))
            setimmutable(0, "x", 7)
        }
        object "A" { code { sstore(0, loadimmutable("x")) } }
        object "B" { code { sstore(1, loadimmutable("x")) } }
    }"#;
    let run = Folder::with(&[("a.yul", source)]).run("--strict-assembly --bin a.yul");
    assert!(
        run.status == Some(1) && run.err.contains("Two objects load the immutable `x`"),
        "{}",
        run.err
    );
}
