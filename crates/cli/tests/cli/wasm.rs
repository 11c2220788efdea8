//! The Wasm targets. The tests that need LLVM are skipped if it is missing.

use std::fs;

use crate::{BINARY, Folder, Run, assert_contains, has_llvm};

const COUNTER: &str =
    "contract C { uint public n; function f(uint32 a, uint32 b) external { n += uint64(a) + b; } }";

#[test]
fn without_llvm_its_text_is_printed_and_a_module_says_what_to_install() {
    let folder = Folder::with(&[("C.sol", COUNTER)]);
    let run = |flags: &str| {
        let arguments = format!("--optimize --target stylus {flags} C.sol");
        let mut command = folder.command(BINARY, &arguments);
        Run::of(command.env("FERROSOL_LLVM", folder.path()))
    };
    run("--wasm").fails_with("apt install llvm-19 lld-19");
    let text = run("--emit-llvm").out;
    let function = text
        .split("define ")
        .find(|function| function.contains("@fn.f_uint32_uint32()") && function.contains("sstore"))
        .unwrap();
    // The sum of the arguments is known to fit in 64 bits, but the sum with the stored word is not.
    assert_eq!(function.matches("= add i64").count(), 1, "{function}");
    assert_eq!(function.matches("@evm.add(").count(), 1, "{function}");
}

#[test]
fn what_a_host_lacks_is_an_error_at_its_line() {
    let folder = Folder::with(&[(
        "C.sol",
        "contract C {
            function f() external view returns (uint) { return block.chainid; }
            function g() external view returns (uint) { return block.prevrandao; }
        }",
    )]);
    for (host, texts) in [
        ("ewasm", ["`chainid`", "C.sol:4:"]),
        ("stylus", ["`prevrandao`", "C.sol:5:"]),
    ] {
        let run = folder.run(&format!("--optimize --target {host} --emit-llvm C.sol"));
        for text in texts {
            run.fails_with(text);
        }
    }
    folder.assert_fails("--wasm C.sol", "need a Wasm target");
}

#[test]
fn modules_are_written_beside_their_deployers_and_nothing_else_stays() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::with(&[("C.sol", COUNTER), ("temporary/keep", "")]);
    for (host, deployer) in [("ewasm", "0061736d"), ("stylus", "eff00000")] {
        let mut command = folder.command(
            BINARY,
            &format!("--optimize --target {host} --wasm --metadata -o {host} C.sol"),
        );
        Run::of(command.env("TMPDIR", folder.path().join("temporary"))).assert_success();
        assert!(
            fs::read(folder.path().join(host).join("C.wasm"))
                .unwrap()
                .starts_with(b"\0asm")
        );
        assert_contains(&folder.read(&format!("{host}/C.bin")), deployer);
        assert_contains(
            &folder.read(&format!("{host}/C_meta.json")),
            "\"llvmVersion\":\"",
        );
    }
    assert_eq!(
        fs::read_dir(folder.path().join("temporary"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_module_past_a_limit_is_rejected() {
    if !has_llvm() {
        return;
    }
    let source = format!(
        "contract C {{ function f() external pure returns (string memory) {{
            return \"{}\"; }} }}",
        "x".repeat(140_000)
    );
    Folder::with(&[("C.sol", &source)])
        .run("--target stylus --wasm C.sol")
        .fails_with("bytes, and Stylus accepts 131072");
}

#[test]
fn tune_weighs_the_ink_of_a_loop_against_the_gas_for_entering() {
    if !has_llvm() {
        return;
    }
    let source = "contract C { function f(uint n) external pure returns (uint s) {
        for (uint i; i < n; ++i) {
            unchecked { s = (s + n) * (s - i) * (n + s * n) - (s + s * i); }
        }
    } }";
    let folder = Folder::with(&[("C.sol", source)]);
    assert_contains(&folder.ok("gas C.sol --target ewasm"), "Wasm instructions");
    assert_contains(&folder.ok("gas C.sol --target stylus"), "·n");
    let tuned = |flags: &str| folder.ok(&format!("tune C.sol --target stylus {flags}"));
    assert!(!tuned("--llvm-pipeline size --range n=100000..100000").contains("\"llvm\":\"size\""));
    assert!(tuned("--llvm-pipeline speed --range n=0..0").contains("\"llvm\":\"size\""));
}

#[test]
fn a_chain_of_factories_stops_at_a_limit() {
    if !has_llvm() {
        return;
    }
    // Each contract embeds the one before it twice: in its deployer, and in its runtime code.
    let factories = |count: usize| {
        let factory = |level: usize| {
            format!(
                "contract K{} {{ K{level} a = new K{level}();
                    function f() external {{ new K{level}(); }} }}\n",
                level + 1
            )
        };
        Folder::with(&[(
            "C.sol",
            &format!(
                "contract K0 {{}}\n{}",
                (0..count).map(factory).collect::<String>()
            ),
        )])
    };
    factories(12)
        .run("--optimize --target ewasm --bin C.sol")
        .fails_with("and the limit is 262144");
    factories(3).ok("--optimize --target ewasm --bin C.sol");
}
