// A loop writes to an object that is given its memory in the same pass, after stores that are known.
contract C {
    function f(uint256 depth, bytes memory) public pure returns (uint64 first, uint64[2] memory counts) {
        for (uint8 round; round < 1; ++round) {
            if (depth < 2) break;
        }
        for (uint256 i; i < counts.length; ++i) counts[i]++;
    }
}
// ----
// f(uint256,bytes) 1 64 0 -> 0 1 1
