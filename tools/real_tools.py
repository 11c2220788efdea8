#!/usr/bin/env python3
"""Drives forge, Hardhat and Slither with ferrosol as their compiler. Arguments choose among the checks.

It needs the test bed set up, `slither` on the path, and for Hardhat 3 a Node.js 22 as `NODE_22`.
"""

import json
import os
import sys
from pathlib import Path

import hardhat
from common import FERROSOL, FORGE, ROOT, SOLC, copy_project, run, run_checks, write

FIXTURES = ROOT / "tools/fixtures"

SCRIPT = """pragma solidity ^0.8.20;
import "../src/Token.sol";
contract Deploy { function run() external returns (uint256) { return new Token(77).balanceOf(address(0)) + 5; } }
"""
TEST = """pragma solidity ^0.8.20;
import "../src/Token.sol";
contract TokenTest { function testSends() external { new Token(5).transfer(address(1), 2); } }
"""


def forge(folder: Path) -> None:
    write(folder / "foundry.toml", "[profile.default]\noffline = true\noptimizer = true\n")
    write(folder / "src/Token.sol", (ROOT / "examples/Token.sol").read_text())
    write(folder / "script/Deploy.sol", SCRIPT)
    write(folder / "test/Token.t.sol", TEST)
    for arguments, expected in [
        (["build", "--sizes"], "Token"),
        (["test", "-vvvv"], "emit Transfer(from: TokenTest"),
        (["script", "script/Deploy.sol"], "0: uint256 5"),
        (["inspect", "Token", "storageLayout"], "balanceOf"),
        (["inspect", "Token", "irOptimized"], 'object "Token"'),
        (["inspect", "Token", "assembly"], "sub_0: assembly"),
        (["inspect", "Token", "gasEstimates"], "codeDepositCost"),
    ]:
        output = run(folder, FORGE, *arguments, FOUNDRY_SOLC=str(FERROSOL))
        assert expected in output, f"forge {arguments} printed\n{output}"


def next_language(folder: Path) -> None:
    """Each tool runs a source in the next language, and notices a change in what that imports."""
    write(folder / "foundry.toml", '[profile.default]\noffline = true\nsrc = "contracts"\n[lint]\nlint_on_build = false\n')
    for major in (2, 3):
        write(folder / f"{major}/contracts/Next.sol", (FIXTURES / "Next.sol").read_text())
        for step in (1, 2):
            write(folder / f"{major}/lib/Step.sol", f"pragma solidity ^0.8.20; uint256 constant STEP = {step};")
            output = hardhat.call_all(folder / str(major), major, "Next", FERROSOL, {"optimizer": {"enabled": True}})
            assert ("wrong step" in output) == (step == 2), output
    write(folder / "contracts/Next.sol", (FIXTURES / "Next.sol").read_text())
    for step, verdict in ((1, "[PASS]"), (2, "[FAIL: wrong step]")):
        write(folder / "lib/Step.sol", f"pragma solidity ^0.8.20; uint256 constant STEP = {step};")
        output = run(folder, FORGE, "test", "--allow-failure", FOUNDRY_SOLC=str(FERROSOL))
        assert verdict in output, output


def findings(folder: Path, *arguments: object, **environment: str) -> list[str]:
    report = run(folder, "slither", *arguments, "--json", "-", "--fail-none", PATH=f"{FORGE.parent}:{os.environ['PATH']}", **environment)
    # Slither lists the parts of a finding in no fixed order.
    return sorted("\n".join(sorted(finding["description"].splitlines())) for finding in json.loads(report)["results"]["detectors"])


def slither(folder: Path) -> None:
    openzeppelin = copy_project(folder, "openzeppelin-5_0")
    expected, found = (findings(openzeppelin, ".", FOUNDRY_SOLC=str(compiler)) for compiler in (SOLC, FERROSOL))
    assert expected and expected == found, sorted(set(expected) ^ set(found))[:5]
    # The reference solc has no `--combined-json`, so its findings on a single file come by way of forge.
    write(folder / "single/src/Risky.sol", (FIXTURES / "Risky.sol").read_text())
    write(folder / "single/foundry.toml", "[profile.default]\noffline = true\n")
    expected = findings(folder / "single", ".", FOUNDRY_SOLC=str(SOLC))
    (folder / "single/foundry.toml").unlink()
    found = findings(folder / "single", "src/Risky.sol", "--solc", FERROSOL)
    assert any("Reentrancy" in finding for finding in found) and expected == found, sorted(set(expected) ^ set(found))


if __name__ == "__main__":
    sys.exit(run_checks({"forge": forge, "next": next_language, "slither": slither}))
