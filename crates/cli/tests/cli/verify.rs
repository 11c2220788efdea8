//! `ferrosol verify-contract`.

use std::fs::{self, File};

use ferrosol::EvmVersion;
use ferrosol_chain::Chain;
use ferrosol_verify::{Candidates, Verdict};
use serde_json::{Value, json};

use crate::{BINARY, Folder, Run, assert_contains, parse_json};

const FEES: &str = "library Fees { function add(uint[] storage all) external { all.push(1); } }";
const VAULT: &str = r#"import "./Fees.sol";
contract Vault {
    uint16 public immutable rate;
    uint[] all;
    constructor(uint16 rate_, string memory) { rate = rate_; }
    function add() external { Fees.add(all); }
    function addTwice() external returns (uint) { Fees.add(all); Fees.add(all); return rate + 7; }
}"#;
const FACTORY: &str = r#"import "./Vault.sol";
contract Factory { function make() external { new Vault(1, ""); } }"#;

const LIBRARY_ADDRESS: &str = "0x1111111111111111111111111111111111111111";
/// The words that encode `(30, "ab")`.
const VAULT_ARGUMENTS: [&str; 4] = [
    "1e",
    "40",
    "2",
    "6162000000000000000000000000000000000000000000000000000000000000",
];
/// The size of a trailer with the default settings, and the place of a byte of its hash.
const TRAILER_BYTES: usize = 66;
const HASH_BYTE_FROM_END: usize = 40;

/// The two pieces of a deployed contract.
struct Deployment {
    creation: Vec<u8>,
    runtime: Vec<u8>,
}

fn project() -> Folder {
    Folder::with(&[
        ("src/Fees.sol", FEES),
        ("src/Vault.sol", VAULT),
        ("src/Factory.sol", FACTORY),
    ])
}

fn single_file(text: &str) -> Folder {
    Folder::with(&[("src/C.sol", text)])
}

/// Builds `src/NAME.sol` into `out`, links it and deploys it. Each argument is a word in hex.
fn deploy(folder: &Folder, name: &str, flags: &str, arguments: &[&str]) -> Deployment {
    let build = format!("src/{name}.sol --bin --metadata -o out --overwrite {flags}");
    folder.ok(build.trim_end());
    let placeholder = ferrosol::placeholder("src/Fees.sol:Fees");
    let mut hex = folder.read(&format!("out/{name}.bin"));
    hex = hex
        .lines()
        .next()
        .unwrap()
        .replace(&placeholder, &LIBRARY_ADDRESS[2..]);
    for word in arguments {
        hex += &format!("{word:0>64}");
    }
    let creation = const_hex::decode(hex).unwrap();
    let mut chain = Chain::new(EvmVersion::Prague);
    let address = chain.deploy(creation.clone()).created.unwrap();
    let runtime = chain.code(address);
    Deployment { creation, runtime }
}

fn deploy_vault(folder: &Folder, flags: &str) -> Deployment {
    deploy(folder, "Vault", flags, &VAULT_ARGUMENTS)
}

fn verify(folder: &Folder, code: &[u8], arguments: &str) -> Run {
    folder.write("code.hex", &const_hex::encode_prefixed(code));
    folder.run(&format!("verify-contract --bytecode code.hex {arguments}"))
}

/// The report in JSON. Only a match may succeed.
#[track_caller]
fn report(folder: &Folder, code: &[u8], arguments: &str) -> Value {
    let run = verify(folder, code, &format!("--json {arguments}"));
    assert!(!run.out.is_empty(), "{}", run.err);
    let report = parse_json(&run.out);
    let is_match = report["verdict"] == "full" || report["verdict"] == "partial";
    assert_eq!(run.status, Some(i32::from(!is_match)));
    report
}

fn with_byte_changed(code: &[u8], offset: usize) -> Vec<u8> {
    let mut code = code.to_vec();
    code[offset] ^= 1;
    code
}

fn with_other_hash(code: &[u8]) -> Vec<u8> {
    with_byte_changed(code, code.len() - HASH_BYTE_FROM_END)
}

/// The offsets at which `code` has these bytes.
fn offsets_of(code: &[u8], hex: &str) -> Vec<usize> {
    let bytes = const_hex::decode(hex).unwrap();
    let offsets = (0..code.len()).filter(|&offset| code[offset..].starts_with(&bytes));
    offsets.collect()
}

