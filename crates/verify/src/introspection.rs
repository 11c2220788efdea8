//! Finds the place at which a contract can read a trailer.
//!
//! A trailer is never executed, so two contracts that differ only in trailers behave alike, unless
//! they use code as data. A factory that deploys with a salt does: the address depends on the hash
//! of the embedded code, and so on the trailer in it.
//!
//! The search covers the contract, its bases, the contracts that it creates, and every declaration
//! that any of them names. It does not ask whose code an expression reads, so it can find a place
//! that is harmless.

use anyhow::Result;
use ferrosol_compare::source_map::SourceRange;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use crate::declarations::{Declaration, Declarations, NodeId};

/// Enough to parse the deepest syntax tree that the compiler accepts. Only the used part is backed
/// by memory.
const STACK_BYTES: usize = 256 << 20;

/// Which trailers of deployed code differ from those of the build. Each case includes the former.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangedTrailers {
    None,
    /// The one that ends runtime code.
    Own,
    /// One within embedded code.
    Embedded,
}

/// Finds an expression through which `contract` can read one of the changed trailers.
pub(crate) fn find_read(
    declarations: &Declarations,
    contract: NodeId,
    changed: ChangedTrailers,
) -> Result<Option<SourceRange>> {
    if changed == ChangedTrailers::None {
        return Ok(None);
    }
    let mut search = Search {
        declarations,
        changed,
        seen: FxHashSet::default(),
        pending: Vec::new(),
    };
    search.add_contract(contract);
    stacker::grow(STACK_BYTES, || search.run())
}

struct Search<'d> {
    declarations: &'d Declarations,
    changed: ChangedTrailers,
    seen: FxHashSet<NodeId>,
    pending: Vec<&'d Declaration>,
}

impl<'d> Search<'d> {
    fn run(&mut self) -> Result<Option<SourceRange>> {
        while let Some(declaration) = self.pending.pop() {
            let mut parser = serde_json::Deserializer::from_str(declaration.json.get());
            parser.disable_recursion_limit();
            let tree = Value::deserialize(&mut parser)?;
            if let Some(node) = self.visit(&tree) {
                return range_of(node).map(Some);
            }
        }
        Ok(None)
    }

    /// Returns the first node of a tree that reads a changed trailer.
    fn visit<'t>(&mut self, node: &'t Value) -> Option<&'t Value> {
        let members = match node {
            Value::Array(items) => return items.iter().find_map(|item| self.visit(item)),
            Value::Object(members) => members,
            _ => return None,
        };
        // `account.code.length` reads no byte of the code.
        if node["memberName"] == "length" && node["expression"]["memberName"] == "code" {
            return self.visit(&node["expression"]["expression"]);
        }
        if reads_deployed_code(node)
            || (self.changed == ChangedTrailers::Embedded && reads_embedded_code(node))
        {
            return Some(node);
        }
        self.add_references(node);
        members.values().find_map(|member| self.visit(member))
    }

    fn add_references(&mut self, node: &Value) {
        if node["nodeType"] == "NewExpression"
            && let Some(contract) = node["typeName"]["referencedDeclaration"].as_i64()
        {
            self.add_contract(contract);
        }
        // A user-defined operator has the key `function`, and a name in assembly `declaration`.
        for key in ["referencedDeclaration", "function", "declaration"] {
            let declaration = node[key].as_i64().and_then(|id| self.declarations.get(id));
            // The name of a contract brings in none of its code.
            if let Some(declaration) = declaration
                && !declaration.is_contract()
            {
                self.add(declaration);
            }
        }
    }

    fn add_contract(&mut self, contract: NodeId) {
        for base in self.declarations.bases(contract) {
            self.add(base);
        }
    }

    fn add(&mut self, declaration: &'d Declaration) {
        if self.seen.insert(declaration.node.id) {
            self.pending.push(declaration);
        }
    }
}

/// Whether a node reads or hashes the code of an account, which may be the contract's own.
fn reads_deployed_code(node: &Value) -> bool {
    let builtin = node["functionName"]["name"].as_str();
    matches!(builtin, Some("codecopy" | "extcodecopy" | "extcodehash"))
        || matches!(builtin_member(node), Some("code" | "codehash"))
}

/// Whether a node does more with embedded code than to deploy it with `CREATE`.
fn reads_embedded_code(node: &Value) -> bool {
    let mut names = node["names"].as_array().into_iter().flatten();
    let has_salt = node["nodeType"] == "FunctionCallOptions" && names.any(|name| name == "salt");
    has_salt || matches!(builtin_member(node), Some("creationCode" | "runtimeCode"))
}

/// The member that a node accesses, unless the sources declare it.
fn builtin_member(node: &Value) -> Option<&str> {
    if node["referencedDeclaration"].is_u64() {
        return None;
    }
    node["memberName"].as_str()
}

/// Reads a node's `src`, which is `start:length:source`.
fn range_of(node: &Value) -> Result<SourceRange> {
    let mut numbers = node["src"].as_str().unwrap_or_default().split(':');
    let mut next = || numbers.next().unwrap_or_default().parse();
    Ok(SourceRange {
        start: next()?,
        length: next()?,
        source: next()?,
    })
}
