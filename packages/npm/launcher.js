#!/usr/bin/env node
// The `ferrosol` command. It runs the native binary with the same arguments and standard streams,
// passes signals on to it, and ends as it ended.

"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const { binaryPath } = require("./binary.js");

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @param {unknown} error */
function fail(error) {
  console.error(`Error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

/** @param {NodeJS.Signals} signal */
function endBy(signal) {
  // Node ignores some signals, such as SIGPIPE. For those, the status is the one that shells give.
  process.exitCode = 128 + signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

function launch() {
  // The listeners come first, so that no signal ends this process and leaves the binary running.
  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, () => child.kill(signal));
  }
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (status, signal) => (signal === null ? process.exit(status) : endBy(signal)));
}

try {
  launch();
} catch (error) {
  fail(error);
}
