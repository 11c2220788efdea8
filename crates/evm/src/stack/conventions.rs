//! Chooses each function's calling convention: the order of its results and of its arguments, and
//! whether its return address lies on top of the arguments or beneath them.
//!
//! Every call is direct, so any convention is right as long as the function and its callers agree.
//! The orders are changed in the IR itself, and the place of the address is an attribute. The code
//! of a function thus still depends only on its IR and on the attributes of its callees.
//!
//! # Algorithm
//!
//! A value is *resident* at a call if it is likely to lie on top of the stack already and dies there,
//! so that the call should take it from where it is. The results of the call before are an example.
//! The other arguments are copied, pushed or computed on the spot, which costs the same in any order.
//!
//! 1. A function returns its results in the order in which it computes them, except that the last
//!    one goes deepest. One swap with the return address then leaves the stack as it must be.
//! 2. The arguments that are resident at most calls come first, in the order in which the callers
//!    have them. The others follow in the order of the source.
//! 3. An address beneath the arguments is out of the callee's way, but a caller with resident
//!    arguments needs a swap to get it there. The cost model weighs the two. That swap brings the
//!    deepest argument to the top of the resident ones, so the order allows for it.
//!
//! Recursive functions keep the default convention, with the address on top. Without the optimizer,
//! functions from the source follow [`crate::debug_convention`].
//!
//! # Example
//!
//! ```text
//! fn @decode() -> 2 {     ret          In the order of the source, the return would take
//!   a = calldataload 4    ret a        SWAP1 SWAP2 JUMP. With `ret b, a` it takes SWAP2 JUMP.
//!   b = calldataload 36   ret a b
//!   ret a, b
//! }
//! ```

use ferrosol_ir::tuning::backend::ADDRESS_FIRST_SAVING;
use ferrosol_ir::{
    Block, BlockData, CallGraph, FuncId, Function, InstData, Module, Op, Terminator, Value, Values,
};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{Options, debug_convention};

/// For each new position, the old position of the word that goes there.
type Order = SmallVec<[usize; 8]>;

/// For each function, its new order, if that differs from the old one.
type Orders = IndexVec<FuncId, Option<Order>>;

/// What the calls of one function want. Each call counts with the price of one move there.
#[derive(Clone, Default)]
struct CallerWishes {
    all_calls: f32,
    /// The calls that have a resident argument.
    calls_with_residents: f32,
    parameters: SmallVec<[ParameterWish; 8]>,
}

#[derive(Clone, Copy, Default)]
struct ParameterWish {
    /// The calls at which the argument is resident.
    resident_calls: f32,
    /// The weighted sum, over these calls, of the number of resident arguments above this one.
    total_depth: f32,
}

/// When the values of a function are defined and used. Times count through the blocks in the order
/// of their ids, which is close enough to the order of execution for an estimate.
struct Timeline {
    defined: IndexVec<Value, u32>,
    last_used: IndexVec<Value, u32>,
    use_counts: IndexVec<Value, u32>,
}

/// Gives every function its convention, and makes all calls follow it.
pub(crate) fn choose_conventions(module: &mut Module, graph: &CallGraph, options: &Options) {
    if !options.optimize {
        debug_convention::apply(module, options);
    }
    let is_open = |(id, function): (FuncId, &Function)| {
        (options.optimize || function.span.is_none())
            && id != Module::ENTRY
            && !graph.is_recursive(id)
            && function.can_return()
    };
    let is_open: IndexVec<FuncId, bool> = module.functions.iter_enumerated().map(is_open).collect();

    // Callees come first, since their results are what their callers return and pass on.
    let mut result_orders: Orders = index_vec![None; is_open.len()];
    let mut wishes = index_vec![CallerWishes::default(); is_open.len()];
    for id in graph.bottom_up() {
        let function = &mut module.functions[id];
        rename_results_of_calls(function, &result_orders);
        let has_order_to_choose = is_open[id] && function.result_count > 1;
        // Unoptimized code is not worth a look at every call.
        let has_wishes =
            options.optimize && graph.callees[id].iter().any(|&callee| is_open[callee]);
        if !has_order_to_choose && !has_wishes {
            continue;
        }
        let timeline = Timeline::new(function);
        if has_wishes {
            add_wishes(function, &timeline, options, &mut wishes);
        }
        if has_order_to_choose {
            result_orders[id] = reorder_results(function, &timeline);
        }
    }

    let mut parameter_orders: Orders = index_vec![None; is_open.len()];
    for (id, function) in module.functions.iter_mut_enumerated() {
        if is_open[id] && (1..options.stack_reach).contains(&function.parameters().len()) {
            parameter_orders[id] = reorder_parameters(function, &wishes[id], options);
        }
    }
    for function in &mut module.functions {
        for &inst in function.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &mut function.insts[inst];
            if let Op::Call(callee) = inst.op
                && let Some(order) = &parameter_orders[callee]
            {
                permute(&mut inst.args, order);
            }
        }
    }
}

