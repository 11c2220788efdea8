//! Applies the late rewrite rules, which choose the cheapest opcodes for the finished code. Users
//! know the pass as `peephole`.
//!
//! ```text
//! before                     after
//!   is_finite = lt x, -1       is_finite = not x
//!   branch is_finite, a, b     branch is_finite, a, b
//! ```
//!
//! Needs: the function is at the word level. It leaves dead instructions behind.

use ferrosol_ir::{
    Block, Cfg, Function, Inst, Op, Opcode, Origin, Terminator, U256, Value, Values,
};
use oxc_index::IndexVec;

use super::edit::create_inst;
use crate::analysis::{LatticeValue, Replacements, use_counts};
use crate::body::{AnalyzedBody, PassContext};
use crate::rules::{self, MatchContext, RewriteContext, RuleRoot, RuleSet};

/// Rewrites the instructions and the conditions of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    // A rule may make a shift, which nothing would expand any more.
    if !context.settings.evm_version.has(Opcode::Shl) {
        return;
    }
    let function = &mut body.function;
    let order = Cfg::new(function).reverse_postorder;
    let mut rewriter = Rewriter {
        uses: use_counts(function),
        function,
        replacements: Replacements::default(),
        emitted: Vec::new(),
        origin: Origin::NONE,
    };
    for block in order {
        rewriter.visit_block(block);
    }
}

struct Rewriter<'f> {
    function: &'f mut Function,
    /// The number of uses of each value. It only affects which rules apply.
    uses: IndexVec<Value, u32>,
    replacements: Replacements,
    /// The instructions of the rebuilt block so far.
    emitted: Vec<Inst>,
    /// The origin that new instructions get.
    origin: Origin,
}

impl Rewriter<'_> {
    /// Rebuilds a block. All the definitions that it uses have been visited.
    fn visit_block(&mut self, block: Block) {
        for inst in std::mem::take(&mut self.function.blocks[block].insts) {
            self.visit_inst(inst);
        }

        self.origin = self.function.blocks[block].origin;
        let mut terminator = std::mem::take(&mut self.function.blocks[block].terminator);
        terminator.map_uses(|value| self.replacements.resolve(value));
        if let Terminator::Branch { condition, .. } = &mut terminator {
            *condition = self.rewrite_condition(*condition);
        }
        let data = &mut self.function.blocks[block];
        data.terminator = terminator;
        data.insts = std::mem::take(&mut self.emitted);
    }

    fn visit_inst(&mut self, inst: Inst) {
        let data = &mut self.function.insts[inst];
        for arg in &mut data.args {
            *arg = self.replacements.resolve(*arg);
        }
        self.origin = data.origin;

        match data.op {
            Op::Guard(_) | Op::Evm(Opcode::IsZero) => {
                let condition = data.args[0];
                self.function.insts[inst].args[0] = self.rewrite_condition(condition);
            }
            Op::Evm(opcode) if data.args.len() == 2 => {
                let args = [data.args[0], data.args[1]];
                if let Some(value) = self.apply_rule(RuleRoot::Result(opcode), &args) {
                    self.replace(self.function.insts[inst].result(), value);
                    return;
                }
            }
            _ => {}
        }
        self.emitted.push(inst);
    }

    /// Makes all later uses of `old` use `new`.
    fn replace(&mut self, old: Value, new: Value) {
        self.replacements.insert(old, new);
        self.uses.resize(self.function.values.len(), 0);
        let moved_uses = self.uses[old];
        self.uses[new] += moved_uses;
    }

    /// The cheapest value that is zero exactly when `condition` is.
    fn rewrite_condition(&mut self, mut condition: Value) -> Value {
        while let Some(cheaper) = self.apply_rule(RuleRoot::Test, &[condition]) {
            condition = cheaper;
        }
        condition
    }

    fn apply_rule(&mut self, root: RuleRoot, args: &[Value]) -> Option<Value> {
        let (rule, bindings) = rules::find_match(self, RuleSet::Late, root, args)?;
        Some(bindings.instantiate(self, &rule.result))
    }
}

impl MatchContext for Rewriter<'_> {
    fn function(&self) -> &Function {
        self.function
    }

    fn fact(&self, value: Value) -> LatticeValue {
        LatticeValue::of_definition(self.function, value)
    }

    fn has_single_use(&self, value: Value) -> bool {
        self.uses.get(value).is_none_or(|&count| count <= 1)
    }
}

impl RewriteContext for Rewriter<'_> {
    fn constant(&mut self, word: U256) -> Value {
        self.function.constant(word)
    }

    fn operand(&mut self, value: Value) -> Value {
        value
    }

    fn apply(&mut self, opcode: Opcode, args: Values) -> Value {
        if let Some(value) = self.apply_rule(RuleRoot::Result(opcode), &args) {
            return value;
        }
        let inst = create_inst(self.function, opcode, &args, self.origin);
        self.emitted.push(inst);
        self.function.insts[inst].result()
    }
}
