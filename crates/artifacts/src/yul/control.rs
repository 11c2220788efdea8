//! Structured control flow from a reducible graph (Ramsey, "Beyond Relooper").
//!
//! A block that several edges enter follows a `for` that they `break` out of, and a loop header starts
//! one that they `continue`. Yul leaves only the innermost loop, so a jump further out names its
//! target in the variable `exit`, which is tested after each loop on the way.

use std::fmt::Write;

use ferrosol_ir::{Block, Cfg, Dominators, Edge, FuncId, Function, Module, Op, Terminator, Value};
use ferrosol_source::with_stack;
use oxc_index::{IndexVec, index_vec};

use super::Scope;
use super::operations::{expression, literal};

struct Frame {
    target: Block,
    is_loop: bool,
    /// Whether a jump leaves it for a frame further out.
    is_crossed: bool,
}

struct Printer<'p> {
    scope: &'p Scope<'p>,
    function: &'p Function,
    is_entry: bool,
    cfg: Cfg,
    /// The joins that each block immediately dominates, the latest first.
    joins: IndexVec<Block, Vec<Block>>,
    /// The values that are used outside their block, and are declared at the top.
    is_shared: IndexVec<Value, bool>,
    frames: Vec<Frame>,
    uses_exit: bool,
    out: String,
}

pub(super) fn function(scope: &Scope, id: FuncId, out: &mut String) {
    let function = &scope.module.functions[id];
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut joins = index_vec![Vec::new(); function.blocks.len()];
    let mut home = index_vec![None; function.values.len()];
    let mut is_shared = index_vec![false; function.values.len()];
    for &block in &cfg.reverse_postorder {
        let data = &function.blocks[block];
        if is_join(&cfg, block) {
            joins[dominators.immediate_dominator(block)].insert(0, block);
        }
        for value in function
            .block_insts(block)
            .flat_map(|inst| inst.results.iter())
        {
            home[value] = Some(block);
        }
        let used = function
            .block_insts(block)
            .flat_map(|inst| inst.args.iter().copied())
            .chain(data.terminator.uses());
        for value in used {
            is_shared[value] |= home[value].is_some_and(|home| home != block);
        }
        for &value in data.params.iter().filter(|_| block != Block::ENTRY) {
            is_shared[value] = true;
        }
    }
    let mut printer = Printer {
        scope,
        function,
        is_entry: id == Module::ENTRY,
        cfg,
        joins,
        is_shared,
        frames: Vec::new(),
        uses_exit: false,
        out: String::new(),
    };
    printer.tree(Block::ENTRY);

    if !printer.is_entry {
        let results: Vec<String> = (0..function.result_count)
            .map(|index| format!("r{index}"))
            .collect();
        let arrow = if results.is_empty() { "" } else { " -> " };
        _ = writeln!(
            out,
            "function {}({}){arrow}{} {{",
            scope.function_name(id),
            printer.list(function.parameters().iter().copied()),
            results.join(", ")
        );
    }
    let shared = function
        .values
        .indices()
        .filter(|&value| printer.is_shared[value])
        .map(|value| printer.name(value));
    for name in shared.chain(printer.uses_exit.then(|| printer.exit().to_owned())) {
        _ = writeln!(out, "let {name}");
    }
    out.push_str(&printer.out);
    out.push_str(if printer.is_entry { "" } else { "}\n" });
}

fn is_join(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block)
        .iter()
        .filter(|&&from| !cfg.is_back_edge(from, block))
        .count()
        > 1
}

