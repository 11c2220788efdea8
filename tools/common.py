"""What the checks in this folder share: where things are, and how to ask each compiler."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("FERROSOL_SHARED", ROOT.parent / "shared"))
FERROSOL = Path(os.environ.get("FERROSOL", ROOT / "target/release/ferrosol"))
NODE_MODULES = ROOT / "tools/node_modules"
# Where the test bed keeps forge, its own solc and the projects.
TEST_BED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ferrosol-projects"
FORGE, SOLC = TEST_BED / "bin/forge", TEST_BED / "bin/solc"


def run(folder: Path, *command: object, **environment: str) -> str:
    arguments = [str(part) for part in command]
    done = subprocess.run(arguments, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run_checks(checks: dict[str, Callable[[Path], None]]) -> int:
    """Runs the checks that the command line names, or all, each in an empty folder. Gives the exit status."""
    failures = 0
    for name in sys.argv[1:] or checks:
        with tempfile.TemporaryDirectory() as folder:
            try:
                checks[name](Path(folder))
                print(f"ok   {name}")
            except AssertionError as error:
                print(f"FAIL {name}: {error}")
                failures += 1
    return int(failures > 0)


def ferrosol(request: Json, release: str = "0.8.39") -> Json:
    environment = os.environ | {"FERROSOL_SOLC_VERSION": release}
    command = [str(FERROSOL), "--standard-json"]
    answer = subprocess.run(command, input=json.dumps(request).encode(), capture_output=True, check=True, env=environment)
    return json.loads(answer.stdout)


def errors(answer: Json) -> list[str]:
    return [error.get("formattedMessage", error["message"]) for error in answer.get("errors", []) if error["severity"] == "error"]


class Solc:
    """solc 0.8.39, kept running."""

    def __init__(self) -> None:
        command = ["node", str(ROOT / "tools/solc-server.js"), str(NODE_MODULES / "solc")]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.lock = threading.Lock()

    def __call__(self, request: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        with self.lock:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            return json.loads(self.process.stdout.readline())


def project_names() -> list[str]:
    return sorted(path.name for path in (TEST_BED / "projects").iterdir())


def copy_project(folder: Path, name: str) -> Path:
    return Path(shutil.copytree(TEST_BED / "projects" / name, folder / name))


def project_input(name: str) -> tuple[Json, str]:
    """The request that forge makes for a project, and the release that it is for."""
    answer = subprocess.run([str(SHARED / "projects/projects"), "input", name], capture_output=True, check=True, text=True)
    return json.loads(answer.stdout), answer.stderr.strip().rsplit("=", 1)[1]
