//! Says what a node of a syntax tree may observe of the code that it is compiled into.
//!
//! Operators, statements and global functions work only on the values that they are given. A
//! program reaches code through built-in members, call options and assembly. For each of those,
//! and for the kinds of node, this module lists what is known to be harmless. It takes all else to
//! observe anything.
//!
//! Gas is left out, although it costs more to deploy a longer trailer.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::declarations::NodeId;

/// The kinds of node that observe nothing beyond what the nodes within them do.
const PLAIN_NODES: &str = "ArrayTypeName Assignment BinaryOperation Block Break \
    ComptimeExpression Conditional Continue ContractDefinition DoWhileStatement \
    ElementaryTypeName ElementaryTypeNameExpression EmitStatement EnumDefinition EnumValue \
    ErrorDefinition EventDefinition ExpressionStatement ForStatement FunctionCall \
    FunctionDefinition FunctionTypeName GenericInstance Identifier IdentifierPath IfStatement \
    ImplDefinition ImpliedTypeName ImportDirective IndexAccess IndexRangeAccess \
    InheritanceSpecifier LambdaExpression Literal LiteralPattern LocatedTypeName Mapping MatchArm \
    MatchStatement ModifierDefinition ModifierInvocation NamePattern NewExpression \
    OverrideSpecifier ParameterList PlaceholderStatement PragmaDirective Return RevertStatement \
    StorageLayoutSpecifier StructDefinition StructuredDocumentation SuffixedLiteral \
    TraitDefinition TryCatchClause TryStatement TupleExpression TypeParameter UnaryOperation \
    UncheckedBlock UserDefinedTypeName UserDefinedValueTypeDefinition UsingForDirective \
    VariableDeclaration VariableDeclarationStatement VariantPattern WhileStatement \
    WildcardPattern YulAssignment YulBlock YulBreak YulCase YulContinue YulExpressionStatement \
    YulForLoop YulFunctionDefinition YulIdentifier YulIf YulLeave YulLiteral YulSwitch \
    YulTypedName YulVariableDeclaration";

/// The built-in members whose values do not depend on any code.
const PLAIN_MEMBERS: &str = "address balance basefee blobbasefee call chainid coinbase concat \
    data decode delegatecall difficulty encode encodeCall encodePacked encodeWithSelector \
    encodeWithSignature gaslimit gasprice interfaceId length max min name number origin pop \
    prevrandao push selector send sender sig slotnum staticcall timestamp transfer unwrap value \
    wrap";

/// The functions of assembly that use neither code nor memory.
const PLAIN_BUILTINS: &str = "add addmod address and balance basefee blobbasefee blobhash \
    blockhash byte calldataload calldatasize caller callvalue chainid clz coinbase difficulty div \
    eq exp gas gaslimit gasprice gt invalid iszero lt mod mul mulmod not number or origin pop \
    prevrandao returndatasize sar sdiv selfbalance selfdestruct sgt shl shr signextend sload \
    slotnum slt smod sstore stop sub timestamp tload tstore xor";

/// The functions of assembly that use memory, but no code. Those that only write are among them,
/// since a write can make an array longer.
const MEMORY_BUILTINS: &str = "call callcode calldatacopy create create2 delegatecall keccak256 \
    log0 log1 log2 log3 log4 mcopy mload msize mstore mstore8 return returndatacopy revert \
    staticcall";

/// What a node may observe.
pub(crate) enum Exposure {
    Nothing,
    /// What earlier code has left in memory.
    Memory,
    /// The size of some code.
    Size,
    /// The bytes of a contract that is embedded in this one.
    EmbeddedCode,
    Anything,
}

/// The syntax tree of one declaration.
#[derive(Default)]
pub(crate) struct Tree<'t> {
    /// All of its objects, each before those within it.
    pub nodes: Vec<&'t Value>,
    /// The expressions of which it matters only whether they are zero.
    zero_tested: FxHashSet<*const Value>,
    /// Each `account.code` of which only the length is taken, with the node of that length.
    lengths: FxHashMap<*const Value, &'t Value>,
    /// The calls of functions that assembly defines.
    defined_calls: FxHashSet<*const Value>,
    variables: FxHashMap<NodeId, &'t Value>,
}

