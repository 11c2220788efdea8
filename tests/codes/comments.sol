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
// [9942] DocstringParsingError: `@param a` needs a description on the same line.
//  --> main:3:5:
//   |
// 3 |     /// @param a
//   |     ^ (from here, over several lines)
// [3335] DocstringParsingError: `@param` names no parameter.
//  --> main:2:1:
//   |
// 2 | /// @param
//   | ^ (from here, over several lines)
// [6546] DocstringParsingError: `@dev Pasted` does not suit this declaration. The tag has a no-break space (U+00A0). Use a plain space.
//  --> main:2:1:
//   |
// 2 | /// @dev Pasted from a web page.
//   | ^ (from here, over several lines)
// [5856] DocstringParsingError: Start this `@return` with the name of its result, `sum`. The tag has an invisible character (U+2009). Use a plain space.
//  --> main:2:1:
//   |
// 2 | /// @return sum The total.
//   | ^ (from here, over several lines)
// [5967] DocstringParsingError: `@inheritdoc` names `Base.`, which has a dot too many.
//  --> main:3:5:
//   |
// 3 |     /// @inheritdoc Base.
//   |     ^^^^^^^^^^^^^^^^^^^^^
