// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

/// Loops that only compute, for comparing the pipelines of the Wasm targets.
contract Loops {
    function sum(uint256 rounds) external pure returns (uint256 total) {
        for (uint256 i; i < rounds; ++i) total += i ^ (total >> 3);
    }

    function mix(uint256 rounds) external pure returns (uint256 state) {
        for (uint256 i; i < rounds; ++i) {
            unchecked {
                state = state * 0x9e3779b97f4a7c15f39cc0605cedc8341082276bf3a27251f86c6a11d0c18e95 + i;
            }
            state ^= state >> 97;
        }
    }

    function sort(uint256 length) external pure returns (uint256) {
        uint256[] memory values = new uint256[](length);
        for (uint256 i; i < length; ++i) {
            uint256 value = i * 7919 % 1009;
            uint256 j = i;
            for (; j > 0 && values[j - 1] > value; --j) values[j] = values[j - 1];
            values[j] = value;
        }
        return values[length / 2];
    }

    function gcd(uint256 rounds) external pure returns (uint256 total) {
        for (uint256 i = 1; i < rounds; ++i) {
            (uint256 a, uint256 b) = (i, rounds);
            while (b != 0) (a, b) = (b, a % b);
            total += a;
        }
    }
}
