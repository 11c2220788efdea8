#!/usr/bin/env python3
"""Compares the outputs that do not depend on code with solc's, over the conformance sources and the projects."""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator

from common import SHARED, Json, Solc, errors, ferrosol, project_input, project_names

OF_CONTRACTS = ["abi", "evm.methodIdentifiers", "storageLayout", "transientStorageLayout", "devdoc", "userdoc"]
LEAST_EQUAL_TREES = 0.995


def requests() -> Iterator[tuple[str, Json]]:
    selection = {"outputSelection": {"*": {"*": OF_CONTRACTS, "": ["ast"]}}}
    for suite in ("execute", "diagnose"):
        with gzip.open(SHARED / f"conformance/{suite}.jsonl.gz", "rt") as lines:
            for case in map(json.loads, lines):
                if case.get("language", "Solidity") == "Solidity" and not case.get("excluded"):
                    sources = {name: {"content": text} for name, text in case["sources"].items()}
                    yield case["name"], {"language": "Solidity", "sources": sources, "settings": selection}
    for name in project_names():
        request, _ = project_input(name)
        for source in request["sources"].values():
            source["content"] = re.sub(r"pragma solidity [^;]*;", "pragma solidity ^0.8.0;", source["content"])
        yield name, request | {"settings": selection | {"remappings": request["settings"].get("remappings", [])}}


def first_difference(expected: Json, found: Json, path: str) -> str:
    if isinstance(expected, dict) and isinstance(found, dict):
        key = next(key for key in expected | found if expected.get(key) != found.get(key) or (key in expected) != (key in found))
        return first_difference(expected.get(key), found.get(key), f"{expected.get('nodeType', path)}.{key}")
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return next(first_difference(a, b, path) for a, b in zip(expected, found, strict=True) if a != b)
    return f"{path}: solc has {json.dumps(expected)[:200]}, ferrosol {json.dumps(found)[:200]}"


def main() -> int:
    solc = Solc()
    counts: Counter[str] = Counter()
    for name, request in requests():
        expected = solc(request)
        if errors(expected):
            continue
        found = ferrosol(request)
        for file in expected["sources"]:
            for kind, member in (("trees", "sources"), ("contracts", "contracts")):
                theirs, ours = (answer.get(member, {}).get(file) for answer in (expected, found))
                counts[kind] += 1
                if theirs != ours:
                    counts[f"unequal {kind}"] += 1
                    print(f"{name} {file} {first_difference(theirs, ours, member)}")
    equal_trees = 1 - counts["unequal trees"] / counts["trees"]
    print(f"{counts['trees']} files: the AST is equal in {equal_trees:.2%}; the other outputs differ in {counts['unequal contracts']}")
    return int(equal_trees < LEAST_EQUAL_TREES or counts["unequal contracts"] > 0)


if __name__ == "__main__":
    sys.exit(main())
