//! The entry points of a contract, read from its ABI in JSON.

mod type_names;

use std::sync::LazyLock;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use ferrosol_target::keccak256;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::type_names::TypeNames;
use self::type_names::{AbiParameter, split_list};

/// Stands for calls that select no function. They test the dispatcher of any contract.
pub(crate) static UNMATCHED: LazyLock<AbiFunction> = LazyLock::new(|| AbiFunction {
    is_payable: true,
    ..AbiFunction::new(EntryKind::Fallback, "fallback", Some(Vec::new()))
});

/// How a call finds its way to an [`AbiFunction`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EntryKind {
    /// It is the creation code.
    Constructor,
    /// The calldata starts with its selector.
    #[default]
    Function,
    /// The calldata fits no other entry point.
    Fallback,
    /// The calldata is empty.
    Receive,
}

/// What is needed to call an entry point of a contract.
#[derive(Clone, Debug, Default)]
pub struct AbiFunction {
    /// Which kind of entry point it is.
    pub kind: EntryKind,
    /// The name and the types, such as `transfer(address,uint256)`. The other kinds of entry point
    /// are called `constructor`, `fallback` and `receive`.
    pub signature: String,
    /// The types of the parameters.
    pub inputs: Vec<DynSolType>,
    /// The types of the results. It is empty if they are not known.
    pub outputs: Vec<DynSolType>,
    /// Whether a call may send Ether.
    pub is_payable: bool,
    /// Whether the function is neither `view` nor `pure`.
    pub changes_state: bool,
    /// Whether the encoding of every parameter is known. If not, `inputs` is empty.
    pub is_callable: bool,
}

/// The callable parts of an ABI.
#[derive(Clone, Debug)]
pub struct Interface {
    /// A contract that declares no constructor has one without parameters.
    pub constructor: AbiFunction,
    /// The functions, in the order of the ABI.
    pub functions: Vec<AbiFunction>,
    /// The `fallback` function, if the contract has one.
    pub fallback: Option<AbiFunction>,
    /// The `receive` function, if the contract has one.
    pub receive: Option<AbiFunction>,
}

/// What is read of an entry. Old compilers and hand-written files leave out much of the rest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AbiJsonEntry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<AbiParameter>,
    #[serde(default)]
    outputs: Vec<AbiParameter>,
    #[serde(default)]
    state_mutability: String,
}

impl Default for Interface {
    fn default() -> Interface {
        Interface {
            constructor: AbiFunction::new(EntryKind::Constructor, "constructor", Some(Vec::new())),
            functions: Vec::new(),
            fallback: None,
            receive: None,
        }
    }
}

impl Interface {
    /// Reads the `abi` output.
    pub fn from_json(abi: &Value) -> serde_json::Result<Interface> {
        Interface::read(abi, &[], &TypeNames::default())
    }

    /// Reads a contract from a Standard JSON answer.
    ///
    /// The ABI of a library leaves out the functions that change state or take a storage pointer,
    /// and does not spell signatures as the selectors do. `evm.methodIdentifiers` has them all.
    pub(crate) fn from_output(
        output: &Value,
        file: &str,
        name: &str,
        names: &TypeNames,
    ) -> serde_json::Result<Interface> {
        let outputs = &output["contracts"][file][name];
        let identifiers = outputs["evm"]["methodIdentifiers"].as_object();
        let signatures: Vec<&String> = identifiers.into_iter().flat_map(|map| map.keys()).collect();
        Interface::read(&outputs["abi"], &signatures, names)
    }

