//! Translates one function to LLVM IR in text form.
//!
//! Both forms are SSA over a control-flow graph, so the translation is one walk over the blocks in
//! reverse postorder, which meets each definition before its uses. Wasm has only structured control
//! flow, but nothing here has to know that: LLVM's code generator recovers it from the graph.
//!
//! # Values
//!
//! A narrow value, which is known to fit 64 bits, is an `i64` of LLVM. A wide value lies in a slot
//! of 32 bytes, and routines take it by address. Slots are allocated during the walk. A value that
//! is used only by instructions of its own block frees its slot after its last use. Any other keeps
//! its slot for the whole function, so no liveness analysis is needed.
//!
//! # Calls
//!
//! A wide argument is passed by its address, and the callee never writes to it. Results are written
//! to addresses that the caller gives, except that a single narrow result is returned directly.
//!
//! The slots of a recursive function lie outside the module's stack (see `frames.ll`). Nothing is
//! inlined into such a function, so it takes none of that stack however deep it goes.
//!
//! # Example
//!
//! Here `v0` is wide, and the mask makes `v1` and `v2` narrow:
//!
//! ```text
//! v0 = calldataload 0     call void @evm.calldataload(ptr %slot0, i64 0)
//! v1 = and v0, 0xff       %t1 = load i64, ptr %slot0
//!                         %t2 = and i64 %t1, 255                   ; %slot0 is free after this
//! v2 = add v1, 1          %t3 = add i64 %t2, 1
//! sstore 0, v2            call void @widen(ptr %slot0, i64 %t3)    ; and is used again here
//!                         call void @evm.sstore(ptr @word0, ptr %slot0)
//! ```
//!
//! `values` moves values between their forms, `operations` translates instructions, and `control`
//! translates calls, terminators and edges.

mod control;
mod operations;
mod slots;
mod values;

use std::fmt::{Display, Write};

use ferrosol_ir::{Block, Cfg, Failure, FuncId, Function, Value, ValueDef};
use ferrosol_opt::Widths;
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use self::slots::{SlotAllocator, SlotPool, WordAddress};
use crate::debug_lines::FunctionLines;
use crate::unit::ModuleContext;
use crate::{Error, WORD_BYTES};

/// The definition of a function in LLVM IR.
pub(crate) struct TranslatedFunction {
    pub text: String,
    /// The number of slots that a call of it takes on the module's stack.
    pub stack_slots: usize,
}

/// Where a value of the IR is found in the generated code.
#[derive(Clone, Debug)]
enum ValueLocation {
    /// An operand of the type `i64`: the name of a register, or a number.
    Narrow(String),
    Wide(WordAddress),
}

/// The position of an instruction in its function.
#[derive(Clone, Copy, PartialEq)]
struct InstPosition {
    block: Block,
    index: usize,
}

/// The state of the walk over one function.
struct FunctionWriter<'w> {
    context: &'w ModuleContext<'w>,
    id: FuncId,
    function: &'w Function,
    widths: &'w Widths,
    /// The blocks in which routines are inlined.
    is_hot: &'w IndexVec<Block, bool>,
    is_recursive: bool,
    /// It is `None` unless the module has debug information.
    debug_lines: Option<FunctionLines>,

    /// The block that instructions are appended to.
    block: Block,
    /// Constants have no location, and neither has a value before its definition or once it is
    /// dead.
    locations: IndexVec<Value, Option<ValueLocation>>,
    slots: SlotAllocator,
    /// The number of registers and labels that have been named.
    name_count: usize,
    /// The text of each block after its `phi`s. It can have labels, and so be many blocks of LLVM.
    bodies: IndexVec<Block, String>,
    /// For each narrow parameter of a block, the operands of its `phi`.
    phi_operands: IndexVec<Value, Vec<String>>,
    /// The ways in which guards fail. Each gets one block, which all its guards share.
    failures: IndexSet<Failure>,
}

pub(crate) fn translate(
    context: &ModuleContext,
    id: FuncId,
    debug_lines: Option<FunctionLines>,
) -> Result<TranslatedFunction, Error> {
    let mut writer = FunctionWriter::new(context, id, debug_lines);
    let cfg = Cfg::new(writer.function);
    let last_uses = local_last_uses(writer.function, &cfg);

    writer.locate_parameters(&cfg);
    for &block in &cfg.reverse_postorder {
        writer.translate_block(block, &last_uses)?;
    }
    writer.append_failure_blocks(&cfg);

    let stack_slots = if writer.is_recursive {
        0
    } else {
        writer.slots.all().count()
    };
    Ok(TranslatedFunction {
        text: writer.definition(&cfg),
        stack_slots,
    })
}

