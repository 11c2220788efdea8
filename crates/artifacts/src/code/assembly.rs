//! The outputs `evm.assembly` and `evm.legacyAssembly`: symbolic code as text and as JSON.

use std::fmt::Write;

use ferrosol_evm::{AssemblyLine, JumpKind, ObjectAssembly, SourceMapEntry};
use ferrosol_ir::{Data, ObjectId, Opcode, Program, SymbolId};
use ferrosol_source::{Sources, Span};
use serde_json::{Map, Value, json};

use crate::{Numbering, WORD_BYTES};

/// Prints the assembly of an object, with that of the objects that it embeds.
pub struct AssemblyPrinter<'l> {
    /// Holds the names of symbols and the bytes of blobs.
    pub program: &'l Program,
    /// Gives the code of each object.
    pub assembly: &'l dyn Fn(ObjectId) -> &'l ObjectAssembly,
    /// Gives the metadata bytes that end each object. solc calls them `auxdata`.
    pub trailer: &'l dyn Fn(ObjectId) -> Vec<u8>,
    /// The files that spans refer to.
    pub sources: &'l Sources<'l>,
    /// Gives the source index of each file.
    pub numbering: &'l Numbering,
    /// Whether the text has a comment wherever the source range changes.
    pub shows_locations: bool,
}

