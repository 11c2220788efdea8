// Serves the playground on this machine, uses it in headless Chromium, and fails if a part does not work or if the page
// asks for anything but its own files.
//
//     cargo xtask web && node tools/playground.js [FOLDER]     FOLDER gets screenshots
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { after, afterEach, before, beforeEach, test } = require("node:test");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(__dirname, "..");
const FERROSOL = process.env.FERROSOL ?? path.join(ROOT, "target/release/ferrosol");
const SITE = path.join(ROOT, "target/web/playground");
/** The site must work below any path. */
const PREFIX = "/some/folder/";
/** @type {Record<string, string>} */
const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n";

/** @type {import("playwright-core").Browser} */
let browser;
/** @type {import("playwright-core").Page} */
let page;
let origin = "";
/** Uncaught errors, and requests that are not for the site's files or that come after it has loaded. @type {string[]} */
let problems = [];
let isLoading = false;

const server = http.createServer(({ url = "" }, response) => {
  const name = url === PREFIX ? "index.html" : url.slice(PREFIX.length);
  if (isLoading && fs.readdirSync(SITE).includes(name)) {
    response.setHeader("Content-Type", CONTENT_TYPES[path.extname(name)]);
    response.end(fs.readFileSync(path.join(SITE, name)));
  } else {
    problems.push(`The server was asked for ${url}`);
    response.writeHead(404).end();
  }
});

/** Waits until the results are those of the page as it stands. */
const settled = () => page.locator("#status", { hasText: /^(Compiled|Failed)/ }).waitFor();
const explorer = () => page.frameLocator("#explorer-view iframe");

async function open() {
  isLoading = true;
  await page.goto(origin + PREFIX);
  await settled();
  isLoading = false;
}

/** @param {string} source */
async function enter(source) {
  await page.fill("#source", source);
  await settled();
}

/** @param {string} name */
async function screenshot(name) {
  if (process.argv[2]) await page.screenshot({ path: path.join(process.argv[2], `${name}.png`) });
}

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  problems = [];
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.context().on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(origin + PREFIX) && !url.startsWith("blob:")) problems.push(url);
  });
  await open();
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(problems, []);
});

after(async () => {
  await browser?.close();
  server.close();
});

test("the examples have the formulas of `ferrosol gas`, and an explorer", async () => {
  for (const file of ["Token.sol", "Payroll.sol"]) {
    await page.selectOption("#example", file);
    await settled();
    const printed = execFileSync(FERROSOL, ["gas", file, "--json"], { cwd: path.join(ROOT, "examples"), encoding: "utf8" });
    const contracts = Object.values(JSON.parse(printed)[file]);
    const bounds = contracts.flatMap(({ creation, external }) => [creation, ...Object.values(external)]);
    assert.deepEqual(await page.locator("#gas td + td").allTextContents(), bounds.map((bound) => bound.formula));
  }
  await screenshot("gas");

  await page.click("#show-explorer");
  await explorer().locator("#entry").selectOption("distribute(address[],uint256)");
  assert.match(String(await explorer().locator("#formula").textContent()), /receivers\.length/);
  await explorer().locator("#source .row", { hasText: "+= amount" }).click();
  await explorer().locator("#opcodes [aria-selected]").waitFor();
  await screenshot("explorer");
  await explorer().locator('[data-tab="graph"]').click();
  await explorer().locator("#graph svg").waitFor();
});

test("a narrow screen has room for the editor, the results and the explorer", async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  await screenshot("narrow-gas");
  const overflow = (/** @type {Element} */ root) => root.scrollWidth - root.clientWidth;
  assert.equal(await page.locator("html").evaluate(overflow), 0);

  await page.click("#show-explorer");
  await explorer().locator("#entry").selectOption("distribute(address[],uint256)");
  await screenshot("narrow-explorer");
  assert.equal(await explorer().locator("html").evaluate(overflow), 0);
  assert.equal((await explorer().locator("#source-pane").boundingBox())?.width, 390);
});

test("a click puts the caret where the text is shown", async () => {
  await enter("contract C { uint256 total; }");
  await page.locator("#colors .type").click({ position: { x: 1, y: 5 }, force: true });
  await page.keyboard.type("!");
  assert.equal(await page.inputValue("#source"), "contract C { !uint256 total; }");
});

test("an import and a missing number of runs are explained", async () => {
  await enter(`${HEADER}import "./Other.sol";`);
  assert.match(String(await page.textContent(".diagnostic.error")), /The playground has only one file/);
  await page.fill("#runs", "");
  await page.locator("#status", { hasText: "Runs must be a whole number" }).waitFor();
  await page.fill("#runs", "200");
  await settled();
});

test("a diagnostic is underlined, leads to its place, and goes when it is fixed", async () => {
  const body = "function f(uint256 amount) external {\n        uint256 unused;\n        total += amont;\n    }";
  await enter(`${HEADER}\n// 计数器 🦀\ncontract Counter {\n    uint256 total;\n\n    ${body}\n}\n`);
  assert.equal(await page.textContent("#status"), "Failed with 1 error");
  assert.equal(await page.textContent("#underlines .error"), "amont");
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("error");

  await page.click("#show-explorer");
  await page.locator("#explorer-view", { hasText: "Fix the errors" }).waitFor();
  await page.click("#show-editor");
  await settled();
  await page.click(".diagnostic.error");
  await page.keyboard.type("amount");
  await settled();
  assert.equal(await page.locator(".diagnostic.error").count(), 0);
  assert.equal(await page.textContent("#underlines .warning"), "uint256 unused");
  await page.setViewportSize({ width: 390, height: 800 });
  await screenshot("narrow-warning");
});

test("the settings apply, and the source outlasts a reload", async () => {
  const size = async () => parseInt(String(await page.textContent("#gas article .note")));
  const optimizedSize = await size();
  await page.uncheck("#optimize");
  await settled();
  assert.ok((await size()) > optimizedSize);

  await enter("pragma solidity 0.8.15;\ncontract Pinned {}");
  assert.match(String(await page.textContent("#status")), /^Failed/);
  await open();
  await page.selectOption("#release", "0.8.15");
  await settled();
  assert.equal(await page.textContent("#gas h3"), "Pinned");
  assert.match(String(await page.textContent("#version")), /^0\.8\.15\+/);
});

test("markup stays text, and an overflow of the stack is only an error", async () => {
  await enter(`${HEADER}contract C { function f(uint x) external pure returns (uint) { return x${" ^ x".repeat(8000)}; } }`);
  assert.match(String(await page.textContent(".diagnostic.error")), /run out of stack/);

  const markup = '</script></textarea><img src=x onerror="document.title = 1"><!--';
  await enter(`${HEADER}contract C { function f() external { bytes memory unused = '${markup}'; } }`);
  for (const id of ["colors", "diagnostics"]) assert.ok((await page.textContent(`#${id}`))?.includes(markup), id);
  await page.click("#show-explorer");
  await explorer().locator("#source .row", { hasText: markup }).waitFor();
  assert.equal((await page.locator("img").count()) + (await explorer().locator("img").count()), 0);
});

test("the policy stops connections from the page and from the worker", async () => {
  const scopes = /** @type {Pick<import("playwright-core").Worker, "evaluate">[]} */ ([page, ...page.workers()]);
  assert.equal(scopes.length, 2);
  for (const scope of scopes) {
    const outcome = await scope.evaluate((url) => fetch(url).then(() => "sent", () => "blocked"), origin + PREFIX);
    assert.equal(outcome, "blocked");
  }
});
