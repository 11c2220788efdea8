#!/usr/bin/env python3
"""Checks that `ferrosol gas` finishes on every file of each project, tests included.

It also prints that command's CPU time over the build's. The aim is at most 2.

usage: gas_time.py [PROJECT...]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from common import FERROSOL, Json, errors, project_input, project_names

# A run that takes more CPU time than this has hung.
MAX_SECONDS = 300


def run(arguments: list[str], release: str) -> tuple[Json, float]:
    """The JSON that the compiler prints, and its CPU time."""
    # A cache would spare one of the two runs its code generation.
    environment = {name: value for name, value in os.environ.items() if name != "FERROSOL_CACHE"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer = subprocess.run(
        [str(FERROSOL), *arguments],
        stdout=subprocess.PIPE,
        check=True,
        env=environment | {"FERROSOL_SOLC_VERSION": release},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(answer.stdout), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check(name: str, path: Path) -> bool:
    request, release = project_input(name)
    path.write_text(json.dumps(request))
    build, build_seconds = run(["--standard-json", str(path)], release)
    assert not errors(build), errors(build)[0]
    report, gas_seconds = run(["gas", "--json", str(path)], release)

    contracts = [(file, contract, outputs) for file, in_file in build["contracts"].items() for contract, outputs in in_file.items()]
    built = [(file, contract) for file, contract, outputs in contracts if outputs.get("evm", {}).get("bytecode", {}).get("object")]
    missing = [f"{file}:{contract}" for file, contract in built if contract not in report.get(file, {})]
    bounds = [bound for in_file in report.values() for formulas in in_file.values() for bound in formulas["external"].values()]
    given_up = sum(bound.get("unbounded") == "the analysis ran out of steps" for bound in bounds)
    ratio = gas_seconds / build_seconds
    passed = bool(built) and not missing
    print(
        f"{'ok  ' if passed else 'FAIL'} {name}: build {build_seconds:.2f} s, gas {gas_seconds:.2f} s, ratio {ratio:.2f};",
        f"{len(bounds)} functions, {given_up} out of steps",
        *(f"\n     no formulas for {contract}" for contract in missing),
        flush=True,
    )
    return passed


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = [check(name, Path(folder) / "request.json") for name in sys.argv[1:] or project_names()]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
