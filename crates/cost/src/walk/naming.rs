//! Attaches the user's names to atoms, so that they can become the symbols of a formula.
//!
//! Most names are known from the instruction that yields the atom. A member of a packed slot is
//! recognized by the shifts and masks that extract it:
//!
//! ```text
//! and(0xffff, shr(8, slot))    the 16 bits from bit 8
//! shr(160, slot)               the 96 bits from bit 160
//! shr(1, and(slot, mask))      the length of a string, if the mask is not a constant
//! ```

use ferrosol_ir::{Opcode, U256};

use super::Walk;
use crate::formula::SymbolKind;
use crate::names::{self, NamedValue, SlotField, ValueName};
use crate::prover::words::{WORD_BITS, Word, WordTable};
use crate::site::Site;

const SLOT_BITS: usize = WORD_BITS as usize;

impl Walk<'_> {
    /// Names a word, if it is an atom and has no name yet.
    pub(super) fn set_name(&mut self, word: Word, named: NamedValue) {
        if let Some(atom) = self.prover.words.as_atom(word) {
            self.prover.words.atoms[atom].named.get_or_insert(named);
        }
    }

    /// Names a word that the current instruction yields, and returns it.
    pub(super) fn name_result(
        &mut self,
        word: Word,
        kind: SymbolKind,
        name: ValueName,
        site: Site,
    ) -> Word {
        self.set_name(word, NamedValue { kind, name, site });
        if let Some(atom) = self.prover.words.as_atom(word) {
            self.named_results.push((atom, self.position));
        }
        word
    }

    pub(super) fn name_builtin_length(
        &mut self,
        word: Word,
        name: &'static str,
        site: Site,
    ) -> Word {
        self.name_result(word, SymbolKind::Length, ValueName::Builtin(name), site)
    }

    /// Names the result of an operation at `site`, if it is a field of a loaded slot.
    pub(super) fn name_slot_field(&mut self, word: Word, site: Site) {
        let Some((load, field)) = match_slot_field(&self.prover.words, word) else {
            return;
        };
        let site = match field {
            SlotField::Bits { .. } => {
                names::site_of_field(self.analysis.names.sources(), load.site, site)
            }
            SlotField::ByteLength => load.site,
        };
        self.name_result(word, load.kind, ValueName::Stored(load.slot, field), site);
    }

    /// Tells each variable which instructions have yielded the atoms that it stands for.
    pub(super) fn record_variable_uses(&mut self) {
        for (atom, position) in std::mem::take(&mut self.named_results) {
            if let Some(&variable) = self.atom_variables.get(&atom) {
                self.variables.record_use(variable, position);
            }
        }
    }
}

/// The name of a word that is a whole loaded slot, taken apart.
struct SlotLoad {
    kind: SymbolKind,
    /// The number of the slot, if that is a constant.
    slot: Option<U256>,
    site: Site,
}

fn match_slot_load(words: &WordTable, word: Word) -> Option<SlotLoad> {
    let named = words.atoms[words.as_atom(word)?].named.as_ref()?;
    let ValueName::Stored(slot, SlotField::WHOLE_SLOT) = named.name else {
        return None;
    };
    Some(SlotLoad {
        kind: named.kind,
        slot,
        site: named.site,
    })
}

/// Matches the patterns in the module's example.
fn match_slot_field(words: &WordTable, word: Word) -> Option<(SlotLoad, SlotField)> {
    if let (Opcode::And, [mask, masked]) = words.as_operation(word)? {
        let (shift, source) = match_right_shift(words, masked).unwrap_or((0, masked));
        let width = match_byte_mask(words, mask)?;
        if shift % 8 != 0 {
            return None;
        }
        return Some((
            match_slot_load(words, source)?,
            SlotField::Bits { shift, width },
        ));
    }

    match match_right_shift(words, word)? {
        (1, masked) => {
            let (Opcode::And, [a, b]) = words.as_operation(masked)? else {
                return None;
            };
            // The mask of a length depends on the slot's lowest bit, which tells a long string from
            // a short one. With a constant mask, this is a number that is being halved.
            if words.as_constant(a).is_some() {
                return None;
            }
            let load = match_slot_load(words, a).or_else(|| match_slot_load(words, b))?;
            Some((load, SlotField::ByteLength))
        }
        // The optimizer may have merged the shift of a member with a division of it. The result is
        // then at most that member, so the shift is rounded down to a whole byte.
        (shift @ 8..SLOT_BITS, source) => {
            let shift = shift - shift % 8;
            let width = SLOT_BITS - shift;
            Some((
                match_slot_load(words, source)?,
                SlotField::Bits { shift, width },
            ))
        }
        _ => None,
    }
}

/// Matches a right shift by a constant, or a division by a power of two. Returns the number of bits
/// and the word that is shifted.
fn match_right_shift(words: &WordTable, word: Word) -> Option<(usize, Word)> {
    match words.as_operation(word)? {
        (Opcode::Shr, [shift, source]) => {
            Some((u16::try_from(shift.as_small()?).ok()?.into(), source))
        }
        (Opcode::Div, [source, divisor]) => {
            let divisor = words.as_constant(divisor)?;
            divisor.is_power_of_two().then(|| (divisor.log2(), source))
        }
        _ => None,
    }
}

/// Matches a constant that keeps some whole low bytes, and returns their width in bits.
fn match_byte_mask(words: &WordTable, word: Word) -> Option<usize> {
    let mask = words.as_constant(word)?;
    let width = mask.bit_len();
    (width % 8 == 0 && mask.trailing_ones() == width).then_some(width)
}
