// The check of a product limits each factor by the product, and so by itself.
contract C {
    // call: f(uint256) 1
    function f(uint256 n) external pure returns (uint256 s) {
        for (uint256 i; i < n; ++i) s = (s + n) * (s - i) / (n + s * n) - (s + s * i);
    }
}
// ----
// f(uint256): 195 + 303·n
