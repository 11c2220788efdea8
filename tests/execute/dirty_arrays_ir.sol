// settings: {"viaIR": true}
contract C {
    function narrow(uint8[] calldata all) external pure returns (uint8[] memory) { return all; }
}
// ----
// narrow(uint8[]) 32 1 255 -> 32 1 255
// narrow(uint8[]) 32 1 257 -> revert
