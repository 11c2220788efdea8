// The syntax of Yul.
// case: 8149
function run() { assembly { leave } }
// case: 9615
function run() { assembly { for { break } 1 {} {} } }
// case: 2461
function run() { assembly { for {} 1 { continue } {} } }
// case: 2592
function run() { assembly { break } }
// case: 4904
function run() { assembly { switch 1 default {} case 1 {} } }
// case: 6931
function run() { assembly { switch 1 default {} default {} } }
// case: 4805
function run() { assembly { let size := 1 switch 1 case size {} } }
// case: 2418
function run() { assembly { switch 1 } }
// case: 3441
function run() { assembly { for { function start() {} } 1 {} {} } }
// case: 5568
function run() { assembly { let add := 1 } }
// case: 5473
function run() { assembly { let size: u256 := 1 } }
// case: 6913
function run() { assembly { let size := 1 size } }
// case: 2856
function run() { assembly { 1 := 2 } }
// case: 6272
function run() { assembly { add := 2 } }
// case: 7104
function run() { assembly { let size := calldatasize } }
// case: 9980
function run() { assembly { 1(2) } }
// case: 1465
function run() { assembly { let name := "vault } }
// case: 1856
function run() { assembly { let size := } }
// case: 4828
function run() { assembly { let size := 1e3 } }
// case: 2314
function run() { assembly { let size : = 1 } }
// ----
// [8149] SyntaxError: `leave` needs a Yul function to leave.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { leave } }
//   |                             ^^^^^
// [9615] SyntaxError: `break` may stand only in the body of a `for` loop.
//  --> main:2:35:
//   |
// 2 | function run() { assembly { for { break } 1 {} {} } }
//   |                                   ^^^^^
// [2461] SyntaxError: `continue` may stand only in the body of a `for` loop.
//  --> main:2:40:
//   |
// 2 | function run() { assembly { for {} 1 { continue } {} } }
//   |                                        ^^^^^^^^
// [2592] SyntaxError: `break` may stand only in the body of a `for` loop.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { break } }
//   |                             ^^^^^
// [4904] ParserError: Nothing may follow the `default` of a switch.
//  --> main:2:49:
//   |
// 2 | function run() { assembly { switch 1 default {} case 1 {} } }
//   |                                                 ^^^^
// [6931] ParserError: Nothing may follow the `default` of a switch.
//  --> main:2:49:
//   |
// 2 | function run() { assembly { switch 1 default {} default {} } }
//   |                                                 ^^^^^^^
// [4805] ParserError: The value of a `case` must be a literal.
//  --> main:2:62:
//   |
// 2 | function run() { assembly { let size := 1 switch 1 case size {} } }
//   |                                                              ^
// [2418] ParserError: Expected `case` or `default` here, but found `}`.
//  --> main:2:38:
//   |
// 2 | function run() { assembly { switch 1 } }
//   |                                      ^
// [3441] SyntaxError: The first block of a `for` loop cannot define a function. Move it before the loop.
//  --> main:2:35:
//   |
// 2 | function run() { assembly { for { function start() {} } 1 {} {} } }
//   |                                   ^^^^^^^^
// [5568] ParserError: `add` is a built-in function. Choose another name.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { let add := 1 } }
//   |                                 ^^^
// [5473] ParserError: Every Yul value is a word. Remove the type.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { let size: u256 := 1 } }
//   |                                 ^^^^^^^^^^
// [6913] ParserError: Expected the `(` of a call or the `:=` of an assignment here, but found `}`.
//  --> main:2:48:
//   |
// 2 | function run() { assembly { let size := 1 size } }
//   |                                                ^
// [2856] ParserError: A literal cannot be assigned to.
//  --> main:2:31:
//   |
// 2 | function run() { assembly { 1 := 2 } }
//   |                               ^^
// [6272] ParserError: `add` is a built-in function, and not a variable.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { add := 2 } }
//   |                                 ^^
// [7104] ParserError: `calldatasize` is a built-in function. Call it, as in `calldatasize(...)`.
//  --> main:2:41:
//   |
// 2 | function run() { assembly { let size := calldatasize } }
//   |                                         ^^^^^^^^^^^^
// [9980] ParserError: A literal cannot be called.
//  --> main:2:30:
//   |
// 2 | function run() { assembly { 1(2) } }
//   |                              ^
// [1465] ParserError: This string is still open at the end of its line. Add the closing quote.
//  --> main:2:41:
//   |
// 2 | function run() { assembly { let name := "vault } }
//   |                                         ^^^^^^^^^^
// [1856] ParserError: Expected a name or a literal here, but found `}`.
//  --> main:2:41:
//   |
// 2 | function run() { assembly { let size := } }
//   |                                         ^
// [4828] ParserError: A number in Yul has only digits: no `_`, fraction or exponent.
//  --> main:2:41:
//   |
// 2 | function run() { assembly { let size := 1e3 } }
//   |                                         ^^^
// [2314] ParserError: Expected a name here, but found `=`.
//  --> main:2:40:
//   |
// 2 | function run() { assembly { let size : = 1 } }
//   |                                        ^
