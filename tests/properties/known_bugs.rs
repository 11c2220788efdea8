//! The page of known bugs agrees with its machine-readable form.

use serde_json::Value;

const PAGE: &str = include_str!("../../docs/known-bugs.md");
const DATA: &str = include_str!("../../docs/known-bugs.json");

#[test]
fn the_page_and_the_data_agree() {
    let bugs: Vec<Value> = serde_json::from_str(DATA).unwrap();
    let sections: Vec<&str> = PAGE.split("\n## ").skip(1).collect();
    assert!(!bugs.is_empty());
    assert_eq!(sections.len(), bugs.len());
    for (section, bug) in sections.into_iter().zip(bugs) {
        let [name, summary, trigger, settings, first, last] =
            ["name", "summary", "trigger", "settings", "first", "last"]
                .map(|key| bug[key].as_str().unwrap());
        let expected = format!(
            "{name}\n\n{summary}\n\n\
             - Trigger: {trigger}\n- Settings: {settings}\n- Versions: {first} to {last}\n"
        );
        assert_eq!(section, expected);
        assert_ne!(
            last,
            env!("CARGO_PKG_VERSION"),
            "{name} is listed as a bug of this version"
        );
    }
}
