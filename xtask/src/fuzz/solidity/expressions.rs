//! Expressions of value types.
//!
//! Each has exactly the type that was asked for, and can be an operand without more parentheses.
//! A `depth` parameter bounds how deep operators may still be nested.

use ferrosol_target::U256;

use super::functions::{Function, Parameter};
use super::types::{Location, Ty, WORD};
use super::{Generator, Place};

impl Generator {
    /// An expression of each type, separated by commas.
    pub(super) fn values(&mut self, types: &[Ty]) -> String {
        let values: Vec<String> = types.iter().map(|ty| self.value(ty, 1)).collect();
        values.join(", ")
    }

    /// An expression of any type that has no mappings.
    pub(super) fn value(&mut self, ty: &Ty, depth: usize) -> String {
        if !ty.is_value() {
            return self.reference(ty, depth).text;
        }
        let inner = depth.saturating_sub(1);
        // A choice that is not possible here gives `None`, and a literal takes its place.
        let value = match self.out.below(if depth == 0 { 7 } else { 20 }) {
            0 | 1 => None,
            2..=4 if let Some(place) = self.place(depth, |place| place.ty == *ty) => {
                Some(place.text)
            }
            2..=6 => self.converted_place(ty, depth),
            7 => {
                let condition = self.value(&Ty::Bool, inner);
                let if_true = self.value(ty, inner);
                let if_false = self.value(ty, inner);
                Some(format!("({condition} ? {if_true} : {if_false})"))
            }
            8 if self.out.one_in(4) => Some(self.twin_call(ty, inner)),
            8 => self.call_returning(ty, inner),
            9 => {
                let other = self.value_type();
                Some(convert(&self.value(&other, inner), &other, ty))
            }
            10 => Some(ty.of_word(&self.special_word(inner))),
            11 if self.out.one_in(3) => self.side_effect(ty, inner),
            _ => self.operation(ty, inner),
        };
        value.unwrap_or_else(|| self.literal(ty))
    }

    /// A call to one of two equal functions. The optimizer specializes each for its own calls, and
    /// may then merge the two.
    fn twin_call(&mut self, ty: &Ty, depth: usize) -> String {
        let twin = self.out.below(2);
        let selector = self.value(&WORD, 0);
        let first = ty.to_word(&self.value(ty, depth));
        let second = ty.to_word(&self.value(ty, depth));
        ty.of_word(&format!("twin{twin}({selector}, {first}, {second})"))
    }

    fn literal(&mut self, ty: &Ty) -> String {
        let word = if self.out.one_in(2) {
            self.out.interesting_word()
        } else {
            U256::from(1 + self.out.below(9))
        };
        match ty {
            Ty::Bool => self.out.one_in(2).to_string(),
            Ty::Enum => format!("Kind.{}", self.out.pick(&["A", "B", "C"])),
            Ty::Int(_) if self.out.one_in(3) => format!("{ty}(-{})", self.out.below(9)),
            Ty::Uint(_) | Ty::Int(_) if self.out.one_in(25) => {
                format!("type({ty}).{}", self.out.pick(&["min", "max"]))
            }
            _ => ty.of_word(&format!("uint256({word})")),
        }
    }

    /// A place of any value type, converted to `ty`.
    fn converted_place(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let place = self.place(depth, |place| place.ty.is_value())?;
        Some(convert(&place.text, &place.ty, ty))
    }

    /// An integer that in checked code is usually small, so that arithmetic on it does not revert.
    pub(super) fn small_operand(&mut self, ty: &Ty, depth: usize) -> String {
        let value = self.value(ty, depth);
        let choices = if self.context.is_unchecked { 30 } else { 5 };
        match self.out.below(choices) {
            0 | 1 => format!("({value} % 11)"),
            2 | 3 => format!("({value} & 7)"),
            _ => value,
        }
    }

