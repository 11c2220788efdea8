//! The entries of a contract's two pieces of code, and its getters.

use ferrosol_ir::{Data, Failure, Function, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{
    BaseCall, ContractId, Expr, ExternalFunction, ExternalTarget, FunctionId, Stage, VariableId,
    VariableKind,
};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Span;
use ferrosol_syntax::ast::{ContractKind, Mutability};
use rustc_hash::FxHashMap;

use crate::body::{BodyFrame, Lowerer};

use crate::instances::{CodeUnit, ContractContext, LoweringJob};
use crate::routines::{self, FallbackWrapper, FunctionWrapper, Lvalue, Routine, TypedEmitter};
use crate::{SharedLowering, Symbol};

pub(crate) fn lower_unit<'a>(
    shared: &SharedLowering<'_, 'a>,
    context: &ContractContext,
    job: &LoweringJob,
    name: &str,
) -> Function {
    let unit = job.unit;
    let declarations = &shared.program.declarations;
    let words = |types: &[Ty<'a>]| {
        types
            .iter()
            .map(|&ty| declarations.width(ty))
            .sum::<usize>()
    };
    let getter = |id: VariableId| {
        declarations.variables[id]
            .getter
            .expect("a public variable has a getter")
    };
    let (span, arity) = match unit {
        CodeUnit::Entry => (
            context
                .contract
                .map_or(Span::NONE, |id| declarations.contracts[id].syntax.span),
            (0, 0),
        ),
        CodeUnit::Function(id) => {
            let function = &declarations.functions[id];
            (
                function.syntax.span,
                (words(function.parameters), words(function.returns)),
            )
        }
        // A debugger that saw the span of the declaration would decode the arguments as those of a call.
        CodeUnit::Rest { function, skipped } => {
            let body =
                shared.program.bodies[function].expect("a function with modifiers has a body");
            let function = &declarations.functions[function];
            let all = words(function.parameters) + words(function.returns);
            (body.modifiers[skipped - 1].span, (all, all))
        }
        CodeUnit::Getter(id) => (
            declarations.variables[id].syntax.span,
            (words(getter(id).parameters), words(getter(id).returns)),
        ),
        CodeUnit::Constant { id, .. } => (
            declarations.variables[id].syntax.span,
            (0, declarations.width(shared.program.definition(id).ty)),
        ),
    };
    routines::build_function(
        shared,
        job.memory,
        routines::FunctionHeader {
            name: name,
            span: span,
            parameter_count: arity.0,
            result_count: arity.1,
        },
        |code, arguments| {
            let frame = BodyFrame::default();
            let lowerer = Lowerer::new(code, context, &frame);
            match (unit, context.stage) {
                (CodeUnit::Function(id), _) => return lowerer.function(id, arguments),
                (CodeUnit::Rest { function, skipped }, _) => {
                    return lowerer.rest_of_function(function, skipped, arguments);
                }
                (CodeUnit::Getter(id), _) => {
                    return lowerer.getter(id, getter(id).parameters, arguments);
                }
                (
                    CodeUnit::Constant {
                        id,
                        is_checked,
                        coder,
                    },
                    _,
                ) => {
                    let lowerer = lowerer.with_checks(is_checked).using_coder(coder);
                    return code
                        .without_marks(|| lowerer.lower_expr(shared.program.definition(id)));
                }
                (CodeUnit::Entry, Stage::Creation) => lowerer.creation(),
                (CodeUnit::Entry, Stage::Runtime) => lowerer.dispatcher(),
            }
            Values::new()
        },
    )
}

