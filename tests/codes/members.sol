// Members of values and types.
// case: 6675
contract Vault {
    function pay(bool) public {}
    function pay(address) public {}
    function run() public { this.pay.selector; }
}
// case: 9582
function run(uint256 total) { total.length; }
// case: 4994
function run(bool[] memory flags) { flags.push(true); }
// case: 8827
contract Vault {}
function run() { (new Vault).value(1)(); }
// case: 8477
library Locks { function lock() public {} }
function run() { Locks.lock.value(1)(); }
// case: 8820
function run(function() external hook) { hook.value(1)(); }
// case: 6005
struct Order { bool open; }
function order() returns (Order memory) {}
function run() { order.open; }
// case: 3125
contract Vault { function run() public { this.balance; } }
// case: 9862
function run(address payee) { payee.transfer(1); }
// case: 7598
// settings: {"evmVersion": "byzantium"}
function run(address target) { target.codehash; }
// case: 7139
contract Vault { receive() external payable { msg.data; } }
// case: 9274
contract Vault { uint256 immutable fee = 1; }
function run() { type(Vault).runtimeCode; }
// case: 6417
contract Vault { constructor() { assembly {} } }
function run() { type(Vault).runtimeCode; }
// case: 5805
contract Vault { constructor() { this.lock(); } function lock() public {} }
// case: 1621
function run(function() external hook) { hook.gas(1)(); }
// case: 8871
struct Book { mapping(address => bool) owners; }
function run(Book[] storage books) { books.push(books[0]); }
// case: 9207
function run(address payable payee) { payee.transfer(1); }
// case: 8113
function run() { block.blockhash(1); }
// case: 2256
function run(address target) { target.callcode(""); }
// case: 1400
function run() { msg.gas; }
// case: 8417
function run() { block.difficulty; }
// case: 9432
// settings: {"evmVersion": "london"}
function run() { block.prevrandao; }
// case: 3081
// settings: {"evmVersion": "petersburg"}
function run() { block.chainid; }
// case: 5921
// settings: {"evmVersion": "berlin"}
function run() { block.basefee; }
// case: 1006
// settings: {"evmVersion": "shanghai"}
function run() { block.blobbasefee; }
// case: 1048
function run() { block.slotnum; }
// case: 8477
function run(address target) { target.delegatecall.value(1)(""); }
// case: 6675
struct Pair { bool left; bool left; }
function run(Pair memory pair) { pair.left; }
// case: 6675
enum Phase { Open, Open }
function run() { Phase.Open; }
// ----
// [6675] TypeError: More than one `pay` fits here.
//  --> main:5:29:
//   |
// 5 |     function run() public { this.pay.selector; }
//   |                             ^^^^^^^^
// [9582] TypeError: `uint256` has no member `length`.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total.length; }
//   |                               ^^^^^^^^^^^^
// [4994] TypeError: `bool[] memory` has no member `push` outside storage.
//  --> main:2:37:
//   |
// 2 | function run(bool[] memory flags) { flags.push(true); }
//   |                                     ^^^^^^^^^^
// [8827] TypeError: `function () returns (Vault)` has no member `value`, since the constructor is not `payable`.
//  --> main:3:18:
//   |
// 3 | function run() { (new Vault).value(1)(); }
//   |                  ^^^^^^^^^^^^^^^^^
// [8477] TypeError: `function ()` has no member `value`, since a library takes no Ether.
//  --> main:3:18:
//   |
// 3 | function run() { Locks.lock.value(1)(); }
//   |                  ^^^^^^^^^^^^^^^^
// [8820] TypeError: `function () external` has no member `value`, since the function is not `payable`.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook.value(1)(); }
//   |                                          ^^^^^^^^^^
// [6005] TypeError: `function () returns (Order memory)` has no member `open`; perhaps the function should be called first.
//  --> main:4:18:
//   |
// 4 | function run() { order.open; }
//   |                  ^^^^^^^^^^
// [3125] TypeError: `Vault` has no member `balance`; convert it with `address(..)` first.
//  --> main:2:42:
//   |
// 2 | contract Vault { function run() public { this.balance; } }
//   |                                          ^^^^^^^^^^^^
// [9862] TypeError: `address` has no member `transfer`; convert it with `payable(..)` first.
//  --> main:2:31:
//   |
// 2 | function run(address payee) { payee.transfer(1); }
//   |                               ^^^^^^^^^^^^^^
// [7598] TypeError: `codehash` needs `evmVersion` constantinople or later.
//  --> main:3:32:
//   |
// 3 | function run(address target) { target.codehash; }
//   |                                ^^^^^^^^^^^^^^^
// [7139] TypeError: `receive` runs only when there is no calldata.
//  --> main:2:47:
//   |
// 2 | contract Vault { receive() external payable { msg.data; } }
//   |                                               ^^^^^^^^
// [9274] TypeError: A contract with immutables has no fixed runtime code.
//  --> main:3:18:
//   |
// 3 | function run() { type(Vault).runtimeCode; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [6417] Warning: The constructor has assembly, and so may deploy other code than this.
//  --> main:3:18:
//   |
// 3 | function run() { type(Vault).runtimeCode; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [5805] Warning: The contract has no code while its constructor runs, so a call through `this` fails.
//  --> main:2:34:
//   |
// 2 | contract Vault { constructor() { this.lock(); } function lock() public {} }
//   |                                  ^^^^
// [1621] TypeError: Write `{gas: ..}` in its place.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook.gas(1)(); }
//   |                                          ^^^^^^^^
// [8871] TypeError: A type with a mapping cannot be copied. Use `push()` without an argument.
//  --> main:3:38:
//   |
// 3 | function run(Book[] storage books) { books.push(books[0]); }
//   |                                      ^^^^^^^^^^
// [9207] Warning: `transfer` is deprecated. Use `call{value: ..}("")` and check its result.
//  --> main:2:39:
//   |
// 2 | function run(address payable payee) { payee.transfer(1); }
//   |                                       ^^^^^^^^^^^^^^
// [8113] TypeError: `block.blockhash` is gone. Use `blockhash`.
//  --> main:2:18:
//   |
// 2 | function run() { block.blockhash(1); }
//   |                  ^^^^^^^^^^^^^^^
// [2256] TypeError: `callcode` is gone. Use `delegatecall`.
//  --> main:2:32:
//   |
// 2 | function run(address target) { target.callcode(""); }
//   |                                ^^^^^^^^^^^^^^^
// [1400] TypeError: `msg.gas` is gone. Use `gasleft()`.
//  --> main:2:18:
//   |
// 2 | function run() { msg.gas; }
//   |                  ^^^^^^^
// [8417] Warning: Since Paris this is `block.prevrandao`.
//  --> main:2:18:
//   |
// 2 | function run() { block.difficulty; }
//   |                  ^^^^^^^^^^^^^^^^
// [9432] Warning: Before Paris this is `block.difficulty`.
//  --> main:3:18:
//   |
// 3 | function run() { block.prevrandao; }
//   |                  ^^^^^^^^^^^^^^^^
// [3081] TypeError: `chainid` needs `evmVersion` istanbul or later.
//  --> main:3:18:
//   |
// 3 | function run() { block.chainid; }
//   |                  ^^^^^^^^^^^^^
// [5921] TypeError: `basefee` needs `evmVersion` london or later.
//  --> main:3:18:
//   |
// 3 | function run() { block.basefee; }
//   |                  ^^^^^^^^^^^^^
// [1006] TypeError: `blobbasefee` needs `evmVersion` cancun or later.
//  --> main:3:18:
//   |
// 3 | function run() { block.blobbasefee; }
//   |                  ^^^^^^^^^^^^^^^^^
// [1048] TypeError: `slotnum` needs `evmVersion` amsterdam or later.
//  --> main:2:18:
//   |
// 2 | function run() { block.slotnum; }
//   |                  ^^^^^^^^^^^^^
// [8477] TypeError: `function (bytes memory) returns (bool, bytes memory)` has no member `value`, since `delegatecall` sends no Ether.
//  --> main:2:32:
//   |
// 2 | function run(address target) { target.delegatecall.value(1)(""); }
//   |                                ^^^^^^^^^^^^^^^^^^^^^^^^^
// [6675] TypeError: More than one `left` fits here.
//  --> main:3:34:
//   |
// 3 | function run(Pair memory pair) { pair.left; }
//   |                                  ^^^^^^^^^
// [6675] TypeError: More than one `Open` fits here.
//  --> main:3:18:
//   |
// 3 | function run() { Phase.Open; }
//   |                  ^^^^^^^^^^
