//! Function bodies.

mod builtins;
mod calls;
mod copies;
mod expressions;
mod matching;
mod modifiers;
mod places;
mod statements;

use std::cell::RefCell;
use std::ops::Deref;

use ferrosol_ir::{Block, Inlining, Value, Values, Variable};
use ferrosol_sema::hir::{self, Body, FunctionId, LocalId, TemporaryId};

use ferrosol_source::FileId;
use ferrosol_syntax::natspec::{self, Hint, Tag};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::instances::ContractContext;
use crate::routines::{Coder, Lvalue, LvalueKind, TypedEmitter};

/// The variables of one run of a body.
#[derive(Default)]
pub(crate) struct BodyFrame<'a> {
    locals: IndexVec<LocalId, Lvalue<'a>>,
    temporaries: RefCell<FxHashMap<TemporaryId, Values>>,
}

impl<'a> BodyFrame<'a> {
    pub(crate) fn new(code: TypedEmitter<'_, 'a>, body: &Body<'a>) -> BodyFrame<'a> {
        let lvalue = |local: &hir::Local<'a>| {
            let declaration = local
                .syntax
                .name
                .filter(|_| code.shared.options.follows_source)
                .map(|_| local.syntax.span);
            Lvalue {
                ty: local.ty,
                kind: LvalueKind::Local {
                    variables: (0..code.width(local.ty)).map(|_| code.declare(0)).collect(),
                    declaration,
                },
            }
        };
        BodyFrame {
            locals: body.locals.iter().map(lvalue).collect(),
            temporaries: RefCell::default(),
        }
    }

    fn variables(&self) -> impl Iterator<Item = Variable> {
        self.locals
            .iter()
            .flat_map(|local| {
                if let LvalueKind::Local { variables, .. } = &local.kind {
                    &variables[..]
                } else {
                    &[]
                }
            })
            .copied()
    }

    /// Assigns to the first variables.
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

    /// Ends the lives of the first `count` variables.
    fn release(&self, code: TypedEmitter<'_, 'a>, count: usize) {
        for local in self.locals.iter().take(count) {
            code.end_debug_range(local);
        }
    }
}

/// All that code needs to know of where it stands. Going into a block or a loop makes a changed copy.
#[derive(Clone, Copy)]
pub(crate) struct Lowerer<'l, 'a> {
    pub code: TypedEmitter<'l, 'a>,
    pub context: &'l ContractContext,
    pub frame: &'l BodyFrame<'a>,
    /// That of the file of the innermost body around the code, or else the contract's. The value of a constant takes
    /// the coder of the place where it is used.
    pub coder: Coder,
    is_checked: bool,
    /// The targets of `break` and `continue`.
    loop_targets: Option<(Block, Block)>,
    /// Where `return` goes, and the results that it assigns.
    exit: Option<(Block, &'l [Variable])>,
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
            exit: None,
            placeholder: None,
        }
    }

    pub(crate) fn with_checks(self, is_checked: bool) -> Self {
        Lowerer { is_checked, ..self }
    }

    /// A lowerer for other code in the same IR function.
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

    /// The same, with the coder that the pragma of `file` chooses.
    fn in_file(self, file: FileId) -> Self {
        self.using_coder(Coder::of_file(self.shared, file))
    }

    fn body_of_function(&self, id: FunctionId) -> &'l Body<'a> {
        self.code.shared.program.bodies[id]
            .as_ref()
            .expect("what is deployed has no function without a body")
    }

    pub(crate) fn function(&self, id: FunctionId, arguments: &[Value]) -> Values {
        self.read_attributes(id);
        self.note_later_words(id);
        let frame = BodyFrame::new(self.code, self.body_of_function(id));
        frame.bind(self.code, arguments);
        self.run_in_frame(id, &frame)
    }

    fn note_later_words(&self, id: FunctionId) {
        let function = &self.declarations.functions[id];
        let types = function.parameters.iter().chain(function.returns);
        let words = types.flat_map(|&ty| 0..self.width(ty));
        for (bit, index) in (0..u64::BITS).zip(words) {
            self.builder().function.attributes.later_words |= u64::from(index > 0) << bit;
        }
    }

    /// `@custom:inline always|never` and `@custom:specialize never`.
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
                Hint::AlwaysInline => attributes.inlining = Inlining::Always,
                Hint::NeverInline => attributes.inlining = Inlining::Never,
                Hint::NeverSpecialize => attributes.never_specialize = true,
            }
        }
    }

    fn until_return(&self, block: &hir::Block<'a>, results: &[Variable], at_end: impl FnOnce()) {
        let exit = self.new_block();
        Lowerer {
            exit: Some((exit, results)),
            ..*self
        }
        .lower_block(block);
        at_end();
        self.builder().fall_into(exit);
    }
}