    fn read(abi: &Value, signatures: &[&String], names: &TypeNames) -> serde_json::Result<Self> {
        let entries = Vec::<AbiJsonEntry>::deserialize(abi)?;
        let mut names = names.clone();
        for entry in &entries {
            names.add_parameters(&entry.inputs);
            names.add_parameters(&entry.outputs);
        }

        let mut interface = Interface::default();
        for entry in &entries {
            let read = |kind| entry.to_function(kind, signatures, &names);
            match entry.r#type.as_str() {
                "constructor" => interface.constructor = read(EntryKind::Constructor),
                "function" => interface.functions.push(read(EntryKind::Function)),
                "fallback" => interface.fallback = Some(read(EntryKind::Fallback)),
                "receive" => interface.receive = Some(read(EntryKind::Receive)),
                _ => {}
            }
        }
        for &signature in signatures {
            if !interface
                .functions
                .iter()
                .any(|known| known.signature == *signature)
            {
                interface
                    .functions
                    .push(AbiFunction::from_signature(signature, &names));
            }
        }
        Ok(interface)
    }

    /// Adds the entry points that only `other` has.
    pub(crate) fn merge(&mut self, other: Interface) {
        for function in other.functions {
            let mut known = self.functions.iter();
            if !known.any(|known| known.signature == function.signature) {
                self.functions.push(function);
            }
        }
        self.fallback = self.fallback.take().or(other.fallback);
        self.receive = self.receive.take().or(other.receive);
    }

    /// The constructor, the functions, and then `fallback` and `receive` where they exist.
    pub fn entry_points(&self) -> impl Iterator<Item = &AbiFunction> {
        let constructor = std::iter::once(&self.constructor);
        constructor
            .chain(&self.functions)
            .chain(&self.fallback)
            .chain(&self.receive)
    }
}

impl AbiJsonEntry {
    fn to_function(
        &self,
        kind: EntryKind,
        signatures: &[&String],
        names: &TypeNames,
    ) -> AbiFunction {
        let signature = match kind {
            EntryKind::Function => self.signature(signatures),
            _ => self.r#type.clone(),
        };
        let resolve = |parameters: &[AbiParameter]| -> Option<Vec<DynSolType>> {
            parameters
                .iter()
                .map(|parameter| names.resolve(&parameter.standard_name()))
                .collect()
        };
        AbiFunction {
            outputs: resolve(&self.outputs).unwrap_or_default(),
            is_payable: self.state_mutability == "payable",
            changes_state: !matches!(self.state_mutability.as_str(), "pure" | "view"),
            ..AbiFunction::new(kind, &signature, resolve(&self.inputs))
        }
    }

    /// Takes a library's spelling if that is among the contract's `signatures`.
    fn signature(&self, signatures: &[&String]) -> String {
        let spell = |name_of: fn(&AbiParameter) -> String| {
            let types: Vec<String> = self.inputs.iter().map(name_of).collect();
            format!("{}({})", self.name, types.join(","))
        };
        let in_library = spell(AbiParameter::library_name);
        if signatures.contains(&&in_library) {
            in_library
        } else {
            spell(AbiParameter::standard_name)
        }
    }
}

impl AbiFunction {
    /// An entry point that may change state. `inputs` is `None` if their encoding is not known.
    pub(crate) fn new(kind: EntryKind, signature: &str, inputs: Option<Vec<DynSolType>>) -> Self {
        AbiFunction {
            kind,
            signature: signature.to_owned(),
            is_callable: inputs.is_some(),
            inputs: inputs.unwrap_or_default(),
            changes_state: true,
            ..AbiFunction::default()
        }
    }

    pub(crate) fn from_signature(signature: &str, names: &TypeNames) -> AbiFunction {
        let list = signature
            .split_once('(')
            .and_then(|(_, rest)| rest.strip_suffix(')'));
        let inputs = list.and_then(|list| split_list(list).map(|ty| names.resolve(ty)).collect());
        AbiFunction::new(EntryKind::Function, signature, inputs)
    }

    /// The four bytes that calldata for this function starts with.
    pub fn selector(&self) -> [u8; 4] {
        let hash = keccak256(&self.signature);
        *hash.first_chunk().expect("a hash has 32 bytes")
    }

    /// What comes before the arguments in the data of a call.
    fn prefix(&self) -> Vec<u8> {
        match self.kind {
            EntryKind::Function => self.selector().to_vec(),
            _ => Vec::new(),
        }
    }

