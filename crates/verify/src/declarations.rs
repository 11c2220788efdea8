//! The declarations of a build, read from its syntax trees.

use anyhow::Result;
use ferrosol::Output;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// The id of a node in the syntax trees. Those of built-in names are negative.
pub(crate) type NodeId = i64;

/// A node, with those of its members that are needed. Each kind of node has only some of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Node {
    pub id: NodeId,
    pub name: String,
    /// What a file or a contract declares.
    nodes: Vec<Box<RawValue>>,
    /// A contract and its bases.
    linearized_base_contracts: Vec<NodeId>,
    /// The words of a pragma.
    literals: Vec<String>,
    /// The location of a variable.
    pub storage_location: String,
    /// The type of a variable, as it is written.
    pub type_name: Option<Box<Node>>,
    /// The declaration that the name of a type refers to.
    pub referenced_declaration: Option<NodeId>,
    /// The type that a user-defined value type wraps.
    pub underlying_type: Option<Box<Node>>,
    /// The variants of an enum.
    pub members: Vec<IgnoredAny>,
    pub type_descriptions: TypeDescriptions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TypeDescriptions {
    pub type_string: Option<String>,
}

/// An item of a file, or a member of a contract.
pub(crate) struct Declaration {
    pub node: Node,
    /// The whole node.
    pub json: Box<RawValue>,
    /// The members of a contract.
    members: Vec<NodeId>,
}

/// All declarations outside of functions.
#[derive(Default)]
pub(crate) struct Declarations {
    by_id: FxHashMap<NodeId, Declaration>,
    items_by_file: FxHashMap<String, Vec<NodeId>>,
}

impl Declarations {
    /// Reads the output `ast` of each file.
    pub(crate) fn new(output: &Output) -> Result<Declarations> {
        let mut declarations = Declarations::default();
        for (file, source) in &output.sources {
            if let Some(ast) = &source.ast {
                let items = declarations.add_children(&mut serde_json::from_str(ast)?)?;
                declarations.items_by_file.insert(file.clone(), items);
            }
        }
        Ok(declarations)
    }

    fn add_children(&mut self, parent: &mut Node) -> Result<Vec<NodeId>> {
        let mut ids = Vec::new();
        for json in parent.nodes.drain(..) {
            let mut node: Node = serde_json::from_str(json.get())?;
            let members = self.add_children(&mut node)?;
            ids.push(node.id);
            let declaration = Declaration {
                node,
                json,
                members,
            };
            self.by_id.insert(declaration.node.id, declaration);
        }
        Ok(ids)
    }

    pub(crate) fn get(&self, id: NodeId) -> Option<&Declaration> {
        self.by_id.get(&id)
    }

    /// The contract that a file defines under this name.
    pub(crate) fn contract(&self, file: &str, name: &str) -> Option<NodeId> {
        let mut items = self.items_by_file.get(file)?.iter().copied();
        items.find(|id| self.by_id[id].is_contract() && self.by_id[id].node.name == name)
    }

    /// What code may call without naming it. In ordinary Solidity that is nothing. The next
    /// language picks impls and operators by type, so there it is all that is outside of contracts.
    pub(crate) fn called_implicitly(&self) -> Vec<&Declaration> {
        let ids = self.items_by_file.values().flatten();
        let mut items = Vec::from_iter(ids.map(|id| &self.by_id[id]));
        let is_extended = items.iter().any(|item| item.node.extends_language());
        items.retain(|item| is_extended && !item.is_contract());
        items
    }

    /// A contract and its bases.
    pub(crate) fn bases(&self, contract: NodeId) -> impl Iterator<Item = &Declaration> {
        let contract = self.get(contract).into_iter();
        let ids = contract.flat_map(|contract| &contract.node.linearized_base_contracts);
        ids.filter_map(|&id| self.get(id))
    }

    /// The members of a contract, with those that it inherits.
    pub(crate) fn members(&self, contract: NodeId) -> impl Iterator<Item = &Node> {
        let ids = self.bases(contract).flat_map(|base| &base.members);
        ids.map(|id| &self.by_id[id].node)
    }
}

impl Declaration {
    /// Whether it is a contract, an interface or a library.
    pub(crate) fn is_contract(&self) -> bool {
        !self.node.linearized_base_contracts.is_empty()
    }
}

impl Node {
    /// Whether it is a pragma that turns on more than ordinary Solidity.
    fn extends_language(&self) -> bool {
        let [kind, feature, ..] = &self.literals[..] else {
            return false;
        };
        kind == "experimental" && feature != "ABIEncoderV2" && feature != "SMTChecker"
    }

    /// Whether it is a `code` variable, whose data the constructor appends to the runtime code.
    pub(crate) fn is_in_code(&self) -> bool {
        self.storage_location == "code"
    }
}
