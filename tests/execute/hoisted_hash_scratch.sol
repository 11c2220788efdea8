// The hash of a slot stays in its loop where scratch memory is in use in front of it, also if only a revert reads that.
contract C {
    mapping(uint => uint) m;
    error Bad(uint node);

    function reverts(uint k, uint node, uint root, uint limit) external view returns (uint r) {
        while (uint(keccak256(abi.encode(r, node))) != root) {
            if (r >= limit) revert Bad(node);
            r += m[k] + 1;
        }
    }

    function hashes(uint k, uint n, uint x) external view returns (uint r) {
        for (uint i; ; ++i) {
            assembly {
                mstore(0, i)
                if eq(i, n) { mstore(0, r) return(0, 32) }
                r := xor(r, keccak256(0, and(x, 32)))
            }
            r ^= m[k];
        }
    }
}
// ----
// reverts(uint256,uint256,uint256,uint256) 7 1 5 0 -> revert hex:a2f43130 1
// hashes(uint256,uint256,uint256) 7 2 32 -> 0x9803c18b22996593f0ed8854f94605fa4752f7dfb282b8851bb058f4b909e995
