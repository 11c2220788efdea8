//! Lists the gas formula of each function of `C`. Each call that a `// call:` line gives must stay
//! within its formula.

use anyhow::Result;
use ferrosol::GasFormulas;
use ferrosol_gas_audit::GasAudit;

use crate::data_file::{DataFile, directives};
use crate::request::{compile, request};
use crate::script;

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let mut request = request(&file.input, &GasAudit::OUTPUTS);
    request["settings"]["optimizer"]["enabled"] = true.into();
    let output = compile(&request, None);

    let calls: Vec<&str> = directives(&file.input, "call").collect();
    script::run(&request, &output, &calls, None)?;

    let formulas = &output["contracts"]["main"]["C"]["evm"]["gasFormulas"];
    let formulas: GasFormulas = serde_json::from_value(formulas.clone())?;
    let mut found = String::new();
    for (name, bound) in &formulas.external {
        found += &format!("{name}: {bound}\n");
    }
    Ok(found)
}
