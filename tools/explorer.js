// Opens the explorer in headless Chromium, uses each part of it as a person would, and fails if one does not work.
//
//     node tools/explorer.js            checks it
//     node tools/explorer.js FILE.png   also saves the picture that the README shows
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, afterEach, before, beforeEach, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ROOT = path.resolve(__dirname, "..");
const FERROSOL = process.env.FERROSOL ?? path.join(ROOT, "target/release/ferrosol");
const MARKUP = '</script><img src=x onerror="document.title = 1"><!-- 计数器';
const MARKUP_FILE = "<b>计数器 &amp; #1%.sol";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "explorer "));
/** @type {import("playwright-core").Browser} */
let browser;
/** @type {import("playwright-core").Page} */
let page;
/** Uncaught errors, and requests for anything but the page. @type {string[]} */
let problems;
/** The address of each page. @type {Record<string, string>} */
const pages = {};

/** @param {string} name @param {string} cwd @param {string[]} inputs */
function explain(name, cwd, inputs) {
  const file = path.join(folder, `${name}.html`);
  execFileSync(FERROSOL, ["explain", ...inputs, "-o", file], { cwd, env: { ...process.env, FERROSOL_SOLC_VERSION: "0.8.26" } });
  pages[name] = pathToFileURL(file).href;
}

before(async () => {
  const source = `// ${MARKUP}\r\ncontract C {\r\n  uint x;\r\n  receive() external payable { x += bytes('${MARKUP.slice(0, -4)}').length; }\r\n  fallback() external { x = 0; }\r\n}\r\ncontract Empty {}\r\n`;
  fs.writeFileSync(path.join(folder, MARKUP_FILE), source);
  explain("markup", folder, [MARKUP_FILE]);
  explain("payroll", path.join(ROOT, "examples"), ["Payroll.sol"]);
  explain("pool", path.join(ROOT, "xtask/contracts"), ["uniswap.sol", "solmate/=@uniswap/v4-core/lib/solmate/", "--contract", "PoolManager"]);
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
  problems = [];
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(problems, []);
});

after(async () => {
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
});

/** @param {string} list */
const selected = (list) => page.locator(`#${list} [aria-selected]`);
/** @param {string} id */
const choice = (id) => page.locator(`#${id} option:checked`).textContent().then(String);
/** @param {string} text */
const sourceLine = (text) => page.locator("#source .row", { hasText: text });
/** @param {string} name */
const showPanel = (name) => page.click(`[data-tab=${name}]`);
/** @param {number} number From one. */
const column = (number) => page.locator(`#table td:nth-child(${number})`).allTextContents();
/** @param {string[]} keys */
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** @param {string} name */
async function chooseCall(name) {
  const calls = await page.locator("#entry option").allTextContents();
  await page.selectOption("#entry", { index: calls.findIndex((call) => call.split("(")[0] === name) });
}

/** Such as `Pool.sol:12`. */
async function selectedLine() {
  return `${path.basename(await choice("file"))}:${await selected("source").locator("> :nth-child(3)").textContent()}`;
}

/** All that a link must bring back. */
async function snapshot() {
  const choices = await Promise.all(["contract", "entry", "file", "function"].map(choice));
  const texts = await page.locator("#formula, #summary, [aria-pressed=true], .rows [aria-selected]").allTextContents();
  return [...choices, ...texts];
}

/** @param {string} list */
function isSelectionInSight(list) {
  return selected(list).evaluate((row, id) => {
    const inner = row.getBoundingClientRect();
    const outer = row.closest(`#${id}`)?.getBoundingClientRect();
    return outer !== undefined && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  }, list);
}

/** What the clipboard holds, as pasted into a field. */
async function pasted() {
  await page.evaluate(() => document.body.append(document.createElement("textarea")));
  await page.focus("textarea");
  await press("Control+v");
  const text = await page.inputValue("textarea");
  await page.locator("textarea").evaluate((field) => field.remove());
  return text;
}

