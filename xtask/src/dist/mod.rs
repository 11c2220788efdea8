//! `cargo xtask dist`: builds the packages of a release. `docs/releasing.md` lists them.
//!
//! The packages that hold the binary are for the platform that this runs on. The others are common
//! to all platforms, and need the result of `cargo xtask web`. No time, owner or order of files on
//! disk reaches a package, so the same checkout and the same binary give the same bytes.

mod crates;
mod file_tree;
mod notices;
mod npm;
mod platform;
mod solc_bin;
mod wheel;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use self::crates::CargoMetadata;
use self::file_tree::FileTree;
use self::platform::Platform;
use crate::{process, web, workspace};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The crate of the binary.
pub(crate) const CLI_CRATE: &str = "ferrosol-cli";
/// The file name of the compiler.
pub(crate) const BINARY_NAME: &str = if cfg!(windows) {
    "ferrosol.exe"
} else {
    "ferrosol"
};
/// The file that has the checksums of the others in its folder.
pub(crate) const CHECKSUMS: &str = "SHA256SUMS";
pub(crate) const LICENCE_FILES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

const LICENCE: &str = env!("CARGO_PKG_LICENSE");

/// The binary is built first, unless the variable `FERROSOL` names one.
#[derive(clap::Args)]
pub(crate) struct Dist {}

impl Dist {
    pub(crate) fn run(&self) -> Result<()> {
        web::ensure_built()?;
        let binary = match env::var_os("FERROSOL") {
            Some(binary) => binary.into(),
            None => build_binary()?,
        };
        let folder = workspace::path("target/dist");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        Packages::build(&binary, &folder)?;
        println!("The packages are in {}", folder.display());
        Ok(())
    }
}

/// Builds a binary that holds no path or date of this machine, and that needs no Visual C++ runtime.
fn build_binary() -> Result<PathBuf> {
    let cargo_home = env::var("CARGO_HOME").context("run this as `cargo xtask dist`")?;
    let mut flags = vec![format!("--remap-path-prefix={cargo_home}=cargo")];
    if cfg!(windows) {
        flags.push("-Ctarget-feature=+crt-static".into());
    }
    let mut build = workspace::cargo("build --locked --release --target-dir target/dist-build");
    build.args(["--package", CLI_CRATE]);
    build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    process::run(build.env("SOURCE_DATE_EPOCH", "0"))?;
    Ok(workspace::path("target/dist-build/release").join(BINARY_NAME))
}

/// The files of a release.
pub(crate) struct Packages {
    pub archive: PathBuf,
    pub wheel: PathBuf,
    pub npm: PathBuf,
    pub npm_binary: PathBuf,
    pub solc_bin: PathBuf,
    pub playground: PathBuf,
    pub crates: Vec<PathBuf>,
}

/// The binary, and the legal texts that every copy of it must come with.
struct NativeBuild<'b> {
    path: &'b Path,
    bytes: &'b [u8],
    platform: Platform,
    licences: FileTree,
}

impl Packages {
    /// Writes the packages into two new folders within `folder`: `common`, and one that is named
    /// after the platform.
    pub(crate) fn build(binary: &Path, folder: &Path) -> Result<Packages> {
        let web = workspace::path("target/web");
        web::ensure_built()?;
        require_this_version(binary)?;

        let metadata = CargoMetadata::read()?;
        let native = NativeBuild {
            path: binary,
            bytes: &fs::read(binary)?,
            platform: Platform::host()?,
            licences: notices::licences(&metadata, CLI_CRATE, "host-tuple")?,
        };
        let web_licences =
            notices::licences(&metadata, "ferrosol-soljson", "wasm32-unknown-unknown")?;

        let own = folder.join(native.platform.name());
        let common = folder.join("common");
        fs::create_dir_all(&own)?;
        fs::create_dir_all(&common)?;
        let packages = Packages {
            archive: write_archive(&native, &own)?,
            wheel: wheel::write(&native, &own)?,
            npm_binary: npm::write_binary_package(&native, &own)?,
            solc_bin: solc_bin::write(&native, &own)?,
            npm: npm::write_main_package(&web, &web_licences, &common)?,
            playground: write_playground(&web, &web_licences, &common)?,
            crates: crates::write(&metadata, &common)?,
        };
        write_checksums(&own)?;
        write_checksums(&common)?;
        Ok(packages)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let native = [&self.archive, &self.wheel, &self.npm_binary, &self.solc_bin];
        let common = [&self.npm, &self.playground];
        native.into_iter().chain(common).chain(&self.crates)
    }
}

/// A binary that was built beforehand may be from another checkout.
fn require_this_version(binary: &Path) -> Result<()> {
    let printed = process::output(Command::new(binary).arg("--version"))?;
    ensure!(
        printed.contains(&format!("ferrosol.{VERSION}")),
        "{} is not ferrosol {VERSION}. It says:\n{printed}",
        binary.display()
    );
    Ok(())
}

fn write_archive(native: &NativeBuild, folder: &Path) -> Result<PathBuf> {
    let mut files = native.licences.clone();
    files.add_program(BINARY_NAME, native.bytes);
    for name in ["README.md", "CHANGELOG.md", "SECURITY.md"] {
        files.add_from_checkout(name)?;
    }
    for name in ["docs", "examples"] {
        files.add_tree(name, FileTree::read(&workspace::path(name))?);
    }

    let name = format!("ferrosol-{VERSION}-{}", native.platform.name());
    let files = files.within(&name);
    if cfg!(windows) {
        files.write_zip(folder.join(format!("{name}.zip")))
    } else {
        files.write_tar_gz(folder.join(format!("{name}.tar.gz")))
    }
}

fn write_playground(web: &Path, licences: &FileTree, folder: &Path) -> Result<PathBuf> {
    let mut files = FileTree::read(&web.join("playground"))?;
    files.add_tree("", licences.clone());
    let name = format!("ferrosol-{VERSION}-playground");
    let path = folder.join(format!("{name}.tar.gz"));
    files.within(&name).write_tar_gz(path)
}

/// Lists the files of a folder in the format of `sha256sum`.
fn write_checksums(folder: &Path) -> Result<()> {
    let mut text = String::new();
    for (name, bytes) in FileTree::read(folder)?.contents() {
        writeln!(text, "{}  {name}", const_hex::encode(Sha256::digest(bytes)))?;
    }
    process::write(&folder.join(CHECKSUMS), &text)
}
