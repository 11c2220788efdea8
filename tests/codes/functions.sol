// Functions, modifiers, constructors, `fallback` and `receive`.
// case: 2883
contract Vault { modifier locked() { revert(); } }
// case: 5796
contract Vault { function Vault() public {} }
// case: 4937
contract Vault { function lock() {} }
// case: 4126
function lock() internal {}
// case: 5842
interface Lock { function lock() external locked; }
// case: 2668
abstract contract Vault { modifier locked() { _; } function lock() public virtual locked; }
// case: 4668
function lock();
// case: 8429
contract Vault { modifier locked() virtual { _; } }
// case: 3275
library Locks { modifier locked() virtual { _; } }
// case: 6408
interface Lock { modifier locked() { _; } }
// case: 8063
abstract contract Vault { modifier locked(); }
// case: 4493
function lock() virtual {}
// case: 5815
interface Lock { function lock() external virtual; }
// case: 3942
contract Vault { function lock() private virtual {} }
// case: 7801
library Locks { function lock() public virtual {} }
// case: 1750
function lock() override {}
// case: 7708
library Locks { function fund() public payable {} }
// case: 9559
function fund() payable {}
// case: 5587
contract Vault { function fund() internal payable {} }
// case: 4103
contract Vault { function hook(function() internal callback) public {} }
// case: 4957
pragma abicoder v1;
contract Vault { function name(string[] memory parts) public {} }
// case: 4726
interface Lock { function lock() external {} }
// case: 1560
interface Lock { function lock() public; }
// case: 9231
library Locks { function lock() public; }
// case: 5424
abstract contract Vault { function lock() public; }
// case: 9428
contract Other { modifier locked() { _; } }
contract Vault { function lock() public Other.locked {} }
// case: 1835
abstract contract Base { modifier locked() virtual; }
abstract contract Vault is Base { function lock() public Base.locked {} }
// case: 2973
contract Vault { modifier until(uint256) { _; } function lock() public until {} }
// case: 4649
contract Vault { modifier until(uint256) { _; } function lock() public until(true) {} }
// case: 1697
contract Base { constructor() {} }
contract Vault is Base { constructor() Base() Base() {} }
// case: 4659
contract Vault { function check() public {} function lock() public check {} }
// case: 5667
function one(uint256 ignored) pure returns (uint256) { return 1; }
// case: 2072
function idle() pure { uint256 ignored; }
// case: 7001
contract Vault { constructor() virtual {} }
// case: 3644
contract Vault { constructor(mapping(address => bool) storage owners) {} }
// case: 6482
interface Lock { constructor() {} }
// case: 7634
library Locks { constructor() {} }
// case: 5700
abstract contract Vault { constructor(); }
// case: 1209
contract Vault { constructor() override {} }
// case: 9712
contract Vault { constructor() returns (bool) {} }
// case: 1558
contract Vault { constructor() view {} }
// case: 9239
contract Vault { constructor() external {} }
// case: 1845
contract Vault { constructor() internal {} }
// case: 8295
abstract contract Vault { constructor() public {} }
// case: 2462
contract Vault { constructor() public {} }
// case: 5982
library Locks { fallback() external {} }
// case: 4575
contract Vault { fallback() external view {} }
// case: 1159
contract Vault { fallback() public {} }
// case: 5570
contract Vault { fallback(uint256) external {} }
// case: 4549
library Locks { receive() external payable {} }
// case: 7793
contract Vault { receive() external {} }
// case: 4095
contract Vault { receive() public payable {} }
// case: 6899
contract Vault { receive() external payable returns (bool) {} }
// case: 6857
contract Vault { receive(uint256) external payable {} }
// case: 6899
contract Vault { receive(bool) external payable returns (bool) { 1 + true; } }
// case: 7793
contract Vault { receive() external payable {} receive() external {} }
// case: 2271
contract Vault { bool open; function run() public open(1 + true) {} }
// case: 5811
contract Vault { modifier locked { _; } }
function run() Vault.locked {}
// case: 1130
library Math {}
contract Vault { constructor() Math(1) {} }
// case: 5704
contract Vault { fallback(bool open) external { open(); } }
// case: 5667
function run(function(bool open) pure hook) pure { function(uint8 fee) pure other; hook; other; }
// ----
// [2883] SyntaxError: A modifier runs the function's body at `_;`. Add that.
//  --> main:2:36:
//   |
// 2 | contract Vault { modifier locked() { revert(); } }
//   |                                    ^^^^^^^^^^^^^
// [5796] SyntaxError: A function cannot have its contract's name. For a constructor, write `constructor`.
//  --> main:2:18:
//   |
// 2 | contract Vault { function Vault() public {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4937] SyntaxError: Give the function a visibility, such as `external` or `internal`.
//  --> main:2:18:
//   |
// 2 | contract Vault { function lock() {} }
//   |                  ^^^^^^^^^^^^^^^^^^
// [4126] SyntaxError: A free function has no visibility. Remove it.
//  --> main:2:1:
//   |
// 2 | function lock() internal {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5842] SyntaxError: A function in an interface has no modifiers.
//  --> main:2:18:
//   |
// 2 | interface Lock { function lock() external locked; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2668] SyntaxError: A function without a body has no modifiers.
//  --> main:2:52:
//   |
// 2 | abstract contract Vault { modifier locked() { _; } function lock() public virtual locked; }
//   |                                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4668] TypeError: A free function needs a body.
//  --> main:2:1:
//   |
// 2 | function lock();
//   | ^^^^^^^^^^^^^^^^
// [8429] Warning: Virtual modifiers are deprecated.
//  --> main:2:18:
//   |
// 2 | contract Vault { modifier locked() virtual { _; } }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3275] TypeError: A library is not inherited, so nothing in it is `virtual`.
//  --> main:2:17:
//   |
// 2 | library Locks { modifier locked() virtual { _; } }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6408] TypeError: An interface has no modifiers.
//  --> main:2:18:
//   |
// 2 | interface Lock { modifier locked() { _; } }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^
// [8063] TypeError: A modifier without a body must be `virtual`.
//  --> main:2:27:
//   |
// 2 | abstract contract Vault { modifier locked(); }
//   |                           ^^^^^^^^^^^^^^^^^^
// [4493] SyntaxError: A free function cannot be `virtual`.
//  --> main:2:1:
//   |
// 2 | function lock() virtual {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5815] Warning: Functions in interfaces are `virtual` already.
//  --> main:2:18:
//   |
// 2 | interface Lock { function lock() external virtual; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3942] TypeError: A private function cannot be `virtual`.
//  --> main:2:18:
//   |
// 2 | contract Vault { function lock() private virtual {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7801] TypeError: A library is not inherited, so nothing in it is `virtual`.
//  --> main:2:17:
//   |
// 2 | library Locks { function lock() public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1750] SyntaxError: A free function overrides nothing.
//  --> main:2:1:
//   |
// 2 | function lock() override {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7708] TypeError: Only a contract's public and external functions can be `payable`.
//  --> main:2:17:
//   |
// 2 | library Locks { function fund() public payable {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9559] TypeError: Only a contract's public and external functions can be `payable`.
//  --> main:2:1:
//   |
// 2 | function fund() payable {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5587] TypeError: Only a contract's public and external functions can be `payable`.
//  --> main:2:18:
//   |
// 2 | contract Vault { function fund() internal payable {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4103] TypeError: An internal function means nothing outside its contract.
//  --> main:2:32:
//   |
// 2 | contract Vault { function hook(function() internal callback) public {} }
//   |                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4957] TypeError: This type needs ABI coder v2.
//  --> main:3:32:
//   |
// 3 | contract Vault { function name(string[] memory parts) public {} }
//   |                                ^^^^^^^^^^^^^^^^^^^^^
// [4726] TypeError: A function in an interface has no body.
//  --> main:2:18:
//   |
// 2 | interface Lock { function lock() external {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1560] TypeError: A function in an interface is `external`.
//  --> main:2:18:
//   |
// 2 | interface Lock { function lock() public; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [9231] TypeError: A function in a library needs a body.
//  --> main:2:17:
//   |
// 2 | library Locks { function lock() public; }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^
// [5424] TypeError: A function without a body must be `virtual`.
//  --> main:2:27:
//   |
// 2 | abstract contract Vault { function lock() public; }
//   |                           ^^^^^^^^^^^^^^^^^^^^^^^
// [9428] TypeError: A modifier is used only in its own contract and those derived from it.
//  --> main:3:41:
//   |
// 3 | contract Vault { function lock() public Other.locked {} }
//   |                                         ^^^^^^^^^^^^
// [1835] TypeError: This modifier has no body.
//  --> main:3:58:
//   |
// 3 | abstract contract Vault is Base { function lock() public Base.locked {} }
//   |                                                          ^^^^^^^^^^^
// [2973] TypeError: This takes 1 arguments, and is given 0.
//  --> main:2:72:
//   |
// 2 | contract Vault { modifier until(uint256) { _; } function lock() public until {} }
//   |                                                                        ^^^^^
// [4649] TypeError: Expected `uint256`, found `bool`.
//  --> main:2:78:
//   |
// 2 | contract Vault { modifier until(uint256) { _; } function lock() public until(true) {} }
//   |                                                                              ^^^^
// [1697] DeclarationError: This base constructor is called twice.
//  --> main:3:47:
//   |
// 3 | contract Vault is Base { constructor() Base() Base() {} }
//   |                                               ^^^^^^
// [4659] TypeError: This is neither a modifier nor a base to construct.
//  --> main:2:68:
//   |
// 2 | contract Vault { function check() public {} function lock() public check {} }
//   |                                                                    ^^^^^
// [5667] Warning: `ignored` is never used. Remove its name.
//  --> main:2:14:
//   |
// 2 | function one(uint256 ignored) pure returns (uint256) { return 1; }
//   |              ^^^^^^^^^^^^^^^
// [2072] Warning: `ignored` is never used. Remove it.
//  --> main:2:24:
//   |
// 2 | function idle() pure { uint256 ignored; }
//   |                        ^^^^^^^^^^^^^^^
// [7001] TypeError: A constructor cannot be `virtual`.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() virtual {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^
// [3644] TypeError: Only an abstract contract's constructor can take a storage pointer.
//  --> main:2:30:
//   |
// 2 | contract Vault { constructor(mapping(address => bool) storage owners) {} }
//   |                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6482] TypeError: An interface has no constructor.
//  --> main:2:18:
//   |
// 2 | interface Lock { constructor() {} }
//   |                  ^^^^^^^^^^^^^^^^
// [7634] TypeError: A library has no constructor.
//  --> main:2:17:
//   |
// 2 | library Locks { constructor() {} }
//   |                 ^^^^^^^^^^^^^^^^
// [5700] TypeError: A constructor needs a body.
//  --> main:2:27:
//   |
// 2 | abstract contract Vault { constructor(); }
//   |                           ^^^^^^^^^^^^^^
// [1209] TypeError: A constructor overrides nothing.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() override {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [9712] TypeError: A constructor returns nothing.
//  --> main:2:40:
//   |
// 2 | contract Vault { constructor() returns (bool) {} }
//   |                                        ^^^^^^
// [1558] TypeError: A constructor is neither `view` nor `pure`.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() view {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^
// [9239] TypeError: A constructor has no visibility. Remove it.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() external {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [1845] DeclarationError: Remove `internal`, and mark the contract `abstract`.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() internal {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [8295] DeclarationError: An abstract contract is not deployed. Remove `public`.
//  --> main:2:27:
//   |
// 2 | abstract contract Vault { constructor() public {} }
//   |                           ^^^^^^^^^^^^^^^^^^^^^^^
// [2462] Warning: A constructor's visibility has no effect. Remove it.
//  --> main:2:18:
//   |
// 2 | contract Vault { constructor() public {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [5982] TypeError: A library has no fallback function.
//  --> main:2:17:
//   |
// 2 | library Locks { fallback() external {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^
// [4575] TypeError: A fallback function is neither `view` nor `pure`.
//  --> main:2:18:
//   |
// 2 | contract Vault { fallback() external view {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1159] TypeError: Mark `fallback` as `external`.
//  --> main:2:18:
//   |
// 2 | contract Vault { fallback() public {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^
// [5570] TypeError: `fallback` takes and returns nothing, or takes `bytes calldata` and returns `bytes memory`.
//  --> main:2:45:
//   |
// 2 | contract Vault { fallback(uint256) external {} }
//   |                                             ^
// [4549] DeclarationError: A library cannot receive Ether.
//  --> main:2:17:
//   |
// 2 | library Locks { receive() external payable {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7793] DeclarationError: Mark `receive` as `payable`.
//  --> main:2:18:
//   |
// 2 | contract Vault { receive() external {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^
// [4095] DeclarationError: Mark `receive` as `external`.
//  --> main:2:18:
//   |
// 2 | contract Vault { receive() public payable {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6899] DeclarationError: `receive` returns nothing.
//  --> main:2:53:
//   |
// 2 | contract Vault { receive() external payable returns (bool) {} }
//   |                                                     ^^^^^^
// [6857] DeclarationError: `receive` takes no parameters.
//  --> main:2:25:
//   |
// 2 | contract Vault { receive(uint256) external payable {} }
//   |                         ^^^^^^^^^
// [6899] DeclarationError: `receive` returns nothing.
//  --> main:2:57:
//   |
// 2 | contract Vault { receive(bool) external payable returns (bool) { 1 + true; } }
//   |                                                         ^^^^^^
// [7793] DeclarationError: Mark `receive` as `payable`.
//  --> main:2:48:
//   |
// 2 | contract Vault { receive() external payable {} receive() external {} }
//   |                                                ^^^^^^^^^^^^^^^^^^^^^
// [2271] TypeError: `+` does not apply to `literal 1` and `bool`.
//  --> main:2:56:
//   |
// 2 | contract Vault { bool open; function run() public open(1 + true) {} }
//   |                                                        ^^^^^^^^
// [5811] SyntaxError: A free function has no modifiers.
//  --> main:3:1:
//   |
// 3 | function run() Vault.locked {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1130] TypeError: A library is not a base.
//  --> main:3:32:
//   |
// 3 | contract Vault { constructor() Math(1) {} }
//   |                                ^^^^
// [5704] TypeError: `bool` cannot be called.
//  --> main:2:49:
//   |
// 2 | contract Vault { fallback(bool open) external { open(); } }
//   |                                                 ^^^^^^
// [5667] Warning: Nothing can use a parameter of a function type. Remove its name.
//  --> main:2:23:
//   |
// 2 | function run(function(bool open) pure hook) pure { function(uint8 fee) pure other; hook; other; }
//   |                       ^^^^^^^^^
