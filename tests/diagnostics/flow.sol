contract C {
    uint256[] list;
    function fail() internal pure { revert(); }
    function pick(bool yes) internal view returns (uint256[] storage chosen) { if (yes) chosen = list; }
    function dead() external returns (uint256) { fail(); list.push(); }
}
// ----
// [3464] TypeError: This pointer may be returned without being assigned.
//  --> main:4:52:
//   |
// 4 |     function pick(bool yes) internal view returns (uint256[] storage chosen) { if (yes) chosen = list; }
//   |                                                    ^^^^^^^^^^^^^^^^^^^^^^^^
// [5740] Warning: This code can never run.
//  --> main:5:58:
//   |
// 5 |     function dead() external returns (uint256) { fail(); list.push(); }
//   |                                                          ^^^^^^^^^^^
