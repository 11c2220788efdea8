//! Parses `--libraries`, which gives the address of each library as `File.sol:Name=0x...`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ferrosol::{Address, Input, Language, Output};

use crate::{files, terminal};

/// Returns the addresses by qualified name. Each value is a list of entries, or the name of a file
/// that holds such a list.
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

/// Splits a list into entries. White space ends an entry only after its address, so that a file
/// name may contain spaces.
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

/// Parses `name=address`. solc also accepts a colon instead of the `=`, and py-solc-x sends one.
fn parse_entry(entry: &str, libraries: &mut BTreeMap<String, Address>) -> Result<()> {
    let parts = entry.rsplit_once('=').or_else(|| entry.rsplit_once(':'));
    let (name, digits) = parts
        .filter(|(name, _)| !name.is_empty() && !name.ends_with(char::is_whitespace))
        .with_context(|| format!("`{entry}` is not of the form `File.sol:Name=0x...`"))?;
    let address = Address::try_from(digits.to_owned()).map_err(|reason| anyhow!(reason))?;
    ensure!(address.0 != [0; 20], "the address of `{name}` is zero");
    check_checksum(name, digits, address)?;
    let previous = libraries.insert(name.to_owned(), address);
    ensure!(
        previous.is_none(),
        "`{name}` is given more than one address"
    );
    Ok(())
}

/// Checks the EIP-55 checksum of `text`, which spells `address`. Only mixed case carries one.
fn check_checksum(name: &str, text: &str, address: Address) -> Result<()> {
    let digits = &text.as_bytes()["0x".len()..];
    let is_mixed_case =
        digits.iter().any(u8::is_ascii_lowercase) && digits.iter().any(u8::is_ascii_uppercase);
    if is_mixed_case {
        let checksummed = ferrosol_chain::Address::from(address.0).to_checksum(None);
        ensure!(
            text == checksummed,
            "the address of `{name}` has a wrong checksum; if its digits are right, write it as \
             {checksummed}"
        );
    }
    Ok(())
}

/// Splits `File.sol:Name` into the file and the name. The file is empty if there is no colon.
pub(crate) fn split_name(qualified: &str) -> (&str, &str) {
    qualified.rsplit_once(':').unwrap_or(("", qualified))
}

/// Warns of each library that the sources do not have. One list may serve many builds, so this is
/// not an error, but it may be a typing mistake.
pub(crate) fn warn_of_unknown(input: &Input, output: &Output) {
    if input.language != Language::Solidity || output.contracts.is_empty() {
        return;
    }
    for (file, addresses) in &input.settings.libraries {
        let contracts = output.contracts.get(file);
        for name in addresses.keys() {
            if !contracts.is_some_and(|contracts| contracts.contains_key(name)) {
                terminal::print_note(format_args!(
                    "Warning: These sources have no library `{file}:{name}` to link.\n"
                ));
            }
        }
    }
}
