//! `--libraries` and `--link`.

use serde_json::json;

use crate::{BINARY, Folder, Run, assert_contains, parse_json};

const CALLER: &str = "library L { function f() external {} } library M { function f() external {} }
    contract C { function g() external { L.f(); M.f(); } }";
/// An address with a valid EIP-55 checksum.
const CHECKSUMMED: &str = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";

fn digits() -> String {
    CHECKSUMMED["0x".len()..].to_lowercase()
}

#[test]
fn linking_in_steps_gives_the_same_code() {
    let folder = Folder::with(&[("C.sol", CALLER)]);
    let [link_l, link_m] = ["L", "M"].map(|name| format!("--libraries C.sol:{name}={CHECKSUMMED}"));
    let hint = |name: &str| format!("\n// {} -> {name}", &ferrosol::placeholder(name)[2..38]);
    folder.ok("--bin --no-cbor-metadata -o late C.sol");
    assert!(folder.read("late/C.bin").ends_with(&format!(
        "\n{}{}",
        hint("C.sol:L"),
        hint("C.sol:M")
    )));

    let run = folder.run(&format!("--link {link_l} late/C.bin"));
    run.assert_success();
    assert_contains(&run.err, "an address for C.sol:M");
    assert!(
        folder
            .read("late/C.bin")
            .ends_with(&format!("\n{}", hint("C.sol:M")))
    );

    folder.ok(&format!("--link {link_m} late/C.bin"));
    folder.ok(&format!(
        "--bin --no-cbor-metadata -o early {link_l} {link_m} C.sol"
    ));
    assert_eq!(folder.read("late/C.bin"), folder.read("early/C.bin"));
}

#[test]
fn a_list_takes_commas_spaces_colons_and_paths_with_spaces() {
    let folder = Folder::with(&[("my src/C.sol", CALLER)]);
    let first = format!("my src/C.sol:L={CHECKSUMMED}");
    let second = format!("my src/C.sol:M:0x{}", digits());
    folder.write(
        "a=list.txt",
        &format!("\u{feff}{first}\r\n\r\n{second}\r\n"),
    );
    for list in [
        format!("{first} {second}"),
        format!("{first}, {second}"),
        "a=list.txt".to_owned(),
    ] {
        let mut command = folder.command(BINARY, "--bin --libraries");
        let run = Run::of(command.args([&list, "my src/C.sol"]));
        assert!(
            run.err.is_empty() && run.out.contains(&digits()) && !run.out.contains("__$"),
            "{list}: {}",
            run.err
        );
    }
}

#[test]
fn a_malformed_or_suspicious_entry_is_rejected() {
    let folder = Folder::with(&[("C.sol", CALLER)]);
    for (list, reason) in [
        (
            format!("C.sol:L={}", CHECKSUMMED.replace("aA", "aa")),
            CHECKSUMMED,
        ),
        (
            format!("C.sol:L={CHECKSUMMED},C.sol:L=0x{}", "12".repeat(20)),
            "more than one address",
        ),
        (format!("C.sol:L=0x{}", "00".repeat(20)), "zero"),
        (format!("C.sol:L={}", digits()), "`0x` and 40 hex digits"),
        (
            format!("C.sol:L={CHECKSUMMED},C.sol:M"),
            "`C.sol:M` is not of the form",
        ),
        (format!("L={CHECKSUMMED}"), "File.sol:L"),
        ("missing.txt".to_owned(), "neither a file"),
    ] {
        folder.assert_fails(&format!("--bin --libraries {list} C.sol"), reason);
    }
    let run = folder.run(&format!("--bin --libraries ./C.sol:L={CHECKSUMMED} C.sol"));
    run.assert_success();
    assert_contains(&run.err, "no library `./C.sol:L`");

    folder.ok("--bin -o out C.sol");
    folder.assert_fails(
        &format!("--link --libraries L={CHECKSUMMED} out/C.bin"),
        "File.sol:L",
    );
    folder.write("cut.bin", "6000__$12");
    folder.assert_fails("--link cut.bin", "damaged placeholder");
}

#[test]
fn yul_may_name_a_library_without_a_file() {
    let folder = Folder::with(&[("a.yul", r#"{ sstore(0, linkersymbol("L")) }"#)]);
    assert_contains(
        &folder.ok(&format!(
            "--strict-assembly --bin --libraries L={CHECKSUMMED} a.yul"
        )),
        &digits(),
    );
}

#[cfg(unix)]
#[test]
fn linking_goes_through_a_symbolic_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[(
        "real.bin",
        &format!("\u{feff}73{}\r\n", ferrosol::placeholder("C.sol:L")),
    )]);
    let [real, link] = ["real.bin", "link.bin"].map(|name| folder.path().join(name));
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.bin", &link).unwrap();
    folder.ok(&format!(
        "--link --libraries C.sol:L={CHECKSUMMED} link.bin"
    ));
    assert_eq!(folder.read("real.bin"), format!("73{}", digits()));
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

/// The metadata is what the cache and a verifier go by.
#[test]
fn the_metadata_tells_whether_a_library_is_linked() {
    for (file, name, is_linked) in [
        ("a:C.sol", "L", true),
        ("a", "C.sol:L", true),
        ("", "a:C.sol:L", false),
        ("", "L", false),
    ] {
        let request = json!({
            "language": "Solidity",
            "sources": { "a:C.sol": { "content": CALLER } },
            "settings": {
                "libraries": { file: { name: CHECKSUMMED } },
                "outputSelection": { "*": { "C": ["metadata", "evm.bytecode.object"] } },
            },
        });
        let folder = Folder::with(&[("request.json", &request.to_string())]);
        let built = &folder.json("--standard-json request.json")["contracts"]["a:C.sol"]["C"];
        let code = built["evm"]["bytecode"]["object"].as_str().unwrap();
        assert_eq!(code.contains(&digits()), is_linked, "{file} {name}");
        let metadata = parse_json(built["metadata"].as_str().unwrap());
        let recorded = &metadata["settings"]["libraries"];
        assert!(recorded[format!("{file}:{name}")].is_string(), "{recorded}");
    }
}
