// Builds elements. Text reaches the page only as text nodes, so no source text or file name can become markup.

/** This must match the style sheet. */
const TAB_COLUMNS = 4;

/** Brings a part of the page up to date. @typedef {(view: View) => void} Render */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function byId(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new TypeError(`#${id} is no ${type.name}`);
  return node;
}

/**
 * @template {Element} T
 * @param {T} parent
 * @param {(Node | string)[]} children There may be too many to pass as arguments.
 */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

/**
 * @param {string} name
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(name, className, children) {
  return fill(Object.assign(document.createElement(name), { className }), children);
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(name, attributes, children = []) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, String(value));
  return fill(node, children);
}

/** Lets a formula wrap between its factors. @param {string} text */
function breakable(text) {
  return text.split(/(?<=·)/).flatMap((part, index) => (index > 0 ? [document.createElement("wbr"), part] : [part]));
}

/** A row of a list. @param {string[]} margins @param {string} text */
function listRow(margins, text) {
  // The line break keeps an empty line in copied text.
  const row = element("div", "row", [...margins, text || "\n"].map((cell) => element("div", "", breakable(cell))));
  // The rest of a wrapped line starts one level further in. Whole levels keep the tab stops in place.
  const indent = text.slice(0, text.length - text.trimStart().length).replaceAll("\t", " ".repeat(TAB_COLUMNS));
  const levels = Math.floor(indent.length / TAB_COLUMNS);
  if (levels > 0) row.style.setProperty("--indent", `${levels * TAB_COLUMNS}ch`);
  return row;
}

/** @param {HTMLSelectElement} select @param {string[]} labels Their indexes are the values. */
function offer(select, labels) {
  fill(select, labels.map((label, index) => new Option(label, String(index))));
}

/**
 * Offers functions by name and place, in two groups.
 * @param {HTMLSelectElement} select
 * @param {Contract} contract
 * @param {{ name: string, place: Place }[]} functions
 * @param {number[]} reached
 */
function offerFunctions(select, contract, functions, reached) {
  const group = (/** @type {string} */ label, /** @type {number[]} */ indexes) => {
    // The user's functions come before the compiler's routines, which have no place.
    const rank = (/** @type {number} */ index) => (functions[index].place ? 0 : 1);
    const sorted = [...indexes].sort((a, b) => rank(a) - rank(b) || functions[a].name.localeCompare(functions[b].name));
    const options = sorted.map((index) => {
      const { name, place } = functions[index];
      return new Option(place ? `${name} (${contract.located(place)})` : name, String(index));
    });
    return Object.assign(element("optgroup", "", options), { label });
  };
  const isReached = new Set(reached);
  const others = [...functions.keys()].filter((index) => !isReached.has(index));
  fill(select, [group("In this call", reached), group("Others", others)]);
}

/** Leaves a field alone if it has the text already, which keeps the caret. @param {HTMLInputElement} input @param {string} text */
function showText(input, text) {
  if (input.value !== text) input.value = text;
}

/** @param {number} count @param {string} noun @param {string} plural */
function counted(count, noun, plural = `${noun}s`) {
  return `${count} ${count === 1 ? noun : plural}`;
}

/**
 * Renders only when one of the values that `inputs` lists has changed. Elements that stay keep their focus,
 * their scroll position and their selected text.
 * @param {(view: View) => unknown[]} inputs
 * @param {Render} render
 * @returns {Render}
 */
function whenChanged(inputs, render) {
  /** @type {unknown[] | undefined} */
  let last;
  return (view) => {
    const current = inputs(view);
    if (last?.length === current.length && current.every((input, index) => input === last?.[index])) return;
    last = current;
    render(view);
  };
}
