//! Transfer functions: what is known about an operation's result, given what is known about its
//! operands. The tests check them against the opcodes, with boundary words and with a solver.

use ferrosol_ir::{Arithmetic, Function, IntType, Op, Opcode, U256, Value};
use ferrosol_target::word;

use super::LatticeValue;

/// Gas keeps the sizes of calldata, code, return data and memory far below this many bits.
const SIZE_BITS: usize = 64;
/// The width of an account's address.
const ADDRESS_BITS: usize = 160;
/// The width of an offset or a size within an object's bytecode.
const DATA_BITS: usize = 32;
/// [`Op::HeapStart`] is the sum of three 32-bit numbers: a base, the spill area and an offset.
const HEAP_START_BITS: usize = 34;

impl LatticeValue {
    /// What follows from the operation that made a value, and from those of its operands that are
    /// constants.
    pub(crate) fn of_definition(function: &Function, value: Value) -> LatticeValue {
        let constant_or_any = |value: Value| match function.as_constant(value) {
            Some(&word) => LatticeValue::constant(word),
            None => LatticeValue::ANY,
        };
        match function.definition(value) {
            Some(inst) => LatticeValue::of_operation(inst.op, &inst.args, constant_or_any),
            None => constant_or_any(value),
        }
    }

    /// What holds of the result of an operation, where `lookup` tells what holds of an operand.
    pub(crate) fn of_operation(
        op: Op,
        args: &[Value],
        lookup: impl Fn(Value) -> LatticeValue,
    ) -> LatticeValue {
        let operand = |index: usize| {
            args.get(index)
                .map_or(LatticeValue::ANY, |&arg| lookup(arg))
        };
        LatticeValue::of_result(op, &operand(0), &operand(1))
    }

    /// What holds of the result of an operation, given its first two operands.
    pub(crate) fn of_result(op: Op, a: &LatticeValue, b: &LatticeValue) -> LatticeValue {
        match op {
            Op::Evm(opcode) => of_opcode(opcode, a, b),
            Op::Checked(arithmetic, ty) if ty.signed => {
                of_opcode(arithmetic.opcode(), a, b).meet(&LatticeValue::of_type(ty))
            }
            Op::Checked(arithmetic, ty) => {
                LatticeValue::of_type(ty).meet(&of_exact_arithmetic(arithmetic, a, b))
            }
            Op::AssumeRange(ty) => LatticeValue::of_type(ty).meet(a),
            Op::Alloc | Op::Object(_) | Op::FreePointer => LatticeValue {
                is_heap_pointer: true,
                ..LatticeValue::ANY
            },
            Op::HeapStart(_) => LatticeValue {
                is_heap_pointer: true,
                ..LatticeValue::unsigned(HEAP_START_BITS)
            },
            Op::DataOffset(_) | Op::DataSize(_) => LatticeValue::unsigned(DATA_BITS),
            Op::LinkSymbol(_) => LatticeValue::unsigned(ADDRESS_BITS),
            _ => LatticeValue::ANY,
        }
    }

    /// Whether checked arithmetic on such operands cannot fail.
    pub(crate) fn never_overflows(
        arithmetic: Arithmetic,
        ty: IntType,
        a: &LatticeValue,
        b: &LatticeValue,
    ) -> bool {
        if ty.signed {
            return signed_result_width(arithmetic, a, b) <= ty.bits;
        }
        match arithmetic {
            Arithmetic::Sub => a.min >= b.max,
            Arithmetic::Add | Arithmetic::Mul => ty.checked(arithmetic, a.max, b.max).is_some(),
        }
    }
}