    /// The calldata, or for a constructor what follows the code.
    pub(crate) fn encode_call(&self, arguments: Vec<DynSolValue>) -> Vec<u8> {
        [
            self.prefix(),
            DynSolValue::Tuple(arguments).abi_encode_params(),
        ]
        .concat()
    }

    /// The inverse of [`AbiFunction::encode_call`], which also accepts some malformed data.
    pub(crate) fn decode_arguments(&self, data: &[u8]) -> Option<Vec<DynSolValue>> {
        let encoded = data.strip_prefix(&self.prefix()[..])?;
        let tuple = DynSolType::Tuple(self.inputs.clone());
        Some(tuple.abi_decode_params(encoded).ok()?.as_tuple()?.to_vec())
    }

    /// The arguments, if the data is exactly their standard encoding.
    pub(crate) fn decode_exactly(&self, data: &[u8]) -> Option<Vec<DynSolValue>> {
        let arguments = self.decode_arguments(data)?;
        (self.encode_call(arguments.clone()) == data).then_some(arguments)
    }

    /// The number of words that the arguments take, if that is the same in every call.
    pub fn static_words(&self) -> Option<usize> {
        let arguments = DynSolType::Tuple(self.inputs.clone());
        (!arguments.is_dynamic()).then(|| arguments.minimum_words())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn function_with(inputs: Value) -> Vec<AbiFunction> {
        let abi = json!([{
            "type": "function", "name": "f", "stateMutability": "view",
            "inputs": inputs, "outputs": [],
        }]);
        Interface::from_json(&abi).unwrap().functions
    }

    #[test]
    fn structs_are_spelt_out_in_the_signature() {
        let pair = json!([{ "name": "a", "type": "uint8" }, { "name": "b", "type": "function" }]);
        let functions = function_with(json!([{ "type": "tuple[3]", "components": pair }]));
        assert_eq!(functions[0].signature, "f((uint8,function)[3])");
        assert_eq!(functions[0].static_words(), Some(6));
        assert!(!functions[0].changes_state);
    }

    #[test]
    fn an_entry_may_lack_what_a_call_does_not_need() {
        let abi = json!([
            { "type": "event", "name": "Paid" },
            { "type": "function", "name": "add", "inputs": [{ "type": "Set.Data storage" }] },
            { "type": "function", "name": "pay", "constant": false },
        ]);
        let functions = Interface::from_json(&abi).unwrap().functions;
        assert_eq!(functions[0].signature, "add(Set.Data storage)");
        assert_eq!(functions[1].signature, "pay()");
    }

    #[test]
    fn a_function_with_an_unknown_type_is_listed_but_not_callable() {
        let functions = function_with(json!([{ "name": "token", "type": "Token" }]));
        assert_eq!(functions[0].signature, "f(Token)");
        assert!(!functions[0].is_callable);
    }

    #[test]
    fn a_library_names_its_types_in_signatures() {
        let pair = json!({
            "type": "tuple[]", "internalType": "struct L.Pair[]",
            "components": [{ "name": "phase", "type": "L.Phase", "internalType": "enum L.Phase" }],
        });
        let token = json!({ "type": "Token", "internalType": "contract Token" });
        let output = json!({ "contracts": { "L.sol": { "L": {
            "abi": [{ "type": "function", "name": "f", "inputs": [pair, token] }],
            "evm": { "methodIdentifiers": {
                "f(L.Pair[],Token)": "", "g(mapping(uint256 => L.Pair) storage,L.Phase)": "",
            } },
        } } } });
        let interface = Interface::from_output(&output, "L.sol", "L", &TypeNames::default());
        let functions = interface.unwrap().functions;
        let inputs = |index: usize| DynSolType::Tuple(functions[index].inputs.clone()).to_string();
        assert_eq!(functions[0].signature, "f(L.Pair[],Token)");
        assert_eq!(inputs(0), "((uint8,)[],address)");
        assert_eq!(inputs(1), "(uint256,uint8)");
    }
}
