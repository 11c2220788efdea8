//! The addresses that worlds, generated calls and traces have in common.

use ferrosol_chain::Address;
use ferrosol_target::U256;

/// The addresses of the stand-ins that every new world has.
pub(crate) const STAND_INS: [Address; 4] = [
    Address::repeat_byte(0xb1),
    Address::repeat_byte(0xb2),
    Address::repeat_byte(0xb3),
    Address::repeat_byte(0xb4),
];

pub(crate) fn address_word(address: Address) -> U256 {
    address.into_word().into()
}
