pragma experimental next;

import {Add, Eq, Ord, Value} from std.ops;

struct Pair<A, B> { A a; B b; }

function swapped<A, B>(Pair<A, B> memory pair) pure returns (Pair<B, A> memory) { return Pair(pair.b, pair.a); }
function choose<T>(bool first, T a, T b) pure returns (T) { return first ? a : b; }
function twice<T>(T x) pure returns (T) where T: Add { unchecked { return x + x; } }
function order<T>(T a, T b) pure returns (bool, bool, bool, bool) where T: Ord { return (a != b, a > b, a <= b, a >= b); }
function append<T>(T[] storage all, T item) where T: Value { all.push(item); }

trait Weight<T> { function weight(T item) view returns (uint256); }
trait Heavy<T> where T: Weight { function factor() pure returns (uint256); }

impl Weight<uint8> { function weight(uint8 item) pure returns (uint256) { return item; } }
impl Weight<string memory> { function weight(string memory item) pure returns (uint256) { return bytes(item).length; } }
impl Weight<uint16[] storage> { function weight(uint16[] storage item) view returns (uint256) { return 100 * item.length; } }
impl<A, B> Weight<Pair<A, B> memory> where A: Weight, B: Weight {
    function weight(Pair<A, B> memory item) view returns (uint256) { return Weight.weight(item.a) + Weight<B>.weight(item.b); }
}
impl Heavy<uint8> { function factor() pure returns (uint256) { return 3; } }

function load<T>(T item) view returns (uint256) where T: Heavy { return Heavy<T>.factor() * Weight.weight(item); }

contract C {
    uint16[] left;
    uint16[] right;
    Pair<uint8, Pair<bool, string>> stored;

    function pairs() external pure returns (Pair<string, int8> memory) { return swapped(Pair(int8(-1), "text")); }

    function locations(bool first) external returns (uint256, uint256) {
        append(choose(first, left, right), 7);
        return (left.length, right.length);
    }

    function alwaysChecked(uint8 x) external pure returns (uint8) { return twice(x); }
    function compares(int8 a, int8 b) external pure returns (bool, bool, bool, bool) { return order(a, b); }

    function weights() external view returns (uint256, uint256) {
        return (Weight.weight(Pair(uint8(5), Pair<string, uint16[] storage>("abc", left))), load<uint8>(4));
    }

    function nested() external returns (Pair<uint8, Pair<bool, string>> memory) {
        stored = Pair(1, Pair(true, "x"));
        stored.b.b = "yz";
        return stored;
    }
}
// ----
// pairs() -> 32 64 -1 4 "text"
// locations(bool) 1 -> 1 0
// locations(bool) 0 -> 1 1
// alwaysChecked(uint8) 127 -> 254
// alwaysChecked(uint8) 128 -> revert hex:4e487b71 17
// compares(int8,int8) -1 1 -> 1 0 1 0
// compares(int8,int8) 2 2 -> 0 0 1 1
// weights() -> 108 12
// nested() -> 32 1 64 1 64 2 "yz"
