/** The text of each file in `examples`, by its name. `cargo xtask web` writes `examples.js`. */
export const EXAMPLES: Record<string, string>;
