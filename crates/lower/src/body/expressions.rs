//! The dispatch over the kinds of expression, and the kinds that have no module of their own.

use ferrosol_ir::{Data, Marker, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{Arguments, Callee, ContractId, Expr, ExprKind, Property};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::Lowerer;
use super::copies::PendingCopy;
use crate::LateBoundSymbol;
use crate::routines::{MemoryArea, Routine, SELECTOR_SHIFT};

/// Returns whether coverage tools count an expression as a statement.
fn is_coverage_item(expr: &Expr) -> bool {
    match expr.kind {
        // A constant this long may have been written as arithmetic on literals.
        ExprKind::Word(_) => expr.span.range().len() >= "1+1".len(),
        ExprKind::Binary { .. }
        | ExprKind::Unary { .. }
        | ExprKind::IncDec { .. }
        | ExprKind::Assign { .. }
        | ExprKind::CompoundAssign { .. }
        | ExprKind::Delete(_)
        | ExprKind::Call { .. }
        | ExprKind::Convert(_)
        | ExprKind::Conditional { .. } => true,
        _ => false,
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Evaluates an expression, and returns the words of its value.
    pub(crate) fn lower_expr(&self, expr: &Expr<'a>) -> Values {
        self.with_span(expr.span, || self.lower_expr_kind(expr))
    }

    /// Evaluates expressions from left to right, and returns all their words.
    pub(crate) fn lower_exprs(&self, exprs: &[Expr<'a>]) -> Values {
        exprs
            .iter()
            .flat_map(|expr| self.lower_expr(expr))
            .collect()
    }

    /// Evaluates an expression of one word, which may be dirty.
    pub(super) fn lower_word(&self, expr: &Expr<'a>) -> Value {
        self.lower_expr(expr)[0]
    }

    /// Evaluates an expression of which only the first `needed` components are used. This saves the
    /// copy of the return data of a low-level call.
    pub(super) fn lower_first_components(&self, expr: &Expr<'a>, needed: usize) -> Values {
        match expr.kind {
            ExprKind::Call {
                callee:
                    &Callee::LowLevel {
                        opcode,
                        address,
                        options,
                    },
                arguments,
            } if needed < 2 && !self.is_exposed() => {
                let mut words = self.zeros(self.width(expr.ty));
                words[0] = self.with_span(expr.span, || {
                    let output = MemoryArea::empty(self);
                    self.low_level_call(opcode, address, options, &arguments.values[0], output)
                });
                words
            }
            _ => self.lower_expr(expr),
        }
    }

    fn lower_expr_kind(&self, expr: &Expr<'a>) -> Values {
        let one = |word: Value| smallvec![word];
        let ty = expr.ty;
        if is_coverage_item(expr) {
            self.mark();
        }
        if let Some(view) = self.lower_calldata_view(expr) {
            return view;
        }
        match expr.kind {
            ExprKind::Word(&word) => one(self.value(word)),
            // The content of a string literal is part of its type.
            ExprKind::Literal(_) => Values::new(),
            ExprKind::Local(_)
            | ExprKind::Variable(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. } => self.value_at(&self.lower_lvalue(expr)),

            // The environment and other code.
            ExprKind::Environment(opcode) => one(self.op(opcode, &[])),
            // A compile-time evaluation has no calldata. The load makes it stop with an error.
            ExprKind::Calldata if self.context.contract.is_none() => {
                smallvec![self.calldataload(0); 2]
            }
            ExprKind::Calldata => smallvec![self.value(0), self.calldatasize()],
            ExprKind::Selector => one(self.clean(ty, self.calldataload(0))),
            ExprKind::Library(id) => one(self.library_address(id)),
            ExprKind::CreationCode(id) => {
                one(self.embedded_code(Data::Object(self.shared.objects[&id].creation)))
            }
            ExprKind::RuntimeCode(id) => {
                one(self.embedded_code(Data::Object(self.shared.objects[&id].runtime)))
            }
            ExprKind::InternalFunction(named) => {
                let index = self.context.pointer_index(self.declarations, named);
                one(self.value(index.map_or(0, |index| index + 1)))
            }
            ExprKind::ExternalFunction { address, selector } => {
                smallvec![self.lower_word(address), self.value(selector)]
            }
            ExprKind::Property { object, property } => one(self.lower_property(object, property)),

            // Sequencing.
            ExprKind::ZeroSized(operands) => {
                for operand in operands.iter() {
                    self.lower_expr(operand);
                }
                self.zeros(self.width(ty))
            }
            ExprKind::Sequence { first, value } => {
                self.lower_expr(first);
                self.lower_expr(value)
            }
            ExprKind::Let {
                temporary,
                value,
                body,
            } => {
                self.set_temporary(temporary, self.lower_expr(value));
                self.lower_expr(body)
            }
            ExprKind::Temporary(id) => self.frame.temporaries.borrow()[&id].clone(),

            // Construction of values.
            ExprKind::Convert(inner) => self.convert(&self.lower_expr(inner), inner.ty, ty),
            ExprKind::Tuple(_) => self.finish_copies(&self.lower_without_copies(expr)),
            ExprKind::Array(elements) => {
                one(self.lower_aggregate(ty, &Arguments::positional(elements)))
            }
            ExprKind::Struct(ref fields) if self.memory.quirks.allocates_structs_late => {
                one(self.lower_struct_allocated_late(ty, fields))
            }
            ExprKind::Struct(ref fields) => one(self.lower_aggregate(ty, fields)),
            ExprKind::Variant { tag, ref fields } => self.lower_variant(ty, tag, fields),
            ExprKind::ConstData { bytes, length } => self.load_const_data(ty, bytes, length),
            ExprKind::NewArray(length) => one(self.lower_new_array(ty, length)),
            ExprKind::Slice { base, start, end } => self.lower_slice(base, start, end),

            // Operators and assignments.
            ExprKind::Unary { op, operand } => one(self.lower_unary(op, ty, operand)),
            ExprKind::Binary { op, left, right } => one(self.lower_binary(op, left, right)),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.lower_word(condition);
                // The mark makes coverage tools count both arms of the branch.
                self.mark();
                self.if_else_values(
                    condition,
                    self.width(ty),
                    || self.lower_expr(then),
                    || self.lower_expr(otherwise),
                )
            }
            ExprKind::Assign { target, value } => self.lower_assignment(target, value),
            ExprKind::CompoundAssign { op, target, value } => {
                let operand = self.lower_operand(op, value);
                one(self.lower_update(op, target, operand).new)
            }
            ExprKind::IncDec {
                op,
                postfix,
                target,
            } => {
                let updated = self.lower_update(op, target, self.value(1));
                one(if postfix { updated.old } else { updated.new })
            }
            ExprKind::Update {
                temporary,
                target,
                value,
            } => self.assign_with(target, temporary, value),
            ExprKind::Delete(target) => {
                self.delete(&self.lower_lvalue(target));
                Values::new()
            }

            ExprKind::Call { .. } => self.lower_call(expr, false),
            ExprKind::Comptime(_) | ExprKind::Lambda(_) => unreachable!("the program is concrete"),
        }
    }

    fn lower_new_array(&self, ty: Ty<'a>, length: &Expr<'a>) -> Value {
        let length = self.lower_word(length);
        let array = self.routine_value(Routine::NewArray(self.canonical(ty)), &[length]);
        self.leave_marker(Marker::NewArray, &[array, length]);
        array
    }

    fn lower_slice(
        &self,
        base: &Expr<'a>,
        start: Option<&Expr<'a>>,
        end: Option<&Expr<'a>>,
    ) -> Values {
        let array = self.lower_expr(base);
        let start = start.map_or(self.value(0), |start| self.lower_word(start));
        let end = match end {
            Some(end) => self.lower_word(end),
            None => self.length(base.ty, &array),
        };
        self.slice(base.ty, &array, start, end)
    }

    /// Builds a struct or an array in memory. Each part is stored as soon as the semantics allow,
    /// so that few values are live at once.
    fn lower_aggregate(&self, ty: Ty<'a>, parts: &Arguments<'a>) -> Value {
        let count = parts.values.len();
        let is_dynamic = ty.is_dynamically_sized();
        let object = if is_dynamic {
            self.allocate_array(ty, self.value(count))
        } else {
            self.allocate_object(count)
        };
        let first_offset = if is_dynamic { 32 } else { 0 };
        let store =
            |index: usize, word| self.mstore(self.add(object, first_offset + 32 * index), word);

        let mut deferred = Vec::new();
        for index in self.evaluation_order(parts) {
            let part = &parts.values[index];
            let field = match *ty {
                TyKind::Struct(id, _) => self.field_types(id).nth(index),
                _ => None,
            };
            let is_enum = matches!(*part.ty, TyKind::Enum(_));
            if let Some(to) = field.or(ty.element())
                && let TyKind::Pointer(_) = *to
            {
                store(index, self.convert(&self.lower_expr(part), part.ty, to)[0]);
            } else if field.is_some() && self.is_copied_late(part) {
                deferred.push((index, self.lower_without_copies(part)));
            } else if field.is_some() && is_enum && self.semantics().copies_late {
                // An enum is checked as it is stored, and under these semantics that comes after
                // all fields have been evaluated.
                deferred.push((index, PendingCopy::ready(part.ty, self.lower_expr(part))));
            } else {
                store(index, self.lower_clean(part));
            }
        }
        for (index, part) in &deferred {
            store(
                *index,
                self.value_to_word(part.ty(), &self.finish_copies(part)),
            );
        }
        object
    }

    /// Builds a struct as solc's IR pipeline does: it evaluates all fields, then allocates, and
    /// then copies the fields to memory.
    fn lower_struct_allocated_late(&self, ty: Ty<'a>, fields: &Arguments<'a>) -> Value {
        let TyKind::Struct(id, _) = *ty else {
            unreachable!("only a struct has fields")
        };
        let mut values: Vec<(usize, PendingCopy<'a>)> = self
            .evaluation_order(fields)
            .map(|index| (index, self.lower_without_copies(&fields.values[index])))
            .collect();
        values.sort_by_key(|&(index, _)| index);
        let object = self.allocate_object(values.len());
        for (field, (_, value)) in self.fields(id, DataLocation::Memory, object).zip(values) {
            self.store(&field, value.ty(), &self.finish_copies(&value));
        }
        object
    }

    pub(crate) fn library_address(&self, id: ContractId) -> Value {
        self.op(
            Op::LinkSymbol(self.shared.registry.symbol(LateBoundSymbol::Library(id))),
            &[],
        )
    }

    /// Copies the code of another contract to new `bytes` in memory.
    fn embedded_code(&self, code: Data) -> Value {
        let size = self.op(Op::DataSize(code), &[]);
        self.new_bytes(size, |to| {
            self.codecopy(to, self.op(Op::DataOffset(code), &[]), size)
        })
    }

    /// Evaluates a built-in member, such as `.length` or `.balance`.
    fn lower_property(&self, object: &Expr<'a>, property: Property) -> Value {
        let of_account =
            |opcode: Opcode, address: &Expr<'a>| self.op(opcode, &[self.lower_word(address)]);
        match (property, object.kind) {
            // solc copies the code unless the source is literally `a.code.length`, without brackets
            // or a conversion.
            (
                Property::Length,
                ExprKind::Property {
                    object: address,
                    property: Property::Code,
                },
            ) if !self.is_exposed() || self.builder().origin.span.start == object.span.start => {
                of_account(Opcode::ExtCodeSize, address)
            }
            (Property::Length, _) if let Some(data) = self.return_data_view(object) => data.length,
            (Property::Length, _) => {
                self.length(self.lowered_type(object), &self.lower_expr(object))
            }
            (Property::Balance, _) => of_account(Opcode::Balance, object),
            (Property::CodeHash, _) => of_account(Opcode::ExtCodeHash, object),
            (Property::Code, _) => {
                let address = self.lower_word(object);
                let size = self.op(Opcode::ExtCodeSize, &[address]);
                self.new_bytes(size, |to| {
                    self.effect(Opcode::ExtCodeCopy, &[address, to, self.value(0), size])
                })
            }
            (Property::Address, _) => self.function_value(object)[0],
            (Property::Selector, _) => self.shl(SELECTOR_SHIFT, self.function_value(object)[1]),
        }
    }

    /// Evaluates an external function. Any call options on it are evaluated and ignored.
    fn function_value(&self, function: &Expr<'a>) -> Values {
        if let TyKind::Special(_) = *function.ty
            && let ExprKind::ZeroSized([inner, options @ ..]) = function.kind
        {
            let value = self.lower_expr(inner);
            for option in options {
                self.lower_expr(option);
            }
            return value;
        }
        self.lower_expr(function)
    }

    /// Returns the Keccak-256 hash of bytes, or of the packed encoding of any other value.
    pub(super) fn hash(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        match *ty {
            TyKind::StringLiteral(bytes) => {
                self.value(U256::from_be_bytes(ferrosol_target::keccak256(bytes)))
            }
            _ if ty.is_byte_string() && ty.location() == Some(DataLocation::Memory) => {
                self.keccak256(self.add(value[0], 32), self.mload(value[0]))
            }
            _ => self.hash_encoding(ty, value),
        }
    }
}
