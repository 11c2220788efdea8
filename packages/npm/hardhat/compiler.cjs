// Runs the ferrosol binary as one release of solc, for both versions of Hardhat.

"use strict";

const { execFile } = require("node:child_process");
const path = require("node:path");
const { promisify } = require("node:util");

const { binaryPath } = require("../binary.js");

/**
 * A compiler, in the form that both versions of Hardhat use.
 *
 * @typedef {object} Compiler
 * @property {string} version
 * @property {string} longVersion What the binary reports. It names ferrosol and its own version.
 * @property {string} compilerPath
 * @property {false} isSolcJs
 * @property {(input: object) => Promise<any>} compile Answers a request in Standard JSON.
 */

/**
 * Whether a release is ferrosol's to compile. One that is too new counts, so that the binary
 * refuses it, and solc does not take over unnoticed.
 *
 * @param {string} version
 */
function standsInFor(version) {
  return !/^0\.[0-7]\./.test(version);
}

/**
 * The version that the binary reports for each release. Hardhat asks once for each job.
 *
 * @type {Map<string, Promise<string>>}
 */
const longVersions = new Map();

/**
 * The path of the binary. As with the functions below, an error is a rejection.
 */
async function findBinary() {
  return binaryPath();
}

/**
 * ferrosol, acting as the given release.
 *
 * @param {string} version
 * @param {string} cacheFolder Hardhat's cache folder. ferrosol's cache goes there by default.
 * @returns {Promise<Compiler>}
 */
async function getCompiler(version, cacheFolder) {
  const env = {
    FERROSOL_CACHE: path.join(cacheFolder, "ferrosol"),
    ...process.env,
    FERROSOL_SOLC_VERSION: version,
  };
  const longVersion = longVersions.get(version) ?? askVersion(version, env);
  longVersions.set(version, longVersion);
  return {
    version,
    longVersion: await longVersion,
    compilerPath: binaryPath(),
    isSolcJs: false,
    async compile(input) {
      const flags = ["--standard-json", "--no-import-callback"];
      return JSON.parse(await run(flags, env, JSON.stringify(input)));
    },
  };
}

/**
 * @param {string} version
 * @param {NodeJS.ProcessEnv} env
 */
async function askVersion(version, env) {
  const printed = await run(["--version"], env, "").catch((cause) => {
    const reason = cause.stderr || cause.message;
    throw new Error(`The configuration needs solc ${version}, and ferrosol cannot act as it.\n${reason}`, { cause });
  });
  const longVersion = /^Version: (\S+)/m.exec(printed)?.[1];
  // A binary with a name such as `solc-0.8.26` acts only as that release.
  if (!longVersion?.startsWith(`${version}+`) || !printed.includes("ferrosol")) {
    throw new Error(`${binaryPath()} is not ferrosol as solc ${version}. It says:\n${printed}`);
  }
  return longVersion;
}

/**
 * Runs the binary, and returns its standard output.
 *
 * @param {string[]} flags
 * @param {NodeJS.ProcessEnv} env
 * @param {string} input
 */
async function run(flags, env, input) {
  const running = promisify(execFile)(binaryPath(), flags, { env, maxBuffer: Infinity });
  // A binary that fails may leave its input unread. Its exit status tells more than the pipe does.
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

module.exports = { findBinary, getCompiler, standsInFor };
