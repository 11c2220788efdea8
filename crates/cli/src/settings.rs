//! The flags that correspond to the `settings` of Standard JSON.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ferrosol::{
    BytecodeHash, DebugInfo, Effort, EvmVersion, Language, Machine, Optimizer, Pipeline,
    RevertStrings, Settings, StopAfter,
};

use crate::{files, libraries};

/// The flags for the settings that solc has too. A request in Standard JSON replaces them.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Code")]
pub(crate) struct SolcSettings {
    /// Optimize the code
    #[arg(long)]
    pub optimize: bool,
    /// How often the deployed code is expected to be called [default: 200]
    #[arg(long, value_name = "N")]
    pub optimize_runs: Option<u64>,
    /// Optimize the code, and record it as solc's Yul optimizer alone
    #[arg(long)]
    optimize_yul: bool,
    /// Allow `msize` in optimized code, as solc does without its Yul optimizer
    #[arg(long, conflicts_with = "optimize_yul")]
    no_optimize_yul: bool,
    /// solc's Yul optimizer steps, some of which have counterparts here
    #[arg(long, value_name = "STEPS")]
    yul_optimizations: Option<String>,
    /// Follow the semantics of solc's IR pipeline
    #[arg(long, alias = "experimental-via-ir")]
    via_ir: bool,
    /// The same as `--via-ir`, and experimental
    #[arg(long)]
    via_ssa_cfg: bool,
    /// The EVM version to compile for
    #[arg(long, value_name = "NAME", value_parser = Settings::evm_version_named)]
    pub evm_version: Option<EvmVersion>,
    /// Allow experimental EVM versions and outputs
    #[arg(long)]
    experimental: bool,
    /// `default`, `strip` or `debug`
    #[arg(long, value_name = "MODE", value_parser = parse_named::<RevertStrings>)]
    revert_strings: Option<RevertStrings>,
    /// The comments in assembly: `all`, `none`, or some of `location,snippet,ast-id,ethdebug`
    #[arg(long, value_name = "PARTS", value_parser = parse_debug_info)]
    debug_info: Option<DebugParts>,
    /// The kind of metadata hash at the end of the code
    #[arg(long, value_name = "KIND", value_parser = metadata_hash_parser())]
    metadata_hash: Option<BytecodeHash>,
    /// Put the text of the sources into the metadata
    #[arg(long)]
    metadata_literal: bool,
    /// Do not append metadata to the code
    #[arg(long)]
    no_cbor_metadata: bool,
    /// With `parsing`, stop after the syntax tree is built
    #[arg(long, value_name = "STAGE", value_parser = parse_named::<StopAfter>)]
    pub stop_after: Option<StopAfter>,
    /// Library addresses as `File.sol:Name=0x...`, separated by commas or spaces, or a file of them
    #[arg(long, value_name = "LIST")]
    pub libraries: Vec<String>,
}

/// The alias hides the `Vec` from clap, which would otherwise expect the flag to be repeated.
type DebugParts = Vec<DebugInfo>;

/// The flags for ferrosol's own settings. They override those of a request in Standard JSON.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Code, beyond solc")]
pub(crate) struct OwnSettings {
    /// `evm`, `ewasm` or `stylus`
    #[arg(long, value_name = "NAME", value_parser = parse_named::<Machine>)]
    pub target: Option<Machine>,
    /// LLVM's passes for Wasm: `size`, `speed`, `Oz` or `O3` [default: by the number of runs]
    #[arg(long, value_name = "NAME", value_parser = parse_named::<Pipeline>)]
    llvm_pipeline: Option<Pipeline>,
    /// `normal`, or `high` to spend seconds on each contract [default: normal]
    #[arg(long, value_name = "LEVEL", value_parser = parse_named::<Effort>)]
    effort: Option<Effort>,
    /// The optional passes that run, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1)]
    passes: Option<Vec<String>>,
    /// A profile, as `ferrosol profile` writes it
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// By how many percent a profile may make a contract larger [default: 10]
    #[arg(long, value_name = "PERCENT")]
    profile_growth: Option<u16>,
}

