//! The compiler as a WebAssembly module, which `packages/npm/solc/compiler.js` drives.
//!
//! Each export is a function from texts to a text. It takes its arguments from the host, one after
//! the other, and gives the host a result or a refusal. The host makes a new instance of the module
//! for every call. So nothing is left of a call that ends in a trap, which is what a panic and a
//! stack overflow come to here, and no memory needs to be freed.

// The names of the exports must not be mangled, and Rust counts that as unsafe because names could
// clash. These clash with none, since the module links no C library.
#![allow(unsafe_code)]

mod host;

use std::collections::BTreeMap;

use ferrosol::{Loader, Options, Release};
use ferrosol_explorer::ExplorerPage;
use serde::Deserialize;
use serde_json::value::RawValue;

/// Takes a release and a request in Standard JSON, and gives the answer.
#[unsafe(no_mangle)]
pub extern "C" fn compile() {
    host::serve(|| {
        let options = Options {
            release: take_release()?,
            leak_memory: true,
            ..Options::default()
        };
        let request = host::take_text();
        Ok(ferrosol::compile_json(request.as_bytes(), options, &HostLoader).to_json())
    });
}

/// Takes a release, and gives the version that tools see.
#[unsafe(no_mangle)]
pub extern "C" fn version() {
    host::serve(|| Ok(ferrosol::long_version(take_release()?)));
}

/// Gives the newest release that ferrosol can stand in for.
#[unsafe(no_mangle)]
pub extern "C" fn latest_release() {
    host::serve(|| Ok(Release::LATEST.to_string()));
}

/// Gives the licence, as an SPDX expression.
#[unsafe(no_mangle)]
pub extern "C" fn license() {
    host::serve(|| Ok(env!("CARGO_PKG_LICENSE").to_owned()));
}

/// Takes an answer in Standard JSON, and gives the explorer for the explanations in it.
#[unsafe(no_mangle)]
pub extern "C" fn explorer() {
    host::serve(|| {
        let page = explorer_page(&host::take_text())
            .map_err(|error| format!("This is not an answer of the compiler: {error}."))?;
        let missing = "The answer has no contract with code and with the output `explanation`.";
        page.into_html().ok_or_else(|| missing.to_owned())
    });
}

fn take_release() -> Result<Release, String> {
    let text = host::take_text();
    Release::parse(&text).ok_or_else(|| {
        let latest = Release::LATEST;
        format!("ferrosol stands in for solc 0.8.0 to {latest}, and not for `{text}`.")
    })
}

/// Asks the host's import callback.
struct HostLoader;

impl Loader for HostLoader {
    fn load(&self, name: &str) -> Result<String, String> {
        host::load_import(name)
    }
}

/// The part of an answer that the explorer shows.
#[derive(Deserialize)]
struct ExplainedAnswer<'a> {
    #[serde(default, borrow)]
    contracts: BTreeMap<String, BTreeMap<String, ExplainedContract<'a>>>,
}

#[derive(Deserialize)]
struct ExplainedContract<'a> {
    #[serde(borrow)]
    explanation: Option<&'a RawValue>,
}

fn explorer_page(answer: &str) -> serde_json::Result<ExplorerPage> {
    let answer: ExplainedAnswer = serde_json::from_str(answer)?;
    let mut page = ExplorerPage::default();
    for (file, contracts) in answer.contracts {
        for (name, contract) in contracts {
            if let Some(explanation) = contract.explanation {
                page.add(format!("{file}:{name}"), explanation)?;
            }
        }
    }
    Ok(page)
}