/// The offsets of the words that `PUSH32` instructions push, where the word is this one.
fn pushed_words(code: &[u8], word: &str) -> Vec<usize> {
    let instructions = offsets_of(code, &format!("7f{word:0>64}"));
    instructions.iter().map(|offset| offset + 1).collect()
}

#[test]
fn both_pieces_match_by_sources_and_by_metadata() {
    let folder = project();
    for (name, arguments) in [
        ("Fees", &[][..]),
        ("Vault", &VAULT_ARGUMENTS),
        ("Factory", &[]),
    ] {
        let deployed = deploy(&folder, name, "--optimize", arguments);
        for (kind, code) in [
            ("runtime", deployed.runtime),
            ("creation", deployed.creation),
        ] {
            for input in ["src".to_owned(), format!("--metadata out/{name}_meta.json")] {
                let report = report(&folder, &code, &input);
                assert_eq!(report["verdict"], "full", "{name} {kind} {input}");
                assert_eq!(
                    report["match"]["contract"],
                    format!("src/{name}.sol:{name}")
                );
                assert_eq!(report["match"]["code"], kind);
            }
        }
    }
}

#[test]
fn the_report_shows_what_the_deployment_has_filled_in() {
    let folder = project();
    let deployed = deploy_vault(&folder, "--optimize");
    let runtime = verify(&folder, &deployed.runtime, "src").out;
    assert_contains(
        &runtime,
        "Full match: this is the runtime code of src/Vault.sol:Vault.",
    );
    assert_contains(&runtime, "\n  rate = 30\n");
    assert_contains(
        &runtime,
        &format!("src/Fees.sol:Fees = {LIBRARY_ADDRESS}\n"),
    );
    let creation = verify(&folder, &deployed.creation, "src").out;
    assert_contains(
        &creation,
        "Constructor arguments:\n  rate_ = 30\n  1 = \"ab\"\n",
    );
}

#[test]
fn a_library_that_was_linked_at_compile_time_gives_a_full_match() {
    let folder = project();
    let flags = format!("--optimize --libraries src/Fees.sol:Fees={LIBRARY_ADDRESS}");
    let code = deploy_vault(&folder, &flags).runtime;
    for input in ["src", "--metadata out/Vault_meta.json"] {
        let report = report(&folder, &code, input);
        assert_eq!(report["verdict"], "full");
        assert_eq!(report["match"]["libraries"][0]["value"], LIBRARY_ADDRESS);
    }
    let elsewhere = flags.replace("0x11", "0x22");
    assert_eq!(
        report(&folder, &code, &format!("src {elsewhere}"))["verdict"],
        "mismatch"
    );
}

/// This runs in the process, because it verifies hundreds of times.
#[test]
fn no_changed_byte_gives_a_full_match() {
    let text = "contract K {} contract C { function make() external { new K(); } }";
    let folder = single_file(text);
    let code = deploy(&folder, "C", "", &[]).runtime;
    let mut input = ferrosol::Input::default();
    input
        .sources
        .insert("src/C.sol".into(), folder.read("src/C.sol").into());
    let contracts = vec![("src/C.sol".to_owned(), "C".to_owned())];
    let groups = [Candidates { input, contracts }];
    let verify = |code: &[u8]| ferrosol_verify::verify(code, &groups).unwrap();
    assert_eq!(verify(&code).verdict, Verdict::Full);

    let starts = offsets_of(&code, "a3646970667358");
    assert_eq!(starts.len(), 2);
    for offset in 0..code.len() {
        let report = verify(&with_byte_changed(&code, offset));
        let mut trailers = starts.iter().map(|&start| start..start + TRAILER_BYTES);
        if trailers.any(|trailer| trailer.contains(&offset)) {
            assert_ne!(report.verdict, Verdict::Full, "byte {offset}");
        } else {
            assert_eq!(report.verdict, Verdict::Mismatch, "byte {offset}");
            assert_eq!(report.difference.unwrap().offset, offset);
        }
    }
}

#[test]
fn a_difference_is_shown_with_its_line() {
    let folder = project();
    let code = deploy_vault(&folder, "--optimize").runtime;
    folder.write(
        "src/Vault.sol",
        &folder.read("src/Vault.sol").replace("+ 7", "+ 9"),
    );
    let run = verify(&folder, &code, "src");
    run.fails_with("The closest is the runtime code of src/Vault.sol:Vault.");
    run.fails_with("built:    PUSH1 0x9");
    run.fails_with("deployed: PUSH1 0x7");
    run.fails_with("src/Vault.sol:9: function addTwice()");
}

