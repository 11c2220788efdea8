//! Tests that fail when something new has no data file yet.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::data_file::DataFile;
use crate::{diagnostics, trial};

pub(crate) fn trials() -> [Trial; 2] {
    [
        trial("every code has a case".into(), every_code_has_a_case),
        trial("every pass has a test".into(), every_pass_has_a_test),
    ]
}

fn every_code_has_a_case() -> Result<()> {
    let files = DataFile::read_folder("codes");
    let cases = files.iter().flat_map(diagnostics::cases);
    let tested: BTreeSet<&str> = cases.map(|case| case.code).collect();

    let mut missing = Vec::new();
    for (name, code) in ferrosol_source::code::ALL {
        if !tested.contains(code.to_string().as_str()) {
            missing.push(format!("{name} ({code})"));
        }
    }
    ensure!(missing.is_empty(), "tests/codes lacks {missing:#?}");
    Ok(())
}

fn every_pass_has_a_test() -> Result<()> {
    let files = DataFile::read_folder("passes");
    let mut tested = BTreeSet::new();
    for file in &files {
        tested.extend(file.list("passes")?);
    }

    let passes = ferrosol_opt::pass_names();
    let missing: Vec<&str> = passes.filter(|name| !tested.contains(name)).collect();
    ensure!(missing.is_empty(), "tests/passes lacks {missing:?}");
    Ok(())
}
