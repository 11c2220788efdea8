//! The standard library, which is Solidity source that is built into the compiler.

macro_rules! modules {
    ($($name:literal),*) => {
        [$((concat!("std.", $name), include_str!(concat!("../std/", $name, ".sol")))),*]
    };
}

/// Each module of the standard library: the name that imports it, and its source text.
pub const STANDARD_LIBRARY: [(&str, &str); 9] = modules![
    "array", "crypto", "decimal", "math", "ops", "option", "panic", "result", "vec"
];

/// The source text of the module with a name such as `std.math`.
pub(crate) fn module(name: &str) -> Option<&'static str> {
    let mut modules = STANDARD_LIBRARY.iter();
    let (_, text) = modules.find(|&&(module, _)| module == name)?;
    Some(text)
}
