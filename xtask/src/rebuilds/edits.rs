//! The edits that a developer makes between two builds. Most leave the project free of errors.

use fastrand::Rng;
use regex::Regex;
use serde_json::Value;

use super::syntax::{ParsedFile, nodes_within, range_of};

/// Operators that can stand in each other's place.
const OPERATOR_PAIRS: [(&str, &str); 7] = [
    ("+", "-"),
    ("*", "/"),
    ("<", "<="),
    (">", ">="),
    ("==", "!="),
    ("&&", "||"),
    ("&", "|"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EditKind {
    AddComment,
    MoveFunction,
    RenameLocal,
    AddFile,
    RepeatStatement,
    ChangeOperator,
    ChangeConstant,
}

/// The new text of a file, which need not exist yet.
pub(super) struct Edit {
    pub file: String,
    pub text: String,
}

impl EditKind {
    pub(super) const ALL: [EditKind; 7] = [
        EditKind::AddComment,
        EditKind::MoveFunction,
        EditKind::RenameLocal,
        EditKind::AddFile,
        EditKind::RepeatStatement,
        EditKind::ChangeOperator,
        EditKind::ChangeConstant,
    ];

    /// Returns `None` if it finds no place for such an edit.
    pub(super) fn apply(self, file: &ParsedFile, rng: &mut Rng) -> Option<Edit> {
        let text = match self {
            EditKind::AddFile => return Some(add_file(file, rng)),
            EditKind::AddComment => add_comment(file, rng),
            EditKind::MoveFunction => move_function(file, rng),
            EditKind::RenameLocal => rename_local(file, rng),
            EditKind::RepeatStatement => repeat_statement(file, rng),
            EditKind::ChangeOperator => change_operator(file, rng),
            EditKind::ChangeConstant => change_constant(file, rng),
        };
        Some(Edit {
            file: file.name.clone(),
            text: text?,
        })
    }
}

fn add_comment(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let types = ["PragmaDirective", "Block", "Identifier", "YulFunctionCall"];
    let start = range_of(rng.choice(file.nodes(&types))?).start;
    let comment = format!("/* {} */\n", "x".repeat(rng.usize(..300)));
    Some(file.replaced(start..start, &comment))
}

/// Moves a function to the end of its contract, together with the comments before it.
fn move_function(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let contract = rng.choice(file.nodes(&["ContractDefinition"]))?;
    let members = contract["nodes"].as_array()?;
    let (last, others) = members.split_last()?;
    let [previous, function] = rng.choice(others.array_windows())?;
    if function["nodeType"] != "FunctionDefinition" {
        return None;
    }

    let start = end_of_member(file, previous);
    let end = end_of_member(file, function);
    let end_of_all = end_of_member(file, last);
    let swapped = [&file.text[end..end_of_all], &file.text[start..end]].concat();
    Some(file.replaced(start..end_of_all, &swapped))
}

/// The location of a state variable leaves out its semicolon.
fn end_of_member(file: &ParsedFile, member: &Value) -> usize {
    let end = range_of(member).end;
    end + usize::from(file.text[end..].starts_with(';'))
}

fn rename_local(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let body = &rng.choice(file.nodes(&["FunctionDefinition"]))?["body"];
    let name = rng.choice(nodes_within(body, &["VariableDeclaration"]))?["name"].as_str()?;
    if name.is_empty() {
        return None;
    }

    // A name after a dot is that of a member.
    let uses = Regex::new(&format!(r"(^|[^.\w]){}\b", regex::escape(name))).ok()?;
    let replacement = format!("${{1}}renamed{}", rng.u16(..));
    let renamed = uses.replace_all(&file.text[range_of(body)], replacement);
    Some(file.replaced(range_of(body), &renamed))
}

/// The file's name sorts beside that of `neighbour`, so it renumbers the files after that.
fn add_file(neighbour: &ParsedFile, rng: &mut Rng) -> Edit {
    let number = rng.u32(..);
    let text = format!(
        "// SPDX-License-Identifier: MIT
        pragma solidity >=0.8.0;
        import '{}' as Neighbour;
        library Linked{number} {{
            function twice(uint x) external pure returns (uint) {{ return 2 * x; }}
        }}
        contract Added{number} {{ uint public immutable first = Linked{number}.twice({number}); }}",
        neighbour.name
    );
    Edit {
        file: format!("{}.{number}.sol", neighbour.name),
        text,
    }
}

fn repeat_statement(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let block = rng.choice(file.nodes(&["Block"]))?;
    let statement = rng.choice(block["statements"].as_array()?)?;
    if statement["nodeType"] != "ExpressionStatement" && statement["nodeType"] != "EmitStatement" {
        return None;
    }
    let text = &file.text[range_of(statement)];
    Some(file.replaced(range_of(statement), &format!("{text}; {text}")))
}

fn change_operator(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let operation = rng.choice(file.nodes(&["BinaryOperation"]))?;
    let old = operation["operator"].as_str()?;
    let pairs = OPERATOR_PAIRS.into_iter();
    let mut both_ways = pairs.flat_map(|(a, b)| [(a, b), (b, a)]);
    let (_, new) = both_ways.find(|&(from, _)| from == old)?;

    let left = range_of(&operation["leftExpression"]);
    let right = range_of(&operation["rightExpression"]);
    Some(file.replaced(left.end..right.start, &format!(" {new} ")))
}

fn change_constant(file: &ParsedFile, rng: &mut Rng) -> Option<String> {
    let range = range_of(rng.choice(file.nodes(&["Literal", "YulLiteral"]))?);
    let old = &file.text[range.clone()];
    let new = match old.strip_prefix('"') {
        Some(rest) => format!("\"{}{rest}", rng.alphabetic()),
        None => (old.parse::<u64>().ok()? ^ 1).to_string(),
    };
    Some(file.replaced(range, &new))
}
