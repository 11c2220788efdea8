//! Compiles IR, plants one fault in what a late step has produced, and expects the check to find it.

use std::fmt::Write;

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::text::parse_program;
use ferrosol_ir::{BlobId, Data, EvmVersion, Module, Monitor, ObjectId, Opcode, Program, SymbolId};
use ferrosol_target::{Instruction, instructions};

use super::*;
use crate::Options;
use crate::asm::Label;
use crate::bytecode::SymbolReference;

const TRAILER: &[u8] = b"trailer";
/// The library whose address is known. That of symbol 2 is not.
const LINKED_LIBRARY: usize = 1;
const LIBRARY_ADDRESS: [u8; 20] = [0x5b; 20];

/// Object 0 of a program, before and after linking. The others are right.
#[derive(Clone)]
struct FaultFixture {
    program: Program,
    assembly: ObjectAssembly,
    bytecode: Bytecode,
    embedded: Bytecode,
}

fn options(optimize: bool) -> Options {
    let mut options = Options::new(EvmVersion::Osaka, optimize, CostModel::runtime(200));
    options.verify = true;
    options
}

fn assemble(program: &Program, id: ObjectId, options: &Options) -> ObjectAssembly {
    let object = &program.objects[id];
    let module = Module::reachable_from(object.entry, |id| program.functions[id].clone());
    crate::assemble(module, id, object, options, &Monitor::default()).unwrap()
}

impl FaultFixture {
    /// The program may have a second object, which the first embeds. If it declares none, it gets
    /// one that starts at `@main`.
    #[track_caller]
    fn new(ir: &str, options: Options) -> FaultFixture {
        let mut text = ir.to_owned();
        if !ir.contains("object 0") {
            text.insert_str(0, "object 0 \"A\" @main\n");
        }
        let program = parse_program(&text).unwrap();
        let mut embedded = Bytecode::default();
        if program.objects.len() > 1 {
            let inner = assemble(&program, ObjectId::new(1), &options);
            embedded = inner.link(|_| unreachable!(), &program.blobs, &[]);
        }
        let mut fixture = FaultFixture {
            assembly: assemble(&program, ObjectId::new(0), &options),
            program,
            bytecode: Bytecode::default(),
            embedded,
        };
        fixture.link();
        assert_eq!(fixture.check(), Ok(()));
        fixture
    }

    fn link(&mut self) {
        let blobs = &self.program.blobs;
        let mut bytecode = self.assembly.link(|_| &self.embedded, blobs, TRAILER);
        let is_known = |reference: &mut SymbolReference| reference.symbol == LINKED_LIBRARY;
        for reference in bytecode.link_references.extract_if(.., is_known) {
            bytecode.bytes[reference.offset..][..20].copy_from_slice(&LIBRARY_ADDRESS);
        }
        self.bytecode = bytecode;
    }

    fn check(&self) -> Result<(), ByteMismatch> {
        let inputs = LinkInputs {
            embedded: &|_| &self.embedded,
            blobs: &self.program.blobs,
            trailer: TRAILER,
            library_address: &|symbol| (symbol == LINKED_LIBRARY).then_some(LIBRARY_ADDRESS),
        };
        let reference = self.assembly.reference.as_ref().unwrap();
        self.assembly.compare(reference, &self.bytecode, &inputs)
    }

    fn instrs(&self) -> Vec<Instr> {
        let items = self.assembly.code.items.iter();
        items.map(|item| item.instr).collect()
    }

    /// Why the check rejects the object once `fault` has changed its bytecode.
    #[track_caller]
    fn reason_after(&self, fault: impl FnOnce(&mut Bytecode)) -> &'static str {
        let mut faulty = self.clone();
        fault(&mut faulty.bytecode);
        faulty.check().unwrap_err().reason
    }

    /// Adds one to each byte in turn. Only the `INVALID` after the code may change unnoticed.
    #[track_caller]
    fn rejects_each_changed_byte(&self) {
        let mut faulty = self.clone();
        for (offset, &byte) in self.bytecode.bytes.iter().enumerate() {
            faulty.bytecode.bytes[offset] = byte.wrapping_add(1);
            let is_separator = offset == self.bytecode.code_size;
            let listing: Vec<_> = instructions(&self.bytecode.bytes).collect();
            assert_eq!(
                faulty.check().is_ok(),
                is_separator,
                "byte {offset} of {listing:?}"
            );
            faulty.bytecode.bytes[offset] = byte;
        }
    }

    /// Applies `fault` to each instruction that it fits, one at a time, and links the result.
    #[track_caller]
    fn rejects_each(&self, fault: impl Fn(Instr) -> Option<Instr>) {
        let instrs = self.instrs();
        let mut fault_count = 0;
        for (index, &instr) in instrs.iter().enumerate() {
            if let Some(wrong) = fault(instr) {
                let mut faulty = self.clone();
                faulty.assembly.code.items[index].instr = wrong;
                faulty.link();
                assert!(
                    faulty.check().is_err(),
                    "{wrong:?} at {index} of {instrs:?}"
                );
                fault_count += 1;
            }
        }
        assert!(fault_count > 0, "the fault fits nothing in {instrs:?}");
    }

    fn count(&self, wanted: impl Fn(Instr) -> bool) -> usize {
        self.instrs()
            .into_iter()
            .filter(|&instr| wanted(instr))
            .count()
    }
}

