// Times a package with the interface of solc-js on a request in Standard JSON. The first call includes loading the
// package, and the engine optimizes the compiler's code on other threads meanwhile. CPU time counts all threads.
//
//     node tools/soljson-time.js target/web/npm/solc FILE [RELEASE]
//     node tools/soljson-time.js tools/node_modules/solc FILE
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");

const CALLS = 3;

const [folder, file, release] = process.argv.slice(2);
const input = fs.readFileSync(file, "utf8");

for (let call = 1; call <= CALLS; call++) {
  const usage = process.cpuUsage();
  const start = performance.now();
  /** @type {import("../packages/npm/solc/index.js")} */
  const compiler = require(path.resolve(folder));
  const answer = (release ? compiler.forRelease(release) : compiler).compile(input);
  const wallSeconds = (performance.now() - start) / 1e3;
  const { user, system } = process.cpuUsage(usage);
  assert.ok(JSON.parse(answer).contracts, "The request does not compile.");
  console.log(`call ${call}: ${wallSeconds.toFixed(2)} s, ${((user + system) / 1e6).toFixed(2)} s of CPU`);
}
