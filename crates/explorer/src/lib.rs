//! The explorer: a single HTML page that embeds its style, script and data.
//!
//! It is made from the compiler's output `explanation`. The page's first data element lists the
//! contracts, and each further one holds a contract's explanation and the drawings of its
//! functions.

mod graph;

use serde_json::value::RawValue;

const MARKUP: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/style.css");

/// The page's only script. A Content-Security-Policy can admit it by its hash.
// The files share one scope. All but the last only declare things.
pub const SCRIPT: &str = concat!(
    include_str!("../page/data.js"),
    include_str!("../page/costs.js"),
    include_str!("../page/view.js"),
    include_str!("../page/address.js"),
    include_str!("../page/dom.js"),
    include_str!("../page/list.js"),
    include_str!("../page/panes.js"),
    include_str!("../page/tables.js"),
    include_str!("../page/passes.js"),
    include_str!("../page/graph.js"),
    include_str!("../page/main.js"),
);

/// An explorer to which contracts are being added.
#[derive(Debug, Default)]
pub struct ExplorerPage {
    names: Vec<String>,
    elements: String,
    layouts: graph::Layouts,
}

impl ExplorerPage {
    /// Adds a contract. The explanation of an interface or an abstract contract is `null`, and
    /// such a contract is left out. It is an error if the JSON is not an explanation.
    pub fn add(&mut self, name: String, explanation: &RawValue) -> serde_json::Result<()> {
        let graphs: Option<graph::ContractGraphs> = serde_json::from_str(explanation.get())?;
        if let Some(graphs) = graphs {
            let drawings = graphs.draw_all(&mut self.layouts);
            let content = serde_json::to_string(&(explanation, drawings))?;
            self.elements += &data_element(&content);
            self.names.push(name);
        }
        Ok(())
    }

    /// The text of the page, or `None` if no contract has code.
    pub fn into_html(self) -> Option<String> {
        if self.names.is_empty() {
            return None;
        }
        let names = data_element(&serde_json::Value::from(self.names).to_string());
        let elements = self.elements;
        Some(format!(
            "{MARKUP}<style>{STYLE}</style>\n{names}{elements}<script>{SCRIPT}</script>\n"
        ))
    }
}

/// Embeds JSON in the page.
fn data_element(json: &str) -> String {
    // In JSON, `<` occurs only within strings, where it can be escaped. Without it, no source text
    // can end the element or start an HTML comment.
    format!(
        "<script type=\"application/json\">{}</script>\n",
        json.replace('<', "\\u003c")
    )
}
