//! The runtime library: the routines in LLVM IR that compiled code calls.
//!
//! Most are written by hand, in the `.ll` files of the crate's folder `runtime`. The regular ones
//! are generated, by `environment` and `keccak`. All of them go into every module, and LLVM removes
//! those that are not used.
//!
//! The files are LLVM IR with three conventions of their own:
//!
//! - A line `import TYPE @name(…)` declares a function of the host.
//! - A routine in attribute group `#1` is kept out of line.
//! - So is a routine in group `#2`, but it has a *hot twin*, `hot.NAME`, which is always inlined.
//!   The twin is a copy that calls the twins of its callees. A file may define a twin itself, for
//!   a routine of any group.

mod environment;
mod keccak;

use std::fmt::Write;

use indexmap::IndexMap;

use crate::Host;

const COMMON_FILES: [&str; 4] = [
    include_str!("../../runtime/words.ll"),
    include_str!("../../runtime/memory.ll"),
    include_str!("../../runtime/frames.ll"),
    include_str!("../../runtime/accounts.ll"),
];
const EWASM_FILES: &[&str] = &[
    include_str!("../../runtime/ewasm.ll"),
    include_str!("../../runtime/standalone.ll"),
];
const STYLUS_FILES: &[&str] = &[include_str!("../../runtime/stylus.ll")];

/// How the first line of a routine ends in each attribute group.
const OUT_OF_LINE: &str = "#1 {";
const OUT_OF_LINE_WITH_TWIN: &str = "#2 {";

/// The routines for one host.
pub(crate) struct Runtime {
    /// All routines, as LLVM IR.
    pub text: String,
    /// The first line of each routine, by the routine's name.
    headers: IndexMap<String, String>,
}

/// How a routine takes words and returns one.
pub(crate) struct RoutineSignature {
    /// Whether it returns an `i64`. Otherwise any result goes to its first parameter.
    pub returns_narrow: bool,
    /// For each parameter that stands for a word, whether it is an address and not an `i64`.
    pub takes_address: Vec<bool>,
}

impl Runtime {
    pub(crate) fn new(host: Host) -> Runtime {
        let (host_files, import_module) = match host {
            Host::Ewasm => (EWASM_FILES, "ethereum"),
            Host::Stylus => (STYLUS_FILES, "vm_hooks"),
        };
        let mut text = String::new();
        for file in COMMON_FILES.iter().chain(host_files) {
            for line in file.lines() {
                expand_line(&mut text, line, import_module);
            }
            text.push('\n');
        }
        text += &environment::routines(host);
        // Stylus hashes in the host.
        if host == Host::Ewasm {
            text += &keccak::permutation_routine();
        }
        text += &missing_hot_twins(&text);

        let headers = headers(&text)
            .map(|(name, header)| (name.to_owned(), header.to_owned()))
            .collect();
        text += "\nattributes #1 = { nounwind }\nattributes #2 = { nounwind }\n";
        Runtime { text, headers }
    }

    /// Reads a routine's signature from its first line. Returns `None` if the host lacks it.
    pub(crate) fn signature(&self, name: &str) -> Option<RoutineSignature> {
        let (before_parameters, parameters) = self.headers.get(name)?.split_once('(')?;
        // An `i32` is never an operand of the opcode. It counts the topics of `log`.
        let takes_address = parameters
            .split(", ")
            .filter(|parameter| !parameter.starts_with("i32"))
            .map(|parameter| parameter.starts_with("ptr"))
            .collect();
        Some(RoutineSignature {
            returns_narrow: before_parameters.contains("i64"),
            takes_address,
        })
    }

    pub(crate) fn has_hot_twin(&self, name: &str) -> bool {
        self.headers.contains_key(&format!("hot.{name}"))
    }

    /// The names of the routines that LLVM should not inline.
    pub(crate) fn out_of_line_routines(&self) -> impl Iterator<Item = &str> {
        self.headers
            .iter()
            .filter(|(_, header)| {
                header.ends_with(OUT_OF_LINE) || header.ends_with(OUT_OF_LINE_WITH_TWIN)
            })
            .map(|(name, _)| name.as_str())
    }
}

/// Appends a line of a runtime file as plain LLVM IR.
fn expand_line(text: &mut String, line: &str, import_module: &str) {
    if let Some(declaration) = line.strip_prefix("import ")
        && let Some(name) = routine_name(line)
    {
        let name = name.trim_start_matches("eei.");
        _ = writeln!(
            text,
            "declare {declaration} \"wasm-import-module\"=\"{import_module}\" \
             \"wasm-import-name\"=\"{name}\""
        );
    } else if line.starts_with("define void @run()") {
        // Ewasm calls the export `main`, but LLVM would wrap a function that has that name.
        *text += &line.replace(" {", " \"wasm-export-name\"=\"main\" {\n");
    } else {
        _ = writeln!(text, "{line}");
    }
}

/// Generates the hot twins that `text` asks for and does not define.
fn missing_hot_twins(text: &str) -> String {
    let twinned: Vec<&str> = headers(text)
        .filter(|(_, header)| header.ends_with(OUT_OF_LINE_WITH_TWIN))
        .map(|(name, _)| name)
        .collect();
    let handwritten: Vec<&str> = headers(text)
        .filter_map(|(name, _)| name.strip_prefix("hot."))
        .collect();

    let mut twins = String::new();
    for definition in text.split("\ndefine ").skip(1) {
        let name = routine_name(definition).expect("a routine has a name");
        if twinned.contains(&name) && !handwritten.contains(&name) {
            let (routine, _) = definition.split_once("\n}").expect("a routine has an end");
            let routine = routine.replace(OUT_OF_LINE_WITH_TWIN, "alwaysinline {");
            _ = writeln!(twins, "define {routine}\n}}");
        }
    }
    // This renames the copies themselves, and also their calls.
    for name in twinned {
        twins = twins.replace(&format!("@{name}("), &format!("@hot.{name}("));
    }
    twins
}

/// The name and the first line of each routine that `text` defines.
fn headers(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines()
        .filter(|line| line.starts_with("define"))
        .filter_map(|line| Some((routine_name(line)?, line)))
}

/// The name in a definition or a declaration, which stands between `@` and `(`.
fn routine_name(header: &str) -> Option<&str> {
    let (_, rest) = header.split_once('@')?;
    let (name, _) = rest.split_once('(')?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::missing_hot_twins;

    #[test]
    fn a_generated_twin_calls_twins_and_a_handwritten_one_is_not_generated() {
        let text = "
define void @outer() #2 {
  call void @inner()
}
define void @inner() #2 {
}
define void @hot.inner() alwaysinline {
}
";
        let twin = "define void @hot.outer() alwaysinline {\n  call void @hot.inner()\n}\n";
        assert_eq!(missing_hot_twins(text), twin);
    }
}
