//! Optimizes IR with the passes that `; passes:` lists. The interpreter runs the IR before and
//! after, and the two must behave alike.

use anyhow::{Result, anyhow, ensure};
use ferrosol_ir::interpret::compare;
use ferrosol_ir::text::{parse_module, print_module};
use ferrosol_opt::{OptimizerSettings, PassSelection, optimize_module, pass_names};

use crate::data_file::DataFile;

/// How many random inputs the interpreter tries.
const INPUTS: u64 = 300;

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let mut names = file.list("passes")?;
    names.retain(|name| *name != "none");
    for name in &names {
        let is_known = pass_names().any(|known| known == *name);
        ensure!(is_known, "there is no pass `{name}`");
    }
    let settings = OptimizerSettings {
        passes: PassSelection::only(&names),
        verify: true,
        runs: file.runs()?,
        ..OptimizerSettings::default()
    };

    let before = parse_module(&file.input).map_err(|error| anyhow!("{error}"))?;
    let after = optimize_module(before.clone(), &settings);
    let compared = compare(&before, &after, INPUTS).map_err(|error| anyhow!("{error}"))?;
    ensure!(compared > 0, "no run of the input comes to an end");
    Ok(print_module(&after))
}
