// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

/// A value or a fault. The fault comes first, so that zero is never success.
enum Result<T, E> { Err(E), Ok(T) }
using {isOk, unwrap, unwrapOr} for Result global;

function isOk<T, E>(Result<T, E> result) pure returns (bool) {
    match (result) {
        case Result.Err(_) { return false; }
        default { return true; }
    }
}

/// Panics with 0x01 on `Err`.
function unwrap<T, E>(Result<T, E> result) pure returns (T) {
    match (result) {
        case Result.Err(_) { assert(false); revert(); }
        case Result.Ok(value) { return value; }
    }
}

function unwrapOr<T, E>(Result<T, E> result, T otherwise) pure returns (T) {
    match (result) {
        case Result.Err(_) { return otherwise; }
        case Result.Ok(value) { return value; }
    }
}
