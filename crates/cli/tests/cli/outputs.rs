//! What is printed and written, in solc's layout.

use std::process::Stdio;

use crate::{BINARY, Folder, assert_contains};

#[test]
fn contracts_with_the_same_name_get_files_with_their_full_names() {
    let folder = Folder::with(&[
        (
            "a/C.sol",
            "contract C { function a() external {} } contract D {}",
        ),
        ("b/C.sol", "contract C { function b() external {} }"),
        ("a_C.sol", "contract C {}"),
    ]);
    folder.ok("--abi --ast-compact-json --overwrite -o out a/C.sol b/C.sol");
    assert_contains(&folder.read("out/a_C_sol_C.abi"), r#""name":"a""#);
    assert_contains(&folder.read("out/b_C_sol_C.abi"), r#""name":"b""#);
    assert_eq!(folder.read("out/D.abi"), "[]");
    assert_contains(
        &folder.read("out/b_C_sol_json.ast"),
        r#""absolutePath":"b/C.sol""#,
    );

    folder.assert_fails(
        "--abi --overwrite -o clash a/C.sol a_C.sol",
        "both be written",
    );
    assert!(!folder.path().join("clash").exists());
}

#[test]
fn hashes_has_errors_and_events() {
    let source = "contract C {
        struct P { uint8 a; address[] b; }
        error ERC721NonexistentToken(uint256);
        error Nested(P[2] p);
        event Transfer(address indexed, address indexed, uint256);
        event Hidden() anonymous;
        function transfer(address, uint256) external {}
    }";
    let folder = Folder::with(&[("C.sol", source)]);
    let nested =
        const_hex::encode(&ferrosol_target::keccak256("Nested((uint8,address[])[2])")[..4]);
    let expected = format!(
        "Function signatures:\na9059cbb: transfer(address,uint256)\n\n\
         Error signatures:\n7e273289: ERC721NonexistentToken(uint256)\n\
         {nested}: Nested((uint8,address[])[2])\n\n\
         Event signatures:\n\
         ddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef: \
         Transfer(address,address,uint256)\n"
    );
    assert_eq!(
        folder.ok("--hashes C.sol"),
        format!("\n======= C.sol:C =======\n{expected}")
    );
    folder.ok("--hashes -o out C.sol");
    assert_eq!(folder.read("out/C.signatures"), expected);
}

#[test]
fn hashes_reads_an_abi_with_an_array_length_beyond_64_bits() {
    let source = "contract C {
        struct Inner { uint[2**64][] a; }
        struct Outer { Inner inner; }
        Outer public s;
    }";
    let folder = Folder::with(&[("C.sol", source)]);
    assert_contains(&folder.ok("--hashes C.sol"), "86b714e2: s()");
}

#[test]
fn gas_is_text_with_the_figures_of_standard_json() {
    let folder = Folder::with(&[(
        "C.sol",
        "contract C { function f() external {} fallback() external {} }",
    )]);
    let request = r#"{ "language": "Solidity", "sources": { "C.sol": { "urls": ["C.sol"] } },
        "settings": { "outputSelection": { "*": { "*": ["evm.gasEstimates"] } } } }"#;
    folder.write("request.json", request);
    let answer = folder.json("--standard-json request.json");
    let estimates = &answer["contracts"]["C.sol"]["C"]["evm"]["gasEstimates"];
    let [run, deposit, total] = ["executionCost", "codeDepositCost", "totalCost"]
        .map(|key| estimates["creation"][key].as_str().unwrap());
    let [fallback, f] = ["", "f()"].map(|key| estimates["external"][key].as_str().unwrap());
    let expected = format!(
        "\n======= C.sol:C =======\nGas estimation:\n\
         construction:\n   {run} + {deposit} = {total}\n\
         external:\n   fallback:\t{fallback}\n   f():\t{f}\n"
    );
    assert_eq!(folder.ok("--gas C.sol"), expected);
    assert_eq!(folder.ok("--gas --bin -o out C.sol"), expected);
}

