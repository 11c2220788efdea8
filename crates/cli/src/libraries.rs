//! `--libraries`: the address of each library, by its full name.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ferrosol::{Address, Input, Language, Output};

use crate::{files, render};

/// Each value is a list, or the name of a file that holds one.
pub(crate) fn parse(values: &[String]) -> Result<BTreeMap<String, Address>> {
    let mut libraries = BTreeMap::new();
    for value in values {
        if Path::new(value).is_file() {
            for (line, number) in files::read_text(value.as_ref())?.lines().zip(1..) {
                parse_list(line, &mut libraries)
                    .with_context(|| format!("line {number} of `{value}`"))?;
            }
        } else {
            ensure!(
                value.is_empty() || value.contains(['=', ':']),
                "`{value}` is neither a file of libraries nor of the form `File.sol:Name=0x...`"
            );
            parse_list(value, &mut libraries)?;
        }
    }
    Ok(libraries)
}

/// White space ends an entry only after its address, so that a file's name may have spaces.
fn parse_list(list: &str, libraries: &mut BTreeMap<String, Address>) -> Result<()> {
    for part in list.split([',', '\n']) {
        let mut entry = String::new();
        for word in part.split_inclusive(char::is_whitespace) {
            entry.push_str(word);
            if word.contains('=') || word.contains(":0x") {
                parse_entry(std::mem::take(&mut entry).trim(), libraries)?;
            }
        }
        ensure!(
            entry.trim().is_empty(),
            "`{}` is not of the form `File.sol:Name=0x...`",
            entry.trim()
        );
    }
    Ok(())
}

/// solc also takes a colon in place of the `=`, and py-solc-x sends one.
fn parse_entry(entry: &str, libraries: &mut BTreeMap<String, Address>) -> Result<()> {
    let parts = entry.rsplit_once('=').or_else(|| entry.rsplit_once(':'));
    let (name, digits) = parts
        .filter(|(name, _)| !name.is_empty() && !name.ends_with(char::is_whitespace))
        .with_context(|| format!("`{entry}` is not of the form `File.sol:Name=0x...`"))?;
    let address = Address::try_from(digits.to_owned()).map_err(|reason| anyhow!(reason))?;
    ensure!(address.0 != [0; 20], "the address of `{name}` is zero");
    // Only an address in mixed case has a checksum (EIP-55).
    let has = |case: fn(&u8) -> bool| digits.as_bytes()["0x".len()..].iter().any(case);
    if has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) {
        let checksummed = ferrosol_chain::Address::from(address.0).to_checksum(None);
        ensure!(
            digits == checksummed,
            "the address of `{name}` has a wrong checksum; if its digits are right, write it as {checksummed}"
        );
    }
    ensure!(
        libraries.insert(name.to_owned(), address).is_none(),
        "`{name}` is given more than one address"
    );
    Ok(())
}

/// The file and the name. The file is empty where there is none.
pub(crate) fn split_name(qualified: &str) -> (&str, &str) {
    qualified.rsplit_once(':').unwrap_or(("", qualified))
}

/// One list may serve many builds, so an entry that matches nothing is no error. It may be a slip, though.
pub(crate) fn warn_of_unknown(input: &Input, output: &Output) {
    if input.language != Language::Solidity || output.contracts.is_empty() {
        return;
    }
    for (file, in_file) in &input.settings.libraries {
        for name in in_file.keys() {
            if !output
                .contracts
                .get(file)
                .is_some_and(|contracts| contracts.contains_key(name))
            {
                render::note(format_args!(
                    "Warning: These sources have no library `{file}:{name}` to link.\n"
                ));
            }
        }
    }
}
