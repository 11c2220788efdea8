pragma experimental next;
function cents(uint8 n) pure suffix returns (uint) { require(n < 100, "too many"); return n; }
// case: 20301
function f(uint8 x) pure returns (uint) { return x cents; }
// case: 20302
function plain(uint n) pure returns (uint) { return n; } uint constant A = 1 plain;
// case: 20302
function cents(bool b) pure suffix returns (uint) { return b ? 1 : 0; } uint constant A = 1 cents;
// case: 20303
function same<T>(T x) pure suffix returns (T) { return x; }
// case: 20303
function late(uint x) view suffix returns (uint) { return x + block.number; }
// case: 20304
uint constant A = 256 cents;
// case: 20902
function f() pure returns (uint) { return 100 cents; }
// ----
// [20301] ParserError: Put an operator or `;` before `cents`. If it is a suffix, it follows one literal only: write `cents(..)`.
//  --> main:3:52:
//   |
// 3 | function f(uint8 x) pure returns (uint) { return x cents; }
//   |                                                    ^^^^^
// [20302] TypeError: This is not a suffix. Declare a free function with `pure suffix`, or put an operator before the name.
//  --> main:3:78:
//   |
// 3 | function plain(uint n) pure returns (uint) { return n; } uint constant A = 1 plain;
//   |                                                                              ^^^^^
// [20302] TypeError: A suffix cannot be overloaded. Rename the other functions.
//  --> main:3:93:
//   |
// 3 | function cents(bool b) pure suffix returns (uint) { return b ? 1 : 0; } uint constant A = 1 cents;
//   |                                                                                             ^^^^^
// [20303] TypeError: A suffix cannot be generic. Write one for each type.
//  --> main:3:1:
//   |
// 3 | function same<T>(T x) pure suffix returns (T) { return x; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20303] TypeError: A suffix is a free `pure` function with one result. It takes one value, or an integer and an unsigned exponent.
//  --> main:3:1:
//   |
// 3 | function late(uint x) view suffix returns (uint) { return x + block.number; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20304] TypeError: The suffix takes `uint8`, and is given the literal 256. Widen its parameter, or change the literal.
//  --> main:3:19:
//   |
// 3 | uint constant A = 256 cents;
//   |                   ^^^
// [20902] TypeError: Computing this reverts with "too many". Change its inputs, or compute it at run time.
//  --> main:3:43:
//   |
// 3 | function f() pure returns (uint) { return 100 cents; }
//   |                                           ^^^^^^^^^
// Note: It stops here.
//  --> main:2:54:
//   |
// 2 | function cents(uint8 n) pure suffix returns (uint) { require(n < 100, "too many"); return n; }
//   |                                                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
