//! A data file, split into its input and its expectation.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone)]
pub(crate) struct DataFile {
    path: PathBuf,
    /// The text above the line of four dashes.
    pub input: String,
    /// The text below that line, without its comment marks.
    pub expected: String,
}

impl DataFile {
    /// Reads all files of a folder, in the order of their names.
    pub(crate) fn read_folder(folder: &str) -> Vec<DataFile> {
        let entries = fs::read_dir(folder).unwrap();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(DataFile::read).collect()
    }

    /// A file without the line of dashes expects nothing yet, so its test fails until it is
    /// updated.
    fn read(path: PathBuf) -> DataFile {
        let text = fs::read_to_string(&path).unwrap();
        let mark = comment_mark(&path);
        let divider = format!("{mark} ----\n");
        let (input, comments) = text.split_once(&divider).unwrap_or((&text, ""));

        let mut expected = String::new();
        for line in comments.lines() {
            let line = line.strip_prefix(mark).unwrap_or(line);
            expected += line.strip_prefix(' ').unwrap_or(line);
            expected += "\n";
        }
        DataFile {
            input: input.to_owned(),
            expected,
            path,
        }
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap().display().to_string()
    }

    /// The words of a directive that the file must have.
    pub(crate) fn list(&self, name: &str) -> Result<Vec<&str>> {
        let value = directive(&self.input, name);
        let value = value.with_context(|| format!("the file has no `{name}:` line"))?;
        Ok(value.split(' ').collect())
    }

    /// The optimizer's `runs`, which a directive of that name can set.
    pub(crate) fn runs(&self) -> Result<u64> {
        Ok(directive(&self.input, "runs").unwrap_or("200").parse()?)
    }

    pub(crate) fn write_expectation(&self, expected: &str) -> Result<()> {
        let mark = comment_mark(&self.path);
        let mut text = format!("{}{mark} ----\n", self.input);
        for line in expected.lines() {
            text += format!("{mark} {line}").trim_end();
            text += "\n";
        }
        Ok(fs::write(&self.path, text)?)
    }
}

fn comment_mark(path: &Path) -> &'static str {
    if path.extension().is_some_and(|ending| ending == "ssa") {
        ";"
    } else {
        "//"
    }
}

/// The values of all comments of the form `// name: value` in an input.
pub(crate) fn directives<'a>(input: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    input.lines().filter_map(move |line| {
        let comment = line.trim_start_matches(['/', ';', ' ']);
        comment.strip_prefix(name)?.strip_prefix(": ")
    })
}

/// The value of the first comment of the form `// name: value` in an input.
pub(crate) fn directive<'a>(input: &'a str, name: &str) -> Option<&'a str> {
    directives(input, name).next()
}
