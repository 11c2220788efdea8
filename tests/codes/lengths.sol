uint256 constant FIRST = 2;
// case: 5462
struct S { bool[FIRST + LATER] flags; }
uint256 constant LATER = 1;
// case: 9553
function f(bool[erc7201(hex"c3")] storage) {}
// case: 6896
uint256 constant SLOT = erc7201(7);
// case: 2990
event E(bool[1__0]);
// case: 1534
// unlike solc: it does not check the size of a mapping's values.
contract C { mapping(bool => bytes32[2**254][4][]) m; }
// case: 7920
function f(Heir.S memory) {}
contract Root { struct S { bool b; } }
contract Heir is Root {}
// case: 5347
function f(function() external g) { try (g()) {} catch {} }
// case: 6020
contract Vault { bool["many" * 2] flags; }
// case: 7576
contract Vault { bool[(count(absent))] flags; }
// case: 5462
contract Vault { bool[this] flags; }
// ----
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:2:17:
//   |
// 2 | struct S { bool[FIRST + LATER] flags; }
//   |                 ^^^^^^^^^^^^^
// [9553] TypeError: Expected `string memory`, found `string literal of 1 bytes`.
//  --> main:2:25:
//   |
// 2 | function f(bool[erc7201(hex"c3")] storage) {}
//   |                         ^^^^^^^
// [6896] TypeError: `erc7201` takes a string.
//  --> main:2:33:
//   |
// 2 | uint256 constant SLOT = erc7201(7);
//   |                                 ^
// [2990] SyntaxError: An underscore goes between two digits.
//  --> main:2:14:
//   |
// 2 | event E(bool[1__0]);
//   |              ^^^^
// [1534] TypeError: A part of it needs more slots than storage has.
//  --> main:3:14:
//   |
// 3 | contract C { mapping(bool => bytes32[2**254][4][]) m; }
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:2:12:
//   |
// 2 | function f(Heir.S memory) {}
//   |            ^^^^^^
// [5347] TypeError: `try` takes an external call or a contract creation.
//  --> main:2:41:
//   |
// 2 | function f(function() external g) { try (g()) {} catch {} }
//   |                                         ^^^^^
// [6020] TypeError: `*` does not apply to a string.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool["many" * 2] flags; }
//   |                       ^^^^^^^^^^
// [7576] DeclarationError: `count` is not declared, or not visible here.
//  --> main:2:24:
//   |
// 2 | contract Vault { bool[(count(absent))] flags; }
//   |                        ^^^^^
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool[this] flags; }
//   |                       ^^^^
