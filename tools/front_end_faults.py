#!/usr/bin/env python3
"""Checks the known faults of the front end, in the shared folder's `faults/front-end`, against solc.

Each file there starts with what it must give, in prose. This script has the same as a check, and fails for a file that
has none. In a file, a line `==== NAME ====` starts a source, and a line `// settings: {..}` adds settings.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import FERROSOL, SHARED, TEST_BED, Json

BYTECODE = "evm.bytecode.object"


@dataclass(frozen=True)
class Case:
    """One file, and the two compilers."""

    path: Path
    ferrosol: Path
    solc: Path

    def sources(self) -> dict[str, str]:
        text = self.path.read_text()
        _, *parts = re.split(r"^==== (\S+) ====\n", text, flags=re.MULTILINE)
        return dict(zip(parts[::2], parts[1::2], strict=True)) or {self.path.name: text}

    def compile(self, compiler: Path, outputs: list[str], optimize: bool = False) -> Json:
        given = re.search(r"^// settings: (.*)$", self.path.read_text(), flags=re.MULTILINE)
        settings = json.loads(given[1]) if given else {}
        settings["optimizer"] = {"enabled": optimize}
        settings["outputSelection"] = {"*": {"*": outputs, "": outputs}}
        request = {
            "language": "Yul" if self.path.suffix == ".yul" else "Solidity",
            "sources": {name: {"content": text} for name, text in self.sources().items()},
            "settings": settings,
        }
        command = [str(compiler), "--standard-json"]
        answer = subprocess.run(command, input=json.dumps(request), capture_output=True, check=True, text=True)
        return json.loads(answer.stdout)

    def compare(self, files: dict[str, str], arguments: list[str], deploys: bool = True) -> None:
        """Runs `ferrosol compare` in a folder that has `files`. Unless `deploys`, every deployment must fail in both builds."""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            command = [str(self.ferrosol), "compare", "--sequences", "5", *arguments]
            run = subprocess.run(command, cwd=folder, capture_output=True, check=False, text=True)
        summary = r"[1-9]\d* agree, 0 differ, 0 not deployed" if deploys else r"0 agree, 0 differ, [1-9]\d* not deployed"
        if not re.search(rf"^{summary}$", run.stdout, flags=re.MULTILINE):
            raise Mismatch(f"compare {' '.join(arguments)}\n{run.stdout}{run.stderr}")


class Mismatch(Exception):
    """A file does not give what it must."""


Check = Callable[[Case], None]


def expect(what: str, expected: Json, found: Json) -> None:
    if found != expected:
        raise Mismatch(f"{what}: expected {json.dumps(expected)}, found {json.dumps(found)}")


def error_codes(answer: Json) -> list[str]:
    """Diagnostics of Yul have no codes, so there the type stands in."""
    return sorted(error.get("errorCode", error["type"]) for error in answer.get("errors", []) if error["severity"] == "error")


def diagnostics(answer: Json) -> list[str]:
    """All of each diagnostic but its wording."""
    fields = ("severity", "type", "errorCode", "sourceLocation")
    return sorted(json.dumps([error.get(field) for field in fields], sort_keys=True) for error in answer.get("errors", []))


def compiled(answer: Json, *path: str) -> Json:
    """The part of an answer at `path`, which must have compiled."""
    expect("errors", [], error_codes(answer))
    for key in path:
        answer = answer[key]
    return answer


def refused(*codes: str) -> Check:
    """Both compilers give the same diagnostics, and the errors among them have these codes."""

    def check(case: Case) -> None:
        found = case.compile(case.ferrosol, [BYTECODE])
        expect("errors", sorted(codes), error_codes(found))
        expect("diagnostics", diagnostics(case.compile(case.solc, [BYTECODE])), diagnostics(found))

    return check


accepted = refused()


def refused_where_solc_crashes(code: str) -> Check:
    def check(case: Case) -> None:
        expect("errors", [code], error_codes(case.compile(case.ferrosol, [BYTECODE, "storageLayout"], optimize=True)))

    return check


def each_contract_refused(**codes: str) -> Check:
    """Each named contract gets its error. One error hides those of later phases, so each is compiled without the rest."""

    def check(case: Case) -> None:
        text = case.path.read_text()
        for kept, code in codes.items():
            others = "|".join(name for name in codes if name != kept)
            # A contract ends on its first line, or else at the next line that is a brace alone.
            other_contract = rf"^contract (?:{others}) (?:[^\n]*\}}$|.*?^\}}$)"
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, case.path.name)
                path.write_text(re.sub(other_contract, "", text, flags=re.MULTILINE | re.DOTALL))
                refused(code)(Case(path, case.ferrosol, case.solc))

    return check


def same_output(name: str) -> Check:
    """Both compilers give the same output of this name, for each contract or source."""

    def check(case: Case) -> None:
        section = "sources" if name == "ast" else "contracts"
        expected, found = (compiled(case.compile(compiler, [name]), section) for compiler in (case.solc, case.ferrosol))
        expect(name, expected, found)

    return check


def same_unlinked_libraries(case: Case) -> None:
    def unlinked(compiler: Path) -> list[str]:
        files = compiled(case.compile(compiler, ["evm.bytecode.linkReferences"]), "contracts")
        references = (it["evm"]["bytecode"]["linkReferences"] for contracts in files.values() for it in contracts.values())
        return sorted(f"{file}:{name}" for by_file in references for file, names in by_file.items() for name in names)

    expect("unlinked libraries", unlinked(case.solc), unlinked(case.ferrosol))


def same_behaviour(*arguments: str, deploys: bool = True) -> Check:
    """`ferrosol compare` finds no difference from solc, under either semantics."""

    def check(case: Case) -> None:
        sources = case.sources()
        for semantics in ([], ["--via-ir"]):
            case.compare(sources, [*sources, "--solc", str(case.solc), *semantics, *arguments], deploys)

    return check


def same_behaviour_of_yul(case: Case) -> None:
    files = {"abi.json": json.dumps([{"type": "fallback", "stateMutability": "payable"}])}
    for name, compiler in (("solc.bin", case.solc), ("ferrosol.bin", case.ferrosol)):
        objects = compiled(case.compile(compiler, [BYTECODE], optimize=True), "contracts", case.path.name)
        (root,) = objects.values()
        files[name] = root["evm"]["bytecode"]["object"]
    case.compare(files, ["--bytecode", "solc.bin", "ferrosol.bin", "--abi", "abi.json"])


CHECKS: dict[str, list[Check]] = {
    "abi-of-named-function.sol": [same_output("abi"), same_output("ast")],
    "base-argument-scope-accepts.sol": [refused("7576")],
    "base-argument-scope-rejects.sol": [accepted, same_behaviour()],
    "calldata-receiver-legacy.sol": [same_behaviour()],
    "callee-ends-the-call.sol": [accepted],
    "coder-of-getter.sol": [same_behaviour()],
    "coder-of-initializer.sol": [same_behaviour(deploys=False)],
    "coder-of-modifier-argument.sol": [same_behaviour()],
    "conditional-library-try.sol": [accepted, same_behaviour()],
    "contract-dependencies.sol": [same_output("ast")],
    "data-after-object.yul": [same_behaviour_of_yul],
    "debug-revert-string.sol": [same_behaviour("--revert-strings", "debug")],
    "erc7201-invalid-utf8.sol": [refused("9553")],
    "inheritdoc-alias.sol": [same_output("userdoc")],
    "memoryguard-sum.yul": [same_behaviour_of_yul],
    "module-conditional-effect.sol": [accepted, same_output("ast"), same_behaviour()],
    "named-arguments-flow.sol": [accepted],
    "oversized-struct.sol": [refused_where_solc_crashes("1534")],
    "param-without-description.sol": [refused("9942")],
    "parameter-named-as-type.sol": [accepted, same_output("abi")],
    "pure-reads-accepted.sol": [refused("2527", "2527", "2527")],
    "push-on-dirty-bytes.sol": [same_behaviour()],
    "require-parenthesized-error.sol": [accepted, same_behaviour()],
    "shadowed-names-accepted.sol": [each_contract_refused(A="5462", B="5462", C="9301", D="1430")],
    "super-external-ice.sol": [refused_where_solc_crashes("7723")],
    "unqualified-library.sol": [same_unlinked_libraries],
    "verbatim-needs-no-spill.yul": [same_behaviour_of_yul],
    "yul-src-index.yul": [refused("SyntaxError")],
}

# The files that differ from solc on purpose, as docs/semantics.md says. They must still compile.
EXCEPTIONS = {
    "coder-v1-dirty-return.sol": "under coder v1, a dirty element of an array is returned cleaned",
    "coder-v1-static-array-alias.sol": "under coder v1, a decoded static array is a copy and not the data itself",
}


def verdict(case: Case) -> str:
    """Raises `Mismatch` if the file fails."""
    name = case.path.name
    if name in EXCEPTIONS:
        compiled(case.compile(case.ferrosol, [BYTECODE]))
        return f"excepted: {EXCEPTIONS[name]}"
    if name not in CHECKS:
        raise Mismatch("there is no check for this file")
    for check in CHECKS[name]:
        check(case)
    return "ok"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ferrosol", type=Path, default=FERROSOL, help="the binary to check")
    parser.add_argument("--solc", type=Path, default=TEST_BED / "bin/solc", help="the reference compiler")
    parser.add_argument("--filter", default="", help="only the files whose names contain this")
    options = parser.parse_args()
    paths = sorted(path for path in (SHARED / "faults/front-end").iterdir() if options.filter in path.name)
    failed = 0
    for path in paths:
        try:
            print(f"{path.name}: {verdict(Case(path, options.ferrosol.resolve(), options.solc.resolve()))}", flush=True)
        except Mismatch as mismatch:
            failed += 1
            print(f"{path.name}: FAILED: {str(mismatch)[:2000]}", flush=True)
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
