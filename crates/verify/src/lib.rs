//! Matches deployed bytecode with a build.
