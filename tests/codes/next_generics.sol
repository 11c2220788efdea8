pragma experimental next;
import {Ord, Value} from std.ops;
struct Box<T> { T item; }
function same<T>(T x) pure returns (T) { return x; }
// case: 20601
function none<T>() pure {} function f() pure { none(); }
// case: 20602
function less<T>(T a, T b) pure returns (bool) where T: Ord { return a < b; } function f(bytes memory b) pure { less(b, b); }
// case: 20603
contract C { function f<T>(T x) public {} }
// case: 20603
contract C { function f<T>(T x) internal virtual {} }
// case: 20604
function f() pure { function (uint) pure returns (uint) g = same; }
// case: 20605
function f(Box<uint, bool> memory b) pure {}
// case: 20606
function f<T>(T[] storage all) view returns (T) { return all[0]; }
// case: 20607
function f<T>(T x, bool keep) pure returns (T y) { if (keep) y = x; }
// case: 20607
function f<T>() pure returns (T) { T x; return x; }
// case: 20608
function deeper<T>(T x) pure { deeper(Box(x)); } contract C { function f() external pure { deeper(1); } }
// case: 20608
struct Chain<T> { Chain<Box<T>>[] rest; } function f(Chain<uint> memory c) pure {}
// case: 20609
function f<T>(T a) pure returns (T) where T: Ord { return a + a; }
// case: 20610
function f<T>(T a) pure where T: Box {}
// case: 20611
function f<T>(T a) pure { assembly { pop(a) } }
// case: 20612
function f<T>(T a) pure { abi.encode(a); }
// ----
// [20601] TypeError: Nothing here tells what `T` is. Write the type arguments after the name, as in `name<uint256>`.
//  --> main:5:48:
//   |
// 5 | function none<T>() pure {} function f() pure { none(); }
//   |                                                ^^^^^^
// [20602] TypeError: `bytes memory` does not have the trait `Ord`. Give it `<` with `using`, and the operators of the traits that `Ord` requires.
//  --> main:5:113:
//   |
// 5 |  ... s<T>(T a, T b) pure returns (bool) where T: Ord { return a < b; } function f(bytes memory b) pure { less(b, b); }
//   |                                                                                                          ^^^^^^^^^^
// [20603] TypeError: A function with type parameters is free, internal or private, and not `virtual`. Call it from one without any.
//  --> main:5:14:
//   |
// 5 | contract C { function f<T>(T x) public {} }
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20603] TypeError: A function with type parameters is free, internal or private, and not `virtual`. Call it from one without any.
//  --> main:5:14:
//   |
// 5 | contract C { function f<T>(T x) internal virtual {} }
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20604] TypeError: A generic function can only be called. For a value, put the call into a `lam`.
//  --> main:5:61:
//   |
// 5 | function f() pure { function (uint) pure returns (uint) g = same; }
//   |                                                             ^^^^
// [20605] TypeError: This takes one type argument. Write it between `<` and `>`.
//  --> main:5:12:
//   |
// 5 | function f(Box<uint, bool> memory b) pure {}
//   |            ^^^^^^^^^^^^^^^
// [20606] TypeError: Outside memory, `T` must be a value type. Add `where T: Value`, from `std.ops`.
//  --> main:5:15:
//   |
// 5 | function f<T>(T[] storage all) view returns (T) { return all[0]; }
//   |               ^^^^^^^^^^^^^^^
// [20607] TypeError: This may be returned without being assigned. A type parameter has no zero, so assign it on every path.
//  --> main:5:45:
//   |
// 5 | function f<T>(T x, bool keep) pure returns (T y) { if (keep) y = x; }
//   |                                             ^^^
// [20607] TypeError: This may be read before it is assigned. A type parameter has no zero, so assign it on every path.
//  --> main:5:48:
//   |
// 5 | function f<T>() pure returns (T) { T x; return x; }
//   |                                                ^
// [20608] TypeError: This call needs ever new copies of a function: over 64 in a chain, or 50000 in all. In a recursive call, pass the same type arguments and `comptime` arguments on.
//  --> main:5:32:
//   |
// 5 | function deeper<T>(T x) pure { deeper(Box(x)); } contract C { function f() external pure { deeper(1); } }
//   |                                ^^^^^^^^^^^^^^
// Note: That code is made for this call.
//  --> main:5:32:
//   |
// 5 | function deeper<T>(T x) pure { deeper(Box(x)); } contract C { function f() external pure { deeper(1); } }
//   |                                ^^^^^^^^^^^^^^
// Note: That code is made for this call.
//  --> main:5:92:
//   |
// 5 | function deeper<T>(T x) pure { deeper(Box(x)); } contract C { function f() external pure { deeper(1); } }
//   |                                                                                            ^^^^^^^^^
// [20608] TypeError: This type is made from itself with ever larger arguments, or from more than 64 others. Within itself, give it its own parameters.
//  --> main:5:1:
//   |
// 5 | struct Chain<T> { Chain<Box<T>>[] rest; } function f(Chain<uint> memory c) pure {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20609] TypeError: `T` has no `+`. Add `where T: Add`, from `std.ops`.
//  --> main:5:59:
//   |
// 5 | function f<T>(T a) pure returns (T) where T: Ord { return a + a; }
//   |                                                           ^^^^^
// [20610] TypeError: This is not a trait. Name one, such as `Ord` from `std.ops`.
//  --> main:5:34:
//   |
// 5 | function f<T>(T a) pure where T: Box {}
//   |                                  ^^^
// [20611] TypeError: The compiler chooses how a generic, data enum, linear, `code` or `slice` value is held. Copy what assembly needs to a plain variable.
//  --> main:5:42:
//   |
// 5 | function f<T>(T a) pure { assembly { pop(a) } }
//   |                                          ^
// [20612] TypeError: A type parameter may stand for something without an encoding. Encode it in a function of a trait.
//  --> main:5:38:
//   |
// 5 | function f<T>(T a) pure { abi.encode(a); }
//   |                                      ^
