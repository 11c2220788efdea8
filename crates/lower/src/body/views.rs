//! Arrays that the source puts in memory, but that bounded code reads where they already lie.
//!
//! A variable gets such a *view* only if [`crate::local_uses`] shows that every use of it is a read
//! that the view can serve. So its contents never change, no other reference to them exists, and no
//! run can tell that the copy was not made. Code for a debugger has no views.
//!
//! ```text
//! function f(address[] memory all) external { .. all[i] .. }     `all` stays in calldata
//!
//! (bool ok, bytes memory data) = token.call(..);                 `data` is a length and one word,
//! require(data.length == 0 || abi.decode(data, (bool)));         both on the stack
//!
//! function name() public returns (string memory) { return n; }   the entry point encodes `n` itself
//! ```

use ferrosol_ir::{MemoryModel, Opcode, Value, Values};
use ferrosol_sema::hir::{
    Callee, Expr, ExprKind, ExternalTarget, FunctionId, LocalId, Stmt, StmtKind, VariableId,
    VariableKind,
};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_source::FileId;
use ferrosol_syntax::ast::Visibility;
use smallvec::smallvec;

use super::{BodyFrame, Lowerer};
use crate::context::LoweringUnit;
use crate::local_uses::{LocalUse, UseFinder, named_local};
use crate::routines::{MemoryArea, ReturnDataPrefix, ReturnedText, SCRATCH_WORDS, SkippedCopies};

/// What stands in for the object of a local variable.
#[derive(Clone)]
pub(super) enum View {
    /// The variable holds the position in calldata of the array's length. The entry point has made
    /// all the checks of a copy.
    Calldata,
    /// The variable is the data that a low-level call has returned.
    ReturnData(ReturnDataPrefix),
}

