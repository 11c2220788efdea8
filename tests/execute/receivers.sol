enum Side { Left, Right }
library Lib {
    function scaled(uint16[] calldata all, uint256 k) external pure returns (uint256) { return all[0] * k; }
    function head(uint16[] memory all) internal pure returns (uint256) { return all[0]; }
    function bits(uint16 x) internal pure returns (uint256 word) { assembly { word := x } }
    function plus(Side, uint256 k) external pure returns (uint256) { return k; }
}
// The receiver of an attached function is converted where it is named, and not where the call is encoded.
contract C {
    using Lib for *;
    function called(uint16[] calldata all, uint256 d) external pure returns (uint256) { return all.scaled(6 / d); }
    function named(uint16[] calldata all) external pure returns (bool) { all.head; return true; }
    function dirty() external pure returns (uint256) { uint16 x; assembly { x := 0x10005 } return x.bits(); }
    function invalid(uint256 d) external pure returns (uint256) { Side s; assembly { s := 2 } return s.plus(1 / d); }
}
// ----
// called(uint16[],uint256) 64 2 1 5 -> 15
// called(uint16[],uint256) 64 2 1 0x10005
//   legacy -> 15
//   via IR -> revert
// called(uint16[],uint256) 64 0 1 0x10005
//   legacy -> revert hex:4e487b71 18
//   via IR -> revert
// named(uint16[]) 32 1 0x10005
//   legacy -> 1
//   via IR -> revert
// dirty()
//   legacy -> 5
//   via IR -> 65541
// invalid(uint256) 0
//   legacy -> revert hex:4e487b71 33
//   via IR -> revert hex:4e487b71 18
