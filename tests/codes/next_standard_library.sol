pragma experimental next;
// case: 21201
import {Map} from std.map;
// ----
// [21201] ParserError: There is no module `std.map`. Import one of std.array, std.crypto, std.decimal, std.math, std.ops, std.option, std.panic, std.result, std.vec.
//  --> main:2:1:
//   |
// 2 | import {Map} from std.map;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
