// settings: {"viaIR": true}
// The promise that a length is below 2^64 stays behind the check that makes it true.
contract C {
    function f(uint n, uint x) external pure returns (uint r) {
        for (uint i; i < n; i++) {
            bytes memory z = new bytes(x);
            z[0] = 0x01;
            r ^= uint(keccak256(z));
        }
        r += x >> 64;
    }

    function k(uint x) external pure returns (bytes memory) { return new bytes(x); }
}
// ----
// f(uint256,uint256) 3 3 -> 0xec58f3d8eaf702e8aa85662b02bda7f3c8e5a845b4d68b8245529ad6396c2431
// f(uint256,uint256) 0 0x10000000000000003 -> 1
// f(uint256,uint256) 1 0x10000000000000003 -> revert hex:4e487b71 65