/// A loop, a call, a guard, a mask, and two branches with equal ends.
const CONTROL_FLOW: &str = "
fn @main() {
  limit = calldataload 0
  jump test(0)
test(i):
  is_done = eq i, limit
  branch is_done, done, body
body:
  is_large = gt i, 77
  guard.panic11 is_large
  next = @step(i, limit)
  jump test(next)
done:
  branch limit, left, right
left:
  tstore 1, 2
  log2 3, 4, 5, 6
  revert 7, 8
right:
  tstore 2, 1
  log2 3, 4, 5, 6
  revert 7, 8
}
fn @step(a, b) -> 1 {
  difference = sub a, b
  low = and difference, 0xffffffffffffffffffffffffffffffffffffffff
  sstore a, low
  ret low
}";

/// Code for which only the size counts, so that all that can be shared is.
fn small() -> Options {
    Options {
        cost: CostModel::runtime(1),
        ..options(true)
    }
}

#[test]
fn any_changed_byte_of_the_code_is_found() {
    for options in [options(false), options(true), small()] {
        FaultFixture::new(CONTROL_FLOW, options).rejects_each_changed_byte();
    }
}

#[test]
fn a_wrong_peephole_rule_is_found() {
    let fixture = FaultFixture::new(CONTROL_FLOW, small());
    // The mask has become two shifts.
    assert_eq!(fixture.count(|instr| instr == Instr::Op(Opcode::And)), 0);
    fixture.rejects_each(|instr| match instr {
        Instr::Op(Opcode::Shl) => Some(Instr::Op(Opcode::Shr)),
        Instr::Op(Opcode::Lt | Opcode::Gt) => Some(Instr::Op(Opcode::SLt)),
        Instr::Swap(_) => Some(Instr::Op(Opcode::JumpDest)),
        Instr::Dup(n) => Some(Instr::Dup(n + 1)),
        _ => None,
    });
}

#[test]
fn a_branch_that_is_inverted_by_half_is_found() {
    FaultFixture::new(CONTROL_FLOW, options(true)).rejects_each(|instr| match instr {
        Instr::Op(Opcode::Eq) => Some(Instr::Op(Opcode::Sub)),
        Instr::Op(Opcode::Sub) => Some(Instr::Op(Opcode::Eq)),
        _ => None,
    });
}

#[test]
fn a_jump_to_any_other_block_is_found() {
    let fixture = FaultFixture::new(CONTROL_FLOW, small());
    // The two ends have been merged.
    assert_eq!(fixture.count(|instr| instr == Instr::Op(Opcode::Log2)), 1);
    for instr in fixture.instrs() {
        if let Instr::PushLabel(wrong) = instr {
            fixture.rejects_each(|instr| match instr {
                Instr::PushLabel(label) if label != wrong => Some(Instr::PushLabel(wrong)),
                _ => None,
            });
        }
    }
}

#[test]
fn a_missing_jumpdest_is_found() {
    FaultFixture::new(CONTROL_FLOW, small()).rejects_each(|instr| match instr {
        Instr::Label { label, is_target } if is_target => Some(Instr::Label {
            label,
            is_target: false,
        }),
        _ => None,
    });
}

#[test]
fn a_false_claim_hides_no_fault() {
    let right = FaultFixture::new(CONTROL_FLOW, options(true));
    let wrong = FaultFixture::new(
        &CONTROL_FLOW.replace("tstore 2, 1", "tstore 2, 9"),
        options(true),
    );
    for alias in (0..right.assembly.code.label_count).map(Label::new) {
        for label in right.assembly.code.aliases.indices() {
            let mut faulty = right.clone();
            faulty.bytecode = wrong.bytecode.clone();
            faulty.assembly.code.aliases[label] = alias;
            assert!(faulty.check().is_err());
        }
    }
}

