//! Generates Yul: whole objects, and the assembly blocks of Solidity programs.
//!
//! All code terminates, since loops have few iterations and recursion has a depth that counts down.
//! Nothing depends on gas, on the code's own bytes, or on memory that the code has not written.
//!
//! For a statement, `depth` is the number of blocks that may still be nested. For an expression, it
//! is the same for calls.

use fastrand::Rng;
use ferrosol_target::word::eval;
use ferrosol_target::{Opcode, U256};

use super::Dialect;
use super::text::{StatementKind, Writer};

/// How many bytes of memory the generated code may touch, from its base on.
pub(super) const MEMORY_SIZE: usize = 0x120;
/// An account that answers any call.
const STAND_IN: &str = "0xb1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1";

/// The creation code of every object, and the start of its runtime object.
const OBJECT_START: &str = "object \"C\" {
code {
datacopy(0, dataoffset(\"runtime\"), datasize(\"runtime\"))
setimmutable(0, \"seed\", caller())
return(0, datasize(\"runtime\"))
}
object \"runtime\" {
code {";

/// The name of a function, and how many parameters and results it has.
#[derive(Clone)]
struct Signature {
    name: String,
    /// Not counting the base of memory and the recursion depth, which come first.
    parameters: usize,
    results: usize,
}

/// Writes the body of one function, or code outside any function.
pub(super) struct YulGenerator<'a> {
    out: &'a mut Writer,
    dialect: Dialect,
    /// The variables in scope that expressions may use.
    pub readable: Vec<String>,
    /// The variables in scope that statements may assign.
    pub writable: Vec<String>,
    /// A variable that holds the start of the memory that may be used. Without it, that is zero.
    pub base: Option<String>,
    /// How many more calls this code may make.
    pub calls_left: usize,
    functions: Vec<Signature>,
    in_loop: bool,
    in_function: bool,
}

/// Generates an object `C`, whose runtime code ends by returning all of its memory.
pub(super) fn object(rng: Rng, dialect: Dialect) -> String {
    let mut out = Writer::new(rng);
    YulGenerator::new(&mut out, dialect).object();
    out.text
}

impl<'a> YulGenerator<'a> {
    pub(super) fn new(out: &'a mut Writer, dialect: Dialect) -> YulGenerator<'a> {
        YulGenerator {
            out,
            dialect,
            readable: Vec::new(),
            writable: Vec::new(),
            base: None,
            calls_left: 0,
            functions: Vec::new(),
            in_loop: false,
            in_function: false,
        }
    }

    fn object(&mut self) {
        self.out.line(OBJECT_START);
        if self.out.one_in(3) {
            self.out.line("let base := memoryguard(0x80)");
            self.base = Some("base".to_owned());
        }
        let base = self.base_address().to_owned();
        self.out.line(format!(
            "datacopy({base}, dataoffset(\"table\"), datasize(\"table\"))"
        ));
        for _ in 0..self.out.below(6) {
            self.function();
        }

        // The code calls itself only without calldata, and then makes no further calls.
        self.out.line("if iszero(calldatasize()) {");
        self.block(1);
        self.out.line(format!("return({base}, 0x40)\n}}"));

        self.out.line("let seed := loadimmutable(\"seed\")");
        self.readable.push("seed".to_owned());
        self.calls_left = 8;
        self.statements(3, 12);
        self.mix_variables_into_memory();
        self.out.line(format!("return({base}, {MEMORY_SIZE})\n}}"));
        self.out.line("data \"table\" hex\"0102030405\"\n}\n}");
    }

    fn base_address(&self) -> &str {
        self.base.as_deref().unwrap_or("0")
    }

    /// Up to `max_count` fresh names. In a wide program there may be many more.
    fn fresh_names(&mut self, prefix: &str, mut max_count: usize) -> Vec<String> {
        if self.dialect.is_wide && self.out.one_in(3) {
            max_count *= 6;
        }
        let count = self.out.below(max_count + 1);
        (0..count).map(|_| self.out.fresh_name(prefix)).collect()
    }

    /// Writes a function that later code may call. It may call itself.
    pub(super) fn function(&mut self) {
        let name = self.out.fresh_name("y");
        let parameters = self.fresh_names("a", 3);
        let results = self.fresh_names("r", 2);
        let base = self.out.fresh_name("base");
        let depth = self.out.fresh_name("depth");

        let all_parameters = [&[base.clone(), depth.clone()], &parameters[..]].concat();
        let mut header = format!("function {name}({})", all_parameters.join(", "));
        if !results.is_empty() {
            header += &format!(" -> {}", results.join(", "));
        }
        self.out.line(header + " {");

        let signature = Signature {
            name,
            parameters: parameters.len(),
            results: results.len(),
        };
        let variables = [parameters, results].concat();
        let mut body = YulGenerator {
            out: self.out,
            dialect: self.dialect,
            readable: variables.clone(),
            writable: variables,
            base: self.base.is_some().then_some(base),
            calls_left: 2,
            functions: self.functions.clone(),
            in_loop: false,
            in_function: true,
        };
        body.statements(2, 4);
        if body.out.one_in(3) {
            body.recursive_call(&signature, &depth);
        }
        self.out.line("}");
        self.functions.push(signature);
    }

    fn recursive_call(&mut self, function: &Signature, depth_variable: &str) {
        self.out.line(format!("if {depth_variable} {{"));
        self.scoped(|this| {
            this.call_statement(function, &format!("sub({depth_variable}, 1)"));
            this.statements(0, 2);
        });
        self.out.line("}");
    }

    /// Makes the value of every variable observable.
    fn mix_variables_into_memory(&mut self) {
        for name in self.readable.clone() {
            let address = self.address();
            self.out.line(format!(
                "mstore({address}, add(mul(mload({address}), 3), {name}))"
            ));
        }
    }

    pub(super) fn statements(&mut self, depth: usize, max_count: usize) {
        for _ in 0..=self.out.below(max_count) {
            self.statement(depth);
        }
    }

    /// Runs `write`, and then forgets the variables that it has declared.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let readable = self.readable.len();
        let writable = self.writable.len();
        write(self);
        self.readable.truncate(readable);
        self.writable.truncate(writable);
    }

    /// The statements of a block, without its braces.
    fn block(&mut self, depth: usize) {
        self.scoped(|this| this.statements(depth, 3));
    }

    fn declare(&mut self, names: Vec<String>, value: &str) {
        self.out
            .line(format!("let {} := {value}", names.join(", ")));
        self.readable.extend(names.clone());
        self.writable.extend(names);
    }

    fn statement(&mut self, depth: usize) {
        // Each of these factors is 0 where it rules out a kind of statement, and else 1.
        let max_variables = if self.dialect.is_wide { 40 } else { 8 };
        let has_room = usize::from(self.readable.len() < max_variables);
        let may_assign = usize::from(!self.writable.is_empty());
        let may_nest = usize::from(depth > 0);
        let may_call = usize::from(self.calls_left > 0);
        let has_callee = usize::from(!self.functions.is_empty());

        let kinds: [StatementKind<Self>; _] = [
            (8 * has_room, |this, _| this.declarations()),
            (8 * may_assign, |this, _| this.assignment()),
            (16, |this, _| this.side_effect()),
            (4 * may_nest, Self::if_statement),
            (2 * may_nest, Self::switch),
            (3 * may_nest * has_room, Self::for_loop),
            (2, |this, _| this.early_exit()),
            (5 * may_call * has_callee, |this, _| this.random_call()),
            (2 * may_call, |this, _| this.external_call()),
        ];
        let write = self.out.weighted(&kinds);
        write(self, depth);
    }

    fn declarations(&mut self) {
        let extra = if self.dialect.is_wide {
            self.out.below(6)
        } else {
            0
        };
        for _ in 0..1 + extra {
            let name = self.out.fresh_name("v");
            let value = self.expression(3);
            self.declare(vec![name], &value);
        }
    }

    fn assignment(&mut self) {
        let name = self.out.pick(&self.writable);
        let value = self.expression(3);
        self.out.line(format!("{name} := {value}"));
    }

    fn if_statement(&mut self, depth: usize) {
        let condition = self.condition();
        self.out.line(format!("if {condition} {{"));
        self.block(depth - 1);
        self.out.line("}");
    }

    fn switch(&mut self, depth: usize) {
        let value = self.expression(2);
        let count = self.out.pick(&[1, 2, 2, 3, 9]);
        self.out.line(format!("switch mod({value}, {})", count + 1));
        let mut cases: Vec<String> = (0..count).map(|case| format!("case {case}")).collect();
        if self.out.one_in(2) {
            cases.push("default".to_owned());
        }
        for case in cases {
            self.out.line(format!("{case} {{"));
            self.block(if count > 3 { 0 } else { depth - 1 });
            self.out.line("}");
        }
    }

    /// A loop of up to three iterations, which counts down or up.
    fn for_loop(&mut self, depth: usize) {
        let counter = self.out.fresh_name("i");
        let step = self.out.pick(&[1, 1, 32]);
        let count = if self.out.one_in(2) {
            self.out.below(4).to_string()
        } else {
            format!("and({}, 3)", self.variable_or_input())
        };
        let header = if self.out.one_in(3) {
            format!(
                "for {{ let {counter} := {count} }} {counter} \
                 {{ {counter} := sub({counter}, 1) }} {{"
            )
        } else {
            format!(
                "for {{ let {counter} := 0 }} lt({counter}, mul({count}, {step})) \
                 {{ {counter} := add({counter}, {step}) }} {{"
            )
        };
        self.out.line(header);

        let was_in_loop = std::mem::replace(&mut self.in_loop, true);
        self.scoped(|this| {
            this.readable.push(counter);
            this.statements(depth - 1, 4);
        });
        self.in_loop = was_in_loop;
        self.out.line("}");
    }

    /// A statement that sometimes leaves a loop or a function, or more rarely ends the call.
    fn early_exit(&mut self) {
        let range = self.range();
        let returning = format!("return({range})");
        let reverting = format!("revert({range})");
        let exit = self.out.weighted(&[
            (6 * usize::from(self.in_loop), "break"),
            (6 * usize::from(self.in_loop), "continue"),
            (5 * usize::from(self.in_function), "leave"),
            (3, &returning),
            (1, "stop()"),
            (1, &reverting),
        ]);
        let value = self.expression(2);
        let ends_call = exit.contains('(');
        let modulus = if ends_call { 6 } else { 3 };
        self.out
            .line(format!("if eq(mod({value}, {modulus}), 2) {{ {exit} }}"));
    }

    fn call(&mut self, function: &Signature, recursion_depth: &str) -> String {
        let mut arguments = format!("{}, {recursion_depth}", self.base_address());
        for _ in 0..function.parameters {
            arguments += &format!(", {}", self.expression(1));
        }
        format!("{}({arguments})", function.name)
    }

    /// Calls a function, and keeps its results in new variables.
    fn call_statement(&mut self, function: &Signature, recursion_depth: &str) {
        let call = self.call(function, recursion_depth);
        if function.results == 0 {
            return self.out.line(call);
        }
        let names = (0..function.results)
            .map(|_| self.out.fresh_name("v"))
            .collect();
        self.declare(names, &call);
    }

    fn random_call(&mut self) {
        let function = self.out.pick(&self.functions);
        let recursion_depth = self.out.below(3);
        self.calls_left -= 1;
        self.call_statement(&function, &recursion_depth.to_string());
    }

    fn external_call(&mut self) {
        self.calls_left -= 1;
        let input = self.range();
        let output = self.range();
        let address = self.address();
        let call = match self.out.below(4) {
            0 => format!("staticcall(gas(), {STAND_IN}, {input}, {output})"),
            1 => format!("call(gas(), {STAND_IN}, 0, {input}, {output})"),
            2 => format!("delegatecall(gas(), address(), 0, 0, {output})"),
            _ => format!("call(gas(), address(), 0, 0, 0, {output})"),
        };
        self.out.line(format!(
            "if {call} {{ returndatacopy({address}, 0, and(returndatasize(), 0x60)) }}"
        ));
    }

    /// A built-in that has no result.
    fn side_effect(&mut self) {
        use Opcode::{CallDataCopy, Log1, MCopy, MStore, MStore8, Pop, SStore, TStore};
        let has_cancun = usize::from(self.dialect.evm_version.has(MCopy));
        let address = self.address();
        let source = self.address();
        let value = self.expression(2);
        let slot = self.slot();
        let length = self.length();
        let opcode = self.out.weighted(&[
            (8, MStore),
            (1, MStore8),
            (7, SStore),
            (2 * has_cancun, TStore),
            (has_cancun, MCopy),
            (1, CallDataCopy),
            (2, Log1),
            (1, Pop),
        ]);
        let operands = match opcode {
            MStore | MStore8 => format!("{address}, {value}"),
            SStore | TStore => format!("{slot}, {value}"),
            MCopy => format!("{address}, {source}, {length}"),
            CallDataCopy => format!("{address}, {}, {length}", self.out.below(100)),
            Log1 => format!("{address}, {length}, {value}"),
            _ => value,
        };
        self.out.line(format!("{}({operands})", opcode.name()));
    }

    /// An address at most `0x80` past the base. With any length, it stays within [`MEMORY_SIZE`].
    fn address(&mut self) -> String {
        let offset = match self.out.below(8) {
            0 => self.out.below(0x80).to_string(),
            1 | 2 => {
                let value = self.variable_or_input();
                format!("and({value}, {})", self.out.pick(&["0x60", "0x7f"]))
            }
            _ => (32 * self.out.below(5)).to_string(),
        };
        match &self.base {
            Some(base) => format!("add({base}, {offset})"),
            None => offset,
        }
    }

    fn length(&mut self) -> String {
        if self.out.one_in(4) {
            format!("and({}, 0x7f)", self.variable_or_input())
        } else {
            self.out.pick(&[0, 1, 31, 32, 32, 64, 96]).to_string()
        }
    }

    /// An address and a length, as two operands.
    fn range(&mut self) -> String {
        format!("{}, {}", self.address(), self.length())
    }

    /// One of only three storage slots, so that accesses often alias.
    fn slot(&mut self) -> String {
        if self.out.one_in(4) {
            format!("mod({}, 3)", self.variable_or_input())
        } else {
            self.out.below(3).to_string()
        }
    }

    fn condition(&mut self) -> String {
        if self.out.one_in(3) {
            return self.expression(2);
        }
        let comparison = self.out.pick(&["lt", "lt", "gt", "slt", "sgt", "eq"]);
        let left = self.expression(1);
        let right = self.expression(0);
        format!("{comparison}({left}, {right})")
    }

    fn variable_or_input(&mut self) -> String {
        if self.readable.is_empty() || self.out.one_in(5) {
            return format!("calldataload({})", 32 * self.out.below(6));
        }
        // The latest variables are the likeliest, so that values feed one another.
        let first = self.out.below(self.readable.len());
        let second = self.out.below(self.readable.len());
        self.readable[first.max(second)].clone()
    }

    fn expression(&mut self, depth: usize) -> String {
        use Opcode::{Add, And, IsZero, Mul, Or, Shl, Shr, Sub, Xor};
        let has_one_result = |function: &&Signature| function.results == 1;
        match self.out.below(if depth == 0 { 5 } else { 20 }) {
            0..=2 => self.variable_or_input(),
            3 | 4 => format!("{:#x}", self.out.interesting_word()),
            5 | 6 => format!("mload({})", self.address()),
            7 | 8 => format!("sload({})", self.slot()),
            9 => self.hash_or_environment(),
            10 if self.calls_left > 0
                && let Some(function) = self.functions.iter().rfind(has_one_result).cloned() =>
            {
                self.calls_left -= 1;
                self.call(&function, "1")
            }
            10..=15 => {
                let common = [Add, Add, Sub, Sub, Mul, And, And, Or, Xor, Shl, Shr, IsZero];
                self.arithmetic(&common, depth)
            }
            _ => self.arithmetic(&arithmetic_opcodes(), depth),
        }
    }

    fn hash_or_environment(&mut self) -> String {
        use Opcode::{Address, CallDataSize, CallValue, Caller, Origin, TLoad, Timestamp};
        match self.out.below(4) {
            0 => format!("keccak256({})", self.range()),
            1 if self.dialect.evm_version.has(TLoad) => format!("tload({})", self.slot()),
            _ => {
                let opcodes = [Caller, CallValue, CallDataSize, Address, Timestamp, Origin];
                format!("{}()", self.out.pick(&opcodes).name())
            }
        }
    }

    /// Applies one of the opcodes. `div` stands in for one that this version of the EVM lacks.
    fn arithmetic(&mut self, opcodes: &[Opcode], depth: usize) -> String {
        use Opcode::{Byte, Div, Sar, Shl, Shr, SignExtend};
        let mut opcode = self.out.pick(opcodes);
        if !self.dialect.evm_version.has(opcode) {
            opcode = Div;
        }
        let mut operands = Vec::new();
        for index in 0..opcode.inputs() {
            // A random word is almost always out of range as a shift or as the index of a byte.
            operands.push(match opcode {
                Shl | Shr | Sar if index == 0 && !self.out.one_in(4) => {
                    let shifts = [1, 5, 8, 8, 16, 96, 128, 248, 255, 256];
                    self.out.pick(&shifts).to_string()
                }
                Byte | SignExtend if index == 0 && !self.out.one_in(4) => {
                    self.out.pick(&[0, 0, 1, 15, 30, 31, 32]).to_string()
                }
                _ => self.expression(depth - 1),
            });
        }
        format!("{}({})", opcode.name(), operands.join(", "))
    }
}

/// The opcodes whose result depends only on their operands.
fn arithmetic_opcodes() -> Vec<Opcode> {
    let can_fold = |opcode: &Opcode| eval(*opcode, &vec![U256::ZERO; opcode.inputs()]).is_some();
    Opcode::ALL.iter().copied().filter(can_fold).collect()
}
