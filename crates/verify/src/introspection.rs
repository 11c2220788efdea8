//! Finds a place at which the behaviour of a contract may depend on a trailer.
//!
//! A trailer is never executed, so two contracts that differ only in trailers behave alike, unless
//! they use code as data. A factory that deploys with a salt does: the address depends on the hash
//! of the embedded code, and so on the trailer in it.
//!
//! The search covers the contract, its bases, the contracts that it embeds, and every declaration
//! that any of them names or may call without a name. The module `exposure` says what each node may
//! observe. The search does not ask whose code an expression reads, so it can find a place that is
//! harmless.

use anyhow::Result;
use ferrosol_compare::source_map::SourceRange;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use crate::declarations::{Declaration, Declarations, NodeId};
use crate::exposure::{Exposure, Tree};

/// Enough to parse the deepest syntax tree that the compiler accepts. Only the used part is backed
/// by memory.
const STACK_BYTES: usize = 256 << 20;

/// How the trailers of deployed code differ from those of the build. Each case includes the former.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangedTrailers {
    None,
    /// The one that ends runtime code has other bytes.
    Own,
    /// One within embedded code has other bytes.
    Embedded,
    /// They have another length.
    Resized,
}

/// Finds an expression through which `contract` may observe one of the changed trailers.
pub(crate) fn find_read(
    declarations: &Declarations,
    contract: NodeId,
    changed: ChangedTrailers,
) -> Result<Option<SourceRange>> {
    if changed == ChangedTrailers::None {
        return Ok(None);
    }
    let mut seen = FxHashSet::from_iter([contract]);
    let mut pending = vec![contract];
    while let Some(contract) = pending.pop() {
        let mut search = Search::new(declarations, contract, changed);
        if let Some(range) = stacker::grow(STACK_BYTES, || search.run())? {
            return Ok(Some(range));
        }
        pending.extend(search.embedded.into_iter().filter(|&id| seen.insert(id)));
    }
    Ok(None)
}

/// A search of the code of one contract. Those that it embeds have a memory of their own, and so
/// are searched separately.
struct Search<'d> {
    declarations: &'d Declarations,
    changed: ChangedTrailers,
    seen: FxHashSet<NodeId>,
    pending: Vec<&'d Declaration>,
    /// The contracts whose code it embeds.
    embedded: Vec<NodeId>,
}

impl<'d> Search<'d> {
    fn new(declarations: &'d Declarations, contract: NodeId, changed: ChangedTrailers) -> Self {
        let mut search = Search {
            declarations,
            changed,
            seen: FxHashSet::default(),
            pending: Vec::new(),
            embedded: Vec::new(),
        };
        // The contract's own code comes last, and so is searched first.
        let implicit = declarations.called_implicitly().into_iter();
        for declaration in implicit.chain(declarations.bases(contract)) {
            search.add(declaration);
        }
        search
    }

    fn run(&mut self) -> Result<Option<SourceRange>> {
        let mut memory_access = None;
        while let Some(declaration) = self.pending.pop() {
            let mut parser = serde_json::Deserializer::from_str(declaration.json.get());
            parser.disable_recursion_limit();
            let root = Value::deserialize(&mut parser)?;
            let tree = Tree::new(&root);
            for &node in &tree.nodes {
                self.add_references(node);
                let least_change = match tree.exposure(node) {
                    Exposure::Nothing => continue,
                    Exposure::Memory => {
                        memory_access = memory_access.or(Some(range_of(node)?));
                        continue;
                    }
                    Exposure::Size => ChangedTrailers::Resized,
                    Exposure::EmbeddedCode => ChangedTrailers::Embedded,
                    Exposure::Anything => ChangedTrailers::Own,
                };
                if self.changed >= least_change {
                    return range_of(node).map(Some);
                }
            }
        }
        // `new` leaves the code of the created contract in memory.
        if self.changed >= ChangedTrailers::Embedded && !self.embedded.is_empty() {
            return Ok(memory_access);
        }
        Ok(None)
    }

    fn add_references(&mut self, node: &Value) {
        self.embedded.extend(embedded_contract(node));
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

    fn add(&mut self, declaration: &'d Declaration) {
        if self.seen.insert(declaration.node.id) {
            self.pending.push(declaration);
        }
    }
}

/// The contract `C` of `new C`, `type(C).creationCode` or `type(C).runtimeCode`.
fn embedded_contract(node: &Value) -> Option<NodeId> {
    if node["nodeType"] == "NewExpression" {
        return node["typeName"]["referencedDeclaration"].as_i64();
    }
    if !matches!(node["memberName"].as_str()?, "creationCode" | "runtimeCode") {
        return None;
    }
    // The identifier of the type ends with `$` and the id of the contract.
    let ty = node["expression"]["typeDescriptions"]["typeIdentifier"].as_str()?;
    ty.rsplit('$').next()?.parse().ok()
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
