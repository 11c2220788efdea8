// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

/// A value that may be missing. Its zero is `None`.
enum Option<T> { None, Some(T) }
using {isSome, unwrap, unwrapOr, map} for Option global;

function isSome<T>(Option<T> option) pure returns (bool) {
    match (option) {
        case Option.None { return false; }
        default { return true; }
    }
}

/// Panics with 0x01 on `None`.
function unwrap<T>(Option<T> option) pure returns (T) {
    match (option) {
        case Option.None { assert(false); revert(); }
        case Option.Some(value) { return value; }
    }
}

function unwrapOr<T>(Option<T> option, T otherwise) pure returns (T) {
    match (option) {
        case Option.None { return otherwise; }
        case Option.Some(value) { return value; }
    }
}

function map<T, U>(Option<T> option, function (T) pure returns (U) f) pure returns (Option<U>) {
    match (option) {
        case Option.None { return Option.None; }
        case Option.Some(value) { return Option.Some(f(value)); }
    }
}
