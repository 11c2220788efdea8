//! The data in the explorer's page. `tools/explorer.js` tests the page itself in a browser.

use serde_json::Value;

use crate::Folder;

struct Page {
    html: String,
    data: Value,
    drawings: Value,
}

impl Page {
    /// Writes and parses the page for the contract `C`. Each flag starts with a space.
    fn of(source: &str, flags: &str) -> Page {
        let folder = Folder::with(&[("C.sol", source)]);
        folder.ok(&format!("explain C.sol --contract C -o page.html{flags}"));
        let html = folder.read("page.html");
        let element = html
            .split("<script type=\"application/json\">")
            .nth(2)
            .unwrap();
        let (data, drawings) =
            serde_json::from_str(element.split_once("</script>").unwrap().0).unwrap();
        Page {
            html,
            data,
            drawings,
        }
    }

    fn names(&self, table: &str) -> Vec<&str> {
        items(&self.data[table])
            .iter()
            .map(|item| text(&item["name"]))
            .collect()
    }

    /// The optimized functions that a call can reach, starting with the one that the page shows.
    fn reached(&self, entry: &str) -> Vec<&str> {
        let names = self.names("functions");
        items(&self.data["entryPoints"][entry]["functions"])
            .iter()
            .map(|id| names[index(id)])
            .collect()
    }

    /// The optimizer's decisions on a topic, each as `function: code: text`.
    fn decisions(&self, topic: &str) -> Vec<String> {
        let names = self.names("histories");
        let describe = |decision: &Value| {
            format!(
                "{}: {}: {}",
                names[index(&decision["history"])],
                text(&decision["code"]),
                text(&decision["text"])
            )
        };
        items(&self.data["decisions"])
            .iter()
            .filter(|decision| decision["topic"] == topic)
            .map(describe)
            .collect()
    }

    fn drawing(&self, function: &str) -> &Value {
        let names = self.names("functions");
        let position = names.iter().position(|&name| name == function);
        &self.drawings[position.unwrap()]
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[test]
fn source_text_cannot_leave_the_data() {
    let page = Page::of(
        "// </script><!-- <img src=x>\ncontract C { uint public x; }",
        "",
    );
    assert!(text(&page.data["files"][0]["text"]).contains("</script><!-- <img src=x>"));
    assert_eq!(page.html.matches("</script>").count(), 3);
    assert!(!page.html.contains("<img") && !page.html.contains("<!--"));
}

const OVERLOADS: &str = "
library L {
    /// @custom:inline never
    function swap(uint a) internal pure returns (uint) { return a * 3; }
    /// @custom:inline never
    function swap(uint a, uint b) internal pure returns (uint) { return a / b; }
}
contract C {
    uint public total;
    function swap(uint a) external pure returns (uint) { return L.swap(a); }
    function other(uint a, uint b) external pure returns (uint) { return L.swap(a, b); }
    receive() external payable { total += msg.value; }
    fallback() external { total = 7; }
}";

#[test]
fn functions_have_their_true_names() {
    for flags in ["", " --no-optimize"] {
        let page = Page::of(OVERLOADS, flags);
        let declared = page.names("declared");
        assert_eq!(
            declared,
            [
                "L.swap",
                "L.swap",
                "C.total",
                "C.swap",
                "C.other",
                "C.receive",
                "C.fallback"
            ]
        );
        let functions = page.names("functions");
        for name in ["dispatcher", "external.swap", "L.swap", "L.swap.2"] {
            assert!(
                functions.contains(&name),
                "{name} is not among {functions:?}"
            );
        }
    }
}

#[test]
fn overloads_have_separate_histories() {
    let page = Page::of(OVERLOADS, "");
    let mut operations = Vec::new();
    for history in items(&page.data["histories"]) {
        if !text(&history["name"]).starts_with("L.swap") {
            continue;
        }
        let changes = history["changes"].to_string();
        operations.push((
            index(&history["place"][1]),
            changes.contains("checked_mul"),
            changes.contains("panic12"),
        ));
    }
    operations.sort_unstable();
    assert_eq!(operations, [(6, true, false), (8, false, true)]);
}

#[test]
fn a_call_leads_to_its_own_functions() {
    let page = Page::of(OVERLOADS, "");
    let reached = page.reached("swap(uint256)");
    assert_eq!(reached[0], "external.swap");
    assert_eq!(
        reached
            .iter()
            .filter(|name| name.starts_with("L.swap"))
            .count(),
        1
    );
    assert!(!reached.contains(&"external.other"));
    assert_eq!(page.reached("receive"), ["dispatcher"]);

    let page = Page::of(OVERLOADS, " --no-optimize");
    for (entry, body) in [
        ("swap(uint256)", "C.swap"),
        ("receive", "C.receive"),
        ("fallback", "C.fallback"),
    ] {
        assert_eq!(page.reached(entry)[0], body);
    }
}

#[test]
fn calls_to_identical_functions_do_not_lead_to_the_dispatcher() {
    let square = |name: &str| {
        format!("function {name}(uint x) external pure returns (uint) {{ return x * x; }}")
    };
    let page = Page::of(
        &format!("contract C {{ {} {} }}", square("a"), square("b")),
        "",
    );
    for entry in ["a(uint256)", "b(uint256)"] {
        assert!(
            page.reached(entry)[0].starts_with("external."),
            "{:?}",
            page.reached(entry)
        );
    }
}

#[test]
fn a_removed_check_is_named_with_its_code_and_its_copy() {
    let page = Page::of(
        "contract C {
            /// @custom:inline always
            function next(uint x) internal pure returns (uint) { return x + 1; }
            function small(uint8 x) external pure returns (uint) { return next(x); }
            function large(uint x) external pure returns (uint) { return next(x); }
            function fails(uint x) external pure returns (uint) {
                uint zero;
                return 1 / zero + x * x;
            }
        }",
        "",
    );
    let mut checks = page.decisions("checks");
    checks.retain(|decision| decision.contains("overflow") || decision.contains("division"));
    assert_eq!(
        checks,
        ["C.small: x + 1: The check for overflow of an addition is removed: it cannot fail here."]
    );
}

#[test]
fn each_call_has_one_true_decision_on_inlining() {
    let page = Page::of(
        "contract C {
            mapping(uint => uint) held;
            function take(uint key) private { require(held[key] > 0); held[key] -= 1; }
            function down(uint n) private returns (uint) {
                held[n] = 1;
                return n == 0 ? 0 : 1 + down(n - 1);
            }
            function a(uint key) external { take(key); }
            function b(uint key) external { take(key + 1); }
            function c(uint n) external { down(n); }
        }",
        " --optimize-runs 100000",
    );
    let decisions = page.decisions("inlining");
    let of_take: Vec<&String> = decisions
        .iter()
        .filter(|decision| decision.contains("`C.take`"))
        .collect();
    assert_eq!(of_take.len(), 2, "{decisions:#?}");
    assert!(of_take[0].contains("is inlined: a copy "), "{decisions:#?}");
    assert!(
        of_take[1].contains("is inlined: no other call to it is left"),
        "{decisions:#?}"
    );
    assert!(
        decisions
            .contains(&"C.down: down(n - 1): `C.down` is not inlined: it is recursive.".to_owned())
    );
}

