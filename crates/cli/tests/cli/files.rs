//! How sources are found and named, and how files in various encodings are read.

use serde_json::Value;

use crate::{BINARY, Folder, Run, assert_contains, parse_json};

/// The source unit names of a build that is started in a subfolder.
#[track_caller]
fn source_names(folder: &Folder, start: &str, arguments: &str) -> Value {
    let mut command = folder.command(BINARY, &format!("--combined-json srcmap {arguments}"));
    let run = Run::of(command.current_dir(folder.path().join(start)));
    run.assert_success();
    parse_json(&run.out)["sourceList"].take()
}

#[test]
fn a_source_has_one_name_however_its_path_is_written() {
    let folder = Folder::with(&[
        (
            "src/C.sol",
            "import './D.sol'; import '../lib/E.sol'; contract C is D, E {}",
        ),
        ("src/D.sol", "contract D {}"),
        ("lib/E.sol", "contract E {}"),
    ]);
    let expected = serde_json::json!(["lib/E.sol", "src/C.sol", "src/D.sol"]);
    assert_eq!(
        source_names(&folder, ".", "lib/../src/C.sol ./src//D.sol src/D.sol"),
        expected
    );
    assert_eq!(
        source_names(&folder, "src", "--base-path .. C.sol ../lib/E.sol"),
        expected
    );
    assert_eq!(
        source_names(&folder, "lib", "--base-path ../src/../ ../src/C.sol"),
        expected
    );
    assert_eq!(
        source_names(&folder, ".", "--base-path= src/C.sol"),
        expected
    );
}

#[test]
fn paths_are_found_and_rejected_as_by_solc() {
    let folder = Folder::with(&[
        (
            "a/C.sol",
            "import '/D.sol'; import 'x/E.sol'; contract C is D, E {}",
        ),
        ("a/D.sol", "contract D {}"),
        ("b/D.sol", "contract D {}"),
    ]);
    folder.write("vendor/v1-E.sol", "contract E {}");
    folder.ok("--base-path a a/C.sol x/=../vendor/v1- --allow-paths vendor");
    folder.assert_fails(
        "--base-path a --include-path b a/D.sol b/D.sol",
        "both be the source `D.sol`",
    );
    folder.assert_fails("--base-path nowhere a/D.sol", "not a folder");

    folder.assert_fails("a/D.sol Gone.sol", "Gone.sol");
    let run = folder.run("--abi --ignore-missing a/D.sol Gone.sol");
    run.assert_success();
    assert_contains(&run.out, "a/D.sol:D");
    assert_contains(&run.err, "`Gone.sol` is skipped");
    folder.assert_fails("--ignore-missing Gone.sol", "none of the named files");
}

#[test]
fn a_file_may_have_an_equals_sign_in_its_name() {
    let contract = |name: &str| format!("contract {name} {{ function f() external {{}} }}");
    let folder = Folder::with(&[
        ("src/a=b.sol", &contract("A")),
        ("src/C.sol", &contract("C")),
    ]);
    assert_contains(&folder.ok("gas src"), "src/a=b.sol:A");
    assert_contains(&folder.ok("--abi src/a=b.sol src/C.sol"), "src/a=b.sol:A");
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let folder = Folder::with(&[
        ("src/C.sol", "import 'x/D.sol'; contract C is D {}"),
        (
            "vendor/D.sol",
            "contract D { uint n; function f() external { n += 1; } }",
        ),
    ]);
    let utf8: fn(&str) -> Vec<u8> = |text| text.into();
    let utf16: fn(&str) -> Vec<u8> =
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [utf8, utf16] {
        let save = |name: &str, text: &str| {
            std::fs::write(
                folder.path().join(name),
                encode(&format!("\u{feff}{text}\r\n")),
            )
            .unwrap();
        };

        // Remappings, calls and a profile.
        save("remappings.txt", "x/=vendor/");
        save(
            "calls.json",
            r#"[{ "deploy": "C" }, { "to": "C", "function": "f" }]"#,
        );
        folder.ok("profile src --calls calls.json");
        let build = "--optimize --profile profile.json --bin --abi x/=vendor/ src/C.sol";
        let clean = folder.ok(build);
        save("profile.json", &folder.read("profile.json"));
        assert_eq!(folder.ok(build), clean);

        // Bytecode and an ABI.
        folder.ok(&format!("{build} --overwrite -o out"));
        save("C.bin", &folder.read("out/C.bin"));
        save("C.abi", &folder.read("out/C.abi"));
        assert_contains(
            &folder.ok("compare --sequences 1 --bytecode out/C.bin C.bin --abi C.abi"),
            "f(): tested",
        );

        // A request in Standard JSON.
        save(
            "request.json",
            r#"{ "language": "Solidity", "sources": { "D": { "urls": ["vendor/D.sol"] } } }"#,
        );
        assert_contains(&folder.ok("gas request.json"), "f()");
        assert_eq!(
            folder.ok("--standard-json request.json"),
            "{\"sources\":{\"D\":{\"id\":0}}}\n"
        );
    }
}

#[test]
fn a_byte_that_is_not_utf8_is_reported_with_its_file_and_line() {
    let folder = Folder::with(&[("C.sol", "import './Old.sol';"), ("D.sol", "contract D {}")]);
    for name in ["Old.sol", "remappings.txt", "old.txt"] {
        std::fs::write(folder.path().join(name), b"\n// \xef\xbf\xbd\n// caf\xe9\n").unwrap();
    }
    for (arguments, file) in [
        ("Old.sol", "Old.sol"),
        ("C.sol", "Old.sol"),
        ("gas D.sol", "remappings.txt"),
        ("--libraries old.txt D.sol", "old.txt"),
        ("--optimize --profile old.txt D.sol", "old.txt"),
        ("--link old.txt", "old.txt"),
    ] {
        let run = folder.run(arguments);
        run.fails_with(file);
        run.fails_with("line 3 is not valid UTF-8");
    }
    assert_contains(
        &folder.ok("--standard-json old.txt"),
        "line 3 is not valid UTF-8",
    );

    folder.write("remappings.txt", "# Aliases\nx/=y/\nz/ y/\n");
    folder.assert_fails("gas D.sol", "line 3 of");
}
