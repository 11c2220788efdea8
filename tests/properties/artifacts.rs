//! The outputs that a snapshot in `outputs/` cannot show: those of older releases, and those of a
//! whole compilation.

use ferrosol::{Options, Release};
use serde_json::{Value, json};

use crate::{compile, request, to_json, try_compile};

fn compile_as(release: Release, source: &str, outputs: &[&str]) -> Value {
    let mut request = request("Solidity", source, json!({}), &[]);
    request["settings"]["outputSelection"] = json!({ "*": { "*": outputs, "": outputs } });
    let output = try_compile(
        &request,
        Options {
            release,
            ..Options::default()
        },
    );
    assert!(!output.has_errors(), "{:?}", output.errors);
    to_json(&output)
}

fn ast(minor: u8, source: &str) -> Value {
    compile_as(Release(minor), source, &["ast"])["sources"]["main"]["ast"].take()
}

#[test]
fn a_member_of_the_ast_appears_with_its_release() {
    let source = "contract C {
        event E();
        mapping(address => bool) seen;
        modifier m() { _; }
        function f() internal m { for (;;) { assembly { pop('a') } } }
    }";
    for (member, minor) in [
        ("nameLocation", 2),
        ("modifierInvocation", 3),
        ("usedErrors", 4),
        ("hexValue", 5),
        ("canonicalName", 9),
        ("eventSelector", 13),
        ("nameLocations", 16),
        ("keyName", 18),
        ("usedEvents", 20),
        ("nativeSrc", 21),
        ("isSimpleCounterLoop", 22),
    ] {
        let quoted = format!("\"{member}\"");
        let appears = |minor| ast(minor, source).to_string().contains(&quoted);
        assert!(appears(minor) && !appears(minor - 1), "{member}");
    }
}

#[test]
fn bases_are_dependencies_before_0_8_4() {
    let source = "contract B {} contract C is B {}";
    let dependencies = |minor| ast(minor, source)["nodes"][1]["contractDependencies"].take();
    assert_eq!(dependencies(3), json!([1]));
    assert_eq!(dependencies(4), json!([]));
}

#[test]
fn the_call_of_an_error_has_no_result_before_0_8_26() {
    let source = "error E(); function f() pure { revert E(); }";
    let call_type = |minor| {
        let statement = &ast(minor, source)["nodes"][1]["body"]["statements"][0];
        statement["errorCall"]["typeDescriptions"]["typeString"].clone()
    };
    assert_eq!(call_type(25), "tuple()");
    assert_eq!(call_type(26), "error");
}

#[test]
fn devdoc_has_inherited_events_from_0_8_18() {
    let source = "contract B { /** @dev Text*/ event E(); } contract C is B {}";
    let events = |minor| {
        let output = compile_as(Release(minor), source, &["devdoc"]);
        output["contracts"]["main"]["C"]["devdoc"]["events"].clone()
    };
    assert_eq!(events(17), Value::Null);
    assert_eq!(events(18), json!({ "E()": { "details": "Text" } }));
}

/// The ethdebug type and the pointer template for a state variable of the type `name`.
struct Described {
    ty: Value,
    template: Value,
}

fn describe(name: &str) -> Described {
    let source = format!(
        "contract C {{ {name} x; }}
        enum Side {{ Buy, Sell }}
        type Price is int64;
        struct Pair {{ bool first; uint8 second; }}"
    );
    let outputs = ["evm.deployedBytecode.ethdebug", "ethdebug.resources"];
    let settings = json!({ "experimental": true });
    let output = compile(&request("Solidity", &source, settings, &outputs));
    let program = &output["contracts"]["main"]["C"]["evm"]["deployedBytecode"]["ethdebug"];
    let key = program["context"]["variables"][0]["type"]["id"]
        .as_str()
        .unwrap();
    let resources = &output["ethdebug"]["resources"];
    Described {
        ty: resources["types"][key].clone(),
        template: resources["pointers"][format!("storage-{key}")].clone(),
    }
}

fn type_reference(key: &str) -> Value {
    json!({ "type": { "id": key } })
}

#[test]
fn ethdebug_describes_each_kind_of_type() {
    let boolean = type_reference("t_bool");
    for (name, member, expected) in [
        ("bool", "/kind", json!("bool")),
        ("address payable", "/payable", json!(true)),
        ("int16", "", json!({ "kind": "int", "bits": 16 })),
        ("ufixed16x2", "/places", json!(2)),
        ("bytes4", "", json!({ "kind": "bytes", "size": 4 })),
        ("bytes", "", json!({ "kind": "bytes" })),
        ("string", "", json!({ "kind": "string" })),
        ("C", "/definition/name", json!("C")),
        ("Side", "/values", json!(["Buy", "Sell"])),
        ("Price", "/contains", type_reference("t_int64")),
        ("bool[3]", "/count", json!("0x03")),
        ("Pair", "/contains/1/name", json!("second")),
        ("mapping(int8 => bool)", "/contains/value", boolean.clone()),
        ("function(bool) external", "/external", json!(true)),
        (
            "function(bool)",
            "/contains/parameters/type/contains/0",
            boolean,
        ),
    ] {
        assert_eq!(describe(name).ty.pointer(member), Some(&expected), "{name}");
    }
}

#[test]
fn ethdebug_templates_follow_the_storage_layout() {
    let slot = json!({ "~wordsized": "slot" });
    let padded_key = json!([{ "~wordsized": "key" }, slot]);
    for (name, member, expected) in [
        ("uint16", "/for/offset/~difference", json!([30, "offset"])),
        ("Pair", "/for/group/1/offset", json!(30)),
        ("mapping(int8 => bool)", "/expect", json!(["slot", "key"])),
        ("mapping(int8 => bool)", "/for/slot/~keccak256", padded_key),
        (
            "mapping(string => bool)",
            "/for/slot/~keccak256/0",
            json!("key"),
        ),
        (
            "uint64[9]",
            "/for/list/is/slot/~sum/1/~product/0/~quotient",
            json!(["index", 4]),
        ),
        ("bool[]", "/for/group/1/list/count/~read", json!("length")),
        ("string", "/for/group/1/then/slot/~keccak256", json!([slot])),
        ("string", "/for/group/1/else/slot", json!("slot")),
    ] {
        // In a JSON pointer, a tilde is written `~0`.
        let path = member.replace('~', "~0");
        assert_eq!(
            describe(name).template.pointer(&path),
            Some(&expected),
            "{name}"
        );
    }
}
