//! The table of `--lines`: each source line's cost, text and place.

use std::io::Write;

use anyhow::Result;
use ferrosol::{Input, LineCost};

/// A cost is broken between its terms to fit this many columns. A longer term widens the column.
const COST_WIDTH: usize = 24;

/// At most this many characters of a source line are shown.
const MAX_SOURCE_WIDTH: usize = 60;

/// Prints the lines of one formula. `show` gives the text of a line's cost.
pub(super) fn print(
    lines: &[LineCost],
    show: impl Fn(&LineCost) -> String,
    input: &Input,
    out: &mut dyn Write,
) -> Result<()> {
    let costs: Vec<Vec<String>> = lines.iter().map(|line| break_sum(&show(line))).collect();
    let widths = costs.iter().flatten().map(|row| row.chars().count());
    let width = widths.fold(COST_WIDTH, usize::max);

    let mut costs = costs.iter();
    for in_file in lines.chunk_by(|a, b| a.place.file == b.place.file) {
        let source = input.sources.get(&in_file[0].place.file);
        let content = source.and_then(|source| source.content.as_deref());
        let source_lines: Vec<&str> = content.unwrap_or_default().lines().collect();
        for (LineCost { place, .. }, rows) in in_file.iter().zip(&mut costs) {
            let text = source_lines.get(place.line - 1).unwrap_or(&"").trim();
            let printable = text.chars().filter(|character| !character.is_control());
            let excerpt: String = printable.take(MAX_SOURCE_WIDTH).collect();
            let first = &rows[0];
            writeln!(
                out,
                "      {first:>width$}  {excerpt:MAX_SOURCE_WIDTH$}  {place}"
            )?;
            for row in &rows[1..] {
                writeln!(out, "      {row:>width$}")?;
            }
        }
    }
    Ok(())
}

/// Breaks a sum into at least one row. Each further row starts with a `+`.
fn break_sum(sum: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for term in sum.split(" + ") {
        let next = format!(" + {term}");
        match rows.last_mut() {
            None => rows.push(term.to_owned()),
            Some(row) if row.chars().chain(next.chars()).count() <= COST_WIDTH => *row += &next,
            Some(_) => rows.push(format!("+ {term}")),
        }
    }
    rows
}
