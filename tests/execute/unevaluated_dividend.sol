// A zero divisor is a compile-time error only if the dividend can be evaluated too.
contract C {
    uint256 constant BROKEN = uint256(7) % 0;
    function converted() external pure returns (uint256) { return uint256(7) / 0; }
    function bound() external pure returns (uint256) { return type(uint256).max / 0; }
    function named() external pure returns (uint256) { return BROKEN; }
}
// ----
// converted() -> revert hex:4e487b71 18
// bound() -> revert hex:4e487b71 18
// named() -> revert hex:4e487b71 18
