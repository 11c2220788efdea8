//! Expressions other than calls.

use ferrosol_ir::{Block, Data, Marker, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{Arguments, Callee, ContractId, Expr, ExprKind, Property, UnaryOp};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::BinaryOp;
use smallvec::smallvec;

use super::Lowerer;
use super::copies::PendingCopy;
use crate::Symbol;
use crate::options::EvaluationOrder;
use crate::routines::Routine;

fn is_enum(ty: Ty) -> bool {
    matches!(*ty, TyKind::Enum(_))
}

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn lower_expr(&self, expr: &Expr<'a>) -> Values {
        self.with_span(expr.span, || self.expr_kind(expr))
    }

    /// The value of an expression of one word.
    pub(super) fn lower_word(&self, expr: &Expr<'a>) -> Value {
        self.lower_expr(expr)[0]
    }

    /// The clean word of an expression of value type.
    pub(super) fn lower_clean(&self, expr: &Expr<'a>) -> Value {
        self.clean_value_of(expr, &self.lower_expr(expr))
    }

    /// The same, for an expression that has been evaluated.
    fn clean_value_of(&self, expr: &Expr<'a>, value: &[Value]) -> Value {
        let is_clean = match expr.kind {
            ExprKind::Binary { op, .. } => !self.keeps_dirty_bits(op),
            ExprKind::Word(_) | ExprKind::Environment(_) | ExprKind::Unary { .. } => true,
            _ => false,
        };
        if is_clean {
            value[0]
        } else {
            self.value_to_word(expr.ty, value)
        }
    }

    /// Whether an operator takes its operands with their unused bits, and leaves those in its result.
    fn keeps_dirty_bits(&self, op: BinaryOp) -> bool {
        self.shared.options.semantics.operators_keep_dirty_bits
            && matches!(
                op,
                BinaryOp::BitAnd
                    | BinaryOp::BitOr
                    | BinaryOp::BitXor
                    | BinaryOp::And
                    | BinaryOp::Or
            )
    }

    /// The word of an operand as the operator takes it.
    fn operand(&self, op: BinaryOp, operand: &Expr<'a>) -> Value {
        if self.keeps_dirty_bits(op) {
            self.lower_word(operand)
        } else {
            self.lower_clean(operand)
        }
    }

    /// The operands of a binary operator. When one is cleaned matters, since cleaning an enum can fail.
    fn operands(&self, op: BinaryOp, left: &Expr<'a>, right: &Expr<'a>) -> [Value; 2] {
        match self.shared.options.semantics.order {
            EvaluationOrder::Stack => {
                let right = self.lower_clean(right);
                [self.lower_clean(left), right]
            }
            EvaluationOrder::AsWritten if is_enum(left.ty) => {
                let left_value = self.lower_expr(left);
                let right = self.lower_clean(right);
                [self.clean_value_of(left, &left_value), right]
            }
            EvaluationOrder::AsWritten => [self.operand(op, left), self.operand(op, right)],
        }
    }

    /// Like [`lower_expr`](Self::lower_expr), where only the first `needed` components of the value are used.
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
                    self.low_level_call(opcode, address, options, &arguments.values[0])
                });
                words
            }
            _ => self.lower_expr(expr),
        }
    }

    /// Goes to one of two blocks by a condition, without making a value of `&&` or `||`.
    pub(super) fn branch_on(&self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        with_stack(|| self.branch_by_kind(condition, then, otherwise))
    }

    fn branch_by_kind(&self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        self.with_span(condition.span, || self.mark());
        match condition.kind {
            ExprKind::Binary {
                op: op @ (BinaryOp::And | BinaryOp::Or),
                left,
                right,
            } => {
                let undecided = self.new_block();
                if op == BinaryOp::And {
                    self.branch_on(left, undecided, otherwise)
                } else {
                    self.branch_on(left, then, undecided)
                }
                self.builder().enter(undecided);
                self.branch_on(right, then, otherwise);
            }
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => self.branch_on(operand, otherwise, then),
            _ => {
                let word = self.lower_word(condition);
                self.builder().branch(word, then, otherwise);
            }
        }
    }

    fn expr_kind(&self, expr: &Expr<'a>) -> Values {
        let one = |word: Value| smallvec![word];
        let ty = expr.ty;
        if matches!(
            expr.kind,
            ExprKind::Binary { .. }
                | ExprKind::Unary { .. }
                | ExprKind::Step { .. }
                | ExprKind::Assign { .. }
                | ExprKind::CompoundAssign { .. }
                | ExprKind::Delete(_)
                | ExprKind::Call { .. }
                | ExprKind::Convert(_)
                | ExprKind::Conditional { .. }
        ) {
            self.mark();
        }
        match expr.kind {
            ExprKind::Word(&word) => {
                // It may be arithmetic on literals, which coverage tools count as a statement.
                if expr.span.range().len() >= "1+1".len() {
                    self.mark();
                }
                one(self.value(word))
            }
            ExprKind::Literal(_) => Values::new(),
            ExprKind::Local(_)
            | ExprKind::Variable(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. } => self.value_at(&self.lvalue(expr)),
            ExprKind::Environment(opcode) => one(self.op(opcode, &[])),
            // An evaluation has no calldata, and stops at a load from it.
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
                let index = self
                    .context
                    .pointers
                    .get_index_of(&self.context.resolve(self.declarations, named));
                one(self.value(index.map_or(0, |index| index + 1)))
            }
            ExprKind::ExternalFunction { address, selector } => {
                smallvec![self.lower_word(address), self.value(selector)]
            }
            ExprKind::ZeroSized(operands) => {
                for operand in operands.iter() {
                    self.lower_expr(operand);
                }
                self.zeros(self.width(ty))
            }
            ExprKind::Then { first, value } => {
                self.lower_expr(first);
                self.lower_expr(value)
            }
            ExprKind::Convert(inner) => self.convert(&self.lower_expr(inner), inner.ty, ty),
            ExprKind::Tuple(_) => self.finish_copies(&self.lower_without_copies(expr)),
            ExprKind::Array(elements) => one(self.object(ty, &Arguments::plain(elements))),
            ExprKind::Struct(ref fields) if self.memory.quirks.allocates_structs_late => {
                one(self.struct_allocated_late(ty, fields))
            }
            ExprKind::Struct(ref fields) => one(self.object(ty, fields)),
            ExprKind::Variant { tag, ref fields } => {
                let values = self
                    .lower_arguments(fields)
                    .into_iter()
                    .zip(fields.values)
                    .zip(self.payload(self.variant(ty, tag)));
                self.make_variant(
                    ty,
                    tag.into(),
                    values.flat_map(|((value, field), held)| self.convert(&value, field.ty, held)),
                )
            }
            ExprKind::Let {
                temporary,
                value,
                body,
            } => {
                self.set_temporary(temporary, self.lower_expr(value));
                self.lower_expr(body)
            }
            ExprKind::Update {
                temporary,
                target,
                value,
            } => self.assign_with(target, temporary, value),
            ExprKind::Temporary(id) => self.frame.temporaries.borrow()[&id].clone(),
            ExprKind::ConstData { bytes, length } => self.load_const_data(ty, bytes, length),
            ExprKind::Comptime(_) | ExprKind::Lambda(_) => unreachable!("the program is concrete"),
            ExprKind::NewArray(length) => {
                let length = self.lower_word(length);
                let array = self.routine_value(Routine::NewArray(self.canonical(ty)), &[length]);
                self.leave_marker(Marker::NewArray, &[array, length]);
                one(array)
            }
            ExprKind::Slice { base, start, end } => {
                let array = self.lower_expr(base);
                let start = start.map_or(self.value(0), |start| self.lower_word(start));
                self.slice(
                    base.ty,
                    &array,
                    start,
                    end.map_or_else(|| self.length(base.ty, &array), |end| self.lower_word(end)),
                )
            }
            ExprKind::Property { object, property } => one(self.property(object, property)),
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => one(self.iszero(self.lower_word(operand))),
            ExprKind::Unary {
                op: UnaryOp::BitNot,
                operand,
            } => one(self.clean(ty, self.not(self.lower_word(operand)))),
            ExprKind::Unary {
                op: UnaryOp::Neg,
                operand,
            } => one(self.binary(
                BinaryOp::Sub,
                ty,
                self.value(0),
                self.lower_clean(operand),
                self.is_checked,
            )),
            ExprKind::Binary {
                op: op @ BinaryOp::And,
                left,
                right,
            } => self.if_else_values(
                self.lower_word(left),
                1,
                || one(self.operand(op, right)),
                || self.zeros(1),
            ),
            ExprKind::Binary {
                op: op @ BinaryOp::Or,
                left,
                right,
            } => {
                let first = self.lower_word(left);
                let truth = if self.keeps_dirty_bits(op) {
                    first
                } else {
                    self.value(1)
                };
                self.if_else_values(first, 1, || one(truth), || one(self.operand(op, right)))
            }
            ExprKind::Binary { op, left, right } => {
                let [a, b] = self.operands(op, left, right);
                if matches!(left.kind, ExprKind::Binary { .. }) {
                    // forge reads `a + b - c` as `a + (b - c)`, and looks for an instruction within that.
                    self.with_span(right.span, || self.mark());
                }
                one(self.binary(op, left.ty, a, b, self.is_checked))
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.lower_word(condition);
                // The mark makes the branch a decision.
                self.mark();
                self.if_else_values(
                    condition,
                    self.width(ty),
                    || self.lower_expr(then),
                    || self.lower_expr(otherwise),
                )
            }
            ExprKind::Assign { target, value } => self.assign(target, value),
            ExprKind::CompoundAssign { op, target, value } => {
                one(self.update(op, target, self.operand(op, value))[1])
            }
            ExprKind::Step {
                op,
                postfix,
                target,
            } => one(self.update(op, target, self.value(1))[usize::from(!postfix)]),
            ExprKind::Delete(target) => {
                let lvalue = self.lvalue(target);
                self.delete(&lvalue);
                Values::new()
            }
            ExprKind::Call { .. } => self.lower_call(expr, false),
        }
    }

    /// Applies an operator to what a place holds, and gives its values before and after.
    fn update(&self, op: BinaryOp, target: &Expr<'a>, operand: Value) -> [Value; 2] {
        let lvalue = self.lvalue(target);
        let word = self.load(&lvalue, self.coder)[0];
        let before = if self.keeps_dirty_bits(op) {
            word
        } else {
            self.clean(lvalue.ty, word)
        };
        let after = self.binary(op, lvalue.ty, before, operand, self.is_checked);
        self.store(&lvalue, lvalue.ty, &[after]);
        [word, after]
    }

    /// A struct or an array in memory. Each part is stored as soon as it is known, so few are live at once.
    fn object(&self, ty: Ty<'a>, parts: &Arguments<'a>) -> Value {
        let count = parts.values.len();
        let is_dynamic = ty.is_dynamically_sized();
        let object = if is_dynamic {
            self.allocate_array(ty, self.value(count))
        } else {
            self.allocate_object(count)
        };
        let store = |index: usize, word| {
            self.mstore(
                self.add(object, 32 * (index + usize::from(is_dynamic))),
                word,
            )
        };
        let mut pending = Vec::new();
        for index in self.evaluation_order(parts) {
            let part = &parts.values[index];
            let field = if let TyKind::Struct(id, _) = *ty {
                self.field_types(id).nth(index)
            } else {
                None
            };
            match field.or(ty.element()) {
                Some(held) if matches!(*held, TyKind::Pointer(_)) => store(
                    index,
                    self.convert(&self.lower_expr(part), part.ty, held)[0],
                ),
                _ if field.is_some() && self.is_copied_late(part) => {
                    pending.push((index, self.lower_without_copies(part)))
                }
                // An enum is checked as it is stored, which under these rules is after all fields are evaluated.
                _ if field.is_some()
                    && is_enum(part.ty)
                    && self.shared.options.semantics.copies_late =>
                {
                    pending.push((index, PendingCopy::ready(part.ty, self.lower_expr(part))))
                }
                _ => store(index, self.lower_clean(part)),
            }
        }
        for (index, part) in pending.iter() {
            store(
                *index,
                self.value_to_word(part.ty(), &self.finish_copies(part)),
            );
        }
        object
    }

    /// A struct whose fields are all evaluated before it is allocated, and are copied to memory after that.
    fn struct_allocated_late(&self, ty: Ty<'a>, fields: &Arguments<'a>) -> Value {
        let TyKind::Struct(id, _) = *ty else {
            unreachable!("only a struct has fields")
        };
        let mut values: Vec<(usize, PendingCopy<'a>)> = self
            .evaluation_order(fields)
            .map(|index| (index, self.lower_without_copies(&fields.values[index])))
            .collect();
        values.sort_by_key(|&(index, _)| index);
        let object = self.allocate_object(values.len());
        for (field, (_, value)) in self.fields(id, Location::Memory, object).zip(values) {
            self.store(&field, value.ty(), &self.finish_copies(&value));
        }
        object
    }

    pub(crate) fn library_address(&self, id: ContractId) -> Value {
        self.op(
            Op::LinkSymbol(self.shared.registry.symbol(Symbol::Library(id))),
            &[],
        )
    }

    fn embedded_code(&self, code: Data) -> Value {
        let size = self.op(Op::DataSize(code), &[]);
        self.new_bytes(size, |to| {
            self.codecopy(to, self.op(Op::DataOffset(code), &[]), size)
        })
    }

    fn property(&self, object: &Expr<'a>, property: Property) -> Value {
        let of_account =
            |opcode: Opcode, address: &Expr<'a>| self.op(opcode, &[self.lower_word(address)]);
        match (property, object.kind) {
            // solc copies the code unless the source says `a.code.length`, without brackets or a conversion.
            (
                Property::Length,
                ExprKind::Property {
                    object: address,
                    property: Property::Code,
                },
            ) if !self.is_exposed() || self.builder().origin.span.start == object.span.start => {
                of_account(Opcode::ExtCodeSize, address)
            }
            (Property::Length, _) => self.length(object.ty, &self.lower_expr(object)),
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
            (Property::Selector, _) => self.shl(224, self.function_value(object)[1]),
        }
    }

    /// An external function, which may have been given call options.
    fn function_value(&self, function: &Expr<'a>) -> Values {
        let (TyKind::Special(_), ExprKind::ZeroSized([inner, options @ ..])) =
            (*function.ty, function.kind)
        else {
            return self.lower_expr(function);
        };
        let value = self.lower_expr(inner);
        for option in options.iter() {
            self.lower_expr(option);
        }
        value
    }

    /// The Keccak hash of bytes, or of the packed encoding of something else.
    pub(super) fn hash(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        match *ty {
            TyKind::StringLiteral(bytes) => {
                self.value(U256::from_be_bytes(ferrosol_target::keccak256(bytes)))
            }
            _ if ty.is_byte_string() && ty.location() == Some(Location::Memory) => {
                self.keccak256(self.add(value[0], 32), self.mload(value[0]))
            }
            _ => self.hash_encoding(ty, value),
        }
    }
}