test("PoolManager opens with its busiest call", async (context) => {
  await page.goto(pages.pool);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.reload();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  const { metrics } = await session.send("Performance.getMetrics");
  context.diagnostic(`CPU time to open it: ${metrics.find((metric) => metric.name === "TaskDuration")?.value.toFixed(2)} s`);
  assert.match(await choice("entry"), /^swap\(/);
  assert.match(await selected("source").innerText(), /function swap\(/);
});

test("a view can be reloaded, linked, undone, and left and come back to", async () => {
  await page.goto(pages.pool);
  await chooseCall("allowance");
  const first = await snapshot();
  await chooseCall("modifyLiquidity");
  const second = await snapshot();
  await showPanel("decisions");
  await page.selectOption("#topic", "checks");
  await page.locator("#table tbody tr").first().click();
  const third = await snapshot();
  assert.notDeepEqual(first, second);
  assert.notDeepEqual(second, third);

  const link = page.url();
  await page.reload();
  assert.deepEqual(await snapshot(), third);
  await page.goto(pages.payroll);
  await page.goBack();
  assert.deepEqual(await snapshot(), third);
  for (let step = 0; step < 3; step += 1) await page.goBack();
  assert.deepEqual(await snapshot(), second);
  await page.goBack();
  assert.deepEqual(await snapshot(), first);
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await snapshot(), third);
  for (const list of ["source", "ir", "opcodes"]) {
    if (await selected(list).count()) assert.ok(await isSelectionInSight(list), list);
  }
  assert.ok(await page.isHidden("#notice"));
});

test("a short link is completed, and a stale one says what is missing", async () => {
  await page.goto(`${pages.payroll}#call=withdraw(uint256)&line=33`);
  assert.equal(await selectedLine(), "Payroll.sol:33");
  assert.match(await choice("function"), /^external\.withdraw /);
  await page.goto(`${pages.payroll}#call=gone()&line=999&function=constructor&panel=toString&step=-1&zoom=x`);
  assert.match(await page.innerText("#notice"), /call gone\(\); line 999; function constructor; panel toString; step -1/);
});

test("a line that is inlined twice leads to the chosen call's copy, and on to every other", async () => {
  await page.goto(pages.payroll);
  const offsets = new Set();
  for (const [call, line] of [["withdraw", "25"], ["distribute", "17"]]) {
    await chooseCall(call);
    await sourceLine("balanceOf[payer] = balance - amount").click();
    assert.match(await choice("function"), new RegExp(`^external\\.${call} `));
    assert.equal(await page.innerText("#ir-origin"), `Inlined at Payroll.sol:${line}`);
    offsets.add(await selected("opcodes").textContent());
  }
  assert.equal(offsets.size, 2);

  const count = Number((await page.innerText("#opcodes-run")).split(" of ")[1]);
  const visited = new Set();
  const origins = new Set();
  for (let run = 0; run < count; run += 1) {
    await page.click("#opcodes-next");
    assert.ok(await isSelectionInSight("opcodes"));
    visited.add(await selected("opcodes").textContent());
    origins.add(await page.innerText("#ir-origin"));
  }
  assert.equal(visited.size, count);
  assert.deepEqual([...origins].sort(), ["Inlined at Payroll.sol:17", "Not in this call. Inlined at Payroll.sol:25"]);

  await sourceLine("require(sent)").hover();
  assert.equal(await selectedLine(), "Payroll.sol:33");
  assert.match((await page.locator("#ir .linked").allTextContents()).join(), /sstore/);
  assert.ok((await page.locator("#opcodes .hovered").count()) > 0);
});

test("the keyboard reaches and selects lines, rows and blocks", async () => {
  await page.goto(`${pages.payroll}#call=distribute(address[],uint256)`);
  const tabTo = async (/** @type {string} */ selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses += 1) {
      assert.ok(presses < 40, `the tab key does not reach ${selector}`);
      await press("Tab");
    }
  };
  await tabTo("#source");
  await press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown");
  assert.equal(await selectedLine(), "Payroll.sol:19");
  await page.waitForURL(/line=19/);
  await press("n");
  assert.equal(await selectedLine(), "Payroll.sol:33");
  await tabTo("#ir");
  await press("Home");
  assert.match(await selected("ir").innerText(), /^@external\.distribute/);
  await tabTo("#opcodes");
  await press("End");
  assert.ok(await isSelectionInSight("opcodes"));
  await tabTo("#table");
  await press("ArrowDown");
  assert.equal(await selectedLine(), "Payroll.sol:19");
  await tabTo("[data-tab=graph]");
  await press("Enter");
  await tabTo("#graph");
  await press("End");
  assert.equal(await selectedLine(), "Payroll.sol:21");
});

