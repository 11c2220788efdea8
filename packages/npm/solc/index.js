// The compiler for Node. `cargo xtask web` builds `ferrosol.wasm`.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { createCompiler } = require("./compiler.js");

const wasm = new WebAssembly.Module(fs.readFileSync(path.join(__dirname, "ferrosol.wasm")));

// Node finds the names for `import { compile }` only if they are spelled out here.
const { compile, version, semver, license, features, forRelease, explorer } = createCompiler(wasm);
module.exports = { compile, version, semver, license, features, forRelease, explorer };
