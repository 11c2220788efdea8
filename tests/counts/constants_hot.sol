// runs: 1000000
// counts: JUMPI MUL
contract C {
    function cubed(uint x) internal pure returns (uint r) { r = 1; unchecked { for (uint i; i < 3; i++) r = r * x + (r >> 7) + (x ^ i); } }
    function unrolled(uint x) external pure returns (uint) { return cubed(x); }
    function evaluated() external pure returns (uint) { return cubed(5) ^ cubed(6); }
    function unknown(uint n) external pure returns (uint r) { r = 1; unchecked { for (uint i; i < n; i++) r *= n; } }
}
// ----
// unrolled(uint256) 5 -> 277
//   JUMPI 2, MUL 2
// evaluated() -> 203
//   JUMPI 3, MUL 0
// unknown(uint256) 3 -> 27
//   JUMPI 8, MUL 3