impl AssemblyPrinter<'_> {
    /// The text for `evm.assembly`.
    pub fn text(&self, object: ObjectId) -> String {
        let assembly = (self.assembly)(object);
        let mut out = String::new();
        let mut previous_span = Span::NONE;
        for (line, origin) in assembly.lines() {
            if self.shows_locations && origin.span != previous_span && !origin.span.is_none() {
                self.write_location(origin.span, &mut out);
            }
            previous_span = origin.span;
            if !matches!(line, AssemblyLine::Label(_)) {
                out.push_str("  ");
            }
            _ = self.write_line(line, origin.jump, &mut out);
            out.push('\n');
        }

        for (index, data) in assembly.data().enumerate() {
            _ = write!(out, "\nsub_{index}: ");
            match data {
                Data::Object(id) => self.write_subassembly(id, &mut out),
                Data::Blob(id) => {
                    _ = writeln!(out, "0x{}", const_hex::encode(&self.program.blobs[id]));
                }
            }
        }
        let trailer = (self.trailer)(object);
        if !trailer.is_empty() {
            _ = writeln!(out, "\nauxdata: 0x{}", const_hex::encode(trailer));
        }
        out
    }

    fn write_location(&self, span: Span, out: &mut String) {
        // The name of a file must not end the comment.
        let quoted = crate::json(self.sources[span.file].name);
        let name = quoted.get().replace("*/", "*\\/");
        _ = writeln!(out, "    /* {name}:{}:{} */", span.start, span.end);
    }

    fn write_line(&self, line: AssemblyLine, jump: JumpKind, out: &mut String) -> std::fmt::Result {
        let quoted = |symbol| crate::json(self.symbol_name(symbol));
        match line {
            AssemblyLine::Label(label) => write!(out, "tag_{label}:"),
            AssemblyLine::PushLabel(label) => write!(out, "tag_{label}"),
            AssemblyLine::PushLabels(labels) => write!(out, "tags{labels:?}"),
            AssemblyLine::Op(Opcode::Jump) if jump == JumpKind::In => write!(out, "jump\t// in"),
            AssemblyLine::Op(Opcode::Jump) if jump == JumpKind::Out => write!(out, "jump\t// out"),
            AssemblyLine::Op(opcode) => write!(out, "{}", opcode.name()),
            AssemblyLine::Dup(depth) => write!(out, "dup{depth}"),
            AssemblyLine::Swap(depth) => write!(out, "swap{depth}"),
            AssemblyLine::Push(word) => {
                let bytes = word.to_be_bytes::<WORD_BYTES>();
                let significant = &bytes[WORD_BYTES - word.byte_len().max(1)..];
                write!(out, "0x{}", const_hex::encode(significant))
            }
            AssemblyLine::DataOffset(None) => write!(out, "dataOffset(self)"),
            AssemblyLine::DataOffset(Some(index)) => write!(out, "dataOffset(sub_{index})"),
            AssemblyLine::DataSize(None) => write!(out, "bytecodeSize"),
            AssemblyLine::DataSize(Some(index)) => write!(out, "dataSize(sub_{index})"),
            AssemblyLine::LoadImmutable(symbol) => write!(out, "immutable({})", quoted(symbol)),
            AssemblyLine::SetImmutable(symbol) => {
                write!(out, "assignImmutable({})", quoted(symbol))
            }
            AssemblyLine::LinkSymbol(symbol) => write!(out, "linkerSymbol({})", quoted(symbol)),
            AssemblyLine::Verbatim(blob) => {
                let code = const_hex::encode(&self.program.blobs[blob]);
                write!(out, "verbatimbytecode_{code}")
            }
        }
    }

    fn write_subassembly(&self, object: ObjectId, out: &mut String) {
        out.push_str("assembly {\n");
        for line in self.text(object).lines() {
            if !line.is_empty() {
                out.push_str("    ");
            }
            out.push_str(line);
            out.push('\n');
        }
        out.push_str("}\n");
    }

    fn symbol_name(&self, symbol: SymbolId) -> &str {
        &self.program.symbols[symbol]
    }

    /// The JSON for `evm.legacyAssembly`.
    pub fn json(&self, root: ObjectId) -> Value {
        let mut names: Vec<&str> = self.sources.iter().map(|file| file.name).collect();
        names.sort_unstable();
        let mut listing = self.object_json(root);
        listing["sourceList"] = json!(names);
        listing
    }

    fn object_json(&self, object: ObjectId) -> Value {
        let assembly = (self.assembly)(object);
        let mut code = Vec::new();
        for (line, origin) in assembly.lines() {
            // solc lists a label as two items: a tag, and then its `JUMPDEST`.
            if let AssemblyLine::Label(label) = line {
                code.push(self.item_json("tag", Some(label.to_string()), &origin));
            }
            code.push(self.line_json(line, &origin));
        }

        let mut children = Map::new();
        for (index, data) in assembly.data().enumerate() {
            let child = match data {
                Data::Object(id) => self.object_json(id),
                Data::Blob(id) => const_hex::encode(&self.program.blobs[id]).into(),
            };
            children.insert(format!("{index:X}"), child);
        }

        let mut listing = json!({});
        let trailer = (self.trailer)(object);
        if !trailer.is_empty() {
            listing[".auxdata"] = const_hex::encode(trailer).into();
        }
        listing[".code"] = code.into();
        if !children.is_empty() {
            listing[".data"] = children.into();
        }
        listing
    }

    fn line_json(&self, line: AssemblyLine, origin: &SourceMapEntry) -> Value {
        let plain = |name: &str| self.item_json(name, None, origin);
        let with_value = |name: &str, value: String| self.item_json(name, Some(value), origin);
        let with_symbol = |name: &str, symbol| with_value(name, self.symbol_name(symbol).into());
        match line {
            AssemblyLine::Label(_) => plain("JUMPDEST"),
            AssemblyLine::PushLabel(label) => with_value("PUSH [tag]", label.to_string()),
            AssemblyLine::PushLabels(labels) => {
                let labels: Vec<String> = labels.iter().map(usize::to_string).collect();
                with_value("PUSH [tags]", labels.join(" "))
            }
            AssemblyLine::Op(opcode) => plain(&opcode.name().to_uppercase()),
            AssemblyLine::Dup(depth) => plain(&format!("DUP{depth}")),
            AssemblyLine::Swap(depth) => plain(&format!("SWAP{depth}")),
            AssemblyLine::Push(word) => with_value("PUSH", format!("{word:X}")),
            AssemblyLine::DataOffset(None) => with_value("PUSH", "0".to_owned()),
            AssemblyLine::DataOffset(Some(index)) => {
                with_value("PUSH [$]", format!("{index:064x}"))
            }
            AssemblyLine::DataSize(None) => plain("PUSHSIZE"),
            AssemblyLine::DataSize(Some(index)) => with_value("PUSH #[$]", format!("{index:064x}")),
            AssemblyLine::LoadImmutable(symbol) => with_symbol("PUSHIMMUTABLE", symbol),
            AssemblyLine::SetImmutable(symbol) => with_symbol("ASSIGNIMMUTABLE", symbol),
            AssemblyLine::LinkSymbol(symbol) => with_symbol("PUSHLIB", symbol),
            AssemblyLine::Verbatim(blob) => {
                with_value("VERBATIM", const_hex::encode(&self.program.blobs[blob]))
            }
        }
    }

    /// One item of `.code`, with what the source map says about it.
    fn item_json(&self, name: &str, value: Option<String>, origin: &SourceMapEntry) -> Value {
        let span = origin.span;
        let [begin, end, source] = if span.is_none() {
            [-1; 3]
        } else {
            [span.start, span.end, self.numbering.source_index(span.file)].map(i64::from)
        };
        let mut item = json!({ "begin": begin, "end": end, "name": name, "source": source });
        match origin.jump {
            JumpKind::Regular => {}
            JumpKind::In => item["jumpType"] = "[in]".into(),
            JumpKind::Out => item["jumpType"] = "[out]".into(),
        }
        if origin.modifier_depth > 0 {
            item["modifierDepth"] = origin.modifier_depth.into();
        }
        if let Some(value) = value {
            item["value"] = value.into();
        }
        item
    }
}
