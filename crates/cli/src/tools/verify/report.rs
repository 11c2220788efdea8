//! Writes the result of a verification as text.

use std::io::{Result, Write};

use ferrosol_verify::{
    CodeKind, Compiler, Difference, Match, NamedValue, Report, SourceLine, Verdict,
};

/// A longer line of source is cut.
const SHOWN_CHARACTERS: usize = 120;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    if let Some(matched) = &report.matched {
        write_verdict(report.verdict, matched, out)?;
        write_values(matched, out)?;
    } else if let Some(difference) = &report.difference {
        write_difference(difference, out)?;
    }
    match &report.built_by {
        Some(compiler) if report.verdict == Verdict::OtherCompiler => write_needed(compiler, out),
        Some(compiler) => writeln!(out, "The code says that it was built by {compiler}."),
        None => Ok(()),
    }
}

fn write_verdict(verdict: Verdict, matched: &Match, out: &mut dyn Write) -> Result<()> {
    let piece = format!("the {} of {}", matched.code, matched.contract);
    if let Some(line) = &matched.reads_metadata {
        writeln!(out, "No match: this is {piece} with other metadata.")?;
        writeln!(
            out,
            "It can behave differently, because this line may depend on the metadata:"
        )?;
        write_line(line, out)?;
    } else if verdict == Verdict::Unconfirmed {
        writeln!(out, "No match: this is {piece}, after 32 other bytes.")?;
        writeln!(
            out,
            "They are a salt if the transaction went to a CREATE2 deployer, and otherwise code.\n\
             Check its receiver, and then give the code without them."
        )?;
    } else if verdict == Verdict::Partial {
        writeln!(out, "Match apart from metadata: this is {piece}.")?;
        writeln!(
            out,
            "Comments, names, paths or settings may differ from those that were built."
        )?;
    } else {
        writeln!(out, "Full match: this is {piece}.")?;
        if !matched.has_metadata_hash {
            writeln!(
                out,
                "It has no hash of its metadata, so comments and names may differ."
            )?;
        }
    }
    if !matched.also_matches.is_empty() {
        writeln!(
            out,
            "The same holds for {}.",
            matched.also_matches.join(", ")
        )?;
    }
    Ok(())
}

/// Writes what the deployment has supplied, which no comparison can check.
fn write_values(matched: &Match, out: &mut dyn Write) -> Result<()> {
    if let Some(salt) = &matched.salt {
        writeln!(
            out,
            "Salt for a CREATE2 deployer, before the code:\n  {salt}"
        )?;
    }
    write_list("Immutables", &matched.immutables, out)?;
    write_list(
        "Libraries, each to be verified separately",
        &matched.libraries,
        out,
    )?;
    write_list("Constructor arguments", &matched.constructor_arguments, out)?;
    if let Some(data) = &matched.appended_data {
        writeln!(out, "Data of `code` variables:\n  {data}")?;
    }
    if matched.code == CodeKind::Runtime && !matched.immutables.is_empty() {
        writeln!(
            out,
            "To check how the immutables were set, verify the creation code too."
        )?;
    }
    Ok(())
}

fn write_list(title: &str, values: &[NamedValue], out: &mut dyn Write) -> Result<()> {
    if !values.is_empty() {
        writeln!(out, "{title}:")?;
    }
    for NamedValue { name, value } in values {
        writeln!(out, "  {name} = {value}")?;
    }
    Ok(())
}

fn write_difference(difference: &Difference, out: &mut dyn Write) -> Result<()> {
    let Difference {
        contract,
        code,
        offset,
        reason,
        ..
    } = difference;
    writeln!(out, "No match. The closest is the {code} of {contract}.")?;
    writeln!(
        out,
        "The first difference is at byte {offset} ({offset:#x}): {reason}."
    )?;
    for (side, listing) in [
        ("built:", &difference.built),
        ("deployed:", &difference.deployed),
    ] {
        let listing = if listing.is_empty() {
            "(the end)"
        } else {
            listing
        };
        writeln!(out, "  {side:9} {listing}")?;
    }
    match &difference.source {
        Some(line) => write_line(line, out),
        None => Ok(()),
    }
}

/// The sources may be a stranger's, so their control characters do not reach the terminal.
fn write_line(line: &SourceLine, out: &mut dyn Write) -> Result<()> {
    let text: String = line.text.chars().take(SHOWN_CHARACTERS).collect();
    let shown = format!("{}:{}: {text}", line.file, line.line);
    writeln!(out, "  {}", shown.replace(char::is_control, " "))
}

fn write_needed(compiler: &Compiler, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "No match: the code was built by {compiler}.")?;
    match compiler {
        Compiler::Ferrosol { version, .. } => writeln!(
            out,
            "Only ferrosol {} gives the same bytes, and this is {}.",
            version.escape_debug(),
            env!("CARGO_PKG_VERSION")
        ),
        Compiler::Solc { .. } => {
            writeln!(
                out,
                "ferrosol never gives solc's bytes. Verify it with solc."
            )
        }
    }
}
