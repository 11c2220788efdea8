//! The tools that replay a project's tests.