/// Finds where each block-local value dies: at the last instruction that uses it, or at its own if
/// none does. The result is `None` for a parameter, and for a value that a terminator or another
/// block uses.
fn local_last_uses(function: &Function, cfg: &Cfg) -> IndexVec<Value, Option<InstPosition>> {
    let mut last_uses: IndexVec<Value, Option<InstPosition>> =
        index_vec![None; function.values.len()];
    for &block in &cfg.reverse_postorder {
        for (index, inst) in function.block_insts(block).enumerate() {
            let here = InstPosition { block, index };
            for &arg in inst.args.iter() {
                last_uses[arg] = match last_uses[arg] {
                    Some(previous) if previous.block == block => Some(here),
                    _ => None,
                };
            }
            for result in inst.results.iter() {
                last_uses[result] = Some(here);
            }
        }
        for value in function.blocks[block].terminator.uses() {
            last_uses[value] = None;
        }
    }
    last_uses
}

/// Whether a function has a single narrow result, which it returns as an `i64`.
fn returns_directly(widths: &Widths) -> bool {
    widths.results == [true]
}

/// The call of the routine that reverts with a failure's data.
fn failure_call(failure: Failure) -> String {
    match failure {
        Failure::Panic(code) => format!("call void @fail.panic(i64 {code})"),
        Failure::Empty | Failure::Bare => "call void @fail.empty()".to_owned(),
        Failure::Bubble => "call void @fail.bubble()".to_owned(),
    }
}

impl<'w> FunctionWriter<'w> {
    fn new(context: &'w ModuleContext<'w>, id: FuncId, debug_lines: Option<FunctionLines>) -> Self {
        let function = &context.unit.module.functions[id];
        FunctionWriter {
            context,
            id,
            function,
            widths: &context.widths[id],
            is_hot: &context.hot_blocks[id],
            is_recursive: context.call_graph.is_recursive(id),
            debug_lines,
            block: Block::ENTRY,
            locations: index_vec![None; function.values.len()],
            slots: SlotAllocator::default(),
            name_count: 0,
            bodies: index_vec![String::new(); function.blocks.len()],
            phi_operands: index_vec![Vec::new(); function.values.len()],
            failures: IndexSet::new(),
        }
    }

    /// Gives a location to the parameters of all blocks, since an edge writes the parameters of a
    /// block that the walk has not reached yet.
    fn locate_parameters(&mut self, cfg: &Cfg) {
        let function = self.function;
        for &block in &cfg.reverse_postorder {
            for &parameter in &function.blocks[block].params {
                let location = if self.is_narrow(parameter) {
                    ValueLocation::Narrow(format!("%{parameter:?}"))
                } else {
                    ValueLocation::Wide(match function.values[parameter] {
                        ValueDef::Parameter(Block::ENTRY) => WordAddress::Parameter(parameter),
                        ValueDef::Parameter(owner) if self.is_hot[owner] => {
                            self.slots.allocate(SlotPool::Promoted)
                        }
                        _ => self.slots.allocate(SlotPool::Memory),
                    })
                };
                self.locations[parameter] = Some(location);
            }
        }
    }

    fn translate_block(
        &mut self,
        block: Block,
        last_uses: &IndexVec<Value, Option<InstPosition>>,
    ) -> Result<(), Error> {
        let function = self.function;
        self.block = block;
        for (index, &inst) in function.blocks[block].insts.iter().enumerate() {
            let data = &function.insts[inst];
            self.translate_instruction(data, self.widths.operands[inst])?;

            for value in data.args.iter().copied().chain(data.results.iter()) {
                if last_uses[value] == Some(InstPosition { block, index })
                    && let Some(ValueLocation::Wide(slot)) = self.locations[value].take()
                {
                    self.slots.release(slot);
                }
            }
            self.slots.end_instruction();
        }
        self.translate_terminator();
        self.slots.end_instruction();
        Ok(())
    }

    /// Adds the blocks that guards branch to, after the function's last block.
    fn append_failure_blocks(&mut self, cfg: &Cfg) {
        self.block = *cfg
            .reverse_postorder
            .last()
            .expect("a function has an entry block");
        // They have line zero, so that no block is charged for them.
        let location = match self.debug_lines {
            Some(lines) => {
                let scope = lines.scope_node();
                format!(", !dbg !DILocation(line: 0, scope: !{scope})")
            }
            None => String::new(),
        };
        for (index, &failure) in self.failures.iter().enumerate() {
            let call = failure_call(failure);
            let body = &mut self.bodies[self.block];
            _ = writeln!(body, "failure{index}:\n  {call}{location}\n  unreachable");
        }
    }

