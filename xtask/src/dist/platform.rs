//! The platforms that have packages, and what each registry calls them.
//!
//! A wheel's tag promises the oldest system that the binary runs on. That depends on the machine
//! that has built the binary, so it is read from the binary itself.

use std::env::consts;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use crate::process;

/// The libraries that every system under a `manylinux` tag has, by the start of their names.
const MANYLINUX_LIBRARIES: [&str; 7] = [
    "libc.so",
    "libm.so",
    "libdl.so",
    "librt.so",
    "libpthread.so",
    "libgcc_s.so",
    "ld-linux-",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum System {
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    X64,
    Arm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Platform {
    pub system: System,
    pub processor: Processor,
}

impl Platform {
    pub(super) fn all() -> impl Iterator<Item = Platform> {
        let systems = [System::Linux, System::MacOs, System::Windows].into_iter();
        systems.flat_map(|system| {
            [Processor::X64, Processor::Arm64].map(|processor| Platform { system, processor })
        })
    }

    /// The platform that this runs on.
    pub(super) fn host() -> Result<Platform> {
        let system = match consts::OS {
            "linux" => System::Linux,
            "macos" => System::MacOs,
            "windows" => System::Windows,
            other => bail!("there are no packages for {other}"),
        };
        let processor = match consts::ARCH {
            "x86_64" => Processor::X64,
            "aarch64" => Processor::Arm64,
            other => bail!("there are no packages for {other}"),
        };
        Ok(Platform { system, processor })
    }

    /// Node's `process.platform`.
    pub(super) fn node_system(self) -> &'static str {
        match self.system {
            System::Linux => "linux",
            System::MacOs => "darwin",
            System::Windows => "win32",
        }
    }

    /// Node's `process.arch`.
    pub(super) fn node_processor(self) -> &'static str {
        match self.processor {
            Processor::X64 => "x64",
            Processor::Arm64 => "arm64",
        }
    }

    /// The name in the names of packages, such as `linux-x64`.
    pub(super) fn name(self) -> String {
        format!("{}-{}", self.node_system(), self.node_processor())
    }

    /// The name among solc's binaries, such as `linux-amd64`.
    pub(super) fn solc_name(self) -> &'static str {
        match (self.system, self.processor) {
            (System::Linux, Processor::X64) => "linux-amd64",
            (System::Linux, Processor::Arm64) => "linux-arm64",
            (System::MacOs, Processor::X64) => "macosx-amd64",
            (System::MacOs, Processor::Arm64) => "macosx-arm64",
            (System::Windows, Processor::X64) => "windows-amd64",
            (System::Windows, Processor::Arm64) => "windows-arm64",
        }
    }

    /// The platform tag of a wheel that holds `binary`.
    pub(super) fn wheel_tag(self, binary: &Path) -> Result<String> {
        let inspect = |tool: &str, arguments: &[&str]| {
            let mut command = Command::new(tool);
            process::output(command.args(arguments).arg(binary).env("LC_ALL", "C"))
        };
        let system = match self.system {
            System::Linux => linux_tag(&inspect("readelf", &["--dynamic", "--version-info"])?)?,
            System::MacOs => macos_tag(&inspect("otool", &["-l"])?)?,
            System::Windows => "win".into(),
        };
        let processor = match (self.system, self.processor) {
            (System::Windows, Processor::X64) => "amd64",
            (_, Processor::X64) => "x86_64",
            (System::Linux, Processor::Arm64) => "aarch64",
            (_, Processor::Arm64) => "arm64",
        };
        Ok(format!("{system}_{processor}"))
    }
}

/// Finds the newest version of glibc that a binary asks for, in the output of `readelf`.
fn linux_tag(listing: &str) -> Result<String> {
    for needed in Regex::new(r"\(NEEDED\).*\[(.*)\]")?.captures_iter(listing) {
        let library = &needed[1];
        ensure!(
            MANYLINUX_LIBRARIES
                .iter()
                .any(|name| library.starts_with(name)),
            "the binary needs {library}, which not every Linux has"
        );
    }
    let mut newest: Option<u32> = None;
    for version in Regex::new(r"Name: GLIBC_(\S+)")?.captures_iter(listing) {
        let minor = version[1].split('.').nth(1);
        let minor = minor.with_context(|| format!("no tag stands for GLIBC_{}", &version[1]))?;
        newest = newest.max(Some(minor.parse()?));
    }
    let newest = newest.context("the binary is not linked against glibc")?;
    Ok(format!("manylinux_2_{newest}"))
}

/// Finds the oldest version of macOS that a binary allows, in the output of `otool`.
fn macos_tag(listing: &str) -> Result<String> {
    let pattern =
        Regex::new(r"(?:minos|LC_VERSION_MIN_MACOSX\s+cmdsize \d+\s+version) (\d+)\.(\d+)")?;
    let version = pattern.captures(listing);
    let version = version.context("the binary names no version of macOS")?;
    Ok(format!("macosx_{}_{}", &version[1], &version[2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linux_wheel_names_the_newest_glibc_that_is_used() {
        let listing = "0x1 (NEEDED) Shared library: [libc.so.6]\n\
                       0x10: Name: GLIBC_2.9 Flags: none\n\
                       0x20: Name: GLIBC_2.34 Flags: none\n\
                       0x30: Name: GLIBC_2.2.5 Flags: none\n";
        assert_eq!(linux_tag(listing).unwrap(), "manylinux_2_34");
        assert!(linux_tag(&listing.replace("libc.so.6", "libssl.so.3")).is_err());
        assert!(linux_tag(&listing.replace("2.9", "ABI_DT_RELR")).is_err());
        assert!(linux_tag("There is no dynamic section in this file.").is_err());
    }

    #[test]
    fn a_macos_wheel_names_the_deployment_target() {
        let new = "cmd LC_BUILD_VERSION\n cmdsize 32\n platform 1\n minos 11.0\n sdk 15.2\n";
        let old = "cmd LC_VERSION_MIN_MACOSX\n cmdsize 16\n version 10.12\n sdk 15.2\n";
        assert_eq!(macos_tag(new).unwrap(), "macosx_11_0");
        assert_eq!(macos_tag(old).unwrap(), "macosx_10_12");
    }
}
