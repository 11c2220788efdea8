// solc 0.7.6 from npm, behind as much of the native command line as forge and Hardhat use.

"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @type {{ version(): string, compile(request: string): string }} */
const solc = require(path.join(__dirname, "node_modules/solc"));

if (process.argv.includes("--version")) {
  console.log(`Version: ${solc.version()}`);
} else {
  console.log(solc.compile(fs.readFileSync(0, "utf8")));
}
