//! The output as text for a terminal.

use std::io::{self, IsTerminal, Write};

use ferrosol::{Output, Style};

use crate::arguments::Arguments;

pub(crate) fn messages(output: &Output, arguments: &Arguments) {
    let color = !arguments.no_color && io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let style = Style { color, error_codes: arguments.error_codes, by_severity: true };
    output.errors.iter().for_each(|message| eprint!("{}", message.display(style)));
}

pub(crate) fn artifacts(output: &Output, arguments: &Arguments, out: &mut impl Write) -> io::Result<()> {
    for (file, contracts) in &output.contracts {
        for (name, artifacts) in contracts {
            writeln!(out, "\n======= {file}:{name} =======")?;
            for (artifact, heading) in arguments.outputs() {
                let Some(json) = artifacts.json(artifact) else { continue };
                writeln!(out, "{heading}\n{}", artifacts.text(artifact).as_deref().unwrap_or(json.get()))?;
            }
        }
    }
    Ok(())
}

pub(crate) fn timings(output: &Output) {
    let total: f64 = output.timings.iter().map(|step| step.1.as_secs_f64()).sum();
    for (step, time) in &output.timings {
        eprintln!("{step:<16} {:>9.2} ms {:>5.1}%", 1e3 * time.as_secs_f64(), 100.0 * time.as_secs_f64() / total);
    }
}
