// Tests the interface of the build for JavaScript, both directly and through the wrapper of solc-js.
//
//     cargo xtask web && node tools/soljson.js
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");

const ROOT = path.resolve(__dirname, "..");
const FERROSOL = process.env.FERROSOL ?? path.join(ROOT, "target/release/ferrosol");
const BUILT = path.join(ROOT, "target/web/npm/solc");

/** @typedef {import("../packages/npm/solc/index.js").Compiler} Compiler */

/** @type {Compiler} */
const ferrosol = require(BUILT);
/** @type {import("../packages/npm/solc/soljson.js")} */
const soljson = require(path.join(BUILT, "soljson.js"));
const wrapper = require("solc/wrapper");

/** @param {Record<string, string>} texts @param {string[]} outputs */
function request(texts, outputs = ["evm.bytecode.object", "metadata"]) {
  const sources = Object.fromEntries(Object.entries(texts).map(([name, content]) => [name, { content }]));
  const settings = { optimizer: { enabled: true }, outputSelection: { "*": { "*": outputs } } };
  return JSON.stringify({ language: "Solidity", sources, settings });
}

/** @param {string} input */
function native(input) {
  return execFileSync(FERROSOL, ["--standard-json"], { input, encoding: "utf8" }).trimEnd();
}

/** The text of each error in an answer. @param {string} answer */
function errorsOf(answer) {
  /** @type {{ errors?: { severity: string, formattedMessage: string }[] }} */
  const { errors = [] } = JSON.parse(answer);
  return errors.filter(({ severity }) => severity === "error").map((error) => error.formattedMessage);
}

/** @param {string} body */
const withBody = (body) => request({ "C.sol": `contract C { function f(uint x) external pure returns (uint y) { ${body} } }` });

const SMALL = withBody("y = x + 1;");
const MAIN = { "计数 器/Main.sol": 'import "./Base.sol"; contract Main is Base {}' };
const BASE = { "计数 器/Base.sol": '// 🦀 \0\r\ncontract Base { string public s = unicode"é"; }\r\n' };

/** @type {Record<string, Omit<Compiler, "forRelease" | "explorer">>} */
const COMPILERS = { "the package": ferrosol, "solc/wrapper": wrapper(soljson) };

for (const [name, compiler] of Object.entries(COMPILERS)) {
  describe(name, () => {
    test("describes itself as the native compiler does", () => {
      const printed = execFileSync(FERROSOL, ["--version"], { encoding: "utf8" });
      assert.ok(printed.includes(`Version: ${compiler.version()}\n`), printed);
      assert.equal(compiler.semver(), compiler.version());
      assert.equal(compiler.license(), "MIT OR Apache-2.0");
      assert.ok(compiler.features.importCallback && compiler.features.nativeStandardJSON);
    });

    test("gives the native answers, also to what is not a request", () => {
      for (const input of [SMALL, withBody("y = z;"), "", "{", "[".repeat(100000)]) {
        assert.equal(compiler.compile(input), native(input));
      }
    });

    test("asks the callback for an import, and takes its text as it is", () => {
      /** @type {Record<string, string>} */
      const files = BASE;
      /** @type {string[]} */
      const asked = [];
      const findImport = (/** @type {string} */ file) => {
        asked.push(file);
        return { contents: files[file] };
      };
      const answer = JSON.parse(compiler.compile(request(MAIN), { import: findImport }));
      assert.deepEqual(asked, Object.keys(BASE));
      const expected = JSON.parse(native(request({ ...MAIN, ...BASE })));
      assert.deepEqual(answer.contracts["计数 器/Main.sol"].Main, expected.contracts["计数 器/Main.sol"].Main);
    });

    test("reports an import that fails", () => {
      const reason = (/** @type {any} */ result) => errorsOf(compiler.compile(request(MAIN), { import: () => result }))[0];
      assert.match(reason({ error: "Not on disk" }), /Source "计数 器\/Base.sol" not found: Not on disk/);
      assert.match(reason(Promise.resolve({ contents: "" })), /must return `{ contents }` or `{ error }`/);
      assert.match(errorsOf(compiler.compile(request(MAIN)))[0], /not found/);
    });

    test("lets the callback throw, and compile", () => {
      const thrown = new RangeError("from the callback");
      const fail = () => {
        throw thrown;
      };
      assert.throws(() => compiler.compile(request(MAIN), { import: fail }), (error) => error === thrown);
      const compileFirst = () => {
        assert.equal(compiler.compile(SMALL), native(SMALL));
        return { contents: "contract Base {}" };
      };
      assert.deepEqual(errorsOf(compiler.compile(request(MAIN), { import: compileFirst })), []);
    });

    test("compiles deep nesting, and survives a chain that overflows the stack", () => {
      const nested = withBody(`y = ${"(".repeat(250)}x${")".repeat(250)};`);
      assert.deepEqual(errorsOf(compiler.compile(nested)), []);
      const chain = withBody(`y = x${" ^ x".repeat(8000)};`);
      assert.match(errorsOf(compiler.compile(chain))[0], /^CompilerError: The compiler has run out of stack/);
      assert.equal(compiler.compile(SMALL), native(SMALL));
    });
  });
}