test("source is selected and copied without its margins", async () => {
  await page.goto(pages.payroll);
  const source = fs.readFileSync(path.join(ROOT, "examples/Payroll.sol"), "utf8");
  const lines = source.split("\n");
  await sourceLine("charge(msg.sender, total)").click();
  await press("Control+c");
  assert.equal((await pasted()).trimEnd(), lines[16]);

  const from = await sourceLine("uint256 total = amount").locator("> :last-child").boundingBox();
  const to = await sourceLine("+= amount").locator("> :last-child").boundingBox();
  assert.ok(from && to);
  await page.mouse.move(from.x + 2, from.y + 9);
  await page.mouse.down();
  await page.mouse.move(to.x + to.width - 2, to.y + 9, { steps: 3 });
  await page.mouse.up();
  await press("Control+c");
  assert.equal((await pasted()).trimEnd(), lines.slice(15, 19).join("\n"));

  await page.focus("#source");
  await press("Control+a", "Control+c");
  assert.equal((await pasted()).trimEnd(), source.trimEnd());
});

test("a search finds text in other files, in the IR and in the opcodes", async () => {
  await page.goto(pages.pool);
  await press("/");
  await page.keyboard.type("function computeSwapStep");
  await press("Enter");
  assert.match(await selectedLine(), /^SwapMath\.sol:/);
  assert.match(await selected("source").innerText(), /function computeSwapStep/);
  assert.ok(await isSelectionInSight("source"));
  await page.fill("#search", "tstore");
  assert.deepEqual([...new Set((await column(1)).map((where) => where.split(" ")[0]))], ["Source", "IR", "Opcode"]);
  await page.locator("#table tbody tr").last().click();
  assert.match(String(await selected("opcodes").textContent()), /TSTORE/);
  await page.fill("#search", "e");
  assert.match(await page.innerText("#summary"), /of which the first 500 are shown/);
});

test("lines are ranked and shaded by their gas, at the values that are given", async () => {
  await page.goto(`${pages.payroll}#call=distribute(address[],uint256)`);
  const heat = (/** @type {string} */ text) => sourceLine(text).evaluate((row) => parseFloat(row.style.getPropertyValue("--heat")));
  assert.deepEqual((await column(3)).slice(0, 2), ["Payroll.sol:19", "Payroll.sol:33"]);
  assert.equal(await heat("+= amount"), 100);
  assert.ok((await heat("emit Paid")) < (await heat("balance - amount")));
  await page.getByLabel("receivers.length").fill("0");
  assert.equal((await column(3))[0], "Payroll.sol:33");
  assert.ok((await heat("+= amount")) < 10);
  await page.waitForURL(/value/);
  await page.reload();
  assert.equal((await column(3))[0], "Payroll.sol:33");
  await showPanel("functions");
  assert.equal((await column(4))[0], "Payroll.charge");
  await showPanel("calls");
  await page.locator("#table tr", { hasText: "deposit()" }).click();
  assert.equal(await choice("entry"), "deposit()");
  if (process.argv[2]) {
    await page.goto(`${pages.payroll}#call=distribute(address[],uint256)&line=19`);
    await page.mouse.move(0, 0);
    await page.screenshot({ path: process.argv[2] });
  }
});

test("gas is charged only to lines that the call runs", async () => {
  await page.goto(`${pages.pool}#panel=functions`);
  await chooseCall("swap");
  const gas = await column(1);
  const charged = (await column(4)).filter((_, row) => gas[row] !== "");
  assert.deepEqual(charged.filter((name) => /^PoolManager\.[a-z]/.test(name) && name !== "PoolManager.onlyWhenUnlocked"), ["PoolManager.swap"]);
  assert.ok(charged.includes("Pool.swap") && !charged.includes("Pool.modifyLiquidity"));

  await page.goto(`${pages.payroll}#call=withdraw(uint256)&line=33`);
  assert.doesNotMatch((await page.locator("#opcodes .linked").allTextContents()).join(), /CALLER|PUSH0/);
  await sourceLine("msg.sender.call{").click();
  assert.match((await page.locator("#opcodes .linked").allTextContents()).join(), /PUSH0.*CALLER.*CALL/);
});