impl SolcSettings {
    /// Builds the settings that these flags stand for. This may read files of libraries.
    pub(crate) fn to_settings(&self, language: Language) -> Result<Settings> {
        let mut settings = Settings {
            via_ir: Some(false),
            ..Settings::default()
        };
        self.apply(&mut settings, language)?;
        Ok(settings)
    }

    /// Overwrites the settings whose flags are given.
    pub(crate) fn apply(&self, settings: &mut Settings, language: Language) -> Result<()> {
        let debug = &mut settings.debug;
        debug.revert_strings = self.revert_strings.unwrap_or(debug.revert_strings);
        debug.debug_info = self.debug_info.clone().or(debug.debug_info.take());

        let metadata = &mut settings.metadata;
        metadata.bytecode_hash = self.metadata_hash.or(metadata.bytecode_hash);
        metadata.use_literal_content |= self.metadata_literal;
        if self.no_cbor_metadata {
            metadata.append_cbor = false;
            // Without that section there is no place for a hash.
            metadata.bytecode_hash = self.metadata_hash;
        }

        self.apply_to_optimizer(&mut settings.optimizer);
        settings.evm_version = self.evm_version.or(settings.evm_version);
        settings.experimental |= self.experimental;
        settings.stop_after = self.stop_after;
        settings.via_ssa_cfg |= self.via_ssa_cfg;
        if self.via_ir || self.via_ssa_cfg {
            settings.via_ir = Some(true);
        }

        for (qualified, address) in libraries::parse(&self.libraries)? {
            let (file, name) = libraries::split_name(&qualified);
            ensure!(
                !file.is_empty() || language != Language::Solidity,
                "name the library `{name}` with its file, as in `File.sol:{name}`"
            );
            let in_file = settings.libraries.entry(file.to_owned()).or_default();
            in_file.insert(name.to_owned(), address);
        }
        Ok(())
    }

    fn apply_to_optimizer(&self, optimizer: &mut Optimizer) {
        optimizer.enabled |= self.optimize;
        optimizer.runs = self.optimize_runs.unwrap_or(optimizer.runs);
        if self.optimize_yul || self.no_optimize_yul {
            // The details are part of the metadata, so one that `enabled` implies is left out.
            let yul = (self.optimize_yul != optimizer.enabled).then_some(self.optimize_yul);
            if yul.is_some() || optimizer.details.is_some() {
                optimizer.details.get_or_insert_default().yul = yul;
            }
        }
        if let Some(steps) = &self.yul_optimizations {
            let details = optimizer.details.get_or_insert_default();
            details.yul_details.get_or_insert_default().optimizer_steps = Some(steps.clone());
        }
    }
}

impl OwnSettings {
    /// Overwrites the settings whose flags are given.
    pub(crate) fn apply(&self, settings: &mut Settings) -> Result<()> {
        if let Some(target) = self.target {
            settings.target = target;
        }
        if let Some(pipeline) = self.llvm_pipeline {
            settings.optimizer.llvm = Some(pipeline);
        }
        if let Some(effort) = self.effort {
            settings.optimizer.effort = Some(effort);
        }
        if let Some(percent) = self.profile_growth {
            settings.optimizer.profile_growth = Some(percent);
        }
        if let Some(passes) = &self.passes {
            // `--passes ""` selects no pass at all.
            let names = passes.iter().filter(|name| !name.is_empty());
            settings.optimizer.passes = Some(names.cloned().collect());
        }
        if let Some(path) = &self.profile {
            settings.optimizer.profile = Some(files::read_json(path)?);
        }
        Ok(())
    }
}

/// Parses an enum's variant by the name that it has in Standard JSON.
fn parse_named<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}

fn parse_debug_info(list: &str) -> Result<DebugParts, serde_json::Error> {
    if list == "none" {
        return Ok(Vec::new());
    }
    list.split(',')
        .map(|name| parse_named(name.trim()))
        .collect()
}

/// What solc's command line calls `swarm`, Standard JSON calls `bzzr1`.
fn metadata_hash_parser() -> impl TypedValueParser<Value = BytecodeHash> {
    PossibleValuesParser::new(["ipfs", "swarm", "bzzr1", "none"])
        .try_map(|name| parse_named(if name == "swarm" { "bzzr1" } else { &name }))
}
