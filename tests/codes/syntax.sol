// The syntax of declarations, statements and expressions.
// case: 2314
contract Vault { uint256 total }
// case: 7319
// unlike solc: its limit is lower.
uint256 constant DEEP =
// repeat 1300: (
1
// repeat 1300: )
;
// case: 7858
return 1;
// case: 9182
contract Vault { if (true) {} }
// case: 6668
contract Vault is Owned is Paused {}
// case: 8714
contract Vault layout at 1 layout at 2 {}
// case: 3515
abstract Vault {}
// case: 1994
contract Vault layout 7 {}
// case: 3147
enum Phase {}
// case: 1612
enum Phase { Open, }
// case: 6879
contract Vault { function lock() public virtual virtual {} }
// case: 1827
contract Vault { function lock() public override override {} }
// case: 3323
contract Vault { function constructor() public {} }
// case: 3445
contract Vault { function receive() external payable {} }
// case: 2662
contract Vault { modifier locked() virtual virtual { _; } }
// case: 9102
contract Vault { modifier locked() override override { _; } }
// case: 9439
contract Vault { function lock() public external {} }
// case: 9680
contract Vault { function peek() public view pure {} }
// case: 4403
using {both as &&} for Flag global;
// case: 3546
contract Vault { function lock(7 delay) public {} }
// case: 2311
pragma solidity ^0.8.0;
contract Vault { address view owner; }
// case: 9106
contract Vault { uint256 payable fee; }
// case: 1005
contract Vault { mapping(function() => bool) hooks; }
// case: 2915
contract Vault { function() external payable {} }
// case: 4110
contract Vault { uint256 public private total; }
// case: 9125
contract Vault { uint256 public override override total; }
// case: 3548
function sum(uint256[] memory calldata terms) {}
// case: 5399
event Paid(address indexed indexed payee);
// case: 3109
contract Vault { uint256 constant immutable FEE = 1; }
// case: 7591
function pay(address payee, ) {}
// case: 9636
int256 constant GAIN = +1;
// case: 2074
function pay() { send({amount: 1, }); }
// case: 8936
string constant NAME = "vault;
// case: 6933
uint256 constant FEE = 1 + ;
// case: 4799
function fees() { [1, , 3]; }
// case: 5428
string constant NAME = "va" "ult;
// case: 5296
function spin() { while (true) unchecked {} }
// case: 4531
function raw() { assembly "wasm" {} }
// case: 5620
function pay() { emit (Paid)(); }
// case: 5464
function split() { uint256[1:2] memory parts; }
// ----
// [2314] ParserError: Expected `;` here, but found `}`.
//  --> main:2:32:
//   |
// 2 | contract Vault { uint256 total }
//   |                                ^
// [7319] ParserError: The code is too deep here: the limit is 1024 levels of nesting, or 8192 links in a chain of operators or `else if`. Move a part of it into a variable or a function.
//     --> main:1028:1:
//      |
// 1028 | (
//      | ^
// [7858] ParserError: Expected a pragma, an import, a contract or another declaration here, but found the keyword `return`.
//  --> main:2:1:
//   |
// 2 | return 1;
//   | ^^^^^^
// [9182] ParserError: Expected a member of the contract or `}` here, but found the keyword `if`.
//  --> main:2:18:
//   |
// 2 | contract Vault { if (true) {} }
//   |                  ^^
// [6668] ParserError: This declaration already has an `is` list. Keep only one.
//  --> main:2:25:
//   |
// 2 | contract Vault is Owned is Paused {}
//   |                         ^^
// [8714] ParserError: This declaration already has a `layout at`. Keep only one.
//  --> main:2:28:
//   |
// 2 | contract Vault layout at 1 layout at 2 {}
//   |                            ^^^^^^
// [3515] ParserError: `abstract` must be followed by `contract`.
//  --> main:2:10:
//   |
// 2 | abstract Vault {}
//   |          ^^^^^
// [1994] ParserError: `layout` must be followed by `at` and a slot.
//  --> main:2:23:
//   |
// 2 | contract Vault layout 7 {}
//   |                       ^
// [3147] ParserError: An enum needs at least one member.
//  --> main:2:13:
//   |
// 2 | enum Phase {}
//   |             ^
// [1612] ParserError: Expected the name of another member here, but found `}`.
//  --> main:2:20:
//   |
// 2 | enum Phase { Open, }
//   |                    ^
// [6879] ParserError: This declaration already has `virtual`. Keep only one.
//  --> main:2:49:
//   |
// 2 | contract Vault { function lock() public virtual virtual {} }
//   |                                                 ^^^^^^^
// [1827] ParserError: This declaration already has `override`. Keep only one.
//  --> main:2:50:
//   |
// 2 | contract Vault { function lock() public override override {} }
//   |                                                  ^^^^^^^^
// [3323] ParserError: Write a constructor without the keyword `function`.
//  --> main:2:27:
//   |
// 2 | contract Vault { function constructor() public {} }
//   |                           ^^^^^^^^^^^
// [3445] Warning: This is an ordinary function, despite its name. For the special one, write `receive(...)` without the keyword `function`.
//  --> main:2:27:
//   |
// 2 | contract Vault { function receive() external payable {} }
//   |                           ^^^^^^^
// [2662] ParserError: This declaration already has `virtual`. Keep only one.
//  --> main:2:44:
//   |
// 2 | contract Vault { modifier locked() virtual virtual { _; } }
//   |                                            ^^^^^^^
// [9102] ParserError: This declaration already has `override`. Keep only one.
//  --> main:2:45:
//   |
// 2 | contract Vault { modifier locked() override override { _; } }
//   |                                             ^^^^^^^^
// [9439] ParserError: This declaration already has a visibility. Keep only one.
//  --> main:2:41:
//   |
// 2 | contract Vault { function lock() public external {} }
//   |                                         ^^^^^^^^
// [9680] ParserError: This declaration already has a mutability. Keep only one.
//  --> main:2:46:
//   |
// 2 | contract Vault { function peek() public view pure {} }
//   |                                              ^^^^
// [4403] ParserError: Only these operators can be defined: | & ^ ~ + - * / % == != < > <= >=
//  --> main:2:16:
//   |
// 2 | using {both as &&} for Flag global;
//   |                ^^
// [3546] ParserError: Expected a type here, but found a number.
//  --> main:2:32:
//   |
// 2 | contract Vault { function lock(7 delay) public {} }
//   |                                ^
// [2311] TypeError: An address is either plain or `payable`: `pure` and `view` are for functions.
//  --> main:3:18:
//   |
// 3 | contract Vault { address view owner; }
//   |                  ^^^^^^^^^^^^
// [9106] ParserError: `payable` does not apply to this type. Remove it.
//  --> main:2:26:
//   |
// 2 | contract Vault { uint256 payable fee; }
//   |                          ^^^^^^^
// [1005] ParserError: Expected an elementary or named type for the keys here, but found the keyword `function`.
//  --> main:2:26:
//   |
// 2 | contract Vault { mapping(function() => bool) hooks; }
//   |                          ^^^^^^^^
// [2915] ParserError: A function needs a name. For a fallback, write `fallback()` or `receive()`.
//  --> main:2:46:
//   |
// 2 | contract Vault { function() external payable {} }
//   |                                              ^
// [4110] ParserError: This declaration already has a visibility. Keep only one.
//  --> main:2:33:
//   |
// 2 | contract Vault { uint256 public private total; }
//   |                                 ^^^^^^^
// [9125] ParserError: This declaration already has `override`. Keep only one.
//  --> main:2:42:
//   |
// 2 | contract Vault { uint256 public override override total; }
//   |                                          ^^^^^^^^
// [3548] ParserError: This declaration already has a data location. Keep only one.
//  --> main:2:31:
//   |
// 2 | function sum(uint256[] memory calldata terms) {}
//   |                               ^^^^^^^^
// [5399] ParserError: This declaration already has `indexed`. Keep only one.
//  --> main:2:28:
//   |
// 2 | event Paid(address indexed indexed payee);
//   |                            ^^^^^^^
// [3109] ParserError: This declaration already has `constant` or `immutable`. Keep only one.
//  --> main:2:35:
//   |
// 2 | contract Vault { uint256 constant immutable FEE = 1; }
//   |                                   ^^^^^^^^^
// [7591] ParserError: No parameter follows this comma. Remove it.
//  --> main:2:27:
//   |
// 2 | function pay(address payee, ) {}
//   |                           ^
// [9636] ParserError: There is no unary `+`. Remove it.
//  --> main:2:24:
//   |
// 2 | int256 constant GAIN = +1;
//   |                        ^
// [2074] ParserError: No argument follows this comma. Remove it.
//  --> main:2:33:
//   |
// 2 | function pay() { send({amount: 1, }); }
//   |                                 ^
// [8936] ParserError: This string is still open at the end of its line. Add the closing quote.
//  --> main:2:24:
//   |
// 2 | string constant NAME = "vault;
//   |                        ^^^^^^^
// [6933] ParserError: Expected an expression here, but found `;`.
//  --> main:2:28:
//   |
// 2 | uint256 constant FEE = 1 + ;
//   |                            ^
// [4799] ParserError: An element of the array is missing here.
//  --> main:2:23:
//   |
// 2 | function fees() { [1, , 3]; }
//   |                       ^
// [5428] ParserError: This string is still open at the end of its line. Add the closing quote.
//  --> main:2:29:
//   |
// 2 | string constant NAME = "va" "ult;
//   |                             ^^^^^
// [5296] ParserError: An `unchecked` block must stand within an ordinary block. Put braces around it.
//  --> main:2:32:
//   |
// 2 | function spin() { while (true) unchecked {} }
//   |                                ^^^^^^^^^
// [4531] ParserError: The only dialect of assembly is "evmasm". Leave the string out.
//  --> main:2:27:
//   |
// 2 | function raw() { assembly "wasm" {} }
//   |                           ^^^^^^
// [5620] ParserError: Expected the name of an event here, but found `(`.
//  --> main:2:23:
//   |
// 2 | function pay() { emit (Paid)(); }
//   |                       ^
// [5464] ParserError: An array type takes one length, and not a range.
//  --> main:2:20:
//   |
// 2 | function split() { uint256[1:2] memory parts; }
//   |                    ^^^^^^^^^^^^
