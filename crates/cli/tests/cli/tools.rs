//! `gas`, `profile` and `tune`.

use serde_json::{Value, json};

use crate::{Folder, assert_contains};

fn project() -> Folder {
    let functions: String = (0..12)
        .map(|n| {
            format!("function f{n}(uint x) external pure returns (uint) {{ return x ^ {n}; }}\n")
        })
        .collect();
    Folder::with(&[
        ("remappings.txt", "math/=vendor/\n"),
        (
            "vendor/Sum.sol",
            "function sum(uint[] calldata a) pure returns (uint s) {\n  \
             for (uint i; i < a.length; ++i)\n    s += a[i];\n}",
        ),
        (
            "src/C.sol",
            &format!(
                "import 'math/Sum.sol';\ncontract C {{\n{functions}\
                 function total(uint[] calldata a, string calldata) external pure returns (uint) \
                 {{ return sum(a); }} }}"
            ),
        ),
        (
            "calls.json",
            r#"[
                { "deploy": "C" },
                { "to": "C", "function": "f7", "args": [1], "repeat": 50 },
                { "to": "C", "function": "total", "args": [[1, "0x2"], "text"] }
            ]"#,
        ),
    ])
}

/// The formulas of `C`. Each flag starts with a space.
fn formulas(folder: &Folder, flags: &str) -> Value {
    folder.json(&format!("gas src --json{flags}"))["src/C.sol"]["C"].take()
}

#[test]
fn gas_has_formulas_sizes_and_lines() {
    let text = project().ok("gas src --lines");
    assert_contains(&text, "% of the limit of 24576");
    assert!(
        text.lines().any(|line| line.contains("·a.length")
            && line.contains("s += a[i];")
            && line.ends_with("vendor/Sum.sol:5")),
        "{text}"
    );
}

#[test]
fn gas_selects_functions_and_takes_values() {
    let folder = project();
    let text = folder.ok("gas src --function total --function f1(uint256) --with a.length=10");
    assert!(
        text.contains("f1(uint256)") && !text.contains("f10") && !text.contains("constructor"),
        "{text}"
    );

    let total =
        |flags: &str| formulas(&folder, flags)["external"]["total(uint256[],string)"].take();
    let formula = total("");
    let [fixed, each] = [0, 1].map(|term| formula["gas"][term]["coefficient"].as_f64().unwrap());
    assert!(
        text.contains(&format!("= {}\n", fixed + 10.0 * each)),
        "{text}"
    );
    assert_eq!(
        total(" --with a.length=10 --with *=3")["value"],
        fixed + 10.0 * each
    );
    assert_eq!(
        total(" --with a*=3 --with *=10")["value"],
        fixed + 3.0 * each
    );

    // With a value for each symbol, the cost of a line is a number too.
    let lines = folder.ok("gas src --function total --lines --with *=10");
    let in_loop = lines
        .lines()
        .find(|line| line.contains("s += a[i];"))
        .unwrap();
    let cost = in_loop.split_whitespace().next().unwrap();
    assert!(
        cost.parse::<u64>().unwrap() > 100 && !in_loop.contains('·'),
        "{lines}"
    );

    folder.assert_fails("gas src --function f", "there is no function `f`");
    folder.assert_fails("gas src --with b.length=1", "no formula has `b.length`");
    folder.assert_fails(
        "gas src --function f1 --with a.length=1",
        "no formula has `a.length`",
    );
    folder.assert_fails(
        "gas src --with a.length=1 --with a.length=2",
        "is given two values",
    );
    folder.assert_fails("gas src --with a.length=-1", "whole number");
}

#[test]
fn gas_shortens_signatures_and_leaves_out_empty_libraries() {
    let source = "library Inner { function f() internal {} }
        library Outer { function f() external {} }
        contract C {
            struct S { uint a; uint b; uint c; uint d; uint e; }
            function alone(uint, uint, uint, uint, uint) external {}
            function twin(S calldata, uint n, uint m) external {
                for (uint i; i < n; ++i) for (uint j; j < m; ++j) gasleft();
            }
            function twin(S calldata, bool) external {}
        }";
    let text = Folder::with(&[("C.sol", source)]).ok("gas C.sol --with n=2");
    for part in [
        "C.sol:Outer",
        "alone(…)",
        "twin((…),uint256,uint256)",
        "twin((…),bool)",
        "needs a value for m",
    ] {
        assert_contains(&text, part);
    }
    assert!(!text.contains("Inner"), "{text}");
}