impl<'t> Tree<'t> {
    pub(crate) fn new(root: &'t Value) -> Tree<'t> {
        let nodes = objects_in(root);
        let mut tree = Tree::default();
        for &node in &nodes {
            tree.zero_tested
                .extend(zero_tested_operand(node).map(ptr::from_ref));
            if node["memberName"] == "length" {
                tree.lengths.insert(&node["expression"], node);
            } else if node["nodeType"] == "VariableDeclaration" {
                tree.variables
                    .extend(node["id"].as_i64().map(|id| (id, node)));
            } else if node["nodeType"] == "YulBlock" {
                tree.add_defined_calls(node);
            }
        }
        tree.nodes = nodes;
        tree.add_values_of_tested_variables();
        tree
    }

    pub(crate) fn exposure(&self, node: &Value) -> Exposure {
        match node["nodeType"].as_str() {
            Some("MemberAccess") => self.of_member(node),
            Some("YulFunctionCall") => self.of_assembly_call(node),
            Some("FunctionCallOptions") => {
                if items(&node["names"]).all(|name| name == "value" || name == "gas") {
                    Exposure::Nothing
                } else {
                    Exposure::EmbeddedCode
                }
            }
            Some("InlineAssembly") => {
                let mut references = items(&node["externalReferences"]);
                if references.all(|reference| self.is_outside_memory(reference)) {
                    Exposure::Nothing
                } else {
                    Exposure::Memory
                }
            }
            // The data of a `code` variable lies behind the trailer.
            _ if node["storageLocation"] == "code" => Exposure::Size,
            Some(kind) if !is_listed(kind, PLAIN_NODES) => Exposure::Anything,
            _ => Exposure::Nothing,
        }
    }

    fn of_member(&self, node: &Value) -> Exposure {
        let owner = node["expression"]["typeDescriptions"]["typeString"].as_str();
        let is_variant = owner.is_some_and(|owner| owner.starts_with("type(enum "));
        if is_variant || node["referencedDeclaration"].is_u64() {
            return Exposure::Nothing;
        }
        let length = self.lengths.get(&ptr::from_ref(node));
        match (node["memberName"].as_str().unwrap_or_default(), length) {
            ("code", Some(length)) => self.of_size(length),
            ("creationCode" | "runtimeCode", _) => Exposure::EmbeddedCode,
            (name, _) if is_listed(name, PLAIN_MEMBERS) => Exposure::Nothing,
            _ => Exposure::Anything,
        }
    }

    fn of_assembly_call(&self, node: &Value) -> Exposure {
        match node["functionName"]["name"].as_str().unwrap_or_default() {
            _ if self.defined_calls.contains(&ptr::from_ref(node)) => Exposure::Nothing,
            "codesize" | "extcodesize" => self.of_size(node),
            name if is_listed(name, PLAIN_BUILTINS) => Exposure::Nothing,
            name if is_listed(name, MEMORY_BUILTINS) => Exposure::Memory,
            _ => Exposure::Anything,
        }
    }

    /// No contract is empty without its trailer, so a test for zero does not depend on that.
    fn of_size(&self, size: &Value) -> Exposure {
        if self.zero_tested.contains(&ptr::from_ref(size)) {
            Exposure::Nothing
        } else {
            Exposure::Size
        }
    }

    /// Whether a name in assembly is that of a variable through which no memory can be reached. A
    /// forged function pointer could pass a number where an address is expected.
    fn is_outside_memory(&self, reference: &Value) -> bool {
        let id = reference["declaration"].as_i64();
        // One that is declared elsewhere is a constant or a state variable.
        let Some(variable) = id.and_then(|id| self.variables.get(&id)) else {
            return true;
        };
        match variable["storageLocation"].as_str() {
            Some("default") => variable["typeName"]["nodeType"] != "FunctionTypeName",
            Some("storage" | "calldata") => true,
            _ => false,
        }
    }

    /// A function of assembly is visible in all of the block that defines it.
    fn add_defined_calls(&mut self, block: &Value) {
        let statements = items(&block["statements"]);
        let definitions = statements.filter(|node| node["nodeType"] == "YulFunctionDefinition");
        let names = Vec::from_iter(definitions.map(|definition| &definition["name"]));
        if names.is_empty() {
            return;
        }
        for node in objects_in(block) {
            if names.contains(&&node["functionName"]["name"]) {
                self.defined_calls.insert(node);
            }
        }
    }

    /// Covers `uint size; assembly { size := extcodesize(a) } return size > 0;`. The variable must
    /// be a local one, and each other use of it must be a test for zero.
    fn add_values_of_tested_variables(&mut self) {
        let mut locals = FxHashSet::default();
        let mut variable_by_range = FxHashMap::default();
        let mut other_uses = FxHashMap::<NodeId, usize>::default();
        for &node in &self.nodes {
            if node["nodeType"] == "VariableDeclarationStatement" {
                locals.extend(items(&node["assignments"]).filter_map(Value::as_i64));
            } else if let Some(id) = node["declaration"].as_i64() {
                variable_by_range.insert(node["src"].as_str(), id);
                *other_uses.entry(id).or_default() += 1;
            } else if let Some(id) = node["referencedDeclaration"].as_i64()
                && !self.zero_tested.contains(&ptr::from_ref(node))
            {
                *other_uses.entry(id).or_default() += 1;
            }
        }
        for &node in &self.nodes {
            if node["nodeType"] == "YulAssignment"
                && let Some(id) = variable_by_range.get(&node["variableNames"][0]["src"].as_str())
                && locals.contains(id)
                && other_uses[id] == 1
                && self.variables.get(id).copied().is_some_and(holds_any_size)
            {
                self.zero_tested.insert(&node["value"]);
            }
        }
    }
}

/// The operand of a node that uses only whether that is zero.
fn zero_tested_operand(node: &Value) -> Option<&Value> {
    let (operation, left, right) = match node["nodeType"].as_str()? {
        "YulIf" => return Some(&node["condition"]),
        "BinaryOperation" => (
            &node["operator"],
            &node["leftExpression"],
            &node["rightExpression"],
        ),
        "YulFunctionCall" => (
            &node["functionName"]["name"],
            &node["arguments"][0],
            &node["arguments"][1],
        ),
        _ => return None,
    };
    match operation.as_str()? {
        "iszero" => Some(left),
        "==" | "!=" | ">" | "<=" | "eq" | "gt" if is_zero(right) => Some(left),
        "==" | "!=" | "<" | ">=" | "eq" | "lt" if is_zero(left) => Some(right),
        _ => None,
    }
}

/// A narrower variable could cut a size down to zero.
fn holds_any_size(variable: &Value) -> bool {
    let ty = variable["typeDescriptions"]["typeString"].as_str();
    matches!(ty, Some("uint32" | "uint64" | "uint128" | "uint256"))
}

fn is_zero(node: &Value) -> bool {
    let is_zero_text = |text: &str| text.trim_start_matches("0x").bytes().all(|c| c == b'0');
    node["kind"] == "number" && node["value"].as_str().is_some_and(is_zero_text)
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn objects_in(root: &Value) -> Vec<&Value> {
    let mut objects = Vec::new();
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(members) => {
                objects.push(value);
                pending.extend(members.values().rev());
            }
            _ => {}
        }
    }
    objects
}
