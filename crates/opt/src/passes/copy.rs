//! Copies the reachable code of one function into another, for inlining and for compaction.

use ferrosol_ir::{
    Block, Cfg, Edge, Function, Inst, InstData, Origin, Site, SiteData, Terminator, Value, Values,
};
use oxc_index::{IndexVec, index_vec};

use crate::analysis::Replacements;

/// How the blocks and values of a function correspond to those of its copy.
pub(crate) struct CopiedCode {
    /// The reachable blocks of the source in reverse postorder.
    pub blocks: Vec<CopiedBlock>,
    /// The copy of each value that the reachable code has.
    pub values: IndexVec<Value, Option<Value>>,
}

/// A block and its copy.
pub(crate) struct CopiedBlock {
    /// In the source function.
    pub original: Block,
    /// In the target function.
    pub copy: Block,
}

/// Copies the code of `source` into `target`, with `arguments` in place of its parameters. The code
/// of its entry block is appended to `entry`.
pub(super) fn copy_code(
    target: &mut Function,
    source: &Function,
    entry: Block,
    arguments: &[Value],
    map_origin: impl Fn(Origin) -> Origin,
) -> CopiedCode {
    let order = if source.blocks.len() == 1 {
        vec![Block::ENTRY]
    } else {
        Cfg::new(source).reverse_postorder
    };
    let mut copier = CodeCopier {
        target,
        source,
        values: index_vec![None; source.values.len()],
        blocks: index_vec![entry; source.blocks.len()],
    };
    for (&parameter, &argument) in source.parameters().iter().zip(arguments) {
        copier.values[parameter] = Some(argument);
    }
    for &block in &order[1..] {
        copier.declare_block(block);
    }
    // In reverse postorder, a definition is copied before its uses.
    for &block in &order {
        copier.fill_block(block, &map_origin);
    }

    let blocks = order
        .into_iter()
        .map(|original| CopiedBlock {
            original,
            copy: copier.blocks[original],
        })
        .collect();
    CopiedCode {
        blocks,
        values: copier.values,
    }
}

struct CodeCopier<'f> {
    target: &'f mut Function,
    source: &'f Function,
    /// The copy of each value so far.
    values: IndexVec<Value, Option<Value>>,
    /// The copy of each reachable block.
    blocks: IndexVec<Block, Block>,
}

impl CodeCopier<'_> {
    /// Creates the copy of a block, with its parameters but without code.
    fn declare_block(&mut self, block: Block) {
        let parameters = &self.source.blocks[block].params;
        let copy = self.target.add_block(parameters.len());
        self.blocks[block] = copy;
        for (&old, &new) in parameters.iter().zip(&self.target.blocks[copy].params) {
            self.values[old] = Some(new);
        }
    }

    fn fill_block(&mut self, block: Block, map_origin: impl Fn(Origin) -> Origin) {
        let source = self.source;
        let data = &source.blocks[block];
        let copy = self.blocks[block];
        self.target.blocks[copy].insts.reserve(data.insts.len());
        for inst in source.block_insts(block) {
            let args: Values = inst.args.iter().map(|&arg| self.map_value(arg)).collect();
            let new_inst =
                self.target
                    .add_inst(inst.op, args, inst.results.len(), map_origin(inst.origin));
            for (old, new) in inst
                .results
                .iter()
                .zip(self.target.insts[new_inst].results.iter())
            {
                self.values[old] = Some(new);
            }
            self.target.blocks[copy].insts.push(new_inst);
        }

        let mut terminator = data.terminator.clone();
        terminator.map_uses(|value| self.map_value(value));
        for edge in terminator.edges_mut() {
            edge.target = self.blocks[edge.target];
        }
        self.target.blocks[copy].terminator = terminator;
        self.target.blocks[copy].origin = map_origin(data.origin);
    }

    /// The copy of a value. A constant is copied at its first use.
    fn map_value(&mut self, value: Value) -> Value {
        *self.values[value].get_or_insert_with(|| {
            let word = self
                .source
                .as_constant(value)
                .expect("a definition comes before its uses");
            self.target.constant(*word)
        })
    }
}

/// Ends `block` with a jump into a copy of `callee`, in place of `call`, which must have been taken
/// out of its block. Returns the new, empty block to which the copy returns, and the copy.
///
/// The caller has to apply `replacements`, which get the new values of the call's results.
pub(crate) fn inline_call(
    caller: &mut Function,
    block: Block,
    call: Inst,
    callee: &Function,
    replacements: &mut Replacements,
) -> (Block, CopiedCode) {
    let InstData {
        args,
        results,
        origin: call_origin,
        ..
    } = caller.insts[call].clone();
    let entry = caller.add_block(0);
    let exit = caller.add_block(results.len());
    caller.blocks[block].terminator = Terminator::Jump(Edge::new(entry, &[]));
    for (result, &parameter) in results.iter().zip(&caller.blocks[exit].params) {
        replacements.insert(result, parameter);
    }

    let new_sites = copy_sites(caller, callee, call_origin);
    caller.attributes.add_hazards(callee.attributes);
    let copied = copy_code(caller, callee, entry, &args, |origin| {
        inlined_origin(origin, call_origin, &new_sites)
    });

    for block in &copied.blocks {
        let terminator = &mut caller.blocks[block.copy].terminator;
        if let Terminator::Return(results) = terminator {
            *terminator = Terminator::Jump(Edge::new(exit, results));
        }
    }
    (exit, copied)
}

/// The origin of inlined code. Code without source text of its own takes the origin of the call.
fn inlined_origin(origin: Origin, call: Origin, new_sites: &IndexVec<Site, Site>) -> Origin {
    if origin.span.is_none() {
        return call;
    }
    Origin {
        site: new_sites[origin.site],
        ..origin
    }
}

/// Adds the inlining sites of `callee` to `caller`, nested in `call`, and returns the new id of
/// each.
fn copy_sites(caller: &mut Function, callee: &Function, call: Origin) -> IndexVec<Site, Site> {
    let is_used = find_used_sites(callee);
    let mut new_ids = index_vec![Site::ROOT; callee.sites.len()];
    // A site comes after the one that it is nested in.
    for (id, site) in callee.sites.iter_enumerated() {
        // Without this, calls that fold to constants would double the table at each level.
        if !is_used[id] {
            continue;
        }
        let call = if id == Site::ROOT {
            call
        } else {
            inlined_origin(site.call, call, &new_ids)
        };
        new_ids[id] = caller.sites.push(SiteData { call, ..*site });
    }
    new_ids
}

/// Marks the sites that still have code, and those that they are nested in.
fn find_used_sites(function: &Function) -> IndexVec<Site, bool> {
    let mut is_used = index_vec![false; function.sites.len()];
    let inst_origins = function.placed_insts().map(|inst| inst.origin);
    let terminator_origins = function.blocks.iter().map(|block| block.origin);
    for origin in inst_origins.chain(terminator_origins) {
        if origin.span.is_none() {
            continue;
        }
        let mut site = origin.site;
        while !is_used[site] {
            is_used[site] = true;
            site = function.sites[site].call.site;
        }
    }
    is_used
}
