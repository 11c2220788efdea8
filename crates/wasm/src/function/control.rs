//! Translates control flow: guards, calls, terminators and edges.
//!
//! The IR passes values to a block as arguments of its edges. Every edge is split, that is, it gets
//! a block of LLVM to itself, in which it passes them:
//!
//! - A narrow parameter is a `phi`, and the edge adds an operand to it.
//! - A wide parameter has a slot, and the edge copies its argument there. These copies are a
//!   parallel move: all arguments must be read before any parameter is written. So an argument that
//!   is itself a parameter of the target goes through a temporary slot.
//!
//! ```text
//! b1(x, y):              ; x is in %slot0, and y in %slot1
//!   ...                  edge1:
//!   jump b1(y, x)          call void @copy(ptr %slot2, ptr %slot1)
//!                          call void @copy(ptr %slot3, ptr %slot0)
//!                          call void @copy(ptr %slot0, ptr %slot2)
//!                          call void @copy(ptr %slot1, ptr %slot3)
//!                          br label %b1
//! ```

use ferrosol_ir::{Edge, Failure, FuncId, InstData, Module, Op, Terminator, U256, Value};

use super::slots::{SlotPool, WordAddress};
use super::{FunctionWriter, ValueLocation, returns_directly};

impl FunctionWriter<'_> {
    /// Branches to the failure's shared block if `condition` is not zero.
    pub(super) fn translate_guard(&mut self, condition: Value, failure: Failure) {
        let fails = self.is_nonzero(condition);
        let passed = self.fresh_name("checked");
        let (index, _) = self.failures.insert_full(failure);
        self.emit(format_args!(
            "br i1 {fails}, label %failure{index}, label %{passed}"
        ));
        self.emit_label(&passed);
    }

    pub(super) fn translate_call(&mut self, callee: FuncId, inst: &InstData) {
        let context = self.context;
        let widths = &context.widths[callee];
        let name = context.function_name(callee);

        let mut arguments = Vec::new();
        let parameters = context.unit.module.functions[callee].parameters();
        for (parameter, &arg) in parameters.iter().zip(&inst.args) {
            if widths.values.contains(parameter.index()) {
                arguments.push(format!("i64 {}", self.low_bits(arg)));
            } else {
                arguments.push(format!("ptr {}", self.address_of(arg, SlotPool::Memory)));
            }
        }

        if returns_directly(widths) {
            let result = self.emit_narrow_call(&name, SlotPool::Memory, arguments.join(", "));
            self.define_narrow(inst.result(), result);
            return;
        }

        let mut result_slots = Vec::new();
        for _ in inst.results.iter() {
            let slot = self.slots.allocate(SlotPool::Memory);
            arguments.push(format!("ptr {slot}"));
            result_slots.push(slot);
        }
        self.emit_call(&name, SlotPool::Memory, arguments.join(", "));
        for (index, result) in inst.results.iter().enumerate() {
            self.define_from_slot(result, result_slots[index], widths.results[index]);
        }
    }

    /// Translates the end of the current block, and then each of its edges.
    pub(super) fn translate_terminator(&mut self) {
        let terminator = &self.function.blocks[self.block].terminator;
        let edges = terminator.edges();
        let labels: Vec<String> = edges.iter().map(|_| self.fresh_name("edge")).collect();
        match terminator {
            Terminator::Jump(_) => self.emit(format_args!("br label %{}", labels[0])),
            Terminator::Branch { condition, .. } => {
                let holds = self.is_nonzero(*condition);
                self.emit(format_args!(
                    "br i1 {holds}, label %{}, label %{}",
                    labels[0], labels[1]
                ));
            }
            Terminator::Switch { value, cases, .. } => {
                self.translate_switch(*value, cases, &labels)
            }
            Terminator::Return(values) => self.translate_return(values),
            Terminator::Unreachable => self.translate_unreachable(),
        }
        for (edge, label) in edges.iter().zip(&labels) {
            self.translate_edge(edge, label);
        }
    }

    /// `labels` has one label for each case, and then that of the default.
    ///
    /// Wide cases are compared one by one. The others become a `switch` on the saturated value. The
    /// largest `u64` counts as wide, because every wide value saturates to it.
    fn translate_switch(&mut self, value: Value, cases: &[U256], labels: &[String]) {
        let mut narrow_arms = String::new();
        for (&case, label) in cases.iter().zip(labels) {
            if case < u64::MAX {
                narrow_arms += &format!(" i64 {case}, label %{label}");
                continue;
            }
            let case = self.constant_address(case);
            let is_equal = self.query_routine("evm.eq", value, Some(case));
            let next = self.fresh_name("next");
            self.emit(format_args!(
                "switch i64 {is_equal}, label %{next} [ i64 1, label %{label} ]"
            ));
            self.emit_label(&next);
        }

        let number = self.saturated(value);
        let default = &labels[cases.len()];
        self.emit(format_args!(
            "switch i64 {number}, label %{default} [{narrow_arms} ]"
        ));
    }

    fn translate_return(&mut self, values: &[Value]) {
        if self.id == Module::ENTRY {
            self.emit("call void @evm.stop()");
            self.emit("unreachable");
            return;
        }

        let returned = if returns_directly(self.widths) {
            format!("i64 {}", self.low_bits(values[0]))
        } else {
            self.store_results(values);
            "void".to_owned()
        };
        if self.is_recursive {
            self.emit("call void @pop_frame(ptr %frame)");
        }
        self.emit(format_args!("ret {returned}"));
    }

    /// Writes results to the caller's slots. Of a narrow one, the caller reads only 64 bits.
    fn store_results(&mut self, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            let address = WordAddress::Result(index);
            if self.widths.results[index] {
                let low = self.low_bits(value);
                self.emit(format_args!("store i64 {low}, ptr {address}"));
            } else {
                self.store(address, value);
            }
        }
    }

    /// On the EVM, code that reaches this terminator runs `INVALID`. To LLVM, reaching
    /// `unreachable` is undefined behaviour, so it may come only after something that halts.
    fn translate_unreachable(&mut self) {
        let last = self.function.block_insts(self.block).next_back();
        if !last.is_some_and(|inst| self.never_returns(inst)) {
            self.emit("call void @evm.invalid()");
        }
        self.emit("unreachable");
    }

    fn never_returns(&self, inst: &InstData) -> bool {
        let functions = &self.context.unit.module.functions;
        inst.op.halts() || matches!(inst.op, Op::Call(callee) if !functions[callee].can_return())
    }

    fn translate_edge(&mut self, edge: &Edge, label: &str) {
        self.emit_label(label);
        let parameters = &self.function.blocks[edge.target].params;

        // First read whatever the copies could overwrite.
        let mut direct_stores = Vec::new();
        let mut staged_copies = Vec::new();
        for (&parameter, &arg) in parameters.iter().zip(&edge.args) {
            let Some(ValueLocation::Wide(slot)) = self.locations[parameter] else {
                let low = self.low_bits(arg);
                self.phi_operands[parameter].push(format!("[ {low}, %{label} ]"));
                continue;
            };
            if parameter == arg {
                continue;
            }
            if parameters.contains(&arg) && !self.is_available_narrow(arg) {
                let temporary = self.slots.allocate_temporary(self.pool_for("copy"));
                self.store(temporary, arg);
                staged_copies.push((slot, temporary));
            } else {
                direct_stores.push((slot, arg));
            }
        }

        for (slot, arg) in direct_stores {
            self.store(slot, arg);
        }
        for (slot, temporary) in staged_copies {
            self.copy(slot, temporary);
        }
        self.emit(format_args!("br label %{:?}", edge.target));
    }
}