impl<'a> Lowerer<'_, 'a> {
    /// Returns whether the code in a file may leave out copies under this memory model. The search
    /// for uses does not know the ways in which `next` can pass a variable.
    fn may_use_views(&self, file: FileId, model: MemoryModel) -> bool {
        model == MemoryModel::Bounded
            && !self.shared.options.follows_source
            && !self.declarations.units[file].syntax.is_next
    }

    fn view_of(&self, expr: &Expr<'a>) -> Option<View> {
        let views = self.frame.views.borrow();
        if views.is_empty() {
            return None;
        }
        views.get(&named_local(expr)?).cloned()
    }

    /// Returns the type of the words that an expression is lowered to. It differs from the type in
    /// the source for a view of calldata. The elements of that have been validated already, and so
    /// count as plain words.
    pub(super) fn lowered_type(&self, expr: &Expr<'a>) -> Ty<'a> {
        match self.view_of(expr) {
            Some(View::Calldata) if expr.ty.is_byte_string() => Ty::bytes(DataLocation::Calldata),
            Some(View::Calldata) => {
                let types = &self.declarations.types;
                types.array(Ty::UINT256, None, DataLocation::Calldata)
            }
            _ => expr.ty,
        }
    }

    /// Returns the start and the length of the array, if an expression is a view of calldata.
    pub(super) fn lower_calldata_view(&self, expr: &Expr<'a>) -> Option<Values> {
        let View::Calldata = self.view_of(expr)? else {
            return None;
        };
        let position = self.value_at(&self.frame.lvalue(named_local(expr)?))[0];
        let length = self.assume_unsigned(64, self.calldataload(position));
        Some(smallvec![self.add(position, 32), length])
    }

    /// Returns what is kept of the data, if an expression is a view of return data.
    pub(super) fn return_data_view(&self, expr: &Expr<'a>) -> Option<ReturnDataPrefix> {
        match self.view_of(expr)? {
            View::ReturnData(prefix) => Some(prefix),
            View::Calldata => None,
        }
    }

    /// Declares the variables of a function, and binds `arguments` to the first of them.
    pub(super) fn function_frame(&self, id: FunctionId, arguments: &[Value]) -> BodyFrame<'a> {
        let mut frame = BodyFrame::new(self.code, self.body_of_function(id));
        frame.bind(self.code, arguments);
        for index in self.parameters_in_calldata(id, self.memory.model) {
            let views = frame.views.get_mut();
            views.insert(LocalId::new(index), View::Calldata);
        }
        frame
    }

    /// Returns the indices of the `memory` parameters that stay in calldata.
    ///
    /// A function and its entry point must agree on them. They do, because only its entry point can
    /// reach an `external` function, so both have the same memory model.
    fn parameters_in_calldata(&self, id: FunctionId, model: MemoryModel) -> Vec<usize> {
        let function = &self.declarations.functions[id];
        // Coder v1 cleans dirty elements as it copies them.
        if function.visibility != Visibility::External
            || self.context.coder.is_v1
            || !self.may_use_views(function.scope.file, model)
        {
            return Vec::new();
        }
        let body = self.body_of_function(id);
        let is_only_read = |index: usize| {
            let mut finder = UseFinder::new(LocalId::new(index));
            finder.visit_exprs(body.modifiers.iter().flat_map(|call| call.arguments));
            finder.visit_statements(body.block.statements);
            let is_read = |usage: &LocalUse| {
                matches!(
                    usage,
                    LocalUse::Length | LocalUse::Element | LocalUse::Content
                )
            };
            finder.uses.iter().all(is_read)
        };

        let mut indices = Vec::new();
        for (index, &ty) in function.parameters.iter().enumerate() {
            // An external function takes two words on the stack, and so is not a plain word.
            let has_plain_elements = ty.element().is_none_or(|element| self.width(element) == 1);
            if self.is_flat_array(ty) && has_plain_elements && is_only_read(index) {
                indices.push(index);
            }
        }
        indices
    }

    /// Returns the copies that the entry point of an external function or a getter leaves out.
    pub(crate) fn skipped_copies(&self, target: ExternalTarget) -> SkippedCopies<'a> {
        let unit = LoweringUnit::from(target);
        let model = self.context.memory_of(unit, self.shared).model;
        let scope = match target {
            ExternalTarget::Function(id) => self.declarations.functions[id].scope,
            ExternalTarget::Getter(id) => self.declarations.variables[id].scope,
        };
        if !self.may_use_views(scope.file, model) {
            return SkippedCopies::default();
        }
        match target {
            ExternalTarget::Function(id) => SkippedCopies {
                parameters: self.parameters_in_calldata(id, model),
                result: self.text_returned_by(id),
            },
            ExternalTarget::Getter(id) => SkippedCopies {
                parameters: Vec::new(),
                result: self.text_of_variable(id),
            },
        }
    }

    /// Returns the text, if a function does nothing but return a literal or a stored one.
    fn text_returned_by(&self, id: FunctionId) -> Option<ReturnedText<'a>> {
        let body = self.body_of_function(id);
        if body.modifiers.is_empty()
            && let [statement] = body.block.statements
            && let StmtKind::Return(Some(value)) = statement.kind
            && let [result] = *self.declarations.functions[id].returns
            && result.is_byte_string()
            && result.location() == Some(DataLocation::Memory)
        {
            return self.text_of(value);
        }
        None
    }

    fn text_of_variable(&self, id: VariableId) -> Option<ReturnedText<'a>> {
        let variable = &self.declarations.variables[id];
        match variable.kind {
            _ if !variable.ty.is_byte_string() => None,
            VariableKind::Storage => Some(ReturnedText::Stored(self.context.positions[&id].slot)),
            VariableKind::Constant => self.text_of(self.shared.program.constant_value(id)),
            _ => None,
        }
    }

    fn text_of(&self, expr: &'a Expr<'a>) -> Option<ReturnedText<'a>> {
        let expr = self.strip_copies(expr);
        match (expr.kind, *expr.ty) {
            (ExprKind::Literal(_), TyKind::StringLiteral(_)) => {
                Some(ReturnedText::Literal(expr.ty))
            }
            (ExprKind::Variable(id), _) if expr.ty.is_in_storage() => self.text_of_variable(id),
            _ => None,
        }
    }

    /// Lowers `(bool ok, bytes memory data) = a.call(..)` with `data` as a view, if the statements
    /// in its `scope` allow that. Returns whether it has done so.
    pub(super) fn declare_return_data_view(
        &self,
        statement: &Stmt<'a>,
        scope: &[Stmt<'a>],
    ) -> bool {
        let StmtKind::Declare {
            locals: &[success, Some(data)],
            value: Some(call),
        } = statement.kind
        else {
            return false;
        };
        let ExprKind::Call {
            callee:
                &Callee::LowLevel {
                    opcode,
                    address,
                    options,
                },
            arguments,
        } = call.kind
        else {
            return false;
        };
        if !self.may_use_views(call.span.file, self.memory.model)
            || !self.has_opcode(Opcode::ReturnDataSize)
        {
            return false;
        }
        let Some(word_count) = self.return_words_read(data, scope) else {
            return false;
        };

        self.with_span(call.span, || {
            let output = MemoryArea {
                start: self.value(0),
                length: self.value(32 * word_count),
            };
            let word = self.low_level_call(opcode, address, options, &arguments.values[0], output);
            let view = View::ReturnData(self.read_return_data_prefix(word_count));
            self.frame.views.borrow_mut().insert(data, view);
            if let Some(id) = success {
                self.store(&self.declare_local(id), Ty::BOOL, &[word]);
            }
        });
        true
    }

    /// Returns how many leading words of `data` are decoded, if scratch memory can hold them and
    /// the only other use is of its length.
    fn return_words_read(&self, data: LocalId, scope: &[Stmt<'a>]) -> Option<usize> {
        let mut finder = UseFinder::new(data);
        finder.visit_statements(scope);
        let mut word_count = 0;
        for usage in finder.uses {
            match usage {
                LocalUse::Length => {}
                LocalUse::Decoded(result) => {
                    let types = result.components();
                    if !types.iter().all(|ty| ty.is_some_and(Ty::is_value_type)) {
                        return None;
                    }
                    word_count = word_count.max(types.len());
                }
                _ => return None,
            }
        }
        (word_count <= SCRATCH_WORDS).then_some(word_count)
    }
}
