//! Reads a state variable such as `config.limit` or `Base.list.length`, by the AST and the storage
//! layout. A variable in storage has the largest value that the frame has read from its slot.

use ferrosol_target::U256;
use ferrosol_target::word::low_mask;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::arguments::split_name;
use crate::frame::AuditedFrame;

/// The state variables of a compilation, by their id in the AST.
pub(crate) struct StateVariables(FxHashMap<u64, QualifiedName>);

struct QualifiedName {
    contract: String,
    variable: String,
}

impl StateVariables {
    pub(crate) fn new(output: &Value) -> StateVariables {
        let name_of = |node: &Value| node["name"].as_str().unwrap_or_default().to_owned();
        let mut variables = FxHashMap::default();
        let files = output["sources"].as_object().into_iter().flatten();
        for contract in files.flat_map(|(_, source)| elements(&source["ast"]["nodes"])) {
            for member in elements(&contract["nodes"]) {
                if member["nodeType"] == "VariableDeclaration"
                    && let Some(id) = member["id"].as_u64()
                {
                    let name = QualifiedName {
                        contract: name_of(contract),
                        variable: name_of(member),
                    };
                    variables.insert(id, name);
                }
            }
        }
        StateVariables(variables)
    }

    /// The rest of a path that starts with this variable, perhaps after the name of its contract.
    fn path_after<'p>(&self, id: u64, path: &'p str) -> Option<&'p str> {
        let name = self.0.get(&id)?;
        let after_contract = path.strip_prefix(&name.contract);
        let unqualified = after_contract.and_then(|rest| rest.strip_prefix('.'));
        for candidate in unqualified.into_iter().chain([path]) {
            let (first, rest) = split_name(candidate);
            if first == name.variable {
                return Some(rest);
            }
        }
        None
    }

    /// Whether the path is the length of a variable that is kept in the code.
    pub(crate) fn is_length_of_code_data(&self, outputs: &Value, path: &str) -> bool {
        let is_stored = |id: u64| {
            elements(&outputs["storageLayout"]["storage"]).any(|variable| variable["astId"] == id)
        };
        self.0
            .keys()
            .any(|&id| self.path_after(id, path) == Some(".length") && !is_stored(id))
    }

    /// The value of an immutable, from the frame's code.
    pub(crate) fn immutable(
        &self,
        outputs: &Value,
        frame: &AuditedFrame,
        path: &str,
    ) -> Option<U256> {
        let references = outputs["evm"]["deployedBytecode"]["immutableReferences"].as_object()?;
        let is_named = |id: &str| {
            id.parse()
                .is_ok_and(|id| self.path_after(id, path) == Some(""))
        };
        let (_, places) = references.iter().find(|(id, _)| is_named(id))?;
        let start = places[0]["start"].as_u64()? as usize;
        Some(U256::from_be_slice(frame.code.get(start..start + 32)?))
    }

    /// The largest value that the frame has read of a variable in storage.
    pub(crate) fn stored(&self, outputs: &Value, frame: &AuditedFrame, path: &str) -> Option<U256> {
        let layout = &outputs["storageLayout"];
        elements(&layout["storage"]).find_map(|variable| {
            let rest = self.path_after(variable["astId"].as_u64()?, path)?;
            largest_read(&layout["types"], variable, U256::ZERO, rest, frame)
        })
    }
}

/// Follows `path` into a variable or a struct's member, whose slot is counted from `base`.
fn largest_read(
    types: &Value,
    variable: &Value,
    base: U256,
    path: &str,
    frame: &AuditedFrame,
) -> Option<U256> {
    let ty = &types[variable["type"].as_str()?];
    let slot = base + variable["slot"].as_str()?.parse::<U256>().ok()?;
    if let Some(members) = ty["members"].as_array() {
        let (name, rest) = split_name(path.strip_prefix('.')?);
        let member = members.iter().find(|member| member["label"] == name)?;
        return largest_read(types, member, slot, rest, frame);
    }

    let reads = frame.storage_reads.iter().filter(|read| read.slot == slot);
    let words = reads.map(|read| read.word);
    let largest = match (ty["encoding"].as_str()?, path) {
        ("dynamic_array", ".length") => words.max(),
        ("bytes", ".length") => words.map(byte_string_length).max(),
        ("inplace", "") => {
            let shift = 8 * variable["offset"].as_u64()? as usize;
            let size: usize = ty["numberOfBytes"].as_str()?.parse().ok()?;
            if size > 32 {
                return None;
            }
            words.map(|word| (word >> shift) & low_mask(8 * size)).max()
        }
        _ => return None,
    };
    Some(largest.unwrap_or_default())
}

/// The slot of a long byte string holds twice its length plus one. The slot of a short one holds
/// its bytes, and twice its length in the lowest byte.
fn byte_string_length(word: U256) -> U256 {
    if word.bit(0) {
        word >> 1
    } else {
        U256::from(word.byte(0) / 2)
    }
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
