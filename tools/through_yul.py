#!/usr/bin/env python3
"""Runs the judge's execution cases on code that ferrosol compiles from Yul text.

    through_yul.py solc        the Yul is solc's `ir`
    through_yul.py ferrosol    the Yul is ferrosol's own `irOptimized`, which solc must also accept

The judge starts this file again as its compiler, which passes each request on to the first process.
"""

import json
import os
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading

from common import SHARED, Json, Solc, errors, ferrosol

ADDRESS = "THROUGH_YUL_SOCKET"
REFUSALS = {"ParserError", "SyntaxError", "DeclarationError", "TypeError", "JSONError"}


def compile_through_yul(request: Json, origin: str, solc: Solc) -> Json:
    output = "ir" if origin == "solc" else "irOptimized"
    settings = request["settings"]
    if origin == "solc" and not settings["viaIR"]:
        # The case expects legacy semantics, which solc's Yul does not have.
        return ferrosol(request)
    answer = (solc if origin == "solc" else ferrosol)(request | {"settings": settings | {"outputSelection": {"*": {"*": [output]}}}})
    code_settings = {key: settings[key] for key in ("optimizer", "evmVersion")}
    for contracts in answer.get("contracts", {}).values():
        for name, contract in contracts.items():
            if not contract[output]:
                continue
            yul = {"language": "Yul", "sources": {"code.yul": {"content": contract[output]}}}
            compiled = ferrosol(yul | {"settings": code_settings | {"outputSelection": {"*": {"*": ["evm.bytecode"]}}}})
            accepted = solc(yul | {"settings": {"evmVersion": settings["evmVersion"]}}) if origin != "solc" else {}
            if errors(compiled):
                return compiled
            # solc goes on to make code, where it may run out of stack. That is no fault of the text.
            if any(error["type"] in REFUSALS for error in accepted.get("errors", [])):
                return accepted
            (contracts[name],) = compiled["contracts"]["code.yul"].values()
    return answer


def serve(origin: str) -> int:
    solc = Solc()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            self.wfile.write(json.dumps(compile_through_yul(json.load(self.rfile), origin, solc)).encode())

    with tempfile.TemporaryDirectory() as folder, socketserver.ThreadingUnixStreamServer(f"{folder}/socket", Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [str(SHARED / "judge/run"), "execute", "--solc", __file__, *sys.argv[2:]]
        return subprocess.run(command, env=os.environ | {ADDRESS: f"{folder}/socket"}, check=False).returncode


def relay() -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[ADDRESS])
        connection.sendall(sys.stdin.buffer.read())
        connection.shutdown(socket.SHUT_WR)
        sys.stdout.buffer.write(connection.makefile("rb").read())
    return 0


if __name__ == "__main__":
    sys.exit(relay() if ADDRESS in os.environ else serve(sys.argv[1]))
