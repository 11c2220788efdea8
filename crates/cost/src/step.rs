//! What each instruction does to a state, and what it costs.

use ferrosol_ir::{EvmVersion, Opcode, Spaces, U256};
use ferrosol_target::word::hash_words;
use smallvec::SmallVec;

use crate::calldata::{self, Part, Region};
use crate::code::{Action, Position, Site};
use crate::formula::{Reason, SymbolKind};
use crate::memory::Memory;
use crate::names::{self, Field, Name, Reading};
use crate::polynomial::Polynomial;
use crate::state::State;
use crate::walk::{Failure, Walk};
use crate::words::{Key, Meaning, Sum, Word};
use crate::{Entry, GasSchedule, prices};

pub(crate) type Operands = SmallVec<[Word; 7]>;

const LENGTH_BITS: u32 = 64;

impl Walk<'_> {
    /// Gives the operands of the block's last instruction.
    pub(crate) fn run_block(
        &mut self,
        first: Position,
        state: &mut State,
    ) -> Result<Operands, Failure> {
        let analysis = self.analysis;
        let mut operands = Operands::new();
        for (position, instruction) in analysis.code.block(first) {
            if !instruction.span.is_none() {
                state.site = Site::At(instruction.span);
            }
            self.position = position;
            let mut fixed = match (analysis.tariff, instruction.action) {
                (GasSchedule::Gas, Action::Op(opcode)) => {
                    prices::fixed(opcode, analysis.evm_version)
                }
                (GasSchedule::Gas, Action::PushZero) => 2.0,
                (GasSchedule::Gas, _) => 3.0,
                (GasSchedule::Other { instructions, .. }, _) => instructions
                    .get(position.index())
                    .copied()
                    .unwrap_or_default(),
            };
            let height = state.stack.len();
            match instruction.action {
                Action::Push(word) => state.stack.push(self.prover.words.constant(word)),
                Action::PushZero => state.stack.push(Word::ZERO),
                Action::PushAddress(target) => {
                    state.stack.push(Word::small(
                        analysis.code.instructions[target].offset.into(),
                    ));
                }
                Action::PushSymbol(symbol) => {
                    let word = self.prover.words.keyed(Key::Symbol(symbol), 256);
                    let word =
                        self.read_as(word, SymbolKind::State, || Name::Immutable(symbol), state);
                    state.stack.push(word);
                }
                Action::Dup(depth) => state.stack.push(state.stack[height - usize::from(depth)]),
                Action::Swap(depth) => state
                    .stack
                    .swap(height - 1, height - 1 - usize::from(depth)),
                Action::Op(Opcode::Pop) => state.stack.truncate(height - 1),
                Action::Op(Opcode::JumpDest) => {}
                Action::Op(opcode) => {
                    operands.clear();
                    for _ in 0..opcode.inputs() {
                        operands.push(
                            state
                                .stack
                                .pop()
                                .expect("the graph has checked the height of the stack"),
                        );
                    }
                    if !matches!(opcode, Opcode::Jump | Opcode::JumpI) {
                        self.run_operation(opcode, &operands, std::mem::take(&mut fixed), state)?;
                    }
                }
            }
            state.gas.constant += fixed;
            if self.charges.is_enabled {
                self.charge(state.site, fixed.into(), state);
            }
        }
        self.prover
            .budget
            .spend(1 + self.position.index() - first.index());
        self.check_budget(state.site)?;
        Ok(operands)
    }

    fn run_operation(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        fixed: f64,
        state: &mut State,
    ) -> Result<(), Failure> {
        self.check_budget(state.site)?;
        let mut price = Polynomial::from(fixed);
        if let Some(result) = self.operate(opcode, operands, state, &mut price)? {
            state.stack.push(result);
        }
        state.gas.grow(&price);
        self.charge(state.site, price, state);
        Ok(())
    }

    /// Adds to `price` what depends on the operands.
    fn operate(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut State,
        price: &mut Polynomial,
    ) -> Result<Option<Word>, Failure> {
        use Opcode::*;
        let version = self.analysis.evm_version;
        let effects = opcode.effects();
        if effects.is_pure()
            && !operands.is_empty()
            && opcode.outputs() == 1
            && !matches!(opcode, Exp | CallDataLoad)
        {
            return Ok(Some(self.compute(opcode, operands, state)));
        } else if version >= EvmVersion::Amsterdam
            && opcode.gas() >= 100
            && !matches!(opcode, TLoad | TStore)
        {
            return Err(Failure {
                reason: Reason::UnknownPrices,
                site: state.site,
            });
        }
        // An allocation is a good time to tidy, but not in a loop, whose rounds are compared word by word.
        if opcode == MLoad && operands[0] == Memory::FREE_POINTER && self.loop_depth == 0 {
            state
                .memory
                .collect_garbage(&state.stack, self.prover.budget);
            state
                .memory
                .abbreviate_free_pointer(&mut self.prover, &mut state.facts);
        }
        let copied = self.first_copied_word(opcode, operands, state);
        let hashed = (opcode == Keccak256).then(|| self.hash(operands, state));
        self.touch_memory(opcode, operands, state, price);
        if let GasSchedule::Gas = self.analysis.tariff {
            self.touch_state(opcode, operands, state, price);
        }
        if effects.writes.contains(Spaces::RETURN_DATA) {
            state.returned = None;
        }
        let words = &mut self.prover.words;
        Ok(Some(match opcode {
            MStore | MCopy if self.follows_memory => {
                let stored = if opcode == MStore {
                    Some(operands[1])
                } else {
                    copied
                };
                for word in stored {
                    state.memory.learn(operands[0], word);
                }
                return Ok(None);
            }
            _ if opcode.outputs() == 0 => return Ok(None),
            MLoad => state.memory.get(operands[0]).unwrap_or_else(|| {
                let word = words.unknown();
                state.memory.learn(operands[0], word);
                word
            }),
            Keccak256 => hashed.flatten().unwrap_or_else(|| words.unknown()),
            CallDataLoad => self.load_calldata(operands[0], state),
            CallDataSize if matches!(self.entry, Entry::Empty | Entry::Creation) => Word::ZERO,
            CallDataSize => self.calldata_size(state),
            CodeSize => {
                let size = words.keyed(Key::Result(opcode, Default::default()), LENGTH_BITS);
                self.read_as_length(size, names::OWN_CODE_SIZE, state)
            }
            ReturnDataSize => {
                let size = *state
                    .returned
                    .get_or_insert_with(|| words.fresh(Meaning::Unknown, LENGTH_BITS));
                self.read_as_length(size, names::RETURN_DATA_SIZE, state)
            }
            ExtCodeSize => {
                let size = words.fresh(Meaning::Unknown, LENGTH_BITS);
                self.read_as_length(size, names::CODE_SIZE, state)
            }
            SLoad | TLoad => {
                let slot = words.as_constant(operands[0]).filter(|_| opcode == SLoad);
                let word = words.fresh(Meaning::Unknown, 256);
                self.read_as(
                    word,
                    SymbolKind::State,
                    || {
                        Name::Stored(
                            slot,
                            Field::Bits {
                                shift: 0,
                                width: 256,
                            },
                        )
                    },
                    state,
                )
            }
            Call | CallCode | DelegateCall | StaticCall => words.fresh(Meaning::Unknown, 1),
            _ if !effects.is_pure() => words.unknown(),
            _ if operands.is_empty() => words.keyed(Key::Result(opcode, Default::default()), 256),
            _ => self.compute(opcode, operands, state),
        }))
    }

    fn compute(&mut self, opcode: Opcode, operands: &[Word], state: &State) -> Word {
        let result = self.prover.compute(opcode, operands, state.facts);
        let words = &self.prover.words;
        match (words.as_result(result), self.entry) {
            (_, Entry::Function(selector, _)) if self.is_selector(result) => {
                Word::small(selector.into())
            }
            (Some((Opcode::Shr | Opcode::And | Opcode::Div, _)), _) => {
                match self.field(result, state.site) {
                    Some(reading) => self.sight(result, || reading),
                    None => result,
                }
            }
            _ => result,
        }
    }

    fn is_selector(&self, word: Word) -> bool {
        let words = &self.prover.words;
        let first = match words.as_result(word) {
            Some((
                Opcode::Shr,
                [
                    Word {
                        constant: 224,
                        terms: 0,
                    },
                    first,
                ],
            )) => first,
            Some((Opcode::Div, [first, divisor]))
                if words.as_constant(divisor) == Some(U256::ONE << 224) =>
            {
                first
            }
            _ => return false,
        };
        words.as_result(first) == Some((Opcode::CallDataLoad, Default::default()))
    }

    /// Whether a condition is not zero, if it compares the selector of a call to the fallback with another.
    pub(crate) fn in_fallback(&self, condition: Word) -> Option<bool> {
        let (Entry::Fallback(selectors), words) = (self.entry, &self.prover.words) else {
            return None;
        };
        let (difference, if_apart) = match words.as_result(condition) {
            Some((Opcode::IsZero, [inner, _])) => {
                return self.in_fallback(inner).map(|holds| !holds);
            }
            Some((opcode @ (Opcode::Eq | Opcode::Xor), [a, b])) => {
                (words.difference(a, b)?, opcode == Opcode::Xor)
            }
            _ => (words.sum(condition), true),
        };
        let [(atom, sign @ (1 | -1))] = difference.terms[..] else {
            return None;
        };
        let other = u32::try_from(-difference.constant * i128::from(sign)).ok()?;
        (selectors.contains(&other) && words.alone(atom).is_some_and(|word| self.is_selector(word)))
            .then_some(if_apart)
    }

    /// The reading of a word that is a part of a slot, or the length of a string in one.
    fn field(&self, word: Word, cut: Site) -> Option<Reading> {
        let words = &self.prover.words;
        let part_of = |stored: Word, field: Field| match words.atoms[words.as_atom(stored)?].reading
        {
            Some(Reading {
                kind,
                name:
                    Name::Stored(
                        slot,
                        Field::Bits {
                            shift: 0,
                            width: 256,
                        },
                    ),
                site,
            }) => {
                let site = match field {
                    Field::Bits { .. } => {
                        names::site_of_part(self.analysis.names.sources(), site, cut)
                    }
                    Field::ByteLength => site,
                };
                Some(Reading {
                    kind,
                    name: Name::Stored(slot, field),
                    site,
                })
            }
            _ => None,
        };
        let shifted = |word: Word| {
            let (shift, stored) = match words.as_result(word)? {
                (Opcode::Shr, [shift, stored]) => {
                    (usize::try_from(shift.as_small()?).ok()?, stored)
                }
                (Opcode::Div, [stored, by]) => (
                    words
                        .as_constant(by)
                        .filter(|by| by.is_power_of_two())?
                        .log2(),
                    stored,
                ),
                _ => return None,
            };
            Some((shift, stored))
        };
        let mask_width = |word: Word| {
            let mask = words.as_constant(word)?;
            (mask.bit_len() % 8 == 0 && mask.trailing_ones() == mask.bit_len())
                .then_some(mask.bit_len())
        };
        let (shift, width, stored) = match (words.as_result(word)?, shifted(word)) {
            ((Opcode::And, [mask, inner]), _) => {
                let (shift, stored) = shifted(inner).unwrap_or((0, inner));
                (shift, mask_width(mask)?, stored)
            }
            (_, Some((1, masked))) => {
                let (Opcode::And, operands) = words.as_result(masked)? else {
                    return None;
                };
                // The mask of a length depends on the slot's lowest bit. With a constant one, a number is halved.
                if words.as_constant(operands[0]).is_some() {
                    return None;
                }
                return operands
                    .into_iter()
                    .find_map(|operand| part_of(operand, Field::ByteLength));
            }
            // The shift of a member may be joined with a division, whose result is at most that member.
            (_, Some((shift @ 8..256, stored))) => {
                let start = shift - shift % 8;
                (start, 256 - start, stored)
            }
            _ => return None,
        };
        if shift % 8 == 0 {
            part_of(stored, Field::Bits { shift, width })
        } else {
            None
        }
    }

    /// Lets the user's name stand for a word, if that is an atom and has no name yet.
    pub(crate) fn set_reading(&mut self, word: Word, reading: impl FnOnce() -> Reading) {
        if let Some(atom) = self.prover.words.as_atom(word) {
            self.prover.words.atoms[atom]
                .reading
                .get_or_insert_with(reading);
        }
    }

    /// Names a word that the current instruction yields.
    fn sight(&mut self, word: Word, reading: impl FnOnce() -> Reading) -> Word {
        self.set_reading(word, reading);
        self.sightings.extend(
            self.prover
                .words
                .as_atom(word)
                .map(|atom| (atom, self.position)),
        );
        word
    }

    fn read_as(
        &mut self,
        word: Word,
        kind: SymbolKind,
        name: impl FnOnce() -> Name,
        state: &State,
    ) -> Word {
        self.sight(word, || Reading {
            kind,
            name: name(),
            site: state.site,
        })
    }

    fn read_as_length(&mut self, word: Word, name: &'static str, state: &State) -> Word {
        self.read_as(word, SymbolKind::Length, || Name::Builtin(name), state)
    }

    pub(crate) fn calldata_size(&mut self, state: &State) -> Word {
        let size = self.prover.words.keyed(
            Key::Result(Opcode::CallDataSize, Default::default()),
            LENGTH_BITS,
        );
        self.read_as_length(size, names::CALLDATA_SIZE, state)
    }

    fn load_calldata(&mut self, address: Word, state: &State) -> Word {
        let part = match self.entry {
            Entry::Empty | Entry::Creation => return Word::ZERO,
            Entry::Fallback(_) => None,
            Entry::Function(_, shape) => {
                let parameters = Region {
                    start: Word::small(4),
                    shape,
                    name: String::new(),
                };
                calldata::part_at(&self.prover.words, &parameters, address)
            }
        };
        let words = &mut self.prover.words;
        let is_short = matches!(part, Some(Part::Length(_) | Part::Offset(_)));
        let key = Key::Result(Opcode::CallDataLoad, [address, Word::ZERO]);
        let word = words.keyed(key, if is_short { LENGTH_BITS } else { 256 });
        match part {
            Some(Part::Value(name)) => {
                _ = self.read_as(word, SymbolKind::Argument, || Name::Argument(name), state)
            }
            Some(Part::Length(name)) => {
                _ = self.read_as(word, SymbolKind::Length, || Name::Argument(name), state)
            }
            Some(Part::Offset(region)) => {
                if let Some((start, atom)) = words
                    .combined(region.start, 1, word, 1)
                    .zip(words.as_atom(word))
                {
                    words.atoms[atom].region = Some(Box::new(Region { start, ..region }));
                }
            }
            None => {}
        }
        word
    }

    /// A length is often copied along with the data that follows it.
    fn first_copied_word(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &State,
    ) -> Option<Word> {
        let has_a_word = || {
            self.prover
                .proves(&self.prover.words.sum(operands[2].plus(-32)), state.facts)
        };
        (opcode == Opcode::MCopy && has_a_word()).then(|| state.memory.get(operands[1]))?
    }

    /// Equal slots must be equal words, for the second access to count as warm.
    fn hash(&mut self, operands: &[Word], state: &State) -> Option<Word> {
        let count = [32, 64]
            .iter()
            .position(|&length| operands[1] == Word::small(length))?
            + 1;
        let word = |index: usize| {
            if index < count {
                state.memory.get(operands[0].plus(32 * index as i128))
            } else {
                Some(Word::ZERO)
            }
        };
        let content = [word(0)?, word(1)?];
        let words = &mut self.prover.words;
        Some(match content.map(|word| words.as_constant(word)) {
            [Some(first), Some(second)] => words.constant(hash_words(&[first, second][..count])),
            _ => words.keyed(Key::Hash(count as u8, content), 256),
        })
    }

    fn touch_memory(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut State,
        price: &mut Polynomial,
    ) {
        let ranges = opcode.memory_ranges();
        let word_length = Word::small(if opcode == Opcode::MStore8 { 1 } else { 32 });
        let spans = ranges.iter().map(|it| {
            (
                it,
                operands[it.start],
                it.length.map_or(word_length, |index| operands[index]),
            )
        });
        for (index, (range, start, length)) in
            spans.enumerate().filter(|(_, span)| span.2 != Word::ZERO)
        {
            let end = self
                .prover
                .compute(Opcode::Add, &[start, length], state.facts);
            let reach = self.bytes(end, state, true);
            state.reach.raise(&reach);
            self.take_as_short(end, &reach, state);
            let (per_word, per_byte) = match self.analysis.tariff {
                _ if index > 0 => (0.0, 0.0),
                GasSchedule::Gas if opcode.effects().writes == Spaces::LOG => (0.0, 8.0),
                GasSchedule::Gas => (prices::per_word(opcode, self.analysis.evm_version), 0.0),
                GasSchedule::Other { per_word, .. } => {
                    (range.length.map_or(0.0, |_| per_word), 0.0)
                }
            };
            if per_word + per_byte > 0.0 {
                let bytes = self.bytes(length, state, false);
                price.grow(&(bytes.in_words() * per_word));
                price.grow(&(bytes * per_byte));
            }
            if range.is_written && self.follows_memory {
                self.overwrite(start, length, state);
            }
        }
    }

    pub(crate) fn overwrite(&mut self, start: Word, length: Word, state: &mut State) {
        state
            .memory
            .overwrite(start, length, &mut self.prover, state.facts);
        if self.loops_left.is_none() {
            self.writes.add(start, length);
        }
    }

    /// An atom whose variable counts towards memory may be taken to be short: if it is not, the formula exceeds any gas.
    fn take_as_short(&mut self, address: Word, reach: &Polynomial, state: &mut State) {
        for (atom, _) in self.prover.words.sum(address).terms {
            let is_counted = || {
                self.named
                    .get(&atom)
                    .is_some_and(|&own| reach.terms.iter().any(|term| term.0[..] == [own]))
            };
            if !self.prover.is_modest(&Sum::of(atom), state.facts) && is_counted() {
                self.prover.add(
                    &mut state.facts,
                    Sum::of(atom).negated().plus(1 << LENGTH_BITS),
                );
            }
        }
    }

    /// No address or size passes the size of memory, which stands in where nothing else bounds it.
    fn bytes(&mut self, word: Word, state: &State, is_address: bool) -> Polynomial {
        match word.as_small() {
            // Such an access takes all the gas.
            Some(bytes) => (if bytes >> 40 == 0 { bytes as f64 } else { 0.0 }).into(),
            None => self
                .extent(word, state.facts, is_address)
                .unwrap_or_else(|| {
                    let name = Name::Builtin(names::MEMORY_SIZE);
                    self.symbols
                        .variable(&Reading {
                            kind: SymbolKind::Memory,
                            name,
                            site: state.site,
                        })
                        .into()
                }),
        }
    }

    fn touch_state(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut State,
        price: &mut Polynomial,
    ) {
        use Opcode::*;
        let version = self.analysis.evm_version;
        let words = &self.prover.words;
        let budget = self.prover.budget;
        let (warm, touched) = match opcode {
            SLoad | SStore => (&mut state.warm_slots, operands[0]),
            Balance | ExtCodeSize | ExtCodeHash | ExtCodeCopy | SelfDestruct => {
                (&mut state.warm_accounts, operands[0])
            }
            Call | CallCode | DelegateCall | StaticCall => (&mut state.warm_accounts, operands[1]),
            Create | Create2 => return price.grow(&self.callee(state)),
            Exp => {
                let bits = words
                    .as_constant(operands[1])
                    .map(|exponent| exponent.bit_len());
                let bits = bits.or(words
                    .as_atom(operands[1])
                    .map(|atom| words.atoms[atom].bits as usize));
                return price.constant +=
                    prices::per_exponent_byte(version) * bits.unwrap_or(256).div_ceil(8) as f64;
            }
            _ => return,
        };
        let precompile = touched
            .as_small()
            .and_then(prices::precompile)
            .filter(|_| !matches!(opcode, SLoad | SStore));
        let is_own = !matches!(opcode, SLoad | SStore)
            && matches!(words.as_result(touched), Some((Address | Caller, _)));
        if warm.touch(touched, budget) && precompile.is_none() && !is_own {
            price.constant += prices::when_cold(opcode, version);
        }
        if !opcode.effects().writes.contains(Spaces::RETURN_DATA) {
            return;
        }
        if precompile.is_none() {
            // Whatever this account delegates to was loaded when it was called.
            let is_self = matches!(words.as_result(touched), Some((Address, _)));
            price.constant +=
                prices::delegation(is_self || !state.called.touch(touched, budget), version);
        }
        let sends = matches!(opcode, Call | CallCode) && operands[2] != Word::ZERO;
        let may_create = opcode == Call && (sends || version < EvmVersion::SpuriousDragon);
        price.constant +=
            f64::from(sends) * prices::VALUE_TRANSFER + f64::from(may_create) * prices::NEW_ACCOUNT;
        price.grow(&match precompile {
            Some((base, per_word)) => {
                self.bytes(operands[operands.len() - 3], state, false)
                    .in_words()
                    * per_word
                    + base
            }
            None => self.callee(state),
        });
    }

    fn callee(&mut self, state: &State) -> Polynomial {
        let variable = self.symbols.variable(&Reading {
            kind: SymbolKind::Callee,
            name: Name::Callee,
            site: state.site,
        });
        self.symbols.see(variable, self.position);
        variable.into()
    }
}
