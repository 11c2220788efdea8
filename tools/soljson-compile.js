// Compiles requests in Standard JSON with the build for JavaScript, in one process. The answer to FILE goes to
// FILE.answer.
//
//     node tools/soljson-compile.js RELEASE FILE [RELEASE FILE]...
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @type {import("../packages/npm/solc/index.js")} */
const ferrosol = require(path.resolve(__dirname, "../target/web/npm/solc"));

const words = process.argv.slice(2);
while (words.length > 0) {
  const [release, file] = words.splice(0, 2);
  fs.writeFileSync(`${file}.answer`, ferrosol.forRelease(release).compile(fs.readFileSync(file, "utf8")));
}
