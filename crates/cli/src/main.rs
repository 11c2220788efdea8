//! The ferrosol command line: flags, files and rendering around [`ferrosol::compile`].

mod arguments;
mod files;
mod link;
mod outputs;
mod render;
mod request;
mod tools;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use ferrosol::{Options, Output, OutputSelection, Release};

use crate::arguments::Arguments;
use crate::files::Files;
use crate::request::Request;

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
    let request = &arguments.request;
    let options = options(request)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if let Some(tool) = &arguments.tool {
        return tool.run(&mut out).and_then(|status| Ok(out.flush().map(|()| status)?));
    } else if arguments.version {
        // Tools take the first number that looks like a version for solc's, and read the last line.
        writeln!(out, "ferrosol, a Solidity and Yul compiler\nVersion: {}", ferrosol::long_version(options.release))?;
        out.flush()?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(shell) = arguments.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "ferrosol", &mut out);
        return Ok(out.flush().map(|()| ExitCode::SUCCESS)?);
    } else if let Some(folder) = &arguments.export_std {
        let files = ferrosol::STANDARD_LIBRARY
            .map(|(name, text)| (folder.join(format!("{}.sol", name.trim_start_matches("std."))), text.to_owned()));
        return arguments.outputs.write_files(folder, files.into()).map(|()| ExitCode::SUCCESS);
    } else if arguments.link {
        return link::run(request, &mut out).and_then(|()| Ok(out.flush()?)).map(|()| ExitCode::SUCCESS);
    }
    let mut files = Files::new(request)?;
    let output = if request.standard_json {
        let output = ferrosol::compile_json(&request.json()?, options, &files);
        output.write_json(&mut out)?;
        writeln!(out)?;
        output
    } else {
        let mut input = request.to_input(options, &mut files)?;
        input.settings.output_selection = OutputSelection::everywhere(arguments.outputs.artifacts(input.language));
        let output = render::with_progress(&input.options.progress, || ferrosol::compile(&input, &files));
        render::messages(&output, arguments);
        if !output.has_errors() {
            arguments.outputs.write(&output, &input, &mut out)?;
        }
        output
    };
    out.flush()?;
    if request.timings {
        render::timings(&output.timings);
    }
    Ok(status(request, output))
}

fn status(request: &Request, output: Output) -> ExitCode {
    let failed = output.has_errors() && !request.standard_json;
    std::mem::forget(output);
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn options(request: &Request) -> Result<Options> {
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
        jobs: request.jobs,
        cache: request.cache_dir.clone().filter(|folder| !folder.is_empty()).map(Into::into),
        verify: request.verify || variable("FERROSOL_TEST_VERIFY").is_some(),
        timings: request.timings,
        leak_memory: true,
        stack_reach: stack_reach.transpose()?,
        ..Options::default()
    })
}
