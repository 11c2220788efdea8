//! Installs each built package in a clean folder, and runs the README's first example with it.
//!
//! npm and pip get the packages as files, and may not use the network. The release workflow runs
//! this check on every platform.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::dist::{BINARY_NAME, CHECKSUMS, CLI_CRATE, LICENCE_FILES, Packages, VERSION};
use crate::{process, workspace};

/// The ending of npm's commands.
const NPM_SUFFIX: &str = if cfg!(windows) { ".cmd" } else { "" };
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The folder for programs in a virtual environment of Python.
const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// The profile that cargo has compiled this program with.
const PROFILE: &str = if cfg!(debug_assertions) {
    "dev"
} else {
    "release"
};

/// Installs a package in an empty folder, and returns the command that this has provided.
type Installer = fn(&Packages, &Path) -> Result<PathBuf>;

const INSTALLERS: [(&str, Installer); 5] = [
    ("archive", install_archive),
    ("solc-bin", install_solc_bin),
    ("npm", install_with_npm),
    ("pip", install_with_pip),
    ("cargo", install_with_cargo),
];

pub(super) fn check(folder: &Path) -> Result<()> {
    let binary = path::absolute(workspace::ferrosol())?;
    let packages = Packages::build(&binary, &folder.join("dist"))?;
    for package in packages.files() {
        check_checksum(package)?;
    }
    let playground = unpack(&packages.playground, &folder.join("playground"))?;
    require_files(&playground, &["index.html"])?;

    let expected = run_first_example(&binary, folder)?;
    ensure!(expected.contains("Binary:"), "the example gives no code");
    for (name, install) in INSTALLERS {
        // People have spaces in their paths.
        let clean = folder.join(format!("from {name}"));
        fs::create_dir(&clean)?;
        let start = Instant::now();
        let command = install(&packages, &clean).with_context(|| format!("from {name}"))?;
        let printed = run_first_example(&command, &clean)?;
        ensure!(
            printed == expected,
            "the install from {name} gives other code"
        );
        println!("     from {name}: {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn run_first_example(ferrosol: &Path, folder: &Path) -> Result<String> {
    fs::copy(
        workspace::path("examples/Token.sol"),
        folder.join("Token.sol"),
    )?;
    let mut command = command_in(folder, ferrosol);
    process::output(command.args(["--optimize", "--bin", "--abi", "Token.sol"]))
}

/// A command that can find no other ferrosol than the one that was installed.
fn command_in(folder: &Path, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).env_remove("FERROSOL_BINARY");
    command
}

fn sha256_of(path: &Path) -> Result<String> {
    Ok(const_hex::encode(Sha256::digest(fs::read(path)?)))
}

fn check_checksum(package: &Path) -> Result<()> {
    let name = package.file_name().unwrap_or_default().display();
    let line = format!("{}  {name}\n", sha256_of(package)?);
    let listed = process::read(&package.with_file_name(CHECKSUMS))?;
    ensure!(listed.contains(&line), "{name} has a wrong checksum");
    Ok(())
}

/// Unpacks an archive into a new folder, and returns the one folder that the archive holds. That
/// must have the licences.
fn unpack(archive: &Path, folder: &Path) -> Result<PathBuf> {
    let file = File::open(archive)?;
    if archive.extension() == Some("zip".as_ref()) {
        zip::ZipArchive::new(file)?.extract(folder)?;
    } else {
        let mut archive = tar::Archive::new(GzDecoder::new(file));
        // cargo tells by the time of a file whether it has to be compiled again.
        archive.set_preserve_mtime(false);
        archive.unpack(folder)?;
    }
    let top = fs::read_dir(folder)?.next();
    let top = top.context("an archive is empty")??.path();
    require_files(&top, &LICENCE_FILES)?;
    Ok(top)
}

fn require_files(folder: &Path, names: &[&str]) -> Result<()> {
    for name in names {
        let path = folder.join(name);
        ensure!(path.is_file(), "{} is missing", path.display());
    }
    Ok(())
}

fn install_archive(packages: &Packages, folder: &Path) -> Result<PathBuf> {
    let unpacked = unpack(&packages.archive, folder)?;
    let notices = process::read(&unpacked.join("THIRD-PARTY-NOTICES"))?;
    // mimalloc's C code has this notice, which is not at the top of its crate.
    ensure!(
        notices.contains("Microsoft Corporation"),
        "a notice is missing"
    );
    Ok(unpacked.join(BINARY_NAME))
}

/// Requires that each listed file has its hash and stands in for its release. Returns the latest.
fn install_solc_bin(packages: &Packages, folder: &Path) -> Result<PathBuf> {
    let unpacked = unpack(&packages.solc_bin, folder)?;
    let list: Value = serde_json::from_str(&process::read(&unpacked.join("list.json"))?)?;
    let text = |value: &Value| value.as_str().unwrap_or("(missing)").to_owned();
    let latest = unpacked.join(text(&list["releases"][text(&list["latestRelease"])]));
    let hash = format!("0x{}", sha256_of(&latest)?);

    for build in list["builds"]
        .as_array()
        .context("the list has no builds")?
    {
        let binary = unpacked.join(text(&build["path"]));
        let printed = process::output(Command::new(binary).arg("--version"))?;
        let version = format!("Version: {}", text(&build["longVersion"]));
        ensure!(
            printed.contains(&version) && build["sha256"] == hash,
            "{build} is wrong for a binary that says:\n{printed}"
        );
    }
    Ok(latest)
}

fn install_with_npm(packages: &Packages, folder: &Path) -> Result<PathBuf> {
    process::write(&folder.join("package.json"), "{}")?;
    let mut npm = command_in(folder, format!("npm{NPM_SUFFIX}"));
    npm.args(["install", "--offline", "--no-audit", "--ignore-scripts"]);
    npm.args(["--cache", "empty-cache"]);
    process::output(npm.args([&packages.npm, &packages.npm_binary]))?;

    process::output(command_in(folder, "node").arg(workspace::path("tools/npm-package.js")))?;
    Ok(folder.join(format!("node_modules/.bin/ferrosol{NPM_SUFFIX}")))
}

fn install_with_pip(packages: &Packages, folder: &Path) -> Result<PathBuf> {
    process::output(command_in(folder, PYTHON).args(["-m", "venv", "venv"]))?;
    let programs = folder.join("venv").join(VENV_PROGRAMS);
    let mut pip = command_in(folder, programs.join("pip"));
    pip.args(["install", "--no-index", "--disable-pip-version-check"]);
    process::output(pip.arg(&packages.wheel))?;
    Ok(programs.join(BINARY_NAME))
}

/// Builds the `.crate` files, which stand in for those of the registry.
///
/// To save time, ferrosol's own crates are not optimized, and their dependencies are those that
/// cargo has compiled for this program. The binary stays out of the checkout's `target`.
fn install_with_cargo(packages: &Packages, folder: &Path) -> Result<PathBuf> {
    let cli = unpack_crates(&packages.crates, folder)?;
    // This puts the unpacked crates into the lock file, and keeps the versions of all others.
    process::output(command_in(&cli, "cargo").args(["fetch", "--offline"]))?;

    let mut install = command_in(&cli, "cargo");
    install.args(["install", "--frozen", "--profile", PROFILE, "--path", "."]);
    install.env("CARGO_BUILD_BUILD_DIR", workspace::path("target"));
    install.env("CARGO_TARGET_DIR", folder.join("target"));
    process::output(install.arg("--root").arg(folder))?;
    Ok(folder.join("bin").join(BINARY_NAME))
}

/// Returns the folder of the command line's crate, which is set up to use the others.
///
/// The others are put within it. cargo then names their builds by relative paths, so that each run
/// overwrites those of the last.
fn unpack_crates(crates: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let suffix = format!("-{VERSION}.crate");
    let cli = crates[0].with_file_name(format!("{CLI_CRATE}{suffix}"));
    let cli = unpack(&cli, folder)?;

    // A compiled dependency is reused only under the profile that it was compiled with.
    let manifest: Value = toml::from_str(&process::read(&workspace::path("Cargo.toml"))?)?;
    let mut config = json!({ "profile": manifest["profile"] });
    for file in crates {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.trim_end_matches(&suffix);
        let unpacked = unpack(file, &cli.join("crates").join(name))?;
        require_files(&unpacked, &["README.md"])?;

        config["profile"][PROFILE]["package"][name] = json!({ "opt-level": 0 });
        if name != CLI_CRATE {
            config["patch"]["crates-io"][name] = json!({ "path": unpacked });
        }
    }
    process::write(&cli.join(".cargo/config.toml"), &toml::to_string(&config)?)?;
    Ok(cli)
}
