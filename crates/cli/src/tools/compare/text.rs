//! Prints the verdicts for a reader.

use std::io::Write;

use anyhow::Result;
use ferrosol_compare::Divergence;

use super::report::{ContractReport, FunctionReport, Report, Status, Verdict};

/// The least width of the columns that hold sizes and gas.
const MIN_COLUMN_WIDTH: usize = 7;
/// The most lines that are named for the branches that no call has reached in a function.
const MAX_MISSED_LINES: usize = 4;

/// Prints the verdict on each function, and then what the second build saves.
pub(super) fn print_contract(contract: &ContractReport, out: &mut dyn Write) -> Result<()> {
    let [first, second] = [0, 1].map(|index| &contract.builds[index].name);
    writeln!(out, "\n{}: {second} against {first}", contract.name)?;
    for function in &contract.functions {
        write!(out, "  {}: ", function.signature)?;
        match &function.difference {
            Some(divergence) => print_divergence(divergence, [first, second], out)?,
            None => print_verdict(function, out)?,
        }
    }
    if !contract.differs() {
        print_savings(contract, out)?;
    }
    Ok(())
}

fn print_verdict(function: &FunctionReport, out: &mut dyn Write) -> Result<()> {
    write!(out, "{}", name_of(function.verdict))?;
    if let Some(bounds) = &function.bounds {
        write!(out, " ({bounds})")?;
    }
    let mut details = Vec::new();
    if function.verdict == Verdict::Tested {
        match &function.branches {
            Some(branches) if branches.total == 0 => write!(out, " (it has no branches)")?,
            Some(branches) => {
                write!(
                    out,
                    " ({} of {} branches)",
                    branches.reached, branches.total
                )?;
                let lines: Vec<&str> = branches.missed_at.iter().map(String::as_str).collect();
                if !lines.is_empty() {
                    details.push(format!("missed at {}", abbreviate(&lines)));
                }
            }
            None => write!(out, " (its branches could not be counted)")?,
        }
    }
    if matches!(function.verdict, Verdict::Tested | Verdict::NotReached)
        && function.incomparable_calls > 0
    {
        details.push("some results depend on the bytes of code, and were not compared".to_owned());
    }
    if let Some(reason) = &function.undecided {
        details.push(format!("no proof: {reason}"));
    }
    writeln!(out)?;
    for detail in details {
        writeln!(out, "      {detail}")?;
    }
    Ok(())
}

fn name_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::ProvedWithinBounds => "proved within bounds",
        Verdict::Tested => "tested",
        Verdict::Different => "DIFFERENT",
        Verdict::NotReached => "not reached",
    }
}

fn abbreviate(lines: &[&str]) -> String {
    if lines.len() <= MAX_MISSED_LINES {
        return lines.join(", ");
    }
    let (shown, others) = lines.split_at(MAX_MISSED_LINES);
    format!("{} and {} more", shown.join(", "), others.len())
}

/// Prints the calls that lead to a difference, and what each build did.
fn print_divergence(
    divergence: &Divergence,
    build_names: [&String; 2],
    out: &mut dyn Write,
) -> Result<()> {
    let mismatch = &divergence.mismatch;
    writeln!(out, "DIFFERENT in {} after", mismatch.what)?;
    for line in divergence.script.to_string().lines() {
        writeln!(out, "      {line}")?;
    }
    writeln!(out, "    {}: {}", build_names[0], mismatch.expected)?;
    writeln!(out, "    {}: {}", build_names[1], mismatch.found)?;
    Ok(())
}

/// Prints a table of the code size and the mean gas of each function in both builds.
fn print_savings(contract: &ContractReport, out: &mut dyn Write) -> Result<()> {
    let [first, second] = [0, 1].map(|index| &contract.builds[index]);
    let (Some(first_size), Some(second_size)) = (first.size, second.size) else {
        return Ok(());
    };
    let name_widths = [first, second].map(|build| build.name.chars().count());
    let width = name_widths.into_iter().fold(MIN_COLUMN_WIDTH, usize::max);
    let format_row = |first: u64, second: u64| {
        let percent_saved = 100.0 * (1.0 - second as f64 / first.max(1) as f64);
        format!("{first:>width$} {second:>width$} {percent_saved:>5.0}%")
    };

    writeln!(
        out,
        "\n  {:>width$} {:>width$}  saved",
        first.name, second.name
    )?;
    let sizes = format_row(first_size as u64, second_size as u64);
    writeln!(out, "  {sizes}  bytes of code")?;
    for function in &contract.functions {
        if let [first, second] = function.gas[..] {
            let gas = format_row(first, second);
            writeln!(out, "  {gas}  gas of {}", function.signature)?;
        }
    }
    Ok(())
}

/// Prints the number of functions with each verdict, and what that amounts to.
pub(super) fn print_summary(report: &Report, has_proved: bool, out: &mut dyn Write) -> Result<()> {
    let verdicts = [
        Verdict::Proved,
        Verdict::ProvedWithinBounds,
        Verdict::Tested,
        Verdict::NotReached,
        Verdict::Different,
    ];
    let mut counts = Vec::new();
    for verdict in verdicts {
        let count = report
            .functions()
            .filter(|each| each.verdict == verdict)
            .count();
        if count > 0 {
            counts.push(format!("{count} {}", name_of(verdict)));
        }
    }
    if let Some(tests) = &report.tests {
        write!(out, "\n{tests}")?;
    }
    writeln!(out, "\n{}", counts.join(", "))?;

    let coverage = report.min_coverage;
    let standard = format!("proved, or tested on {coverage}% of its branches");
    match report.status {
        Status::Passed => writeln!(out, "Passed: every function is {standard}.")?,
        Status::Different => writeln!(out, "Failed: the builds behave differently.")?,
        Status::Inconclusive if report.has_silent_tests() => {
            writeln!(
                out,
                "Inconclusive: no test that calls these contracts was replayed."
            )?;
        }
        Status::Inconclusive => {
            let advice = if has_proved { "" } else { " Try `--prove`." };
            writeln!(
                out,
                "Inconclusive: not every function is {standard}.{advice}"
            )?;
        }
    }
    Ok(())
}
