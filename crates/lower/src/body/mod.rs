//! Function bodies: the top layer of lowering, which walks statements and expressions.

mod assignments;
mod builtins;
mod calls;
mod copies;
mod expressions;
mod lvalues;
mod modifiers;
mod next;
mod operators;
mod statements;
mod views;

use std::cell::RefCell;
use std::ops::Deref;

use ferrosol_ir::{Block, Inlining, Value, Values, Variable};
use ferrosol_sema::hir::{self, Body, FunctionId, LocalId, TemporaryId};
use ferrosol_source::FileId;
use ferrosol_syntax::natspec::{self, OptimizerHint, Tag};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use self::views::View;
use crate::context::ContractContext;
use crate::emitter::LoopTargets;
use crate::routines::{Coder, Lvalue, LvalueRepr, TypedEmitter};

/// The variables of one expansion of a function or a modifier.
#[derive(Default)]
pub(crate) struct BodyFrame<'a> {
    /// The parameters, then the results, then the other local variables.
    locals: IndexVec<LocalId, Lvalue<'a>>,
    /// The values that `ExprKind::Let` and `ExprKind::Update` have bound.
    temporaries: RefCell<FxHashMap<TemporaryId, Values>>,
    /// The variables that have no object in memory, though their types say so.
    views: RefCell<FxHashMap<LocalId, View>>,
}

impl<'a> BodyFrame<'a> {
    /// Declares all the variables of a body, with every word zero.
    pub(crate) fn new(code: TypedEmitter<'_, 'a>, body: &Body<'a>) -> BodyFrame<'a> {
        let declare = |local: &hir::Local<'a>| {
            let is_debuggable = code.shared.options.follows_source && local.syntax.name.is_some();
            let kind = LvalueRepr::Local {
                variables: (0..code.width(local.ty)).map(|_| code.declare(0)).collect(),
                declaration: is_debuggable.then_some(local.syntax.span),
            };
            Lvalue { ty: local.ty, kind }
        };
        BodyFrame {
            locals: body.locals.iter().map(declare).collect(),
            temporaries: RefCell::default(),
            views: RefCell::default(),
        }
    }

    /// Returns the SSA variables for the words of all locals, in order.
    fn variables(&self) -> impl Iterator<Item = Variable> {
        self.locals
            .iter()
            .flat_map(|local| {
                if let LvalueRepr::Local { variables, .. } = &local.kind {
                    &variables[..]
                } else {
                    &[]
                }
            })
            .copied()
    }

    /// Assigns `words` to the first locals, as far as the words go.
    pub(crate) fn bind(&self, code: TypedEmitter<'_, 'a>, mut words: &[Value]) {
        for local in &self.locals {
            let Some(value) = words.split_off(..code.width(local.ty)) else {
                break;
            };
            code.store(local, local.ty, value);
        }
    }

    pub(crate) fn lvalue(&self, id: LocalId) -> Lvalue<'a> {
        self.locals[id].clone()
    }

    /// Ends the debug ranges of the first `count` locals.
    fn end_debug_ranges(&self, code: TypedEmitter<'_, 'a>, count: usize) {
        for local in self.locals.iter().take(count) {
            code.end_debug_range(local);
        }
    }
}

/// Where a `return` statement jumps, and the variables that it assigns.
#[derive(Clone, Copy)]
struct ReturnTarget<'l> {
    block: Block,
    results: &'l [Variable],
}

/// A [`TypedEmitter`], to which it dereferences, together with the position in the source that is
/// being lowered. Entering a block or a loop makes a modified copy.
#[derive(Clone, Copy)]
pub(crate) struct Lowerer<'l, 'a> {
    pub code: TypedEmitter<'l, 'a>,
    pub context: &'l ContractContext,
    pub frame: &'l BodyFrame<'a>,
    /// The coder of the file of the innermost enclosing body, or else that of the contract. The
    /// definition of a constant takes the coder of the place where it is used.
    pub coder: Coder,
    /// Whether arithmetic panics on overflow. It is false inside `unchecked`.
    is_checked: bool,
    loop_targets: Option<LoopTargets>,
    return_target: Option<ReturnTarget<'l>>,
    /// Emits what `_` stands for, inside a modifier.
    placeholder: Option<&'l dyn Fn()>,
}

