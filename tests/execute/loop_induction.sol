// Loops whose checks induction removes, and similar ones whose checks must stay.
contract C {
    function sorted(uint length) external pure returns (uint[] memory values) {
        values = new uint[](length);
        for (uint i; i < length; ++i) {
            uint value = i * 5 % 7;
            uint j = i;
            for (; j > 0 && values[j - 1] > value; --j) values[j] = values[j - 1];
            values[j] = value;
        }
    }

    function down(uint length, uint first) external pure returns (bytes memory text) {
        text = new bytes(length);
        for (uint i = first; i > 0; --i) text[i] = bytes1(uint8(i));
    }

    function belowZero(uint first) external pure returns (bytes memory text) {
        text = new bytes(6);
        text[first] = 0x01;
        unchecked { for (uint i = first; i != 0; i -= 2) text[i] = 0x02; }
    }

    function shrinking(uint length, uint rounds) external pure returns (uint count) {
        uint[] memory values = new uint[](length);
        for (uint i; i < rounds; ++i) {
            values[0] = i;
            assembly { mstore(values, sub(mload(values), 1)) }
            ++count;
        }
    }

    function wideSteps(uint step) external pure returns (uint total) {
        for (uint i; i < 70; ++i) total += step;
    }

    function stepped(uint first, uint limit) external pure returns (uint total) {
        unchecked { for (uint i = first; i < limit; i += 2) total = total * 3 + i; }
    }

    function summed(uint length) external pure returns (uint total) {
        uint[] memory values = new uint[](length);
        for (uint i; i < length; ++i) values[i] = i + 1;
        for (uint i; i < values.length; ++i) total = 3 * total + values[i];
    }

    function less(uint a, uint b) internal pure returns (bool) { return a < b; }
    function more(uint a, uint b) internal pure returns (bool) { return a > b; }

    function same(uint n, function(uint, uint) pure returns (bool) test) internal pure returns (uint) {
        return n == 0 ? 0 : 2 * same(n - 1, test) + (test(n, 4) ? 1 : 0);
    }

    function changing(uint n, function(uint, uint) pure returns (bool) test) internal pure returns (uint) {
        return n == 0 ? 0 : 2 * changing(n - 1, more) + (test(n, 4) ? 1 : 0);
    }

    function recursive(uint n) external pure returns (uint, uint) { return (same(n, less), changing(n, less)); }
}
// ----
// sorted(uint256) 0 -> 32 0
// sorted(uint256) 1 -> 32 1 0
// sorted(uint256) 8 -> 32 8 0 0 1 2 3 4 5 6
// down(uint256,uint256) 4 3 -> 32 4 0x1020300000000000000000000000000000000000000000000000000000000
// down(uint256,uint256) 4 4 -> revert hex:4e487b71 50
// down(uint256,uint256) 0 0 -> 32 0
// belowZero(uint256) 4 -> 32 6 0x20002000000000000000000000000000000000000000000000000000000
// belowZero(uint256) 5 -> revert hex:4e487b71 50
// shrinking(uint256,uint256) 3 3 -> 3
// shrinking(uint256,uint256) 3 4 -> revert hex:4e487b71 50
// wideSteps(uint256) 1 -> 70
// wideSteps(uint256) 0x4000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// stepped(uint256,uint256) 0 0 -> 0
// stepped(uint256,uint256) 0 1 -> 0
// stepped(uint256,uint256) 0 6 -> 10
// stepped(uint256,uint256) 0 7 -> 36
// stepped(uint256,uint256) 0 8 -> 36
// stepped(uint256,uint256) 0 9 -> 116
// stepped(uint256,uint256) 0 17 -> 9832
// stepped(uint256,uint256) 9 3 -> 0
// stepped(uint256,uint256) 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff4 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe -> -1336
// summed(uint256) 0 -> 0
// summed(uint256) 3 -> 18
// summed(uint256) 4 -> 58
// summed(uint256) 5 -> 179
// summed(uint256) 8 -> 4916
// summed(uint256) 11 -> 132854
// recursive(uint256) 0 -> 0 0
// recursive(uint256) 1 -> 1 1
// recursive(uint256) 9 -> 448 30
// stepped(uint256,uint256) 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff9 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> -81
