//! `cargo xtask chart`: draws the table of projects in `docs/figures.md` as bars, into
//! `docs/figures.svg`.
//!
//! The table is the one place where the figures stand, so the chart is drawn from it.

use anyhow::{Context, Result};

use crate::{process, workspace};

/// One colour for each column that is drawn. The column of names comes before them.
const COLOURS: [&str; 3] = ["#c2571a", "#2f6f9f", "#4a8a4f"];
const LABEL_WIDTH: usize = 150;
/// The length of a bar for the ratio 1.
const PANEL_WIDTH: usize = 170;
const PANEL_GAP: usize = 50;
const ROW_HEIGHT: usize = 22;
const HEADER_HEIGHT: usize = 34;

pub(crate) fn run() -> Result<()> {
    let page = process::read(&workspace::path("docs/figures.md"))?;
    let table = project_table(&page);
    let (titles, rows) = table.split_first().context("the page has no table")?;
    process::write(&workspace::path("docs/figures.svg"), &draw(titles, rows)?)
}

/// The cells of each row, as text for XML.
fn project_table(page: &str) -> Vec<Vec<String>> {
    let escape = |cell: &str| cell.trim().replace('&', "&amp;").replace('<', "&lt;");
    page.lines()
        .skip_while(|line| !line.starts_with("| Against solar |"))
        .take_while(|line| line.starts_with('|'))
        .filter(|line| !line.contains("---"))
        .map(|line| line.trim_matches('|').split('|').map(escape).collect())
        .collect()
}

fn draw(titles: &[String], rows: &[Vec<String>]) -> Result<String> {
    let width = LABEL_WIDTH + COLOURS.len() * (PANEL_WIDTH + PANEL_GAP);
    let height = HEADER_HEIGHT + ROW_HEIGHT * (rows.len() + 1);
    let size = format!(r#"width="{width}" height="{height}""#);
    let font = r#"font-family="sans-serif" font-size="12""#;
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>"#),
        format!(r#"<rect {size} fill="white"/>"#),
    ];
    let top_of = |row: usize| HEADER_HEIGHT + ROW_HEIGHT * row;
    for (index, row) in rows.iter().enumerate() {
        parts.push(text(8, top_of(index) + 13, "", &row[0]));
    }

    for (panel, colour) in COLOURS.iter().enumerate() {
        let left = LABEL_WIDTH + panel * (PANEL_WIDTH + PANEL_GAP);
        let right = left + PANEL_WIDTH;
        parts.push(text(left, 20, r#" font-weight="bold""#, &titles[panel + 1]));

        // A dashed line marks the peer, whose ratio is 1.
        let line = format!("M{right} {}V{}", HEADER_HEIGHT - 4, height - ROW_HEIGHT);
        parts.push(format!(
            r##"<path d="{line}" stroke="#999" stroke-dasharray="3"/>"##
        ));
        parts.push(text(
            right,
            height - 8,
            r##" text-anchor="middle" fill="#666""##,
            "solar",
        ));

        for (index, row) in rows.iter().enumerate() {
            let cell = &row[panel + 1];
            if cell.is_empty() {
                continue;
            }
            let length = (PANEL_WIDTH as f64 * cell.parse::<f64>()?).round() as usize;
            let top = top_of(index);
            parts.push(format!(
                r#"<rect x="{left}" y="{top}" width="{length}" height="17" fill="{colour}"/>"#
            ));
            parts.push(text(right.max(left + length) + 5, top + 13, "", cell));
        }
    }
    Ok(parts.join("\n") + "\n</svg>\n")
}

fn text(x: usize, y: usize, attributes: &str, content: &str) -> String {
    format!(r#"<text x="{x}" y="{y}"{attributes}>{content}</text>"#)
}