impl<'a> Lowerer<'_, 'a> {
    fn contract(&self) -> ContractId {
        self.context.contract.expect("only a contract has an entry")
    }

    fn dispatcher(&self) {
        let declarations = self.declarations;
        let contract = &declarations.contracts[self.contract()];
        let in_library = contract.kind == ContractKind::Library;
        let takes_value = |mutability| in_library || mutability == Mutability::Payable;
        // Where the check stands can be told only from the reason that a call without a target gives.
        let may_check_once = self.shared.options.semantics.rejects_ether_before_dispatch
            || !self.has_debug_reasons();
        let all_refuse = may_check_once
            && !declarations.is_payable(self.contract())
            && !in_library
            && !contract
                .interface
                .iter()
                .any(|it| takes_value(it.mutability));
        if all_refuse && (!contract.interface.is_empty() || contract.fallback.is_some()) {
            self.reject_ether();
        }

        let mut offered: Vec<&ExternalFunction> = contract.interface.iter().collect();
        offered.sort_by_key(|function| function.selector);
        let cases: Vec<_> = offered
            .iter()
            .map(|function| (U256::from(function.selector), self.new_block()))
            .collect();
        let unmatched = self.new_block();
        // Short calldata reads as a selector that ends in a zero byte, and so matches no other.
        if offered.iter().any(|function| function.selector & 0xff == 0) {
            let is_short = self.lt(self.calldatasize(), 4);
            let is_long = self.new_block();
            self.builder().branch(is_short, unmatched, is_long);
            self.builder().enter(is_long);
        }
        let selector = self.shr(224, self.calldataload(0));
        self.builder().switch(selector, &cases, unmatched);
        for (function, (_, block)) in offered.into_iter().zip(cases) {
            self.builder().enter(block);
            let span = match function.target {
                ExternalTarget::Function(id) => declarations.functions[id].syntax.span,
                ExternalTarget::Getter(id) => declarations.variables[id].syntax.span,
            };
            let wrapper = FunctionWrapper {
                name: function.signature,
                span,
                function: self.context.instances[&function.target.into()],
                parameters: function.parameters,
                returns: function.returns,
                coder: self.coder,
                in_library,
                pins_heap: self.context.exposed.pins_heap(function.target.into()),
                rejects_ether: !all_refuse && !takes_value(function.mutability),
                rejects_direct_call: in_library && function.mutability > Mutability::View,
            };
            let code = self.for_entry_point(function.target.into());
            code.call_routine(Routine::FunctionWrapper(wrapper), &[], 0);
        }

        self.builder().enter(unmatched);
        if let Some(receive) = contract.receive {
            self.if_then(self.iszero(self.calldatasize()), || {
                self.unnamed_function(receive, false)
            });
        }
        match contract.fallback {
            Some(fallback) => self.unnamed_function(
                fallback,
                !all_refuse && !takes_value(declarations.functions[fallback].mutability),
            ),
            None if contract.receive.is_some() => {
                self.revert_if(self.value(1), "Unknown signature and no fallback defined")
            }
            None => self.revert_if(
                self.value(1),
                "Contract does not have fallback nor receive functions",
            ),
        }
    }

    /// An emitter for the memory model of an entry point.
    fn for_entry_point(&self, unit: CodeUnit) -> TypedEmitter<'_, 'a> {
        self.code
            .with_memory(
                self.context
                    .memory(self.context.exposed.model_of(unit), self.shared),
            )
            .with_coder(self.coder)
    }

    /// Runs `receive` or `fallback`, and ends the call.
    fn unnamed_function(&self, id: FunctionId, rejects_ether: bool) {
        let span = self.declarations.functions[id].syntax.span;
        let unnamed = FallbackWrapper {
            span,
            function: self.context.instances[&CodeUnit::Function(id)],
            takes_calldata: !self.declarations.functions[id].parameters.is_empty(),
            pins_heap: self.context.exposed.pins_heap(CodeUnit::Function(id)),
            rejects_ether,
        };
        let code = self.for_entry_point(CodeUnit::Function(id));
        if code.is_exposed() {
            // The dispatcher is bounded, so this needs a function of its own.
            code.call_routine(Routine::FallbackWrapper(unnamed), &[], 0);
        } else {
            self.with_span(span, || code.run_fallback(&unnamed));
        }
    }

    fn getter(&self, id: VariableId, parameters: &[Ty<'a>], arguments: &[Value]) -> Values {
        let mut lvalue = self.variable(id);
        for (key, value) in self.split_values(parameters.iter().map(|&ty| self.bare(ty)), arguments)
        {
            let container = self.load(&lvalue, self.coder);
            lvalue = match *lvalue.ty {
                TyKind::Mapping { .. } if self.coder.is_v1 && matches!(*key, TyKind::Enum(_)) => {
                    self.mapping_entry(lvalue.ty, container[0], Ty::UINT8, value)
                }
                TyKind::Mapping { .. } => self.mapping_entry(lvalue.ty, container[0], key, value),
                _ => {
                    self.fail_unless(
                        self.lt(value[0], self.length(lvalue.ty, &container)),
                        Failure::Bare,
                    );
                    self.element(lvalue.ty, &container, value[0])
                }
            };
        }
        let value = self.load(&lvalue, self.coder);
        let in_memory = |ty: Ty<'a>, value: &[Value]| self.convert(value, ty, self.in_memory(ty));
        match *lvalue.ty {
            TyKind::Struct(id, location) => {
                let shown = self
                    .fields(id, location, value[0])
                    .filter(|field| field.ty.is_in_getter());
                shown
                    .flat_map(|field| in_memory(field.ty, &self.load(&field, self.coder)))
                    .collect()
            }
            _ => in_memory(lvalue.ty, &value),
        }
    }

    fn creation(&self) {
        let declarations = self.declarations;
        let id = self.contract();
        let contract = &declarations.contracts[id];
        let objects = self.shared.objects[&id];
        self.builder().function.attributes.unsafe_memory = self.is_exposed();
        self.mstore(
            Op::FREE_POINTER,
            self.heap_address(32 * self.context.constructor_slots.len()),
        );
        let takes_value = match contract.constructor {
            Some(id) => declarations.functions[id].mutability == Mutability::Payable,
            None => {
                contract.kind == ContractKind::Library
                    && self.shared.options.semantics.libraries_take_ether
            }
        };
        if !takes_value {
            if contract.constructor.is_some() || self.has_debug_reasons() {
                self.reject_ether();
            } else {
                // Without a constructor to blame, Hardhat traces this failure only if its `REVERT` has a span.
                self.fail_if(self.op(Opcode::CallValue, &[]), Failure::Bare);
            }
        }
        let of_kind = |kind| {
            self.context
                .constructor_slots
                .iter()
                .copied()
                .filter(move |&id| declarations.variables[id].kind == kind)
        };
        let in_memory = |id| Lvalue {
            ty: self.in_memory(self.variable(id).ty),
            ..self.variable(id)
        };
        for id in of_kind(VariableKind::Code) {
            self.delete(&in_memory(id));
        }
        for (lvalue, value) in of_kind(VariableKind::Constant)
            .filter_map(|id| Some((in_memory(id), self.shared.program.initializers[id]?)))
        {
            self.store(
                &lvalue,
                lvalue.ty,
                &self.lower_expr(&Expr {
                    ty: lvalue.ty,
                    ..*value
                }),
            );
        }
        self.construct();

        let immutables = of_kind(VariableKind::Immutable).map(|id| {
            (
                Symbol::Immutable(id),
                self.load(&self.variable(id), self.coder)[0],
            )
        });
        let is_guarded = contract.kind == ContractKind::Library
            && contract
                .interface
                .iter()
                .any(|it| it.mutability > Mutability::View);
        let own_address =
            is_guarded.then(|| (Symbol::DeployAddress, self.op(Opcode::Address, &[])));
        let runtime = Data::Object(objects.runtime);
        let start = match self.context.constructor_slots.len() {
            0 => self.value(0),
            _ if of_kind(VariableKind::Code).next().is_some() => self.free_pointer(),
            count => self.heap_address(32 * count),
        };
        let mut size = self.op(Op::DataSize(runtime), &[]);
        self.codecopy(start, self.op(Op::DataOffset(runtime), &[]), size);
        let set = |(symbol, value)| {
            self.effect(
                Op::SetImmutable(self.shared.registry.symbol(symbol)),
                &[start, value],
            )
        };
        immutables.chain(own_address).for_each(set);
        for (id, lvalue) in of_kind(VariableKind::Code).map(|id| (id, in_memory(id))) {
            let written = self.write_code_data(
                lvalue.ty,
                &self.load(&lvalue, self.coder),
                self.add(start, size),
            );
            let end = written.end;
            let length = written.length;
            [(Symbol::Immutable(id), size), (Symbol::Length(id), length)]
                .into_iter()
                .for_each(set);
            size = self.sub(end, start);
        }
        self.evm_return(start, size);
    }

    /// Decodes the arguments that follow the creation code.
    fn constructor_arguments(&self) -> Values {
        let parameters = self.declarations.constructor_parameters(self.contract());
        if parameters.is_empty() {
            return Values::new();
        }
        let own_size = self.op(
            Op::DataSize(Data::Object(self.shared.objects[&self.contract()].creation)),
            &[],
        );
        let length = self.sub(self.op(Opcode::CodeSize, &[]), own_size);
        let start = self.allocate(self.room_for_data(length));
        self.codecopy(start, own_size, length);
        self.decode(
            parameters,
            self.coder.in_memory(),
            start,
            self.add(start, length),
        )
    }

    /// Gives each constructor its arguments, from the most derived, and then runs them from the most basic.
    fn construct(&self) {
        let program = self.shared.program;
        let declarations = self.declarations;
        let order = &declarations.contracts[self.contract()].linearization;
        let is_legacy = self.shared.options.semantics.initializers_run_first;
        let initialize = |base: ContractId| {
            let stored = declarations.contracts[base]
                .variables
                .iter()
                .filter(|&&id| declarations.variables[id].kind != VariableKind::Constant);
            for assignment in stored.filter_map(|&id| program.initializers[id]) {
                self.lower_expr(assignment);
            }
        };
        if is_legacy {
            order.iter().rev().copied().for_each(initialize);
        }
        let arguments = self.constructor_arguments();
        let body = |base: ContractId| {
            declarations.contracts[base]
                .constructor
                .and_then(|id| program.bodies[id].as_ref())
        };
        let frames: Vec<BodyFrame> = order
            .iter()
            .map(|&base| {
                body(base).map_or_else(BodyFrame::default, |body| BodyFrame::new(self.code, body))
            })
            .collect();
        let mut calls: FxHashMap<ContractId, (usize, &BaseCall)> = FxHashMap::default();
        for (index, &heir) in order.iter().enumerate() {
            let given = program.base_arguments[heir]
                .iter()
                .chain(body(heir).map_or(&[][..], |body| body.base_calls));
            calls.extend(
                given
                    .filter(|call| !call.arguments.is_empty())
                    .map(|call| (call.base, (index, call))),
            );
        }
        // Legacy code evaluates arguments when their constructor's turn comes, and IR code at the turn of the one that gives them.
        let mut turns: Vec<_> = order
            .iter()
            .enumerate()
            .filter_map(|(index, base)| Some((index, *calls.get(base)?)))
            .collect();
        turns.sort_by_key(|&(_, (giver, _))| if is_legacy { 0 } else { giver });
        frames[0].bind(self.code, &arguments);
        for (index, (giver, call)) in turns {
            let lowerer = self.with_frame(&frames[giver]);
            frames[index].bind(
                self.code,
                &call
                    .arguments
                    .iter()
                    .flat_map(|argument| lowerer.lower_expr(argument))
                    .collect::<Values>(),
            );
        }
        for (&base, frame) in order.iter().zip(&frames).rev() {
            if !is_legacy {
                initialize(base);
            }
            declarations.contracts[base]
                .constructor
                .inspect(|&id| _ = self.run_in_frame(id, frame));
        }
    }
}
