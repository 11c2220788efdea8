pragma experimental next;
import {Eq} from std.ops;
type Flat is uint;
struct Box<T> { T item; }
trait Fee<P> { function fee(P p) pure returns (uint); }
// case: 20701
trait Both<A, B> {}
// case: 20702
contract C { trait Inner<T> {} }
// case: 20703
impl Fee<Flat> {}
// case: 20704
impl Fee<Flat> { function fee(Flat) pure returns (uint) { return 1; } function more() pure {} }
// case: 20705
impl Fee<Flat> { function fee(Flat) view returns (uint) { return block.number; } }
// case: 20706
trait Mark<T> {} impl<T> Mark<Box<T> memory> {} impl Mark<Box<uint> memory> {}
// case: 20707
import {Far} from "far"; impl Far<uint> {}
// file: far
pragma experimental next; trait Far<T> {}
// case: 20708
trait Capped<P> where P: Fee {} impl Capped<Flat> {}
// case: 20709
impl Eq<Flat> {}
// case: 20710
trait Mark<T> { function f(T t) pure {} }
// case: 20711
trait Mark<T> {} impl Mark<bytes> {}
// case: 20602
function f() pure returns (uint) { return Fee.fee(true); }
// ----
// [20701] ParserError: A trait has one type parameter. Write `Both<T>`.
//  --> main:6:7:
//   |
// 6 | trait Both<A, B> {}
//   |       ^^^^
// [20702] ParserError: Move this out of the contract, to the top of the file.
//  --> main:6:14:
//   |
// 6 | contract C { trait Inner<T> {} }
//   |              ^^^^^
// [20703] TypeError: A function is missing: in `Fee`, `fee` takes (Flat), returns (uint256) and is at most pure. Add it.
//  --> main:6:6:
//   |
// 6 | impl Fee<Flat> {}
//   |      ^^^
// [20704] TypeError: `Fee` has no function `more`. Make it a free function.
//  --> main:6:71:
//   |
// 6 | impl Fee<Flat> { function fee(Flat) pure returns (uint) { return 1; } function more() pure {} }
//   |                                                                       ^^^^^^^^^^^^^^^^^^^^^^^
// [20705] TypeError: In `Fee`, `fee` takes (Flat), returns (uint256) and is at most pure. Write the same here.
//  --> main:6:18:
//   |
// 6 | impl Fee<Flat> { function fee(Flat) view returns (uint) { return block.number; } }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The trait has it here.
//  --> main:5:16:
//   |
// 5 | trait Fee<P> { function fee(P p) pure returns (uint); }
//   |                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20706] TypeError: Two impls of `Mark` fit some type. Remove one, or wrap its type in one of your own.
//  --> main:6:54:
//   |
// 6 | trait Mark<T> {} impl<T> Mark<Box<T> memory> {} impl Mark<Box<uint> memory> {}
//   |                                                      ^^^^^^^^^^^^^^^^^^^^^
// Note: The other is here.
//  --> main:6:31:
//   |
// 6 | trait Mark<T> {} impl<T> Mark<Box<T> memory> {} impl Mark<Box<uint> memory> {}
//   |                               ^^^^^^^^^^^^^
// [20707] TypeError: Move this impl to the file of `Far` or to that of its type, so that all code sees the same one.
//  --> main:6:31:
//   |
// 6 | import {Far} from "far"; impl Far<uint> {}
//   |                               ^^^^^^^^
// [20708] TypeError: `Capped` requires `Fee`. Give that to `Flat` too.
//  --> main:6:38:
//   |
// 6 | trait Capped<P> where P: Fee {} impl Capped<Flat> {}
//   |                                      ^^^^^^^^^^^
// [20709] TypeError: The compiler implements `Eq`. Give the type its operator with `using`.
//  --> main:6:6:
//   |
// 6 | impl Eq<Flat> {}
//   |      ^^^^^^^
// [20710] TypeError: A function in a trait has no body. Move it to an impl.
//  --> main:6:17:
//   |
// 6 | trait Mark<T> { function f(T t) pure {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^
// [20711] TypeError: The location is part of the type that is implemented. Add one, such as `memory`.
//  --> main:6:28:
//   |
// 6 | trait Mark<T> {} impl Mark<bytes> {}
//   |                            ^^^^^
// [20602] TypeError: `bool` does not have the trait `Fee`. Write `impl Fee<bool>`.
//  --> main:6:43:
//   |
// 6 | function f() pure returns (uint) { return Fee.fee(true); }
//   |                                           ^^^^^^^^^^^^^