fn of_opcode(opcode: Opcode, a: &LatticeValue, b: &LatticeValue) -> LatticeValue {
    match opcode {
        Opcode::Add => of_arithmetic(Arithmetic::Add, a, b),
        Opcode::Sub => of_arithmetic(Arithmetic::Sub, a, b),
        Opcode::Mul => of_arithmetic(Arithmetic::Mul, a, b),
        // Division by zero gives zero.
        Opcode::Div if b.min.is_zero() => LatticeValue::at_most(a.max),
        Opcode::Div => LatticeValue::range(a.min / b.max, a.max / b.min),
        // The most negative number divided by -1 needs one more bit.
        Opcode::SDiv => LatticeValue::signed(usize::from(a.signed_width) + 1),
        Opcode::Mod => LatticeValue::at_most(a.max.min(b.max.saturating_sub(U256::ONE))),
        Opcode::SMod => LatticeValue::signed(a.signed_width.min(b.signed_width).into()),
        Opcode::SignExtend => LatticeValue::signed(8 * (clamp_to_word_width(a.max) + 1)),

        Opcode::Lt => of_comparison(LatticeValue::is_less(a, b)),
        Opcode::Gt => of_comparison(LatticeValue::is_less(b, a)),
        Opcode::Eq if are_disjoint(a, b) => LatticeValue::constant(U256::ZERO),
        Opcode::Eq | Opcode::SLt | Opcode::SGt => LatticeValue::BOOL,
        Opcode::IsZero => of_comparison(a.truth().map(|truth| !truth)),

        Opcode::And => LatticeValue {
            max: a.max.min(b.max),
            ..of_bitwise(a.possible_bits & b.possible_bits, a, b)
        }
        .reduced(),
        Opcode::Or => LatticeValue {
            min: a.min.max(b.min),
            ..of_bitwise(a.possible_bits | b.possible_bits, a, b)
        }
        .reduced(),
        Opcode::Xor => of_bitwise(a.possible_bits | b.possible_bits, a, b).reduced(),
        Opcode::Not => of_not(a),
        Opcode::Byte => LatticeValue::unsigned(8),
        Opcode::Clz => LatticeValue::at_most(U256::from(256)),
        Opcode::Shl => of_shift_left(a, b),
        Opcode::Shr => of_shift_right(a, b),
        Opcode::Sar => {
            let width = usize::from(b.signed_width).saturating_sub(clamp_to_word_width(a.min));
            LatticeValue::signed(width.max(1))
        }

        Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall => {
            LatticeValue::BOOL
        }
        Opcode::Address
        | Opcode::Caller
        | Opcode::Origin
        | Opcode::Coinbase
        | Opcode::Create
        | Opcode::Create2 => LatticeValue::unsigned(ADDRESS_BITS),
        Opcode::CallDataSize
        | Opcode::CodeSize
        | Opcode::ExtCodeSize
        | Opcode::ReturnDataSize
        | Opcode::MSize => LatticeValue::unsigned(SIZE_BITS),
        _ => LatticeValue::ANY,
    }
}

/// The result of `ADD`, `SUB` or `MUL`, which may wrap.
fn of_arithmetic(arithmetic: Arithmetic, a: &LatticeValue, b: &LatticeValue) -> LatticeValue {
    let mut result = if LatticeValue::never_overflows(arithmetic, IntType::UINT256, a, b) {
        of_exact_arithmetic(arithmetic, a, b)
    } else {
        of_wrapping_arithmetic(arithmetic, a, b).reduced()
    };
    result.signed_width = result
        .signed_width
        .min(signed_result_width(arithmetic, a, b));
    result
}

/// The result of unsigned arithmetic that does not wrap.
fn of_exact_arithmetic(arithmetic: Arithmetic, a: &LatticeValue, b: &LatticeValue) -> LatticeValue {
    let (min, max) = match arithmetic {
        Arithmetic::Add => (a.min.saturating_add(b.min), a.max.saturating_add(b.max)),
        Arithmetic::Sub => (a.min.saturating_sub(b.max), a.max.saturating_sub(b.min)),
        Arithmetic::Mul => (a.min.saturating_mul(b.min), a.max.saturating_mul(b.max)),
    };
    of_wrapping_arithmetic(arithmetic, a, b).meet(&LatticeValue {
        min,
        max,
        ..LatticeValue::ANY
    })
}

