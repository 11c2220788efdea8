//! The rules for implicit and explicit conversions. [`Ty::ERROR`] converts to and from every type.

use ferrosol_syntax::ast::Mutability;
use ferrosol_target::U256;
use ferrosol_target::word::low_mask;
use smallvec::SmallVec;

use crate::hir::{ContractId, Declarations};
use crate::ty::{Callable, CallableKind, DataLocation, Rational, Ty, TyKind};

impl<'a> Declarations<'a> {
    /// Whether a value of type `from` may stand where `to` is expected.
    pub fn converts_implicitly(&self, from: Ty<'a>, to: Ty<'a>) -> bool {
        if from == to {
            // A value can never be expected at one of these types.
            return !matches!(
                *from,
                TyKind::Inaccessible | TyKind::Rational { .. } | TyKind::StringLiteral(_)
            );
        }
        match (*from, *to) {
            (TyKind::Error, _) | (_, TyKind::Error) => true,
            (TyKind::Address { .. }, TyKind::Address { payable }) => !payable,
            (
                TyKind::Int { signed, bits },
                TyKind::Int {
                    signed: to_signed,
                    bits: to_bits,
                },
            ) => signed == to_signed && bits <= to_bits,
            (TyKind::Int { .. }, TyKind::Fixed { .. }) => covers_whole_numbers(to, from),
            (
                TyKind::Fixed { bits, decimals, .. },
                TyKind::Fixed {
                    bits: to_bits,
                    decimals: to_decimals,
                    ..
                },
            ) => decimals <= to_decimals && bits <= to_bits && covers_whole_numbers(to, from),
            (TyKind::Rational { value, .. }, TyKind::Int { signed, bits }) => {
                value.fits(signed, bits)
            }
            (
                TyKind::Rational { value, .. },
                TyKind::Fixed {
                    signed,
                    bits,
                    decimals,
                },
            ) => value.scaled(decimals, &self.types).fits(signed, bits),
            (TyKind::Rational { value, hex_bytes }, TyKind::FixedBytes(size)) => {
                value.is_zero() || hex_bytes == Some(size)
            }
            (TyKind::FixedBytes(size), TyKind::FixedBytes(to_size)) => size <= to_size,
            (TyKind::StringLiteral(bytes), TyKind::FixedBytes(size)) => {
                bytes.len() <= usize::from(size)
            }
            (TyKind::StringLiteral(_), TyKind::Bytes(location)) => accepts_copies(location),
            (TyKind::StringLiteral(bytes), TyKind::String(location)) => {
                accepts_copies(location) && str::from_utf8(bytes).is_ok()
            }
            (TyKind::Contract(derived), TyKind::Contract(base)) => {
                self.contracts[derived].linearization.contains(&base)
            }
            (TyKind::Bytes(source), TyKind::Bytes(target))
            | (TyKind::String(source), TyKind::String(target)) => location_converts(source, target),
            (TyKind::Struct(id, source), TyKind::Struct(to_id, target)) => {
                id == to_id && location_converts(source, target)
            }
            (TyKind::Array { .. }, TyKind::Array { .. }) => self.array_converts(from, to),
            (
                TyKind::Wrapper {
                    id,
                    arguments,
                    inner,
                },
                TyKind::Wrapper {
                    id: to_id,
                    arguments: to_arguments,
                    inner: to_inner,
                },
            ) => {
                (id, arguments) == (to_id, to_arguments)
                    && self.converts_implicitly(inner, to_inner)
            }
            (TyKind::Slice(array), _) => {
                array.location() == Some(DataLocation::Calldata)
                    && array.is_dynamically_sized()
                    && self.converts_implicitly(array, to)
            }
            (TyKind::Tuple(sources), TyKind::Tuple(targets)) => {
                sources.len() == targets.len()
                    && sources.iter().zip(targets).all(|(source, target)| {
                        target.is_none_or(|target| {
                            source.is_some_and(|source| self.converts_implicitly(source, target))
                        })
                    })
            }
            _ => match (from.callable(), to.callable()) {
                (Some(from), Some(to)) => callable_converts(from, to),
                _ => false,
            },
        }
    }

