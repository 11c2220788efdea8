contract C {
    uint256[] list;
    modifier either() { if (list.length > 0) { _; } else { _; } }
    modifier twice() { _; _; list.pop(); }
    function assigned() internal either either returns (uint256[] storage p) { p = list; }
    function sometimes() internal either either returns (uint256[] storage p) { if (list.length > 1) p = list; }
    function readFirst() internal either twice returns (uint256[] storage p) { p.pop(); p = list; }
    function reverts() internal either twice { revert(); }
}
// ----
// [5740] Warning: This code can never run.
//  --> main:4:30:
//   |
// 4 |     modifier twice() { _; _; list.pop(); }
//   |                              ^^^^^^^^^^
// [3464] TypeError: This pointer may be returned without being assigned.
//  --> main:6:58:
//   |
// 6 |     function sometimes() internal either either returns (uint256[] storage p) { if (list.length > 1) p = list; }
//   |                                                          ^^^^^^^^^^^^^^^^^^^
// [3464] TypeError: This pointer may be used before it is assigned.
//  --> main:7:80:
//   |
// 7 |     function readFirst() internal either twice returns (uint256[] storage p) { p.pop(); p = list; }
//   |                                                                                ^
