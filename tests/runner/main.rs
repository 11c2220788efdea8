//! Runs every data file under `tests/`. A file is an input, a line of four dashes in a comment, and
//! what the input must give. `UPDATE_EXPECT=1` rewrites that part; `docs/testing.md` has the formats.

mod counts;
mod execute;
mod passes;
mod request;
mod text;
mod wasm;

use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

/// Gives the expectation that an input deserves. It sees the old one, which may list calls to make.
type Runner = fn(&str, &str) -> Result<String, String>;

const KINDS: [(&str, &str, Runner); 9] = [
    ("gas", "//", text::gas),
    ("counts", "//", counts::run),
    ("execute", "//", execute::run),
    ("diagnostics", "//", text::diagnostics),
    ("exposure", "//", text::exposure),
    ("outputs", "//", text::outputs),
    ("passes", ";", passes::run),
    ("scheduler", ";", text::outputs),
    ("refusals", "//", text::refusals),
];

fn main() {
    // Cargo runs a test in the folder of its package, so the paths are relative to `tests/`.
    let mut trials = Vec::new();
    for (folder, comment, runner) in KINDS {
        let entries = fs::read_dir(folder).unwrap();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        trials.extend(paths.into_iter().map(|path| {
            Trial::test(
                format!("{folder}/{}", path.file_name().unwrap().display()),
                move || check(&path, comment, runner),
            )
        }));
    }
    trials.extend(wasm::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(path: &Path, comment: &str, runner: Runner) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let divider = format!("{comment} ----\n");
    let (input, commented) = text
        .split_once(&divider)
        .ok_or("the file has no line of four dashes")?;
    let expected: String = commented
        .lines()
        .map(|line| {
            line.strip_prefix(comment)
                .map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest))
                .to_owned()
                + "\n"
        })
        .collect();
    let found: String = runner(input, &expected)?
        .lines()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect();
    if found.is_empty() {
        return Err("the test expects nothing".into());
    } else if found != expected && env::var_os("UPDATE_EXPECT").is_none() {
        return Err(format!("expected:\n{expected}\nfound:\n{found}").into());
    } else if found != expected {
        let commented: String = found
            .lines()
            .map(|line| format!("{comment} {line}").trim_end().to_owned() + "\n")
            .collect();
        fs::write(path, format!("{input}{divider}{commented}"))?;
    }
    Ok(())
}

/// The value of a line such as `// name: value` in an input.
fn directive<'t>(input: &'t str, name: &str) -> Option<&'t str> {
    input.lines().find_map(|line| {
        line.trim_start_matches(['/', ';', ' '])
            .strip_prefix(name)?
            .strip_prefix(": ")
    })
}
