// The members of `abi`, `concat` and `type`.
interface Token {
    function burn(uint256) external;
    function send(address, uint256) external;
}
// case: 4903
// unlike solc: it fails with an internal error.
function run() { bytes.concat({head: "a"}); }
// case: 2627
function run() { abi.encode({amount: 1}); }
// case: 9308
function run() { abi.encodeWithSelector(); }
// case: 6090
function run() { abi.encode(0.5); }
// case: 8009
function run() { abi.encode(2**300); }
// case: 7279
function run() { abi.encodePacked(1); }
// case: 9578
function run(bytes[] memory calls) { abi.encodePacked(calls); }
// case: 2056
function run(function() hook) { abi.encode(hook); }
// case: 8015
function run(uint256 total) { bytes.concat(total); }
// case: 9977
function run(bytes memory data) { string.concat(data); }
// case: 6219
function run() { abi.encodeCall(Token.burn); }
// case: 3509
function run(function() hook) { abi.encodeCall(hook, ()); }
// case: 5511
function run() { abi.encodeCall(0x42966c68, (1)); }
// case: 9062
function pair() returns (address, uint256) {}
function run() { abi.encodeCall(Token.send, pair()); }
// case: 7788
function run() { abi.encodeCall(Token.burn, (1, 2)); }
// case: 7515
function run() { abi.encodeCall(Token.send, address(0)); }
// case: 5407
function run() { abi.encodeCall(Token.burn, (true)); }
// case: 5782
function run(bytes memory data) { abi.decode(data); }
// case: 1956
function run(uint256 word) { abi.decode(word, (bool)); }
// case: 6444
function run(bytes memory data) { abi.decode(data, bool); }
// case: 1039
function run(bytes memory data) { abi.decode(data, (1)); }
// case: 9611
struct Node { Node[] children; }
function run(bytes memory data) { abi.decode(data, (Node)); }
// case: 6118
function run(bytes memory data) { abi.decode(data, (uint256[2**40])); }
// case: 8885
function run() { type(uint8, uint16); }
// case: 4259
function run() { type(bool); }
// case: 2056
function run() { abi.encodeWithSelector(block); }
// case: 5407
interface Pool { function swap(bool, bool) external; }
function run() { abi.encodeCall(Pool.swap, (1)); }
// ----
// [4903] TypeError: These arguments have no names.
//  --> main:7:18:
//   |
// 7 | function run() { bytes.concat({head: "a"}); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [2627] TypeError: These arguments have no names.
//  --> main:6:18:
//   |
// 6 | function run() { abi.encode({amount: 1}); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [9308] TypeError: The selector or signature is missing.
//  --> main:6:18:
//   |
// 6 | function run() { abi.encodeWithSelector(); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^
// [6090] TypeError: A fraction has no encoding.
//  --> main:6:29:
//   |
// 6 | function run() { abi.encode(0.5); }
//   |                             ^^^
// [8009] TypeError: No type holds this number.
//  --> main:6:29:
//   |
// 6 | function run() { abi.encode(2**300); }
//   |                             ^^^^^^
// [7279] TypeError: A literal has no width to be packed in. Convert it to a type.
//  --> main:6:35:
//   |
// 6 | function run() { abi.encodePacked(1); }
//   |                                   ^
// [9578] TypeError: Structs and nested dynamic arrays cannot be packed.
//  --> main:6:55:
//   |
// 6 | function run(bytes[] memory calls) { abi.encodePacked(calls); }
//   |                                                       ^^^^^
// [2056] TypeError: This has no encoding.
//  --> main:6:44:
//   |
// 6 | function run(function() hook) { abi.encode(hook); }
//   |                                            ^^^^
// [8015] TypeError: Expected `bytes memory`, found `uint256`.
//  --> main:6:44:
//   |
// 6 | function run(uint256 total) { bytes.concat(total); }
//   |                                            ^^^^^
// [9977] TypeError: Expected `string memory`, found `bytes memory`. Convert it explicitly if that is meant.
//  --> main:6:49:
//   |
// 6 | function run(bytes memory data) { string.concat(data); }
//   |                                                 ^^^^
// [6219] TypeError: `abi.encodeCall` takes a function and a tuple of its arguments.
//  --> main:6:18:
//   |
// 6 | function run() { abi.encodeCall(Token.burn); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3509] TypeError: Name an external function, as in `IToken.transfer`.
//  --> main:6:48:
//   |
// 6 | function run(function() hook) { abi.encodeCall(hook, ()); }
//   |                                                ^^^^
// [5511] TypeError: Name an external function, as in `IToken.transfer`.
//  --> main:6:33:
//   |
// 6 | function run() { abi.encodeCall(0x42966c68, (1)); }
//   |                                 ^^^^^^^^^^
// [9062] TypeError: Write the arguments out as a tuple.
//  --> main:7:45:
//   |
// 7 | function run() { abi.encodeCall(Token.send, pair()); }
//   |                                             ^^^^^^
// [7788] TypeError: The function takes 1 arguments, and is given 2.
//  --> main:6:18:
//   |
// 6 | function run() { abi.encodeCall(Token.burn, (1, 2)); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7515] TypeError: The function takes 2 arguments, and is given 1.
//  --> main:6:18:
//   |
// 6 | function run() { abi.encodeCall(Token.send, address(0)); }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5407] TypeError: Expected `uint256`, found `bool`.
//  --> main:6:45:
//   |
// 6 | function run() { abi.encodeCall(Token.burn, (true)); }
//   |                                             ^^^^^^
// [5782] TypeError: `abi.decode` takes the data and a tuple of types.
//  --> main:6:35:
//   |
// 6 | function run(bytes memory data) { abi.decode(data); }
//   |                                   ^^^^^^^^^^^^^^^^
// [1956] TypeError: Expected `bytes memory`, found `uint256`.
//  --> main:6:41:
//   |
// 6 | function run(uint256 word) { abi.decode(word, (bool)); }
//   |                                         ^^^^
// [6444] TypeError: Put the types in parentheses.
//  --> main:6:52:
//   |
// 6 | function run(bytes memory data) { abi.decode(data, bool); }
//   |                                                    ^^^^
// [1039] TypeError: This is not a type.
//  --> main:6:53:
//   |
// 6 | function run(bytes memory data) { abi.decode(data, (1)); }
//   |                                                     ^
// [9611] TypeError: This type cannot be decoded.
//  --> main:7:53:
//   |
// 7 | function run(bytes memory data) { abi.decode(data, (Node)); }
//   |                                                     ^^^^
// [6118] TypeError: It needs 4 GiB of memory or more.
//  --> main:6:53:
//   |
// 6 | function run(bytes memory data) { abi.decode(data, (uint256[2**40])); }
//   |                                                     ^^^^^^^^^^^^^^
// [8885] TypeError: `type` takes one type.
//  --> main:6:18:
//   |
// 6 | function run() { type(uint8, uint16); }
//   |                  ^^^^^^^^^^^^^^^^^^^
// [4259] TypeError: `type` takes a contract, an integer type or an enum.
//  --> main:6:23:
//   |
// 6 | function run() { type(bool); }
//   |                       ^^^^
// [2056] TypeError: This has no encoding.
//  --> main:6:41:
//   |
// 6 | function run() { abi.encodeWithSelector(block); }
//   |                                         ^^^^^
// [5407] TypeError: Expected `bool`, found `literal 1`.
//  --> main:7:44:
//   |
// 7 | function run() { abi.encodeCall(Pool.swap, (1)); }
//   |                                            ^^^
