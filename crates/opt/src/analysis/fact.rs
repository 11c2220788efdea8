//! What is known of a word: its range, the bits that it may have set, and its signed width.
//!
//! A fact never rests on a declared type, since assembly can put any word in any variable. It
//! follows only from the operation that made the value and from checks that have passed.

use ferrosol_ir::{Arithmetic, Function, IntType, Op, Opcode, U256, Value};
use ferrosol_target::word::{self, low_mask};

/// Gas bounds the sizes of calldata, code, return data and memory far below this many bits.
const SIZE_BITS: usize = 64;
const ADDRESS_BITS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub min: U256,
    pub max: U256,
    /// The bits that may be set.
    pub bits: U256,
    /// The value fits a signed integer of this width.
    pub signed_width: u16,
    /// The value is the free memory pointer of some moment plus an offset. As an address it
    /// therefore lies above the zero slot.
    pub heap: bool,
}

impl Fact {
    pub(crate) const ANY: Fact = Fact {
        min: U256::ZERO,
        max: U256::MAX,
        bits: U256::MAX,
        signed_width: 256,
        heap: false,
    };
    const BOOL: Fact = Fact {
        min: U256::ZERO,
        max: U256::ONE,
        bits: U256::ONE,
        signed_width: 2,
        heap: false,
    };

    pub(crate) fn constant(word: U256) -> Fact {
        let magnitude = if word::is_negative(word) { !word } else { word };
        Fact {
            min: word,
            max: word,
            bits: word,
            signed_width: magnitude.bit_len() as u16 + 1,
            heap: false,
        }
    }

    pub(crate) fn range(min: U256, max: U256) -> Fact {
        Fact {
            min,
            max,
            ..Fact::ANY
        }
        .tightened()
    }

    pub(crate) fn at_most(max: U256) -> Fact {
        Fact::range(U256::ZERO, max)
    }

    pub(crate) fn at_least(min: U256) -> Fact {
        Fact { min, ..Fact::ANY }
    }

    pub(crate) fn with_bits(bits: U256) -> Fact {
        Fact { bits, ..Fact::ANY }.tightened()
    }

    pub(crate) fn signed(width: usize) -> Fact {
        Fact {
            signed_width: width.min(256) as u16,
            ..Fact::ANY
        }
    }

    pub(crate) fn of_type(ty: IntType) -> Fact {
        if ty.signed {
            Fact::signed(ty.bits.into())
        } else {
            Fact::at_most(ty.max())
        }
    }

    /// Lets each part of the fact sharpen the others.
    fn tightened(mut self) -> Fact {
        self.max = self.max.min(self.bits);
        let length = self.max.bit_len();
        if length < 256 {
            self.bits &= low_mask(length);
            self.signed_width = self.signed_width.min(length as u16 + 1);
        }
        self
    }

    pub(crate) fn as_constant(&self) -> Option<U256> {
        (self.min == self.max).then_some(self.min)
    }

    pub(crate) fn admits(&self, word: U256) -> bool {
        (self.min..=self.max).contains(&word)
            && word & self.bits == word
            && Fact::constant(word).signed_width <= self.signed_width
    }

    /// Whether knowing this of a parameter is worth simplifying its function again.
    pub(crate) fn is_telling(&self) -> bool {
        self.heap || self.bits != U256::MAX || self.signed_width < 256 || self.min == self.max
    }

    /// What follows from the operation that made a value, whatever its operands were.
    pub(crate) fn by_definition(function: &Function, value: Value) -> Fact {
        let shallow = |value: &Value| {
            function
                .as_constant(*value)
                .map_or(Fact::ANY, |&word| Fact::constant(word))
        };
        function.definition(value).map_or_else(
            || shallow(&value),
            |inst| {
                let operand = |index: usize| inst.args.get(index).map_or(Fact::ANY, shallow);
                Fact::of_result(inst.op, &operand(0), &operand(1))
            },
        )
    }

    /// Whether the value is other than zero, if that is known.
    pub(crate) fn truth(&self) -> Option<bool> {
        if self.max.is_zero() {
            Some(false)
        } else {
            (!self.min.is_zero()).then_some(true)
        }
    }

    pub(crate) fn is_bool(&self) -> bool {
        self.max <= U256::ONE
    }

    /// What holds when either does.
    pub(crate) fn union(&self, other: &Fact) -> Fact {
        Fact {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            bits: self.bits | other.bits,
            signed_width: self.signed_width.max(other.signed_width),
            heap: self.heap && other.heap,
        }
    }

