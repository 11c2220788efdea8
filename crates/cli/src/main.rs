//! The ferrosol command line: flags, files and rendering around [`ferrosol::compile`].

mod arguments;
mod files;
mod libraries;
mod link;
mod outputs;
mod render;
mod request;
mod settings;
mod sources;
mod tools;
mod usage;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches};
use ferrosol::{Input, Options, Output, OutputSelection, Release};

use crate::arguments::Arguments;
use crate::request::Request;
use crate::sources::Sources;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A panic becomes an error in the output, which says where it happened.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    parse_and_run().unwrap_or_else(|error| {
        render::note(format_args!("Error: {error:#}\n"));
        ExitCode::FAILURE
    })
}

fn parse_and_run() -> Result<ExitCode> {
    let mut command = Arguments::command();
    let matches = match command.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => matches,
        Err(help_or_error) => {
            _ = help_or_error.print();
            // Before 0.8.10, solc's `--help` fails, and py-solc-x insists on that.
            let fails = help_or_error.use_stderr() || release()? < Release(10);
            return Ok(if fails {
                ExitCode::FAILURE
            } else {
                ExitCode::SUCCESS
            });
        }
    };
    let arguments = Arguments::from_arg_matches(&matches)?;
    usage::check(&command, &matches, &arguments)?;
    let mut out = BufWriter::with_capacity(1 << 16, render::Stdout);
    let status = run(&arguments, &mut out)?;
    out.flush().context("cannot write to standard output")?;
    Ok(status)
}

fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    if let Some(tool) = &arguments.tool {
        return tool.run(out);
    }
    if arguments.version {
        // Tools take the first number that looks like a version for solc's, and read the last line.
        writeln!(
            out,
            "ferrosol, a Solidity and Yul compiler\nVersion: {}",
            ferrosol::long_version(release()?)
        )?;
    } else if arguments.license {
        writeln!(
            out,
            "ferrosol is free software. Its SPDX licence expression is {}.",
            env!("CARGO_PKG_LICENSE")
        )?;
    } else if let Some(shell) = arguments.completions {
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "ferrosol", &mut script);
        out.write_all(&script)?;
    } else if let Some(folder) = &arguments.export_std {
        let files = ferrosol::STANDARD_LIBRARY.map(|(name, text)| {
            (
                format!("{}.sol", name.trim_start_matches("std.")),
                text.into(),
            )
        });
        files::write_all(folder, &files, arguments.outputs.overwrite)?;
    } else if arguments.link {
        link::run(&arguments.request, out)?;
    } else if arguments.request.standard_json {
        answer_json(arguments, out)?;
    } else {
        return compile_files(arguments, out);
    }
    Ok(ExitCode::SUCCESS)
}

/// Errors in the request and in the sources are part of the answer.
fn answer_json(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let request = &arguments.request;
    let options = options(request)?;
    let sources = Sources::new(&request.paths)?;
    let output = match Input::from_json(&request.json()?) {
        Ok(mut input) => {
            input.options = options;
            request.own_settings.apply(&mut input.settings)?;
            let output = ferrosol::compile(&input, &sources);
            std::mem::forget(input);
            output
        }
        Err(error) => Output {
            errors: vec![*error],
            ..Output::default()
        },
    };
    arguments.outputs.write_standard_json(&output, out)?;
    finish(request, output);
    Ok(())
}

fn compile_files(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let request = &arguments.request;
    let mut sources = Sources::new(&request.paths)?;
    let mut input = request.to_input(request.operands()?, options(request)?, &mut sources)?;
    input.settings.output_selection =
        OutputSelection::everywhere(arguments.outputs.artifacts(input.language));
    let output = render::with_progress(&input.options.progress, || {
        ferrosol::compile(&input, &sources)
    });
    render::messages(&output, arguments);
    let status = if output.has_errors() {
        ExitCode::FAILURE
    } else {
        libraries::warn_of_unknown(&input, &output);
        arguments.outputs.write(&output, &input, out)?;
        ExitCode::SUCCESS
    };
    finish(request, output);
    Ok(status)
}

fn finish(request: &Request, output: Output) {
    if request.timings {
        render::timings(&output.timings);
    }
    // The process is about to end, so freeing would only take time.
    std::mem::forget(output);
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The solc release to stand in for.
fn release() -> Result<Release> {
    // Version managers tell the release only by the name that they give the binary, as in `solc-0.8.26`.
    let program = std::env::args_os().next().unwrap_or_default();
    let own_name = Path::new(&program)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    if let Some((_, suffix)) = own_name.trim_end_matches(".exe").rsplit_once('-')
        && let Some(release) = Release::parse(suffix.trim_start_matches('v'))
    {
        return Ok(release);
    }
    let Some(text) = variable("FERROSOL_SOLC_VERSION") else {
        return Ok(Release::LATEST);
    };
    Release::parse(&text).with_context(|| {
        format!(
            "FERROSOL_SOLC_VERSION is `{text}`; ferrosol stands in for 0.8.0 to {}",
            Release::LATEST
        )
    })
}

fn options(request: &Request) -> Result<Options> {
    let stack_reach = variable("FERROSOL_TEST_STACK_REACH").map(|text| {
        text.parse()
            .context("FERROSOL_TEST_STACK_REACH is not a number")
    });
    Ok(Options {
        release: release()?,
        jobs: request.jobs,
        cache: request
            .cache_dir
            .clone()
            .filter(|folder| !folder.is_empty())
            .map(Into::into),
        verify: request.verify || variable("FERROSOL_TEST_VERIFY").is_some(),
        timings: request.timings,
        leak_memory: true,
        stack_reach: stack_reach.transpose()?,
        ..Options::default()
    })
}
