//! `ferrosol forge`.
