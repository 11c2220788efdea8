// Deploys `project` on a local anvil, and verifies its contracts with `ferrosol verify-contract`
// and with lib-sourcify. Also gives their code to the decoders of hardhat-verify.
//
//     cargo xtask check verification
//
// The script runs in a copy of `project`, with forge on the path.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync, spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const { after, before, describe, test } = require("node:test");
const { pathToFileURL } = require("node:url");

const sourcify = require("@ethereum-sourcify/lib-sourcify");

const FERROSOL = process.env.FERROSOL ?? assert.fail("FERROSOL must name the binary");
const PACKAGES = path.join(__dirname, "node_modules");
const CHAIN_ID = 31337;

/**
 * @typedef {object} Deployment
 * @property {string} address
 * @property {string} [transaction] The hash of the transaction, unless a contract has deployed it.
 * @property {string} metadata The file that holds the contract's metadata.
 */

/** @type {import("node:child_process").ChildProcess} */
let anvil;
let rpcUrl = "";
let sender = "";
/** @type {Record<string, Deployment>} */
const deployments = {};

/** @param {string} program @param {string[]} args @param {string} [input] */
function run(program, args, input) {
  return execFileSync(program, args, { encoding: "utf8", input, stdio: "pipe" }).trim();
}

/** @param {string} command @param {string[]} args */
function cast(command, ...args) {
  const script = path.join(PACKAGES, "@foundry-rs/cast/bin.mjs");
  return run(process.execPath, [script, command, "--rpc-url", rpcUrl, ...args]);
}

/** Starts anvil on a free port of this machine, and returns its URL. */
async function startAnvil() {
  const script = path.join(PACKAGES, "@foundry-rs/anvil/bin.mjs");
  const args = [script, "--host", "127.0.0.1", "--port", "0", "--chain-id", String(CHAIN_ID)];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  anvil = child;
  for await (const line of readline.createInterface({ input: child.stdout })) {
    const address = line.match(/^Listening on (127\.0\.0\.1:\d+)/)?.[1];
    if (address) return `http://${address}`;
  }
  throw new Error("anvil has ended before it listened");
}

/** @param {string} name @param {string[]} args @returns {Deployment} */
function deploy(name, ...args) {
  const flags = ["--rpc-url", rpcUrl, "--unlocked", "--from", sender, "--broadcast", "--json"];
  const receipt = JSON.parse(run(FERROSOL, ["forge", "create", `src/${name}.sol:${name}`, ...flags, ...args]));
  // The next build may link other libraries, and replace the artifact.
  const artifact = JSON.parse(fs.readFileSync(`out/${name}.sol/${name}.json`, "utf8"));
  const metadata = `${name}.metadata.json`;
  fs.writeFileSync(metadata, artifact.rawMetadata);
  return { address: receipt.deployedTo, transaction: receipt.transactionHash, metadata };
}

/** @param {string} code @param {string[]} args */
function verifyContract(code, ...args) {
  const all = ["verify-contract", "--bytecode", "-", "--json", ...args];
  const { status, stdout, stderr } = spawnSync(FERROSOL, all, { encoding: "utf8", input: code });
  assert.notEqual(stdout, "", stderr);
  return { status, ...JSON.parse(stdout) };
}

/**
 * Runs ferrosol as Sourcify runs solc: under a file name that is made of the version.
 * @type {import("@ethereum-sourcify/lib-sourcify").ISolidityCompiler}
 */
const compiler = {
  async compile(version, request) {
    assert.match(version, /^0\.8\.26\+commit\.[0-9a-f]{8}$/);
    const program = path.resolve(`solc-linux-amd64-v${version}`);
    if (!fs.existsSync(program)) fs.symlinkSync(FERROSOL, program);
    return JSON.parse(run(program, ["--standard-json"], JSON.stringify(request)));
  },
};

