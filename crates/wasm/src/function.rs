//! One function in LLVM's text form: its values, slots, blocks and calls.
//!
//! A wide argument is passed by its address, and is never written to. Results go to addresses that the caller gives,
//! but for a single narrow one. A value that is used only in its own block gives its slot back after its last use.
//!
//! The slots of a recursive function lie outside the module's stack (see `frames.ll`). Nothing is inlined into such a
//! function, so it takes none of that stack however deep it goes.

use std::fmt::Display;

use ferrosol_ir::{
    Block, Cfg, Edge, Failure, FuncId, Function, InstData, Module, Op, Terminator, Value, ValueDef,
};
use ferrosol_opt::Widths;
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::Error;
use crate::module::Shared;
use crate::slots::{Address, Pool, Slots};

#[derive(Clone, Debug)]
pub(crate) enum Held {
    /// An `i64`.
    Narrow(String),
    Wide(Address),
}

pub(crate) struct Writer<'w> {
    pub shared: &'w Shared<'w>,
    pub function: &'w Function,
    pub widths: &'w Widths,
    held: IndexVec<Value, Option<Held>>,
    /// The text of each block after its `phi`s, and the pairs of each `phi`.
    bodies: IndexVec<Block, String>,
    incoming: IndexVec<Value, Vec<String>>,
    failures: IndexSet<Failure>,
    slots: Slots,
    hot: &'w IndexVec<Block, bool>,
    is_recursive: bool,
    names: usize,
    block: Block,
    first_line: Option<usize>,
}

/// Gives the text, and the number of slots that it has on the stack.
pub(crate) fn translate(
    shared: &Shared,
    id: FuncId,
    first_line: Option<usize>,
) -> Result<(String, usize), Error> {
    let function = &shared.unit.module.functions[id];
    let mut writer = Writer {
        shared,
        function,
        widths: &shared.widths[id],
        held: index_vec![None; function.values.len()],
        bodies: index_vec![String::new(); function.blocks.len()],
        incoming: index_vec![Vec::new(); function.values.len()],
        failures: IndexSet::new(),
        slots: Slots::default(),
        hot: &shared.hot[id],
        is_recursive: shared.graph.is_recursive(id),
        names: 0,
        block: Block::ENTRY,
        first_line,
    };
    let cfg = Cfg::new(function);
    for &parameter in cfg
        .order
        .iter()
        .flat_map(|&block| &function.blocks[block].params)
    {
        writer.held[parameter] = Some(match function.values[parameter] {
            _ if writer.is_narrow(parameter) => Held::Narrow(format!("%{parameter:?}")),
            ValueDef::Parameter(Block::ENTRY) => Held::Wide(Address::Parameter(parameter)),
            ValueDef::Parameter(block) if writer.hot[block] => {
                Held::Wide(writer.slots.take(Pool::Promoted))
            }
            _ => Held::Wide(writer.slots.take(Pool::Memory)),
        });
    }
    let last_uses = last_uses(function, &cfg);
    for &block in &cfg.order {
        writer.block = block;
        for (index, &inst) in function.blocks[block].insts.iter().enumerate() {
            let data = &function.insts[inst];
            writer.instruction(data, writer.widths.operands[inst])?;
            for value in data.args.iter().copied().chain(data.results.iter()) {
                if let Some(Held::Wide(slot)) =
                    writer.held[value].take_if(|_| last_uses[value] == Some((block, index)))
                {
                    writer.slots.release(slot);
                }
            }
            writer.slots.end_instruction();
        }
        writer.terminator(id);
        writer.slots.end_instruction();
    }
    let stack_slots = if writer.is_recursive {
        0
    } else {
        writer.slots.all().count()
    };
    Ok((writer.text(id, &cfg), stack_slots))
}

/// For the result of an instruction that only instructions of its own block use: the last of them, or itself.
fn last_uses(function: &Function, cfg: &Cfg) -> IndexVec<Value, Option<(Block, usize)>> {
    let mut last = index_vec![None; function.values.len()];
    for &block in &cfg.order {
        for (index, inst) in function.block_insts(block).enumerate() {
            for &arg in inst.args.iter() {
                last[arg] = last[arg]
                    .filter(|it: &(Block, _)| it.0 == block)
                    .map(|_| (block, index));
            }
            for result in inst.results.iter() {
                last[result] = Some((block, index));
            }
        }
        for value in function.blocks[block].terminator.uses() {
            last[value] = None;
        }
    }
    last
}

fn returns_directly(widths: &Widths) -> bool {
    widths.results == [true]
}

