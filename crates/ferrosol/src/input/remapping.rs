//! Resolves the path in an import to a source unit name.
//!
//! As in solc, this works on text alone, and never looks at a file system.

use std::fmt;

use serde::Deserialize;

/// A rule that rewrites the paths in imports. It is written `context:prefix=target`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Remapping {
    /// The rule applies in files whose names start with this. It may be empty.
    pub context: String,
    /// The rule applies to paths that start with this.
    pub prefix: String,
    /// What replaces the prefix.
    pub target: String,
}

impl TryFrom<String> for Remapping {
    type Error = String;

    fn try_from(text: String) -> Result<Remapping, String> {
        let invalid =
            || format!("the remapping `{text}` is not of the form `[context:]prefix=target`");
        let (pattern, target) = text.split_once('=').ok_or_else(invalid)?;
        let (context, prefix) = pattern.split_once(':').unwrap_or(("", pattern));
        if prefix.is_empty() {
            return Err(invalid());
        }
        Ok(Remapping {
            context: context.into(),
            prefix: prefix.into(),
            target: target.into(),
        })
    }
}

impl fmt::Display for Remapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}={}", self.context, self.prefix, self.target)
    }
}

/// The source unit that the file `importer` names with `path`. Of the remappings that match, the
/// one with the longest context wins, then the one with the longest prefix, and then the last.
pub(crate) fn resolve_import(importer: &str, path: &str, remappings: &[Remapping]) -> String {
    let mut name = resolve_relative(importer, path);
    let matching = remappings
        .iter()
        .filter(|rule| name.starts_with(&rule.prefix) && importer.starts_with(&rule.context));
    if let Some(rule) = matching.max_by_key(|rule| (rule.context.len(), rule.prefix.len())) {
        name.replace_range(..rule.prefix.len(), &rule.target);
    }
    name
}

/// Resolves a path against the importing file. Only a path that starts with `.` or `..` is
/// relative, and only such a path is normalized.
fn resolve_relative(importer: &str, path: &str) -> String {
    if !matches!(path.split('/').next(), Some("." | "..")) {
        return path.to_owned();
    }
    let mut name = parent(importer).to_owned();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => name.truncate(parent(&name).len()),
            _ => {
                if !name.is_empty() && !name.ends_with('/') {
                    name.push('/');
                }
                name.push_str(segment);
            }
        }
    }
    name
}

/// A name without its last segment. The parent of `/a` is `/`, and that of `/` or `a` is empty.
fn parent(name: &str) -> &str {
    let Some((folder, _)) = name.rsplit_once('/') else {
        return "";
    };
    let folder = folder.trim_end_matches('/');
    if folder.is_empty() && name != "/" {
        return "/";
    }
    folder
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_follow_the_importer() {
        for (importer, path, name) in [
            ("a/b/c.sol", "./d.sol", "a/b/d.sol"),
            ("a/b/c.sol", "../x/./y/../d.sol", "a/x/d.sol"),
            ("a/b/c.sol", "../../../../d.sol", "d.sol"),
            ("a//b//c.sol", ".//d.sol", "a//b/d.sol"),
            ("/a/c.sol", "../d.sol", "/d.sol"),
            ("/a/c.sol", "../../d.sol", "d.sol"),
            ("a/b/c.sol", "x/../d.sol", "x/../d.sol"),
            ("a/b/c.sol", ".hidden/d.sol", ".hidden/d.sol"),
        ] {
            assert_eq!(
                resolve_import(importer, path, &[]),
                name,
                "{path} from {importer}"
            );
        }
    }

    #[test]
    fn context_outranks_prefix_and_the_last_breaks_ties() {
        let rules = ["x/=first/", "x/=last/", "x/y/=long/", "old:x/=context/"];
        let rules = rules.map(|text| Remapping::try_from(text.to_owned()).unwrap());
        assert_eq!(resolve_import("a.sol", "x/f.sol", &rules), "last/f.sol");
        assert_eq!(resolve_import("a.sol", "x/y/f.sol", &rules), "long/f.sol");
        assert_eq!(
            resolve_import("old/a.sol", "x/y/f.sol", &rules),
            "context/y/f.sol"
        );
    }
}