    /// What holds when both do. Facts that contradict describe code that never runs; then `self` stays.
    pub(crate) fn intersection(&self, other: &Fact) -> Fact {
        let both = Fact {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
            bits: self.bits & other.bits,
            signed_width: self.signed_width.min(other.signed_width),
            heap: self.heap || other.heap,
        }
        .tightened();
        if both.min <= both.max { both } else { *self }
    }

    /// What holds of the result of an operation, given its first two operands.
    pub(crate) fn of_result(op: Op, a: &Fact, b: &Fact) -> Fact {
        match op {
            Op::Evm(opcode) => of_opcode(opcode, a, b),
            Op::Checked(arithmetic, ty) if ty.signed => {
                of_opcode(arithmetic.opcode(), a, b).intersection(&Fact::of_type(ty))
            }
            Op::Checked(arithmetic, ty) => {
                Fact::of_type(ty).intersection(&of_exact(arithmetic, a, b))
            }
            Op::AssumeRange(ty) => Fact::of_type(ty).intersection(a),
            Op::Alloc | Op::Object(_) | Op::FreePointer => Fact {
                heap: true,
                ..Fact::ANY
            },
            Op::HeapStart(_) => Fact {
                heap: true,
                ..Fact::at_most(low_mask(34))
            },
            Op::DataOffset(_) | Op::DataSize(_) => Fact::at_most(low_mask(32)),
            Op::LinkSymbol(_) => Fact::at_most(low_mask(ADDRESS_BITS)),
            _ => Fact::ANY,
        }
    }

    /// Whether checked arithmetic on such operands cannot fail.
    pub(crate) fn always_fits(arithmetic: Arithmetic, ty: IntType, a: &Fact, b: &Fact) -> bool {
        match arithmetic {
            _ if ty.signed => signed_width(arithmetic, a, b) <= usize::from(ty.bits),
            Arithmetic::Sub => a.min >= b.max,
            _ => ty.checked(arithmetic, a.max, b.max).is_some(),
        }
    }

    /// Whether `a < b`, if the ranges decide it.
    pub(crate) fn less(a: &Fact, b: &Fact) -> Option<bool> {
        if a.max < b.min {
            Some(true)
        } else {
            (a.min >= b.max).then_some(false)
        }
    }
}

fn signed_width(arithmetic: Arithmetic, a: &Fact, b: &Fact) -> usize {
    usize::from(match arithmetic {
        Arithmetic::Add | Arithmetic::Sub => a.signed_width.max(b.signed_width) + 1,
        Arithmetic::Mul => a.signed_width + b.signed_width,
    })
}

/// The low zero bits and the provenance of a result, which hold whether it wraps or not.
fn of_wrapping(arithmetic: Arithmetic, a: &Fact, b: &Fact) -> Fact {
    let zeros_a = a.bits.trailing_zeros();
    let zeros_b = b.bits.trailing_zeros();
    let zeros = if arithmetic == Arithmetic::Mul {
        zeros_a + zeros_b
    } else {
        zeros_a.min(zeros_b)
    };
    let steps_up = |pointer: &Fact, offset: &Fact| pointer.heap && !word::is_negative(offset.min);
    let heap = arithmetic == Arithmetic::Add && (steps_up(a, b) || steps_up(b, a));
    Fact {
        bits: U256::MAX << zeros,
        heap,
        ..Fact::ANY
    }
}

/// The result of unsigned arithmetic that does not wrap.
fn of_exact(arithmetic: Arithmetic, a: &Fact, b: &Fact) -> Fact {
    let (min, max) = match arithmetic {
        Arithmetic::Add => (a.min.saturating_add(b.min), a.max.saturating_add(b.max)),
        Arithmetic::Sub => (a.min.saturating_sub(b.max), a.max.saturating_sub(b.min)),
        Arithmetic::Mul => (a.min.saturating_mul(b.min), a.max.saturating_mul(b.max)),
    };
    of_wrapping(arithmetic, a, b).intersection(&Fact {
        min,
        max,
        ..Fact::ANY
    })
}

fn of_arithmetic(arithmetic: Arithmetic, a: &Fact, b: &Fact) -> Fact {
    let exact = Fact::always_fits(arithmetic, IntType::UINT256, a, b);
    let mut fact = if exact {
        of_exact(arithmetic, a, b)
    } else {
        of_wrapping(arithmetic, a, b).tightened()
    };
    fact.signed_width = fact.signed_width.min(signed_width(arithmetic, a, b) as u16);
    fact
}

