//! Proves that two builds of a contract behave alike.
