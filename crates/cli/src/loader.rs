//! Names and finds source files as solc does.
//!
//! A source unit name goes into the metadata, and so into the bytecode. It is the file's path
//! without `.` and `..`, relative to the first root that contains it. The roots are the base path
//! and the include paths.
//!
//! An import may read only from folders that the user has named: the roots, `--allow-paths`, the
//! targets of remappings, and the folders of the files on the command line. Symbolic links do not
//! change a source's name, but they are resolved before access is checked, so a link cannot lead
//! out of those folders.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ferrosol::{Loader, Remapping, Source};

use crate::{files, terminal};

/// The flags that say where files are looked up.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Files")]
pub(crate) struct PathArguments {
    /// The folder in which imports are looked up
    #[arg(long, value_name = "PATH")]
    base_path: Option<OsString>,
    /// Another folder in which imports are looked up
    #[arg(long, value_name = "PATH")]
    pub include_path: Vec<PathBuf>,
    /// Other folders that imports may be read from, separated by commas
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    allow_paths: Vec<String>,
    /// Do not read imported files
    #[arg(long, conflicts_with = "allow_paths")]
    no_import_callback: bool,
    /// Skip the named files that do not exist
    #[arg(long)]
    ignore_missing: bool,
}

impl PathArguments {
    /// The base path, unless it is missing or empty.
    pub(crate) fn explicit_base(&self) -> Option<&Path> {
        let path = self.base_path.as_ref()?;
        (!path.is_empty()).then(|| Path::new(path))
    }

    /// The base path, which is by default the working directory.
    pub(crate) fn base(&self) -> &Path {
        self.explicit_base().unwrap_or(Path::new("."))
    }

    /// These flags with a project's root as the base path, and with the folders that its build tool
    /// gives the compiler.
    pub(crate) fn in_project(&self, root: &Path, of_tool: &PathArguments) -> PathArguments {
        PathArguments {
            base_path: Some(root.into()),
            include_path: [&self.include_path[..], &of_tool.include_path].concat(),
            allow_paths: [&self.allow_paths[..], &of_tool.allow_paths].concat(),
            ..self.clone()
        }
    }

    /// Applies `--ignore-missing` to the named files, and fails if none is left to read.
    pub(crate) fn files_to_read(&self, mut named: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        ensure!(!named.is_empty(), "name a file, or `-` for standard input");
        if self.ignore_missing {
            let is_missing = |path: &mut PathBuf| path != files::STANDARD_INPUT && !path.is_file();
            for path in named.extract_if(.., is_missing) {
                terminal::print_note(format_args!(
                    "Info: `{}` is skipped, as there is no such file.\n",
                    path.display()
                ));
            }
            ensure!(!named.is_empty(), "none of the named files is there");
        }
        Ok(named)
    }
}

/// Reads sources from the file system, both those on the command line and those they import.
pub(crate) struct FileLoader {
    /// Where a source unit name is looked up: the base path, then the include paths.
    roots: Vec<PathBuf>,
    has_base_path: bool,
    /// The folders that imports may read from, with symbolic links resolved.
    allowed_folders: Vec<PathBuf>,
    reads_imports: bool,
}

impl FileLoader {
    /// Makes a loader that may read from the roots and from `--allow-paths`.
    pub(crate) fn new(paths: &PathArguments) -> Result<FileLoader> {
        let base = paths.base();
        ensure!(
            base.is_dir(),
            "the base path `{}` is not a folder",
            base.display()
        );
        let mut loader = FileLoader {
            roots: Vec::new(),
            has_base_path: paths.explicit_base().is_some(),
            allowed_folders: Vec::new(),
            reads_imports: !paths.no_import_callback,
        };
        loader.add_root(base)?;
        for folder in &paths.include_path {
            loader.add_root(folder)?;
        }
        for folder in &paths.allow_paths {
            loader.allow(folder.as_ref());
        }
        Ok(loader)
    }

