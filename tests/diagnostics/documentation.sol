contract C {
    /// @param b the wrong name
    function f(uint256 a) external {}
}
// ----
// [3881] DocstringParsingError: There is no parameter `b`.
//  --> main:2:5:
//   |
// 2 |     /// @param b the wrong name
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
