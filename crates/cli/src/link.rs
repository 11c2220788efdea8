//! `--link`: replaces the placeholders of libraries in hex code.
//!
//! A placeholder is as long as an address. It holds the hash of the library's name or, in code from before solc 0.5,
//! the name itself. Below the code, a comment may tell which library a hash stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrosol::Address;

use crate::request::Request;
use crate::{files, libraries, render};

const PLACEHOLDER_LENGTH: usize = 40;

/// The comment that names the library of a placeholder.
pub(crate) fn hint(library: &str) -> String {
    format!(
        "// {} -> {library}",
        ferrosol::placeholder(library).trim_matches('_')
    )
}

struct Linker<'l> {
    /// The library and the address for each placeholder.
    known: BTreeMap<String, (&'l str, Address)>,
    /// The comments of these libraries, which are no longer needed.
    hints: BTreeSet<String>,
    used: BTreeSet<&'l str>,
}

pub(crate) fn run(request: &Request, out: &mut impl Write) -> Result<()> {
    let libraries = libraries::parse(&request.solc_settings.libraries)?;
    let mut linker = Linker::new(&libraries);
    let mut linked = Vec::new();
    for path in request
        .paths
        .select(request.inputs.iter().map(PathBuf::from).collect())?
    {
        let (text, unresolved) = linker
            .link(&files::read_text(&path)?)
            .with_context(|| format!("cannot link `{}`", path.display()))?;
        linked.push((path, text, unresolved));
    }

    // Only Yul can name a library without its file, so such a name that matches nothing was meant for what is left.
    let is_complete = linked
        .iter()
        .all(|(_, _, unresolved)| unresolved.is_empty());
    let unused = libraries
        .keys()
        .find(|name| !name.contains(':') && !linker.used.contains(name.as_str()));
    if !is_complete && let Some(name) = unused {
        bail!(
            "no placeholder stands for `{name}`; name the library with its file, as in `File.sol:{name}`"
        );
    }
    for (path, text, unresolved) in linked {
        for placeholder in unresolved {
            let comment = format!("// {} -> ", placeholder.trim_matches('_'));
            let library = text
                .lines()
                .find_map(|line| line.strip_prefix(&comment))
                .unwrap_or(&placeholder);
            render::note(format_args!(
                "Warning: `{}` still needs an address for {library}.\n",
                path.display()
            ));
        }
        if path == Path::new(files::STANDARD_INPUT) {
            writeln!(out, "{text}")?;
        } else {
            files::write(&path, text)?;
        }
    }
    // Scripts that link standard input cut off this line.
    Ok(writeln!(out, "Linking completed.")?)
}

impl<'l> Linker<'l> {
    fn new(libraries: &'l BTreeMap<String, Address>) -> Linker<'l> {
        let mut known = BTreeMap::new();
        for (name, &address) in libraries {
            known.insert(ferrosol::placeholder(name), (name.as_str(), address));
            known.insert(format!("__{name:_<36.36}__"), (name.as_str(), address));
        }
        Linker {
            known,
            hints: libraries.keys().map(|name| hint(name)).collect(),
            used: BTreeSet::new(),
        }
    }

    /// The linked text, and the placeholders that are left in it.
    fn link(&mut self, text: &str) -> Result<(String, BTreeSet<String>)> {
        let mut linked = String::new();
        let mut unresolved = BTreeSet::new();
        for (line, number) in text.lines().zip(1..) {
            if self.hints.contains(line) {
                continue;
            }
            let mut rest = line;
            while !line.starts_with("//")
                && let Some(start) = rest.find('_')
            {
                let placeholder = rest
                    .get(start..start + PLACEHOLDER_LENGTH)
                    .filter(|text| text.starts_with("__") && text.ends_with("__"))
                    .with_context(|| format!("line {number} has a damaged placeholder"))?;
                linked.push_str(&rest[..start]);
                if let Some(&(name, address)) = self.known.get(placeholder) {
                    linked.push_str(&const_hex::encode(address.0));
                    self.used.insert(name);
                } else {
                    linked.push_str(placeholder);
                    unresolved.insert(placeholder.to_owned());
                }
                rest = &rest[start + PLACEHOLDER_LENGTH..];
            }
            linked.push_str(rest);
            linked.push('\n');
        }
        Ok((linked.trim_end().to_owned(), unresolved))
    }
}
