//! Function bodies. Modifiers are expanded in place, each with variables of its own.

mod builtins;
mod calls;
mod copies;
mod expressions;
mod matching;
mod places;
mod statements;

use std::cell::RefCell;
use std::ops::Deref;

use ferrosol_ir::{Block, Inlining, Origin, SiteData, Value, Values, Variable};
use ferrosol_sema::hir::{self, Body, FunctionId, LocalId, TemporaryId};

use ferrosol_source::FileId;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::instances::Context;
use crate::routines::{Code, Coder, Place, Spot};

/// The variables of one run of a body.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    locals: IndexVec<LocalId, Place<'a>>,
    temporaries: RefCell<FxHashMap<TemporaryId, Values>>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(code: Code<'_, 'a>, body: &Body<'a>) -> Frame<'a> {
        let place = |local: &hir::Local<'a>| {
            let declaration =
                local.syntax.name.filter(|_| code.shared.options.follows_source).map(|_| local.syntax.span);
            Place {
                ty: local.ty,
                spot: Spot::Local((0..code.width(local.ty)).map(|_| code.declare(0)).collect(), declaration),
            }
        };
        Frame { locals: body.locals.iter().map(place).collect(), temporaries: RefCell::default() }
    }

    fn variables(&self) -> impl Iterator<Item = Variable> {
        self.locals
            .iter()
            .flat_map(|local| if let Spot::Local(variables, _) = &local.spot { &variables[..] } else { &[] })
            .copied()
    }

    /// Assigns to the first variables.
    pub(crate) fn bind(&self, code: Code<'_, 'a>, mut words: &[Value]) {
        for local in &self.locals {
            let Some(value) = words.split_off(..code.width(local.ty)) else { break };
            code.store(local, local.ty, value);
        }
    }

    pub(crate) fn place(&self, id: LocalId) -> Place<'a> {
        self.locals[id].clone()
    }

    /// Ends the lives of the first `count` variables.
    fn release(&self, code: Code<'_, 'a>, count: usize) {
        self.locals.iter().take(count).for_each(|local| code.release(local));
    }
}

/// All that code needs to know of where it stands. Going into a block or a loop makes a changed copy.
#[derive(Clone, Copy)]
pub(crate) struct Lowerer<'l, 'a> {
    pub code: Code<'l, 'a>,
    pub context: &'l Context,
    pub frame: &'l Frame<'a>,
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
    type Target = Code<'l, 'a>;

    fn deref(&self) -> &Code<'l, 'a> {
        &self.code
    }
}

impl<'l, 'a> Lowerer<'l, 'a> {
    pub(crate) fn new(code: Code<'l, 'a>, context: &'l Context, frame: &'l Frame<'a>) -> Self {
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

    pub(crate) fn checking(self, is_checked: bool) -> Self {
        Lowerer { is_checked, ..self }
    }

    /// A lowerer for other code in the same IR function.
    pub(crate) fn within<'w>(&'w self, frame: &'w Frame<'a>) -> Lowerer<'w, 'a> {
        Lowerer::new(self.code, self.context, frame)
    }

    /// The same, with the coder that the pragma of `file` chooses.
    fn in_file(self, file: FileId) -> Self {
        let coder = Coder::of_file(self.shared, file);
        Lowerer { code: self.code.with_coder(coder), coder, ..self }
    }

    pub(crate) fn function(&self, id: FunctionId, arguments: &[Value]) -> Values {
        let Some(body) = &self.shared.program.bodies[id] else {
            unreachable!("what is deployed has no function without a body")
        };
        self.read_attributes(id);
        let frame = Frame::new(self.code, body);
        frame.bind(self.code, arguments);
        self.run_in_frame(id, &frame)
    }

    /// `@custom:inline always|never` and `@custom:specialize never`.
    fn read_attributes(&self, id: FunctionId) {
        let Some(doc) = self.declarations.functions[id].syntax.doc.filter(|doc| doc.text.contains("@custom:")) else {
            return;
        };
        let attributes = &mut self.builder().function.attributes;
        for tag in ferrosol_syntax::natspec::tags(doc.text) {
            match (tag.name, tag.text.trim()) {
                ("custom:inline", "always") => attributes.inlining = Inlining::Always,
                ("custom:inline", "never") => attributes.inlining = Inlining::Never,
                ("custom:specialize", "never") => attributes.never_specialize = true,
                _ => {}
            }
        }
    }

