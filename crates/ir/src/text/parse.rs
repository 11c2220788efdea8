//! Parses the text form, line by line. Names may be used before the line that defines them, so a
//! function's labels and results are declared in one pass and its operands read in a second.

use std::fmt;

use ferrosol_source::{FileId, Span};
use rustc_hash::FxHashMap;

use super::mnemonic::{ATTRIBUTES, parse_data, parse_op};
use super::print::is_word_character;
use crate::{
    Block, Edge, FuncId, Function, Inst, Module, Object, Op, Origin, Program, Terminator, U256,
    Value, Values,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    pub span: Span,
    pub message: String,
}

type Result<T> = std::result::Result<T, ParseError>;
type Names<'a, Id> = FxHashMap<&'a str, Id>;

/// The result is well formed as far as names go; [`crate::verify`] checks the rest.
pub fn parse_module(text: &str) -> Result<Module> {
    parse_program(text).map(|program| Module {
        functions: program.functions,
    })
}

pub fn parse_program(text: &str) -> Result<Program> {
    parse_source(text, None)
}

/// With a file, all that is read has the span of its line.
pub fn parse_source(text: &str, file: Option<FileId>) -> Result<Program> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').zip(1..).map(|(line, number)| {
        end += line.len();
        let rest = line.trim();
        let start = end - line.trim_start().len();
        Line {
            rest,
            number,
            span: file.map_or(Span::NONE, |file| {
                Span::new(file, start as u32, (start + rest.len()) as u32)
            }),
        }
    });
    let lines: Vec<Line> = lines.filter(|line| !line.is_over()).collect();
    let mut functions = Names::default();
    for mut line in lines.iter().copied() {
        if line.eat_word("fn") && line.eat("@") {
            let name = line.word()?;
            let id = FuncId::new(functions.len());
            line.define(&mut functions, name, id)?;
        }
    }

    let mut program = Program::default();
    let mut rest = &lines[..];
    while let Some((&(mut line), after)) = rest.split_first() {
        rest = after;
        match line.word()? {
            "fn" => {
                let end = rest.iter().position(|line| line.rest.starts_with('}'));
                let end = end.ok_or_else(|| line.error("the function has no closing `}`"))?;
                program
                    .functions
                    .push(FunctionParser::parse(&mut line, &rest[..end], &functions)?);
                rest = &rest[end + 1..];
            }
            "object" => {
                _ = program
                    .objects
                    .push(line.numbered(program.objects.len())?.object(&functions)?)
            }
            "blob" => {
                _ = program
                    .blobs
                    .push(line.numbered(program.blobs.len())?.bytes()?)
            }
            "symbol" => {
                _ = program
                    .symbols
                    .push(line.numbered(program.symbols.len())?.string()?)
            }
            other => {
                return Err(line.error(format!(
                    "expected `fn`, `object`, `blob` or `symbol`, found `{other}`"
                )));
            }
        }
        line.finish()?;
    }
    Ok(program)
}

/// What is left of a line. It never starts with white space.
#[derive(Clone, Copy)]
struct Line<'a> {
    rest: &'a str,
    number: usize,
    span: Span,
}

