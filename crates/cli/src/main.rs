//! The ferrosol command line: flags, files and printing around [`ferrosol::compile`].
//!
//! [`arguments`] parses the flags and [`usage`] rejects those that would have no effect. [`run`]
//! then picks the mode: a tool, linking, Standard JSON, or the compilation of named files.

mod arguments;
mod environment;
mod files;
mod libraries;
mod link;
mod loader;
mod outputs;
mod request;
mod settings;
mod terminal;
mod tools;
mod unsupported;
mod usage;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches};
use ferrosol::{Input, Output, OutputSelection, Release, Timings};

use crate::arguments::CommandLine;
use crate::loader::FileLoader;
use crate::request::RequestArguments;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const OUTPUT_BUFFER_BYTES: usize = 1 << 16;

/// Before this release, solc's `--help` exits with a failure, and py-solc-x relies on that.
const HELP_SUCCEEDS_SINCE: Release = Release(10);

fn main() -> ExitCode {
    // The compiler catches a panic and reports it as an error that says where it happened, so the
    // default message is needed only by someone who asks for a backtrace.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    match parse_and_run() {
        Ok(status) => status,
        Err(error) => {
            terminal::print_note(format_args!("Error: {error:#}\n"));
            ExitCode::FAILURE
        }
    }
}

fn parse_and_run() -> Result<ExitCode> {
    // A tool has started forge, to learn what that asks of its compiler.
    if let Some(recorder) = ferrosol_project::Recorder::of_this_process() {
        recorder.run()?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut command = CommandLine::command();
    let matches = match command.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => matches,
        Err(help_or_error) => return print_help_or_error(&help_or_error),
    };
    let arguments = CommandLine::from_arg_matches(&matches)?;
    usage::check(&command, &matches, &arguments)?;

    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, terminal::Stdout::open());
    let status = run(&arguments, &mut out)?;
    out.flush().context("cannot write to standard output")?;
    Ok(status)
}

/// Prints what clap has to say in place of parsed flags. It reports `--help` as an error too.
fn print_help_or_error(help_or_error: &clap::Error) -> Result<ExitCode> {
    _ = help_or_error.print();
    let is_error = help_or_error.use_stderr();
    if is_error || environment::release()? < HELP_SUCCEEDS_SINCE {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs the mode that the flags select.
fn run(arguments: &CommandLine, out: &mut (impl Write + Send)) -> Result<ExitCode> {
    if let Some(tool) = &arguments.tool {
        return tool.run(out);
    }
    if arguments.version {
        print_version(out)?;
    } else if arguments.license {
        let license = env!("CARGO_PKG_LICENSE");
        writeln!(
            out,
            "ferrosol is free software. Its SPDX licence expression is {license}."
        )?;
    } else if let Some(shell) = arguments.completions {
        // The generator panics if it cannot write, so it writes to memory first.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut CommandLine::command(), "ferrosol", &mut script);
        out.write_all(&script)?;
    } else if let Some(folder) = &arguments.export_std {
        export_standard_library(folder, arguments.outputs.overwrite)?;
    } else if arguments.link {
        link::run(&arguments.request, out)?;
    } else if arguments.request.standard_json {
        compile_standard_json(arguments, out)?;
    } else {
        return compile_files(arguments, out);
    }
    Ok(ExitCode::SUCCESS)
}

/// Build tools read the last line, or take the first number that looks like a version for solc's.
fn print_version(out: &mut impl Write) -> Result<()> {
    let version = ferrosol::long_version(environment::release()?);
    writeln!(
        out,
        "ferrosol, a Solidity and Yul compiler\nVersion: {version}"
    )?;
    Ok(())
}

fn export_standard_library(folder: &Path, overwrite: bool) -> Result<()> {
    let modules = ferrosol::STANDARD_LIBRARY.map(|(name, text)| files::NamedFile {
        name: format!("{}.sol", name.trim_start_matches("std.")),
        content: text.into(),
    });
    files::write_all(folder, &modules, overwrite)
}

/// Answers a request in Standard JSON. Errors in the request and in its sources are part of the
/// answer, so they do not affect the exit status.
fn compile_standard_json(arguments: &CommandLine, out: &mut (impl Write + Send)) -> Result<()> {
    let request = &arguments.request;
    let options = request.options()?;
    let loader = FileLoader::new(&request.paths)?;
    let parsed = Input::from_json(&request.read_json()?);
    let mut input = match parsed {
        Ok(input) => Input { options, ..input },
        Err(error) => {
            let output = Output {
                errors: vec![*error],
                ..Output::default()
            };
            arguments.outputs.write_standard_json(&output, out)?;
            finish(request, &output.timings, ());
            return Ok(());
        }
    };
    request.own_settings.apply(&mut input.settings)?;

    if arguments.outputs.is_indented() {
        let mut output = ferrosol::compile(&input, &loader);
        arguments.outputs.write_standard_json(&output, out)?;
        finish(
            request,
            &std::mem::take(&mut output.timings),
            (input, output),
        );
    } else {
        let timings = ferrosol::compile_and_write(&input, &loader, out)?;
        writeln!(out)?;
        finish(request, &timings, input);
    }
    Ok(())
}

/// Compiles the files that the command line names, and prints or writes the selected outputs.
fn compile_files(arguments: &CommandLine, out: &mut impl Write) -> Result<ExitCode> {
    let request = &arguments.request;
    let mut loader = FileLoader::new(&request.paths)?;
    let positional = request.positional()?;
    let options = request.options()?;
    let mut input = request.to_input(positional, options, &mut loader)?;
    let artifacts = arguments.outputs.needed_artifacts(input.language);
    input.settings.output_selection = OutputSelection::everywhere(artifacts);

    let progress = &input.options.progress;
    let mut output = terminal::with_progress(progress, || ferrosol::compile(&input, &loader));
    let style = arguments.diagnostic_style();
    for diagnostic in &output.errors {
        terminal::print_note(diagnostic.display(style));
    }

    let status = if output.has_errors() {
        ExitCode::FAILURE
    } else {
        libraries::warn_of_unknown(&input, &output);
        arguments.outputs.write(&output, &input, out)?;
        ExitCode::SUCCESS
    };
    finish(request, &std::mem::take(&mut output.timings), output);
    Ok(status)
}

/// Prints the timings, if they are asked for, and disposes of what is left of a compilation.
fn finish<T>(request: &RequestArguments, timings: &Timings, leftovers: T) {
    if request.timings {
        terminal::print_timings(timings);
    }
    // The process is about to end, so freeing them would only take time.
    std::mem::forget(leftovers);
}
