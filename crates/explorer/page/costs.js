// Turns the formulas of the chosen call into numbers, so that lines can be ranked and shaded.

/** The value of a symbol until the user sets one. */
const DEFAULT_VALUE = 10;

/**
 * @typedef {object} PricedLine
 * @property {[number, number]} place
 * @property {string} formula
 * @property {Term[]} terms
 * @property {number} gas
 */

/** @param {Bound | undefined} bound */
function spellBound(bound) {
  return bound?.formula ?? (bound?.unbounded ? `unbounded: ${bound.unbounded}` : "");
}

/** The sum of some terms, with like terms joined. @param {Term[]} terms */
function spellSum(terms) {
  /** @type {Map<string, number>} */
  const factors = new Map();
  for (const { coefficient, symbols } of terms) {
    const product = symbols.join("·");
    factors.set(product, (factors.get(product) ?? 0) + coefficient);
  }
  const spelled = [];
  for (const product of [...factors.keys()].sort()) {
    const factor = Math.ceil(100 * (factors.get(product) ?? 0) - 1e-6) / 100;
    spelled.push(product === "" ? String(factor) : factor === 1 ? product : `${factor}·${product}`);
  }
  return spelled.join(" + ");
}

/** @param {View} view */
function lineCosts({ contract, entry }) {
  return contract.data.formulas.external[entry]?.lines ?? [];
}

/** The symbols in the formulas of the chosen call's lines. @param {View} view */
function symbolsOf(view) {
  return [...new Set(lineCosts(view).flatMap((line) => line.gas.flatMap((term) => term.symbols)))].sort();
}

/**
 * The lines that the chosen call can run, the most expensive first.
 * @param {View} view
 * @returns {PricedLine[]}
 */
function pricedLines(view) {
  const files = new Map(view.contract.data.files.map((file, index) => [file.name, index]));
  /** @type {PricedLine[]} */
  const lines = [];
  for (const { file, line, formula, gas: terms } of lineCosts(view)) {
    let gas = 0;
    for (const { coefficient, symbols } of terms) {
      gas += symbols.reduce((product, symbol) => product * (view.values.get(symbol) ?? DEFAULT_VALUE), coefficient);
    }
    const number = files.get(file);
    if (number !== undefined) lines.push({ place: [number, line], formula, terms, gas });
  }
  return lines.sort((a, b) => b.gas - a.gas);
}

/**
 * Shades an element by an amount of gas. The square root keeps smaller amounts visible beside a write to storage.
 * @param {HTMLElement} node
 * @param {number} gas
 * @param {number} maxGas
 */
function shade(node, gas, maxGas) {
  node.style.setProperty("--heat", `${maxGas > 0 ? Math.round(100 * Math.sqrt(Math.max(gas, 0) / maxGas)) : 0}%`);
}
