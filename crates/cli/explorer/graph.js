// Draws a function's blocks in layers. They come in reverse postorder, so one pass finds each block's layer.
"use strict";

/** @typedef {[number, number] | null} Place The number of a file, and a line from one. */
/** @typedef {{ label: string, lines: [string, Place][], live: string[], next: number[], stack: string[] }} Block */

const BOX = { height: 54, gap: 22, layer: 88, letter: 7.3, mostLetters: 70 };

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, String(value)));
  node.append(...children);
  return node;
}

/**
 * @param {Block[]} blocks
 * @param {(index: number) => void} choose
 */
function drawGraph(blocks, choose) {
  const layers = blocks.map(() => 0);
  blocks.forEach((block, from) => block.next.filter((to) => to > from).forEach((to) => (layers[to] = Math.max(layers[to], layers[from] + 1))));
  /** @type {number[]} */
  const ends = [];
  const boxes = blocks.map((block, index) => {
    const texts = [block.label, `live:  ${block.live.join(" ")}`, `stack: ${block.stack.join(" ")}`];
    const width = 14 + BOX.letter * Math.min(BOX.mostLetters, Math.max(...texts.map((text) => text.length)));
    const x = ends[layers[index]] ?? 2 * BOX.gap;
    ends[layers[index]] = x + width + BOX.gap;
    return { texts, width, x, y: 12 + BOX.layer * layers[index] };
  });
  const edges = blocks.flatMap((block, from) =>
    block.next.map((to) => {
      const [a, b] = [boxes[from], boxes[to]];
      const [start, end] = [`${a.x + a.width / 2} ${a.y + BOX.height}`, `${b.x + b.width / 2} ${b.y}`];
      const beside = Math.max(...ends.slice(layers[from] + 1, layers[to])) + 50;
      const d = to <= from ? `M${a.x} ${a.y + 27}C${a.x - 50} ${a.y + 27} ${b.x - 50} ${b.y + 27} ${b.x} ${b.y + 27}`
        : layers[to] > layers[from] + 1 ? `M${start}C${beside} ${a.y + BOX.height + 20} ${beside} ${b.y - 20} ${end}`
        : `M${start}L${end}`;
      return shape("path", { d, class: to <= from ? "back" : "", "marker-end": "url(#arrow)" });
    }));
  const nodes = boxes.map(({ texts, width, x, y }, index) => {
    const line = (/** @type {string} */ text, /** @type {number} */ row) =>
      shape("text", { x: x + 7, y: y + 16 + 15 * row, class: row ? "" : "title" }, text.slice(0, BOX.mostLetters));
    const node = shape("g", {}, shape("title", {}, texts.join("\n")), shape("rect", { x, y, width, height: BOX.height, rx: 5 }), ...texts.map(line));
    node.addEventListener("click", () => choose(index));
    return node;
  });
  const arrow = shape("marker", { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" }, shape("path", { d: "M0 0L7 4L0 8" }));
  return shape("svg", { width: Math.max(...ends) + 60, height: BOX.layer * ends.length }, arrow, ...edges, ...nodes);
}
