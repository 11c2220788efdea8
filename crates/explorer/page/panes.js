// The three panes: source, IR and opcodes. The rows of one source line are marked in all three.

/** The browser lays out opcodes in chunks of this size, and only the chunks in sight. */
const CHUNK_ROWS = 100;

/** @param {Navigate} go @returns {Render} */
function createPanes(go) {
  const panes = [createSourcePane(go), createIrPane(go), createOpcodePane(go)];
  const hover = (/** @type {Place} */ place) => panes.forEach(({ list }) => list.mark("hovered", place));
  for (const { list } of panes) {
    list.node.addEventListener("mouseover", (event) => hover(list.placeAt(event)));
    list.node.addEventListener("mouseleave", () => hover(null));
  }
  return (view) => {
    for (const { list, render } of panes) {
      render(view);
      list.mark("linked", selectedPlace(view));
    }
  };
}

/**
 * Lets the keys `n` and `p` take a step.
 * @param {RowList} list
 * @param {Navigate} go
 * @param {(view: View, direction: number) => View} step
 */
function stepByKeys(list, go, step) {
  list.node.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey) return;
    if (key === "n" || key === "p") go((view) => step(view, key === "n" ? 1 : -1), true);
  });
}

/**
 * The buttons and keys that go through a line's runs. Returns the function that shows which run is selected.
 * @param {RowList} list
 * @param {Navigate} go
 * @param {(view: View, direction: number) => View} step
 */
function createStepper(list, go, step) {
  stepByKeys(list, go, step);
  const [previous, next] = ["previous", "next"].map((name) => byId(`${list.node.id}-${name}`, HTMLButtonElement));
  previous.addEventListener("click", () => go((view) => step(view, -1), true));
  next.addEventListener("click", () => go((view) => step(view, 1), true));
  return (/** @type {number} */ index, /** @type {number} */ count) => {
    byId(`${list.node.id}-run`, HTMLElement).textContent = index < 0 ? counted(count, "run") : `run ${index + 1} of ${count}`;
    previous.disabled = next.disabled = count === 0;
  };
}

/** @param {Navigate} go */
function createSourcePane(go) {
  const list = new RowList("source", (index, isMinor) => go((view) => choosePlace(view, [view.file, index + 1]), isMinor));
  stepByKeys(list, go, stepRanking);
  const files = byId("file", HTMLSelectElement);
  files.addEventListener("change", () => go((view) => choosePlace(view, [Number(files.value), 1])));

  const renderFiles = whenChanged(
    (view) => [view.contract],
    (view) => offer(files, view.contract.data.files.map((file) => file.name)),
  );
  const renderRows = whenChanged(
    (view) => [view.contract, view.file, view.entry, view.values],
    (view) => {
      const ranked = pricedLines(view);
      const costs = new Map(ranked.map((line) => [keyOf(line.place), line]));
      const lines = view.contract.lines[view.file] ?? [];
      /** @type {Place[]} */
      const places = lines.map((_, index) => [view.file, index + 1]);
      const rows = places.map((place, index) => {
        const cost = costs.get(keyOf(place));
        const row = listRow([cost?.formula ?? "", String(view.contract.bytesAt(place) || ""), String(index + 1)], lines[index]);
        if (cost) shade(row, cost.gas, ranked[0].gas);
        return row;
      });
      list.setRows(rows, places);
      fill(list.node, rows);
      list.select(view.line - 1);
      list.reveal(true);
    },
  );
  /** @type {Render} */
  const render = (view) => {
    renderFiles(view);
    files.value = String(view.file);
    renderRows(view);
    list.select(view.line - 1);
  };
  return { list, render };
}

/** How the selected row came into its function, and whether the chosen call can run it. @param {View} view */
function describeOrigin(view) {
  const { contract, owner, row } = view;
  const notes = reachedFunctions(view).includes(owner) ? [] : ["Not in this call"];
  // An entry point calls its function from the declaration itself, which is no call that the user wrote.
  const declaration = keyOf(contract.data.functions[owner].place);
  const calls = contract.data.chains[contract.ir[owner][row]?.chain ?? 0];
  const written = keyOf(calls.at(-1) ?? null) === declaration ? calls.slice(0, -1) : calls;
  if (written.length > 0) notes.push(`Inlined at ${written.map((call) => contract.located(call)).join(", from ")}`);
  return notes.join(". ");
}

/** @param {Navigate} go */
function createIrPane(go) {
  const list = new RowList("ir", (index, isMinor) => go((view) => chooseRow(view, view.owner, index), isMinor));
  const showRun = createStepper(list, go, stepIr);
  const functions = byId("function", HTMLSelectElement);
  functions.addEventListener("change", () => {
    const owner = Number(functions.value);
    go((view) => chooseFunction(view, owner, view.contract.data.functions[owner].place));
  });

  const renderFunctions = whenChanged(
    (view) => [view.contract, view.entry],
    (view) => offerFunctions(functions, view.contract, view.contract.data.functions, reachedFunctions(view)),
  );
  const renderRows = whenChanged(
    (view) => [view.contract, view.owner],
    ({ contract, owner }) => {
      const rows = contract.ir[owner].map(({ text, isTitle }) => {
        const row = listRow([], text);
        row.classList.toggle("title", isTitle);
        return row;
      });
      list.setRows(rows, contract.ir[owner].map((row) => row.place));
      fill(list.node, rows);
    },
  );
  /** @type {Render} */
  const render = (view) => {
    renderFunctions(view);
    functions.value = String(view.owner);
    const runs = irRunsOf(view);
    showRun(runAt(runs, view.owner, view.row), runs.length);
    byId("ir-origin", HTMLElement).textContent = describeOrigin(view);
    renderRows(view);
    list.select(view.row);
  };
  return { list, render };
}

/** @param {Navigate} go */
function createOpcodePane(go) {
  const list = new RowList("opcodes", (index, isMinor) => go((view) => chooseOpcode(view, index), isMinor));
  const showRun = createStepper(list, go, stepOpcodes);
  const renderRows = whenChanged(
    (view) => [view.contract],
    ({ contract }) => {
      const rows = contract.opcodes.map(({ offset, text }) => listRow([`0x${offset.toString(16)}`], text));
      const chunks = [];
      for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
        const chunk = element("div", "chunk", rows.slice(start, start + CHUNK_ROWS));
        chunk.style.setProperty("--rows", String(chunk.childElementCount));
        chunks.push(chunk);
      }
      list.setRows(rows, contract.opcodes.map((opcode) => opcode.place));
      fill(list.node, chunks);
    },
  );
  /** @type {Render} */
  const render = (view) => {
    const runs = opcodeRunsOf(view);
    showRun(runAt(runs, 0, view.opcode), runs.length);
    renderRows(view);
    list.select(view.opcode);
  };
  return { list, render };
}
