//! Turns a planned unit into an IR function, and emits the dispatcher and the getters.

use ferrosol_ir::{Failure, Function, U256, Value, Values};
use ferrosol_sema::hir::{
    CodeKind, ContractId, ExternalFunction, ExternalTarget, FunctionId, Program, VariableId,
};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Span;
use ferrosol_syntax::ast::{ContractKind, Mutability};

use crate::SharedLowering;
use crate::body::{BodyFrame, Lowerer};
use crate::context::{ContractContext, LoweringJob, LoweringUnit};
use crate::routines::{
    self, FallbackWrapper, FunctionHeader, FunctionWrapper, Lvalue, Routine, SELECTOR_SHIFT,
    TypedEmitter,
};

const GETTER_EXISTS: &str = "a public variable has a getter";

/// Builds the IR function for a job.
pub(crate) fn lower_unit(
    shared: &SharedLowering,
    context: &ContractContext,
    job: &LoweringJob,
    name: &str,
) -> Function {
    let header = unit_header(shared.program, context, job.unit, name);
    routines::build_function(shared, job.memory, header, |code, arguments| {
        let frame = BodyFrame::default();
        let lowerer = Lowerer::new(code, context, &frame);
        match job.unit {
            LoweringUnit::Function(id) => lowerer.lower_function(id, arguments),
            LoweringUnit::Rest { function, skipped } => {
                lowerer.rest_of_function(function, skipped, arguments)
            }
            LoweringUnit::Getter(id) => lowerer.emit_getter(id, arguments),
            LoweringUnit::Constant {
                id,
                is_checked,
                coder,
            } => {
                let lowerer = lowerer.with_checks(is_checked).using_coder(coder);
                code.without_marks(|| lowerer.lower_expr(shared.program.constant_value(id)))
            }
            LoweringUnit::Entry => {
                match context.stage {
                    CodeKind::Creation => lowerer.emit_creation_code(),
                    CodeKind::Runtime => lowerer.emit_dispatcher(),
                }
                Values::new()
            }
        }
    })
}

