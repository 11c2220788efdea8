//! Makes the calls of each execution test on both Wasm hosts too. Without LLVM they are left out.

use std::fs;
use std::path::Path;

use ferrosol_hosts::{Script, Verdict, contest};
use ferrosol_target::keccak256;
use libtest_mimic::{Failed, Trial};

use crate::directive;
use crate::execute::transaction;
use crate::request::request;

pub(crate) fn trials() -> Vec<Trial> {
    let missing = ferrosol::Llvm::find()
        .err()
        .filter(|_| std::env::var_os("FERROSOL_TEST_NEEDS_LLVM").is_none());
    for error in missing.iter() {
        eprintln!("The tests of Wasm are left out. {}", error.message);
    }
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("execute")).unwrap();
    let mut trials = Vec::new();
    for (path, host) in entries
        .map(|entry| entry.unwrap().path())
        .flat_map(|path| ["ewasm", "stylus"].map(|host| (path.clone(), host)))
    {
        let name = format!("{host}/{}", path.file_name().unwrap().display());
        trials.push(
            Trial::test(name, move || check(&fs::read_to_string(path)?, host))
                .with_ignored_flag(missing.is_some()),
        );
    }
    trials
}

/// A line such as `// ewasm: create2` names what the host lacks. With `gas`, a call cannot pay for entering a program.
fn check(text: &str, host: &str) -> Result<(), Failed> {
    let (input, expected) = text.split_once("// ----\n").unwrap();
    let lines = expected
        .lines()
        .filter_map(|line| line.strip_prefix("// ")?.split(" ->").next())
        .filter(|line| !line.starts_with(' '));
    let (construction, calls): (Vec<&str>, Vec<&str>) =
        lines.partition(|line| line.starts_with("constructor"));
    let call = |line: &&str| {
        let signature = line.split(' ').next().unwrap();
        transaction(
            line,
            if signature == "raw" {
                Vec::new()
            } else {
                keccak256(signature)[..4].to_vec()
            },
        )
    };
    let deployment = Some(transaction(
        construction.first().unwrap_or(&"constructor"),
        Vec::new(),
    ));
    let script = Script {
        contract: ("main", "C"),
        deployment,
        calls: calls.iter().map(call).collect(),
    };
    let mut request = request(input, &[]);
    request["settings"]["optimizer"]["enabled"] = true.into();
    match (contest(request, host, &script), directive(input, host)) {
        (Verdict::Same(..), None) => Ok(()),
        (Verdict::Refused(message), Some(gap)) if message.contains(gap) => Ok(()),
        (Verdict::Same(..), Some(gap)) => Err(format!("it is not refused for `{gap}`").into()),
        (Verdict::Refused(what) | Verdict::Different(what), _) => Err(what.into()),
        (Verdict::DependsOnGas, Some("gas")) => Ok(()),
        (Verdict::DependsOnGas, _) => Err("a call with a fixed amount of gas runs out".into()),
        (Verdict::DependsOnCode, _) => Err("two builds for the EVM differ".into()),
    }
}
