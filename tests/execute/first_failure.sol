// Each statement can fail in two ways, and shows which comes first.
contract C {
    enum Side { Left, Right }
    struct Sided { Side side; uint256 number; }
    error Late();
    uint256[] stored;
    function late() internal pure returns (uint256) { revert Late(); }
    function lateSide() internal pure returns (Side) { revert Late(); }
    function dirty() internal pure returns (Side side) { assembly { side := 7 } }
    function lengthen(uint256[] memory list) internal pure returns (uint256) {
        assembly { mstore(list, 2) }
        return 0;
    }
    function inMemory(uint256[] memory list) external pure { (list[3], list[late()]) = (1, 2); }
    function inBytes(bytes memory text) external pure { (text[3], text[late()]) = ("a", "b"); }
    function nested(uint256[2] memory pair, uint256 i) external pure { ((pair[i], i), pair[late()]) = ((1, 2), 3); }
    function outerIndex(uint256[][] memory rows) external pure { (rows[3][0], rows[late()][0]) = (1, 2); }
    function inStorage() external { (stored[3], stored[late()]) = (1, 2); }
    function beforeDirtyStore(Side[] memory sides) external pure { (sides[3], sides[0]) = (Side.Left, dirty()); }
    function badCopy(uint8[][] memory rows, uint8[] calldata row) external pure { rows[3] = row; }
    function grownMeanwhile() external pure returns (uint256) {
        uint256[] memory list = new uint256[](2);
        assembly { mstore(list, 1) }
        (list[1], list[lengthen(list)]) = (8, 9);
        return list[1];
    }
    function compared() external pure returns (bool) { return dirty() == lateSide(); }
    function inStruct() external pure { Sided(dirty(), late()); }
    function loaded() external pure returns (uint256) {
        Side[1] memory sides;
        assembly { mstore(sides, 7) }
        Side side = sides[0];
        return side == lateSide() ? 1 : 0;
    }
    function dirtyIndex(bool converts) external returns (uint256) {
        stored = [5, 6];
        uint8 index;
        assembly { index := 0x101 }
        return converts ? stored[uint256(index)] : stored[index];
    }
}
// ----
// inMemory(uint256[]) 32 0
//   legacy -> revert hex:4e487b71 50
//   via IR -> revert hex:86ceaa08
// inBytes(bytes) 32 0
//   legacy -> revert hex:4e487b71 50
//   via IR -> revert hex:86ceaa08
// nested(uint256[2],uint256) 0 0 2
//   legacy -> revert hex:4e487b71 50
//   via IR -> revert hex:86ceaa08
// outerIndex(uint256[][]) 32 0 -> revert hex:4e487b71 50
// inStorage() -> revert hex:4e487b71 50
// beforeDirtyStore(uint8[]) 32 1 0
//   legacy -> revert hex:4e487b71 50
//   via IR -> revert hex:4e487b71 33
// badCopy(uint8[][],uint8[]) 64 96 0 1 256
//   legacy -> revert hex:4e487b71 50
//   via IR -> revert
// grownMeanwhile()
//   legacy -> revert hex:4e487b71 50
//   via IR -> 8
// compared() -> revert hex:86ceaa08
// inStruct()
//   legacy -> revert hex:4e487b71 33
//   via IR -> revert hex:86ceaa08
// loaded()
//   legacy -> revert hex:86ceaa08
//   via IR -> revert hex:4e487b71 33
// dirtyIndex(bool) 0
//   legacy -> 6
//   via IR -> revert hex:4e487b71 50
// dirtyIndex(bool) 1 -> 6
