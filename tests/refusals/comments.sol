interface Base { function f(uint256 a) external; }
// case: 9942
contract C {
    /// @param a
    /// @param b The second.
    event E(uint256 a, uint256 b);
}
// case: 3335
/// @param
function f(uint256 a) {}
// case: 6546
/// @dev Pasted from a web page.
function f() {}
// case: 5856
/// @return sum The total.
function f() returns (uint256 sum) {}
// case: 5967
contract C is Base {
    /// @inheritdoc Base.
    function f(uint256) external {}
}
// ----
