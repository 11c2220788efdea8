//! Programs that come from outside or go there: one made of optimized modules, and the checks of one that was read.

use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::{
    CallGraph, Data, FuncId, Function, InstData, Level, MemoryModel, Module, Object, ObjectId, Op,
    Opcode, Program, VerifyError, verify,
};

impl Op {
    pub fn data(self) -> Option<Data> {
        if let Op::DataOffset(data) | Op::DataSize(data) = self {
            Some(data)
        } else {
            None
        }
    }
}

impl Program {
    /// `root` and all that it embeds, with their functions from `module`, numbered as they are met.
    pub fn excerpt<'m>(&self, root: ObjectId, module: impl Fn(ObjectId) -> &'m Module) -> Program {
        let mut objects = IndexSet::from([root]);
        let mut blobs = IndexSet::new();
        let mut symbols = IndexSet::new();
        let mut excerpt = Program::default();
        while let Some(&id) = objects.get_index(excerpt.objects.len()) {
            let entry = excerpt.functions.next_idx();
            let mut blob = |id| blobs.insert_full(id).0.into();
            let mut symbol = |id| symbols.insert_full(id).0.into();
            let mut data = |data| match data {
                Data::Object(id) => Data::Object(objects.insert_full(id).0.into()),
                Data::Blob(id) => Data::Blob(blob(id)),
            };
            for mut function in module(id).functions.clone() {
                // The dispatcher may have taken over what an entry point did first.
                function.attributes.is_entry_point = false;
                function.map_ops(|op| match op {
                    Op::Call(callee) => Op::Call(entry + callee),
                    Op::DataOffset(it) => Op::DataOffset(data(it)),
                    Op::DataSize(it) => Op::DataSize(data(it)),
                    Op::Verbatim(id) if let Data::Blob(id) = data(Data::Blob(id)) => {
                        Op::Verbatim(id)
                    }
                    Op::LoadImmutable(id) => Op::LoadImmutable(symbol(id)),
                    Op::SetImmutable(id) => Op::SetImmutable(symbol(id)),
                    Op::LinkSymbol(id) => Op::LinkSymbol(symbol(id)),
                    op => op,
                });
                excerpt.functions.push(function);
            }
            let pinned = self.objects[id].pinned.iter().copied().map(data).collect();
            excerpt.objects.push(Object {
                entry,
                pinned,
                ..self.objects[id].clone()
            });
        }
        excerpt.blobs = blobs.into_iter().map(|id| self.blobs[id].clone()).collect();
        excerpt.symbols = symbols
            .into_iter()
            .map(|id| self.symbols[id].clone())
            .collect();
        excerpt
    }

    /// The data that `module`, the code of an object, refers to: in the order of first use, and then what is pinned.
    pub fn used_data(&self, id: ObjectId, module: &Module) -> IndexSet<Data> {
        let used = module
            .functions
            .iter()
            .flat_map(Function::placed_insts)
            .filter_map(|inst| inst.op.data());
        let mut used: IndexSet<Data> = used.filter(|&data| data != Data::Object(id)).collect();
        used.sort_by_cached_key(|data| {
            self.objects[id]
                .pinned
                .iter()
                .position(|pinned| pinned == data)
        });
        used
    }

    /// All that an object embeds.
    pub fn embedded(&self, id: ObjectId) -> Vec<Data> {
        let mut all = self.used_data(id, &self.module(id));
        all.extend(
            self.objects[id]
                .pinned
                .iter()
                .filter(|&&data| data != Data::Object(id)),
        );
        all.into_iter().collect()
    }

    /// Gives all the functions of each object a memory model that allows for what any of them does.
    pub fn spread_memory_models(&mut self) {
        let graph = CallGraph::new(&self.functions);
        for object in &self.objects {
            let reached = graph.reachable_from([object.entry]);
            let weakest = reached
                .iter()
                .map(|&id| needed_model(&self.functions[id]))
                .max()
                .unwrap_or_default();
            for id in reached {
                let model = &mut self.functions[id].attributes.memory;
                *model = weakest.max(*model);
            }
        }
    }

    /// Prepares a program that was written by hand. Its addresses may flow in ways that escape analysis does not
    /// follow, so only its own `reclaim` frees memory, and only where no function that it runs `leaks_memory`.
    pub fn keep_to_written_reclaims(&mut self) {
        let graph = CallGraph::new(&self.functions);
        for component in &graph.components {
            let mut callees = component.iter().flat_map(|&id| &graph.callees[id]);
            if callees.any(|&callee| self.functions[callee].attributes.leaks_memory) {
                for &id in component {
                    let Function {
                        blocks,
                        insts,
                        attributes,
                        ..
                    } = &mut self.functions[id];
                    attributes.leaks_memory = true;
                    for block in blocks {
                        block.insts.retain(|&inst| insts[inst].op != Op::Reclaim);
                    }
                }
            }
        }
        for function in &mut self.functions {
            function.attributes.leaks_memory = true;
        }
    }

    /// Checks the functions, and all that they and the objects refer to.
    pub fn verify(&self, has_opcode: impl Fn(Opcode) -> bool) -> Result<(), VerifyError> {
        verify(&self.functions, Level::Semantic)?;
        let exists = |data: Data| match data {
            Data::Object(id) => id < self.objects.len(),
            Data::Blob(id) => id < self.blobs.len(),
        };
        let is_entry = |id: FuncId| self.objects.iter().any(|object| object.entry == id);
        let fault = |inst: &InstData| match inst.op {
            Op::DataOffset(data) | Op::DataSize(data) if !exists(data) => {
                Some("there is no such object or blob")
            }
            Op::Verbatim(id) if !exists(Data::Blob(id)) => Some("there is no such blob"),
            Op::LoadImmutable(id) | Op::SetImmutable(id) | Op::LinkSymbol(id)
                if id >= self.symbols.len() =>
            {
                Some("there is no such symbol")
            }
            Op::Call(callee) if is_entry(callee) => Some("the entry of an object cannot be called"),
            Op::Evm(Opcode::Pc) => Some("the opcode belongs to the back end"),
            Op::Evm(opcode) if !has_opcode(opcode) => Some("this EVM version lacks the opcode"),
            Op::HeapStart(1_000_000..) | Op::Object(1_000_000..) => {
                Some("its number must be below a million")
            }
            _ => None,
        };
        let error = |function: &Function, place: String, message: &str, span| {
            Err(VerifyError {
                function: function.name.to_string(),
                place,
                message: message.to_owned(),
                span,
            })
        };
        for function in &self.functions {
            if let Some((inst, message)) = function
                .placed_insts()
                .find_map(|inst| Some((inst, fault(inst)?)))
            {
                return error(
                    function,
                    format!("`{}`", inst.op),
                    message,
                    inst.origin.span,
                );
            }
        }
        let mut is_finite: IndexVec<ObjectId, bool> = index_vec![false; self.objects.len()];
        let embedded: IndexVec<ObjectId, Vec<Data>> =
            self.objects.indices().map(|id| self.embedded(id)).collect();
        let is_ready = |data: &Data, is_finite: &IndexVec<ObjectId, bool>| {
            exists(*data) && !matches!(*data, Data::Object(inner) if !is_finite[inner])
        };
        while let Some(id) = is_finite
            .indices()
            .rfind(|&id| !is_finite[id] && embedded[id].iter().all(|it| is_ready(it, &is_finite)))
        {
            is_finite[id] = true;
        }
        for (id, object) in self.objects.iter_enumerated() {
            let entry = &self.functions[object.entry];
            let message = match () {
                () if !entry.parameters().is_empty() || entry.result_count > 0 => {
                    "an entry takes and returns nothing"
                }
                () if !is_finite[id] => "it embeds itself, or something that does not exist",
                () if object
                    .heap_base
                    .is_some_and(|base| !(128..1 << 24).contains(&base)) =>
                {
                    "the heap starts from 128 to 2^24"
                }
                () => continue,
            };
            return error(entry, format!("object {}", id.index()), message, entry.span);
        }
        Ok(())
    }
}

fn needed_model(function: &Function) -> MemoryModel {
    if function
        .placed_insts()
        .any(|inst| matches!(inst.op, Op::Evm(Opcode::MSize) | Op::Verbatim(_)))
    {
        return MemoryModel::Measured;
    }
    if function.attributes.unsafe_memory {
        MemoryModel::Exposed
    } else {
        MemoryModel::Bounded
    }
}
