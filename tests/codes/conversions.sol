// Conversions.
// case: 7407
function run(uint8 small, uint16 large) { small = large; }
// case: 4426
function run(ufixed256x77 rate) { rate = 1 / 3; }
// case: 2326
function run(uint256 share) { share = 1 / 2; }
// case: 1744
contract Vault { function run() public { super(this); } }
// case: 5153
function run() { uint8({value: 1}); }
// case: 2558
function run() { uint8(1, 2); }
// case: 7398
contract Vault { receive() external payable {} }
function run(address vault) { Vault(vault); }
// case: 5030
function run(function() external hook) { address(hook); }
// case: 9640
function run(int8 small) { uint16(small); }
// ----
// [7407] TypeError: Expected `uint8`, found `uint16`. Convert it explicitly if that is meant.
//  --> main:2:51:
//   |
// 2 | function run(uint8 small, uint16 large) { small = large; }
//   |                                                   ^^^^^
// [4426] TypeError: Expected `ufixed256x77`, found `literal 1 / 3`. Convert it explicitly if that is meant.
//  --> main:2:42:
//   |
// 2 | function run(ufixed256x77 rate) { rate = 1 / 3; }
//   |                                          ^^^^^
// [2326] TypeError: Expected `uint256`, found `literal 1 / 2`.
//  --> main:2:39:
//   |
// 2 | function run(uint256 share) { share = 1 / 2; }
//   |                                       ^^^^^
// [1744] TypeError: Nothing converts to `super`.
//  --> main:2:42:
//   |
// 2 | contract Vault { function run() public { super(this); } }
//   |                                          ^^^^^^^^^^^
// [5153] TypeError: A conversion takes one value, without a name.
//  --> main:2:18:
//   |
// 2 | function run() { uint8({value: 1}); }
//   |                  ^^^^^^^^^^^^^^^^^
// [2558] TypeError: A conversion takes one value, without a name.
//  --> main:2:18:
//   |
// 2 | function run() { uint8(1, 2); }
//   |                  ^^^^^^^^^^^
// [7398] TypeError: `address` does not convert to `Vault`. The contract takes Ether, so convert with `payable(..)` first.
//  --> main:3:31:
//   |
// 3 | function run(address vault) { Vault(vault); }
//   |                               ^^^^^^^^^^^^
// [5030] TypeError: `function () external` does not convert to `address`. Use the function's `.address`.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { address(hook); }
//   |                                          ^^^^^^^^^^^^^
// [9640] TypeError: `int8` does not convert to `uint16`.
//  --> main:2:28:
//   |
// 2 | function run(int8 small) { uint16(small); }
//   |                            ^^^^^^^^^^^^^