#[test]
fn bytes_are_neither_added_nor_left_out() {
    let folder = project();
    let Deployment { creation, runtime } = deploy_vault(&folder, "--optimize");
    let trailer = &runtime[runtime.len() - TRAILER_BYTES..];
    for (code, reason) in [
        ([&runtime[..], &[0]].concat(), "is longer"),
        ([&runtime[..], trailer].concat(), "is longer"),
        (runtime[..runtime.len() - 1].to_vec(), "is shorter"),
        ([&creation[..], &[0; 32]].concat(), "not an encoding"),
        (creation[..creation.len() - 32].to_vec(), "not an encoding"),
    ] {
        verify(&folder, &code, "src").fails_with(reason);
    }
}

#[test]
fn all_copies_of_a_value_must_agree() {
    let folder = project();
    // Unoptimized code this small would push the immutable in one place.
    let code = deploy_vault(&folder, "--optimize --optimize-runs 5000").runtime;
    for (copies, length, reason) in [
        (pushed_words(&code, "1e"), 32, "`rate` has another value"),
        (
            offsets_of(&code, LIBRARY_ADDRESS),
            20,
            "`src/Fees.sol:Fees` has another address",
        ),
    ] {
        assert!(copies.len() > 1, "{reason}");
        let changed = with_byte_changed(&code, copies[1] + length - 1);
        verify(&folder, &changed, "src --optimize-runs 5000").fails_with(reason);
    }
}

#[test]
fn an_immutable_must_hold_a_value_of_its_type() {
    // The type, a value as the report and as a word have it, and a byte of the word that is unused.
    for (ty, shown, word, unused_byte) in [
        ("uint8", "201", "c9", 30),
        ("bool", "true", "01", 30),
        ("int8", "-2", &format!("{:f>64}", "e"), 30),
        ("bytes2", "0xabcd", &format!("{:0<64}", "abcd"), 2),
        (
            "address payable",
            LIBRARY_ADDRESS,
            &LIBRARY_ADDRESS[2..],
            11,
        ),
        ("C", LIBRARY_ADDRESS, &LIBRARY_ADDRESS[2..], 11),
        ("Small", "201", "c9", 30),
        ("Three", "2", "02", 31),
    ] {
        let folder = single_file(&format!(
            "type Small is uint8; enum Three {{ A, B, C }}
            contract C {{ {ty} public immutable x; constructor({ty} given) {{ x = given; }} }}"
        ));
        let code = deploy(&folder, "C", "--optimize", &[word]).runtime;
        let immutables = &report(&folder, &code, "src")["match"]["immutables"];
        assert_eq!(*immutables, json!([{ "name": "x", "value": shown }]));

        let [offset] = pushed_words(&code, word)[..] else {
            panic!("the {ty} has one copy");
        };
        let dirty = with_byte_changed(&code, offset + unused_byte);
        verify(&folder, &dirty, "src").fails_with("`x` holds no value of its type");
    }
}

#[test]
fn function_pointers_and_data_in_code_match() {
    let folder = single_file(
        "pragma experimental next;
        contract C {
            function () internal pure returns (uint) immutable pointer = one;
            uint16[] code public rates;
            constructor() { rates = new uint16[](2); rates[1] = 0xabcd; }
            function one() internal pure returns (uint) { return 1; }
            function call() external view returns (uint) { return pointer(); }
        }",
    );
    let code = deploy(&folder, "C", "--optimize", &[]).runtime;
    let found = report(&folder, &code, "src");
    assert_eq!(found["verdict"], "full");
    assert_eq!(found["match"]["appendedData"], "0x0000abcd");

    // An offset before the data would let the contract read its own code.
    let offset = pushed_words(&code, &format!("{:x}", code.len() - 4))[0];
    let mut changed = code.clone();
    changed[offset..offset + 32].fill(0);
    assert_eq!(report(&folder, &changed, "src")["verdict"], "mismatch");
}

#[test]
fn a_literal_that_looks_like_a_trailer_is_compared() {
    let hash = "5a".repeat(32);
    let folder = single_file(&format!(
        r#"contract C {{ function f() external pure returns (bytes memory) {{
            return hex"{}a2646970667358221220{hash}64736f6c634300081a0033"; }} }}"#,
        "c3".repeat(300)
    ));
    let code = deploy(&folder, "C", "--optimize", &[]).runtime;
    let changed = with_byte_changed(&code, offsets_of(&code, &hash)[0]);
    assert_eq!(report(&folder, &changed, "src")["verdict"], "mismatch");
}

