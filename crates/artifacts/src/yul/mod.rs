//! The outputs `ir` and `irOptimized`: word-level IR, printed as an equivalent Yul object.
//!
//! The text is first written without indentation, and [`indent`] adds that at the end.

mod control;
mod operations;

use std::fmt::Write;

use ferrosol_ir::{Data, EvmVersion, FuncId, Module, ObjectId, Program, SymbolId};
use indexmap::IndexSet;

/// Deeper code is indented no further, so that the text stays linear in the size of the code.
const MAX_INDENT_DEPTH: usize = 40;

/// What the printer needs to know about each object, beyond what the [`Program`] says.
pub trait Objects {
    /// The object's code, in word-level form.
    fn module(&self, object: ObjectId) -> &Module;
    /// The metadata bytes that end the object. They may be empty.
    fn trailer(&self, object: ObjectId) -> Vec<u8>;
    /// A name for the immutable that no other immutable has.
    fn immutable_key(&self, symbol: SymbolId) -> String;
}

/// Prints the object `root` and all the objects that it embeds.
pub fn print_object(
    program: &Program,
    root: ObjectId,
    objects: &dyn Objects,
    evm_version: EvmVersion,
) -> String {
    let mut out = String::new();
    let name = &program.objects[root].name;
    ObjectScope::new(program, objects, evm_version, root, name).write_object(&mut out);
    indent(&out)
}

/// The object that is being printed, and the names that are visible in it.
struct ObjectScope<'s> {
    program: &'s Program,
    objects: &'s dyn Objects,
    evm_version: EvmVersion,
    id: ObjectId,
    name: &'s str,
    module: &'s Module,
    /// The objects and blobs that this one embeds. Their indices make their names unique.
    data: IndexSet<Data>,
    /// Whether the code may say `memoryguard`, which lets a compiler reserve memory below the heap.
    is_memory_safe: bool,
}

impl<'s> ObjectScope<'s> {
    fn new(
        program: &'s Program,
        objects: &'s dyn Objects,
        evm_version: EvmVersion,
        id: ObjectId,
        name: &'s str,
    ) -> Self {
        let module = objects.module(id);
        let has_unsafe_memory = module
            .functions
            .iter()
            .any(|function| function.attributes.unsafe_memory);
        ObjectScope {
            program,
            objects,
            evm_version,
            id,
            name,
            module,
            data: program.used_data(id, module),
            is_memory_safe: !has_unsafe_memory,
        }
    }

    /// The name for `dataoffset` and `datasize`. Data that is not embedded is this object itself.
    fn data_name(&self, data: Data) -> String {
        let Some(index) = self.data.get_index_of(&data) else {
            return self.name.to_owned();
        };
        match data {
            Data::Object(id) => {
                format!("{}_{index}", to_identifier(&self.program.objects[id].name))
            }
            Data::Blob(_) => format!("data_{index}"),
        }
    }

    fn function_name(&self, id: FuncId) -> String {
        let name = to_identifier(&self.module.functions[id].name);
        format!("{name}_{}", id.index())
    }

    fn write_object(&self, out: &mut String) {
        _ = writeln!(out, "object {} {{", string_literal(self.name));
        out.push_str("code {\n");
        for id in self.module.functions.indices() {
            control::write_function(self, id, out);
        }
        operations::write_failure_helpers(self.module, out);
        out.push_str("}\n");

        for &data in &self.data {
            let name = self.data_name(data);
            match data {
                Data::Object(id) => {
                    let child =
                        ObjectScope::new(self.program, self.objects, self.evm_version, id, &name);
                    child.write_object(out);
                }
                Data::Blob(id) => write_data(&name, &self.program.blobs[id], out),
            }
        }
        let tail = self.tail_bytes();
        if !tail.is_empty() {
            write_data(".metadata", &tail, out);
        }
        out.push_str("}\n");
    }

    /// The bytes that end the object although no code refers to them: pinned blobs, and then the
    /// trailer. They are printed as `.metadata`, which a Yul compiler always keeps and puts last.
    fn tail_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for pinned in &self.program.objects[self.id].pinned {
            if let Data::Blob(id) = *pinned
                && !self.data.contains(pinned)
            {
                bytes.extend_from_slice(&self.program.blobs[id]);
            }
        }
        bytes.extend(self.objects.trailer(self.id));
        bytes
    }
}

fn write_data(name: &str, bytes: &[u8], out: &mut String) {
    _ = writeln!(out, "data \"{name}\" hex\"{}\"", const_hex::encode(bytes));
}

/// Makes a Yul identifier from a name or a signature. Yul reserves the prefix `verbatim`.
fn to_identifier(name: &str) -> String {
    let without_parameters = name.split('(').next().unwrap_or_default();
    let mut identifier = without_parameters.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let starts_with_letter = identifier.starts_with(|c: char| c.is_ascii_alphabetic());
    if !starts_with_letter || identifier.starts_with("verbatim") {
        identifier.insert(0, 'f');
    }
    identifier
}

fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        let is_printable = byte.is_ascii_graphic() || byte == b' ';
        if is_printable && !matches!(byte, b'"' | b'\\') {
            literal.push(char::from(byte));
        } else {
            _ = write!(literal, "\\x{byte:02x}");
        }
    }
    literal.push('"');
    literal
}

/// Indents text in which a block opens at the end of a line and closes at the start of one.
fn indent(text: &str) -> String {
    let mut indented = String::new();
    let mut depth = 0;
    for line in text.lines() {
        if line.starts_with('}') {
            depth -= 1;
        }
        indented.extend(std::iter::repeat_n("    ", MAX_INDENT_DEPTH.min(depth)));
        indented.push_str(line);
        indented.push('\n');
        if line.ends_with('{') {
            depth += 1;
        }
    }
    indented
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_a_valid_identifier() {
        assert_eq!(to_identifier("C.f(uint256)"), "C_f");
        assert_eq!(to_identifier("$é"), "f__");
        assert_eq!(to_identifier("verbatim_1i"), "fverbatim_1i");
    }

    #[test]
    fn a_literal_escapes_quotes_and_all_but_ascii() {
        assert_eq!(string_literal("a \"é\\"), r#""a \x22\xc3\xa9\x5c""#);
    }
}
