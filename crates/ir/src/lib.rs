//! The intermediate representation: SSA over a reducible control-flow graph with block parameters.
//!
//! Every value is a 256-bit word. Code starts at the *semantic* level, where checked arithmetic,
//! allocation and slot hashes are single operations. One pass expands those to the *word* level.
//!
//! | Subject | Where to start |
//! |---|---|
//! | The data structures | [`Program`], [`Function`], [`Op`] |
//! | Making code | [`Builder`], [`text`] |
//! | The shape of code | [`Cfg`], [`Dominators`], [`Loops`], [`CallGraph`], [`liveness`] |
//! | Checking code | [`verify()`], [`interpret`] |
//! | Pricing code | [`cost`], [`tuning`] |

mod arity;
mod attributes;
mod builder;
mod call_graph;
mod cfg;
pub mod cost;
mod counts;
mod dominators;
mod excerpt;
mod externals;
mod function;
mod hasher;
mod ids;
pub mod interpret;
pub mod liveness;
mod loops;
mod marker;
mod memory_attributes;
mod op;
mod program;
pub mod text;
mod timeline;
pub mod tuning;
mod verify;

pub use arity::Arity;
pub use attributes::{Attributes, Inlining, MemoryModel};
pub use builder::{Builder, Operand, Variable};
pub use call_graph::CallGraph;
pub use cfg::Cfg;
pub use counts::ProfileCounts;
pub use dominators::Dominators;
pub use externals::{External, Externals};
pub use ferrosol_source::{InternalError, Monitor};
pub use ferrosol_target::{Effects, EvmVersion, Opcode, Spaces, U256};
pub use function::{
    BlockData, Edge, Function, InstData, Origin, Results, SiteData, Terminator, ValueDef, Values,
};
pub use hasher::PortableHasher;
pub use ids::{BlobId, Block, FuncId, Inst, ObjectId, Site, SymbolId, Value};
pub use loops::Loops;
pub use marker::{Content, Exposure, Extent, Marker, Notes, Shape};
pub use op::{Arithmetic, Data, Failure, IntType, LocalWord, Op};
pub use program::{Module, Object, Program};
pub use timeline::{Time, Timeline};
pub use verify::{Level, VerifyError, verify, verify_function};
