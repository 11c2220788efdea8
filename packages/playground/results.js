// Shows the diagnostics and the gas formulas of an answer.

import { byId, element, fill } from "./dom.js";

/** @typedef {import("./editor.js").ByteRange} ByteRange */
/** @typedef {{ severity: string, formattedMessage: string, sourceLocation?: ByteRange & { file: string } }} Diagnostic */
/** @typedef {{ formula?: string, unbounded?: string }} Bound */
/** @typedef {{ size: number, sizeLimit: number, creation: Bound | null, external: Record<string, Bound> }} GasFormulas */
/** @typedef {Record<string, { evm?: { gasFormulas?: GasFormulas | null } }>} Contracts */

const LEGEND =
  "Each formula is an upper bound on the gas of one call, computed from the final bytecode. It leaves out refunds, the " +
  "cost of the transaction itself, and the cost of storing deployed code. The explorer shows what each line costs.";

/** Sets off the parts of a message that stand between backticks. @param {string} message */
function withCodeSpans(message) {
  return message.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", "", part) : part));
}

/**
 * @param {Diagnostic} diagnostic
 * @param {(() => void) | undefined} reveal Shows its place in the editor, if it has one there.
 */
export function diagnosticCard({ severity, formattedMessage }, reveal) {
  const [title, ...excerpt] = formattedMessage.trimEnd().split("\n");
  const heading = element("b", "", ...withCodeSpans(title));
  const card = element(reveal ? "button" : "div", `diagnostic ${severity}`, heading, excerpt.join("\n"));
  if (reveal) card.addEventListener("click", reveal);
  return card;
}

/** @param {string} signature @param {Bound} bound */
function gasRow(signature, { formula, unbounded }) {
  return element("tr", "", element("td", "", signature), element("td", "", formula ?? `unbounded: ${unbounded}`));
}

/** @param {string} name @param {GasFormulas} formulas */
function gasCard(name, { size, sizeLimit, creation, external }) {
  const share = `${size} bytes, ${Math.round((100 * size) / sizeLimit)}% of the limit`;
  const table = element("table", "", element("tr", "", element("th", "", "Call"), element("th", "", "Gas at most")));
  if (creation) table.append(gasRow("constructor", creation));
  for (const [signature, bound] of Object.entries(external)) table.append(gasRow(signature, bound));
  return element("article", "", element("div", "", element("h3", "", name), element("span", "note", share)), table);
}

/** @param {Contracts} contracts @param {boolean} hasFailed */
export function showGas(contracts, hasFailed) {
  const cards = [];
  for (const [name, { evm }] of Object.entries(contracts)) {
    if (evm?.gasFormulas) cards.push(gasCard(name, evm.gasFormulas));
  }
  const whyEmpty = hasFailed ? "The gas formulas appear when the errors are fixed." : "No contract here has code.";
  fill(byId("gas", HTMLElement), [...cards, element("p", "note", cards.length > 0 ? LEGEND : whyEmpty)]);
}
