pragma experimental next;
struct S { uint a; }
// case: 20201
contract C { S memory[] all; }
// case: 20201
contract C { function f(S memory[] calldata all) internal {} }
// case: 20202
contract C { bytes code[] titles; }
// case: 20203
contract C { function f(S storage[] memory all) internal { abi.encode(all); } }
// case: 20203
contract C { event E(S storage[] all); }
// case: 20204
contract C { bytes code t = "x"; bytes code[] titles; constructor() { titles.push(t); } }
// case: 20205
contract C { function f(uint[] slice part) public {} }
// case: 20206
contract C { uint[] a; function f() external view { a[1:]; } }
// case: 20206
function f(string memory s) pure { s[1:]; }
// case: 20206
function f(uint[3] memory a) pure { a[1:]; }
// case: 20207
function f(uint storage[] memory a) pure {}
// ----
// [20201] TypeError: Storage can point only into `code`. Remove the location within this type, or keep the data in memory.
//  --> main:3:14:
//   |
// 3 | contract C { S memory[] all; }
//   |              ^^^^^^^^^^^^^^
// [20201] TypeError: Calldata and `code` hold no pointers. Remove the location within this type, or keep the data in memory.
//  --> main:3:25:
//   |
// 3 | contract C { function f(S memory[] calldata all) internal {} }
//   |                         ^^^^^^^^^^^^^^^^^^^^^^^
// [20202] Warning: These pointers mean nothing under other code. Behind a proxy or `delegatecall`, store indices.
//  --> main:3:14:
//   |
// 3 | contract C { bytes code[] titles; }
//   |              ^^^^^^^^^^^^^^^^^^^
// [20203] TypeError: A pointer means nothing outside its contract. Copy what it points to into memory.
//  --> main:3:71:
//   |
// 3 | contract C { function f(S storage[] memory all) internal { abi.encode(all); } }
//   |                                                                       ^^^
// [20203] TypeError: A pointer means nothing outside its contract. Copy what it points to into memory.
//  --> main:3:22:
//   |
// 3 | contract C { event E(S storage[] all); }
//   |                      ^^^^^^^^^^^^^^^
// [20204] TypeError: Until the constructor ends, `code` data has no address to store. Store the pointer in a later call.
//  --> main:3:71:
//   |
// 3 | contract C { bytes code t = "x"; bytes code[] titles; constructor() { titles.push(t); } }
//   |                                                                       ^^^^^^^^^^^
// [20205] TypeError: `slice` means nothing to another contract. Use `memory` or `calldata`.
//  --> main:3:25:
//   |
// 3 | contract C { function f(uint[] slice part) public {} }
//   |                         ^^^^^^^^^^^^^^^^^
// [20206] TypeError: Only a dynamic array or `bytes` outside storage can be sliced. Copy it to memory, or convert a string with `bytes(..)`.
//  --> main:3:53:
//   |
// 3 | contract C { uint[] a; function f() external view { a[1:]; } }
//   |                                                     ^^^^^
// [20206] TypeError: Only a dynamic array or `bytes` outside storage can be sliced. Copy it to memory, or convert a string with `bytes(..)`.
//  --> main:3:36:
//   |
// 3 | function f(string memory s) pure { s[1:]; }
//   |                                    ^^^^^
// [20206] TypeError: Only a dynamic array or `bytes` outside storage can be sliced. Copy it to memory, or convert a string with `bytes(..)`.
//  --> main:3:37:
//   |
// 3 | function f(uint[3] memory a) pure { a[1:]; }
//   |                                     ^^^^^
// [20207] TypeError: `uint256` takes no data location. Remove `storage`.
//  --> main:3:12:
//   |
// 3 | function f(uint storage[] memory a) pure {}
//   |            ^^^^^^^^^^^^
