// Keeps the view in the address, so that it can be linked, reloaded and undone. The address uses names and not
// indexes, so a link still works after the page has been written again.

const PANEL_NAMES = ["lines", "calls", "functions", "decisions", "graph", "passes", "search"];
/** Browsers reject very frequent changes to the history, such as a held key would cause. */
const ADDRESS_DELAY_MS = 400;

/** @param {View} view */
function addressOf(view) {
  const { name, data, opcodes } = view.contract;
  const fields = {
    contract: name,
    call: view.entry,
    file: data.files[view.file]?.name,
    line: view.line,
    function: data.functions[view.owner].name,
    row: view.row + 1,
    pc: view.opcode >= 0 && `0x${opcodes[view.opcode].offset.toString(16)}`,
    panel: view.panel,
    tall: view.isTall,
    search: view.search,
    topic: view.topic,
    filter: view.filter,
    all: view.showsAll,
    history: data.histories[view.history]?.name,
    step: view.step,
    zoom: view.zoom,
  };
  const parameters = new URLSearchParams();
  for (const [key, value] of Object.entries(fields)) {
    if (value) parameters.set(key, String(value));
  }
  for (const [symbol, value] of view.values) parameters.set(`value.${symbol}`, String(value));
  return `#${parameters}`;
}

/**
 * The view at an address, and the parts of the address that this page does not have.
 * @param {string} address
 * @param {Contracts} contracts
 * @returns {{ view: View, missing: string[] }}
 */
function viewAt(address, contracts) {
  const parameters = new URLSearchParams(address.slice(1));
  /** @type {string[]} */
  const missing = [];
  /** The index of a parameter's value among the possible ones, or -1. @param {string} key @param {string[]} options */
  const find = (key, options) => {
    const value = parameters.get(key);
    const index = value === null ? -1 : options.indexOf(value);
    if (value !== null && index < 0) missing.push(`${key} ${value}`);
    return index;
  };
  const names = (/** @type {{ name: string }[]} */ items) => items.map((item) => item.name);
  const numbers = (/** @type {unknown[]} */ items) => items.map((_, index) => String(index + 1));

  const contract = contracts.contract(Math.max(0, find("contract", contracts.names)));
  const { data } = contract;
  let view = firstView(contract);

  // Each part of the selection implies those after it, unless they are given as well.
  const entries = Object.keys(data.entryPoints);
  const entry = find("call", entries);
  if (entry >= 0) view = chooseEntry(view, entries[entry]);
  const file = find("file", names(data.files));
  const hasPlace = file >= 0 || (parameters.has("line") && !parameters.has("file"));
  if (hasPlace) {
    view = { ...view, file: file >= 0 ? file : view.file };
    const line = 1 + find("line", numbers(contract.lines[view.file] ?? []));
    view = choosePlace(view, line > 0 ? [view.file, line] : null);
  }
  const owner = find("function", names(data.functions));
  if (owner >= 0 && !hasPlace && !parameters.has("row") && !parameters.has("pc")) {
    view = chooseFunction(view, owner, data.functions[owner].place);
  } else if (owner >= 0) {
    const opcode = find("pc", contract.opcodes.map(({ offset }) => `0x${offset.toString(16)}`));
    view = { ...view, owner, row: find("row", numbers(contract.ir[owner])), opcode };
  }

  const topics = data.decisions.map((decision) => decision.topic);
  view = {
    ...view,
    panel: PANEL_NAMES[find("panel", PANEL_NAMES)] ?? view.panel,
    isTall: parameters.has("tall"),
    search: parameters.get("search") ?? "",
    topic: topics[find("topic", topics)] ?? "",
    filter: parameters.get("filter") ?? "",
    showsAll: parameters.has("all"),
    history: find("history", names(data.histories)),
    zoom: parameters.has("zoom") ? clampZoom(Number(parameters.get("zoom")) || 1) : 0,
  };
  view.step = 1 + find("step", numbers(data.histories[shownHistory(view)].changes.slice(1)));
  for (const [key, value] of parameters) {
    if (key.startsWith("value.") && Number(value) >= 0) view.values.set(key.slice("value.".length), Number(value));
  }
  return { view, missing };
}

/** Writes views to the browser's history. */
class AddressBar {
  /** The address that is waiting to be written to the current entry. */
  #pending = "";
  #timer = 0;

  /** Starts a new entry. @param {View} view */
  push(view) {
    this.#flush();
    if (addressOf(view) !== location.hash) history.pushState(null, "", addressOf(view));
  }

  /** Changes the current entry: at once, unless it has just been changed. @param {View} view */
  replace(view) {
    this.#pending = addressOf(view);
    if (!this.#timer) this.#flush();
  }

  /** Forgets what is pending, since the browser has gone to another entry. */
  cancel() {
    this.#pending = "";
  }

  #flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.#pending) {
      history.replaceState(null, "", this.#pending);
      this.#pending = "";
      this.#timer = setTimeout(() => this.#flush(), ADDRESS_DELAY_MS);
    }
  }
}
