// unlike solc: it does not report the last piece of unreachable code.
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
//  --> main:5:30:
//   |
// 5 |     modifier twice() { _; _; list.pop(); }
//   |                              ^^^^^^^^^^
// [3464] TypeError: This pointer may be returned without being assigned.
//  --> main:7:58:
//   |
// 7 |     function sometimes() internal either either returns (uint256[] storage p) { if (list.length > 1) p = list; }
//   |                                                          ^^^^^^^^^^^^^^^^^^^
// [3464] TypeError: This pointer may be used before it is assigned.
//  --> main:8:80:
//   |
// 8 |     function readFirst() internal either twice returns (uint256[] storage p) { p.pop(); p = list; }
//   |                                                                                ^
// [5740] Warning: This code can never run.
//  --> main:9:46:
//   |
// 9 |     function reverts() internal either twice { revert(); }
//   |                                              ^^^^^^^^^^^^^
