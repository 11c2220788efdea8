//! Gives the checker handwritten code: first the right code for some IR, then each kind of error.
//!
//! Code is written as blocks that `;` separates, each after its label. A function starts at the
//! label that is its index, and its IR block `n` at label `10 + n`. Each block starts with its
//! parameters on the stack. Label 9 is the shared revert without data.

use ferrosol_ir::Opcode;
use ferrosol_ir::text::parse_module;
use oxc_index::index_vec;

use super::*;
use crate::asm::{Exit, Instr, JumpTable};
use crate::bytecode::SourceMapEntry;

const LABEL_COUNT: usize = 20;
const FAILURE_LABEL: usize = 9;
const FIRST_BLOCK_LABEL: usize = 10;

/// The IR of a test, and the claims about it. The last function is the one that is checked.
#[derive(Clone, Copy)]
struct CheckerFixture {
    ir: &'static str,
    /// Whether the parameter of block 1 is in spill slot 0, and not on the stack.
    spills_parameter: bool,
    accepts_any_stack: bool,
    takes_address_first: bool,
    may_reenter: bool,
    max_height: usize,
}

fn fixture(ir: &'static str) -> CheckerFixture {
    CheckerFixture {
        ir,
        spills_parameter: false,
        accepts_any_stack: false,
        takes_address_first: false,
        may_reenter: false,
        max_height: 32,
    }
}

impl CheckerFixture {
    #[track_caller]
    fn accepts(self, code: &str) {
        assert_eq!(self.check(code), Ok(()));
    }

    #[track_caller]
    fn rejects(self, code: &str, mismatch: CodeMismatch) {
        assert_eq!(self.check(code), Err(mismatch));
    }

    /// Checks the code of the entry block.
    fn check(self, code: &str) -> CheckResult {
        self.with_claims(code, |module, id, code, claims| {
            let start = claims.starts[Block::ENTRY].as_ref().unwrap();
            BlockChecker::new(module, id, Block::ENTRY, code, claims).check(start)
        })
    }

    fn with_claims<T>(
        self,
        code: &str,
        run: impl FnOnce(&Module, FuncId, &StackCode, &Claims) -> T,
    ) -> T {
        let module = parse_module(self.ir).unwrap();
        let id = module.functions.last_idx();
        let function = &module.functions[id];
        let return_address = function.values.next_idx();

        let mut starts = BlockStarts::new();
        let mut spill_slots = Vec::new();
        for (block, data) in function.blocks.iter_enumerated() {
            let mut label = Label::new(FIRST_BLOCK_LABEL + block.index());
            let mut stack: Vec<_> = data.params.iter().copied().map(Some).collect();
            if block == Block::ENTRY {
                label = Label::of_function(id);
                if id != Module::ENTRY {
                    stack.push(Some(return_address));
                }
            } else if self.spills_parameter {
                spill_slots.append(&mut stack);
            }
            starts.push(Some(BlockStart { label, stack }));
        }

        let mut accept_any_stack = Vec::new();
        if self.accepts_any_stack {
            accept_any_stack.extend(function.blocks.indices());
        }
        let claims = Claims {
            starts: &starts,
            accept_any_stack,
            spill_slots,
            live_in: index_vec![Default::default(); function.blocks.len()],
            return_address,
            stack_reach: 16,
            max_height: self.max_height,
            failures: &FxHashMap::from_iter([(Label::new(FAILURE_LABEL), Failure::Empty)]),
            takes_address_first: &|_| self.takes_address_first,
            may_reenter: &|_| self.may_reenter,
        };
        run(&module, id, &parse_code(code, id), &claims)
    }
}

