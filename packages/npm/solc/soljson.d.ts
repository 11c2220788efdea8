import type { Compiler } from "./index.js";

/** What `solc/wrapper` takes. Its other members are meant only for that wrapper. */
interface Soljson {
  /** The compiler itself, which needs no wrapper. */
  ferrosol: Compiler;
  /** A module that stands in for another release of solc, such as `"0.8.26"`. */
  forRelease(release: string): Soljson;
}

declare const soljson: Soljson;
export = soljson;