impl Timeline {
    fn new(function: &Function) -> Timeline {
        let mut timeline = Timeline {
            defined: index_vec![0; function.values.len()],
            last_used: index_vec![0; function.values.len()],
            use_counts: index_vec![0; function.values.len()],
        };
        let mut time = 0;
        for (block, data) in function.blocks.iter_enumerated() {
            timeline.define(data.params.iter().copied(), &mut time);
            for inst in function.block_insts(block) {
                timeline.consume(inst.args.iter().copied(), &mut time);
                timeline.define(inst.results.iter(), &mut time);
            }
            timeline.consume(data.terminator.uses(), &mut time);
        }
        timeline
    }

    fn define(&mut self, values: impl Iterator<Item = Value>, time: &mut u32) {
        for value in values {
            *time += 1;
            self.defined[value] = *time;
        }
    }

    fn consume(&mut self, values: impl Iterator<Item = Value>, time: &mut u32) {
        for value in values {
            *time += 1;
            self.last_used[value] = *time;
            self.use_counts[value] += 1;
        }
    }

    /// Whether a value takes a place on the stack, and is not made where it is used.
    fn is_stacked(&self, function: &Function, value: Value) -> bool {
        let is_made_on_the_spot = |inst: &InstData| {
            let is_deferred = self.use_counts[value] == 1;
            inst.op.effects().writes.is_empty() && (is_deferred || inst.args.is_empty())
        };
        !function.definition(value).is_some_and(is_made_on_the_spot)
    }
}

/// Records what the calls that `function` makes would want. It follows an ideal stack, which has
/// the live values in the order of their definitions.
fn add_wishes(
    function: &Function,
    timeline: &Timeline,
    options: &Options,
    wishes: &mut IndexVec<FuncId, CallerWishes>,
) {
    let weight = options.instruction_price(function.frequency);
    let mut stack: Vec<Value> = Vec::new();
    let mut time = 0;
    for (block, data) in function.blocks.iter_enumerated() {
        time += data.params.len() as u32;
        stack.extend(&data.params);
        for inst in function.block_insts(block) {
            time += inst.args.len() as u32;
            // The residents are among the dead values on top, and are found from the topmost.
            let mut residents = Order::new();
            while let Some(dead) = stack.pop_if(|top| timeline.last_used[*top] <= time) {
                residents.extend(inst.args.iter().position(|&arg| arg == dead));
            }
            if let Op::Call(callee) = inst.op {
                wishes[callee].add_call(inst.args.len(), &residents, weight);
            }
            time += inst.results.len() as u32;
            let results = inst.results.iter();
            stack.extend(results.filter(|&result| timeline.is_stacked(function, result)));
        }
        time += data.terminator.uses().count() as u32;
    }
}

impl CallerWishes {
    /// Adds a call whose `residents` are given with the topmost first.
    fn add_call(&mut self, argument_count: usize, residents: &[usize], weight: f32) {
        self.parameters
            .resize(argument_count, ParameterWish::default());
        self.all_calls += weight;
        if !residents.is_empty() {
            self.calls_with_residents += weight;
        }
        for (depth, &index) in residents.iter().enumerate() {
            self.parameters[index].resident_calls += weight;
            self.parameters[index].total_depth += weight * depth as f32;
        }
    }
}

