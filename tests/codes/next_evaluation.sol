pragma experimental next;
function half(uint n) pure returns (uint) { require(n % 2 == 0, "odd"); return n / 2; }
function unit(comptime uint n) pure returns (uint) { return comptime(10 ** n); }
// case: 20901
function f(uint n) pure returns (uint) { return comptime(half(n)); }
// case: 20901
function f(uint n) pure returns (uint) { return unit(n); }
// case: 20902
function quarter(uint n) pure returns (uint) { return half(half(n)); } uint constant A = quarter(6);
// case: 20902
contract C { function f() external pure returns (uint) { return unit(78); } }
// case: 20903
function hash() pure returns (bytes32) { return sha256("x"); } bytes32 constant A = hash();
// case: 20904
function count() pure returns (uint) { uint[N] memory all; return all.length; } uint constant N = count();
// case: 20905
function pick() pure returns (function (uint) pure returns (uint)) { return half; } function f() pure { comptime(pick()); }
// case: 20906
function spin() pure returns (uint n) { while (true) n ^= 1; } uint constant A = spin();
// case: 20906
function wide() pure returns (uint) { return new bytes(2 ** 25).length; } uint constant A = wide();
// case: 20907
contract C { function f(comptime uint n) external {} }
// case: 20908
function f(comptime uint n) pure { n++; }
// ----
// [20901] TypeError: This is not known at compile time. Use literals, constants, `comptime` parameters, and `pure` functions that are not `virtual`.
//  --> main:4:63:
//   |
// 4 | function f(uint n) pure returns (uint) { return comptime(half(n)); }
//   |                                                               ^
// [20901] TypeError: This is not known at compile time. Use literals, constants, `comptime` parameters, and `pure` functions that are not `virtual`.
//  --> main:4:54:
//   |
// 4 | function f(uint n) pure returns (uint) { return unit(n); }
//   |                                                      ^
// [20902] TypeError: Computing this reverts with "odd". Change its inputs, or compute it at run time.
//  --> main:4:90:
//   |
// 4 | function quarter(uint n) pure returns (uint) { return half(half(n)); } uint constant A = quarter(6);
//   |                                                                                          ^^^^^^^^^^
// Note: It stops here.
//  --> main:2:45:
//   |
// 2 | function half(uint n) pure returns (uint) { require(n % 2 == 0, "odd"); return n / 2; }
//   |                                             ^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: That is called from here.
//  --> main:4:55:
//   |
// 4 | function quarter(uint n) pure returns (uint) { return half(half(n)); } uint constant A = quarter(6);
//   |                                                       ^^^^^^^^^^^^^
// [20902] TypeError: Computing this reverts with `Panic(0x11)`. Change its inputs, or compute it at run time.
//  --> main:3:70:
//   |
// 3 | function unit(comptime uint n) pure returns (uint) { return comptime(10 ** n); }
//   |                                                                      ^^^^^^^
// Note: That code is made for this call.
//  --> main:4:65:
//   |
// 4 | contract C { function f() external pure returns (uint) { return unit(78); } }
//   |                                                                 ^^^^^^^^
// [20903] TypeError: The compiler calls no contract, not even a precompiled one. Compute this at run time, perhaps into an `immutable`.
//  --> main:4:85:
//   |
// 4 | function hash() pure returns (bytes32) { return sha256("x"); } bytes32 constant A = hash();
//   |                                                                                     ^^^^^^
// Note: It stops here.
//  --> main:4:49:
//   |
// 4 | function hash() pure returns (bytes32) { return sha256("x"); } bytes32 constant A = hash();
//   |                                                 ^^^^^^^^^^^
// [20904] TypeError: A length needs this constant, but computing it needs a type with that length, or code that has errors. Compute it without either.
//  --> main:4:81:
//   |
// 4 | function count() pure returns (uint) { uint[N] memory all; return all.length; } uint constant N = count();
//   |                                                                                 ^^^^^^^^^^^^^^^^^^^^^^^^^
// [20905] TypeError: `function (uint256) pure returns (uint256)` cannot outlive its evaluation. Compute one value, without pointers or functions in it.
//  --> main:4:114:
//   |
// 4 |  ... () pure returns (function (uint) pure returns (uint)) { return half; } function f() pure { comptime(pick()); }
//   |                                                                                                          ^^^^^^
// [20906] TypeError: Computing this takes over 10000000 steps, or over 1024 nested calls. Each word that it copies or hashes counts too. Split it into several constants.
//  --> main:4:82:
//   |
// 4 | function spin() pure returns (uint n) { while (true) n ^= 1; } uint constant A = spin();
//   |                                                                                  ^^^^^^
// Note: It stops here.
//  --> main:4:41:
//   |
// 4 | function spin() pure returns (uint n) { while (true) n ^= 1; } uint constant A = spin();
//   |                                         ^^^^^^^^^^^^^^^^^^^
// [20906] TypeError: Computing this takes over 16 MiB of memory. Split it into several constants.
//  --> main:4:93:
//   |
// 4 | function wide() pure returns (uint) { return new bytes(2 ** 25).length; } uint constant A = wide();
//   |                                                                                             ^^^^^^
// Note: It stops here.
//  --> main:4:46:
//   |
// 4 | function wide() pure returns (uint) { return new bytes(2 ** 25).length; } uint constant A = wide();
//   |                                              ^^^^^^^^^^^^^^^^^^
// [20907] TypeError: Only a free, internal or private function that is not `virtual` takes `comptime` parameters. Remove the word.
//  --> main:4:14:
//   |
// 4 | contract C { function f(comptime uint n) external {} }
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20908] TypeError: A `comptime` parameter cannot change. Copy it to a local variable.
//  --> main:4:36:
//   |
// 4 | function f(comptime uint n) pure { n++; }
//   |                                    ^