fn parse_code(text: &str, id: FuncId) -> StackCode {
    let to_label = |word: &str| Label::new(word.parse().unwrap());
    let mut code = StackCode::default();
    for _ in 0..LABEL_COUNT {
        code.new_block(1.0);
    }
    for block_text in text.split(';') {
        let (label, body) = block_text.trim().split_once(':').unwrap();
        let block = &mut code.blocks[to_label(label)];
        let mut words = body.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "goto" => block.exit = Exit::Goto(to_label(words.next().unwrap())),
                "branch" => {
                    let then = to_label(words.next().unwrap());
                    let otherwise = to_label(words.next().unwrap());
                    block.exit = Exit::Branch { then, otherwise };
                }
                "table" => {
                    let mut table = JumpTable::by_field(0, 1);
                    table.targets.extend(words.by_ref().map(to_label));
                    code.tables.push(table);
                    block.push(Instr::JumpTable(0), SourceMapEntry::NONE);
                }
                "slot" => block.push(Instr::SpillSlot(id, 0), SourceMapEntry::NONE),
                _ => block.push(parse_instr(word), SourceMapEntry::NONE),
            }
        }
    }
    code
}

fn parse_instr(word: &str) -> Instr {
    if let Some(n) = word.strip_prefix("dup") {
        Instr::Dup(n.parse().unwrap())
    } else if let Some(n) = word.strip_prefix("swap") {
        Instr::Swap(n.parse().unwrap())
    } else if let Some(label) = word.strip_prefix('@') {
        Instr::PushLabel(Label::new(label.parse().unwrap()))
    } else if let Ok(number) = word.parse() {
        Instr::Push(number)
    } else {
        let mut opcodes = (0..=u8::MAX).filter_map(Opcode::from_byte);
        Instr::Op(opcodes.find(|opcode| opcode.name() == word).unwrap())
    }
}

const OUT_OF_ORDER: &str = "an effect is out of order";
const WRONG_OPERANDS: &str = "an effect has the wrong operands";
const WRONG_BLOCK: &str = "it goes to the wrong block, or too early";
const WRONG_RESULTS: &str = "it leaves the wrong stack";
const MISSED_CASE: &str = "it takes the default for a case";

#[test]
fn operands_may_be_exchanged_only_if_the_opcode_allows_it() {
    let sub = fixture("fn @f(a, b) {\n d = sub a, b\n sstore 0, d\n ret\n}");
    sub.accepts("0: swap1 sub 0 sstore stop");
    sub.rejects("0: sub 0 sstore stop", WRONG_OPERANDS);

    let less = fixture("fn @f(a, b) {\n d = lt a, b\n sstore 0, d\n ret\n}");
    less.accepts("0: swap1 lt 0 sstore stop");
    less.accepts("0: gt 0 sstore stop");
    less.rejects("0: lt 0 sstore stop", WRONG_OPERANDS);
}

#[test]
fn a_constant_may_be_computed() {
    let store = fixture("fn @f() {\n sstore 0, 256\n ret\n}");
    store.accepts("0: 1 8 shl 0 sstore stop");
    store.rejects("0: 1 7 shl 0 sstore stop", WRONG_OPERANDS);
}

#[test]
fn effects_keep_their_order_and_their_number() {
    let stores = fixture("fn @f(a) {\n sstore 0, a\n mstore 0, a\n ret\n}");
    stores.accepts("0: dup1 0 sstore 0 mstore stop");
    stores.rejects("0: dup1 0 mstore 0 sstore stop", OUT_OF_ORDER);
    stores.rejects("0: 0 sstore stop", OUT_OF_ORDER);
    stores.rejects("0: dup1 0 sstore dup1 0 mstore 0 mstore", OUT_OF_ORDER);
    stores.rejects("0: 0 sstore", "it ends before its last effect");
    stores.rejects(
        "0: dup1 0 sstore 0 mstore invalid",
        "it stops where the IR does not",
    );
}

#[test]
fn a_load_may_not_cross_a_store() {
    let load = fixture("fn @f() {\n a = sload 0\n sstore 0, 1\n sstore 1, a\n ret\n}");
    load.accepts("0: 0 sload 1 0 sstore 1 sstore stop");
    load.rejects("0: 1 0 sstore 0 sload 1 sstore stop", WRONG_OPERANDS);
}

