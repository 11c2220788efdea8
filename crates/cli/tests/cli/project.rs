//! The project model that the tools share.
