//! Parses the text form, line by line.
//!
//! A name may be used before the line that defines it. So one pass over a function declares its
//! labels and results, and a second pass reads its operands.

use ferrosol_source::FileId;

use super::cursor::{LineCursor, NameTable, Result, split_lines};
use super::mnemonic::{parse_attribute, parse_data, parse_op};
use crate::{
    Block, Edge, FuncId, Function, Inst, Module, Object, Op, Origin, Program, Terminator, Value,
    Values,
};

/// Parses the functions of a text. Every name is resolved; [`crate::verify()`] checks the rest.
pub fn parse_module(text: &str) -> Result<Module> {
    let program = parse_program(text)?;
    Ok(Module {
        functions: program.functions,
    })
}

/// Parses functions together with objects, blobs and symbols. The code gets no spans.
pub fn parse_program(text: &str) -> Result<Program> {
    parse_source(text, None)
}

/// Parses a program. If the text has a file, all that is read gets the span of its line.
pub fn parse_source(text: &str, file: Option<FileId>) -> Result<Program> {
    let lines = split_lines(text, file);
    let functions = declare_functions(&lines)?;

    let mut program = Program::default();
    let mut rest = &lines[..];
    while let Some((&(mut line), after)) = rest.split_first() {
        rest = after;
        match line.word()? {
            "fn" => {
                let Some(end) = rest.iter().position(|line| line.rest.starts_with('}')) else {
                    return Err(line.error("the function has no closing `}`"));
                };
                let function = FunctionParser::parse(&mut line, &rest[..end], &functions)?;
                program.functions.push(function);
                rest = &rest[end + 1..];
            }
            "object" => {
                line.expect_index(program.objects.len())?;
                program.objects.push(parse_object(&mut line, &functions)?);
            }
            "blob" => {
                line.expect_index(program.blobs.len())?;
                program.blobs.push(line.bytes()?);
            }
            "symbol" => {
                line.expect_index(program.symbols.len())?;
                program.symbols.push(line.string()?);
            }
            other => {
                let message =
                    format!("expected `fn`, `object`, `blob` or `symbol`, found `{other}`");
                return Err(line.error(message));
            }
        }
        line.finish()?;
    }
    Ok(program)
}

/// Numbers the functions in the order of their definitions.
fn declare_functions<'a>(lines: &[LineCursor<'a>]) -> Result<NameTable<'a, FuncId>> {
    let mut functions = NameTable::default();
    for mut line in lines.iter().copied() {
        if line.eat_word("fn") && line.eat("@") {
            let name = line.word()?;
            let id = FuncId::new(functions.len());
            line.define(&mut functions, name, id)?;
        }
    }
    Ok(functions)
}

/// Parses the rest of a line such as `object 0 "C" @init creation heap 128 object1`.
fn parse_object(line: &mut LineCursor, functions: &NameTable<FuncId>) -> Result<Object> {
    let name = line.string()?;
    let entry = line.callee(functions)?;
    let is_creation = line.eat_word("creation");
    let mut heap_base = None;
    if line.eat_word("heap") {
        heap_base = Some(line.word_as("an address", |word| word.parse().ok())?);
    }
    let mut pinned = Vec::new();
    while !line.is_at_end() {
        pinned.push(line.word_as("an object or a blob", parse_data)?);
    }
    Ok(Object {
        name,
        entry,
        is_creation,
        heap_base,
        pinned,
    })
}

/// What the operands on a line belong to.
enum OperandOwner {
    Inst(Inst),
    Terminator(Block),
}

/// One function while it is parsed, with the names that it has defined.
struct FunctionParser<'a> {
    function: Function,
    values: NameTable<'a, Value>,
    blocks: NameTable<'a, Block>,
}

