//! From the path in an import to a source unit name. Only text is compared: no file system is asked.

use std::fmt;

use serde::Deserialize;

/// `context:prefix=target`: in files whose names start with `context`, replaces `prefix` in imports.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Remapping {
    pub context: String,
    pub prefix: String,
    pub target: String,
}

impl TryFrom<String> for Remapping {
    type Error = String;

    fn try_from(text: String) -> Result<Remapping, String> {
        let parts = text
            .split_once('=')
            .map(|(left, target)| (left.split_once(':').unwrap_or(("", left)), target));
        match parts {
            Some(((context, prefix), target)) if !prefix.is_empty() => Ok(Remapping {
                context: context.into(),
                prefix: prefix.into(),
                target: target.into(),
            }),
            _ => Err(format!(
                "the remapping `{text}` is not of the form `[context:]prefix=target`"
            )),
        }
    }
}

impl fmt::Display for Remapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}={}", self.context, self.prefix, self.target)
    }
}

/// The source unit that `importer` names with `path`. Of the remappings that match, the one with
/// the longest context wins, then the one with the longest prefix, then the last.
pub(crate) fn resolve_import(importer: &str, path: &str, remappings: &[Remapping]) -> String {
    let mut name = absolute(importer, path);
    let matching = remappings
        .iter()
        .filter(|rule| name.starts_with(&rule.prefix) && importer.starts_with(&rule.context));
    if let Some(rule) = matching.max_by_key(|rule| (rule.context.len(), rule.prefix.len())) {
        name.replace_range(..rule.prefix.len(), &rule.target);
    }
    name
}

/// Only a path that starts with `.` or `..` is relative, and only such a path is normalized.
fn absolute(importer: &str, path: &str) -> String {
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

fn parent(name: &str) -> &str {
    match name
        .rsplit_once('/')
        .map(|(folder, _)| folder.trim_end_matches('/'))
    {
        Some("") if name != "/" => &name[..1],
        Some(folder) => folder,
        None => "",
    }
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
