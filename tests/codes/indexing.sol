// Indexing and slicing.
// case: 9689
function run(bool[] memory flags) { flags[]; }
// case: 3383
function run(bool[3] memory flags) { flags[3]; }
// case: 1267
function run(mapping(address => bool) storage owners) { owners[]; }
// case: 8830
function run(bytes4 selector) { selector[]; }
// case: 1859
function run(bytes4 selector) { selector[4]; }
// case: 2614
function run(uint256 total) { total[0]; }
// case: 9961
function run(string memory name) { name[0]; }
// case: 6318
function run(bytes4 selector) { selector[true]; }
// case: 2876
library Math {}
function run() { Math[2]; }
// case: 5530
// unlike solc: it fails with an internal error.
contract Vault { function run() public { abi.decode("", (super[])); } }
// case: 3940
function run(uint256 size) { bool[size]; }
// case: 1760
function run() { bool[1:2]; }
// case: 4781
function run(uint256 total) { total[1:2]; }
// case: 1227
function run(bytes memory data) { data[1:2]; }
// case: 2148
function run(bytes[] calldata calls) { calls[1:2]; }
// case: 4802
function run(bytes memory data) { data[1:][0]; }
// case: 9961
function run(string calldata name) { name[1:][0]; }
// case: 9961
function run(string memory name) { name[false]; }
// case: 4247
function run(uint8[] calldata fees) { fees[1:][0] = 1; }
// case: 6359
function run() returns (bool) { return bool[1:]; }
// case: 8830
bytes4 constant TAG = 0x01020304;
bytes1 constant FIRST = TAG[];
// ----
// [9689] TypeError: The index is missing.
//  --> main:2:37:
//   |
// 2 | function run(bool[] memory flags) { flags[]; }
//   |                                     ^^^^^^^
// [3383] TypeError: The index is past the end: the length is 3.
//  --> main:2:38:
//   |
// 2 | function run(bool[3] memory flags) { flags[3]; }
//   |                                      ^^^^^^^^
// [1267] TypeError: The index is missing.
//  --> main:2:57:
//   |
// 2 | function run(mapping(address => bool) storage owners) { owners[]; }
//   |                                                         ^^^^^^^^
// [8830] TypeError: The index is missing.
//  --> main:2:33:
//   |
// 2 | function run(bytes4 selector) { selector[]; }
//   |                                 ^^^^^^^^^^
// [1859] TypeError: The index is past the end: the length is 4.
//  --> main:2:33:
//   |
// 2 | function run(bytes4 selector) { selector[4]; }
//   |                                 ^^^^^^^^^^^
// [2614] TypeError: `uint256` cannot be indexed.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total[0]; }
//   |                               ^^^^^
// [9961] TypeError: A string cannot be indexed. Convert it with `bytes(..)`.
//  --> main:2:36:
//   |
// 2 | function run(string memory name) { name[0]; }
//   |                                    ^^^^^^^
// [6318] TypeError: An index is an unsigned integer.
//  --> main:2:33:
//   |
// 2 | function run(bytes4 selector) { selector[true]; }
//   |                                 ^^^^^^^^^^^^^^
// [2876] TypeError: A library is not a type.
//  --> main:3:18:
//   |
// 3 | function run() { Math[2]; }
//   |                  ^^^^^^^
// [5530] TypeError: `super` is not a type.
//  --> main:3:58:
//   |
// 3 | contract Vault { function run() public { abi.decode("", (super[])); } }
//   |                                                          ^^^^^^^
// [3940] TypeError: The length here must be a literal.
//  --> main:2:35:
//   |
// 2 | function run(uint256 size) { bool[size]; }
//   |                                   ^^^^
// [1760] TypeError: A type cannot be sliced.
//  --> main:2:18:
//   |
// 2 | function run() { bool[1:2]; }
//   |                  ^^^^^^^^^
// [4781] TypeError: Only arrays can be sliced.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total[1:2]; }
//   |                               ^^^^^^^^^^
// [1227] TypeError: Only dynamic arrays in calldata can be sliced.
//  --> main:2:35:
//   |
// 2 | function run(bytes memory data) { data[1:2]; }
//   |                                   ^^^^^^^^^
// [2148] TypeError: An array whose elements vary in size cannot be sliced.
//  --> main:2:40:
//   |
// 2 | function run(bytes[] calldata calls) { calls[1:2]; }
//   |                                        ^^^^^^^^^^
// [4802] TypeError: Only a slice of a dynamic array in calldata can be indexed.
//  --> main:2:35:
//   |
// 2 | function run(bytes memory data) { data[1:][0]; }
//   |                                   ^^^^^^^^^^^
// [9961] TypeError: A string cannot be indexed. Convert it with `bytes(..)`.
//  --> main:2:38:
//   |
// 2 | function run(string calldata name) { name[1:][0]; }
//   |                                      ^^^^^^^^^^^
// [9961] TypeError: A string cannot be indexed. Convert it with `bytes(..)`.
//  --> main:2:36:
//   |
// 2 | function run(string memory name) { name[false]; }
//   |                                    ^^^^^^^^^^^
// [4247] TypeError: This is not something that can be assigned.
//  --> main:2:39:
//   |
// 2 | function run(uint8[] calldata fees) { fees[1:][0] = 1; }
//   |                                       ^^^^^^^^^^^
// [6359] TypeError: Expected `bool`, found `type bool`.
//  --> main:2:40:
//   |
// 2 | function run() returns (bool) { return bool[1:]; }
//   |                                        ^^^^^^^^
// [8830] TypeError: The index is missing.
//  --> main:3:25:
//   |
// 3 | bytes1 constant FIRST = TAG[];
//   |                         ^^^^^
