//! Compiles packages from npm with `--verify`, and compares each of their contracts with solc's
//! build.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;

use crate::{process, test_bed, workspace};

const OPENZEPPELIN_4: &str = "@openzeppelin/contracts@4.9.6";
const OPENZEPPELIN_5: &str = "@openzeppelin/contracts@5.1.0";
const ONCHAIN_ID: &str = "@onchain-id/solidity@2.2.1";

struct Package {
    /// The name and the version, as npm takes them.
    spec: &'static str,
    /// The folder within the package that `files` are relative to.
    folder: &'static str,
    /// Patterns for the files to compare, without `.sol` and separated by spaces.
    files: &'static str,
    /// The packages that those files import.
    imports: &'static [&'static str],
}

const PACKAGES: &[Package] = &[
    // `FinalProxy` is left out. It derives an address from a hash of creation code, which differs
    // between compilers.
    Package {
        spec: "@axelar-network/axelar-gmp-sdk-solidity@6.2.0",
        folder: "contracts",
        files: "express/* gateway/* gas-estimation/* governance/* utils/* upgradable/BaseProxy \
                upgradable/FixedProxy upgradable/InitProxy upgradable/Proxy",
        imports: &[],
    },
    Package {
        spec: "@balancer-labs/v3-vault@1.0.0",
        folder: "contracts",
        files: "BalancerPoolToken ProtocolFeeController VaultAdmin VaultExplorer VaultExtension Vault",
        imports: &[
            "@balancer-labs/v3-interfaces@1.0.0",
            "@balancer-labs/v3-solidity-utils@1.0.0",
            OPENZEPPELIN_5,
        ],
    },
    Package {
        spec: "@chainlink/contracts@1.3.0",
        folder: "src/v0.8",
        files: "shared/access/* shared/token/ERC677/* operatorforwarder/* vrf/*",
        imports: &[OPENZEPPELIN_4],
    },
    Package {
        spec: "@ethereum-attestation-service/eas-contracts@1.9.0",
        folder: "contracts",
        files: "* resolver/examples/* eip712/proxy/*",
        imports: &[OPENZEPPELIN_5],
    },
    Package {
        spec: ONCHAIN_ID,
        folder: "contracts",
        files: "ClaimIssuer Identity proxy/* verifiers/*",
        imports: &[OPENZEPPELIN_4],
    },
    Package {
        spec: OPENZEPPELIN_4,
        folder: "",
        files: "finance/* governance/* metatx/* token/*/presets/* utils/escrow/*",
        imports: &[],
    },
    Package {
        spec: "@openzeppelin/contracts-upgradeable@5.1.0",
        folder: "",
        files: "access/manager/* finance/* governance/* metatx/*",
        imports: &[OPENZEPPELIN_5],
    },
    Package {
        spec: "@pythnetwork/pyth-sdk-solidity@4.2.0",
        folder: "",
        files: "*",
        imports: &[],
    },
    Package {
        spec: "@tokenysolutions/t-rex@4.1.6",
        folder: "contracts",
        files: "token/* registry/implementation/* compliance/modular/* compliance/modular/modules/* roles/*",
        imports: &[
            ONCHAIN_ID,
            OPENZEPPELIN_4,
            "@openzeppelin/contracts-upgradeable@4.9.6",
        ],
    },
    Package {
        spec: "erc721a@4.3.0",
        folder: "contracts",
        files: "*",
        imports: &[],
    },
];

pub(super) fn check(folder: &Path) -> Result<()> {
    let mut failures = 0;
    for (index, package) in PACKAGES.iter().enumerate() {
        let project = folder.join(index.to_string());
        for spec in package.imports.iter().chain([&package.spec]) {
            unpack(spec, &project)?;
        }
        match compare(package, &project) {
            Ok(printed) => println!(
                "     {}: {}",
                package.spec,
                process::last_lines(&printed, 2)
            ),
            Err(error) => {
                println!("     {}: {error:#}", package.spec);
                failures += 1;
            }
        }
    }
    ensure!(
        failures == 0,
        "{failures} packages differ or do not compile"
    );
    Ok(())
}

fn name_of(spec: &str) -> Result<&str> {
    let (name, _) = spec.rsplit_once('@').context("a package has no version")?;
    Ok(name)
}

/// Unpacks one package, without its dependencies, which are whole toolchains. Its pragmas are
/// widened to admit the reference solc.
fn unpack(spec: &str, project: &Path) -> Result<()> {
    let folder = project.join(name_of(spec)?);
    fs::create_dir_all(&folder)?;
    let archive = process::output(
        Command::new("npm")
            .args(["pack", "--silent", spec])
            .current_dir(&folder),
    )?;
    process::run(
        Command::new("tar")
            .args(["xzf", archive.trim(), "--strip-components=1"])
            .current_dir(&folder),
    )?;

    let pragma = Regex::new(r"pragma solidity [\^=]?0\.8\.\d+;")?;
    for path in glob::glob(&folder.join("**/*.sol").to_string_lossy())? {
        let path = path?;
        if path.is_file() {
            let text = fs::read(&path)?;
            fs::write(&path, pragma.replace_all(&text, b"pragma solidity ^0.8.0;"))?;
        }
    }
    Ok(())
}

fn compare(package: &Package, project: &Path) -> Result<String> {
    let mut command = Command::new(workspace::ferrosol());
    command
        .args(["compare", "--verify", "--sequences", "8", "--solc"])
        .arg(test_bed::solc());

    let folder = project.join(name_of(package.spec)?).join(package.folder);
    for pattern in package.files.split(' ') {
        for path in glob::glob(&folder.join(format!("{pattern}.sol")).to_string_lossy())? {
            command.arg(path?.strip_prefix(project)?);
        }
    }
    let finished = command.current_dir(project).output()?;
    let printed = String::from_utf8(finished.stdout)?;
    // Status 3 says that the builds agree on every call, but that some branches were not reached.
    ensure!(
        matches!(finished.status.code(), Some(0 | 3)) && printed.contains(": tested"),
        "{printed}{}",
        String::from_utf8_lossy(&finished.stderr)
    );
    Ok(printed)
}
