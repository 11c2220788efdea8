// Asks the Hardhat of the working directory for the compilation jobs of a full build.
//
// The question is in `query.json` beside this file. It and the answer follow the types in
// `plan.rs`. Hardhat is loaded from the project, in either major version, so it has no types here.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * @typedef {{ program: string, profile: string | null, files: string[], needsSolc: boolean,
 *   answer: string }} Query
 * @typedef {{ content: string, path: string, configName: string, isOwn: boolean,
 *   isPrimary: boolean }} SourceFile
 * @typedef {{ version: string, settings: object, sources: Record<string, SourceFile>,
 *   configuredSolc?: string }} Job
 * @typedef {{ profile?: string, jobs: Job[] }} Answer
 */

const fromProject = createRequire(path.resolve("package.json"));

/**
 * Follows the task `compile:solidity`, so that the project's overrides of its subtasks apply.
 * @param {Query} query
 * @returns {Promise<Answer>}
 */
async function askHardhat2(query) {
  if (query.profile !== null) throw new Error("Hardhat 2 has no build profiles.");
  fromProject("hardhat/register");
  const hre = fromProject("hardhat");
  /** @type {(name: string, args: object) => Promise<any>} */
  const run = (name, args) => hre.run(`compile:solidity:${name}`, args);

  const { root: rootPath, sources: sourcePath } = hre.config.paths;
  const ownPaths = await run("get-source-paths", { sourcePath });
  const ownNames = new Set(await run("get-source-names", { rootPath, sourcePaths: ownPaths }));
  const sourcePaths = query.files.length > 0 ? query.files : ownPaths;
  const sourceNames = await run("get-source-names", { rootPath, sourcePaths });
  const dependencyGraph = await run("get-dependency-graph", { rootPath, sourceNames });
  const created = await run("get-compilation-jobs", { dependencyGraph });
  await run("handle-compilation-jobs-failures", { compilationJobsCreationErrors: created.errors });
  const merged = await run("merge-compilation-jobs", { compilationJobs: created.jobs });

  const jobs = [];
  for (const compilationJob of merged) {
    const input = await run("get-compiler-input", { compilationJob });
    /** @type {Job["sources"]} */
    const sources = {};
    for (const file of compilationJob.getResolvedFiles()) {
      sources[file.sourceName] = {
        content: input.sources[file.sourceName].content,
        path: file.absolutePath,
        configName: file.sourceName,
        isOwn: ownNames.has(file.sourceName) && !file.sourceName.endsWith(".t.sol"),
        isPrimary: compilationJob.emitsArtifacts(file),
      };
    }
    const { version } = compilationJob.getSolcConfig();
    const configuredSolc = query.needsSolc ? await compilerOfHardhat2(hre, version) : undefined;
    jobs.push({ version, settings: input.settings, sources, configuredSolc });
  }
  return { jobs };
}

/**
 * The path of the compiler that Hardhat 2 would run, unless it would have to download that.
 * @param {any} hre
 * @param {string} solcVersion
 * @returns {Promise<string | undefined>}
 */
async function compilerOfHardhat2(hre, solcVersion) {
  // Hardhat announces a download before it opens a connection, so this prevents it.
  hre.tasks["compile:solidity:log:download-compiler-start"].setAction(() => {
    throw new Error("The compiler is not installed.");
  });
  try {
    const build = await hre.run("compile:solidity:solc:get-build", { quiet: true, solcVersion });
    return path.resolve(build.compilerPath);
  } catch {
    return undefined;
  }
}

/**
 * Follows the task `build`.
 * @param {Query} query
 * @returns {Promise<Answer>}
 */
async function askHardhat3(query) {
  const entry = fromProject.resolve("hardhat");
  // Hardhat's command line does the same, so that the configuration may import TypeScript.
  createRequire(entry)("tsx/esm/api").register();
  const { default: hre } = await import(pathToFileURL(entry).href);

  // Hardhat downloads each compiler that has no path. It will only ask this one for its version.
  const configuredPaths = new Map();
  for (const { compilers, overrides } of Object.values(hre.config.solidity.profiles)) {
    for (const compiler of [...compilers, ...Object.values(overrides)]) {
      if (!configuredPaths.has(compiler)) configuredPaths.set(compiler, compiler.path);
      compiler.path = query.program;
    }
  }

  const profile = query.profile ?? hre.globalOptions.buildProfile ?? "default";
  const usualRoots = await hre.solidity.getRootFilePaths();
  const roots = query.files.length > 0 ? query.files : usualRoots;
  const options = { buildProfile: profile, force: true, quiet: true };
  const result = await hre.solidity.getCompilationJobs(roots, options);
  if ("reason" in result) throw new Error(`${result.rootFilePath}: ${result.formattedReason}`);

  const jobs = [];
  for (const job of new Set(result.compilationJobsPerFile.values())) {
    const input = await job.getSolcInput();
    /** @type {Job["sources"]} */
    const sources = {};
    for (const { inputSourceName: name, fsPath } of job.dependencyGraph.getAllFiles()) {
      const { content } = input.sources[name];
      sources[name] = { content, path: fsPath, configName: name, isOwn: false, isPrimary: false };
    }
    for (const [configName, { inputSourceName, fsPath }] of job.dependencyGraph.getRoots()) {
      const isOwn = (await hre.solidity.getScope(fsPath)) === "contracts";
      Object.assign(sources[inputSourceName], { configName, isOwn, isPrimary: true });
    }
    const configured = configuredPaths.get(job.solcConfig);
    const configuredSolc = configured && path.resolve(configured);
    jobs.push({ version: job.solcConfig.version, settings: input.settings, sources, configuredSolc });
  }
  return { profile, jobs };
}

/**
 * Joins the jobs that differ only in their files. An isolated build has a job for each file.
 * @param {Job[]} jobs
 * @returns {Job[]}
 */
function joinAlike(jobs) {
  /** @type {Map<string, Job>} */
  const joined = new Map();
  for (const job of jobs) {
    const settings = { ...job.settings, outputSelection: undefined };
    const key = JSON.stringify([job.version, settings, job.configuredSolc]);
    const alike = joined.get(key) ?? { ...job, settings, sources: {} };
    joined.set(key, alike);
    for (const [name, file] of Object.entries(job.sources)) {
      if (!alike.sources[name]?.isPrimary) alike.sources[name] = file;
    }
  }
  return [...joined.values()];
}

async function main() {
  /** @type {Query} */
  const query = JSON.parse(fs.readFileSync(path.join(__dirname, "query.json"), "utf8"));
  const { version } = fromProject("hardhat/package.json");
  const ask = version.startsWith("2.") ? askHardhat2 : askHardhat3;
  const { profile, jobs } = await ask(query);
  fs.writeFileSync(query.answer, JSON.stringify({ profile, jobs: joinAlike(jobs) }));
}

// A plugin may keep a timer or a connection open, so the process has to be ended.
main().then(
  () => process.exit(0),
  (error) => {
    console.error(error?.message ?? error);
    process.exit(1);
  },
);
