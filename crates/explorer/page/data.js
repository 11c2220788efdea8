// The data that the compiler has put into the page, and the indexes on it.
"use strict";

/** @typedef {[file: number, line: number] | null} Place Lines count from one. */
/** @typedef {[text: string, place: Place, chain: number]} Line `chain` is an index into `chains`. */
/** @typedef {[...Line, offset: number]} Opcode */
/** @typedef {{ coefficient: number, symbols: string[] }} Term */
/** @typedef {{ file: string, line: number, formula: string, gas: Term[] }} LineCost */
/** @typedef {{ formula?: string, unbounded?: string, lines?: LineCost[] }} Bound */
/** @typedef {{ pass: string, difference: string }} Change */

/**
 * @typedef {object} EntryPoint
 * @property {Place} place
 * @property {number[]} functions The functions that a call can reach. The first holds the entry point's body.
 * @property {number[]} histories The histories of the functions that it could reach before optimization.
 */

/**
 * @typedef {object} Explanation
 * @property {Place[][]} chains The calls through which code was inlined, from the innermost.
 * @property {number} codeSize
 * @property {{ place: Place, code: string, history: number, topic: string, text: string }[]} decisions
 * @property {{ name: string, bytes: number, place: [number, number], last: [number, number] }[]} declared
 * @property {Record<string, EntryPoint>} entryPoints
 * @property {{ name: string, text: string }[]} files
 * @property {{ size: number, sizeLimit: number, external: Record<string, Bound> }} formulas
 * @property {{ name: string, place: Place, blocks: { label: string, lines: Line[] }[] }[]} functions The final IR.
 * @property {{ name: string, place: Place, changes: Change[] }[]} histories One for each function before optimization.
 * @property {Opcode[]} opcodes
 */

/** @typedef {{ lines: string[], centre: [number, number], size: [number, number] }} Label */
/** @typedef {{ from: number, to: number, isBack: boolean, points: [number, number][], label: Label | null }} Arrow */
/** @typedef {{ boxes: Label[], arrows: Arrow[] } | { refusal: string }} Drawing */

/** @typedef {{ text: string, place: Place, chain: number, block: number, isTitle: boolean }} IrRow */

/**
 * Consecutive rows that stand for the same copy of a source line.
 * @typedef {object} Run
 * @property {number} owner The function, for rows of IR.
 * @property {number} start
 * @property {number} end
 * @property {number} chain
 */

/** @param {Place} place */
function keyOf(place) {
  return place ? place.join(":") : "";
}

/**
 * @template T
 * @param {Map<string, T[]>} groups
 * @param {string} key
 * @param {T} item
 */
function addTo(groups, key, item) {
  const group = groups.get(key) ?? [];
  group.push(item);
  groups.set(key, group);
}

/**
 * @param {Map<string, Run[]>} runs The runs by source line.
 * @param {{ place: Place, chain: number }[]} rows
 * @param {number} owner
 */
function addRuns(runs, rows, owner) {
  for (const [index, { place, chain }] of rows.entries()) {
    if (!place) continue;
    const last = runs.get(keyOf(place))?.at(-1);
    if (last?.owner === owner && last.end === index && last.chain === chain) {
      last.end += 1;
    } else {
      addTo(runs, keyOf(place), { owner, start: index, end: index + 1, chain });
    }
  }
}

/**
 * @param {Explanation["functions"][number]} ir
 * @returns {IrRow[]}
 */
function irRows({ name, blocks }) {
  return blocks.flatMap(({ label, lines }, block) => {
    const title = block === 0 ? label.replace("b0", () => `@${name}`) : label;
    const rows = lines.map(([text, place, chain]) => ({ text: `  ${text}`, place, chain, block, isTitle: false }));
    return [{ text: `${title}:`, place: null, chain: 0, block, isTitle: true }, ...rows];
  });
}

class Contract {
  /**
   * @param {string} name
   * @param {Explanation} data
   * @param {Drawing[]} drawings One for each function.
   */
  constructor(name, data, drawings) {
    this.name = name;
    this.data = data;
    this.drawings = drawings;
    this.lines = data.files.map((file) => file.text.split(/\r?\n/));
    this.ir = data.functions.map(irRows);
    this.opcodes = data.opcodes.map(([text, place, chain, offset]) => ({ text, place, chain, offset }));

    /** @type {Map<string, Run[]>} */
    this.irRuns = new Map();
    for (const [owner, rows] of this.ir.entries()) addRuns(this.irRuns, rows, owner);
    /** @type {Map<string, Run[]>} */
    this.opcodeRuns = new Map();
    addRuns(this.opcodeRuns, this.opcodes, 0);
  }

  /** The size of a line's opcodes. @param {Place} place */
  bytesAt(place) {
    const offset = (/** @type {number} */ index) => this.opcodes[index]?.offset ?? this.data.codeSize;
    const runs = this.opcodeRuns.get(keyOf(place)) ?? [];
    return runs.reduce((sum, run) => sum + offset(run.end) - offset(run.start), 0);
  }

  /** Formats a place, as in `Pool.sol:12`. @param {Place} place */
  located(place) {
    return place ? `${this.data.files[place[0]].name.split("/").at(-1)}:${place[1]}` : "";
  }
}

/** The contracts of the page. Each is parsed when it is first shown. */
class Contracts {
  constructor() {
    const [names, ...elements] = document.querySelectorAll('script[type="application/json"]');
    /** @type {string[]} */
    this.names = JSON.parse(names.textContent);
    this.elements = elements;
    /** @type {Contract[]} */
    this.parsed = [];
  }

  /** @param {number} index */
  contract(index) {
    if (!this.parsed[index]) {
      const [data, drawings] = JSON.parse(this.elements[index].textContent);
      this.parsed[index] = new Contract(this.names[index], data, drawings);
    }
    return this.parsed[index];
  }
}