#[test]
fn other_comments_or_another_kind_of_trailer_give_a_partial_match() {
    let folder = project();
    for flags in [
        "--metadata-hash none",
        "--metadata-hash bzzr1",
        "--no-cbor-metadata",
    ] {
        let code = deploy(&folder, "Factory", &format!("--optimize {flags}"), &[]).runtime;
        assert_eq!(
            report(&folder, &code, "src")["verdict"],
            "partial",
            "{flags}"
        );
        assert_eq!(
            report(&folder, &code, &format!("src {flags}"))["verdict"],
            "full"
        );
    }
    let deployed = deploy(&folder, "Factory", "--optimize", &[]);
    folder.write(
        "src/Vault.sol",
        &(folder.read("src/Vault.sol") + "// A comment."),
    );
    for code in [deployed.runtime, deployed.creation] {
        let run = verify(&folder, &code, "src");
        run.assert_success();
        assert_contains(&run.out, "Match apart from metadata");
    }
}

#[test]
fn code_that_can_read_a_changed_trailer_is_no_match() {
    // A body, and whether it reads the contract's own trailer and the one of the embedded code.
    for (body, reads_own, reads_embedded) in [
        ("new K(); return address(this).code.length;", false, false),
        ("new K{salt: 0}(); return 1;", false, true),
        ("return uint(keccak256(type(K).creationCode));", false, true),
        ("new K(); return uint(address(this).codehash);", true, true),
        ("new K(); return Own.word();", true, true),
        ("new Reader(); return 1;", true, true),
        (
            "new K(); uint r; assembly { r := keccak256(128, 300) } return r;",
            false,
            true,
        ),
        (
            "new K(); bytes memory b; assembly { b := 128 } return uint8(b[99]);",
            false,
            true,
        ),
        (
            "new K(); uint r; assembly { r := chainid() } return r;",
            false,
            false,
        ),
        ("new Hasher(); return 1;", false, false),
    ] {
        let folder = single_file(&format!(
            "contract K {{}}
            contract Reader {{ bytes public copy = msg.sender.code; }}
            contract Hasher {{ constructor() {{ assembly {{ sstore(0, keccak256(0, 300)) }} }} }}
            library Own {{ function word() internal pure returns (uint w) {{
                assembly {{ codecopy(0, sub(codesize(), 50), 32) w := mload(0) }} }} }}
            contract Base {{ function f() external returns (uint) {{ {body} }} }}
            contract C is Base {{}}"
        ));
        let code = deploy(&folder, "C", "", &[]).runtime;
        let verdict =
            |code: &[u8]| report(&folder, code, "src --no-optimize --contract C")["verdict"].take();
        let expected = |reads| if reads { "unconfirmed" } else { "partial" };
        assert_eq!(verdict(&code), "full");
        assert_eq!(
            verdict(&with_other_hash(&code)),
            expected(reads_own),
            "{body}"
        );
        let embedded = with_byte_changed(&code, offsets_of(&code, "a3646970667358")[0] + 20);
        assert_eq!(verdict(&embedded), expected(reads_embedded), "{body}");
    }
}

#[test]
fn with_a_trailer_of_another_length_a_size_may_only_be_tested_for_zero() {
    for (body, verdict) in [
        ("r = address(this).code.length % 2;", "unconfirmed"),
        ("if (a.code.length > 300) r = 1;", "unconfirmed"),
        ("assembly { r := codesize() }", "unconfirmed"),
        (
            "assembly { r := extcodesize(address()) } require(r > 0);",
            "unconfirmed",
        ),
        (
            "uint s; assembly { s := extcodesize(a) } if (s > 0) r = s;",
            "unconfirmed",
        ),
        (
            "uint s; assembly { s := extcodesize(a) r := s }",
            "unconfirmed",
        ),
        (
            "uint8 s; assembly { s := extcodesize(a) } if (s > 0) r = 1;",
            "unconfirmed",
        ),
        (
            "assembly { function size() -> s { s := codesize() } r := size() }",
            "unconfirmed",
        ),
        (
            "if (a.code.length != 0 && 0 < msg.sender.code.length) r = 1;",
            "partial",
        ),
        (
            "assembly { if iszero(extcodesize(a)) { revert(0, 0) } }",
            "partial",
        ),
        (
            "assembly { if extcodesize(a) { r := gt(extcodesize(caller()), 0x00) } }",
            "partial",
        ),
        (
            "uint s; assembly { s := extcodesize(a) } if (s > 0) r = 1;",
            "partial",
        ),
        (
            "assembly { function one() -> s { s := 1 } r := one() }",
            "partial",
        ),
        (
            "C(a).f{gas: 9000}(a); r = abi.encode(E.A, block.number).length;",
            "partial",
        ),
    ] {
        let folder = single_file(&format!(
            "enum E {{ A }} contract C {{ function f(address a) external returns (uint r) {{ {body} }} }}"
        ));
        let code = deploy(&folder, "C", "--optimize --metadata-hash none", &[]).runtime;
        assert_eq!(report(&folder, &code, "src")["verdict"], verdict, "{body}");
    }
}

