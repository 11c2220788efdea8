//! Prints one function, rebuilding structured control flow from its control-flow graph.
//!
//! The algorithm is that of Norman Ramsey, "Beyond Relooper: Recursive Translation of Unstructured
//! Control Flow to Structured Control Flow" (ICFP 2022). It needs a reducible graph, and prints
//! each reachable block exactly once, in a walk of the dominator tree:
//!
//! - A block with one forward edge into it is printed in place of that edge.
//! - A *merge block* has several. It is printed after a `for` that encloses its immediate
//!   dominator, so each of those edges is a `break`. That `for` never iterates.
//! - A loop header starts a `for`, so each back edge is a `continue`.
//!
//! The paper's target, WebAssembly, can leave several constructs at once. Yul can leave only the
//! innermost loop. So a jump further out stores a number for its target in the variable `exit` and
//! breaks, and the code after each loop on its path tests that variable.
//!
//! In this example, `b1` is a loop header and `b3` is a merge block:
//!
//! ```text
//! b0: jump b1                  for { } 1 { } {             // `continue` reaches b1
//! b1: if c then b2 else b3         for { } 1 { } {         // `break` reaches b3
//! b2: if d then b1 else b3             if iszero(c) { break }
//! b3: return                           if iszero(d) { break }
//!                                      exit := 3           // the back edge from b2
//!                                      break
//!                                  }
//!                                  if eq(exit, 3) { exit := 0 continue }
//!                                  if exit { break }
//!                                  leave
//!                              }
//! ```
//!
//! Each SSA value becomes a variable, and each block argument an assignment. Yul's scopes do not
//! follow dominance, so a value that is used outside its block is declared at the function's top.

use std::fmt::Write;

use ferrosol_ir::{
    Block, Cfg, Dominators, Edge, FuncId, Function, InstData, Module, Op, Terminator, U256, Value,
};
use ferrosol_source::with_stack;
use oxc_index::{IndexVec, index_vec};

use super::ObjectScope;
use super::operations::{instruction_text, literal};

/// How a jump reaches the block that a `for` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    /// The block is a merge block, which follows the `for`.
    Break,
    /// The block is a loop header, which starts the body of the `for`.
    Continue,
}

impl Transfer {
    fn keyword(self) -> &'static str {
        match self {
            Transfer::Break => "break",
            Transfer::Continue => "continue",
        }
    }
}

/// A `for` that encloses the code being printed.
struct EnclosingLoop {
    target: Block,
    transfer: Transfer,
    /// Whether some jump leaves this loop on its path to one further out.
    is_crossed: bool,
}

impl EnclosingLoop {
    /// The value of `exit` that asks for this loop's target. A block can be both a merge block and
    /// a loop header, so it has two numbers. Zero is free, since the entry is no merge block.
    fn exit_number(&self) -> usize {
        2 * self.target.index() + usize::from(self.transfer == Transfer::Continue)
    }
}

/// The assignment of an edge's argument to a parameter of its target.
struct EdgeCopy {
    to: Value,
    from: Value,
}

struct FunctionPrinter<'p> {
    scope: &'p ObjectScope<'p>,
    function: &'p Function,
    /// Whether this is the object's entry point, which is printed as top-level code.
    is_entry: bool,
    cfg: Cfg,
    /// The merge blocks that each block immediately dominates, the last in block order first.
    merge_children: IndexVec<Block, Vec<Block>>,
    /// Whether each value is declared at the top of the function, and only assigned later.
    is_hoisted: IndexVec<Value, bool>,
    /// The enclosing loops, the outermost first.
    loops: Vec<EnclosingLoop>,
    uses_exit: bool,
    body: String,
}

/// Appends a function to `out`, without indentation.
pub(super) fn write_function(scope: &ObjectScope, id: FuncId, out: &mut String) {
    let function = &scope.module.functions[id];
    let cfg = Cfg::new(function);
    let mut printer = FunctionPrinter {
        scope,
        function,
        is_entry: id == Module::ENTRY,
        merge_children: find_merge_children(function, &cfg),
        is_hoisted: find_hoisted_values(function, &cfg),
        cfg,
        loops: Vec::new(),
        uses_exit: false,
        body: String::new(),
    };
    // The body is printed first, because it decides whether `exit` has to be declared.
    printer.print_subtree(Block::ENTRY);

    if printer.is_entry {
        printer.write_body(out);
    } else {
        printer.write_header(id, out);
        printer.write_body(out);
        out.push_str("}\n");
    }
}

fn is_merge_block(cfg: &Cfg, block: Block) -> bool {
    let predecessors = cfg.predecessors(block).iter();
    let forward_edges = predecessors.filter(|&&from| !cfg.is_back_edge(from, block));
    forward_edges.count() > 1
}

fn find_merge_children(function: &Function, cfg: &Cfg) -> IndexVec<Block, Vec<Block>> {
    let dominators = Dominators::new(cfg);
    let mut children = index_vec![Vec::new(); function.blocks.len()];
    for &block in cfg.reverse_postorder.iter().rev() {
        if is_merge_block(cfg, block) {
            children[dominators.immediate_dominator(block)].push(block);
        }
    }
    children
}