/// Reorders the results in each return of a function, to suit its last one.
fn reorder_results(function: &mut Function, timeline: &Timeline) -> Option<Order> {
    let mut blocks = function.blocks.iter_enumerated().rev();
    let (block, values) = blocks.find_map(|(block, data)| match &data.terminator {
        Terminator::Return(values) => Some((block, values)),
        _ => None,
    })?;

    // A constant is pushed at the return, so it is the last to appear.
    let mut order: Order = (0..values.len()).collect();
    order.sort_by_key(|&index| {
        let value = values[index];
        (function.is_constant(value), timeline.defined[value])
    });
    // A tail call needs the results just as its callee leaves them.
    let sorted = order.iter().map(|&index| values[index]);
    let last_inst = function.block_insts(block).next_back();
    if !last_inst.is_some_and(|call| call.results.iter().eq(sorted)) {
        order.rotate_right(1);
    }
    if order.is_sorted() {
        return None;
    }

    for data in &mut function.blocks {
        if let Terminator::Return(values) = &mut data.terminator {
            permute(values, &order);
        }
    }
    Some(order)
}

/// Makes the uses of each call's results follow the callee's new order.
fn rename_results_of_calls(function: &mut Function, orders: &Orders) {
    let mut renamed: IndexVec<Value, Value> = IndexVec::new();
    for inst in function.placed_insts() {
        if let Op::Call(callee) = inst.op
            && let Some(order) = &orders[callee]
        {
            if renamed.is_empty() {
                renamed = function.values.indices().collect();
            }
            for (new, &old) in inst.results.iter().zip(order) {
                renamed[inst.results.get(old)] = new;
            }
        }
    }
    if renamed.is_empty() {
        return;
    }
    for block in &mut function.blocks {
        for &inst in &block.insts {
            for arg in &mut function.insts[inst].args {
                *arg = renamed[*arg];
            }
        }
        block.terminator.map_uses(|value| renamed[value]);
    }
}

/// Places the return address and reorders the parameters of a function.
fn reorder_parameters(
    function: &mut Function,
    wishes: &CallerWishes,
    options: &Options,
) -> Option<Order> {
    let is_resident =
        |&index: &usize| wishes.parameters[index].resident_calls > wishes.all_calls / 2.0;
    let (mut order, others): (Order, Order) = (0..wishes.parameters.len()).partition(is_resident);
    let mean_depth = |index: usize| {
        let wish = wishes.parameters[index];
        wish.total_depth / wish.resident_calls
    };
    order.sort_by(|&a, &b| mean_depth(b).total_cmp(&mean_depth(a)));

    let saving =
        moves_saved_by_address_first(function) * options.instruction_price(function.frequency);
    let takes_address_first = saving > wishes.calls_with_residents;
    if takes_address_first && !order.is_empty() {
        order.rotate_left(1);
    }
    order.extend(others);

    function.attributes.takes_address_first = takes_address_first;
    // It is empty if no call has been looked at.
    if order.is_sorted() {
        return None;
    }
    permute(&mut function.blocks[Block::ENTRY].params, &order);
    Some(order)
}

/// Estimates how many moves a function saves in each call if its return address lies deepest.
fn moves_saved_by_address_first(function: &Function) -> f32 {
    // With the address on top, a function that returns its own arguments can leave them in place.
    let is_parameter = |value: &Value| function.parameters().contains(value);
    let computes_no_result = |block: &BlockData| match &block.terminator {
        Terminator::Return(values) => values.iter().all(is_parameter),
        _ => true,
    };
    if function.result_count > 0 && function.blocks.iter().all(computes_no_result) {
        0.0
    } else {
        ADDRESS_FIRST_SAVING
    }
}

fn permute(values: &mut Values, order: &[usize]) {
    *values = order.iter().map(|&index| values[index]).collect();
}