#[test]
fn creation_code_may_follow_a_salt_that_cannot_run() {
    let folder = project();
    let Deployment { creation, runtime } = deploy_vault(&folder, "--optimize");
    let salted = |salt: u8, code: &[u8]| [&[salt; 32], code].concat();

    let found = report(&folder, &salted(0, &creation), "src");
    assert_eq!(found["verdict"], "full");
    assert_eq!(found["match"]["salt"], format!("0x{:064}", 0));
    assert_eq!(found["match"]["constructorArguments"][0]["value"], "30");
    verify(&folder, &salted(0x60, &creation), "src").fails_with("They are a salt if");
    verify(&folder, &salted(0, &runtime), "src").fails_with("The closest is");
}

#[test]
fn code_that_is_reached_without_a_call_by_name_is_searched() {
    let next = "pragma experimental next; type Acc is address;";
    for (items, body) in [
        (
            format!(
                "{next} trait Id<P> {{ function id(P p) view returns (bytes32); }}
                impl Id<Acc> {{ function id(Acc p) view returns (bytes32) {{ return READ; }} }}"
            ),
            "return Id.id(Acc.wrap(address(this)));",
        ),
        (
            format!(
                "{next} using {{get as []}} for Acc global;
                function get(Acc, uint) view returns (bytes32) {{ return READ; }}"
            ),
            "return Acc.wrap(address(this))[0];",
        ),
        (
            "contract K { bytes32 public h = READ; }".to_owned(),
            "bytes memory c = type(K).creationCode;
            assembly { r := create(0, add(c, 32), mload(c)) }",
        ),
    ] {
        for (read, verdict) in [
            ("msg.sender.codehash", "unconfirmed"),
            ("blockhash(1)", "partial"),
        ] {
            let items = items.replace("READ", read);
            let folder = single_file(&format!(
                "{items} contract C {{ function f() external returns (bytes32 r) {{ {body} }} }}"
            ));
            let code = with_other_hash(&deploy(&folder, "C", "--optimize", &[]).runtime);
            assert_eq!(report(&folder, &code, "src")["verdict"], verdict, "{items}");
        }
    }
}

#[test]
fn the_deepest_expression_is_searched() {
    let chain = " | x".repeat(8000);
    let folder = single_file(&format!(
        "contract C {{ function f(bytes32 x) external view returns (bytes32) {{
            return msg.sender.codehash{chain}; }} }}"
    ));
    let code = deploy(&folder, "C", "--optimize", &[]).runtime;
    verify(&folder, &with_other_hash(&code), "src").fails_with("src/C.sol:4: return msg.sender");
}

