// The explorer. All text reaches the page as text nodes, and only the rows in sight exist.

/** @typedef {{ file: string, line: number, formula: string, gas: { coefficient: number, symbols: string[] }[] }} LineCost */
/** @typedef {{ formula?: string, unbounded?: string, lines?: LineCost[] }} Bound */
/**
 * @typedef {object} Explanation
 * @property {{ pass: string, function: string, difference: string }[]} changes
 * @property {number} codeSize
 * @property {{ place: Place, topic: string, text: string }[]} decisions
 * @property {{ name: string, bytes: number, place: [number, number], last: [number, number] }[]} declared
 * @property {{ name: string, text: string }[]} files
 * @property {{ size: number, sizeLimit: number, external: Record<string, Bound> }} formulas
 * @property {{ name: string, place: Place, blocks: Block[] }[]} functions
 * @property {[number, string, Place][]} opcodes
 */
/** @typedef {{ cells: string[], place: Place, isTitle?: boolean, owner?: number }} Row */

const ROW_HEIGHT = 18;
const byId = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (document.getElementById(id));
const isSame = (/** @type {Place} */ a, /** @type {Place} */ b) => a !== null && b !== null && a[0] === b[0] && a[1] === b[1];

/**
 * @param {string} name
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(name, className, ...children) {
  const node = Object.assign(document.createElement(name), { className });
  node.append(...children);
  return node;
}

/** @param {string} id @param {string[]} names */
function offer(id, names) {
  byId(id).replaceChildren(...names.map((name, index) => new Option(name, String(index))));
}

class Pane {
  /** @param {string} id */
  constructor(id) {
    this.view = byId(id);
    /** @type {Row[]} */
    this.rows = [];
    this.view.addEventListener("scroll", () => this.draw());
    const rowAt = (/** @type {MouseEvent} */ event) =>
      this.rows[Math.floor((event.clientY - this.view.getBoundingClientRect().top + this.view.scrollTop) / ROW_HEIGHT)];
    this.view.addEventListener("mousemove", (event) => link(rowAt(event)?.place ?? null));
    this.view.addEventListener("click", (event) => bringTogether(rowAt(event)?.place ?? null, this));
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.draw();
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const drawn = this.rows.slice(first, first + 2 + this.view.clientHeight / ROW_HEIGHT).map((row, index) => {
      const cells = row.cells.map((text) => Object.assign(element("span", "", text), { title: text.length > 14 ? text : "" }));
      const node = element("div", `row${row.isTitle ? " title" : ""}`, ...cells);
      node.style.top = `${(first + index) * ROW_HEIGHT}px`;
      return node;
    });
    const spacer = element("div", "");
    spacer.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.view.replaceChildren(spacer, ...drawn);
    this.mark();
  }

  mark() {
    for (const node of /** @type {NodeListOf<HTMLElement>} */ (this.view.querySelectorAll(".row"))) {
      node.classList.toggle("linked", isSame(this.rows[parseInt(node.style.top) / ROW_HEIGHT].place, linked));
    }
  }

  /** @param {number} index */
  reveal(index) {
    if (index >= 0) this.view.scrollTop = (index - Math.floor(this.view.clientHeight / ROW_HEIGHT / 3)) * ROW_HEIGHT;
    this.draw();
  }
}

/** @type {[string, Explanation][]} */
const contracts = [...document.querySelectorAll("script[type]")].map((node) => JSON.parse(node.textContent ?? ""));
const [source, ir, opcodes] = ["source", "ir", "opcodes"].map((id) => new Pane(id));
let data = contracts[0][1];
/** @type {Place} */
let linked = null;
let panel = "decisions";

const chosen = (/** @type {string} */ id) => Number(byId(id).value);
const bound = () => Object.values(data.formulas.external)[chosen("entry")] ?? {};
const spell = (/** @type {Bound} */ it) => it.formula ?? (it.unbounded ? `unbounded: ${it.unbounded}` : "");
const located = (/** @type {Place} */ place) => (place ? `${data.files[place[0]].name.split("/").pop()}:${place[1]}` : "");

/** @param {Place} place */
function link(place) {
  linked = place;
  [source, ir, opcodes].forEach((pane) => pane.mark());
}

/** @param {Place} place @param {Pane} [except] */
function bringTogether(place, except) {
  if (!place) return;
  linked = place;
  byId("file").value = String(place[0]);
  showSource();
  for (const pane of [source, ir, opcodes].filter((pane) => pane !== except)) {
    pane.reveal(pane.rows.findIndex((row) => isSame(row.place, place)));
  }
  const owner = ir.rows.find((row) => isSame(row.place, place))?.owner;
  if (owner !== undefined && except !== ir) byId("function").value = String(owner);
  if (panel === "graph") showPanel();
}

function showSource() {
  const [file, costs] = [chosen("file"), bound().lines ?? []];
  const { name, text } = data.files[file] ?? { name: "", text: "" };
  const lines = text.split(/\r?\n/).map((line) => ({ line, bytes: 0, gas: "" }));
  data.opcodes.forEach(([offset, , place], index) => {
    if (place?.[0] === file) lines[place[1] - 1].bytes += (data.opcodes[index + 1]?.[0] ?? data.codeSize) - offset;
  });
  costs.filter((cost) => cost.file === name).forEach((cost) => (lines[cost.line - 1].gas = cost.formula));
  source.show(lines.map(({ line, bytes, gas }, index) => ({ cells: [gas, bytes ? `${bytes}B` : "", String(index + 1), line], place: [file, index + 1] })));
  byId("formula").textContent = byId("formula").title = spell(bound());
}