impl<'l, 'a> Deref for Lowerer<'l, 'a> {
    type Target = TypedEmitter<'l, 'a>;

    fn deref(&self) -> &TypedEmitter<'l, 'a> {
        &self.code
    }
}

impl<'l, 'a> Lowerer<'l, 'a> {
    pub(crate) fn new(
        code: TypedEmitter<'l, 'a>,
        context: &'l ContractContext,
        frame: &'l BodyFrame<'a>,
    ) -> Self {
        Lowerer {
            code: code.with_coder(context.coder),
            context,
            frame,
            coder: context.coder,
            is_checked: true,
            loop_targets: None,
            return_target: None,
            placeholder: None,
        }
    }

    pub(crate) fn with_checks(self, is_checked: bool) -> Self {
        Lowerer { is_checked, ..self }
    }

    /// Returns a fresh lowerer for another body in the same IR function.
    pub(crate) fn with_frame<'w>(&'w self, frame: &'w BodyFrame<'a>) -> Lowerer<'w, 'a> {
        Lowerer::new(self.code, self.context, frame)
    }

    pub(crate) fn using_coder(self, coder: Coder) -> Self {
        Lowerer {
            code: self.code.with_coder(coder),
            coder,
            ..self
        }
    }

    /// Switches to the coder that the pragma of `file` selects.
    fn in_file(self, file: FileId) -> Self {
        self.using_coder(Coder::of_file(self.shared, file))
    }

    fn body_of_function(&self, id: FunctionId) -> &'l Body<'a> {
        self.code.shared.program.bodies[id]
            .as_ref()
            .expect("what is deployed has no function without a body")
    }

    /// Lowers a function with its modifiers, and returns its results.
    pub(crate) fn lower_function(&self, id: FunctionId, arguments: &[Value]) -> Values {
        self.read_attributes(id);
        self.note_later_words(id);
        let frame = self.function_frame(id, arguments);
        self.run_in_frame(id, &frame)
    }

    /// Records which words of the parameters and results are not the first of their value.
    fn note_later_words(&self, id: FunctionId) {
        let function = &self.declarations.functions[id];
        let types = function.parameters.iter().chain(function.returns);
        let words = types.flat_map(|&ty| 0..self.width(ty));
        for (bit, index) in (0..u64::BITS).zip(words) {
            self.builder().function.attributes.continuation_words |= u64::from(index > 0) << bit;
        }
    }

    /// Applies the NatSpec tags `@custom:inline always|never` and `@custom:specialize never`.
    fn read_attributes(&self, id: FunctionId) {
        let Some(doc) = self.declarations.functions[id]
            .syntax
            .doc
            .filter(|doc| doc.text.contains("@custom:"))
        else {
            return;
        };
        let attributes = &mut self.builder().function.attributes;
        for hint in natspec::tags(doc.text).iter().filter_map(Tag::hint) {
            match hint {
                OptimizerHint::AlwaysInline => attributes.inlining = Inlining::Always,
                OptimizerHint::NeverInline => attributes.inlining = Inlining::Never,
                OptimizerHint::NeverSpecialize => attributes.never_specialize = true,
            }
        }
    }

    /// Lowers a whole body, in which `return` assigns `results` and jumps to the end. `at_end`
    /// emits code that runs only if the body ends without a `return`.
    fn lower_body(&self, body: &hir::Block<'a>, results: &[Variable], at_end: impl FnOnce()) {
        let block = self.new_block();
        let inner = Lowerer {
            return_target: Some(ReturnTarget { block, results }),
            ..*self
        };
        inner.lower_block(body);
        at_end();
        self.builder().fall_into(block);
    }
}
