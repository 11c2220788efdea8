// The panels that are tables: Lines, Calls, Functions, Decisions and Matches. Each row leads to what it is about.

/** A search lists no more matches than this, and says so. */
const MAX_MATCHES = 500;

/** @typedef {{ cells: string[], place: Place, step: Step, gas?: number }} TableRow */

/**
 * @typedef {object} Table
 * @property {[heading: string, className: string][]} columns The column with the class `heat` is shaded by gas.
 * @property {TableRow[]} rows
 * @property {string} summary
 * @property {number} [selected]
 */

/** @param {Place} place @returns {Step} */
function stepTo(place) {
  return (view) => choosePlace(view, place);
}

/** @param {View} view @returns {Table} */
function linesTable(view) {
  const { contract } = view;
  const rows = pricedLines(view).map(({ place, formula, gas }) => {
    const code = contract.lines[place[0]][place[1] - 1].trim();
    return { cells: [String(Math.ceil(gas)), formula, contract.located(place), code], place, step: stepTo(place), gas };
  });
  return {
    columns: [["Gas at most", "heat"], ["Formula", "formula"], ["Line", ""], ["Code", "code"]],
    rows,
    summary: rows.length > 0 ? `${counted(rows.length, "line")}, the most expensive first` : "No line has a bound in this call",
  };
}

/** @param {View} view @returns {Table} */
function callsTable({ contract, entry }) {
  const bounds = Object.entries(contract.data.formulas.external);
  /** @type {TableRow[]} */
  const rows = bounds.map(([name, bound]) => ({ cells: [name, spellBound(bound)], place: null, step: (view) => chooseEntry(view, name) }));
  return {
    columns: [["Call", "code"], ["Gas at most", "code"]],
    rows,
    summary: counted(rows.length, "call"),
    selected: bounds.findIndex(([name]) => name === entry),
  };
}

/** @param {View} view @returns {Table} */
function functionsTable(view) {
  const lines = pricedLines(view);
  const rows = view.contract.data.declared.map(({ name, bytes, place, last }) => {
    const within = lines.filter(({ place: [file, line] }) => file === place[0] && place[1] <= line && line <= last[1]);
    const gas = within.reduce((sum, line) => sum + line.gas, 0);
    const formula = spellSum(within.flatMap((line) => line.terms));
    const cells = [formula && String(Math.ceil(gas)), formula, String(bytes), name, view.contract.located(place)];
    return { cells, place, step: stepTo(place), gas, bytes };
  });
  return {
    columns: [["Gas of its lines", "heat"], ["Formula", "formula"], ["Bytes", "number"], ["Function", "code"], ["Line", ""]],
    rows: rows.sort((a, b) => b.gas - a.gas || b.bytes - a.bytes),
    summary: `${counted(rows.length, "function")} with code`,
  };
}

/** @param {View} view @returns {Table} */
function decisionsTable({ contract, entry, topic, filter, showsAll }) {
  const { decisions, entryPoints, files, histories } = contract.data;
  const reached = new Set(entryPoints[entry]?.histories);
  const words = filter.toLowerCase().split(/\s+/);
  const rows = [];
  for (const decision of decisions) {
    if (!showsAll && !reached.has(decision.history)) continue;
    if (topic && decision.topic !== topic) continue;
    const { place, code, text } = decision;
    const { name } = histories[decision.history];
    const cells = [contract.located(place), code, text, name];
    if (!words.every((word) => cells.some((cell) => cell.toLowerCase().includes(word)))) continue;
    /** Prefers the copy of the line that the decision is about. @type {Step} */
    const step = (view) => {
      const run = contract.irRuns.get(keyOf(place))?.find(({ owner }) => contract.data.functions[owner].name === name);
      return run ? chooseRow(view, run.owner, run.start) : choosePlace(view, place);
    };
    rows.push({ cells, place, step, file: place ? files[place[0]].name : "", line: place?.[1] ?? 0 });
  }
  return {
    columns: [["Line", ""], ["Code", "code"], ["Decision", ""], ["In function", "code"]],
    rows: rows.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
    summary: `${rows.length} of ${counted(decisions.length, "decision")}`,
  };
}

