//! The form in which a cache keeps an [`ObjectAssembly`], for use in another compilation.
//!
//! Like an object file, the stored form is relocatable. It names each span, symbol, blob and object
//! by its position in a table of [`Externals`], and is read with the table of the later
//! compilation.
//!
//! The lists below name every field and every variant, and do not compile if one is missing. The
//! type of a field decides whether it is relocated.

mod codec;

use ferrosol_ir::{Data, Externals};

use self::codec::{Reader, Stored, Writer, never_stored, stored_enum, stored_struct};
use super::ObjectAssembly;
use crate::asm::{AsmItem, FlatCode, Instr, JumpTable};
use crate::bytecode::{FunctionEntry, InlinedCall, JumpKind, SourceMapEntry, VariableEvent};
use crate::check::bytes::Reference;
use crate::dump::LayoutDump;

impl ObjectAssembly {
    /// The stored form. Returns `None` if the assembly refers to something that is not among the
    /// `externals`, or if it was made to be verified or dumped.
    pub fn to_stored(&self, externals: &Externals) -> Option<Vec<u8>> {
        let mut writer = Writer::new(externals);
        self.write(&mut writer)?;
        Some(writer.into_bytes())
    }

    /// Reads what [`ObjectAssembly::to_stored`] has written in the same build of the compiler. Each
    /// of the `externals` takes the place of the one that had its position then.
    pub fn from_stored(bytes: &[u8], externals: &Externals) -> Option<ObjectAssembly> {
        ObjectAssembly::read(&mut Reader::new(bytes, externals))
    }
}

stored_struct! {
    ObjectAssembly {
        code, id, evm_version, data, appended, always_ends_in_invalid, functions, is_shifted,
        expected_gas, reference, layout_dump
    }
    FlatCode { items, words, label_count, tables, inlined_calls, spill_area, aliases }
    AsmItem { instr, origin }
    JumpTable { shift, bits, targets }
    SourceMapEntry { span, jump, modifier_depth, site, is_probe }
    InlinedCall { call, callee, outer }
    FunctionEntry {
        name, span, offset, parameter_count, result_count, returns, takes_address_first
    }
}

stored_enum! {
    Instr {
        Op(opcode), Dup(depth), Swap(depth), Push(number), PushWord(index), PushLabel(label),
        DataOffset(data), DataSize(data), LoadImmutable(symbol), SetImmutable(symbol),
        LinkSymbol(symbol), Verbatim(blob), SpillSlot(function, slot), HeapStart(offset),
        JumpTable(index), PushAddresses(index), PushWideLabel(label), Variable(event),
        Label { label, is_target }
    }
    Data { Object(id), Blob(id) }
    JumpKind { Regular, In, Out }
    VariableEvent { Bind(word), BindBeneath(word, depth), Unbind(word) }
}

never_stored!(Reference, LayoutDump);
