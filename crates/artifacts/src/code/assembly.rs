//! `evm.assembly` and `evm.legacyAssembly`: the same instructions as text and as JSON.

use std::fmt::Write;

use ferrosol_evm::{AssemblyLine, JumpKind, ObjectAssembly, SourceMapEntry};
use ferrosol_ir::{Data, ObjectId, Opcode, Program};
use ferrosol_source::{Sources, Span};
use serde_json::{Map, Value, json};

use crate::Numbering;

pub struct Listing<'l> {
    pub program: &'l Program,
    pub assembly: &'l dyn Fn(ObjectId) -> &'l ObjectAssembly,
    pub trailer: &'l dyn Fn(ObjectId) -> Vec<u8>,
    pub sources: &'l Sources<'l>,
    pub numbering: &'l Numbering,
    /// Whether the text has a comment wherever the source range changes.
    pub shows_locations: bool,
}

impl Listing<'_> {
    pub fn text(&self, object: ObjectId) -> String {
        let assembly = (self.assembly)(object);
        let symbols = &self.program.symbols;
        let data_name =
            |index: Option<usize>| index.map_or("self".to_owned(), |index| format!("sub_{index}"));
        let mut out = String::new();
        let mut span = Span::NONE;
        for (line, origin) in assembly.lines() {
            if self.shows_locations
                && std::mem::replace(&mut span, origin.span) != span
                && !span.is_none()
            {
                let name = crate::json(self.sources[span.file].name)
                    .get()
                    .replace("*/", "*\\/");
                _ = writeln!(out, "    /* {name}:{}:{} */", span.start, span.end);
            }
            _ = match line {
                AssemblyLine::Label(label) => writeln!(out, "tag_{label}:"),
                AssemblyLine::PushLabel(label) => writeln!(out, "  tag_{label}"),
                AssemblyLine::PushLabels(labels) => writeln!(out, "  tags{labels:?}"),
                AssemblyLine::Op(Opcode::Jump) if origin.jump != JumpKind::Regular => {
                    writeln!(
                        out,
                        "  jump\t// {}",
                        if origin.jump == JumpKind::In {
                            "in"
                        } else {
                            "out"
                        }
                    )
                }
                AssemblyLine::Op(opcode) => writeln!(out, "  {}", opcode.name()),
                AssemblyLine::Dup(depth) => writeln!(out, "  dup{depth}"),
                AssemblyLine::Swap(depth) => writeln!(out, "  swap{depth}"),
                AssemblyLine::Push(word) => {
                    writeln!(
                        out,
                        "  0x{}",
                        const_hex::encode(&word.to_be_bytes::<32>()[32 - word.byte_len().max(1)..])
                    )
                }
                AssemblyLine::DataOffset(index) => {
                    writeln!(out, "  dataOffset({})", data_name(index))
                }
                AssemblyLine::DataSize(None) => writeln!(out, "  bytecodeSize"),
                AssemblyLine::DataSize(index) => writeln!(out, "  dataSize({})", data_name(index)),
                AssemblyLine::LoadImmutable(symbol) => {
                    writeln!(out, "  immutable({})", crate::json(&symbols[symbol]))
                }
                AssemblyLine::SetImmutable(symbol) => {
                    writeln!(out, "  assignImmutable({})", crate::json(&symbols[symbol]))
                }
                AssemblyLine::LinkSymbol(symbol) => {
                    writeln!(out, "  linkerSymbol({})", crate::json(&symbols[symbol]))
                }
                AssemblyLine::Verbatim(blob) => {
                    writeln!(
                        out,
                        "  verbatimbytecode_{}",
                        const_hex::encode(&self.program.blobs[blob])
                    )
                }
            };
        }
        for (index, data) in assembly.data().enumerate() {
            _ = match data {
                Data::Object(id) => writeln!(
                    out,
                    "\nsub_{index}: assembly {{\n{}}}",
                    self.text(id)
                        .lines()
                        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
                        .collect::<String>()
                ),
                Data::Blob(id) => writeln!(
                    out,
                    "\nsub_{index}: 0x{}",
                    const_hex::encode(&self.program.blobs[id])
                ),
            };
        }
        let trailer = (self.trailer)(object);
        if trailer.is_empty() {
            out
        } else {
            format!("{out}\nauxdata: 0x{}\n", const_hex::encode(trailer))
        }
    }

    pub fn json(&self, root: ObjectId) -> Value {
        let mut names: Vec<&str> = self.sources.iter().map(|file| file.name).collect();
        names.sort_unstable();
        let mut listing = self.json_of(root);
        listing["sourceList"] = json!(names);
        listing
    }

    fn json_of(&self, object: ObjectId) -> Value {
        let assembly = (self.assembly)(object);
        let symbols = &self.program.symbols;
        let mut code = Vec::new();
        for (line, origin) in assembly.lines() {
            let index = |index: usize| Some(format!("{index:064x}"));
            let (name, value) = match line {
                AssemblyLine::Label(label) => {
                    code.push(self.item("tag", Some(label.to_string()), origin));
                    ("JUMPDEST".to_owned(), None)
                }
                AssemblyLine::PushLabels(labels) => (
                    "PUSH [tags]".to_owned(),
                    Some(
                        labels
                            .iter()
                            .map(usize::to_string)
                            .collect::<Vec<_>>()
                            .join(" "),
                    ),
                ),
                AssemblyLine::PushLabel(label) => {
                    ("PUSH [tag]".to_owned(), Some(label.to_string()))
                }
                AssemblyLine::Op(opcode) => (opcode.name().to_uppercase(), None),
                AssemblyLine::Dup(depth) => (format!("DUP{depth}"), None),
                AssemblyLine::Swap(depth) => (format!("SWAP{depth}"), None),
                AssemblyLine::Push(word) => ("PUSH".to_owned(), Some(format!("{word:X}"))),
                AssemblyLine::DataOffset(None) => ("PUSH".to_owned(), Some("0".to_owned())),
                AssemblyLine::DataOffset(Some(at)) => ("PUSH [$]".to_owned(), index(at)),
                AssemblyLine::DataSize(None) => ("PUSHSIZE".to_owned(), None),
                AssemblyLine::DataSize(Some(at)) => ("PUSH #[$]".to_owned(), index(at)),
                AssemblyLine::LoadImmutable(symbol) => {
                    ("PUSHIMMUTABLE".to_owned(), Some(symbols[symbol].clone()))
                }
                AssemblyLine::SetImmutable(symbol) => {
                    ("ASSIGNIMMUTABLE".to_owned(), Some(symbols[symbol].clone()))
                }
                AssemblyLine::LinkSymbol(symbol) => {
                    ("PUSHLIB".to_owned(), Some(symbols[symbol].clone()))
                }
                AssemblyLine::Verbatim(blob) => (
                    "VERBATIM".to_owned(),
                    Some(const_hex::encode(&self.program.blobs[blob])),
                ),
            };
            code.push(self.item(&name, value, origin));
        }
        let child = |data| match data {
            Data::Object(id) => self.json_of(id),
            Data::Blob(id) => const_hex::encode(&self.program.blobs[id]).into(),
        };
        let data: Map<_, _> = assembly
            .data()
            .enumerate()
            .map(|(index, data)| (format!("{index:X}"), child(data)))
            .collect();
        let trailer = (self.trailer)(object);
        let parts = [
            (
                ".auxdata",
                (!trailer.is_empty()).then(|| const_hex::encode(trailer).into()),
            ),
            (".code", Some(code.into())),
            (".data", (!data.is_empty()).then(|| data.into())),
        ];
        parts
            .into_iter()
            .filter_map(|(key, part): (_, Option<Value>)| Some((key, part?)))
            .collect()
    }

    fn item(
        &self,
        name: &str,
        value: Option<String>,
        SourceMapEntry {
            span,
            jump,
            modifier_depth,
            ..
        }: SourceMapEntry,
    ) -> Value {
        let [begin, end, source] = if span.is_none() {
            [-1; 3]
        } else {
            [span.start, span.end, self.numbering.source_index(span.file)].map(i64::from)
        };
        let jump_type = (jump != JumpKind::Regular).then(|| {
            if jump == JumpKind::In {
                "[in]"
            } else {
                "[out]"
            }
            .into()
        });
        let optional = [
            ("jumpType", jump_type),
            (
                "modifierDepth",
                (modifier_depth > 0).then(|| modifier_depth.into()),
            ),
            ("value", value.map(Value::from)),
        ];
        let fixed = [
            ("begin", json!(begin)),
            ("end", json!(end)),
            ("name", json!(name)),
            ("source", json!(source)),
        ];
        fixed
            .into_iter()
            .chain(
                optional
                    .into_iter()
                    .filter_map(|(key, value)| Some((key, value?))),
            )
            .collect()
    }
}
