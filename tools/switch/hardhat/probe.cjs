// Deploys and calls each contract under either Hardhat, and prints a hash of its code.

"use strict";

const assert = require("node:assert");
const { createHash } = require("node:crypto");

/** The selector of `next(uint8)`. */
const NEXT = "0x524d4a0a";

/**
 * @param {{ readArtifact(name: string): Promise<{ bytecode: string }> }} artifacts
 * @param {{ request(request: { method: string, params: unknown[] }): Promise<any> }} provider
 */
async function probe(artifacts, provider) {
  /** @type {(method: string, ...params: unknown[]) => Promise<any>} */
  const send = (method, ...params) => provider.request({ method, params });
  const [from] = await send("eth_accounts");
  for (const name of ["Old", "Early", "Late", "Restricted"]) {
    const { bytecode } = await artifacts.readArtifact(name);
    const transaction = await send("eth_sendTransaction", { from, data: bytecode });
    const { contractAddress: to } = await send("eth_getTransactionReceipt", transaction);
    /** @param {string} hex */
    const next = async (hex) => Number(await send("eth_call", { to, data: NEXT + hex.padStart(64, "0") }));

    assert.equal(await next("07"), 8);
    if (name === "Old") {
      assert.equal(await next("ff"), 0);
    } else {
      await assert.rejects(next("ff"), /panic code 0x11/);
    }
    console.log(`${name.toLowerCase()}: 0x${createHash("sha256").update(bytecode).digest("hex")}`);
  }
}

module.exports = { probe };
