// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

import {EMPTY_POP, OUT_OF_BOUNDS, panic} from std.panic;

/// An array in memory that starts empty and doubles when it is full. The first `count` of its `items` are in use.
struct Vec<T> {
    T[] items;
    uint256 count;
}
using {length, push, pop, toArray, get as [], set as []=} for Vec global;

function length<T>(Vec<T> memory vec) pure returns (uint256) {
    return vec.count;
}

function push<T>(Vec<T> memory vec, T item) pure {
    (T[] memory items, uint256 count) = (vec.items, vec.count);
    unchecked {
        if (count == items.length) {
            vec.items = new T[](count == 0 ? 4 : 2 * count);
            for (uint256 i; i < count; ++i) vec.items[i] = items[i];
            items = vec.items;
        }
        items[count] = item;
        vec.count = count + 1;
    }
}

/// Removes the last item and gives it. Panics with 0x31 if there is none.
function pop<T>(Vec<T> memory vec) pure returns (T) {
    if (vec.count == 0) panic(EMPTY_POP);
    return vec.items[--vec.count];
}

function get<T>(Vec<T> memory vec, uint256 index) pure returns (T) {
    if (index >= vec.count) panic(OUT_OF_BOUNDS);
    return vec.items[index];
}

function set<T>(Vec<T> memory vec, uint256 index, T item) pure {
    if (index >= vec.count) panic(OUT_OF_BOUNDS);
    vec.items[index] = item;
}

/// A new array of the items.
function toArray<T>(Vec<T> memory vec) pure returns (T[] memory) {
    return vec.items[:vec.count];
}