/// Finds the block parameters, and the results that are used outside the block that defines them.
/// The parameters of the entry block are the function's own, and need no declaration.
fn find_hoisted_values(function: &Function, cfg: &Cfg) -> IndexVec<Value, bool> {
    let mut defining_block = index_vec![None; function.values.len()];
    let mut is_hoisted = index_vec![false; function.values.len()];
    for &block in &cfg.reverse_postorder {
        for inst in function.block_insts(block) {
            for result in inst.results.iter() {
                defining_block[result] = Some(block);
            }
        }

        let data = &function.blocks[block];
        let operands = function
            .block_insts(block)
            .flat_map(|inst| inst.args.iter().copied());
        for value in operands.chain(data.terminator.uses()) {
            is_hoisted[value] |= defining_block[value].is_some_and(|other| other != block);
        }
        if block != Block::ENTRY {
            for &parameter in data.params.iter() {
                is_hoisted[parameter] = true;
            }
        }
    }
    is_hoisted
}

impl FunctionPrinter<'_> {
    fn write_header(&self, id: FuncId, out: &mut String) {
        let name = self.scope.function_name(id);
        let parameters = self.value_list(self.function.parameters().iter().copied());
        _ = write!(out, "function {name}({parameters})");
        for index in 0..self.function.result_count {
            let separator = if index == 0 { " -> " } else { ", " };
            _ = write!(out, "{separator}r{index}");
        }
        out.push_str(" {\n");
    }

    /// Writes the declarations of the hoisted variables, and then the code.
    fn write_body(&self, out: &mut String) {
        for value in self.function.values.indices() {
            if self.is_hoisted[value] {
                _ = writeln!(out, "let {}", self.value_text(value));
            }
        }
        if self.uses_exit {
            _ = writeln!(out, "let {}", self.exit_variable());
        }
        out.push_str(&self.body);
    }

    /// A literal or the name of a variable. Yul forbids shadowing, and the entry point's variables
    /// are in scope where the functions are defined, so they have a prefix of their own.
    fn value_text(&self, value: Value) -> String {
        if let Some(constant) = self.function.as_constant(value) {
            return literal(constant);
        }
        let prefix = if self.is_entry { 'e' } else { 'v' };
        format!("{prefix}{}", value.index())
    }

    fn exit_variable(&self) -> &'static str {
        if self.is_entry { "entry_exit" } else { "exit" }
    }

    fn value_list(&self, values: impl Iterator<Item = Value>) -> String {
        let texts: Vec<String> = values.map(|value| self.value_text(value)).collect();
        texts.join(", ")
    }

    fn line(&mut self, text: &str) {
        self.body.push_str(text);
        self.body.push('\n');
    }

    /// Prints `block` and all the blocks that it dominates. This is `doTree` in the paper.
    fn print_subtree(&mut self, block: Block) {
        let merges = std::mem::take(&mut self.merge_children[block]);
        if self.cfg.is_loop_header(block) {
            self.open_loop(block, Transfer::Continue);
            self.print_with_merges(block, &merges);
            self.close_loop();
        } else {
            self.print_with_merges(block, &merges);
        }
    }

    /// Prints `block` inside one `for` for each of `merges`. The first of them gets the outermost
    /// `for`, and so is printed last. This is `nodeWithin` in the paper.
    fn print_with_merges(&mut self, block: Block, merges: &[Block]) {
        with_stack(|| match *merges {
            [] => self.print_block(block),
            [outermost, ref inner @ ..] => {
                self.open_loop(outermost, Transfer::Break);
                self.print_with_merges(block, inner);
                self.close_loop();
                self.print_subtree(outermost);
            }
        })
    }

    fn open_loop(&mut self, target: Block, transfer: Transfer) {
        self.line("for { } 1 { } {");
        self.loops.push(EnclosingLoop {
            target,
            transfer,
            is_crossed: false,
        });
    }

    /// Ends the innermost loop. If a jump crosses it, the code that follows either completes that
    /// jump or passes it on to the next loop out.
    fn close_loop(&mut self) {
        self.line("}");
        let closed = self.loops.pop().expect("a loop is open");
        if closed.is_crossed
            && let Some(outer) = self.loops.last()
        {
            let exit = self.exit_variable();
            let number = outer.exit_number();
            let keyword = outer.transfer.keyword();
            _ = writeln!(
                self.body,
                "if eq({exit}, {number}) {{ {exit} := 0 {keyword} }}"
            );
            _ = writeln!(self.body, "if {exit} {{ break }}");
        }
    }

    /// Prints a block. Control never falls out of the printed code, so an `if` needs no `else`, a
    /// `switch` needs no `default`, and a `for` repeats only by `continue`.
    fn print_block(&mut self, block: Block) {
        let function = self.function;
        for inst in function.block_insts(block) {
            if inst.op != Op::Mark {
                self.print_instruction(inst);
            }
        }
        match &function.blocks[block].terminator {
            Terminator::Jump(edge) => self.print_jump(block, edge),
            Terminator::Branch { condition, edges } => {
                self.print_branch(block, *condition, &edges[0], &edges[1]);
            }
            Terminator::Switch {
                value,
                cases,
                edges,
            } => self.print_switch(block, *value, cases, edges),
            Terminator::Return(_) if self.is_entry => self.line("stop()"),
            Terminator::Return(values) => {
                for (index, &value) in values.iter().enumerate() {
                    self.line(&format!("r{index} := {}", self.value_text(value)));
                }
                self.line("leave");
            }
            Terminator::Unreachable => {
                // A call just before `unreachable` is one that never returns.
                let last = function.block_insts(block).next_back();
                let has_halted =
                    last.is_some_and(|last| last.op.halts() || matches!(last.op, Op::Call(_)));
                if !has_halted {
                    self.line("invalid()");
                }
            }
        }
    }

    /// Prints an instruction, and declares those of its results that are not hoisted.
    fn print_instruction(&mut self, inst: &InstData) {
        let args: Vec<String> = inst.args.iter().map(|&arg| self.value_text(arg)).collect();
        let code = instruction_text(self.scope, inst, &args);
        let results = self.value_list(inst.results.iter());
        let undeclared = self.value_list(
            inst.results
                .iter()
                .filter(|&result| !self.is_hoisted[result]),
        );
        let statement = if results.is_empty() {
            code
        } else if undeclared == results {
            format!("let {results} := {code}")
        } else if undeclared.is_empty() {
            format!("{results} := {code}")
        } else {
            format!("let {undeclared}\n{results} := {code}")
        };
        self.line(&statement);
    }

    /// Prints one edge inside an `if`, and the other after it. To keep the nesting shallow, the
    /// condition is negated when only the false edge is short.
    fn print_branch(&mut self, block: Block, condition: Value, if_true: &Edge, if_false: &Edge) {
        let condition = self.value_text(condition);
        let (condition, inside, after) = if !self.is_short(if_true) && self.is_short(if_false) {
            (format!("iszero({condition})"), if_false, if_true)
        } else {
            (condition, if_true, if_false)
        };
        self.line(&format!("if {condition} {{"));
        self.print_jump(block, inside);
        self.line("}");
        self.print_jump(block, after);
    }

    /// Whether an edge leads to a merge block, or to a block that has no successors.
    fn is_short(&self, edge: &Edge) -> bool {
        is_merge_block(&self.cfg, edge.target)
            || self.function.blocks[edge.target]
                .terminator
                .edges()
                .is_empty()
    }

    /// `edges` has an edge for each case, and then the default edge.
    fn print_switch(&mut self, block: Block, value: Value, cases: &[U256], edges: &[Edge]) {
        self.line(&format!("switch {}", self.value_text(value)));
        for (case, edge) in cases.iter().zip(edges) {
            self.line(&format!("case {} {{", literal(case)));
            self.print_jump(block, edge);
            self.line("}");
        }
        self.print_jump(block, &edges[cases.len()]);
    }

    /// Prints what happens along an edge. This is `doBranch` in the paper.
    fn print_jump(&mut self, from: Block, edge: &Edge) {
        self.print_parallel_copy(edge);

        let transfer = if self.cfg.is_back_edge(from, edge.target) {
            Transfer::Continue
        } else {
            Transfer::Break
        };
        let reaches_target = |enclosing: &EnclosingLoop| {
            enclosing.target == edge.target && enclosing.transfer == transfer
        };
        let Some(index) = self.loops.iter().rposition(reaches_target) else {
            // This is the only forward edge into its target.
            return self.print_subtree(edge.target);
        };
        if index + 1 == self.loops.len() {
            return self.line(transfer.keyword());
        }

        for crossed in &mut self.loops[index + 1..] {
            crossed.is_crossed = true;
        }
        self.uses_exit = true;
        let number = self.loops[index].exit_number();
        self.line(&format!("{} := {number}", self.exit_variable()));
        self.line("break");
    }

    /// Assigns an edge's arguments to the parameters of its target, as if all at once. If one of
    /// those parameters is also an argument, all the values pass through temporaries.
    fn print_parallel_copy(&mut self, edge: &Edge) {
        let parameters = &self.function.blocks[edge.target].params;
        let mut copies = Vec::new();
        for (&to, &from) in parameters.iter().zip(edge.args.iter()) {
            if to != from {
                copies.push(EdgeCopy { to, from });
            }
        }

        let is_read = |value: Value| copies.iter().any(|copy| copy.from == value);
        if !copies.iter().any(|copy| is_read(copy.to)) {
            for &EdgeCopy { to, from } in &copies {
                self.line(&format!(
                    "{} := {}",
                    self.value_text(to),
                    self.value_text(from)
                ));
            }
            return;
        }
        self.line("{");
        for &EdgeCopy { to, from } in &copies {
            self.line(&format!(
                "let new_{} := {}",
                self.value_text(to),
                self.value_text(from)
            ));
        }
        for copy in &copies {
            self.line(&format!("{0} := new_{0}", self.value_text(copy.to)));
        }
        self.line("}");
    }
}