#[test]
fn yul_has_the_headings_of_solc() {
    let folder = Folder::with(&[("a.yul", "{ sstore(1, 1) }"), ("C.sol", "contract C {}")]);
    let printed = folder.ok("--strict-assembly --machine evm --yul-dialect evm --bin a.yul");
    assert!(
        printed.starts_with("\n======= a.yul (EVM) =======\n\nBinary representation:\n6001"),
        "{printed}"
    );
    let by_default = folder.ok("--strict-assembly a.yul");
    let headings = [
        "Pretty printed source:",
        "Binary representation:",
        "Text representation:",
    ];
    assert!(
        headings
            .map(|heading| by_default.find(heading).unwrap())
            .is_sorted()
    );
    assert!(folder.ok("--ir C.sol").starts_with("IR:\n"));
}

#[test]
fn json_is_indented_on_request() {
    let folder = Folder::with(&[("C.sol", "contract C { receive() external payable {} }")]);
    assert!(
        folder
            .ok("--abi --pretty-json C.sol")
            .ends_with("\n    \"type\": \"receive\"\n  }\n]\n")
    );
    assert!(
        folder
            .ok("--abi --json-indent 1 C.sol")
            .ends_with("\n  \"type\": \"receive\"\n }\n]\n")
    );
}

#[test]
fn the_combined_object_lists_every_contract_and_takes_the_keys_in_the_help() {
    let folder = Folder::with(&[("C.sol", "interface I {} contract C {}")]);
    let combined = |keys: &str| folder.json(&format!("--combined-json {keys} C.sol"));
    let trees = combined("ast,compact-format");
    assert_eq!(
        trees["contracts"],
        serde_json::json!({ "C.sol:C": {}, "C.sol:I": {} })
    );
    assert_eq!(trees["sources"]["C.sol"]["AST"]["nodeType"], "SourceUnit");

    let help = folder.ok("--help");
    let keys = help
        .lines()
        .find_map(|line| line.strip_prefix("  --combined-json "))
        .unwrap();
    let all = combined(keys);
    assert_eq!(
        all["contracts"]["C.sol:C"].as_object().unwrap().len(),
        keys.split(',').count() - 1
    );
    assert!(all["contracts"]["C.sol:I"].get("asm").is_none());
}

#[test]
fn the_older_ethdebug_flags_still_work() {
    let folder = Folder::with(&[("C.sol", "contract C {}")]);
    folder.assert_fails("--ethdebug C.sol", "--experimental");
    folder.ok("--experimental --ethdebug --ethdebug-runtime \
         --ethdebug-resources --ethdebug-compilation -o out C.sol");
    assert_contains(
        &folder.read("out/C_ethdebug.json"),
        r#""environment":"create""#,
    );
    assert_contains(
        &folder.read("out/C_ethdebug-runtime.json"),
        r#""environment":"call""#,
    );
    assert_contains(&folder.read("out/ethdebug_resources.json"), "C.sol");
    assert_contains(&folder.read("out/ethdebug_compilation.json"), "C.sol");
}

#[test]
fn closed_pipes_lose_no_file_and_change_no_status() {
    let folder = Folder::with(&[
        ("C.sol", "contract C { function f() external { uint x; } }"),
        ("Bad.sol", "x"),
    ]);
    let status = |arguments: &str| {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        folder
            .command(BINARY, arguments)
            .stdout(closed())
            .stderr(closed())
            .status()
            .unwrap()
            .code()
    };
    assert_eq!(status("--bin --gas --timings -o out C.sol"), Some(0));
    assert!(!folder.read("out/C.bin").is_empty());
    for arguments in ["--bin C.sol", "--help", "--completions bash", "gas C.sol"] {
        assert_eq!(status(arguments), Some(0), "{arguments}");
    }
    for arguments in ["Bad.sol", "Missing.sol", "--no-such-flag"] {
        assert_eq!(status(arguments), Some(1), "{arguments}");
    }
}
