//! Expressions of value types. Each has exactly the type asked for, and can stand as an operand.

use ferrosol_target::U256;

use super::types::{Location, Ty, WORD};
use super::{Function, Generator};

impl Generator {
    pub(super) fn values(&mut self, types: &[Ty]) -> String {
        types
            .iter()
            .map(|ty| self.value(ty, 1))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(super) fn value(&mut self, ty: &Ty, depth: usize) -> String {
        if !ty.is_value() {
            return self.reference(ty, depth).0;
        }
        let inner = depth.saturating_sub(1);
        let built = match self.out.below(if depth == 0 { 7 } else { 20 }) {
            0 | 1 => None,
            2..=4 => self
                .place(depth, |place| place.ty == *ty)
                .map(|place| place.text)
                .or_else(|| self.converted_place(ty, depth)),
            5 | 6 => self.converted_place(ty, depth),
            7 => Some(format!(
                "({} ? {} : {})",
                self.value(&Ty::Bool, inner),
                self.value(ty, inner),
                self.value(ty, inner)
            )),
            8 if self.out.one_in(4) => Some(self.twin_call(ty, inner)),
            8 => self.call_for(ty, inner),
            9 => {
                let other = self.value_type();
                Some(convert(&self.value(&other, inner), &other, ty))
            }
            10 => Some(ty.of_word(&self.special_word(inner))),
            11 if self.out.one_in(3) => self.side_effect(ty, inner),
            _ => self.operation(ty, inner),
        };
        built.unwrap_or_else(|| self.literal(ty))
    }

    /// A call to one of two equal functions, each of which is specialized for its own calls before they are merged.
    fn twin_call(&mut self, ty: &Ty, depth: usize) -> String {
        let twin = self.out.below(2);
        let selector = self.value(&WORD, 0);
        let [a, b] = [(); 2].map(|()| ty.to_word(&self.value(ty, depth)));
        ty.of_word(&format!("twin{twin}({selector}, {a}, {b})"))
    }

    fn literal(&mut self, ty: &Ty) -> String {
        let word = if self.out.one_in(2) {
            self.out.word()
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

    fn converted_place(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        self.place(depth, |place| place.ty.is_value())
            .map(|place| convert(&place.text, &place.ty, ty))
    }

    /// A value small enough for checked arithmetic, most of the time.
    pub(super) fn operand(&mut self, ty: &Ty, depth: usize) -> String {
        let value = self.value(ty, depth);
        match self
            .out
            .below(if self.context.is_unchecked { 30 } else { 5 })
        {
            0 | 1 => format!("({value} % 11)"),
            2 | 3 => format!("({value} & 7)"),
            _ => value,
        }
    }

    fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(match (ty, self.out.below(16)) {
            (Ty::Bool, 0) => format!("(!{})", self.value(ty, depth)),
            (Ty::Bool, 1..=4) => {
                format!(
                    "({} {} {})",
                    self.value(ty, depth),
                    self.out.pick(&["&&", "||"]),
                    self.value(ty, depth)
                )
            }
            (Ty::Bool, _) => {
                let compared = self.value_type();
                let operators: &[&str] = match compared {
                    Ty::Price => &["<"],
                    Ty::Bool => &["==", "!="],
                    _ => &["<", "<", "<=", ">", ">=", "==", "!="],
                };
                format!(
                    "({} {} {})",
                    self.value(&compared, depth),
                    self.out.pick(operators),
                    self.value(&compared, depth)
                )
            }
            (Ty::Price, _) => format!("({} + {})", self.value(ty, depth), self.value(ty, depth)),
            (Ty::Address, _) => self
                .out
                .pick(&["msg.sender", "tx.origin", "address(this)"])
                .to_owned(),
            (Ty::Enum, 0) => format!("Kind({} % 4)", self.value(&WORD, depth)),
            (Ty::Enum, _) => return None,
            (_, 0) => format!("(~{})", self.value(ty, depth)),
            (_, 1 | 2) => {
                format!(
                    "({} {} {})",
                    self.value(ty, depth),
                    self.out.pick(&["<<", ">>"]),
                    self.value(&Ty::Uint(8), 0)
                )
            }
            (_, 3..=5) => {
                format!(
                    "({} {} {})",
                    self.value(ty, depth),
                    self.out.pick(&["&", "|", "^"]),
                    self.value(ty, depth)
                )
            }
            (Ty::Fixed(1), _) => format!(
                "{}[{} % 4]",
                self.value(&Ty::Fixed(4), depth),
                self.value(&WORD, depth)
            ),
            (Ty::Fixed(_), _) => format!("{ty}({})", self.reference(&Ty::Bytes, depth).0),
            (Ty::Int(_), 6) => format!("(-{})", self.value(ty, depth)),
            (_, 7) if self.out.one_in(2) => {
                format!(
                    "({} ** {})",
                    self.operand(ty, depth),
                    self.out.pick(&["2", "3", "0", "1"])
                )
            }
            (_, 7) => format!(
                "({} ** ({} % 4))",
                self.operand(ty, depth),
                self.value(&Ty::Uint(8), depth)
            ),
            (_, 8 | 9) => {
                let guard = if self.out.one_in(10) { "0" } else { "1" };
                format!(
                    "({} {} ({} | {guard}))",
                    self.value(ty, depth),
                    self.out.pick(&["/", "%"]),
                    self.value(ty, depth)
                )
            }
            (Ty::Uint(_), 10) if !self.context.is_unchecked => {
                format!(
                    "(({} | 8) - {})",
                    self.value(ty, depth),
                    self.operand(ty, depth)
                )
            }
            _ => {
                let operator =
                    self.out
                        .pick(if self.context.is_unchecked || matches!(ty, Ty::Int(_)) {
                            &["+", "-", "*"]
                        } else {
                            &["+", "+", "*"]
                        });
                format!(
                    "({} {operator} {})",
                    self.operand(ty, depth),
                    self.operand(ty, depth)
                )
            }
        })
    }

    /// An assignment within an expression, which shows the order of evaluation.
    fn side_effect(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let place = self
            .place(depth, |place| place.ty == *ty && place.is_writable)?
            .text;
        Some(match self.out.below(if ty.is_integer() { 4 } else { 1 }) {
            0 => format!("({place} = {})", self.value(ty, depth)),
            1 => format!("({place}++)"),
            2 => format!("(++{place})"),
            _ => format!("({place} ^= {})", self.value(ty, depth)),
        })
    }

    pub(super) fn may_call_out(&mut self) -> bool {
        let may = self.context.in_contract && self.context.calls > 0;
        self.context.calls -= usize::from(may);
        may
    }

    fn special_word(&mut self, depth: usize) -> String {
        match self.out.below(14) {
            0..=2
                if let Some(array) =
                    self.place(depth, |place| matches!(place.ty, Ty::Array(..) | Ty::Bytes)) =>
            {
                format!("{}.length", array.text)
            }
            3 => format!(
                "{}({}, {}, {} | 1)",
                self.out.pick(&["addmod", "mulmod"]),
                self.value(&WORD, depth),
                self.value(&WORD, depth),
                self.value(&WORD, depth)
            ),
            4 => format!(
                "uint256({}({}))",
                self.out.pick(&["keccak256", "keccak256", "sha256"]),
                self.reference(&Ty::Bytes, depth).0
            ),
            5 | 6 if self.may_call_out() => match self.out.below(4) {
                0 => format!("peer.poke({})", self.value(&WORD, depth)),
                1 => format!(
                    "peer.poke{{ value: address(this).balance % 3 }}({})",
                    self.value(&WORD, depth)
                ),
                _ => self
                    .out
                    .pick(&["peer.peek()", "peer.pokes()", "(new Peer(3)).pokes()"])
                    .to_owned(),
            },
            7 if self.may_call_out() => {
                format!(
                    "({} ? left : right)({})",
                    self.value(&Ty::Bool, depth),
                    self.value(&WORD, depth)
                )
            }
            8 => self
                .out
                .pick(&[
                    "block.timestamp",
                    "address(this).balance",
                    "uint256(uint32(msg.sig))",
                    "uint256(LIMIT)",
                    "bytes(TITLE).length",
                ])
                .to_owned(),
            9 => format!(
                "({} ** ({} % 20))",
                self.out.pick(&["2", "10", "256"]),
                self.value(&WORD, depth)
            ),
            10 if let Some((_, stir)) = self.stirred() => stir,
            _ => {
                let ty = self.any_type();
                ty.to_word(&self.value(&ty, depth))
            }
        }
    }

    /// A call to some function whose one result has the type, or can be converted to it.
    pub(super) fn call_for(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let fits = |function: &&Function| matches!(&function.results[..], [result] if result == ty || (result.is_value() && ty.is_value()));
        let candidates: Vec<Function> = self
            .functions
            .iter()
            .filter(fits)
            .filter(|_| self.context.calls > 0)
            .cloned()
            .collect();
        let function = (!candidates.is_empty()).then(|| self.out.pick(&candidates))?;
        self.context.calls -= 1;
        Some(convert(
            &self.call(&function, None, depth)?,
            &function.results[0],
            ty,
        ))
    }

    /// `None` if no variable can be passed for a parameter in storage.
    pub(super) fn call(
        &mut self,
        function: &Function,
        first: Option<&str>,
        depth: usize,
    ) -> Option<String> {
        let mut arguments = vec![first.map_or_else(|| self.value(&WORD, 0), str::to_owned)];
        for (ty, location) in &function.parameters[1..] {
            arguments.push(match location {
                Location::Storage => {
                    self.place(depth, |place| {
                        place.ty == *ty && place.location == Location::Storage
                    })?
                    .text
                }
                _ => self.value(ty, depth),
            });
        }
        Some(format!("{}({})", function.path, arguments.join(", ")))
    }
}

fn convert(value: &str, from: &Ty, to: &Ty) -> String {
    match (from, to) {
        _ if from == to => value.to_owned(),
        (Ty::Uint(_), Ty::Uint(_)) | (Ty::Int(_), Ty::Int(_)) | (Ty::Fixed(_), Ty::Fixed(_)) => {
            format!("{to}({value})")
        }
        (Ty::Uint(a), Ty::Int(b)) | (Ty::Int(a), Ty::Uint(b)) if a == b => format!("{to}({value})"),
        _ => to.of_word(&from.to_word(value)),
    }
}
