#!/usr/bin/env python3
"""Compiles packages from npm with `--verify`, and compares each of their contracts with solc's build.

    packages.py            all of them
    packages.py NAME...    only these
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from common import FERROSOL, ROOT, TEST_BED

OZ4, OZ5 = "@openzeppelin/contracts@4.9.6", "@openzeppelin/contracts@5.1.0"

# Each package, the files to take from it, and what those import.
PACKAGES: dict[str, tuple[str, list[str]]] = {
    # `FinalProxy` is left out: it derives an address from a hash of creation code, which differs between compilers.
    "@axelar-network/axelar-gmp-sdk-solidity@6.2.0": ("contracts/{{express,gateway,gas-estimation,governance,utils}/*,upgradable/{BaseProxy,FixedProxy,InitProxy,Proxy}}.sol", []),
    "@balancer-labs/v3-vault@1.0.0": ("contracts/{BalancerPoolToken,ProtocolFeeController,VaultAdmin,VaultExplorer,VaultExtension,Vault}.sol",
                                      ["@balancer-labs/v3-interfaces@1.0.0", "@balancer-labs/v3-solidity-utils@1.0.0", OZ5]),
    "@chainlink/contracts@1.3.0": ("src/v0.8/{shared/access,shared/token/ERC677,operatorforwarder,vrf}/*.sol", [OZ4]),
    "@ethereum-attestation-service/eas-contracts@1.9.0": ("contracts/{.,resolver/examples,eip712/proxy}/*.sol", [OZ5]),
    "@onchain-id/solidity@2.2.1": ("contracts/{ClaimIssuer,Identity,proxy/*,verifiers/*}.sol", [OZ4]),
    "@openzeppelin/contracts@4.9.6": ("{finance,governance,metatx,token/*/presets,utils/escrow}/*.sol", []),
    "@openzeppelin/contracts-upgradeable@5.1.0": ("{access/manager,finance,governance,metatx}/*.sol", [OZ5]),
    "@pythnetwork/pyth-sdk-solidity@4.2.0": ("*.sol", []),
    "@tokenysolutions/t-rex@4.1.6": ("contracts/{token,registry/implementation,compliance/modular,compliance/modular/modules,roles}/*.sol",
                                     ["@onchain-id/solidity@2.2.1", OZ4, "@openzeppelin/contracts-upgradeable@4.9.6"]),
    "erc721a@4.3.0": ("contracts/*.sol", []),
}


def install(package: str) -> Path:
    folder = ROOT / "target/packages" / re.sub(r"\W", "_", package)
    if not folder.exists():
        # Only the named packages are unpacked: their own dependencies are whole toolchains.
        for needed in (package, *PACKAGES[package][1]):
            target = folder / needed.rsplit("@", 1)[0]
            target.mkdir(parents=True)
            archive = subprocess.run(["npm", "pack", "--silent", needed], cwd=target, capture_output=True, text=True, check=True).stdout.strip()
            subprocess.run(["tar", "xzf", archive, "--strip-components=1"], cwd=target, check=True)
        for source in filter(Path.is_file, folder.rglob("*.sol")):
            source.write_bytes(re.sub(rb"pragma solidity [\^=]?0\.8\.\d+;", b"pragma solidity ^0.8.0;", source.read_bytes()))
    return folder


def main() -> int:
    failures = 0
    for package in [package for package in PACKAGES if any(name in package for name in sys.argv[1:] or [""])]:
        folder = install(package)
        listing = subprocess.run(["bash", "-c", f"ls {package.rsplit('@', 1)[0]}/{PACKAGES[package][0]}"], cwd=folder, capture_output=True, text=True, check=True)
        command = [str(FERROSOL), "compare", "--verify", "--solc", str(TEST_BED / "bin/solc"), "--sequences", "8", *listing.stdout.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        failures += done.returncode != 0
        print(f"{package}: {(done.stdout.splitlines() or [json.dumps(done.stderr[:600])])[-1]}")
        print("".join(line[:300] + "\n" for line in re.findall(r"^.*DIFFERENT.*\n(?:  .*\n)*", done.stdout, re.MULTILINE)), end="", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
