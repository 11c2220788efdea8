// counts: memory
contract C {
    function text() external pure returns (string memory) { return "some text"; }
    function hashes(uint n) external pure returns (bytes1) { bytes32 h; for (uint i; i < n; i++) { bytes memory data = abi.encode(h, i, n); h = keccak256(data); } return h[0]; }
    function calls(uint n) external view returns (uint r) { for (uint i; i < n; i++) r += bytes(this.text()).length; }
    function temporary(uint n) external pure returns (uint r) { for (uint i; i < n; i++) r += filled(i)[0]; }
    function filled(uint x) internal pure returns (uint[] memory all) { all = new uint[](3); all[0] = x + 7; }
}
// ----
// hashes(uint256) 2 -> "Z"
//   memory 256
// hashes(uint256) 50 -> "S"
//   memory 256
// calls(uint256) 2 -> 18
//   memory 224
// calls(uint256) 50 -> 450
//   memory 224
// temporary(uint256) 2 -> 15
//   memory 32
// temporary(uint256) 50 -> 1575
//   memory 32
