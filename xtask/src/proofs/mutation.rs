//! Finds the places in a syntax tree where a fault can be planted.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use crate::answers::members;

/// Each operator, with the one that a slip would put in its place.
const OPERATOR_SLIPS: [(&str, &str); 18] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("%", "/"),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("&&", "||"),
    ("||", "&&"),
    ("&", "|"),
    ("|", "&"),
    ("<<", ">>"),
    ("+=", "-="),
    ("-=", "+="),
];

/// The endings of the names of two functions that differ in how they round.
const ROUNDINGS: [(&str, &str); 2] = [("Up", "Down"), ("Down", "Up")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MutationKind {
    DeletedCheck,
    ChangedOperator,
    ChangedRounding,
    DroppedStore,
}

/// One edit of one source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mutation {
    pub kind: MutationKind,
    pub file: String,
    pub bytes: Range<usize>,
    pub replacement: String,
}

/// All mutations of a request's sources. `answer` has their syntax trees.
pub(super) fn find_all(request: &Value, answer: &Value) -> Vec<Mutation> {
    let mut storage_variables = BTreeSet::new();
    visit(&answer["sources"], &mut |node| {
        if node["stateVariable"] == true || node["storageLocation"] == "storage" {
            storage_variables.extend(node["id"].as_u64());
        }
    });

    let mut mutations = Vec::new();
    for (file, source) in members(&answer["sources"]) {
        let finder = MutationFinder {
            file,
            text: request["sources"][file]["content"]
                .as_str()
                .unwrap_or_default(),
            storage_variables: &storage_variables,
        };
        visit(source, &mut |node| mutations.extend(finder.mutate(node)));
    }
    mutations
}

fn visit(value: &Value, action: &mut impl FnMut(&Value)) {
    if value["nodeType"].is_string() {
        action(value);
    }
    let items = value.as_array().into_iter().flatten();
    for child in items.chain(members(value).map(|(_, child)| child)) {
        visit(child, action);
    }
}

struct MutationFinder<'a> {
    file: &'a str,
    text: &'a str,
    /// The ids of the state variables and of the references to storage.
    storage_variables: &'a BTreeSet<u64>,
}

impl MutationFinder<'_> {
    fn mutate(&self, node: &Value) -> Option<Mutation> {
        let expression = &node["expression"];
        match node["nodeType"].as_str()? {
            "ExpressionStatement" if expression["expression"]["name"] == "require" => {
                self.edit(MutationKind::DeletedCheck, range_of(expression)?, "true")
            }
            "ExpressionStatement" if self.is_storage(&expression["leftHandSide"]) => {
                self.edit(MutationKind::DroppedStore, range_of(expression)?, "true")
            }
            "IfStatement" if only_reverts(&node["trueBody"]) => {
                let condition = range_of(&node["condition"])?;
                self.edit(MutationKind::DeletedCheck, condition, "false")
            }
            "BinaryOperation" => self.change_operator(node, "leftExpression"),
            "Assignment" => self.change_operator(node, "leftHandSide"),
            "MemberAccess" | "Identifier" => self.change_rounding(range_of(node)?),
            _ => None,
        }
    }

    fn change_operator(&self, node: &Value, left_operand: &str) -> Option<Mutation> {
        let (old, new) = OPERATOR_SLIPS
            .into_iter()
            .find(|(old, _)| node["operator"] == *old)?;
        let left_end = range_of(&node[left_operand])?.end;
        let start = left_end + self.text[left_end..].find(old)?;
        self.edit(MutationKind::ChangedOperator, start..start + old.len(), new)
    }

    fn change_rounding(&self, name: Range<usize>) -> Option<Mutation> {
        let (old, new) = ROUNDINGS
            .into_iter()
            .find(|(old, _)| self.text[name.clone()].ends_with(old))?;
        let ending = name.end - old.len()..name.end;
        self.edit(MutationKind::ChangedRounding, ending, new)
    }

    fn is_storage(&self, place: &Value) -> bool {
        match place["nodeType"].as_str() {
            Some("IndexAccess") => self.is_storage(&place["baseExpression"]),
            Some("MemberAccess") => self.is_storage(&place["expression"]),
            Some("Identifier") => {
                let id = place["referencedDeclaration"].as_u64();
                id.is_some_and(|id| self.storage_variables.contains(&id))
            }
            _ => false,
        }
    }

    fn edit(&self, kind: MutationKind, bytes: Range<usize>, new: &str) -> Option<Mutation> {
        Some(Mutation {
            kind,
            file: self.file.to_owned(),
            bytes,
            replacement: new.to_owned(),
        })
    }
}

fn only_reverts(statement: &Value) -> bool {
    match statement["statements"].as_array().map(Vec::as_slice) {
        Some([only]) => only_reverts(only),
        _ => {
            statement["nodeType"] == "RevertStatement"
                || statement["expression"]["expression"]["name"] == "revert"
        }
    }
}

/// Reads a node's `src`, which is `start:length:file`.
fn range_of(node: &Value) -> Option<Range<usize>> {
    let mut fields = node["src"].as_str()?.split(':');
    let start: usize = fields.next()?.parse().ok()?;
    let length: usize = fields.next()?.parse().ok()?;
    Some(start..start + length)
}

#[test]
fn finds_each_kind_of_mutation() {
    let text = "contract C {
        uint total;
        function halfUp(uint x) internal pure returns (uint y) { y = x; }
        function f(uint x) external { require(x < 9); if (false) revert(); total = halfUp(x); }
    }";
    let request = serde_json::json!({
        "language": "Solidity",
        "sources": { "C.sol": { "content": text } },
        "settings": { "outputSelection": { "*": { "": ["ast"] } } },
    });
    let answer = crate::compile(&request, ferrosol::Options::default()).unwrap();
    let mut edits: Vec<String> = find_all(&request, &answer)
        .into_iter()
        .map(|edit| {
            format!(
                "{:?} {} => {}",
                edit.kind, &text[edit.bytes], edit.replacement
            )
        })
        .collect();
    edits.sort();
    let expected = [
        "ChangedOperator < => <=",
        "ChangedRounding Up => Down",
        "DeletedCheck false => false",
        "DeletedCheck require(x < 9) => true",
        "DroppedStore total = halfUp(x) => true",
    ];
    assert_eq!(edits, expected);
}
