//! Calls of every kind but the built-ins, and the order in which their parts are evaluated.

use ferrosol_ir::{Data, Marker, Notes, Opcode, Value, Values};
use ferrosol_sema::hir::{
    Arguments, CallOption, Callee, ErrorId, Expr, ExprKind, ExternalFunction, FunctionId,
    OptionKind,
};
use ferrosol_sema::ty::{CallableKind, Ty, TyKind};
use ferrosol_syntax::ast::Mutability;
use smallvec::{SmallVec, smallvec};

use super::Lowerer;
use crate::instances::CodeUnit;
use crate::options::EvaluationOrder;
use crate::routines::{
    AbiEncoding, AbiLayout, CallOptionValues, ExternalCall, MemoryArea, PointerTarget, Routine,
    refers_to_memory,
};

/// The value of each argument, in the order of the parameters.
pub(super) type Evaluated = SmallVec<[Values; 4]>;

impl<'a> Lowerer<'_, 'a> {
    fn is_stack_order(&self) -> bool {
        self.shared.options.semantics.order == EvaluationOrder::Stack
    }

    pub(super) fn evaluation_order(
        &self,
        arguments: &Arguments<'a>,
    ) -> impl Iterator<Item = usize> {
        let written = if self.is_stack_order() {
            &[]
        } else {
            arguments.written_order
        };
        (0..arguments.values.len())
            .map(|turn| written.get(turn).map_or(turn, |&index| index as usize))
    }

    pub(super) fn lower_arguments(&self, arguments: &Arguments<'a>) -> Evaluated {
        self.lower_arguments_in_order(arguments, self.evaluation_order(arguments))
    }

    /// The `x` of `x.f(y)`. It is copied at once under either semantics, and the legacy rules also clean it.
    fn receiver(&self, receiver: &Expr<'a>) -> Values {
        if self.is_stack_order() && receiver.ty.is_value_type() && self.width(receiver.ty) == 1 {
            return smallvec![self.lower_clean(receiver)];
        }
        self.lower_expr(receiver)
    }

    pub(super) fn lower_arguments_in_order(
        &self,
        arguments: &Arguments<'a>,
        order: impl Iterator<Item = usize>,
    ) -> Evaluated {
        let mut values: Evaluated = smallvec![Values::new(); arguments.values.len()];
        let mut pending = Vec::new();
        for index in order {
            match &arguments.values[index] {
                receiver if index == 0 && arguments.has_receiver => {
                    values[index] = self.receiver(receiver)
                }
                argument if self.is_copied_late(argument) => {
                    pending.push((index, self.lower_without_copies(argument)))
                }
                argument => values[index] = self.lower_expr(argument),
            }
        }
        for (index, value) in pending.iter() {
            values[*index] = self.finish_copies(value);
        }
        values
    }

    pub(super) fn describe_arguments(
        &self,
        layout: AbiLayout,
        selector: Option<Value>,
        arguments: &[Expr<'a>],
        values: &[Values],
    ) -> (AbiEncoding<'a>, Values) {
        self.describe_encoding(
            layout,
            selector,
            arguments
                .iter()
                .zip(values)
                .map(|(argument, value)| (self.encoded_type(argument.ty, self.coder), &value[..])),
        )
    }

    pub(super) fn revert_with_error(
        &self,
        error: ErrorId,
        arguments: &Arguments<'a>,
        values: &[Values],
    ) {
        let selector = self.value(ExternalFunction::selector_of(
            self.declarations.errors[error].signature,
        ));
        let (encoding, words) = self.describe_arguments(
            AbiLayout::Standard,
            Some(selector),
            arguments.values,
            values,
        );
        self.call_routine(Routine::Revert(encoding), &words, 0);
    }

    fn call_options(&self, options: &[CallOption<'a>]) -> CallOptionValues {
        let mut values = CallOptionValues::default();
        for option in options {
            *match option.kind {
                OptionKind::Gas => &mut values.gas,
                OptionKind::Value => &mut values.value,
                OptionKind::Salt => &mut values.salt,
            } = Some(self.lower_word(option.value));
        }
        values
    }

    /// If the call `is_tried`, whether it succeeded comes before its results.
    pub(super) fn lower_call(&self, call: &Expr<'a>, is_tried: bool) -> Values {
        let ExprKind::Call {
            callee,
            ref arguments,
        } = call.kind
        else {
            unreachable!("the expression is no call")
        };
        let count = arguments.values.len();
        let direct = |id: FunctionId, values: Evaluated| {
            self.call(
                self.context.instances[&CodeUnit::Function(id)],
                &values.concat(),
                self.width(call.ty),
            )
        };
        match *callee {
            Callee::Internal(named) => {
                let receiver_last = self.is_stack_order() && arguments.has_receiver;
                let values = if receiver_last {
                    self.lower_arguments_in_order(arguments, (1..count).chain([0]))
                } else {
                    self.lower_arguments(arguments)
                };
                direct(self.context.resolve(self.declarations, named), values)
            }
            Callee::Operator(id) => direct(id, self.lower_arguments(arguments)),
            Callee::Generic(..) => unreachable!("the program is concrete"),
            Callee::Pointer(pointer) => {
                let early = (!self.is_stack_order()).then(|| self.lower_word(pointer));
                let words = self.lower_arguments(arguments).concat();
                self.call_pointer(
                    early.unwrap_or_else(|| self.lower_word(pointer)),
                    pointer.ty,
                    &words,
                    self.width(call.ty),
                )
            }
            Callee::External { function, .. }
                if let Some(callable) = function.ty.callable()
                    && callable.kind == CallableKind::Library =>
            {
                let target = self.lower_expr(function);
                let encoded = self.library_arguments(target[1], callable.parameters, arguments);
                self.message(
                    Opcode::DelegateCall,
                    target[0],
                    CallOptionValues::default(),
                    encoded,
                    call.ty,
                    is_tried,
                )
            }
            Callee::External { function, options } => {
                let target = self.lower_expr(function);
                let options = self.call_options(options);
                let is_static = function
                    .ty
                    .callable()
                    .is_some_and(|callable| callable.mutability <= Mutability::View);
                let encoded = self.describe_arguments(
                    AbiLayout::Standard,
                    Some(target[1]),
                    arguments.values,
                    &self.lower_arguments(arguments),
                );
                self.message(
                    if is_static {
                        Opcode::StaticCall
                    } else {
                        Opcode::Call
                    },
                    target[0],
                    options,
                    encoded,
                    call.ty,
                    is_tried,
                )
            }
            Callee::Library { function, selector } => {
                let function = &self.declarations.functions[function];
                let encoded =
                    self.library_arguments(self.value(selector), function.parameters, arguments);
                let address = self.library_address(
                    function
                        .scope
                        .contract
                        .expect("a library's function is in the library"),
                );
                self.message(
                    Opcode::DelegateCall,
                    address,
                    CallOptionValues::default(),
                    encoded,
                    call.ty,
                    is_tried,
                )
            }
            Callee::Create { contract, options } => {
                let options = self.call_options(options);
                let (encoding, words) = self.describe_arguments(
                    AbiLayout::Standard,
                    None,
                    arguments.values,
                    &self.lower_arguments(arguments),
                );
                let code = Data::Object(self.shared.objects[&contract].creation);
                let address = self.create(code, &encoding, &words, options);
                if !is_tried {
                    self.bubble_failure(address);
                }
                smallvec![address; 1 + usize::from(is_tried)]
            }
            Callee::LowLevel {
                opcode,
                address,
                options,
            } => {
                let success = self.low_level_call(opcode, address, options, &arguments.values[0]);
                std::iter::once(success)
                    .chain(
                        self.has_opcode(Opcode::ReturnDataSize)
                            .then(|| self.routine_value(Routine::ReturnData, &[])),
                    )
                    .collect()
            }
            Callee::RequireWithError { condition, error } => {
                let holds = self.lower_word(condition);
                let values = self.lower_arguments(arguments);
                self.require_that(holds, || self.revert_with_error(error, arguments, &values));
                Values::new()
            }
            Callee::Builtin(builtin) => self.builtin(call, builtin, arguments),
        }
    }

    /// Evaluates the arguments of a call to a library, which takes storage by its slot.
    fn library_arguments(
        &self,
        selector: Value,
        parameters: &[Ty<'a>],
        arguments: &Arguments<'a>,
    ) -> (AbiEncoding<'a>, Values) {
        let values = self.lower_arguments(arguments);
        let types = parameters
            .iter()
            .zip(arguments.values)
            .map(|(parameter, argument)| {
                if parameter.is_in_storage() {
                    Ty::UINT256
                } else {
                    argument.ty
                }
            });
        self.describe_encoding(
            AbiLayout::Standard,
            Some(selector),
            types.zip(values.iter().map(|value| &value[..])),
        )
    }

    /// Assembly, here or behind a `delegatecall`, can recast a pointer. So any function with the right numbers of words may be meant.
    fn call_pointer(
        &self,
        id: Value,
        ty: Ty<'a>,
        arguments: &[Value],
        result_count: usize,
    ) -> Values {
        let pointers = self.context.pointers.iter().enumerate();
        let fitting = pointers.filter(|&(_, &function)| {
            let function = &self.declarations.functions[function];
            (
                self.total_width(function.parameters),
                self.total_width(function.returns),
            ) == (arguments.len(), result_count)
        });
        let declared = ty
            .callable()
            .map(|callable| self.references_in([callable.parameters, callable.returns]));
        let is_recast = |(_, &function): (usize, &FunctionId)| {
            let function = &self.declarations.functions[function];
            Some(self.references_in([function.parameters, function.returns])) != declared
        };
        if self.context.is_provisional && fitting.clone().any(is_recast) {
            self.leave_marker(Marker::Note(Notes::SEES_LAYOUT), &[]);
        }
        let targets = fitting
            .map(|(index, &function)| PointerTarget {
                id: index + 1,
                function: self.context.instances[&CodeUnit::Function(function)],
            })
            .collect();
        self.call_by_id(targets, &[&[id], arguments].concat(), result_count)
    }

    /// The parameters and results that may refer to memory, each with the index of its first word.
    fn references_in(&self, signature: [&[Ty<'a>]; 2]) -> Vec<(usize, Ty<'a>)> {
        let mut references = Vec::new();
        let mut word = 0;
        for &ty in signature.into_iter().flatten() {
            if refers_to_memory(self.bare(ty)) {
                references.push((word, self.canonical(ty)));
            }
            word += self.width(ty);
        }
        references
    }

    fn message(
        &self,
        opcode: Opcode,
        address: Value,
        options: CallOptionValues,
        (arguments, words): (AbiEncoding<'a>, Values),
        results: Ty<'a>,
        is_tried: bool,
    ) -> Values {
        let components: Vec<Ty> = results.components().into_iter().flatten().collect();
        let is_readable = |ty: &Ty| !matches!(**ty, TyKind::Inaccessible);
        let returns: Vec<Ty> = components
            .iter()
            .map(|ty| {
                if is_readable(ty) {
                    self.abi_type(*ty)
                } else {
                    Ty::UINT256
                }
            })
            .collect();
        let operands: Values = [Some(address), options.gas, options.value]
            .into_iter()
            .flatten()
            .chain(words)
            .collect();
        let message = ExternalCall {
            opcode,
            has_gas: options.gas.is_some(),
            has_value: options.value.is_some(),
            arguments,
            returns: returns.clone(),
            returns_references: components.iter().any(|ty| ty.is_reference()),
            coder: self.coder,
            is_tried,
        };
        if !self.has_opcode(Opcode::ReturnDataSize) && !returns.is_empty() {
            // If the callee returns too little, the results are whatever the output area has held.
            self.leave_marker(Marker::Note(Notes::SEES_LAYOUT), &[]);
        }
        let outcome = self.external_call(message, &operands);
        let (success, values) = outcome.split_at(usize::from(is_tried));
        let readable = self
            .split_values(returns, values)
            .zip(&components)
            .filter(|(_, ty)| is_readable(ty))
            .flat_map(|((_, value), _)| value);
        success.iter().chain(readable).copied().collect()
    }

    pub(super) fn low_level_call(
        &self,
        opcode: Opcode,
        address: &Expr<'a>,
        options: &[CallOption<'a>],
        data: &Expr<'a>,
    ) -> Value {
        let address = self.lower_word(address);
        let options = self.call_options(options);
        let is_copied = self.memory.quirks.copies_call_input;
        let input = self.bytes_in_memory(data.ty, &self.lower_expr(data), is_copied);
        self.raw_call(
            opcode,
            address,
            options,
            input,
            MemoryArea {
                start: self.value(0),
                length: self.value(0),
            },
        )
    }
}
