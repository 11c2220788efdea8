contract Counter { uint256 public count; uint256 immutable STEP = 1; function bump() external {} }
// case: 2527
function f(Counter c) pure returns (address) { return c.count.address; }
// case: 2527
contract A is Counter { function f() external pure returns (uint256) { return Counter.STEP; } }
// case: 2527
contract A is Counter { function f() external pure returns (bytes4) { return (this).bump.selector; } }
// ----
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:2:55:
//   |
// 2 | function f(Counter c) pure returns (address) { return c.count.address; }
//   |                                                       ^^^^^^^
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:2:79:
//   |
// 2 | contract A is Counter { function f() external pure returns (uint256) { return Counter.STEP; } }
//   |                                                                               ^^^^^^^^^^^^
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:2:79:
//   |
// 2 | contract A is Counter { function f() external pure returns (bytes4) { return (this).bump.selector; } }
//   |                                                                               ^^^^
