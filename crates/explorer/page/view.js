// What the page shows, as one value, and the steps from one such value to the next. Nothing here touches the page.

/**
 * @typedef {object} View
 * @property {Contract} contract
 * @property {string} entry The chosen call: a signature, `receive` or `fallback`. Empty if there is none.
 * @property {number} file
 * @property {number} line The selected line, counted from one, or zero if there is none.
 * @property {number} owner The function whose IR and graph are shown.
 * @property {number} row The selected row of that function's IR, or -1.
 * @property {number} opcode The index of the selected opcode, or -1.
 * @property {string} panel
 * @property {boolean} isTall Whether the panel takes most of the page's height.
 * @property {string} search
 * @property {Map<string, number>} values The values of the symbols in formulas.
 * @property {string} topic The topic of the decisions that are shown, or empty for all.
 * @property {string} filter
 * @property {boolean} showsAll Whether the decisions of other calls are shown too.
 * @property {number} history The function whose passes are shown, or -1 for `owner`.
 * @property {number} step The index of the selected pass.
 * @property {number} zoom The graph's scale, or zero to choose it from the graph's width.
 */

/** @typedef {(view: View) => View} Step */

/**
 * Shows the view that a step leads to. A minor step, such as a move by one row, gets no entry in the browser's history.
 * @typedef {(step: Step, isMinor?: boolean) => void} Navigate
 */

/**
 * Starts with the call that runs the most lines, which has the most to show.
 * @param {Contract} contract
 * @returns {View}
 */
function firstView(contract) {
  const entries = Object.entries(contract.data.formulas.external);
  entries.sort(([, a], [, b]) => (b.lines?.length ?? 0) - (a.lines?.length ?? 0));
  const selection = { entry: "", file: 0, line: 0, owner: 0, row: -1, opcode: -1 };
  const panels = { panel: "lines", isTall: false, search: "", values: new Map(), history: -1, step: 0, zoom: 0 };
  const view = { contract, ...selection, ...panels, topic: "", filter: "", showsAll: false };
  return entries.length > 0 ? chooseEntry(view, entries[0][0]) : view;
}

/** @param {View} view @returns {Place} */
function selectedPlace({ file, line }) {
  return line > 0 ? [file, line] : null;
}

/** The functions that the chosen call can reach. @param {View} view */
function reachedFunctions({ contract, entry }) {
  return contract.data.entryPoints[entry]?.functions ?? [0];
}

/** The selected line's runs of IR, those that the chosen call can reach first. @param {View} view */
function irRunsOf(view) {
  const ranks = new Map(reachedFunctions(view).map((owner, rank) => [owner, rank]));
  const rank = (/** @type {Run} */ run) => ranks.get(run.owner) ?? ranks.size;
  return [...(view.contract.irRuns.get(keyOf(selectedPlace(view))) ?? [])].sort((a, b) => rank(a) - rank(b));
}

/** The selected line's runs of opcodes, those of copies that the chosen call can reach first. @param {View} view */
function opcodeRunsOf(view) {
  const reached = new Set(reachedFunctions(view));
  const chains = new Set(irRunsOf(view).filter((run) => reached.has(run.owner)).map((run) => run.chain));
  const rank = (/** @type {Run} */ run) => (chains.has(run.chain) ? 0 : 1);
  return [...(view.contract.opcodeRuns.get(keyOf(selectedPlace(view))) ?? [])].sort((a, b) => rank(a) - rank(b));
}

/** @param {View} view @param {Place} place @returns {View} */
function withPlace(view, place) {
  return { ...view, file: place?.[0] ?? view.file, line: place?.[1] ?? 0 };
}

/** Shows a function, and resets the panels that depend on it if it is a different one. @param {View} view @param {number} owner @returns {View} */
function withOwner(view, owner) {
  return owner === view.owner ? view : { ...view, owner, history: -1, step: 0, zoom: 0 };
}

/**
 * Selects an opcode in the same copy of the line as the selected IR: the first of the same operation, if there is one.
 * @param {View} view
 * @returns {View}
 */
