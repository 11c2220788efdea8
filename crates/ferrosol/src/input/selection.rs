//! The list of all outputs, and `settings.outputSelection`, which chooses among them.

use std::collections::BTreeMap;
use std::ops::BitOr;

use serde::{Deserialize, Deserializer};

/// One output of a contract or, for [`Artifact::Ast`], of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    /// The functions, events and errors of the contract, in the ABI's JSON form.
    Abi,
    /// The EVM instructions as text.
    Assembly,
    /// The syntax tree of a file, with solc's annotations.
    Ast,
    /// A part of `evm.bytecode`, the code that deploys the contract.
    Creation(CodePart),
    /// The NatSpec documentation for developers.
    Devdoc,
    /// The sources of the whole compilation, in ethdebug's format.
    EthdebugCompilation,
    /// The types of the whole compilation, in ethdebug's format.
    EthdebugResources,
    /// What the explorer shows. Its shape may change.
    Explanation,
    /// [`Artifact::GasFormulas`] with the cost of each source line.
    GasByLine,
    /// solc's form of gas estimates, which has only constants.
    GasEstimates,
    /// The cost of each entry point, as a [`GasFormulas`](crate::GasFormulas).
    GasFormulas,
    /// The code before optimization, printed as Yul.
    Ir,
    /// solc's tree of the output `ir`. Selecting it is an error.
    IrAst,
    /// The code after optimization, printed as Yul.
    IrOptimized,
    /// solc's tree of the output `irOptimized`. Selecting it is an error.
    IrOptimizedAst,
    /// The EVM instructions as JSON.
    LegacyAssembly,
    /// The runtime code of a Wasm target in LLVM's text form.
    Llvm,
    /// The document that records how to compile the contract again. Its hash ends the runtime code.
    Metadata,
    /// The selector of each external function, by its signature.
    MethodIdentifiers,
    /// A part of `evm.deployedBytecode`, the code that the contract's account holds.
    Runtime(CodePart),
    /// ferrosol's own IR after optimization.
    Ssa,
    /// The slot, the offset and the type of each variable in storage.
    StorageLayout,
    /// The same for the variables in transient storage.
    TransientStorageLayout,
    /// The NatSpec documentation for users.
    Userdoc,
    /// The runtime module of a Wasm target, in hex.
    Wasm,
}

/// One of the outputs that describe a piece of bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodePart {
    /// Debug information for each instruction, in ethdebug's format.
    Ethdebug,
    /// The address and the stack effect of each internal function.
    FunctionDebugData,
    /// solc's Yul sources for generated code. The list is always empty here.
    GeneratedSources,
    /// The offsets at which each immutable is written. Only runtime code has this output.
    ImmutableReferences,
    /// The offsets at which the address of each unlinked library belongs.
    LinkReferences,
    /// The bytes in hex, with placeholders for unlinked libraries.
    Object,
    /// The bytes, disassembled.
    Opcodes,
    /// The source range of each instruction, in solc's compressed form.
    SourceMap,
    /// The offsets of the CBOR trailers, those of embedded contracts too. solc has no such output.
    TrailerReferences,
}

