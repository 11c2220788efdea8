//! Optimizes IR with the passes that `; passes:` lists, and runs it before and after on the interpreter.

use ferrosol_ir::interpret::compare;
use ferrosol_ir::text::{parse_module, print_module};
use ferrosol_opt::{PassSelection, Settings, optimize_module, pass_names};

use crate::directive;

pub(crate) fn run(input: &str, _: &str) -> Result<String, String> {
    let names: Vec<&str> = directive(input, "passes")
        .ok_or("the file lists no passes")?
        .split(' ')
        .filter(|name| *name != "none")
        .collect();
    if let Some(unknown) = names
        .iter()
        .find(|name| !pass_names().any(|known| known == **name))
    {
        return Err(format!("there is no pass `{unknown}`"));
    }
    let runs = directive(input, "runs").map_or(200, |runs| runs.parse().unwrap());
    let before = parse_module(input).map_err(|error| error.to_string())?;
    let after = optimize_module(
        before.clone(),
        &Settings {
            passes: PassSelection::only(&names),
            verify: true,
            runs,
            ..Settings::default()
        },
    );
    match compare(&before, &after, 300).map_err(|difference| difference.to_string())? {
        0 => Err("no run of the input comes to an end".to_owned()),
        _ => Ok(print_module(&after)),
    }
}
