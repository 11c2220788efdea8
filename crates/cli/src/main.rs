//! The ferrosol command line.

fn main() {}
