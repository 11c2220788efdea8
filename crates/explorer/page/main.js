// Connects the parts. Each event is a step from the current view to another, and the whole page is rendered from that
// view alone, so its parts cannot disagree, whatever the browser has restored.

/** @param {Navigate} go @param {Contracts} contracts @returns {Render} */
function createHeader(go, contracts) {
  const choice = byId("contract", HTMLSelectElement);
  const entries = byId("entry", HTMLSelectElement);
  offer(choice, contracts.names);
  choice.addEventListener("change", () => {
    go(({ panel, isTall }) => ({ ...firstView(contracts.contract(choice.selectedIndex)), panel, isTall }));
  });
  entries.addEventListener("change", () => go((view) => chooseEntry(view, entries.value)));

  const renderContract = whenChanged(
    (view) => [view.contract],
    ({ contract }) => {
      const { size, sizeLimit, external } = contract.data.formulas;
      document.title = `${contract.name} · ferrosol`;
      byId("size", HTMLElement).textContent = `${size} of ${sizeLimit} bytes`;
      fill(entries, Object.keys(external).map((name) => new Option(name, name)));
    },
  );
  return (view) => {
    renderContract(view);
    choice.selectedIndex = contracts.names.indexOf(view.contract.name);
    entries.value = view.entry;
    byId("formula", HTMLElement).textContent = spellBound(view.contract.data.formulas.external[view.entry]);
  };
}

/** @param {Navigate} go @returns {Render} */
function createSearchField(go) {
  const field = byId("search", HTMLInputElement);
  let showsMatches = false;
  field.addEventListener("input", () => go((view) => ({ ...view, search: field.value, panel: "search" }), showsMatches));
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    go((view) => ({ ...view, panel: "search" }));
    const table = byId("table", HTMLElement);
    table.focus();
    table.querySelector("td")?.click();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    field.focus();
    field.select();
  });
  return (view) => {
    showsMatches = view.panel === "search";
    showText(field, view.search);
  };
}

/** @param {Navigate} go @returns {Render} */
function createTabs(go) {
  const tabs = [...document.querySelectorAll("[data-tab]")].map((tab) => ({ tab, panel: tab.getAttribute("data-tab") ?? "" }));
  for (const { tab, panel } of tabs) tab.addEventListener("click", () => go((view) => ({ ...view, panel })));
  const tall = byId("tall", HTMLButtonElement);
  tall.addEventListener("click", () => go((view) => ({ ...view, isTall: !view.isTall })));
  return (view) => {
    for (const { tab, panel } of tabs) tab.ariaPressed = String(panel === view.panel);
    for (const part of document.querySelectorAll("[data-panels]")) {
      part.toggleAttribute("hidden", !part.getAttribute("data-panels")?.split(" ").includes(view.panel));
    }
    // A graph needs the full height, so it stands beside the panes.
    tall.hidden = view.panel === "graph";
    tall.ariaPressed = String(view.isTall);
    document.querySelector("main")?.setAttribute("class", view.panel === "graph" ? "beside" : view.isTall ? "tall" : "");
  };
}

function main() {
  const contracts = new Contracts();
  const addressBar = new AddressBar();
  /** @type {View} */
  let current;

  /** @type {Navigate} */
  const go = (step, isMinor = false) => {
    show(step(current), []);
    if (isMinor) {
      addressBar.replace(current);
    } else {
      addressBar.push(current);
    }
  };
  const graph = new GraphPanel(go);
  // The header and the tabs come first, since they decide how much room the others have.
  const parts = [createHeader(go, contracts), createSearchField(go), createTabs(go), createPanes(go), createTables(go), createPasses(go)];
  parts.push((view) => graph.render(view));

  /** @param {View} view @param {string[]} missing */
  function show(view, missing) {
    current = view;
    const notice = byId("notice", HTMLElement);
    notice.hidden = missing.length === 0;
    notice.textContent = `The link asks for what this page does not have: ${missing.join("; ")}.`;
    for (const render of parts) render(view);
  }

  function showAddress() {
    addressBar.cancel();
    const { view, missing } = viewAt(location.hash, contracts);
    show(view, missing);
  }
  addEventListener("popstate", showAddress);
  showAddress();
}

main();
