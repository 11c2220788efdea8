// Names and overloads.
// case: 7576
function total() returns (uint256) { return amount; }
// case: 2333
contract Vault { uint256 total; bool total; }
// case: 9097
contract Base { uint256 total; }
contract Vault is Base { uint256 total; }
// case: 3726
contract Vault { uint256 this; }
// case: 6335
contract Vault { uint256 leave; }
// case: 2519
contract Vault { uint256 total; function set(uint256 total) public {} }
// case: 2319
contract Vault { uint256 gasleft; }
// case: 8760
contract Vault { function lock() external {} function set(bool lock) public {} }
// case: 7920
contract Vault { Absent position; }
// case: 9322
function pay(bool) {}
function pay(address) {}
function run() { pay(1); }
// case: 4487
function pay(uint8) {}
function pay(uint16) {}
function run() { pay(1); }
// case: 2144
function pay(bool) {}
function pay(address) {}
function run() { pay; }
// case: 3112
contract Vault { modifier locked() { _; } function run() public { locked; } }
// case: 7359
function time() view returns (uint256) { return now; }
// case: 3557
function digest() { sha3("vault"); }
// case: 8050
function close() { suicide(payable(0)); }
// case: 5159
function close() { selfdestruct(payable(0)); }
// case: 3726
function pay(address this) {}
// case: 2333
struct block { bool open; }
struct block { bool open; }
// case: 7407
function run(uint8 fee) returns (bool fee) { fee = true; }
// ----
// [7576] DeclarationError: `amount` is not declared, or not visible here.
//  --> main:2:45:
//   |
// 2 | function total() returns (uint256) { return amount; }
//   |                                             ^^^^^^
// [2333] DeclarationError: `total` is already declared. Rename one of the two.
//  --> main:2:33:
//   |
// 2 | contract Vault { uint256 total; bool total; }
//   |                                 ^^^^^^^^^^
// Note: The other declaration is here.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 total; bool total; }
//   |                  ^^^^^^^^^^^^^
// [9097] DeclarationError: `total` is already declared. Rename one of the two.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { uint256 total; }
//   |                          ^^^^^^^^^^^^^
// Note: The other declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { uint256 total; }
//   |                 ^^^^^^^^^^^^^
// [3726] DeclarationError: The name `this` has a meaning of its own. Choose another.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 this; }
//   |                  ^^^^^^^^^^^^
// [6335] Warning: `leave` will become a keyword. Choose another name.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 leave; }
//   |                  ^^^^^^^^^^^^^
// [2519] Warning: This `total` hides another declaration. Rename one of them.
//  --> main:2:46:
//   |
// 2 | contract Vault { uint256 total; function set(uint256 total) public {} }
//   |                                              ^^^^^^^^^^^^^
// Note: The other is here.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 total; function set(uint256 total) public {} }
//   |                  ^^^^^^^^^^^^^
// [2319] Warning: This hides the built-in `gasleft`. Choose another name.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 gasleft; }
//   |                  ^^^^^^^^^^^^^^^
// [8760] Warning: This `lock` has the name of another declaration. Rename one of them.
//  --> main:2:59:
//   |
// 2 | contract Vault { function lock() external {} function set(bool lock) public {} }
//   |                                                           ^^^^^^^^^
// Note: The other is here.
//  --> main:2:18:
//   |
// 2 | contract Vault { function lock() external {} function set(bool lock) public {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:2:18:
//   |
// 2 | contract Vault { Absent position; }
//   |                  ^^^^^^
// [9322] TypeError: No `pay` takes these arguments.
//  --> main:4:18:
//   |
// 4 | function run() { pay(1); }
//   |                  ^^^
// [4487] TypeError: More than one `pay` fits. Convert the arguments to choose.
//  --> main:4:18:
//   |
// 4 | function run() { pay(1); }
//   |                  ^^^
// [2144] TypeError: `pay` is overloaded, so it must be called.
//  --> main:4:18:
//   |
// 4 | function run() { pay; }
//   |                  ^^^
// [3112] TypeError: A modifier is named only in a function's header.
//  --> main:2:67:
//   |
// 2 | contract Vault { modifier locked() { _; } function run() public { locked; } }
//   |                                                                   ^^^^^^
// [7359] TypeError: `now` is gone. Use `block.timestamp`.
//  --> main:2:49:
//   |
// 2 | function time() view returns (uint256) { return now; }
//   |                                                 ^^^
// [3557] TypeError: `sha3` is gone. Use `keccak256`.
//  --> main:2:21:
//   |
// 2 | function digest() { sha3("vault"); }
//   |                     ^^^^
// [8050] TypeError: `suicide` is gone. Use `selfdestruct`.
//  --> main:2:20:
//   |
// 2 | function close() { suicide(payable(0)); }
//   |                    ^^^^^^^
// [5159] Warning: `selfdestruct` is deprecated, and since Cancun rarely deletes anything.
//  --> main:2:20:
//   |
// 2 | function close() { selfdestruct(payable(0)); }
//   |                    ^^^^^^^^^^^^
// [3726] DeclarationError: The name `this` has a meaning of its own. Choose another.
//  --> main:2:14:
//   |
// 2 | function pay(address this) {}
//   |              ^^^^^^^^^^^^
// [2333] DeclarationError: `block` is already declared. Rename one of the two.
//  --> main:3:1:
//   |
// 3 | struct block { bool open; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The other declaration is here.
//  --> main:2:1:
//   |
// 2 | struct block { bool open; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7407] TypeError: Expected `uint8`, found `bool`.
//  --> main:2:52:
//   |
// 2 | function run(uint8 fee) returns (bool fee) { fee = true; }
//   |                                                    ^^^^
