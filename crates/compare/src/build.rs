//! One compiler's code for a contract, with the libraries that it calls.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use ferrosol_chain::{Address, Chain, Transaction};
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Build {
    pub creation: Vec<u8>,
    /// The creation code of each library, and the address at which the code expects it.
    pub libraries: Vec<(Address, Vec<u8>)>,
}

impl Build {
    /// Reads a contract from an answer in Standard JSON that has `evm.bytecode`'s `object` and `linkReferences`.
    pub fn from_output(output: &Value, file: &str, name: &str) -> Option<Build> {
        let mut libraries = Vec::new();
        let creation = link(output, file, name, &mut libraries)?;
        Some(Build {
            creation,
            libraries,
        })
    }

    pub fn install_libraries(&self, chain: &mut Chain) {
        for (address, creation) in &self.libraries {
            let created = chain
                .run(&Transaction {
                    data: creation.clone(),
                    ..Transaction::default()
                })
                .created;
            chain.install(*address, &chain.code(created.unwrap_or_default()));
        }
    }
}

fn link(
    output: &Value,
    file: &str,
    name: &str,
    libraries: &mut Vec<(Address, Vec<u8>)>,
) -> Option<Vec<u8>> {
    let bytecode = &output["contracts"][file][name]["evm"]["bytecode"];
    let mut digits = bytecode["object"]
        .as_str()
        .filter(|digits| !digits.is_empty())?
        .to_owned();
    for (file, in_file) in bytecode["linkReferences"].as_object().into_iter().flatten() {
        for (name, places) in in_file.as_object()? {
            let address =
                Address::from_word(ferrosol_target::keccak256(format!("{file}:{name}")).into());
            for place in places.as_array()? {
                let start = 2 * place["start"].as_u64()? as usize;
                digits.get(start..start + 40)?;
                digits.replace_range(start..start + 40, &const_hex::encode(address));
            }
            if !libraries.iter().any(|library| library.0 == address) {
                let index = libraries.len();
                libraries.push((address, Vec::new()));
                libraries[index].1 = link(output, file, name, libraries)?;
            }
        }
    }
    const_hex::decode(digits).ok()
}

/// The answer of a compiler that takes `--standard-json`, unless it has an error.
pub fn ask_compiler(compiler: &Path, request: &Value) -> Result<Value> {
    let mut file = tempfile::tempfile()?;
    file.write_all(request.to_string().as_bytes())
        .and_then(|()| file.rewind())?;
    let done = Command::new(compiler)
        .arg("--standard-json")
        .stdin(file)
        .output()
        .with_context(|| format!("cannot start `{}`", compiler.display()))?;
    let answer: Value = serde_json::from_slice(&done.stdout).with_context(|| {
        format!(
            "`{}` gave no JSON: {}",
            compiler.display(),
            String::from_utf8_lossy(&done.stderr).trim()
        )
    })?;
    if let Some(error) = answer["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|error| error["severity"] == "error")
    {
        bail!(
            "`{}` does not compile the sources\n{}",
            compiler.display(),
            error["formattedMessage"]
                .as_str()
                .unwrap_or_default()
                .trim_end()
        );
    }
    Ok(answer)
}
