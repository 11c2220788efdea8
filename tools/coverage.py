#!/usr/bin/env python3
"""Compares what `forge coverage` and solidity-coverage report under ferrosol and under solc.

Arguments choose among the checks. It needs the test bed set up, and `npm install` run in `tools/hardhat-coverage`.

forge's report under solc misses some items that have run. Each such difference must be proved by that same report: it
marks a line as hit that cannot run unless the item does.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import hardhat
from common import FERROSOL, FORGE, ROOT, SOLC, copy_project, run, run_checks, write


class Item(NamedTuple):
    file: str
    line: int
    # `line`, `function`, `branch` or `statement`, with what tells it from others of its line.
    kind: str


Report = dict[Item, bool]

# For items that solc's build misses, the line in the same file that shows them to have run. Functions need no entry.
WITNESSES = {
    # The last jump within an `if` belongs to another `if` in its arms, and forge takes that for the `else`.
    Item("contracts/governance/Governor.sol", 807, "branch 1"): 811,
    Item("contracts/governance/Governor.sol", 811, "branch 1"): 815,
    Item("src/utils/FixedPointMathLib.sol", 132, "branch 0"): 134,
    # solc jumps straight out of the loop, which this `break` is the only way to leave.
    Item("src/utils/LibString.sol", 64, "branch 0"): 68,
    Item("src/utils/LibString.sol", 64, "statement break"): 68,
}
# The same, where the witness is a test that passes. forge counts one copy of a modifier, and another one fails.
TEST_WITNESSES = {Item("src/auth/Owned.sol", 20, "branch 0"): "[PASS] testCallFunctionAsNonOwner()"}

# solc cannot compile this call without its optimizer, for lack of stack.
TOO_DEEP = """_permitTransferFrom(
            permit, transferDetails, owner, permit.hashWithWitness(witness, witnessTypeString), signature
"""
SHALLOWER = """witness = permit.hashWithWitness(witness, witnessTypeString);
        _permitTransferFrom(permit, transferDetails, owner, witness, signature
"""


def forge_report(folder: Path, compiler: Path, release: str) -> tuple[Report, str]:
    """Whether each item is hit, and all that forge has printed."""
    arguments = ["--report", "lcov", "--report", "debug", "--no-match-test", "MustFail|testDeployPermit2"]
    output = run(folder, FORGE, "coverage", *arguments, FOUNDRY_SOLC=str(compiler), FERROSOL_SOLC_VERSION=release)
    report: Report = {}
    file, line = "", 0
    for record in (folder / "lcov.info").read_text().splitlines():
        kind, _, rest = record.partition(":")
        fields = rest.split(",")
        if kind == "SF":
            file = rest
        elif kind == "FN":
            line = int(fields[0])
        elif kind == "FNDA":
            report[Item(file, line, "function")] = fields[0] != "0"
        elif kind == "DA":
            report[Item(file, int(fields[0]), "line")] = fields[1] != "0"
        elif kind == "BRDA":
            report[Item(file, int(fields[0]), f"branch {fields[2]}")] = fields[3] not in ("0", "-")
    for record in output.partition("Anchors for")[0].splitlines():
        if record.endswith(".sol:"):
            file = record[:-1]
        elif found := re.match(r'- Statement .*?lines: (\d+).*?hits: (\d+)\) -> "(.*?)"?$', record):
            report[Item(file, int(found[1]), f"statement {found[3]}")] = found[2] != "0"
    return report, output


def is_proved_to_run(item: Item, under_solc: Report, output: str) -> bool:
    if item in TEST_WITNESSES:
        return TEST_WITNESSES[item] in output
    if item in WITNESSES:
        return under_solc[Item(item.file, WITNESSES[item], "line")]
    if item.kind in ("function", "line") and item._replace(kind="function") in under_solc:
        # solc's build counts a public function only when it is called from outside. The next line is in its body.
        body = min(other for other in under_solc if other.file == item.file and other.line > item.line)
        return under_solc[body._replace(kind="line")] and body._replace(kind="function") not in under_solc
    return False


def forge_coverage(folder: Path, name: str, release: str) -> None:
    project = copy_project(folder, name)
    if name == "permit2":
        source = project / "src/SignatureTransfer.sol"
        source.write_text(source.read_text().replace(TOO_DEEP, SHALLOWER))
    expected, output = forge_report(project, SOLC, release)
    found, _ = forge_report(project, FERROSOL, release)
    assert expected.keys() == found.keys() and any(expected.values())
    different = [item for item in expected if expected[item] != found[item]]
    unproved = [(item, found[item]) for item in different if not (found[item] and is_proved_to_run(item, expected, output))]
    assert not unproved, f"{len(unproved)} of {len(expected)} items differ: {unproved}"
    print(f"     {name}: {len(expected)} items, of which solc's build misses {len(different)} that have run")


def istanbul_report(folder: Path, compiler: Path, via_ir: bool) -> Report:
    command = hardhat.install(folder, 2, ROOT / "tools/hardhat-coverage/node_modules")
    plugins = ["@nomiclabs/hardhat-ethers", "@nomicfoundation/hardhat-chai-matchers", "solidity-coverage"]
    config = hardhat.config(2, compiler, {"optimizer": {"enabled": True}, "viaIR": via_ir})
    write(folder / "hardhat.config.js", "".join(f'require("{plugin}");\n' for plugin in plugins) + config)
    # Hardhat's cache does not notice another compiler.
    shutil.rmtree(folder / "cache", ignore_errors=True)
    output = run(folder, *command, "coverage", CI="1")
    assert "Compiled" in output and " passing" in output, output[:2000]
    report: Report = {}
    for file, data in json.loads((folder / "coverage.json").read_text()).items():
        for line, count in data["l"].items():
            report[Item(file, int(line), "line")] = count > 0
        for key, count in data["s"].items():
            report[Item(file, data["statementMap"][key]["start"]["line"], f"statement {key}")] = count > 0
        for key, count in data["f"].items():
            report[Item(file, data["fnMap"][key]["line"], "function")] = count > 0
        for key, counts in data["b"].items():
            for way, count in enumerate(counts):
                report[Item(file, data["branchMap"][key]["line"], f"branch {key} {way}")] = count > 0
    return report


def solidity_coverage(folder: Path, via_ir: bool) -> None:
    """Measures the parts of ERC721Psi that need neither proxies nor an oracle."""
    hardhat.install(folder, 2, ROOT / "tools/hardhat-coverage/node_modules")
    package = folder / "node_modules/erc721psi"
    for path in [*package.glob("contracts/**/*.sol"), *package.glob("test/*.js")]:
        if not re.search("Upgradeable|Random|VRF|Link|benchmark", str(path.relative_to(package))):
            write(folder / path.relative_to(package), path.read_text())
    # The tests import several large packages, and use one constant of them.
    for module in ("@openzeppelin/test-helpers", "@openzeppelin/test-helpers/src/ether", "ethereumjs-blockchain/node_modules/ethereumjs-util"):
        write(folder / "node_modules" / module / "index.js", 'exports.constants = { ZERO_ADDRESS: "0x" + "00".repeat(20) };')
    expected, found = (istanbul_report(folder, compiler, via_ir) for compiler in (SOLC, FERROSOL))
    assert any(expected.values()) and not all(expected.values())
    different = [(item, found.get(item)) for item in expected if expected[item] != found.get(item)]
    assert not different, f"{len(different)} of {len(expected)} items differ: {different}"
    print(f"     ERC721Psi: {len(expected)} items, {sum(expected.values())} hit")


if __name__ == "__main__":
    sys.exit(
        run_checks(
            {
                "solmate": lambda folder: forge_coverage(folder, "solmate", "0.8.15"),
                "permit2": lambda folder: forge_coverage(folder, "permit2", "0.8.17"),
                "openzeppelin": lambda folder: forge_coverage(folder, "openzeppelin-5_0", "0.8.39"),
                "hardhat": lambda folder: solidity_coverage(folder, via_ir=False),
                "hardhat-ir": lambda folder: solidity_coverage(folder, via_ir=True),
            }
        )
    )
