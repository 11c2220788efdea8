// Calls, `new` and call options.
// case: 5704
function run(uint256 total) { total(); }
// case: 9515
struct Book { uint256 size; mapping(address => bool) owners; }
function run() { Book(1); }
// case: 7501
abstract contract Base { function lock() public virtual; }
contract Vault is Base { function lock() public override { Base.lock(); } }
// case: 3419
contract Vault { function lock() public {} }
function run() { Vault.lock(); }
// case: 5052
// settings: {"evmVersion": "homestead"}
function run(address target) { target.staticcall(""); }
// case: 7757
error Locked();
function run() { Locked(); }
// case: 3132
event Paid();
function run() { Paid(); }
// case: 6700
library Locks { function lock() external {} function run() public { Locks.lock(); } }
// case: 6995
function pay(uint256 low, uint256 high) {}
function run() { pay({low: 1, low: 2}); }
// case: 4974
function pay(uint256 amount) {}
function run() { pay({sum: 1}); }
// case: 6160
function pay(uint256 amount) {}
function run() { pay(); }
// case: 9553
function pay(uint256 amount) {}
function run() { pay(true); }
// case: 9755
struct Order { bool open; }
function run() { Order(); }
// case: 6138
function run(address target) returns (bool done) { (done, ) = target.call(); }
// case: 8922
function run(address target) returns (bool done) { (done, ) = target.call("a", "b"); }
// case: 8051
function run(address target) { target.call(1); }
// case: 4323
function run() { keccak256("a", "b"); }
// case: 7556
function run() { keccak256(1); }
// case: 6896
function run(bytes memory name) { erc7201(name); }
// case: 2443
pragma abicoder v1;
import "other";
function run(Names names) { names.set(new string[](1)); }
// file: other
interface Names { function set(string[] memory) external; }
// case: 2428
pragma abicoder v1;
import "other";
function run(Names names) { names.get(); }
// file: other
interface Names { function get() external returns (string[] memory); }
// case: 2971
interface Lock {}
function run() { new Lock(); }
// case: 4614
abstract contract Base {}
function run() { new Base(); }
// case: 1164
function run() { new mapping(address => bool)[](1); }
// case: 3904
function run() { new bool[3](3); }
// case: 5540
struct Order { bool open; }
function run() { new Order(true); }
// case: 8807
function run() { new uint256(1); }
// case: 2622
function run(uint256 total) { total{gas: 1}; }
// case: 2193
function run(function() hook) { hook{gas: 1}(); }
// case: 1645
function run(function() external payable hook) { hook{gas: 1}{value: 1}(); }
// case: 2721
function run(function() external hook) { hook{salt: 0}(); }
// case: 5189
// settings: {"evmVersion": "byzantium"}
contract Vault {}
function run() { new Vault{salt: 0}(); }
// case: 6189
function run(address target) { target.delegatecall{value: 1}(""); }
// case: 2842
function run(address target) { target.staticcall{value: 1}(""); }
// case: 7006
function run(function() external hook) { hook{value: 1}(); }
// case: 9903
contract Vault {}
function run() { new Vault{gas: 1}(); }
// case: 9318
function run(function() external hook) { hook{fee: 1}(); }
// case: 9886
function run(function() external hook) { hook{gas: 1, gas: 2}(); }
// case: 9302
function run(address target) { target.call(); }
// case: 5878
function run(address payable target) { target.send(); }
// case: 6995
function pay(bool, bool, bool, bool) { pay({a: true, b: true, a: true, b: true}); }
// ----
// [5704] TypeError: `uint256` cannot be called.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total(); }
//   |                               ^^^^^^^
// [9515] TypeError: A struct with a mapping exists only in storage.
//  --> main:3:18:
//   |
// 3 | function run() { Book(1); }
//   |                  ^^^^^^^
// [7501] TypeError: This function has no body to call.
//  --> main:3:60:
//   |
// 3 | contract Vault is Base { function lock() public override { Base.lock(); } }
//   |                                                            ^^^^^^^^^^^
// [3419] TypeError: Call this function on an address of its contract.
//  --> main:3:18:
//   |
// 3 | function run() { Vault.lock(); }
//   |                  ^^^^^^^^^^^^
// [5052] TypeError: `staticcall` needs `evmVersion` byzantium or later.
//  --> main:3:32:
//   |
// 3 | function run(address target) { target.staticcall(""); }
//   |                                ^^^^^^^^^^^^^^^^^^^^^
// [7757] TypeError: An error is raised with `revert` or `require`.
//  --> main:3:18:
//   |
// 3 | function run() { Locked(); }
//   |                  ^^^^^^^^
// [3132] TypeError: An event is sent with `emit`.
//  --> main:3:18:
//   |
// 3 | function run() { Paid(); }
//   |                  ^^^^^^
// [6700] TypeError: A library cannot call its own functions from outside. Call this one by its bare name.
//  --> main:2:69:
//   |
// 2 | library Locks { function lock() external {} function run() public { Locks.lock(); } }
//   |                                                                     ^^^^^^^^^^^^
// [6995] TypeError: `low` is given twice.
//  --> main:3:28:
//   |
// 3 | function run() { pay({low: 1, low: 2}); }
//   |                            ^
// [4974] TypeError: There is no parameter `sum`.
//  --> main:3:18:
//   |
// 3 | function run() { pay({sum: 1}); }
//   |                  ^^^^^^^^^^^^^
// [6160] TypeError: This takes 1 arguments, and is given 0.
//  --> main:3:18:
//   |
// 3 | function run() { pay(); }
//   |                  ^^^^^
// [9553] TypeError: Expected `uint256`, found `bool`.
//  --> main:3:22:
//   |
// 3 | function run() { pay(true); }
//   |                      ^^^^
// [9755] TypeError: This takes 1 arguments, and is given 0.
//  --> main:3:18:
//   |
// 3 | function run() { Order(); }
//   |                  ^^^^^^^
// [6138] TypeError: This takes 1 arguments, and is given 0.
//  --> main:2:63:
//   |
// 2 | function run(address target) returns (bool done) { (done, ) = target.call(); }
//   |                                                               ^^^^^^^^^^^^^
// [8922] TypeError: This takes 1 arguments, and is given 2.
//  --> main:2:63:
//   |
// 2 | function run(address target) returns (bool done) { (done, ) = target.call("a", "b"); }
//   |                                                               ^^^^^^^^^^^^^^^^^^^^^
// [8051] TypeError: Expected `bytes memory`, found `literal 1`.
//  --> main:2:44:
//   |
// 2 | function run(address target) { target.call(1); }
//   |                                            ^
// [4323] TypeError: This takes 1 arguments, and is given 2.
//  --> main:2:18:
//   |
// 2 | function run() { keccak256("a", "b"); }
//   |                  ^^^^^^^^^^^^^^^^^^^
// [7556] TypeError: Expected `bytes memory`, found `literal 1`.
//  --> main:2:28:
//   |
// 2 | function run() { keccak256(1); }
//   |                            ^
// [6896] TypeError: `erc7201` takes a string.
//  --> main:2:43:
//   |
// 2 | function run(bytes memory name) { erc7201(name); }
//   |                                           ^^^^
// [2443] TypeError: This type needs ABI coder v2.
//  --> main:4:39:
//   |
// 4 | function run(Names names) { names.set(new string[](1)); }
//   |                                       ^^^^^^^^^^^^^^^
// [2428] TypeError: A result of this call needs ABI coder v2.
//  --> main:4:29:
//   |
// 4 | function run(Names names) { names.get(); }
//   |                             ^^^^^^^^^^^
// [2971] TypeError: An interface has no code to deploy.
//  --> main:3:18:
//   |
// 3 | function run() { new Lock(); }
//   |                  ^^^^^^^^
// [4614] TypeError: An abstract contract cannot be deployed.
//  --> main:3:18:
//   |
// 3 | function run() { new Base(); }
//   |                  ^^^^^^^^
// [1164] TypeError: A type with a mapping can only be in storage.
//  --> main:2:22:
//   |
// 2 | function run() { new mapping(address => bool)[](1); }
//   |                      ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3904] TypeError: The length goes in parentheses: `new T[](n)`.
//  --> main:2:22:
//   |
// 2 | function run() { new bool[3](3); }
//   |                      ^^^^^^^
// [5540] TypeError: `new` takes a contract or an array type.
//  --> main:3:18:
//   |
// 3 | function run() { new Order(true); }
//   |                  ^^^^^^^^^
// [8807] TypeError: `new` takes a contract or an array type.
//  --> main:2:18:
//   |
// 2 | function run() { new uint256(1); }
//   |                  ^^^^^^^^^^^
// [2622] TypeError: Options go between a function and its arguments.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total{gas: 1}; }
//   |                               ^^^^^^^^^^^^^
// [2193] TypeError: Only external calls and `new` take options.
//  --> main:2:33:
//   |
// 2 | function run(function() hook) { hook{gas: 1}(); }
//   |                                 ^^^^^^^^^^^^
// [1645] TypeError: Give all the options in one pair of braces.
//  --> main:2:50:
//   |
// 2 | function run(function() external payable hook) { hook{gas: 1}{value: 1}(); }
//   |                                                  ^^^^^^^^^^^^^^^^^^^^^^
// [2721] TypeError: `salt` is for `new`.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook{salt: 0}(); }
//   |                                          ^^^^^^^^^^^^^
// [5189] TypeError: `salt` needs `evmVersion` constantinople or later.
//  --> main:4:18:
//   |
// 4 | function run() { new Vault{salt: 0}(); }
//   |                  ^^^^^^^^^^^^^^^^^^
// [6189] TypeError: `delegatecall` sends no Ether.
//  --> main:2:32:
//   |
// 2 | function run(address target) { target.delegatecall{value: 1}(""); }
//   |                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2842] TypeError: `staticcall` sends no Ether.
//  --> main:2:32:
//   |
// 2 | function run(address target) { target.staticcall{value: 1}(""); }
//   |                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7006] TypeError: Only what is `payable` can be sent Ether.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook{value: 1}(); }
//   |                                          ^^^^^^^^^^^^^^
// [9903] TypeError: `new` takes no `gas` option.
//  --> main:3:18:
//   |
// 3 | function run() { new Vault{gas: 1}(); }
//   |                  ^^^^^^^^^^^^^^^^^
// [9318] TypeError: The options are `value`, `gas` and `salt`.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook{fee: 1}(); }
//   |                                          ^^^^^^^^^^^^
// [9886] TypeError: `gas` is given twice.
//  --> main:2:42:
//   |
// 2 | function run(function() external hook) { hook{gas: 1, gas: 2}(); }
//   |                                          ^^^^^^^^^^^^^^^^^^^^
// [9302] Warning: The call may fail unnoticed. Check its result.
//  --> main:2:32:
//   |
// 2 | function run(address target) { target.call(); }
//   |                                ^^^^^^^^^^^^^
// [5878] Warning: The transfer may fail unnoticed. Check its result.
//  --> main:2:40:
//   |
// 2 | function run(address payable target) { target.send(); }
//   |                                        ^^^^^^^^^^^^^
// [6995] TypeError: `a` is given twice.
//  --> main:2:48:
//   |
// 2 | function pay(bool, bool, bool, bool) { pay({a: true, b: true, a: true, b: true}); }
//   |                                                ^^^^
