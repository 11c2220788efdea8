// Each function meets the same loops. What they did in one must not be taken for what they do in the next.
contract C {
    /// @custom:inline never
    function count(uint256 n, uint256 step) internal pure returns (uint256 s) { for (uint256 i; i < n; i += step) s ^= i; }
    /// @custom:inline never
    function digits(uint256 x) internal pure returns (uint256 d) { do { x /= 10; d++; } while (x != 0); }
    // call: a(uint256) 40
    function a(uint256 n) external pure returns (uint256) { return count(n, 4) + digits(n); }
    // call: b(uint256) 40
    function b(uint256 n) external pure returns (uint256) { return count(n, 4) ^ digits(n); }
    // call: c(uint256) 40
    function c(uint256 n) external pure returns (uint256) { return count(n, 1) + digits(7); }
}
// ----
// a(uint256): 3469 + 10.5·n
// b(uint256): 3413 + 10.5·n
// c(uint256): 198 + 42·n
