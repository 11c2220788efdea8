//! One compiler's code for a contract, with the libraries that it calls.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use ferrosol_chain::{Address, Chain, Transaction};
use ferrosol_target::keccak256;
use serde_json::Value;

/// The length of an address in hexadecimal digits.
const ADDRESS_DIGITS: usize = 40;

/// All that is needed to deploy one contract.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// The linked creation code.
    pub creation: Vec<u8>,
    /// The libraries that the code calls, directly or through one another.
    pub libraries: Vec<Library>,
}

/// A library that a [`Build`] is linked against.
#[derive(Clone, Debug)]
pub struct Library {
    /// Where the code expects it. This depends only on its name, so all builds agree on it.
    pub address: Address,
    /// Its linked creation code.
    pub creation: Vec<u8>,
}

impl Build {
    /// Reads a contract from a Standard JSON answer that has `evm.bytecode.object` and
    /// `evm.bytecode.linkReferences`. Returns `None` if the contract has no code.
    pub fn from_output(output: &Value, file: &str, name: &str) -> Option<Build> {
        let mut build = Build::default();
        build.creation = build.link(output, file, name)?;
        Some(build)
    }

    /// Runs each library's constructor, and puts the code that it returns at the library's address.
    pub fn install_libraries(&self, chain: &mut Chain) {
        for library in &self.libraries {
            let deployment = Transaction {
                data: library.creation.clone(),
                ..Transaction::default()
            };
            let created = chain.run(&deployment).created.unwrap_or_default();
            chain.install(library.address, &chain.code(created));
        }
    }

    /// Returns a contract's code with addresses in its placeholders, and adds the libraries.
    fn link(&mut self, output: &Value, file: &str, name: &str) -> Option<Vec<u8>> {
        let bytecode = &output["contracts"][file][name]["evm"]["bytecode"];
        let mut digits = bytecode["object"].as_str()?.to_owned();
        if digits.is_empty() {
            return None;
        }
        for (file, in_file) in bytecode["linkReferences"].as_object().into_iter().flatten() {
            for (name, places) in in_file.as_object()? {
                let address = self.add_library(output, file, name)?;
                for place in places.as_array()? {
                    let start = 2 * place["start"].as_u64()? as usize;
                    let placeholder = start..start + ADDRESS_DIGITS;
                    digits.get(placeholder.clone())?;
                    digits.replace_range(placeholder, &const_hex::encode(address));
                }
            }
        }
        const_hex::decode(digits).ok()
    }

    fn add_library(&mut self, output: &Value, file: &str, name: &str) -> Option<Address> {
        let address = Address::from_word(keccak256(format!("{file}:{name}")).into());
        if !self.libraries.iter().any(|known| known.address == address) {
            // The library is listed before it is linked, because libraries may call each other.
            let index = self.libraries.len();
            self.libraries.push(Library {
                address,
                creation: Vec::new(),
            });
            self.libraries[index].creation = self.link(output, file, name)?;
        }
        Some(address)
    }
}

/// Runs a compiler with `--standard-json`. An error in its answer is an error here.
pub fn ask_compiler(compiler: &Path, request: &Value) -> Result<Value> {
    let answer = run_compiler(Command::new(compiler), request)?;
    for message in answer["errors"].as_array().into_iter().flatten() {
        if message["severity"] == "error" {
            let text = message["formattedMessage"].as_str().unwrap_or_default();
            let name = compiler.display();
            bail!("`{name}` does not compile the sources\n{}", text.trim_end());
        }
    }
    Ok(answer)
}

/// Runs a compiler with `--standard-json`, and returns its answer with any errors in it.
pub fn run_compiler(mut compiler: Command, request: &Value) -> Result<Value> {
    // The input is a file and not a pipe, so that neither process can wait for the other.
    let mut input = tempfile::tempfile()?;
    input.write_all(request.to_string().as_bytes())?;
    input.rewind()?;

    let name = compiler.get_program().display().to_string();
    let finished = compiler.arg("--standard-json").stdin(input).output();
    let finished = finished.with_context(|| format!("cannot start `{name}`"))?;
    serde_json::from_slice(&finished.stdout).with_context(|| {
        let complaint = String::from_utf8_lossy(&finished.stderr);
        format!("`{name}` gave no JSON: {}", complaint.trim())
    })
}
