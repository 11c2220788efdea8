// Opens the explorer in headless Chromium, uses each part of it, and fails if one does not work.
//
//     node tools/explorer.js            checks it, and times it on Uniswap v4's PoolManager
//     node tools/explorer.js FILE.png   also saves the picture that the README shows
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(__dirname, "..");
const FERROSOL = process.env.FERROSOL ?? path.join(ROOT, "target/release/ferrosol");
const HOSTILE = '</script><img src=x onerror="document.title = 1"><!-- 计数器';

/** @param {import("playwright-core").Page} page @param {string} folder @param {string} cwd @param {string[]} inputs */
async function open(page, folder, cwd, inputs) {
  const report = path.join(folder, "report.html");
  execFileSync(FERROSOL, ["explain", ...inputs, "-o", report], { cwd, env: { ...process.env, FERROSOL_SOLC_VERSION: "0.8.26" } });
  const start = performance.now();
  await page.goto(`file://${report}`);
  await page.locator("#opcodes .row").first().waitFor();
  return performance.now() - start;
}

/** @param {import("playwright-core").Page} page */
async function useEachPart(page) {
  await page.selectOption("#entry", { label: "distribute(address[],uint256)" });
  assert.match(await page.innerText("#formula"), /·receivers\.length/);
  const line = page.locator("#source .row", { hasText: "balanceOf[receivers[i]] += amount" });
  assert.match(await line.innerText(), /·receivers\.length[^]*\dB/);
  await line.click();
  assert.match((await page.locator("#ir .linked").allInnerTexts()).join(), /keccak256/);
  assert.ok((await page.locator("#opcodes .linked").count()) > 0);
  await page.locator("#source .row", { hasText: /^\s*\d+\s*}\s*$/ }).last().hover();
  assert.equal(await page.locator("#opcodes .linked").count(), 0);
  assert.match(await page.innerText("#panel"), /is inlined[^]*bounds check is removed|bounds check is removed[^]*is inlined/);
  await page.click("#show-functions");
  assert.match(await page.innerText("#panel"), /Payroll\.distribute\s+\d+\s+.*receivers\.length/);
  await page.click("#show-passes");
  await page.locator("#panel summary", { hasText: /^distribute:/ }).click();
  await page.locator("#panel details details summary", { hasText: "simplify" }).first().click();
  await page.locator("#panel pre .removed").first().waitFor();
  await page.click("#show-graph");
  assert.ok((await page.locator("#panel path.back").count()) > 0);
  assert.match((await page.locator("#panel text").allTextContents()).join(), /live: +v\d+.*stack: v\d+/);
  await line.click();
}

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "explorer "));
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, offline: true });
    page.on("pageerror", (error) => assert.fail(error));
    await open(page, folder, path.join(ROOT, "examples"), ["Payroll.sol"]);
    await useEachPart(page);
    if (process.argv[2]) await page.screenshot({ path: process.argv[2] });

    fs.writeFileSync(path.join(folder, "<b>.sol"), `// ${HOSTILE}\r\ncontract C { uint public x; }\r\n`);
    await open(page, folder, folder, ["<b>.sol"]);
    assert.ok((await page.innerText("#source")).includes(HOSTILE));
    assert.deepEqual([await page.locator("img, main b").count(), await page.title()], [0, "ferrosol explorer"]);

    const time = await open(page, folder, path.join(ROOT, "xtask/contracts"), ["uniswap.sol", "solmate/=@uniswap/v4-core/lib/solmate/", "--contract", "PoolManager"]);
    assert.match(await page.innerText("#entry"), /swap\(/);
    console.log(`PoolManager opens in ${time.toFixed(0)} ms`);
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true });
  }
}

main();