/** @param {View} view @returns {Table} */
function searchTable({ contract, search }) {
  const wanted = search.toLowerCase();
  const matches = (/** @type {string} */ text) => wanted !== "" && text.toLowerCase().includes(wanted);
  /** @type {TableRow[]} */
  const rows = [];
  for (const [file, lines] of contract.lines.entries()) {
    for (const [index, text] of lines.entries()) {
      /** @type {Place} */
      const place = [file, index + 1];
      if (matches(text)) rows.push({ cells: ["Source", contract.located(place), text.trim()], place, step: stepTo(place) });
    }
  }
  for (const [owner, { name }] of contract.data.functions.entries()) {
    for (const [index, { text, place }] of contract.ir[owner].entries()) {
      const step = (/** @type {View} */ view) => chooseRow(view, owner, index);
      if (matches(text)) rows.push({ cells: [`IR of ${name}`, contract.located(place), text.trim()], place, step });
    }
  }
  for (const [index, { text, place, offset }] of contract.opcodes.entries()) {
    const step = (/** @type {View} */ view) => chooseOpcode(view, index);
    if (matches(text)) rows.push({ cells: [`Opcode 0x${offset.toString(16)}`, contract.located(place), text], place, step });
  }
  const count = counted(rows.length, "match", "matches") + (rows.length > MAX_MATCHES ? `, of which the first ${MAX_MATCHES} are shown` : "");
  return {
    columns: [["In", ""], ["Line", ""], ["Text", "code"]],
    rows: rows.slice(0, MAX_MATCHES),
    summary: wanted ? count : "Press / to search",
  };
}

/** @type {Record<string, ((view: View) => Table) | undefined>} */
const TABLES = { lines: linesTable, calls: callsTable, functions: functionsTable, decisions: decisionsTable, search: searchTable };

/** The fields for the symbols' values. @param {Navigate} go */
function createValueFields(go) {
  /** @type {Map<string, HTMLInputElement>} */
  const fields = new Map();
  const renderFields = whenChanged(
    (view) => [view.contract, view.entry],
    (view) => {
      fields.clear();
      const labels = symbolsOf(view).map((symbol) => {
        const field = Object.assign(document.createElement("input"), { type: "number", min: "0", required: true });
        field.addEventListener("input", () => {
          if (field.validity.valid) go((old) => ({ ...old, values: new Map(old.values).set(symbol, field.valueAsNumber) }), true);
        });
        fields.set(symbol, field);
        return element("label", "", [element("code", "", [symbol]), " = ", field]);
      });
      fill(byId("values", HTMLElement), labels);
    },
  );
  return (/** @type {View} */ view) => {
    renderFields(view);
    for (const [symbol, field] of fields) {
      const value = view.values.get(symbol) ?? DEFAULT_VALUE;
      if (field.valueAsNumber !== value) field.valueAsNumber = value;
    }
  };
}

/** @param {Navigate} go @returns {Render} */
function createDecisionFilters(go) {
  const topic = byId("topic", HTMLSelectElement);
  const filter = byId("filter", HTMLInputElement);
  const all = byId("all", HTMLInputElement);
  topic.addEventListener("change", () => go((view) => ({ ...view, topic: topic.value })));
  filter.addEventListener("input", () => go((view) => ({ ...view, filter: filter.value }), true));
  all.addEventListener("change", () => go((view) => ({ ...view, showsAll: all.checked })));
  const renderTopics = whenChanged(
    (view) => [view.contract],
    ({ contract }) => {
      const topics = [...new Set(contract.data.decisions.map((decision) => decision.topic))].sort();
      fill(topic, [new Option("All topics", ""), ...topics.map((name) => new Option(name, name))]);
    },
  );
  return (view) => {
    renderTopics(view);
    topic.value = view.topic;
    showText(filter, view.filter);
    all.checked = view.showsAll;
  };
}

/** @param {Table} table */
function drawTable({ columns, rows }) {
  const most = rows.reduce((most, row) => Math.max(most, row.gas ?? 0), 0);
  const nodes = rows.map(({ cells, gas }) => {
    const node = element("tr", "", cells.map((text, column) => element("td", columns[column][1], breakable(text))));
    if (gas) shade(node, gas, most);
    return node;
  });
  const headings = element("tr", "", columns.map(([heading, className]) => element("th", className, [heading])));
  return { nodes, node: element("table", "", [element("thead", "", [headings]), element("tbody", "", nodes)]) };
}

/** @param {Navigate} go @returns {Render} */
function createTables(go) {
  /** @type {Table} */
  let table = { columns: [], rows: [], summary: "" };
  const list = new RowList("table", (index, isMinor) => {
    list.select(index);
    go(table.rows[index].step, isMinor);
  });
  const renderControls = [createValueFields(go), createDecisionFilters(go)];
  const renderTable = whenChanged(
    (view) => [view.contract, view.panel, view.entry, view.values, view.topic, view.filter, view.showsAll, view.search],
    (view) => {
      const tabulate = TABLES[view.panel];
      if (!tabulate) return;
      table = tabulate(view);
      const { nodes, node } = drawTable(table);
      list.setRows(nodes, table.rows.map((row) => row.place));
      fill(list.node, [node]);
      if (table.selected === undefined) list.node.scrollTo(0, 0);
      list.select(table.selected ?? -1);
      byId("summary", HTMLElement).textContent = table.summary;
    },
  );
  return (view) => {
    for (const render of renderControls) render(view);
    renderTable(view);
    list.mark("linked", selectedPlace(view));
  };
}
