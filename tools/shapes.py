"""The shapes of `shared/faults/scale`, with one of them changed so that its output is linear in its input.

There, each file of `files_chain` has a library whose metadata lists every file before it. The bytes to hash then grow
with the square of the files, for any compiler. Here the files have free functions, which have no metadata.
"""

import os
import runpy
from pathlib import Path

SHARED = Path(os.environ.get("FERROSOL_SHARED", Path(__file__).resolve().parents[2] / "shared"))
GIVEN = runpy.run_path(str(SHARED / "faults/shapes.py"))


def chain_of_imports(count: int) -> dict[str, str]:
    files = {"part0.sol": GIVEN["HEADER"], "a.sol": f'{GIVEN["HEADER"]}import "./part{count}.sol"; contract C {{}}'}
    for index in range(1, count + 1):
        function = f"function step{index}(uint x) pure returns (uint) {{ return x + {index}; }}"
        files[f"part{index}.sol"] = f'{GIVEN["HEADER"]}import "./part{index - 1}.sol"; {function}'
    return files


SHAPES = [(chain_of_imports if shape is GIVEN["files_chain"] else shape, *rest) for shape, *rest in GIVEN["SHAPES"]]
