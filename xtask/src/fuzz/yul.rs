//! Generates Yul: whole objects, and the assembly blocks of Solidity programs.
//!
//! Loops and recursion count down, so all code ends. Nothing depends on gas, on the code's own bytes,
//! or on memory that the code has not written.

use fastrand::Rng;
use ferrosol_target::word::eval;
use ferrosol_target::{Opcode, U256};

use super::Dialect;
use super::text::{Kind, Writer};

/// The bytes of memory that generated code may touch, from its base on.
pub(super) const SPAN: usize = 0x120;
/// An account that answers any call.
const STAND_IN: &str = "0xb1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1";

#[derive(Clone)]
struct Function {
    name: String,
    parameters: usize,
    results: usize,
}

pub(super) struct Yul<'y> {
    out: &'y mut Writer,
    dialect: Dialect,
    pub readable: Vec<String>,
    pub writable: Vec<String>,
    /// A variable that holds the start of the memory that may be used. Without it, that is zero.
    pub base: Option<String>,
    /// How many more calls the current function may make.
    pub calls: usize,
    functions: Vec<Function>,
    in_loop: bool,
    in_function: bool,
}

pub(super) fn object(rng: Rng, dialect: Dialect) -> String {
    let mut out = Writer::new(rng);
    let guard = out.one_in(3);
    out.line("object \"C\" {\ncode {\ndatacopy(0, dataoffset(\"runtime\"), datasize(\"runtime\"))");
    out.line("setimmutable(0, \"seed\", caller())\nreturn(0, datasize(\"runtime\"))\n}\nobject \"runtime\" {\ncode {");
    let mut yul = Yul::new(&mut out, dialect);
    if guard {
        yul.out.line("let base := memoryguard(0x80)");
        yul.base = Some("base".to_owned());
    }
    let start = yul.base.clone().unwrap_or("0".to_owned());
    let count = yul.out.below(6);
    yul.out.line(format!(
        "datacopy({start}, dataoffset(\"table\"), datasize(\"table\"))"
    ));
    for _ in 0..count {
        yul.function();
    }
    // What the code does when it calls itself.
    yul.out.line("if iszero(calldatasize()) {");
    yul.calls = 0;
    yul.block(1);
    yul.out.line(format!(
        "return({start}, 0x40)\n}}\nlet seed := loadimmutable(\"seed\")"
    ));
    yul.readable.push("seed".to_owned());
    yul.calls = 8;
    yul.statements(3, 12);
    yul.observe();
    out.line(format!(
        "return({start}, {SPAN})\n}}\ndata \"table\" hex\"0102030405\"\n}}\n}}"
    ));
    out.text
}

