pragma experimental next;
// case: 21001
function f(uint x) pure { lam () pure returns (uint) { return x; }; }
// case: 21002
contract C { modifier m() { _; } function f() internal { lam () m {}; } }
// case: 21003
function f() pure { lam <T>(T x) pure {}; }
// ----
// [21001] TypeError: A lambda cannot see `x`, a variable of the function around it. Pass it as an argument.
//  --> main:2:63:
//   |
// 2 | function f(uint x) pure { lam () pure returns (uint) { return x; }; }
//   |                                                               ^
// [21002] TypeError: A lambda takes only `pure` or `view`. For anything else, write a named function.
//  --> main:2:58:
//   |
// 2 | contract C { modifier m() { _; } function f() internal { lam () m {}; } }
//   |                                                          ^^^^^^^^^^^
// [21003] ParserError: A lambda has no type parameters of its own. Write a free function.
//  --> main:2:21:
//   |
// 2 | function f() pure { lam <T>(T x) pure {}; }
//   |                     ^^^^^^^
