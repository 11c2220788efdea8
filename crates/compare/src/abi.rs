//! The functions of a contract, read from its ABI in JSON.

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::Param;
use ferrosol_target::keccak256;
use serde::Deserialize;
use serde_json::Value;

/// What is needed to call a function or a constructor.
#[derive(Clone, Debug, Default)]
pub struct AbiFunction {
    /// The name and the types, such as `transfer(address,uint256)`.
    pub signature: String,
    /// The types of the parameters.
    pub inputs: Vec<DynSolType>,
    /// Whether a call may send Ether.
    pub is_payable: bool,
    /// Whether the function is neither `view` nor `pure`.
    pub changes_state: bool,
}

/// The callable parts of an ABI.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// A contract that declares no constructor has one without parameters.
    pub constructor: AbiFunction,
    /// The functions, in the order of the ABI.
    pub functions: Vec<AbiFunction>,
}

/// What is read of an entry. Old compilers and hand-written files leave out much of the rest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AbiJsonEntry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<Value>,
    #[serde(default)]
    state_mutability: String,
}

impl Interface {
    /// Reads the `abi` output. A function is left out if a type of its parameters has no standard
    /// encoding, such as a contract type in the ABI of a library.
    pub fn from_json(abi: &Value) -> serde_json::Result<Interface> {
        let mut interface = Interface::default();
        for entry in Vec::<AbiJsonEntry>::deserialize(abi)? {
            let Some(function) = AbiFunction::from_entry(&entry) else {
                continue;
            };
            match entry.r#type.as_str() {
                "constructor" => interface.constructor = function,
                "function" => interface.functions.push(function),
                _ => {}
            }
        }
        Ok(interface)
    }
}

impl AbiFunction {
    fn from_entry(entry: &AbiJsonEntry) -> Option<AbiFunction> {
        let mut inputs = Vec::new();
        let mut spellings = Vec::new();
        for input in &entry.inputs {
            let parameter = Param::deserialize(input).ok()?;
            inputs.push(parameter.resolve().ok()?);
            spellings.push(parameter.selector_type().into_owned());
        }
        Some(AbiFunction {
            signature: format!("{}({})", entry.name, spellings.join(",")),
            inputs,
            is_payable: entry.state_mutability == "payable",
            changes_state: !matches!(entry.state_mutability.as_str(), "pure" | "view"),
        })
    }

    /// The four bytes that calldata for this function starts with.
    pub fn selector(&self) -> [u8; 4] {
        let hash = keccak256(&self.signature);
        *hash.first_chunk().expect("a hash has 32 bytes")
    }

    /// The number of words that the arguments take, if that is the same in every call.
    pub(crate) fn static_words(&self) -> Option<usize> {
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
        assert_eq!(functions.len(), 1);
        assert_eq!(functions[0].signature, "pay()");
    }

    #[test]
    fn a_library_function_is_kept_only_if_its_arguments_can_be_encoded() {
        let with_enum = function_with(json!([{ "name": "phase", "type": "Sale.Phase" }]));
        assert_eq!(with_enum[0].signature, "f(Sale.Phase)");
        assert_eq!(with_enum[0].inputs, [DynSolType::Uint(8)]);
        assert!(function_with(json!([{ "name": "token", "type": "Token" }])).is_empty());
    }
}