fn of_comparison(outcome: Option<bool>) -> Fact {
    outcome.map_or(Fact::BOOL, |truth| Fact::constant(U256::from(truth)))
}

fn of_opcode(opcode: Opcode, a: &Fact, b: &Fact) -> Fact {
    let amount = |word: U256| word.saturating_to::<usize>().min(256);
    let signed_width = a.signed_width.max(b.signed_width);
    match opcode {
        Opcode::Add => of_arithmetic(Arithmetic::Add, a, b),
        Opcode::Sub => of_arithmetic(Arithmetic::Sub, a, b),
        Opcode::Mul => of_arithmetic(Arithmetic::Mul, a, b),
        Opcode::Div if b.min.is_zero() => Fact::at_most(a.max),
        Opcode::Div => Fact::range(a.min / b.max, a.max / b.min),
        Opcode::SDiv => Fact::signed(usize::from(a.signed_width) + 1),
        Opcode::Mod => Fact::at_most(a.max.min(b.max.saturating_sub(U256::ONE))),
        Opcode::SMod => Fact::signed(a.signed_width.min(b.signed_width).into()),
        Opcode::SignExtend => Fact::signed(8 * (amount(a.max) + 1)),
        Opcode::Lt => of_comparison(Fact::less(a, b)),
        Opcode::Gt => of_comparison(Fact::less(b, a)),
        Opcode::Eq => {
            let lacks_bits_of =
                |x: &Fact, y: &Fact| y.as_constant().is_some_and(|word| word & x.bits != word);
            let apart =
                a.max < b.min || b.max < a.min || lacks_bits_of(a, b) || lacks_bits_of(b, a);
            of_comparison(apart.then_some(false))
        }
        Opcode::IsZero => of_comparison(a.truth().map(|truth| !truth)),
        Opcode::And => Fact {
            max: a.max.min(b.max),
            bits: a.bits & b.bits,
            signed_width,
            ..Fact::ANY
        }
        .tightened(),
        Opcode::Or => Fact {
            min: a.min.max(b.min),
            bits: a.bits | b.bits,
            signed_width,
            ..Fact::ANY
        }
        .tightened(),
        Opcode::Xor => Fact {
            bits: a.bits | b.bits,
            signed_width,
            ..Fact::ANY
        }
        .tightened(),
        Opcode::Not => Fact {
            min: !a.max,
            max: !a.min,
            signed_width: a.signed_width,
            ..Fact::ANY
        }
        .tightened(),
        Opcode::Byte => Fact::at_most(low_mask(8)),
        Opcode::Clz => Fact::at_most(U256::from(256)),
        Opcode::Shl => {
            let least = amount(a.min);
            let most = amount(a.max);
            let bits = if least == most {
                b.bits << least
            } else {
                U256::MAX << least
            };
            let (min, max) = if b.max.leading_zeros() >= most {
                (b.min << least, b.max << most)
            } else {
                (U256::ZERO, bits)
            };
            Fact {
                min,
                max,
                bits,
                ..Fact::signed(usize::from(b.signed_width) + most)
            }
            .tightened()
        }
        Opcode::Shr => {
            let least = amount(a.min);
            let most = amount(a.max);
            let bits = if least == most {
                b.bits >> least
            } else {
                U256::MAX
            };
            Fact {
                min: b.min >> most,
                max: b.max >> least,
                bits,
                ..Fact::ANY
            }
            .tightened()
        }
        Opcode::Sar => Fact::signed(
            usize::from(b.signed_width)
                .saturating_sub(amount(a.min))
                .max(1),
        ),
        Opcode::SLt
        | Opcode::SGt
        | Opcode::Call
        | Opcode::CallCode
        | Opcode::DelegateCall
        | Opcode::StaticCall => Fact::BOOL,
        Opcode::Address
        | Opcode::Caller
        | Opcode::Origin
        | Opcode::Coinbase
        | Opcode::Create
        | Opcode::Create2 => Fact::at_most(low_mask(ADDRESS_BITS)),
        Opcode::CallDataSize
        | Opcode::CodeSize
        | Opcode::ExtCodeSize
        | Opcode::ReturnDataSize
        | Opcode::MSize => Fact::at_most(low_mask(SIZE_BITS)),
        _ => Fact::ANY,
    }
}

#[cfg(test)]
mod tests;