impl<'a> FunctionParser<'a> {
    fn parse(
        header: &mut LineCursor<'a>,
        body: &[LineCursor<'a>],
        functions: &NameTable<FuncId>,
    ) -> Result<Function> {
        header.expect("@")?;
        let name = header.word()?;
        let parameters = header.parenthesized_list(LineCursor::word)?;
        let result_count = if header.eat("->") {
            header.word_as("a count", |word| word.parse().ok())?
        } else {
            0
        };
        let function = Function::new(name, header.span, 0, result_count);
        let mut parser = FunctionParser {
            function,
            values: NameTable::default(),
            blocks: NameTable::default(),
        };
        parser.add_parameters(header, Block::ENTRY, &parameters)?;
        while !header.eat("{") {
            let set_attribute = header.word_as("`{`", parse_attribute)?;
            set_attribute(&mut parser.function.attributes);
        }

        for (mut line, owner) in parser.declare(body, functions)? {
            parser.parse_operands(&mut line, owner)?;
            line.finish()?;
        }
        Ok(parser.function)
    }

    /// The second pass over one line.
    fn parse_operands(&mut self, line: &mut LineCursor, owner: OperandOwner) -> Result<()> {
        match owner {
            OperandOwner::Inst(inst) => {
                let args = match self.function.insts[inst].op {
                    Op::Call(_) => line.parenthesized_list(|line| self.operand(line))?.into(),
                    _ => self.operands(line)?,
                };
                self.function.insts[inst].args = args;
            }
            OperandOwner::Terminator(block) => {
                self.function.blocks[block].terminator = self.terminator(line)?
            }
        }
        Ok(())
    }

    /// The first pass. It makes the blocks and instructions, and returns the part of each line that
    /// is left to read.
    fn declare(
        &mut self,
        body: &[LineCursor<'a>],
        functions: &NameTable<FuncId>,
    ) -> Result<Vec<(LineCursor<'a>, OperandOwner)>> {
        let mut unread = Vec::new();
        let mut current = Some(Block::ENTRY);
        for mut line in body.iter().copied() {
            if let Some((label, parameters)) = line.try_prefix(":", |line| {
                Ok((line.word()?, line.parenthesized_list(LineCursor::word)?))
            }) {
                // A label on the first line names the entry block.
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
                unread.push((line, OperandOwner::Terminator(block)));
                current = None;
                continue;
            }
            let inst = self.declare_inst(&mut line, origin, functions)?;
            self.function.blocks[block].insts.push(inst);
            unread.push((line, OperandOwner::Inst(inst)));
        }
        Ok(unread)
    }

    /// Reads the results and the operation of an instruction, and makes it without operands.
    fn declare_inst(
        &mut self,
        line: &mut LineCursor<'a>,
        origin: Origin,
        functions: &NameTable<FuncId>,
    ) -> Result<Inst> {
        let names = line
            .try_prefix("=", |line| line.list(LineCursor::word))
            .unwrap_or_default();
        let op = if line.rest.starts_with('@') {
            Op::Call(line.callee(functions)?)
        } else {
            line.word_as("an operation", parse_op)?
        };
        let inst = self
            .function
            .add_inst(op, Values::new(), names.len(), origin);
        let results = self.function.insts[inst].results;
        for (name, result) in names.into_iter().zip(results.iter()) {
            line.define(&mut self.values, name, result)?;
        }
        Ok(inst)
    }

    fn add_parameters(
        &mut self,
        line: &LineCursor<'a>,
        block: Block,
        names: &[&'a str],
    ) -> Result<()> {
        for name in names {
            let parameter = self.function.add_parameter(block);
            line.define(&mut self.values, name, parameter)?;
        }
        Ok(())
    }

    fn operand(&mut self, line: &mut LineCursor) -> Result<Value> {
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

    fn operands(&mut self, line: &mut LineCursor) -> Result<Values> {
        line.list(|line| self.operand(line)).map(Values::from)
    }

    /// Reads `separator` and then an edge.
    fn edge(&mut self, line: &mut LineCursor, separator: &str) -> Result<Edge> {
        line.expect(separator)?;
        let target = line.word_as("a block that is defined", |name| {
            self.blocks.get(name).copied()
        })?;
        Ok(Edge::new(
            target,
            &line.parenthesized_list(|line| self.operand(line))?,
        ))
    }

    fn terminator(&mut self, line: &mut LineCursor) -> Result<Terminator> {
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
                // The default is the only edge without a case, and comes last.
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