    /// Joins the signature, the slots and the blocks.
    fn definition(&self, cfg: &Cfg) -> String {
        let mut text = self.signature();
        text += " {\n";
        self.write_slot_definitions(&mut text);
        for &block in &cfg.reverse_postorder {
            if block != Block::ENTRY {
                _ = writeln!(text, "{block:?}:");
            }
            for &parameter in &self.function.blocks[block].params {
                let operands = &self.phi_operands[parameter];
                if !operands.is_empty() {
                    _ = writeln!(text, "  %{parameter:?} = phi i64 {}", operands.join(", "));
                }
            }
            text += &self.bodies[block];
        }
        text + "}\n\n"
    }

    fn signature(&self) -> String {
        let mut parameters = Vec::new();
        for &value in self.function.parameters() {
            let ty = if self.is_narrow(value) { "i64" } else { "ptr" };
            parameters.push(format!("{ty} %{value:?}"));
        }
        let return_type = if returns_directly(self.widths) {
            "i64"
        } else {
            for index in 0..self.function.result_count {
                parameters.push(format!("ptr {}", WordAddress::Result(index)));
            }
            "void"
        };

        let name = self.context.function_name(self.id);
        let parameters = parameters.join(", ");
        let mut text = format!("define internal {return_type} @{name}({parameters}) nounwind");
        if !self.context.strategy.inlines_functions {
            text += " noinline";
        }
        if let Some(lines) = self.debug_lines {
            _ = write!(text, " !dbg !{}", lines.scope_node());
        }
        text
    }

    fn write_slot_definitions(&self, text: &mut String) {
        if !self.is_recursive {
            for slot in self.slots.all() {
                _ = writeln!(text, "  {slot} = alloca i256, align 8");
            }
            return;
        }
        let frame_bytes = WORD_BYTES * self.slots.all().count();
        _ = writeln!(text, "  %frame = call ptr @push_frame(i32 {frame_bytes})");
        for (index, slot) in self.slots.all().enumerate() {
            _ = writeln!(
                text,
                "  {slot} = getelementptr inbounds i256, ptr %frame, i32 {index}"
            );
        }
    }

    /// Appends an instruction to the current block.
    fn emit(&mut self, instruction: impl Display) {
        let body = &mut self.bodies[self.block];
        _ = write!(body, "  {instruction}");
        if let Some(lines) = self.debug_lines {
            _ = write!(body, ", !dbg !{}", lines.location_node(self.block));
        }
        body.push('\n');
    }

    /// Appends an instruction that has a result, and returns the register that holds it.
    fn emit_value(&mut self, instruction: impl Display) -> String {
        let register = self.fresh_name("%t");
        self.emit(format_args!("{register} = {instruction}"));
        register
    }

    /// Starts a new block of LLVM within the current block of the IR.
    fn emit_label(&mut self, label: &str) {
        _ = writeln!(self.bodies[self.block], "{label}:");
    }

    /// Calls a routine or a function that returns nothing. Its operands are from `pool`.
    fn emit_call(&mut self, name: &str, pool: SlotPool, arguments: impl Display) {
        self.emit(self.call_text("void", name, pool, arguments));
    }

    /// Calls a routine or a function that returns an `i64`, and returns the register that holds it.
    fn emit_narrow_call(&mut self, name: &str, pool: SlotPool, arguments: impl Display) -> String {
        self.emit_value(self.call_text("i64", name, pool, arguments))
    }

    /// A call with promoted operands goes to the routine's inlined twin.
    fn call_text(&self, ty: &str, name: &str, pool: SlotPool, arguments: impl Display) -> String {
        let prefix = match pool {
            SlotPool::Promoted => "hot.",
            SlotPool::Memory => "",
        };
        let attribute = if self.is_recursive { " noinline" } else { "" };
        format!("call {ty} @{prefix}{name}({arguments}){attribute}")
    }

    /// The pool for the operands and the result of a routine: `Promoted` if it is inlined here.
    fn pool_for(&self, routine: &str) -> SlotPool {
        if self.is_hot[self.block] && self.context.runtime.has_hot_twin(routine) {
            SlotPool::Promoted
        } else {
            SlotPool::Memory
        }
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }
}