impl Writer<'_> {
    pub(crate) fn is_narrow(&self, value: Value) -> bool {
        self.widths.values.contains(value.index())
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        let location = self
            .first_line
            .map(|first| format!(", !dbg !{}", 2 * (first + self.block.index()) + 10));
        self.bodies[self.block] += &format!("  {text}{}\n", location.unwrap_or_default());
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Gives the name of the result.
    pub(crate) fn compute(&mut self, text: impl Display) -> String {
        let name = self.name("%t");
        self.line(format_args!("{name} = {text}"));
        name
    }

    /// The pool for the operands and the result of a routine. It is `Promoted` if the routine is inlined here.
    pub(crate) fn pool_for(&self, routine: &str) -> Pool {
        if self.hot[self.block] && self.shared.runtime.has_hot_twin(routine) {
            Pool::Promoted
        } else {
            Pool::Memory
        }
    }

    /// The instruction that calls a routine or a function, whose operands are from this pool.
    pub(crate) fn invocation(
        &self,
        ty: &str,
        name: &str,
        pool: Pool,
        arguments: impl Display,
    ) -> String {
        let prefix = if pool == Pool::Promoted { "hot." } else { "" };
        let attribute = if self.is_recursive { " noinline" } else { "" };
        format!("call {ty} @{prefix}{name}({arguments}){attribute}")
    }

    /// Calls a routine that takes words and gives an `i64`.
    fn evaluate(&mut self, routine: &str, values: &[Value], constant: Option<Address>) -> String {
        let pool = self.pool_for(routine);
        let addresses = values
            .iter()
            .map(|&value| self.address_of(value, pool))
            .chain(constant);
        let arguments: Vec<String> = addresses.map(|address| format!("ptr {address}")).collect();
        self.compute(self.invocation("i64", routine, pool, arguments.join(", ")))
    }

    pub(crate) fn hold(&mut self, value: Value, held: Held) {
        self.held[value] = Some(held);
    }

    /// Has `write` put a result into a slot.
    pub(crate) fn hold_written(
        &mut self,
        value: Value,
        pool: Pool,
        write: impl FnOnce(&mut Self, Address),
    ) {
        let slot = self.slots.take(pool);
        write(self, slot);
        self.hold_slot(value, slot, self.is_narrow(value));
    }

    fn hold_slot(&mut self, value: Value, slot: Address, is_narrow: bool) {
        self.held[value] = Some(if is_narrow {
            let low = self.compute(format_args!("load i64, ptr {slot}"));
            self.slots.release(slot);
            Held::Narrow(low)
        } else {
            Held::Wide(slot)
        });
    }

    pub(crate) fn is_held_narrow(&self, value: Value) -> bool {
        let constant = self.function.as_constant(value);
        constant.is_some_and(|word| word.bit_len() <= 64)
            || matches!(self.held[value], Some(Held::Narrow(_)))
    }

    /// The lowest 64 bits.
    pub(crate) fn low(&mut self, value: Value) -> String {
        match self.held[value].clone() {
            Some(Held::Narrow(name)) => name,
            Some(Held::Wide(slot)) => self.compute(format_args!("load i64, ptr {slot}")),
            None => self
                .function
                .as_constant(value)
                .expect("a value is defined before its uses")
                .wrapping_to::<u64>()
                .to_string(),
        }
    }

    /// The value, or the largest `i64` for any that is larger.
    pub(crate) fn saturated(&mut self, value: Value, fits: bool) -> String {
        match self.held[value].clone() {
            _ if fits || self.is_held_narrow(value) => self.low(value),
            Some(Held::Wide(_)) => self.evaluate("saturate", &[value], None),
            _ => "-1".to_owned(),
        }
    }

    /// An address for a routine whose operands are from this pool.
    pub(crate) fn address_of(&mut self, value: Value, pool: Pool) -> Address {
        match self.held[value] {
            Some(Held::Wide(address)) if pool == Pool::Promoted || !address.is_promoted() => {
                address
            }
            Some(_) => {
                let slot = self.slots.take_temporary(pool);
                self.put(slot, value);
                slot
            }
            None => self.constant(
                *self
                    .function
                    .as_constant(value)
                    .expect("a value is defined before its uses"),
            ),
        }
    }

    pub(crate) fn constant(&self, word: ferrosol_ir::U256) -> Address {
        Address::Constant(self.shared.constants.borrow_mut().insert_full(word).0)
    }

    pub(crate) fn put(&mut self, to: Address, value: Value) {
        if self.is_held_narrow(value) {
            let pool = if to.is_promoted() {
                Pool::Promoted
            } else {
                self.pool_for("widen")
            };
            let low = self.low(value);
            self.line(self.invocation("void", "widen", pool, format_args!("ptr {to}, i64 {low}")));
        } else {
            let from = self.address_of(value, Pool::Promoted);
            self.copy(to, from);
        }
    }

    pub(crate) fn copy(&mut self, to: Address, from: Address) {
        let pool = if to.is_promoted() || from.is_promoted() {
            Pool::Promoted
        } else {
            self.pool_for("copy")
        };
        self.line(self.invocation("void", "copy", pool, format_args!("ptr {to}, ptr {from}")));
    }

    /// As an `i1`.
    fn is_nonzero(&mut self, value: Value) -> String {
        if self.is_held_narrow(value) {
            let low = self.low(value);
            return self.compute(format_args!("icmp ne i64 {low}, 0"));
        }
        let is_zero = self.evaluate("evm.iszero", &[value], None);
        self.compute(format_args!("icmp eq i64 {is_zero}, 0"))
    }

    fn label(&mut self, name: &str) {
        self.bodies[self.block] += &format!("{name}:\n");
    }

    fn instruction(&mut self, inst: &InstData, narrow_operands: u8) -> Result<(), Error> {
        match inst.op {
            Op::Guard(failure) => {
                let fails = self.is_nonzero(inst.args[0]);
                let after = self.name("checked");
                let index = self.failures.insert_full(failure).0;
                self.line(format_args!(
                    "br i1 {fails}, label %failure{index}, label %{after}"
                ));
                self.label(&after);
            }
            Op::Fail(failure) => self.line(failure_call(failure)),
            Op::Call(callee) => self.call(callee, inst),
            _ => self.operation(inst, narrow_operands)?,
        }
        Ok(())
    }

    fn call(&mut self, callee: FuncId, inst: &InstData) {
        let shared = self.shared;
        let widths = &shared.widths[callee];
        let name = shared.name(callee);
        let parameters = shared.unit.module.functions[callee]
            .parameters()
            .iter()
            .zip(&inst.args);
        let mut arguments: Vec<String> = Vec::new();
        for (parameter, &arg) in parameters {
            let is_narrow = widths.values.contains(parameter.index());
            arguments.push(if is_narrow {
                format!("i64 {}", self.low(arg))
            } else {
                format!("ptr {}", self.address_of(arg, Pool::Memory))
            });
        }
        if returns_directly(widths) {
            let result =
                self.compute(self.invocation("i64", &name, Pool::Memory, arguments.join(", ")));
            return self.hold(inst.result(), Held::Narrow(result));
        }
        let slots: Vec<Address> = inst
            .results
            .iter()
            .map(|_| self.slots.take(Pool::Memory))
            .collect();
        arguments.extend(slots.iter().map(|slot| format!("ptr {slot}")));
        self.line(self.invocation("void", &name, Pool::Memory, arguments.join(", ")));
        for ((result, slot), &is_narrow) in inst.results.iter().zip(slots).zip(&widths.results) {
            self.hold_slot(result, slot, is_narrow);
        }
    }

    fn terminator(&mut self, id: FuncId) {
        let terminator = &self.function.blocks[self.block].terminator;
        let ways: Vec<String> = terminator
            .edges()
            .iter()
            .map(|_| self.name("edge"))
            .collect();
        match terminator {
            Terminator::Jump(_) => self.line(format_args!("br label %{}", ways[0])),
            Terminator::Branch { condition, .. } => {
                let holds = self.is_nonzero(*condition);
                self.line(format_args!(
                    "br i1 {holds}, label %{}, label %{}",
                    ways[0], ways[1]
                ));
            }
            Terminator::Switch { value, cases, .. } => {
                let (narrow, wide): (Vec<_>, Vec<_>) = cases
                    .iter()
                    .zip(&ways)
                    .partition(|(case, _)| **case < u64::MAX);
                for (&case, way) in wide {
                    let equal = self.evaluate("evm.eq", &[*value], Some(self.constant(case)));
                    let next = self.name("next");
                    self.line(format_args!(
                        "switch i64 {equal}, label %{next} [ i64 1, label %{way} ]"
                    ));
                    self.label(&next);
                }
                let arms: String = narrow
                    .iter()
                    .map(|(case, way)| format!(" i64 {case}, label %{way}"))
                    .collect();
                let number = self.saturated(*value, false);
                self.line(format_args!(
                    "switch i64 {number}, label %{} [{arms} ]",
                    ways[cases.len()]
                ));
            }
            Terminator::Return(_) if id == Module::ENTRY => {
                self.line("call void @evm.stop()");
                self.line("unreachable");
            }
            Terminator::Return(values) if returns_directly(self.widths) => {
                let result = self.low(values[0]);
                self.leave(format_args!("i64 {result}"));
            }
            Terminator::Return(values) => {
                for (index, &value) in values.iter().enumerate() {
                    if self.widths.results[index] {
                        let low = self.low(value);
                        self.line(format_args!("store i64 {low}, ptr %result{index}"));
                    } else {
                        self.put(Address::Result(index), value);
                    }
                }
                self.leave("void");
            }
            Terminator::Unreachable => {
                // Where the IR falls off its end, the EVM's code is `INVALID`.
                if self
                    .function
                    .block_insts(self.block)
                    .next_back()
                    .is_none_or(|last| !self.never_returns(last))
                {
                    self.line("call void @evm.invalid()");
                }
                self.line("unreachable");
            }
        }
        for (edge, way) in terminator.edges().iter().zip(&ways) {
            self.edge(edge, way);
        }
    }

    fn leave(&mut self, result: impl Display) {
        if self.is_recursive {
            self.line("call void @pop_frame(ptr %frame)");
        }
        self.line(format_args!("ret {result}"));
    }

    fn never_returns(&self, inst: &InstData) -> bool {
        inst.op.halts()
            || matches!(inst.op, Op::Call(callee) if !self.shared.unit.module.functions[callee].can_return())
    }

    /// All arguments are read before any parameter is written.
    fn edge(&mut self, edge: &Edge, way: &str) {
        self.label(way);
        let parameters = &self.function.blocks[edge.target].params;
        let mut direct = Vec::new();
        let mut staged = Vec::new();
        for (&parameter, &arg) in parameters.iter().zip(&edge.args) {
            match self.held[parameter].clone() {
                Some(Held::Wide(_)) if parameter == arg => {}
                Some(Held::Wide(slot))
                    if parameters.contains(&arg) && !self.is_held_narrow(arg) =>
                {
                    let stage = self.slots.take_temporary(self.pool_for("copy"));
                    self.put(stage, arg);
                    staged.push((slot, stage));
                }
                Some(Held::Wide(slot)) => direct.push((slot, arg)),
                _ => {
                    let low = self.low(arg);
                    self.incoming[parameter].push(format!("[ {low}, %{way} ]"));
                }
            }
        }
        for (slot, arg) in direct {
            self.put(slot, arg);
        }
        for (slot, stage) in staged {
            self.copy(slot, stage);
        }
        self.line(format_args!("br label %{:?}", edge.target));
    }

    fn text(&mut self, id: FuncId, cfg: &Cfg) -> String {
        let function = self.function;
        let is_direct = returns_directly(self.widths);
        self.block = *cfg.order.last().expect("there is an entry");
        for (index, failure) in std::mem::take(&mut self.failures).into_iter().enumerate() {
            self.label(&format!("failure{index}"));
            // They have no line, so that no block is charged for them.
            let location = self
                .first_line
                .map(|first| format!(", !dbg !DILocation(line: 0, scope: !{})", 2 * first + 11));
            self.bodies[self.block] += &format!(
                "  {}{}\n  unreachable\n",
                failure_call(failure),
                location.unwrap_or_default()
            );
        }
        let parameter = |&value: &Value| {
            format!(
                "{} %{value:?}",
                if self.is_narrow(value) { "i64" } else { "ptr" }
            )
        };
        let results = (0..function.result_count)
            .filter(|_| !is_direct)
            .map(|index| format!("ptr %result{index}"));
        let mut text = format!(
            "define internal {} @{}({}) nounwind{}{} {{\n",
            if is_direct { "i64" } else { "void" },
            self.shared.name(id),
            function
                .parameters()
                .iter()
                .map(parameter)
                .chain(results)
                .collect::<Vec<_>>()
                .join(", "),
            if self.shared.strategy.inlines_functions {
                ""
            } else {
                " noinline"
            },
            self.first_line
                .map(|first| format!(" !dbg !{}", 2 * first + 11))
                .unwrap_or_default(),
        );
        text += &self.frame();
        for &block in &cfg.order {
            text.extend((block != Block::ENTRY).then(|| format!("{block:?}:\n")));
            let joined = function.blocks[block]
                .params
                .iter()
                .filter(|&&value| !self.incoming[value].is_empty());
            text.extend(joined.map(|&value| {
                format!(
                    "  %{value:?} = phi i64 {}\n",
                    self.incoming[value].join(", ")
                )
            }));
            text += &self.bodies[block];
        }
        text + "}\n\n"
    }

    /// The instructions that define the slots.
    fn frame(&self) -> String {
        if !self.is_recursive {
            return self
                .slots
                .all()
                .map(|slot| format!("  {slot} = alloca i256, align 8\n"))
                .collect();
        }
        let mut text = format!(
            "  %frame = call ptr @push_frame(i32 {})\n",
            32 * self.slots.all().count()
        );
        for (index, slot) in self.slots.all().enumerate() {
            text += &format!("  {slot} = getelementptr inbounds i256, ptr %frame, i32 {index}\n");
        }
        text
    }
}

fn failure_call(failure: Failure) -> String {
    match failure {
        Failure::Panic(code) => format!("call void @fail.panic(i64 {code})"),
        Failure::Empty | Failure::Bare => "call void @fail.empty()".to_owned(),
        Failure::Bubble => "call void @fail.bubble()".to_owned(),
    }
}
