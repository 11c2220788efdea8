// Each pair has equal code once it is specialized. What held of one's arguments does not hold of the other's.
contract C {
    uint256 kept;
    // An object that needs memory makes its function be simplified once more, after the merge.
    modifier again(uint256 s) { uint256[2] memory words; words[s % 2] = 1; kept = words[0]; _; }

    /// @custom:inline never
    function low(uint256 s, uint256 a, uint256 b) internal pure returns (uint256) { return s % 2 == 0 ? a : b; }
    /// @custom:inline never
    function high(uint256 s, uint256 a, uint256 b) internal pure returns (uint256) { return s % 2 == 0 ? a : b; }
    function results(uint256 s) external again(s) returns (bool, bool) {
        return (low(s, s & 1, s & 2) < 100, high(s, 256 | s & 1, 256 | s & 2) < 100);
    }

    /// @custom:inline never
    function up(uint256 a, bool mode) internal pure returns (uint256) { return mode ? a ^ 1 : a ^ 2; }
    /// @custom:inline never
    function down(uint256 a, bool mode) internal pure returns (uint256) { return mode ? a ^ 4 : a ^ 1; }
    /// @custom:inline never
    function eight(uint256 a, bool mode) internal pure returns (uint256) { return mode ? a : 8; }
    function folded(uint256 s) external again(s) returns (uint256, uint256) {
        return (up(eight(s, false), true), down(eight(s, false), false));
    }
}
// ----
// results(uint256) 3 -> 1 0
// folded(uint256) 16 -> 9 9