#[test]
fn the_stack_has_a_bottom_a_reach_and_a_height() {
    let nothing = fixture("fn @f(a) {\n ret\n}");
    nothing.rejects("0: pop pop stop", "it takes from below its own stack");
    nothing.rejects("0: dup2 stop", "it reaches too deep");
    nothing.rejects("0: swap1 stop", "it reaches too deep");
    let tall = format!("0: {}", "dup1 ".repeat(17));
    nothing.accepts(&format!("{tall} dup16 swap16 stop"));
    nothing.rejects(&format!("{tall} dup17 stop"), "it reaches too deep");
    nothing.rejects(&format!("{tall} swap17 stop"), "it reaches too deep");

    let low = CheckerFixture {
        max_height: 2,
        ..nothing
    };
    low.accepts("0: dup1 stop");
    low.rejects("0: dup1 dup1 stop", "it passes its greatest height");
}

#[test]
fn guards_and_failures_go_to_their_own_revert() {
    let guard = fixture("fn @f(a) {\n guard.empty a\n fail.empty\n unreachable\n}");
    guard.accepts("0: @9 jumpi goto 9");
    guard.rejects("0: @8 jumpi goto 9", OUT_OF_ORDER);
    guard.rejects("0: iszero @9 jumpi goto 9", WRONG_OPERANDS);
    guard.rejects("0: goto 9", OUT_OF_ORDER);

    let panic = fixture("fn @f(a) {\n guard.panic11 a\n ret\n}");
    panic.rejects("0: @9 jumpi stop", OUT_OF_ORDER);
}

#[test]
fn an_edge_hands_over_the_layout_of_its_target() {
    let jump = fixture("fn @f(a, b) {\n sstore 0, 0\n jump next(b, a)\nnext(x, y):\n ret\n}");
    jump.accepts("0: 0 0 sstore swap1 goto 11");
    jump.rejects("0: swap1 goto 11", WRONG_BLOCK);
    jump.rejects("0: 0 0 sstore goto 11", "it hands over the wrong stack");
    jump.rejects(
        "0: 0 0 sstore swap1 0 goto 11",
        "it hands over a stack of the wrong height",
    );
}

#[test]
fn junk_is_left_only_for_a_block_that_accepts_it() {
    let strict = fixture("fn @f(a) {\n jump next\nnext:\n ret\n}");
    strict.rejects("0: goto 11", "it hands over a stack of the wrong height");
    let lenient = CheckerFixture {
        accepts_any_stack: true,
        ..strict
    };
    lenient.accepts("0: goto 11");
}

#[test]
fn an_edge_fills_the_spill_slots_of_its_target() {
    let jump = CheckerFixture {
        spills_parameter: true,
        ..fixture("fn @f(a, b) {\n jump next(b)\nnext(x):\n ret\n}")
    };
    let wrong_slot = "it hands over the wrong spill slot";
    jump.accepts("0: slot mstore pop goto 11");
    jump.rejects("0: pop slot mstore goto 11", wrong_slot);
    jump.rejects("0: pop pop goto 11", wrong_slot);
}

#[test]
fn a_branch_tests_its_condition_and_keeps_its_sense() {
    let branch = fixture("fn @f(a) {\n branch a, yes, no\nyes:\n ret\nno:\n ret\n}");
    let wrong_word = "it branches on the wrong word";
    branch.accepts("0: branch 11 12");
    branch.rejects("0: branch 12 11", WRONG_BLOCK);
    branch.rejects("0: branch 11 11", WRONG_BLOCK);
    branch.rejects("0: iszero branch 11 12", wrong_word);
    branch.rejects("0: dup1 branch 2 12; 2: branch 11 12", wrong_word);
    branch.rejects("0: table 11 12", "it has a table and no switch");
}

fn switch() -> CheckerFixture {
    CheckerFixture {
        accepts_any_stack: true,
        ..fixture("fn @f(a) {\n switch a, 0: x, 5: y, default: z\nx:\n ret\ny:\n ret\nz:\n ret\n}")
    }
}

#[test]
fn a_linear_search_tests_every_case() {
    let switch = switch();
    switch.accepts("0: dup1 iszero branch 11 2; 2: dup1 5 eq branch 12 13");
    switch.rejects("0: dup1 iszero branch 11 13", MISSED_CASE);
    switch.rejects("0: dup1 iszero branch 12 13", WRONG_BLOCK);
    switch.rejects("0: dup1 4 eq branch 12 13", "it compares with no case");
    for condition in ["dup1", "caller 5 eq", "dup1 caller eq"] {
        let code = format!("0: {condition} branch 12 13");
        switch.rejects(&code, "it switches on the wrong word");
    }
}

