// The Passes panel: what each pass changed in one function.

/** The index of the history to show. A function's name is unique, and passes do not change it. @param {View} view */
function shownHistory({ contract, history, owner }) {
  const { functions, histories } = contract.data;
  return history >= 0 ? history : histories.findIndex(({ name }) => name === functions[owner].name);
}

/** @param {Change} change @param {number} index */
function changeRow({ pass, difference }, index) {
  const count = (/** @type {string} */ sign) => difference.split("\n").filter((line) => line.startsWith(sign)).length;
  return listRow([String(index + 1)], `${pass.padEnd(15)} +${count("+")} -${count("-")}`);
}

/** @param {string} line */
function differenceLine(line) {
  return element("span", { "+": "added", "-": "removed", "@": "note" }[line[0]] ?? "", [`${line}\n`]);
}

/** @param {Navigate} go @returns {Render} */
function createPasses(go) {
  const list = new RowList("steps", (step, isMinor) => go((view) => ({ ...view, step }), isMinor));
  const functions = byId("history", HTMLSelectElement);
  functions.addEventListener("change", () => go((view) => ({ ...view, history: Number(functions.value), step: 0 })));

  const renderFunctions = whenChanged(
    (view) => [view.contract, view.entry],
    ({ contract, entry }) => {
      offerFunctions(functions, contract, contract.data.histories, contract.data.entryPoints[entry]?.histories ?? []);
    },
  );
  const changesOf = (/** @type {View} */ view) => view.contract.data.histories[shownHistory(view)].changes;
  const renderSteps = whenChanged(
    (view) => [changesOf(view)],
    (view) => {
      const rows = changesOf(view).map(changeRow);
      list.setRows(rows, []);
      fill(list.node, rows);
    },
  );
  const renderDifference = whenChanged(
    (view) => [changesOf(view)[view.step]],
    (view) => {
      const lines = changesOf(view)[view.step]?.difference.trimEnd().split("\n") ?? [];
      fill(byId("difference", HTMLElement), lines.map(differenceLine)).scrollTo(0, 0);
    },
  );
  return (view) => {
    if (view.panel !== "passes") return;
    renderFunctions(view);
    functions.value = String(shownHistory(view));
    renderSteps(view);
    list.select(view.step);
    renderDifference(view);
    byId("summary", HTMLElement).textContent = counted(changesOf(view).length, "change");
  };
}
