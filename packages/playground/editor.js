// A text area with line numbers, colours and underlines.

import { byId, element, fill } from "./dom.js";

/** @typedef {{ start: number, end: number }} ByteRange Offsets in UTF-8, as the compiler gives them. */
/** @typedef {{ start: number, end: number, className: string }} Mark Offsets in UTF-16, as JavaScript uses them. */

const INDENT = "    ";
const KEYWORDS = `abstract anonymous as assembly break calldata case catch constant constructor continue contract default
  delete do else emit enum error event external fallback false for function if immutable import indexed interface
  internal is let library mapping memory modifier new override payable pragma private public pure receive return returns
  revert storage struct switch transient true try type unchecked using view virtual while`;
/** The pattern of each class of token. This only chooses colours, so it need not be exact. */
const TOKENS = {
  comment: String.raw`//.*|/\*[^]*?(?:\*/|$)`,
  string: String.raw`"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`,
  number: String.raw`\b\d[\w.]*`,
  type: String.raw`\b(?:address|bool|string|bytes\d*|u?int\d*)\b`,
  keyword: String.raw`\b(?:${KEYWORDS.split(/\s+/).join("|")})\b`,
};
const TOKEN = new RegExp(Object.values(TOKENS).map((pattern) => `(${pattern})`).join("|"), "g");

/** @param {string} text @returns {Mark[]} */
function tokensOf(text) {
  const classNames = Object.keys(TOKENS);
  return Array.from(text.matchAll(TOKEN), (match) => {
    const className = classNames[match.slice(1).findIndex(Boolean)];
    return { start: match.index, end: match.index + match[0].length, className };
  });
}

/**
 * Shows a text with a span for each mark. Of marks that overlap, the earlier one has the shared part.
 * @param {HTMLElement} layer
 * @param {string} text
 * @param {Mark[]} marks Sorted by their starts.
 */
function paint(layer, text, marks) {
  const parts = [];
  let painted = 0;
  for (const { start, end, className } of marks) {
    if (end <= painted) continue;
    parts.push(text.slice(painted, start), element("span", className, text.slice(Math.max(start, painted), end)));
    painted = end;
  }
  // A last line that is empty takes room only if a line break follows it.
  fill(layer, [...parts, text.slice(painted), "\n"]);
}

/** Types a text in place of the selection. No newer interface lets the user undo that. @param {string} text */
function insert(text) {
  document.execCommand("insertText", false, text);
}

export class Editor {
  #area = byId("source", HTMLTextAreaElement);
  /** Whether the last key was Escape, after which Tab moves the focus. */
  #isLeaving = false;

  /** @param {string} text @param {() => void} onChange */
  constructor(text, onChange) {
    this.#area.value = text;
    this.#area.addEventListener("keydown", (event) => this.#indent(event));
    this.#area.addEventListener("input", () => {
      this.#render();
      onChange();
    });
    this.#render();
  }

  get text() {
    return this.#area.value;
  }

  /** Replaces the whole text, as a step that can be undone. @param {string} text */
  replace(text) {
    this.#area.focus();
    this.#area.select();
    insert(text);
    this.select({ start: 0, end: 0 });
  }

  /** Selects a range, and scrolls to it. @param {ByteRange} range */
  select(range) {
    const { start, end } = this.#locate(range);
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(start, end);
    const scroller = byId("editor", HTMLElement);
    const linesAbove = this.text.slice(0, start).split("\n").length - 1;
    const lineHeight = parseFloat(getComputedStyle(this.#area).lineHeight);
    scroller.scrollTo(0, linesAbove * lineHeight - scroller.clientHeight / 2);
  }

  /** Underlines ranges until the text changes. @param {(ByteRange & { severity: string })[]} ranges */
  underline(ranges) {
    const marks = ranges.map((range) => ({ ...this.#locate(range), className: range.severity }));
    paint(byId("underlines", HTMLElement), this.text, marks.sort((a, b) => a.start - b.start));
  }

  /** Converts a range to offsets in UTF-16. @param {ByteRange} range */
  #locate({ start, end }) {
    const bytes = new TextEncoder().encode(this.text);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    return { start: decoder.decode(bytes.subarray(0, start)).length, end: decoder.decode(bytes.subarray(0, end)).length };
  }

  #render() {
    const numbers = this.text.split("\n").map((_, index) => index + 1);
    byId("line-numbers", HTMLElement).textContent = numbers.join("\n");
    paint(byId("colors", HTMLElement), this.text, tokensOf(this.text));
    this.underline([]);
  }

  /** Makes Tab indent, and Enter keep the indentation. @param {KeyboardEvent} event */
  #indent(event) {
    const isLeaving = this.#isLeaving;
    this.#isLeaving = event.key === "Escape";
    if (event.shiftKey || event.isComposing) return;
    const { selectionStart, selectionEnd } = this.#area;
    if (event.key === "Tab" && !isLeaving && selectionStart === selectionEnd) {
      event.preventDefault();
      insert(INDENT);
    } else if (event.key === "Enter") {
      event.preventDefault();
      const before = this.text.slice(0, selectionStart);
      const line = before.slice(before.lastIndexOf("\n") + 1);
      insert(`\n${line.slice(0, line.length - line.trimStart().length)}${line.endsWith("{") ? INDENT : ""}`);
    }
  }
}