function withOpcodes(view) {
  const row = view.contract.ir[view.owner][view.row];
  const runs = opcodeRunsOf(view);
  const ofCopy = runs.filter((run) => run.chain === row?.chain);
  const operation = row?.text.split("=").at(-1)?.trim().split(" ")[0].toUpperCase();
  for (const { start, end } of ofCopy) {
    const index = view.contract.opcodes.slice(start, end).findIndex((opcode) => opcode.text === operation);
    if (index >= 0) return { ...view, opcode: start + index };
  }
  return { ...view, opcode: (ofCopy[0] ?? runs[0])?.start ?? -1 };
}

/**
 * Selects the best of some runs of IR: one in the function that is shown, unless only others belong to the chosen call.
 * @param {View} view
 * @param {Run[]} runs The runs, in the order of `irRunsOf`.
 * @returns {View}
 */
function withIr(view, runs) {
  if (runs.length === 0) return { ...view, row: -1 };
  const reached = reachedFunctions(view);
  const mayStay = reached.includes(view.owner) || !reached.includes(runs[0].owner);
  const run = runs.find(({ owner }) => mayStay && owner === view.owner) ?? runs[0];
  return { ...withOwner(view, run.owner), row: run.start };
}

/** @param {View} view @param {Place} place */
function choosePlace(view, place) {
  const placed = withPlace(view, place);
  return withOpcodes(withIr(placed, irRunsOf(placed)));
}

/** @param {View} view @param {number} owner @param {number} row */
function chooseRow(view, owner, row) {
  return withOpcodes({ ...withPlace(withOwner(view, owner), view.contract.ir[owner][row].place), row });
}

/** @param {View} view @param {number} opcode @returns {View} */
function chooseOpcode(view, opcode) {
  const { place, chain } = view.contract.opcodes[opcode];
  const placed = withPlace(view, place);
  const runs = irRunsOf(placed);
  const ofCopy = runs.filter((run) => run.chain === chain);
  return { ...withIr(placed, ofCopy.length > 0 ? ofCopy : runs), opcode };
}

/** Selects a block's first row that has a source line, or else its label. @param {View} view @param {number} block */
function chooseBlock(view, block) {
  const rows = view.contract.ir[view.owner];
  const placed = rows.findIndex((row) => row.block === block && row.place);
  return chooseRow(view, view.owner, placed >= 0 ? placed : rows.findIndex((row) => row.block === block));
}

/** Shows a function from its start, beside a declaration. @param {View} view @param {number} owner @param {Place} place */
function chooseFunction(view, owner, place) {
  const start = chooseBlock(withOwner(view, owner), 0);
  return { ...withPlace(start, place), row: 0, opcode: start.opcode };
}

/** @param {View} view @param {string} entry */
function chooseEntry(view, entry) {
  const { functions, place } = view.contract.data.entryPoints[entry];
  return chooseFunction({ ...view, entry, history: -1, step: 0 }, functions[0], place);
}

/**
 * Steps from one item to another, wrapping around at the ends. With no current item, gives the first or the last.
 * @template T
 * @param {T[]} items
 * @param {number} index
 * @param {number} direction
 * @returns {T | undefined}
 */
function neighbour(items, index, direction) {
  return index < 0 ? items.at(direction > 0 ? 0 : -1) : items.at((index + direction) % items.length);
}

/** Which of some runs holds a row, or -1. @param {Run[]} runs @param {number} owner @param {number} row */
function runAt(runs, owner, row) {
  return runs.findIndex((run) => run.owner === owner && run.start <= row && row < run.end);
}

/** @param {View} view @param {number} direction */
function stepIr(view, direction) {
  const runs = irRunsOf(view);
  const run = neighbour(runs, runAt(runs, view.owner, view.row), direction);
  return run ? chooseRow(view, run.owner, run.start) : view;
}

/** @param {View} view @param {number} direction */
function stepOpcodes(view, direction) {
  const runs = opcodeRunsOf(view);
  const run = neighbour(runs, runAt(runs, 0, view.opcode), direction);
  return run ? chooseOpcode(view, run.start) : view;
}

/** Goes to the next line in the ranking by gas. @param {View} view @param {number} direction */
function stepRanking(view, direction) {
  const lines = pricedLines(view);
  const rank = lines.findIndex((line) => keyOf(line.place) === keyOf(selectedPlace(view)));
  const line = neighbour(lines, rank, direction);
  return line ? choosePlace(view, line.place) : view;
}
