interface Token { function burn() external; }
library Limits { uint8 constant MAX = 9; }
// case: 8349
bytes4 constant BURN = (Token.burn).selector;
// case: 8349
contract C { Token token; bytes4 constant BURN = token.burn.selector; }
// case: 7615
uint8 constant MAX = Limits.MAX; function f() pure { assembly { pop(MAX) } }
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
