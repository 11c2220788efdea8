// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

import {Ord} from std.ops;

/// A new array of `f(item)` for each item.
function map<T, U>(T[] slice items, function (T) pure returns (U) f) pure returns (U[] memory mapped) {
    mapped = new U[](items.length);
    for (uint256 i; i < items.length; ++i) mapped[i] = f(items[i]);
}

/// A new array of the items for which `keeps` holds, in their order.
function filter<T>(T[] slice items, function (T) pure returns (bool) keeps) pure returns (T[] memory) {
    T[] memory kept = new T[](items.length);
    uint256 count;
    for (uint256 i; i < items.length; ++i) {
        T item = items[i];
        unchecked {
            if (keeps(item)) kept[count++] = item;
        }
    }
    return kept[:count];
}

/// Starts from `sofar`, and makes it `f(sofar, item)` for each item in turn.
function fold<T, A>(T[] slice items, A sofar, function (A, T) pure returns (A) f) pure returns (A) {
    for (uint256 i; i < items.length; ++i) sofar = f(sofar, items[i]);
    return sofar;
}

/// Puts the items in ascending order, in place, by heapsort: no input makes it slow. Equal items may change places.
function sort<T>(T[] slice items) pure where T: Ord {
    unchecked {
        for (uint256 root = items.length / 2; root > 0; --root) sink(items, root - 1, items[root - 1]);
        for (uint256 end = items.length; end > 1; --end) {
            T last = items[end - 1];
            items[end - 1] = items[0];
            sink(items[:end - 1], 0, last);
        }
    }
}

/// Puts `item` into the place `hole` of a heap, or as far below it as larger items move up.
function sink<T>(T[] slice heap, uint256 hole, T item) pure where T: Ord {
    unchecked {
        for (uint256 child = 2 * hole + 1; child < heap.length; child = 2 * hole + 1) {
            if (child + 1 < heap.length && heap[child] < heap[child + 1]) ++child;
            if (item >= heap[child]) break;
            heap[hole] = heap[child];
            hole = child;
        }
    }
    heap[hole] = item;
}
