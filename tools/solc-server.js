// @ts-check
// A solc that stays up, since it is slow to start: one Standard JSON request on each line of standard
// input, one answer on each line of standard output. The argument is the folder of the npm package.
"use strict";

/** @type {{ compile(request: string): string }} */
const solc = require(require("node:path").resolve(process.argv[2]));

require("node:readline")
  .createInterface({ input: process.stdin, crlfDelay: Infinity })
  .on("line", (/** @type {string} */ request) => {
    let answer;
    try {
      answer = solc.compile(request);
    } catch (error) {
      answer = JSON.stringify({ errors: [{ severity: "error", type: "Exception", message: String(error) }] });
    }
    process.stdout.write(answer.replaceAll("\n", "") + "\n");
  });
