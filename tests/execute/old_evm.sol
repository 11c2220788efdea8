// settings: {"evmVersion": "homestead", "viaIR": false}
contract C {
    function shifted(int256 a) public pure returns (int256, bytes4) { return (a >> 3, bytes4(uint32(uint256(a)))); }
    function outside(int256 a) external view returns (int256 b) { (b,) = this.shifted(a); }
}
// ----
// outside(int256) -17 -> -3
