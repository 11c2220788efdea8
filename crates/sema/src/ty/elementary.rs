//! The types that every program uses. They are statics, so that no thread waits to name one.

use super::{Location, Ty, TyKind};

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

static INTEGERS: [[TyKind; 32]; 2] = [integers(false), integers(true)];
static FIXED_BYTES: [TyKind; 32] = {
    let mut kinds = [TyKind::Bool; 32];
    let mut index = 0;
    while index < 32 {
        kinds[index] = TyKind::FixedBytes(index as u8 + 1);
        index += 1;
    }
    kinds
};
static ADDRESSES: [TyKind; 2] = [
    TyKind::Address { payable: false },
    TyKind::Address { payable: true },
];
/// `bytes` and `string`, at the index that [`byte_strings`] gives each location.
static BYTE_STRINGS: [[TyKind; 2]; 7] = {
    const fn both(location: Location) -> [TyKind<'static>; 2] {
        [TyKind::Bytes(location), TyKind::String(location)]
    }
    [
        both(Location::Storage { pointer: false }),
        both(Location::Storage { pointer: true }),
        both(Location::Memory),
        both(Location::Calldata),
        both(Location::Code { pointer: false }),
        both(Location::Code { pointer: true }),
        both(Location::Slice),
    ]
};
static BOOL: TyKind = TyKind::Bool;
static UNIT: TyKind = TyKind::Tuple(&[]);
static ERROR: TyKind = TyKind::Error;

const fn byte_strings(location: Location) -> &'static [TyKind<'static>; 2] {
    &BYTE_STRINGS[match location {
        Location::Storage { pointer } => pointer as usize,
        Location::Memory => 2,
        Location::Calldata => 3,
        Location::Code { pointer } => 4 + pointer as usize,
        Location::Slice => 6,
    }]
}

impl<'a> Ty<'a> {
    pub const BOOL: Ty<'a> = Ty(&BOOL);
    pub const ADDRESS: Ty<'a> = Ty(&ADDRESSES[0]);
    pub const PAYABLE: Ty<'a> = Ty(&ADDRESSES[1]);
    pub const UINT8: Ty<'a> = Ty::int(false, 8);
    pub const UINT256: Ty<'a> = Ty::int(false, 256);
    pub const INT256: Ty<'a> = Ty::int(true, 256);
    pub const BYTES4: Ty<'a> = Ty::fixed_bytes(4);
    pub const BYTES32: Ty<'a> = Ty::fixed_bytes(32);
    pub const BYTES_MEMORY: Ty<'a> = Ty::bytes(Location::Memory);
    pub const BYTES_CALLDATA: Ty<'a> = Ty::bytes(Location::Calldata);
    pub const STRING_MEMORY: Ty<'a> = Ty::string(Location::Memory);
    /// The empty tuple.
    pub const UNIT: Ty<'a> = Ty(&UNIT);
    pub const ERROR: Ty<'a> = Ty(&ERROR);

    /// `bits` is a multiple of 8, from 8 to 256.
    pub const fn int(signed: bool, bits: u16) -> Ty<'a> {
        Ty(&INTEGERS[signed as usize][bits as usize / 8 - 1])
    }

    /// `size` is from 1 to 32.
    pub const fn fixed_bytes(size: u8) -> Ty<'a> {
        Ty(&FIXED_BYTES[size as usize - 1])
    }

    pub const fn bytes(location: Location) -> Ty<'a> {
        Ty(&byte_strings(location)[0])
    }

    pub const fn string(location: Location) -> Ty<'a> {
        Ty(&byte_strings(location)[1])
    }

    pub(super) fn predefined(kind: &TyKind<'a>) -> Option<Ty<'a>> {
        Some(match *kind {
            TyKind::Bool => Ty::BOOL,
            TyKind::Address { payable } => Ty(&ADDRESSES[usize::from(payable)]),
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
