//! Makes the calls of each execution test on both Wasm hosts too, and compares with the EVM.
//!
//! A line such as `// ewasm: create2` names what a host lacks, and the build must then be rejected
//! for that. `// stylus: gas` says that a call with a fixed amount of gas cannot pay for entering a
//! program. Without LLVM, these tests are reported as ignored.

use anyhow::{Result, bail};
use ferrosol_hosts::{CallScript, HostVerdict, compare_with_evm};
use libtest_mimic::Trial;

use crate::data_file::{DataFile, directive};
use crate::execute::LEGACY_LABEL;
use crate::request::request;
use crate::{script, trial};

pub(crate) fn trials() -> Vec<Trial> {
    let mut is_ignored = false;
    if let Err(error) = ferrosol::Llvm::find()
        && std::env::var_os("FERROSOL_TEST_NEEDS_LLVM").is_none()
    {
        eprintln!("The tests of Wasm are left out. {}", error.message);
        is_ignored = true;
    }

    let mut trials = Vec::new();
    for file in DataFile::read_folder("execute") {
        for host in ["ewasm", "stylus"] {
            let name = format!("{host}/{}", file.name());
            let file = file.clone();
            trials.push(trial(name, move || check(&file, host)).with_ignored_flag(is_ignored));
        }
    }
    trials
}

fn check(file: &DataFile, host: &str) -> Result<()> {
    let mut request = request(&file.input, &[]);
    request["settings"]["optimizer"]["enabled"] = true.into();
    check_request(file, host, request.clone())?;

    // LLVM is slow, so the other semantics is built only if it changes a result.
    if file.expected.contains(LEGACY_LABEL) {
        request["settings"]["viaIR"] = true.into();
        check_request(file, host, request)?;
    }
    Ok(())
}

fn check_request(file: &DataFile, host: &str, request: serde_json::Value) -> Result<()> {
    let lines = script::listed_calls(&file.expected);
    let (constructor, calls) = script::split_constructor(&lines);
    let script = CallScript {
        contract: ("main", "C"),
        deployment: Some(script::transaction(constructor.unwrap_or("constructor"))),
        calls: calls.iter().copied().map(script::transaction).collect(),
    };
    match (
        compare_with_evm(request, host, &script),
        directive(&file.input, host),
    ) {
        (HostVerdict::Same(..), None) | (HostVerdict::DependsOnGas, Some("gas")) => Ok(()),
        (HostVerdict::Rejected(message), Some(gap)) if message.contains(gap) => Ok(()),
        (HostVerdict::Same(..), Some(gap)) => bail!("the build is not rejected for `{gap}`"),
        (HostVerdict::Rejected(message) | HostVerdict::Different(message), _) => bail!("{message}"),
        (HostVerdict::DependsOnGas, _) => bail!("a call with a fixed amount of gas runs out"),
        (HostVerdict::DependsOnCode, _) => bail!("two builds for the EVM differ"),
    }
}
