//! The outputs that there are, and `settings.outputSelection`, which chooses among them.

use std::collections::BTreeMap;
use std::ops::BitOr;

use serde::{Deserialize, Deserializer};

/// One output of a contract or, for [`Artifact::Ast`], of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    Abi,
    Assembly,
    Ast,
    /// A part of `evm.bytecode`.
    Creation(CodePart),
    Devdoc,
    /// The sources of the whole compilation, in ethdebug's format.
    EthdebugCompilation,
    /// The types of the whole compilation, in ethdebug's format.
    EthdebugResources,
    /// What the explorer shows. Its shape may change.
    Explanation,
    /// [`Artifact::GasFormulas`] with the cost of each source line.
    GasByLine,
    GasEstimates,
    /// A [`GasFormulas`](crate::GasFormulas).
    GasFormulas,
    Ir,
    IrAst,
    IrOptimized,
    IrOptimizedAst,
    LegacyAssembly,
    /// The runtime code of a Wasm target in LLVM's text form.
    Llvm,
    Metadata,
    MethodIdentifiers,
    /// A part of `evm.deployedBytecode`.
    Runtime(CodePart),
    /// ferrosol's own IR after optimization.
    Ssa,
    StorageLayout,
    TransientStorageLayout,
    Userdoc,
    /// The runtime module of a Wasm target, in hex.
    Wasm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodePart {
    Ethdebug,
    FunctionDebugData,
    GeneratedSources,
    ImmutableReferences,
    LinkReferences,
    Object,
    Opcodes,
    SourceMap,
}

/// Each output with its path in Standard JSON, in the order of output.
const NAMES: [(Artifact, &str); 38] = [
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
    /// Its dotted path in Standard JSON; empty for the immutable references of creation code, which has none.
    pub fn name(self) -> &'static str {
        NAMES
            .iter()
            .find(|entry| entry.0 == self)
            .map_or("", |entry| entry.1)
    }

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

    /// Whether it needs more of the compiler's work than the final bytes and their maps.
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

    /// Whether ferrosol can give it.
    pub(crate) fn is_built(self) -> bool {
        !matches!(self, Artifact::IrAst | Artifact::IrOptimizedAst)
    }

    /// Whether it is given only with `settings.experimental`.
    pub(crate) fn is_experimental(self) -> bool {
        self.is_ethdebug() || matches!(self, Artifact::IrAst | Artifact::IrOptimizedAst)
    }

    /// Whether `*` or the name of a group leaves it out.
    fn must_be_named(self) -> bool {
        self.is_ethdebug()
            || self.is_yul()
            || matches!(
                self,
                Artifact::Explanation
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
    /// What one entry of `outputSelection` stands for. As in solc, an unknown name selects nothing.
    pub fn named(pattern: &str) -> Selection {
        Selection::of(|artifact, name| match name.strip_prefix(pattern) {
            Some("") => true,
            Some(rest) => rest.starts_with('.') && !artifact.must_be_named(),
            None => pattern == "*" && !artifact.must_be_named(),
        })
    }

    fn of(includes: impl Fn(Artifact, &str) -> bool) -> Selection {
        Selection(
            NAMES
                .iter()
                .enumerate()
                .map(|(bit, entry)| u64::from(includes(entry.0, entry.1)) << bit)
                .sum(),
        )
    }

    /// In the order of output.
    pub fn iter(self) -> impl Iterator<Item = Artifact> {
        NAMES
            .iter()
            .enumerate()
            .filter(move |(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, entry)| entry.0)
    }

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
            .map(|artifact| Selection::of(|other, _| other == artifact))
            .collect()
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Selection, D::Error> {
        Ok(Vec::<String>::deserialize(deserializer)?
            .iter()
            .map(|pattern| Selection::named(pattern))
            .collect())
    }
}

/// Selections by file and then by contract. `*` stands for any name, and the contract `""` for the file itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct OutputSelection(pub BTreeMap<String, BTreeMap<String, Selection>>);

impl OutputSelection {
    /// The same outputs for every file and contract.
    pub fn everywhere(artifacts: impl IntoIterator<Item = Artifact>) -> OutputSelection {
        let selection: Selection = artifacts.into_iter().collect();
        let in_file = BTreeMap::from([("".to_owned(), selection), ("*".to_owned(), selection)]);
        OutputSelection(BTreeMap::from([("*".to_owned(), in_file)]))
    }

    pub(crate) fn for_contract(&self, file: &str, contract: &str) -> Selection {
        self.tables(file)
            .flat_map(|table| [table.get(contract), table.get("*")])
            .flatten()
            .copied()
            .collect()
    }

    pub(crate) fn has_ast(&self, file: &str) -> bool {
        self.tables(file)
            .filter_map(|table| table.get(""))
            .any(|selection| selection.contains(Artifact::Ast))
    }

    /// Whether the file is checked even if nothing imports it. A selection that names no file checks all.
    pub(crate) fn mentions(&self, file: &str) -> bool {
        self.tables(file).any(|table| !table.is_empty()) || self.0.values().all(BTreeMap::is_empty)
    }

    /// What is selected for anything at all.
    pub(crate) fn anywhere(&self) -> Selection {
        self.0
            .values()
            .flat_map(BTreeMap::values)
            .copied()
            .collect()
    }

    fn tables(&self, file: &str) -> impl Iterator<Item = &BTreeMap<String, Selection>> {
        [self.0.get(file), self.0.get("*")].into_iter().flatten()
    }
}
