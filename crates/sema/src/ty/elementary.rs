//! The elementary types. They are statics, so naming one never takes the interner's lock.

use super::{DataLocation, Ty, TyKind};

/// Builds the 32 integer types of one signedness, from the narrowest.
const fn integers(signed: bool) -> [TyKind<'static>; 32] {
    let mut kinds = [TyKind::Bool; 32];
    let mut index = 0;
    while index < 32 {
        kinds[index] = TyKind::Int {
            signed,
            bits: 8 * (index as u16 + 1),
        };
        index += 1;
    }
    kinds
}

static UNSIGNED_INTEGERS: [TyKind; 32] = integers(false);
static SIGNED_INTEGERS: [TyKind; 32] = integers(true);
static FIXED_BYTES: [TyKind; 32] = {
    let mut kinds = [TyKind::Bool; 32];
    let mut index = 0;
    while index < 32 {
        kinds[index] = TyKind::FixedBytes(index as u8 + 1);
        index += 1;
    }
    kinds
};
static ADDRESS: TyKind = TyKind::Address { payable: false };
static PAYABLE: TyKind = TyKind::Address { payable: true };
/// The types `bytes` and `string` at one location.
struct ByteStrings {
    bytes: TyKind<'static>,
    string: TyKind<'static>,
}

/// One entry for each location, at the index that [`byte_strings`] computes.
static BYTE_STRINGS: [ByteStrings; 7] = {
    const fn both(location: DataLocation) -> ByteStrings {
        ByteStrings {
            bytes: TyKind::Bytes(location),
            string: TyKind::String(location),
        }
    }
    [
        both(DataLocation::Storage { pointer: false }),
        both(DataLocation::Storage { pointer: true }),
        both(DataLocation::Memory),
        both(DataLocation::Calldata),
        both(DataLocation::Code { pointer: false }),
        both(DataLocation::Code { pointer: true }),
        both(DataLocation::Slice),
    ]
};
static BOOL: TyKind = TyKind::Bool;
static UNIT: TyKind = TyKind::Tuple(&[]);
static ERROR: TyKind = TyKind::Error;

const fn byte_strings(location: DataLocation) -> &'static ByteStrings {
    &BYTE_STRINGS[match location {
        DataLocation::Storage { pointer } => pointer as usize,
        DataLocation::Memory => 2,
        DataLocation::Calldata => 3,
        DataLocation::Code { pointer } => 4 + pointer as usize,
        DataLocation::Slice => 6,
    }]
}

impl<'a> Ty<'a> {
    /// `bool`.
    pub const BOOL: Ty<'a> = Ty(&BOOL);
    /// `address`.
    pub const ADDRESS: Ty<'a> = Ty(&ADDRESS);
    /// `address payable`.
    pub const PAYABLE: Ty<'a> = Ty(&PAYABLE);
    /// `uint8`.
    pub const UINT8: Ty<'a> = Ty::int(false, 8);
    /// `uint256`.
    pub const UINT256: Ty<'a> = Ty::int(false, 256);
    /// `int256`.
    pub const INT256: Ty<'a> = Ty::int(true, 256);
    /// `bytes4`, the type of a selector.
    pub const BYTES4: Ty<'a> = Ty::fixed_bytes(4);
    /// `bytes32`.
    pub const BYTES32: Ty<'a> = Ty::fixed_bytes(32);
    /// `bytes memory`.
    pub const BYTES_MEMORY: Ty<'a> = Ty::bytes(DataLocation::Memory);
    /// `bytes calldata`.
    pub const BYTES_CALLDATA: Ty<'a> = Ty::bytes(DataLocation::Calldata);
    /// `string memory`.
    pub const STRING_MEMORY: Ty<'a> = Ty::string(DataLocation::Memory);
    /// The empty tuple.
    pub const UNIT: Ty<'a> = Ty(&UNIT);
    /// The type of something whose error has been reported.
    pub const ERROR: Ty<'a> = Ty(&ERROR);

    /// Returns `intN` or `uintN`. `bits` must be a multiple of 8, from 8 to 256.
    pub const fn int(signed: bool, bits: u16) -> Ty<'a> {
        let types = if signed {
            &SIGNED_INTEGERS
        } else {
            &UNSIGNED_INTEGERS
        };
        Ty(&types[bits as usize / 8 - 1])
    }

    /// Returns `bytesN`. `size` must be from 1 to 32.
    pub const fn fixed_bytes(size: u8) -> Ty<'a> {
        Ty(&FIXED_BYTES[size as usize - 1])
    }

    /// Returns `bytes` at the given location.
    pub const fn bytes(location: DataLocation) -> Ty<'a> {
        Ty(&byte_strings(location).bytes)
    }

    /// Returns `string` at the given location.
    pub const fn string(location: DataLocation) -> Ty<'a> {
        Ty(&byte_strings(location).string)
    }

    /// Returns the static type for `kind`, if there is one.
    pub(super) fn predefined(kind: &TyKind<'a>) -> Option<Ty<'a>> {
        Some(match *kind {
            TyKind::Bool => Ty::BOOL,
            TyKind::Address { payable: false } => Ty::ADDRESS,
            TyKind::Address { payable: true } => Ty::PAYABLE,
            TyKind::Int { signed, bits } => Ty::int(signed, bits),
            TyKind::FixedBytes(size) => Ty::fixed_bytes(size),
            TyKind::Bytes(location) => Ty::bytes(location),
            TyKind::String(location) => Ty::string(location),
            TyKind::Tuple([]) => Ty::UNIT,
            TyKind::Error => Ty::ERROR,
            _ => return None,
        })
    }
}
