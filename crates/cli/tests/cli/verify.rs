//! `ferrosol verify-contract`.
