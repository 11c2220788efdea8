// The plugin for Hardhat 2, which `require("ferrosol/hardhat")` loads.

"use strict";

const path = require("node:path");

const names = require("hardhat/builtin-tasks/task-names");
const { subtask } = require("hardhat/config");
const { HardhatPluginError } = require("hardhat/plugins");

const { withOwnArtifacts } = require("./artifacts.cjs");
const { findBinary, getCompiler, standsInFor } = require("./compiler.cjs");

/** @import { CompilationJob } from "hardhat/types" */
/** @typedef {{ input: object, solcVersion: string }} CompileArguments */

subtask(names.TASK_COMPILE_SOLIDITY, async (args, { artifacts, config }, runSuper) => {
  const places = {
    binary: await findBinary().catch(report),
    artifactFolders: [config.paths.artifacts],
    cacheFile: path.join(config.paths.cache, "solidity-files-cache.json"),
  };
  return withOwnArtifacts(places, () => {
    artifacts.clearCache?.();
    return runSuper(args);
  });
});

// Hardhat stores a job's configuration in its cache, and compiles again if that differs. With this
// mark, it therefore compiles again once the plugin is removed.
subtask(names.TASK_COMPILE_SOLIDITY_FILTER_COMPILATION_JOBS, (args, _, runSuper) => {
  const { compilationJobs } = /** @type {{ compilationJobs: CompilationJob[] }} */ (args);
  for (const config of compilationJobs.map((job) => job.getSolcConfig())) {
    if (standsInFor(config.version)) {
      Object.assign(config, { type: "ferrosol" });
    }
  }
  return runSuper(args);
});

// This subtask is above the one that finds solc, which many projects replace with their own.
subtask(names.TASK_COMPILE_SOLIDITY_COMPILE_SOLC, async (args, { config, run }, runSuper) => {
  const { input, solcVersion, ...job } = /** @type {CompileArguments} */ (args);
  if (!standsInFor(solcVersion)) {
    return runSuper(args);
  }
  const compiler = await getCompiler(solcVersion, config.paths.cache).catch(report);
  await run(names.TASK_COMPILE_SOLIDITY_LOG_RUN_COMPILER_START, job);
  const output = await compiler.compile(input).catch(report);
  await run(names.TASK_COMPILE_SOLIDITY_LOG_RUN_COMPILER_END, { ...job, output });
  return { output, solcBuild: compiler };
});

/**
 * Makes Hardhat print an error as the plugin's, and not as a bug of its own.
 *
 * @param {Error} error
 * @returns {never}
 */
function report(error) {
  throw new HardhatPluginError("ferrosol", error.message, error);
}
