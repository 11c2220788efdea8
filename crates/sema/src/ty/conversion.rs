//! Which types convert to which. [`Ty::ERROR`] converts to and from everything.

use ferrosol_syntax::ast::Mutability;
use ferrosol_target::U256;
use ferrosol_target::word::low_mask;
use smallvec::SmallVec;

use super::{Callable, CallableKind, Location, Rational, Ty, TyKind};
use crate::hir::{ContractId, Declarations};

impl<'a> Declarations<'a> {
    /// Whether a value of type `from` may stand where `to` is expected.
    pub fn converts_implicitly(&self, from: Ty<'a>, to: Ty<'a>) -> bool {
        if from == to {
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
            (TyKind::StringLiteral(_), TyKind::Bytes(location)) => takes_copies(location),
            (TyKind::StringLiteral(bytes), TyKind::String(location)) => {
                takes_copies(location) && str::from_utf8(bytes).is_ok()
            }
            (TyKind::Contract(derived), TyKind::Contract(base)) => {
                self.contracts[derived].linearization.contains(&base)
            }
            (TyKind::Bytes(source), TyKind::Bytes(target))
            | (TyKind::String(source), TyKind::String(target)) => relocates(source, target),
            (TyKind::Struct(id, source), TyKind::Struct(to_id, target)) => {
                id == to_id && relocates(source, target)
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
                array.location() == Some(Location::Calldata)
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
            _ => from
                .callable()
                .zip(to.callable())
                .is_some_and(|(from, to)| callable_converts(from, to)),
        }
    }

    fn array_converts(&self, from: Ty<'a>, to: Ty<'a>) -> bool {
        let (
            TyKind::Array {
                element,
                length,
                location,
            },
            TyKind::Array {
                element: to_element,
                length: to_length,
                location: to_location,
            },
        ) = (*from, *to)
        else {
            return false;
        };
        if to.is_storage_place() {
            // A copy into storage goes element by element, and clears what is left over.
            let has_room = to_length.is_none_or(|room| length.is_some_and(|length| length <= room));
            return has_room && self.converts_implicitly(element, to_element);
        }
        relocates(location, to_location)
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
            (TyKind::Address { payable }, TyKind::Contract(id)) => payable || !self.is_payable(id),
            (TyKind::Contract(id), TyKind::Address { payable }) => !payable || self.is_payable(id),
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
            (TyKind::TypeOf(named), ADDRESS) => {
                matches!(*named, TyKind::Contract(id) if self.names_library(id))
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

    fn number_type(&self, value: Rational<'a>) -> Option<Ty<'a>> {
        if value.is_integer() {
            value.integer_type()
        } else {
            value.fixed_point_type(&self.types)
        }
    }

    /// The type that a value takes when it must be held at run time and nothing asks for another.
    pub fn mobile_type(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        match *ty {
            TyKind::Rational { value, .. } => self.number_type(value),
            TyKind::StringLiteral(_) => Some(Ty::STRING_MEMORY),
            TyKind::Slice(array) => {
                let is_plain = array.location() == Some(Location::Calldata)
                    && array.is_dynamically_sized()
                    && !array
                        .element()
                        .is_some_and(|element| self.is_dynamically_encoded(element));
                Some(if is_plain { array } else { ty })
            }
            TyKind::Tuple(components) => {
                let mobile = |component: &Option<Ty<'a>>| {
                    component.map_or(Some(None), |ty| self.mobile_type(ty).map(Some))
                };
                Some(
                    self.types.tuple(
                        &components
                            .iter()
                            .map(mobile)
                            .collect::<Option<SmallVec<[_; 4]>>>()?,
                    ),
                )
            }
            TyKind::Special(callable) => {
                (callable.kind == CallableKind::Library && callable.is_bare()).then_some(ty)
            }
            TyKind::TypeOf(_) | TyKind::TypeInfo(_) | TyKind::Magic(_) => None,
            _ => Some(self.types.as_pointer(ty)),
        }
    }

    /// The type of `a` or of `b`, whichever holds both.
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

    pub(crate) fn names_library(&self, id: ContractId) -> bool {
        self.contracts[id].kind == ferrosol_syntax::ast::ContractKind::Library
    }
}

/// Whether data from anywhere can be copied to `location`.
fn takes_copies(location: Location) -> bool {
    matches!(
        location,
        Location::Memory
            | Location::Slice
            | Location::Storage { pointer: false }
            | Location::Code { pointer: false }
    )
}

fn relocates(from: Location, to: Location) -> bool {
    takes_copies(to) || std::mem::discriminant(&from) == std::mem::discriminant(&to)
}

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

/// Whether every whole number of the integer or fixed-point type `narrow` is one of `wide`.
fn covers_whole_numbers(wide: Ty, narrow: Ty) -> bool {
    // The magnitudes of the lowest and the highest whole number.
    let bounds = |ty: Ty| {
        let (signed, bits, decimals) = match *ty {
            TyKind::Int { signed, bits } => (signed, bits, 0),
            TyKind::Fixed {
                signed,
                bits,
                decimals,
            } => (signed, bits, decimals),
            _ => return [U256::ZERO; 2],
        };
        let highest = low_mask(usize::from(bits - u16::from(signed)));
        let lowest = if signed {
            highest + U256::ONE
        } else {
            U256::ZERO
        };
        let scale = U256::from(10).checked_pow(U256::from(decimals));
        [lowest, highest].map(|units| scale.map_or(U256::ZERO, |scale| units / scale))
    };
    bounds(wide)
        .iter()
        .zip(bounds(narrow))
        .all(|(&wide, narrow)| wide >= narrow)
}