test("no formula is cut", async () => {
  await page.goto(pages.pool);
  await chooseCall("swap");
  await page.locator("#table tbody tr").first().click();
  const cells = page.locator("header p:visible, #source .row > :first-child, #table td");
  assert.match((await cells.allTextContents()).join(), /·iterations@/);
  const cut = await cells.evaluateAll((nodes) => nodes.filter((it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight).map((it) => it.textContent));
  assert.deepEqual(cut, []);
});

test("the graph is the chosen function's, fits its text, zooms, pans and leads to the source", async () => {
  await page.goto(`${pages.pool}#panel=graph`);
  await chooseCall("swap");
  assert.match(await page.innerText("#summary"), /^(external|PoolManager)\.swap: /);
  await page.selectOption("#function", { label: await page.locator("#function option", { hasText: /^Pool\.swap \(/ }).innerText() });
  assert.match((await page.locator(".condition").allTextContents()).join(), /v\d+ != 0,v\d+ == 0.*loop/);
  const overflowing = await page.locator("#graph text").evaluateAll((texts) => texts.filter((text) => {
    const frame = text.parentElement?.querySelector("rect")?.getBoundingClientRect();
    return !frame || text.getBoundingClientRect().right > frame.right;
  }).length);
  assert.equal(overflowing, 0);

  const height = async () => (await page.locator("#graph svg").boundingBox())?.height ?? NaN;
  await page.click("#zoom-fit");
  const fitted = await height();
  assert.ok(fitted < 720);
  await page.locator("#graph").hover();
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -300);
  await page.keyboard.up("Control");
  await page.waitForFunction((before) => (document.querySelector("#graph svg")?.clientHeight ?? 0) > 1.5 * before, fitted);
  await page.click("#zoom-reset");

  const block = page.locator(".block", { hasText: "Pool.sol" }).nth(10);
  await block.click();
  const line = await selectedLine();
  assert.ok((await block.locator("text").allTextContents()).includes(line), line);
  assert.ok(await isSelectionInSight("source"));

  const top = (await block.boundingBox())?.y ?? NaN;
  await page.mouse.move(1000, 500);
  await page.mouse.down();
  await page.mouse.move(1000, 400, { steps: 4 });
  await page.mouse.up();
  assert.equal(Math.round(top - ((await block.boundingBox())?.y ?? NaN)), 100);
  assert.equal(await selectedLine(), line);
});

test("decisions are filtered by call, topic and words, and passes follow one function", async () => {
  await page.goto(`${pages.pool}#panel=decisions`);
  await chooseCall("swap");
  assert.ok((await column(4)).includes("Pool.swap") && !(await column(4)).includes("Pool.modifyLiquidity"));
  await page.check("#all");
  assert.ok((await column(4)).includes("Pool.modifyLiquidity"));
  assert.doesNotMatch((await column(3)).join(), /-\d|only call|A check/);
  await page.selectOption("#topic", "inlining");
  await page.fill("#filter", "mulDiv NOT");
  const decisions = await column(3);
  assert.ok(decisions.length > 0 && decisions.every((text) => text.includes("is not inlined")), decisions.join());

  await page.goto(`${pages.pool}#panel=passes&function=Pool.swap`);
  assert.match(await choice("history"), /^Pool\.swap \(Pool\.sol:/);
  await page.locator("#steps .row", { hasText: "expand" }).click();
  assert.equal(await page.locator("#steps .row", { hasText: "expand" }).count(), 1);
  assert.match((await page.locator("#difference .removed").allTextContents()).join(), /checked_/);
});

test("markup in source text and in file names stays text in every panel", async () => {
  await page.goto(pages.markup);
  assert.ok((await page.innerText("#source")).includes(MARKUP));
  assert.equal(await choice("file"), MARKUP_FILE);
  assert.deepEqual(await page.locator("#entry option").allTextContents(), ["fallback", "receive"]);
  await showPanel("functions");
  assert.deepEqual((await column(4)).sort(), ["C.fallback", "C.receive"]);
  await page.fill("#search", "<img");
  assert.equal((await column(3))[0], `// ${MARKUP}`);
  for (const contract of ["C", "Empty"]) {
    await page.selectOption("#contract", { label: `${MARKUP_FILE}:${contract}` });
    for (const tab of await page.locator("[data-tab]").all()) {
      await tab.click();
      assert.equal(await page.locator("img, main b, select b").count(), 0);
    }
    await page.reload();
    assert.equal(await page.title(), `${MARKUP_FILE}:${contract} · ferrosol`);
    assert.ok(await page.isHidden("#notice"));
  }
});
