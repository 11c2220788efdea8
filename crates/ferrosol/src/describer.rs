//! What a back end may ask of the front end, so that it needs to know no source language.

use ferrosol_artifacts::{Json, Numbering, ethdebug};
use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_source::{Sources, Span};

/// Relates objects and symbols of the IR to the sources. The defaults suit a language that has
/// neither contracts nor an AST.
pub(crate) trait Describer: Sync {
    fn sources(&self) -> &Sources<'_>;

    /// The numbers by which outputs refer to files and to nodes of the AST.
    fn numbering(&self) -> &Numbering;

    /// The key of an immutable in the output `immutableReferences`.
    fn immutable_key(&self, symbol: SymbolId) -> String;

    /// The bytes that end an object's code, which hold the hash of its metadata.
    fn trailer(&self, _object: ObjectId) -> Vec<u8> {
        Vec::new()
    }

    /// Whether an immutable holds the offset at which the data of a `code` variable starts.
    fn is_code_offset(&self, _symbol: SymbolId) -> bool {
        false
    }

    /// The runtime code of the contract that has this creation code.
    fn runtime_of(&self, _creation: ObjectId) -> Option<ObjectId> {
        None
    }

    /// The AST id of the function that is declared at a span.
    fn function_id(&self, _span: Span) -> Option<u64> {
        None
    }

    /// Calls `describe` with the variables and types for debuggers, if the language has any.
    fn with_debug_symbols(
        &self,
        describe: &dyn Fn(Option<&ethdebug::DebugSymbols>) -> Json,
    ) -> Json {
        describe(None)
    }
}