/// A loop around a chain of `else if`, whose branches all join at its end.
fn else_if_chain(count: usize) -> String {
    let arms: Vec<String> = (0..count)
        .map(|n| format!("if (held[{n}] == x) held[x] = {n};"))
        .collect();
    format!(
        "contract C {{ mapping(uint => uint) held;
            function f(uint x) external {{ while (held[x] > 0) {{ {} }} }}
        }}",
        arms.join(" else ")
    )
}

#[test]
fn blocks_do_not_overlap_and_branches_are_labelled() {
    let page = Page::of(&else_if_chain(6), "");
    let drawing = page.drawing("external.f");
    let boxes = items(&drawing["boxes"]);
    assert!(boxes.len() > 12);
    let number = |value: &Value| value.as_f64().unwrap();
    for (position, a) in boxes.iter().enumerate() {
        for b in &boxes[..position] {
            let is_apart = |axis: usize| {
                let distance = (number(&a["centre"][axis]) - number(&b["centre"][axis])).abs();
                2.0 * distance > number(&a["size"][axis]) + number(&b["size"][axis])
            };
            assert!(is_apart(0) || is_apart(1), "{a} overlaps {b}");
        }
    }
    let labels = items(&drawing["arrows"])
        .iter()
        .filter_map(|arrow| arrow["label"]["lines"][0].as_str());
    let count = |end: &str| labels.clone().filter(|label| label.ends_with(end)).count();
    assert_eq!([count("!= 0"), count("== 0")], [7, 7]);
    assert!(count("loop") > 0);
}

#[test]
fn a_graph_past_the_limit_is_replaced_by_a_message() {
    let page = Page::of(&else_if_chain(120), "");
    assert!(text(&page.drawing("external.f")["refusal"]).contains("the limit is 4000"));
    assert!(page.drawing("dispatcher")["boxes"].is_array());
}