/// The trailing zero bits and the provenance of a result, which hold whether it wraps or not.
fn of_wrapping_arithmetic(
    arithmetic: Arithmetic,
    a: &LatticeValue,
    b: &LatticeValue,
) -> LatticeValue {
    let zeros_a = a.possible_bits.trailing_zeros();
    let zeros_b = b.possible_bits.trailing_zeros();
    let zeros = match arithmetic {
        Arithmetic::Add | Arithmetic::Sub => zeros_a.min(zeros_b),
        Arithmetic::Mul => zeros_a + zeros_b,
    };
    // An offset that is surely negative may take the pointer out of the heap.
    let advances = |pointer: &LatticeValue, offset: &LatticeValue| {
        pointer.is_heap_pointer && !word::is_negative(offset.min)
    };
    LatticeValue {
        possible_bits: U256::MAX << zeros,
        is_heap_pointer: arithmetic == Arithmetic::Add && (advances(a, b) || advances(b, a)),
        ..LatticeValue::ANY
    }
}

/// The number of bits that the exact result of signed arithmetic needs. It may exceed 256.
fn signed_result_width(arithmetic: Arithmetic, a: &LatticeValue, b: &LatticeValue) -> u16 {
    match arithmetic {
        Arithmetic::Add | Arithmetic::Sub => a.signed_width.max(b.signed_width) + 1,
        Arithmetic::Mul => a.signed_width + b.signed_width,
    }
}

fn of_comparison(outcome: Option<bool>) -> LatticeValue {
    match outcome {
        Some(is_true) => LatticeValue::constant(U256::from(is_true)),
        None => LatticeValue::BOOL,
    }
}

/// Whether two values surely differ: their ranges do not overlap, or one is a constant with a bit
/// that the other cannot have.
fn are_disjoint(a: &LatticeValue, b: &LatticeValue) -> bool {
    let excludes = |value: &LatticeValue, other: &LatticeValue| {
        other
            .as_constant()
            .is_some_and(|word| word & value.possible_bits != word)
    };
    a.max < b.min || b.max < a.min || excludes(a, b) || excludes(b, a)
}

/// A bitwise operation keeps the copies of the sign bit that both of its operands have.
fn of_bitwise(possible: U256, a: &LatticeValue, b: &LatticeValue) -> LatticeValue {
    LatticeValue {
        possible_bits: possible,
        signed_width: a.signed_width.max(b.signed_width),
        ..LatticeValue::ANY
    }
}

fn of_not(value: &LatticeValue) -> LatticeValue {
    LatticeValue {
        min: !value.max,
        max: !value.min,
        signed_width: value.signed_width,
        ..LatticeValue::ANY
    }
    .reduced()
}

fn of_shift_left(shift: &LatticeValue, value: &LatticeValue) -> LatticeValue {
    let min_shift = clamp_to_word_width(shift.min);
    let max_shift = clamp_to_word_width(shift.max);
    let shifted_bits = if min_shift == max_shift {
        value.possible_bits
    } else {
        U256::MAX
    };

    let mut result = LatticeValue::signed(usize::from(value.signed_width) + max_shift);
    result.possible_bits = shifted_bits << min_shift;
    // The range survives only if no set bit can be shifted out.
    if value.max.leading_zeros() >= max_shift {
        result.min = value.min << min_shift;
        result.max = value.max << max_shift;
    }
    result.reduced()
}

fn of_shift_right(shift: &LatticeValue, value: &LatticeValue) -> LatticeValue {
    let min_shift = clamp_to_word_width(shift.min);
    let max_shift = clamp_to_word_width(shift.max);
    LatticeValue {
        min: value.min >> max_shift,
        max: value.max >> min_shift,
        possible_bits: if min_shift == max_shift {
            value.possible_bits >> min_shift
        } else {
            U256::MAX
        },
        ..LatticeValue::ANY
    }
    .reduced()
}

/// An amount of 256 or more has the same effect as 256.
fn clamp_to_word_width(amount: U256) -> usize {
    amount.saturating_to::<usize>().min(256)
}
