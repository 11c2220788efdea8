// settings: {"debug": {"revertStrings": "strip"}}
// Only the legacy semantics skip a stripped reason, and only one that is a constant expression.
contract C {
    uint8 constant TOP = 255;
    string constant REASON = "locked";
    uint256 count;
    function counted() internal returns (string memory) { count++; return "counted"; }

    function overflowInRequire() external pure { require(true, string(abi.encodePacked(TOP + 1))); }
    function overflowInRevert() external pure { revert(string(abi.encodePacked(TOP + 1))); }
    function sideEffect() external returns (uint256) { require(true, counted()); return count; }
    function allocated() external pure returns (uint256 pointer) {
        require(true, REASON);
        assembly { pointer := mload(0x40) }
    }
}
// ----
// overflowInRequire()
//   legacy ->
//   via IR -> revert hex:4e487b71 17
// overflowInRevert()
//   legacy -> revert
//   via IR -> revert hex:4e487b71 17
// sideEffect() -> 1
// allocated()
//   legacy -> 128
//   via IR -> 192
