#!/usr/bin/env python3
"""Drives forge, Hardhat and Slither with ferrosol as their compiler. Arguments choose among the checks.

It needs the test bed set up, `slither` on the path, and for Hardhat 3 a Node.js 22 as `NODE_22`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import FERROSOL, NODE_MODULES, ROOT, TEST_BED

FIXTURES = ROOT / "tools/fixtures"
FORGE, SOLC = TEST_BED / "bin/forge", TEST_BED / "bin/solc"
FAILING = {"custom": 'Refused(7, "zero")', "reason": "too small", "guarded": "not positive", "divides": "0x12", "indexes": "0x32"}

# The `break` that ends every `toString`. solc inverts its jump, and forge then takes the branch for not hit.
MISSED_BY_SOLC = ("src/utils/LibString.sol", "BRDA", "64", "1", "0")

SCRIPT = """pragma solidity ^0.8.20;
import "../src/Token.sol";
contract Deploy { function run() external returns (uint256) { return new Token(77).balanceOf(address(0)) + 5; } }
"""
TEST = """pragma solidity ^0.8.20;
import "../src/Token.sol";
contract TokenTest { function testSends() external { new Token(5).transfer(address(1), 2); } }
"""
HARDHAT_2 = """const { subtask } = require("hardhat/config");
const { TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD } = require("hardhat/builtin-tasks/task-names");
subtask(TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD, async ({ solcVersion }) => (
  { compilerPath: PATH, isSolcJs: false, version: solcVersion, longVersion: solcVersion }));
module.exports = { solidity: { version: "0.8.39", settings: { optimizer: { enabled: OPTIMIZE } } } };
"""
HARDHAT_3 = """export default { solidity: { version: "0.8.39", path: PATH, settings: { optimizer: { enabled: OPTIMIZE } } } };
"""
CALLS = """async function main(hre, provider) {
  const { bytecode } = await hre.artifacts.readArtifact("CONTRACT");
  const [from] = await provider.request({ method: "eth_accounts" });
  const send = (fields) => provider.request({ method: "eth_sendTransaction", params: [{ from, gas: "0x400000", ...fields }] });
  const receipt = await provider.request({ method: "eth_getTransactionReceipt", params: [await send({ data: bytecode })] });
  for (const [name, selector] of Object.entries(SELECTORS)) {
    await send({ to: receipt.contractAddress, data: "0x" + selector + "00".repeat(32) })
      .catch((error) => console.log("FAILED", name, JSON.stringify(error.stack)));
  }
}
"""


def run(folder: Path, *command: object, **environment: str) -> str:
    done = subprocess.run([str(part) for part in command], cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def project(folder: Path, name: str) -> Path:
    return Path(shutil.copytree(TEST_BED / "projects" / name, folder / name))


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


def covered(folder: Path, compiler: Path, release: str) -> dict[tuple[str, ...], bool]:
    """Whether each line and each branch of the project's own code is hit."""
    run(folder, FORGE, "coverage", "--report", "lcov", "--no-match-test", "MustFail|testDeployPermit2", FOUNDRY_SOLC=str(compiler), FERROSOL_SOLC_VERSION=release)
    hits, file = {}, ""
    for kind, _, fields in (line.partition(":") for line in (folder / "lcov.info").read_text().splitlines()):
        file = fields if kind == "SF" else file
        if kind in ("DA", "BRDA") and "test/" not in file:
            *place, count = fields.split(",")
            hits[file, kind, *place] = count not in ("0", "-")
    return hits


def coverage(folder: Path) -> None:
    solmate = project(folder, "solmate")
    expected, found = (covered(solmate, compiler, "0.8.15") for compiler in (SOLC, FERROSOL))
    different = [(place, expected[place]) for place in expected if expected[place] != found.get(place) and place != MISSED_BY_SOLC]
    assert expected and not different, f"{len(different)} of {len(expected)} lines and branches differ: {different}"
    assert any(covered(project(folder, "permit2"), FERROSOL, "0.8.17").values())


