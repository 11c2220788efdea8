// Control flow and state mutability.
// case: 3464
function pick(bytes storage data, bool flag) pure returns (bytes storage chosen) {
    if (flag) chosen = data;
}
// case: 6321
function price(bool flag) pure returns (uint256) { if (flag) return 1; }
// case: 5740
function run() pure { revert(); assert(true); }
// case: 8961
contract Vault { uint256 total; function peek() public view { total = 1; } }
// case: 2527
function time() pure returns (uint256) { return block.timestamp; }
// case: 4006
contract Vault { modifier paid() { require(msg.value > 0); _; } function run() public paid {} }
// case: 5887
contract Vault { function run() public returns (uint256) { return msg.value; } }
// case: 2018
function one() returns (uint256) { return 1; }
// ----
// [3464] TypeError: This pointer may be returned without being assigned.
//  --> main:2:60:
//   |
// 2 | function pick(bytes storage data, bool flag) pure returns (bytes storage chosen) {
//   |                                                            ^^^^^^^^^^^^^^^^^^^^
// [6321] Warning: Some path returns no value for this result. Add a `return`, or name it.
//  --> main:2:41:
//   |
// 2 | function price(bool flag) pure returns (uint256) { if (flag) return 1; }
//   |                                         ^^^^^^^
// [5740] Warning: This code can never run.
//  --> main:2:33:
//   |
// 2 | function run() pure { revert(); assert(true); }
//   |                                 ^^^^^^^^^^^^
// [8961] TypeError: This can change the state, but the function is `view`.
//  --> main:2:63:
//   |
// 2 | contract Vault { uint256 total; function peek() public view { total = 1; } }
//   |                                                               ^^^^^
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:2:49:
//   |
// 2 | function time() pure returns (uint256) { return block.timestamp; }
//   |                                                 ^^^^^^^^^^^^^^^
// [4006] TypeError: This reads `msg.value`. Mark the function `payable`.
//  --> main:2:87:
//   |
// 2 | contract Vault { modifier paid() { require(msg.value > 0); _; } function run() public paid {} }
//   |                                                                                       ^^^^
// [5887] TypeError: This reads `msg.value`. Mark the function `payable`.
//  --> main:2:67:
//   |
// 2 | contract Vault { function run() public returns (uint256) { return msg.value; } }
//   |                                                                   ^^^^^^^^^
// [2018] Warning: This function can be `pure`.
//  --> main:2:1:
//   |
// 2 | function one() returns (uint256) { return 1; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