#[test]
fn an_empty_loop_equals_only_an_empty_loop() {
    for optimize in [false, true] {
        let ir = "fn @main() {\n jump a\na:\n jump b\nb:\n jump a\n}";
        FaultFixture::new(ir, options(optimize)).rejects_each_changed_byte();
    }
}

#[test]
fn an_outlined_push_is_followed() {
    let word = format!("0x{}", "1234".repeat(16));
    let ir = format!(
        "fn @main() {{\n log1 0, 1, {word}\n sstore 1, 1\n jump b\nb:\n sstore 2, {word}\n ret\n}}"
    );
    let fixture = FaultFixture::new(&ir, small());
    assert_eq!(
        fixture.count(|instr| matches!(instr, Instr::PushWord(_))),
        1
    );
    fixture.rejects_each_changed_byte();
}

#[test]
fn an_outlined_sequence_is_followed() {
    let steps = |name: &str| {
        format!(
            "{name}:\n {name}0 = sload 0\n {name}1 = add 0x1122334455667788, {name}0\n \
             {name}2 = mul 0x8877665544332211, {name}1\n sstore 1, {name}2\n ret\n"
        )
    };
    let ir = format!(
        "fn @main() {{\n c = caller\n branch c, a, b\n{}{}}}",
        steps("a"),
        steps("b")
    );
    let fixture = FaultFixture::new(&ir, small());
    assert_eq!(fixture.count(|instr| instr == Instr::Op(Opcode::Mul)), 1);
    fixture.rejects_each_changed_byte();
}

#[test]
fn each_half_of_a_joined_guard_is_checked() {
    let ir = "fn @main() {\n s = calldataload 0\n switch s, 7: case, default: other\n\
              case:\n @entry()\n unreachable\nother:\n fail.empty\n}\n\
              fn @entry() entry_point {\n v = callvalue\n guard.empty v\n sstore 1, 2\n stop\n}";
    let fixture = FaultFixture::new(ir, options(true));
    assert_eq!(fixture.count(|instr| instr == Instr::Op(Opcode::JumpI)), 1);
    fixture.rejects_each_changed_byte();
    fixture.rejects_each(|instr| match instr {
        Instr::Op(Opcode::Or) => Some(Instr::Op(Opcode::And)),
        Instr::Op(Opcode::Sub) => Some(Instr::Op(Opcode::Eq)),
        _ => None,
    });
}

fn switch_with_table(case_count: usize) -> FaultFixture {
    let mut cases = String::new();
    let mut blocks = String::new();
    for case in 0..case_count {
        write!(cases, "{case}: case{case}, ").unwrap();
        writeln!(blocks, "case{case}:\n return {case}, {case}").unwrap();
    }
    let ir = format!(
        "fn @main() {{\n a = calldataload 0\n switch a, {cases}default: other\n{blocks}other:\n ret\n}}"
    );
    let options = Options {
        cost: CostModel::runtime(1_000_000),
        ..options(true)
    };
    FaultFixture::new(&ir, options)
}

#[test]
fn a_wrong_entry_of_a_packed_table_is_found() {
    let fixture = switch_with_table(16);
    assert_eq!(
        fixture.count(|instr| matches!(instr, Instr::PushAddresses(_))),
        1
    );
    let mut faulty = fixture.clone();
    faulty.assembly.code.tables[0].targets.swap(3, 4);
    faulty.link();
    assert!(faulty.check().is_err());
    // These masks select the index and the entry.
    fixture.rejects_each(|instr| (instr == Instr::Push(0xf0)).then_some(Instr::Push(0x70)));
    fixture.rejects_each(|instr| (instr == Instr::Push(0xffff)).then_some(Instr::Push(0xf_ffff)));
}

#[test]
fn a_wrong_entry_or_mask_of_a_row_is_found() {
    let fixture = switch_with_table(64);
    let table = &fixture.assembly.code.tables[0];
    let first = table.targets[0];
    fixture.rejects_each(|instr| match instr {
        Instr::PushWideLabel(label) if label != first => Some(Instr::PushWideLabel(first)),
        _ => None,
    });
    let mask = Instr::Push(((1 << table.bits) - 1) << 3);
    for wrong in [0xf0, 0xfff8] {
        fixture.rejects_each(|instr| (instr == mask).then_some(Instr::Push(wrong)));
    }
}

