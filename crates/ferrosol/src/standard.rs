//! The standard library, which is Solidity source within the compiler.

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("std.", $name), include_str!(concat!("../std/", $name, ".sol")))),*] };
}

/// The name and the text of each module.
pub const STANDARD_LIBRARY: [(&str, &str); 9] = modules![
    "array", "crypto", "decimal", "math", "ops", "option", "panic", "result", "vec"
];

pub(crate) fn module(name: &str) -> Option<&'static str> {
    STANDARD_LIBRARY
        .iter()
        .find(|module| module.0 == name)
        .map(|module| module.1)
}