impl<'y> Yul<'y> {
    pub(super) fn new(out: &'y mut Writer, dialect: Dialect) -> Yul<'y> {
        let (readable, writable, functions) = Default::default();
        Yul {
            out,
            dialect,
            readable,
            writable,
            base: None,
            calls: 0,
            functions,
            in_loop: false,
            in_function: false,
        }
    }

    fn most_variables(&self) -> usize {
        if self.dialect.is_wide { 40 } else { 8 }
    }

    fn names(&mut self, prefix: &str, most: usize) -> Vec<String> {
        let most = if self.dialect.is_wide && self.out.one_in(3) {
            6 * most
        } else {
            most
        };
        (0..self.out.below(most + 1))
            .map(|_| self.out.name(prefix))
            .collect()
    }

    /// It takes the base of memory and a depth before its own parameters.
    pub(super) fn function(&mut self) {
        let name = self.out.name("y");
        let parameters = self.names("a", 3);
        let results = self.names("r", 2);
        let base = self.out.name("base");
        let depth = self.out.name("depth");
        let arrow = if results.is_empty() { "" } else { " -> " };
        let all = [&[base.clone(), depth.clone()], &parameters[..]]
            .concat()
            .join(", ");
        self.out.line(format!(
            "function {name}({all}){arrow}{} {{",
            results.join(", ")
        ));
        let function = Function {
            name,
            parameters: parameters.len(),
            results: results.len(),
        };
        let variables = [parameters, results].concat();
        let base = self.base.as_ref().map(|_| base);
        let readable = variables.clone();
        let writable = variables;
        let functions = self.functions.clone();
        let mut inner = Yul {
            out: self.out,
            readable,
            writable,
            base,
            calls: 2,
            functions,
            in_loop: false,
            in_function: true,
            ..*self
        };
        inner.statements(2, 4);
        if inner.out.one_in(3) {
            inner.out.line(format!("if {depth} {{"));
            inner.scoped(|inner| {
                inner.call_statement(&function, &format!("sub({depth}, 1)"));
                inner.statements(0, 2);
            });
            inner.out.line("}");
        }
        self.out.line("}");
        self.functions.push(function);
    }

    /// Makes all variables show.
    fn observe(&mut self) {
        for name in self.readable.clone() {
            let address = self.address();
            self.out.line(format!(
                "mstore({address}, add(mul(mload({address}), 3), {name}))"
            ));
        }
    }

    pub(super) fn statements(&mut self, depth: usize, most: usize) {
        for _ in 0..=self.out.below(most) {
            self.statement(depth);
        }
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let counts = (self.readable.len(), self.writable.len());
        work(self);
        self.readable.truncate(counts.0);
        self.writable.truncate(counts.1);
    }

    fn block(&mut self, depth: usize) {
        self.scoped(|yul| yul.statements(depth, 3));
    }

    fn declare(&mut self, names: Vec<String>, value: &str) {
        self.out
            .line(format!("let {} := {value}", names.join(", ")));
        self.readable.extend(names.clone());
        self.writable.extend(names);
    }

    fn statement(&mut self, depth: usize) {
        let nested = usize::from(depth > 0);
        let has_room = self.readable.len() < self.most_variables();
        let kinds: [Kind<Self>; 9] = [
            (8 * usize::from(has_room), |yul, _| {
                for _ in 0..if yul.dialect.is_wide {
                    1 + yul.out.below(6)
                } else {
                    1
                } {
                    let name = yul.out.name("v");
                    let value = yul.expression(3);
                    yul.declare(vec![name], &value);
                }
            }),
            (8 * usize::from(!self.writable.is_empty()), |yul, _| {
                let name = yul.out.pick(&yul.writable);
                let value = yul.expression(3);
                yul.out.line(format!("{name} := {value}"));
            }),
            (16, |yul, _| yul.effect()),
            (4 * nested, |yul, depth| {
                let condition = yul.condition();
                yul.out.line(format!("if {condition} {{"));
                yul.block(depth - 1);
                yul.out.line("}");
            }),
            (2 * nested, Self::switch),
            (3 * nested * usize::from(has_room), Self::repeat),
            (2, |yul, _| yul.leave_early()),
            (
                5 * usize::from(self.calls > 0 && !self.functions.is_empty()),
                |yul, _| {
                    let function = yul.out.pick(&yul.functions);
                    let depth = yul.out.below(3);
                    yul.calls -= 1;
                    yul.call_statement(&function, &depth.to_string());
                },
            ),
            (2 * usize::from(self.calls > 0), |yul, _| {
                yul.external_call()
            }),
        ];
        self.out.weighted(&kinds)(self, depth);
    }

    fn switch(&mut self, depth: usize) {
        let value = self.expression(2);
        let count = self.out.pick(&[1, 2, 2, 3, 9]);
        self.out.line(format!("switch mod({value}, {})", count + 1));
        let default = self.out.one_in(2).then(|| "default".to_owned());
        for case in (0..count).map(|case| format!("case {case}")).chain(default) {
            self.out.line(format!("{case} {{"));
            self.block(if count > 3 { 0 } else { depth - 1 });
            self.out.line("}");
        }
    }

    fn repeat(&mut self, depth: usize) {
        let counter = self.out.name("i");
        let step = self.out.pick(&[1, 1, 32]);
        let rounds = if self.out.one_in(2) {
            self.out.below(4).to_string()
        } else {
            format!("and({}, 3)", self.plain_expression())
        };
        let header = match self.out.below(3) {
            0 => format!(
                "for {{ let {counter} := {rounds} }} {counter} {{ {counter} := sub({counter}, 1) }} {{"
            ),
            _ => format!(
                "for {{ let {counter} := 0 }} lt({counter}, mul({rounds}, {step})) {{ {counter} := add({counter}, {step}) }} {{"
            ),
        };
        self.out.line(header);
        let outer = std::mem::replace(&mut self.in_loop, true);
        self.scoped(|yul| {
            yul.readable.push(counter);
            yul.statements(depth - 1, 4);
        });
        self.in_loop = outer;
        self.out.line("}");
    }

    fn leave_early(&mut self) {
        let range = self.range();
        let in_loop = 6 * usize::from(self.in_loop);
        let stop = format!("return({range})");
        let fail = format!("revert({range})");
        let ways = [
            (in_loop, "break"),
            (in_loop, "continue"),
            (5 * usize::from(self.in_function), "leave"),
            (3, &stop),
            (1, "stop()"),
            (1, &fail),
        ];
        let way = self.out.weighted(&ways);
        let condition = self.expression(2);
        let rarity = if way.contains('(') { 6 } else { 3 };
        self.out
            .line(format!("if eq(mod({condition}, {rarity}), 2) {{ {way} }}"));
    }

    fn call(&mut self, function: &Function, depth: &str) -> String {
        let arguments: String = (0..function.parameters)
            .map(|_| format!(", {}", self.expression(1)))
            .collect();
        format!(
            "{}({}, {depth}{arguments})",
            function.name,
            self.base.as_deref().unwrap_or("0")
        )
    }

    fn call_statement(&mut self, function: &Function, depth: &str) {
        let call = self.call(function, depth);
        match (0..function.results)
            .map(|_| self.out.name("v"))
            .collect::<Vec<_>>()
        {
            names if names.is_empty() => self.out.line(call),
            names => self.declare(names, &call),
        }
    }

    fn external_call(&mut self) {
        self.calls -= 1;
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

    fn effect(&mut self) {
        let has_cancun = usize::from(self.dialect.evm_version.has(Opcode::MCopy));
        let address = self.address();
        let other = self.address();
        let value = self.expression(2);
        let slot = self.slot();
        let length = self.length();
        let effect = match self.out.weighted(&[
            (8, 0),
            (1, 1),
            (7, 2),
            (2 * has_cancun, 3),
            (has_cancun, 4),
            (1, 5),
            (2, 6),
            (1, 7),
        ]) {
            0 => format!("mstore({address}, {value})"),
            1 => format!("mstore8({address}, {value})"),
            2 => format!("sstore({slot}, {value})"),
            3 => format!("tstore({slot}, {value})"),
            4 => format!("mcopy({address}, {other}, {length})"),
            5 => format!("calldatacopy({address}, {}, {length})", self.out.below(100)),
            6 => format!("log1({address}, {length}, {value})"),
            _ => format!("pop({value})"),
        };
        self.out.line(effect);
    }

    fn address(&mut self) -> String {
        let offset = match self.out.below(8) {
            0 => self.out.below(0x80).to_string(),
            1 | 2 => format!(
                "and({}, {})",
                self.plain_expression(),
                self.out.pick(&["0x60", "0x7f"])
            ),
            _ => (32 * self.out.below(5)).to_string(),
        };
        self.base
            .as_ref()
            .map_or(offset.clone(), |base| format!("add({base}, {offset})"))
    }

    fn length(&mut self) -> String {
        if self.out.one_in(4) {
            format!("and({}, 0x7f)", self.plain_expression())
        } else {
            self.out.pick(&[0, 1, 31, 32, 32, 64, 96]).to_string()
        }
    }

    fn range(&mut self) -> String {
        format!("{}, {}", self.address(), self.length())
    }

    fn slot(&mut self) -> String {
        if self.out.one_in(4) {
            format!("mod({}, 3)", self.plain_expression())
        } else {
            self.out.below(3).to_string()
        }
    }

    fn condition(&mut self) -> String {
        match self.out.below(3) {
            0 => self.expression(2),
            _ => format!(
                "{}({}, {})",
                self.out.pick(&["lt", "lt", "gt", "slt", "sgt", "eq"]),
                self.expression(1),
                self.expression(0)
            ),
        }
    }

    /// A variable or an input.
    fn plain_expression(&mut self) -> String {
        if self.readable.is_empty() || self.out.one_in(5) {
            return format!("calldataload({})", 32 * self.out.below(6));
        }
        // The latest variables are the likeliest, so that values feed one another.
        let index = self
            .out
            .below(self.readable.len())
            .max(self.out.below(self.readable.len()));
        self.readable[index].clone()
    }

    fn expression(&mut self, depth: usize) -> String {
        use Opcode::*;
        let is_arithmetic =
            |opcode: &Opcode| eval(*opcode, &vec![U256::ZERO; opcode.inputs()]).is_some();
        let opcode = match self.out.below(if depth == 0 { 5 } else { 20 }) {
            0..=2 => return self.plain_expression(),
            3 | 4 => return format!("{:#x}", self.out.word()),
            5 | 6 => return format!("mload({})", self.address()),
            7 | 8 => return format!("sload({})", self.slot()),
            9 => match self.out.below(4) {
                0 => return format!("keccak256({})", self.range()),
                1 if self.dialect.evm_version.has(TLoad) => {
                    return format!("tload({})", self.slot());
                }
                _ => self
                    .out
                    .pick(&[Caller, CallValue, CallDataSize, Address, Timestamp, Origin]),
            },
            10 if self.calls > 0
                && let Some(function) =
                    self.functions.iter().rfind(|it| it.results == 1).cloned() =>
            {
                self.calls -= 1;
                return self.call(&function, "1");
            }
            10..=15 => self
                .out
                .pick(&[Add, Add, Sub, Sub, Mul, And, And, Or, Xor, Shl, Shr, IsZero]),
            _ => self.out.pick(
                &Opcode::ALL
                    .iter()
                    .copied()
                    .filter(is_arithmetic)
                    .collect::<Vec<_>>(),
            ),
        };
        let opcode = if self.dialect.evm_version.has(opcode) {
            opcode
        } else {
            Div
        };
        let operand = |index: usize| match opcode {
            Shl | Shr | Sar if index == 0 && !self.out.one_in(4) => self
                .out
                .pick(&[1, 5, 8, 8, 16, 96, 128, 248, 255, 256])
                .to_string(),
            Byte | SignExtend if index == 0 && !self.out.one_in(4) => {
                self.out.pick(&[0, 0, 1, 15, 30, 31, 32]).to_string()
            }
            _ => self.expression(depth - 1),
        };
        format!(
            "{}({})",
            opcode.name(),
            (0..opcode.inputs())
                .map(operand)
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}
