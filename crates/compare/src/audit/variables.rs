//! Reads a state variable such as `config.limit` or `Base.list.length`, by the AST and the storage layout.

use ferrosol_target::U256;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Frame;
use super::arguments::split_name;

/// By the id of each state variable: the name of its contract, and its own.
pub(super) struct Declarations(FxHashMap<u64, (String, String)>);

impl Declarations {
    pub(super) fn new(output: &Value) -> Declarations {
        let mut variables = FxHashMap::default();
        let files = output["sources"].as_object().into_iter().flatten();
        for contract in files.flat_map(|(_, source)| elements(&source["ast"]["nodes"])) {
            for member in elements(&contract["nodes"])
                .filter(|member| member["nodeType"] == "VariableDeclaration")
            {
                let name = |node: &Value| node["name"].as_str().unwrap_or_default().to_owned();
                variables.extend(
                    member["id"]
                        .as_u64()
                        .map(|id| (id, (name(contract), name(member)))),
                );
            }
        }
        Declarations(variables)
    }

    /// The rest of a path that starts with this variable, perhaps after the name of its contract.
    fn rest_after<'p>(&self, id: u64, path: &'p str) -> Option<&'p str> {
        let (contract, variable) = self.0.get(&id)?;
        let unqualified = path
            .strip_prefix(contract)
            .and_then(|rest| rest.strip_prefix('.'));
        unqualified
            .into_iter()
            .chain([path])
            .map(split_name)
            .find(|split| split.0 == variable)
            .map(|split| split.1)
    }

    /// Whether the path is the length of a variable that is kept in the code.
    pub(super) fn is_length_of_code_data(&self, outputs: &Value, path: &str) -> bool {
        let is_stored =
            |id: u64| elements(&outputs["storageLayout"]["storage"]).any(|it| it["astId"] == id);
        self.0
            .keys()
            .any(|&id| self.rest_after(id, path) == Some(".length") && !is_stored(id))
    }

    pub(super) fn immutable(&self, outputs: &Value, frame: &Frame, path: &str) -> Option<U256> {
        let references = outputs["evm"]["deployedBytecode"]["immutableReferences"].as_object()?;
        let is_named = |id: &str| {
            id.parse()
                .is_ok_and(|id| self.rest_after(id, path) == Some(""))
        };
        let (_, places) = references.iter().find(|(id, _)| is_named(id))?;
        let start = places[0]["start"].as_u64()? as usize;
        Some(U256::from_be_slice(frame.code.get(start..start + 32)?))
    }

    /// The largest value that the frame has read of a variable in storage.
    pub(super) fn stored(&self, outputs: &Value, frame: &Frame, path: &str) -> Option<U256> {
        let layout = &outputs["storageLayout"];
        elements(&layout["storage"]).find_map(|variable| {
            let rest = self.rest_after(variable["astId"].as_u64()?, path)?;
            read(&layout["types"], variable, U256::ZERO, rest, frame)
        })
    }
}

fn read(types: &Value, variable: &Value, base: U256, path: &str, frame: &Frame) -> Option<U256> {
    let ty = &types[variable["type"].as_str()?];
    let slot = base + variable["slot"].as_str()?.parse::<U256>().ok()?;
    if let Some(members) = ty["members"].as_array() {
        let (name, rest) = split_name(path.strip_prefix('.')?);
        return read(
            types,
            members.iter().find(|member| member["label"] == name)?,
            slot,
            rest,
            frame,
        );
    }
    let words = frame
        .slots
        .iter()
        .filter(|read| read.0 == slot)
        .map(|read| read.1);
    let largest = match (ty["encoding"].as_str()?, path) {
        ("dynamic_array", ".length") => words.max(),
        ("bytes", ".length") => words
            .map(|word| {
                if word.bit(0) {
                    word >> 1
                } else {
                    U256::from(word.byte(0) / 2)
                }
            })
            .max(),
        ("inplace", "") => {
            let shift = 8 * variable["offset"].as_u64()? as usize;
            let unused_bits =
                256_usize.checked_sub(8 * ty["numberOfBytes"].as_str()?.parse::<usize>().ok()?)?;
            words
                .map(|word| word >> shift & U256::MAX >> unused_bits)
                .max()
        }
        _ => return None,
    };
    Some(largest.unwrap_or_default())
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