#[test]
fn a_wrong_address_of_a_spill_slot_or_of_the_heap_is_found() {
    let ir = "object 0 \"A\" @main heap 128\n\
              fn @main() {\n h = heap_start.0\n mstore 64, h\n a = sload 0\n b = sload 1\n \
              c = sload 2\n d = sload 3\n e = sload 4\n log4 a, b, c, d, e, a\n \
              log4 e, c, a, d, b, e\n ret\n}";
    let options = Options {
        stack_reach: 2,
        ..options(true)
    };
    let fixture = FaultFixture::new(ir, options);
    assert!(!fixture.bytecode.spill_area.is_empty());
    fixture.rejects_each(|instr| match instr {
        Instr::Push(address @ 128..) => Some(Instr::Push(address - 32)),
        _ => None,
    });
}

const LINKING: &str = "
object 0 \"A\" @deploy creation blob1
object 1 \"A_deployed\" @main
blob 0 0x600150
blob 1 0xc0ffee
symbol 0 \"x\"
symbol 1 \"Known\"
symbol 2 \"Unknown\"
symbol 3 \"y\"
fn @deploy() {
  verbatim.0
  known = link_symbol.1
  unknown = link_symbol.2
  own = load_immutable.3
  whole = data_size.object0
  log2 known, unknown, own, whole
  size = data_size.object1
  start = data_offset.object1
  codecopy 0, start, size
  value = caller
  set_immutable.0 0, value
  return 0, size
}
fn @main() {
  x = load_immutable.0
  library = link_symbol.2
  sstore x, library
  branch x, again, done
again:
  other = load_immutable.0
  tstore other, 1
  ret
done:
  ret
}";

#[test]
fn any_changed_byte_of_data_or_of_a_placeholder_is_found() {
    let fixture = FaultFixture::new(LINKING, options(false));
    assert_eq!(fixture.embedded.immutable_references.len(), 2);
    fixture.rejects_each_changed_byte();
}

#[test]
fn a_wrong_offset_or_size_of_data_is_found() {
    let fixture = FaultFixture::new(LINKING, options(true));
    let blob = Data::Blob(BlobId::new(1));
    fixture.rejects_each(|instr| match instr {
        Instr::DataOffset(_) => Some(Instr::DataOffset(blob)),
        Instr::DataSize(_) => Some(Instr::DataSize(blob)),
        _ => None,
    });
    let reason = fixture.reason_after(|code| code.bytes.insert(code.code_size, 0xfe));
    assert_eq!(reason, "embedded data differs");
}

#[test]
fn a_wrong_list_of_placeholders_is_found() {
    let fixture = FaultFixture::new(LINKING, options(true));
    let no_placeholder = "a reference is not to a placeholder of its own";
    let wrong_operands = "an instruction or its operands differ";
    let wrong_list = "the libraries of embedded code are listed wrongly";
    let reason = |fault: fn(&mut Bytecode)| fixture.reason_after(fault);

    assert_eq!(
        reason(|code| code.immutable_references[0].offset += 1),
        no_placeholder
    );
    assert_eq!(
        reason(|code| code.immutable_references.clear()),
        wrong_operands
    );
    assert_eq!(
        reason(|code| code.link_references[0].offset -= 1),
        no_placeholder
    );
    assert_eq!(
        reason(|code| code.link_references[0].symbol = SymbolId::new(0)),
        wrong_operands
    );
    assert_eq!(
        reason(|code| code.link_references[1].offset += 1),
        wrong_list
    );
    assert_eq!(reason(|code| code.link_references.truncate(1)), wrong_list);
}

#[test]
fn an_immutable_that_is_not_set_everywhere_is_found() {
    let fixture = FaultFixture::new(LINKING, options(false));
    fixture.rejects_each(|instr| match instr {
        Instr::SetImmutable(_) => Some(Instr::SetImmutable(SymbolId::new(3))),
        _ => None,
    });
}

#[test]
fn an_instruction_of_a_later_evm_is_found() {
    let mut fixture = FaultFixture::new(CONTROL_FLOW, options(true));
    let mut decoded = instructions(&fixture.bytecode.bytes);
    assert!(decoded.any(|(_, found)| matches!(found, Instruction::Push { width: 0, .. })));
    drop(decoded);
    fixture.assembly.evm_version = EvmVersion::Paris;
    assert!(fixture.check().is_err());
}

#[test]
#[should_panic(expected = "the bytes of `A` differ from its stack code: the trailer differs")]
fn a_mismatch_panics() {
    let fixture = FaultFixture::new(LINKING, options(true));
    let inputs = LinkInputs {
        embedded: &|_| &fixture.embedded,
        blobs: &fixture.program.blobs,
        trailer: b"another",
        library_address: &|_| None,
    };
    fixture.assembly.verify(&fixture.bytecode, &inputs);
}