    /// Runs a function whose parameters are bound, and gives its results.
    pub(crate) fn run_in_frame(&self, id: FunctionId, frame: &Frame<'a>) -> Values {
        let (function, Some(body)) = (&self.declarations.functions[id], &self.shared.program.bodies[id]) else {
            return Values::new();
        };
        let lowerer = self.within(frame);
        let variables: Vec<Variable> = frame
            .variables()
            .take(self.total_width(function.parameters) + self.total_width(function.returns))
            .collect();
        let (parameters, results) = variables.split_at(self.total_width(function.parameters));
        let result_ids = (0..function.returns.len()).map(|index| LocalId::new(function.parameters.len() + index));
        // Nothing can read a result without a name, so it needs its zero value only where the body ends without `return`.
        // Exposed code can see that the value was allocated all the same.
        let is_lazy =
            |id: &LocalId| !self.is_exposed() && body.modifiers.is_empty() && body.locals[*id].syntax.name.is_none();
        result_ids.clone().filter(|id| !is_lazy(id)).for_each(|id| self.delete(&frame.place(id)));
        let run_body = || {
            lowerer.in_file(function.scope.file).until_return(&body.block, results, || {
                result_ids.clone().filter(is_lazy).for_each(|id| self.delete(&frame.place(id)))
            })
        };
        lowerer.with_modifiers(body.modifiers, [parameters, results], &run_body);
        frame.release(self.code, function.parameters.len() + function.returns.len());
        results.iter().map(|&variable| self.get(variable)).collect()
    }

    fn until_return(&self, block: &hir::Block<'a>, results: &[Variable], at_end: impl FnOnce()) {
        let exit = self.new_block();
        Lowerer { exit: Some((exit, results)), ..*self }.block(block);
        at_end();
        self.builder().fall_into(exit);
    }

    fn with_modifiers(
        &self,
        modifiers: &[hir::ModifierCall<'a>],
        [parameters, results]: [&[Variable]; 2],
        run_body: &dyn Fn(),
    ) {
        let [call, inner @ ..] = modifiers else { return run_body() };
        let id = self.context.resolve(self.declarations, call.modifier);
        let Some(body) = &self.shared.program.bodies[id] else {
            unreachable!("what is deployed has no modifier without a body")
        };
        let restarts = !self.shared.options.semantics.placeholders_share_variables;
        let save = |variables: &[Variable]| -> Vec<(Variable, Value)> {
            variables.iter().filter(|_| restarts).map(|&variable| (variable, self.get(variable))).collect()
        };
        let restore =
            |saved: &[(Variable, Value)]| saved.iter().for_each(|&(variable, value)| self.set(variable, value));

        // Where each `_` starts afresh, what an argument assigns to a result is seen only through a `_`.
        let untouched_results = save(results);
        let arguments: Values = call.arguments.iter().flat_map(|argument| self.expr(argument)).collect();
        let at_placeholder = save(&[parameters, results].concat());
        restore(&untouched_results);
        let frame = Frame::new(self.code, body);
        frame.bind(self.code, &arguments);

        let outer = self.builder().origin;
        let site = {
            let sites = &mut self.builder().function.sites;
            let modifier_depth = sites[outer.site].modifier_depth + 1;
            sites.push(SiteData { call: Origin { span: call.span, ..outer }, callee: body.block.span, modifier_depth })
        };
        let file = body.block.span.file;
        // The arguments of the next modifier are evaluated at the `_`, and so with this modifier's coder.
        let placeholder = || {
            restore(&at_placeholder);
            self.in_file(file).with_modifiers(inner, [parameters, results], run_body);
        };
        self.builder().origin.site = site;
        let lowerer = Lowerer { placeholder: Some(&placeholder), ..self.within(&frame).in_file(file) };
        lowerer.until_return(&body.block, &[], || {});
        frame.release(self.code, call.arguments.len());
        self.builder().origin = outer;
    }
}
