// Makes a compiler look like solc's Emscripten module, as far as the wrappers of solc-js and of Hardhat use that.
//
// A wrapper passes strings to its callback, and back, through addresses in the module's memory. It does no arithmetic
// on them, so here an address is only the key of a table.
//
// This file becomes a part of `soljson.js`, so it requires no other.
"use strict";

/** @typedef {import("./index").Compiler} Compiler */
/** @typedef {(context: number, kind: number, data: number, contents: number, error: number) => void} ReadCallback */

/**
 * @param {Compiler} compiler
 * @returns {import("./soljson")}
 */
function createSoljson(compiler) {
  /** The string, address or callback at each address. @type {Map<number, any>} */
  const cells = new Map();
  let lastAddress = 0;

  /** @param {unknown} [value] */
  function allocate(value) {
    lastAddress += 1;
    cells.set(lastAddress, value);
    return lastAddress;
  }

  /** Frees an address, and returns what it held. @param {number} address */
  function take(address) {
    const value = cells.get(address);
    cells.delete(address);
    return value;
  }

  /** @param {ReadCallback} callback @param {number} context @param {string} path */
  function read(callback, context, path) {
    const [kind, data, contents, error] = ["source", path, undefined, undefined].map(allocate);
    callback(context, kind, data, contents, error);
    take(kind);
    take(data);
    // The callback has stored the address of a string at one of these two.
    return { contents: take(take(contents)), error: take(take(error)) };
  }

  /** @type {Record<string, Function>} */
  const functions = {
    _solidity_version: compiler.version,
    _solidity_license: compiler.license,
    _solidity_alloc: () => allocate(),
    // Each address is freed when it has been read.
    _solidity_reset() {},
    /** @param {string} input @param {number} callback @param {number | null} context */
    _solidity_compile(input, callback, context) {
      if (!callback) return compiler.compile(input);
      return compiler.compile(input, { import: (path) => read(cells.get(callback), context ?? 0, path) });
    },
  };
  const runtime = {
    cwrap: (/** @type {string} */ name) => functions[`_${name}`],
    addFunction: allocate,
    removeFunction: take,
    UTF8ToString: (/** @type {number} */ address) => cells.get(address),
    lengthBytesUTF8: (/** @type {string} */ text) => new TextEncoder().encode(text).length,
    stringToUTF8: (/** @type {string} */ text, /** @type {number} */ address) => void cells.set(address, text),
    setValue: (/** @type {number} */ address, /** @type {number} */ value) => void cells.set(address, value),
  };
  return {
    ...functions,
    ...runtime,
    ferrosol: compiler,
    forRelease: (release) => createSoljson(compiler.forRelease(release)),
  };
}

module.exports = { createSoljson };
