// runs: 1
// counts: JUMPI
contract C {
    function rolled(uint x) external pure returns (uint r) { r = 1; unchecked { for (uint i; i < 6; i++) r = r * x + (r >> 7) + (x ^ i); } }
}
// ----
// rolled(uint256) 5 -> 34934
//   JUMPI 9
