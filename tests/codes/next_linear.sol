pragma experimental next;
linear type Debt is uint;
function owe() pure returns (Debt) { return Debt.wrap(1); }
function pay(Debt d) pure { Debt.unwrap(d); }
// case: 21101
linear struct S { uint a; }
// case: 21102
function f() pure { Debt d = owe(); pay(d); pay(d); }
// case: 21102
function f() pure { Debt d; pay(d); }
// case: 21103
function f() pure { Debt d = owe(); d = owe(); pay(d); }
// case: 21104
function f() pure { owe(); }
// case: 21104
linear enum T { Won(Debt), Lost(Debt) } function f(T t) pure { match (t) { case T.Won(d) { pay(d); } default {} } }
// case: 21105
function f() pure { Debt d = owe(); }
// case: 21106
function f(bool now_) pure { Debt d = owe(); if (now_) pay(d); }
// case: 21106
function f(uint n) pure { Debt d = owe(); while (n-- > 0) pay(d); }
// case: 21107
contract C { Debt d; }
// case: 21107
struct S { Debt d; }
// case: 21107
function same<T>(T x) pure returns (T) { return x; } function f() pure { pay(same(owe())); }
// case: 21107
contract C { function f() external pure returns (Debt) { return owe(); } }
// case: 21108
import {Key} from "far"; function f(Key k) pure { Key.unwrap(k); }
// file: far
pragma experimental next; linear type Key is uint;
// case: 21109
linear type Data is bytes;
// case: 21110
contract C { modifier m() { _; } function f(Debt d) internal pure m { pay(d); } }
// case: 21105
contract B { modifier m() virtual { revert(); _; } function stop() internal m {} function f() external { Debt d = owe(); stop(); } }
contract C is B { modifier m() override { _; } }
// case: 21102
abstract contract B { modifier m() virtual; function stop() internal m { revert(); } function f() internal returns (Debt d) { stop(); } }
contract C is B { modifier m() override { if (false) _; } }
// case: 21102
contract B { function hook() internal virtual { revert(); } function stop() private { hook(); } function f(Debt d) internal { pay(d); stop(); pay(d); } }
contract C is B { function hook() internal override {} }
// case: 21105
contract A { function hook() internal virtual { revert(); } }
contract B is A { function stop() internal { super.hook(); } function f() external { Debt d = owe(); stop(); } }
contract M is A { function hook() internal virtual override {} }
contract C is M, B { function hook() internal override(A, M) { revert(); } }
// case: 21102
function f() pure { Debt d = owe(); pay(d); pay(d); assembly { stop() } revert(); }
// case: 21102
function finish() pure { assembly { function end() { return(0, 0) } end() } }
function settle(Debt d) pure { pay(d); finish(); }
function f() pure { Debt d; settle(d); revert(); }
// case: 21102
function f() { Debt d; pay(d); selfdestruct(payable(0)); }
// case: 21102
function f(uint[] memory a) pure { Debt d; (d, a[Debt.unwrap(d)]) = (owe(), 1); }
// case: 21110
abstract contract B { modifier twice() { _; _; } constructor(Debt d) twice { pay(d); } }
// case: 21110
abstract contract B { modifier twice() { _; _; } modifier m(uint) { _; } constructor(Debt d) twice m(Debt.unwrap(d)) {} }
// case: 21107
function f(bytes memory data) pure { pay(abi.decode(data, (Debt[1]))[0]); }
// case: 21107
function f(bytes memory data) pure returns (uint) { return abi.decode(data, (Debt[])).length; }
// case: 21107
function f(function () external returns (Debt) make) { pay(make()); }
// case: 21107
function f(function (Debt) external take) { take(owe()); }
// case: 21102
import {Mul} from std.ops;
type N is uint; using {times as *} for N global;
function times(N, N) pure returns (N) { assembly { stop() } }
function square<T>(T x) pure where T: Mul { x * x; }
function f(Debt d) pure { pay(d); pay(d); square(N.wrap(2)); revert(); }
// case: 21102
contract A { constructor(uint, uint) { assembly { stop() } } }
abstract contract B is A { constructor(Debt d) A(Debt.unwrap(d), Debt.unwrap(d)) { revert(); } }
// case: 21102
function quit() pure returns (uint) { assembly { stop() } }
function f(Debt d) pure { quit() + Debt.unwrap(d) * Debt.unwrap(d); }
// case: 21106
function quit() pure returns (uint) { assembly { stop() } }
function f(Debt d, bool c) pure { if (c) pay(d); pay(d); quit(); }
// case: 21106
function quit() pure returns (uint) { assembly { stop() } }
function f(Debt d, bool c) pure { if (c) pay(d); while (c) { pay(d); d = owe(); } quit(); }
// case: 21105
function f(Debt d, bool c) pure { assembly { if c { revert(0, 0) } } }
// ----
// [21101] ParserError: Only a `type` or an `enum` can be `linear`.
//  --> main:5:1:
//   |
// 5 | linear struct S { uint a; }
//   | ^^^^^^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:49:
//   |
// 5 | function f() pure { Debt d = owe(); pay(d); pay(d); }
//   |                                                 ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:33:
//   |
// 5 | function f() pure { Debt d; pay(d); }
//   |                                 ^
// [21103] TypeError: `d` still holds a linear value. Use that before assigning another.
//  --> main:5:37:
//   |
// 5 | function f() pure { Debt d = owe(); d = owe(); pay(d); }
//   |                                     ^
// [21104] TypeError: This drops a linear value. Give it a name, and pass it to a function that takes it.
//  --> main:5:21:
//   |
// 5 | function f() pure { owe(); }
//   |                     ^^^^^
// [21104] TypeError: This drops a linear value. Give it a name, and pass it to a function that takes it.
//  --> main:5:102:
//   |
// 5 |  ... inear enum T { Won(Debt), Lost(Debt) } function f(T t) pure { match (t) { case T.Won(d) { pay(d); } default {} } }
//   |                                                                                                          ^^^^^^^^^^
// [21105] TypeError: `d` is linear, and some path leaves it unused. Pass it on or return it.
//  --> main:5:21:
//   |
// 5 | function f() pure { Debt d = owe(); }
//   |                     ^^^^^^
// [21106] TypeError: `d` holds a value on some paths through this and not on others. Use it on all, or on none.
//  --> main:5:46:
//   |
// 5 | function f(bool now_) pure { Debt d = owe(); if (now_) pay(d); }
//   |                                              ^^^^^^^^^^^^^^^^
// [21106] TypeError: `d` holds a value on some paths through this and not on others. Use it on all, or on none.
//  --> main:5:43:
//   |
// 5 | function f(uint n) pure { Debt d = owe(); while (n-- > 0) pay(d); }
//   |                                           ^^^^^^^^^^^^^^^^^^^^^^
// [21107] TypeError: `Debt` is linear, so it cannot be a state variable or a constant. Keep it in a local variable, a parameter, a result or a `linear enum`.
//  --> main:5:14:
//   |
// 5 | contract C { Debt d; }
//   |              ^^^^^^
// [21107] TypeError: `Debt` is linear, so it cannot be in a struct. Keep it in a local variable, a parameter, a result or a `linear enum`.
//  --> main:5:12:
//   |
// 5 | struct S { Debt d; }
//   |            ^^^^^^
// [21107] TypeError: `Debt` is linear, so it cannot be a type argument. Keep it in a local variable, a parameter, a result or a `linear enum`.
//  --> main:5:78:
//   |
// 5 | function same<T>(T x) pure returns (T) { return x; } function f() pure { pay(same(owe())); }
//   |                                                                              ^^^^^^^^^^^
// [21107] TypeError: A linear value cannot leave the contract. Unwrap it first.
//  --> main:5:50:
//   |
// 5 | contract C { function f() external pure returns (Debt) { return owe(); } }
//   |                                                  ^^^^
// [21108] TypeError: Only the file that declares `Key` may make it or take it apart. Call a function of that file.
//  --> main:5:51:
//   |
// 5 | import {Key} from "far"; function f(Key k) pure { Key.unwrap(k); }
//   |                                                   ^^^^^^^^^^
// [21109] TypeError: A reference can be copied, so it cannot be linear. Wrap a value type, or use a `linear enum`.
//  --> main:5:21:
//   |
// 5 | linear type Data is bytes;
//   |                     ^^^^^
// [21110] TypeError: A modifier may skip or repeat a body, so no linear value passes through one. Call a function in the modifier's place.
//  --> main:5:34:
//   |
// 5 | contract C { modifier m() { _; } function f(Debt d) internal pure m { pay(d); } }
//   |                                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [21105] TypeError: `d` is linear, and some path leaves it unused. Pass it on or return it.
//  --> main:5:106:
//   |
// 5 |  ... act B { modifier m() virtual { revert(); _; } function stop() internal m {} function f() external { Debt d = owe(); stop(); } }
//   |                                                                                                          ^^^^^^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:117:
//   |
// 5 |  ... t B { modifier m() virtual; function stop() internal m { revert(); } function f() internal returns (Debt d) { stop(); } }
//   |                                                                                                          ^^^^^^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:147:
//   |
// 5 |  ... { revert(); } function stop() private { hook(); } function f(Debt d) internal { pay(d); stop(); pay(d); } }
//   |                                                                                                          ^
// [21105] TypeError: `d` is linear, and some path leaves it unused. Pass it on or return it.
//  --> main:6:86:
//   |
// 6 | contract B is A { function stop() internal { super.hook(); } function f() external { Debt d = owe(); stop(); } }
//   |                                                                                      ^^^^^^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:49:
//   |
// 5 | function f() pure { Debt d = owe(); pay(d); pay(d); assembly { stop() } revert(); }
//   |                                                 ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:7:36:
//   |
// 7 | function f() pure { Debt d; settle(d); revert(); }
//   |                                    ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:28:
//   |
// 5 | function f() { Debt d; pay(d); selfdestruct(payable(0)); }
//   |                            ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:5:62:
//   |
// 5 | function f(uint[] memory a) pure { Debt d; (d, a[Debt.unwrap(d)]) = (owe(), 1); }
//   |                                                              ^
// [21110] TypeError: A modifier may skip or repeat a body, so `d` cannot pass through one. Call a function in the modifier's place.
//  --> main:5:70:
//   |
// 5 | abstract contract B { modifier twice() { _; _; } constructor(Debt d) twice { pay(d); } }
//   |                                                                      ^^^^^
// [21110] TypeError: A modifier may skip or repeat a body, so `d` cannot pass through one. Call a function in the modifier's place.
//  --> main:5:94:
//   |
// 5 | abstract contract B { modifier twice() { _; _; } modifier m(uint) { _; } constructor(Debt d) twice m(Debt.unwrap(d)) {} }
//   |                                                                                              ^^^^^
// [21107] TypeError: `Debt` is linear, so it cannot be in an array or a mapping. Keep it in a local variable, a parameter, a result or a `linear enum`.
//  --> main:5:60:
//   |
// 5 | function f(bytes memory data) pure { pay(abi.decode(data, (Debt[1]))[0]); }
//   |                                                            ^^^^^^^
// [21107] TypeError: `Debt` is linear, so it cannot be in an array or a mapping. Keep it in a local variable, a parameter, a result or a `linear enum`.
//  --> main:5:78:
//   |
// 5 | function f(bytes memory data) pure returns (uint) { return abi.decode(data, (Debt[])).length; }
//   |                                                                              ^^^^^^
// [21107] TypeError: A linear value cannot leave the contract. Unwrap it first.
//  --> main:5:42:
//   |
// 5 | function f(function () external returns (Debt) make) { pay(make()); }
//   |                                          ^^^^
// [21107] TypeError: A linear value cannot leave the contract. Unwrap it first.
//  --> main:5:22:
//   |
// 5 | function f(function (Debt) external take) { take(owe()); }
//   |                      ^^^^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:9:39:
//   |
// 9 | function f(Debt d) pure { pay(d); pay(d); square(N.wrap(2)); revert(); }
//   |                                       ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:6:78:
//   |
// 6 | abstract contract B is A { constructor(Debt d) A(Debt.unwrap(d), Debt.unwrap(d)) { revert(); } }
//   |                                                                              ^
// [21102] TypeError: `d` holds no value here: it has been moved, or was never assigned. Assign it first.
//  --> main:6:48:
//   |
// 6 | function f(Debt d) pure { quit() + Debt.unwrap(d) * Debt.unwrap(d); }
//   |                                                ^
// [21106] TypeError: `d` holds a value on some paths through this and not on others. Use it on all, or on none.
//  --> main:6:35:
//   |
// 6 | function f(Debt d, bool c) pure { if (c) pay(d); pay(d); quit(); }
//   |                                   ^^^^^^^^^^^^^
// [21106] TypeError: `d` holds a value on some paths through this and not on others. Use it on all, or on none.
//  --> main:6:35:
//   |
// 6 | function f(Debt d, bool c) pure { if (c) pay(d); while (c) { pay(d); d = owe(); } quit(); }
//   |                                   ^^^^^^^^^^^^^
// [21105] TypeError: `d` is linear, and some path leaves it unused. Pass it on or return it.
//  --> main:5:12:
//   |
// 5 | function f(Debt d, bool c) pure { assembly { if c { revert(0, 0) } } }
//   |            ^^^^^^
