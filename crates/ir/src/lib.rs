//! The intermediate representation: SSA over a reducible control-flow graph with block parameters.
//!
//! Every value is a 256-bit word. Code starts at the semantic level, where checked arithmetic,
//! allocation and slot hashes are single operations; one pass expands those to the word level.

mod builder;
mod call_graph;
mod cfg;
pub mod cost;
mod counts;
mod exchange;
mod function;
pub mod interpret;
pub mod liveness;
mod marker;
mod op;
mod program;
pub mod text;
mod timeline;
pub mod tuning;
mod verify;

pub use builder::{Builder, Operand, Variable};
pub use call_graph::CallGraph;
pub use cfg::{Cfg, Dominators, Loops};
pub use counts::Counts;
pub use ferrosol_source::{InternalError, Monitor};
pub use ferrosol_target::{Effects, EvmVersion, Opcode, Spaces, U256};
pub use function::{
    Attributes, Block, BlockData, Edge, Function, Inlining, Inst, InstData, MemoryModel, Origin,
    Results, Site, SiteData, Terminator, Value, ValueDef, Values,
};
pub use marker::{Content, Exposure, Extent, Marker, Notes, Shape};
pub use op::{Arithmetic, Data, Failure, IntType, LocalWord, Op};
pub use program::{BlobId, FuncId, Module, Object, ObjectId, Program, SymbolId};
pub use timeline::{Time, Timeline};
pub use verify::{Level, Signature, VerifyError, verify, verify_function};
