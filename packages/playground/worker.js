// Runs the compiler, which `soljson.js` has loaded, off the page's thread. It answers each job with one reply.
"use strict";

/** @typedef {import("./compiler.js").Job} Job */

/** @type {import("../npm/solc/index.js").Compiler} */
const latest = /** @type {any} */ (globalThis).Module.ferrosol;

function refuseImport() {
  return { error: "The playground has only one file. Paste the imported code into it." };
}

/** @param {Job} job */
function runJob({ release, input, wantsExplorer }) {
  const compiler = latest.forRelease(release);
  const start = performance.now();
  const output = compiler.compile(input, { import: refuseImport });
  const milliseconds = performance.now() - start;

  const { errors = [], contracts = {} } = JSON.parse(output);
  const all = Object.values(contracts).flatMap(Object.values);
  const canExplain = wantsExplorer && all.some((contract) => contract.explanation);
  for (const contract of all) delete contract.explanation;
  const explorer = canExplain ? new Blob([compiler.explorer(output)], { type: "text/html" }) : null;
  return { version: compiler.version(), milliseconds, errors, contracts, explorer };
}

addEventListener("message", (event) => postMessage(runJob(event.data)));
postMessage(latest.version());