test("sizes and offsets that do not fit in 32 bits give the native answers", () => {
  const members = [
    "uint[N] a; uint8[N] b; function f(uint i) external { a[i] = b[N - 1]; delete a; }",
    "uint[N] a; uint[N] b; function f() external { a = b; }",
    "function f(uint i) external pure returns (uint) { return new uint[](N)[i] + new bytes(N).length; }",
    "function f(uint[N][] calldata a, uint i) external pure returns (uint) { return a[i][N - 1]; }",
    "function f(uint[N] memory a) external pure returns (uint[N] memory) { return a; }",
    "function f(uint x) external pure returns (uint) { return (x << N) + (x >> N) + x ** N + uint8(bytes32(x)[N % 32]); }",
    "function f(uint x) external returns (uint y) { assembly { mstore(N, x) y := byte(N, keccak256(N, N)) log0(0, N) } }",
    "function f(uint x) external pure returns (uint y) { for (uint i; i < N; i++) y += x; }",
  ];
  const outputs = ["evm.bytecode.object", "evm.gasFormulas", "abi", "storageLayout"];
  for (const size of [2 ** 27 + 1, 2 ** 32 - 1, 2 ** 32 + 2, 2 ** 40]) {
    for (const member of members) {
      const input = request({ "C.sol": `uint constant N = ${size}; contract C { ${member} }` }, outputs);
      assert.equal(ferrosol.compile(input), native(input), `${member} with ${size}`);
    }
  }
});

test("a release can be chosen", () => {
  const pinned = request({ "C.sol": "pragma solidity 0.8.15; contract C {}" });
  for (const compiler of [ferrosol.forRelease("0.8.15"), wrapper(soljson.forRelease("0.8.15"))]) {
    assert.match(compiler.version(), /^0\.8\.15\+commit\./);
    assert.deepEqual(errorsOf(compiler.compile(pinned)), []);
  }
  assert.equal(errorsOf(ferrosol.compile(pinned)).length, 1);
  assert.throws(() => ferrosol.forRelease("0.7.6"), /stands in for solc 0\.8\.0 to/);
});

test("wrong arguments are refused", () => {
  assert.throws(() => ferrosol.compile(JSON.parse(SMALL)), /Use JSON.stringify/);
  assert.throws(() => ferrosol.compile(SMALL, /** @type {any} */ (() => ({}))), /Pass the callback as/);
  assert.throws(() => ferrosol.explorer(ferrosol.compile(SMALL)), /the output `explanation`/);
});

test("a panic becomes an internal error", () => {
  // No input is known to panic, so the host breaks its promise of UTF-8 instead.
  const source = fs.readFileSync(path.join(BUILT, "compiler.js"), "utf8");
  class FaultyEncoder extends TextEncoder {
    /** @param {string} text */
    encode(text) {
      return text === "fault" ? Uint8Array.of(0xff) : super.encode(text);
    }
  }
  const module = /** @type {any} */ ({});
  vm.compileFunction(source, ["module", "TextEncoder"])(module, FaultyEncoder);
  const { WebAssembly } = /** @type {any} */ (globalThis);
  const compiler = module.exports.createCompiler(new WebAssembly.Module(fs.readFileSync(path.join(BUILT, "ferrosol.wasm"))));
  assert.match(errorsOf(compiler.compile("fault"))[0], /^InternalCompilerError: ferrosol panicked at [^]*UTF-8/);
  assert.equal(compiler.compile(SMALL), native(SMALL));
});

test("the names can be imported by a module, and a bundler's entry has them too", async () => {
  const imported = await import(pathToFileURL(path.join(BUILT, "index.js")).href);
  const forBundlers = require(path.join(BUILT, "browser.js"));
  assert.deepEqual(Object.keys(forBundlers), Object.keys(ferrosol));
  for (const name of Object.keys(forBundlers)) assert.ok(name in imported, name);
});