/** @param {Deployment} deployment */
async function verifyWithSourcify({ address, transaction, metadata }) {
  const sources = fs.readdirSync("src").map((name) => {
    return { path: `src/${name}`, content: fs.readFileSync(`src/${name}`, "utf8") };
  });
  const contract = new sourcify.SolidityMetadataContract(JSON.parse(fs.readFileSync(metadata, "utf8")), sources);
  // lib-sourcify would fetch a missing source from IPFS.
  assert.ok(contract.isCompilable());
  const chain = new sourcify.SourcifyChain({
    name: "anvil",
    chainId: CHAIN_ID,
    rpcs: [{ rpc: rpcUrl }],
    supported: true,
  });
  const compilation = await contract.createCompilation(compiler);
  const verification = new sourcify.Verification(compilation, chain, address, transaction);
  await verification.verify();
  return verification.status;
}

describe("contracts on anvil", { timeout: 300_000 }, () => {
  before(async () => {
    sourcify.setLibSourcifyLoggerLevel(0);
    rpcUrl = await startAnvil();
    [sender] = JSON.parse(cast("rpc", "eth_accounts"));

    deployments.Fees = deploy("Fees");
    const link = ["--libraries", `src/Fees.sol:Fees:${deployments.Fees.address}`];
    deployments.Vault = deploy("Vault", ...link, "--constructor-args", sender, "30", "first");
    deployments.Factory = deploy("Factory", ...link);

    const factory = deployments.Factory.address;
    cast("send", "--unlocked", "--from", sender, factory, "make(uint16)", "45");
    const address = cast("call", factory, "last()(address)");
    deployments.Made = { address, metadata: deployments.Vault.metadata };
  });

  after(() => anvil.kill());

  for (const [label, name] of [["Fees", "Fees"], ["Vault", "Vault"], ["Factory", "Factory"], ["Made", "Vault"]]) {
    test(`verify-contract matches ${label}`, () => {
      const { address, transaction, metadata } = deployments[label];
      const pieces = [["runtime", cast("code", address)]];
      if (transaction) pieces.push(["creation", cast("tx", transaction, "input")]);
      for (const [kind, code] of pieces) {
        for (const args of [[], ["--metadata", metadata]]) {
          const { status, verdict, match } = verifyContract(code, ...args);
          const expected = [0, "full", `src/${name}.sol:${name}`, kind];
          assert.deepEqual([status, verdict, match?.contract, match?.code], expected);
        }
      }
    });

    test(`lib-sourcify matches ${label}`, async () => {
      const creationMatch = deployments[label].transaction ? "perfect" : null;
      assert.deepEqual(await verifyWithSourcify(deployments[label]), { runtimeMatch: "perfect", creationMatch });
    });

    test(`both catch one changed byte in ${label}`, async () => {
      const { address, metadata } = deployments[label];
      const code = Buffer.from(cast("code", address).slice(2), "hex");
      // The first instruction that reads calldata gets the opcode next to its own.
      const offset = code.indexOf(0x35);
      code[offset] += 1;
      const copy = `0x${"77".repeat(20)}`;
      cast("rpc", "anvil_setCode", copy, `0x${code.toString("hex")}`);

      const { status, verdict, difference } = verifyContract(cast("code", copy));
      assert.deepEqual([status, verdict, difference?.offset], [1, "mismatch", offset]);
      // For other code with the same trailer, lib-sourcify blames a bug of solc.
      await assert.rejects(verifyWithSourcify({ address: copy, metadata }), { code: "extra_file_input_bug" });
    });
  }

  test("verify-contract shows what the factory has filled in", () => {
    const { match } = verifyContract(cast("code", deployments.Made.address));
    assert.equal(match.immutables[0].value.toLowerCase(), sender);
    assert.deepEqual(match.immutables[1], { name: "rate", value: "45" });
    assert.deepEqual(match.libraries, [{ name: "src/Fees.sol:Fees", value: deployments.Fees.address }]);
  });

  test("both versions of hardhat-verify read the release from the trailer", async () => {
    const code = Buffer.from(cast("code", deployments.Factory.address).slice(2), "hex");
    const second = require(path.join(PACKAGES, "hardhat-verify-2/internal/solc/metadata.js"));
    assert.equal(second.inferCompilerVersion(code), "0.8.26");
    const thirdFile = path.join(PACKAGES, "hardhat-verify-3/dist/src/internal/metadata.js");
    const third = await import(pathToFileURL(thirdFile).href);
    assert.equal(third.formatInferredSolcVersion(await third.inferSolcVersion(code)), "0.8.26");
  });
});
