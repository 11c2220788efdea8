//! Reads source files. As in solc, an import may reach only into the folders that the user has named.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use ferrosol::Loader;

use crate::request::Request;

pub(crate) struct Files {
    /// Where a source unit name is looked up: the base path, then the include paths.
    roots: Vec<PathBuf>,
    /// Without symbolic links.
    allowed: Vec<PathBuf>,
    reads_imports: bool,
}

impl Files {
    pub(crate) fn new(request: &Request) -> Result<Files> {
        let base = request.base_path.clone().unwrap_or_else(|| ".".into());
        let absolute = |path: &PathBuf| {
            std::path::absolute(path).with_context(|| format!("cannot use the folder `{}`", path.display()))
        };
        let roots: Vec<PathBuf> =
            std::iter::once(&base).chain(&request.include_path).map(absolute).collect::<Result<_>>()?;
        let mut files = Files { roots: roots.clone(), allowed: Vec::new(), reads_imports: !request.no_import_callback };
        roots
            .iter()
            .map(PathBuf::as_path)
            .chain(request.allow_paths.iter().map(Path::new))
            .for_each(|folder| files.allow(folder));
        Ok(files)
    }

    pub(crate) fn allow(&mut self, folder: &Path) {
        self.allowed.extend(folder.canonicalize());
    }

    /// The source unit name and the text of a file on the command line. Its folder becomes readable.
    pub(crate) fn read_given(&mut self, argument: &str) -> Result<(String, String)> {
        if argument == "-" {
            return Ok(("<stdin>".to_owned(), io::read_to_string(io::stdin()).context("cannot read standard input")?));
        }
        let text = fs::read_to_string(argument).with_context(|| format!("cannot read `{argument}`"))?;
        let path = std::path::absolute(argument)?;
        path.parent().inspect(|folder| self.allow(folder));
        let relative = self.roots.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(&path);
        Ok((relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), text))
    }
}

impl Loader for Files {
    fn load(&self, name: &str) -> Result<String, String> {
        if !self.reads_imports {
            return Err("Add it to `sources`: `--no-import-callback` is given.".to_owned());
        }
        let name = name.strip_prefix("file://").unwrap_or(name);
        let mut found = self.roots.iter().filter_map(|root| root.join(name).canonicalize().ok());
        let path = found.next().ok_or("There is no such file in the base path or the include paths.")?;
        if let Some(other) = found.find(|other| *other != path) {
            return Err(format!("It could be `{}` or `{}`.", path.display(), other.display()));
        }
        if !self.allowed.iter().any(|folder| path.starts_with(folder)) {
            return Err("It lies outside the folders that may be read. Add its folder to `--allow-paths`.".to_owned());
        }
        fs::read_to_string(path).map_err(|error| format!("It cannot be read: {error}."))
    }
}

/// Writes a file whole or not at all.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().make_in(folder, |temporary| fs::File::create_new(temporary))?;
        io::Write::write_all(&mut file.as_file(), content.as_ref())?;
        anyhow::Ok(file.persist(path)?)
    };
    attempt().map(drop).with_context(|| format!("cannot write `{}`", path.display()))
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let attempt = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    attempt().with_context(|| format!("cannot read `{}`", path.display()))
}
