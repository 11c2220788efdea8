//! Builds the code of the tests from text, so that they need no compiler.

use ferrosol_target::{Opcode, U256};

/// Assembles statements that are separated by semicolons.
///
/// A statement is an expression in Yul's syntax, or `name:`, which is a label. Beside the opcodes
/// there are `dup1` and `swap1`, and `top`, which stands for an operand that is on the stack
/// already. `x`, `y` and `z` are the first three words of the arguments.
pub(crate) fn assemble(text: &str) -> Vec<u8> {
    let mut assembler = Assembler::default();
    for statement in text
        .split(';')
        .map(str::trim)
        .filter(|text| !text.is_empty())
    {
        match statement.strip_suffix(':') {
            Some(label) => {
                assembler.labels.push((label, assembler.code.len()));
                assembler.code.push(Opcode::JumpDest as u8);
            }
            None => assembler.expression(statement),
        }
    }
    for (name, place) in assembler.references {
        let label = assembler.labels.iter().find(|label| label.0 == name);
        let offset = label.unwrap_or_else(|| panic!("no label `{name}`")).1;
        assembler.code[place..place + 2].copy_from_slice(&(offset as u16).to_be_bytes());
    }
    assembler.code
}

/// Creation code that runs `prologue` with the runtime code in memory, and then returns that.
pub(crate) fn creation_code(prologue: &str, runtime: &[u8]) -> Vec<u8> {
    let size = runtime.len();
    let text = format!("codecopy(0, add(end, 1), {size}); {prologue}; return(0, {size}); end:");
    [assemble(&text), runtime.to_vec()].concat()
}

const PUSH2: u8 = 0x61;
const PUSH32: u8 = 0x7f;
const DUP1: u8 = 0x80;
const SWAP1: u8 = 0x90;

#[derive(Default)]
struct Assembler<'a> {
    code: Vec<u8>,
    labels: Vec<(&'a str, usize)>,
    references: Vec<(&'a str, usize)>,
}

impl<'a> Assembler<'a> {
    fn expression(&mut self, text: &'a str) {
        let Some((name, rest)) = text.split_once('(') else {
            return self.atom(text);
        };
        let mut depth = 0;
        let operands = rest[..rest.len() - 1].split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        let operands: Vec<&str> = operands.map(str::trim).collect();
        for operand in operands.into_iter().rev() {
            self.expression(operand);
        }
        let opcode = Opcode::from_name(name).unwrap_or_else(|| panic!("no opcode `{name}`"));
        self.code.push(opcode as u8);
    }

    fn atom(&mut self, text: &'a str) {
        match (text, text.parse::<U256>()) {
            ("" | "top", _) => {}
            ("x", _) => self.expression("calldataload(4)"),
            ("y", _) => self.expression("calldataload(36)"),
            ("z", _) => self.expression("calldataload(68)"),
            ("dup1", _) => self.code.push(DUP1),
            ("swap1", _) => self.code.push(SWAP1),
            (_, Ok(word)) => {
                self.code.push(PUSH32);
                self.code.extend(word.to_be_bytes::<32>());
            }
            (label, Err(_)) => {
                self.references.push((label, self.code.len() + 1));
                self.code.extend([PUSH2, 0, 0]);
            }
        }
    }
}