/// Each output with its path in Standard JSON. The order is that in which outputs are written, and
/// an output's index is its bit in a [`Selection`].
const NAMES: [(Artifact, &str); 40] = [
    (Artifact::Abi, "abi"),
    (Artifact::Ast, "ast"),
    (Artifact::Devdoc, "devdoc"),
    (Artifact::EthdebugCompilation, "ethdebug.compilation"),
    (Artifact::EthdebugResources, "ethdebug.resources"),
    (Artifact::Assembly, "evm.assembly"),
    (
        Artifact::Creation(CodePart::Ethdebug),
        "evm.bytecode.ethdebug",
    ),
    (
        Artifact::Creation(CodePart::FunctionDebugData),
        "evm.bytecode.functionDebugData",
    ),
    (
        Artifact::Creation(CodePart::GeneratedSources),
        "evm.bytecode.generatedSources",
    ),
    (
        Artifact::Creation(CodePart::LinkReferences),
        "evm.bytecode.linkReferences",
    ),
    (Artifact::Creation(CodePart::Object), "evm.bytecode.object"),
    (
        Artifact::Creation(CodePart::Opcodes),
        "evm.bytecode.opcodes",
    ),
    (
        Artifact::Creation(CodePart::SourceMap),
        "evm.bytecode.sourceMap",
    ),
    (
        Artifact::Creation(CodePart::TrailerReferences),
        "evm.bytecode.trailerReferences",
    ),
    (
        Artifact::Runtime(CodePart::Ethdebug),
        "evm.deployedBytecode.ethdebug",
    ),
    (
        Artifact::Runtime(CodePart::FunctionDebugData),
        "evm.deployedBytecode.functionDebugData",
    ),
    (
        Artifact::Runtime(CodePart::GeneratedSources),
        "evm.deployedBytecode.generatedSources",
    ),
    (
        Artifact::Runtime(CodePart::ImmutableReferences),
        "evm.deployedBytecode.immutableReferences",
    ),
    (
        Artifact::Runtime(CodePart::LinkReferences),
        "evm.deployedBytecode.linkReferences",
    ),
    (
        Artifact::Runtime(CodePart::Object),
        "evm.deployedBytecode.object",
    ),
    (
        Artifact::Runtime(CodePart::Opcodes),
        "evm.deployedBytecode.opcodes",
    ),
    (
        Artifact::Runtime(CodePart::SourceMap),
        "evm.deployedBytecode.sourceMap",
    ),
    (
        Artifact::Runtime(CodePart::TrailerReferences),
        "evm.deployedBytecode.trailerReferences",
    ),
    (Artifact::GasByLine, "evm.gasByLine"),
    (Artifact::GasEstimates, "evm.gasEstimates"),
    (Artifact::GasFormulas, "evm.gasFormulas"),
    (Artifact::LegacyAssembly, "evm.legacyAssembly"),
    (Artifact::MethodIdentifiers, "evm.methodIdentifiers"),
    (Artifact::Explanation, "explanation"),
    (Artifact::Ir, "ir"),
    (Artifact::IrAst, "irAst"),
    (Artifact::IrOptimized, "irOptimized"),
    (Artifact::IrOptimizedAst, "irOptimizedAst"),
    (Artifact::Llvm, "llvm"),
    (Artifact::Metadata, "metadata"),
    (Artifact::Ssa, "ssa"),
    (Artifact::StorageLayout, "storageLayout"),
    (Artifact::TransientStorageLayout, "transientStorageLayout"),
    (Artifact::Userdoc, "userdoc"),
    (Artifact::Wasm, "wasm"),
];

impl Artifact {
    /// Its dotted path in Standard JSON. It is empty for the immutable references of creation code,
    /// which are no output.
    pub fn name(self) -> &'static str {
        let entry = NAMES.iter().find(|&&(artifact, _)| artifact == self);
        entry.map_or("", |&(_, name)| name)
    }

    /// Whether the contract has to be compiled for it, and not only checked.
    pub(crate) fn needs_code(self) -> bool {
        use Artifact::*;
        matches!(
            self,
            Assembly
                | Creation(_)
                | Explanation
                | GasByLine
                | GasEstimates
                | GasFormulas
                | LegacyAssembly
                | Llvm
                | Runtime(_)
                | Ssa
                | Wasm
        ) || self.is_yul()
    }

    /// Whether it needs more than the final bytes and their maps, which are all that the cache
    /// keeps.
    pub(crate) fn needs_intermediate_results(self) -> bool {
        matches!(
            self,
            Artifact::Assembly | Artifact::Explanation | Artifact::LegacyAssembly | Artifact::Ssa
        ) || self.is_yul()
            || self.is_ethdebug()
    }

    /// Whether it reports what the code costs. For a contract without code, it is `null`.
    pub(crate) fn is_cost_report(self) -> bool {
        use Artifact::*;
        matches!(self, Explanation | GasByLine | GasEstimates | GasFormulas)
    }

    fn is_yul(self) -> bool {
        matches!(
            self,
            Artifact::Ir | Artifact::IrAst | Artifact::IrOptimized | Artifact::IrOptimizedAst
        )
    }

    fn is_ethdebug(self) -> bool {
        use Artifact::*;
        matches!(
            self,
            Creation(CodePart::Ethdebug)
                | Runtime(CodePart::Ethdebug)
                | EthdebugCompilation
                | EthdebugResources
        )
    }

    /// Whether ferrosol has this output of solc's.
    pub(crate) fn is_implemented(self) -> bool {
        !matches!(self, Artifact::IrAst | Artifact::IrOptimizedAst)
    }

    /// Whether it is given only with `settings.experimental`.
    pub(crate) fn is_experimental(self) -> bool {
        self.is_ethdebug() || matches!(self, Artifact::IrAst | Artifact::IrOptimizedAst)
    }

    /// Whether it is selected only by its full name, and not by `*` or by the name of a group.
    fn must_be_named(self) -> bool {
        self.is_ethdebug()
            || self.is_yul()
            || matches!(
                self,
                Artifact::Creation(CodePart::TrailerReferences)
                    | Artifact::Runtime(CodePart::TrailerReferences)
                    | Artifact::Explanation
                    | Artifact::GasByLine
                    | Artifact::GasFormulas
                    | Artifact::Llvm
                    | Artifact::Ssa
                    | Artifact::Wasm
            )
    }
}

