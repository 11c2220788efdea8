// Gives the WebAssembly module of `crates/soljson` the interface of solc-js.
//
// Every call runs in a new instance of the module. The engine keeps the machine code, so that is cheap. In return, a
// call that crashes leaves nothing behind, memory is given back, and an import callback may itself compile.
//
// This file becomes a part of `soljson.js`, so it requires no other.
"use strict";

/** @typedef {import("./index").Compiler} Compiler */
/** @typedef {import("./index").ImportCallback} ImportCallback */

const encoder = new TextEncoder();
// A byte order mark is a part of a source, and of its hash.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The end of a call that the module could not finish. */
class Crash extends Error {
  /** @param {string} kind The type of the error in Standard JSON. @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }

  /** @param {unknown} trap What the engine has thrown. @param {string | undefined} panic */
  static explain(trap, panic) {
    if (panic !== undefined) {
      return new Crash("InternalCompilerError", `ferrosol ${panic}\nThis is a bug in the compiler; please report it.`);
    }
    const message =
      `The compiler has run out of stack or memory in WebAssembly (${trap}). Move deeply nested code into variables ` +
      "or functions, compile fewer files at once, or use the native compiler.";
    return new Crash("CompilerError", message);
  }

  toAnswer() {
    const { kind, message } = this;
    const formattedMessage = `${kind}: ${message}\n`;
    return JSON.stringify({ errors: [{ component: "general", formattedMessage, message, severity: "error", type: kind }] });
  }
}

/** @type {ImportCallback} */
function refuseImport() {
  return { error: "Add it to `sources`, or pass an `import` callback." };
}

/**
 * Calls an export of the module. `crates/soljson/src/host.rs` describes the imports.
 * @param {WebAssembly.Module} wasm
 * @param {string} name
 * @param {string[]} texts The arguments.
 * @param {ImportCallback} [findImport]
 * @returns {string}
 */
function call(wasm, name, texts, findImport = refuseImport) {
  const queue = texts.map((text) => encoder.encode(text));
  /** @type {{ result?: string, refusal?: string, panic?: string }} */
  const given = {};
  let isInCallback = false;

  // Addresses arrive as signed numbers. A view lasts only until the memory grows.
  /** @type {(start: number, length: number) => Uint8Array} */
  const bytesAt = (start, length) => new Uint8Array(memory.buffer, start >>> 0, length >>> 0);
  /** @type {(key: keyof typeof given) => (start: number, length: number) => void} */
  const receive = (key) => (start, length) => {
    given[key] = decoder.decode(bytesAt(start, length));
  };
  const host = {
    text_length: () => queue[0].length,
    /** @param {number} start */
    take_text(start) {
      const [bytes] = queue.splice(0, 1);
      bytesAt(start, bytes.length).set(bytes);
    },
    /** @param {number} start @param {number} length */
    load_import(start, length) {
      isInCallback = true;
      const { contents, error } = findImport(decoder.decode(bytesAt(start, length))) ?? {};
      isInCallback = false;
      const isFound = typeof contents === "string" && typeof error !== "string";
      const reason = error ?? "The import callback must return `{ contents }` or `{ error }`, with a string, at once.";
      queue.push(encoder.encode(isFound ? contents : reason));
      return isFound;
    },
    give_result: receive("result"),
    give_refusal: receive("refusal"),
    give_panic: receive("panic"),
  };
  const instance = new WebAssembly.Instance(wasm, { host });
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);

  try {
    /** @type {() => void} */ (instance.exports[name])();
  } catch (thrown) {
    // As in solc-js, what the callback throws reaches the caller.
    throw isInCallback ? thrown : Crash.explain(thrown, given.panic);
  }
  if (given.result === undefined) throw new Error(given.refusal);
  return given.result;
}

/** @param {unknown} value @param {string} name */
function checkIsJsonText(value, name) {
  if (typeof value !== "string") throw new TypeError(`The ${name} must be a string of JSON. Use JSON.stringify.`);
}

/**
 * @param {WebAssembly.Module} wasm
 * @param {string} [release] The solc release to stand in for.
 * @returns {Compiler}
 */
function createCompiler(wasm, release = call(wasm, "latest_release", [])) {
  const version = call(wasm, "version", [release]);
  return {
    compile(input, callbacks) {
      checkIsJsonText(input, "input");
      const findImport = callbacks?.import;
      if ((callbacks && typeof callbacks !== "object") || (findImport !== undefined && typeof findImport !== "function")) {
        throw new TypeError("Pass the callback as `{ import: findImport }`.");
      }
      try {
        return call(wasm, "compile", [release, input], findImport);
      } catch (thrown) {
        if (thrown instanceof Crash) return thrown.toAnswer();
        throw thrown;
      }
    },
    version: () => version,
    semver: () => version,
    license: () => call(wasm, "license", []),
    features: { legacySingleInput: false, multipleInputs: true, importCallback: true, nativeStandardJSON: true },
    forRelease: (other) => createCompiler(wasm, other),
    explorer(output) {
      checkIsJsonText(output, "output");
      return call(wasm, "explorer", [output]);
    },
  };
}

module.exports = { createCompiler };