/** @param {string[]} titles @param {[Place, ...string[]][]} rows */
function table(titles, rows) {
  const row = (/** @type {[Place, ...string[]]} */ [place, ...cells]) => {
    const node = element("tr", place ? "link" : "", ...cells.map((cell) => element("td", "", cell)));
    node.addEventListener("click", () => bringTogether(place));
    return node;
  };
  const body = element("table", "", element("tr", "", ...titles.map((title) => element("th", "", title))));
  rows.forEach((cells) => body.append(row(cells)));
  return body;
}

/** The sum of the costs of a function's lines, in a call of the chosen entry. @param {Explanation["declared"][0]} declared */
function gasWithin({ place, last }) {
  /** @type {Map<string, number>} */
  const sum = new Map();
  const costs = (bound().lines ?? []).filter((it) => it.file === data.files[place[0]].name && it.line >= place[1] && it.line <= last[1]);
  for (const { coefficient, symbols } of costs.flatMap((cost) => cost.gas)) {
    sum.set(symbols.join("·"), (sum.get(symbols.join("·")) ?? 0) + coefficient);
  }
  return [...sum].map(([symbols, factor]) => [Math.round(factor * 100) / 100, symbols].filter(Boolean).join("·")).join(" + ");
}

/** @type {Record<string, () => Node[]>} */
const PANELS = {
  decisions() {
    const order = (/** @type {Place} */ place) => (place ? place[0] * 1e7 + place[1] : 0);
    const sorted = [...data.decisions].sort((a, b) => order(a.place) - order(b.place));
    return [table(["Where", "Topic", "Decision"], sorted.map(({ place, topic, text }) => [place, located(place), topic, text]))];
  },
  functions() {
    const declared = [...data.declared].sort((a, b) => b.bytes - a.bytes);
    return [
      table(["External function", "Gas at most"], Object.entries(data.formulas.external).map(([name, it]) => [null, name.slice(0, 70), spell(it)])),
      table(["Function in the source", "Bytes", "Gas of its lines, in the chosen call"], declared.map((it) => [it.place, it.name, String(it.bytes), gasWithin(it)])),
    ];
  },
  graph() {
    const owner = chosen("function");
    const titles = ir.rows.flatMap((row, index) => (row.owner === owner && row.isTitle ? [index] : []));
    return [drawGraph(data.functions[owner].blocks, (block) => ir.reveal(titles[block]))];
  },
  passes() {
    /** @type {Map<string, Explanation["changes"]>} */
    const byFunction = new Map();
    data.changes.forEach((change) => byFunction.set(change.function, [...(byFunction.get(change.function) ?? []), change]));
    const lazily = (/** @type {string} */ title, /** @type {() => Node[]} */ content) => {
      const node = element("details", "", element("summary", "", title));
      node.addEventListener("toggle", () => node.append(...content()), { once: true });
      return node;
    };
    const line = (/** @type {string} */ text) => element("span", { "+": "added", "-": "removed" }[text[0]] ?? "", `${text}\n`);
    const change = (/** @type {Explanation["changes"][0]} */ it) => lazily(it.pass, () => [element("pre", "", ...it.difference.trimEnd().split("\n").map(line))]);
    return [...byFunction].reverse().map(([name, changes]) => lazily(`${name}: ${changes.length} changes`, () => changes.map(change)));
  },
};

function showPanel() {
  Object.keys(PANELS).forEach((name) => byId(`show-${name}`).setAttribute("aria-pressed", String(name === panel)));
  byId("panel").replaceChildren(...PANELS[panel]());
}

/** Goes to a function in the source that has the chosen one's name, and runs in its call. */
function showEntry() {
  const name = Object.keys(data.formulas.external)[chosen("entry")]?.split("(")[0];
  const runs = (/** @type {Explanation["declared"][0]} */ it) => it.name.endsWith(`.${name}`) && gasWithin(it) !== "";
  showSource();
  bringTogether(data.declared.find(runs)?.place ?? null);
  showPanel();
}

function showContract() {
  data = contracts[chosen("contract")][1];
  const { size, sizeLimit, external } = data.formulas;
  byId("size").textContent = `${size} of ${sizeLimit} bytes`;
  offer("entry", Object.keys(external));
  offer("file", data.files.map((file) => file.name));
  offer("function", data.functions.map((it) => it.name));
  ir.show(data.functions.flatMap(({ name, place, blocks }, owner) =>
    blocks.flatMap(({ label, lines }, index) => [
      { cells: [index ? `${label}:` : `@${name}${label.slice(2)}`], place: index ? null : place, isTitle: true, owner },
      ...lines.map(([text, place]) => ({ cells: [`  ${text}`], place, owner })),
    ])));
  opcodes.show(data.opcodes.map(([offset, text, place]) => ({ cells: [offset.toString(16), text], place })));
  showSource();
  showPanel();
}

offer("contract", contracts.map((contract) => contract[0]));
byId("contract").addEventListener("change", showContract);
byId("file").addEventListener("change", () => (showSource(), source.reveal(0)));
byId("entry").addEventListener("change", showEntry);
byId("function").addEventListener("change", () => (ir.reveal(ir.rows.findIndex((row) => row.owner === chosen("function"))), showPanel()));
Object.keys(PANELS).forEach((name) => byId(`show-${name}`).addEventListener("click", () => ((panel = name), showPanel())));
window.addEventListener("resize", () => [source, ir, opcodes].forEach((pane) => pane.draw()));
showContract();
