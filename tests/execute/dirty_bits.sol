contract C {
    enum Kind { A, B }
    uint8 low; uint8 high = 7;
    function dirty(uint256 word) internal pure returns (uint8 small, bool flag, Kind kind) {
        assembly { small := word flag := word kind := word }
    }
    function f(uint256 word) external returns (bool, bool, uint256, uint8) {
        (uint8 small, bool flag,) = dirty(word);
        low = small;
        return (small == 1, flag == true, small, high);
    }
    function g(uint256 word) external pure returns (Kind kind) { (,, kind) = dirty(word); }
}
// ----
// f(uint256) 0x301 -> 1 1 1 7
// g(uint256) 1 -> 1
// g(uint256) 2 -> revert hex:4e487b71 33