impl<'a> Line<'a> {
    fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError {
            line: self.number,
            span: self.span,
            message: message.into(),
        }
    }

    fn expected(&self, what: &str) -> ParseError {
        self.error(format!("expected {what}, found `{}`", self.rest))
    }

    fn is_over(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    fn finish(&self) -> Result<()> {
        if self.is_over() {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest
            .strip_prefix(symbol)
            .map(|rest| self.rest = rest.trim_start())
            .is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    fn peek_word(&self) -> &'a str {
        &self.rest[..self
            .rest
            .find(|character| !is_word_character(character))
            .unwrap_or(self.rest.len())]
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    /// The next word, as `read` understands it.
    fn word_as<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let word = self.peek_word();
        let meaning = Some(word)
            .filter(|word| !word.is_empty())
            .and_then(read)
            .ok_or_else(|| self.expected(what))?;
        self.eat(word);
        Ok(meaning)
    }

    fn word(&mut self) -> Result<&'a str> {
        self.word_as("a name", Some)
    }

    fn constant(&mut self) -> Result<U256> {
        let negative = self.eat("-");
        let word: U256 = self.word_as("a number", |word| word.parse().ok())?;
        Ok(if negative { word.wrapping_neg() } else { word })
    }

    fn bytes(&mut self) -> Result<Box<[u8]>> {
        self.word_as("hexadecimal bytes", |word| const_hex::decode(word).ok())
            .map(Vec::into_boxed_slice)
    }

    fn string(&mut self) -> Result<String> {
        let quoted = self
            .rest
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'));
        let read = quoted.and_then(|(escaped, rest)| Some((unescape(escaped)?, rest)));
        let (string, rest) = read.ok_or_else(|| self.expected("a string"))?;
        self.rest = rest.trim_start();
        Ok(string)
    }

    fn numbered(&mut self, next: usize) -> Result<&mut Self> {
        self.word_as(&format!("the number {next}"), |word| {
            (word.parse() == Ok(next)).then_some(())
        })?;
        Ok(self)
    }

    fn callee(&mut self, functions: &Names<FuncId>) -> Result<FuncId> {
        self.expect("@")?;
        self.word_as("a function that is defined", |name| {
            functions.get(name).copied()
        })
    }

    fn object(&mut self, functions: &Names<FuncId>) -> Result<Object> {
        let name = self.string()?;
        let entry = self.callee(functions)?;
        let is_creation = self.eat_word("creation");
        let heap_base = self
            .eat_word("heap")
            .then(|| self.word_as("an address", |word| word.parse().ok()));
        let mut object = Object {
            name,
            entry,
            is_creation,
            heap_base: heap_base.transpose()?,
            pinned: Vec::new(),
        };
        while !self.is_over() {
            object
                .pinned
                .push(self.word_as("an object or a blob", parse_data)?);
        }
        Ok(object)
    }

    /// Items with commas between them, up to a closing parenthesis or the end of the line.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut more = !self.is_over() && !self.rest.starts_with(')');
        while more {
            items.push(item(self)?);
            more = self.eat(",");
        }
        Ok(items)
    }

    /// A list in parentheses, which may be left out if it is empty.
    fn enclosed<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }

    /// Reads on if the line starts with `prefix` and then `symbol`.
    fn prefixed<T>(
        &mut self,
        symbol: &str,
        prefix: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        let mut ahead = *self;
        let found = prefix(&mut ahead).ok().filter(|_| ahead.eat(symbol))?;
        *self = ahead;
        Some(found)
    }

    fn define<Id>(&self, names: &mut Names<'a, Id>, name: &'a str, id: Id) -> Result<()> {
        names.insert(name, id).map_or(Ok(()), |_| {
            Err(self.error(format!("`{name}` is defined twice")))
        })
    }
}

fn unescape(escaped: &str) -> Option<String> {
    let mut pieces = escaped.split('%');
    let mut bytes: Vec<u8> = pieces.next()?.into();
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// What the operands on a line belong to.
enum Owner {
    Inst(Inst),
    Terminator(Block),
}

struct FunctionParser<'a> {
    function: Function,
    values: Names<'a, Value>,
    blocks: Names<'a, Block>,
}

