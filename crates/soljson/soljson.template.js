// ferrosol, a Solidity and Yul compiler, in the form that solc-js loads. Its licence is MIT OR Apache-2.0.
//
// `cargo xtask web` makes this file by filling in `soljson.template.js`. In a page or a worker it defines the global
// `Module`, and under CommonJS it exports that.
"use strict";

var Module = (() => {
  /** Runs the text of a CommonJS file, and returns its exports. @param {(module: { exports: any }) => void} file */
  function load(file) {
    const module = { exports: {} };
    file(module);
    return /** @type {any} */ (module.exports);
  }

  /** @param {string} base64 */
  function decode(base64) {
    const characters = atob(base64);
    const bytes = new Uint8Array(characters.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
    return bytes;
  }

  const { createCompiler } = load((module) => {
    /* @compiler.js@ */
  });
  const { createSoljson } = load((module) => {
    /* @emscripten.js@ */
  });
  return createSoljson(createCompiler(new WebAssembly.Module(decode("@ferrosol.wasm@"))));
})();

if (typeof module === "object") module.exports = Module;
