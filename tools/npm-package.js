// Tests the npm package. `cargo xtask check install` runs this in a project that has installed it.

"use strict";

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { test } = require("node:test");

const requireInstalled = createRequire(path.resolve("package.json"));
const manifest = requireInstalled("ferrosol/package.json");
const launcher = path.resolve("node_modules/ferrosol", manifest.bin.ferrosol);
const binaryPackage = `@ferrosol/${process.platform}-${process.arch}`;

const REQUEST = JSON.stringify({
  language: "Solidity",
  sources: { "A.sol": { content: "contract A { uint256 public x; }" } },
  settings: { outputSelection: { "*": { "*": ["evm.bytecode.object"] } } },
});

/**
 * @param {string[]} args
 * @param {{ input?: string, env?: NodeJS.ProcessEnv }} [options]
 */
function launch(args, options) {
  return spawnSync(process.execPath, [launcher, ...args], { ...options, encoding: "utf8" });
}

test("the package asks for this platform's binary, and runs no script", () => {
  assert.equal(manifest.optionalDependencies[binaryPackage], manifest.version);
  assert.equal(manifest.scripts, undefined);
});

test("every file that the package exports is there", () => {
  const files = JSON.stringify(Object.values(manifest.exports)).match(/\.\/[^"]+/g) ?? [];
  assert.ok(files.length > 0);
  for (const file of files) {
    assert.ok(fs.existsSync(path.join("node_modules/ferrosol", file)), file);
  }
});

test("the command and the library give the same code", () => {
  const native = JSON.parse(launch(["--standard-json"], { input: REQUEST }).stdout);
  const library = JSON.parse(requireInstalled("ferrosol").compile(REQUEST));
  assert.ok(native.contracts["A.sol"].A.evm.bytecode.object);
  assert.deepEqual(library.contracts, native.contracts);
});

test("the command passes on errors and the exit status", () => {
  const result = launch(["--bin", "a missing file.sol"]);
  assert.equal(result.status, 1);
  assert.match(result.stderr, /a missing file\.sol/);
});

test("a signal ends the binary too", { skip: process.platform === "win32", timeout: 60_000 }, async () => {
  const child = spawn(process.execPath, [launcher, "--standard-json"]);
  // No pipe holds this much, so the binary has started when it has been written.
  await new Promise((resolve) => child.stdin.write(" ".repeat(1 << 22), resolve));
  let printed = "";
  child.stdout.on("data", (data) => (printed += data));
  child.kill("SIGTERM");
  // Node closes the input when the launcher ends. A binary that was left running would then answer.
  assert.deepEqual(await once(child, "close"), [null, "SIGTERM"]);
  assert.equal(printed, "");
});

test("without its binary, the command says what to do", (context) => {
  const binary = requireInstalled("ferrosol/binary").binaryPath();
  fs.renameSync(binary, "moved.exe");
  context.after(() => fs.renameSync("moved.exe", binary));

  const missing = launch(["--version"]);
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /is not installed.*FERROSOL_BINARY/);

  const naming = (/** @type {string} */ file) => ({ env: { ...process.env, FERROSOL_BINARY: file } });
  assert.match(launch(["--version"], naming("moved.exe")).stdout, /Version: 0\.8/);
  assert.match(launch(["--version"], naming("absent")).stderr, /"absent", which is not a file/);
});
