"""Runs a contract's functions under Hardhat 2 or 3 with a given compiler, and reads the stack traces."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from common import NODE_MODULES, ROOT, Json, run, write

CONFIG_2 = """const { subtask } = require("hardhat/config");
const { TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD } = require("hardhat/builtin-tasks/task-names");
subtask(TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD, async ({ solcVersion }) => (
  { compilerPath: PATH, isSolcJs: false, version: solcVersion, longVersion: solcVersion }));
module.exports = { solidity: { version: "0.8.39", settings: SETTINGS } };
"""
CONFIG_3 = """export default { solidity: { version: "0.8.39", path: PATH, settings: SETTINGS } };
"""
CALLS = """async function main(hre, provider) {
  Error.stackTraceLimit = 50;
  const { abi, bytecode } = await hre.artifacts.readArtifact("CONTRACT");
  const [from] = await provider.request({ method: "eth_accounts" });
  const send = (fields) => provider.request({ method: "eth_sendTransaction", params: [{ from, gas: "0xf00000", ...fields }] });
  const receipt = await provider.request({ method: "eth_getTransactionReceipt", params: [await send({ data: bytecode })] });
  for (const { name, inputs } of abi.filter((entry) => entry.type == "function")) {
    const signature = Buffer.from(`${name}(${inputs.map((input) => input.type)})`).toString("hex");
    const hash = await provider.request({ method: "web3_sha3", params: ["0x" + signature] });
    await send({ to: receipt.contractAddress, data: hash.slice(0, 10) + "00".repeat(32) })
      .catch((error) => console.log("FAILED", name, JSON.stringify(error.stack)));
  }
}
"""
START_2 = 'const hre = require("hardhat"); main(hre, hre.network.provider);'
START_3 = 'const hre = (await import("hardhat")).default; await main(hre, (await hre.network.connect()).provider);'


@dataclass
class Frame:
    function: str
    line: int


@dataclass
class Trace:
    message: str
    # The innermost comes first.
    frames: list[Frame]


def install(folder: Path, major: int, modules: Path) -> list[object]:
    """Makes a project of the folder, and gives the command that runs Hardhat in it."""
    write(folder / "package.json", json.dumps({"name": "calls", "type": "commonjs" if major == 2 else "module"}))
    if not (folder / "node_modules").exists():
        shutil.copytree(modules, folder / "node_modules", symlinks=True)
    program = json.loads((modules / "hardhat/package.json").read_text())["bin"]["hardhat"]
    return ["node" if major == 2 else os.environ["NODE_22"], folder / "node_modules/hardhat" / program]


def config(major: int, compiler: Path, settings: Json) -> str:
    template = CONFIG_2 if major == 2 else CONFIG_3
    return template.replace("SETTINGS", json.dumps(settings)).replace("PATH", json.dumps(str(compiler)))


def call_all(folder: Path, major: int, name: str, compiler: Path, settings: Json) -> str:
    """Deploys the contract of that name, calls each function with one zero word, and gives what is printed."""
    hardhat = install(folder, major, NODE_MODULES if major == 2 else ROOT / "tools/hardhat3/node_modules")
    write(folder / "calls.js", CALLS.replace("CONTRACT", name) + (START_2 if major == 2 else START_3))
    write(folder / "hardhat.config.js", config(major, compiler, settings))
    return run(folder, *hardhat, "run", "calls.js", CI="1")


def traces(output: str) -> dict[str, Trace]:
    found = {}
    for name, quoted in re.findall(r"FAILED (\w+) (.*)", output):
        stack = json.loads(quoted)
        frames = [Frame(function, int(line)) for function, line in re.findall(r"at (\S+) \(\S+\.sol:(\d+)\)", stack)]
        found[name] = Trace(stack.splitlines()[0], frames)
    return found
