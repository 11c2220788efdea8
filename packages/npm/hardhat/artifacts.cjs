// Keeps one compiler from running the artifacts of another, for both versions of Hardhat.
//
// Hardhat's cache tells ferrosol's entries from solc's, because the plugin marks them. That is not
// enough. Hardhat writes the cache after the artifacts, so a build that fails or is interrupted can
// leave one compiler's artifacts under the other's entries. Nor does it notice another binary.
//
// So each build ends by recording the binary and the artifacts. If the next one finds another
// binary, or an artifact that is not as it was recorded, it starts by removing Hardhat's cache file
// and all artifacts.

"use strict";

const fs = require("node:fs");
const path = require("node:path");

const { binaryPath } = require("../binary.js");

/**
 * @typedef {object} Places
 * @property {string[]} artifactFolders
 * @property {string} cacheFile The file in which Hardhat lists what it has compiled.
 */

/**
 * Runs `build` in a project from which any other compiler's artifacts have been removed.
 *
 * @template T
 * @param {Places} places
 * @param {() => Promise<T>} build
 * @returns {Promise<T>}
 */
async function withOwnArtifacts({ artifactFolders, cacheFile }, build) {
  const recordFile = path.join(path.dirname(cacheFile), "ferrosol-artifacts.txt");
  const binary = stamp(binaryPath());

  const recorded = new Set(readLines(recordFile));
  const artifacts = artifactFolders.flatMap(artifactsIn);
  if (!recorded.has(binary) || !artifacts.every((file) => recorded.has(stamp(file)))) {
    // The cache file goes first, so that an interruption leaves none that lists an artifact.
    for (const file of [cacheFile, ...artifacts]) {
      fs.rmSync(file, { force: true });
    }
  }

  try {
    return await build();
  } finally {
    const stamps = [binary, ...artifactFolders.flatMap(artifactsIn).map(stamp)];
    fs.mkdirSync(path.dirname(recordFile), { recursive: true });
    fs.writeFileSync(recordFile, stamps.join("\n"));
  }
}

/** @param {string} file */
function readLines(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n") : [];
}

/**
 * A line that changes when the file is replaced or written to. It has the time of the last change
 * of status, which package managers cannot set as they do the time of modification.
 *
 * @param {string} file
 */
function stamp(file) {
  const status = fs.statSync(file, { throwIfNoEntry: false });
  return JSON.stringify([file, status?.size, status?.ctimeMs]);
}

/**
 * The artifacts of Solidity sources. Each is in a folder with the name of its source file.
 *
 * @param {string} folder
 */
function artifactsIn(folder) {
  if (!fs.existsSync(folder)) {
    return [];
  }
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".json") && path.dirname(name).endsWith(".sol"))
    .map((name) => path.join(folder, name));
}

module.exports = { withOwnArtifacts };
