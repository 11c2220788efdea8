contract C {
    enum Kind { A, B }
    function narrow(uint8[] calldata all) external pure returns (uint8[] memory) { return all; }
    function rows(uint8[1][] calldata all) external pure returns (uint8[1][] memory) { return all; }
    function kinds(Kind[] calldata all) external pure returns (Kind[] memory) { return all; }
}
// ----
// narrow(uint8[]) 32 1 257
//   legacy -> 32 1 1
//   via IR -> revert
// rows(uint8[1][]) 32 1 257
//   legacy -> 32 1 1
//   via IR -> revert
// kinds(uint8[]) 32 1 2
//   legacy -> revert hex:4e487b71 33
//   via IR -> revert
