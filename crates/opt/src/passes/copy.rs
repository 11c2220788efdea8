//! Copies the reachable code of one function into another: to inline it, or to leave behind the
//! entries of its tables that nothing uses any more.

use ferrosol_ir::{
    Block, Cfg, Edge, Function, Inst, InstData, Origin, Site, SiteData, Terminator, Value, Values,
};
use oxc_index::{IndexVec, index_vec};

use crate::analysis::Replacements;
use crate::body::{Body, Context};

pub(crate) struct Copied {
    /// The reachable blocks of the source in reverse postorder, each with its copy.
    pub blocks: Vec<(Block, Block)>,
    pub values: IndexVec<Value, Option<Value>>,
}

/// Appends the code of `source` to `entry`, with `arguments` for its parameters. `place` maps origins.
fn copy(
    target: &mut Function,
    source: &Function,
    entry: Block,
    arguments: &[Value],
    place: impl Fn(Origin) -> Origin,
) -> Copied {
    let mut values = index_vec![None; source.values.len()];
    let mut block_map = index_vec![entry; source.blocks.len()];
    let order = if source.blocks.len() == 1 {
        vec![Block::ENTRY]
    } else {
        Cfg::new(source).order
    };
    for (&parameter, &argument) in source.parameters().iter().zip(arguments) {
        values[parameter] = Some(argument);
    }
    for &block in &order[1..] {
        block_map[block] = target.add_block(source.blocks[block].params.len());
        for (&old, &new) in source.blocks[block]
            .params
            .iter()
            .zip(&target.blocks[block_map[block]].params)
        {
            values[old] = Some(new);
        }
    }
    let map = |target: &mut Function, values: &mut IndexVec<Value, Option<Value>>, value: Value| {
        *values[value].get_or_insert_with(|| {
            target.constant(
                *source
                    .as_constant(value)
                    .expect("a definition comes before its uses"),
            )
        })
    };
    for &block in &order {
        let data = &source.blocks[block];
        let new_block = block_map[block];
        target.blocks[new_block].insts.reserve(data.insts.len());
        for inst in source.block_insts(block) {
            let args: Values = inst
                .args
                .iter()
                .map(|&arg| map(target, &mut values, arg))
                .collect();
            let new = target.add_inst(inst.op, args, inst.results.len(), place(inst.origin));
            for (old, new) in inst.results.iter().zip(target.insts[new].results.iter()) {
                values[old] = Some(new);
            }
            target.blocks[new_block].insts.push(new);
        }
        let mut terminator = data.terminator.clone();
        terminator.map_uses(|value| map(target, &mut values, value));
        for edge in terminator.edges_mut().iter_mut() {
            edge.target = block_map[edge.target];
        }
        (
            target.blocks[new_block].terminator,
            target.blocks[new_block].origin,
        ) = (terminator, place(data.origin));
    }
    Copied {
        blocks: order
            .into_iter()
            .map(|block| (block, block_map[block]))
            .collect(),
        values,
    }
}

/// Ends `block` with a jump into a copy of `callee`, in place of `call`, which is in no block any more. Gives the
/// empty block to which the copy returns.
pub(crate) fn inline_call(
    caller: &mut Function,
    block: Block,
    call: Inst,
    callee: &Function,
    replacements: &mut Replacements,
) -> (Block, Copied) {
    let InstData {
        args,
        results,
        origin,
        ..
    } = caller.insts[call].clone();
    let entry = caller.add_block(0);
    let exit = caller.add_block(results.len());
    caller.blocks[block].terminator = Terminator::Jump(Edge::new(entry, &[]));
    for (result, &parameter) in results.iter().zip(&caller.blocks[exit].params) {
        replacements.insert(result, parameter);
    }
    (exit, splice(caller, callee, [entry, exit], &args, origin))
}

/// Appends the code of `callee` to `entry`, with each return made a jump to `exit`.
fn splice(
    caller: &mut Function,
    callee: &Function,
    [entry, exit]: [Block; 2],
    arguments: &[Value],
    call: Origin,
) -> Copied {
    let sites = copy_sites(caller, callee, call);
    let place = |origin: Origin| inlined_origin(origin, call, &sites);
    caller.attributes.add_hazards(callee.attributes);
    let copied = copy(caller, callee, entry, arguments, place);
    for &(_, block) in &copied.blocks {
        if let Terminator::Return(results) = &caller.blocks[block].terminator {
            caller.blocks[block].terminator = Terminator::Jump(Edge::new(exit, results));
        }
    }
    copied
}

/// Code that stands for no source text of its own takes that of its call.
fn inlined_origin(origin: Origin, call: Origin, new_sites: &IndexVec<Site, Site>) -> Origin {
    if origin.span.is_none() {
        call
    } else {
        Origin {
            site: new_sites[origin.site],
            ..origin
        }
    }
}

/// Adds the sites of `callee` to `caller`, within `call`, and gives the new id of each. A site whose code has all been
/// removed is left out, or else calls that fold to constants would double the table at each level.
fn copy_sites(caller: &mut Function, callee: &Function, call: Origin) -> IndexVec<Site, Site> {
    let mut is_used: IndexVec<Site, bool> = index_vec![false; callee.sites.len()];
    let of_terminators = callee.blocks.iter().map(|block| block.origin);
    for origin in callee
        .placed_insts()
        .map(|inst| inst.origin)
        .chain(of_terminators)
        .filter(|it| !it.span.is_none())
    {
        let mut site = origin.site;
        while !std::mem::replace(&mut is_used[site], true) {
            site = callee.sites[site].call.site;
        }
    }
    let mut new_ids = index_vec![Site::ROOT; callee.sites.len()];
    // A site comes after the one that it lies within.
    for (id, site) in callee
        .sites
        .iter_enumerated()
        .filter(|&(id, _)| is_used[id])
    {
        let call = if id == Site::ROOT {
            call
        } else {
            inlined_origin(site.call, call, &new_ids)
        };
        new_ids[id] = caller.sites.push(SiteData { call, ..*site });
    }
    new_ids
}

/// Renumbers a function's blocks in reverse postorder, and its values as they are met. Equal code then has equal tables.
pub(crate) fn compact(body: &mut Body, _: &Context) {
    let old = &mut body.function;
    let mut new = Function::new(
        old.name.clone(),
        old.span,
        old.parameters().len(),
        old.result_count,
    );
    (new.attributes, new.frequency, new.sites) = (
        old.attributes,
        old.frequency,
        std::mem::take(&mut old.sites),
    );
    new.counts = old.counts.take();
    let placed = old.blocks.iter().map(|block| block.insts.len()).sum();
    new.insts.reserve(placed);
    new.values.reserve(2 * placed);
    let parameters = Values::from_slice(new.parameters());
    let values = copy(&mut new, old, Block::ENTRY, &parameters, |origin| origin).values;
    for set in [&mut body.heap_pointers, &mut body.small_values] {
        *set = set
            .ones()
            .filter_map(|index| values.raw[index])
            .map(Value::index)
            .collect();
    }
    body.function = new;
}
