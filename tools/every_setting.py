#!/usr/bin/env python3
"""Compiles every project with `viaIR` and the optimizer each on and off, with the compiler's checks on.

Some files are also selected alone, as an incremental build does, and must get the same code.
"""

import itertools
import os
import sys

from common import Json, errors, ferrosol, project_input, project_names

FILES_ALONE = 4


def changed_alone(request: Json, release: str) -> list[str]:
    def build(file: str) -> Json:
        selection = {"outputSelection": {file: {"*": ["evm.bytecode.object"], "": ["ast"]}}}
        return ferrosol(request | {"settings": request["settings"] | selection}, release)

    together = build("*")["contracts"]
    files = [file for file, contracts in together.items() if any(it["evm"]["bytecode"]["object"] for it in contracts.values())]
    return [file for file in files[:: len(files) // FILES_ALONE + 1] if build(file).get("contracts", {}).get(file) != together[file]]


def main() -> int:
    os.environ["FERROSOL_TEST_VERIFY"] = "1"
    failures = 0
    for name in project_names():
        request, release = project_input(name)
        for file in changed_alone(request, release):
            print(f"{name}: {file} gets other code when it is selected alone")
            failures += 1
        for via_ir, optimize in itertools.product((False, True), repeat=2):
            request["settings"] |= {"viaIR": via_ir, "optimizer": {"enabled": optimize, "runs": 200}}
            for error in errors(ferrosol(request, release))[:1]:
                print(f"{name}, viaIR {via_ir}, optimizer {optimize}: {error}")
                failures += 1
    print(f"{failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
