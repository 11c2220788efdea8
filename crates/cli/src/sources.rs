//! Names and finds source files as solc does. An import may reach only into the folders that the user has named.
//!
//! A source's name goes into the metadata, and so into the code. It is the path without `.` and `..`, relative to the
//! first root that holds it. Symbolic links do not change the name, but they are resolved before access is granted.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ferrosol::{Loader, Remapping, Source};

use crate::{files, render};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Files")]
pub(crate) struct Paths {
    /// The folder in which imports are looked up
    #[arg(long, value_name = "PATH")]
    base_path: Option<OsString>,
    /// A further folder in which imports are looked up
    #[arg(long, value_name = "PATH")]
    pub include_path: Vec<PathBuf>,
    /// Further folders that imports may be read from, with commas between
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    allow_paths: Vec<String>,
    /// Read no imported file
    #[arg(long, conflicts_with = "allow_paths")]
    no_import_callback: bool,
    /// Skip the named files that are not there
    #[arg(long)]
    ignore_missing: bool,
}

impl Paths {
    /// An empty base path is none.
    pub(crate) fn base(&self) -> Option<&Path> {
        self.base_path
            .as_ref()
            .filter(|path| !path.is_empty())
            .map(Path::new)
    }

    /// The named files that are to be read.
    pub(crate) fn select(&self, mut named: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        ensure!(!named.is_empty(), "name a file, or `-` for standard input");
        if self.ignore_missing {
            let is_missing = |path: &mut PathBuf| path != files::STANDARD_INPUT && !path.is_file();
            for path in named.extract_if(.., is_missing) {
                render::note(format_args!(
                    "Info: `{}` is skipped, as there is no such file.\n",
                    path.display()
                ));
            }
            ensure!(!named.is_empty(), "none of the named files is there");
        }
        Ok(named)
    }
}

pub(crate) struct Sources {
    /// Where a source unit name is looked up: the base path, then the include paths.
    roots: Vec<PathBuf>,
    has_base_path: bool,
    /// Without symbolic links.
    allowed: Vec<PathBuf>,
    reads_imports: bool,
}

impl Sources {
    pub(crate) fn new(paths: &Paths) -> Result<Sources> {
        let base = paths.base().unwrap_or(Path::new("."));
        ensure!(
            base.is_dir(),
            "the base path `{}` is not a folder",
            base.display()
        );
        let mut sources = Sources {
            roots: Vec::new(),
            has_base_path: paths.base().is_some(),
            allowed: Vec::new(),
            reads_imports: !paths.no_import_callback,
        };
        for root in std::iter::once(base).chain(paths.include_path.iter().map(PathBuf::as_path)) {
            let root = normalize(root)?;
            sources.allow(&root);
            sources.roots.push(root);
        }
        for folder in &paths.allow_paths {
            sources.allow(folder.as_ref());
        }
        Ok(sources)
    }

    fn allow(&mut self, folder: &Path) {
        self.allowed.extend(folder.canonicalize());
    }

    /// A target is a prefix of paths, so unless it ends in a folder's separator, the folder around it is opened.
    pub(crate) fn allow_target(&mut self, remapping: &Remapping) {
        let target = Path::new(&remapping.target);
        if remapping.target.ends_with(std::path::is_separator) || target.file_name().is_none() {
            self.allow(target);
        } else if let Some(folder) = target.parent() {
            self.allow(&Path::new(".").join(folder));
        }
    }

    /// Reads the files on the command line, by source unit name. Their folders become readable.
    pub(crate) fn read_named(&mut self, named: &[PathBuf]) -> Result<BTreeMap<String, Source>> {
        let mut origins: BTreeMap<String, PathBuf> = BTreeMap::new();
        let mut sources = BTreeMap::new();
        for given in named {
            let path = normalize(given)?;
            let name = if given == files::STANDARD_INPUT {
                "<stdin>".to_owned()
            } else {
                self.name(&path)
            };
            if let Some(other) = origins.get(&name) {
                ensure!(
                    *other == path,
                    "`{}` and `{}` would both be the source `{name}`; change the base path or the include paths",
                    other.display(),
                    path.display()
                );
                continue;
            }
            sources.insert(name.clone(), files::read_source(given)?.into());
            origins.insert(name, path);
            if let Ok(mut folder) = given.canonicalize() {
                folder.pop();
                self.allowed.push(folder);
            }
        }
        self.allowed.sort();
        self.allowed.dedup();
        Ok(sources)
    }

    fn name(&self, path: &Path) -> String {
        let relative = self
            .roots
            .iter()
            .find_map(|root| path.strip_prefix(root).ok())
            .unwrap_or(path);
        relative
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The one file that a source unit name stands for, without symbolic links.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        // Under a base path, a name that starts with `/` is looked for within the roots first.
        let within = if self.has_base_path {
            name.trim_start_matches('/')
        } else {
            name
        };
        let mut found = self
            .roots
            .iter()
            .filter_map(|root| root.join(within).canonicalize().ok());
        let path = found
            .next()
            .or_else(|| self.roots[0].join(name).canonicalize().ok());
        let path = path.ok_or("There is no such file in the base path or the include paths.")?;
        match found.find(|other| *other != path) {
            Some(other) => Err(format!(
                "It could be `{}` or `{}`.",
                path.display(),
                other.display()
            )),
            None => Ok(path),
        }
    }
}

impl Loader for Sources {
    fn load(&self, name: &str) -> Result<String, String> {
        if !self.reads_imports {
            return Err("Add it to `sources`: `--no-import-callback` is given.".to_owned());
        }
        let path = self.find(name.strip_prefix("file://").unwrap_or(name))?;
        if !self.allowed.iter().any(|folder| path.starts_with(folder)) {
            return Err(
                "It lies outside the folders that may be read. Add its folder to `--allow-paths`."
                    .to_owned(),
            );
        }
        if !path.is_file() {
            return Err("It is not a regular file.".to_owned());
        }
        files::read_source(&path)
            .map_err(|error| format!("It cannot be read: {}.", error.root_cause()))
    }
}

/// The absolute path without `.` and `..`. The file system is not asked.
fn normalize(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .map(path_clean::clean)
        .with_context(|| format!("cannot use `{}`", path.display()))
}
