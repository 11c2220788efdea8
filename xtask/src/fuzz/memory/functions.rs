//! Entry points and the internal functions that they call.
//!
//! Every function has the inputs `a` and `b`, which never change, and a checksum `h` of all that it
//! has read.

use ferrosol_target::U256;

use super::Generator;
use super::variables::{Holder, Shape, Variable};
use crate::fuzz::program::Call;
use crate::fuzz::reduce::KEEP;

/// How many stack slots the variables may take, so that solc can usually reach them all.
const MAX_SLOTS: usize = 13;
const CALLS_PER_ENTRY_POINT: usize = 4;

/// The state of the function that is being written.
#[derive(Default)]
pub(super) struct Frame {
    pub lines: Vec<String>,
    pub variables: Vec<Variable>,
    /// The counters of the loops around the current statement.
    pub counters: Vec<String>,
    /// The variables that hold an earlier value of the free pointer.
    pub checkpoints: Vec<String>,
    /// The lists of words that have been encoded so far.
    pub tuples: Vec<Vec<String>>,
    /// Whether what is allocated here is about to be freed, so that no address may be kept.
    pub is_temporary: bool,
    /// How many blocks and calls lie around the current statement.
    pub depth: usize,
    /// The slots of the inputs, the results and the checksum.
    fixed_slots: usize,
}

impl Frame {
    /// Whether there is room on the stack for another variable.
    pub(super) fn has_room(&self) -> bool {
        self.fixed_slots + self.variables.len() + self.counters.len() + self.checkpoints.len()
            < MAX_SLOTS
    }
}

impl Generator {
    /// Appends a line to the body of the current function.
    pub(super) fn line(&mut self, line: impl Into<String>) {
        self.frame.lines.push(line.into());
    }

    /// One of the function's two inputs.
    pub(super) fn input(&mut self) -> String {
        self.out.pick(&["a", "b"]).to_owned()
    }

    /// Writes an external function, and returns the calls to make to it.
    pub(super) fn entry_point(&mut self) -> Vec<Call> {
        let name = self.out.fresh_name("f");
        let result_count = self.out.pick(&[1, 2, 4, 5, 5, 6]);
        self.frame = Frame {
            fixed_slots: 3 + result_count,
            ..Frame::default()
        };
        let mut parameters = "uint256 a, uint256 b".to_owned();
        let takes_bytes = self.out.one_in(6);
        if takes_bytes {
            parameters += ", bytes memory data";
            self.frame.variables.push(Variable {
                name: "data".to_owned(),
                shape: Shape::Bytes,
                holder: Holder::Reference,
            });
        }

        self.line("uint256 h;");
        // Objects are made before, between and after the other statements.
        for _ in 0..1 + self.out.below(2) {
            for _ in 0..self.out.pick(&[0, 1, 2, 2]) {
                self.declare();
            }
            let count = self.out.pick(&[0, 1, 1, 2, 3]);
            self.statements(count);
        }
        if self.out.one_in(2) {
            self.declare();
        }
        self.observe_from(0);
        let types = self.return_results(result_count);
        self.finish_function(&format!(
            "function {name}({parameters}) external returns ({})",
            types.join(", ")
        ));

        let last_type = if takes_bytes { ",bytes" } else { "" };
        let signature = format!("{name}(uint256,uint256{last_type})");
        (0..CALLS_PER_ENTRY_POINT)
            .map(|_| Call::new(&signature, self.calldata(takes_bytes)))
            .collect()
    }

    /// Writes the `return` statement, and returns its types. The values are words that repeat an
    /// earlier encoding, perhaps objects, and last the checksum.
    fn return_results(&mut self, count: usize) -> Vec<String> {
        let mut values = self.earlier_tuple().unwrap_or_else(|| self.tuple());
        values.truncate(count - 1);
        let mut types = vec!["uint256".to_owned(); values.len()];
        while values.len() < count - 1 {
            match self.pick_variable(|_| true) {
                Some(variable) if self.choose("result", &[(1, true), (3, false)]) => {
                    values.push(self.reference(&variable));
                    types.push(format!("{} memory", variable.shape.name()));
                }
                _ => {
                    values.push(self.word());
                    types.push("uint256".to_owned());
                }
            }
        }
        values.push("h".to_owned());
        types.push("uint256".to_owned());
        self.line(format!("return ({});", values.join(", ")));
        types
    }

    /// The ABI encoding of the two inputs, and perhaps of the `bytes` parameter.
    fn calldata(&mut self, takes_bytes: bool) -> Vec<U256> {
        let mut words = Vec::new();
        for _ in 0..2 {
            words.push(if self.out.one_in(2) {
                U256::from(self.out.below(12))
            } else {
                self.out.random_word()
            });
        }
        if takes_bytes {
            let length = self.out.pick(&super::objects::LENGTHS);
            words.extend([
                U256::from(0x60),
                U256::from(length),
                self.out.random_word(),
                self.out.random_word(),
            ]);
        }
        words
    }

    /// Writes an internal function that takes some of the variables, and calls it.
    pub(super) fn call_new_function(&mut self) {
        if self.frame.is_temporary {
            return self.hash();
        }
        let name = self.out.fresh_name("g");
        let passed = self.variables_to_pass();
        // The function may also return an address, which the caller assigns to this variable.
        let is_local =
            |variable: &Variable| matches!(variable.holder, Holder::Reference | Holder::Number);
        let target = match self.pick_variable(is_local) {
            Some(variable) if self.out.one_in(2) => Some(variable),
            _ => None,
        };

        let callee = Frame {
            fixed_slots: 6,
            depth: self.frame.depth + 1,
            ..Frame::default()
        };
        let caller = std::mem::replace(&mut self.frame, callee);
        let mut parameters = "uint256 a, uint256 b, uint256 h".to_owned();
        let mut arguments = "a, b, h".to_owned();
        for variable in passed {
            let parameter = Variable {
                name: self.out.fresh_name("m"),
                ..variable.clone()
            };
            parameters += &format!(", {} {}", parameter.type_name(), parameter.name);
            arguments += &format!(", {}", variable.name);
            self.frame.variables.push(parameter);
        }

        let first_local = self.frame.variables.len();
        let count = 1 + self.out.below(3);
        self.statements(count);
        self.observe_from(first_local);

        let mut results = "uint256".to_owned();
        let mut receivers = "h".to_owned();
        let mut values = "h".to_owned();
        if let Some(target) = target {
            results += &format!(", {}", target.type_name());
            receivers = format!("(h, {})", target.name);
            values = format!("(h, {})", self.value_for(&target));
        }
        self.line(format!("return {values}; {KEEP}"));
        self.finish_function(&format!(
            "function {name}({parameters}) internal returns ({results})"
        ));

        self.frame = caller;
        for _ in 0..self.out.pick(&[1, 1, 2]) {
            self.line(format!("{receivers} = {name}({arguments});"));
        }
    }

    fn variables_to_pass(&mut self) -> Vec<Variable> {
        let mut passed = self.frame.variables.clone();
        passed.retain(|variable| variable.holder != Holder::Transient);
        self.out.rng.shuffle(&mut passed);
        passed.truncate(2);
        // The same object may arrive under two names.
        if passed.len() == 1 && self.out.one_in(3) {
            passed.push(passed[0].clone());
        }
        passed
    }

    fn finish_function(&mut self, header: &str) {
        self.member(format!("{header} {{\n{}\n}}", self.frame.lines.join("\n")));
    }
}
