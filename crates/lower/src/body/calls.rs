//! Calls of every kind except the built-ins, and the order in which their parts are evaluated.

use ferrosol_ir::{Data, Marker, Notes, Opcode, Value, Values};
use ferrosol_sema::hir::{
    Arguments, CallOption, Callee, ContractId, ErrorId, Expr, ExprKind, ExternalFunction,
    FunctionId, OptionKind,
};
use ferrosol_sema::ty::{CallableKind, Ty, TyKind};
use ferrosol_syntax::ast::Mutability;
use smallvec::{SmallVec, smallvec};

use super::Lowerer;
use crate::context::LoweringUnit;
use crate::options::EvaluationOrder;
use crate::routines::{
    AbiEncoding, AbiLayout, CallOptionValues, ExternalCall, MemoryArea, PointerTarget, Routine,
    refers_to_memory,
};

/// A struct is not split into fields if an encoding would then have more operands than this, which
/// would crowd the stack.
const MAX_SPLIT_OPERANDS: usize = 8;

/// The value of each argument, in the order of the parameters.
type ArgumentValues = SmallVec<[Values; 4]>;

/// An external call whose operands have all been evaluated.
struct PreparedCall<'a> {
    opcode: Opcode,
    address: Value,
    options: CallOptionValues,
    encoding: AbiEncoding<'a>,
    /// The operands of `encoding`.
    operands: Values,
}

