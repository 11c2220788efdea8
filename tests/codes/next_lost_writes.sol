pragma experimental next;
import {sort} from std.array;
import {Option} from std.option;
import {Vec} from std.vec;
struct P { uint x; uint[] xs; }
type Table is mapping(uint => P);
using {get as []} for Table global;
function get(Table storage t, uint i) view returns (P memory) { return Table.unwrap(t)[i]; }
function bump(P memory p) pure { p.x++; }
contract State { uint[] list; P one; Vec<uint> numbers; Vec<P> points; Option<P> maybe; Option<uint> count; Table table; }
// case: 21301
contract C is State { function f() external { sort(list); } }
// case: 21301
contract C is State { function f(uint[] calldata given) external { sort(given); } }
// case: 21301
contract C { uint[] code fixedList; constructor() { sort(fixedList); } }
// case: 21301
uint[] constant PRIMES = [3, 2];
contract C is State { function f() external { sort(PRIMES); } }
// case: 21301
contract C is State { function f() external { uint[] slice view_ = list; view_[0] = 1; } }
// case: 21301
function zero(uint[] memory a) pure { for (uint i; i < a.length; ++i) a[i] = 0; }
contract C is State { function f(uint[] memory given) external { zero(given[1:]); } }
// case: 21301
contract C is State { function f(Vec<uint> memory given) external { sort(given.toArray()); } }
// case: 21301
contract C is State { function f() external { numbers.push(1); } }
// case: 21301
contract C is State { function f() external { list.push(numbers.pop()); } }
// case: 21301
contract C is State { function f() external { points[0].x = 1; } }
// case: 21301
contract C is State { function f() external { table[0].x += 1; } }
// case: 21301
contract C is State { function f() external { delete table[0].xs[1]; } }
// case: 21301
contract C is State { function f() external { (table[0].x, one.x) = (1, 2); } }
// case: 21301
contract C is State { function f() external { bump(table[0]); } }
// case: 21301
contract C is State { function f() external { sort(table[0].xs); } }
// case: 21301
type Bits is uint[]; using {unpack as []} for Bits global;
function unpack(Bits memory b, uint i) pure returns (P memory p) { p.x = Bits.unwrap(b)[i]; }
contract C is State { function f(Bits memory bits) external { bits[0].x--; } }
// case: 21301
type Grid is Vec<uint>[]; using {row as []} for Grid global;
function row(Grid calldata g, uint i) pure returns (Vec<uint> memory) { return Grid.unwrap(g)[i]; }
contract C is State { function f(Grid calldata grid) external { grid[0][1] = 2; } }
// case: 21301
contract C is State { function f() external { maybe.unwrap().x = 1; } }
// case: 21301
contract C is State { function f() external { match (maybe) { case Option.Some(p) { if (p.x < 9) p.x++; } default {} } } }
// case: 21301
contract C is State { function f() external { match (maybe) { case Option.Some(p) { for (uint i; i < p.xs.length; ++i) p.xs[i] = p.xs[i] * 2; } default {} } } }
// case: 21301
contract C is State { function f() external { match (maybe) { case Option.Some(p) { uint old = p.x; maybe = Option.Some(p); p.x = old + 1; } default {} } } }
// case: 21301
contract C is State { function f() external { match (count) { case Option.Some(n) { n += 1; } default {} } } }
// case: 21301
function reset(Option<P> o) pure { match (o) { case Option.Some(p) { p.x = 0; } default {} } }
contract C is State { function f() external { reset(maybe); } }
// case: 21302
contract C is State { function f(bool c, P memory other) external { (c ? one : other).x = 1; } }
// case: 21302
using {next} for P;
function next(P memory p) pure returns (uint) { p.x += 1; return p.x; }
contract C is State { function f() external { one.next(); } }
// case: 21301
trait Touch<T> { function touch(T t) pure; }
impl Touch<P memory> { function touch(P memory p) pure { p.x = 1; } }
function touch<T>(T t) pure where T: Touch { Touch.touch(t); }
contract C is State { function f() external { touch<P memory>(one); } }
// case: 21301
contract C is State { function f() external { function (P memory) pure g = bump; g(one); } }
// case: 21301
function each(P memory p, function (P memory) pure g) pure { g(p); }
contract C is State { function f() external { each(one, lam (P memory p) pure { p.x = 1; }); } }
// case: 21301
function ping(uint[] memory a, uint n) pure { if (n > 0) pong(a, n); else a[0] = 1; }
function pong(uint[] memory a, uint n) pure { ping(a, n - 1); }
contract C is State { function f() external { pong(list, 3); } }
// case: 21301
contract B is State { function hook(P memory p) internal virtual {} function f() external { hook(one); } }
contract C is B { function hook(P memory p) internal override { p.x = 1; } }
// case: 21302
contract C is State { modifier m(P memory p) { p.x = 1; _; } function f() external m(one) {} }
// case: 21301
function make() pure returns (P memory p) {}
contract C is State { function f() external { make().x = 1; } }
// case: 21301
import "classic";
// file: classic
import {P, bump} from "main"; contract C { P one; function f() external view { bump(one); } }
// case: 21301
contract C is State { function f(bool c) external { match (count) { case Option.Some(n) { if (c) n++; else one.x = n; } default {} } } }
// case: 21301
contract C is State { function f(bool c) external { match (maybe) { case Option.Some(p) { if (c) { p.x = 1; return; } one = p; } default {} } } }
// case: 21302
struct Window { uint[] slice items; }
contract C is State { function f() external { Window memory window = Window(list); window.items[0] = 1; } }
// case: 21302
function least(uint[] slice a) pure returns (uint) { sort(a); return a[0]; }
contract C is State { function f() external { one.x = least(list); } }
// case: 21302
contract C is State { function f() external { match (maybe) { case Option.Some(p) { p.x += 1; list.push(p.x); } default {} } } }
// case: 21301
contract B { constructor(uint[] memory a) { sort(a); } }
contract C is State, B { constructor() B(list) {} }
// case: 21301
uint[] constant PRIMES = [3, 2];
contract B { constructor(uint[] memory a) { sort(a); } }
contract C is B(PRIMES) {}
// case: 21302
using {doubled} for P;
function doubled(P memory p) pure returns (P memory) { p.x <<= 1; return p; }
contract C is State { function f() external { list.push(one.doubled().x); } }
// case: 21302
contract C is State { function f() external returns (uint) { match (count) { case Option.Some(n) { n >>= 1; return n; } default { return 0; } } } }
// case: 21302
contract C is State { function f(uint[] slice a) internal { uint[] slice b = a; for (;;) { a[0] = 1; a = b; b = list; } } }
// case: 21302
function turn(P memory a, P memory b, P memory c, P memory d) pure { if (a.x == 0) a.x = 1; else turn(b, c, d, a); }
contract C is State { function f(P memory p) external { turn(p, p, p, one); } }
// case: 21302
event Cleared(P);
function clear(P memory p) { p.x = 0; emit Cleared(p); }
contract C is State { function f() external { clear(one); } }
// ----
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { sort(list); } }
//    |                                               ^^^^^^^^^^
// Note: It is made here.
//   --> main:11:52:
//    |
// 11 | contract C is State { function f() external { sort(list); } }
//    |                                                    ^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:68:
//    |
// 11 | contract C is State { function f(uint[] calldata given) external { sort(given); } }
//    |                                                                    ^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:73:
//    |
// 11 | contract C is State { function f(uint[] calldata given) external { sort(given); } }
//    |                                                                         ^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:53:
//    |
// 11 | contract C { uint[] code fixedList; constructor() { sort(fixedList); } }
//    |                                                     ^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:58:
//    |
// 11 | contract C { uint[] code fixedList; constructor() { sort(fixedList); } }
//    |                                                          ^^^^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:47:
//    |
// 12 | contract C is State { function f() external { sort(PRIMES); } }
//    |                                               ^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:52:
//    |
// 12 | contract C is State { function f() external { sort(PRIMES); } }
//    |                                                    ^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:74:
//    |
// 11 | contract C is State { function f() external { uint[] slice view_ = list; view_[0] = 1; } }
//    |                                                                          ^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:68:
//    |
// 11 | contract C is State { function f() external { uint[] slice view_ = list; view_[0] = 1; } }
//    |                                                                    ^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:66:
//    |
// 12 | contract C is State { function f(uint[] memory given) external { zero(given[1:]); } }
//    |                                                                  ^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:71:
//    |
// 12 | contract C is State { function f(uint[] memory given) external { zero(given[1:]); } }
//    |                                                                       ^^^^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:69:
//    |
// 11 | contract C is State { function f(Vec<uint> memory given) external { sort(given.toArray()); } }
//    |                                                                     ^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:74:
//    |
// 11 | contract C is State { function f(Vec<uint> memory given) external { sort(given.toArray()); } }
//    |                                                                          ^^^^^^^^^^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { numbers.push(1); } }
//    |                                               ^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { numbers.push(1); } }
//    |                                               ^^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:57:
//    |
// 11 | contract C is State { function f() external { list.push(numbers.pop()); } }
//    |                                                         ^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:57:
//    |
// 11 | contract C is State { function f() external { list.push(numbers.pop()); } }
//    |                                                         ^^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { points[0].x = 1; } }
//    |                                               ^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { points[0].x = 1; } }
//    |                                               ^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { table[0].x += 1; } }
//    |                                               ^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { table[0].x += 1; } }
//    |                                               ^^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { delete table[0].xs[1]; } }
//    |                                               ^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:54:
//    |
// 11 | contract C is State { function f() external { delete table[0].xs[1]; } }
//    |                                                      ^^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { (table[0].x, one.x) = (1, 2); } }
//    |                                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:48:
//    |
// 11 | contract C is State { function f() external { (table[0].x, one.x) = (1, 2); } }
//    |                                                ^^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { bump(table[0]); } }
//    |                                               ^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:52:
//    |
// 11 | contract C is State { function f() external { bump(table[0]); } }
//    |                                                    ^^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { sort(table[0].xs); } }
//    |                                               ^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:52:
//    |
// 11 | contract C is State { function f() external { sort(table[0].xs); } }
//    |                                                    ^^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:13:63:
//    |
// 13 | contract C is State { function f(Bits memory bits) external { bits[0].x--; } }
//    |                                                               ^^^^^^^^^^^
// Note: It is made here.
//   --> main:13:63:
//    |
// 13 | contract C is State { function f(Bits memory bits) external { bits[0].x--; } }
//    |                                                               ^^^^^^^
// [21301] TypeError: This writes to the copy that `[]` returns, so the write is lost. Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.
//   --> main:13:65:
//    |
// 13 | contract C is State { function f(Grid calldata grid) external { grid[0][1] = 2; } }
//    |                                                                 ^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:13:65:
//    |
// 13 | contract C is State { function f(Grid calldata grid) external { grid[0][1] = 2; } }
//    |                                                                 ^^^^^^^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { maybe.unwrap().x = 1; } }
//    |                                               ^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:47:
//    |
// 11 | contract C is State { function f() external { maybe.unwrap().x = 1; } }
//    |                                               ^^^^^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:98:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { if (p.x < 9) p.x++; } default {} } } }
//    |                                                                                                  ^^^^^
// Note: It is made here.
//   --> main:11:54:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { if (p.x < 9) p.x++; } default {} } } }
//    |                                                      ^^^^^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:120:
//    |
// 11 |  ...  { function f() external { match (maybe) { case Option.Some(p) { for (uint i; i < p.xs.length; ++i) p.xs[i] = p.xs[i] * 2; } default {} } } }
//    |                                                                                                          ^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:54:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { for (uint i; i < p.xs.length; ++i) p.xs[i] = p.xs[i] * 2; } default {} } } ...
//    |                                                      ^^^^^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:125:
//    |
// 11 |  ... nction f() external { match (maybe) { case Option.Some(p) { uint old = p.x; maybe = Option.Some(p); p.x = old + 1; } default {} } } }
//    |                                                                                                          ^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:54:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { uint old = p.x; maybe = Option.Some(p); p.x = old + 1; } default {} } } }
//    |                                                      ^^^^^
// [21301] TypeError: This writes to a variable of the pattern, which is a copy, so the write is lost. To change the matched value, assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:85:
//    |
// 11 | contract C is State { function f() external { match (count) { case Option.Some(n) { n += 1; } default {} } } }
//    |                                                                                     ^^^^^^
// Note: It is made here.
//   --> main:11:80:
//    |
// 11 | contract C is State { function f() external { match (count) { case Option.Some(n) { n += 1; } default {} } } }
//    |                                                                                ^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:12:47:
//    |
// 12 | contract C is State { function f() external { reset(maybe); } }
//    |                                               ^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:53:
//    |
// 12 | contract C is State { function f() external { reset(maybe); } }
//    |                                                     ^^^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:69:
//    |
// 11 | contract C is State { function f(bool c, P memory other) external { (c ? one : other).x = 1; } }
//    |                                                                     ^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:11:74:
//    |
// 11 | contract C is State { function f(bool c, P memory other) external { (c ? one : other).x = 1; } }
//    |                                                                          ^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:13:47:
//    |
// 13 | contract C is State { function f() external { one.next(); } }
//    |                                               ^^^^^^^^^^
// Note: It is made here.
//   --> main:13:47:
//    |
// 13 | contract C is State { function f() external { one.next(); } }
//    |                                               ^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:14:47:
//    |
// 14 | contract C is State { function f() external { touch<P memory>(one); } }
//    |                                               ^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:14:63:
//    |
// 14 | contract C is State { function f() external { touch<P memory>(one); } }
//    |                                                               ^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:82:
//    |
// 11 | contract C is State { function f() external { function (P memory) pure g = bump; g(one); } }
//    |                                                                                  ^^^^^^
// Note: It is made here.
//   --> main:11:84:
//    |
// 11 | contract C is State { function f() external { function (P memory) pure g = bump; g(one); } }
//    |                                                                                    ^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:47:
//    |
// 12 | contract C is State { function f() external { each(one, lam (P memory p) pure { p.x = 1; }); } }
//    |                                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:52:
//    |
// 12 | contract C is State { function f() external { each(one, lam (P memory p) pure { p.x = 1; }); } }
//    |                                                    ^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:13:47:
//    |
// 13 | contract C is State { function f() external { pong(list, 3); } }
//    |                                               ^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:13:52:
//    |
// 13 | contract C is State { function f() external { pong(list, 3); } }
//    |                                                    ^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:93:
//    |
// 11 | contract B is State { function hook(P memory p) internal virtual {} function f() external { hook(one); } }
//    |                                                                                             ^^^^^^^^^
// Note: It is made here.
//   --> main:11:98:
//    |
// 11 | contract B is State { function hook(P memory p) internal virtual {} function f() external { hook(one); } }
//    |                                                                                                  ^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:84:
//    |
// 11 | contract C is State { modifier m(P memory p) { p.x = 1; _; } function f() external m(one) {} }
//    |                                                                                    ^^^^^^
// Note: It is made here.
//   --> main:11:86:
//    |
// 11 | contract C is State { modifier m(P memory p) { p.x = 1; _; } function f() external m(one) {} }
//    |                                                                                      ^^^
// [21301] TypeError: This writes to a temporary value, so the write is lost. Keep the value in a variable, change that, and store it where it belongs.
//   --> main:12:47:
//    |
// 12 | contract C is State { function f() external { make().x = 1; } }
//    |                                               ^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:47:
//    |
// 12 | contract C is State { function f() external { make().x = 1; } }
//    |                                               ^^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//  --> classic:1:80:
//   |
// 1 | import {P, bump} from "main"; contract C { P one; function f() external view { bump(one); } }
//   |                                                                                ^^^^^^^^^
// Note: It is made here.
//  --> classic:1:85:
//   |
// 1 | import {P, bump} from "main"; contract C { P one; function f() external view { bump(one); } }
//   |                                                                                     ^^^
// [21301] TypeError: This writes to a variable of the pattern, which is a copy, so the write is lost. To change the matched value, assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:98:
//    |
// 11 | contract C is State { function f(bool c) external { match (count) { case Option.Some(n) { if (c) n++; else one.x = n; } default {} } } }
//    |                                                                                                  ^^^
// Note: It is made here.
//   --> main:11:86:
//    |
// 11 | contract C is State { function f(bool c) external { match (count) { case Option.Some(n) { if (c) n++; else one.x = n; } default {} } } }
//    |                                                                                      ^
// [21301] TypeError: This writes to a copy of an enum's payload, so the write is lost. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:100:
//    |
// 11 | contract C is State { function f(bool c) external { match (maybe) { case Option.Some(p) { if (c) { p.x = 1; return; } one = p; } default {} } } }
//    |                                                                                                    ^^^^^^^
// Note: It is made here.
//   --> main:11:60:
//    |
// 11 | contract C is State { function f(bool c) external { match (maybe) { case Option.Some(p) { if (c) { p.x = 1; return; } one = p; } default {} } } }
//    |                                                            ^^^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:84:
//    |
// 12 | contract C is State { function f() external { Window memory window = Window(list); window.items[0] = 1; } }
//    |                                                                                    ^^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:77:
//    |
// 12 | contract C is State { function f() external { Window memory window = Window(list); window.items[0] = 1; } }
//    |                                                                             ^^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:55:
//    |
// 12 | contract C is State { function f() external { one.x = least(list); } }
//    |                                                       ^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:61:
//    |
// 12 | contract C is State { function f() external { one.x = least(list); } }
//    |                                                             ^^^^
// [21302] Warning: This writes to a copy of an enum's payload, so the original does not change. Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:85:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { p.x += 1; list.push(p.x); } default {} } } }
//    |                                                                                     ^^^^^^^^
// Note: It is made here.
//   --> main:11:54:
//    |
// 11 | contract C is State { function f() external { match (maybe) { case Option.Some(p) { p.x += 1; list.push(p.x); } default {} } } }
//    |                                                      ^^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:40:
//    |
// 12 | contract C is State, B { constructor() B(list) {} }
//    |                                        ^^^^^^^
// Note: It is made here.
//   --> main:12:42:
//    |
// 12 | contract C is State, B { constructor() B(list) {} }
//    |                                          ^^^^
// [21301] TypeError: This writes to a temporary copy in memory, so the write is lost. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:13:15:
//    |
// 13 | contract C is B(PRIMES) {}
//    |               ^^^^^^^^^
// Note: It is made here.
//   --> main:13:17:
//    |
// 13 | contract C is B(PRIMES) {}
//    |                 ^^^^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:13:57:
//    |
// 13 | contract C is State { function f() external { list.push(one.doubled().x); } }
//    |                                                         ^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:13:57:
//    |
// 13 | contract C is State { function f() external { list.push(one.doubled().x); } }
//    |                                                         ^^^
// [21302] Warning: This writes to a variable of the pattern, which is a copy, so the original does not change. To change the matched value, assign the whole variant, as in `e = E.V(payload);`.
//   --> main:11:100:
//    |
// 11 | contract C is State { function f() external returns (uint) { match (count) { case Option.Some(n) { n >>= 1; return n; } default { return 0; } } } }
//    |                                                                                                    ^^^^^^^
// Note: It is made here.
//   --> main:11:95:
//    |
// 11 | contract C is State { function f() external returns (uint) { match (count) { case Option.Some(n) { n >>= 1; return n; } default { return 0; } } } }
//    |                                                                                               ^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:11:92:
//    |
// 11 | contract C is State { function f(uint[] slice a) internal { uint[] slice b = a; for (;;) { a[0] = 1; a = b; b = list; } } }
//    |                                                                                            ^^^^^^^^
// Note: It is made here.
//   --> main:11:113:
//    |
// 11 |  ... s State { function f(uint[] slice a) internal { uint[] slice b = a; for (;;) { a[0] = 1; a = b; b = list; } } }
//    |                                                                                                          ^^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:12:57:
//    |
// 12 | contract C is State { function f(P memory p) external { turn(p, p, p, one); } }
//    |                                                         ^^^^^^^^^^^^^^^^^^
// Note: It is made here.
//   --> main:12:71:
//    |
// 12 | contract C is State { function f(P memory p) external { turn(p, p, p, one); } }
//    |                                                                       ^^^
// [21302] Warning: This writes to a temporary copy in memory, so the original does not change. Copy the data to a `memory` variable, change that, and assign it back.
//   --> main:13:47:
//    |
// 13 | contract C is State { function f() external { clear(one); } }
//    |                                               ^^^^^^^^^^
// Note: It is made here.
//   --> main:13:53:
//    |
// 13 | contract C is State { function f() external { clear(one); } }
//    |                                                     ^^^
