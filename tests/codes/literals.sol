// Literals, tuples and array literals.
// case: 8452
string constant NAME = unicode"\xff";
// case: 2090
uint256 constant FEE = 100_;
// case: 2990
uint256 constant FEE = 1__000;
// case: 3891
uint256 constant FEE = 1._5 ether;
// case: 1023
uint256 constant FEE = 1_.5 ether;
// case: 6415
uint256 constant FEE = 1_e18;
// case: 6165
uint256 constant FEE = 1e_18;
// case: 5145
uint256 constant DELAY = 0x10 days;
// case: 4820
uint256 constant DELAY = 2 years;
// case: 2826
uint256 constant HUGE = 1e99999;
// case: 9429
address constant OWNER = 0xabcdefabcdefabcdefabcdefabcdefabcdefabcd;
// case: 6473
function idle() {}
function run() { (idle(), 1); }
// case: 8381
function run() { (1, , 3); }
// case: 5604
function idle() {}
function run() { [idle()]; }
// case: 3390
function run() { (2**300, 1); }
// case: 9563
function run() { [msg]; }
// case: 6378
function run() { [1, true]; }
// case: 9656
function run() { [(1, 2)]; }
// case: 1545
contract Vault { mapping(address => bool) owners; function run() public { [owners]; } }
// case: 9563
function run() { [1 << 400]; }
// case: 9563
function run(uint8 fee) { [fee, bool, fee.absent]; }
// ----
// [8452] SyntaxError: This is not valid UTF-8.
//  --> main:2:24:
//   |
// 2 | string constant NAME = unicode"\xff";
//   |                        ^^^^^^^^^^^^^
// [2090] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 100_;
//   |                        ^^^^
// [2990] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 1__000;
//   |                        ^^^^^^
// [3891] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 1._5 ether;
//   |                        ^^^^^^^^^^
// [1023] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 1_.5 ether;
//   |                        ^^^^^^^^^^
// [6415] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 1_e18;
//   |                        ^^^^^
// [6165] SyntaxError: An underscore goes between two digits.
//  --> main:2:24:
//   |
// 2 | uint256 constant FEE = 1e_18;
//   |                        ^^^^^
// [5145] TypeError: A hexadecimal number takes no unit. Multiply by `1` of the unit.
//  --> main:2:26:
//   |
// 2 | uint256 constant DELAY = 0x10 days;
//   |                          ^^^^^^^^^
// [4820] TypeError: Years differ in length. Use `days`.
//  --> main:2:26:
//   |
// 2 | uint256 constant DELAY = 2 years;
//   |                          ^^^^^^^
// [2826] TypeError: This number is too large or too precise. A literal has at most 10,000 digits, and an exponent scales it to at most 4096 bits.
//  --> main:2:25:
//   |
// 2 | uint256 constant HUGE = 1e99999;
//   |                         ^^^^^^^
// [9429] SyntaxError: This looks like an address. Its checksummed form is 0xABcdEFABcdEFabcdEfAbCdefabcdeFABcDEFabCD. If it is a number, put `00` before its digits.
//  --> main:2:26:
//   |
// 2 | address constant OWNER = 0xabcdefabcdefabcdefabcdefabcdefabcdefabcd;
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6473] TypeError: This has no value to put in a tuple.
//  --> main:3:19:
//   |
// 3 | function run() { (idle(), 1); }
//   |                   ^^^^^^
// [8381] TypeError: Only the left side of an assignment can leave components out.
//  --> main:2:18:
//   |
// 2 | function run() { (1, , 3); }
//   |                  ^^^^^^^^
// [5604] TypeError: This has no value to put in an array.
//  --> main:3:19:
//   |
// 3 | function run() { [idle()]; }
//   |                   ^^^^^^
// [3390] TypeError: No type holds this number.
//  --> main:2:19:
//   |
// 2 | function run() { (2**300, 1); }
//   |                   ^^^^^^
// [9563] TypeError: This is not a value that an array can hold.
//  --> main:2:19:
//   |
// 2 | function run() { [msg]; }
//   |                   ^^^
// [6378] TypeError: The elements have no common type. Convert the first to the type that is meant.
//  --> main:2:18:
//   |
// 2 | function run() { [1, true]; }
//   |                  ^^^^^^^^^
// [9656] TypeError: An array cannot hold this type.
//  --> main:2:18:
//   |
// 2 | function run() { [(1, 2)]; }
//   |                  ^^^^^^^^
// [1545] TypeError: A type with a mapping can only be in storage.
//  --> main:2:75:
//   |
// 2 | contract Vault { mapping(address => bool) owners; function run() public { [owners]; } }
//   |                                                                           ^^^^^^^^
// [9563] TypeError: This is not a value that an array can hold.
//  --> main:2:19:
//   |
// 2 | function run() { [1 << 400]; }
//   |                   ^^^^^^^^
// [9563] TypeError: This is not a value that an array can hold.
//  --> main:2:33:
//   |
// 2 | function run(uint8 fee) { [fee, bool, fee.absent]; }
//   |                                 ^^^^
