// Connects the parts. Whenever the source, a setting or the view changes, the source is compiled again.

import { BackgroundCompiler } from "./compiler.js";
import { byId, element, fill } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { diagnosticCard, showGas } from "./results.js";

/** @typedef {import("./compiler.js").Reply} Reply */

const FILE = "Playground.sol";
const STORAGE_KEY = "ferrosol-playground-source";
/** A compilation starts after this long a pause in typing. */
const TYPING_PAUSE_MS = 200;

const status = byId("status", HTMLOutputElement);
const release = byId("release", HTMLSelectElement);
const runs = byId("runs", HTMLInputElement);
const explorerView = byId("explorer-view", HTMLElement);
const compiler = new BackgroundCompiler();
const editor = new Editor(withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? Object.values(EXAMPLES)[0], onEdit);

let isLoaded = false;
let isCompiling = false;
let typingTimer = 0;
/** The job whose results are shown, as JSON. It is empty while they are outdated. */
let shownJob = "";
let explorerAddress = "";

/**
 * Uses the browser's storage, unless it is full or turned off. The playground works without it.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function markOutdated() {
  shownJob = "";
  if (isLoaded) status.value = "Compiling…";
}

function onEdit() {
  withStorage((storage) => storage.setItem(STORAGE_KEY, editor.text));
  markOutdated();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(update, TYPING_PAUSE_MS);
}

/** @returns {import("./compiler.js").Job} */
function currentJob() {
  const wantsExplorer = !explorerView.hidden;
  const outputs = wantsExplorer ? ["evm.gasFormulas", "explanation"] : ["evm.gasFormulas"];
  const settings = {
    optimizer: { enabled: byId("optimize", HTMLInputElement).checked, runs: runs.valueAsNumber },
    viaIR: byId("via-ir", HTMLInputElement).checked,
    outputSelection: { [FILE]: { "*": outputs } },
  };
  const input = JSON.stringify({ language: "Solidity", sources: { [FILE]: { content: editor.text } }, settings });
  return { release: release.value, input, wantsExplorer };
}

/** Compiles until the results are those of the page as it stands. A reply that is out of date is not shown. */
async function update() {
  if (!isLoaded || isCompiling) return;
  isCompiling = true;
  try {
    while (shownJob !== JSON.stringify(currentJob())) {
      markOutdated();
      if (!runs.validity.valid) {
        status.value = `Runs must be a whole number from ${runs.min} to ${runs.max}.`;
        break;
      }
      const job = currentJob();
      const reply = await compiler.run(job);
      if (JSON.stringify(job) === JSON.stringify(currentJob())) {
        show(reply);
        shownJob = JSON.stringify(job);
      }
    }
  } catch (error) {
    status.value = `The compiler has failed. ${error}`;
  }
  isCompiling = false;
}

/** The range of a diagnostic in the editor, if it has one. @param {import("./results.js").Diagnostic} diagnostic */
function rangeOf({ sourceLocation, severity }) {
  return sourceLocation?.file === FILE && sourceLocation.start >= 0 ? { ...sourceLocation, severity } : undefined;
}

/** @param {Reply} reply */
function show({ version, milliseconds, errors, contracts, explorer }) {
  const cards = errors.map((diagnostic) => {
    const range = rangeOf(diagnostic);
    return diagnosticCard(diagnostic, range && (() => editor.select(range)));
  });
  fill(byId("diagnostics", HTMLElement), cards);
  editor.underline(errors.flatMap((diagnostic) => rangeOf(diagnostic) ?? []));

  const errorCount = errors.filter(({ severity }) => severity === "error").length;
  showGas(contracts[FILE] ?? {}, errorCount > 0);
  showExplorer(explorer, errorCount > 0 ? "Fix the errors in the editor first." : "No contract here has code.");
  byId("version", HTMLElement).textContent = version;
  const failure = `Failed with ${errorCount} ${errorCount === 1 ? "error" : "errors"}`;
  status.value = errorCount > 0 ? failure : `Compiled in ${Math.ceil(milliseconds)} ms`;
}

/** @param {Blob | null} page @param {string} notice What to say if there is no page. */
function showExplorer(page, notice) {
  // A new frame, unlike a new address in the old one, adds nothing to the browser's history.
  const frame = document.createElement("iframe");
  frame.title = "Explorer";
  URL.revokeObjectURL(explorerAddress);
  if (page) frame.src = explorerAddress = URL.createObjectURL(page);
  fill(explorerView, [page ? frame : element("p", "note", notice)]);
}

/** @param {boolean} isExplorer */
function chooseView(isExplorer) {
  if (explorerView.hidden !== isExplorer) return;
  explorerView.hidden = !isExplorer;
  byId("editor-view", HTMLElement).hidden = isExplorer;
  byId("show-explorer", HTMLElement).ariaPressed = String(isExplorer);
  byId("show-editor", HTMLElement).ariaPressed = String(!isExplorer);
  markOutdated();
  showExplorer(null, "Compiling…");
  update();
}

function connectControls() {
  byId("file-name", HTMLElement).textContent = FILE;
  byId("show-editor", HTMLElement).addEventListener("click", () => chooseView(false));
  byId("show-explorer", HTMLElement).addEventListener("click", () => chooseView(true));

  const settings = byId("settings", HTMLFormElement);
  settings.addEventListener("input", update);
  settings.addEventListener("submit", (event) => event.preventDefault());

  const example = byId("example", HTMLSelectElement);
  example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
  example.addEventListener("change", () => {
    editor.replace(EXAMPLES[example.value]);
    example.value = "";
  });
}

/** Offers each release up to the newest one, with which the compiler's version starts. @param {string} version */
function offerReleases(version) {
  const newest = parseInt(version.split(".")[2]);
  for (let patch = newest; patch >= 0; patch--) release.append(new Option(`0.8.${patch}`));
}

connectControls();
status.value = "Loading the compiler…";
try {
  offerReleases(await compiler.loaded);
  isLoaded = true;
  update();
} catch (error) {
  status.value = `The compiler could not be loaded. ${error}`;
}
