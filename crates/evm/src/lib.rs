//! The EVM back end.
