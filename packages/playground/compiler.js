// The page's side of the worker.

/** @typedef {{ release: string, input: string, wantsExplorer: boolean }} Job */

/**
 * @typedef {object} Reply
 * @property {string} version
 * @property {number} milliseconds
 * @property {import("./results.js").Diagnostic[]} errors
 * @property {Record<string, import("./results.js").Contracts>} contracts By file.
 * @property {Blob | null} explorer
 */

export class BackgroundCompiler {
  #worker;
  /** The compiler's version, once it has loaded. @type {Promise<string>} */
  loaded;

  constructor() {
    // A worker with an address of its own would not be bound by the page's Content-Security-Policy, and a blob is.
    const scripts = ["soljson.js", "worker.js"].map((file) => new URL(file, import.meta.url));
    const starter = new Blob([`importScripts(...${JSON.stringify(scripts)});`], { type: "text/javascript" });
    this.#worker = new Worker(URL.createObjectURL(starter));
    this.loaded = this.#nextMessage();
  }

  /** Runs a job. The one before it must have ended. @param {Job} job @returns {Promise<Reply>} */
  run(job) {
    this.#worker.postMessage(job);
    return this.#nextMessage();
  }

  /** @returns {Promise<any>} */
  #nextMessage() {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = (event) => resolve(event.data);
      this.#worker.onerror = (event) => reject(new Error(event.message));
    });
  }
}