#[test]
fn a_binary_search_looks_in_the_right_half() {
    let switch = switch();
    let halves = "2: dup1 iszero branch 11 13; 3: dup1 5 eq branch 12 13";
    switch.accepts(&format!("0: dup1 5 gt branch 2 3; {halves}"));
    switch.rejects(&format!("0: dup1 6 gt branch 2 3; {halves}"), MISSED_CASE);
    switch.rejects(
        &format!("0: dup1 5 gt branch 3 2; {halves}"),
        "it compares with no case",
    );
    switch.rejects(
        &format!("0: dup1 5 lt branch 3 2; {halves}"),
        "it searches in the wrong order",
    );
}

#[test]
fn a_table_leads_each_case_to_its_bucket() {
    let switch = switch();
    let buckets = "2: dup1 iszero branch 11 13; 3: dup1 5 eq branch 12 13";
    switch.accepts(&format!("0: table 2 3; {buckets}"));
    switch.rejects(&format!("0: table 3 2; {buckets}"), MISSED_CASE);
    switch.rejects(
        &format!("0: 1 table 2 3; {buckets}"),
        "it looks up the wrong word",
    );
}

const CALLER: &str = "fn @main() {\n ret\n}\nfn @g(x, y) -> 1 {\n ret x\n}\n\
                      fn @f(a) -> 1 {\n r = @g(a, 7)\n ret r\n}";

#[test]
fn a_call_passes_its_arguments_and_a_return_address() {
    let call = fixture(CALLER);
    call.accepts("2: swap1 7 @3 @1 jump; 3: swap1 jump");
    call.rejects("2: swap1 7 swap1 @3 @1 jump", WRONG_OPERANDS);
    call.rejects("2: swap1 7 @1 jump", "a call has no return address");
    call.rejects("2: swap1 7 @3 @2 jump", OUT_OF_ORDER);

    let address_first = CheckerFixture {
        takes_address_first: true,
        ..call
    };
    address_first.accepts("2: @3 dup3 7 @1 jump; 3: swap2 pop jump");
    address_first.rejects("2: swap1 7 @3 @1 jump", "a call has no return address");
}

#[test]
fn a_return_leaves_the_results_and_nothing_else() {
    let call = fixture(CALLER);
    call.rejects("2: swap1 7 @3 @1 jump; 3: jump", WRONG_RESULTS);
    call.rejects("2: dup2 7 @3 @1 jump; 3: swap1 jump", WRONG_RESULTS);

    let no_return = fixture("fn @f(a) {\n jump next\nnext:\n ret\n}");
    no_return.rejects("0: jump", "it returns where the IR does not");
}

#[test]
fn a_tail_call_passes_on_the_return_address() {
    let call = fixture(CALLER);
    call.accepts("2: 7 swap1 goto 1");
    call.rejects("2: 7 goto 1", WRONG_RESULTS);

    let other_result = fixture(
        "fn @main() {\n ret\n}\nfn @g() -> 1 {\n ret 1\n}\nfn @f() -> 1 {\n r = @g()\n ret 2\n}",
    );
    other_result.rejects("2: goto 1", "a call is no tail call");
}

#[test]
fn a_call_that_may_reenter_destroys_the_spill_slots() {
    let code = "2: slot mstore 7 @3 @1 jump; 3: slot mload jump";
    fixture(CALLER).accepts(code);
    let recursive = CheckerFixture {
        may_reenter: true,
        ..fixture(CALLER)
    };
    recursive.rejects(code, WRONG_RESULTS);
}

#[test]
#[should_panic(expected = "the stack code of b1 in `f` differs from the IR: an effect has")]
fn every_block_is_checked_and_a_mismatch_panics() {
    let jump = fixture("fn @f(a) {\n jump next(a)\nnext(x):\n sstore 0, x\n ret\n}");
    jump.with_claims("0: goto 11; 11: 1 sstore stop", check_function);
}
