// runs: 1
// counts: JUMP
// The inlined copies of `mix` have different words around them. They are outlined with their guards.
contract C {
    /// @custom:inline always
    function mix(uint256 a) internal pure returns (uint256) {
        return (a * 0x1122334455667788 + 0x99aabbccddeeff) ^ uint48(a >> 160);
    }
    function first(uint256 a, uint256 b) external pure returns (uint256, uint256) { return (mix(a), b); }
    function second(uint256 b, uint256 c, uint256 a) external pure returns (uint256) { return mix(a) + b - c; }
    function third(uint256 a) external pure returns (uint256) { return mix(a) / uint8(a >> 168); }
}
// ----
// first(uint256,uint256) 3 4 -> 0x34004488cd115597 4
//   JUMP 1
// first(uint256,uint256) -1 4 -> revert hex:4e487b71 17
//   JUMP 0
// second(uint256,uint256,uint256) 5 6 0x0102030405060708090a0b0c0d0e0f101112131415161718 -> 0x1144ab5656bd9c0268cf359c0268cf359c0268cf359c0267baca0c71e458ba
//   JUMP 3
// second(uint256,uint256,uint256) -1 6 1 -> revert hex:4e487b71 17
//   JUMP 2
// third(uint256) 0x0102030405060708090a0b0c0d0e0f101112131415161718 -> 0x5c18e721ce9deab784511deab784511deab784511deab77e8ee0425f6c83e
//   JUMP 0
// third(uint256) 1 -> revert hex:4e487b71 18
//   JUMP 1
