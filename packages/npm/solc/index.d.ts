/** The text of an imported file, or the reason why there is none. */
export interface ImportResult {
  contents?: string;
  error?: string;
}

/** Supplies a file that the input imports but does not hold. The path has been remapped already. */
export type ImportCallback = (path: string) => ImportResult;

export interface Callbacks {
  import?: ImportCallback;
}

/**
 * Compiles a request in Standard JSON, and returns the answer in Standard JSON. Errors in the request and in its
 * sources are reported in the answer.
 */
export function compile(input: string, callbacks?: Callbacks): string;

/** The version that tools see. It starts with the solc release that the compiler stands in for. */
export function version(): string;

/** The same as `version`, which is a valid semantic version. */
export function semver(): string;

/** The compiler's licence, as an SPDX expression. */
export function license(): string;

/** What the compiler can do, in the terms of solc-js. */
export const features: {
  legacySingleInput: boolean;
  multipleInputs: boolean;
  importCallback: boolean;
  nativeStandardJSON: boolean;
};

/** A compiler that stands in for another release of solc, such as `"0.8.26"`. It throws for an unknown release. */
export function forRelease(release: string): Compiler;

/**
 * Makes the explorer, as the text of an HTML page, from an answer of `compile`. It throws unless the answer has the
 * output `explanation` for a contract with code.
 */
export function explorer(output: string): string;

export interface Compiler {
  compile: typeof compile;
  version: typeof version;
  semver: typeof semver;
  license: typeof license;
  features: typeof features;
  forRelease: typeof forRelease;
  explorer: typeof explorer;
}