/// A set of outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection(u64);

impl Selection {
    /// The outputs that one entry of `outputSelection` stands for: an output's path, a group such
    /// as `evm.bytecode`, or `*`. As in solc, an unknown name selects nothing.
    pub fn named(pattern: &str) -> Selection {
        Selection::matching(|artifact, name| match name.strip_prefix(pattern) {
            Some("") => true,
            Some(rest) => rest.starts_with('.') && !artifact.must_be_named(),
            None => pattern == "*" && !artifact.must_be_named(),
        })
    }

    /// The outputs for which `includes` holds. It is given each output with its path.
    fn matching(includes: impl Fn(Artifact, &str) -> bool) -> Selection {
        let mut bits = 0;
        for (bit, &(artifact, name)) in NAMES.iter().enumerate() {
            if includes(artifact, name) {
                bits |= 1 << bit;
            }
        }
        Selection(bits)
    }

    /// The outputs in the order in which they are written.
    pub fn iter(self) -> impl Iterator<Item = Artifact> {
        NAMES
            .iter()
            .enumerate()
            .filter(move |(bit, _)| (self.0 >> bit) & 1 == 1)
            .map(|(_, &(artifact, _))| artifact)
    }

    /// Whether the output is in the set.
    pub fn contains(self, artifact: Artifact) -> bool {
        self.iter().any(|selected| selected == artifact)
    }

    pub(crate) fn needs_code(self) -> bool {
        self.iter().any(Artifact::needs_code)
    }
}

impl BitOr for Selection {
    type Output = Selection;

    fn bitor(self, other: Selection) -> Selection {
        Selection(self.0 | other.0)
    }
}

impl FromIterator<Selection> for Selection {
    fn from_iter<I: IntoIterator<Item = Selection>>(selections: I) -> Selection {
        selections
            .into_iter()
            .fold(Selection::default(), BitOr::bitor)
    }
}

impl FromIterator<Artifact> for Selection {
    fn from_iter<I: IntoIterator<Item = Artifact>>(artifacts: I) -> Selection {
        artifacts
            .into_iter()
            .map(|artifact| Selection::matching(|other, _| other == artifact))
            .collect()
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Selection, D::Error> {
        let patterns = Vec::<String>::deserialize(deserializer)?;
        let selections = patterns.iter().map(|pattern| Selection::named(pattern));
        Ok(selections.collect())
    }
}

/// The selected outputs, by file and then by contract. The name `*` stands for any file or
/// contract, and the contract `""` for the file itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct OutputSelection(pub BTreeMap<String, BTreeMap<String, Selection>>);

impl OutputSelection {
    /// Selects the same outputs for every file and contract.
    pub fn everywhere(artifacts: impl IntoIterator<Item = Artifact>) -> OutputSelection {
        let selection: Selection = artifacts.into_iter().collect();
        let in_file = BTreeMap::from([("".to_owned(), selection), ("*".to_owned(), selection)]);
        OutputSelection(BTreeMap::from([("*".to_owned(), in_file)]))
    }

    pub(crate) fn for_contract(&self, file: &str, contract: &str) -> Selection {
        self.tables_for(file)
            .flat_map(|table| [table.get(contract), table.get("*")])
            .flatten()
            .copied()
            .collect()
    }

    pub(crate) fn has_ast(&self, file: &str) -> bool {
        self.tables_for(file)
            .filter_map(|table| table.get(""))
            .any(|selection| selection.contains(Artifact::Ast))
    }

    /// Whether the file is checked even if nothing imports it. A selection that names no file
    /// checks all of them.
    pub(crate) fn mentions(&self, file: &str) -> bool {
        self.tables_for(file).any(|table| !table.is_empty())
            || self.0.values().all(BTreeMap::is_empty)
    }

    /// The outputs that are selected for at least one file or contract.
    pub(crate) fn anywhere(&self) -> Selection {
        self.0
            .values()
            .flat_map(BTreeMap::values)
            .copied()
            .collect()
    }

    /// The entries that apply to a file: its own, and that of `*`.
    fn tables_for(&self, file: &str) -> impl Iterator<Item = &BTreeMap<String, Selection>> {
        [self.0.get(file), self.0.get("*")].into_iter().flatten()
    }
}