fn unit_header<'a, 'n>(
    program: &Program<'a>,
    context: &ContractContext,
    unit: LoweringUnit,
    name: &'n str,
) -> FunctionHeader<'n> {
    let declarations = &program.declarations;
    let words =
        |types: &[Ty<'a>]| -> usize { types.iter().map(|&ty| declarations.stack_width(ty)).sum() };
    let header = |span, parameter_count, result_count| FunctionHeader {
        name,
        span,
        parameter_count,
        result_count,
    };
    match unit {
        LoweringUnit::Entry => {
            let span = context
                .contract
                .map_or(Span::NONE, |id| declarations.contracts[id].syntax.span);
            header(span, 0, 0)
        }
        LoweringUnit::Function(id) => {
            let function = &declarations.functions[id];
            header(
                function.syntax.span,
                words(function.parameters),
                words(function.returns),
            )
        }
        LoweringUnit::Rest { function, skipped } => {
            let body = program.bodies[function].expect("a function with modifiers has a body");
            let function = &declarations.functions[function];
            let count = words(function.parameters) + words(function.returns);
            // With the span of the declaration, a debugger would decode the arguments as those of a
            // call.
            header(body.modifiers[skipped - 1].span, count, count)
        }
        LoweringUnit::Getter(id) => {
            let variable = &declarations.variables[id];
            let getter = variable.getter.expect(GETTER_EXISTS);
            header(
                variable.syntax.span,
                words(getter.parameters),
                words(getter.returns),
            )
        }
        LoweringUnit::Constant { id, .. } => header(
            declarations.variables[id].syntax.span,
            0,
            declarations.stack_width(program.constant_value(id).ty),
        ),
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn contract(&self) -> ContractId {
        self.context.contract.expect("only a contract has an entry")
    }

    fn is_library(&self) -> bool {
        self.declarations.contracts[self.contract()].kind == ContractKind::Library
    }

    /// Returns whether a function accepts Ether. One in a library does, since `DELEGATECALL` keeps
    /// the value of its caller.
    fn accepts_ether(&self, mutability: Mutability) -> bool {
        self.is_library() || mutability == Mutability::Payable
    }

    /// Returns whether one check before the dispatch can reject Ether for all functions.
    fn rejects_ether_once(&self) -> bool {
        let interface = &self.declarations.contracts[self.contract()].interface;
        // The position of the check shows only in the debug reason for a call that matches nothing.
        let may_check_first =
            self.semantics().rejects_ether_before_dispatch || !self.has_debug_reasons();
        may_check_first
            && !self.declarations.is_payable(self.contract())
            && !self.is_library()
            && !interface
                .iter()
                .any(|function| function.mutability == Mutability::Payable)
    }

    /// Emits the entry of the runtime code: a switch over the selector.
    fn emit_dispatcher(&self) {
        let contract = &self.declarations.contracts[self.contract()];
        let is_ether_rejected = self.rejects_ether_once();
        if is_ether_rejected && (!contract.interface.is_empty() || contract.fallback.is_some()) {
            self.reject_ether();
        }

        let mut functions: Vec<&ExternalFunction> = contract.interface.iter().collect();
        functions.sort_by_key(|function| function.selector);
        let mut cases: Vec<_> = functions
            .iter()
            .map(|function| (U256::from(function.selector), self.new_block()))
            .collect();
        let unmatched = self.new_block();

        // If a call that matches nothing just fails, then so can a case. Empty calldata reads as the
        // selector zero, so `receive` can be a case too.
        let has_zero_selector = functions.iter().any(|function| function.selector == 0);
        let only_fails =
            contract.fallback.is_none() && !self.has_debug_reasons() && !has_zero_selector;
        let mut receive_case = None;
        if contract.receive.is_some() && only_fails && !functions.is_empty() {
            let block = self.new_block();
            cases.push((U256::ZERO, block));
            receive_case = Some(block);
        }

        // Calldata of less than four bytes reads as a selector that ends in a zero byte. So its
        // size needs a check only for such a selector.
        let may_be_padded = |function: &ExternalFunction| function.selector & 0xff == 0;
        let is_short = || self.lt(self.calldatasize(), 4);
        if !only_fails && functions.iter().copied().any(may_be_padded) {
            let is_short = is_short();
            let has_selector = self.new_block();
            self.builder().branch(is_short, unmatched, has_selector);
            self.builder().enter(has_selector);
        }
        let selector = self.shr(SELECTOR_SHIFT, self.calldataload(0));
        self.builder().switch(selector, &cases, unmatched);
        for (function, (_, block)) in functions.into_iter().zip(cases) {
            self.builder().enter(block);
            // A function that decodes a word rejects short calldata by itself.
            let checks_size = function.parameters.iter().any(|ty| ty.is_value_type());
            if only_fails && may_be_padded(function) && !checks_size {
                self.fail_if(is_short(), Failure::Empty);
            }
            self.call_function_wrapper(function, is_ether_rejected);
        }

        if let (Some(block), Some(receive)) = (receive_case, contract.receive) {
            self.builder().enter(block);
            self.fail_if(self.calldatasize(), Failure::Empty);
            self.call_fallback(receive, false);
        }
        self.builder().enter(unmatched);
        if let (None, Some(receive)) = (receive_case, contract.receive) {
            self.if_then(self.iszero(self.calldatasize()), || {
                self.call_fallback(receive, false)
            });
        }
        if let Some(fallback) = contract.fallback {
            let mutability = self.declarations.functions[fallback].mutability;
            self.call_fallback(
                fallback,
                !is_ether_rejected && !self.accepts_ether(mutability),
            );
        } else {
            let reason = if contract.receive.is_some() {
                "Unknown signature and no fallback defined"
            } else {
                "Contract does not have fallback nor receive functions"
            };
            self.revert_if(self.value(1), reason);
        }
    }

    /// Runs an external function or a getter, and ends the call.
    fn call_function_wrapper(&self, function: &ExternalFunction<'a>, is_ether_rejected: bool) {
        let unit = LoweringUnit::from(function.target);
        let span = match function.target {
            ExternalTarget::Function(id) => self.declarations.functions[id].syntax.span,
            ExternalTarget::Getter(id) => self.declarations.variables[id].syntax.span,
        };
        let wrapper = FunctionWrapper {
            name: function.signature,
            span,
            function: self.context.instances[&unit],
            parameters: function.parameters,
            returns: function.returns,
            coder: self.coder,
            in_library: self.is_library(),
            pins_heap: self.context.exposed.pins_heap(unit),
            rejects_ether: !is_ether_rejected && !self.accepts_ether(function.mutability),
            rejects_direct_call: self.is_library() && function.mutability > Mutability::View,
            skipped_copies: self.skipped_copies(function.target),
        };
        let code = self.for_entry_point(unit);
        code.call_routine(Routine::FunctionWrapper(wrapper), &[], 0);
    }

    /// Returns an emitter for the memory model of an entry point.
    fn for_entry_point(&self, unit: LoweringUnit) -> TypedEmitter<'_, 'a> {
        let memory = self.context.memory_of(unit, self.shared);
        self.code.with_memory(memory).with_coder(self.coder)
    }

    /// Runs `receive` or `fallback`, and ends the call.
    fn call_fallback(&self, id: FunctionId, rejects_ether: bool) {
        let function = &self.declarations.functions[id];
        let unit = LoweringUnit::Function(id);
        let wrapper = FallbackWrapper {
            span: function.syntax.span,
            function: self.context.instances[&unit],
            takes_calldata: !function.parameters.is_empty(),
            pins_heap: self.context.exposed.pins_heap(unit),
            rejects_ether,
        };
        let code = self.for_entry_point(unit);
        if code.is_exposed() {
            // The dispatcher is bounded, so exposed code needs a function of its own.
            code.call_routine(Routine::FallbackWrapper(wrapper), &[], 0);
        } else {
            self.with_span(wrapper.span, || code.run_fallback(&wrapper));
        }
    }

    /// Emits the getter of a state variable. Each argument is a key or an index into it.
    fn emit_getter(&self, id: VariableId, arguments: &[Value]) -> Values {
        let getter = self.declarations.variables[id].getter.expect(GETTER_EXISTS);
        let mut lvalue = self.variable(id);
        let key_types = getter.parameters.iter().map(|&ty| self.bare(ty));
        for (key_type, key) in self.split_values(key_types, arguments) {
            lvalue = self.getter_element(&lvalue, key_type, key);
        }

        let value = self.load(&lvalue, self.coder);
        let copy_to_memory =
            |ty: Ty<'a>, value: &[Value]| self.convert(value, ty, self.in_memory(ty));
        let TyKind::Struct(id, location) = *lvalue.ty else {
            return copy_to_memory(lvalue.ty, &value);
        };
        let mut results = Values::new();
        for field in self.fields(id, location, value[0]) {
            if field.ty.is_in_getter() {
                results.extend(copy_to_memory(field.ty, &self.load(&field, self.coder)));
            }
        }
        results
    }

    /// Indexes a mapping or an array as a getter does. An index that is out of bounds reverts
    /// without a panic, and coder v1 does not check the range of an enum key.
    fn getter_element(
        &self,
        container: &Lvalue<'a>,
        key_type: Ty<'a>,
        key: &[Value],
    ) -> Lvalue<'a> {
        let ty = container.ty;
        let reference = self.load(container, self.coder);
        if let TyKind::Mapping { .. } = *ty {
            let is_unchecked_enum = self.coder.is_v1 && matches!(*key_type, TyKind::Enum(_));
            let key_type = if is_unchecked_enum {
                Ty::UINT8
            } else {
                key_type
            };
            return self.mapping_entry(ty, reference[0], key_type, key);
        }
        let is_in_bounds = self.lt(key[0], self.length(ty, &reference));
        self.fail_unless(is_in_bounds, Failure::Bare);
        self.element(ty, &reference, key[0])
    }
}