    /// Whether one array type converts implicitly to another.
    fn array_converts(&self, from: Ty<'a>, to: Ty<'a>) -> bool {
        let TyKind::Array {
            element,
            length,
            location,
        } = *from
        else {
            return false;
        };
        let TyKind::Array {
            element: to_element,
            length: to_length,
            location: to_location,
        } = *to
        else {
            return false;
        };
        if to.is_storage_place() {
            // A copy into storage goes element by element, and clears what is left over.
            let has_room = to_length.is_none_or(|room| length.is_some_and(|length| length <= room));
            return has_room && self.converts_implicitly(element, to_element);
        }
        location_converts(location, to_location)
            && length == to_length
            && element == self.types.as_part_of(to_element, location)
    }

    /// Whether `T(x)` is allowed, for an `x` of type `from`.
    pub fn converts_explicitly(&self, from: Ty<'a>, to: Ty<'a>) -> bool {
        const UINT160: TyKind = TyKind::Int {
            signed: false,
            bits: 160,
        };
        const ADDRESS: TyKind = TyKind::Address { payable: false };
        if self.converts_implicitly(from, to) {
            return true;
        }
        match (*from, *to) {
            (TyKind::Address { .. }, TyKind::Address { .. })
            | (ADDRESS, UINT160 | TyKind::FixedBytes(20))
            | (UINT160 | TyKind::FixedBytes(20), ADDRESS)
            | (TyKind::Int { .. }, TyKind::Enum(_))
            | (TyKind::Enum(_), TyKind::Int { signed: false, .. })
            | (TyKind::Fixed { .. }, TyKind::Fixed { .. } | TyKind::Int { .. })
            | (TyKind::FixedBytes(_) | TyKind::Bytes(_), TyKind::FixedBytes(_)) => true,
            // A contract that accepts Ether corresponds to `address payable`.
            (TyKind::Address { payable }, TyKind::Contract(id)) => payable || !self.is_payable(id),
            (TyKind::Contract(id), TyKind::Address { payable }) => !payable || self.is_payable(id),
            // One conversion may change the sign or the width, but not both.
            (
                TyKind::Int { signed, bits },
                TyKind::Int {
                    signed: to_signed,
                    bits: to_bits,
                },
            ) => signed == to_signed || bits == to_bits,
            (
                TyKind::Int { signed, bits },
                TyKind::Fixed {
                    signed: to_signed,
                    bits: to_bits,
                    ..
                },
            ) => signed == to_signed && bits == to_bits,
            (
                TyKind::Int {
                    signed: false,
                    bits,
                },
                TyKind::FixedBytes(size),
            )
            | (
                TyKind::FixedBytes(size),
                TyKind::Int {
                    signed: false,
                    bits,
                }
                | TyKind::Fixed { bits, .. },
            ) => bits == 8 * u16::from(size),
            (TyKind::Rational { value, .. }, _) => self.number_converts_explicitly(value, to),
            (TyKind::Bytes(_) | TyKind::String(_), TyKind::Bytes(_) | TyKind::String(_)) => from
                .location()
                .zip(to.location())
                .is_some_and(|(from, to)| to.holds(from.of_parts())),
            (TyKind::Slice(array), _) => self.converts_explicitly(array, to),
            // `address(L)` is the address of the library `L`.
            (TyKind::TypeOf(named), ADDRESS) => {
                matches!(*named, TyKind::Contract(id) if self.contract_is_library(id))
            }
            _ => false,
        }
    }

    fn number_converts_explicitly(&self, value: Rational<'a>, to: Ty<'a>) -> bool {
        match *to {
            TyKind::Address { payable } => value.is_zero() || (!payable && value.fits(false, 160)),
            TyKind::Enum(id) => {
                let count = U256::from(self.enums[id].syntax.variants.len());
                value.to_word().is_some_and(|index| index < count)
            }
            TyKind::Fixed { .. } => self
                .number_type(value)
                .is_some_and(|own| self.converts_explicitly(own, to)),
            _ => false,
        }
    }

