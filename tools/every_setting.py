#!/usr/bin/env python3
"""Compiles every project with `viaIR` and the optimizer each on and off, with the compiler's checks on."""

import itertools
import os
import sys

from common import errors, ferrosol, project_input, project_names


def main() -> int:
    os.environ["FERROSOL_TEST_VERIFY"] = "1"
    failures = 0
    for name in project_names():
        request, release = project_input(name)
        for via_ir, optimize in itertools.product((False, True), repeat=2):
            request["settings"] |= {"viaIR": via_ir, "optimizer": {"enabled": optimize, "runs": 200}}
            for error in errors(ferrosol(request, release))[:1]:
                print(f"{name}, viaIR {via_ir}, optimizer {optimize}: {error}")
                failures += 1
    print(f"{failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
