//! Reads the little of forge's command line that matters here. forge itself checks all of it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

/// The subcommands, with their aliases, that compile nothing in the current project.
const WITHOUT_COMPILER: &[&str] = &[
    "add",
    "cache",
    "cl",
    "clean",
    "clone",
    "co",
    "com",
    "completions",
    "config",
    "fmt",
    "help",
    "i",
    "init",
    "install",
    "re",
    "remappings",
    "remove",
    "rm",
    "soldeer",
    "u",
    "update",
    "vc",
    "verify-check",
];

/// The subcommands that choose a compiler, but neither read nor write artifacts.
const WITHOUT_ARTIFACTS: &[&str] = &["compiler", "f", "flatten", "tr", "tree"];

/// The flags with a value that may come before the subcommand.
const GLOBAL_FLAGS: &[&str] = &["-j", "--threads", "--jobs", "--color"];

/// What has to be prepared for a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    Compiler,
    /// A compiler, and the project's artifacts.
    Artifacts,
}

/// The arguments of forge.
pub(crate) struct Arguments(Vec<OsString>);

/// Where the value of a flag is.
struct ValuePosition {
    word: usize,
    /// The length of what precedes the value in its word, such as `--out=`.
    prefix_length: usize,
}

impl Arguments {
    pub(crate) fn new(words: &[OsString]) -> Arguments {
        Arguments(words.to_vec())
    }

    pub(crate) fn words(&self) -> &[OsString] {
        &self.0
    }

    /// A subcommand that is not known here is taken to need everything.
    pub(crate) fn needs(&self) -> Needs {
        let asks_for_help = self.options().any(|word| matches!(word, "-h" | "--help"));
        match self.subcommand() {
            Some(name) if asks_for_help || WITHOUT_COMPILER.contains(&name) => Needs::Nothing,
            Some(name) if WITHOUT_ARTIFACTS.contains(&name) => Needs::Compiler,
            Some(_) => Needs::Artifacts,
            None => Needs::Nothing,
        }
    }

    pub(crate) fn runs_script(&self) -> bool {
        self.subcommand() == Some("script")
    }

    /// Whether forge is to send the transactions that an earlier run of a script has saved.
    pub(crate) fn resumes_script(&self) -> bool {
        self.runs_script() && self.options().any(|word| word == "--resume")
    }

    /// The value of the flag with the long name `flag`, in any of its spellings.
    pub(crate) fn value(&self, flag: &str) -> Option<&OsStr> {
        let position = self.find(flag)?;
        let word = self.0.get(position.word)?;
        match word.to_str() {
            Some(text) => Some(text[position.prefix_length..].as_ref()),
            None => Some(word),
        }
    }

    /// Gives `flag` another value, if it is present.
    pub(crate) fn replace(&mut self, flag: &str, value: &Path) {
        if let Some(position) = self.find(flag)
            && let Some(word) = self.0.get_mut(position.word)
        {
            *word = word.to_string_lossy()[..position.prefix_length].into();
            word.push(value);
        }
    }

    /// The words before `--`. One that is not Unicode is no flag or subcommand, and reads as empty.
    fn options(&self) -> impl Iterator<Item = &str> {
        let words = self.0.iter().map(|word| word.to_str().unwrap_or_default());
        words.take_while(|&word| word != "--")
    }

    fn subcommand(&self) -> Option<&str> {
        let mut words = self.options();
        loop {
            let word = words.next()?;
            if GLOBAL_FLAGS.contains(&word) {
                words.next();
            } else if !word.starts_with('-') {
                return Some(word);
            }
        }
    }

    fn find(&self, flag: &str) -> Option<ValuePosition> {
        let letter = match (flag, self.subcommand()?) {
            // These two write something other than artifacts there.
            ("--out", "doc" | "flatten" | "f") => return None,
            ("--out", _) => Some('o'),
            ("--contracts", _) => Some('C'),
            ("--root", "compiler") => Some('r'),
            _ => None,
        };
        for (index, word) in self.options().enumerate() {
            let rest = word.strip_prefix(flag);
            let rest = rest.filter(|rest| rest.is_empty() || rest.starts_with('='));
            let Some(rest) = rest.or_else(|| after_letter(word, letter?)) else {
                continue;
            };
            return Some(if rest.is_empty() {
                ValuePosition {
                    word: index + 1,
                    prefix_length: 0,
                }
            } else {
                ValuePosition {
                    word: index,
                    prefix_length: word.len() - rest.strip_prefix('=').unwrap_or(rest).len(),
                }
            });
        }
        None
    }
}

/// What follows a short flag in `word`. The flags `-v` and `-q` may share its dash.
fn after_letter(word: &str, letter: char) -> Option<&str> {
    let letters = word.strip_prefix('-')?;
    letters.trim_start_matches(['v', 'q']).strip_prefix(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Arguments {
        Arguments(line.split_whitespace().map(OsString::from).collect())
    }

    #[test]
    fn the_subcommand_decides_what_is_needed() {
        for line in ["", "--version", "fmt src", "-j 2 install", "test --help"] {
            assert_eq!(parse(line).needs(), Needs::Nothing, "{line}");
        }
        assert_eq!(parse("--color never tree").needs(), Needs::Compiler);
        for line in ["b", "-vv test --mt fmt", "script S -- --help", "unknown"] {
            assert_eq!(parse(line).needs(), Needs::Artifacts, "{line}");
        }
    }

    #[test]
    fn a_flag_is_found_in_each_spelling() {
        for flag in ["--out x", "--out=x", "-o x", "-ox", "-o=x", "-vvo x"] {
            let mut arguments = parse(&format!("build {flag} --offline"));
            assert_eq!(arguments.value("--out"), Some("x".as_ref()), "{flag}");
            arguments.replace("--out", "y".as_ref());
            let expected = parse(&format!("build {} --offline", flag.replace('x', "y")));
            assert_eq!(arguments.words(), expected.words());
        }
    }

    #[test]
    fn a_word_that_only_resembles_a_flag_is_none() {
        for line in ["b --output x", "b --out", "doc -o x", "script S -- --out x"] {
            assert_eq!(parse(line).value("--out"), None, "{line}");
        }
    }
}