    fn add_root(&mut self, folder: &Path) -> Result<()> {
        let root = normalize(folder)?;
        self.allow(&root);
        self.roots.push(root);
        Ok(())
    }

    /// Lets imports read from a folder. One that does not exist is ignored.
    fn allow(&mut self, folder: &Path) {
        if let Ok(resolved) = folder.canonicalize() {
            self.allowed_folders.push(resolved);
        }
    }

    /// Lets imports read from the target of a remapping.
    ///
    /// A target is a textual prefix: `lib/a` also leads to `lib/abc/X.sol`. So unless it clearly
    /// names a folder, its parent folder is allowed.
    pub(crate) fn allow_target(&mut self, remapping: &Remapping) {
        let target = Path::new(&remapping.target);
        if remapping.target.ends_with(std::path::is_separator) || target.file_name().is_none() {
            self.allow(target);
        } else if let Some(folder) = target.parent() {
            // The parent of a bare name is the empty path, which `.` makes valid.
            self.allow(&Path::new(".").join(folder));
        }
    }

    /// Reads the files on the command line, and returns them by source unit name. Imports may then
    /// read from their folders.
    pub(crate) fn read_named(&mut self, named: &[PathBuf]) -> Result<BTreeMap<String, Source>> {
        let mut paths_by_name: BTreeMap<String, PathBuf> = BTreeMap::new();
        let mut sources = BTreeMap::new();
        for given in named {
            let path = normalize(given)?;
            let name = if given == files::STANDARD_INPUT {
                "<stdin>".to_owned()
            } else {
                self.source_unit_name(&path)
            };
            if let Some(other) = paths_by_name.get(&name) {
                ensure!(
                    *other == path,
                    "`{}` and `{}` would both be the source `{name}`; change the base path or the \
                     include paths",
                    other.display(),
                    path.display()
                );
                continue;
            }

            sources.insert(name.clone(), files::read_source(given)?.into());
            paths_by_name.insert(name, path);
            if let Ok(mut folder) = given.canonicalize() {
                folder.pop();
                self.allowed_folders.push(folder);
            }
        }
        self.allowed_folders.sort();
        self.allowed_folders.dedup();
        Ok(sources)
    }

    /// Names the file at a normalized path. A file outside all roots keeps its absolute path.
    fn source_unit_name(&self, path: &Path) -> String {
        let relative = self
            .roots
            .iter()
            .find_map(|root| path.strip_prefix(root).ok());
        let name = relative.unwrap_or(path).to_string_lossy();
        name.replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Finds the file that a source unit name stands for, with symbolic links resolved. It is an
    /// error if two roots have different files of that name.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        // With a base path, a name that starts with `/` is first looked up inside the roots, and
        // only then taken as an absolute path.
        let relative = if self.has_base_path {
            name.trim_start_matches('/')
        } else {
            name
        };
        let mut found = self
            .roots
            .iter()
            .filter_map(|root| root.join(relative).canonicalize().ok());
        let path = found
            .next()
            .or_else(|| self.roots[0].join(name).canonicalize().ok())
            .ok_or("There is no such file in the base path or the include paths.")?;
        if let Some(other) = found.find(|other| *other != path) {
            return Err(format!(
                "It could be `{}` or `{}`.",
                path.display(),
                other.display()
            ));
        }
        Ok(path)
    }
}

impl Loader for FileLoader {
    fn load(&self, name: &str) -> Result<String, String> {
        if !self.reads_imports {
            return Err("Add it to `sources`: `--no-import-callback` is given.".to_owned());
        }
        let path = self.find(name.strip_prefix("file://").unwrap_or(name))?;
        if !self
            .allowed_folders
            .iter()
            .any(|folder| path.starts_with(folder))
        {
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

/// Makes a path absolute and removes `.` and `..` from its text, without following symbolic links.
pub(crate) fn normalize(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .map(path_clean::clean)
        .with_context(|| format!("cannot use `{}`", path.display()))
}
