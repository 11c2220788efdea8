// Keeps one compiler from running the artifacts of another, for both versions of Hardhat.
//
// Hardhat's cache tells ferrosol's entries from solc's, because the plugin marks them. That is not
// enough. Hardhat writes the cache after the artifacts, so a build that fails or is interrupted can
// leave one compiler's artifacts under the other's entries. Nor does it notice another binary.
//
// So each build ends by recording the binary, Hardhat's cache file and the artifacts. If the next
// one finds any of them not as it was recorded, it starts by removing the cache file and all
// artifacts. ferrosol thus never writes an artifact while there is an entry of solc's for it.

"use strict";

const fs = require("node:fs");
const path = require("node:path");

/**
 * @typedef {object} Places
 * @property {string} binary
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
async function withOwnArtifacts({ binary, artifactFolders, cacheFile }, build) {
  const recordFile = path.join(path.dirname(cacheFile), "ferrosol-artifacts.txt");
  // The cache file goes first, so that an interrupted removal leaves none that lists an artifact.
  const listOutputs = () => [cacheFile, ...artifactFolders.flatMap(artifactsIn)];
  const binaryStamp = stamp(binary);

  const recorded = new Set(readLines(recordFile));
  const outputs = listOutputs();
  if (!recorded.has(binaryStamp) || !outputs.every((file) => recorded.has(stamp(file)))) {
    for (const file of outputs) {
      fs.rmSync(file, { force: true });
    }
  }

  try {
    return await build();
  } finally {
    const stamps = [binaryStamp, ...listOutputs().map(stamp)];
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
