#!/usr/bin/env python3
"""Checks the stack traces of Hardhat 2 and 3, and the internal calls that forge decodes.

Arguments choose among the checks. It needs the test bed set up, and for Hardhat 3 a Node.js 22 as `NODE_22`.
"""

import re
import sys
from pathlib import Path

import hardhat
from common import FERROSOL, FORGE, NODE_MODULES, ROOT, SOLC, run, run_checks, write

FAULTS = (ROOT / "tools/fixtures/Faults.sol").read_text()
LINES = FAULTS.splitlines()
NO_REASON = "couldn't infer"


def marked(number: int, word: str) -> list[str]:
    """The functions that the comment on a line names after `fails` or `calls`."""
    return LINES[number - 1].partition(f"// {word}:")[2].split()


def declared_at(number: int) -> tuple[str, int]:
    """The name and the first line of the function or modifier that holds a line."""
    for start in range(number, 0, -1):
        if found := re.match(r"\s*(?:function |modifier |(?=constructor))(\w+)", LINES[start - 1]):
            return found[1], start
    raise AssertionError(f"line {number} is in no function")


def faults_of(name: str, trace: hardhat.Trace, is_optimized: bool) -> list[str]:
    # Code that several lines share is a frame of the contract, without a function. The next frame is its site.
    frames = [frame for frame in trace.frames if not (is_optimized and frame.function.endswith("<unknown>"))]
    if not frames or name not in marked(frames[0].line, "fails"):
        return ["the failing line is not named"]
    faults = []
    for index, frame in enumerate(frames):
        function, start = declared_at(frame.line)
        # A function whose modifier fails, or whose callee was inlined, is named at its first line.
        is_entry = function == name and frame.line == start
        if index > 0 and not is_entry and name not in marked(frame.line, "calls"):
            faults.append(f"line {frame.line} has no part in it")
        if frame.function.rpartition(".")[2] != function:
            faults.append(f"line {frame.line} is not in {frame.function}")
    return faults


def stack_traces(folder: Path, major: int) -> None:
    write(folder / "contracts/Faults.sol", FAULTS)
    names = {name for number in range(1, len(LINES) + 1) for name in marked(number, "fails")}
    solc = SOLC if major == 2 else NODE_MODULES / "solc/soljson.js"
    under_solc = hardhat.traces(hardhat.call_all(folder, major, "Faults", solc, {"optimizer": {"enabled": True}}))
    for is_optimized, via_ir in ((False, False), (True, False), (True, True)):
        # Other settings than solc's, so that nothing is taken from Hardhat's cache.
        settings = {"optimizer": {"enabled": is_optimized, "runs": 201}, "viaIR": via_ir}
        output = hardhat.call_all(folder, major, "Faults", FERROSOL, settings)
        traces = hardhat.traces(output)
        assert "seen 0" in output and traces.keys() == names, traces.keys() ^ names
        wrong = []
        for name, trace in traces.items():
            faults = faults_of(name, trace, is_optimized)
            if NO_REASON not in under_solc[name].message and trace.message != under_solc[name].message:
                faults.append(f"solc's build gives `{under_solc[name].message}`")
            if faults:
                wrong.append(f"{settings}, {name}: {faults} in {trace}")
        assert not wrong, "\n".join(wrong)
    print(f"     Hardhat {major}: {len(names)} failures, each under 3 settings")


def internal_calls(folder: Path) -> None:
    write(folder / "test/Internal.t.sol", (ROOT / "tools/fixtures/Internal.t.sol").read_text())

    def decoded(compiler: Path, optimizer: str) -> list[tuple[str, str]]:
        write(folder / "foundry.toml", f"[profile.default]\noffline = true\noptimizer = {optimizer}\n")
        output = run(folder, FORGE, "test", "-vvvv", "--decode-internal", "--force", FOUNDRY_SOLC=str(compiler))
        return re.findall(r"::(_.*)|← (?!\[)(.*)", output)

    # Under solc, forge takes the length of a slice for the argument before it.
    expected = [(call.replace("_slices(2,", "_slices(4,"), result) for call, result in decoded(SOLC, "false")]
    found = decoded(FERROSOL, "false")
    assert len(expected) > 10 and found == expected, f"{found} against {expected}"
    optimized = decoded(FERROSOL, "true")
    assert set(optimized) <= set(expected), optimized


if __name__ == "__main__":
    sys.exit(
        run_checks(
            {
                "hardhat2": lambda folder: stack_traces(folder, 2),
                "hardhat3": lambda folder: stack_traces(folder, 3),
                "internal": internal_calls,
            }
        )
    )
