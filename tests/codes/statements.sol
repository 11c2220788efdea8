// Statements, `try` and `catch`.
interface Oracle { function price() external returns (uint256); }
// case: 1941
function run() { unchecked { unchecked {} } }
// case: 9079
function run(bool flag) { if (flag) uint256 total; }
// case: 6102
function run() { break; }
// case: 4123
function run() { continue; }
// case: 4538
function run() { throw; }
// case: 2573
contract Vault { modifier wrapping() { unchecked { _; } } }
// case: 3757
function run() { 2**300; }
// case: 9302
function run(address target) { target.call(""); }
// case: 5878
function run(address payable payee) { payee.send(1); }
// case: 6133
function run() pure { 1 + 2; }
// case: 4182
function run() { mapping(address => bool) storage owners; }
// case: 7364
function run() { (bool low, bool high) = (true, true, true); }
// case: 9574
function run() { bool flag = 1; }
// case: 5107
function run() { ufixed256x77 rate = 1 / 3; }
// case: 4486
function run() { uint256 share = 1 / 2; }
// case: 6777
function run() returns (bool) { return; }
// case: 7552
contract Vault { modifier locked() { _; return 1; } }
// case: 5132
function run() returns (bool, bool) { return (true, true, true); }
// case: 8863
function run() { return true; }
// case: 5992
function run() returns (bool, bool) { return (true, 1); }
// case: 6359
function run() returns (bool) { return 1; }
// case: 9292
function paid() {}
function run() { emit paid(); }
// case: 1885
function locked() {}
function run() { revert locked(); }
// case: 2536
function local() {}
function run() { try local() {} catch {} }
// case: 5347
function run(Oracle oracle) { try oracle.price {} catch {} }
// case: 2800
function run(Oracle oracle) { try oracle.price() returns (uint256, bool) {} catch {} }
// case: 6509
function run(Oracle oracle) { try oracle.price() returns (bool) {} catch {} }
// case: 5320
function run(Oracle oracle) { try oracle.price() {} catch {} catch (bytes memory) {} }
// case: 6231
function run(Oracle oracle) { try oracle.price() {} catch (uint256) {} }
// case: 9908
// settings: {"evmVersion": "homestead"}
function run(Oracle oracle) { try oracle.price() {} catch (bytes memory) {} }
// case: 1036
function run(Oracle oracle) {
    try oracle.price() {} catch Error(string memory) {} catch Error(string memory) {}
}
// case: 2943
function run(Oracle oracle) { try oracle.price() {} catch Error(bytes memory) {} }
// case: 1812
// settings: {"evmVersion": "homestead"}
function run(Oracle oracle) { try oracle.price() {} catch Panic(uint256) {} }
// case: 6732
function run(Oracle oracle) { try oracle.price() {} catch Panic(uint256) {} catch Panic(uint256) {} }
// case: 1271
function run(Oracle oracle) { try oracle.price() {} catch Panic(uint8) {} }
// case: 3542
function run(Oracle oracle) { try oracle.price() {} catch Stale(uint256) {} }
// case: 2800
interface Pool { function sync() external; }
function run(Pool pool) { try pool.sync(1) returns (bool) {} catch {} }
// case: 5347
function run() { try uint8(1) {} catch {} }
// case: 9582
interface Pool { function sync() external; }
function run(Pool pool) { try pool.sync() returns (bool) { pool.absent; } catch {} }
// case: 4182
function run() { mapping(address => bool) memory owners; }
// case: 7364
struct Book { mapping(address => bool) owners; }
function run() { Book memory book = run(); }
// case: 2519
function run(bool open) { if (open) bool open; }
// ----
// [1941] SyntaxError: This is within an `unchecked` block already.
//  --> main:3:30:
//   |
// 3 | function run() { unchecked { unchecked {} } }
//   |                              ^^^^^^^^^^^^
// [9079] SyntaxError: Put braces around this declaration.
//  --> main:3:37:
//   |
// 3 | function run(bool flag) { if (flag) uint256 total; }
//   |                                     ^^^^^^^^^^^^^
// [6102] SyntaxError: This belongs inside a loop.
//  --> main:3:18:
//   |
// 3 | function run() { break; }
//   |                  ^^^^^
// [4123] SyntaxError: This belongs inside a loop.
//  --> main:3:18:
//   |
// 3 | function run() { continue; }
//   |                  ^^^^^^^^
// [4538] SyntaxError: `throw` is gone. Use `revert()`.
//  --> main:3:18:
//   |
// 3 | function run() { throw; }
//   |                  ^^^^^
// [2573] SyntaxError: `_` cannot stand in an `unchecked` block.
//  --> main:3:52:
//   |
// 3 | contract Vault { modifier wrapping() { unchecked { _; } } }
//   |                                                    ^
// [3757] TypeError: No type holds this number.
//  --> main:3:18:
//   |
// 3 | function run() { 2**300; }
//   |                  ^^^^^^
// [9302] Warning: The call may fail unnoticed. Check its result.
//  --> main:3:32:
//   |
// 3 | function run(address target) { target.call(""); }
//   |                                ^^^^^^^^^^^^^^^
// [5878] Warning: The transfer may fail unnoticed. Check its result.
//  --> main:3:39:
//   |
// 3 | function run(address payable payee) { payee.send(1); }
//   |                                       ^^^^^^^^^^^^^
// [6133] Warning: This statement does nothing.
//  --> main:3:23:
//   |
// 3 | function run() pure { 1 + 2; }
//   |                       ^^^^^
// [4182] TypeError: A local mapping must point to one in storage.
//  --> main:3:18:
//   |
// 3 | function run() { mapping(address => bool) storage owners; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7364] TypeError: There are 2 variables for 3 values.
//  --> main:3:18:
//   |
// 3 | function run() { (bool low, bool high) = (true, true, true); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9574] TypeError: Expected `bool`, found `literal 1`.
//  --> main:3:18:
//   |
// 3 | function run() { bool flag = 1; }
//   |                  ^^^^^^^^^^^^^
// [5107] TypeError: Expected `ufixed256x77`, found `literal 1 / 3`. Convert it explicitly if that is meant.
//  --> main:3:18:
//   |
// 3 | function run() { ufixed256x77 rate = 1 / 3; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [4486] TypeError: Expected `uint256`, found `literal 1 / 2`.
//  --> main:3:18:
//   |
// 3 | function run() { uint256 share = 1 / 2; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^
// [6777] TypeError: Give `return` the function's results.
//  --> main:3:33:
//   |
// 3 | function run() returns (bool) { return; }
//   |                                 ^^^^^^^
// [7552] TypeError: A modifier returns nothing.
//  --> main:3:41:
//   |
// 3 | contract Vault { modifier locked() { _; return 1; } }
//   |                                         ^^^^^^^^
// [5132] TypeError: The function has 2 results, and this gives 3.
//  --> main:3:39:
//   |
// 3 | function run() returns (bool, bool) { return (true, true, true); }
//   |                                       ^^^^^^^^^^^^^^^^^^^^^^^^^
// [8863] TypeError: The function has 0 results, and this gives 1.
//  --> main:3:18:
//   |
// 3 | function run() { return true; }
//   |                  ^^^^^^^^^^^
// [5992] TypeError: Expected `(bool, bool)`, found `(bool, literal 1)`.
//  --> main:3:46:
//   |
// 3 | function run() returns (bool, bool) { return (true, 1); }
//   |                                              ^^^^^^^^^
// [6359] TypeError: Expected `bool`, found `literal 1`.
//  --> main:3:40:
//   |
// 3 | function run() returns (bool) { return 1; }
//   |                                        ^
// [9292] TypeError: `emit` takes an event.
//  --> main:4:23:
//   |
// 4 | function run() { emit paid(); }
//   |                       ^^^^
// [1885] TypeError: `revert` takes an error.
//  --> main:4:25:
//   |
// 4 | function run() { revert locked(); }
//   |                         ^^^^^^
// [2536] TypeError: `try` takes an external call or a contract creation.
//  --> main:4:22:
//   |
// 4 | function run() { try local() {} catch {} }
//   |                      ^^^^^^^
// [5347] TypeError: `try` takes an external call or a contract creation.
//  --> main:3:35:
//   |
// 3 | function run(Oracle oracle) { try oracle.price {} catch {} }
//   |                                   ^^^^^^^^^^^^
// [2800] TypeError: The call has 1 results, and 2 are declared.
//  --> main:3:50:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() returns (uint256, bool) {} catch {} }
//   |                                                  ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6509] TypeError: Declare this as `uint256`, as the call returns it.
//  --> main:3:59:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() returns (bool) {} catch {} }
//   |                                                           ^^^^
// [5320] TypeError: An earlier clause catches the same.
//  --> main:3:62:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch {} catch (bytes memory) {} }
//   |                                                              ^^^^^^^^^^^^^^^^^^^^^^^
// [6231] TypeError: This clause takes one `bytes memory`.
//  --> main:3:53:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch (uint256) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^
// [9908] TypeError: Reading the reason needs `evmVersion` byzantium or later.
//  --> main:4:53:
//   |
// 4 | function run(Oracle oracle) { try oracle.price() {} catch (bytes memory) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^^^^^^
// [1036] TypeError: An earlier clause catches the same.
//  --> main:4:57:
//   |
// 4 |     try oracle.price() {} catch Error(string memory) {} catch Error(string memory) {}
//   |                                                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2943] TypeError: This clause takes one `string memory`.
//  --> main:3:53:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch Error(bytes memory) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1812] TypeError: Reading the reason needs `evmVersion` byzantium or later.
//  --> main:4:53:
//   |
// 4 | function run(Oracle oracle) { try oracle.price() {} catch Panic(uint256) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^^^^^^
// [6732] TypeError: An earlier clause catches the same.
//  --> main:3:77:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch Panic(uint256) {} catch Panic(uint256) {} }
//   |                                                                             ^^^^^^^^^^^^^^^^^^^^^^^
// [1271] TypeError: This clause takes one `uint256`.
//  --> main:3:53:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch Panic(uint8) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^^^^
// [3542] TypeError: Only `Error` and `Panic` can be caught by name.
//  --> main:3:53:
//   |
// 3 | function run(Oracle oracle) { try oracle.price() {} catch Stale(uint256) {} }
//   |                                                     ^^^^^^^^^^^^^^^^^^^^^^^
// [2800] TypeError: The call has 0 results, and 1 are declared.
//  --> main:4:44:
//   |
// 4 | function run(Pool pool) { try pool.sync(1) returns (bool) {} catch {} }
//   |                                            ^^^^^^^^^^^^^^^^^
// [5347] TypeError: `try` takes an external call or a contract creation.
//  --> main:3:22:
//   |
// 3 | function run() { try uint8(1) {} catch {} }
//   |                      ^^^^^^^^
// [9582] TypeError: `Pool` has no member `absent`.
//  --> main:4:60:
//   |
// 4 | function run(Pool pool) { try pool.sync() returns (bool) { pool.absent; } catch {} }
//   |                                                            ^^^^^^^^^^^
// [4182] TypeError: A local mapping must point to one in storage.
//  --> main:3:18:
//   |
// 3 | function run() { mapping(address => bool) memory owners; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7364] TypeError: There are 1 variables for 0 values.
//  --> main:4:18:
//   |
// 4 | function run() { Book memory book = run(); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^
// [2519] Warning: This `open` hides another declaration. Rename one of them.
//  --> main:3:37:
//   |
// 3 | function run(bool open) { if (open) bool open; }
//   |                                     ^^^^^^^^^
// Note: The other is here.
//  --> main:3:14:
//   |
// 3 | function run(bool open) { if (open) bool open; }
//   |              ^^^^^^^^^