impl<'a> Lowerer<'_, 'a> {
    fn is_stack_order(&self) -> bool {
        self.semantics().order == EvaluationOrder::Stack
    }

    /// Returns the indices of the arguments in the order of their evaluation. The pipelines differ
    /// for named arguments: one follows the parameters, and the other the source text.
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

    pub(super) fn lower_arguments(&self, arguments: &Arguments<'a>) -> ArgumentValues {
        self.lower_arguments_in_order(arguments, self.evaluation_order(arguments))
    }

    /// Evaluates the `x` of `x.f(y)`. It is copied at once under either semantics, and the legacy
    /// rules also clean it.
    fn lower_receiver(&self, receiver: &Expr<'a>) -> Values {
        if self.is_stack_order() && receiver.ty.is_value_type() && self.width(receiver.ty) == 1 {
            return smallvec![self.lower_clean(receiver)];
        }
        self.lower_expr(receiver)
    }

    /// Evaluates the arguments that `order` lists, and then makes the copies that were deferred.
    pub(super) fn lower_arguments_in_order(
        &self,
        arguments: &Arguments<'a>,
        order: impl Iterator<Item = usize>,
    ) -> ArgumentValues {
        let mut values: ArgumentValues = smallvec![Values::new(); arguments.values.len()];
        let mut pending = Vec::new();
        for index in order {
            match &arguments.values[index] {
                receiver if index == 0 && arguments.has_receiver => {
                    values[index] = self.lower_receiver(receiver)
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

    /// Describes the encoding of evaluated arguments, and returns it with its operands.
    pub(super) fn describe_arguments(
        &self,
        layout: AbiLayout,
        selector: Option<Value>,
        arguments: &[Expr<'a>],
        values: &[Values],
    ) -> (AbiEncoding<'a>, Values) {
        let types = arguments
            .iter()
            .map(|argument| self.encoded_type(self.lowered_type(argument), self.coder));
        self.describe_typed_arguments(layout, selector, arguments, types, values)
    }

    /// Like [`Self::describe_arguments`], with the type that each argument is encoded as.
    ///
    /// A small struct that is built only to be encoded is replaced by its fields. Nothing then
    /// needs its address, so the optimizer can do without the object.
    fn describe_typed_arguments(
        &self,
        layout: AbiLayout,
        selector: Option<Value>,
        arguments: &[Expr<'a>],
        types: impl Iterator<Item = Ty<'a>>,
        values: &[Values],
    ) -> (AbiEncoding<'a>, Values) {
        let may_split = layout == AbiLayout::Standard
            && !self.is_exposed()
            && !self.shared.options.follows_source;
        let mut parts: SmallVec<[(Ty<'a>, Values); 8]> = SmallVec::new();
        let mut room = MAX_SPLIT_OPERANDS.saturating_sub(arguments.len());
        for ((argument, ty), value) in arguments.iter().zip(types).zip(values) {
            if may_split
                && let (ExprKind::Struct(_), TyKind::Struct(id, location)) = (argument.kind, *ty)
                && self.field_types(id).len() <= room
                && self.field_types(id).all(Ty::is_value_type)
            {
                room -= self.field_types(id).len();
                for field in self.fields(id, location, value[0]) {
                    parts.push((field.ty, self.load(&field, self.coder)));
                }
            } else {
                parts.push((ty, value.clone()));
            }
        }
        let parts = parts.iter().map(|(ty, value)| (*ty, &value[..]));
        self.describe_encoding(layout, selector, parts)
    }

    /// Reverts with a custom error, whose arguments have been evaluated.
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

    fn lower_call_options(&self, options: &[CallOption<'a>]) -> CallOptionValues {
        let mut values = CallOptionValues::default();
        for option in options {
            let word = Some(self.lower_word(option.value));
            match option.kind {
                OptionKind::Gas => values.gas = word,
                OptionKind::Value => values.value = word,
                OptionKind::Salt => values.salt = word,
            }
        }
        values
    }

    /// Lowers a call. If it `is_tried`, its results are preceded by whether it succeeded.
    pub(super) fn lower_call(&self, call: &Expr<'a>, is_tried: bool) -> Values {
        let ExprKind::Call {
            callee,
            ref arguments,
        } = call.kind
        else {
            unreachable!("the expression is not a call")
        };
        let call_directly = |id: FunctionId, values: ArgumentValues| {
            let instance = self.context.instances[&LoweringUnit::Function(id)];
            self.call(instance, &values.concat(), self.width(call.ty))
        };
        match *callee {
            Callee::Internal(named) => {
                let values = if self.is_stack_order() && arguments.has_receiver {
                    let receiver_last = (1..arguments.values.len()).chain([0]);
                    self.lower_arguments_in_order(arguments, receiver_last)
                } else {
                    self.lower_arguments(arguments)
                };
                call_directly(self.context.resolve(self.declarations, named), values)
            }
            Callee::Operator(id) => call_directly(id, self.lower_arguments(arguments)),
            Callee::Pointer(pointer) => {
                self.lower_pointer_call(pointer, arguments, self.width(call.ty))
            }
            Callee::External { function, options } => {
                let prepared = self.prepare_external_call(function, options, arguments);
                self.finish_external_call(prepared, call.ty, is_tried)
            }
            Callee::Library { function, selector } => {
                let function = &self.declarations.functions[function];
                let library = function
                    .scope
                    .contract
                    .expect("a library's function is in the library");
                let prepared = self.prepare_library_call(
                    self.value(selector),
                    function.parameters,
                    arguments,
                    || self.library_address(library),
                );
                self.finish_external_call(prepared, call.ty, is_tried)
            }
            Callee::Create { contract, options } => {
                self.lower_creation(contract, options, arguments, is_tried)
            }
            Callee::LowLevel {
                opcode,
                address,
                options,
            } => {
                let output = MemoryArea::empty(self);
                let success =
                    self.low_level_call(opcode, address, options, &arguments.values[0], output);
                let mut results: Values = smallvec![success];
                if self.has_opcode(Opcode::ReturnDataSize) {
                    results.push(self.routine_value(Routine::ReturnData, &[]));
                }
                results
            }
            Callee::RequireWithError { condition, error } => {
                let holds = self.lower_word(condition);
                let values = self.lower_arguments(arguments);
                self.require_that(holds, || self.revert_with_error(error, arguments, &values));
                Values::new()
            }
            Callee::Builtin(builtin) => self.lower_builtin(call, builtin, arguments),
            Callee::Generic(..) => unreachable!("the program is concrete"),
        }
    }

    /// Evaluates the target, the options and the arguments of a call of an external function value.
    fn prepare_external_call(
        &self,
        function: &Expr<'a>,
        options: &[CallOption<'a>],
        arguments: &Arguments<'a>,
    ) -> PreparedCall<'a> {
        let target = self.lower_expr(function);
        let address = target[0];
        let selector = target[1];
        let callable = function.ty.callable();
        if let Some(callable) = callable
            && callable.kind == CallableKind::Library
        {
            return self.prepare_library_call(selector, callable.parameters, arguments, || address);
        }

        let options = self.lower_call_options(options);
        let values = self.lower_arguments(arguments);
        let (encoding, operands) = self.describe_arguments(
            AbiLayout::Standard,
            Some(selector),
            arguments.values,
            &values,
        );
        let is_static = callable.is_some_and(|callable| callable.mutability <= Mutability::View);
        let opcode = if is_static {
            Opcode::StaticCall
        } else {
            Opcode::Call
        };
        PreparedCall {
            opcode,
            address,
            options,
            encoding,
            operands,
        }
    }

    /// Evaluates the arguments of a call to a library, and then its `address`. A storage reference
    /// is passed as its slot.
    fn prepare_library_call(
        &self,
        selector: Value,
        parameters: &[Ty<'a>],
        arguments: &Arguments<'a>,
        address: impl FnOnce() -> Value,
    ) -> PreparedCall<'a> {
        let values = self.lower_arguments(arguments);
        let types = parameters
            .iter()
            .zip(arguments.values)
            .map(|(parameter, argument)| {
                if parameter.is_in_storage() {
                    Ty::UINT256
                } else {
                    self.lowered_type(argument)
                }
            });
        let (encoding, operands) = self.describe_typed_arguments(
            AbiLayout::Standard,
            Some(selector),
            arguments.values,
            types,
            &values,
        );
        PreparedCall {
            opcode: Opcode::DelegateCall,
            address: address(),
            options: CallOptionValues::default(),
            encoding,
            operands,
        }
    }

    /// Makes an external call, and returns the results that the program can read. Without
    /// `RETURNDATACOPY` a dynamic result is inaccessible, and only takes one word of the output.
    fn finish_external_call(
        &self,
        prepared: PreparedCall<'a>,
        result_type: Ty<'a>,
        is_tried: bool,
    ) -> Values {
        let components: Vec<Ty> = result_type.components().into_iter().flatten().collect();
        let is_readable = |ty: Ty| !matches!(*ty, TyKind::Inaccessible);
        let returns: Vec<Ty> = components
            .iter()
            .map(|&ty| {
                if is_readable(ty) {
                    self.abi_type(ty)
                } else {
                    Ty::UINT256
                }
            })
            .collect();

        let options = prepared.options;
        let mut operands: Values = smallvec![prepared.address];
        operands.extend(options.gas);
        operands.extend(options.value);
        operands.extend(prepared.operands);
        let call = ExternalCall {
            opcode: prepared.opcode,
            has_gas: options.gas.is_some(),
            has_value: options.value.is_some(),
            arguments: prepared.encoding,
            returns: returns.clone(),
            returns_references: components.iter().any(|ty| ty.is_reference()),
            coder: self.coder,
            is_tried,
        };
        if !self.has_opcode(Opcode::ReturnDataSize) && !returns.is_empty() {
            // If the callee returns too little, the results are whatever the output area held
            // before.
            self.leave_marker(Marker::Note(Notes::SEES_LAYOUT), &[]);
        }
        let outcome = self.external_call(call, &operands);

        let (success, words) = outcome.split_at(usize::from(is_tried));
        let mut results = Values::from_slice(success);
        for ((_, value), &ty) in self.split_values(returns, words).zip(&components) {
            if is_readable(ty) {
                results.extend_from_slice(value);
            }
        }
        results
    }

    /// Lowers `new C(..)`. In a `try`, the address also tells whether the creation succeeded.
    fn lower_creation(
        &self,
        contract: ContractId,
        options: &[CallOption<'a>],
        arguments: &Arguments<'a>,
        is_tried: bool,
    ) -> Values {
        let options = self.lower_call_options(options);
        let values = self.lower_arguments(arguments);
        let (encoding, operands) =
            self.describe_arguments(AbiLayout::Standard, None, arguments.values, &values);
        let code = Data::Object(self.shared.objects[&contract].creation);
        let address = self.create(code, &encoding, &operands, options);
        if is_tried {
            return smallvec![address, address];
        }
        self.bubble_failure(address);
        smallvec![address]
    }

    /// Lowers a call through an internal function pointer.
    ///
    /// Assembly, here or behind a `delegatecall`, can change the type of a pointer. So the target
    /// may be any function with the right numbers of words.
    fn lower_pointer_call(
        &self,
        pointer: &Expr<'a>,
        arguments: &Arguments<'a>,
        result_count: usize,
    ) -> Values {
        let early_id = (!self.is_stack_order()).then(|| self.lower_word(pointer));
        let words = self.lower_arguments(arguments).concat();
        let id = early_id.unwrap_or_else(|| self.lower_word(pointer));

        let declared_references = pointer
            .ty
            .callable()
            .map(|callable| self.references_in(callable.parameters, callable.returns));
        let mut targets = Vec::new();
        // Whether a target could take a plain word for a reference to memory, or the reverse.
        let mut may_reinterpret = false;
        for (index, &target) in self.context.pointers.iter().enumerate() {
            let function = &self.declarations.functions[target];
            if self.total_width(function.parameters) != words.len()
                || self.total_width(function.returns) != result_count
            {
                continue;
            }
            if self.context.is_provisional && !may_reinterpret {
                may_reinterpret = Some(self.references_in(function.parameters, function.returns))
                    != declared_references;
            }
            targets.push(PointerTarget {
                id: index + 1,
                function: self.context.instances[&LoweringUnit::Function(target)],
            });
        }
        if may_reinterpret {
            self.leave_marker(Marker::Note(Notes::SEES_LAYOUT), &[]);
        }
        self.call_by_id(targets, &[&[id], &words[..]].concat(), result_count)
    }

    /// Returns the parameters and results that may refer to memory, each with the index of its
    /// first word.
    fn references_in(&self, parameters: &[Ty<'a>], returns: &[Ty<'a>]) -> Vec<(usize, Ty<'a>)> {
        let mut references = Vec::new();
        let mut word = 0;
        for &ty in parameters.iter().chain(returns) {
            if refers_to_memory(self.bare(ty)) {
                references.push((word, self.canonical(ty)));
            }
            word += self.width(ty);
        }
        references
    }

    /// Lowers `call`, `delegatecall` or `staticcall` on an address, and returns whether it
    /// succeeded.
    pub(super) fn low_level_call(
        &self,
        opcode: Opcode,
        address: &Expr<'a>,
        options: &[CallOption<'a>],
        data: &Expr<'a>,
        output: MemoryArea,
    ) -> Value {
        let address = self.lower_word(address);
        let options = self.lower_call_options(options);
        let input = if let Some((encoding, operands)) = self.lower_temporary_encoding(data) {
            self.with_span(data.span, || {
                self.mark();
                self.encode_input(encoding, &operands)
            })
        } else {
            let always_copies = self.memory.quirks.copies_call_input;
            self.bytes_in_memory(
                self.lowered_type(data),
                &self.lower_expr(data),
                always_copies,
            )
        };
        self.raw_call(opcode, address, options, input, output)
    }
}
