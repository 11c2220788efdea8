// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

import {Ord} from std.ops;
import {OVERFLOW, panic} from std.panic;

/// `(a + b) % m` without overflow.
function addmod(uint256 a, uint256 b, uint256 m) pure returns (uint256) {
    return builtin.addmod(a, b, m);
}

/// `(a * b) % m` without overflow.
function mulmod(uint256 a, uint256 b, uint256 m) pure returns (uint256) {
    return builtin.mulmod(a, b, m);
}

/// The smaller of two, or the first if neither is.
function min<T>(T a, T b) pure returns (T) where T: Ord {
    return b < a ? b : a;
}

/// The larger of two, or the first if neither is.
function max<T>(T a, T b) pure returns (T) where T: Ord {
    return a < b ? b : a;
}

/// `a * b / d`, rounded down, with a product of 512 bits. Panics if `d` is zero or the result is too large.
function mulDiv(uint256 a, uint256 b, uint256 d) pure returns (uint256) {
    unchecked {
        // The product modulo 2**256 and modulo 2**256 - 1 give its high word.
        uint256 low = a * b;
        uint256 folded = mulmod(a, b, type(uint256).max);
        if (folded == low) return low / d;
        uint256 high = folded - low;
        if (folded < low) high--;

        // Without its remainder the product is a multiple of `d`.
        uint256 remainder = mulmod(a, b, d);
        if (high >= d) panic(OVERFLOW);
        if (remainder > low) high--;
        low -= remainder;

        // Divide both by the power of two in `d`. What is left of `d` is odd, and so has an inverse.
        uint256 power = d & (0 - d);
        d /= power;
        low = low / power | high * ((0 - power) / power + 1);

        // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the bits that are right.
        uint256 inverse = d;
        for (uint256 bits = 3; bits < 256; bits *= 2) inverse *= 2 - d * inverse;
        return low * inverse;
    }
}
