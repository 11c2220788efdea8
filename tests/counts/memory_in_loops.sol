// counts: memory
contract C {
    function kept(uint n) external pure returns (uint) { uint[] memory last; for (uint i; i < n; i++) if (i < 2) last = filled(i); else filled(i); return last[0]; }
    function stored(uint n) external pure returns (uint) { uint[][] memory all = new uint[][](2); for (uint i; i < n; i++) put(all, i); return all[0][0] + all[1][0]; }
    function seen(uint n) external pure returns (uint) { uint first; for (uint i; i < n; i++) { uint[] memory one = filled(i); if (i == 0) assembly { first := one } } assembly { first := mload(add(first, 32)) } return first; }
    function filled(uint x) internal pure returns (uint[] memory all) { all = new uint[](3); all[0] = x + 7; }
    function put(uint[][] memory all, uint i) internal pure { all[i % 2] = filled(i); }
}
// ----
// kept(uint256) 2 -> 8
//   memory 384
// kept(uint256) 9 -> 8
//   memory 1280
// stored(uint256) 9 -> 29
//   memory 1376
// seen(uint256) 9 -> 7
//   memory 1280
