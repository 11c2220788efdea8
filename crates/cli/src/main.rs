//! The ferrosol command line: flags, files and rendering around [`ferrosol::compile`].

mod arguments;
mod files;
mod link;
mod outputs;
mod render;

use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use ferrosol::{Options, Output, Release};

use crate::arguments::Arguments;
use crate::files::Files;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A panic becomes an error in the output, which says where it happened.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("Error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let options = options(arguments)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if arguments.version {
        // Tools take the first number that looks like a version for solc's, and read the last line.
        writeln!(out, "ferrosol, a Solidity and Yul compiler\nVersion: {}", ferrosol::long_version(options.release))?;
        out.flush()?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(shell) = arguments.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "ferrosol", &mut out);
        return Ok(out.flush().map(|()| ExitCode::SUCCESS)?);
    } else if arguments.link {
        return link::run(arguments, &mut out).and_then(|()| Ok(out.flush()?)).map(|()| ExitCode::SUCCESS);
    }
    let mut files = Files::new(arguments)?;
    let output = if arguments.standard_json {
        let output = ferrosol::compile_json(&request(arguments)?, options, &files);
        output.write_json(&mut out)?;
        writeln!(out)?;
        output
    } else {
        let input = arguments.to_input(options, &mut files)?;
        let output = render::with_progress(&input.options.progress, || ferrosol::compile(&input, &files));
        render::messages(&output, arguments);
        if !output.has_errors() {
            arguments.outputs.write(&output, &input, &mut out)?;
        }
        output
    };
    out.flush()?;
    render::timings(&output);
    Ok(status(arguments, output))
}

fn status(arguments: &Arguments, output: Output) -> ExitCode {
    let failed = output.has_errors() && !arguments.standard_json;
    std::mem::forget(output);
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn request(arguments: &Arguments) -> Result<Vec<u8>> {
    match arguments.inputs.first().filter(|name| *name != "-") {
        Some(path) => std::fs::read(path).with_context(|| format!("cannot read `{path}`")),
        None => {
            let mut request = Vec::new();
            io::stdin().read_to_end(&mut request).context("cannot read standard input")?;
            Ok(request)
        }
    }
}

fn options(arguments: &Arguments) -> Result<Options> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    // Version managers tell the release only by the name that they give the binary, as in `solc-0.8.26`.
    let own_name = std::env::args_os()
        .next()
        .and_then(|path| Some(std::path::Path::new(&path).file_name()?.to_str()?.trim_end_matches(".exe").to_owned()));
    let named = own_name.and_then(|name| Release::parse(name.rsplit_once('-')?.1.trim_start_matches('v')));
    let release = variable("FERROSOL_SOLC_VERSION").filter(|_| named.is_none()).map(|text| {
        Release::parse(&text).with_context(|| {
            format!("FERROSOL_SOLC_VERSION is `{text}`; ferrosol stands in for 0.8.0 to {}", Release::LATEST)
        })
    });
    let stack_reach = variable("FERROSOL_TEST_STACK_REACH")
        .map(|text| text.parse().context("FERROSOL_TEST_STACK_REACH is not a number"));
    Ok(Options {
        release: release.transpose()?.or(named).unwrap_or(Release::LATEST),
        jobs: arguments.jobs,
        verify: arguments.verify || variable("FERROSOL_TEST_VERIFY").is_some(),
        timings: arguments.timings,
        leak_memory: true,
        stack_reach: stack_reach.transpose()?,
        ..Options::default()
    })
}