    /// Returns the narrowest integer or fixed-point type for a literal.
    fn number_type(&self, value: Rational<'a>) -> Option<Ty<'a>> {
        if value.is_integer() {
            value.integer_type()
        } else {
            value.fixed_point_type(&self.types)
        }
    }

    /// Returns the type that a value takes at run time when its context asks for no particular
    /// type, such as `uint8` for the literal `1`. The term is solc's. Returns `None` if the
    /// expression has no value at run time.
    pub fn mobile_type(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        match *ty {
            TyKind::Rational { value, .. } => self.number_type(value),
            TyKind::StringLiteral(_) => Some(Ty::STRING_MEMORY),
            TyKind::Slice(array) => {
                let is_plain = array.location() == Some(DataLocation::Calldata)
                    && array.is_dynamically_sized()
                    && !array
                        .element()
                        .is_some_and(|element| self.is_dynamically_encoded(element));
                Some(if is_plain { array } else { ty })
            }
            TyKind::Tuple(components) => {
                let mut mobile = SmallVec::<[_; 4]>::new();
                for &component in components {
                    mobile.push(match component {
                        Some(ty) => Some(self.mobile_type(ty)?),
                        None => None,
                    });
                }
                Some(self.types.tuple(&mobile))
            }
            TyKind::Special(callable) => {
                (callable.kind == CallableKind::Library && callable.is_bare()).then_some(ty)
            }
            TyKind::TypeOf(_) | TyKind::TypeInfo(_) | TyKind::Magic(_) => None,
            _ => Some(self.types.as_pointer(ty)),
        }
    }

    /// Returns the mobile type of `a` if `b` converts to it, or else that of `b` if `a` converts to
    /// it.
    pub fn common_type(&self, a: Ty<'a>, b: Ty<'a>) -> Option<Ty<'a>> {
        let holding = |own, other| {
            self.mobile_type(own)
                .filter(|&own| self.converts_implicitly(other, own))
        };
        holding(a, b).or_else(|| holding(b, a))
    }

    /// Whether the contract accepts plain transfers of Ether.
    pub fn is_payable(&self, id: ContractId) -> bool {
        let contract = &self.contracts[id];
        contract.receive.is_some()
            || contract
                .fallback
                .is_some_and(|fallback| self.functions[fallback].mutability == Mutability::Payable)
    }
}

/// Whether data from anywhere can be copied to `location`.
fn accepts_copies(location: DataLocation) -> bool {
    matches!(
        location,
        DataLocation::Memory
            | DataLocation::Slice
            | DataLocation::Storage { pointer: false }
            | DataLocation::Code { pointer: false }
    )
}

/// Whether data at `from` can be used at `to`, either by copying it or by pointing to it.
fn location_converts(from: DataLocation, to: DataLocation) -> bool {
    accepts_copies(to) || std::mem::discriminant(&from) == std::mem::discriminant(&to)
}

/// Whether two callables differ only in mutability, and `from` promises at least as much as `to`.
fn callable_converts(from: Callable, to: Callable) -> bool {
    let allowed = match to.mutability {
        Mutability::Payable => from.mutability == Mutability::Payable,
        // Paying nothing is a way to call a payable function.
        permitted => from.mutability.min(Mutability::NonPayable) <= permitted,
    };
    allowed
        && from
            == Callable {
                mutability: from.mutability,
                ..to
            }
}

/// Whether the type `wide` can hold every integer that the type `narrow` can.
fn covers_whole_numbers(wide: Ty, narrow: Ty) -> bool {
    let wide = IntegerRange::of(wide);
    let narrow = IntegerRange::of(narrow);
    wide.below_zero >= narrow.below_zero && wide.above_zero >= narrow.above_zero
}

/// How far the integers of an integer or fixed-point type extend on each side of zero.
#[derive(Default)]
struct IntegerRange {
    below_zero: U256,
    above_zero: U256,
}

impl IntegerRange {
    fn of(ty: Ty) -> IntegerRange {
        let (signed, bits, decimals) = match *ty {
            TyKind::Int { signed, bits } => (signed, bits, 0),
            TyKind::Fixed {
                signed,
                bits,
                decimals,
            } => (signed, bits, decimals),
            _ => return IntegerRange::default(),
        };
        let Some(scale) = U256::from(10).checked_pow(U256::from(decimals)) else {
            return IntegerRange::default();
        };
        let highest = low_mask(usize::from(bits - u16::from(signed)));
        let lowest = if signed {
            highest + U256::ONE
        } else {
            U256::ZERO
        };
        IntegerRange {
            below_zero: lowest / scale,
            above_zero: highest / scale,
        }
    }
}
