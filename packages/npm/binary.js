// Finds the native ferrosol binary. Each platform's binary is in a package of its own, and npm
// installs the one that fits as an optional dependency.

"use strict";

const fs = require("node:fs");
const path = require("node:path");

/**
 * The absolute path of the binary: the file that `FERROSOL_BINARY` names, or else the one that was
 * installed with this package. Throws an error that says what to do if there is none.
 *
 * @returns {string}
 */
function binaryPath() {
  const chosen = process.env.FERROSOL_BINARY;
  if (!chosen) {
    return installedBinary();
  }
  if (!fs.statSync(chosen, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`FERROSOL_BINARY is "${chosen}", which is not a file.`);
  }
  return path.resolve(chosen);
}

/** @returns {string} */
function installedBinary() {
  const name = `@ferrosol/${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "ferrosol.exe" : "ferrosol";
  try {
    return require.resolve(`${name}/${file}`);
  } catch (cause) {
    throw new Error(
      `The package ${name}, which holds ferrosol's binary, is not installed. Install ferrosol ` +
        "again on this machine, with its optional dependencies. If there is no package for this " +
        "platform, build the binary with cargo and set FERROSOL_BINARY to its path.",
      { cause },
    );
  }
}

module.exports = { binaryPath };