impl Printer<'_> {
    /// The entry's variables are in scope where the functions are defined, so their names differ.
    fn name(&self, value: Value) -> String {
        self.function.as_constant(value).map_or_else(
            || format!("{}{}", if self.is_entry { 'e' } else { 'v' }, value.index()),
            literal,
        )
    }

    fn exit(&self) -> &'static str {
        if self.is_entry { "entry_exit" } else { "exit" }
    }

    fn list(&self, values: impl Iterator<Item = Value>) -> String {
        values
            .map(|value| self.name(value))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn line(&mut self, text: &str) {
        self.out.push_str(text);
        self.out.push('\n');
    }

    fn tree(&mut self, block: Block) {
        let joins = std::mem::take(&mut self.joins[block]);
        if self.cfg.is_loop_header(block) {
            self.frame(block, true, |it| it.before(block, &joins))
        } else {
            self.before(block, &joins)
        }
    }

    /// The code of `block`, and after it each of `joins`, the first last.
    fn before(&mut self, block: Block, joins: &[Block]) {
        with_stack(|| {
            let [last, earlier @ ..] = joins else {
                return self.block(block);
            };
            self.frame(*last, false, |it| it.before(block, earlier));
            self.tree(*last);
        })
    }

    fn frame(&mut self, target: Block, is_loop: bool, inside: impl FnOnce(&mut Self)) {
        self.line("for { } 1 { } {");
        self.frames.push(Frame {
            target,
            is_loop,
            is_crossed: false,
        });
        inside(self);
        self.line("}");
        if self.frames.pop().is_some_and(|frame| frame.is_crossed)
            && let Some(outer) = self.frames.last()
        {
            let exit = self.exit();
            let id = exit_id(outer);
            let arrive = if outer.is_loop { "continue" } else { "break" };
            self.line(&format!(
                "if eq({exit}, {id}) {{ {exit} := 0 {arrive} }}\nif {exit} {{ break }}"
            ));
        }
    }

    fn block(&mut self, block: Block) {
        let function = self.function;
        for inst in function
            .block_insts(block)
            .filter(|inst| inst.op != Op::Mark)
        {
            let args: Vec<String> = inst.args.iter().map(|&arg| self.name(arg)).collect();
            let code = expression(self.scope, inst, &args);
            let shared = inst
                .results
                .iter()
                .filter(|&result| self.is_shared[result])
                .count();
            let all = self.list(inst.results.iter());
            let own = self.list(
                inst.results
                    .iter()
                    .filter(|&result| !self.is_shared[result]),
            );
            self.line(&match (inst.results.len(), shared) {
                (0, _) => code,
                (_, 0) => format!("let {all} := {code}"),
                (count, _) if count == shared => format!("{all} := {code}"),
                _ => format!("let {own}\n{all} := {code}"),
            });
        }
        match &function.blocks[block].terminator {
            Terminator::Jump(edge) => self.jump(block, edge),
            // Every way ends in a jump of its own, so the second needs no `else`.
            Terminator::Branch { condition, edges } => {
                let is_short = |edge: &Edge| {
                    is_join(&self.cfg, edge.target)
                        || function.blocks[edge.target].terminator.edges().is_empty()
                };
                let first = usize::from(!is_short(&edges[0]) && is_short(&edges[1]));
                self.line(&format!(
                    "if {} {{",
                    [
                        self.name(*condition),
                        format!("iszero({})", self.name(*condition))
                    ][first]
                ));
                self.jump(block, &edges[first]);
                self.line("}");
                self.jump(block, &edges[1 - first]);
            }
            Terminator::Switch {
                value,
                cases,
                edges,
            } => {
                self.line(&format!("switch {}", self.name(*value)));
                for (case, edge) in cases.iter().zip(edges) {
                    self.line(&format!("case {} {{", literal(case)));
                    self.jump(block, edge);
                    self.line("}");
                }
                self.jump(block, &edges[cases.len()]);
            }
            Terminator::Return(_) if self.is_entry => self.line("stop()"),
            Terminator::Return(values) => {
                for (index, &value) in values.iter().enumerate() {
                    self.line(&format!("r{index} := {}", self.name(value)));
                }
                self.line("leave");
            }
            Terminator::Unreachable
                if function
                    .block_insts(block)
                    .next_back()
                    .is_some_and(|last| last.op.halts() || matches!(last.op, Op::Call(_))) => {}
            Terminator::Unreachable => self.line("invalid()"),
        }
    }

    fn jump(&mut self, from: Block, edge: &Edge) {
        let moves: Vec<(Value, Value)> = self.function.blocks[edge.target]
            .params
            .iter()
            .copied()
            .zip(edge.args.iter().copied())
            .filter(|pair| pair.0 != pair.1)
            .collect();
        if moves
            .iter()
            .any(|pair| moves.iter().any(|other| other.1 == pair.0))
        {
            self.line("{");
            for &(to, from) in moves.iter() {
                self.line(&format!("let new_{} := {}", self.name(to), self.name(from)));
            }
            for &(to, _) in moves.iter() {
                self.line(&format!("{0} := new_{0}", self.name(to)));
            }
            self.line("}");
        } else {
            for &(to, from) in moves.iter() {
                self.line(&format!("{} := {}", self.name(to), self.name(from)));
            }
        }
        let is_loop = self.cfg.is_back_edge(from, edge.target);
        match self
            .frames
            .iter()
            .rposition(|frame| frame.target == edge.target && frame.is_loop == is_loop)
        {
            None => self.tree(edge.target),
            Some(index) if index + 1 == self.frames.len() => {
                self.line(if is_loop { "continue" } else { "break" })
            }
            Some(index) => {
                for frame in self.frames[index + 1..].iter_mut() {
                    frame.is_crossed = true;
                }
                self.uses_exit = true;
                self.line(&format!(
                    "{} := {}\nbreak",
                    self.exit(),
                    exit_id(&self.frames[index])
                ));
            }
        }
    }
}

fn exit_id(frame: &Frame) -> usize {
    2 * frame.target.index() + usize::from(frame.is_loop)
}
