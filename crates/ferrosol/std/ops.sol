// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

// The compiler implements these traits. Each gives a type parameter an operator, which is always checked.

/// Types with `==`. It gives `!=` too.
trait Eq<T> {}

/// Types with `==` and `<`. It gives `>`, `<=` and `>=` too.
trait Ord<T> where T: Eq {}

/// Types whose `+` takes two of them to a third, as do the next three.
trait Add<T> {}

trait Sub<T> {}

trait Mul<T> {}

trait Div<T> {}

/// The value types, which may lie in storage, calldata and code.
trait Value<T> {}