impl<'a> FunctionParser<'a> {
    fn parse(
        header: &mut Line<'a>,
        body: &[Line<'a>],
        functions: &Names<FuncId>,
    ) -> Result<Function> {
        header.expect("@")?;
        let name = header.word()?;
        let parameters = header.enclosed(Line::word)?;
        let result_count = if header.eat("->") {
            header.word_as("a count", |word| word.parse().ok())?
        } else {
            0
        };
        let function = Function::new(name, header.span, 0, result_count);
        let mut parser = FunctionParser {
            function,
            values: Names::default(),
            blocks: Names::default(),
        };
        parser.add_parameters(header, Block::ENTRY, &parameters)?;
        while !header.eat("{") {
            let (_, set) = header.word_as("`{`", |word| {
                ATTRIBUTES.iter().find(|attribute| attribute.0 == word)
            })?;
            set(&mut parser.function.attributes);
        }

        for (mut line, owner) in parser.declare(body, functions)? {
            match owner {
                Owner::Inst(inst) if matches!(parser.function.insts[inst].op, Op::Call(_)) => {
                    parser.function.insts[inst].args =
                        line.enclosed(|line| parser.operand(line))?.into();
                }
                Owner::Inst(inst) => {
                    parser.function.insts[inst].args = parser.operands(&mut line)?
                }
                Owner::Terminator(block) => {
                    parser.function.blocks[block].terminator = parser.terminator(&mut line)?
                }
            }
            line.finish()?;
        }
        Ok(parser.function)
    }

    /// Makes the blocks and instructions, and gives the part of each line that is left to read.
    fn declare(
        &mut self,
        body: &[Line<'a>],
        functions: &Names<FuncId>,
    ) -> Result<Vec<(Line<'a>, Owner)>> {
        let mut unread = Vec::new();
        let mut current = Some(Block::ENTRY);
        for mut line in body.iter().copied() {
            if let Some((label, parameters)) =
                line.prefixed(":", |line| Ok((line.word()?, line.enclosed(Line::word)?)))
            {
                let block = if unread.is_empty() && self.blocks.is_empty() {
                    Block::ENTRY
                } else {
                    self.function.add_block(0)
                };
                line.define(&mut self.blocks, label, block)?;
                self.add_parameters(&line, block, &parameters)?;
                current = Some(block);
                line.finish()?;
                continue;
            }
            let block = current.ok_or_else(|| line.expected("a label after the terminator"))?;
            let origin = Origin {
                span: line.span,
                ..Origin::NONE
            };
            self.function.blocks[block].origin = origin;
            if matches!(
                line.peek_word(),
                "jump" | "branch" | "switch" | "ret" | "unreachable"
            ) {
                unread.push((line, Owner::Terminator(block)));
                current = None;
                continue;
            }
            let results = line
                .prefixed("=", |line| line.list(Line::word))
                .unwrap_or_default();
            let op = match line.rest.starts_with('@') {
                true => Op::Call(line.callee(functions)?),
                false => line.word_as("an operation", parse_op)?,
            };
            let inst = self
                .function
                .add_inst(op, Values::new(), results.len(), origin);
            self.function.blocks[block].insts.push(inst);
            for (name, value) in results
                .into_iter()
                .zip(self.function.insts[inst].results.iter())
            {
                line.define(&mut self.values, name, value)?;
            }
            unread.push((line, Owner::Inst(inst)));
        }
        Ok(unread)
    }

    fn add_parameters(&mut self, line: &Line<'a>, block: Block, names: &[&'a str]) -> Result<()> {
        names.iter().try_for_each(|name| {
            line.define(&mut self.values, name, self.function.add_parameter(block))
        })
    }

    fn operand(&mut self, line: &mut Line) -> Result<Value> {
        if line
            .rest
            .starts_with(|first: char| first == '-' || first.is_ascii_digit())
        {
            return Ok(self.function.constant(line.constant()?));
        }
        line.word_as("a value that is defined", |name| {
            self.values.get(name).copied()
        })
    }

    fn operands(&mut self, line: &mut Line) -> Result<Values> {
        line.list(|line| self.operand(line)).map(Values::from)
    }

    /// An edge after `separator`.
    fn edge(&mut self, line: &mut Line, separator: &str) -> Result<Edge> {
        line.expect(separator)?;
        let target = line.word_as("a block that is defined", |name| {
            self.blocks.get(name).copied()
        })?;
        Ok(Edge::new(
            target,
            &line.enclosed(|line| self.operand(line))?,
        ))
    }

    fn terminator(&mut self, line: &mut Line) -> Result<Terminator> {
        Ok(match line.word()? {
            "jump" => Terminator::Jump(self.edge(line, "")?),
            "branch" => {
                let condition = self.operand(line)?;
                Terminator::Branch {
                    condition,
                    edges: [self.edge(line, ",")?, self.edge(line, ",")?],
                }
            }
            "switch" => {
                let value = self.operand(line)?;
                let mut cases = Vec::new();
                let mut edges = Vec::new();
                while edges.len() == cases.len() {
                    line.expect(",")?;
                    if !line.eat_word("default") {
                        cases.push(line.constant()?);
                    }
                    edges.push(self.edge(line, ":")?);
                }
                Terminator::Switch {
                    value,
                    cases,
                    edges,
                }
            }
            "ret" => Terminator::Return(self.operands(line)?),
            _ => Terminator::Unreachable,
        })
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}
