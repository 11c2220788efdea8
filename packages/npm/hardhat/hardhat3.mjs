// The plugin for Hardhat 3, which `import ferrosol from "ferrosol/hardhat"` loads.
//
// It makes ferrosol a type of compiler. Hardhat then downloads no solc for those entries, keeps
// them apart in its cache, and names ferrosol in the build-info files.

import path from "node:path";

import { HardhatPluginError } from "hardhat/plugins";

import { withOwnArtifacts } from "./artifacts.cjs";
import { findBinary, getCompiler, standsInFor } from "./compiler.cjs";

/** @import { SolidityBuildProfileConfig, SolidityCompilerType } from "hardhat/types/config" */
/** @import { ConfigHooks, SolidityHooks } from "hardhat/types/hooks" */

const NAME = "ferrosol";
/** Users never write this type, so it is not added to the types that a configuration may name. */
const COMPILER_TYPE = /** @type {SolidityCompilerType} */ (/** @type {string} */ (NAME));

/** @type {Partial<ConfigHooks>} */
const configHooks = {
  async resolveUserConfig(userConfig, resolveVariable, next) {
    const config = await next(userConfig, resolveVariable);
    if (config.solidity.registeredCompilerTypes === undefined) {
      throw new HardhatPluginError(NAME, "The plugin needs Hardhat 3.3 or later. Upgrade Hardhat.");
    }
    config.solidity.registeredCompilerTypes.push(COMPILER_TYPE);
    for (const profile of Object.values(config.solidity.profiles)) {
      takeOver(profile);
    }
    return config;
  },
};

/** @type {Partial<SolidityHooks>} */
const solidityHooks = {
  async getCompiler(context, config, next) {
    if (config.type !== COMPILER_TYPE) {
      return next(context, config);
    }
    const compiler = await getCompiler(config.version, context.config.paths.cache).catch(report);
    return { ...compiler, compile: (input) => compiler.compile(input).catch(report) };
  },

  async build(context, rootFiles, options, next) {
    const { artifacts, cache } = context.config.paths;
    const places = {
      binary: await findBinary().catch(report),
      artifactFolders: [artifacts, path.join(cache, "test-artifacts")],
      cacheFile: path.join(cache, "compile-cache.json"),
    };
    return withOwnArtifacts(places, () => next(context, rootFiles, options));
  },
};

/**
 * Gives ferrosol the entries of a profile that ask for a 0.8 release of solc.
 *
 * @param {SolidityBuildProfileConfig} profile
 */
function takeOver(profile) {
  for (const compiler of [...profile.compilers, ...Object.values(profile.overrides)]) {
    if ((compiler.type ?? "solc") !== "solc") {
      continue;
    }
    if (standsInFor(compiler.version)) {
      compiler.type = COMPILER_TYPE;
    } else if (profile.preferWasm) {
      compiler.preferWasm ??= true;
    }
  }
  // Hardhat allows this only in a profile with nothing but solc, so it has moved to solc's entries.
  profile.preferWasm = false;
}

/**
 * Makes Hardhat print an error as the plugin's, and not as a bug of its own.
 *
 * @param {Error} error
 * @returns {never}
 */
function report(error) {
  throw new HardhatPluginError(NAME, error.message, error);
}

/** @type {import("hardhat/types/plugins").HardhatPlugin} */
const plugin = {
  id: NAME,
  hookHandlers: {
    config: async () => ({ default: async () => configHooks }),
    solidity: async () => ({ default: async () => solidityHooks }),
  },
};

export default plugin;
