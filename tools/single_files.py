"""py-solc-x and Slither on single files, which is where tools use solc's command line and not Standard JSON.

Both change what they send and expect at 0.8.10, so each check runs as the first release, as the last one before that
change, and as the latest. `cargo xtask check single-files` runs this.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import solcx
from solcx.exceptions import SolcError

Json = Any

FERROSOL = Path(os.environ["FERROSOL"])
RELEASES = ["0.8.0", "0.8.9", "0.8.39"]
ADDRESS = "12" * 20

FEES = "library Fees { function fee(uint256 amount) external pure returns (uint256) { return amount / 100; } }"
BANK = """contract Bank {
    mapping(address => uint256) owed;

    /// @notice Books a debt.
    function transfer(address to, uint256 amount) external { owed[to] += amount - Fees.fee(amount); }

    function withdraw() external {
        (bool sent,) = msg.sender.call{value: owed[msg.sender]}("");
        require(sent);
        owed[msg.sender] = 0;
    }
}"""
SELECTORS = {"transfer(address,uint256)": "a9059cbb", "withdraw()": "3ccfd60b"}


def source(release: str, *items: str) -> str:
    return "\n".join(["// SPDX-License-Identifier: MIT", f"pragma solidity {release};", *items, ""])


def check_bank(bank: Json, release: str) -> None:
    """Checks the outputs of `--combined-json` that py-solc-x asks for by default."""
    assert bank["hashes"] == SELECTORS, bank["hashes"]
    assert [entry["name"] for entry in bank["abi"]] == ["transfer", "withdraw"], bank["abi"]
    assert bank["bin-runtime"] and bank["bin-runtime"] in bank["bin"]
    assert bank["userdoc"]["methods"]["transfer(address,uint256)"]["notice"] == "Books a debt."
    assert bank["storage-layout"]["storage"][0]["label"] == "owed"
    assert bank["ast"]["nodes"][-1]["name"] == "Bank"
    assert json.loads(bank["metadata"])["compiler"]["version"].startswith(f"{release}+")


def compile_source(release: str) -> None:
    text = source(release, FEES, BANK)
    bank = solcx.compile_source(text, solc_binary=FERROSOL)["<stdin>:Bank"]
    check_bank(bank, release)

    optimized = solcx.compile_source(text, output_values=["bin"], optimize=True, optimize_yul=True, solc_binary=FERROSOL)
    assert len(optimized["<stdin>:Bank"]["bin"]) < len(bank["bin"])

    linked = solcx.link_code(bank["bin"], {"<stdin>:Fees": f"0x{ADDRESS}"}, solc_binary=FERROSOL)
    assert len(linked) == len(bank["bin"]) and bytes.fromhex(ADDRESS) in bytes.fromhex(linked), linked

    try:
        solcx.compile_source(source(release, "contract C { uint x = y; }"), solc_binary=FERROSOL)
    except SolcError as error:
        assert "<stdin>:3:" in str(error), error
    else:
        raise AssertionError("an undeclared name was accepted")


def compile_files(release: str) -> None:
    contracts = solcx.compile_files(["Bank.sol"], solc_binary=FERROSOL)
    assert sorted(contracts) == ["Bank.sol:Bank", "lib/Fees.sol:Fees"], sorted(contracts)
    check_bank(contracts["Bank.sol:Bank"], release)
    assert solcx.compile_files(["Bank.sol"], output_dir="out", solc_binary=FERROSOL) == contracts


def compile_standard(release: str) -> None:
    request = {
        "language": "Solidity",
        "sources": {"Bank.sol": {"urls": ["Bank.sol"]}},
        "settings": {
            "libraries": {"lib/Fees.sol": {"Fees": f"0x{ADDRESS}"}},
            "outputSelection": {"*": {"*": ["evm.bytecode.object", "evm.methodIdentifiers"]}},
        },
    }
    answer = solcx.compile_standard(request, base_path=".", allow_paths=["."], solc_binary=FERROSOL)
    evm = answer["contracts"]["Bank.sol"]["Bank"]["evm"]
    assert evm["methodIdentifiers"] == SELECTORS, evm["methodIdentifiers"]
    assert bytes.fromhex(ADDRESS) in bytes.fromhex(evm["bytecode"]["object"])


def slither(release: str) -> None:
    command = ["slither", "Bank.sol", "--solc", str(FERROSOL), "--json", "-", "--fail-none"]
    run = subprocess.run(command, capture_output=True, check=False, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    findings = json.loads(run.stdout)["results"]["detectors"]
    reentered = [finding["elements"][0] for finding in findings if finding["check"] == "reentrancy-eth"]
    found = [(function["name"], function["source_mapping"]["lines"][0]) for function in reentered]
    assert found == [("withdraw", 10)], findings


def main() -> int:
    failures = 0
    start = Path.cwd()
    for release in RELEASES:
        os.environ["FERROSOL_SOLC_VERSION"] = release
        with tempfile.TemporaryDirectory(prefix="single files ") as folder:
            os.chdir(folder)
            Path("lib").mkdir()
            Path("lib/Fees.sol").write_text(source(release, FEES))
            Path("Bank.sol").write_text(source(release, 'import "./lib/Fees.sol";', BANK))
            for check in (compile_source, compile_files, compile_standard, slither):
                try:
                    check(release)
                    print(f"ok   {check.__name__} as {release}")
                except (AssertionError, SolcError) as error:
                    print(f"FAIL {check.__name__} as {release}: {error}")
                    failures += 1
            os.chdir(start)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
