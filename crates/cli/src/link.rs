//! `--link`: replaces the placeholders of libraries in hex code with their addresses.
//!
//! A placeholder is as long as an address in hex. It holds the hash of the library's qualified name
//! or, in code from before solc 0.5, the name itself. Below the code, a comment called a hint may
//! say which library a hash stands for:
//!
//! ```text
//! 6080…73__$<34 hex digits>$__63…
//!
//! // $<34 hex digits>$ -> File.sol:Name
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrosol::Address;

use crate::request::RequestArguments;
use crate::{files, libraries, terminal};

const PLACEHOLDER_LENGTH: usize = 40;

/// The comment that says which library a placeholder stands for.
pub(crate) fn hint(library: &str) -> String {
    hint_prefix(&ferrosol::placeholder(library)) + library
}

fn hint_prefix(placeholder: &str) -> String {
    format!("// {} -> ", placeholder.trim_matches('_'))
}

/// Links the named files in place. Nothing is written unless all of them can be linked.
pub(crate) fn run(request: &RequestArguments, out: &mut impl Write) -> Result<()> {
    let addresses = libraries::parse(&request.solc_settings.libraries)?;
    let named = request.inputs.iter().map(PathBuf::from).collect();
    let mut linker = Linker::new(&addresses);
    let mut linked_files = Vec::new();
    for path in request.paths.files_to_read(named)? {
        let text = files::read_text(&path)?;
        let linked = linker
            .link(&text)
            .with_context(|| format!("cannot link `{}`", path.display()))?;
        linked_files.push((path, linked));
    }

    // Only Yul can name a library without its file. If such a name matches nothing and
    // placeholders remain, the user has probably left out the file by mistake.
    let has_unresolved = linked_files
        .iter()
        .any(|(_, linked)| !linked.unresolved.is_empty());
    let is_unused_bare_name =
        |name: &&String| !name.contains(':') && !linker.used.contains(name.as_str());
    if has_unresolved && let Some(name) = addresses.keys().find(is_unused_bare_name) {
        bail!(
            "no placeholder stands for `{name}`; name the library with its file, as in \
             `File.sol:{name}`"
        );
    }

    for (path, linked) in linked_files {
        linked.warn_of_unresolved(&path);
        if path == Path::new(files::STANDARD_INPUT) {
            writeln!(out, "{}", linked.text)?;
        } else {
            files::write(&path, linked.text)?;
        }
    }
    // Scripts that link standard input expect this line, and cut it off.
    writeln!(out, "Linking completed.")?;
    Ok(())
}

/// The content of a file after linking.
#[derive(Default)]
struct LinkedText {
    text: String,
    /// The placeholders that remain, because no address was given for them.
    unresolved: BTreeSet<String>,
}

impl LinkedText {
    /// Names each library that is still missing, or its placeholder if there is no hint.
    fn warn_of_unresolved(&self, path: &Path) {
        for placeholder in &self.unresolved {
            let prefix = hint_prefix(placeholder);
            let hinted = self
                .text
                .lines()
                .find_map(|line| line.strip_prefix(&prefix));
            terminal::print_note(format_args!(
                "Warning: `{}` still needs an address for {}.\n",
                path.display(),
                hinted.unwrap_or(placeholder)
            ));
        }
    }
}

struct Linker<'l> {
    addresses: &'l BTreeMap<String, Address>,
    /// The library that each placeholder stands for.
    libraries: BTreeMap<String, &'l str>,
    /// The hints of these libraries, which linking removes.
    hints: BTreeSet<String>,
    /// The libraries whose placeholders have been found.
    used: BTreeSet<&'l str>,
}

impl<'l> Linker<'l> {
    fn new(addresses: &'l BTreeMap<String, Address>) -> Linker<'l> {
        let mut libraries = BTreeMap::new();
        for name in addresses.keys() {
            libraries.insert(ferrosol::placeholder(name), name.as_str());
            // The form from before solc 0.5 has the name, cut or padded to fit.
            libraries.insert(format!("__{name:_<36.36}__"), name.as_str());
        }
        let hints = addresses.keys().map(|name| hint(name)).collect();
        Linker {
            addresses,
            libraries,
            hints,
            used: BTreeSet::new(),
        }
    }

    fn link(&mut self, text: &str) -> Result<LinkedText> {
        let mut linked = LinkedText::default();
        for (line, number) in text.lines().zip(1..) {
            if self.hints.contains(line) {
                continue;
            }
            if line.starts_with("//") {
                linked.text.push_str(line);
            } else {
                self.link_line(line, number, &mut linked)?;
            }
            linked.text.push('\n');
        }
        linked.text.truncate(linked.text.trim_end().len());
        Ok(linked)
    }

    /// Appends a line of hex code to `linked`. Every underscore must be part of a placeholder.
    fn link_line(&mut self, line: &str, number: usize, linked: &mut LinkedText) -> Result<()> {
        let mut rest = line;
        while let Some(start) = rest.find('_') {
            let end = start + PLACEHOLDER_LENGTH;
            let placeholder = rest
                .get(start..end)
                .filter(|text| text.starts_with("__") && text.ends_with("__"))
                .with_context(|| format!("line {number} has a damaged placeholder"))?;
            linked.text.push_str(&rest[..start]);
            if let Some(&name) = self.libraries.get(placeholder) {
                linked
                    .text
                    .push_str(&const_hex::encode(self.addresses[name].0));
                self.used.insert(name);
            } else {
                linked.text.push_str(placeholder);
                linked.unresolved.insert(placeholder.to_owned());
            }
            rest = &rest[end..];
        }
        linked.text.push_str(rest);
        Ok(())
    }
}
