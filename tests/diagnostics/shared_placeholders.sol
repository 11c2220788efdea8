// Control can enter the function at one `_` and come back at any other.
contract Vault {
    uint256[] list;
    modifier failsBetween() { _; revert(); _; }
    modifier skipsOne() { if (list.length > 0) { revert(); _; list.pop(); } _; }
    function unassigned() internal view failsBetween returns (uint256[] storage p) {}
    function reached() internal skipsOne { list.pop(); }
}
// ----
// [3464] TypeError: This pointer may be returned without being assigned.
//  --> main:6:63:
//   |
// 6 |     function unassigned() internal view failsBetween returns (uint256[] storage p) {}
//   |                                                               ^^^^^^^^^^^^^^^^^^^