    /// An expression with an operator that suits the type, if the type has any.
    fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let choice = self.out.below(16);
        let operation = match (ty, choice) {
            (Ty::Bool, 0) => format!("(!{})", self.value(ty, depth)),
            (Ty::Bool, 1..=4) => self.binary(ty, &["&&", "||"], depth),
            (Ty::Bool, _) => self.comparison(depth),
            (Ty::Price, _) => format!("({} + {})", self.value(ty, depth), self.value(ty, depth)),
            (Ty::Address, _) => {
                let addresses = ["msg.sender", "tx.origin", "address(this)"];
                self.out.pick(&addresses).to_owned()
            }
            // The enum has three members, so this conversion can fail.
            (Ty::Enum, 0) => format!("Kind({} % 4)", self.value(&WORD, depth)),
            (Ty::Enum, _) => return None,
            (_, 0) => format!("(~{})", self.value(ty, depth)),
            (_, 1 | 2) => {
                let value = self.value(ty, depth);
                let operator = self.out.pick(&["<<", ">>"]);
                let amount = self.value(&Ty::Uint(8), 0);
                format!("({value} {operator} {amount})")
            }
            (_, 3..=5) => self.binary(ty, &["&", "|", "^"], depth),
            (Ty::FixedBytes(1), _) => {
                let bytes = self.value(&Ty::FixedBytes(4), depth);
                format!("{bytes}[{} % 4]", self.value(&WORD, depth))
            }
            (Ty::FixedBytes(_), _) => format!("{ty}({})", self.value(&Ty::Bytes, depth)),
            (Ty::Int(_), 6) => format!("(-{})", self.value(ty, depth)),
            (_, 7) => self.power(ty, depth),
            (_, 8 | 9) => self.division(ty, depth),
            (Ty::Uint(_), 10) if !self.context.is_unchecked => {
                let left = self.value(ty, depth);
                format!("(({left} | 8) - {})", self.small_operand(ty, depth))
            }
            _ => self.sum_or_product(ty, depth),
        };
        Some(operation)
    }

    /// Two operands of type `ty`, with one of the operators between them.
    fn binary(&mut self, ty: &Ty, operators: &[&str], depth: usize) -> String {
        let left = self.value(ty, depth);
        let operator = self.out.pick(operators);
        let right = self.value(ty, depth);
        format!("({left} {operator} {right})")
    }

    fn comparison(&mut self, depth: usize) -> String {
        let ty = self.value_type();
        let operators: &[&str] = match ty {
            Ty::Price => &["<"],
            Ty::Bool => &["==", "!="],
            _ => &["<", "<", "<=", ">", ">=", "==", "!="],
        };
        self.binary(&ty, operators, depth)
    }

    fn power(&mut self, ty: &Ty, depth: usize) -> String {
        let has_literal_exponent = self.out.one_in(2);
        let base = self.small_operand(ty, depth);
        if has_literal_exponent {
            format!("({base} ** {})", self.out.pick(&["2", "3", "0", "1"]))
        } else {
            format!("({base} ** ({} % 4))", self.value(&Ty::Uint(8), depth))
        }
    }

    /// A quotient or a remainder. The divisor is usually made odd, so that it is not zero.
    fn division(&mut self, ty: &Ty, depth: usize) -> String {
        let low_bit = if self.out.one_in(10) { "0" } else { "1" };
        let dividend = self.value(ty, depth);
        let operator = self.out.pick(&["/", "%"]);
        let divisor = self.value(ty, depth);
        format!("({dividend} {operator} ({divisor} | {low_bit}))")
    }

    fn sum_or_product(&mut self, ty: &Ty, depth: usize) -> String {
        // A checked subtraction of unsigned numbers would revert too often.
        let operators = if self.context.is_unchecked || matches!(ty, Ty::Int(_)) {
            ["+", "-", "*"]
        } else {
            ["+", "+", "*"]
        };
        let operator = self.out.pick(&operators);
        let left = self.small_operand(ty, depth);
        let right = self.small_operand(ty, depth);
        format!("({left} {operator} {right})")
    }

    /// An assignment within an expression, which shows the order of evaluation.
    fn side_effect(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let is_assignable = |place: &Place| place.ty == *ty && place.is_writable;
        let place = self.place(depth, is_assignable)?.text;
        Some(match self.out.below(if ty.is_integer() { 4 } else { 1 }) {
            0 => format!("({place} = {})", self.value(ty, depth)),
            1 => format!("({place}++)"),
            2 => format!("(++{place})"),
            _ => format!("({place} ^= {})", self.value(ty, depth)),
        })
    }

    /// Uses up one of the function's calls, for a callee that only a contract can name. Returns
    /// false if there is no call left, or if the code is not in a contract.
    pub(super) fn spend_contract_call(&mut self) -> bool {
        if !self.context.in_contract || self.context.calls_left == 0 {
            return false;
        }
        self.context.calls_left -= 1;
        true
    }

    /// A `uint256` that comes from a built-in, from an external call or from a whole object.
    fn special_word(&mut self, depth: usize) -> String {
        const ENVIRONMENT: [&str; 5] = [
            "block.timestamp",
            "address(this).balance",
            "uint256(uint32(msg.sig))",
            "uint256(LIMIT)",
            "bytes(TITLE).length",
        ];
        let is_array = |place: &Place| matches!(place.ty, Ty::Array(..) | Ty::Bytes);
        match self.out.below(14) {
            0..=2 if let Some(array) = self.place(depth, is_array) => {
                format!("{}.length", array.text)
            }
            3 => {
                let function = self.out.pick(&["addmod", "mulmod"]);
                let left = self.value(&WORD, depth);
                let right = self.value(&WORD, depth);
                let modulus = self.value(&WORD, depth);
                format!("{function}({left}, {right}, {modulus} | 1)")
            }
            4 => {
                let hash = self.out.pick(&["keccak256", "keccak256", "sha256"]);
                format!("uint256({hash}({}))", self.value(&Ty::Bytes, depth))
            }
            5 | 6 if self.spend_contract_call() => self.peer_call(depth),
            7 if self.spend_contract_call() => {
                let condition = self.value(&Ty::Bool, depth);
                let argument = self.value(&WORD, depth);
                format!("({condition} ? left : right)({argument})")
            }
            8 => self.out.pick(&ENVIRONMENT).to_owned(),
            9 => {
                let base = self.out.pick(&["2", "10", "256"]);
                format!("({base} ** ({} % 20))", self.value(&WORD, depth))
            }
            10 if let Some((_, overwrite)) = self.object_and_overwrite() => overwrite,
            _ => {
                let ty = self.any_type();
                ty.to_word(&self.value(&ty, depth))
            }
        }
    }

    fn peer_call(&mut self, depth: usize) -> String {
        match self.out.below(4) {
            0 => format!("peer.poke({})", self.value(&WORD, depth)),
            1 => {
                let argument = self.value(&WORD, depth);
                format!("peer.poke{{ value: address(this).balance % 3 }}({argument})")
            }
            _ => {
                let calls = ["peer.peek()", "peer.pokes()", "(new Peer(3)).pokes()"];
                self.out.pick(&calls).to_owned()
            }
        }
    }

    /// A call to some function whose only result has the type `ty`, or can be converted to it.
    pub(super) fn call_returning(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let mut candidates = self.functions.clone();
        candidates.retain(|function| match &function.results[..] {
            [result] => result == ty || (result.is_value() && ty.is_value()),
            _ => false,
        });
        if candidates.is_empty() || self.context.calls_left == 0 {
            return None;
        }
        let function = self.out.pick(&candidates);
        self.context.calls_left -= 1;
        let call = self.call(&function, None, depth)?;
        Some(convert(&call, &function.results[0], ty))
    }

    /// A call with random arguments, except for the first one if that is given. Returns `None` if
    /// no variable can be passed for a parameter in storage.
    pub(super) fn call(
        &mut self,
        function: &Function,
        first_argument: Option<&str>,
        depth: usize,
    ) -> Option<String> {
        let mut arguments = match first_argument {
            Some(argument) => vec![argument.to_owned()],
            None => vec![self.value(&WORD, 0)],
        };
        for Parameter { ty, location } in &function.parameters {
            let fits = |place: &Place| place.ty == *ty && place.location == Location::Storage;
            arguments.push(match location {
                Location::Storage => self.place(depth, fits)?.text,
                _ => self.value(ty, depth),
            });
        }
        Some(format!("{}({})", function.path, arguments.join(", ")))
    }
}

/// Converts between two value types: directly if Solidity allows that, and else through `uint256`.
fn convert(value: &str, from: &Ty, to: &Ty) -> String {
    match (from, to) {
        _ if from == to => value.to_owned(),
        (Ty::Uint(_), Ty::Uint(_))
        | (Ty::Int(_), Ty::Int(_))
        | (Ty::FixedBytes(_), Ty::FixedBytes(_)) => {
            format!("{to}({value})")
        }
        (Ty::Uint(a), Ty::Int(b)) | (Ty::Int(a), Ty::Uint(b)) if a == b => format!("{to}({value})"),
        _ => to.of_word(&from.to_word(value)),
    }
}
