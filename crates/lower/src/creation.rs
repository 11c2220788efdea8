//! Creation code: it runs the initializers and the constructors, and returns the runtime code.
//!
//! While it runs, each immutable and each `code` variable has a word at the start of the heap. At
//! the end, the immutables are patched into a copy of the runtime code, and the data of the `code`
//! variables is appended to that copy.

use ferrosol_ir::{Data, Failure, Op, Opcode, Value, Values};
use ferrosol_sema::hir::{BaseCall, Body, ContractId, Expr, VariableId, VariableKind};
use ferrosol_syntax::ast::{ContractKind, Mutability};
use rustc_hash::FxHashMap;

use crate::LateBoundSymbol;
use crate::body::{BodyFrame, Lowerer};
use crate::routines::Lvalue;

/// The arguments that one contract passes to the constructor of a base. The indices are positions
/// in the linearization.
struct BaseArguments<'c, 'a> {
    receiver: usize,
    giver: usize,
    call: &'c BaseCall<'a>,
}

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn emit_creation_code(&self) {
        self.builder().function.attributes.unsafe_memory = self.is_exposed();
        let heap_start = self.heap_address(32 * self.context.constructor_slots.len());
        self.mstore(Op::FREE_POINTER, heap_start);
        self.check_creation_value();
        self.initialize_code_variables();
        self.run_constructors();
        self.return_runtime_code();
    }

    /// Reverts if the creation carries Ether that the contract does not accept.
    fn check_creation_value(&self) {
        let contract = &self.declarations.contracts[self.contract()];
        let is_payable = match contract.constructor {
            Some(id) => self.declarations.functions[id].mutability == Mutability::Payable,
            None => contract.kind == ContractKind::Library && self.semantics().libraries_take_ether,
        };
        if is_payable {
            return;
        }
        if contract.constructor.is_some() || self.has_debug_reasons() {
            self.reject_ether();
        } else {
            // Without a constructor to blame, Hardhat traces this failure only if its `REVERT` has
            // a span.
            self.fail_if(self.op(Opcode::CallValue, &[]), Failure::Bare);
        }
    }

    /// Returns the variables of one kind that have a word in the constructor's heap.
    fn slots_of_kind(&self, kind: VariableKind) -> impl Iterator<Item = VariableId> {
        let slots = self.context.constructor_slots.iter().copied();
        slots.filter(move |&id| self.declarations.variables[id].kind == kind)
    }

    /// Returns a variable that is declared `code`, as the memory variable that it is for now.
    fn code_variable_in_memory(&self, id: VariableId) -> Lvalue<'a> {
        let ty = self.in_memory(self.variable(id).ty);
        Lvalue {
            ty,
            ..self.variable(id)
        }
    }

    /// Gives the `code` variables their zero values, and copies the constants in code to memory.
    fn initialize_code_variables(&self) {
        for id in self.slots_of_kind(VariableKind::Code) {
            self.delete(&self.code_variable_in_memory(id));
        }
        for id in self.slots_of_kind(VariableKind::Constant) {
            let lvalue = self.code_variable_in_memory(id);
            let ty = lvalue.ty;
            if let Some(initializer) = self.shared.program.initializers[id] {
                let value = self.lower_expr(&Expr { ty, ..*initializer });
                self.store(&lvalue, ty, &value);
            }
        }
    }

    /// Runs the initializers and the constructors. All arguments are evaluated first, from the most
    /// derived contract to the most basic. The constructors then run in the opposite order.
    fn run_constructors(&self) {
        let order = &self.declarations.contracts[self.contract()].linearization;
        let initializers_run_first = self.semantics().initializers_run_first;
        if initializers_run_first {
            for &base in order.iter().rev() {
                self.run_initializers(base);
            }
        }

        let arguments = self.constructor_arguments();
        let frames: Vec<BodyFrame> = order
            .iter()
            .map(|&base| match self.constructor_body(base) {
                Some(body) => BodyFrame::new(self.code, body),
                None => BodyFrame::default(),
            })
            .collect();
        frames[0].bind(self.code, &arguments);
        for BaseArguments {
            receiver,
            giver,
            call,
        } in self.base_arguments(order)
        {
            let values = self.with_frame(&frames[giver]).lower_exprs(call.arguments);
            frames[receiver].bind(self.code, &values);
        }

        for (&base, frame) in order.iter().zip(&frames).rev() {
            if !initializers_run_first {
                self.run_initializers(base);
            }
            if let Some(constructor) = self.declarations.contracts[base].constructor {
                self.run_in_frame(constructor, frame);
            }
        }
    }

    fn run_initializers(&self, base: ContractId) {
        for &id in self.declarations.contracts[base].variables.iter() {
            if self.declarations.variables[id].kind != VariableKind::Constant
                && let Some(assignment) = self.shared.program.initializers[id]
            {
                self.lower_expr(assignment);
            }
        }
    }

    fn constructor_body(&self, base: ContractId) -> Option<&Body<'a>> {
        let constructor = self.declarations.contracts[base].constructor?;
        self.shared.program.bodies[constructor].as_ref()
    }

    /// Returns the arguments for all base constructors, in the order of their evaluation.
    fn base_arguments(&self, order: &[ContractId]) -> Vec<BaseArguments<'_, 'a>> {
        let mut calls_by_base = FxHashMap::default();
        for (giver, &derived) in order.iter().enumerate() {
            let in_inheritance_list = self.shared.program.base_arguments[derived].iter();
            let on_constructor = self
                .constructor_body(derived)
                .map_or(&[][..], |body| body.base_calls);
            for call in in_inheritance_list.chain(on_constructor) {
                if !call.arguments.is_empty() {
                    calls_by_base.insert(call.base, (giver, call));
                }
            }
        }

        let mut arguments = Vec::new();
        for (receiver, base) in order.iter().enumerate() {
            if let Some(&(giver, call)) = calls_by_base.get(base) {
                arguments.push(BaseArguments {
                    receiver,
                    giver,
                    call,
                });
            }
        }
        if self.semantics().base_arguments_follow_giver {
            arguments.sort_by_key(|arguments| arguments.giver);
        }
        arguments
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

    /// Copies the runtime code to memory, completes it and returns it.
    fn return_runtime_code(&self) {
        let contract = &self.declarations.contracts[self.contract()];
        let needs_own_address = contract.kind == ContractKind::Library
            && contract
                .interface
                .iter()
                .any(|function| function.mutability > Mutability::View);
        let own_address = needs_own_address.then(|| self.op(Opcode::Address, &[]));

        // The copy may overwrite all memory that holds no immutable and no `code` variable.
        let start = match self.context.constructor_slots.len() {
            0 => self.value(0),
            _ if self.slots_of_kind(VariableKind::Code).next().is_some() => self.free_pointer(),
            count => self.heap_address(32 * count),
        };
        let runtime = Data::Object(self.shared.objects[&self.contract()].runtime);
        let mut size = self.op(Op::DataSize(runtime), &[]);
        self.codecopy(start, self.op(Op::DataOffset(runtime), &[]), size);

        let patch = |symbol: LateBoundSymbol, value: Value| {
            let symbol = self.shared.registry.symbol(symbol);
            self.effect(Op::SetImmutable(symbol), &[start, value]);
        };
        for id in self.slots_of_kind(VariableKind::Immutable) {
            patch(
                LateBoundSymbol::Immutable(id),
                self.load(&self.variable(id), self.coder)[0],
            );
        }
        if let Some(address) = own_address {
            patch(LateBoundSymbol::DeployAddress, address);
        }
        for id in self.slots_of_kind(VariableKind::Code) {
            let lvalue = self.code_variable_in_memory(id);
            let value = self.load(&lvalue, self.coder);
            let written = self.write_code_data(lvalue.ty, &value, self.add(start, size));
            patch(LateBoundSymbol::Immutable(id), size);
            patch(LateBoundSymbol::Length(id), written.length);
            size = self.sub(written.end, start);
        }
        self.evm_return(start, size);
    }
}
