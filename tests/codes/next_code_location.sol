pragma experimental next;
// case: 20101
contract C { uint[] code r; constructor() { r = new uint[](1); set(); } function set() internal { r[0] = 1; } function f() external { set(); } }
// case: 20102
contract C { uint[] code r; constructor() { r.push(1); } }
// case: 20102
contract C { uint[] code r; constructor() { r.pop(); } }
// case: 20103
contract C { mapping(uint => uint) code m; }
// case: 20103
struct S { mapping(uint => uint) m; } contract C { S code s; }
// case: 20104
contract C { function f(uint[] code r) external {} }
// case: 20105
contract D { bytes code b = "x"; } contract C { bytes b = type(D).runtimeCode; }
// case: 20106
contract C { uint[] code r; constructor() { uint[] code q = r; q[0] = 1; } }
// case: 20107
contract C { uint code n; }
// case: 9574
contract C { function f(uint[] memory m) internal pure { uint[] code r = m; } }
// case: 2527
contract C { uint[] code r; function f() external pure returns (uint) { return r[0]; } }
// case: 20611
contract C { function f(bytes code b) internal pure { assembly { pop(b) } } }
// ----
// [20101] TypeError: Code cannot change once it is deployed, and this write can run then. Call it only from the constructor.
//  --> main:2:99:
//   |
// 2 | contract C { uint[] code r; constructor() { r = new uint[](1); set(); } function set() internal { r[0] = 1; } function f() external { set(); } }
//   |                                                                                                   ^^^^
// Note: It is reached through this function.
//  --> main:2:82:
//   |
// 2 | contract C { uint[] code r; constructor() { r = new uint[](1); set(); } function set() internal { r[0] = 1; } function f() external { set(); } }
//   |                                                                                  ^^^
// Note: It is reached through this function.
//  --> main:2:120:
//   |
// 2 |  ...  code r; constructor() { r = new uint[](1); set(); } function set() internal { r[0] = 1; } function f() external { set(); } }
//   |                                                                                                          ^
// [20102] TypeError: `uint256[] code` has no member `push`; `code` cannot be resized, so assign it a `new` array of the final length.
//  --> main:2:45:
//   |
// 2 | contract C { uint[] code r; constructor() { r.push(1); } }
//   |                                             ^^^^^^
// [20102] TypeError: `uint256[] code` has no member `pop`; `code` cannot be resized, so assign it a `new` array of the final length.
//  --> main:2:45:
//   |
// 2 | contract C { uint[] code r; constructor() { r.pop(); } }
//   |                                             ^^^^^
// [20103] TypeError: A mapping cannot be in `code`. Use an array that is sorted by key.
//  --> main:2:14:
//   |
// 2 | contract C { mapping(uint => uint) code m; }
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20103] TypeError: A mapping cannot be in `code`. Use an array that is sorted by key.
//  --> main:2:52:
//   |
// 2 | struct S { mapping(uint => uint) m; } contract C { S code s; }
//   |                                                    ^^^^^^^^
// [20104] TypeError: `code` means nothing to another contract. Use `memory` or `calldata`.
//  --> main:2:25:
//   |
// 2 | contract C { function f(uint[] code r) external {} }
//   |                         ^^^^^^^^^^^^^
// [20105] TypeError: A contract with `code` variables has no fixed runtime code. Use `creationCode`.
//  --> main:2:59:
//   |
// 2 | contract D { bytes code b = "x"; } contract C { bytes b = type(D).runtimeCode; }
//   |                                                           ^^^^^^^^^^^^^^^^^^^
// [20106] TypeError: A `code` reference is read-only. In the constructor, write through the name of the state variable.
//  --> main:2:64:
//   |
// 2 | contract C { uint[] code r; constructor() { uint[] code q = r; q[0] = 1; } }
//   |                                                                ^^^^
// [20107] TypeError: `code` is for a state variable of reference type. For a value use `immutable`, and for a constant leave it out.
//  --> main:2:14:
//   |
// 2 | contract C { uint code n; }
//   |              ^^^^^^^^^^^
// [9574] TypeError: Expected `uint256[] code`, found `uint256[] memory`.
//  --> main:2:58:
//   |
// 2 | contract C { function f(uint[] memory m) internal pure { uint[] code r = m; } }
//   |                                                          ^^^^^^^^^^^^^^^^^
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:2:80:
//   |
// 2 | contract C { uint[] code r; function f() external pure returns (uint) { return r[0]; } }
//   |                                                                                ^
// [20611] TypeError: The compiler chooses how a generic, data enum, linear, `code` or `slice` value is held. Copy what assembly needs to a plain variable.
//  --> main:2:70:
//   |
// 2 | contract C { function f(bytes code b) internal pure { assembly { pop(b) } } }
//   |                                                                      ^