def hardhat_calls(folder: Path, major: int, name: str, optimize: str) -> str:
    """Deploys the contract of `contracts/NAME.sol`, calls each function with a zero, and gives what is printed."""
    modules = NODE_MODULES if major == 2 else ROOT / "tools/hardhat3/node_modules"
    write(folder / "package.json", json.dumps({"name": "calls", "type": "commonjs" if major == 2 else "module"}))
    if not (folder / "node_modules").exists():
        shutil.copytree(modules, folder / "node_modules", symlinks=True)
    selectors = run(folder, FERROSOL, "--combined-json", "hashes", "--include-path", "node_modules", f"contracts/{name}.sol")
    by_name = {signature.split("(")[0]: selector for signature, selector in json.loads(selectors)["contracts"][f"contracts/{name}.sol:{name}"]["hashes"].items()}
    start = 'const hre = require("hardhat"); main(hre, hre.network.provider);' if major == 2 else 'const hre = (await import("hardhat")).default; await main(hre, (await hre.network.connect()).provider);'
    write(folder / "calls.js", CALLS.replace("SELECTORS", json.dumps(by_name)).replace("CONTRACT", name) + start)
    write(folder / "hardhat.config.js", (HARDHAT_2 if major == 2 else HARDHAT_3).replace("PATH", json.dumps(str(FERROSOL))).replace("OPTIMIZE", optimize))
    program = folder / "node_modules/hardhat" / json.loads((modules / "hardhat/package.json").read_text())["bin"]["hardhat"]
    return run(folder, "node" if major == 2 else os.environ["NODE_22"], program, "run", "calls.js", CI="1")


def hardhat(folder: Path, major: int) -> None:
    source = (FIXTURES / "Faults.sol").read_text()
    write(folder / "contracts/Faults.sol", source)
    for optimize in ("false", "true"):
        output = hardhat_calls(folder, major, "Faults", optimize)
        assert "seen 0" in output, output
        wrong = []
        for name, message in FAILING.items():
            stack = json.loads(re.findall(f"FAILED {name} (.*)", output)[0])
            line = 1 + next(index for index, text in enumerate(source.splitlines()) if text.endswith(f"// {name}"))
            if message not in stack or re.findall(r"Faults\.\w+ .*Faults\.sol:(\d+)", stack)[:1] != [str(line)]:
                wrong.append(f"optimizer {optimize}, line {line}: {stack}")
        assert not wrong, "\n".join(wrong)


def next_language(folder: Path) -> None:
    """Each tool runs a source in the next language, and notices a change in what that imports."""
    write(folder / "foundry.toml", '[profile.default]\noffline = true\nsrc = "contracts"\n[lint]\nlint_on_build = false\n')
    for major in (2, 3):
        write(folder / f"{major}/contracts/Next.sol", (FIXTURES / "Next.sol").read_text())
        for step in (1, 2):
            write(folder / f"{major}/lib/Step.sol", f"pragma solidity ^0.8.20; uint256 constant STEP = {step};")
            output = hardhat_calls(folder / str(major), major, "Next", "true")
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
    openzeppelin = project(folder, "openzeppelin-5_0")
    expected, found = (findings(openzeppelin, ".", FOUNDRY_SOLC=str(compiler)) for compiler in (SOLC, FERROSOL))
    assert expected and expected == found, sorted(set(expected) ^ set(found))[:5]
    # The reference solc has no `--combined-json`, so its findings on a single file come by way of forge.
    write(folder / "single/src/Risky.sol", (FIXTURES / "Risky.sol").read_text())
    write(folder / "single/foundry.toml", "[profile.default]\noffline = true\n")
    expected = findings(folder / "single", ".", FOUNDRY_SOLC=str(SOLC))
    (folder / "single/foundry.toml").unlink()
    found = findings(folder / "single", "src/Risky.sol", "--solc", FERROSOL)
    assert any("Reentrancy" in finding for finding in found) and expected == found, sorted(set(expected) ^ set(found))


CHECKS: dict[str, Callable[[Path], None]] = {
    "forge": forge,
    "coverage": coverage,
    "hardhat2": lambda folder: hardhat(folder, 2),
    "hardhat3": lambda folder: hardhat(folder, 3),
    "next": next_language,
    "slither": slither,
}


def main() -> int:
    failures = 0
    for name in sys.argv[1:] or CHECKS:
        with tempfile.TemporaryDirectory() as folder:
            try:
                CHECKS[name](Path(folder))
                print(f"ok   {name}")
            except AssertionError as error:
                print(f"FAIL {name}: {error}")
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
