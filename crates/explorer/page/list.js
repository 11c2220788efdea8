// A scrolling list with one selected row, which the pointer and the keyboard can choose. The source, the IR, the
// opcodes, the tables and the graph's blocks are all such lists. Every row is in the document, so the browser can
// select, copy and find its text.

const PAGE_ROWS = 15;

class RowList {
  /** @type {Element[]} */
  #rows = [];
  /** @type {Place[]} */
  #places = [];
  /** @type {Map<string, Element[]>} */
  #rowsByPlace = new Map();
  /** For each class name, the rows that have it. @type {Map<string, Element[]>} */
  #marked = new Map();
  #selected = -1;

  /**
   * @param {string} id
   * @param {(index: number, isMinor: boolean) => void} choose
   */
  constructor(id, choose) {
    this.node = byId(id, HTMLElement);
    this.choose = choose;
    this.node.addEventListener("click", (event) => this.#onClick(event));
    this.node.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.reveal()).observe(this.node);
  }

  /**
   * Registers rows that the caller puts into the list's node.
   * @param {Element[]} rows
   * @param {Place[]} places
   */
  setRows(rows, places) {
    this.#rows = rows;
    this.#places = places;
    this.#rowsByPlace = new Map();
    this.#selected = -1;
    this.node.removeAttribute("aria-activedescendant");
    for (const [index, row] of rows.entries()) {
      row.id = `${this.node.id}-${index}`;
      row.setAttribute("data-index", String(index));
      if (this.node.role === "listbox") row.role = "option";
      if (places[index]) addTo(this.#rowsByPlace, keyOf(places[index]), row);
    }
  }

  /** Selects a row, or none for -1, and scrolls to it if the selection has changed. @param {number} index */
  select(index) {
    if (index === this.#selected) return;
    this.#rows[this.#selected]?.removeAttribute("aria-selected");
    const isNeighbour = this.#selected >= 0 && Math.abs(index - this.#selected) === 1;
    this.#selected = index;
    this.#rows[index]?.setAttribute("aria-selected", "true");
    this.node.setAttribute("aria-activedescendant", this.#rows[index]?.id ?? "");
    // A move by one row scrolls by one row, and a jump shows what is around its target.
    if (isNeighbour) this.#rows[index]?.scrollIntoView({ block: "nearest" });
    this.reveal();
  }

  /** Scrolls the selected row to the upper part of the list. @param {boolean} isForced Even if the row is in sight. */
  reveal(isForced = false) {
    const row = this.#rows[this.#selected]?.getBoundingClientRect();
    if (!row) return;
    const { top, left } = this.node.getBoundingClientRect();
    const { clientHeight, clientWidth } = this.node;
    const covered = this.node.querySelector("thead")?.clientHeight ?? 0;
    if (isForced || row.top < top + covered - 1 || row.bottom > top + clientHeight + 1) {
      this.node.scrollTop += row.top - top - Math.max(covered, (clientHeight - row.height) / 3);
    }
    if (row.width < clientWidth && (row.left < left || row.right > left + clientWidth)) {
      this.node.scrollLeft += row.left - left - (clientWidth - row.width) / 2;
    }
  }

  /** Gives a class to the rows of one source line, and takes it from all others. @param {string} name @param {Place} place */
  mark(name, place) {
    for (const row of this.#marked.get(name) ?? []) row.classList.remove(name);
    const rows = this.#rowsByPlace.get(keyOf(place)) ?? [];
    for (const row of rows) row.classList.add(name);
    this.#marked.set(name, rows);
  }

  /** The source line of the row under the pointer. @param {Event} event */
  placeAt(event) {
    return this.#places[this.#indexAt(event)] ?? null;
  }

  /** @param {Event} event */
  #indexAt({ target }) {
    const row = target instanceof Element ? target.closest("[data-index]") : null;
    return row ? Number(row.getAttribute("data-index")) : -1;
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    // A drag that selects text also ends in a click.
    const selection = getSelection();
    const selectsText = selection?.type === "Range" && this.node.contains(selection.anchorNode);
    if (this.#indexAt(event) >= 0 && !selectsText) this.choose(this.#indexAt(event), false);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey) return this.#onShortcut(event);
    if (event.altKey || event.shiftKey || this.#rows.length === 0) return;
    /** @type {Record<string, number | undefined>} */
    const distances = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS, Home: -Infinity, End: Infinity, Enter: 0 };
    const distance = distances[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    getSelection()?.removeAllRanges();
    this.choose(Math.max(0, Math.min(this.#selected + distance, this.#rows.length - 1)), distance !== 0);
  }

  /** "Select all" takes this list alone, and "copy" takes the selected row if no text is selected. @param {KeyboardEvent} event */
  #onShortcut(event) {
    const selection = getSelection();
    if (event.key === "a") {
      event.preventDefault();
      selection?.selectAllChildren(this.node);
    } else if (event.key === "c" && selection?.type !== "Range" && this.#selected >= 0) {
      selection?.selectAllChildren(this.#rows[this.#selected]);
    }
  }
}
