//! Requests in Standard JSON, and the flags beside them.

use serde_json::{Value, json};

use crate::{Folder, HEADER, assert_contains, has_llvm};

fn request(settings: Value) -> Value {
    let source = "library L { function f() external {} }
        contract C { function g(uint x) external returns (uint) { L.f(); return h(x) + 1; }
                     function h(uint x) internal pure returns (uint) { return x / 3; } }";
    let mut request = json!({
        "language": "Solidity",
        "sources": { "C.sol": { "content": format!("{HEADER}{source}") } },
        "settings": settings,
    });
    request["settings"]["outputSelection"] =
        json!({ "*": { "C": ["evm.bytecode.object", "metadata"] } });
    request
}

fn answer(request: impl ToString, flags: &str) -> Value {
    let folder = Folder::with(&[("request.json", &request.to_string())]);
    folder.json(&format!("--standard-json request.json{flags}"))
}

#[track_caller]
fn assert_first_diagnostic(answer: &Value, severity: &str, text: &str) {
    let first = &answer["errors"][0];
    assert!(
        first["severity"] == severity && first["message"].as_str().unwrap().contains(text),
        "{answer}"
    );
}

#[test]
fn what_solc_accepts_beyond_strict_json_gives_the_same_answer() {
    let plain = request(json!({}));
    let expected = answer(&plain, "");
    assert!(
        expected["contracts"]["C.sol"]["C"].is_object() && expected.get("errors").is_none(),
        "{expected}"
    );

    let mut with_nulls = request(
        json!({ "debug": null, "metadata": null, "modelChecker": null, "optimizer": null }),
    );
    with_nulls["sources"]["C.sol"]["urls"] = Value::Null;
    with_nulls["sources"]["C.sol"]["keccak256"] = "".into();
    for text in [
        with_nulls.to_string(),
        format!("\u{feff}{plain}"),
        format!("// A request.\r\n{plain} /* The end. */"),
        plain.to_string().replace("\\n", "\n"),
    ] {
        assert_eq!(answer(&text, ""), expected, "{text}");
    }
}

#[test]
fn own_flags_apply_as_if_they_were_in_the_request() {
    let optimized = request(json!({ "optimizer": { "enabled": true } }));
    let listed = request(json!({ "optimizer": { "enabled": true, "passes": ["simplify"] } }));
    assert_eq!(
        answer(&optimized, " --passes simplify --verify"),
        answer(&listed, "")
    );
    assert_ne!(answer(&optimized, ""), answer(&listed, ""));
    assert_first_diagnostic(
        &answer(request(json!({})), " --passes simplify"),
        "error",
        "the optimizer is off",
    );

    let folder = Folder::with(&[
        ("request.json", &optimized.to_string()),
        ("profile.json", r#"{ "version": 1, "contracts": {} }"#),
    ]);
    assert_contains(
        &folder.ok("--standard-json request.json --profile profile.json"),
        r#"\"profile\":{\"contracts\":{},"#,
    );
    assert!(
        folder
            .ok("--standard-json request.json --pretty-json")
            .starts_with("{\n  \"contracts\": {\n")
    );
}

#[test]
fn a_setting_without_effect_is_reported() {
    let bare = json!({ "libraries": { "": { "L": format!("0x{}", "12".repeat(20)) } } });
    assert_first_diagnostic(&answer(request(bare), ""), "warning", "`L` is not linked");
    for (settings, reason) in [
        (json!({ "modelChecker": { "engin": "chc" } }), "`engin`"),
        (json!({ "llvmVersion": "19.1.7" }), "Wasm target"),
        (json!({ "evmVersion": "@future" }), "experimental"),
    ] {
        assert_first_diagnostic(&answer(request(settings), ""), "error", reason);
    }
}

#[test]
fn the_settings_in_wasm_metadata_give_the_same_code_again() {
    if !has_llvm() {
        return;
    }
    let compile = |settings: &Value, flags: &str| {
        let mut request = request(settings.clone());
        request["sources"]["C.sol"]["content"] = format!("{HEADER}contract C {{}}").into();
        answer(request, flags)
    };
    let first = compile(&json!({}), " --target stylus");
    let metadata: Value = serde_json::from_str(
        first["contracts"]["C.sol"]["C"]["metadata"]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    let mut settings = metadata["settings"].clone();
    assert!(settings["llvmVersion"].is_string());
    // Source verifiers remove this key, since solc rejects it too.
    settings
        .as_object_mut()
        .unwrap()
        .remove("compilationTarget");
    assert_eq!(compile(&settings, ""), first);
    settings["llvmVersion"] = "1.0.0".into();
    assert_first_diagnostic(&compile(&settings, ""), "error", "`llvmVersion` is 1.0.0");
}