#[test]
fn a_profile_makes_its_calls_cheaper_within_its_budget_of_bytes() {
    let folder = project();
    assert_contains(
        &folder.ok("profile src --calls calls.json"),
        "src/C.sol:C: 51 calls of 2 functions",
    );
    let without = formulas(&folder, "");
    let with = formulas(&folder, " --profile profile.json");
    let gas = |formulas: &Value| {
        formulas["external"]["f7(uint256)"]["gas"][0]["coefficient"]
            .as_f64()
            .unwrap()
    };
    let size = |formulas: &Value| formulas["size"].as_u64().unwrap();
    assert!(gas(&with) < gas(&without), "{with} {without}");
    assert!(size(&with) <= size(&without) * 11 / 10);
    let no_growth = formulas(&folder, " --profile profile.json --profile-growth 0");
    assert!(gas(&no_growth) < gas(&without) && size(&no_growth) <= size(&without));

    let build = "--optimize --bin --metadata math/=vendor/ src/C.sol";
    let profiled = folder.ok(&format!("{build} --profile profile.json"));
    assert!(profiled.contains("\"counts\":[[") && !folder.ok(build).contains("\"profile\""));
    assert_eq!(
        folder.ok(&format!("{build} --profile profile.json --jobs 1")),
        profiled
    );
}

#[test]
fn a_stale_profile_is_reported_and_ignored() {
    let folder = project();
    folder.ok("profile src --calls calls.json");
    folder.write("vendor/Sum.sol", &(folder.read("vendor/Sum.sol") + "\n"));
    assert!(
        folder
            .run("gas src --profile profile.json")
            .err
            .contains("`vendor/Sum.sol` has changed")
    );
    assert_eq!(
        formulas(&folder, " --profile profile.json"),
        formulas(&folder, "")
    );
    folder.write(
        "profile.json",
        &folder
            .read("profile.json")
            .replace("\"version\":1", "\"version\":2"),
    );
    folder.assert_fails("gas src --profile profile.json", "reads version 1");
}

#[test]
fn a_bad_call_is_named() {
    let folder = project();
    for (mut call, message) in [
        (
            json!({ "function": "f1", "args": [-1, 2] }),
            "1 values are needed",
        ),
        (json!({ "function": "g" }), "0 functions `g`"),
    ] {
        call["to"] = "C".into();
        folder.write("calls.json", &json!([{ "deploy": "C" }, call]).to_string());
        let run = folder.run("profile src --calls calls.json");
        for text in ["entry 2", message] {
            run.fails_with(text);
        }
    }
}

#[test]
fn tuning_is_never_worse_and_its_settings_give_the_reported_size() {
    let folder = project();
    for (flags, must_improve) in [
        ("", false),
        (" --no-optimize", true),
        (" --range a.length=500..900", false),
    ] {
        let report = folder.json(&format!("tune src --json{flags}"))["src/C.sol:C"].take();
        let given = report["given"]["total"].as_f64().unwrap();
        let tuned = report["tuned"]["total"].as_f64().unwrap();
        assert!(
            tuned < given || (tuned == given && !must_improve),
            "{report}"
        );

        let mut tuned_flags = format!(" --optimize-runs {}", report["optimizer"]["runs"]);
        if let Some(passes) = report["optimizer"]["passes"].as_array() {
            let names: Vec<&str> = passes.iter().map(|pass| pass.as_str().unwrap()).collect();
            tuned_flags += &format!(" --passes {}", names.join(","));
        }
        assert_eq!(
            formulas(&folder, &tuned_flags)["size"],
            report["tuned"]["bytes"]
        );
    }
    folder.assert_fails(
        "tune src --range b.length=1..2",
        "no formula has `b.length`",
    );
    folder.assert_fails(
        "tune src --range a.length=2..1",
        "the lower end comes first",
    );
    folder.assert_fails("tune vendor", "no contract");
}
