// Gives a `soljson.js`, whose path is the first argument, two flags of solc's command line:
// `--version` and `--standard-json`.
"use strict";

const [file, flag] = process.argv.slice(1);
const soljson = require(require("node:path").resolve(file));

if (flag === "--version") {
  console.log(`Version: ${soljson.cwrap("solidity_version", "string", [])()}`);
} else {
  // A string argument would be copied to the module's small stack, so the request goes on its heap.
  const request = require("node:fs").readFileSync(0, "utf8");
  const size = Buffer.byteLength(request) + 1;
  const address = soljson.cwrap("solidity_alloc", "number", ["number"])(size);
  soljson.stringToUTF8(request, address, size);
  const compile = soljson.cwrap("solidity_compile", "string", ["number", "number", "number"]);
  process.stdout.write(compile(address, 0, 0));
}
