interface Token { function burn() external; }
library Limits { uint8 constant MAX = 9; }
// case: 8349
bytes4 constant BURN = (Token.burn).selector;
// case: 8349
contract C { Token token; bytes4 constant BURN = token.burn.selector; }
// case: 7615
uint8 constant MAX = Limits.MAX; function f() pure { assembly { pop(MAX) } }
// case: 2643
uint8 constant TOP = 255;
function run(uint256[] memory fees) returns (uint256) { return fees[TOP + 1] / 2; }
// case: 8349
uint256 constant START = (block.number);
// ----
// [8349] TypeError: This value is not known at compile time. Use `immutable`.
//  --> main:3:24:
//   |
// 3 | bytes4 constant BURN = (Token.burn).selector;
//   |                        ^^^^^^^^^^^^^^^^^^^^^
// [8349] TypeError: This value is not known at compile time. Use `immutable`.
//  --> main:3:50:
//   |
// 3 | contract C { Token token; bytes4 constant BURN = token.burn.selector; }
//   |                                                  ^^^^^^^^^^^^^^^^^^^
// [7615] TypeError: Assembly can name only constants whose value is a literal or another such constant.
//  --> main:3:69:
//   |
// 3 | uint8 constant MAX = Limits.MAX; function f() pure { assembly { pop(MAX) } }
//   |                                                                     ^^^
// [2643] TypeError: This constant overflows `uint8`. Use a wider type.
//  --> main:4:69:
//   |
// 4 | function run(uint256[] memory fees) returns (uint256) { return fees[TOP + 1] / 2; }
//   |                                                                     ^^^^^^^
// [8349] TypeError: This value is not known at compile time. Use `immutable`.
//  --> main:3:26:
//   |
// 3 | uint256 constant START = (block.number);
//   |                          ^^^^^^^^^^^^^^
