// Only the decoder may compare, shift or jump, whatever the length.
// counts: MLOAD LT SHL MUL JUMP
contract C {
    function at(uint[] memory all, uint index) internal pure returns (uint) { require(index < all.length, "range"); return all[index]; }
    function sum(uint[] memory all) external pure returns (uint r) { for (uint i; i < all.length; i++) r ^= at(all, i); }
    function shifted(uint[] memory all) external pure returns (uint r) { for (uint i; i < all.length; i++) r ^= at(all, i + 1); }
    function weighted(uint[] memory all) public pure returns (uint r) { for (uint i; i < all.length; i++) r ^= all[i] ^ i; }
}
// ----
// sum(uint256[]) 32 1 5 -> 5
//   MLOAD 1, LT 2, SHL 1, MUL 0, JUMP 1
// sum(uint256[]) 32 4 1 2 4 8 -> 15
//   MLOAD 4, LT 2, SHL 1, MUL 0, JUMP 1
// shifted(uint256[]) 32 2 1 2 -> revert hex:08c379a0 32 5 "range"
//   MLOAD 1, LT 6, SHL 3, MUL 0, JUMP 2
// weighted(uint256[]) 32 4 1 2 4 8 -> 15
//   MLOAD 4, LT 7, SHL 5, MUL 0, JUMP 2