#[test]
fn the_compiler_that_is_needed_is_named() {
    let folder = project();
    for (trailer, message) in [
        (
            "a168666572726f736f6c43000200000e",
            "Only ferrosol 0.2.0 gives the same bytes",
        ),
        ("a164736f6c634300081a000a", "built by solc 0.8.26"),
    ] {
        let code = const_hex::decode(format!("6001600255fe{trailer}")).unwrap();
        verify(&folder, &code, "src").fails_with(message);
    }

    let code = deploy_vault(&folder, "--optimize").runtime;
    let own = format!(r#""ferrosol":"{}""#, env!("CARGO_PKG_VERSION"));
    let metadata = folder.read("out/Vault_meta.json");
    folder.write(
        "later.json",
        &metadata.replace(&own, r#""ferrosol":"9.0.0""#),
    );
    verify(&folder, &[0], "--metadata later.json").fails_with("Only ferrosol 9.0.0");
    verify(&folder, &code, "--metadata later.json").fails_with("metadata is from ferrosol 9.0.0");
}

#[test]
fn metadata_repeats_every_setting() {
    let folder = Folder::with(&[
        ("first/K.sol", "contract K { uint public x = 1; }"),
        ("second/K.sol", "contract K { uint public x = 2; }"),
        (
            "src/C.sol",
            r#"import "k/K.sol";
            contract C { function f(uint a) external { require(a > 1, "small"); new K(); } }"#,
        ),
    ]);
    let calls = json!([{ "deploy": "C" }, { "to": "C", "function": "f", "args": [2] }]);
    folder.write("calls.json", &calls.to_string());
    folder.ok("profile k/=first/ src/C.sol --calls calls.json");
    for flags in [
        "k/=second/ k/=first/",
        "k/=first/ --via-ir --optimize --optimize-runs 1 --evm-version paris",
        "k/=first/ --revert-strings strip --metadata-literal --metadata-hash bzzr1",
        "k/=first/ --optimize --passes inline --no-cbor-metadata",
        "k/=first/ --optimize --profile profile.json",
    ] {
        let code = deploy(&folder, "C", flags, &[]).runtime;
        let report = report(&folder, &code, "--metadata out/C_meta.json");
        assert_eq!(report["verdict"], "full", "{flags}");
    }

    let build = "k/=first/ src/C.sol --bin-runtime --metadata -o old";
    folder.run_as("0.8.12", build).assert_success();
    let arguments = "verify-contract --bytecode old/C.bin-runtime --metadata old/C_meta.json";
    assert_contains(&folder.ok(arguments), "Full match");
}

#[test]
fn sources_are_found_by_their_hashes() {
    let folder = project();
    let code = deploy_vault(&folder, "--optimize").runtime;
    let input = "--metadata out/Vault_meta.json";
    let artifact = json!({ "rawMetadata": folder.read("out/Vault_meta.json") });
    folder.write("artifact.json", &artifact.to_string());
    let fees = folder.read("src/Fees.sol");

    folder.write("src/Fees.sol", &fees.replace("push(1)", "push(2)"));
    verify(&folder, &code, input).fails_with("its hash differs");
    fs::remove_file(folder.path().join("src/Fees.sol")).unwrap();
    verify(&folder, &code, input).fails_with("cannot find the source `src/Fees.sol`");
    folder.write("moved/Fees.sol", &fees.replace('\n', "\r\n"));
    verify(&folder, &code, input).assert_success();
    verify(&folder, &code, "--metadata artifact.json").assert_success();
}

#[test]
fn the_code_can_come_from_standard_input_in_any_layout() {
    let folder = project();
    let hex = const_hex::encode_upper(deploy_vault(&folder, "--optimize").runtime);
    let (start, end) = hex.split_at(60);
    for text in [
        format!("\"0x{hex}\"\n"),
        format!("\u{feff}{start}\r\n{end}\r\n"),
    ] {
        folder.write("code.hex", &text);
        let mut command = folder.command(BINARY, "verify-contract --bytecode - src");
        command.stdin(File::open(folder.path().join("code.hex")).unwrap());
        Run::of(&mut command).assert_success();
    }
}

#[test]
fn input_that_cannot_be_used_is_refused() {
    let folder = project();
    deploy_vault(&folder, "");
    folder.write("other.json", "{}");
    let delegation = LIBRARY_ADDRESS.replace("0x", "0xef0100");
    for (hex, arguments, message) in [
        ("0x\n", "src", "the code is empty"),
        ("Error: no such block", "src", "does not hold code in hex"),
        ("600", "src", "does not hold code in hex"),
        (
            &folder.read("out/Vault.bin"),
            "src",
            "placeholders for libraries",
        ),
        (&delegation, "src", "only delegates to 0x1111"),
        (
            "00",
            "--metadata other.json",
            "neither metadata nor an artifact",
        ),
        (
            "00",
            "--metadata out/Vault_meta.json --via-ir",
            "cannot be used with",
        ),
        (
            "00",
            "--metadata out/Vault_meta.json --passes inline",
            "cannot be used with",
        ),
        (
            "00",
            "--metadata out/Vault_meta.json src",
            "cannot be used with",
        ),
    ] {
        folder.write("code.hex", hex);
        folder.assert_fails(
            &format!("verify-contract --bytecode code.hex {arguments}"),
            message,
        );
    }
    folder.assert_fails(
        "verify-contract --bytecode - -",
        "cannot both come from standard input",
    );
}
